package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// prologue sets up the frame. With keepFlags, the frame must need no probes and no realignment.
func (e *Emitter) prologue(keepFlags bool) {
	fr := &e.frame
	e.Origin = 0
	e.moveStack(wordSize-fr.roomDepth, fr.roomDepth)
	if fr.pointer {
		e.push(machine.RBP, fr.pointerDepth)
		e.put(isa.MOV64rr, pointer(isa.RBP), pointer(isa.RSP))
		e.DefineCFA(isa.RBP, fr.pointerDepth)
	}
	for unit, depth := range fr.pushes {
		e.push(unit, depth)
	}
	switch {
	case e.mustProbe() && e.Func.Frame.ProbeRoutine != "" && e.growByRoutine():
	case e.mustProbe():
		e.growWithProbes()
	case fr.size == wordSize:
		e.put(isa.PUSH64r, pointer(isa.RAX))
	case fr.size > 0 && keepFlags:
		e.put(isa.LEA64r, pointer(isa.RSP), address(isa.RSP, -fr.size))
	case fr.size > 0:
		e.lower(isa.RSP, fr.size)
	}
	e.StackAt(fr.pushDepth + fr.size)
	if !e.mustProbe() {
		e.alignDown(isa.RSP, fr.realign)
	}
	for unit, depth := range fr.savedVectors {
		e.store(fr.at(depth), unit, fr.vectorType)
		e.SavedAt(unit, depth)
	}
	if e.Framed = true; e.Func.Frame.DescribedByTable {
		e.AddEvent(unwind.Event{Op: unwind.EndPrologue})
	}
}

func (e *Emitter) push(unit mir.Unit, depth int64) {
	e.put(isa.PUSH64r, pointer(e.reg64(unit)))
	e.StackAt(depth)
	e.SavedAt(unit, depth)
}

func (e *Emitter) lower(reg mc.Reg, bytes int64) { e.putImm(isa.SUB64ri8, isa.SUB64ri32, reg, bytes) }

func (e *Emitter) alignDown(reg mc.Reg, align uint32) {
	if align != 0 {
		e.putImm(isa.AND64ri8, isa.AND64ri32, reg, -int64(align))
	}
}

// moveStack raises the stack pointer by some bytes, to depth, and leaves the flags alone.
func (e *Emitter) moveStack(bytes, depth int64) {
	if bytes != 0 {
		e.put(isa.LEA64r, pointer(isa.RSP), address(isa.RSP, bytes))
		e.StackAt(depth)
	}
}

// epilogue takes the frame down, but for its headroom. It may overwrite the units in free.
func (e *Emitter) epilogue(free mir.UnitSet, keepFlags bool) {
	fr := &e.frame
	for unit, depth := range fr.savedVectors {
		e.load(unit, fr.at(depth), fr.vectorType)
		e.Restored(unit)
	}
	switch moved := e.Func.Frame.Dynamic || fr.realign != 0; {
	case fr.pointer && fr.pushed == 0 && (moved || fr.size > 0):
		e.put(isa.MOV64rr, pointer(isa.RSP), pointer(isa.RBP))
	case moved:
		e.put(isa.LEA64r, pointer(isa.RSP), fr.at(fr.pushDepth).holding(0))
	case fr.size == wordSize && free.Has(machine.RCX):
		e.put(isa.POP64r, pointer(isa.RCX))
	case fr.size > 0 && keepFlags:
		e.put(isa.LEA64r, pointer(isa.RSP), address(isa.RSP, fr.size))
	case fr.size > 0:
		e.putImm(isa.ADD64ri8, isa.ADD64ri32, isa.RSP, fr.size)
	}
	depth := fr.pushDepth
	e.StackAt(depth)
	for unit := range mir.Each(fr.pushed) {
		depth -= wordSize
		e.pop(unit, depth)
	}
	if fr.pointer {
		e.pop(machine.RBP, fr.roomDepth)
	}
	if e.Framed = false; e.PoisonStack {
		e.poison(fr.roomDepth-fr.pushDepth, e.Func.Frame.Size+wordSize-fr.pushDepth)
	}
}

// poison overwrites some bytes of freed stack, from top down. That is an offset from the stack pointer.
func (e *Emitter) poison(top, bytes int64) {
	const most, pattern = 2048, -0x21524111
	for offset := int64(wordSize); offset <= min(bytes, most); offset += wordSize {
		e.put(isa.MOV64mi32, address(isa.RSP, top-offset).WithType(mc.I64), mc.ImmOp(pattern, mc.I64))
	}
}

