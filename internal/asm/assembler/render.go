package assembler

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/support/leb128"
)

// renderer turns a section whose gaps have sizes into bytes and relocations.
type renderer struct {
	target  Target
	machine *Machine
	eval    *evaluator
}

// render hands over a section's bytes, in pieces that each end in a run of zeros, and its relocations in order.
func (w renderer) render(s *section, piece func(bytes []byte, zeros int64), relocate func(object.Reloc, *symbol)) {
	var out []byte
	if len(s.gaps) > 1 {
		const usualGap = 8
		out = make([]byte, 0, min(s.Size(), int64(len(s.Bytes)+usualGap*len(s.gaps))))
	}
	done, fixups := 0, s.fixups
	copyFixed := func(end int, gaps relax.GapID) {
		for ; len(fixups) > 0 && fixups[0].at.Gaps == gaps; fixups = fixups[1:] {
			f := &fixups[0]
			w.resolve(s, f, s.Bytes[f.at.Fixed:], s.Offset(f.at), relocate)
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
			out = w.appendBranch(out, s, start.Gaps, relocate)
		case g.kind >= unsignedGap:
			out = leb128.AppendPadded(out, w.eval.evaluateNumber(g.value, g.where), g.kind == signedGap, int(size))
		case g.pattern == 0 && size > longestInlineFill:
			piece(out, size)
			out = out[len(out):]
		case g.kind == alignGap && g.pattern == nops:
			out = w.machine.Branches.AppendNops(out, int(size))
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

func (w renderer) appendBranch(dst []byte, s *section, id relax.GapID, relocate func(object.Reloc, *symbol)) []byte {
	g, form := &s.gaps[id], s.FormOf(id)
	at, size := s.Gap(id)
	if v := w.eval.evaluate(g.value, g.where); size < int64(form.LongSize) {
		return s.AppendBranch(dst, id, v.plus.offset()+v.number)
	}
	// The long form is written with a distance of zero, which leaves its field empty.
	start, field := s.Offset(at), len(dst)+int(form.FieldOffset)
	dst = s.AppendBranch(dst, id, start+int64(form.Origin))
	f := fixup{Field: Field{Value: g.value, Kind: form.Kind, Adjust: int8(form.FieldOffset - form.Origin), Branch: true}, where: g.where}
	w.resolve(s, &f, dst[field:], start+int64(form.FieldOffset), relocate)
	return dst
}

// resolve fills the field that starts code, at that offset in the section, or empties it and gives it a relocation.
func (w renderer) resolve(s *section, f *fixup, code []byte, offset int64, relocate func(object.Reloc, *symbol)) {
	v := w.eval.evaluate(f.Value, f.where)
	r := object.Reloc{Offset: offset, Addend: v.number + int64(f.Adjust), Kind: f.Kind, Variant: v.variant}
	switch {
	case v.isNumber() && f.Branch:
		v.plus = &symbol{Symbol: object.Symbol{Absolute: true}, absolute: true}
	case v.isNumber():
		fillField(w.machine.Arch, code, f.Kind, v.number, f.Value, f.where)
		return
	case v.minus != nil && (v.minus.section != s || r.Kind.Relative() || r.Kind == object.Marker):
		failAt(f.where, "no relocation can express %s: %s must be a label of this section", f.Value, v.minus.spelling())
	case v.minus != nil:
		r.Kind, r.Addend = object.FieldKind(r.Kind.Size(), true), r.Addend+offset-v.minus.offset()
	case r.Kind.Relative() && s.isNear(v) && !w.machine.Arch.Field(r.Kind).Paged:
		fillField(w.machine.Arch, code, f.Kind, v.plus.offset()+r.Addend-offset, f.Value, f.where)
		return
	default:
		r = w.target.AdjustReloc(r, f.Field)
	}
	if p := v.plus; p.Binding == object.Temporary && !p.defined() && !p.absolute {
		failAt(f.where, "the label %s is not defined", p.spelling())
	}
	fillField(w.machine.Arch, code, f.Kind, 0, f.Value, f.where)
	relocate(r, v.plus)
}

// fillField puts n, the value of e, in the field that starts code.
func fillField(arch *object.Arch, code []byte, kind object.RelocKind, n int64, e Expr, where int) {
	if !arch.Fill(code, kind, n, 0) {
		field := arch.Field(kind)
		if field.Aligned && n%(1<<field.Shift) != 0 {
			failAt(where, "%s comes to %d, which is not a multiple of %d", e, n, 1<<field.Shift)
		}
		failAt(where, "%s comes to %d, which does not fit in %d bits", e, n, field.Shift+field.Parts[0].Width+field.Parts[1].Width)
	}
}
