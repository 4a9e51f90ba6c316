// Package shadowstack lowers gc "shadow-stack", which lets a garbage collector find the roots of each active call.
//
// A function that has roots pushes a record on a list when it starts, and pops it however it leaves. The list and
// its records are those of LLVM:
//
//	llvm_gc_root_chain   points to the newest record
//	record               { ptr older, ptr map, the roots }
//	map                  { i32 roots, i32 described, [described x ptr] }
//
// The roots that llvm.gcroot was given a description for come first. It needs valid, resident bodies.
// It leaves no function with that collector, and no call of llvm.gcroot, llvm.gcread or llvm.gcwrite in one.
package shadowstack

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

const chainName = "llvm_gc_root_chain"

// Concerns reports whether f uses the shadow stack.
func Concerns(f *ir.Function) bool { return f.GC == "shadow-stack" }

type root struct {
	alloca      *ir.Instruction
	description *ir.Value
}

type lowering struct {
	edit.Function
	module *ir.Module
	chain  *ir.Value
}

// Lower lowers every function of m that uses the shadow stack.
func Lower(m *ir.Module) error {
	l := &lowering{module: m}
	for _, f := range m.Functions() {
		if !Concerns(f) {
			continue
		}
		if f.GC = ""; f.Body() == nil {
			continue
		}
		if err := l.defineChain(); err != nil {
			return err
		}
		l.Begin(f.Body())
		roots, err := l.lowerIntrinsics()
		if err != nil {
			return err
		} else if len(roots) > 0 {
			l.popOnExit(l.push(roots))
		}
	}
	return nil
}

// defineChain lets each module define the list, so that the collector need not.
func (l *lowering) defineChain() error {
	g := l.module.Lookup(chainName)
	if g == nil {
		v := ir.NewVariable(chainName, ir.Ptr)
		l.module.Add(&v.Global)
		g = &v.Global
	}
	if g.AsVariable() == nil || g.ValueType != ir.Ptr {
		return g.Errorf("the shadow stack needs this to be a variable of type ptr")
	}
	if g.IsDeclaration() && g.Linkage == ir.LinkageExternal && !g.IsThreadLocal() {
		g.AsVariable().SetInitializer(ir.Zero(ir.Ptr))
		g.Linkage = ir.LinkageLinkOnce
	}
	l.chain = g.AsValue()
	return nil
}

// chainAddress allows for a program with threads, which declares the list thread-local.
func (l *lowering) chainAddress() *ir.Value {
	if l.chain.AsGlobal().IsThreadLocal() {
		return l.B.Intrinsic(ir.IntrinsicThreadLocalAddress, l.chain)
	}
	return l.chain
}

func (l *lowering) lowerIntrinsics() (roots []root, err error) {
	isRoot := map[*ir.Instruction]bool{}
	for call := range l.Body.Instructions() {
		if call.Intrinsic() != ir.IntrinsicOther {
			continue
		}
		name, want := call.Callee().Name(), ir.FunctionType(ir.Void, ir.Ptr, ir.Ptr)
		switch name {
		case "llvm.gcroot":
		case "llvm.gcread":
			want = ir.FunctionType(ir.Ptr, ir.Ptr, ir.Ptr)
		case "llvm.gcwrite":
			want = ir.FunctionType(ir.Void, ir.Ptr, ir.Ptr, ir.Ptr)
		default:
			continue
		}
		if call.FunctionType() != want || call.Opcode() != ir.OpCall {
			return nil, call.Errorf("%s must be called, with the type %s", name, want)
		}
		switch l.B.SetInsertBefore(call); name {
		case "llvm.gcread":
			call.ReplaceAllUsesWith(l.B.Load(ir.Ptr, call.Arg(1)))
		case "llvm.gcwrite":
			l.B.Store(call.Arg(0), call.Arg(2))
		default:
			alloca := call.Arg(0).StripPointerCasts().AsInstruction()
			if !isSingle(alloca) || !call.Arg(1).IsConstant() {
				return nil, call.Errorf("llvm.gcroot needs an alloca of one value, and a constant")
			} else if !isRoot[alloca] {
				isRoot[alloca], roots = true, append(roots, root{alloca, call.Arg(1)})
			}
		}
		call.Erase()
	}
	return roots, nil
}

func isSingle(alloca *ir.Instruction) bool {
	if alloca == nil || alloca.Opcode() != ir.OpAlloca {
		return false
	}
	count, _ := alloca.Operand(0).IntValue()
	return count == 1
}

