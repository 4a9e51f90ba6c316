package upgrade

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A successor is the intrinsic that has taken the place of one that LLVM no longer has.
type successor struct {
	old, name string
	result    *ir.Type // if it is wider than the old one's
	addsFalse bool     // it takes a further argument, which would make a result poison
	flags     ir.Flags
}

const oldHalfToFloat = "nvvm.h2f"

// successors is sorted by the old name. Most are for NVIDIA's libdevice, which is still built with LLVM 3.8's names.
var successors = [...]successor{
	{old: "flt.rounds", name: "get.rounding"},
	{old: "nvvm.abs.i", name: "abs.i32", addsFalse: true},
	{old: "nvvm.abs.ll", name: "abs.i64", addsFalse: true},
	{old: "nvvm.brev32", name: "bitreverse.i32"},
	{old: "nvvm.brev64", name: "bitreverse.i64"},
	{old: "nvvm.clz.i", name: "ctlz.i32", addsFalse: true},
	{old: "nvvm.clz.ll", name: "ctlz.i64", result: ir.I64, addsFalse: true},
	{old: "nvvm.ex2.approx.f", name: "nvvm.ex2.approx.f32"},
	{old: "nvvm.ex2.approx.ftz.f", name: "nvvm.ex2.approx.ftz.f32"},
	{old: "nvvm.fabs.d", name: "nvvm.fabs.f64"},
	{old: "nvvm.fabs.f", name: "nvvm.fabs.f32"},
	{old: "nvvm.fabs.ftz.f", name: "nvvm.fabs.ftz.f32"},
	{old: oldHalfToFloat},
	{old: "nvvm.max.i", name: "smax.i32"},
	{old: "nvvm.max.ll", name: "smax.i64"},
	{old: "nvvm.max.ui", name: "umax.i32"},
	{old: "nvvm.max.ull", name: "umax.i64"},
	{old: "nvvm.min.i", name: "smin.i32"},
	{old: "nvvm.min.ll", name: "smin.i64"},
	{old: "nvvm.min.ui", name: "umin.i32"},
	{old: "nvvm.min.ull", name: "umin.i64"},
	{old: "nvvm.popc.i", name: "ctpop.i32"},
	{old: "nvvm.popc.ll", name: "ctpop.i64", result: ir.I64},
	{old: "nvvm.tanh.approx.f32", name: "tanh.f32", flags: ir.FlagAFn},
}

const intrinsicPrefix = "llvm."

func successorOf(call *ir.Instruction) (*successor, bool) {
	old := strings.TrimPrefix(call.Callee().Name(), intrinsicPrefix)
	i, ok := slices.BinarySearchFunc(successors[:], old, func(s successor, old string) int { return strings.Compare(s.old, old) })
	if !ok || call.Type() == ir.Void {
		return nil, false
	}
	return &successors[i], true
}

// callSuccessor replaces a call. One that has the wrong types is left as it is, for the back end to refuse.
func callSuccessor(old *ir.Instruction) {
	s, _ := successorOf(old)
	body := old.Body()
	var steps []*ir.Instruction
	add := func(op ir.Opcode, t *ir.Type, operands ...*ir.Value) *ir.Instruction {
		steps = append(steps, body.NewInstructionOf(op, t, operands))
		return steps[len(steps)-1]
	}
	var args []*ir.Value
	for i := range old.NumArgs() {
		args = append(args, old.Arg(i))
	}
	if s.old == oldHalfToFloat {
		add(ir.OpFPExt, old.Type(), add(ir.OpBitCast, ir.Half, args...).AsValue())
	} else {
		if s.addsFalse {
			args = append(args, ir.Zero(ir.I1))
		}
		callee := s.declare(old.Type(), args)
		call := add(ir.OpCall, callee.ValueType.Result(), append(args, callee.AsValue())...)
		call.SetFunctionType(callee.ValueType)
		call.SetTailKind(old.TailKind())
		if call.SetFlags(old.Flags() | s.flags); call.Type() != old.Type() {
			add(ir.OpTrunc, old.Type(), call.AsValue())
		}
	}
	if slices.ContainsFunc(steps, func(step *ir.Instruction) bool { return step.Check() != nil }) {
		for _, step := range steps {
			step.DropAllReferences()
		}
		return
	}
	for _, step := range slices.Backward(steps) {
		step.InsertAfter(old)
		step.CopyLocation(old)
	}
	result := steps[len(steps)-1]
	old.ReplaceAllUsesWith(result.AsValue())
	old.Erase()
	internal.InitName(result.AsValue(), old.Name())
}

// declare makes a detached declaration, which joins the module if the body does.
func (s *successor) declare(result *ir.Type, args []*ir.Value) *ir.Function {
	if s.result != nil {
		result = s.result
	}
	params := make([]*ir.Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return ir.NewFunction(intrinsicPrefix+s.name, ir.FunctionType(result, params...))
}
