package upgrade

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

func genericRules() []rule {
	renamed := func(old, present string) func(*rewriter) *ir.Value {
		return func(r *rewriter) *ir.Value {
			id := ir.LookupIntrinsic(intrinsicPrefix + strings.Replace(r.name, old, present, 1))
			return r.likeOld(r.IntrinsicTo(r.old.Type(), id, r.args...))
		}
	}
	settled := renamed("experimental.", "")
	return []rule{
		{names: "experimental.stepvector", expand: settled},
		{names: "experimental.vector.reduce.{add,mul,and,or,xor,smax,smin,umax,umin,fmax,fmin}", params: "x", expand: settled},
		{names: "experimental.vector.{reverse,deinterleave2}", params: "x", expand: settled},
		{names: "experimental.vector.{extract,interleave2}", params: "xx", expand: settled},
		{names: "experimental.vector.{insert,splice}", params: "xxx", expand: settled},
		{names: "experimental.vector.reduce.v2.{fadd,fmul}", params: "xx", expand: renamed("experimental.vector.reduce.v2", "vector.reduce")},
		{names: "invariant.group.barrier", params: "p", expand: calls(ir.IntrinsicLaunderInvariantGroup)},
		{names: "stackprotectorcheck", params: "p", expand: func(*rewriter) *ir.Value { return nil }},
		{names: "dbg.addr", params: "xxx", expand: (*rewriter).addressRecord},
	}
}

// addressRecord replaces llvm.dbg.addr with a record of the value at that address.
func (r *rewriter) addressRecord() *ir.Value {
	deref, _ := spelling.LookupDebugSymbol("DW_OP_deref")
	operations := slices.Clone(r.args[2].AsMetadata().Fields())
	end := slices.IndexFunc(operations, func(f ir.Field) bool { return f.Text == "DW_OP_LLVM_fragment" })
	if end < 0 {
		end = len(operations)
	}
	operations = slices.Insert(operations, end, ir.Field{Kind: ir.FieldSymbol, Int: deref, Text: "DW_OP_deref"})
	record := r.old.AddDebugRecord(ir.DebugValue)
	record.SetOperand(ir.RecordValue, r.args[0].AsMetadata().Ref())
	record.SetOperand(ir.RecordVariable, r.args[1].AsMetadata().Ref())
	record.SetOperand(ir.RecordExpression, ir.NewSpecialized("DIExpression", operations...).Ref())
	record.SetOperand(ir.RecordLocation, r.old.DebugLocRef())
	return nil
}

// addedFlags returns how many i1 parameters an intrinsic has gained since it had this signature. Each is passed false.
func addedFlags(id ir.Intrinsic, signature *ir.Type) int {
	switch n := len(signature.Params()); {
	case (id == ir.IntrinsicCtlz || id == ir.IntrinsicCttz) && n == 1:
		return 1
	case id == ir.IntrinsicObjectSize && (n == 2 || n == 3):
		return 4 - n
	}
	return 0
}

func withFlags(signature *ir.Type, n int) *ir.Type {
	return ir.FunctionType(signature.Result(), slices.Concat(signature.Params(), slices.Repeat([]*ir.Type{ir.I1}, n))...)
}

func addFlags(call *ir.Instruction, n int) {
	callee, last := call.Callee(), call.NumOperands()-1
	for i := range n {
		call.SetOperand(last+i, ir.Zero(ir.I1))
		call.AddOperand(callee)
	}
	call.SetFunctionType(withFlags(call.FunctionType(), n))
}
