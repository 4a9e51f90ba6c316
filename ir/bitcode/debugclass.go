package bitcode

import "github.com/lathe-ir/lathe/ir/internal/spelling"

// A debugClass gives the layout of the record of one class of debug node.
// Operand 0 holds flags: the lowest says "distinct", and the others tell the releases' layouts apart.
type debugClass struct {
	name     string
	fields   []debugField // in the order of the text form
	least    int          // the fewest operands that LLVM, since 11, or Zig gives the record
	modern   uint64       // the flags that it has had since then
	usualTag uint64       // the tag that goes without saying, if there is one
	sizeFlag uint64       // the flag that says that sizes are metadata, as they are since LLVM 21
}

// A debugField is left out of the node if the record is too short to have it, or if it is zero and not required.
type debugField struct {
	name    string
	operand uint8
	form    fieldForm
}

// fieldForm is how a field is written. From asSymbol up, it is a [spelling.Family] of named constants.
type fieldForm uint8

const (
	asUint fieldForm = iota
	asInt
	asBool
	asString
	asNode
	asScope        // a node that cannot be null, and so counts from 0
	asSize         // a number, or metadata if the record has the class's sizeFlag
	asBound        // metadata, which is shown as a signed number if it is one
	asFlag         // the second bit of the record's flags
	asUnlessTrue   // a bool that is true by default
	asOptional     // a number that is all ones if it is absent
	asFromOne      // a number plus one, or 0 if it is absent
	asOperands     // nodes, to the end of the record
	asExpression   // operations, to the end of the record
	asEnumerator   // a value, from its width and the words that end the record
	asLanguage     // a DW_LANG or, if the top bit is set, a DW_LNAME
	asVirtualIndex // a number that a virtual function has even if it is zero
	asPtrAuth      // five fields in one number
	asScale        // the factor or the ratio of a fixed-point type
	asSymbol

	required fieldForm = 1 << 7

	asTag          = asSymbol + fieldForm(spelling.Tags)
	asEncoding     = asSymbol + fieldForm(spelling.Encodings)
	asRuntimeLang  = asSymbol + fieldForm(spelling.Languages)
	asCallConv     = asSymbol + fieldForm(spelling.CallConvs)
	asEnumKind     = asSymbol + fieldForm(spelling.EnumKinds)
	asMacroKind    = asSymbol + fieldForm(spelling.MacroKinds)
	asFlags        = asSymbol + fieldForm(spelling.Flags)
	asProgramFlags = asSymbol + fieldForm(spelling.SubprogramFlags)
	asChecksumKind = asSymbol + fieldForm(spelling.ChecksumKinds)
	asEmissionKind = asSymbol + fieldForm(spelling.EmissionKinds)
	asNameTable    = asSymbol + fieldForm(spelling.NameTableKinds)
	asFixedPoint   = asSymbol + fieldForm(spelling.FixedPointKinds)
)

const debugLocation code = 7