// push makes the function's record, with every root null, and returns the record that was the newest.
func (l *lowering) push(roots []root) (older *ir.Value) {
	isPlain := func(r root) bool { return r.description.IsZero() }
	described := slices.DeleteFunc(slices.Clone(roots), isPlain)
	roots = append(slices.Clip(described), slices.DeleteFunc(roots, func(r root) bool { return !isPlain(r) })...)
	fields := []*ir.Type{ir.Ptr, ir.Ptr}
	for _, r := range roots {
		fields = append(fields, r.alloca.SourceType())
	}
	b, t := &l.B, ir.StructType(fields...)
	record := l.Alloca(t, l.Layout.Align(t))
	b.SetInsertAfter(record)
	b.Store(l.frameMap(len(roots), described), b.StructGEP(t, record.AsValue(), 1))
	for i, r := range roots {
		slot := b.StructGEP(t, record.AsValue(), 2+i)
		b.Store(ir.Zero(r.alloca.SourceType()), slot)
		r.alloca.ReplaceAllUsesWith(slot)
	}
	older = b.Load(ir.Ptr, l.chainAddress())
	b.Store(older, record.AsValue())
	b.Store(record.AsValue(), l.chainAddress())
	for _, r := range roots {
		r.alloca.Erase()
	}
	for inst := range l.Body.Instructions() {
		// The collector reads a root for as long as the record is on the list, whatever its lifetime was said to be.
		if id := inst.Intrinsic(); (id == ir.IntrinsicLifetimeStart || id == ir.IntrinsicLifetimeEnd) && inst.Arg(0).UnderlyingObject() == record.AsValue() {
			inst.Erase()
		}
	}
	return older
}

func (l *lowering) frameMap(roots int, described []root) *ir.Value {
	descriptions := make([]*ir.Value, len(described))
	for i, r := range described {
		descriptions[i] = r.description
	}
	list := ir.ConstAggregate(ir.ArrayType(len(described), ir.Ptr), descriptions...)
	v := l.module.AddVariable("__gc_"+l.Body.Function().Name(), ir.ConstAggregate(ir.StructType(ir.I32, ir.I32, list.Type()),
		ir.ConstInt(ir.I32, int64(roots)), ir.ConstInt(ir.I32, int64(len(described))), list))
	v.Linkage, v.Immutable = ir.LinkageInternal, true
	return v.AsValue()
}

func (l *lowering) popOnExit(older *ir.Value) {
	pop := func(before *ir.Instruction) {
		l.B.SetInsertBefore(before)
		l.B.Store(older, l.chainAddress())
	}
	f := l.Body.Function()
	var throwing []*ir.Instruction
	for inst := range l.Body.Instructions() {
		switch op := inst.Opcode(); {
		case op == ir.OpCall && inst.TailKind() == ir.MustTail, op == ir.OpResume:
			pop(inst)
		case op == ir.OpRet && !followsMustTail(inst):
			pop(inst)
		case op == ir.OpLandingPad:
			inst.SetFlags(ir.FlagCleanup) // or an exception that no clause matches would pass it by
		case op == ir.OpCall && inst.Intrinsic() == ir.NotIntrinsic:
			if inst.TailKind() == ir.Tail { // the callee can now reach this frame
				inst.SetTailKind(ir.TailNone)
			}
			if inst.MayThrow() && inst.Callee().AsInlineAsm() == nil && !f.Attributes.Has(ir.AttrNoUnwind) {
				throwing = append(throwing, inst)
			}
		}
	}
	if len(throwing) == 0 {
		return
	}
	cleanup := l.Body.AddBlock("")
	pop(l.fillCleanup(cleanup))
	// From the last, so that no instruction moves to a new block more than once.
	for _, call := range slices.Backward(throwing) {
		block := call.Block()
		rest := block.SplitBefore(call.Next())
		block.Last().Erase()
		l.Recast(call, ir.OpInvoke, rest.AsValue(), cleanup.AsValue())
	}
}

func followsMustTail(ret *ir.Instruction) bool {
	inst := ret.Prev()
	if inst != nil && inst.Opcode() == ir.OpBitCast {
		inst = inst.Prev()
	}
	return inst != nil && inst.Opcode() == ir.OpCall && inst.TailKind() == ir.MustTail
}

// fillCleanup makes a landing pad that goes on unwinding, and returns the instruction that does so.
//
// A function with no personality of its own refers to the unwinder weakly. A program that has no unwinder throws nothing,
// and must still link.
func (l *lowering) fillCleanup(block *ir.Block) *ir.Instruction {
	b, f := &l.B, l.Body.Function()
	b.SetInsertAtEnd(block)
	pad := b.LandingPad(ir.StructType(ir.Ptr, ir.I32), true)
	if f.Personality() != nil {
		for _, other := range l.Body.Blocks() {
			if other.IsLandingPad() && other != block { // all in a function have one type
				pad.AsInstruction().SetType(other.FirstNonPhi().Type())
			}
		}
		return b.Resume(pad)
	}
	f.SetPersonality(l.weak("__gcc_personality_v0", ir.VariadicFunctionType(ir.I32)))
	resume := ir.FunctionType(ir.Void, ir.Ptr)
	call := b.CallIndirect(resume, l.weak("_Unwind_Resume", resume), b.ExtractValue(pad, 0))
	b.Unreachable()
	return call.AsInstruction()
}

func (l *lowering) weak(name string, signature *ir.Type) *ir.Value {
	if l.module.Lookup(name) == nil {
		l.module.AddFunction(name, signature).Linkage = ir.LinkageExternWeak
	}
	return l.module.Lookup(name).AsValue()
}
