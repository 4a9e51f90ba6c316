package ir

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/lathe-ir/lathe/internal/support/round"
)

// A DataLayout gives the sizes and alignments of types on one target. It is immutable.
//
// A module that states no layout has one whose text is empty, and which answers for the module's triple.
// All sizes, offsets and alignments are in bytes unless a name says otherwise.
type DataLayout struct {
	triple                                 *string // if it is set, the layout of that triple answers
	key                                    unique.Handle[string]
	bigEndian                              bool
	stackAlign                             int
	allocaSpace, programSpace, globalSpace int
	ints, floats, vectors                  []alignRule // sorted by width
	aggregate                              alignRule
	pointers                               []pointerRule
}

type alignRule struct{ bits, abi, preferred int }

type pointerRule struct {
	alignRule
	space, indexBits int
}

// A typeLayout is one data layout's answer for one type. It is cached on the type.
type typeLayout struct {
	key              unique.Handle[string]
	bits, size       int64
	align, preferred int
	offsets          []int64
	older            *typeLayout // the answers for other data layouts
	depth            int
}

// MaxTypeSize is what the size of an absurdly large type saturates to.
const MaxTypeSize = math.MaxInt64 >> 4

// ParseDataLayout reads a "target datalayout" string. The empty string gives LLVM's defaults.
func ParseDataLayout(text string) (*DataLayout, error) {
	dl := &DataLayout{
		key:       unique.Make(text),
		ints:      []alignRule{{1, 1, 1}, {8, 1, 1}, {16, 2, 2}, {32, 4, 4}, {64, 4, 8}},
		floats:    []alignRule{{16, 2, 2}, {32, 4, 4}, {64, 8, 8}, {128, 16, 16}},
		vectors:   []alignRule{{64, 8, 8}, {128, 16, 16}},
		aggregate: alignRule{0, 1, 8},
		pointers:  []pointerRule{{alignRule{64, 8, 8}, 0, 64}},
	}
	if text == "" {
		return dl, nil
	}
	for spec := range strings.SplitSeq(text, "-") {
		if !dl.apply(spec) {
			return nil, fmt.Errorf("malformed specification %q in the data layout", spec)
		}
	}
	return dl, nil
}

func (dl *DataLayout) apply(spec string) bool {
	if spec == "" {
		return false
	}
	letter, rest := spec[0], spec[1:]
	switch letter {
	case 'e', 'E':
		dl.bigEndian = letter == 'E'
		return rest == ""
	case 'm', 'n', 'F': // mangling, native widths and function pointers do not affect layout
		return rest != ""
	case 's': // the stack objects of LLVM 3.4 and older
		return true
	case 'p':
		rest = strings.TrimLeft(rest, "ue")
	}
	var n []int
	for i, field := range strings.Split(rest, ":") {
		x, err := strconv.ParseUint(field, 10, 24)
		if err != nil && (i > 0 || field != "") {
			return false
		}
		n = append(n, int(x))
	}
	switch letter {
	case 'S':
		dl.stackAlign = n[0] / 8
	case 'A':
		dl.allocaSpace = n[0]
	case 'P':
		dl.programSpace = n[0]
	case 'G':
		dl.globalSpace = n[0]
	case 'p':
		return dl.setPointerRule(n[0], n[1:])
	case 'i':
		return setAlignRule(&dl.ints, n)
	case 'f':
		return setAlignRule(&dl.floats, n)
	case 'v':
		return setAlignRule(&dl.vectors, n)
	case 'a':
		var ok bool
		dl.aggregate, ok = newAlignRule(n)
		return ok
	default:
		return false
	}
	return len(n) == 1
}

// newAlignRule reads width:abi[:preferred], all in bits.
func newAlignRule(n []int) (alignRule, bool) {
	if len(n) < 2 {
		return alignRule{}, false
	}
	abi, preferred := max(n[1], 8), max(n[min(2, len(n)-1)], 8)
	return alignRule{n[0], abi / 8, preferred / 8}, abi&(abi-1) == 0 && preferred&(preferred-1) == 0 && preferred >= abi
}

func findAlignRule(rules []alignRule, width int) (int, bool) {
	return slices.BinarySearchFunc(rules, width, func(r alignRule, width int) int { return r.bits - width })
}

func setAlignRule(rules *[]alignRule, n []int) bool {
	rule, ok := newAlignRule(n)
	if i, found := findAlignRule(*rules, rule.bits); found {
		(*rules)[i] = rule
	} else {
		*rules = slices.Insert(*rules, i, rule)
	}
	return ok && rule.bits > 0
}

func (dl *DataLayout) setPointerRule(space int, n []int) bool {
	align, ok := newAlignRule(n)
	rule := pointerRule{align, space, align.bits}
	if len(n) > 3 {
		rule.indexBits = n[3]
	}
	if space == 0 {
		dl.pointers[0] = rule
	} else {
		dl.pointers = append(dl.pointers, rule)
	}
	return ok && rule.indexBits > 0 && rule.indexBits <= rule.bits
}

// String returns the text that the layout was parsed from.
func (dl *DataLayout) String() string {
	if dl.triple != nil {
		return ""
	}
	return dl.key.Value()
}

// BigEndian reports whether the most significant byte comes first in memory.
func (dl *DataLayout) BigEndian() bool { return dl.bigEndian }

