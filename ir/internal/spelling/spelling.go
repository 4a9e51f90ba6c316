// Package spelling holds the words for the bit sets in attributes and for the constants of debug info,
// which the readers and the printer share.
package spelling

// A Word stands for some bits. In each list, a word comes before those that it includes.
type Word struct {
	Text string
	Bits uint64
}

// FloatClasses are the arguments of nofpclass.
var FloatClasses = []Word{
	{"all", 0x3FF}, {"nan", 3}, {"snan", 1}, {"qnan", 2}, {"inf", 0x204}, {"ninf", 4}, {"pinf", 0x200},
	{"zero", 0x60}, {"nzero", 0x20}, {"pzero", 0x40}, {"sub", 0x90}, {"nsub", 0x10}, {"psub", 0x80},
	{"norm", 0x108}, {"nnorm", 8}, {"pnorm", 0x100},
}

// Captures are the components of captures. The attribute holds those for the return value in its
// low four bits, and those for all other ways above them.
var Captures = []Word{{"address", 3}, {"address_is_null", 1}, {"provenance", 12}, {"read_provenance", 4}, {"none", 0}}

// AllocKinds are the parts of allockind.
var AllocKinds = []Word{{"alloc", 1}, {"realloc", 2}, {"free", 4}, {"uninitialized", 8}, {"zeroed", 16}, {"aligned", 32}}

// NoAllocCount is the low half of an allocsize that has one argument.
const NoAllocCount = 1<<32 - 1

// The arguments of uwtable.
const (
	SyncUnwind  = 1
	AsyncUnwind = 2
)

// Lookup returns the bits of a word.
func Lookup(words []Word, text string) (uint64, bool) {
	for _, w := range words {
		if w.Text == text {
			return w.Bits, true
		}
	}
	return 0, false
}

// Append writes the fewest words that make up bits.
func Append(out []byte, words []Word, bits uint64, separator string) []byte {
	start := len(out)
	for _, w := range words {
		if bits&w.Bits != w.Bits || w.Bits == 0 && len(out) > start {
			continue
		}
		if len(out) > start {
			out = append(out, separator...)
		}
		out, bits = append(out, w.Text...), bits&^w.Bits
	}
	return out
}
