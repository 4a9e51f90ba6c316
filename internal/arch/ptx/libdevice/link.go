// Package libdevice links NVIDIA's maths library, or any other IR library, into a module for PTX.
//
// It needs a module that it may change. It leaves the functions that were used inlined, with their
// questions about the target answered, and the maths that PTX lacks turned into calls of them.
package libdevice

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
)

// Approximation returns the intrinsic for the one instruction that may stand for a call, or "".
func Approximation(call *ir.Instruction) string {
	if call.Type().Scalar() != ir.Float || !call.Flags().Has(ir.FlagAFn) || call.Type().IsVector() {
		return ""
	}
	switch call.Intrinsic() {
	case ir.IntrinsicSqrt:
		return "llvm.nvvm.sqrt.approx.f"
	case ir.IntrinsicSin:
		return "llvm.nvvm.sin.approx.f"
	case ir.IntrinsicCos:
		return "llvm.nvvm.cos.approx.f"
	case ir.IntrinsicTanh:
		return "llvm.nvvm.tanh.approx.f32"
	case ir.IntrinsicExp2:
		return "llvm.nvvm.ex2.approx.f32"
	case ir.IntrinsicLog2:
		return "llvm.nvvm.lg2.approx.f"
	}
	return ""
}

// FunctionFor returns the function that does the work of an instruction that PTX lacks, or "".
func FunctionFor(inst *ir.Instruction) string {
	name := "fmod"
	switch id := inst.Intrinsic(); {
	case inst.Opcode() == ir.OpFRem:
	case id == ir.IntrinsicPowi && inst.Arg(1).Kind() == ir.KindInt:
		return ""
	case id >= ir.IntrinsicSin && id <= ir.IntrinsicLog10 && Approximation(inst) == "",
		id == ir.IntrinsicPow, id == ir.IntrinsicAtan2, id >= ir.IntrinsicPowi && id <= ir.IntrinsicModf:
		name = strings.TrimPrefix(id.BaseName(), "llvm.")
	case id == ir.IntrinsicLRound || id == ir.IntrinsicLLRound:
		name = "llround"
	default:
		return ""
	}
	if inst.Operand(0).Type().Scalar() != ir.Double {
		name += "f"
	}
	return "__nv_" + name
}

// Link brings in what m uses of the libraries.
func Link(m *ir.Module, libraries []*ir.Module, answers Answers) error {
	for _, library := range libraries {
		for _, fn := range m.Functions() {
			if !fn.IsDeclaration() {
				callLibrary(fn.Body(), library)
			}
		}
		if err := m.Link(library, ir.LinkOptions{OnlyNeeded: true, Internalize: true}); err != nil {
			return err
		}
	}
	for _, fn := range m.Functions() {
		if !fn.IsDeclaration() && answers.Fold(fn.Body()) {
			simplify(fn.Body())
		}
	}
	transform.InlineAlways(m)
	return nil
}

func callLibrary(body *ir.Body, library *ir.Module) {
	for _, inst := range slices.Collect(body.Instructions()) {
		name := FunctionFor(inst)
		if name == "" || library.Function(name) == nil || inst.Operand(0).Type().Scalar().Bits() > 64 {
			continue
		}
		m, signature := body.Module(), library.Function(name).FunctionType()
		callee := m.Function(name)
		if callee == nil {
			callee = m.AddFunction(name, signature)
		}
		var b ir.Builder
		b.SetInsertBefore(inst)
		if v := callLanes(&b, inst, callee); b.Err() == nil {
			inst.ReplaceAllUsesWith(v)
			inst.Erase()
		}
	}
}

// callLanes calls the function for a scalar, or for each lane of a vector.
func callLanes(b *ir.Builder, inst *ir.Instruction, callee *ir.Function) *ir.Value {
	count, t := inst.NumOperands(), inst.Type()
	if inst.IsCall() {
		count = inst.NumArgs()
	}
	results := []*ir.Value{ir.Poison(t)}
	if t.IsStruct() {
		results = []*ir.Value{ir.Poison(t.Member(0)), ir.Poison(t.Member(1))}
	}
	lanes := 1
	if first := inst.Operand(0).Type(); first.IsVector() {
		lanes = first.Len()
	}
	for lane := range lanes {
		index, args := ir.ConstInt(ir.I32, int64(lane)), make([]*ir.Value, count)
		for i := range args {
			if args[i] = inst.Operand(i); args[i].Type().IsVector() {
				args[i] = b.ExtractElement(args[i], index)
			}
		}
		for i, v := range callScalar(b, callee, args)[:len(results)] {
			if v = convert(b, v, results[i].Type().Scalar()); results[i].Type().IsVector() {
				v = b.InsertElement(results[i], v, index)
			}
			results[i] = v
		}
	}
	if t.IsStruct() {
		return b.InsertValue(b.InsertValue(ir.Poison(t), results[0], 0), results[1], 1)
	}
	return results[0]
}

// callScalar returns the function's result, if any, and then what it leaves behind its pointer parameters.
func callScalar(b *ir.Builder, callee *ir.Function, args []*ir.Value) (results []*ir.Value) {
	params := callee.FunctionType().Params()
	given := min(len(args), len(params))
	for i := range given {
		args[i] = convert(b, args[i], params[i])
	}
	left := args[0].Type()
	if strings.HasPrefix(callee.Name(), "__nv_frexp") {
		left = ir.I32
	}
	for range params[given:] {
		slot := b.Alloca(left)
		slot.AsInstruction().InsertBefore(b.Body().Entry().First())
		args = append(args, slot)
	}
	if v := b.Call(callee, args...); !v.Type().IsVoid() {
		results = append(results, v)
	}
	for _, slot := range args[given:] {
		results = append(results, b.Load(left, slot))
	}
	return results
}

func convert(b *ir.Builder, v *ir.Value, t *ir.Type) *ir.Value {
	switch from := v.Type(); {
	case from == t:
		return v
	case from.IsInt() && t == ir.I32 && from.Bits() > t.Bits():
		// An exponent that does not fit has the effect of the largest that does.
		for _, bound := range [...]struct {
			test  ir.Predicate
			value int64
		}{{ir.IntSGT, 1<<31 - 1}, {ir.IntSLT, -1 << 31}} {
			limit := ir.ConstInt(from, bound.value)
			v = b.Select(b.ICmp(bound.test, v, limit), limit, v)
		}
		return b.Trunc(v, t)
	case from.IsInt():
		return b.SExtOrTrunc(v, t)
	case from.Bits() < t.Bits():
		return b.FPExt(v, t)
	}
	return b.FPTrunc(v, t)
}
