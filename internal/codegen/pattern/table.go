package pattern

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/lathe-ir/lathe/mc"
)

// Table is an immutable set of patterns, indexed by root operation and type.
type Table struct {
	// NameText holds the operations' names in sorted order, and Names the place of each.
	NameText string
	Names    []Span
	// Roots gives each named operation's groups.
	Roots []Span
	// Covered gives, for each operation, those that the patterns rooted at it can fold.
	Covered  []OpFilter
	Groups   []Group
	Patterns []Pattern
	Nodes    []Node
	Steps    []Step
	Args     []Arg
}

// OpFilter is a Bloom filter of operations: it may have false positives.
type OpFilter uint64

// AnyOp has every operation.
const AnyOp = ^OpFilter(0)

// Has reports whether op may be in the filter.
func (f OpFilter) Has(op Op) bool { return f>>(op%64)&1 != 0 }

// Lookup returns the operation with that name, or NoOp.
func (t *Table) Lookup(name string) Op {
	i, found := sort.Find(len(t.Names), func(i int) int { return cmp.Compare(name, t.name(i)) })
	if !found {
		return NoOp
	}
	return firstNamedOp + Op(i)
}

// NumOps returns a number above every operation.
func (t *Table) NumOps() int { return int(firstNamedOp) + len(t.Names) }

// Name returns the name of an operation that Lookup found.
func (t *Table) Name(op Op) string { return t.name(int(op - firstNamedOp)) }

func (t *Table) name(i int) string { return t.NameText[t.Names[i].Start:t.Names[i].End] }

// Candidates returns the patterns rooted at op on that type, best first.
func (t *Table) Candidates(op Op, typ mc.Type) []Pattern {
	span := t.Group(op, typ)
	return t.Patterns[span.Start:span.End]
}

// Ops returns the operations that have names.
func (t *Table) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for op := firstNamedOp; int(op) < t.NumOps() && yield(op); op++ {
		}
	}
}

// GroupsOf returns the groups of the patterns rooted at op.
func (t *Table) GroupsOf(op Op) []Group {
	if op < firstNamedOp {
		return nil
	}
	root := t.Roots[op-firstNamedOp]
	return t.Groups[root.Start:root.End]
}

// Group returns the place of those candidates in t.Patterns.
func (t *Table) Group(op Op, typ mc.Type) Span {
	for _, group := range t.GroupsOf(op) {
		if group.Type == typ {
			return group.Patterns
		}
	}
	return Span{}
}

// Source is a pattern before it joins a Table.
type Source struct {
	// Type is the Group's type.
	Type  mc.Type
	Nodes []SourceNode
	Steps []SourceStep
	Needs mc.Features
	Shuns mc.Features
	// AddedComplexity is added to the size of the tree. Larger patterns are tried first, and equal
	// ones in the order given.
	AddedComplexity int
}

// SourceNode is a Node whose operation is still a name.
type SourceNode struct {
	Node
	Name string
}

// SourceStep is a Step with its own arguments.
type SourceStep struct {
	Opcode mc.Opcode
	Type   mc.Type
	Args   []Arg
}

// Build indexes patterns.
func Build(sources []Source) *Table {
	t := new(Table)
	t.addNames(sources)
	t.Roots = make([]Span, len(t.Names))
	t.Covered = slices.Repeat([]OpFilter{1 << NoOp}, t.NumOps())
	sources = slices.Clone(sources)
	slices.SortStableFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.Nodes[0].Name, b.Nodes[0].Name), cmp.Compare(a.Type, b.Type),
			cmp.Compare(b.complexity(), a.complexity()))
	})
	for _, source := range sources {
		root := &t.Roots[t.Lookup(source.Nodes[0].Name)-firstNamedOp]
		if root.Start == root.End {
			root.Start = uint32(len(t.Groups))
			root.End = root.Start
		}
		if root.Start == root.End || t.Groups[root.End-1].Type != source.Type {
			t.Groups = append(t.Groups, Group{source.Type, Span{Start: uint32(len(t.Patterns))}})
			root.End++
		}
		t.addPattern(source)
		t.Groups[root.End-1].Patterns.End = uint32(len(t.Patterns))
	}
	return t
}

func (t *Table) addNames(sources []Source) {
	var names []string
	for _, source := range sources {
		for _, node := range source.Nodes {
			if node.Kind == Operation {
				names = append(names, node.Name)
			}
		}
	}
	slices.Sort(names)
	var text []byte
	for _, name := range slices.Compact(names) {
		t.Names = append(t.Names, appendSpan(&text, []byte(name)...))
	}
	t.NameText = string(text)
}

func (t *Table) addPattern(source Source) {
	nodes := make([]Node, len(source.Nodes))
	for i, node := range source.Nodes {
		nodes[i] = node.Node
		if node.Kind == Operation {
			if nodes[i].Op = t.Lookup(node.Name); i > 0 {
				t.Covered[nodes[0].Op] |= 1 << (nodes[i].Op % 64)
			}
		}
	}
	steps := make([]Step, len(source.Steps))
	for i, step := range source.Steps {
		steps[i] = Step{step.Opcode, step.Type, appendSpan(&t.Args, step.Args...)}
	}
	t.Patterns = append(t.Patterns, Pattern{
		Needs: source.Needs, Shuns: source.Shuns,
		Nodes: appendSpan(&t.Nodes, nodes...), Steps: appendSpan(&t.Steps, steps...),
	})
}

func appendSpan[T any](list *[]T, items ...T) Span {
	start := len(*list)
	*list = append(*list, items...)
	return Span{uint32(start), uint32(len(*list))}
}

// complexity prefers the pattern that covers more, and of two immediates the narrower.
func (s Source) complexity() int {
	total := s.AddedComplexity
	for _, node := range s.Nodes {
		switch node.Kind {
		case Operation:
			total += 4
		case Immediate:
			total += 5
			if width := uint64(node.Max - node.Min); width == 0 {
				total += 2
			} else if width < 256 {
				total++
			}
		case Same:
			total++
		}
	}
	return total
}
