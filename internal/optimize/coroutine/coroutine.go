// Package coroutine lowers LLVM's switched-resume coroutines, which are those of C++20.
//
// A coroutine f becomes three functions. The ramp, still called f, runs to the first suspend point. f.resume and
// f.destroy take the frame, and go on from the suspend point that it records. The frame starts as LLVM's and GCC's do,
// so that a handle works in code from any of the three:
//
//	ptr resume    null once the coroutine is at its final suspend point
//	ptr destroy
//	the promise
//	the number of the suspend point, and whatever lives across one
//
// It needs valid, resident bodies. It leaves no call of llvm.coro.*. Every frame is allocated: none is elided.
package coroutine

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

const prefix = "llvm.coro."

// Concerns reports whether f is a coroutine, or one of the intrinsics.
func Concerns(f *ir.Function) bool {
	return f.Attributes.Has(ir.AttrPresplitCoroutine) || f.Intrinsic() == ir.IntrinsicOther && strings.HasPrefix(f.Name(), prefix)
}

// operation returns "begin" for a call of llvm.coro.begin, and so on. For any other instruction it returns "".
func operation(inst *ir.Instruction) string {
	if inst.Intrinsic() != ir.IntrinsicOther {
		return ""
	}
	if name, ok := strings.CutPrefix(inst.Callee().AsFunction().BaseName(), prefix); ok {
		return name
	}
	return ""
}

// signatures lists the intrinsics that are supported, with their types in LLVM 15 to 22.
func signatures(operation string) []*ir.Type {
	f, p := ir.FunctionType, ir.Ptr
	switch operation {
	case "id":
		return []*ir.Type{f(ir.Token, ir.I32, p, p, p)}
	case "alloc":
		return []*ir.Type{f(ir.I1, ir.Token)}
	case "size", "align":
		return []*ir.Type{f(ir.I32), f(ir.I64)}
	case "begin", "free":
		return []*ir.Type{f(p, ir.Token, p)}
	case "frame", "noop":
		return []*ir.Type{f(p)}
	case "save":
		return []*ir.Type{f(ir.Token, p)}
	case "suspend":
		return []*ir.Type{f(ir.I8, ir.Token, ir.I1)}
	case "end":
		return []*ir.Type{f(ir.Void, p, ir.I1, ir.Token), f(ir.I1, p, ir.I1, ir.Token), f(ir.I1, p, ir.I1)}
	case "is_in_ramp":
		return []*ir.Type{f(ir.I1)}
	case "resume", "destroy":
		return []*ir.Type{f(ir.Void, p)}
	case "done":
		return []*ir.Type{f(ir.I1, p)}
	case "promise":
		return []*ir.Type{f(p, p, ir.I32, ir.I1)}
	case "subfn.addr":
		return []*ir.Type{f(p, p, ir.I8)}
	case "await.suspend.void", "await.suspend.handle":
		return []*ir.Type{f(ir.Void, p, p, p)}
	case "await.suspend.bool":
		return []*ir.Type{f(ir.I1, p, p, p)}
	}
	return nil
}

func check(call *ir.Instruction) error {
	name := operation(call)
	types, constants := signatures(name), map[string][]int{"suspend": {1}, "end": {1}, "promise": {1, 2}, "subfn.addr": {1}}[name]
	switch {
	case types == nil:
		return call.Errorf("%s%s is not supported: only switched-resume coroutines are", prefix, name)
	case !slices.Contains(types, call.FunctionType()):
		return call.Errorf("%s%s must have the type %s", prefix, name, types[0])
	case slices.ContainsFunc(constants, func(i int) bool { return call.Arg(i).Kind() != ir.KindInt }):
		return call.Errorf("%s%s needs constant arguments after its first", prefix, name)
	case call.Opcode() != ir.OpCall && name != "resume" && name != "destroy" && !strings.HasPrefix(name, "await."):
		return call.Errorf("%s%s cannot be invoked", prefix, name)
	}
	return nil
}

// The two functions at the start of a frame.
const (
	resumeOffset, destroyOffset = 0, 8
	headerSize                  = 16
)

func promiseOffset(align int) int64 { return round.Up(int64(headerSize), max(align, 1)) }

func partType() *ir.Type { return ir.FunctionType(ir.Void, ir.Ptr) }

// A lowering holds what the functions of one module share.
type lowering struct {
	edit.Function
	module *ir.Module
	noop   *ir.Value
}

// Lower lowers every coroutine of m, and every use of a handle.
func Lower(m *ir.Module) error {
	l := &lowering{module: m}
	for _, f := range m.Functions() {
		if f.Body() != nil {
			if err := l.lowerFunction(f); err != nil {
				return err
			}
		}
		if f.Attributes.Has(ir.AttrPresplitCoroutine) {
			f.Attributes = f.Attributes.WithFn(f.Attributes.Fn().Without(ir.AttrPresplitCoroutine))
		}
	}
	for _, f := range m.Functions() {
		if f.Intrinsic() != ir.NotIntrinsic && Concerns(f) && !f.HasUses() {
			f.Erase()
		}
	}
	return nil
}

// calls returns the calls of llvm.coro.* in a body.
func calls(body *ir.Body) (list []*ir.Instruction) {
	for inst := range body.Instructions() {
		if operation(inst) != "" {
			list = append(list, inst)
		}
	}
	return list
}

