package assembler

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/support/leb128"
	"github.com/lathe-ir/lathe/mc"
)

type gapKind uint8

const (
	fillGap     gapKind = iota // value times the low unit bytes of pattern
	alignGap                   // padding
	originGap                  // up to the offset value
	branchGap                  // a branch to value
	unsignedGap                // value as LEB128
	signedGap
)

// gap says what goes in a part of a section whose size depends on where things end up, or is too large to store.
type gap struct {
	value         Expr
	unit, pattern int64
	where         int
	kind          gapKind
}

var sectionStart = relax.Position{Gaps: 1}

// nops is the pattern of padding that can be run.
const nops = -1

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
	at    relax.Position
	where int
}

// The limits on what a few lines can ask for.
const (
	maxSectionSize = 1 << 40
	maxStoredBytes = 1 << 28 // of padding and fills, apart from long runs of zeros
	// After relax.ExactRounds all branches are made long. Other gaps may go on changing up to maxRounds.
	maxRounds = 64
)

// Emit adds bytes to the current section, with the fields in them that wait for addresses.
func (a *Assembler) Emit(code []byte, fields ...Field) {
	s := a.current
	for _, f := range fields {
		s.addFixup(f, len(s.Bytes)+int(f.Offset), a.start)
	}
	s.Bytes = append(roomy(s.Bytes), code...)
}

// EmitBranch adds a branch, which is short if its target turns out to be in reach.
func (a *Assembler) EmitBranch(branch relax.Branch, target Expr) {
	a.current.addGap(a.current.AddBranch(branch, 0), gap{kind: branchGap, value: target, where: a.start})
}

func (s *section) alignTo(align, limit, pattern int64, where int) {
	if s.align = max(s.align, uint64(align)); align > 1 {
		s.addGap(s.AddPadding(uint32(align), uint32(min(limit, align))), gap{kind: alignGap, pattern: pattern, where: where})
	}
}

