package loop

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// mention is one of the values that a debug record names.
type mention struct {
	record *ir.DebugRecord
	index  int
	value  *ir.Instruction
}

func appendMentions(mentions []mention, r *ir.DebugRecord, inst *ir.Instruction) []mention {
	var storage [edit.MostDescribedValues]*ir.Value
	for i, v := range edit.AppendDescribed(storage[:0], r) {
		if v == inst.AsValue() {
			mentions = append(mentions, mention{r, i, inst})
		}
	}
	return mentions
}

// mentionsFrom returns those of inst in the records from first to the end of its block.
func mentionsFrom(first, inst *ir.Instruction) (mentions []mention) {
	for later := first; later != nil && inst.IsUsedByMetadata(); later = later.Next() {
		for r := range later.DebugRecords() {
			mentions = appendMentions(mentions, r, inst)
		}
	}
	return mentions
}

// listEscapingRecords lists in p.escaping what records beyond the loop say of its values. Once the loop has been copied,
// the original of such a value need not be the last.
func (p *Passes) listEscapingRecords(l *Loop) {
	if p.escaping = p.escaping[:0]; !p.F.Body.HasRecords() {
		return
	}
	inside := map[*ir.DebugRecord]bool{}
	for inst := range Instructions(l) {
		for r := range inst.DebugRecords() {
			inside[r] = true
		}
	}
	var storage [8]*ir.DebugRecord
	for inst := range Instructions(l) {
		for _, r := range ir.Internal(access.Key{}).AppendRecords(storage[:0], inst.AsValue()) {
			if !inside[r] {
				p.escaping = appendMentions(p.escaping, r, inst)
			}
		}
	}
}

// redirectRecords makes the records beyond the loop name the phi by which a value leaves it.
func (p *Passes) redirectRecords(inst *ir.Instruction, phi *ir.Value) {
	for i := range p.escaping {
		if m := &p.escaping[i]; m.value == inst {
			p.F.Redescribe(m.record, m.index, phi)
			m.value = nil
		}
	}
}

// dropEscapingRecords takes the value from those that have found no phi, since debug information must not add one.
func (p *Passes) dropEscapingRecords() {
	for _, m := range p.escaping {
		if m.value != nil {
			p.F.Redescribe(m.record, m.index, ir.Poison(m.value.Type()))
		}
	}
}

// ObscureVariables says, at the end of the preheader, that the variables which the loop sets have no known value.
// It is for a pass that does the loop's work in some other way.
func ObscureVariables(l *Loop) {
	for _, block := range l.Blocks {
		edit.ObscureBefore(block, l.Preheader.Last())
	}
}
