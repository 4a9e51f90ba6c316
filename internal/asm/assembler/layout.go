package assembler

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

type gapKind uint8

const (
	fillGap     gapKind = iota // value times the low unit bytes of pattern
	alignGap                   // up to a multiple of unit, if that takes at most limit bytes
	originGap                  // up to the offset value
	jumpGap                    // a jump to value
	unsignedGap                // value as LEB128
	signedGap
)

// gap is a part of a section whose size depends on where things end up, or is too large to store.
type gap struct {
	offset int // in the fixed bytes
	size   int64
	// growth is the size of this gap and all earlier ones.
	growth               int64
	value                Expr
	unit, limit, pattern int64
	where                int
	jump                 Jump
	kind                 gapKind
}

// nops is the pattern of padding that can be run.
const nops = -1

// Jump gives the opcodes of a jump with a distance of one byte, and of the same jump with four.
type Jump struct {
	Short    byte
	Long     [2]byte
	LongSize uint8 // of the opcode
}

const shortJump = 2

// Field is a part of an instruction or datum that holds an expression.
type Field struct {
	Value Expr
	// Offset counts from the start of the bytes that hold it, and Adjust is added to the value.
	Offset uint8
	Adjust int8
	Kind   object.RelocKind
	// Branch says that it is the target of a call or jump.
	Branch bool
}

type fixup struct {
	Field
	at    position
	where int
}

// The limits on what a few lines can ask for.
const (
	maxSectionSize = 1 << 40
	maxStoredBytes = 1 << 28 // of padding and fills, apart from long runs of zeros
	// After exactRounds, all jumps are made long, which bounds the time that a chain of them can take.
	exactRounds, maxRounds = 32, 64
)

// Emit adds bytes to the current section, with the fields in them that wait for addresses.
func (a *Assembler) Emit(code []byte, fields ...Field) {
	s := a.current
	for _, f := range fields {
		s.fixups = append(roomy(s.fixups), fixup{f, position{len(s.fixed) + int(f.Offset), len(s.gaps)}, a.start})
	}
	s.fixed = append(roomy(s.fixed), code...)
}

// EmitJump adds a jump, which is short if its target turns out to be in reach.
func (a *Assembler) EmitJump(jump Jump, target Expr) {
	a.current.addGap(gap{kind: jumpGap, jump: jump, value: target, size: shortJump, where: a.start})
}

func (s *section) alignTo(align, limit, pattern int64, where int) {
	if s.align = max(s.align, uint64(align)); align > 1 {
		s.addGap(gap{kind: alignGap, unit: align, limit: limit, pattern: pattern, where: where})
	}
}

// layOut settles the size of every gap. Jumps and numbers start small and only grow.
func (a *Assembler) layOut() {
	for round := 0; ; round++ {
		a.measureAll()
		var changed *gap
		for _, s := range a.sections {
			for i := 1; i < len(s.gaps); i++ {
				if g := &s.gaps[i]; a.resize(s, g, round >= exactRounds) {
					changed = g
				}
			}
		}
		if changed == nil {
			a.checkSizes()
			return
		} else if round == maxRounds {
			failAt(changed.where, "the size of this depends on itself")
		}
	}
}

func (a *Assembler) measureAll() {
	for _, s := range a.sections {
		growth := int64(0)
		for i := 1; i < len(s.gaps); i++ {
			g := &s.gaps[i]
			switch start := int64(g.offset) + growth; g.kind {
			case alignGap:
				if g.size = -start & (g.unit - 1); g.size > g.limit {
					g.size = 0
				}
			case originGap:
				g.size = max(0, g.limit-start)
			}
			if growth += g.size; growth > maxSectionSize {
				failAt(g.where, "this makes its section larger than 1 TB")
			}
			g.growth = growth
		}
	}
}