// StackAlign returns the stack's natural alignment, or 0 if the layout gives none.
func (dl *DataLayout) StackAlign() int { return dl.rules().stackAlign }

// AllocaAddrSpace returns the address space of the stack.
func (dl *DataLayout) AllocaAddrSpace() int { return dl.allocaSpace }

// ProgramAddrSpace returns the address space of functions.
func (dl *DataLayout) ProgramAddrSpace() int { return dl.programSpace }

// GlobalAddrSpace returns the default address space of global variables.
func (dl *DataLayout) GlobalAddrSpace() int { return dl.globalSpace }

func (dl *DataLayout) pointer(space int) *pointerRule {
	dl = dl.rules()
	for i := len(dl.pointers) - 1; i > 0 && space != 0; i-- {
		if dl.pointers[i].space == space {
			return &dl.pointers[i]
		}
	}
	return &dl.pointers[0]
}

// PointerBits returns the width of a pointer in an address space.
func (dl *DataLayout) PointerBits(addrSpace int) int { return dl.pointer(addrSpace).bits }

// IndexBits returns the width in which getelementptr computes in an address space.
func (dl *DataLayout) IndexBits(addrSpace int) int { return dl.pointer(addrSpace).indexBits }

// SizeInBits returns the number of bits that hold a value of type t: 1 for i1, 80 for x86_fp80.
func (dl *DataLayout) SizeInBits(t *Type) int64 { return dl.of(t).bits }

// StoreSize returns the number of bytes that a store of type t writes.
func (dl *DataLayout) StoreSize(t *Type) int64 { return (dl.of(t).bits + 7) >> 3 }

// AllocSize returns the distance between the elements of an array of t, padding included.
func (dl *DataLayout) AllocSize(t *Type) int64 { return dl.of(t).size }

// Align returns the alignment that the ABI requires of t.
func (dl *DataLayout) Align(t *Type) int { return dl.of(t).align }

// PreferredAlign returns the alignment that t gets when the compiler is free to choose.
func (dl *DataLayout) PreferredAlign(t *Type) int { return dl.of(t).preferred }

// FieldOffset returns the offset of field i of a struct, or of element i of an array or vector.
func (dl *DataLayout) FieldOffset(t *Type, i int) int64 {
	if t.kind == TypeStruct {
		return dl.of(t).offsets[i]
	}
	return int64(i) * dl.of(t.elem).size
}

func (dl *DataLayout) of(t *Type) *typeLayout {
	dl = dl.rules()
	for l := t.layout.Load(); l != nil; l = l.older {
		if l.key == dl.key {
			return l
		}
	}
	return dl.compute(t)
}

func (dl *DataLayout) compute(t *Type) *typeLayout {
	l := &typeLayout{key: dl.key, bits: int64(t.bits), align: 1, preferred: 1}
	switch {
	case t.kind == TypeStruct:
		dl.layOutStruct(t, l)
	case t.kind == TypeArray:
		elem := dl.of(t.elem)
		l.align, l.preferred, l.bits = elem.align, elem.preferred, 8*MaxTypeSize
		if elem.size == 0 || t.count <= MaxTypeSize/elem.size {
			l.bits = 8 * t.count * elem.size
		}
	case t.kind == TypePointer:
		rule := dl.pointer(int(t.count))
		l.bits, l.align, l.preferred = int64(rule.bits), rule.abi, rule.preferred
	case t.kind == TypeInt:
		i, _ := findAlignRule(dl.ints, int(t.bits))
		rule := dl.ints[min(i, len(dl.ints)-1)]
		l.align, l.preferred = rule.abi, rule.preferred
	case t.IsVector():
		l.bits = t.count * dl.of(t.elem).bits
		l.alignExactly(dl.vectors)
	case t.bits > 0:
		l.alignExactly(dl.floats)
	}
	l.size = round.Up((l.bits+7)>>3, l.align)
	if t.IsSized() { // an opaque struct may yet be given fields
		// A process rarely has more than two targets; the bound keeps the chain short if it does.
		if older := t.layout.Load(); older != nil && older.depth < 4 {
			l.older, l.depth = older, older.depth+1
		}
		t.layout.Store(l)
	}
	return l
}

// alignExactly applies the rule for exactly this width, or else natural alignment.
func (l *typeLayout) alignExactly(rules []alignRule) {
	if i, found := findAlignRule(rules, int(l.bits)); found {
		l.align, l.preferred = rules[i].abi, rules[i].preferred
	} else if l.bits > 0 {
		l.align = 1 << bits.Len64(uint64(l.bits-1)>>3)
		l.preferred = l.align
	}
}

func (dl *DataLayout) layOutStruct(t *Type, l *typeLayout) {
	l.offsets = make([]int64, len(t.fields))
	var size int64
	for i, f := range t.fields {
		field := dl.of(f)
		if !t.packed {
			size = round.Up(size, field.align)
			l.align = max(l.align, field.align)
		}
		l.offsets[i] = size
		size = min(size+field.size, MaxTypeSize)
	}
	l.bits = 8 * round.Up(size, l.align)
	if !t.packed {
		l.align = max(l.align, dl.aggregate.abi)
	}
	l.preferred = max(l.align, dl.aggregate.preferred)
}
