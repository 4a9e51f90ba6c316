package dwarf

import (
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A parameter whose register has been reused is described by the value that the register had on entry. A debugger
// finds that in the caller's description of the call, if the caller still has it.

// Argument is a value that a call passes in the register with a DWARF number, and how the caller can find it during the call.
type Argument struct {
	Register uint64
	Source   Source
}

// callCodes are the numbers that describe calls. Before version 5 they were GNU's extension.
type callCodes struct {
	site, argument                                   tag
	returnAddress, callee, value, tail, allTailCalls attribute
}

func (m *Module) callCodes() callCodes {
	if m.version >= 5 {
		return callCodes{site: 0x48, argument: 0x49, returnAddress: 0x7d, callee: 0x7f, value: 0x7e, tail: 0x82, allTailCalls: 0x7c}
	}
	return callCodes{site: 0x4109, argument: 0x410a, returnAddress: atLowPC, callee: atOrigin, value: 0x2111, tail: 0x2115, allTailCalls: 0x2116}
}

// AddCall describes the call that ends at a place. The callee may be nil. Every tail call must be added.
func (d *Describer) AddCall(end uint32, callee *ir.Global, isTail bool, arguments []Argument) {
	codes := d.callCodes()
	if callee != nil && callee.Index() >= 0 {
		d.addFixup(codes.callee, formReference, fixupCallee, uint32(callee.Index()))
	}
	d.addFixup(codes.returnAddress, formAddress, fixupCode, end)
	d.flag(codes.tail, isTail)
	site := len(d.calls)
	d.calls = append(d.calls, instance{attributes: d.finish(codes.site)})
	for i := range arguments {
		value := expression{fragment: d.block, version: d.version}
		value.register(arguments[i].Register)
		d.block = value.fragment
		d.endBlock(atLocation, formExpression)
		value.fragment = d.block
		value.push(&arguments[i].Source)
		d.block = value.fragment
		d.endBlock(codes.value, formExpression)
		d.calls = append(d.calls, instance{attributes: d.finish(codes.argument), size: 1})
	}
	d.calls[site].size = int32(len(d.calls) - site)
}

// reachCallee gives a call the declaration of its callee. That has only the symbol's name, which is all that a debugger reads.
func (w *writer) reachCallee(call *instance) {
	if call.numFixups == 0 || call.firstFixup.kind != fixupCallee {
		return
	}
	global := call.firstFixup.number(call.bytes())
	if w.callees[global] == nil {
		w.string(atLinkageName, strings.TrimPrefix(w.module.Globals()[global].Name(), "\x01"))
		w.flag(atDeclaration, true)
		w.callees[global] = &entry{attributes: w.finish(tagSubprogram)}
	}
	w.reach(w.callees[global])
}

// MayBeInlined reports whether the code from an origin may count as an inlined call's.
func (d *Describer) MayBeInlined(origin int32) bool {
	ref := d.locations[origin]
	return ref == ir.MetadataRef{} || internal.InlinedAt(d.module, ref) != nil
}