// resize reports whether it had to change a gap to suit the present addresses.
func (a *Assembler) resize(s *section, g *gap, lengthen bool) bool {
	size := g.size
	switch g.kind {
	case fillGap:
		size = min(max(0, a.evaluateNumber(g.value, g.where)), maxSectionSize+1) * g.unit
	case originGap:
		v, old := a.evaluate(g.value, g.where), g.limit
		if g.limit = v.number; v.plus != nil && v.plus.section == s && v.minus == nil {
			g.limit += v.plus.offset()
		} else if !v.isNumber() {
			failAt(g.where, "%s is not a place in this section", g.value)
		}
		return g.limit != old
	case jumpGap:
		if size == shortJump && (lengthen || !a.reaches(s, g)) {
			size = int64(g.jump.LongSize) + 4
		}
	case unsignedGap, signedGap:
		var buffer [binary.MaxVarintLen64]byte
		size = int64(len(appendLEB(buffer[:0], a.evaluateNumber(g.value, g.where), g.kind == signedGap, int(size))))
	}
	changed := size != g.size
	g.size = size
	return changed
}

// isNear reports whether v is a place in s that no linker can move or replace.
func (s *section) isNear(v value) bool {
	p := v.plus
	return p != nil && p.section == s && v.minus == nil && p.Binding <= object.Local && p.Type != object.IndirectFunc &&
		(v.variant == mc.NoVariant || v.variant == mc.PLT)
}

func (a *Assembler) reaches(s *section, g *gap) bool {
	v := a.evaluate(g.value, g.where)
	return s.isNear(v) && fitsSigned(v.plus.offset()+v.number-int64(g.offset)-g.growth, 1)
}

func (a *Assembler) checkSizes() {
	for _, s := range a.sections {
		for i := range s.gaps {
			g := &s.gaps[i]
			if g.kind == originGap && g.limit != int64(g.offset)+g.growth {
				failAt(g.where, "this would move backwards")
			}
			if g.pattern != 0 || g.size <= longestInlineFill || a.inFragment {
				a.store(g.size, g.where)
			}
		}
	}
}

// store counts bytes that the text asks for without spelling them out.
func (a *Assembler) store(size int64, where int) {
	if a.stored += size; a.stored > maxStoredBytes {
		failAt(where, "there is more than 256 MB of padding, apart from long runs of zeros")
	}
}

// appendLEB appends n in LEB128, padded to at least that many bytes.
func appendLEB(dst []byte, n int64, signed bool, least int) []byte {
	significant := bits.Len64(uint64(n))
	if signed {
		significant = 1 + bits.Len64(uint64(n^n>>63))
	}
	for left := max(1, least, (significant+6)/7); left > 0; left-- {
		dst = append(dst, byte(n&0x7f)|byte(min(left-1, 1))<<7)
		if n >>= 7; !signed {
			n &= 1<<57 - 1
		}
	}
	return dst
}

func fitsSigned(n int64, size int) bool { return n<<(64-8*size)>>(64-8*size) == n }

func fits(n int64, size int) bool { return fitsSigned(n, size) || uint64(n)>>(8*size) == 0 }

func appendInt(dst []byte, n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+size]
}

func isThreadLocal(v mc.Variant) bool { return mc.TPOFF <= v && v <= mc.TLSCALL }

// render hands over a section's bytes, in pieces that each end in a run of zeros, and its relocations in order.
func (a *Assembler) render(s *section, piece func(bytes []byte, zeros int64), relocate func(object.Reloc, *symbol)) {
	var out []byte
	if len(s.gaps) > 1 {
		const usualGap = 8
		out = make([]byte, 0, min(s.size(), int64(len(s.fixed)+usualGap*len(s.gaps))))
	}
	done, fixups := 0, s.fixups
	copyFixed := func(end, gaps int) {
		for ; len(fixups) > 0 && fixups[0].at.gaps == gaps; fixups = fixups[1:] {
			f := &fixups[0]
			copy(s.fixed[f.at.offset:], appendInt(make([]byte, 0, 8), a.resolve(s, f, s.offset(f.at), relocate), f.Kind.Size()))
		}
		if len(s.gaps) == 1 {
			out = s.fixed
		} else {
			out, done = append(out, s.fixed[done:end]...), end
		}
	}
	for i := 1; i < len(s.gaps); i++ {
		g := &s.gaps[i]
		switch copyFixed(g.offset, i); {
		case g.kind == jumpGap:
			out = a.appendJump(out, s, g, relocate)
		case g.kind >= unsignedGap:
			out = appendLEB(out, a.evaluateNumber(g.value, g.where), g.kind == signedGap, int(g.size))
		case g.pattern == 0 && g.size > longestInlineFill:
			piece(out, g.size)
			out = out[len(out):]
		case g.kind == alignGap && g.pattern == nops:
			out = a.Target.AppendNops(out, int(g.size))
		case g.kind == fillGap:
			out = appendFill(out, g.pattern, int(g.unit), g.size/max(g.unit, 1))
		default:
			out = appendFill(out, g.pattern, 1, g.size)
		}
	}
	copyFixed(len(s.fixed), len(s.gaps))
	piece(out, 0)
}

