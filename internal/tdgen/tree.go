package tdgen

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Limits that keep a mistaken fragment from running away.
const (
	maxFragmentDepth = 32
	maxVariants      = 1024
	maxNodes         = 512     // of one tree
	maxExpansion     = 1 << 20 // nodes made in reading one record's patterns
)

// tree is the source side of a pattern, with its fragments expanded.
type tree struct {
	kind     pattern.NodeKind
	node     Record // the SDNode of an operation
	kids     []*tree
	variable string
	class    Record    // the register class that a leaf was given
	types    []mc.Type // those still possible; nil is any
	loose    bool      // cast to untyped: it need not settle on one type
	min, max int64     // of an immediate
	align    int       // of a load or store: bytes, or -1 for its size
}

func (t *tree) name() string {
	if t.node.def == nil {
		return ""
	}
	return t.node.Text("Opcode")
}

// typ returns the tree's type, or zero if it has not just one.
func (t *tree) typ() mc.Type {
	if len(t.types) != 1 {
		return 0
	}
	return t.types[0]
}

func (t *tree) hasResult() bool {
	return t.node.def == nil || t.node.Def("TypeProfile").Int("NumResults") > 0
}

// keyType is the type by which a pattern with this root is indexed.
func (t *tree) keyType() mc.Type {
	if !t.hasResult() && len(t.kids) > 0 {
		return t.kids[0].typ()
	}
	return t.typ()
}

// walk visits the nodes in prefix order.
func (t *tree) walk(visit func(*tree)) {
	visit(t)
	for _, kid := range t.kids {
		kid.walk(visit)
	}
}

// is reports whether the root's SDNode has a property.
func (t *tree) is(property string) bool {
	return slices.ContainsFunc(t.node.defs("Properties"), func(p *tablegen.Record) bool { return p.Name() == property })
}

// has reports whether any node has a property.
func (t *tree) has(property string) (found bool) {
	t.walk(func(n *tree) { found = found || n.is(property) })
	return found
}

func (t *tree) clone() *tree {
	c := *t
	c.kids = cloneAll(t.kids)
	return &c
}

func cloneAll(trees []*tree) []*tree {
	clones := make([]*tree, len(trees))
	for i, t := range trees {
		clones[i] = t.clone()
	}
	return clones
}

// describe names a node in a message.
func (t *tree) describe() string {
	switch {
	case t.variable != "":
		return "$" + t.variable
	case t.node.def != nil:
		return "the result of " + t.node.Name()
	}
	return "an operand"
}

// treeReader reads the source side of one record's patterns. Each method returns
// the alternatives that match, which share no nodes.
type treeReader struct {
	owner     Record
	arguments map[string][]*tree // of the fragment being expanded
	depth     int
	made      *int // counts towards maxExpansion
}

func newTreeReader(owner Record) treeReader { return treeReader{owner: owner, made: new(int)} }

func (r treeReader) value(v *tablegen.Value, name string) []*tree {
	if dag, ok := v.Dag(); ok {
		return r.named(r.dag(dag), name)
	}
	leaf := r.owner.b.recordOf(v)
	if leaf.IsA("PatFrags") || leaf.IsA("SDNode") {
		return r.named(r.dag(tablegen.Dag{Operator: v}), name)
	}
	t := r.leaf(v, leaf)
	if t == nil {
		return nil
	}
	argument, isArgument := r.arguments[name]
	if !isArgument {
		t.variable = name
		return []*tree{t}
	}
	if t.kind != pattern.Register {
		return r.narrowArgument(cloneAll(argument), t)
	}
	return r.cast(cloneAll(argument), t.types)
}

// narrowArgument applies a fragment's `addr:$x` or `imm:$x` to the leaves that were passed as $x.
func (r treeReader) narrowArgument(trees []*tree, leaf *tree) []*tree {
	for _, t := range trees {
		switch t.kind {
		case pattern.Register:
			t.kind, t.min, t.max = leaf.kind, leaf.min, leaf.max
		case pattern.Immediate:
			t.min, t.max = max(t.min, leaf.min), min(t.max, leaf.max)
		}
	}
	return r.cast(trees, leaf.types)
}

func (r treeReader) named(trees []*tree, name string) []*tree {
	for _, t := range trees {
		if name != "" && t.kind == pattern.Operation {
			r.owner.Errorf("gives the name $%s to a whole %s, but only leaves can have names", name, t.node.Name())
			return nil
		} else if name != "" {
			t.variable = name
		}
	}
	return trees
}

func (r treeReader) leaf(v *tablegen.Value, leaf Record) *tree {
	if n, ok := v.Int(); ok {
		return &tree{kind: pattern.Immediate, min: n, max: n}
	}
	b := r.owner.b
	switch {
	case v.Kind() == tablegen.KindUnset || leaf.Name() == "node":
		return &tree{kind: pattern.Register}
	case leaf.Name() == "addr" || leaf.IsA("MemoryOperand"):
		return &tree{kind: pattern.Address, types: only(mc.I64)}
	case leaf.IsA("RegisterClass"):
		return &tree{kind: pattern.Register, class: leaf, types: b.set.ClassTypes(b.classes[leaf.def])}
	case leaf.IsA("ValueType"):
		return &tree{kind: pattern.Register, types: only(leaf.valueType())}
	case leaf.IsA("ImmLeaf"):
		return &tree{kind: pattern.Immediate, types: only(leaf.Def("Type").valueType()), min: leaf.int64("Min"), max: leaf.int64("Max")}
	case leaf.IsA("Operand") && !leaf.IsA("LabelOperand"):
		return &tree{kind: pattern.Immediate, types: only(leaf.Def("Type").valueType()), min: math.MinInt64, max: math.MaxInt64}
	}
	r.owner.Errorf("has %s as a leaf of its pattern", v).
		Notef("a leaf is a register class, a type, addr, imm, an ImmLeaf or an integer")
	return nil
}

