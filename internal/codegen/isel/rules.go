package isel

import (
	"math"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A match is decided almost entirely by the processor's features, the operation and the shapes of the first two
// operands. So the first match for each such key filters the patterns, and caches those that may fit, each with the
// few checks that remain.

// shapedOperands is how many operands have their shapes in the key of a list of rules.
const shapedOperands = 2

// rule is a pattern whose root and first operands are known to fit.
type rule struct {
	// ranges bounds the numbers of those operands.
	ranges  [shapedOperands]numberRange
	pattern *pattern.Pattern
	// steps is empty until the rule is first used.
	steps []step
	// deep says that the rest of the tree must be matched. The steps then name the pattern's variables, and
	// otherwise the root's operands.
	deep bool
}

type numberRange struct {
	low  int64
	span uint64
}

func (r numberRange) has(number int64) bool { return uint64(number-r.low) <= r.span }

// ruleBook is a hash table of lists of rules, for one processor.
type ruleBook struct {
	lists [1 << ruleListBits]ruleList
	count int
	rules []rule
	// spareSteps is memory for the steps of the next rules.
	spareSteps []step
}

const ruleListBits = 10

type ruleList struct {
	// root is zero in an empty entry.
	root, first, second shape
	start, end          uint16
}

// review empties the rule book if it was built for other features, or is getting full.
func (b *ruleBook) review(newFeatures bool) {
	if b.count > 0 && (newFeatures || b.count > len(b.lists)/2) {
		b.clear()
	}
}

func (b *ruleBook) clear() {
	clear(b.lists[:])
	// A match that is under way may still use the old rules.
	b.count, b.rules = 0, nil
}

// rulesFor returns the rules for an operation, best first.
func (s *Selector) rulesFor(root, first, second shape) []rule {
	b := &s.book
	hash := ((uint64(first) | uint64(second)<<32) + uint64(root)*0x10001001) * 0x9e3779b97f4a7c15
	for i := hash >> (64 - ruleListBits); ; i++ {
		list := &b.lists[i%uint64(len(b.lists))]
		if list.root == root && list.first == first && list.second == second {
			return b.rules[list.start:list.end]
		}
		if list.root == 0 {
			return s.addRules(list, root, [...]shape{first, second})
		}
	}
}

func (s *Selector) addRules(list *ruleList, root shape, shapes [shapedOperands]shape) []rule {
	b, candidates := &s.book, s.Patterns.Candidates(pattern.Op(root), mc.Type(root>>16))
	if len(candidates) == 0 {
		return nil
	}
	if b.count > len(b.lists)*3/4 || len(b.rules)+len(candidates) > math.MaxUint16 {
		b.clear()
		return s.rulesFor(root, shapes[0], shapes[1])
	}
	start := len(b.rules)
	for i := range candidates {
		r := rule{pattern: &candidates[i]}
		if !r.pattern.Suits(&s.Features) || !r.admit(s.Patterns.Nodes[r.pattern.Nodes.Start:r.pattern.Nodes.End], shapes) {
			continue
		}
		if b.rules = append(graph.Grown(b.rules, 1), r); !r.deep && r.ranges[0].span&r.ranges[1].span == math.MaxUint64 {
			break // it always matches
		}
	}
	*list = ruleList{root, shapes[0], shapes[1], uint16(start), uint16(len(b.rules))}
	b.count++
	return b.rules[start:]
}

// admit reports whether a tree may match operands of those shapes, and notes what else it needs.
func (r *rule) admit(tree []pattern.Node, shapes [shapedOperands]shape) bool {
	root, rest := &tree[0], tree[1:]
	r.deep = root.Arity > shapedOperands || root.Min > 1
	for i, shape := range shapes {
		if r.ranges[i].span = math.MaxUint64; i >= int(root.Arity) {
			continue
		}
		node := &rest[0]
		if !shape.admits(node) {
			return false
		}
		if node.Kind == pattern.Immediate {
			r.ranges[i] = numberRange{node.Min, uint64(node.Max - node.Min)}
		}
		r.deep = r.deep || node.Kind == pattern.Operation || node.Kind == pattern.Same
		for pending := 1; pending > 0; rest = rest[1:] {
			pending += int(rest[0].Arity) - 1
		}
	}
	return true
}
