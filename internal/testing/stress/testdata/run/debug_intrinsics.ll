; Debug intrinsics, as IR had them before debug records, leave the code as it is.
define i32 @main() !dbg !3 {
  %slot = alloca i32, !DIAssignID !8
  call void @llvm.dbg.assign(metadata i32 poison, metadata !5, metadata !DIExpression(), metadata !8, metadata ptr %slot, metadata !DIExpression()), !dbg !7
  %other = alloca i32
  call void @llvm.dbg.declare(metadata ptr %other, metadata !9, metadata !DIExpression()), !dbg !7
  store i32 0, ptr %slot
  call void @llvm.dbg.label(metadata !6), !dbg !7
  %status = load i32, ptr %slot
  call void @llvm.dbg.value(metadata i32 %status, metadata !5, metadata !DIExpression()), !dbg !7
  ret i32 %status
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, type: !DISubroutineType(types: !{!4}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = !DILocalVariable(name: "x", scope: !3, type: !4)
!6 = !DILabel(scope: !3, name: "here", file: !1, line: 1)
!7 = !DILocation(line: 1, scope: !3)
!8 = distinct !DIAssignID()
!9 = !DILocalVariable(name: "y", scope: !3, type: !4)
