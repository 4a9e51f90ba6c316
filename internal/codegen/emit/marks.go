package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// Mark notes that the next instruction starts a run of code from one origin, if it does.
func (s *Stream) Mark() {
	if marks := s.Out.Marks; s.startsBlock || marks[len(marks)-1].Origin != s.Origin {
		s.addMark()
	}
}

func (s *Stream) addMark() {
	label := s.NewLabel()
	s.define(label)
	s.Out.Marks = append(s.Out.Marks, object.Mark{
		Place: uint32(label), Origin: s.Origin, Ahead: s.ahead, StartsBlock: s.startsBlock, Frameless: s.hasFrame && !s.Framed,
	})
	s.startsBlock = false
}

// noteAhead finds the block that a node leads straight to, if the node is a prologue, an epilogue or an edge's moves.
func (s *Stream) noteAhead(n layout.NodeID) {
	s.ahead = 0
	if _, isBlock := s.Layout.BlockOf(n); !isBlock && s.Layout.Nodes[n].Straight && !s.Layout.Nodes[n].Shared {
		if next, ok := s.Layout.BlockOf(s.Layout.Successor(n)); ok {
			s.ahead = int32(next) + 1
		}
	}
}

// placeMarks gives the marks their places, once the labels have theirs.
func (s *Stream) placeMarks() {
	for i := range s.Out.Marks {
		mark := &s.Out.Marks[i]
		mark.Place = s.placeOf(mark.Place)
	}
}
