package dwarf

// The numbers that DWARF 5 and LLVM's metadata define, as far as they are used here.

type (
	tag       uint16
	attribute uint16
	form      uint8
)

const (
	tagArray                 tag = 0x01
	tagClass                 tag = 0x02
	tagEnumeration           tag = 0x04
	tagParameter             tag = 0x05
	tagBlock                 tag = 0x0b
	tagMember                tag = 0x0d
	tagCompileUnit           tag = 0x11
	tagString                tag = 0x12
	tagStructure             tag = 0x13
	tagSubroutineType        tag = 0x15
	tagTypedef               tag = 0x16
	tagUnion                 tag = 0x17
	tagUnspecifiedParameters tag = 0x18
	tagVariant               tag = 0x19
	tagCommonBlock           tag = 0x1a
	tagInheritance           tag = 0x1c
	tagInlined               tag = 0x1d
	tagModule                tag = 0x1e
	tagMemberPointer         tag = 0x1f
	tagSubrange              tag = 0x21
	tagBaseType              tag = 0x24
	tagEnumerator            tag = 0x28
	tagFriend                tag = 0x2a
	tagSubprogram            tag = 0x2e
	tagTemplateType          tag = 0x2f
	tagTemplateValue         tag = 0x30
	tagVariantPart           tag = 0x33
	tagVariable              tag = 0x34
	tagNamespace             tag = 0x39
	tagUnspecifiedType       tag = 0x3b
	tagTemplateAlias         tag = 0x43
	tagGenericSubrange       tag = 0x45
	tagSkeletonUnit          tag = 0x4a
)

const (
	atLocation          attribute = 0x02
	atName              attribute = 0x03
	atByteSize          attribute = 0x0b
	atBitSize           attribute = 0x0d
	atLines             attribute = 0x10
	atLowPC             attribute = 0x11
	atHighPC            attribute = 0x12
	atLanguage          attribute = 0x13
	atDiscriminant      attribute = 0x15
	atDiscriminantValue attribute = 0x16
	atImport            attribute = 0x18
	atStringLength      attribute = 0x19
	atCompDir           attribute = 0x1b
	atConstValue        attribute = 0x1c
	atContainingType    attribute = 0x1d
	atInline            attribute = 0x20
	atLowerBound        attribute = 0x22
	atProducer          attribute = 0x25
	atPrototyped        attribute = 0x27
	atUpperBound        attribute = 0x2f
	atOrigin            attribute = 0x31
	atAccessibility     attribute = 0x32
	atArtificial        attribute = 0x34
	atCallingConvention attribute = 0x36
	atCount             attribute = 0x37
	atMemberLocation    attribute = 0x38
	atDeclFile          attribute = 0x3a
	atDeclLine          attribute = 0x3b
	atDeclaration       attribute = 0x3c
	atEncoding          attribute = 0x3e
	atExternal          attribute = 0x3f
	atFrameBase         attribute = 0x40
	atFriend            attribute = 0x41
	atSpecification     attribute = 0x47
	atType              attribute = 0x49
	atVirtuality        attribute = 0x4c
	atVirtualSlot       attribute = 0x4d
	atAllocated         attribute = 0x4e
	atAssociated        attribute = 0x4f
	atDataLocation      attribute = 0x50
	atByteStride        attribute = 0x51
	atRanges            attribute = 0x55
	atCallColumn        attribute = 0x57
	atCallFile          attribute = 0x58
	atCallLine          attribute = 0x59
	atExplicit          attribute = 0x63
	atEndianity         attribute = 0x65
	atMain              attribute = 0x6a
	atDataBitOffset     attribute = 0x6b
	atEnumClass         attribute = 0x6d
	atLinkageName       attribute = 0x6e
	atRank              attribute = 0x71
	atAddressBase       attribute = 0x73
	atSplitName         attribute = 0x76
	atReference         attribute = 0x77
	atRValueReference   attribute = 0x78
	atNoReturn          attribute = 0x87
	atAlignment         attribute = 0x88
	atExportSymbols     attribute = 0x89
	atDeleted           attribute = 0x8a
	atVector            attribute = 0x2107
	atTemplateName      attribute = 0x2110
	atPublicNames       attribute = 0x2134
)

const (
	formAddress        form = 0x01
	formData4          form = 0x06
	formString         form = 0x08
	formBlock          form = 0x09
	formSigned         form = 0x0d
	formStringOffset   form = 0x0e
	formUnsigned       form = 0x0f
	formReference      form = 0x13
	formSectionOffset  form = 0x17
	formExpression     form = 0x18
	formPresent        form = 0x19
	formAddressIndex   form = 0x1b
	formLocationsIndex form = 0x22
	formRangesIndex    form = 0x23
)

// The operations of expressions. Those from opFragment on are LLVM's own.
const (
	opAddress          = 0x03
	opDeref            = 0x06
	opConst8           = 0x0e
	opUnsigned         = 0x10
	opSigned           = 0x11
	opDup              = 0x12
	opPick             = 0x15
	opSwap             = 0x16
	opAnd              = 0x1a
	opDivide           = 0x1b
	opMinus            = 0x1c
	opMultiply         = 0x1e
	opNegate           = 0x1f
	opNot              = 0x20
	opOr               = 0x21
	opPlus             = 0x22
	opPlusUnsigned     = 0x23
	opShiftLeft        = 0x24
	opShiftRight       = 0x25
	opShiftSign        = 0x26
	opExclusiveOr      = 0x27
	opBranch           = 0x28
	opEqual            = 0x29
	opNotEqual         = 0x2e
	opSkip             = 0x2f
	opLiteral          = 0x30
	opLastLiteral      = 0x4f
	opRegister         = 0x50
	opRegisterBase     = 0x70
	opNumberedRegister = 0x90
	opFrameBase        = 0x91
	opPiece            = 0x93
	opDerefSize        = 0x94
	opObjectAddress    = 0x97
	opThreadAddress    = 0x9b
	opFrameAddress     = 0x9c
	opBitPiece         = 0x9d
	opValue            = 0x9f
	opAddressIndex     = 0xa1
	opConstantIndex    = 0xfc // GNU's, as older gdb lacks DWARF 5's
	opEntryValue       = 0xa3
	opGNUEntryValue    = 0xf3
	opFragment         = 0x1000
	opConvert          = 0x1001
	opArgument         = 0x1005
)

// The encodings of base types.
const (
	encodingSigned     = 5
	encodingSignedChar = 6
)

// The kinds of item in a list of ranges.
const (
	rangesEnd       = 0
	rangesBaseIndex = 1
	rangeOffsets    = 4
	rangesBase      = 5
	rangeStartEnd   = 6
)

// The bits of a node's "flags".
const (
	flagAccess          = 3
	flagForward         = 1 << 2
	flagVirtual         = 1 << 5
	flagArtificial      = 1 << 6
	flagExplicit        = 1 << 7
	flagPrototyped      = 1 << 8
	flagVector          = 1 << 11
	flagStatic          = 1 << 12
	flagReference       = 1 << 13
	flagRValueReference = 1 << 14
	flagExportSymbols   = 1 << 15
	flagBitField        = 1 << 19
	flagNoReturn        = 1 << 20
	flagByValue         = 1 << 22
	flagByReference     = 1 << 23
	flagEnumClass       = 1 << 24
	flagBigEndian       = 1 << 27
)

// The bits of a subprogram's "spFlags".
const (
	programVirtuality = 3
	programLocal      = 1 << 2
	programDefinition = 1 << 3
	programMain       = 1 << 8
	programDeleted    = 1 << 9
)