// layOut settles the size of every gap. Branches and numbers start small and only grow.
func (a *Assembler) layOut() {
	for round := 0; ; round++ {
		a.measureAll()
		var changed *gap
		for _, s := range a.sections {
			for i := 1; i < len(s.gaps); i++ {
				if a.resize(s, relax.GapID(i), round >= relax.ExactRounds) {
					changed = &s.gaps[i]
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
		s.Measure()
		for i := 1; i < len(s.gaps); i++ {
			if start, size := s.Gap(relax.GapID(i)); s.Offset(start)+size > maxSectionSize {
				failAt(s.gaps[i].where, "this makes its section larger than 1 TB")
			}
		}
	}
}

// resize reports whether it had to change a gap to suit the present addresses.
func (a *Assembler) resize(s *section, id relax.GapID, lengthen bool) bool {
	g := &s.gaps[id]
	switch _, size := s.Gap(id); g.kind {
	case fillGap:
		return s.SetSize(id, min(max(0, a.evaluateNumber(g.value, g.where)), maxSectionSize+1)*g.unit)
	case originGap:
		return s.SetOrigin(id, min(a.origin(s, g), maxSectionSize+1))
	case branchGap:
		if v := a.evaluate(g.value, g.where); !lengthen && s.isNear(v) {
			return s.Reach(id, v.plus.offset()+v.number)
		}
		return s.Lengthen(id)
	case unsignedGap, signedGap:
		var buffer [binary.MaxVarintLen64]byte
		return s.SetSize(id, int64(len(leb128.AppendPadded(buffer[:0], a.evaluateNumber(g.value, g.where), g.kind == signedGap, int(size)))))
	}
	return false
}

// origin returns the offset that a .org asks for.
func (a *Assembler) origin(s *section, g *gap) int64 {
	v := a.evaluate(g.value, g.where)
	if v.plus != nil && v.plus.section == s && v.minus == nil {
		return v.plus.offset() + v.number
	} else if !v.isNumber() {
		failAt(g.where, "%s is not a place in this section", g.value)
	}
	return v.number
}

// isNear reports whether v is a place in s that no linker can move or replace.
func (s *section) isNear(v value) bool {
	p := v.plus
	return p != nil && p.section == s && v.minus == nil && p.Binding <= object.Local && p.Type != object.IndirectFunc &&
		(v.variant == mc.NoVariant || v.variant == mc.PLT)
}

func (a *Assembler) checkSizes() {
	for _, s := range a.sections {
		for i := 1; i < len(s.gaps); i++ {
			g := &s.gaps[i]
			start, size := s.Gap(relax.GapID(i))
			if g.kind == originGap && a.origin(s, g) < s.Offset(start) {
				failAt(g.where, "this would move backwards")
			}
			if g.pattern != 0 || size <= longestInlineFill || a.inFragment {
				a.store(size, g.where)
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

func appendInt(dst []byte, n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+size]
}

func isThreadLocal(v mc.Variant) bool { return mc.TPOFF <= v && v <= mc.TLSCALL }

// render hands over a section's bytes, in pieces that each end in a run of zeros, and its relocations in order.
func (a *Assembler) render(s *section, piece func(bytes []byte, zeros int64), relocate func(object.Reloc, *symbol)) {
	var out []byte
	if len(s.gaps) > 1 {
		const usualGap = 8
		out = make([]byte, 0, min(s.Size(), int64(len(s.Bytes)+usualGap*len(s.gaps))))
	}
	done, fixups := 0, s.fixups
	copyFixed := func(end int, gaps relax.GapID) {
		for ; len(fixups) > 0 && fixups[0].at.Gaps == gaps; fixups = fixups[1:] {
			f := &fixups[0]
			a.resolve(s, f, s.Bytes[f.at.Fixed:], s.Offset(f.at), relocate)
		}
		if len(s.gaps) == 1 {
			out = s.Bytes
		} else {
			out, done = append(out, s.Bytes[done:end]...), end
		}
	}
	for i := 1; i < len(s.gaps); i++ {
		g := &s.gaps[i]
		start, size := s.Gap(relax.GapID(i))
		switch copyFixed(int(start.Fixed), start.Gaps); {
		case g.kind == branchGap:
			out = a.appendBranch(out, s, start.Gaps, relocate)
		case g.kind >= unsignedGap:
			out = leb128.AppendPadded(out, a.evaluateNumber(g.value, g.where), g.kind == signedGap, int(size))
		case g.pattern == 0 && size > longestInlineFill:
			piece(out, size)
			out = out[len(out):]
		case g.kind == alignGap && g.pattern == nops:
			out = a.Machine.Branches.AppendNops(out, int(size))
		case g.kind == fillGap:
			out = appendFill(out, g.pattern, int(g.unit), size/max(g.unit, 1))
		default:
			out = appendFill(out, g.pattern, 1, size)
		}
	}
	copyFixed(len(s.Bytes), s.Here().Gaps)
	piece(out, 0)
}

func appendFill(dst []byte, pattern int64, size int, count int64) []byte {
	dst = slices.Grow(dst, size*int(count))
	for range count {
		dst = appendInt(dst, pattern, size)
	}
	return dst
}

func (a *Assembler) appendBranch(dst []byte, s *section, id relax.GapID, relocate func(object.Reloc, *symbol)) []byte {
	g, form := &s.gaps[id], s.FormOf(id)
	at, size := s.Gap(id)
	if v := a.evaluate(g.value, g.where); size < int64(form.LongSize) {
		return s.AppendBranch(dst, id, v.plus.offset()+v.number)
	}
	// The long form is written with a distance of zero, which leaves its field empty.
	start, field := s.Offset(at), len(dst)+int(form.FieldOffset)
	dst = s.AppendBranch(dst, id, start+int64(form.Origin))
	f := fixup{Field: Field{Value: g.value, Kind: form.Kind, Adjust: int8(form.FieldOffset - form.Origin), Branch: true}, where: g.where}
	a.resolve(s, &f, dst[field:], start+int64(form.FieldOffset), relocate)
	return dst
}

// resolve fills the field that starts code, at that offset in the section, or empties it and gives it a relocation.
func (a *Assembler) resolve(s *section, f *fixup, code []byte, offset int64, relocate func(object.Reloc, *symbol)) {
	v := a.evaluate(f.Value, f.where)
	r := object.Reloc{Offset: offset, Addend: v.number + int64(f.Adjust), Kind: f.Kind, Variant: v.variant}
	switch {
	case v.isNumber() && f.Branch:
		v.plus = &symbol{Symbol: object.Symbol{Absolute: true}, absolute: true}
	case v.isNumber():
		a.fillField(code, f.Kind, v.number, f.Value, f.where)
		return
	case v.minus != nil && (v.minus.section != s || r.Kind.Relative() || r.Kind == object.Marker):
		failAt(f.where, "no relocation can express %s: %s must be a label of this section", f.Value, v.minus.spelling())
	case v.minus != nil:
		r.Kind, r.Addend = object.FieldKind(r.Kind.Size(), true), r.Addend+offset-v.minus.offset()
	case r.Kind.Relative() && s.isNear(v) && !a.Machine.Arch.Field(r.Kind).Paged:
		a.fillField(code, f.Kind, v.plus.offset()+r.Addend-offset, f.Value, f.where)
		return
	default:
		r = a.Target.AdjustReloc(r, f.Field)
	}
	if p := v.plus; p.Binding == object.Temporary && !p.defined() && !p.absolute {
		failAt(f.where, "the label %s is not defined", p.spelling())
	}
	a.fillField(code, f.Kind, 0, f.Value, f.where)
	relocate(r, v.plus)
}

// fillField puts n, the value of e, in the field that starts code.
func (a *Assembler) fillField(code []byte, kind object.RelocKind, n int64, e Expr, where int) {
	if arch := a.Machine.Arch; !arch.Fill(code, kind, n, 0) {
		field := arch.Field(kind)
		if field.Aligned && n%(1<<field.Shift) != 0 {
			failAt(where, "%s comes to %d, which is not a multiple of %d", e, n, 1<<field.Shift)
		}
		failAt(where, "%s comes to %d, which does not fit in %d bits", e, n, field.Shift+field.Parts[0].Width+field.Parts[1].Width)
	}
}
