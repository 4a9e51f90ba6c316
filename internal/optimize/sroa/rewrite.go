package sroa

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// rewrite gives each piece an alloca, and moves the accesses to those. A piece that has a type is then only loaded and
// stored whole, as that type.
func (s *Splitter) rewrite() {
	f := s.f
	for i := range s.pieces {
		p := &s.pieces[i]
		if align := analysis.AlignAt(s.alloca.Align(), p.start); p.used && p.typ != nil {
			p.alloca = f.Alloca(p.typ, max(align, f.Layout.Align(p.typ)))
		} else if p.used {
			p.alloca = f.Alloca(ir.ArrayType(int(p.size()), ir.I8), align)
		}
	}
	s.describePieces()
	for i := range s.accesses {
		a := &s.accesses[i]
		f.B.SetInsertBefore(a.inst)
		switch a.inst.Opcode() {
		case ir.OpLoad:
			a.inst.ReplaceAllUsesWith(s.load(a))
		case ir.OpStore:
			s.store(a)
		default:
			s.copyOrFill(a)
		}
		a.inst.Erase()
	}
	for _, use := range s.hints {
		if hint := use.User().AsInstruction(); !use.Drop() {
			f.B.SetInsertBefore(hint)
			for _, p := range s.pieces {
				if p.used && p.typ == nil {
					f.Mark(hint.Intrinsic(), p.alloca.AsValue())
				}
			}
			hint.Erase()
		}
	}
	for _, a := range slices.Backward(s.addresses) {
		a.pointer.Erase()
	}
}

// part is the bytes that an access and a piece share.
type part struct {
	*piece
	// inAccess and inPiece are its offsets.
	inAccess, inPiece, size int64
}

func overlap(a *access, p *piece) part {
	start := max(a.start, p.start)
	return part{p, start - a.start, start - p.start, min(a.end, p.end) - start}
}

// carrier returns the type in which to move a part that is not all of its access.
func (p part) carrier() *ir.Type {
	if p.typ != nil && p.size == p.piece.size() {
		return p.typ
	}
	return ir.IntType(int(8 * p.size))
}

func (p part) align() int { return analysis.AlignAt(p.alloca.Align(), p.inPiece) }

func (s *Splitter) read(p part, t *ir.Type) *ir.Value {
	f := s.f
	if p.typ == nil {
		return f.B.AlignedLoad(t, f.Offset(p.alloca.AsValue(), p.inPiece), p.align())
	}
	whole := f.B.AlignedLoad(p.typ, p.alloca.AsValue(), p.alloca.Align())
	if t == p.typ {
		return whole
	} else if bytes := wholeBytes(t); bytes != t {
		return f.B.Trunc(f.ExtractBytes(whole, p.inPiece, bytes), t)
	}
	return f.ExtractBytes(whole, p.inPiece, t)
}

// wholeBytes widens an integer such as i1 to the bytes that it is stored in.
func wholeBytes(t *ir.Type) *ir.Type {
	if t.IsInt() && t.Bits()%8 != 0 {
		return ir.IntType((t.Bits() + 7) &^ 7)
	}
	return t
}

func (s *Splitter) write(p part, v *ir.Value) {
	f := s.f
	if p.typ == nil {
		f.B.AlignedStore(v, f.Offset(p.alloca.AsValue(), p.inPiece), p.align())
		return
	}
	if v.Type() != p.typ {
		whole := ir.Undef(p.typ)
		if p.size < p.piece.size() {
			whole = f.B.AlignedLoad(p.typ, p.alloca.AsValue(), p.alloca.Align())
		}
		v = f.InsertBytes(whole, f.B.ZExt(v, wholeBytes(v.Type())), p.inPiece)
	}
	f.B.AlignedStore(v, p.alloca.AsValue(), p.alloca.Align())
}

func (s *Splitter) load(a *access) *ir.Value {
	pieces := s.piecesOf(a)
	if len(pieces) == 1 {
		return s.read(overlap(a, &pieces[0]), a.typ)
	}
	v := ir.Undef(a.typ)
	for i := range pieces {
		p := overlap(a, &pieces[i])
		v = s.f.InsertBytes(v, s.read(p, s.plainCarrier(p)), p.inAccess)
	}
	return v
}

func (s *Splitter) store(a *access) {
	pieces, v := s.piecesOf(a), a.inst.Operand(0)
	for i := range pieces {
		if p := overlap(a, &pieces[i]); len(pieces) == 1 {
			s.write(p, v)
		} else {
			s.write(p, s.f.ExtractBytes(v, p.inAccess, s.plainCarrier(p)))
		}
	}
}

func (s *Splitter) plainCarrier(p part) *ir.Type { return wholeBytes(p.carrier()) }

func (s *Splitter) copyOrFill(a *access) {
	f, pieces := s.f, s.piecesOf(a)
	for i := range pieces {
		p := overlap(a, &pieces[i])
		size := f.B.Int(a.inst.Arg(2).Type(), p.size)
		if !analysis.IsCopy(a.inst) {
			if p.typ == nil {
				f.Fill(f.Offset(p.alloca.AsValue(), p.inPiece), p.align(), a.inst.Arg(1), size)
			} else {
				s.write(p, f.Repeat(a.inst.Arg(1), p.carrier()))
			}
			continue
		}
		other := f.Offset(a.inst.Arg(1-a.operand), p.inAccess)
		align := analysis.AlignAt(edit.ArgumentAlign(a.inst, 1-a.operand), p.inAccess)
		s.revisit(other)
		switch {
		case p.typ == nil && a.operand == 0:
			f.Copy(ir.IntrinsicMemcpy, f.Offset(p.alloca.AsValue(), p.inPiece), p.align(), other, align, size)
		case p.typ == nil:
			f.Copy(ir.IntrinsicMemcpy, other, align, f.Offset(p.alloca.AsValue(), p.inPiece), p.align(), size)
		case a.operand == 0:
			s.write(p, typed(f.B.AlignedLoad(p.carrier(), other, align).AsInstruction(), a.inst, p).AsValue())
		default:
			typed(f.B.AlignedStore(s.read(p, p.carrier()), other, align), a.inst, p)
		}
	}
}

// typed gives the access of one field what a struct's copy says of that field.
func typed(inst, copying *ir.Instruction, p part) *ir.Instruction {
	for fields := copying.Attachment(ir.AttachTBAAStruct).Operands(); len(fields) >= 3; fields = fields[3:] {
		offset, _ := fields[0].IntValue()
		if size, _ := fields[1].IntValue(); offset == p.inAccess && size == p.size {
			inst.SetAttachment(ir.AttachTBAA, fields[2].Ref())
		}
	}
	return inst
}
