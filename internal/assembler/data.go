package assembler

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/object"
)

// longestInlineFill is the most bytes of a fill that are stored at once. A longer one is a gap.
const longestInlineFill = 256

const maxAlignLog2 = 30

func (a *Assembler) dataDirective(name string) bool {
	switch name {
	case ".byte":
		a.integers(object.Abs8)
	case ".short", ".word", ".value", ".hword", ".2byte":
		a.integers(object.Abs16)
	case ".long", ".int", ".4byte":
		a.integers(object.Abs32)
	case ".quad", ".8byte":
		a.integers(object.Abs64)
	case ".octa":
		a.list(a.octa)
	case ".float", ".single":
		a.list(func() { a.Emit(appendInt(nil, int64(math.Float32bits(float32(a.float(32)))), 4)) })
	case ".double":
		a.list(func() { a.Emit(appendInt(nil, int64(math.Float64bits(a.float(64))), 8)) })
	case ".ascii":
		a.strings("")
	case ".asciz", ".string":
		a.strings("\x00")
	case ".uleb128":
		a.list(func() { a.leb(unsignedGap) })
	case ".sleb128":
		a.list(func() { a.leb(signedGap) })
	case ".zero", ".skip", ".space":
		a.fill(a.Expr(), 1, a.optional(0))
	case ".fill":
		a.fill(a.Expr(), a.optional(1), a.optional(0)&math.MaxUint32)
	case ".nops":
		a.Emit(a.Target.AppendNops(nil, int(a.between(0, 1<<12, "the size of .nops"))))
	case ".p2align":
		a.align(1 << a.between(0, maxAlignLog2, "the power of two"))
	case ".align", ".balign":
		a.align(a.alignment(a.between(0, 1<<maxAlignLog2, "an alignment")))
	case ".org":
		if a.inFragment {
			return false
		}
		a.current.addGap(gap{kind: originGap, where: a.place(), value: a.Expr(), pattern: a.optional(0) & 0xff})
	default:
		return false
	}
	return true
}

// optional reads a further argument, which may be left out or empty.
func (a *Assembler) optional(otherwise int64) int64 {
	if !a.Accept(',') || a.AtEnd() || a.Peek() == ',' {
		return otherwise
	}
	return a.Constant()
}

func (a *Assembler) integers(kind object.RelocKind) {
	a.list(func() {
		f := fixup{where: a.place(), Field: Field{Value: a.Expr(), Kind: kind}}
		a.current.put(f)
	})
}

// put adds a datum that is just one field.
func (s *section) put(f fixup) {
	n, known := f.Value.Number()
	if f.at = s.here(); !known {
		s.fixups = append(s.fixups, f)
	}
	s.fixed = appendInt(s.fixed, f.checked(n), f.Kind.Size())
}

func (a *Assembler) octa() {
	text := a.field()
	n, ok := new(big.Int).SetString(text, 0)
	if !ok || n.BitLen() > 128 {
		a.Fail("%q is not a number of at most 128 bits", text)
	}
	bytes := n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(make([]byte, 16))
	slices.Reverse(bytes)
	a.Emit(bytes)
}

func (a *Assembler) float(size int) float64 {
	text := a.field()
	x, err := strconv.ParseFloat(text, size)
	if err != nil {
		a.Fail("%q is not a floating-point number of %d bits", text, size)
	}
	if math.IsNaN(x) {
		return math.Float64frombits(math.MaxInt64)
	}
	return x
}

func (a *Assembler) strings(end string) {
	a.list(func() {
		var text strings.Builder
		for more := true; more; more = a.Peek() == '"' {
			text.WriteString(a.quoted())
		}
		a.Emit([]byte(text.String() + end))
	})
}

func (a *Assembler) leb(kind gapKind) {
	s, where, e := a.current, a.place(), a.Expr()
	if n, known := a.Known(e); known {
		s.fixed = appendLEB(s.fixed, n, kind == signedGap, 0)
	} else {
		s.addGap(gap{kind: kind, value: e, size: 1, where: where})
	}
}

func (a *Assembler) fill(count Expr, size, pattern int64) {
	if size < 0 || size > 8 {
		a.Fail("the unit of a fill must be from 0 to 8 bytes")
	}
	if n, known := a.Known(count); known && n <= longestInlineFill/8 {
		a.current.fixed = appendFill(a.current.fixed, pattern, int(size), n)
	} else {
		a.current.addGap(gap{kind: fillGap, value: count, unit: size, pattern: pattern, where: a.start})
	}
}

func (a *Assembler) alignment(n int64) int64 {
	if bits.OnesCount64(uint64(n)) > 1 {
		a.Fail("the alignment %d is not a power of two", n)
	}
	return max(n, 1)
}

func (a *Assembler) align(align int64) {
	const absent = math.MinInt64
	pattern := a.optional(absent)
	oneNop := a.Target.AppendNops(make([]byte, 0, 1), 1)[0]
	switch isCode := a.current.Flags&object.Executable != 0; {
	case isCode && (pattern == absent || pattern == int64(oneNop)):
		pattern = nops
	default:
		pattern &= 0xff
	}
	limit := a.optional(0)
	if limit <= 0 {
		limit = align
	}
	a.current.alignTo(align, limit, pattern, a.start)
}
