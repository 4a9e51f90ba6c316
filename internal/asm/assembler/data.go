package assembler

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/leb128"
)

// longestInlineFill is the most bytes of a fill that are stored at once. A longer one is a gap.
const longestInlineFill = 256

const maxAlignLog2 = 30

func (a *Assembler) dataDirective(name string) bool {
	switch name {
	case ".byte":
		a.integers(object.Abs8)
	case ".short", ".value", ".hword", ".2byte":
		a.integers(object.Abs16)
	case ".word":
		a.integers(a.Machine.WordKind)
	case ".long", ".int", ".4byte":
		a.integers(object.Abs32)
	case ".quad", ".xword", ".dword", ".8byte":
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
		size := a.between(0, 1<<12, "the size of .nops")
		a.store(size, a.start)
		a.current.Bytes = a.Machine.Branches.AppendNops(a.current.Bytes, int(size))
	case ".p2align", ".align", ".balign":
		if name == ".p2align" || name == ".align" && a.Machine.AlignIsPower {
			a.align(1 << a.between(0, maxAlignLog2, "the power of two"))
		} else {
			a.align(a.alignment(a.between(0, 1<<maxAlignLog2, "an alignment")))
		}
	case ".org":
		if a.inFragment {
			return false
		}
		a.current.addGap(a.current.AddOrigin(), gap{kind: originGap, where: a.place(), value: a.Expr(), pattern: a.optional(0) & 0xff})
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
	for more := !a.AtEnd(); more; more = a.Accept(',') {
		where := a.place()
		a.put(a.Expr(), kind, where)
	}
}

// put adds a datum that is just one field.
func (a *Assembler) put(e Expr, kind object.RelocKind, where int) {
	s := a.current
	if e.tree != nil {
		s.addFixup(Field{Value: e, Kind: kind}, len(s.Bytes), where)
	}
	s.Bytes = appendInt(roomy(s.Bytes), 0, kind.Size())
	a.fillField(s.Bytes[len(s.Bytes)-kind.Size():], kind, e.number, e, where)
}

func (a *Assembler) octa() {
	const longest = 256 // reading a number takes quadratic time
	text := a.field()
	n, ok := new(big.Int).SetString(text[:min(len(text), longest)], 0)
	if !ok || n.BitLen() > 128 || len(text) > longest {
		a.Fail("%.60q is not a number of at most 128 bits", text)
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
		s := a.current
		for more := true; more; more = a.Peek() == '"' {
			s.Bytes = append(roomy(s.Bytes), a.quoted()...)
		}
		s.Bytes = append(s.Bytes, end...)
	})
}

func (a *Assembler) leb(kind gapKind) {
	s, where, e := a.current, a.place(), a.Expr()
	if n, known := a.Known(e); known {
		s.Bytes = leb128.AppendPadded(s.Bytes, n, kind == signedGap, 0)
	} else {
		s.addGap(s.AddSized(1), gap{kind: kind, value: e, where: where})
	}
}

func (a *Assembler) fill(count Expr, size, pattern int64) {
	if size < 0 || size > 8 {
		a.Fail("the unit of a fill must be from 0 to 8 bytes")
	}
	if n, known := a.Known(count); known && n <= longestInlineFill/8 {
		n = max(0, n)
		a.store(n*size, a.start)
		a.current.Bytes = appendFill(roomy(a.current.Bytes), pattern, int(size), n)
	} else {
		a.current.addGap(a.current.AddSized(0), gap{kind: fillGap, value: count, unit: size, pattern: pattern, where: a.start})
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
	oneNop := a.Machine.Branches.AppendNops(make([]byte, 0, 1), 1)[0] // zero, if no instruction is one byte long
	switch isCode := a.current.Flags&object.Executable != 0; {
	case isCode && (pattern == absent || pattern != 0 && pattern == int64(oneNop)):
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
