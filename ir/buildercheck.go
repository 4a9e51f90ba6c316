package ir

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Err explains the first invalid instruction that the builder was asked for, or returns nil.
// That instruction is in its block as it was given, so the verifier refuses the body too.
func (b *Builder) Err() error { return b.err }

func (b *Builder) fail(err error) {
	if b.err == nil {
		b.err = &Error{Message: err.Error()}
	}
}

// typeOf, orVoid and blockOperand let a nil get as far as the checks, which explain it.
func typeOf(v *Value) *Type {
	if v == nil {
		return Void
	}
	return v.typ
}

func orVoid(t *Type) *Type {
	if t == nil {
		return Void
	}
	return t
}

func blockOperand(block *Block) *Value {
	if block == nil {
		return nil
	}
	return &block.Value
}

// lostBlock gives a builder that has no insertion point a block in no module, so that it can go on to report that.
func (b *Builder) lostBlock() *Block {
	b.fail(errors.New("the builder has no block to insert into"))
	b.block, b.before = NewFunction("", FunctionType(Void)).NewBody().AddBlock(""), nil
	return b.block
}

// checked notes what is wrong with a finished instruction.
func (b *Builder) checked(inst *Instruction) *Instruction {
	if !b.Unchecked && b.err == nil {
		b.err = explainFault(inst)
	}
	return inst
}

// result checks a finished instruction, and returns it or the constant that it folds to.
func (b *Builder) result(inst *Instruction) *Value {
	if b.checked(inst); b.NoFold || b.err != nil {
		return &inst.Value
	}
	constant := inst.Fold()
	if constant == nil {
		return &inst.Value
	}
	if inst.next == nil && inst.detail() != nil && inst.detail().records != nil {
		b.recordHolder().TakeDebugRecords(inst)
	}
	inst.Erase()
	return constant
}

func explainFault(inst *Instruction) error {
	var err error
	if inst.op != OpLandingPad || len(inst.ops) > 0 { // clauses may follow
		err = inst.checkWithTypes()
	}
	if err == nil && inst.Intrinsic() != NotIntrinsic {
		err = cmp.Or(inst.Callee().AsFunction().checkIntrinsicType(), inst.checkImmediates(inst.Intrinsic()))
	}
	v := Verifier{body: inst.body, module: inst.body.Module()}
	for i := 0; err == nil && i < len(inst.ops); i++ {
		operand := inst.ops[i].value
		switch inner := operand.AsInstruction(); {
		case operand.IsLocal() && operand.body() != inst.body:
			err = errors.New("an operand belongs to another function; pass it as an argument, or through memory")
		case inner != nil && inner.block == nil:
			return explainNesting(inst, inner)
		default:
			err = v.checkConstant(operand, 0)
		}
	}
	if err != nil {
		return inst.Errorf("%v", err)
	}
	return nil
}

// explainNesting shows the two lines that would give outer the result of an instruction that is in no block.
func explainNesting(outer, inner *Instruction) error {
	if slices.ContainsFunc(inner.ops, func(u Use) bool { return u.value == nil }) {
		return outer.Errorf("an operand has been erased")
	}
	e := outer.Errorf("instructions do not nest: an operand names the result of an earlier instruction, and this %s is in no block", inner.op)
	inner.InsertBefore(outer)
	e.Note = fmt.Sprintf("insert it first, to make\n  %s\n  %s", &inner.Value, &outer.Value)
	inner.Remove()
	return e
}