func (l *lowering) lowerFunction(f *ir.Function) error {
	found := calls(f.Body())
	if len(found) == 0 {
		return nil
	}
	for _, call := range found {
		if err := check(call); err != nil {
			return err
		}
	}
	l.Begin(f.Body())
	l.RemoveUnreachable()
	c := &coroutine{lowering: l, ramp: f}
	for _, call := range calls(f.Body()) {
		if l.B.SetInsertBefore(call); !c.lowerHandleUse(call) {
			c.own = append(c.own, call)
		}
	}
	if len(c.own) == 0 {
		return nil
	}
	return c.split()
}

// lowerHandleUse lowers an intrinsic that needs only a handle, and reports whether the call was one.
func (c *coroutine) lowerHandleUse(call *ir.Instruction) bool {
	b := &c.B
	switch name := operation(call); name {
	case "resume":
		retarget(call, b.Load(ir.Ptr, b.PtrAdd(call.Arg(0), resumeOffset)))
		if endsInvocation(call) { // which is how clang 18 and older write a symmetric transfer
			c.transfers = append(c.transfers, call)
		}
	case "destroy":
		retarget(call, b.Load(ir.Ptr, b.PtrAdd(call.Arg(0), destroyOffset)))
	case "subfn.addr":
		edit.Replace(call, b.Load(ir.Ptr, b.PtrAdd(call.Arg(0), destroyOffset*int64(bit(!call.Arg(1).IsZero())))))
	case "done":
		edit.Replace(call, b.ICmp(ir.IntEQ, b.Load(ir.Ptr, call.Arg(0)), ir.Zero(ir.Ptr)))
	case "promise":
		align, _ := call.Arg(1).IntValue()
		offset := promiseOffset(int(align))
		if fromPromise := !call.Arg(2).IsZero(); fromPromise {
			offset = -offset
		}
		edit.Replace(call, b.PtrAdd(call.Arg(0), offset))
	case "noop":
		edit.Replace(call, c.noopFrame())
	case "await.suspend.void", "await.suspend.bool", "await.suspend.handle":
		c.lowerAwait(call, name == "await.suspend.handle")
	default:
		return false
	}
	return true
}

// endsInvocation reports whether the coroutine, having saved its place, does nothing after a call but suspend and end.
func endsInvocation(call *ir.Instruction) bool {
	suspend := call.Next()
	for suspend != nil && isMarker(suspend) {
		suspend = suspend.Next()
	}
	if suspend == nil || operation(suspend) != "suspend" || suspend.Arg(0).IsConstant() || !isSwitchedOn(suspend) {
		return false
	}
	save, end := suspend.Arg(0).AsInstruction(), switchTarget(suspend.Next(), suspended).FirstNonPhi()
	return save != nil && (save.Block() != call.Block() || save.ComesBefore(call)) && operation(end) == "end"
}

func isSwitchedOn(suspend *ir.Instruction) bool {
	next := suspend.Next()
	return next.Opcode() == ir.OpSwitch && suspend.HasOneUse() && next.Condition() == suspend.AsValue()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// retarget makes a call that takes a handle call one of the frame's functions.
func retarget(call *ir.Instruction, part *ir.Value) {
	call.SetCallee(part)
	call.SetCallConv(ir.CallConvFast)
}

// lowerAwait calls the wrapper that the front end made for await_suspend. If that returns another
// coroutine, it is resumed: that is a symmetric transfer.
func (c *coroutine) lowerAwait(await *ir.Instruction, transfers bool) {
	b, result := &c.B, await.Type()
	if transfers {
		result = ir.Ptr
	}
	signature, args := ir.FunctionType(result, ir.Ptr, ir.Ptr), []*ir.Value{await.Arg(0), await.Arg(1)}
	var call *ir.Value
	if await.Opcode() == ir.OpInvoke {
		normal := c.SplitEdge(await.Block(), 0)
		b.SetInsertBefore(await)
		call = b.Invoke(signature, await.Arg(2), normal, await.Successor(1), args...)
		b.SetInsertBefore(normal.First())
	} else {
		call = b.CallIndirect(signature, await.Arg(2), args...)
	}
	call.AsInstruction().SetAttributes(ir.NewAttributeList(await.Attributes().Fn(), nil))
	if transfers {
		resume := b.CallIndirect(partType(), b.Load(ir.Ptr, call), call).AsInstruction()
		resume.SetCallConv(ir.CallConvFast)
		c.transfers = append(c.transfers, resume)
	}
	edit.Replace(await, call)
	c.EdgesChanged()
}

// noopFrame returns the frame of a coroutine that does nothing when it is resumed or destroyed.
func (l *lowering) noopFrame() *ir.Value {
	if l.noop == nil {
		f := l.module.AddFunction("coroutine.noop", partType())
		f.Linkage, f.CallConv = ir.LinkageInternal, ir.CallConvFast
		ir.NewBuilder(f.NewBody().AddBlock("")).Ret(nil)
		frame := l.module.AddVariable("coroutine.noop.frame", ir.ConstAggregate(ir.StructType(ir.Ptr, ir.Ptr), f.AsValue(), f.AsValue()))
		frame.Linkage, frame.Immutable, l.noop = ir.LinkagePrivate, true, frame.AsValue()
	}
	return l.noop
}
