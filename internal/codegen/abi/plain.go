package abi

import (
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Most calls are plain: they pass and return only scalars of at most a word, and neither they nor their callees have a
// notable attribute. Their places then follow from the signature and the convention, and are worked out once. That also keeps
// the code for the other calls out of the processor's instruction cache, which the selector's code overflows.

// notable is every attribute that bears on the code of such a call. A target that comes to read another must add it here.
var notable = lazy.Value[*ir.AttributeSet]{Make: func() *ir.AttributeSet {
	var list []ir.Attribute
	for _, kind := range slices.Concat(unsupportedParameters[:], []ir.AttrKind{
		ir.AttrZExt, ir.AttrSExt, ir.AttrByVal, ir.AttrSRet, ir.AttrNest, ir.AttrAlignStack, ir.AttrReturnsTwice,
	}) {
		list = append(list, ir.Attribute{Kind: kind})
	}
	for _, key := range [...]string{noCalleeSaved, dontCallError, dontCallWarning} {
		list = append(list, ir.Attribute{Kind: ir.AttrString, Key: key})
	}
	return ir.NewAttributeSet(list...)
}}

// placement is the places of the plain calls with one signature and convention.
type placement struct {
	signature *ir.Type
	cc        ir.CallConv
	// scalar says that calls with the signature can be plain. Otherwise the rest is not filled in.
	scalar        bool
	assigner      Assigner
	args, results []Piece
}

// placements is a direct-mapped cache, for one system and processor.
type placements struct {
	bySignature [1 << placementBits]*placement
	notable     *ir.AttributeSet
	system      linkage.System
	features    mc.Features
}

const placementBits = 8

func (ps *placements) begin(system linkage.System, features mc.Features) {
	if ps.notable == nil || system != ps.system || features != ps.features {
		*ps = placements{notable: notable.Get(), system: system, features: features}
	}
}

// plainPlacement returns the places of a call if it is plain, and otherwise nil.
func (c *caller) plainPlacement(call *ir.Instruction) *placement {
	internal, ps := ir.Internal(access.Key{}), &c.placements
	if callee := call.Callee().AsFunction(); internal.MayHaveAny(call.Attributes(), ps.notable) ||
		callee != nil && internal.MayHaveAny(callee.Attributes, ps.notable) || len(call.Bundles()) > 0 {
		return nil
	}
	signature := call.FunctionType()
	slot := &ps.bySignature[(uint64(uintptr(unsafe.Pointer(signature)))+uint64(call.CallConv()))*0x9e3779b97f4a7c15>>(64-placementBits)]
	if p := *slot; p == nil || p.signature != signature || p.cc != call.CallConv() {
		c.place(slot, call)
	}
	if !(*slot).scalar {
		return nil
	}
	return *slot
}

// place fills a slot of the cache.
func (c *caller) place(slot **placement, call *ir.Instruction) {
	if *slot == nil {
		*slot = new(placement)
	}
	p, signature := *slot, call.FunctionType()
	p.signature = nil // in case the call is refused
	p.scalar = !signature.IsVariadic() && (call.Type().IsVoid() || !needsMoreThanWord(call.Type())) &&
		!slices.ContainsFunc(signature.Params(), needsMoreThanWord)
	if p.scalar {
		p.assigner = *c.assignArguments(call)
		p.args, p.results = append(p.args[:0], c.args...), append(p.results[:0], c.placer.assignResults(call.Type(), call.CallConv())...)
		for i := range p.args {
			p.args[i].Attributes = nil // they are this call's own
		}
	}
	p.signature, p.cc = signature, call.CallConv()
}

func needsMoreThanWord(t *ir.Type) bool {
	typ := isel.TypeOf(t)
	return typ == 0 || t.IsVector() || typ.Bytes() > WordSize
}
