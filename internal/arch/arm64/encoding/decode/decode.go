// Package decode turns AArch64 words into mc.Insts.
package decode

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/mc"
)

// The errors of Decode.
var (
	ErrTruncated = errors.New("the instruction is cut short")
	ErrUnknown   = errors.New("invalid instruction encoding")
)

// keyShift leaves the bits of a word that choose its list of candidates.
const keyShift = 21

type candidate struct {
	encoding format.Encoding
	op       mc.Opcode
}

// candidates gives, for the highest bits of a word, the forms that may have them. Those with the most
// fixed bits come first, so an alias wins over the instruction that it stands for.
var candidates = lazy.Value[*[1 << (32 - keyShift)][]candidate]{Make: func() *[1 << (32 - keyShift)][]candidate {
	var all []candidate
	for op := range isa.Set.Descs[mc.FirstTargetOpcode:] {
		op := mc.FirstTargetOpcode + mc.Opcode(op)
		if desc := isa.Set.Desc(op); !desc.Is(mc.Pseudo | mc.CodeGenOnly) {
			all = append(all, candidate{format.Encoding(desc.Encoding), op})
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int {
		return cmp.Compare(bits.OnesCount32(b.encoding.Mask()), bits.OnesCount32(a.encoding.Mask()))
	})
	lists := new([1 << (32 - keyShift)][]candidate)
	for _, c := range all {
		free := ^c.encoding.Mask() >> keyShift
		for subset := free; ; subset = (subset - 1) & free {
			key := c.encoding.Bits()>>keyShift | subset
			if lists[key] = append(lists[key], c); subset == 0 {
				break
			}
		}
	}
	return lists
}}

// Decode fills in with the instruction at the start of code. It returns how many bytes to pass over, even with an error.
func Decode(code []byte, in *mc.Inst) (length int, err error) {
	if len(code) < format.Size {
		return len(code), ErrTruncated
	}
	if !Word(binary.LittleEndian.Uint32(code), in) {
		return format.Size, ErrUnknown
	}
	return format.Size, nil
}

// Word fills in with the preferred form of a word, and reports whether it has one.
func Word(word uint32, in *mc.Inst) bool {
	for _, c := range candidates.Get()[word>>keyShift] {
		if word&c.encoding.Mask() == c.encoding.Bits() && As(c.op, word, in) {
			return true
		}
	}
	return false
}

// As fills in with a word that has the fixed bits of op, and reports whether its fields are valid.
func As(op mc.Opcode, word uint32, in *mc.Inst) bool {
	in.Reset(&isa.Set, op)
	descs := isa.Set.Operands(op)
	for i := range descs {
		desc := &descs[i]
		field, style := &isa.Fields[desc.Field], format.Style(desc.Style)
		value, ok := field.Get(word)
		switch {
		case !ok:
			return false
		case field.Rule == format.Absent:
			in.Add(*in.Operand(int(desc.Tie)))
		case desc.Kind == mc.Register:
			in.Add(mc.RegOp(isa.Set.Members(desc.Class)[value], desc.Type))
		case desc.Kind == mc.Memory:
			m := address(word, desc, value)
			if in.Add(mc.MemOp(m, desc.Type)); style == format.PostRegister && m.Index == isa.XZR {
				return false
			}
		case style == format.Target:
			in.Add(mc.ImmOp(value-format.Size, desc.Type))
		default:
			in.Add(mc.ImmOp(value, desc.Type))
		}
	}
	return true
}

func address(word uint32, desc *mc.OperandDesc, disp int64) mc.Mem {
	m, style := mc.Mem{Disp: disp, Base: isa.Set.Members(isa.GPR64sp)[word>>format.BaseShift&format.RegisterMask]}, format.Style(desc.Style)
	if style.HasIndex() {
		m.Index = isa.Set.Members(encode.IndexClass(style))[word>>format.IndexShift&format.RegisterMask]
	}
	if style >= format.Index && word&format.ScaledIndex != 0 {
		m.Scale = uint8(desc.Bytes)
	}
	return m
}

// IsSVE reports whether a word lies in the encodings of SVE or SME, which the description lacks.
func IsSVE(word uint32) bool { return word>>25&15 == 2 || word>>25&15 == 0 && word>>31 != 0 }
