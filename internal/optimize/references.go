package optimize

import (
	"slices"
	"strings"
	"unicode"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// scanner lists the globals that a function's code names, and how it uses them.
type scanner struct {
	references []reference
	arguments  []*ir.Value
}

func (s *scanner) add(g *ir.Global, usage usage) {
	if i := g.Index(); i >= 0 && (g.Kind() != ir.KindFunction || g.AsFunction().Intrinsic() == ir.NotIntrinsic) {
		s.references = append(s.references, reference{int32(i), int32(len(s.arguments)), usage})
	}
}

func (s *scanner) addAll(v *ir.Value, usage usage) {
	for g := range v.Globals() {
		s.add(g, usage)
	}
}

// addHeader adds what a global names outside any code.
func (s *scanner) addHeader(g *ir.Global) {
	for _, operand := range g.Operands() {
		s.addAll(operand, escaped)
	}
	if g.Kind() == ir.KindVariable {
		s.addAll(g.Attachment(ir.AttachAssociated).Operand(0).Value(), escaped)
	}
}

func (s *scanner) addCode(p *Passes, n *node) {
	for inst := range p.Body.Instructions() {
		for i := range inst.NumOperands() {
			if v := inst.Operand(i); v.Kind() >= ir.KindFunction && v.Kind() <= ir.KindIFunc || v.Kind() >= ir.KindAggregate {
				s.addOperand(p, inst, i)
			} else if asm := v.AsInlineAsm(); asm != nil {
				eachNamed(p.Body.Module(), asm.Text, func(g *ir.Global) { s.add(g, escaped) })
			}
		}
		if inst.Opcode() == ir.OpCall && inst.TailKind() == ir.MustTail {
			n.mustTail = true
		}
	}
}

func (s *scanner) addOperand(p *Passes, inst *ir.Instruction, i int) {
	v := inst.Operand(i)
	if fn := v.AsFunction(); fn != nil && inst.IsCall() && i == inst.NumOperands()-1 && inst.CalledFunction() == fn {
		usage := called
		if inst.TailKind() == ir.MustTail || inst.CallConv() != fn.CallConv || len(inst.Bundles()) > 0 || inst.Opcode() == ir.OpCallBr {
			usage |= escaped
		}
		if s.add(&fn.Global, usage); fn.Linkage.IsLocal() {
			for i := range fn.ValueType.Params() {
				if s.arguments = append(s.arguments, nil); inst.Arg(i).IsConstant() {
					s.arguments[len(s.arguments)-1] = inst.Arg(i)
				}
			}
		}
		return
	}
	if v.Type().IsPointer() {
		if root, _ := analysis.StripOffsets(p.Layout, v); root.Kind() == ir.KindVariable && root.AsGlobal().Linkage.IsLocal() {
			s.addAll(v, usageOf(p, inst, i, root.AsVariable()))
			return
		}
	}
	s.addAll(v, escaped)
}

// usageOf says what an instruction does with the address of a variable.
func usageOf(p *Passes, inst *ir.Instruction, i int, variable *ir.Variable) (u usage) {
	var uses analysis.PointerUses
	switch op := inst.Opcode(); {
	case variable.Immutable:
		return escaped
	case op == ir.OpLoad && !inst.IsVolatile():
		return read
	case op == ir.OpStore && i == 1 && analysis.IsPlainAccess(inst):
		// A store of the initial value changes nothing, if there is no other.
		if inst.Pointer() == variable.AsValue() && ir.SameValue(inst.Operand(0), variable.Initializer()) {
			return 0
		}
		return written
	case op == ir.OpGetElementPtr && i == 0 && !inst.Type().IsVector():
		uses = p.Trace(inst.AsValue())
	case inst.IsCall() && i < inst.NumArgs():
		s := p.Call(inst)
		uses = analysis.PointerUses{Escapes: !s.NotCaptured.Has(i), Passed: inst.Intrinsic() == ir.NotIntrinsic, Access: s.Through(i)}
	default:
		return escaped
	}
	if uses.Escapes || uses.Returned {
		return escaped
	} else if uses.Passed {
		u = passed
	}
	return u | usage(uses.Access)
}

// take gives a node what has been listed.
func (s *scanner) take(n *node) {
	n.references, n.arguments = slices.Clone(s.references), slices.Clone(s.arguments)
	s.references, s.arguments = s.references[:0], s.arguments[:0]
}

// eachNamed visits the globals whose names are words of some assembly text.
func eachNamed(m *ir.Module, text string, visit func(*ir.Global)) {
	separates := func(r rune) bool { return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, separates) {
		if g := m.Lookup(word); g != nil {
			visit(g)
		}
	}
}

// isRoot reports whether a global is needed whether or not anything in its module uses it.
func (p *Program) isRoot(g *ir.Global) bool {
	if g.IsDeclaration() {
		return false
	} else if fn := g.AsFunction(); p.OnlyAlwaysInline && (fn == nil || !fn.Attributes.Has(ir.AttrAlwaysInline)) {
		return true
	}
	return !g.Linkage.IsDiscardable() || g.Kind() > ir.KindVariable || p.Needed != nil && p.Needed(g)
}

// markLive finds what the roots lead to. A comdat lives or goes as a whole.
func (p *Program) markLive(references func(n *node, visit func(target int32))) {
	var pending []int32
	visit := func(i int32) {
		if n := &p.nodes[i]; !n.live {
			n.live, pending = true, append(pending, i)
		}
	}
	groups := map[*ir.Comdat][]int32{}
	for i := range p.nodes {
		n := &p.nodes[i]
		if n.live = false; n.global.Comdat != nil && n.global.Comdat.Name != n.global.Name() {
			groups[n.global.Comdat] = append(groups[n.global.Comdat], int32(i))
		}
	}
	for i := range p.nodes {
		if p.isRoot(p.nodes[i].global) {
			visit(int32(i))
		}
	}
	eachNamed(p.module, p.module.Asm, func(g *ir.Global) {
		p.nodes[g.Index()].escapes = true
		visit(int32(g.Index()))
	})
	for len(pending) > 0 {
		n := &p.nodes[pending[len(pending)-1]]
		pending = pending[:len(pending)-1]
		references(n, visit)
		if members := groups[n.global.Comdat]; len(members) > 0 {
			delete(groups, n.global.Comdat)
			if key := p.module.Lookup(n.global.Comdat.Name); key != nil && key.Comdat == n.global.Comdat {
				visit(int32(key.Index()))
			}
			for _, member := range members {
				visit(member)
			}
		}
	}
}

// finalReferences visits what a global still names after the second phase.
func (p *Program) finalReferences(n *node, visit func(int32)) {
	var each func(v *ir.Value)
	each = func(v *ir.Value) {
		for g := range v.Globals() {
			if i := g.Index(); i >= 0 {
				visit(int32(i))
			} else if table := g.AsVariable(); table != nil {
				each(table.Initializer())
			}
		}
	}
	if n.final == nil {
		for _, r := range n.references {
			visit(r.target)
		}
		return
	}
	each(n.final.Personality)
	each(n.global.AsFunction().Prefix())
	each(n.global.AsFunction().Prologue())
	for _, v := range n.final.Code.Constants() {
		if asm := v.AsInlineAsm(); asm != nil {
			eachNamed(p.module, asm.Text, func(g *ir.Global) { visit(int32(g.Index())) })
		} else if v.Kind() < ir.KindInt || v.Kind() >= ir.KindAggregate {
			each(v)
		}
	}
}

// surveyUses finds, from the live code, the variables that are never written or never read, and the parameters
// that are always given the same constant.
func (p *Program) surveyUses() {
	usages := make([]usage, len(p.nodes))
	for i := range p.nodes {
		if caller := &p.nodes[i]; caller.live {
			for _, r := range caller.references {
				if usages[r.target] |= r.usage; r.usage&called != 0 {
					p.noteCall(caller, r)
				}
			}
			caller.arguments = nil
		}
	}
	for i, u := range usages {
		n := &p.nodes[i]
		n.escapes = n.escapes || u&escaped != 0 || p.OnlyAlwaysInline || !n.global.Linkage.IsLocal() || p.isRoot(n.global)
		// What attributes say of a function's memory would not hold of a global that it came to name itself.
		if n.escapes || !n.exact || !n.optimized || n.declared.Memory.At(ir.MemoryOther) != ir.AccessReadWrite && n.declared.Memory.At(ir.MemoryArg) != ir.AccessNone {
			n.constants = nil
		}
		for _, constant := range n.constants { // the callee now names it, and may use it in any way
			for g := range constant.Globals() {
				n.references = append(n.references, reference{target: int32(g.Index()), usage: escaped})
			}
		}
		// A linker gives a program the bounds of a named section.
		if v := n.global.AsVariable(); v != nil && !n.escapes && v.Section == "" && !v.ExternallyInitialized {
			for _, trait := range [...]struct {
				absent usage
				trait  analysis.VariableTraits
			}{{written, analysis.NeverWritten}, {read, analysis.NeverRead}, {passed, analysis.Unescaped}} {
				if u&trait.absent == 0 {
					n.variable |= trait.trait
				}
			}
		}
	}
}

func (p *Program) noteCall(caller *node, r reference) {
	callee := &p.nodes[r.target]
	fn := callee.global.AsFunction()
	if callee.calls++; !fn.Linkage.IsLocal() {
		return
	}
	args := caller.arguments[r.firstArgument:][:len(fn.ValueType.Params())]
	if callee.calls == 1 {
		callee.constants = slices.Clone(args)
	}
	for i, arg := range args {
		if known := callee.constants[i]; known != nil && (arg == nil || !ir.SameValue(arg, known) || !isPassedAsItIs(fn, i) || known.IsUndefOrPoison()) {
			callee.constants[i] = nil
		}
	}
}

// isPassedAsItIs reports whether the callee gets the very value of argument i, in a way that has no other meaning.
func isPassedAsItIs(fn *ir.Function, i int) bool {
	set := fn.Attributes.Param(i)
	for _, kind := range [...]ir.AttrKind{ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrSwiftError, ir.AttrSRet, ir.AttrNest, ir.AttrReturned} {
		if set.Has(kind) {
			return false
		}
	}
	return true
}
