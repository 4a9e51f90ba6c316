package emit

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// frame is the shape of the stack frame. Depths count down from the canonical frame address (CFA),
// which is the stack pointer before the call that entered the function:
//
//	return address
//	headroom for tail calls
//	rbp, if it is the frame pointer
//	pushed registers
//	saved vector registers
//	slots, the guard first
//	dynamic allocations
//	outgoing arguments
type frame struct {
	pushed, vectors mir.UnitSet
	vectorType      mc.Type
	pointer         bool
	// These are where the headroom, the saved frame pointer, the pushes and the saved vectors end.
	roomDepth, pointerDepth, pushDepth, vectorDepth int64
	// size is how far the prologue lowers the stack pointer after the pushes.
	size int64
	// realign, if not zero, is the alignment that the prologue then forces.
	realign uint32
	// outgoing is the room that a dynamic allocation leaves below itself.
	outgoing int64
	// slots is the address from which the offsets of the function's own slots count.
	slots location
}

const (
	wordSize = 8
	redZone  = 128
	// maxFrame leaves room for displacements that are a little larger than the frame.
	maxFrame = math.MaxInt32 - 1<<16
)

func count(units mir.UnitSet) int { return bits.OnesCount64(uint64(units)) }

// planFrame fills e.frame and gives the slots their offsets.
func (e *Emitter) planFrame() error {
	needs, fr := &e.Func.Frame, &e.frame
	e.planSaves(e.alignSpillSlots() || needs.FramePointer || needs.Dynamic || needs.Realign)
	base := int64(needs.OutgoingSize)
	if needs.Dynamic {
		base, fr.outgoing = 0, round.Up(base, max(machine.StackAlign, needs.OutgoingAlign))
	}
	area := e.Slots.Assign(e.Func, e.Graph, layout.SlotOptions{Base: base, FromTop: fr.pointer, KeepAll: e.Debuggable})
	if align := max(area.Align, needs.OutgoingAlign); align > machine.StackAlign || needs.Realign {
		fr.realign = max(align, machine.StackAlign)
	}
	calls := needs.HasCalls || needs.Dynamic || needs.OutgoingSize > 0
	align := min(max(area.Align, wordSize), machine.StackAlign)
	if calls {
		align = machine.StackAlign
	}
	depth := round.Up(fr.vectorDepth+area.Size, align)
	fr.size, needs.Size = depth+fr.outgoing-fr.pushDepth, depth+fr.outgoing-wordSize
	needs.Slack = max(0, int64(fr.realign)-wordSize)
	if !calls && !needs.NoRedZone && fr.realign == 0 {
		fr.size = max(0, fr.size-redZone)
	}
	e.placeEstablisher()
	fr.slots = location{base: isa.RSP}
	if fr.realign == 0 || needs.Dynamic {
		fr.slots = fr.at(depth)
	}

	switch {
	case depth+fr.outgoing+int64(fr.realign) > maxFrame:
		return fmt.Errorf("%w: it is over 2 GB", stream.ErrUnsupported)
	case needs.Dynamic && (area.Align > machine.StackAlign || needs.Realign && area.Align > wordSize):
		return fmt.Errorf("%w: its size varies and its slots need a realigned stack", stream.ErrUnsupported)
	case fr.realign != 0 && !fr.pointer:
		return fmt.Errorf("a frame aligned to %d has no frame pointer", fr.realign)
	}
	return nil
}

// alignSpillSlots realigns the stack for the sake of wide spills, if that costs no register. They would
// otherwise straddle cache lines half the time.
func (e *Emitter) alignSpillSlots() (realign bool) {
	needs := &e.Func.Frame
	can := !needs.Dynamic && (needs.FramePointer || (e.Func.CalleeSaved &^ e.Func.Written).Has(machine.RBP))
	for i := range needs.Slots {
		if slot := &needs.Slots[i]; can && slot.Kind == mir.SpillSlot && slot.Size == ymmBytes {
			slot.Align, realign = ymmBytes, true
		}
	}
	return realign
}