// only returns the set of one type, in which no type stands for any.
func only(t mc.Type) []mc.Type {
	if t == 0 {
		return nil
	}
	return []mc.Type{t}
}

func (r treeReader) dag(dag tablegen.Dag) []*tree {
	if *r.made > maxExpansion {
		return nil // it has been reported
	}
	trees := r.expand(dag)
	if *r.made > maxExpansion {
		return nil
	}
	*r.made++
	for _, t := range trees {
		nodes := 0
		t.walk(func(*tree) { nodes++ })
		if *r.made += nodes; nodes > maxNodes {
			*r.made += maxExpansion
		}
	}
	if *r.made > maxExpansion {
		r.owner.Errorf("has a pattern that is too large once its fragments are written out").
			Notef("a tree may have %d nodes, and all the alternatives %d", maxNodes, maxExpansion)
		return nil
	}
	return trees
}

func (r treeReader) expand(dag tablegen.Dag) []*tree {
	switch operator := r.owner.b.recordOf(dag.Operator); {
	case operator.IsA("ValueType"):
		if !r.takes(operator, dag, 1) {
			return nil
		}
		trees := r.value(dag.Args[0], dag.ArgNames[0])
		for _, t := range trees {
			t.loose = operator.valueType() == 0
		}
		return r.cast(trees, only(operator.valueType()))
	case operator.IsA("ImmLeaf") && len(dag.Args) == 0:
		return r.value(dag.Operator, dag.Name)
	case operator.IsA("PatFrags"):
		return r.fragment(operator, dag)
	case operator.IsA("SDNode"):
		if !r.takes(operator, dag, operator.Def("TypeProfile").Int("NumOperands")) {
			return nil
		}
		trees := []*tree{{kind: pattern.Operation, node: operator}}
		for i, arg := range dag.Args {
			trees = withKid(trees, r.value(arg, dag.ArgNames[i]))
			if len(trees) > maxVariants {
				r.owner.Errorf("has a pattern with more than %d alternatives", maxVariants)
				return nil
			}
		}
		return trees
	}
	r.owner.Errorf("has (%s ...) in its pattern, but that is not an operation, a fragment or a type", dag.Operator)
	return nil
}

// withKid returns each parent with each kid appended. It stops at one more than maxVariants.
func withKid(parents, kids []*tree) (trees []*tree) {
	for _, parent := range parents {
		for _, kid := range kids[:min(len(kids), maxVariants+1-len(trees))] {
			t := parent.clone()
			t.kids = append(t.kids, kid.clone())
			trees = append(trees, t)
		}
	}
	return trees
}

func (r treeReader) takes(operator Record, dag tablegen.Dag, want int) bool {
	if len(dag.Args) != want {
		r.owner.Errorf("gives %s %d operands in its pattern, but it takes %d", operator.Name(), len(dag.Args), want)
	}
	return len(dag.Args) == want
}

func (r treeReader) fragment(fragment Record, dag tablegen.Dag) (trees []*tree) {
	bodies, parameters := fragment.dags("Fragments"), fragment.dag("Operands").ArgNames
	if len(bodies) == 0 || !r.takes(fragment, dag, len(parameters)) {
		return nil
	}
	if r.depth == maxFragmentDepth {
		r.owner.Errorf("has fragments nested more than %d deep", maxFragmentDepth)
		return nil
	}
	inner := treeReader{owner: r.owner, arguments: map[string][]*tree{}, depth: r.depth + 1, made: r.made}
	for i, name := range parameters {
		inner.arguments[name] = r.value(dag.Args[i], dag.ArgNames[i])
	}
	for _, body := range bodies {
		trees = append(trees, inner.dag(body)...)
	}
	if align := fragment.Int("MinAlignment"); align != 0 {
		for _, t := range trees {
			t.align = align
		}
	}
	return trees
}

// cast narrows each tree's types to those given.
func (r treeReader) cast(trees []*tree, types []mc.Type) []*tree {
	for _, t := range trees {
		if !t.narrow(r.owner, types, "") {
			return nil
		}
	}
	return trees
}

// commuted returns the tree with the operands of its commutative nodes in every order, itself first.
func (t *tree) commuted() []*tree {
	root := *t
	root.kids = nil
	trees := []*tree{&root}
	for _, kid := range t.kids {
		trees = withKid(trees, kid.commuted())
		trees = trees[:min(len(trees), maxVariants)]
	}
	if len(t.kids) >= 2 && t.is("SDNPCommutative") {
		for _, swapped := range cloneAll(trees) {
			swapped.kids[0], swapped.kids[1] = swapped.kids[1], swapped.kids[0]
			trees = append(trees, swapped)
		}
	}
	return trees
}
