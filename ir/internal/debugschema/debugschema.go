// Package debugschema lists the classes of debug metadata: the fields of each, and where bitcode keeps them.
// The verifier, the bitcode reader and the bitcode writer all follow it.
package debugschema

import (
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// A Class gives the layout of the record of one class of debug node.
// Operand 0 holds flags: the lowest says "distinct", and the others tell the releases' layouts apart.
type Class struct {
	Name     string
	Fields   []Field  // in the order of the text form
	TextOnly []Field  // those that a record folds into others
	Needs    []di.Key // the fields that a node must have
	Least    int      // the fewest operands that LLVM, since 11, or Zig gives the record
	Modern   uint64   // the flags that it has had since then
	UsualTag uint64   // the tag that goes without saying, if there is one
	SizeFlag uint64   // the flag that says that sizes are metadata, as they are since LLVM 21
}

// A Field is left out of the node if the record is too short to have it, or if it is zero and not marked Always.
type Field struct {
	Key     di.Key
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

// Classes is indexed by the record's code.
var Classes = [...]Class{
	di.ClassLocation: {Name: "DILocation", Least: 5, Needs: []di.Key{di.Scope}, Fields: []Field{
		{di.Line, 1, Uint | Always}, {di.Column, 2, Uint}, {di.Scope, 3, Scope | Always}, {di.InlinedAt, 4, Node},
		{di.IsImplicitCode, 5, Bool}, {di.AtomGroup, 6, Uint}, {di.AtomRank, 7, Uint},
	}},
	di.ClassGeneric: {Name: "GenericDINode", Least: 4, Needs: []di.Key{di.Tag}, Fields: []Field{
		{di.Tag, 1, Tag | Always}, {di.Header, 3, String}, {di.Operands, 4, Operands | Always},
	}},
	di.ClassSubrange: {Name: "DISubrange", Least: 5, Modern: 4, Fields: []Field{
		{di.Count, 1, Bound}, {di.LowerBound, 2, Bound}, {di.UpperBound, 3, Bound}, {di.Stride, 4, Bound},
	}},
	di.ClassEnumerator: {Name: "DIEnumerator", Least: 3, Modern: 4, Needs: []di.Key{di.Name, di.Value}, Fields: []Field{
		{di.Name, 2, String | Always}, {di.Value, 1, Enumerator | Always}, {di.IsUnsigned, 0, Flag},
	}},
	di.ClassBasicType: {Name: "DIBasicType", UsualTag: 0x24, Least: 6, SizeFlag: 2, Fields: []Field{
		{di.Tag, 1, Tag}, {di.Name, 2, String}, {di.Size, 3, Size}, {di.Align, 4, Uint}, {di.DataSize, 8, Uint},
		{di.Encoding, 5, Encoding}, {di.NumExtraInhabitants, 7, Uint}, {di.Flags, 6, Flags},
	}},
	di.ClassFile: {Name: "DIFile", Least: 3, Needs: []di.Key{di.Filename, di.Directory}, Fields: []Field{
		{di.Filename, 1, String | Always}, {di.Directory, 2, String | Always}, {di.ChecksumKind, 3, ChecksumKind},
		{di.Checksum, 4, String}, {di.Source, 5, String},
	}},
	di.ClassDerivedType: {Name: "DIDerivedType", Least: 12, SizeFlag: 2, Needs: []di.Key{di.Tag, di.BaseType}, Fields: []Field{
		{di.Tag, 1, Tag | Always}, {di.Name, 2, String}, {di.Scope, 5, Node}, {di.File, 3, Node}, {di.Line, 4, Uint},
		{di.BaseType, 6, Node | Always}, {di.Size, 7, Size}, {di.Align, 8, Uint}, {di.Offset, 9, Size},
		{di.Flags, 10, Flags}, {di.ExtraData, 11, Node}, {di.DwarfAddressSpace, 12, FromOne}, {di.Annotations, 13, Node},
		{di.Unnamed, 14, PtrAuth},
	}, TextOnly: []Field{
		{di.PtrAuthKey, 0, Uint}, {di.PtrAuthIsAddressDiscriminated, 0, Bool}, {di.PtrAuthExtraDiscriminator, 0, Uint},
		{di.PtrAuthIsaPointer, 0, Bool}, {di.PtrAuthAuthenticatesNullValues, 0, Bool},
	}},
	di.ClassCompositeType: {Name: "DICompositeType", Least: 16, Modern: 2, SizeFlag: 4, Needs: []di.Key{di.Tag}, Fields: []Field{
		{di.Tag, 1, Tag | Always}, {di.Name, 2, String}, {di.Scope, 5, Node}, {di.File, 3, Node}, {di.Line, 4, Uint},
		{di.BaseType, 6, Node}, {di.Size, 7, Size}, {di.Align, 8, Uint}, {di.Offset, 9, Size},
		{di.NumExtraInhabitants, 22, Uint}, {di.Flags, 10, Flags}, {di.Elements, 11, Node},
		{di.RuntimeLang, 12, RuntimeLang}, {di.VtableHolder, 13, Node}, {di.TemplateParams, 14, Node},
		{di.Identifier, 15, String}, {di.Discriminator, 16, Node}, {di.DataLocation, 17, Node}, {di.Associated, 18, Node},
		{di.Allocated, 19, Node}, {di.Rank, 20, Bound}, {di.Annotations, 21, Node}, {di.Specification, 23, Node},
		{di.EnumKind, 24, EnumKind | Always}, {di.BitStride, 25, Node},
	}},
	di.ClassSubroutineType: {Name: "DISubroutineType", Least: 4, Modern: 2, Needs: []di.Key{di.Types}, Fields: []Field{
		{di.Flags, 1, Flags}, {di.CC, 3, CallConv}, {di.Types, 2, Node | Always},
	}},
	di.ClassCompileUnit: {Name: "DICompileUnit", Least: 19, Needs: []di.Key{di.File}, Fields: []Field{
		{di.Language, 1, Language | Always}, {di.SourceLanguageVersion, 22, Uint}, {di.File, 2, Node | Always},
		{di.Producer, 3, String}, {di.IsOptimized, 4, Bool | Always}, {di.Flags, 5, String},
		{di.RuntimeVersion, 6, Uint | Always}, {di.SplitDebugFilename, 7, String},
		{di.EmissionKind, 8, EmissionKind | Always}, {di.Enums, 9, Node}, {di.RetainedTypes, 10, Node},
		{di.Globals, 12, Node}, {di.Imports, 13, Node}, {di.Macros, 15, Node}, {di.DwoID, 14, Uint},
		{di.SplitDebugInlining, 16, UnlessTrue | Always}, {di.DebugInfoForProfiling, 17, Bool},
		{di.NameTableKind, 18, NameTable}, {di.RangesBaseAddress, 19, Bool}, {di.Sysroot, 20, String}, {di.SDK, 21, String},
	}, TextOnly: []Field{
		{di.SourceLanguageName, 0, Symbol},
	}},
	di.ClassSubprogram: {Name: "DISubprogram", Least: 18, Modern: 6, Fields: []Field{
		{di.Name, 2, String}, {di.LinkageName, 3, String}, {di.Scope, 1, Node | Always}, {di.File, 4, Node},
		{di.Line, 5, Uint}, {di.Type, 6, Node}, {di.ScopeLine, 7, Uint}, {di.ContainingType, 8, Node},
		{di.VirtualIndex, 10, VirtualIndex | Always}, {di.ThisAdjustment, 16, Int}, {di.Flags, 11, Flags},
		{di.ProgramFlags, 9, ProgramFlags | Always}, {di.Unit, 12, Node}, {di.TemplateParams, 13, Node},
		{di.Declaration, 14, Node}, {di.RetainedNodes, 15, Node}, {di.ThrownTypes, 17, Node}, {di.Annotations, 18, Node},
		{di.TargetFuncName, 19, String}, {di.KeyInstructions, 20, Bool},
	}, TextOnly: []Field{
		{di.IsLocal, 0, Bool}, {di.IsDefinition, 0, Bool}, {di.IsOptimized, 0, Bool},
		{di.Virtuality, 0, Symbol},
	}},
	di.ClassLexicalBlock: {Name: "DILexicalBlock", Least: 5, Needs: []di.Key{di.Scope}, Fields: []Field{
		{di.Scope, 1, Node | Always}, {di.File, 2, Node}, {di.Line, 3, Uint}, {di.Column, 4, Uint},
	}},
	di.ClassLexicalBlockFile: {Name: "DILexicalBlockFile", Least: 4, Needs: []di.Key{di.Scope, di.Discriminator}, Fields: []Field{
		{di.Scope, 1, Node | Always}, {di.File, 2, Node}, {di.Discriminator, 3, Uint | Always},
	}},
	di.ClassNamespace: {Name: "DINamespace", Least: 3, Needs: []di.Key{di.Scope}, Fields: []Field{
		{di.Name, 2, String}, {di.Scope, 1, Node | Always}, {di.ExportSymbols, 0, Flag},
	}},
	di.ClassTemplateTypeParameter: {Name: "DITemplateTypeParameter", Least: 4, Needs: []di.Key{di.Type}, Fields: []Field{
		{di.Name, 1, String}, {di.Type, 2, Node | Always}, {di.Defaulted, 3, Bool},
	}},
	di.ClassTemplateValueParameter: {Name: "DITemplateValueParameter", UsualTag: 0x30, Least: 6, Needs: []di.Key{di.Value}, Fields: []Field{
		{di.Tag, 1, Tag}, {di.Name, 2, String}, {di.Type, 3, Node}, {di.Defaulted, 4, Bool}, {di.Value, 5, Node | Always},
	}},
	di.ClassGlobalVariable: {Name: "DIGlobalVariable", Least: 12, Modern: 4, Fields: []Field{
		{di.Name, 2, String}, {di.LinkageName, 3, String}, {di.Scope, 1, Node | Always}, {di.File, 4, Node},
		{di.Line, 5, Uint}, {di.Type, 6, Node}, {di.IsLocal, 7, Bool | Always}, {di.IsDefinition, 8, Bool | Always},
		{di.Declaration, 9, Node}, {di.TemplateParams, 10, Node}, {di.Align, 11, Uint}, {di.Annotations, 12, Node},
	}},
	di.ClassLocalVariable: {Name: "DILocalVariable", Least: 9, Modern: 2, Needs: []di.Key{di.Scope}, Fields: []Field{
		{di.Name, 2, String}, {di.Arg, 6, Uint}, {di.Scope, 1, Node | Always}, {di.File, 3, Node}, {di.Line, 4, Uint},
		{di.Type, 5, Node}, {di.Flags, 7, Flags}, {di.Align, 8, Uint}, {di.Annotations, 9, Node},
	}},
	di.ClassExpression: {Name: "DIExpression", Least: 1, Modern: 6, Fields: []Field{{di.Unnamed, 1, Expression | Always}}},
	di.ClassObjCProperty: {Name: "DIObjCProperty", Least: 8, Fields: []Field{
		{di.Name, 1, String}, {di.File, 2, Node}, {di.Line, 3, Uint}, {di.Setter, 4, String}, {di.Getter, 5, String},
		{di.Attributes, 6, Uint}, {di.Type, 7, Node},
	}},
	di.ClassImportedEntity: {Name: "DIImportedEntity", Least: 7, Needs: []di.Key{di.Tag, di.Scope}, Fields: []Field{
		{di.Tag, 1, Tag | Always}, {di.Name, 5, String}, {di.Scope, 2, Node | Always}, {di.Entity, 3, Node},
		{di.File, 6, Node}, {di.Line, 4, Uint}, {di.Elements, 7, Node},
	}},
	di.ClassModule: {Name: "DIModule", Least: 8, Needs: []di.Key{di.Scope, di.Name}, Fields: []Field{
		{di.Scope, 2, Node | Always}, {di.Name, 3, String | Always}, {di.ConfigMacros, 4, String},
		{di.IncludePath, 5, String}, {di.APINotes, 6, String}, {di.File, 1, Node}, {di.Line, 7, Uint}, {di.IsDecl, 8, Bool},
	}},
	di.ClassMacro: {Name: "DIMacro", Least: 5, Needs: []di.Key{di.Type, di.Name}, Fields: []Field{
		{di.Type, 1, MacroKind | Always}, {di.Line, 2, Uint}, {di.Name, 3, String | Always}, {di.Value, 4, String},
	}},
	di.ClassMacroFile: {Name: "DIMacroFile", Least: 5, Needs: []di.Key{di.File}, Fields: []Field{
		{di.Line, 2, Uint}, {di.File, 3, Node | Always}, {di.Nodes, 4, Node},
	}, TextOnly: []Field{
		{di.Type, 0, MacroKind},
	}},
	di.ClassGlobalVariableExpression: {Name: "DIGlobalVariableExpression", Least: 3, Needs: []di.Key{di.Var, di.Expr}, Fields: []Field{
		{di.Var, 1, Node | Always}, {di.Expr, 2, Node | Always},
	}},
	di.ClassLabel: {Name: "DILabel", Least: 5, Needs: []di.Key{di.Scope, di.Name, di.File, di.Line}, Fields: []Field{
		{di.Scope, 1, Node | Always}, {di.Name, 2, String | Always}, {di.File, 3, Node | Always},
		{di.Line, 4, Uint | Always}, {di.Column, 5, Uint}, {di.IsArtificial, 0, Flag},
		{di.CoroSuspendIdx, 6, Optional | Always},
	}},
	di.ClassStringType: {Name: "DIStringType", UsualTag: 0x12, Least: 9, SizeFlag: 2, Fields: []Field{
		{di.Tag, 1, Tag}, {di.Name, 2, String}, {di.StringLength, 3, Node}, {di.StringLengthExpression, 4, Node},
		{di.StringLocationExpression, 5, Node}, {di.Size, 6, Size}, {di.Align, 7, Uint}, {di.Encoding, 8, Encoding},
	}},
	di.ClassCommonBlock: {Name: "DICommonBlock", Least: 6, Needs: []di.Key{di.Scope}, Fields: []Field{
		{di.Scope, 1, Node | Always}, {di.Declaration, 2, Node | Always}, {di.Name, 3, String}, {di.File, 4, Node},
		{di.Line, 5, Uint},
	}},
	di.ClassGenericSubrange: {Name: "DIGenericSubrange", Least: 5, Fields: []Field{
		{di.Count, 1, ExpressionBound}, {di.LowerBound, 2, ExpressionBound}, {di.UpperBound, 3, ExpressionBound},
		{di.Stride, 4, ExpressionBound},
	}},
	di.ClassAssignID: {Name: "DIAssignID", Least: 1},
	di.ClassSubrangeType: {Name: "DISubrangeType", Least: 13, SizeFlag: 2, Fields: []Field{
		{di.Name, 1, String}, {di.Scope, 4, Node}, {di.File, 2, Node}, {di.Line, 3, Uint}, {di.Size, 5, Size},
		{di.Align, 6, Uint}, {di.Flags, 7, Flags}, {di.BaseType, 8, Node}, {di.LowerBound, 9, NodeBound},
		{di.UpperBound, 10, NodeBound}, {di.Stride, 11, NodeBound}, {di.Bias, 12, NodeBound},
	}},
	di.ClassFixedPointType: {Name: "DIFixedPointType", UsualTag: 0x24, Least: 11, SizeFlag: 2, Fields: []Field{
		{di.Tag, 1, Tag}, {di.Name, 2, String}, {di.Size, 3, Size}, {di.Align, 4, Uint}, {di.Encoding, 5, Encoding},
		{di.Flags, 6, Flags}, {di.FixedPointKind, 7, FixedPoint | Always}, {di.Unnamed, 8, Scale | Always},
	}, TextOnly: []Field{
		{di.Factor, 0, Int}, {di.Numerator, 0, Int}, {di.Denominator, 0, Int},
	}},
}