func (e *Emitter) pop(unit mir.Unit, depth int64) {
	e.put(isa.POP64r, pointer(e.reg64(unit)))
	if depth == e.frame.roomDepth {
		e.DefineCFA(isa.RSP, depth)
	}
	e.StackAt(depth)
	// The red zone still holds the saved value, so its call-frame rule stays true.
	if e.Func.Frame.NoRedZone {
		e.Restored(unit)
	}
}

func (e *Emitter) mustProbe() bool {
	interval := int64(e.Func.Frame.ProbeInterval)
	return interval > 0 && e.frame.size+int64(e.frame.realign) >= interval
}

// maxUnrolledProbes is the most pages that are probed without a loop.
const maxUnrolledProbes = 4

// growWithProbes lowers and aligns the stack pointer, touching each interval on the way.
func (e *Emitter) growWithProbes() {
	fr, interval := &e.frame, int64(e.Func.Frame.ProbeInterval)
	pages, limit := fr.size/interval, e.scratchAtEntry()
	switch {
	case fr.realign != 0:
		e.put(isa.LEA64r, pointer(limit), address(isa.RSP, -fr.size))
		e.alignDown(limit, fr.realign)
		e.probeDownTo(limit)
		return
	case pages <= maxUnrolledProbes:
		for page := range pages {
			e.lower(isa.RSP, interval)
			e.StackAt(fr.pushDepth + (page+1)*interval)
			e.probe()
		}
	default:
		depth := fr.pushDepth + pages*interval
		e.put(isa.LEA64r, pointer(limit), address(isa.RSP, -pages*interval))
		if !fr.pointer {
			e.DefineCFA(limit, depth)
		}
		again := e.LabelHere()
		e.lower(isa.RSP, interval)
		e.probe()
		e.put(isa.CMP64rr, pointer(isa.RSP), pointer(limit))
		e.branch(machine.NotEqual, again)
		if !fr.pointer {
			e.DefineCFA(isa.RSP, depth)
		}
	}
	if rest := fr.size - pages*interval; rest > 0 {
		e.lower(isa.RSP, rest)
	}
}

// busyAtEntry returns the registers that hold an argument, or that the caller counts on, once the pushes are done.
func (e *Emitter) busyAtEntry() mir.UnitSet {
	busy := e.Func.CalleeSaved &^ e.frame.pushed
	if first := &e.Func.Insts[e.Func.Blocks[0].Insts.Start]; first.Op == mir.OpReceive {
		busy |= e.Func.WrittenBy(e.Func.OperandsOf(first))
	}
	return busy
}

// scratchAtEntry returns a register that holds no argument and that the caller does not count on.
func (e *Emitter) scratchAtEntry() mc.Reg {
	busy := e.busyAtEntry()
	for _, unit := range [...]mir.Unit{machine.R11, machine.R10, machine.RAX} {
		if !busy.Has(unit) {
			return e.reg64(unit)
		}
	}
	e.Fail("%w: no register is free for stack probes", stream.ErrUnsupported)
	return isa.R11
}

// probe touches the top of the stack and leaves its value alone.
func (e *Emitter) probe() {
	e.put(isa.OR64mi8, address(isa.RSP, 0).WithType(mc.I64), mc.ImmOp(0, mc.I64))
}

// probeDownTo moves the stack pointer down to limit. The frame must have a frame pointer.
func (e *Emitter) probeDownTo(limit mc.Reg) {
	again := e.LabelHere()
	e.probe()
	e.lower(isa.RSP, int64(e.Func.Frame.ProbeInterval))
	e.put(isa.CMP64rr, pointer(isa.RSP), pointer(limit))
	e.branch(machine.Greater, again) // signed, since the limit of a huge request lies below zero
	e.put(isa.MOV64rr, pointer(isa.RSP), pointer(limit))
	e.probe()
}

// allocate takes size bytes from the stack, just above the outgoing arguments, and leaves their address in result.
func (e *Emitter) allocate(result, size mc.Reg, align uint32) {
	outgoing := e.frame.outgoing
	above := func() {
		if outgoing == 0 {
			e.put(isa.MOV64rr, pointer(result), pointer(isa.RSP))
		} else {
			e.put(isa.LEA64r, pointer(result), address(isa.RSP, outgoing))
		}
	}
	above()
	e.put(isa.SUB64rr, pointer(result), pointer(result), pointer(size))
	if align = max(align, e.Func.Frame.OutgoingAlign); align > machine.StackAlign {
		e.alignDown(result, align)
	}
	if outgoing != 0 {
		e.lower(result, outgoing)
	}
	if e.Func.Frame.ProbeInterval > 0 {
		e.probeDownTo(result)
	} else {
		e.put(isa.MOV64rr, pointer(isa.RSP), pointer(result))
	}
	if outgoing != 0 {
		above()
	}
}
