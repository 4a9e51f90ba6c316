package inspect

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/inspect/decoded"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// ISA implements decoded.ISA.
type ISA struct {
	machine *routine.Machine
	decoder *decode.Decoder
}

// NewISA takes the built-in instruction set, or an extended one.
func NewISA(set *mc.Set) *ISA { return &ISA{NewMachine(set), decode.New(set)} }

// Machine implements decoded.ISA.
func (x *ISA) Machine() *routine.Machine { return x.machine }

// Decode implements decoded.ISA.
func (x *ISA) Decode(code []byte, in *mc.Inst) (int, bool) {
	layout, err := x.decoder.Decode(code, in)
	return layout.Length, err == nil
}

// IsPadding implements decoded.ISA.
func (*ISA) IsPadding(in *mc.Inst) bool {
	return in.Desc().Operation == mc.OpNop && in.Opcode() != isa.ENDBR64 || in.Opcode() == isa.INT3
}

// StubSlot implements decoded.ISA.
func (x *ISA) StubSlot(b *decoded.Binary, stub uint64) (uint64, bool) {
	var in mc.Inst
	length, ok := x.Decode(b.Bytes(stub), &in)
	if ok && in.Opcode() == isa.ENDBR64 {
		stub += uint64(length)
		length, ok = x.Decode(b.Bytes(stub), &in)
	}
	if !ok || in.Opcode() != isa.JMP64m || in.Operand(0).Reg() != isa.RIP {
		return 0, false
	}
	return stub + uint64(length) + uint64(in.Operand(0).Imm()), true
}

// References implements decoded.ISA. It looks for the bytes of call and lea, without decoding.
func (*ISA) References(code []byte, start uint64, visit func(uint64)) {
	const call, lea, modeMask, ripRelative, distanceSize = 0xe8, 0x8d, 0xc7, 0x05, 4
	for i := 1; i+distanceSize <= len(code); i++ {
		if code[i-1] == call || i > 1 && code[i-2] == lea && code[i-1]&modeMask == ripRelative {
			visit(start + uint64(i+distanceSize) + uint64(int32(binary.LittleEndian.Uint32(code[i:]))))
		}
	}
}

// Text implements decoded.ISA.
func (*ISA) Text(in *mc.Inst, target func([]byte, int64) []byte) string {
	return string((&syntax.Printer{Target: target}).Append(nil, in))
}

// OperandText implements decoded.ISA.
func (*ISA) OperandText(in *mc.Inst, operand int) string {
	return string(new(syntax.Printer).AppendOperand(nil, in, operand))
}
