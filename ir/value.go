package ir

import "unsafe"

// ValueKind tells the kinds of [Value] apart.
type ValueKind uint8

// The kinds of value.
const (
	KindInstruction ValueKind = iota
	KindArgument
	KindBlock
	KindPlaceholder // stands for a value that a reader has not yet reached

	KindInlineAsm
	KindMetadata

	KindFunction
	KindVariable
	KindAlias
	KindIFunc

	KindInt
	KindFloat
	KindNull // the null pointer
	KindZero // zeroinitializer of an aggregate, vector or target type
	KindUndef
	KindPoison
	KindNone      // the empty token
	KindData      // an array or vector of simple elements, packed as bytes
	KindAggregate // a struct, array or vector whose elements are its operands
	KindSplat     // a vector with operand 0 in every lane
	KindExpr
	KindBlockAddress
	KindDSOLocalEquivalent
	KindNoCFI
	KindPtrAuth
)

type valueState uint8

const (
	// hasUseList marks globals and the constants that refer to one. Local values always have a use list.
	hasUseList valueState = 1 << iota
	// resident marks a user whose uses of such values are linked.
	resident
	// simpleOperands and nearOperands record what appendNew saw, which saves later passes a loop over
	// the operands. Setting an operand clears both.
	simpleOperands
	// nearOperands says that none is an intrinsic, and that each result comes earlier in the same block or
	// in the entry. Moving instructions outdates it, so it holds only in a body that is as its reader left it.
	nearOperands

	// settled marks an instruction that the optimiser has found nothing to do for. Setting an operand or moving it clears that.
	settled

	// beyondInt64 marks an integer constant whose signed value does not fit one word.
	beyondInt64

	operandSummary = simpleOperands | nearOperands
)

// A Value is anything that can be an operand. It is always part of one of the concrete
// types, to which its As methods lead.
type Value struct {
	typ   *Type
	uses  *Use
	extra *valueExtra
	id    int32
	kind  ValueKind
	state valueState
	op    Opcode // of an instruction or constant expression
	sub   uint8  // the predicate, atomic operation or tail kind, by opcode
}

// valueExtra holds what most local values do without, which keeps an instruction to two lines of the processor's cache.
// A global always has one, and a constant never.
type valueExtra struct {
	name     string
	watchers *watcher
	detail   *instructionDetail
}

// editExtra returns the extra of a local value or global, which it makes if need be.
func (v *Value) editExtra() *valueExtra {
	if v.extra == nil {
		v.extra = v.body().extras.one()
	}
	return v.extra
}

// AsValue returns the value itself. The types that embed Value use it to become operands.
func (v *Value) AsValue() *Value { return v }

// Type returns the value's type. That of a global is a pointer.
func (v *Value) Type() *Type { return v.typ }

// Kind returns the kind of value.
func (v *Value) Kind() ValueKind { return v.kind }

// Name returns the name without its sigil, or "" for a numbered value.
func (v *Value) Name() string {
	if v.extra == nil {
		return ""
	}
	return v.extra.name
}

// ID returns the dense number of an argument or instruction, which is below [Body.NumValues].
// A block's is below [Body.NumBlockIDs], and stays the same when blocks move. Other values have no ID.
func (v *Value) ID() int { return int(v.id) }

// IsLocal reports whether v is an argument, instruction or block.
func (v *Value) IsLocal() bool { return v.kind <= KindPlaceholder }

// IsConstant reports whether v is a [Constant] or the address of a [Global].
func (v *Value) IsConstant() bool { return v.kind >= KindFunction }

// IsUndefOrPoison reports whether v is undef or poison.
func (v *Value) IsUndefOrPoison() bool { return v.kind == KindUndef || v.kind == KindPoison }

// downcast relies on Value being the first field of each concrete type.
func downcast[T any](v *Value, ok bool) *T {
	if ok {
		return (*T)(unsafe.Pointer(v))
	}
	return nil
}

// AsInstruction returns the instruction that v is, or nil.
func (v *Value) AsInstruction() *Instruction {
	return downcast[Instruction](v, v.kind == KindInstruction)
}

// AsArgument returns the argument that v is, or nil.
func (v *Value) AsArgument() *Argument { return downcast[Argument](v, v.kind == KindArgument) }

// AsBlock returns the block that v is, or nil.
func (v *Value) AsBlock() *Block { return downcast[Block](v, v.kind == KindBlock) }

// AsConstant returns the constant that v is, or nil. For a global it returns nil.
func (v *Value) AsConstant() *Constant { return downcast[Constant](v, v.kind >= KindInt) }

// AsGlobal returns the function, variable, alias or ifunc that v is, or nil.
func (v *Value) AsGlobal() *Global {
	return downcast[Global](v, v.kind-KindFunction <= KindIFunc-KindFunction)
}

// AsFunction returns the function that v is, or nil.
func (v *Value) AsFunction() *Function { return downcast[Function](v, v.kind == KindFunction) }

// AsVariable returns the global variable that v is, or nil.
func (v *Value) AsVariable() *Variable { return downcast[Variable](v, v.kind == KindVariable) }

// AsAlias returns the alias that v is, or nil.
func (v *Value) AsAlias() *Alias { return downcast[Alias](v, v.kind == KindAlias) }

// AsIFunc returns the ifunc that v is, or nil.
func (v *Value) AsIFunc() *IFunc { return downcast[IFunc](v, v.kind == KindIFunc) }

// AsInlineAsm returns the inline assembly that v is, or nil.
func (v *Value) AsInlineAsm() *InlineAsm { return downcast[InlineAsm](v, v.kind == KindInlineAsm) }

// AsMetadata returns the metadata that an operand of type metadata stands for, or nil.
func (v *Value) AsMetadata() *Metadata {
	if m := downcast[metadataOperand](v, v.kind == KindMetadata); m != nil {
		return m.metadata
	}
	return nil
}

// AsUser returns the instruction, constant or global that v is, or nil.
func (v *Value) AsUser() *User {
	return downcast[User](v, v.kind == KindInstruction || v.kind >= KindFunction)
}

// InlineAsm is assembly text that a call instruction can name as its callee.
type InlineAsm struct {
	Value
	Signature    *Type // the function type
	Text         string
	Constraints  string
	SideEffect   bool
	AlignStack   bool
	IntelDialect bool
	Unwind       bool
}

// NewInlineAsm makes inline assembly with the given function type.
func NewInlineAsm(signature *Type, text, constraints string) *InlineAsm {
	return &InlineAsm{Value: Value{typ: Ptr, kind: KindInlineAsm}, Signature: signature, Text: text, Constraints: constraints}
}
