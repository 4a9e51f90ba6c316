; Fields that only the text form has, and fields whose defaults are not zero.
@g = global i32 0, !dbg !5

define void @f() !dbg !3 {
  ret void, !dbg !DILocation(line: 2, scope: !3)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!others = !{!7, !8, !9}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "", source: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, isLocal: true, isOptimized: true, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !7)
!7 = !DIBasicType(name: "int", size: 32)
!8 = !DIGenericSubrange(count: 3, lowerBound: -1, stride: 4)
!9 = !DIEnumerator(name: "wide", value: -170141183460469231731687303715884105728)
