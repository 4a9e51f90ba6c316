package machine

import (
	"cmp"
	"strconv"

	"github.com/lathe-ir/lathe/ir"
)

// The names of a function's own variables. No global's name starts as they do.
const (
	ParamPrefix = "%param"
	LocalPrefix = "%local"
	ResultName  = "%result"
)

// Signature is how a function takes its arguments and gives its result.
type Signature struct {
	Layout     *ir.DataLayout
	Type       *ir.Type
	Attributes *ir.AttributeList
	Kernel     bool
}

// Slot is the .param variable for an argument or result.
type Slot struct {
	Size  int64
	Align int
	// Scalar is its type, such as ".b32", or "" if it is an array of bytes.
	Scalar string
}

// Param returns the slot of parameter i. The one after a variadic function's last points to the rest.
func (s Signature) Param(i int) Slot {
	if i == len(s.Type.Params()) {
		return s.slot(ir.Ptr)
	}
	attributes := s.Attributes.Param(i)
	if t := attributes.Type(ir.AttrByVal); t != nil {
		slot := Slot{Size: max(s.Layout.AllocSize(t), 1), Align: max(int(attributes.Int(ir.AttrAlign)), s.Layout.Align(t))}
		if s.Kernel {
			return slot.alignedBy(attributes)
		}
		return slot
	}
	return s.slot(s.Type.Params()[i]).alignedBy(attributes)
}

// alignedBy gives an array of bytes the alignment that alignstack states.
func (s Slot) alignedBy(attributes *ir.AttributeSet) Slot {
	s.Align = cmp.Or(int(attributes.Int(ir.AttrAlignStack)), s.Align)
	return s
}

// GridConstant is the attribute of a kernel's byval parameter that nothing writes, and whose address all threads share.
const GridConstant = "nvvm.grid_constant"

// IsGridConstant reports whether parameter i has that attribute.
func (s Signature) IsGridConstant(i int) bool {
	_, stated := s.Attributes.Param(i).Lookup(GridConstant)
	return stated && s.Kernel
}

// NumParams counts the slots of the parameters.
func (s Signature) NumParams() int {
	if s.Type.IsVariadic() {
		return len(s.Type.Params()) + 1
	}
	return len(s.Type.Params())
}

// Result returns the slot of a result that is not void.
func (s Signature) Result() Slot { return s.slot(s.Type.Result()).alignedBy(s.Attributes.Return()) }

func (s Signature) slot(t *ir.Type) Slot {
	const maxAlign = 128
	slot := Slot{Size: max(s.Layout.AllocSize(t), 1), Align: min(s.Layout.Align(t), maxAlign)}
	switch isWord := t.IsPointer() || t.IsInt() && t.Bits() <= 64 || t == ir.Float || t == ir.Double; {
	case !isWord:
	case !s.Kernel:
		slot.Size = max(slot.Size, 4)
		slot.Scalar = [...]string{".b32", ".b64"}[slot.Size/8]
	case t.IsPointer():
		slot.Scalar = ".u64 .ptr .align 1"
	case t.IsFloat():
		slot.Scalar = ".f" + strconv.Itoa(t.Bits())
	default:
		slot.Scalar = ".u" + strconv.FormatInt(8*slot.Size, 10)
	}
	return slot
}

// Declare appends the declaration of a variable with that name for the slot.
func (s Slot) Declare(text []byte, name string) []byte {
	text = append(text, ".param "...)
	if s.Scalar != "" {
		return append(append(append(text, s.Scalar...), ' '), name...)
	}
	return DeclareBytes(text, name, s.Size, s.Align)
}

// DeclareBytes appends the alignment, type and name of an array of bytes.
func DeclareBytes(text []byte, name string, size int64, align int) []byte {
	text = strconv.AppendInt(append(text, ".align "...), int64(align), 10)
	text = append(append(append(text, " .b8 "...), name...), '[')
	return append(strconv.AppendInt(text, size, 10), ']')
}

// AppendTo appends the result, the name and the parameters.
func (s Signature) AppendTo(text []byte, name string) []byte {
	if !s.Type.Result().IsVoid() {
		text = append(s.Result().Declare(append(text, '('), ResultName), ") "...)
	}
	text = append(append(text, name...), '(')
	for i := range s.NumParams() {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = s.Param(i).Declare(text, Numbered(ParamPrefix, i))
	}
	return append(text, ')')
}

// Numbered returns the name of one of a series of variables.
func Numbered(prefix string, n int) string { return prefix + strconv.Itoa(n) }

// SignatureOf returns the signature by which a call passes its arguments.
func SignatureOf(layout *ir.DataLayout, call *ir.Instruction) Signature {
	s := Signature{Layout: layout, Type: call.FunctionType(), Attributes: call.Attributes()}
	if callee := call.CalledFunction(); callee != nil {
		s.Attributes = callee.Attributes
		return s
	}
	// NVVM's older way to say alignstack has an entry for each value: 0 for the result or the argument's number from 1,
	// above 16 bits of alignment.
	for _, entry := range call.Metadata("callalign").Operands() {
		packed, _ := entry.IntValue()
		align := ir.Attribute{Kind: ir.AttrAlignStack, Int: uint64(packed & 0xffff)}
		switch i := int(packed>>16) - 1; {
		case align.Int&(align.Int-1) != 0:
		case i == -1:
			s.Attributes = s.Attributes.WithReturn(s.Attributes.Return().With(align))
		case i >= 0 && i < call.NumArgs():
			s.Attributes = s.Attributes.WithParam(i, s.Attributes.Param(i).With(align))
		}
	}
	return s
}

// PiecesName is the function whose call stands for a byval argument. It takes pairs of an offset
// and the value there.
const PiecesName = "llvm.lathe.ptx.pieces"

// IsPieces reports whether v is such a call.
func IsPieces(v *ir.Value) bool {
	call := v.AsInstruction()
	return call != nil && call.Opcode() == ir.OpCall && call.Callee().Name() == PiecesName && call.Callee().AsFunction().Module() == nil
}
