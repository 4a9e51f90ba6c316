// Package debugschema lists the classes of debug metadata: the fields of each, and where bitcode keeps them.
// The verifier, the bitcode reader and the bitcode writer all follow it.
package debugschema

import "github.com/lathe-ir/lathe/ir/internal/spelling"

// A Class gives the layout of the record of one class of debug node.
// Operand 0 holds flags: the lowest says "distinct", and the others tell the releases' layouts apart.
type Class struct {
	Name     string
	Fields   []Field  // in the order of the text form
	TextOnly []Field  // those that a record folds into others
	Needs    []string // the fields that a node must have
	Least    int      // the fewest operands that LLVM, since 11, or Zig gives the record
	Modern   uint64   // the flags that it has had since then
	UsualTag uint64   // the tag that goes without saying, if there is one
	SizeFlag uint64   // the flag that says that sizes are metadata, as they are since LLVM 21
}

// A Field is left out of the node if the record is too short to have it, or if it is zero and not marked Always.
type Field struct {
	Name    string
	Operand uint8
	Form    Form
}

// Form is how a field is written. From Symbol up, it is a [spelling.Family] of named constants.
type Form uint8

// The forms.
const (
	Uint Form = iota
	Int
	Bool
	String
	Node
	Scope           // a node that cannot be null, and so counts from 0
	Size            // a number, or metadata if the record has the class's SizeFlag
	Bound           // metadata, which is shown as a signed number if it is one
	NodeBound       // metadata, or in text a number that stands for an i64
	ExpressionBound // metadata, or in text a number that stands for a DIExpression
	Flag            // the second bit of the record's flags
	UnlessTrue      // a bool that is true by default
	Optional        // a number that is all ones if it is absent
	FromOne         // a number plus one, or 0 if it is absent
	Operands        // nodes, to the end of the record
	Expression      // operations, to the end of the record
	Enumerator      // a value, from its width and the words that end the record
	Language        // a DW_LANG or, if the top bit is set, a DW_LNAME
	VirtualIndex    // a number that a virtual function has even if it is zero
	PtrAuth         // five fields in one number
	Scale           // the factor or the ratio of a fixed-point type
	Symbol

	// Always marks a field that a node read from bitcode has even if it is zero.
	Always Form = 1 << 7

	Tag          = Symbol + Form(spelling.Tags)
	Encoding     = Symbol + Form(spelling.Encodings)
	RuntimeLang  = Symbol + Form(spelling.Languages)
	CallConv     = Symbol + Form(spelling.CallConvs)
	EnumKind     = Symbol + Form(spelling.EnumKinds)
	MacroKind    = Symbol + Form(spelling.MacroKinds)
	Flags        = Symbol + Form(spelling.Flags)
	ProgramFlags = Symbol + Form(spelling.SubprogramFlags)
	ChecksumKind = Symbol + Form(spelling.ChecksumKinds)
	EmissionKind = Symbol + Form(spelling.EmissionKinds)
	NameTable    = Symbol + Form(spelling.NameTableKinds)
	FixedPoint   = Symbol + Form(spelling.FixedPointKinds)
)

// Location is the code of a DILocation.
const Location = 7

