// Package emit turns an allocated x86-64 function into machine code or assembly text.
//
// It needs a unit in every register operand, and no flags alive from one block to the next. It
// improves the instructions now that their registers are known, lays out the frame and the blocks, and
// then makes one stream of labels, mc.Insts and call-frame rules. The encoder, the printer and any
// Listener all take that same stream, though the encoder alone has a short cut (direct.go). It changes the
// function as it goes.
package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// Processor says what the function may use.
type Processor struct {
	// Extension, if not nil, is what the Set has beyond the built-in instructions. Emulator, if not nil, replaces those.
	Extension *extension.Extension
	Emulator  Emulator
	// AVX and AVX2 say that the function may use those extensions.
	AVX, AVX2 bool
	// Dialect is the syntax of text.
	Dialect mc.Dialect
}

// Emitter emits one function after another, and keeps its memory between them.
type Emitter struct {
	stream.Stream
	Processor

	frame    frame
	improver improver
	upper    upperHalves
	// masks and upperVectors are the units that the function gives to the registers of AVX-512.
	masks, upperVectors mir.UnitSet
	// inst is the instruction being built.
	inst mc.Inst
	// direct says that only the encoder takes the stream.
	direct bool

	printer syntax.Printer
	inliner inliner
	forms   plainForms
}

var x86 = stream.Machine{Branches: &psabi.Branches, StackPointer: isa.RSP, EntryDepth: wordSize, LoopAlign: 16, TightLoopAlign: 32, Comment: "#"}

// Emit emits f, whose graph is g, into out.
func (e *Emitter) Emit(f *mir.Func, g *mir.Graph, options *stream.Options, processor Processor, out *object.Function) error {
	e.Begin(hooks{e}, &x86, f, g, options, out)
	e.Processor, e.direct = processor, !e.Text && e.Listener == nil
	if e.printer.Symbol == nil {
		e.printer.Symbol, e.printer.Label = e.AppendSymbol, e.AppendLabel
	}
	e.printer.Dialect = e.Dialect
	e.forms.use(e.Set)
	e.findRegisters()
	e.improver.begin(f, g, &e.forms)
	if e.Extension != nil {
		e.reserveCopySlot()
	}
	if !e.Debuggable {
		e.improver.run()
	}
	e.upper.analyse(&e.Stream, e.AVX)
	if err := e.planFrame(); err != nil {
		return err
	}
	return e.Run(e.frameShape())
}

// hooks implements stream.Target.
type hooks struct{ e *Emitter }

func (h hooks) Entry()                                    { h.e.enter() }
func (h hooks) Prologue(n layout.NodeID)                  { h.e.prologue(h.e.keepsFlags(n)) }
func (h hooks) Epilogue(n layout.NodeID)                  { h.e.epilogue(0, h.e.keepsFlags(n)) }
func (h hooks) Jump(target mc.LabelID)                    { h.e.branch(always, target) }
func (h hooks) Landing()                                  { h.e.put(isa.ENDBR64) }
func (h hooks) Trap()                                     { h.e.put(isa.TRAP) }
func (h hooks) DescribeFrame()                            { h.e.describeSaves() }
func (h hooks) DwarfNumber(unit mir.Unit) unwind.Register { return h.e.dwarfNumber(unit) }

func (h hooks) Instructions(n, next layout.NodeID) {
	e := h.e
	e.upper.enter(n)
	e.insts(e.Layout.Nodes[n].Insts, next)
}

// Printer returns what prints the instructions of the latest function that was emitted as text.
func (e *Emitter) Printer() *syntax.Printer { return &e.printer }

// keepsFlags reports whether the code after a straight node may read the flags from before it.
func (e *Emitter) keepsFlags(n layout.NodeID) bool {
	after := e.Layout.Successor(n)
	if b, ok := e.Layout.BlockOf(after); ok {
		return e.improver.flagsIn[b]
	}
	// This is a shared tail, which may have started anywhere in its blocks.
	for _, inst := range e.Func.InstsIn(e.Layout.Nodes[after].Insts) {
		if e.improver.readsFlags(&inst) || e.improver.writesFlags(&inst) {
			return e.improver.readsFlags(&inst)
		}
	}
	return e.Layout.Nodes[after].Straight && e.keepsFlags(after)
}

