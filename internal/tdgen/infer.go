package tdgen

import (
	"slices"

	"github.com/lathe-ir/lathe/mc"
)

// narrow keeps those of the node's types that are allowed, where nil allows any.
// If none is left it reports a mistake, giving as the reason what asked for them.
func (t *tree) narrow(owner Record, allowed []mc.Type, reason string) bool {
	switch {
	case allowed == nil:
		return true
	case t.types == nil:
		t.types = allowed
		return true
	}
	return t.filter(owner, func(x mc.Type) bool { return slices.Contains(allowed, x) }, typeNames(allowed...)+reason)
}

// filter keeps those of the node's types that pass a test, which `wanted` puts in words.
func (t *tree) filter(owner Record, keep func(mc.Type) bool, wanted string) bool {
	if t.types == nil {
		return true
	}
	kept := slices.DeleteFunc(slices.Clone(t.types), func(x mc.Type) bool { return !keep(x) })
	if len(kept) > 0 {
		t.types = kept
		return true
	}
	if class := t.class; class.def != nil && slices.Equal(t.types, class.b.set.ClassTypes(class.b.classes[class.def])) {
		owner.Errorf("has a pattern that needs %s to be %s, but %s holds only %s", t.describe(), wanted, class.Name(), typeNames(t.types...)).
			Notef("use a type that %s holds, or add the type to that class", class.Name())
	} else {
		owner.Errorf("has a pattern that needs %s to be %s, but it is %s", t.describe(), wanted, typeNames(t.types...))
	}
	return false
}

// inferTypes settles the type of each node. One that nothing constrains matches any type.
func inferTypes(owner Record, root *tree) bool {
	var nodes []*tree
	root.walk(func(t *tree) { nodes = append(nodes, t) })
	possibilities := func() (n int) {
		for _, t := range nodes {
			if n += len(t.types); t.types == nil {
				n += 1 << 16
			}
		}
		return n
	}
	for before := -1; before != possibilities(); {
		before = possibilities()
		for _, t := range nodes {
			if !t.applyProfile(owner) || !t.agreeWithNamesakes(owner, nodes) {
				return false
			}
		}
	}
	for _, t := range nodes {
		if len(t.types) > 1 && !t.loose {
			owner.Errorf("has a pattern in which %s could be %s", t.describe(), typeNames(t.types...)).
				Notef("say which, as in (%s ...), or accept any with (untyped ...)", typeNames(t.types[0]))
			return false
		}
	}
	if root.node.def == nil {
		owner.Errorf("has a pattern that is only a leaf").Notef("a pattern starts with an operation, such as add or load")
		return false
	}
	if root.keyType() == 0 && (root.hasResult() || len(root.kids) > 0) {
		owner.Errorf("has a pattern that does not say what type %s works on", root.node.Name()).
			Notef("give the type, as in (i32 ...)")
		return false
	}
	return true
}

func (t *tree) agreeWithNamesakes(owner Record, nodes []*tree) bool {
	for _, other := range nodes {
		if t.variable != "" && other.variable == t.variable && !t.narrow(owner, other.types, ", as it is elsewhere") {
			return false
		}
	}
	return true
}

// applyProfile narrows the types of an operation and its operands by its SDNode's constraints.
func (t *tree) applyProfile(owner Record) bool {
	if t.node.def == nil {
		return true
	}
	values := t.kids
	if t.hasResult() {
		values = append([]*tree{t}, t.kids...)
	}
	for _, def := range t.node.Def("TypeProfile").defs("Constraints") {
		constraint := owner.b.read(def)
		i, j := constraint.Int("OperandNum"), constraint.Int("OtherOperandNum")
		if i < 0 || max(i, j) >= len(values) {
			owner.Errorf("uses %s, whose type profile constrains a value that it does not have", t.node.Name())
			return false
		}
		if !applyConstraint(owner, constraint, values[i], values[max(j, 0)], " for "+t.node.Name()) {
			return false
		}
	}
	return true
}

func applyConstraint(owner, constraint Record, a, b *tree, reason string) bool {
	// related keeps the types of each node that stand in a relation to some type of the other.
	related := func(holds func(x, y mc.Type) bool, wanted string) bool {
		if a.types == nil || b.types == nil {
			return true
		}
		wanted += " " + typeNames(b.types...) + reason
		return a.filter(owner, func(x mc.Type) bool {
			return slices.ContainsFunc(b.types, func(y mc.Type) bool { return holds(x, y) })
		}, wanted) && b.filter(owner, func(y mc.Type) bool {
			return slices.ContainsFunc(a.types, func(x mc.Type) bool { return holds(x, y) })
		}, wanted)
	}
	switch constraint.Text("Rule") {
	case "type":
		return a.narrow(owner, only(constraint.Def("VT").valueType()), reason)
	case "int":
		return a.filter(owner, func(x mc.Type) bool { return x.Kind() == mc.KindInt }, "an integer"+reason)
	case "float":
		return a.filter(owner, mc.Type.IsFloat, "floating-point"+reason)
	case "vector":
		return a.filter(owner, mc.Type.IsVector, "a vector"+reason)
	case "same":
		return b.narrow(owner, a.types, reason) && a.narrow(owner, b.types, reason)
	case "element":
		return a.narrow(owner, only(b.typ().Elem()), reason) &&
			related(func(x, y mc.Type) bool { return x == y.Elem() }, "an element of")
	case "mask":
		if b.typ() == 0 {
			return related(func(x, y mc.Type) bool { return x == mc.I1.WithLanes(y.Lanes()) }, "a mask for")
		}
		return a.narrow(owner, only(mc.I1.WithLanes(b.typ().Lanes())), reason)
	case "widened":
		if lanes := a.leafLanes(); lanes > 0 && b.typ() != 0 {
			return a.narrow(owner, only(b.typ().WithLanes(lanes)), reason)
		}
		return true
	case "lanes":
		return related(func(x, y mc.Type) bool { return x.Lanes() == y.Lanes() }, "of as many lanes as")
	case "size":
		return related(func(x, y mc.Type) bool { return x.Bits()*x.Lanes() == y.Bits()*y.Lanes() }, "the size of")
	case "narrower":
		return related(func(x, y mc.Type) bool { return x.Bits() < y.Bits() }, "narrower than")
	}
	owner.Errorf("uses the unknown type constraint %q", constraint.Text("Rule"))
	return false
}

// leafLanes returns the length of the first vector in a tree whose type is settled, or zero.
func (t *tree) leafLanes() (lanes int) {
	t.walk(func(n *tree) {
		if lanes == 0 && n.typ().IsVector() {
			lanes = n.typ().Lanes()
		}
	})
	return lanes
}
