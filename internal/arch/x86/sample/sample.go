// Package sample makes random instances of x86 instructions, for the tests of
// the encoder, decoder, printer and parser.
package sample

import (
	"math/rand/v2"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Instance returns an instruction that can be encoded, with its operands as the
// decoder would give them. Its immediates are too large for any shorter form,
// and its registers are all different where their classes allow.
func Instance(set *mc.Set, op mc.Opcode, r *rand.Rand) mc.Inst {
	s := sampler{set: set, r: r, form: format.Encoding(set.Desc(op).Encoding)}
	// With a 32-bit address, these three become other forms.
	hasTwin := op == isa.MOVDIR64B64 || op == isa.ENQCMD64 || op == isa.ENQCMDS64
	s.address32 = s.form.Has(format.Address32) || !hasTwin && r.IntN(8) == 0
	s.withoutREX = s.form.Space() == format.Legacy && !s.form.Has(format.W) && r.IntN(4) == 0
	in := set.NewInst(op)
	for i, d := range set.Operands(op) {
		switch {
		case d.Tie >= 0 && int(d.Tie) < i:
			in.Add(in.Operand(int(d.Tie)).WithType(d.Type))
		case d.Kind == mc.Register:
			in.Add(mc.RegOp(s.register(d.Class), d.Type))
		case d.Kind == mc.Memory:
			in.Add(mc.MemOp(s.address(d), d.Type))
		default:
			in.Add(mc.ImmOp(s.immediate(d), d.Type))
		}
	}
	return in
}

type sampler struct {
	set        *mc.Set
	r          *rand.Rand
	form       format.Encoding
	address32  bool
	withoutREX bool // so AH to BH may appear
	used       []mc.Unit
}

func (s *sampler) register(class mc.ClassID) mc.Reg {
	usable := slices.DeleteFunc(slices.Clone(s.set.Members(class)), func(r mc.Reg) bool {
		if s.withoutREX && s.set.Reg(s.set.Members(class)[0]).Encoding < 8 {
			return s.set.Reg(r).Encoding >= 8 || isa.SPL <= r && r <= isa.DIL
		}
		return isa.AH <= r && r <= isa.BH
	})
	reg := usable[s.r.IntN(len(usable))]
	for tries := 0; tries < 16 && slices.Contains(s.used, s.set.Reg(reg).Unit); tries++ {
		reg = usable[s.r.IntN(len(usable))]
	}
	s.used = append(s.used, s.set.Reg(reg).Unit)
	return reg
}

func (s *sampler) address(d mc.OperandDesc) mc.Mem {
	m := mc.Mem{Scale: 1}
	class, ip, source, destination := isa.GR64, isa.RIP, isa.RSI, isa.RDI
	if s.address32 {
		class, ip, source, destination = isa.GR32, isa.EIP, isa.ESI, isa.EDI
	}
	if d.Style != format.StyleDestination && !s.address32 && s.r.IntN(8) == 0 {
		m.Segment = isa.FS + mc.Reg(s.r.IntN(2))
	}
	switch d.Style {
	case format.StyleSource:
		m.Base = source
		return m
	case format.StyleDestination:
		m.Base = destination
		return m
	case format.StyleOffset:
		if m.Disp = s.r.Int64() | 1<<40; s.form.Has(format.Address32) {
			m.Disp >>= 32
		}
		return m
	}
	small := int64(int8(s.r.Uint32()))
	m.Disp = [...]int64{0, small, small << s.form.Disp8Shift(), int64(int32(s.r.Uint32()))}[s.r.IntN(4)]
	shape := s.r.IntN(10)
	if shape > 1 || s.form.Has(format.Address32) {
		m.Base = s.register(class)
	}
	switch {
	case d.Class != 0:
		m.Index = s.register(d.Class)
	case m.Base == 0 && shape == 0 && s.r.IntN(2) == 0:
		m.Base = ip
	case shape%2 == 1:
		if m.Index = s.register(class); m.Index == isa.RSP || m.Index == isa.ESP {
			m.Index = 0
		}
	}
	if m.Index != 0 {
		m.Scale = 1 << s.r.IntN(4)
	}
	return m
}

func (s *sampler) immediate(d mc.OperandDesc) int64 {
	switch {
	case d.Field == format.FieldCondition || d.Field == format.FieldImm4:
		return s.r.Int64N(16)
	case d.Field == format.FieldRounding:
		return s.r.Int64N(4)
	case format.StyleSSECompare <= d.Style && d.Style <= format.StyleXOPCompare:
		return s.r.Int64N(8 << s.r.IntN(4))
	}
	// The two bits below the sign differ, so the value needs all its bytes.
	shift := 64 - 8*uint(d.Bytes)
	v := s.r.Uint64()&^(1<<62) | 1<<61
	if d.Style == format.StylePlain {
		return int64(v) >> shift
	}
	return int64(v >> shift)
}
