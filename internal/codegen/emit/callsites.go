package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// beginCallSites starts the table of a function that has landing pads. Until finish, its places are labels.
func (s *Stream) beginCallSites() {
	s.invokes = graph.Cleared(s.invokes, len(s.Func.Blocks))
	for i, invoke := range s.Func.Exceptions.Invokes {
		s.invokes[s.Func.Edges[invoke.Unwind].From] = table.Some(int32(i))
	}
	entry := uint32(s.LabelHere())
	s.Out.CallSites = append(s.Out.CallSites, object.CallSite{Start: entry, End: entry, Pad: entry})
}

// BeginCall and EndCall go around each instruction that is a mir.Call, to put it in a call site if the
// function has any. Calls in a row that have the same landing pad share one.
func (s *Stream) BeginCall(call *mir.Inst) {
	sites := s.Out.CallSites
	if len(sites) == 0 {
		return
	}
	site := object.CallSite{Pad: sites[0].Pad}
	if i, ok := s.invokes[s.Block].Get(); ok && call.Flags&mir.Terminator != 0 {
		invoke := &s.Func.Exceptions.Invokes[i]
		site.Pad, site.Action = uint32(s.Layout.Target(invoke.Unwind)), invoke.Action
	}
	if last := sites[len(sites)-1]; last.Pad != site.Pad || last.Action != site.Action {
		site.Start = uint32(s.LabelHere())
		s.Out.CallSites = append(sites, site)
	}
}

// EndCall ends what BeginCall began.
func (s *Stream) EndCall() {
	if sites := s.Out.CallSites; len(sites) > 0 {
		sites[len(sites)-1].End = uint32(s.LabelHere())
	}
}
