package mc

import (
	"errors"
	"fmt"
	"slices"
)

// Check reports the first way in which an instruction does not fit its
// descriptor: in the number or kinds of its operands, their classes or their ties.
func (in *Inst) Check() error {
	if in.set == nil || in.opcode < FirstTargetOpcode || int(in.opcode) >= len(in.set.Descs) {
		return errors.New("the instruction has no opcode of its set")
	}
	if want := in.Desc().NumOperands(); in.NumOperands() != want {
		return fmt.Errorf("%s takes %d operands, not %d", in.Name(), want, in.NumOperands())
	}
	for i := range in.Operands() {
		if problem := in.checkOperand(i); problem != "" {
			return fmt.Errorf("operand %d of %s %s", i, in.Name(), problem)
		}
	}
	return nil
}

func (in *Inst) checkOperand(i int) (problem string) {
	o, d := in.Operand(i), in.OperandDesc(i)
	isValue := func(k OperandKind) bool { return k == Immediate || k == Label }
	switch {
	case o.Kind() == NoOperand && i == int(in.Desc().Predicate):
	case o.Kind() == Immediate && d.Kind == Register && d.Role == Read && in.Desc().Is(AnyImmediates):
	case o.Kind() != d.Kind && (!isValue(o.Kind()) || !isValue(d.Kind)):
		return "must be " + [...]string{"absent", "a register", "an immediate", "memory", "a label"}[d.Kind]
	case int(max(o.Reg(), o.Index(), o.Segment())) >= len(in.set.Regs):
		return "names a register that does not exist"
	case d.Kind == Register && !slices.Contains(in.set.Members(d.Class), o.Reg()):
		return "must be a register of " + in.set.ClassName(d.Class)
	case d.Kind == Memory && d.Class != 0 && !slices.Contains(in.set.Members(d.Class), o.Index()):
		return "must have an index in " + in.set.ClassName(d.Class)
	case d.Tie >= 0 && int(d.Tie) < i && in.set.Reg(o.Reg()).Unit != in.set.Reg(in.operands[d.Tie].Reg()).Unit:
		return fmt.Sprintf("must be the same register as operand %d", d.Tie)
	}
	return ""
}
