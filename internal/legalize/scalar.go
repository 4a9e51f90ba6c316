package legalize

import "github.com/lathe-ir/lathe/ir"

func (l *Legalizer) callIsPlain(inst *ir.Instruction) bool {
	return inst.Intrinsic() == ir.NotIntrinsic
}

func (l *Legalizer) call(inst *ir.Instruction, traits trait) bool {
	if inst.Intrinsic() != ir.NotIntrinsic && !l.selects(inst.Callee().AsFunction()) {
		l.fail("%s is not supported on this target", inst.Callee().Name())
	}
	return l.pass(inst)
}

func (l *Legalizer) atomic(inst *ir.Instruction) bool { return l.receiveResult(inst) }

func (l *Legalizer) words(v *ir.Value, _ extension) []*ir.Value { return l.pieces(v) }

func (l *Legalizer) scalar(inst *ir.Instruction, traits trait) bool {
	if traits&traitOddInt != 0 {
		l.fail("%s on this integer type is not supported", inst.Opcode())
	}
	return false
}