func (e *Emitter) planSaves(pointer bool) {
	saved, fr := e.Func.CalleeSaved&e.Func.Written, &e.frame
	*fr = frame{pushed: saved & machine.GeneralUnits, vectors: saved & machine.VectorUnits, pointer: pointer}
	fr.roomDepth = wordSize + int64(e.Func.Frame.Headroom)
	fr.pointerDepth, fr.pushDepth = fr.roomDepth+wordSize, fr.roomDepth
	if pointer {
		fr.pushed &^= mir.Units(machine.RBP)
		fr.pushDepth = fr.pointerDepth
	}
	fr.pushDepth += wordSize * int64(count(fr.pushed))
	fr.vectorDepth = fr.pushDepth
	if fr.vectors == 0 {
		return
	}
	fr.vectorType = mc.MakeType(mc.KindNone, 64, xmmBytes/wordSize)
	if e.AVX && e.upper.arePreserved() {
		fr.vectorType = fr.vectorType.WithLanes(ymmBytes / wordSize)
	}
	fr.vectorDepth = round.Up(fr.pushDepth, machine.StackAlign) + int64(count(fr.vectors)*fr.vectorType.Bytes())
}

// at returns the address of a depth while the frame stands.
func (fr *frame) at(depth int64) location {
	if fr.pointer {
		return location{isa.RBP, fr.pointerDepth - depth}
	}
	return location{isa.RSP, fr.pushDepth + fr.size - depth}
}

// savedVectors yields each saved vector register and its depth.
func (fr *frame) savedVectors(yield func(mir.Unit, int64) bool) {
	depth := fr.vectorDepth
	for unit := range mir.Each(fr.vectors) {
		if !yield(unit, depth) {
			return
		}
		depth -= int64(fr.vectorType.Bytes())
	}
}

// pushes yields each pushed register but the frame pointer, in order, and its depth.
func (fr *frame) pushes(yield func(mir.Unit, int64) bool) {
	depth := fr.pushDepth - wordSize*int64(count(fr.pushed))
	for rest := fr.pushed; rest != 0; {
		unit := mir.Unit(bits.Len64(uint64(rest)) - 1)
		rest, depth = rest&^(1<<unit), depth+wordSize
		if !yield(unit, depth) {
			return
		}
	}
}

func (fr *frame) isEmpty() bool { return fr.vectorDepth == wordSize && fr.size == 0 }

// epilogueLength returns the number of instructions that take the frame down.
func (fr *frame) epilogueLength() int {
	return int(fr.pushDepth/wordSize-1+min(fr.size, 1)) + count(fr.vectors)
}

func (e *Emitter) slotAddress(id mir.SlotID) location {
	slot, mem := &e.Func.Frame.Slots[id], e.frame.slots
	switch {
	case slot.Kind == mir.IncomingSlot && e.Framed:
		mem = e.frame.at(0)
	case slot.Kind == mir.IncomingSlot:
		mem = location{isa.RSP, wordSize}
	case !e.Framed && !e.frame.isEmpty():
		e.Fail("slot %d is used outside the frame", id)
	}
	mem.disp += slot.Offset
	return mem
}

// frameShape tells the layout where the frame may stand.
func (e *Emitter) frameShape() stream.Frame {
	fr := &e.frame
	shape := stream.Frame{
		Empty: fr.isEmpty(), Guarded: fr.pushed | fr.vectors | mir.Units(machine.RSP), EpilogueLength: fr.epilogueLength(),
		// These prologues need the flags and a scratch register.
		AtEntry: fr.realign != 0 || e.mustProbe(),
	}
	if fr.pointer {
		shape.Guarded |= mir.Units(machine.RBP)
	}
	return shape
}

// SlotAddress returns where a debugger finds a slot of the last function, unless it was given no memory.
func (e *Emitter) SlotAddress(id mir.SlotID) (dwarf.Address, bool) {
	slot, fr := &e.Func.Frame.Slots[id], &e.frame
	switch top := fr.at(0); {
	case slot.Kind == mir.IncomingSlot:
		return dwarf.Address{Offset: slot.Offset}, true
	case fr.slots.base == top.base:
		return dwarf.Address{Offset: fr.slots.disp + slot.Offset - top.disp}, e.Slots.IsUsed(id)
	}
	// The stack was realigned, so only the stack pointer is at a known distance.
	return dwarf.Address{Offset: fr.slots.disp + slot.Offset, Register: uint8(e.Set.Reg(isa.RSP).Dwarf), FromRegister: true}, e.Slots.IsUsed(id)
}
