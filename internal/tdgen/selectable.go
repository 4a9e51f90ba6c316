package tdgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The built-in patterns may name what only a target's lowering asks for, and use a register at a width
// that the lowering knows to be harmless. An extension's patterns meet only the IR, so more is checked.

// checkSelectable makes sure that an extension's finished pattern can be matched and emitted.
func (r *resultReader) checkSelectable() {
	for _, node := range r.source.Nodes {
		if node.Kind == pattern.Operation && !isIROperation(node.Name) {
			r.owner.Errorf("has the operation %q in its pattern, which the IR lacks", node.Name).
				Notef(`an SDNode names an opcode ("add"), a comparison ("icmp.slt") or an intrinsic ("llvm.ctpop")`)
			return
		}
	}
	for i, step := range r.source.Steps {
		if !r.owner.b.succeeds(func() { r.checkStep(step, i == len(r.source.Steps)-1) }) {
			return
		}
	}
}

func isIROperation(name string) bool {
	for op := range ir.Opcode(ir.NumOpcodes) {
		if op.String() == name {
			return true
		}
	}
	for p := ir.FloatFalse; p <= ir.IntSLE; p++ {
		if (p <= ir.FloatTrue || p >= ir.IntEQ) && p.Opcode().String()+"."+p.String() == name {
			return true
		}
	}
	switch name {
	case pattern.Undefined, pattern.Splat, pattern.Gather, pattern.Scatter, pattern.SumInAnyOrder, pattern.ProductInAnyOrder:
		return true
	}
	return strings.HasPrefix(name, "llvm.") || strings.HasPrefix(name, pattern.CallPrefix) || pattern.ShuffleMask(name) != nil
}

// checkMatchable makes sure that some valid IR has the pattern's tree.
func (r *resultReader) checkMatchable() {
	rest := r.source.Nodes
	var visit func() pattern.SourceNode
	visit = func() pattern.SourceNode {
		node := rest[0]
		rest = rest[1:]
		operands := make([]pattern.SourceNode, node.Arity)
		for i := range operands {
			operands[i] = visit()
		}
		if reason := whyNeverMatches(node, operands); reason != "" {
			r.owner.Errorf("has a pattern that can never match: %s", reason)
		}
		return node
	}
	visit()
}

func whyNeverMatches(node pattern.SourceNode, operands []pattern.SourceNode) string {
	// isCondition allows a comparison of scalars to be given as the i8 that holds it.
	isCondition := func(n pattern.SourceNode, of mc.Type) bool {
		return n.Type == 0 || of == 0 || n.Type == mc.I1.WithLanes(of.Lanes()) || n.Type == mc.I8 && !of.IsVector() && pattern.IsComparison(n.Name)
	}
	switch mask := pattern.ShuffleMask(node.Name); {
	case node.Kind == pattern.Immediate && node.Min > node.Max:
		return "no constant in its range fits the instruction"
	case pattern.IsComparison(node.Name) && len(operands) > 0 && !isCondition(node, operands[0].Type):
		return fmt.Sprintf("a comparison of %s gives %s, not %s",
			typeNames(operands[0].Type), typeNames(mc.I1.WithLanes(operands[0].Type.Lanes())), typeNames(node.Type))
	case node.Name == "select" && len(operands) > 0 && !isCondition(operands[0], node.Type) && !isCondition(operands[0], mc.I1):
		return fmt.Sprintf("a select of %s has a condition of %s, not %s",
			typeNames(node.Type), typeNames(mc.I1.WithLanes(node.Type.Lanes())), typeNames(operands[0].Type))
	case mask != nil && len(operands) > 0 && node.Type != 0 && operands[0].Type != 0:
		if want := operands[0].Type.WithLanes(len(mask)); node.Type != want {
			return fmt.Sprintf("a shuffle that takes %d lanes gives %s, not %s", len(mask), typeNames(want), typeNames(node.Type))
		}
		if lanes := len(operands) * operands[0].Type.Lanes(); slices.Min(mask) < 0 || int(slices.Max(mask)) >= lanes {
			return fmt.Sprintf("the lanes of its shuffle are numbered from 0 to %d", lanes-1)
		}
	}
	return ""
}