// insts emits a node's instructions.
func (e *Emitter) insts(span mir.Span, next layout.NodeID) {
	insts := e.Func.InstsIn(span)
	for i := range insts {
		inst := &insts[i]
		operands := e.Func.OperandsOf(inst)
		if e.Origin = inst.Origin; e.direct && inst.Flags&^(mir.Commutable|mir.NoFold) == 0 {
			if inst.Op >= mc.FirstTargetOpcode {
				if form := e.forms.of(inst.Op); form.final && e.putDirect(form, operands) {
					continue
				}
			} else if inst.Op == mir.OpNop || len(operands) == 2 && e.putMove(inst.Op, operands) {
				continue
			}
		}
		if inst.Flags&(mir.Call|mir.Exit) != 0 {
			e.transfer(inst, operands)
			continue
		}
		if e.upper.used && !e.upper.dirty {
			e.upper.dirty = e.upper.hasWideOperand(operands, mir.KindDef) || e.upper.hasWideOperand(operands, mir.KindUse)
		}
		switch {
		case inst.Op == isa.JCC_1 && insts[i+1].Op == mir.OpJump:
			e.twoWay(operands, edgeOf(e.Func.OperandsOf(&insts[i+1])), next)
			return
		case inst.Op == isa.JCC_1:
			e.branch(machine.Cond(operands[1].Value), mc.LabelID(e.Layout.Target(edgeOf(operands))))
		case inst.Op == mir.OpJump:
			e.JumpUnlessNext(e.Layout.Target(edgeOf(operands)), next)
		default:
			e.expand(inst, operands)
		}
	}
}

func edgeOf(branch []mir.Operand) mir.EdgeID { return mir.EdgeID(branch[0].Value) }

// transfer emits a call, a return or a tail call.
func (e *Emitter) transfer(inst *mir.Inst, operands []mir.Operand) {
	if e.Func.Frame.Wiped != 0 && (inst.Op == isa.RET64 || inst.Op == isa.RETI64) {
		e.wipe(e.WipedAt(operands))
	}
	if inst.Flags&mir.Exit != 0 && e.Func.Frame.DescribedByTable {
		e.exitForTable(inst, operands)
		return
	}
	if inst.Flags&mir.Exit != 0 && e.Framed {
		e.epilogue(mir.Units(machine.RCX)&^e.Func.CalleeSaved&^e.Func.Frame.Wiped&^mir.Touched(e.Set, operands), false)
	}
	shift := stream.StackShift(operands)
	if inst.Flags&mir.Exit != 0 {
		e.moveStack(int64(e.Func.Frame.Headroom)+shift, wordSize)
	}
	if e.upper.dirty && e.upper.mayClear(inst, operands) {
		e.put(isa.VZEROUPPER)
		e.upper.dirty = false
	}
	// A callee that preserves no register clobbers the frame pointer too.
	rescue := e.Func.Frame.CallsClobberAll && e.frame.pointer && inst.Op >= mc.FirstTargetOpcode && e.Func.WrittenBy(operands).Has(machine.RBP)
	kept := location{isa.RSP, int64(e.Func.Frame.OutgoingSize) - wordSize}
	if rescue {
		e.store(kept, machine.RBP, mc.I64)
	}
	if inst.Flags&mir.Exit == 0 {
		e.BeginCall(inst)
		e.expand(inst, operands)
		if e.EndCall(); e.Func.Frame.DescribedByTable && len(e.Out.CallSites) > 0 {
			e.put(isa.NOOP) // so that the return address is not that of an epilogue
		}
	} else {
		e.expand(inst, operands)
	}
	e.upper.dirty = e.upper.dirty || e.upper.used && e.upper.hasWideOperand(operands, mir.KindDef)
	if e.BranchProtection && e.Func.Frame.ReturnsTwice && inst.Flags&mir.Exit == 0 {
		e.put(isa.ENDBR64)
	}
	if depth := e.frame.pushDepth + e.frame.size; shift != 0 && inst.Flags&mir.Exit == 0 {
		e.StackAt(depth - shift)
		e.moveStack(-shift, depth)
	}
	if rescue {
		e.load(machine.RBP, kept, mc.I64)
	}
}

// twoWay emits a conditional branch and the jump after it.
func (e *Emitter) twoWay(branch []mir.Operand, jump mir.EdgeID, next layout.NodeID) {
	cond := machine.Cond(branch[1].Value)
	taken, other, inverted := e.TwoWay(edgeOf(branch), jump, next)
	if inverted {
		cond = cond.Not()
	}
	if taken != other {
		e.branch(cond, mc.LabelID(taken))
	}
	e.JumpUnlessNext(other, next)
}
