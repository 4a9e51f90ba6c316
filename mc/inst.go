package mc

// MaxOperands is the largest number of explicit operands that an Inst can have.
const MaxOperands = 8

// Prefixes are modifiers of one instruction that are not operands, such as
// x86's lock. The target numbers the bits.
type Prefixes uint32

// Inst is one machine instruction. It holds its operands in place, so one Inst
// can be filled again and again without allocating.
type Inst struct {
	set      *Set
	Prefixes Prefixes
	opcode   Opcode
	count    uint8
	operands [MaxOperands]Operand
}

// NewInst returns an instruction with the given operands, of which there may be
// at most MaxOperands.
func (s *Set) NewInst(op Opcode, operands ...Operand) Inst {
	in := Inst{set: s, opcode: op}
	in.count = uint8(copy(in.operands[:], operands))
	return in
}

// Reset makes in an instruction of s with no operands yet and no prefixes.
func (in *Inst) Reset(s *Set, op Opcode) {
	in.set, in.opcode, in.count, in.Prefixes = s, op, 0, 0
}

// Add appends an operand. There is room for MaxOperands.
func (in *Inst) Add(o Operand) {
	in.operands[in.count] = o
	in.count++
}

// Set returns the instruction set that in belongs to.
func (in *Inst) Set() *Set { return in.set }

// Opcode returns the instruction's opcode.
func (in *Inst) Opcode() Opcode { return in.opcode }

// SetOpcode changes the opcode and keeps the operands.
func (in *Inst) SetOpcode(op Opcode) { in.opcode = op }

// Desc returns the instruction's descriptor.
func (in *Inst) Desc() *Desc { return in.set.Desc(in.opcode) }

// Name returns the name of the instruction's record, such as "ADD32rr".
func (in *Inst) Name() string { return in.set.Name(in.opcode) }

// NumOperands returns the number of explicit operands.
func (in *Inst) NumOperands() int { return int(in.count) }

// Operand returns operand i, which may be assigned to.
func (in *Inst) Operand(i int) *Operand { return &in.operands[i] }

// Operands returns the explicit operands, which may be assigned to.
func (in *Inst) Operands() []Operand { return in.operands[:in.count] }

// OperandDesc describes operand i: its role, its bytes of memory, its tie.
func (in *Inst) OperandDesc(i int) *OperandDesc { return &in.set.Operands(in.opcode)[i] }

// ImplicitUses returns the registers that in reads without naming them.
func (in *Inst) ImplicitUses() []Reg { return in.set.ImplicitUses(in.opcode) }

// ImplicitDefs returns the registers that in writes without naming them.
func (in *Inst) ImplicitDefs() []Reg { return in.set.ImplicitDefs(in.opcode) }

// Guard is the condition under which an instruction, or each of its lanes, takes effect.
type Guard struct {
	Operand
	Zeroing bool // lanes that are turned off become zero, and are not kept
}

// Predicate returns the instruction's guard or write mask, if it has one. An
// instruction that could have one and does not has NoOperand in its place.
func (in *Inst) Predicate() (Guard, bool) {
	d := in.Desc()
	if d.Predicate < 0 || int(d.Predicate) >= in.NumOperands() || in.operands[d.Predicate].Kind() == NoOperand {
		return Guard{}, false
	}
	return Guard{Operand: in.operands[d.Predicate], Zeroing: d.Is(ZeroMasked)}, true
}
