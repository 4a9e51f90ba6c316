; passes: mem2reg
; want: #dbg_value(i32 %x,
; want: #dbg_value(i32 %v.phi,
; gone: #dbg_declare
; passes: mem2reg,inline
; want: inlinedAt:
; want: distinct !DILocation(line: 9
; gone: @absolute(
@minus = global i32 -4

define internal i32 @absolute(i32 %x) !dbg !3 {
entry:
  %v = alloca i32
    #dbg_declare(ptr %v, !5, !DIExpression(), !6)
  store i32 %x, ptr %v, !dbg !6
  %negative = icmp slt i32 %x, 0, !dbg !6
  br i1 %negative, label %negate, label %done, !dbg !6
negate:
  %n = sub i32 0, %x, !dbg !6
  store i32 %n, ptr %v, !dbg !6
  br label %done, !dbg !6
done:
  %r = load i32, ptr %v, !dbg !6
  ret i32 %r, !dbg !6
}

define i32 @main() !dbg !4 {
  %x = load i32, ptr @minus, !dbg !7
  %a = call i32 @absolute(i32 %x), !dbg !7
  %b = call i32 @absolute(i32 4), !dbg !7
  %r = sub i32 %a, %b, !dbg !7
  ret i32 %r, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "absolute", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "main", file: !1, type: !8, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "v", scope: !3, type: !9)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocation(line: 9, scope: !4)
!8 = !DISubroutineType(types: !{})
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
