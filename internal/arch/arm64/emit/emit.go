// Package emit turns an allocated AArch64 function into machine code or assembly text.
//
// It needs a unit in every register operand. It plans the frame, folds additions into addresses, and expands
// whatever takes more than one instruction, with x16 and x17 as scratch registers. Every instruction is first
// made into its word. Text and a Listener get what that word decodes to, so all outputs agree.
package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	shared "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// Options says how to emit one function.
type Options struct {
	shared.Options
	// Signing says which functions sign their return address.
	Signing Signing
	// CallLanding marks the entry as a place for indirect calls.
	CallLanding bool
	// Extended says that the function may use more than the base instruction set, which an assembler must be told.
	Extended bool
}

// Signing is a choice of functions that sign their return address.
type Signing uint8

// The choices.
const (
	SignNone Signing = iota
	SignIfSaved
	SignAll
)

// Emitter emits one function after another, and keeps its memory between them.
type Emitter struct {
	shared.Stream
	// RecordOnTop asks for the order of saved registers that Apple's compact unwind words can describe.
	RecordOnTop           bool
	signing               Signing
	callLanding, extended bool
	frame                 frame
	// signed says that the unwind rules so far take the return address to be signed.
	signed bool
	// direct says that nothing but the bytes is wanted.
	direct bool
	// dataType is the type of what the instruction being emitted moves, for those that have none of their own.
	dataType mc.Type
	inst     mc.Inst
	printer  syntax.Printer
	inliner  inliner
}

var facts = shared.Machine{Branches: &psabi.Branches, StackPointer: isa.SP, LoopAlign: 4, TightLoopAlign: 4, Comment: "//"}

// Run emits f, whose graph is g, into out.
func (e *Emitter) Run(f *mir.Func, g *mir.Graph, options *Options, out *object.Function) error {
	e.Begin(hooks{e}, &facts, f, g, &options.Options, out)
	e.signing, e.callLanding, e.extended = options.Signing, options.CallLanding, options.Extended
	e.direct, e.signed = !e.Text && e.Listener == nil, false
	if e.Text && e.printer.Symbol == nil {
		e.printer.Symbol, e.printer.Label = e.AppendSymbol, e.AppendLabel
	}
	planned, err := e.planFrame()
	if err != nil {
		return err
	}
	if !e.Debuggable {
		e.improve()
	}
	return e.Stream.Run(planned)
}

// Printer returns what prints the instructions of the latest function that was emitted as text.
func (e *Emitter) Printer() *syntax.Printer { return &e.printer }

// hooks implements the shared emitter's Target.
type hooks struct{ *Emitter }

func (h hooks) Entry() {
	if h.Text && h.extended {
		h.Out.Code = append(h.Out.Code, "\t.arch\tarmv8.6-a+crypto+sha3+sm4+fp16+fp16fml+rng\n"...)
	}
	// An instruction that signs the return address is a landing too.
	if h.callLanding && !h.frame.signs {
		h.put(isa.BTIc)
	}
}

func (h hooks) Prologue(layout.NodeID) { h.prologue() }
func (h hooks) Epilogue(layout.NodeID) { h.epilogue() }
func (h hooks) Landing()               { h.put(isa.BTIj) }
func (h hooks) Trap()                  { h.put(isa.BRK, 1) }
func (h hooks) DescribeFrame()         { h.describeFrame() }
func (h hooks) Jump(target mc.LabelID) { h.branch(isa.B, target) }

func (hooks) DwarfNumber(unit mir.Unit) unwind.Register {
	const firstVector = 64
	if unit >= machine.V0 {
		return unwind.Register(unit - machine.V0 + firstVector)
	}
	return unwind.Register(unit)
}

func (h hooks) Instructions(n, next layout.NodeID) {
	e := h.Emitter
	insts := e.Func.InstsIn(e.Layout.Nodes[n].Insts)
	for i := range insts {
		inst := &insts[i]
		if inst.Op == mir.OpNop {
			continue
		}
		operands := e.Func.OperandsOf(inst)
		if e.Origin = inst.Origin; !e.direct {
			e.noteDataType(inst, operands)
		}
		switch {
		case inst.Flags&(mir.Call|mir.Terminator) == 0:
			e.expand(inst, operands)
		case inst.Flags&mir.Exit != 0:
			e.exit(inst, operands)
		case inst.Flags&mir.Call != 0:
			e.call(inst, operands)
		case inst.Op == mir.OpJump:
			e.JumpUnlessNext(e.Layout.Target(mir.EdgeID(operands[0].Value)), next)
		case inst.Op >= mc.FirstTargetOpcode && operands[0].Kind == mir.KindEdge:
			e.twoWay(inst.Op, operands, mir.EdgeID(e.Func.OperandsOf(&insts[i+1])[0].Value), next)
			return
		default:
			e.expand(inst, operands)
		}
	}
}

