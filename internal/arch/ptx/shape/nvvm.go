package shape

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/ir"
)

// expandNVVM rewrites the intrinsics that plain IR can say. One with the wrong types is left to be refused.
func (s *Shaper) expandNVVM(call *ir.Instruction) {
	name, _ := strings.CutPrefix(call.Callee().Name(), "llvm.nvvm.")
	kind, rest, _ := strings.Cut(name, ".")
	var v *ir.Value
	switch kind {
	case "ldg", "ldu":
		v = s.cachedLoad(call)
	case "atomic":
		v = s.scopedAtomic(call, strings.Split(rest, "."))
	case "ff2f16x2", "ff2bf16x2":
		if rest == "rn" && call.NumArgs() == 2 && call.Arg(0).Type() == ir.Float && call.Arg(1).Type() == ir.Float &&
			(call.Type() == ir.VectorType(2, ir.Half) || call.Type() == ir.VectorType(2, ir.BFloat)) {
			v = ir.Poison(call.Type())
			for lane := range 2 {
				v = s.b.InsertElement(v, s.b.FPTrunc(call.Arg(1-lane), call.Type().Elem()), s.b.Int(ir.I32, int64(lane)))
			}
		}
	}
	if v != nil {
		replace(call, v)
	}
}

func (s *Shaper) cachedLoad(call *ir.Instruction) *ir.Value {
	if call.NumArgs() != 2 || !call.Arg(0).Type().IsPointer() || !call.Type().IsSized() {
		return nil
	}
	align, ok := call.Arg(1).IntValue()
	if !ok || align <= 0 || align&(align-1) != 0 {
		return nil
	}
	return s.b.AlignedLoad(call.Type(), s.b.AddrSpaceCast(call.Arg(0), machine.ReadOnly.Pointer()), int(align))
}

// scopedAtomic takes the words of a name such as add.gen.i.cta. These operations are all relaxed.
func (s *Shaper) scopedAtomic(call *ir.Instruction, words []string) *ir.Value {
	if len(words) < 4 || words[1] != "gen" || words[3] != "cta" && words[3] != "sys" ||
		call.NumArgs() < 2 || !call.Arg(0).Type().IsPointer() || call.Arg(call.NumArgs()-1).Type() != call.Type() {
		return nil
	}
	name, t := words[0], call.Type()
	switch {
	case name == "add" && t.IsFloat():
		name = "fadd"
	case name == "exch":
		name = "xchg"
	case name == "inc" || name == "dec":
		name = "u" + name + "_wrap"
	}
	var access, result *ir.Value
	if op, ok := ir.LookupAtomicOp(name); ok && (t.IsInt() || t.IsFloat()) && op.IsFloat() == t.IsFloat() {
		access = s.b.AtomicRMW(op, call.Arg(0), call.Arg(1), ir.Monotonic)
		result = access
	} else if name == "cas" && call.NumArgs() == 3 && t.IsInt() && call.Arg(1).Type() == t {
		access = s.b.CmpXchg(call.Arg(0), call.Arg(1), call.Arg(2), ir.Monotonic, ir.Monotonic)
		result = s.b.ExtractValue(access, 0)
	}
	if access != nil && words[3] == "cta" {
		access.AsInstruction().SetSyncScope("block")
	}
	return result
}
