// Package rules holds the optimiser's algebraic identities as one table, and the matcher that applies them.
//
// A rule replaces a tree of pure operations by a value that is equal wherever the tree is not poison. It assumes nothing of
// memory or of the frame. It holds whatever other uses the inner operations have, and asks for one use only to be sure of a gain.
// The tests prove each rule by trying every input at small widths.
package rules

import (
	"github.com/lathe-ir/lathe/ir"
)

type patternKind uint8

const (
	// variable matches any value, and the same one each time that it appears.
	variable patternKind = iota
	// constant is a variable that must be an integer or float constant, or a splat of one.
	constant
	literal
	floatLiteral
	operation
	// computed is a constant in a result that a function works out.
	computed
)

// anyPredicate and the next stand for the predicates that a rule binds as p and q.
const anyPredicate ir.Predicate = 0xfe

// pattern is a rule's tree. Trees share nodes, so the methods return changed copies.
type pattern = *node

// The functions that make nodes are not inlined. The table has thousands of calls, which would become most of a
// megabyte of code that every process must fault in.
type node struct {
	kind      patternKind
	op        ir.Opcode
	predicate ir.Predicate
	slot      uint8
	intrinsic ir.Intrinsic
	// swapBit picks the variants of the rule in which this node's operands are exchanged.
	swapBit uint8
	// oneUse and boolean restrict what matches.
	oneUse, boolean bool
	// inOrder says that exchanging the operands would find nothing more.
	inOrder bool
	// flags must be on a match, or are put on a result. kept are put on a result if all that was matched has them.
	flags, kept ir.Flags
	value       float64
	operands    []pattern
	compute     func(*match) int64
	choose      func(*match) ir.Predicate
}

//go:noinline
func (n *node) clone() pattern { return new(*n) }

func (n *node) with(flags ir.Flags) pattern    { n = n.clone(); n.flags |= flags; return n }
func (n *node) keeping(flags ir.Flags) pattern { n = n.clone(); n.kept |= flags; return n }
func (n *node) unswapped() pattern             { n = n.clone(); n.inOrder = true; return n }
func (n *node) once() pattern                  { n = n.clone(); n.oneUse = true; return n }

const (
	nsw, nuw, exact, disjoint, nneg = ir.FlagNSW, ir.FlagNUW, ir.FlagExact, ir.FlagDisjoint, ir.FlagNNeg
	nsz, nnan, reassoc, arcp, fast  = ir.FlagNSZ, ir.FlagNNaN, ir.FlagReassoc, ir.FlagARcp, ir.FlagFast
)

const numSlots = 8

// x, y and z are any values, a and b are booleans, and c, d and e are constants.
var (
	x, y, z = &node{slot: 0}, &node{slot: 1}, &node{slot: 2}
	a, b    = &node{slot: 3, boolean: true}, &node{slot: 4, boolean: true}
	c, d, e = &node{kind: constant, slot: 5}, &node{kind: constant, slot: 6}, &node{kind: constant, slot: 7}

	zero, one, ones = &node{kind: literal}, &node{kind: literal, value: 1}, &node{kind: literal, value: -1}
	no, yes         = &node{kind: literal, boolean: true}, &node{kind: literal, value: -1, boolean: true}
)

const (
	p, q                       = anyPredicate, anyPredicate + 1
	eq, ne, ult, ule, ugt, uge = ir.IntEQ, ir.IntNE, ir.IntULT, ir.IntULE, ir.IntUGT, ir.IntUGE
	slt, sle, sgt, sge         = ir.IntSLT, ir.IntSLE, ir.IntSGT, ir.IntSGE
)

//go:noinline
func op(opcode ir.Opcode, operands ...pattern) pattern {
	whole := &struct {
		node
		storage [3]pattern
	}{node: node{kind: operation, op: opcode}}
	whole.operands = append(whole.storage[:0], operands...)
	return &whole.node
}

func call(id ir.Intrinsic, operands ...pattern) pattern {
	n := op(ir.OpCall, operands...)
	n.intrinsic = id
	return n
}

//go:noinline
func comparison(opcode ir.Opcode, predicate ir.Predicate, x, y pattern) pattern {
	n := op(opcode, x, y)
	n.predicate = predicate
	return n
}