func (r *resultReader) checkStep(step pattern.SourceStep, last bool) {
	b := r.owner.b
	desc, operands, name := b.set.Desc(step.Opcode), b.set.Operands(step.Opcode), b.set.Name(step.Opcode)
	if desc.Is(mc.Terminator|mc.Call) || desc.Is(mc.Pseudo) && int(step.Opcode) >= len(b.base.Descs) {
		r.owner.Errorf("has a pattern that selects %s, which is a jump, a call or a pseudo-instruction", name).
			Notef("select only instructions that have an encoding and go on to the next")
		return
	}
	for _, o := range operands {
		if o.Kind == mc.Register && !b.target.Allocates(b.set.Class(o.Class)) {
			r.owner.Errorf("has a pattern that needs a register of %s, which is never allocated", b.set.ClassName(o.Class)).
				Notef("use another class, or leave out the pattern and use inline assembly")
			return
		}
	}
	if last && !pattern.IsStore(r.source.Nodes[0].Name) && (r.source.Nodes[0].Type != 0 || !strings.HasPrefix(r.source.Nodes[0].Name, pattern.CallPrefix)) {
		if desc.NumDefs > 0 {
			r.checkHolds(operands[0].Class, r.source.Type, "the result of "+name)
		} else if b.set.Implicit(step.Opcode).DefUnits == 0 && r.source.Nodes[0].Type != 0 {
			r.owner.Errorf("matches a value, but %s has no result", name).Notef("end with an instruction that has (outs ...)")
		}
	}
	for i, input := range operands[desc.NumDefs:] {
		switch arg := step.Args[i]; {
		case input.Kind == mc.Immediate && arg.Kind == pattern.FromVariable:
			b.target.NarrowImmediate(input, &r.source.Nodes[r.variables[arg.Value].node].Node)
		case input.Kind != mc.Register:
		case arg.Kind == pattern.FromVariable:
			v := r.variables[arg.Value]
			r.checkHolds(input.Class, r.source.Nodes[v.node].Type, "$"+v.name+" in "+name)
		case arg.Kind == pattern.FromStep:
			r.checkFeeds(r.source.Steps[arg.Value].Opcode, step.Opcode, input.Class)
		}
	}
}

// checkHolds makes sure that a class, or a narrower one on the same registers, holds a type.
func (r *resultReader) checkHolds(c mc.ClassID, t mc.Type, what string) {
	set := r.owner.b.set
	for other := range set.Classes {
		if set.Overlap(mc.ClassID(other), c) && set.Classes[other].Bytes <= set.Class(c).Bytes &&
			slices.Contains(set.ClassTypes(mc.ClassID(other)), t) {
			return
		}
	}
	if t == 0 {
		r.owner.Errorf("has a pattern that does not say what type %s has", what).
			Notef("give the type, as in (%s ...)", typeNames(set.ClassTypes(c)[0]))
		return
	}
	r.owner.Errorf("has a pattern in which %s is %s, but %s holds only %s", what, typeNames(t), set.ClassName(c), typeNames(set.ClassTypes(c)...)).
		Notef("use a type that %s holds, or an instruction with another class", set.ClassName(c))
}

func (r *resultReader) checkFeeds(from, to mc.Opcode, input mc.ClassID) {
	set := r.owner.b.set
	feeds := set.Implicit(from).DefUnits&set.Class(input).Units != 0
	if set.Desc(from).NumDefs > 0 {
		feeds = set.Overlap(set.Operands(from)[0].Class, input)
	}
	if !feeds {
		r.owner.Errorf("passes the result of %s to %s, but it is not in a register of %s", set.Name(from), set.Name(to), set.ClassName(input)).
			Notef("put between them an instruction that moves it there")
	}
}

// usesUnitOperations reports whether a tree has an operation of td/TargetUnits.td.
func (t *tree) usesUnitOperations() (found bool) {
	t.walk(func(n *tree) {
		found = found || n.node.def != nil && (strings.HasPrefix(n.node.def.Name(), DefaultPrefix) ||
			n.node.IsA(DefaultPrefix+"vector_shuffle") || n.node.IsA(DefaultPrefix+"UserIntrinsic"))
	})
	return found
}
