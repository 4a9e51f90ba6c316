; Debug records and specialised nodes.
@total = global i32 0, !dbg !20

define i32 @sum(i32 %a, i32 %b) !dbg !5 {
  %slot = alloca i32, !DIAssignID !30
    #dbg_declare(ptr %slot, !9, !DIExpression(), !10)
    #dbg_assign(i1 poison, !9, !DIExpression(), !30, ptr %slot, !DIExpression(), !10)
    #dbg_value(!DIArgList(i32 %a, i32 %c, i32 1), !9, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_mul, DW_OP_stack_value), !10)
  %c = add i32 %a, %b, !dbg !DILocation(line: 3, scope: !11, inlinedAt: !10)
    #dbg_value(i32 %c, !9, !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_minus, DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !10)
    #dbg_value(ptr @total, !9, !DIExpression(DW_OP_deref), !10)
    #dbg_value(!{}, !9, !DIExpression(), !10)
    #dbg_label(!12, !10)
  ret i32 %c, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "a \22compiler\22", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, enums: !{!13}, globals: !{!20}, retainedTypes: !{!16, !18, !31}, macros: !{!22}, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "sum.c", directory: "/src", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DISubprogram(name: "sum", scope: !1, file: !1, line: 1, type: !6, scopeLine: 1,
                            flags: DIFlagPrototyped | DIFlagAllCallsDescribed | 64, ; the number is DIFlagArtificial
                            spFlags: DISPFlagDefinition|DISPFlagOptimized, unit: !0, retainedNodes: !{!9})
!6 = !DISubroutineType(cc: DW_CC_normal, types: !{null, !8})
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DILocalVariable(name: "a", arg: 1, scope: !5, file: !1, line: 1, type: !8)
!10 = distinct !DILocation(line: 2, column: 7, scope: !5)
!11 = distinct !DILexicalBlock(scope: !5, file: !1, line: 2)
!12 = !DILabel(scope: !5, name: "out", file: !1, line: 4)
!13 = !DICompositeType(tag: DW_TAG_enumeration_type, baseType: !8, elements: !{!14, !15, !DIEnumerator(name: "min", value: -9223372036854775808)})
!14 = !DIEnumerator(name: "big", value: 340282366920938463463374607431768211455, isUnsigned: true)
!15 = !DIEnumerator(name: "minus", value: -1)
!16 = !DICompositeType(tag: DW_TAG_array_type, baseType: !8, elements: !{!DISubrange(count: -1, lowerBound: 0)})
!18 = !DICompositeType(tag: DW_TAG_structure_type, name: "s", elements: !{!19}, templateParams: !{!DITemplateValueParameter(type: !8, value: i32 7)})
!19 = !DIDerivedType(tag: DW_TAG_member, name: "bit", scope: !18, baseType: !8, size: 1, flags: DIFlagBitField, extraData: i64 0)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "total", scope: !0, type: !8, isLocal: false, isDefinition: true)
!22 = !DIMacro(type: DW_MACINFO_define, line: 1, name: "X", value: "1")
!30 = distinct !DIAssignID()
!31 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, annotations: !{!GenericDINode(tag: 3, header: "h", operands: {!8, null})})