func icmp(predicate ir.Predicate, x, y pattern) pattern {
	return comparison(ir.OpICmp, predicate, x, y)
}
func fcmp(predicate ir.Predicate, x, y pattern) pattern {
	return comparison(ir.OpFCmp, predicate, x, y)
}

// by gives a comparison in a result the predicate that a function picks.
func (n *node) by(choose func(*match) ir.Predicate) pattern {
	n = n.clone()
	n.choose = choose
	return n
}

func number(compute func(*match) int64) pattern { return &node{kind: computed, compute: compute} }
func float(value float64) pattern               { return &node{kind: floatLiteral, value: value} }

func add(x, y pattern) pattern       { return op(ir.OpAdd, x, y) }
func sub(x, y pattern) pattern       { return op(ir.OpSub, x, y) }
func mul(x, y pattern) pattern       { return op(ir.OpMul, x, y) }
func udiv(x, y pattern) pattern      { return op(ir.OpUDiv, x, y) }
func sdiv(x, y pattern) pattern      { return op(ir.OpSDiv, x, y) }
func urem(x, y pattern) pattern      { return op(ir.OpURem, x, y) }
func srem(x, y pattern) pattern      { return op(ir.OpSRem, x, y) }
func shl(x, y pattern) pattern       { return op(ir.OpShl, x, y) }
func lshr(x, y pattern) pattern      { return op(ir.OpLShr, x, y) }
func ashr(x, y pattern) pattern      { return op(ir.OpAShr, x, y) }
func and(x, y pattern) pattern       { return op(ir.OpAnd, x, y) }
func or(x, y pattern) pattern        { return op(ir.OpOr, x, y) }
func xor(x, y pattern) pattern       { return op(ir.OpXor, x, y) }
func not(x pattern) pattern          { return xor(x, ones) }
func neg(x pattern) pattern          { return sub(zero, x) }
func trunc(x pattern) pattern        { return op(ir.OpTrunc, x) }
func zext(x pattern) pattern         { return op(ir.OpZExt, x) }
func sext(x pattern) pattern         { return op(ir.OpSExt, x) }
func choice(a, x, y pattern) pattern { return op(ir.OpSelect, a, x, y) }
func smin(x, y pattern) pattern      { return call(ir.IntrinsicSMin, x, y) }
func smax(x, y pattern) pattern      { return call(ir.IntrinsicSMax, x, y) }
func umin(x, y pattern) pattern      { return call(ir.IntrinsicUMin, x, y) }
func umax(x, y pattern) pattern      { return call(ir.IntrinsicUMax, x, y) }
func fneg(x pattern) pattern         { return op(ir.OpFNeg, x) }
func fadd(x, y pattern) pattern      { return op(ir.OpFAdd, x, y) }
func fsub(x, y pattern) pattern      { return op(ir.OpFSub, x, y) }
func fmul(x, y pattern) pattern      { return op(ir.OpFMul, x, y) }
func fdiv(x, y pattern) pattern      { return op(ir.OpFDiv, x, y) }
func fpext(x pattern) pattern        { return op(ir.OpFPExt, x) }
func fptrunc(x pattern) pattern      { return op(ir.OpFPTrunc, x) }
func fabs(x pattern) pattern         { return call(ir.IntrinsicFabs, x) }

// both and either are && and ||. Unlike and and or, they are not poison when the first operand decides.
func both(a, b pattern) pattern   { return choice(a, b, no) }
func either(a, b pattern) pattern { return choice(a, yes, b) }

// rule is one identity.
type rule struct {
	from, to  pattern
	condition func(*match) bool
	// build, if set, makes the result in place of to. It returns nil if the rule does not apply after all.
	build func(*match) *ir.Value

	// variants counts the orders of operands to try.
	variants uint8
	// narrow says that it computes with constants, and so is for integers of up to 64 bits.
	narrow bool
}

// table is a list of rules, in the order in which they are tried.
type table []rule

//go:noinline
func (t *table) add(from, to pattern) *rule {
	*t = append(*t, rule{from: from, to: to})
	return &(*t)[len(*t)-1]
}

func (t *table) custom(from pattern, build func(*match) *ir.Value) {
	t.add(from, x).build = build
}

func (r *rule) when(condition func(*match) bool) { r.condition = condition }