// Classes is indexed by the record's code.
var Classes = [...]Class{
	Location: {Name: "DILocation", Least: 5, Needs: []string{"scope"}, Fields: []Field{
		{"line", 1, Uint | Always}, {"column", 2, Uint}, {"scope", 3, Scope | Always}, {"inlinedAt", 4, Node},
		{"isImplicitCode", 5, Bool}, {"atomGroup", 6, Uint}, {"atomRank", 7, Uint},
	}},
	12: {Name: "GenericDINode", Least: 4, Needs: []string{"tag"}, Fields: []Field{
		{"tag", 1, Tag | Always}, {"header", 3, String}, {"operands", 4, Operands | Always},
	}},
	13: {Name: "DISubrange", Least: 5, Modern: 4, Fields: []Field{
		{"count", 1, Bound}, {"lowerBound", 2, Bound}, {"upperBound", 3, Bound}, {"stride", 4, Bound},
	}},
	14: {Name: "DIEnumerator", Least: 3, Modern: 4, Needs: []string{"name", "value"}, Fields: []Field{
		{"name", 2, String | Always}, {"value", 1, Enumerator | Always}, {"isUnsigned", 0, Flag},
	}},
	15: {Name: "DIBasicType", UsualTag: 0x24, Least: 6, SizeFlag: 2, Fields: []Field{
		{"tag", 1, Tag}, {"name", 2, String}, {"size", 3, Size}, {"align", 4, Uint}, {"dataSize", 8, Uint},
		{"encoding", 5, Encoding}, {"num_extra_inhabitants", 7, Uint}, {"flags", 6, Flags},
	}},
	16: {Name: "DIFile", Least: 3, Needs: []string{"filename", "directory"}, Fields: []Field{
		{"filename", 1, String | Always}, {"directory", 2, String | Always}, {"checksumkind", 3, ChecksumKind},
		{"checksum", 4, String}, {"source", 5, String},
	}},
	17: {Name: "DIDerivedType", Least: 12, SizeFlag: 2, Needs: []string{"tag", "baseType"}, Fields: []Field{
		{"tag", 1, Tag | Always}, {"name", 2, String}, {"scope", 5, Node}, {"file", 3, Node}, {"line", 4, Uint},
		{"baseType", 6, Node | Always}, {"size", 7, Size}, {"align", 8, Uint}, {"offset", 9, Size},
		{"flags", 10, Flags}, {"extraData", 11, Node}, {"dwarfAddressSpace", 12, FromOne}, {"annotations", 13, Node},
		{"", 14, PtrAuth},
	}, TextOnly: []Field{
		{"ptrAuthKey", 0, Uint}, {"ptrAuthIsAddressDiscriminated", 0, Bool}, {"ptrAuthExtraDiscriminator", 0, Uint},
		{"ptrAuthIsaPointer", 0, Bool}, {"ptrAuthAuthenticatesNullValues", 0, Bool},
	}},
	18: {Name: "DICompositeType", Least: 16, Modern: 2, SizeFlag: 4, Needs: []string{"tag"}, Fields: []Field{
		{"tag", 1, Tag | Always}, {"name", 2, String}, {"scope", 5, Node}, {"file", 3, Node}, {"line", 4, Uint},
		{"baseType", 6, Node}, {"size", 7, Size}, {"align", 8, Uint}, {"offset", 9, Size},
		{"num_extra_inhabitants", 22, Uint}, {"flags", 10, Flags}, {"elements", 11, Node},
		{"runtimeLang", 12, RuntimeLang}, {"vtableHolder", 13, Node}, {"templateParams", 14, Node},
		{"identifier", 15, String}, {"discriminator", 16, Node}, {"dataLocation", 17, Node}, {"associated", 18, Node},
		{"allocated", 19, Node}, {"rank", 20, Bound}, {"annotations", 21, Node}, {"specification", 23, Node},
		{"enumKind", 24, EnumKind | Always}, {"bitStride", 25, Node},
	}},
	19: {Name: "DISubroutineType", Least: 4, Modern: 2, Needs: []string{"types"}, Fields: []Field{
		{"flags", 1, Flags}, {"cc", 3, CallConv}, {"types", 2, Node | Always},
	}},
	20: {Name: "DICompileUnit", Least: 19, Needs: []string{"file"}, Fields: []Field{
		{"language", 1, Language | Always}, {"sourceLanguageVersion", 22, Uint}, {"file", 2, Node | Always},
		{"producer", 3, String}, {"isOptimized", 4, Bool | Always}, {"flags", 5, String},
		{"runtimeVersion", 6, Uint | Always}, {"splitDebugFilename", 7, String},
		{"emissionKind", 8, EmissionKind | Always}, {"enums", 9, Node}, {"retainedTypes", 10, Node},
		{"globals", 12, Node}, {"imports", 13, Node}, {"macros", 15, Node}, {"dwoId", 14, Uint},
		{"splitDebugInlining", 16, UnlessTrue | Always}, {"debugInfoForProfiling", 17, Bool},
		{"nameTableKind", 18, NameTable}, {"rangesBaseAddress", 19, Bool}, {"sysroot", 20, String}, {"sdk", 21, String},
	}, TextOnly: []Field{
		{"sourceLanguageName", 0, Symbol},
	}},
	21: {Name: "DISubprogram", Least: 18, Modern: 6, Fields: []Field{
		{"name", 2, String}, {"linkageName", 3, String}, {"scope", 1, Node | Always}, {"file", 4, Node},
		{"line", 5, Uint}, {"type", 6, Node}, {"scopeLine", 7, Uint}, {"containingType", 8, Node},
		{"virtualIndex", 10, VirtualIndex | Always}, {"thisAdjustment", 16, Int}, {"flags", 11, Flags},
		{"spFlags", 9, ProgramFlags | Always}, {"unit", 12, Node}, {"templateParams", 13, Node},
		{"declaration", 14, Node}, {"retainedNodes", 15, Node}, {"thrownTypes", 17, Node}, {"annotations", 18, Node},
		{"targetFuncName", 19, String}, {"keyInstructions", 20, Bool},
	}, TextOnly: []Field{
		{"isLocal", 0, Bool}, {"isDefinition", 0, Bool}, {"isOptimized", 0, Bool},
		{"virtuality", 0, Symbol},
	}},
	22: {Name: "DILexicalBlock", Least: 5, Needs: []string{"scope"}, Fields: []Field{
		{"scope", 1, Node | Always}, {"file", 2, Node}, {"line", 3, Uint}, {"column", 4, Uint},
	}},
	23: {Name: "DILexicalBlockFile", Least: 4, Needs: []string{"scope", "discriminator"}, Fields: []Field{
		{"scope", 1, Node | Always}, {"file", 2, Node}, {"discriminator", 3, Uint | Always},
	}},
	24: {Name: "DINamespace", Least: 3, Needs: []string{"scope"}, Fields: []Field{
		{"name", 2, String}, {"scope", 1, Node | Always}, {"exportSymbols", 0, Flag},
	}},
	25: {Name: "DITemplateTypeParameter", Least: 4, Needs: []string{"type"}, Fields: []Field{
		{"name", 1, String}, {"type", 2, Node | Always}, {"defaulted", 3, Bool},
	}},
	26: {Name: "DITemplateValueParameter", UsualTag: 0x30, Least: 6, Needs: []string{"value"}, Fields: []Field{
		{"tag", 1, Tag}, {"name", 2, String}, {"type", 3, Node}, {"defaulted", 4, Bool}, {"value", 5, Node | Always},
	}},
	27: {Name: "DIGlobalVariable", Least: 12, Modern: 4, Fields: []Field{
		{"name", 2, String}, {"linkageName", 3, String}, {"scope", 1, Node | Always}, {"file", 4, Node},
		{"line", 5, Uint}, {"type", 6, Node}, {"isLocal", 7, Bool | Always}, {"isDefinition", 8, Bool | Always},
		{"declaration", 9, Node}, {"templateParams", 10, Node}, {"align", 11, Uint}, {"annotations", 12, Node},
	}},
	28: {Name: "DILocalVariable", Least: 9, Modern: 2, Needs: []string{"scope"}, Fields: []Field{
		{"name", 2, String}, {"arg", 6, Uint}, {"scope", 1, Node | Always}, {"file", 3, Node}, {"line", 4, Uint},
		{"type", 5, Node}, {"flags", 7, Flags}, {"align", 8, Uint}, {"annotations", 9, Node},
	}},
	29: {Name: "DIExpression", Least: 1, Modern: 6, Fields: []Field{{"", 1, Expression | Always}}},
	30: {Name: "DIObjCProperty", Least: 8, Fields: []Field{
		{"name", 1, String}, {"file", 2, Node}, {"line", 3, Uint}, {"setter", 4, String}, {"getter", 5, String},
		{"attributes", 6, Uint}, {"type", 7, Node},
	}},
	31: {Name: "DIImportedEntity", Least: 7, Needs: []string{"tag", "scope"}, Fields: []Field{
		{"tag", 1, Tag | Always}, {"name", 5, String}, {"scope", 2, Node | Always}, {"entity", 3, Node},
		{"file", 6, Node}, {"line", 4, Uint}, {"elements", 7, Node},
	}},
	32: {Name: "DIModule", Least: 8, Needs: []string{"scope", "name"}, Fields: []Field{
		{"scope", 2, Node | Always}, {"name", 3, String | Always}, {"configMacros", 4, String},
		{"includePath", 5, String}, {"apinotes", 6, String}, {"file", 1, Node}, {"line", 7, Uint}, {"isDecl", 8, Bool},
	}},
	33: {Name: "DIMacro", Least: 5, Needs: []string{"type", "name"}, Fields: []Field{
		{"type", 1, MacroKind | Always}, {"line", 2, Uint}, {"name", 3, String | Always}, {"value", 4, String},
	}},
	34: {Name: "DIMacroFile", Least: 5, Needs: []string{"file"}, Fields: []Field{
		{"line", 2, Uint}, {"file", 3, Node | Always}, {"nodes", 4, Node},
	}, TextOnly: []Field{
		{"type", 0, MacroKind},
	}},
	37: {Name: "DIGlobalVariableExpression", Least: 3, Needs: []string{"var", "expr"}, Fields: []Field{
		{"var", 1, Node | Always}, {"expr", 2, Node | Always},
	}},
	40: {Name: "DILabel", Least: 5, Needs: []string{"scope", "name", "file", "line"}, Fields: []Field{
		{"scope", 1, Node | Always}, {"name", 2, String | Always}, {"file", 3, Node | Always},
		{"line", 4, Uint | Always}, {"column", 5, Uint}, {"isArtificial", 0, Flag},
		{"coroSuspendIdx", 6, Optional | Always},
	}},
	41: {Name: "DIStringType", UsualTag: 0x12, Least: 9, SizeFlag: 2, Fields: []Field{
		{"tag", 1, Tag}, {"name", 2, String}, {"stringLength", 3, Node}, {"stringLengthExpression", 4, Node},
		{"stringLocationExpression", 5, Node}, {"size", 6, Size}, {"align", 7, Uint}, {"encoding", 8, Encoding},
	}},
	44: {Name: "DICommonBlock", Least: 6, Needs: []string{"scope"}, Fields: []Field{
		{"scope", 1, Node | Always}, {"declaration", 2, Node | Always}, {"name", 3, String}, {"file", 4, Node},
		{"line", 5, Uint},
	}},
	45: {Name: "DIGenericSubrange", Least: 5, Fields: []Field{
		{"count", 1, ExpressionBound}, {"lowerBound", 2, ExpressionBound}, {"upperBound", 3, ExpressionBound},
		{"stride", 4, ExpressionBound},
	}},
	47: {Name: "DIAssignID", Least: 1},
	48: {Name: "DISubrangeType", Least: 13, SizeFlag: 2, Fields: []Field{
		{"name", 1, String}, {"scope", 4, Node}, {"file", 2, Node}, {"line", 3, Uint}, {"size", 5, Size},
		{"align", 6, Uint}, {"flags", 7, Flags}, {"baseType", 8, Node}, {"lowerBound", 9, NodeBound},
		{"upperBound", 10, NodeBound}, {"stride", 11, NodeBound}, {"bias", 12, NodeBound},
	}},
	49: {Name: "DIFixedPointType", UsualTag: 0x24, Least: 11, SizeFlag: 2, Fields: []Field{
		{"tag", 1, Tag}, {"name", 2, String}, {"size", 3, Size}, {"align", 4, Uint}, {"encoding", 5, Encoding},
		{"flags", 6, Flags}, {"kind", 7, FixedPoint | Always}, {"", 8, Scale | Always},
	}, TextOnly: []Field{
		{"factor", 0, Int}, {"numerator", 0, Int}, {"denominator", 0, Int},
	}},
}
