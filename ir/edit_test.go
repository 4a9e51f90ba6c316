package ir_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// An editor makes random edits that keep the use lists' rules, though not the verifier's.
type editor struct {
	*rand.Rand
	m       *ir.Module
	body    *ir.Body
	b       ir.Builder
	values  []*ir.Value // pointers all
	tracked map[*ir.Handle]*ir.Value
}

func (e *editor) value() *ir.Value { return e.values[e.IntN(len(e.values))] }

func (e *editor) constant() *ir.Value {
	v := e.m.Globals()[1+e.IntN(len(e.m.Globals())-1)].AsValue()
	for range e.IntN(3) {
		v = ir.ConstGEP(ir.I8, 0, v, ir.ConstInt(ir.I64, 1))
	}
	return v
}

func (e *editor) operand() *ir.Value {
	if e.IntN(4) == 0 {
		return e.constant()
	}
	return e.value()
}

func (e *editor) replace(old, with *ir.Value) {
	old.ReplaceAllUsesWith(with)
	for h, v := range e.tracked {
		if v == old {
			e.tracked[h] = with
		}
	}
}

func (e *editor) add() {
	e.b.SetInsertAtEnd(e.body.Entry())
	switch e.IntN(4) {
	case 0:
		e.values = append(e.values, e.b.Phi(ir.Ptr).AsValue())
	case 1:
		e.values = append(e.values, e.b.Select(ir.Undef(ir.I1), e.operand(), e.operand()))
	case 2:
		e.values = append(e.values, e.b.CallIndirect(ir.FunctionType(ir.Ptr, ir.Ptr), e.operand(), e.operand()))
	default:
		e.values = append(e.values, e.m.AddVariable("g", e.constant()).AsValue())
	}
}

func (e *editor) erase(x *ir.Value) {
	e.replace(x, e.values[1])
	if g := x.AsGlobal(); g != nil {
		g.Erase()
	} else {
		x.AsInstruction().Erase()
	}
	e.values = slices.DeleteFunc(e.values, func(v *ir.Value) bool { return v == x })
}

func (e *editor) editInstruction(inst *ir.Instruction) {
	n := inst.NumOperands()
	switch choice := e.IntN(8); {
	case choice == 0:
		twin := inst.Clone()
		twin.InsertAfter(inst)
		e.values = append(e.values, twin.AsValue())
	case choice == 1:
		inst.ReplaceUsesOfWith(e.value(), e.operand())
	case choice == 2 && n > 0:
		inst.SetOperand(e.IntN(n), e.operand())
	case choice == 3 && n > 0:
		inst.OperandUse(e.IntN(n)).Swap(inst.OperandUse(e.IntN(n)))
	case inst.IsCall() && choice == 4:
		inst.RemoveBundle("ab"[e.IntN(2):])
	case inst.IsCall():
		inst.AddBundle("ab"[e.IntN(2):], e.operand(), e.operand())
	case inst.Opcode() == ir.OpPhi && choice == 4:
		inst.RemoveIncomingIf(func(*ir.Value, *ir.Block) bool { return e.IntN(3) == 0 })
	case inst.Opcode() == ir.OpPhi:
		inst.AddIncoming(e.operand(), e.body.Entry())
	}
}

func (e *editor) edit() {
	x, y := e.value(), e.value()
	switch choice := e.IntN(16); {
	case choice == 0 || len(e.values) < 12:
		e.add()
	case choice == 1 || len(e.values) > 30:
		e.erase(e.values[2+e.IntN(len(e.values)-2)])
	case choice == 2 && (x.IsLocal() || !y.IsLocal()):
		e.replace(x, y)
	case choice == 3:
		x.ReplaceUsesWithIf(y, func(u *ir.Use) bool { return u.Block() != nil && e.IntN(2) == 0 })
	case choice == 4:
		x.ReverseUses()
	case choice == 5:
		x.SortUses(func(a, b *ir.Use) int { return a.Index() - b.Index() })
	case choice == 6 && len(e.tracked) < 20:
		e.tracked[ir.NewTrackingHandle(x)] = x
	case x.AsVariable() != nil:
		x.AsVariable().SetInitializer(e.constant())
	case x.AsInstruction() != nil:
		e.editInstruction(x.AsInstruction())
	}
}

// operandsByValue finds, with no help from the use lists, every operand that should be in one.
func operandsByValue(m *ir.Module, body *ir.Body) map[*ir.Value][]*ir.Use {
	uses := map[*ir.Value][]*ir.Use{}
	var visit func(*ir.User)
	visit = func(user *ir.User) {
		for use := range user.OperandUses() {
			v := use.Value()
			if v.Kind() == ir.KindExpr && uses[v] == nil {
				visit(v.AsUser())
			}
			if v.IsLocal() || v.AsGlobal() != nil || v.Kind() == ir.KindExpr {
				uses[v] = append(uses[v], use)
			}
		}
	}
	for _, g := range m.Globals() {
		visit(&g.User)
	}
	for inst := range body.Instructions() {
		visit(&inst.User)
	}
	return uses
}

func (e *editor) check(t *testing.T) {
	want := operandsByValue(e.m, e.body)
	for _, v := range e.values {
		want[v] = slices.Clip(want[v])
	}
	for v, operands := range want {
		n, users := len(operands), map[*ir.User]bool{}
		for use := range v.Uses() {
			if users[use.User()] = true; !slices.Contains(operands, use) || use.User().OperandUse(use.Index()) != use {
				t.Fatalf("a use of %s is no operand in\n%s", v, e.m)
			}
		}
		if v.NumUses() != n || !v.HasNUses(n) || !v.HasNUsesOrMore(n) || v.HasNUsesOrMore(n+1) ||
			v.HasOneUser() != (len(users) == 1) || len(slices.Collect(v.Users())) != len(users) {
			t.Fatalf("%s has %d uses for %d operands in\n%s", v, v.NumUses(), n, e.m)
		}
	}
	for h, v := range e.tracked {
		if h.Value() != v {
			t.Fatalf("a handle holds %s, not %s", h.Value(), v)
		}
	}
}

func TestRandomEditsKeepEveryUseListEqualToTheOperands(t *testing.T) {
	for seed := range uint64(10) {
		e := editor{Rand: rand.New(rand.NewPCG(seed, 1)), m: ir.NewModule(""), tracked: map[*ir.Handle]*ir.Value{}}
		e.body = e.m.AddFunction("f", ir.FunctionType(ir.Void, ir.Ptr)).NewBody()
		e.body.AddBlock("")
		e.values = []*ir.Value{e.body.Arg(0), e.m.AddVariable("g", ir.Zero(ir.Ptr)).AsValue()}
		e.b.NoFold = true
		for range 600 {
			e.edit()
			e.check(t)
		}
	}
}
