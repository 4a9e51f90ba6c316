package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// unwindState is what the call-frame rules so far say. Rules follow the order of the code and not the
// flow of control, so each node starts by bringing them in line with its own state.
type unwindState struct {
	// The canonical frame address is base + depth.
	base  mc.Reg
	depth int64
	saved mir.UnitSet
	// framed is what describeFrame last said, and changed that a rule has come since.
	framed, changed bool
}

// DefineCFA says that the canonical frame address is now base + depth.
func (s *Stream) DefineCFA(base mc.Reg, depth int64) {
	state, op := &s.unwind, unwind.DefineCFA
	switch {
	case base == state.base && depth == state.depth:
		return
	case base == state.base:
		op = unwind.SetCFAOffset
	case depth == state.depth:
		op = unwind.SetCFARegister
	}
	state.base, state.depth = base, depth
	s.AddEvent(unwind.Event{Op: op, Register: unwind.Register(s.Set.Reg(base).Dwarf), Value: int32(depth)})
}

// StackAt notes that the stack pointer is at depth, which matters unless another register gives the frame.
func (s *Stream) StackAt(depth int64) {
	if s.unwind.base == s.machine.StackPointer {
		s.DefineCFA(s.machine.StackPointer, depth)
	}
}

// SavedAt says that the caller's value of a unit is at depth below the canonical frame address.
func (s *Stream) SavedAt(unit mir.Unit, depth int64) {
	if !s.unwind.saved.Has(unit) {
		s.unwind.saved |= 1 << unit
		s.AddEvent(unwind.Event{Op: unwind.Save, Register: s.target.DwarfNumber(unit), Value: -int32(depth)})
	}
}

// Restored says that a unit holds the caller's value again.
func (s *Stream) Restored(unit mir.Unit) {
	s.unwind.saved &^= 1 << unit
	s.AddEvent(unwind.Event{Op: unwind.Restore, Register: s.target.DwarfNumber(unit)})
}

// describeFrame emits the call-frame rules for code that has the frame set up, or for code that has not.
func (s *Stream) describeFrame() {
	if s.Framed {
		s.target.DescribeFrame()
	} else {
		s.DefineCFA(s.machine.StackPointer, s.machine.EntryDepth)
		for unit := range mir.Each(s.unwind.saved) {
			s.Restored(unit)
		}
	}
	s.unwind.framed, s.unwind.changed = s.Framed, false
}

// AddEvent adds an unwind event at the end of the code.
func (s *Stream) AddEvent(event unwind.Event) {
	switch s.unwind.changed = true; {
	case !s.Out.Unwind:
	case s.Text:
		s.Out.Code = event.AppendText(s.Out.Code)
	default:
		here := s.Code.Here()
		event.At = here.Fixed
		s.Out.Frame, s.eventGaps = append(s.Out.Frame, event), append(s.eventGaps, here.Gaps)
	}
}

// placeEvents gives the events their final offsets, and drops those that no code follows.
func (s *Stream) placeEvents(events []unwind.Event) []unwind.Event {
	end := s.Code.Size()
	for i := range events {
		at := s.Code.Offset(relax.Position{Fixed: events[i].At, Gaps: s.eventGaps[i]})
		if at == end {
			return events[:i]
		}
		events[i].At = uint32(at)
	}
	return events
}
