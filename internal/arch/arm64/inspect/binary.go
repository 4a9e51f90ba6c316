package inspect

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/inspect/decoded"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// ISA implements decoded.ISA.
type ISA struct{}

// Machine implements decoded.ISA.
func (ISA) Machine() *routine.Machine { return Machine() }

// Decode implements decoded.ISA.
func (ISA) Decode(code []byte, in *mc.Inst) (int, bool) {
	length, err := decode.Decode(code, in)
	return length, err == nil
}

// IsPadding implements decoded.ISA.
func (ISA) IsPadding(in *mc.Inst) bool { return in.Opcode() == isa.NOP || in.Opcode() == isa.UDF }

// pageOf returns the result of an adrp at an address.
func pageOf(in *mc.Inst, address uint64) uint64 {
	const pageSize = 4096
	return address&^(pageSize-1) + uint64(in.Operand(1).Imm())
}

// StubSlot implements decoded.ISA. A stub has an adrp and then a load, perhaps after a landing pad.
func (a ISA) StubSlot(b *decoded.Binary, stub uint64) (uint64, bool) {
	var page, load mc.Inst
	for at := stub; at <= stub+format.Size; at += format.Size {
		_, first := a.Decode(b.Bytes(at), &page)
		_, second := a.Decode(b.Bytes(at+format.Size), &load)
		if first && second && page.Opcode() == isa.ADRP && load.Opcode() == isa.LDRXui {
			return pageOf(&page, at) + uint64(load.Operand(1).Imm()), true
		}
	}
	return 0, false
}

// References implements decoded.ISA. It finds only calls.
func (a ISA) References(code []byte, start uint64, visit func(uint64)) {
	var in mc.Inst
	for i := 0; i+format.Size <= len(code); i += format.Size {
		if _, ok := a.Decode(code[i:], &in); ok && in.Opcode() == isa.BL {
			visit(start + uint64(i+format.Size) + uint64(in.Operand(0).Imm()))
		}
	}
}

// Evaluate implements decoded.ISA.
func (ISA) Evaluate(r *decoded.Reader, jump int32) decoded.Term {
	const maxDepth = 6
	return evaluate(r, jump, r.Inst(jump).Operand(0).Reg(), maxDepth)
}

// evaluate works out what a register holds before an instruction.
func evaluate(r *decoded.Reader, at int32, reg mc.Reg, depth int) decoded.Term {
	def, ok := r.Search(at, func(in *mc.Inst) bool { return decoded.Writes(in, reg) })
	if !ok || depth == 0 {
		return decoded.Term{}
	}
	in := r.Inst(def)
	input := func(operand int) decoded.Term { return evaluate(r, def, in.Operand(operand).Reg(), depth-1) }
	switch in.Opcode() {
	case isa.ADRP:
		return decoded.Term{Constant: pageOf(in, r.End(def)-format.Size)}
	case isa.ADR:
		return decoded.Term{Constant: r.End(def) + uint64(in.Operand(1).Imm())}
	case isa.MOVXrr:
		return input(1)
	case isa.ADDXri:
		return input(1).Plus(decoded.Term{Constant: uint64(in.Operand(2).Imm())})
	case isa.ADDXrr:
		return input(1).Plus(input(2))
	case isa.ADDXrlsl, isa.ADDXrsxtb, isa.ADDXrsxth, isa.ADDXrsxtw, isa.ADDXruxtb, isa.ADDXruxth:
		entry := input(2)
		entry.Constant, entry.Shift, entry.Unsigned = 0, uint64(in.Operand(3).Imm()), entry.Unsigned && !strings.Contains(in.Name(), "sxt")
		return input(1).Plus(entry)
	}
	if in.NumOperands() != 2 || in.Operand(1).Kind() != mc.Memory || in.Operand(1).Index() == 0 {
		return decoded.Term{}
	}
	if table := input(1); table.Width == 0 && r.Bytes(table.Constant) != nil {
		return decoded.Term{Table: table.Constant, Width: min(8, uint64(in.OperandDesc(1).Bytes)), Unsigned: !strings.HasPrefix(in.Name(), "LDRS"), Load: def}
	}
	return decoded.Term{}
}

// Bound implements decoded.ISA. It goes by the nearest comparison with a number that an unsigned branch tests.
func (ISA) Bound(r *decoded.Reader, load int32) (entries uint64, checked bool) {
	const maxSteps = 32
	within := machine.VS
	for at, step := load, 0; step < maxSteps; step++ {
		pred, ok := r.SolePredecessor(at)
		if !ok {
			break
		}
		switch in := r.Inst(pred); {
		case in.Opcode() == isa.BCC:
			if within = machine.Cond(in.Operand(1).Imm()); pred+1 == at {
				within ^= 1
			}
		case (in.Opcode() == isa.CMPWri || in.Opcode() == isa.CMPXri) && within == machine.LS:
			return uint64(in.Operand(1).Imm()) + 1, true
		case (in.Opcode() == isa.CMPWri || in.Opcode() == isa.CMPXri) && within == machine.LO:
			return uint64(in.Operand(1).Imm()), true
		case in.Desc().Is(mc.WritesFlags):
			return math.MaxUint32, false
		}
		at = pred
	}
	return math.MaxUint32, false
}

// TakesFrameDown implements decoded.ISA. A move to x16 counts, since compilers use that for tail calls.
func (ISA) TakesFrameDown(in *mc.Inst) bool {
	return decoded.Writes(in, isa.SP) && !in.Desc().Is(mc.MayStore) && in.Desc().Operation != mc.OpSub || in.Opcode() == isa.MOVXrr && in.Operand(0).Reg() == isa.X16
}

// Text implements decoded.ISA.
func (ISA) Text(in *mc.Inst, target func([]byte, int64) []byte) string {
	return string((&syntax.Printer{Target: target}).Append(nil, in))
}

// OperandText implements decoded.ISA.
func (ISA) OperandText(in *mc.Inst, operand int) string {
	return string(new(syntax.Printer).AppendOperand(nil, in, operand))
}
