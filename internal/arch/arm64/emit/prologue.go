package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

const sp = int64(machine.SP)

// prologue sets up the frame. It changes the flags only to probe the stack.
func (e *Emitter) prologue() {
	fr := &e.frame
	e.Origin, e.dataType = 0, mc.I64
	if fr.signs {
		e.put(isa.PACIASP)
		e.noteSigned(true)
	}
	e.moveStack(fr.saveSize-fr.saveDepth, fr.saveDepth-fr.saveSize)
	for i := range fr.saves {
		s := &fr.saves[i]
		if store, _ := s.ops(); i > 0 {
			e.transfer(store, s, s.offset)
		} else {
			e.transfer(store+s.mode(isa.PreIndexed, isa.PairPreIndexed), s, -fr.saveSize)
			e.StackAt(fr.saveDepth)
		}
	}
	if fr.pointer {
		if fr.recordAt == 0 {
			e.put(isa.MOVXrsp, reg(machine.FP))
		} else {
			e.makeAddress(machine.FP, location{machine.SP, fr.recordAt})
		}
		e.DefineCFA(isa.X29, fr.recordDepth())
	}
	e.describeSaves()
	switch {
	case e.mustProbe():
		e.growWithProbes()
	case fr.realign != 0:
		e.makeAddress(machine.Scratch, location{machine.SP, -fr.size})
		e.put(isa.ANDXri, sp, reg(machine.Scratch), -fr.realign)
	default:
		e.moveStack(-fr.size, fr.depth())
	}
	e.Framed = true
}

func (s *save) mode(single, pair isa.Mode) isa.Mode {
	if s.count == 1 {
		return single
	}
	return pair
}

func (e *Emitter) transfer(op mc.Opcode, s *save, disp int64) {
	if s.count == 1 {
		e.put(op, reg(s.units[0]), sp, disp)
	} else {
		e.put(op, reg(s.units[0]), reg(s.units[1]), sp, disp)
	}
}

func (e *Emitter) describeSaves() {
	for _, s := range e.frame.saves {
		for i, unit := range s.units[:s.count] {
			e.SavedAt(unit, e.frame.saveDepth-s.offset-wordSize*int64(i))
		}
	}
}

func (e *Emitter) describeFrame() {
	if fr := &e.frame; fr.pointer {
		e.DefineCFA(isa.X29, fr.recordDepth())
	} else {
		e.DefineCFA(isa.SP, fr.depth())
	}
	e.describeSaves()
	e.noteSigned(e.frame.signs)
}

func (e *Emitter) noteSigned(signed bool) {
	if signed != e.signed {
		e.signed = signed
		e.AddEvent(unwind.Event{Op: unwind.SignReturnAddress})
	}
}

// epilogue takes the frame down but for its headroom, and leaves the flags alone.
func (e *Emitter) epilogue() {
	fr := &e.frame
	e.dataType = mc.I64
	switch moved := e.Func.Frame.Dynamic || fr.realign != 0; {
	case moved && fr.recordAt == 0:
		e.put(isa.MOVXspr, reg(machine.FP))
	case moved:
		e.makeAddress(machine.SP, location{machine.FP, -fr.recordAt})
	default:
		e.moveStack(fr.size, fr.saveDepth)
	}
	if fr.pointer && fr.recordAt != 0 { // x29 is restored before the stack pointer is
		e.DefineCFA(isa.SP, fr.saveDepth)
	}
	for i := len(fr.saves) - 1; i >= 0; i-- {
		s := &fr.saves[i]
		if _, load := s.ops(); i > 0 {
			e.transfer(load, s, s.offset)
		} else {
			e.transfer(load+s.mode(isa.PostIndexed, isa.PairPostIndexed), s, fr.saveSize)
			e.DefineCFA(isa.SP, fr.saveDepth-fr.saveSize)
		}
	}
	// There is no red zone, so a signal may now overwrite what was saved.
	for _, s := range fr.saves {
		for _, unit := range s.units[:s.count] {
			e.Restored(unit)
		}
	}
	if e.Framed = false; fr.signs {
		e.authenticate()
	}
}

