package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/mc"
)

// NewLabel returns a label that has no place yet. Labels are numbered in order.
func (s *Stream) NewLabel() mc.LabelID {
	s.Code.NewLabel()
	s.labels++
	return s.labels - 1
}

// LabelHere returns a new label at the end of the code.
func (s *Stream) LabelHere() mc.LabelID {
	label := s.NewLabel()
	s.Label(label)
	return label
}

// Label puts a label at the end of the code.
func (s *Stream) Label(label mc.LabelID) {
	if s.Listener != nil {
		s.Listener.Label(label)
	}
	s.define(label)
}

func (s *Stream) define(label mc.LabelID) {
	if s.Text {
		s.Out.Code = append(s.AppendLabel(s.Out.Code, label), ":\n"...)
	} else {
		s.Code.Define(relax.Label(label))
	}
}

// placeOf returns a label's offset, or in text its number.
func (s *Stream) placeOf(label uint32) uint32 {
	if s.Text {
		return label
	}
	return uint32(s.Code.LabelOffset(relax.Label(label)))
}

// labelOf returns the label at which a block's address stands. A number past the blocks is a label already.
func (s *Stream) labelOf(b mir.BlockID) mc.LabelID {
	if int(b) >= len(s.Func.Blocks) {
		return mc.LabelID(b)
	}
	return mc.LabelID(s.Layout.Start(b))
}

// NewFixup adds an empty fixup for the latest code. Its offset counts Code.Bytes.
func (s *Stream) NewFixup() *object.Fixup {
	s.Out.Fixups = append(s.Out.Fixups, object.Fixup{})
	s.fixupGaps = append(s.fixupGaps, s.Code.Here().Gaps)
	return &s.Out.Fixups[len(s.Out.Fixups)-1]
}

// MarkDescriptorCall tells the linker that the next instruction calls through a thread-local variable's descriptor.
// In text the target must spell that itself.
func (s *Stream) MarkDescriptorCall(variable *mir.Operand) {
	if !s.Text {
		marker := s.NewFixup()
		marker.Ref, marker.Offset, marker.Kind = s.Func.Refs[variable.Value], uint32(len(s.Code.Bytes)), object.Marker
		marker.Ref.Variant = mc.TLSCALL
	}
}

// nameLabels defines, in text, the labels whose address is taken.
func (s *Stream) nameLabels() {
	for _, label := range s.Func.Labels {
		text := object.AppendAddressLabel(append(s.Out.Code, "\t.set\t"...), s.Out.Index, label.Number)
		s.Out.Code = append(s.AppendLabel(append(text, ", "...), s.labelOf(label.Block)), '\n')
	}
}

// AppendLabel spells a label.
func (s *Stream) AppendLabel(dst []byte, label mc.LabelID) []byte {
	return object.AppendBlockLabel(dst, s.Out.Index, int32(label))
}

// AppendSymbol spells a symbol that WithSymbol gave.
func (s *Stream) AppendSymbol(dst []byte, symbol mc.Symbol) []byte {
	ref := s.Func.Refs[symbol-1]
	if ref.Kind == mir.RefBlock {
		return s.AppendLabel(dst, s.labelOf(mir.BlockID(ref.Index)))
	}
	return s.Names.AppendRef(dst, s.Out, ref)
}

// WithSymbol returns an operand that names the symbol of ref, whose addend must already be in it.
func (s *Stream) WithSymbol(to mc.Operand, ref *mir.Operand) mc.Operand {
	return to.WithSymbol(mc.Symbol(ref.Value+1), s.Func.Refs[ref.Value].Variant)
}

// External returns an operand for a symbol outside the module, which emission itself has need of.
func (s *Stream) External(name string, variant mc.Variant) mir.Operand {
	ref := s.Func.NewRef(s.Func.NewExternal(name, variant))
	s.Out.Externals = s.Func.Externals
	return ref
}

// LabelAddress returns an operand for the address of a label from NewLabel.
func (s *Stream) LabelAddress(label mc.LabelID) mir.Operand {
	return s.Func.NewRef(mir.Ref{Kind: mir.RefBlock, Index: int32(label)})
}
