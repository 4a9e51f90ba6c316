package abi

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// reserveStackGuard protects at least the functions that LLVM would, and ranks their slots.
func (s *Slots) reserveStackGuard() {
	attributes := s.sel.Body.Function().Attributes
	needed, strong := attributes.Has(ir.AttrStackProtectReq), attributes.Has(ir.AttrStackProtectStrong)
	if !needed && !strong && !attributes.Has(ir.AttrStackProtect) || attributes.Has(ir.AttrNaked) {
		return
	}
	for inst := range s.sel.Body.Instructions() {
		if inst.Opcode() != ir.OpAlloca || !inst.HasUses() {
			continue
		}
		exposure := s.exposureOf(inst)
		needed = needed || exposure > mir.AddressTaken || inst.SourceType().IsAggregate() || strong && exposure == mir.AddressTaken
		if slot, ok := s.byValue[inst.ID()].Get(); ok {
			s.sel.Func.Frame.Slots[slot].Exposure = exposure
		}
	}
	if needed {
		s.guard = table.Some(s.sel.Func.Frame.NewSlot(mir.Slot{Kind: mir.GuardSlot, Size: WordSize, Align: WordSize}))
	}
}

func (s *Slots) exposureOf(alloca *ir.Instruction) mir.Exposure {
	size := s.largestArray(alloca.SourceType())
	if count, isConstant := alloca.Operand(0).UintValue(); !isConstant {
		return mir.LargeArray
	} else if count != 1 {
		size, _ = s.staticSize(alloca)
		size = max(size, 1)
	}
	const usualLimit = 8
	stated, _ := s.sel.Body.Function().Attributes.Fn().Lookup("stack-protector-buffer-size")
	limit, err := strconv.ParseInt(stated, 10, 64)
	if err != nil {
		limit = usualLimit
	}
	switch {
	case size > 0 && size >= limit:
		return mir.LargeArray
	case size > 0:
		return mir.SmallArray
	case addressEscapes(alloca):
		return mir.AddressTaken
	}
	return mir.Unexposed
}

// largestArray returns the size of the largest array within t, or zero. It looks at a bounded number of
// fields, since nested structs can share types, and takes what lies beyond those for an array.
func (s *Slots) largestArray(t *ir.Type) (size int64) {
	const maxFields = 1024
	pending := append(make([]*ir.Type, 0, 16), t)
	for seen := 0; len(pending) > 0; seen++ {
		next := pending[len(pending)-1]
		switch pending = pending[:len(pending)-1]; {
		case seen+len(pending) > maxFields:
			return s.sel.Layout.AllocSize(t)
		case next.Kind() == ir.TypeArray:
			size = max(size, s.sel.Layout.AllocSize(next))
		case next.IsStruct():
			pending = append(pending, next.Fields()...)
		}
	}
	return size
}

func addressEscapes(alloca *ir.Instruction) bool {
	for use := range alloca.Uses() {
		user := use.User().AsInstruction()
		accesses := user.Opcode() == ir.OpLoad || user.Opcode() == ir.OpStore && use.Index() == 1
		if id := user.Intrinsic(); !accesses && id != ir.IntrinsicLifetimeStart && id != ir.IntrinsicLifetimeEnd {
			return true
		}
	}
	return false
}

// protector emits the code that fills the guard's slot and checks it, if the function has one.
type protector struct {
	sel     *isel.Selector
	target  Target
	slots   *Slots
	library *Library
}

func (g *protector) set() {
	if slot, ok := g.slots.guard.Get(); ok {
		g.target.Store(mir.StartOf(slot), mc.I64, isel.Register(g.target.LoadGuard(), mc.I64))
	}
}

// check tests the guard, and continues in a new block if it is intact. The Root must be a terminator.
func (g *protector) check() {
	slot, ok := g.slots.guard.Get()
	if !ok {
		return
	}
	const smashProbability = 1.0 / (1 << 20)
	smashed, intact := isel.Exit{Inner: g.sel.NewBlock()}, isel.Exit{Inner: g.sel.NewBlock()}
	g.target.CheckGuard(mir.StartOf(slot), smashed, intact, smashProbability)
	g.sel.StartBlock(smashed.Inner)
	if g.sel.Linkage.System == linkage.MSVC {
		g.library.Call("__report_gsfailure", g.target.Load(mir.StartOf(slot), mc.I64))
	} else {
		g.library.Call("__stack_chk_fail")
	}
	g.sel.EmitRaw(mir.OpUnreachable, mir.Terminator)
	g.sel.StartBlock(intact.Inner)
}

// throws reports whether a call can leave only by unwinding, as __cxa_throw does. The unwinder reads the
// return address, so the guard is checked first.
func throws(call *ir.Instruction) bool {
	return call.HasFnAttr(ir.AttrNoReturn) && !call.HasFnAttr(ir.AttrNoUnwind) &&
		call.Intrinsic() == ir.NotIntrinsic && call.Callee().Kind() != ir.KindInlineAsm
}

// unreachable selects that terminator. If the call before it needs the guard checked first, it emits the call too,
// since only a terminator can add blocks.
func (l *Lowerer) unreachable(inst *ir.Instruction) {
	if call := inst.Prev(); l.Slots.guard.IsSome() && call != nil && call.Opcode() == ir.OpCall && throws(call) {
		l.SetOrigin(call)
		l.protector.check()
		op, operands := l.caller.prepare(call)
		l.transfer.emit(op, mir.Call|l.caller.tracking(call), operands)
		l.caller.made = call
	}
	// The JIT turns a trap into an error. Falling through into the next function could do anything to the process.
	if image := l.Function.Module.Output.Image; image != nil && !image.Executable {
		l.target.Trap()
	}
	l.EmitRaw(mir.OpUnreachable, mir.Terminator)
}