func appendFill(dst []byte, pattern int64, size int, count int64) []byte {
	dst = slices.Grow(dst, size*int(count))
	for range count {
		dst = appendInt(dst, pattern, size)
	}
	return dst
}

func (a *Assembler) appendJump(dst []byte, s *section, g *gap, relocate func(object.Reloc, *symbol)) []byte {
	f := fixup{Field: Field{Value: g.value, Kind: object.Rel8, Adjust: -1, Branch: true}, where: g.where}
	if g.size == shortJump {
		dst = append(dst, g.jump.Short)
	} else {
		dst, f.Kind, f.Adjust = append(dst, g.jump.Long[:g.jump.LongSize]...), object.Rel32, -4
	}
	return appendInt(dst, a.resolve(s, &f, int64(g.offset)+g.growth+int64(f.Adjust), relocate), f.Kind.Size())
}

// resolve returns the bytes of the field at offset, which are zero if it takes a relocation.
func (a *Assembler) resolve(s *section, f *fixup, offset int64, relocate func(object.Reloc, *symbol)) int64 {
	v := a.evaluate(f.Value, f.where)
	r := object.Reloc{Offset: offset, Addend: v.number + int64(f.Adjust), Kind: f.Kind, Variant: v.variant}
	switch {
	case v.isNumber() && f.Branch:
		v.plus = &symbol{Symbol: object.Symbol{Absolute: true}, absolute: true}
	case v.isNumber():
		return checked(v.number, f.Value, f.Kind, f.where)
	case v.minus != nil && (v.minus.section != s || r.Kind.Relative() || r.Kind == object.Marker):
		failAt(f.where, "no relocation can express %s: %s must be a label of this section", f.Value, v.minus.spelling())
	case v.minus != nil:
		r.Kind, r.Addend = relative(r.Kind), r.Addend+offset-v.minus.offset()
	case r.Kind.Relative() && s.isNear(v):
		return checked(v.plus.offset()+r.Addend-offset, f.Value, f.Kind, f.where)
	case r.Kind <= object.Abs64 && (v.variant == mc.GOTPCREL || v.variant == mc.PLT):
		r.Kind = relative(r.Kind)
	case r.Kind == object.Rel32 && f.Branch && v.variant == mc.NoVariant && v.number == 0:
		r.Variant = mc.PLT
	case r.Kind > object.Abs32Signed && r.Kind.Relative() && (v.variant != mc.GOTPCREL || v.number != 0):
		r.Kind = object.Rel32
	}
	if p := v.plus; p.Binding == object.Temporary && !p.defined() && !p.absolute {
		failAt(f.where, "the label %s is not defined", p.spelling())
	}
	relocate(r, v.plus)
	return 0
}

func relative(kind object.RelocKind) object.RelocKind { return object.FieldKind(kind.Size(), true) }

// checked returns n, the value of e, if it fits in a field.
func checked(n int64, e Expr, kind object.RelocKind, where int) int64 {
	if size := kind.Size(); !fits(n, size) || kind > object.Abs64 && !fitsSigned(n, size) {
		failAt(where, "%s comes to %d, which does not fit in %d bits", e, n, 8*size)
	}
	return n
}
