// Package mc is the machine-code layer: instructions, their descriptors and the
// data types of their operands. It knows no target.
//
// A Set holds the tables that are made from a target's TableGen description. An
// Inst is one instruction of a Set. It leads to its Desc, and each of its
// operands has a Type, whether it was compiled, parsed or decoded.
package mc

import "github.com/lathe-ir/lathe/internal/support/pooled"

// Set is an instruction set: its instructions, registers and features. Its
// tables hold no pointers, so a built-in Set costs nothing at start-up.
//
// A Set is never changed once made, and neither are the slices that its methods
// return. An extended Set starts with the same entries as its base, so opcodes,
// registers, classes and features keep their numbers.
type Set struct {
	Target   string          // "X86"
	Descs    []Desc          // by Opcode
	Regs     []RegDesc       // by Reg
	Classes  []Class         // by ClassID
	Features []NamedFeatures // by Feature
	CPUs     []NamedFeatures

	// This is the storage that the spans above refer to. It is not part of the API: use the methods.
	pooled.Tables[OperandDesc, Implicit, Features, Reg, Unit, Type]
}

// String returns one of the set's texts, such as the AsmName of a register.
func (s *Set) String(text pooled.Span) string { return s.Text[text.Start() : text.Start()+text.Len()] }

// Desc returns the descriptor of an opcode.
func (s *Set) Desc(op Opcode) *Desc { return &s.Descs[op] }

// Name returns the name of an opcode's record, such as "ADD32rr".
func (s *Set) Name(op Opcode) string { return s.String(s.Descs[op].Name) }

// Lookup finds an opcode by the name of its record.
func (s *Set) Lookup(name string) (Opcode, bool) {
	for op := int(FirstTargetOpcode); op < len(s.Descs); op++ {
		if s.Name(Opcode(op)) == name {
			return Opcode(op), true
		}
	}
	return 0, false
}

// Operands describes the explicit operands of an opcode.
func (s *Set) Operands(op Opcode) []OperandDesc {
	return pooled.Slice(s.OperandLists, s.Descs[op].Operands)
}

// Implicit describes what an opcode touches without naming it.
func (s *Set) Implicit(op Opcode) *Implicit { return &s.Implicits[s.Descs[op].Implicit] }

// ImplicitUses returns the registers that an opcode reads without naming them.
func (s *Set) ImplicitUses(op Opcode) []Reg { return pooled.Slice(s.RegLists, s.Implicit(op).Uses) }

// ImplicitDefs returns the registers that an opcode writes without naming them.
func (s *Set) ImplicitDefs(op Opcode) []Reg { return pooled.Slice(s.RegLists, s.Implicit(op).Defs) }

// Needs returns the features that a processor must have to run an opcode.
func (s *Set) Needs(op Opcode) Features { return s.FeatureSets[s.Descs[op].Needs] }

// Dialect chooses between a target's two assembly syntaxes. For x86, 0 is AT&T
// and 1 is Intel.
type Dialect uint8

// OperandMark is the byte that stands for operand 0 in a syntax template.
// Operand i is OperandMark+i, and every lower byte stands for itself.
const OperandMark = 0x80

// Syntax returns the template from which an opcode is printed and parsed.
func (s *Set) Syntax(op Opcode, dialect Dialect) string {
	return s.String(s.Descs[op].Syntax[dialect])
}
