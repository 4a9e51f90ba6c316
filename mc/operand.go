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
	SECREL32
	IMGREL
)

// String returns the variant as assembly spells it, without the @.
func (v Variant) String() string {
	names := [...]string{
		"", "PLT", "GOTPCREL", "GOT", "GOTOFF", "TPOFF", "GOTTPOFF", "TLSGD", "TLSLD", "DTPOFF",
		"TLSDESC", "TLSCALL", "PLTOFF", "SIZE", "SECREL32", "IMGREL",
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
	// The parts are packed into four fields, so that the compiler can build an operand in registers.
	value int64  // immediate or displacement
	regs  uint64 // 16 bits each: the register or base, index, segment and type
	id    uint32 // symbol, label or register number
	tags  uint32 // 8 bits each for kind, scale and variant, then whether it is negated and numbered
}

const (
	indexShift, segmentShift, typeShift    = 16, 32, 48
	scaleShift, variantShift, negatedShift = 8, 16, 24
	numberedShift                          = 25
)

// RegOp returns a register operand.
func RegOp(r Reg, t Type) Operand {
	return Operand{tags: uint32(Register), regs: uint64(r) | uint64(t)<<typeShift}
}

// ImmOp returns an immediate operand. As a branch target with no symbol, it is
// the distance from the end of the instruction.
func ImmOp(v int64, t Type) Operand {
	return Operand{tags: uint32(Immediate), value: v, regs: uint64(t) << typeShift}
}

// MemOp returns a memory operand. The type is that of the data, not of the address.
func MemOp(m Mem, t Type) Operand {
	return Operand{
		tags: uint32(Memory) | uint32(m.Scale)<<scaleShift, value: m.Disp,
		regs: uint64(m.Base) | uint64(m.Index)<<indexShift | uint64(m.Segment)<<segmentShift | uint64(t)<<typeShift,
	}
}

// LabelOp returns an operand that names a place in the code.
func LabelOp(l LabelID) Operand { return Operand{tags: uint32(Label), id: uint32(l)} }

// WithSymbol returns an immediate or memory operand with a symbol added to its
// value or displacement.
func (o Operand) WithSymbol(s Symbol, v Variant) Operand {
	o.id, o.tags = uint32(s), o.tags&^(0xff<<variantShift)|uint32(v)<<variantShift
	return o
}

// WithType returns the operand with another data type.
func (o Operand) WithType(t Type) Operand {
	o.regs = o.regs&(1<<typeShift-1) | uint64(t)<<typeShift
	return o
}

// WithNumber returns an operand whose register, or base, is one of an unlimited
// family, as %r7 is in PTX. Reg then names the family.
func (o Operand) WithNumber(n uint32) Operand {
	o.id, o.tags = n, o.tags|1<<numberedShift
	return o
}

// Number returns the place of the operand's register in its family, if it has one.
func (o *Operand) Number() (n uint32, ok bool) { return o.id, o.tags>>numberedShift&1 != 0 }

// Negate returns a predicate operand with the opposite sense.
func (o Operand) Negate() Operand {
	o.tags ^= 1 << negatedShift
	return o
}

// Kind returns what sort of operand o is.
func (o *Operand) Kind() OperandKind { return OperandKind(o.tags) }

// Type returns the type of the operand's data, or zero if that is not known.
func (o *Operand) Type() Type { return Type(o.regs >> typeShift) }

// Reg returns the register of a register operand, or the base of a memory operand.
func (o *Operand) Reg() Reg { return Reg(o.regs) }

// Imm returns the value of an immediate, or the displacement of a memory operand.
func (o *Operand) Imm() int64 { return o.value }

// Index returns the index register of a memory operand, or zero.
func (o *Operand) Index() Reg { return Reg(o.regs >> indexShift) }

// Scale returns what a memory operand's index is multiplied by. Zero means one.
func (o *Operand) Scale() uint8 { return uint8(o.tags >> scaleShift) }

// Segment returns the segment register of a memory operand, or zero.
func (o *Operand) Segment() Reg { return Reg(o.regs >> segmentShift) }

// Mem returns the whole address of a memory operand.
func (o *Operand) Mem() Mem {
	return Mem{Disp: o.value, Base: o.Reg(), Index: o.Index(), Segment: o.Segment(), Scale: o.Scale()}
}

// Label returns the place that a label operand names.
func (o *Operand) Label() LabelID { return LabelID(o.id) }

// Symbol returns the symbol of an immediate or memory operand, or zero.
func (o *Operand) Symbol() Symbol {
	if _, numbered := o.Number(); numbered || o.Kind() == Label {
		return 0
	}
	return Symbol(o.id)
}

// Variant returns how the operand's symbol is referred to.
func (o *Operand) Variant() Variant { return Variant(o.tags >> variantShift) }

// Negated reports whether a predicate operand holds when its register is false.
func (o *Operand) Negated() bool { return o.tags>>negatedShift&1 != 0 }
