// Package pooled is the storage behind an mc.Set. Lists and texts lie end to end in a few tables, and are named by
// spans, so that a built-in set holds no pointers and costs nothing at start-up.
package pooled

// Span is a run of entries in one of the Tables, or of bytes in their Text.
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

// Slice returns the entries of a table that a span names.
func Slice[T any](table []T, s Span) []T {
	end := s.Start() + s.Len()
	return table[s.Start():end:end]
}

// Tables holds what a set's descriptors refer to. The type parameters are package mc's types of those names.
type Tables[OperandDesc, Implicit, Features, Reg, Unit, Type any] struct {
	Aliases      []Alias
	Text         string
	OperandLists []OperandDesc
	Implicits    []Implicit
	FeatureSets  []Features
	RegLists     []Reg
	UnitLists    []Unit
	TypeLists    []Type
}

// Alias is another way to write an instruction, which only the assembly parser knows. Both its texts
// are given for each dialect: a mnemonic, then a tab and operands. Those are literal, or mc.OperandMark+i
// for whatever was written in that place, or "..." for all of them.
type Alias struct{ From, To [2]Span }
