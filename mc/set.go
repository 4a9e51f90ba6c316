// Package mc is the machine-code layer: instructions, their descriptors and the
// data types of their operands. It knows no target.
//
// A Set holds the tables that are made from a target's TableGen description. An
// Inst is one instruction of a Set. It leads to its Desc, and each of its
// operands has a Type, whether it was compiled, parsed or decoded.
package mc

// Span is a run of entries in one of a Set's tables, or of bytes in its Text.
type Span uint32

// The limits of a Span.
const (
	spanLenBits  = 10
	MaxSpanLen   = 1<<spanLenBits - 1
	MaxSpanStart = 1<<(32-spanLenBits) - 1
)

// MakeSpan returns the span of n entries from start.
func MakeSpan(start, n int) Span { return Span(start<<spanLenBits | n) }

// Start returns the index of the span's first entry.
func (s Span) Start() int { return int(s >> spanLenBits) }

// Len returns the number of entries in the span.
func (s Span) Len() int { return int(s & MaxSpanLen) }

func slice[T any](table []T, s Span) []T {
	end := s.Start() + s.Len()
	return table[s.Start():end:end]
}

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
	Aliases  []Alias

	// What the entries above refer to.
	Text         string
	OperandLists []OperandDesc
	Implicits    []Implicit
	FeatureSets  []Features
	RegLists     []Reg
	UnitLists    []Unit
	TypeLists    []Type
}

// Alias is another way to write an instruction, which only the assembly parser knows. Both its texts
// are given for each dialect: a mnemonic, then a tab and operands. Those are literal, or OperandMark+i
// for whatever was written in that place, or "..." for all of them.
type Alias struct{ From, To [2]Span }

// String returns a span of the set's Text.
func (s *Set) String(text Span) string { return s.Text[text.Start() : text.Start()+text.Len()] }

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
func (s *Set) Operands(op Opcode) []OperandDesc { return slice(s.OperandLists, s.Descs[op].Operands) }

// Implicit describes what an opcode touches without naming it.
func (s *Set) Implicit(op Opcode) *Implicit { return &s.Implicits[s.Descs[op].Implicit] }

// ImplicitUses returns the registers that an opcode reads without naming them.
func (s *Set) ImplicitUses(op Opcode) []Reg { return slice(s.RegLists, s.Implicit(op).Uses) }

// ImplicitDefs returns the registers that an opcode writes without naming them.
func (s *Set) ImplicitDefs(op Opcode) []Reg { return slice(s.RegLists, s.Implicit(op).Defs) }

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
