package inspect

import (
	"math"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/inspect/decoded"
	"github.com/lathe-ir/lathe/mc"
)

// Evaluate implements decoded.ISA.
func (*ISA) Evaluate(r *decoded.Reader, jump int32) decoded.Term {
	const maxDepth = 8
	return evaluate(r, jump, 0, maxDepth)
}

// TakesFrameDown implements decoded.ISA.
func (*ISA) TakesFrameDown(in *mc.Inst) bool {
	op := in.Opcode()
	return op == isa.POP64r || op == isa.LEAVE64 || (op == isa.ADD64ri8 || op == isa.ADD64ri32) && in.Operand(0).Reg() == isa.RSP
}

// evaluate works out a register or memory operand of an instruction.
func evaluate(r *decoded.Reader, at int32, operand, depth int) decoded.Term {
	in := r.Inst(at)
	o := in.Operand(operand)
	switch {
	case o.Kind() == mc.Immediate:
		return decoded.Term{Constant: uint64(o.Imm())}
	case o.Kind() == mc.Register:
		return evaluateRegister(r, at, o.Reg(), depth)
	case (o.Reg() == isa.RSP || o.Reg() == isa.RBP) && o.Index() == 0:
		// A table's address is often spilled.
		store, ok := r.Search(at, func(in *mc.Inst) bool { return in.Opcode() == isa.MOV64mr && in.Operand(0).Mem() == o.Mem() })
		if ok && depth > 0 {
			return evaluate(r, store, 1, depth-1)
		}
	}
	address, width := evaluateAddress(r, at, o, depth), uint64(in.OperandDesc(operand).Bytes)
	if address.Width != 0 || width != 4 && width != 8 {
		return decoded.Term{}
	} else if r.Bytes(address.Constant) == nil || o.Reg() == isa.RIP {
		pointer, _ := r.Pointer(address.Constant) // a slot of the GOT
		return decoded.Term{Constant: pointer}
	}
	return decoded.Term{Table: address.Constant, Width: width, Load: at}
}

func evaluateAddress(r *decoded.Reader, at int32, o *mc.Operand, depth int) decoded.Term {
	sum := decoded.Term{Constant: uint64(o.Imm())}
	if o.Reg() == isa.RIP {
		sum.Constant += r.End(at)
	} else if o.Reg() != 0 {
		sum = sum.Plus(evaluateRegister(r, at, o.Reg(), depth))
	}
	if o.Index() != 0 && o.Scale() <= 1 {
		sum = sum.Plus(evaluateRegister(r, at, o.Index(), depth))
	}
	return sum
}

func evaluateRegister(r *decoded.Reader, at int32, reg mc.Reg, depth int) decoded.Term {
	if depth--; depth < 0 {
		return decoded.Term{}
	}
	def, ok := r.Search(at, func(in *mc.Inst) bool { return decoded.Writes(in, reg) })
	if !ok {
		return decoded.Term{}
	}
	switch in := r.Inst(def); in.Opcode() {
	case isa.LEA64r:
		return evaluateAddress(r, def, in.Operand(1), depth)
	case isa.MOV64rr, isa.MOV64rr_REV, isa.MOV64rm, isa.MOV32rm, isa.MOVSX64rr32, isa.MOVSX64rm32, isa.MOV32ri, isa.MOV64ri, isa.MOV64ri32:
		return evaluate(r, def, 1, depth)
	case isa.CDQE:
		return evaluateRegister(r, def, reg, depth)
	case isa.ADD64i32:
		return evaluateRegister(r, def, reg, depth).Plus(evaluate(r, def, 0, depth))
	case isa.ADD64rr, isa.ADD64rr_REV, isa.ADD64rm, isa.ADD64ri32:
		return evaluate(r, def, 1, depth).Plus(evaluate(r, def, 2, depth))
	}
	return decoded.Term{}
}

// Bound implements decoded.ISA. It goes by a comparison or a mask of its index.
func (*ISA) Bound(r *decoded.Reader, load int32) (entries uint64, checked bool) {
	const maxSteps = 32
	var index mc.Operand
	for _, o := range r.Inst(load).Operands() {
		if o.Kind() == mc.Memory && o.Scale() > 1 {
			index = mc.RegOp(o.Index(), 0)
		}
	}
	// within is what the latest branch on the way has made sure of.
	within := machine.Overflow
	for at, step := load, 0; index.Kind() != mc.NoOperand && step < maxSteps; step++ {
		pred, ok := r.SolePredecessor(at)
		if !ok {
			break
		}
		in := r.Inst(pred)
		subject, limit, hasLimit := immediateForm(in)
		switch op := in.Desc().Operation; {
		case in.Opcode() == isa.JCC_1 || in.Opcode() == isa.JCC_4:
			if within = machine.Cond(in.Operand(1).Imm()); pred+1 == at {
				within = within.Not()
			}
		case op == mc.OpCompare && hasLimit && samePlace(in.Set(), &subject, &index) && (within == machine.Below || within == machine.BelowOrEqual):
			if within == machine.BelowOrEqual {
				limit++
			}
			return limit, true
		case index.Kind() == mc.Register && decoded.Writes(in, index.Reg()):
			if op != mc.OpMove && op != mc.OpExtend || in.NumOperands() != 2 {
				if op == mc.OpLogic && hasLimit && in.Name()[0] == 'A' {
					return limit + 1, false // a compiler may leave out the last entries of a masked index
				}
				return math.MaxUint32, false
			}
			index = *in.Operand(1)
		case in.Desc().Is(mc.WritesFlags):
			within = machine.Overflow
		}
		at = pred
	}
	return math.MaxUint32, false
}

// immediateForm splits an instruction whose last operand is a number into that and its other input.
func immediateForm(in *mc.Inst) (subject mc.Operand, value uint64, ok bool) {
	last := in.NumOperands() - 1
	if last < 0 || in.Operand(last).Kind() != mc.Immediate {
		return subject, 0, false
	}
	if subject = mc.RegOp(isa.RAX, 0); last > 0 {
		subject = *in.Operand(last - 1)
	}
	value = uint64(in.Operand(last).Imm())
	if in.Desc().Type == mc.I8 {
		value &= math.MaxUint8
	}
	return subject, min(value, math.MaxUint32-1), true
}

func samePlace(set *mc.Set, a, b *mc.Operand) bool {
	if a.Kind() == mc.Register && b.Kind() == mc.Register {
		return set.Reg(a.Reg()).Unit == set.Reg(b.Reg()).Unit
	}
	return a.Kind() == mc.Memory && b.Kind() == mc.Memory && a.Mem() == b.Mem()
}
