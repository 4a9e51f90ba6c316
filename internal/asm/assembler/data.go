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

// dataReader reads the directives that put data or padding in the current section.
type dataReader struct {
	in         *Reader
	machine    *Machine
	options    *Options
	sections   *sectionTable
	inFragment bool
}

func (d *dataReader) directive(name string) bool {
	switch name {
	case ".byte":
		d.integers(object.Abs8)
	case ".short", ".value", ".hword", ".2byte":
		d.integers(object.Abs16)
	case ".word":
		d.integers(d.machine.WordKind)
	case ".long", ".int", ".4byte":
		d.integers(object.Abs32)
	case ".quad", ".xword", ".dword", ".8byte":
		d.integers(object.Abs64)
	case ".octa":
		d.in.list(d.octa)
	case ".float", ".single":
		d.in.list(func() { d.sections.current.add(appendInt(nil, int64(math.Float32bits(float32(d.float(32)))), 4)) })
	case ".double":
		d.in.list(func() { d.sections.current.add(appendInt(nil, int64(math.Float64bits(d.float(64))), 8)) })
	case ".ascii":
		d.strings("")
	case ".asciz", ".string":
		d.strings("\x00")
	case ".uleb128":
		d.in.list(func() { d.leb(unsignedGap) })
	case ".sleb128":
		d.in.list(func() { d.leb(signedGap) })
	case ".zero", ".skip", ".space":
		d.fill(d.in.Expr(), 1, d.in.optional(0))
	case ".fill":
		d.fill(d.in.Expr(), d.in.optional(1), d.in.optional(0)&math.MaxUint32)
	case ".nops":
		size := d.in.between(0, 1<<12, "the size of .nops")
		d.sections.store(size, d.in.start)
		d.sections.current.Bytes = d.machine.Branches.AppendNops(d.sections.current.Bytes, int(size))
	case ".p2align", ".align", ".balign":
		if name == ".p2align" || name == ".align" && d.machine.AlignIsPower {
			d.align(1 << d.in.between(0, maxAlignLog2, "the power of two"))
		} else {
			d.align(d.in.alignment(d.in.between(0, 1<<maxAlignLog2, "an alignment")))
		}
	case ".org":
		if d.inFragment {
			return false
		}
		d.sections.current.addGap(d.sections.current.AddOrigin(), gap{kind: originGap, where: d.in.place(), value: d.in.Expr(), pattern: d.in.optional(0) & 0xff})
	default:
		return false
	}
	return true
}

// optional reads a further argument, which may be left out or empty.
func (r *Reader) optional(otherwise int64) int64 {
	if !r.Accept(',') || r.AtEnd() || r.Peek() == ',' {
		return otherwise
	}
	return r.Constant()
}

func (d *dataReader) integers(kind object.RelocKind) {
	for more := !d.in.AtEnd(); more; more = d.in.Accept(',') {
		where := d.in.place()
		d.put(d.in.Expr(), kind, where)
	}
}

// put adds a datum that is just one field.
func (d *dataReader) put(e Expr, kind object.RelocKind, where int) {
	s := d.sections.current
	if e.tree != nil {
		s.addFixup(Field{Value: e, Kind: kind}, len(s.Bytes), where)
	}
	s.Bytes = appendInt(roomy(s.Bytes), 0, kind.Size())
	fillField(d.machine.Arch, s.Bytes[len(s.Bytes)-kind.Size():], kind, e.number, e, where)
}

func (d *dataReader) octa() {
	const longest = 256 // reading a number takes quadratic time
	text := d.in.field()
	n, ok := new(big.Int).SetString(text[:min(len(text), longest)], 0)
	if !ok || n.BitLen() > 128 || len(text) > longest {
		d.in.Fail("%.60q is not a number of at most 128 bits", text)
	}
	bytes := n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(make([]byte, 16))
	slices.Reverse(bytes)
	d.sections.current.add(bytes)
}

func (d *dataReader) float(size int) float64 {
	text := d.in.field()
	x, err := strconv.ParseFloat(text, size)
	if err != nil {
		d.in.Fail("%q is not a floating-point number of %d bits", text, size)
	}
	if math.IsNaN(x) {
		return math.Float64frombits(math.MaxInt64)
	}
	return x
}

func (d *dataReader) strings(end string) {
	d.in.list(func() {
		s := d.sections.current
		for more := true; more; more = d.in.Peek() == '"' {
			s.Bytes = append(roomy(s.Bytes), d.in.quoted()...)
		}
		s.Bytes = append(s.Bytes, end...)
	})
}

func (d *dataReader) leb(kind gapKind) {
	s, where, e := d.sections.current, d.in.place(), d.in.Expr()
	if n, known := d.in.Known(e); known {
		s.Bytes = leb128.AppendPadded(s.Bytes, n, kind == signedGap, 0)
	} else {
		s.addGap(s.AddSized(1), gap{kind: kind, value: e, where: where})
	}
}

func (d *dataReader) fill(count Expr, size, pattern int64) {
	if size < 0 || size > 8 {
		d.in.Fail("the unit of a fill must be from 0 to 8 bytes")
	}
	if n, known := d.in.Known(count); known && n <= longestInlineFill/8 {
		n = max(0, n)
		d.sections.store(n*size, d.in.start)
		d.sections.current.Bytes = appendFill(roomy(d.sections.current.Bytes), pattern, int(size), n)
	} else {
		d.sections.current.addGap(d.sections.current.AddSized(0), gap{kind: fillGap, value: count, unit: size, pattern: pattern, where: d.in.start})
	}
}

func (r *Reader) alignment(n int64) int64 {
	if bits.OnesCount64(uint64(n)) > 1 {
		r.Fail("the alignment %d is not a power of two", n)
	}
	return max(n, 1)
}

func (d *dataReader) align(align int64) {
	const absent = math.MinInt64
	pattern := d.in.optional(absent)
	oneNop := d.machine.Branches.AppendNops(make([]byte, 0, 1), 1)[0] // zero, if no instruction is one byte long
	switch isCode := d.sections.current.Flags&object.Executable != 0; {
	case isCode && (pattern == absent || pattern != 0 && pattern == int64(oneNop)):
		pattern = nops
	default:
		pattern &= 0xff
	}
	limit := d.in.optional(0)
	if limit <= 0 {
		limit = align
	}
	d.sections.current.alignTo(align, limit, pattern, d.in.start)
}
