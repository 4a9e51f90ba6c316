package bitcode

import (
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// The bits that a call or callbr has around its calling convention.
const (
	callTail         = 1 << 0
	callConvShift    = 1
	callMustTail     = 1 << 14
	callExplicitType = 1 << 15
	callNoTail       = 1 << 16
	callHasFlags     = 1 << 17

	invokeExplicitType = 1 << 13
)

// metadataMarker comes before an operand of a bundle that is metadata.
const metadataMarker = 0x80000000

// A callSite is what a call's record gives before its signature.
type callSite struct {
	op           ir.Opcode
	attrs        *ir.AttributeList
	convention   uint64
	explicitType bool
	targets      []uint64
}

func (d *bodyDecoder) call() *ir.Instruction {
	attrs, bits := d.attributes(), d.uint()
	var flags ir.Flags
	if bits&callHasFlags != 0 {
		flags = flagsOf(ir.OpCall, d.uint())
	}
	inst := d.finishCall(&callSite{ir.OpCall, attrs, bits >> callConvShift, bits&callExplicitType != 0, nil})
	inst.SetFlags(flags)
	switch {
	case bits&callNoTail != 0:
		inst.SetTailKind(ir.NoTail)
	case bits&callMustTail != 0:
		inst.SetTailKind(ir.MustTail)
	case bits&callTail != 0:
		inst.SetTailKind(ir.Tail)
	}
	d.outdated = d.outdated || upgrade.Needed(inst)
	return inst
}

func (d *bodyDecoder) invoke() *ir.Instruction {
	attrs, bits := d.attributes(), d.uint()
	return d.finishCall(&callSite{ir.OpInvoke, attrs, bits, bits&invokeExplicitType != 0, d.take(2)})
}

func (d *bodyDecoder) callBr() *ir.Instruction {
	attrs, bits, fallback := d.attributes(), d.uint(), d.uint()
	targets := append([]uint64{fallback}, d.take(d.uint())...)
	return d.finishCall(&callSite{ir.OpCallBr, attrs, bits >> callConvShift, bits&callExplicitType != 0, targets})
}

func (d *bodyDecoder) finishCall(site *callSite) *ir.Instruction {
	if !site.explicitType {
		d.failUnknown("form of call", uint64(d.code))
	}
	signature, callee := d.signature(), d.callee()
	for _, t := range signature.Params() {
		if t == ir.MetadataType {
			d.push(d.metadataArgument())
		} else {
			d.push(d.value(t))
		}
	}
	for d.more() {
		d.push(d.typedValue())
	}
	for i := range d.bundles {
		d.bundles[i].Start += len(d.operands)
		d.bundles[i].End += len(d.operands)
	}
	d.operands = append(d.operands, d.bundled...)
	for _, number := range site.targets {
		d.push(pick(&d.stream, d.blocks, number, "block").AsValue())
	}
	d.push(callee)
	if d.file.typedPointers {
		site.attrs = d.file.withPointees(site.attrs, signature)
		if asm := callee.AsInlineAsm(); asm != nil {
			site.attrs = d.file.withElementTypes(site.attrs, signature, asm)
		}
	}
	inst := d.create(site.op, signature.Result(), d.operands...)
	inst.SetFunctionType(signature.Type)
	inst.SetCallConv(ir.CallConv(site.convention & maxCallConv))
	inst.SetAttributes(site.attrs)
	if len(d.bundles) > 0 {
		inst.SetBundles(d.bundles)
		d.bundles, d.bundled = d.bundles[:0], d.bundled[:0]
	}
	return inst
}

func (d *bodyDecoder) metadataArgument() *ir.Value {
	return d.file.module.Resolve(d.describedValue(uint64(d.absolute(d.uint())))).AsOperand()
}

// bundle reads an operand bundle, which belongs to the next call.
func (d *bodyDecoder) bundle() {
	b := ir.Bundle{Tag: pick(&d.stream, d.file.bundleTags, d.uint(), "bundle tag"), Start: len(d.bundled)}
	for d.more() {
		if d.ops[d.taken] == metadataMarker {
			d.uint()
			d.bundled = append(d.bundled, d.metadataArgument())
		} else {
			d.bundled = append(d.bundled, d.typedValue())
		}
	}
	b.End = len(d.bundled)
	d.bundles = append(d.bundles, b)
}
