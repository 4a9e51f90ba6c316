package emit

import (
	"math/bits"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Run decides where the code goes, emits it, and completes Out.
func (s *Stream) Run(frame Frame) error {
	places := s.arrange(frame)
	s.hasFrame = !frame.Empty
	s.start()
	for i, place := range places {
		next := layout.None
		if i+1 < len(places) {
			next = places[i+1].Node
		}
		s.place(place, next, i == 0)
	}
	s.finish()
	return s.Err
}

func (s *Stream) arrange(frame Frame) []layout.Place {
	f, l := s.Func, &s.Layout
	if s.Debuggable {
		return l.InOrder(f, s.Graph, !frame.Empty)
	}
	l.Build(f, s.Graph)
	if len(f.Blocks) > 1 && !f.Frame.ReturnsTwice {
		l.ShareTails()
	}
	switch {
	case frame.Empty:
	case frame.AtEntry || f.Frame.ReturnsTwice || f.Frame.Dynamic || f.Frame.Headroom > 0 || f.Frame.DescribedByTable:
		l.WrapAll()
	default:
		l.ShrinkWrap(s.Set, frame.Guarded)
	}
	return l.Place(layout.Costs{Epilogue: frame.EpilogueLength, Small: s.OptimizeSize})
}

func (s *Stream) start() {
	s.labels, s.Origin, s.ahead, s.Empty = mc.LabelID(len(s.Layout.Nodes)), 0, 0, true
	s.unwind = unwindState{base: s.machine.StackPointer, depth: s.machine.EntryDepth}
	s.Code.Reset(s.machine.Branches, len(s.Layout.Nodes))
	s.fixupGaps, s.eventGaps = s.fixupGaps[:0], s.eventGaps[:0]
	s.Out.SetPools(&s.Func.Pools)
	if !s.OptimizeSize {
		s.Out.Align = s.machine.LoopAlign
	}
	if s.Text {
		s.nameLabels()
	}
	if s.BranchProtection {
		s.findLandings()
	}
	if len(s.Func.Exceptions.Invokes) > 0 {
		s.beginCallSites()
	}
	if s.Marks {
		s.addMark()
	}
}

// place emits a node, which next follows.
func (s *Stream) place(place layout.Place, next layout.NodeID, first bool) {
	node := &s.Layout.Nodes[place.Node]
	if place.Tight {
		s.alignLoop(s.machine.TightLoopAlign)
	} else if place.Align {
		s.alignLoop(s.machine.LoopAlign)
	}
	s.Framed, s.Origin, s.startsBlock = node.Framed, 0, !first
	if s.Marks {
		s.noteAhead(place.Node)
	}
	if !place.Copy {
		s.Label(mc.LabelID(place.Node))
	}
	if s.Framed != s.unwind.framed || s.unwind.changed {
		s.describeFrame()
	}
	if first && s.MarkEntry || s.BranchProtection && s.landings[place.Node] && !place.Copy {
		s.target.Landing()
	}
	if first {
		s.target.Entry()
	}
	switch node.Kind {
	case layout.Code:
		if b, ok := s.Layout.BlockOf(place.Node); ok {
			s.Block = b
		}
		s.target.Instructions(place.Node, next)
		if s.Listener != nil && !node.Straight {
			s.tellLeaving(s.Func.InstsIn(node.Insts))
		}
	case layout.Prologue:
		s.target.Prologue(place.Node)
	case layout.Epilogue:
		s.target.Epilogue(place.Node)
	}
	if s.Origin = 0; node.Straight {
		s.JumpUnlessNext(s.Layout.Successor(place.Node), next)
	}
}

func (s *Stream) alignLoop(align uint32) {
	if s.Out.Align = max(s.Out.Align, align); s.Text {
		s.Out.Code = append(strconv.AppendInt(append(s.Out.Code, "\t.p2align\t"...), int64(bits.TrailingZeros32(align)), 10), '\n')
	} else {
		s.Code.AddPadding(align, align)
	}
}

// JumpUnlessNext jumps to a node, unless control falls through to it.
func (s *Stream) JumpUnlessNext(target, next layout.NodeID) {
	if target != next {
		s.target.Jump(mc.LabelID(target))
	}
}

// TwoWay plans a conditional branch on one edge, followed by a jump on another. The caller branches to taken,
// inverting its test if told to, unless taken is the same as other. It then calls JumpUnlessNext(other).
func (s *Stream) TwoWay(branch, jump mir.EdgeID, next layout.NodeID) (taken, other layout.NodeID, inverted bool) {
	taken, other = s.Layout.Target(branch), s.Layout.Target(jump)
	if taken == next || other != next && s.Func.Edges[jump].Probability > s.Func.Edges[branch].Probability {
		return other, taken, true
	}
	return taken, other, false
}

// BeginInst must be called before each instruction is appended to the bytes or the text.
func (s *Stream) BeginInst() {
	if s.Empty = false; s.Marks {
		s.Mark()
	}
}

// AddBranch begins a branch and, unless the output is text, adds it to the code. It reports whether the
// text or the Listener must be given the instruction.
func (s *Stream) AddBranch(branch relax.Branch, target mc.LabelID) (show bool) {
	if s.BeginInst(); !s.Text {
		s.Code.AddBranch(branch, relax.Label(target))
	}
	return s.Text || s.Listener != nil
}

// tellLeaving tells the Listener where a block leads, unless the stream has shown it.
func (s *Stream) tellLeaving(insts []mir.Inst) {
	var labels []mc.LabelID
	if len(insts) > 0 {
		last := &insts[len(insts)-1]
		if last.Op == mir.OpJump {
			return
		}
		if last.Flags&mir.Exit == 0 && s.Set.Desc(last.Op).Is(mc.IndirectBranch) {
			for edge := s.Func.Blocks[s.Block].Succs.Start; edge < s.Func.Blocks[s.Block].Succs.End; edge++ {
				labels = append(labels, mc.LabelID(s.Layout.Target(mir.EdgeID(edge))))
			}
		}
	}
	s.Listener.Leave(labels)
}

// findLandings finds the nodes that an indirect branch may lead to.
func (s *Stream) findLandings() {
	s.landings = graph.Filled(s.landings, len(s.Layout.Nodes), false)
	for _, label := range s.Func.Labels {
		s.landings[s.Layout.Start(label.Block)] = true
	}
	for _, ref := range s.Func.Refs {
		if ref.Kind == mir.RefBlock {
			s.landings[s.Layout.Start(mir.BlockID(ref.Index))] = true
		}
	}
	for _, edge := range s.Func.TableEdges {
		s.landings[s.tableTarget(edge)] = true
	}
	for _, invoke := range s.Func.Exceptions.Invokes {
		s.landings[s.tableTarget(invoke.Unwind)] = true
	}
}

// tableTarget returns the node of a jump table's entry. A table that is never used leads to the entry.
func (s *Stream) tableTarget(edge mir.EdgeID) layout.NodeID {
	if !s.Graph.Reachable(s.Func.Edges[edge].From) {
		return 0
	}
	return s.Layout.Target(edge)
}

// finish ends the stream and fills in all that depends on where the labels are.
func (s *Stream) finish() {
	if s.Empty {
		// Two functions must not have the same address.
		s.target.Trap()
	}
	if s.Marks {
		s.addMark()
	}
	out := s.Out
	if !s.Text {
		s.finishCode()
	}
	s.placeMarks()
	for _, edge := range s.Func.TableEdges {
		out.TableTargets = append(out.TableTargets, s.placeOf(uint32(s.tableTarget(edge))))
	}
	for i := range out.CallSites {
		site := &out.CallSites[i]
		site.Start, site.End, site.Pad = s.placeOf(site.Start), s.placeOf(site.End), s.placeOf(site.Pad)
	}
}

func (s *Stream) finishCode() {
	code, out := &s.Code, s.Out
	code.Relax()
	out.Code, out.Frame = code.AppendTo(out.Code), s.placeEvents(out.Frame)
	for i := range out.Fixups {
		fixup := &out.Fixups[i]
		fixup.Offset = uint32(code.Offset(relax.Position{Fixed: fixup.Offset, Gaps: s.fixupGaps[i]}))
		if ref := &fixup.Ref; ref.Kind == mir.RefBlock {
			ref.Addend += code.LabelOffset(relax.Label(s.labelOf(mir.BlockID(ref.Index))))
			ref.Kind, ref.Index, fixup.Local = mir.RefGlobal, out.Index, true
		}
	}
	for _, label := range s.Func.Labels {
		out.Labels = append(out.Labels, object.Label{Number: label.Number, Offset: s.placeOf(uint32(s.labelOf(label.Block)))})
	}
}
