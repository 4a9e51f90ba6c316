package text

import "github.com/lathe-ir/lathe/ir"

// commonInstruction reads the instructions that make up most of any module, if they start as LLVM prints them.
func (p *bodyParser) commonInstruction() *ir.Instruction {
	switch p.ch {
	case 'l':
		if x := p.window(p.pos); x<<24>>24 == loadSpace && startsScalar(byteAt(x, 5)) {
			p.pos, p.ch = p.pos+len("load "), byteAt(x, 5)
			t := p.typ()
			return p.access(p.build(ir.OpLoad, t, p.nextOperand()), t)
		}
	case 's':
		if x := p.window(p.pos); x<<16>>16 == storeSpace && startsScalar(byteAt(x, 6)) {
			p.pos, p.ch = p.pos+len("store "), byteAt(x, 6)
			v := p.typedValue()
			return p.access(p.build(ir.OpStore, ir.Void, v, p.nextOperand()), v.Type())
		}
	case 'g':
		if p.acceptText("getelementptr inbounds ") {
			flags := ir.FlagInBounds
			if p.acceptText("nuw ") {
				flags |= ir.FlagNUW
			}
			if p.land(p.pos, p.at(p.pos)); p.ch == 'n' || p.ch == 'i' && p.at(p.pos+1) == 'n' {
				flags |= p.flags(ir.OpGetElementPtr.AllowedFlags()) &^ ir.FlagNUSW
			}
			inst := p.getElementPtr()
			inst.SetFlags(flags)
			return inst
		}
	case 'c':
		if p.acceptText("call ") {
			p.land(p.pos, p.at(p.pos))
			return p.flaggedCall(ir.TailNone)
		}
	case 't':
		if p.acceptText("tail call ") {
			p.land(p.pos, p.at(p.pos))
			return p.flaggedCall(ir.Tail)
		}
	case 'i':
		if p.acceptText("icmp eq ") {
			p.land(p.pos, p.at(p.pos))
			return p.compare(ir.OpICmp, ir.IntEQ)
		}
	case 'p':
		if p.acceptText("phi i") || p.acceptText("phi p") { // with no fast-math flags
			p.pos, p.ch = p.pos-1, p.src[p.pos-1]
			return p.phi()
		}
	case 'b':
		if p.acceptText("br ") {
			p.land(p.pos, p.at(p.pos))
			return p.branch()
		}
	}
	return nil
}

func (p *bodyParser) flaggedCall(tail ir.TailKind) *ir.Instruction {
	flags := p.flags(ir.OpCall.AllowedFlags())
	inst := p.call(ir.OpCall, tail)
	inst.SetFlags(flags)
	return inst
}

// startsScalar reports whether c, after load or store, starts a type and not atomic or volatile.
func startsScalar(c byte) bool { return c == 'i' || c == 'p' }
