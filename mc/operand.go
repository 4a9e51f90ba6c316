package mc

// OperandKind tells registers, immediates, memory references and labels apart.
type OperandKind uint8

// The kinds of operand.
const (
	NoOperand OperandKind = iota
	Register
	Immediate
	Memory
	Label // a place in the code; in a descriptor, any target relative to the instruction
)

// Symbol names a symbol. Its meaning belongs to whoever made the instruction,
// and zero is no symbol.
type Symbol uint32

// LabelID names a place in the code. Its meaning belongs to whoever made the instruction.
type LabelID uint32

// Variant says which of a symbol's addresses or offsets is meant.
type Variant uint8

// The variants, named as assembly spells them after an @.
const (
	NoVariant Variant = iota
	PLT
	GOTPCREL
	GOT
	GOTOFF
	TPOFF
	GOTTPOFF
	TLSGD
	TLSLD
	DTPOFF
	TLSDESC
	TLSCALL
	PLTOFF
	SIZE
)

// String returns the variant as assembly spells it, without the @.
func (v Variant) String() string {
	names := [...]string{
		"", "PLT", "GOTPCREL", "GOT", "GOTOFF", "TPOFF", "GOTTPOFF", "TLSGD", "TLSLD", "DTPOFF",
		"TLSDESC", "TLSCALL", "PLTOFF", "SIZE",
	}
	if int(v) >= len(names) {
		return "invalid"
	}
	return names[v]
}

// Mem is the address Segment:[Base + Index*Scale + Disp]. Any register may be
// zero, and a Scale of zero means one.
type Mem struct {
	Disp    int64
	Base    Reg
	Index   Reg
	Segment Reg
	Scale   uint8
}

// Operand is an operand of an Inst, with its data type.
type Operand struct {
	value   int64 // immediate or displacement
	id      uint32
	typ     Type
	reg     Reg // also the base
	index   Reg
	segment Reg
	kind    OperandKind
	scale   uint8
	variant Variant
	negated bool
}

// RegOp returns a register operand.
func RegOp(r Reg, t Type) Operand { return Operand{kind: Register, reg: r, typ: t} }

// ImmOp returns an immediate operand. As a branch target with no symbol, it is
// the distance from the end of the instruction.
func ImmOp(v int64, t Type) Operand { return Operand{kind: Immediate, value: v, typ: t} }

// MemOp returns a memory operand. The type is that of the data, not of the address.
func MemOp(m Mem, t Type) Operand {
	return Operand{kind: Memory, value: m.Disp, reg: m.Base, index: m.Index, segment: m.Segment, scale: m.Scale, typ: t}
}

// LabelOp returns an operand that names a place in the code.
func LabelOp(l LabelID) Operand { return Operand{kind: Label, id: uint32(l)} }

// WithSymbol returns an immediate or memory operand with a symbol added to its
// value or displacement.
func (o Operand) WithSymbol(s Symbol, v Variant) Operand {
	o.id, o.variant = uint32(s), v
	return o
}

// WithType returns the operand with another data type.
func (o Operand) WithType(t Type) Operand {
	o.typ = t
	return o
}

// Negate returns a predicate operand with the opposite sense.
func (o Operand) Negate() Operand {
	o.negated = !o.negated
	return o
}

// Kind returns what sort of operand o is.
func (o *Operand) Kind() OperandKind { return o.kind }

// Type returns the type of the operand's data, or zero if that is not known.
func (o *Operand) Type() Type { return o.typ }

// Reg returns the register of a register operand, or the base of a memory operand.
func (o *Operand) Reg() Reg { return o.reg }

// Imm returns the value of an immediate, or the displacement of a memory operand.
func (o *Operand) Imm() int64 { return o.value }

// Mem returns the address of a memory operand.
func (o *Operand) Mem() Mem {
	return Mem{Disp: o.value, Base: o.reg, Index: o.index, Segment: o.segment, Scale: o.scale}
}

// Label returns the place that a label operand names.
func (o *Operand) Label() LabelID { return LabelID(o.id) }

// Symbol returns the symbol of an immediate or memory operand, or zero.
func (o *Operand) Symbol() Symbol {
	if o.kind == Label {
		return 0
	}
	return Symbol(o.id)
}

// Variant returns how the operand's symbol is referred to.
func (o *Operand) Variant() Variant { return o.variant }

// Negated reports whether a predicate operand holds when its register is false.
func (o *Operand) Negated() bool { return o.negated }