// debugClasses is indexed by the record's code.
var debugClasses = [...]debugClass{
	debugLocation: {name: "DILocation", least: 5, fields: []debugField{
		{"line", 1, asUint | required}, {"column", 2, asUint}, {"scope", 3, asScope | required}, {"inlinedAt", 4, asNode},
		{"isImplicitCode", 5, asBool}, {"atomGroup", 6, asUint}, {"atomRank", 7, asUint},
	}},
	12: {name: "GenericDINode", least: 4, fields: []debugField{
		{"tag", 1, asTag | required}, {"header", 3, asString}, {"operands", 4, asOperands | required},
	}},
	13: {name: "DISubrange", least: 5, modern: 4, fields: []debugField{
		{"count", 1, asBound}, {"lowerBound", 2, asBound}, {"upperBound", 3, asBound}, {"stride", 4, asBound},
	}},
	14: {name: "DIEnumerator", least: 3, modern: 4, fields: []debugField{
		{"name", 2, asString | required}, {"value", 1, asEnumerator | required}, {"isUnsigned", 0, asFlag},
	}},
	15: {name: "DIBasicType", usualTag: 0x24, least: 6, sizeFlag: 2, fields: []debugField{
		{"tag", 1, asTag}, {"name", 2, asString}, {"size", 3, asSize}, {"align", 4, asUint}, {"dataSize", 8, asUint},
		{"encoding", 5, asEncoding}, {"num_extra_inhabitants", 7, asUint}, {"flags", 6, asFlags},
	}},
	16: {name: "DIFile", least: 3, fields: []debugField{
		{"filename", 1, asString | required}, {"directory", 2, asString | required}, {"checksumkind", 3, asChecksumKind},
		{"checksum", 4, asString}, {"source", 5, asString},
	}},
	17: {name: "DIDerivedType", least: 12, sizeFlag: 2, fields: []debugField{
		{"tag", 1, asTag | required}, {"name", 2, asString}, {"scope", 5, asNode}, {"file", 3, asNode}, {"line", 4, asUint},
		{"baseType", 6, asNode | required}, {"size", 7, asSize}, {"align", 8, asUint}, {"offset", 9, asSize},
		{"flags", 10, asFlags}, {"extraData", 11, asNode}, {"dwarfAddressSpace", 12, asFromOne}, {"annotations", 13, asNode},
		{"", 14, asPtrAuth},
	}},
	18: {name: "DICompositeType", least: 16, modern: 2, sizeFlag: 4, fields: []debugField{
		{"tag", 1, asTag | required}, {"name", 2, asString}, {"scope", 5, asNode}, {"file", 3, asNode}, {"line", 4, asUint},
		{"baseType", 6, asNode}, {"size", 7, asSize}, {"align", 8, asUint}, {"offset", 9, asSize},
		{"num_extra_inhabitants", 22, asUint}, {"flags", 10, asFlags}, {"elements", 11, asNode},
		{"runtimeLang", 12, asRuntimeLang}, {"vtableHolder", 13, asNode}, {"templateParams", 14, asNode},
		{"identifier", 15, asString}, {"discriminator", 16, asNode}, {"dataLocation", 17, asNode}, {"associated", 18, asNode},
		{"allocated", 19, asNode}, {"rank", 20, asBound}, {"annotations", 21, asNode}, {"specification", 23, asNode},
		{"enumKind", 24, asEnumKind | required}, {"bitStride", 25, asNode},
	}},
	19: {name: "DISubroutineType", least: 4, modern: 2, fields: []debugField{
		{"flags", 1, asFlags}, {"cc", 3, asCallConv}, {"types", 2, asNode | required},
	}},
	20: {name: "DICompileUnit", least: 19, fields: []debugField{
		{"language", 1, asLanguage | required}, {"sourceLanguageVersion", 22, asUint}, {"file", 2, asNode | required},
		{"producer", 3, asString}, {"isOptimized", 4, asBool | required}, {"flags", 5, asString},
		{"runtimeVersion", 6, asUint | required}, {"splitDebugFilename", 7, asString},
		{"emissionKind", 8, asEmissionKind | required}, {"enums", 9, asNode}, {"retainedTypes", 10, asNode},
		{"globals", 12, asNode}, {"imports", 13, asNode}, {"macros", 15, asNode}, {"dwoId", 14, asUint},
		{"splitDebugInlining", 16, asUnlessTrue | required}, {"debugInfoForProfiling", 17, asBool},
		{"nameTableKind", 18, asNameTable}, {"rangesBaseAddress", 19, asBool}, {"sysroot", 20, asString}, {"sdk", 21, asString},
	}},
	21: {name: "DISubprogram", least: 18, modern: 6, fields: []debugField{
		{"name", 2, asString}, {"linkageName", 3, asString}, {"scope", 1, asNode | required}, {"file", 4, asNode},
		{"line", 5, asUint}, {"type", 6, asNode}, {"scopeLine", 7, asUint}, {"containingType", 8, asNode},
		{"virtualIndex", 10, asVirtualIndex | required}, {"thisAdjustment", 16, asInt}, {"flags", 11, asFlags},
		{"spFlags", 9, asProgramFlags | required}, {"unit", 12, asNode}, {"templateParams", 13, asNode},
		{"declaration", 14, asNode}, {"retainedNodes", 15, asNode}, {"thrownTypes", 17, asNode}, {"annotations", 18, asNode},
		{"targetFuncName", 19, asString}, {"keyInstructions", 20, asBool},
	}},
	22: {name: "DILexicalBlock", least: 5, fields: []debugField{
		{"scope", 1, asNode | required}, {"file", 2, asNode}, {"line", 3, asUint}, {"column", 4, asUint},
	}},
	23: {name: "DILexicalBlockFile", least: 4, fields: []debugField{
		{"scope", 1, asNode | required}, {"file", 2, asNode}, {"discriminator", 3, asUint | required},
	}},
	24: {name: "DINamespace", least: 3, fields: []debugField{
		{"name", 2, asString}, {"scope", 1, asNode | required}, {"exportSymbols", 0, asFlag},
	}},
	25: {name: "DITemplateTypeParameter", least: 4, fields: []debugField{
		{"name", 1, asString}, {"type", 2, asNode | required}, {"defaulted", 3, asBool},
	}},
	26: {name: "DITemplateValueParameter", usualTag: 0x30, least: 6, fields: []debugField{
		{"tag", 1, asTag}, {"name", 2, asString}, {"type", 3, asNode}, {"defaulted", 4, asBool}, {"value", 5, asNode | required},
	}},
	27: {name: "DIGlobalVariable", least: 12, modern: 4, fields: []debugField{
		{"name", 2, asString}, {"linkageName", 3, asString}, {"scope", 1, asNode | required}, {"file", 4, asNode},
		{"line", 5, asUint}, {"type", 6, asNode}, {"isLocal", 7, asBool | required}, {"isDefinition", 8, asBool | required},
		{"declaration", 9, asNode}, {"templateParams", 10, asNode}, {"align", 11, asUint}, {"annotations", 12, asNode},
	}},
	28: {name: "DILocalVariable", least: 9, modern: 2, fields: []debugField{
		{"name", 2, asString}, {"arg", 6, asUint}, {"scope", 1, asNode | required}, {"file", 3, asNode}, {"line", 4, asUint},
		{"type", 5, asNode}, {"flags", 7, asFlags}, {"align", 8, asUint}, {"annotations", 9, asNode},
	}},
	29: {name: "DIExpression", least: 1, modern: 6, fields: []debugField{{"", 1, asExpression | required}}},
	30: {name: "DIObjCProperty", least: 8, fields: []debugField{
		{"name", 1, asString}, {"file", 2, asNode}, {"line", 3, asUint}, {"setter", 4, asString}, {"getter", 5, asString},
		{"attributes", 6, asUint}, {"type", 7, asNode},
	}},
	31: {name: "DIImportedEntity", least: 7, fields: []debugField{
		{"tag", 1, asTag | required}, {"name", 5, asString}, {"scope", 2, asNode | required}, {"entity", 3, asNode},
		{"file", 6, asNode}, {"line", 4, asUint}, {"elements", 7, asNode},
	}},
	32: {name: "DIModule", least: 8, fields: []debugField{
		{"scope", 2, asNode | required}, {"name", 3, asString | required}, {"configMacros", 4, asString},
		{"includePath", 5, asString}, {"apinotes", 6, asString}, {"file", 1, asNode}, {"line", 7, asUint}, {"isDecl", 8, asBool},
	}},
	33: {name: "DIMacro", least: 5, fields: []debugField{
		{"type", 1, asMacroKind | required}, {"line", 2, asUint}, {"name", 3, asString | required}, {"value", 4, asString},
	}},
	34: {name: "DIMacroFile", least: 5, fields: []debugField{
		{"line", 2, asUint}, {"file", 3, asNode | required}, {"nodes", 4, asNode},
	}},
	37: {name: "DIGlobalVariableExpression", least: 3, fields: []debugField{
		{"var", 1, asNode | required}, {"expr", 2, asNode | required},
	}},
	40: {name: "DILabel", least: 5, fields: []debugField{
		{"scope", 1, asNode | required}, {"name", 2, asString | required}, {"file", 3, asNode | required},
		{"line", 4, asUint | required}, {"column", 5, asUint}, {"isArtificial", 0, asFlag},
		{"coroSuspendIdx", 6, asOptional | required},
	}},
	41: {name: "DIStringType", usualTag: 0x12, least: 9, sizeFlag: 2, fields: []debugField{
		{"tag", 1, asTag}, {"name", 2, asString}, {"stringLength", 3, asNode}, {"stringLengthExpression", 4, asNode},
		{"stringLocationExpression", 5, asNode}, {"size", 6, asSize}, {"align", 7, asUint}, {"encoding", 8, asEncoding},
	}},
	44: {name: "DICommonBlock", least: 6, fields: []debugField{
		{"scope", 1, asNode | required}, {"declaration", 2, asNode | required}, {"name", 3, asString}, {"file", 4, asNode},
		{"line", 5, asUint},
	}},
	45: {name: "DIGenericSubrange", least: 5, fields: []debugField{
		{"count", 1, asNode}, {"lowerBound", 2, asNode}, {"upperBound", 3, asNode}, {"stride", 4, asNode},
	}},
	47: {name: "DIAssignID", least: 1},
	48: {name: "DISubrangeType", least: 13, sizeFlag: 2, fields: []debugField{
		{"name", 1, asString}, {"scope", 4, asNode}, {"file", 2, asNode}, {"line", 3, asUint}, {"size", 5, asSize},
		{"align", 6, asUint}, {"flags", 7, asFlags}, {"baseType", 8, asNode}, {"lowerBound", 9, asNode},
		{"upperBound", 10, asNode}, {"stride", 11, asNode}, {"bias", 12, asNode},
	}},
	49: {name: "DIFixedPointType", usualTag: 0x24, least: 11, sizeFlag: 2, fields: []debugField{
		{"tag", 1, asTag}, {"name", 2, asString}, {"size", 3, asSize}, {"align", 4, asUint}, {"encoding", 5, asEncoding},
		{"flags", 6, asFlags}, {"kind", 7, asFixedPoint | required}, {"", 8, asScale | required},
	}},
}
