package emit

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// beginCallSites starts the table of a function that has landing pads. Until finish, its places are labels.
func (e *Emitter) beginCallSites() {
	for _, invoke := range e.f.Exceptions.Invokes {
		facts := &e.blocks[e.f.Edges[invoke.Unwind].From]
		facts.unwind, facts.action = invoke.Unwind, invoke.Action
	}
	entry := e.labelHere()
	e.out.CallSites = append(e.out.CallSites, object.CallSite{Start: uint32(entry), End: uint32(entry), Pad: uint32(entry)})
}

// coverCall emits a call within a call site. Calls in a row that have the same landing pad share one.
func (e *Emitter) coverCall(inst *mir.Inst, operands []mir.Operand) {
	sites := e.out.CallSites
	site := object.CallSite{Pad: sites[0].Pad}
	if facts := &e.blocks[e.block]; inst.Flags&mir.Terminator != 0 && facts.unwind >= 0 {
		site.Pad, site.Action = uint32(e.layout.Target(facts.unwind)), facts.action
	}
	if last := sites[len(sites)-1]; last.Pad != site.Pad || last.Action != site.Action {
		site.Start = uint32(e.labelHere())
		sites = append(sites, site)
	}
	e.expand(inst, operands)
	sites[len(sites)-1].End = uint32(e.labelHere())
	e.out.CallSites = sites
}