func (e *Emitter) noteDataType(inst *mir.Inst, operands []mir.Operand) {
	for i := 0; i < len(operands) && i < 2 && inst.Type == 0; i++ {
		if operands[i].IsReg() {
			e.dataType = e.TypeOf(&operands[i])
			return
		}
	}
	e.dataType = inst.Type
}

// twoWay emits a conditional branch and the jump after it.
func (e *Emitter) twoWay(op mc.Opcode, operands []mir.Operand, jump mir.EdgeID, next layout.NodeID) {
	taken, other, inverted := e.TwoWay(mir.EdgeID(operands[0].Value), jump, next)
	if taken != other {
		tested := [2]int64{e.valueOf(&operands[1])}
		if len(operands) > 2 {
			tested[1] = int64(operands[2].Value)
		}
		if inverted && op == isa.BCC {
			tested[0] ^= 1
		} else if inverted {
			op = opposite(op)
		}
		e.branch(op, mc.LabelID(taken), tested[:len(operands)-1]...)
	}
	e.JumpUnlessNext(other, next)
}

func opposite(op mc.Opcode) mc.Opcode {
	for _, pair := range [...][2]mc.Opcode{{isa.CBZW, isa.CBNZW}, {isa.CBZX, isa.CBNZX}, {isa.TBZW, isa.TBNZW}, {isa.TBZX, isa.TBNZX}} {
		if op == pair[0] || op == pair[1] {
			return pair[0] + pair[1] - op
		}
	}
	panic(isa.Set.Name(op) + " is not a conditional branch")
}

// branch emits a branch within the function, which tests those operands.
func (e *Emitter) branch(op mc.Opcode, target mc.LabelID, tested ...int64) {
	var values [3]int64
	b := relax.Branch{Code: e.encode(op, values[:1+copy(values[1:], tested)]), Form: psabi.JumpForm}
	switch {
	case op == isa.BCC:
		b.Form = psabi.ConditionalForm
	case len(tested) == 1:
		b.Form = psabi.CompareForm
	case len(tested) == 2:
		b.Form = psabi.TestForm
	}
	if e.Text && b.Form != psabi.JumpForm && e.mayBeFar(b.Form) {
		// Assemblers do not lengthen branches.
		over := e.NewLabel()
		if op == isa.BCC {
			b.Code ^= 1
		} else {
			op, b.Code = opposite(op), b.Code^1<<24
		}
		e.showBranch(op, b, over)
		e.branch(isa.B, target)
		e.Label(over)
		return
	}
	e.showBranch(op, b, target)
}

// mayBeFar reports whether the function may be longer than a form of branch reaches.
func (e *Emitter) mayBeFar(form uint8) bool {
	// This allows for the longest expansion of each instruction, and for the copies that layout makes.
	const mostBytes = 24
	size := mostBytes * len(e.Func.Insts)
	for i := range e.Func.Asms {
		size += len(e.Func.Asms[i].Text)
	}
	return size > int(psabi.Branches.Forms[form].Most)
}

func (e *Emitter) showBranch(op mc.Opcode, b relax.Branch, target mc.LabelID) {
	if e.AddBranch(b, target) {
		e.decodeAs(op, b.Code)
		*e.inst.Operand(0) = mc.LabelOp(target)
		e.show()
	}
}

func (e *Emitter) call(inst *mir.Inst, operands []mir.Operand) {
	e.BeginCall(inst)
	if inst.Op == isa.BLR && operands[0].Kind == mir.KindRef {
		e.loadSymbol(isa.LDRXui, machine.Scratch, &operands[0])
		e.put(isa.BLR, reg(machine.Scratch))
	} else {
		e.expand(inst, operands)
	}
	e.EndCall()
	if e.BranchProtection && e.Func.Frame.ReturnsTwice {
		e.put(isa.BTIj)
	}
	if popped := shared.StackShift(operands); popped != 0 && inst.Op >= mc.FirstTargetOpcode {
		e.StackAt(e.frame.depth() - popped)
		e.moveStack(-popped, e.frame.depth())
	}
}

// exit emits a return or a tail call.
func (e *Emitter) exit(inst *mir.Inst, operands []mir.Operand) {
	if e.Framed {
		e.epilogue()
	}
	shift := shared.StackShift(operands)
	e.moveStack(int64(e.Func.Frame.Headroom)+shift, -shift)
	switch {
	case inst.Op != isa.BR:
		e.translate(inst.Op, operands)
		return
	case operands[0].Kind == mir.KindRef:
		e.loadSymbol(isa.LDRXui, machine.Scratch, &operands[0])
	case e.BranchProtection: // a function's landing accepts a jump only through x16 or x17
		e.put(isa.MOVXrr, reg(machine.Scratch), reg(operands[0].Unit))
	default:
		e.translate(inst.Op, operands)
		return
	}
	e.put(isa.BR, reg(machine.Scratch))
}
