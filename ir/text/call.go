package text

import (
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// An undeclaredIntrinsic is one that is called with no declaration, which LLVM allows.
type undeclaredIntrinsic struct {
	name      string
	signature *ir.Type
}

// call reads a call, invoke or callbr after its flags.
func (p *bodyParser) call(op ir.Opcode, tail ir.TailKind) *ir.Instruction {
	callConv, space := ir.CallConvC, p.module.Layout.ProgramAddrSpace()
	if p.sets = append(p.sets[:0], nil, nil); !p.atCommonType() {
		callConv = p.callConv()
		p.sets[1] = p.attributes(onValue)
		space = p.addrSpace(space)
	}
	pointer := ir.PointerType(space)
	signature := p.typ()
	callee, undeclared := p.callee(pointer)
	p.pushArguments(tail)
	if signature.Kind() != ir.TypeFunction {
		signature = p.impliedSignature(signature, callee)
	}
	if undeclared != "" {
		callee = p.declareIntrinsic(undeclared, signature)
	} else if asm := callee.AsInlineAsm(); asm != nil {
		asm.Signature = signature
	}
	if p.ch != '%' {
		p.sets[0] = p.attributes(onFunction)
	}
	p.pushBundles()
	if op != ir.OpCall {
		p.expectWord("to")
		p.push(p.target())
		if op == ir.OpCallBr {
			p.pushTargets()
		} else {
			p.expectWord("unwind")
			p.push(p.target())
		}
	}
	p.push(callee)
	inst := p.buildPushed(op, signature.Result())
	inst.SetFunctionType(signature)
	inst.SetCallConv(callConv)
	inst.SetTailKind(tail)
	inst.SetAttributes(p.attributeList(p.sets))
	if len(p.bundles) > 0 {
		inst.SetBundles(p.bundles)
	}
	p.outdated = p.outdated || upgrade.Needed(inst)
	return inst
}

// callee reads what is called. For an intrinsic with no declaration it returns only the name.
func (p *bodyParser) callee(pointer *ir.Type) (callee *ir.Value, undeclared string) {
	start := p.pos
	if p.ch == 'a' && p.acceptWord("asm") {
		return p.inlineAsm(), ""
	}
	if g := p.plainCallee(); g != nil && g.Type() == pointer {
		p.pos, p.ch = start+len("@")+len(g.Name()), '('
		return g.AsValue(), ""
	}
	if p.ch == '@' {
		id := p.ident()
		g := p.file.global(id)
		if g != nil && g.Type() == pointer {
			return g.AsValue(), ""
		}
		if g == nil && ir.LookupIntrinsic(id.name) != ir.NotIntrinsic {
			return nil, id.name
		}
		p.seek(start)
	}
	return p.value(pointer), ""
}

// plainCallee returns the global that is named from the cursor up to a parenthesis, or nil.
// To find that is much quicker than to look at each byte of a long name.
func (p *bodyParser) plainCallee() *ir.Global {
	const longest = 1024
	if p.ch != '@' || p.file.hasOddNames || p.at(p.pos+1) == '"' {
		return nil
	}
	end := p.find('(', p.pos, min(p.pos+longest, len(p.src)))
	if p.at(end) != '(' {
		return nil
	}
	return p.module.Lookup(p.src[p.pos+1 : end])
}

func (p *bodyParser) inlineAsm() *ir.Value {
	asm := ir.NewInlineAsm(nil, "", "")
	asm.SideEffect, asm.AlignStack = p.acceptWord("sideeffect"), p.acceptWord("alignstack")
	asm.IntelDialect, asm.Unwind = p.acceptWord("inteldialect"), p.acceptWord("unwind")
	asm.Text = p.string()
	p.expect(',')
	asm.Constraints = p.string()
	return asm.AsValue()
}

func (p *bodyParser) pushArguments(tail ir.TailKind) {
	p.expect('(')
	for p.more(')', len(p.values) == 0) {
		if tail == ir.MustTail && p.acceptEllipsis() {
			p.expect(')')
			return
		}
		t := p.typ()
		var attrs *ir.AttributeSet
		if p.ch != '%' {
			attrs = p.attributes(onValue)
		}
		p.sets = append(p.sets, attrs)
		p.push(p.value(t))
	}
}

// impliedSignature returns the type of a call that gives only its result type, from the pushed arguments.
func (p *bodyParser) impliedSignature(result *ir.Type, callee *ir.Value) *ir.Type {
	if callee != nil && callee.Kind() == ir.KindFunction && p.argumentsFit(callee.AsFunction().ValueType, result) {
		return callee.AsFunction().ValueType
	}
	for _, arg := range p.values {
		p.types = append(p.types, arg.Type())
	}
	signature := ir.FunctionType(result, reading.Pop(&p.types, 0)...)
	p.check(p.start, signature.Check())
	return signature
}

func (p *bodyParser) argumentsFit(signature, result *ir.Type) bool {
	if signature.Result() != result || signature.IsVariadic() || len(signature.Params()) != len(p.values) {
		return false
	}
	for i, param := range signature.Params() {
		if p.values[i].Type() != param {
			return false
		}
	}
	return true
}

func (p *bodyParser) declareIntrinsic(name string, signature *ir.Type) *ir.Value {
	key := undeclaredIntrinsic{name, signature}
	f := p.undeclared[key]
	if f == nil {
		if p.undeclared == nil {
			p.undeclared = map[undeclaredIntrinsic]*ir.Function{}
		}
		f = ir.NewFunction(name, signature)
		upgrade.Declaration(f)
		p.undeclared[key] = f
	}
	return f.AsValue()
}

func (p *bodyParser) pushBundles() {
	p.bundles = p.bundles[:0]
	if !p.accept('[') {
		return
	}
	for p.more(']', len(p.bundles) == 0) {
		bundle := ir.Bundle{Tag: p.string(), Start: len(p.values)}
		p.expect('(')
		for p.more(')', len(p.values) == bundle.Start) {
			p.push(p.typedValue())
		}
		bundle.End = len(p.values)
		p.bundles = append(p.bundles, bundle)
	}
}