// authenticate checks the return address against the stack pointer on entry.
func (e *Emitter) authenticate() {
	if e.Func.Frame.Headroom != 0 {
		// The arguments of a tail call may lie in the headroom, so the stack pointer cannot go above them.
		e.makeAddress(machine.Scratch, location{machine.SP, int64(e.Func.Frame.Headroom)})
		e.put(isa.MOVXrr, reg(machine.Scratch2), reg(machine.LR))
		e.put(isa.AUTIA1716)
		e.put(isa.MOVXrr, reg(machine.LR), reg(machine.Scratch2))
	} else {
		e.put(isa.AUTIASP)
	}
	e.noteSigned(false)
}

// moveStack raises the stack pointer by some bytes, to depth.
func (e *Emitter) moveStack(bytes, depth int64) {
	if low := bytes % (1 << 12); low != 0 && low != bytes && max(bytes, -bytes) < 1<<24 {
		e.moveStack(bytes-low, depth+low)
		bytes = low
	}
	if bytes != 0 {
		e.makeAddress(machine.SP, location{machine.SP, bytes})
		e.StackAt(depth)
	}
}

// maxUnprobed is how far the stack pointer may be below the lowest touched address at a call, as GCC and LLVM agree.
const maxUnprobed = 1024

func (e *Emitter) mustProbe() bool {
	interval := int64(e.Func.Frame.ProbeInterval)
	return interval > 0 && e.frame.size+e.frame.realign > min(interval, maxUnprobed)
}

// growWithProbes lowers and aligns the stack pointer, touching each interval on the way.
func (e *Emitter) growWithProbes() {
	fr := &e.frame
	e.makeAddress(machine.Scratch, location{machine.SP, -fr.size})
	if fr.realign != 0 {
		e.put(isa.ANDXri, reg(machine.Scratch), reg(machine.Scratch), -fr.realign)
	}
	if !fr.pointer {
		e.DefineCFA(isa.X16, fr.depth())
	}
	e.probeDownTo(machine.Scratch)
	if !fr.pointer {
		e.DefineCFA(isa.SP, fr.depth())
	}
}

// probeDownTo moves the stack pointer down to limit, and reads from every interval on the way.
func (e *Emitter) probeDownTo(limit mir.Unit) {
	again := e.LabelHere()
	e.put(isa.LDRXui, zero, sp, 0)
	e.makeAddress(machine.SP, location{machine.SP, -int64(e.Func.Frame.ProbeInterval)})
	e.put(isa.CMPXspr, reg(limit), 0)
	e.branch(isa.BCC, again, int64(machine.HI))
	e.put(isa.MOVXspr, reg(limit))
	e.put(isa.LDRXui, zero, sp, 0)
}

// allocate takes size bytes from the stack, just above the outgoing arguments, and leaves their address in result.
func (e *Emitter) allocate(result, size mir.Unit, align int64) {
	if outgoing := e.frame.outgoing; outgoing == 0 {
		e.put(isa.SUBXspr, reg(result), reg(size), 0)
	} else {
		e.makeAddress(result, location{machine.SP, outgoing})
		e.put(isa.SUBXrr, reg(result), reg(result), reg(size))
	}
	if align = max(align, int64(e.Func.Frame.OutgoingAlign)); align > machine.StackAlign {
		e.put(isa.ANDXri, reg(result), reg(result), -align)
	}
	if bottom := (location{result, -e.frame.outgoing}); e.Func.Frame.ProbeInterval > 0 {
		e.makeAddress(machine.Scratch, bottom)
		e.probeDownTo(machine.Scratch)
	} else if machine.FitsSum(bottom.disp) {
		e.makeAddress(machine.SP, bottom)
	} else {
		e.makeAddress(machine.Scratch, bottom)
		e.put(isa.MOVXspr, reg(machine.Scratch))
	}
}
