package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// assembler gathers a function's machine code. Until it is relaxed, the offsets of the function's fixups and unwind
// events count only the bytes outside gaps.
type assembler struct {
	relax.Code
	// fixupGaps and eventGaps give, for each fixup and event, the number of gaps before it.
	fixupGaps, eventGaps []relax.GapID
}

const (
	// always is the condition of a plain jump.
	always    machine.Cond = 16
	loopAlign              = 16
)

func (a *assembler) reset(labels int) {
	a.Reset(psabi.Branches, labels)
	a.fixupGaps, a.eventGaps = a.fixupGaps[:0], a.eventGaps[:0]
}

func (a *assembler) addBranch(cond machine.Cond, target mc.LabelID) {
	branch := relax.Branch{Form: psabi.ConditionalForm, Code: uint32(cond)}
	if cond == always {
		branch.Form = psabi.JumpForm
	}
	a.AddBranch(branch, relax.Label(target))
}

func (a *assembler) labelOffset(label mc.LabelID) uint32 {
	return uint32(a.LabelOffset(relax.Label(label)))
}

// placeEvents gives the events their final offsets, and drops those that no code follows.
func (a *assembler) placeEvents(events []unwind.Event) []unwind.Event {
	end := a.Size()
	for i := range events {
		at := a.Offset(relax.Position{Fixed: events[i].At, Gaps: a.eventGaps[i]})
		if at == end {
			return events[:i]
		}
		events[i].At = uint32(at)
	}
	return events
}
