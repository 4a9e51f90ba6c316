package ir

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/support/graph"
)

// A Verifier checks function bodies, and keeps its memory from one to the next.
// The zero value is ready to use, by one goroutine.
type Verifier struct {
	body       *Body
	module     *Module
	graph      graph.Graph[int32]
	passed     []bool      // by value ID: the walk has gone past its definition
	edges      []edgeCount // by block index, for the phi in hand
	soleEntry  []int32     // by block index: the result of entersOnlyFrom plus 2, so that 0 means not yet computed
	cases      []*Value
	calls      []*Instruction         // those of the last body, in order
	intrinsics [NumIntrinsics]*Type   // the last type found to fit each
	attributes [512]callAttributes    // by hash: some that have been found to fit
	constants  map[*Constant]bool     // those with operands that have been checked
	nodes      map[*Metadata]struct{} // likewise
	pending    []*Metadata
	onlyBuilt  bool // metadata that comes from a file is passed over
}

type callAttributes struct {
	list      *AttributeList
	signature *Type
}

type edgeCount struct {
	unmatched int32
	value     *Value
}

// CheckStructure checks all that a code generator relies on: types, terminators, phis against
// predecessors, landing pads, intrinsics and dominance. It skips the types of a body that comes
// straight from a module's source, because the reader has checked them.
func (v *Verifier) CheckStructure(body *Body) error {
	v.body, v.module, v.calls = body, body.Module(), v.calls[:0]
	if err := v.checkBlocks(); err != nil {
		return err
	}
	var known valueState
	if body.typesChecked {
		known, body.typesChecked = nearOperands, false // it may be changed before the next check
	}
	v.passed = graph.Filled(v.passed, body.NumValues(), false)
	v.edges = graph.Filled(v.edges, v.graph.Len(), edgeCount{})
	v.soleEntry = graph.Filled(v.soleEntry, v.graph.Len(), 0)
	for block := body.first; block != nil; block = block.next {
		for inst := block.first; inst != nil; inst = inst.next {
			if inst.state&known == 0 && inst.op != OpPhi {
				if err := v.checkOperands(inst); err != nil {
					return err
				}
			}
			if check := structureChecks[inst.op]; check != nil {
				if err := check(v, inst); err != nil {
					return err
				}
			}
			if inst.op.IsTerminator() && inst.next != nil {
				return inst.Errorf("%s must be the last instruction of its block", inst.op)
			}
			v.passed[inst.id] = true
		}
	}
	return nil
}

// checkBlocks checks types and terminators, and builds the graph.
func (v *Verifier) checkBlocks() error {
	body := v.body
	if len(body.Blocks()) == 0 {
		return body.function.Errorf("a function body needs at least one block")
	}
	v.graph.Reset()
	clear(v.constants)
	for block := body.first; block != nil; block = block.next {
		if !body.typesChecked {
			if err := v.checkTypes(block); err != nil {
				return err
			}
		}
		last := block.Terminator()
		if last == nil {
			return body.function.Errorf("block %s does not end in a terminator such as br or ret", block.label())
		}
		v.graph.AddBlock()
		for i := range last.NumSuccessors() {
			target := last.Successor(i)
			switch {
			case target.body != body || target.index < 0:
				return last.Errorf("the target %s is not in the function", target.label())
			case target == body.first:
				return last.Errorf("the entry block cannot be the target of a branch")
			}
			v.graph.AddEdge(target.index)
		}
	}
	if body.first.address != nil {
		return body.function.Errorf("the address of the entry block cannot be taken")
	}
	return nil
}

func (v *Verifier) checkTypes(block *Block) error {
	for inst := block.first; inst != nil; inst = inst.next {
		err := inst.checkWithTypes()
		for i := 0; err == nil && i < len(inst.ops); i++ {
			err = v.checkConstant(inst.ops[i].value, 0)
		}
		if err != nil {
			return inst.Errorf("%v", err)
		}
	}
	return nil
}

// checkWithTypes also checks that the types that the instruction names are well formed. A reader does that as it makes them.
func (inst *Instruction) checkWithTypes() error {
	if err := inst.Check(); err != nil {
		return err
	}
	return cmp.Or(inst.typ.Check(), orVoid(inst.aux).Check())
}

// checkConstant checks value and all below it, if it is a constant.
func (v *Verifier) checkConstant(value *Value, depth int) error {
	if g := value.AsGlobal(); g != nil && g.module != v.module && (g.module != nil || v.body == nil || v.body.resident) {
		return fmt.Errorf("@%s has been erased, or is in another module", QuoteName(g.Name()))
	}
	c := value.AsConstant()
	if c == nil || c.kind == KindInt && c.typ.kind == TypeInt && c.typ.fault == nil {
		return nil
	}
	// Constants may share their parts. One that is small and has only simple ones is quicker to check than to look up.
	const small = 16
	remember := len(c.ops) > small || slices.ContainsFunc(c.ops, func(u Use) bool { return u.value != nil && u.value.kind >= KindAggregate })
	if remember && v.constants[c] {
		return nil
	}
	if err := cmp.Or(c.typ.Check(), c.Check()); err != nil || len(c.ops) == 0 {
		return err
	}
	if depth > MaxNesting {
		return fmt.Errorf("constants nest more than %d deep", MaxNesting)
	}
	for i := range c.ops {
		if err := v.checkConstant(c.ops[i].value, depth+1); err != nil {
			return err
		}
	}
	if remember {
		if v.constants == nil {
			v.constants = map[*Constant]bool{}
		}
		v.constants[c] = true
	}
	return nil
}

func (v *Verifier) checkOperands(inst *Instruction) error {
	for i := range inst.ops {
		if operand := inst.ops[i].value; operand.IsLocal() {
			if def := operand.AsInstruction(); def != nil && def.block == inst.block && v.passed[def.id] {
				continue
			}
			if err := v.checkReaches(operand, inst, inst.block); err != nil {
				return err
			}
		} else if f := operand.AsFunction(); f != nil && f.intrinsic != NotIntrinsic && (i < len(inst.ops)-1 || !inst.IsCall()) {
			return inst.Errorf("the intrinsic @%s has no address; it can only be called", f.Name())
		}
	}
	return nil
}

// structureChecks holds what there is to check of some operations, beyond types and operands.
var structureChecks = [256]func(*Verifier, *Instruction) error{
	OpPhi: (*Verifier).checkPhi, OpSwitch: (*Verifier).checkCases,
	OpCall: (*Verifier).checkCall, OpInvoke: (*Verifier).checkCall, OpCallBr: (*Verifier).checkCall,
	OpLandingPad: (*Verifier).checkPad, OpCatchSwitch: (*Verifier).checkPad, OpCatchPad: (*Verifier).checkPad,
	OpCleanupPad: (*Verifier).checkPad, OpResume: (*Verifier).checkPad,
}

// checkReaches checks that a local value is available to user, in block at or, for a phi, at the end of it.
func (v *Verifier) checkReaches(operand *Value, user *Instruction, at *Block) error {
	def := operand.AsInstruction()
	switch {
	case operand.body() != v.body:
		return user.Errorf("an operand belongs to another function")
	case operand.kind == KindPlaceholder || def != nil && def.block == nil:
		return user.Errorf("an operand has been erased, or was never put in a block")
	case def == nil:
		return nil
	}
	var reaches bool
	switch {
	case def.op == OpInvoke:
		normal := def.Successor(0)
		reaches = user.op == OpPhi && at == def.block && user.block == normal ||
			v.entersOnlyFrom(normal) == def.block.index && v.graph.Dominators().Dominates(normal.index, at.index)
	case def.block == at:
		reaches = user.op == OpPhi
	default:
		reaches = v.graph.Dominators().Dominates(def.block.index, at.index)
	}
	if reaches || !v.graph.Reachable(at.index) {
		return nil
	}
	return user.Errorf("the definition of %s does not dominate this use", operand.label())
}

// entersOnlyFrom returns the block from which every path first enters b, or a negative number.
func (v *Verifier) entersOnlyFrom(b *Block) int32 {
	if v.soleEntry[b.index] == 0 {
		sole, entries := int32(graph.None), 0
		for _, pred := range v.graph.Preds(b.index) {
			if !v.graph.Dominators().Dominates(b.index, pred) {
				sole = pred
				entries++
			}
		}
		if entries != 1 {
			sole = graph.None
		}
		v.soleEntry[b.index] = sole + 2
	}
	return v.soleEntry[b.index] - 2
}

func (v *Verifier) checkPhi(phi *Instruction) error {
	if phi.prev != nil && phi.prev.op != OpPhi {
		return phi.Errorf("phis must come before the other instructions of their block")
	}
	preds := v.graph.Preds(phi.block.index)
	for _, pred := range preds {
		v.edges[pred].unmatched++
		v.edges[pred].value = nil
	}
	for i, from := range phi.extra.detail.blocks {
		if from == nil || from.body != v.body || from.index < 0 {
			return phi.Errorf("the phi has an entry for a block that is not in the function")
		}
		edge, value := &v.edges[from.index], phi.ops[i].value
		switch {
		case edge.unmatched == 0:
			return phi.Errorf("the phi has more entries for %s than there are edges from it", from.label())
		case edge.value != nil && !SameValue(edge.value, value):
			return phi.Errorf("the phi has different values for the edges from %s", from.label())
		}
		edge.unmatched--
		edge.value = value
		if value.IsLocal() {
			if err := v.checkReaches(value, phi, from); err != nil {
				return err
			}
		}
	}
	if len(phi.ops) < len(preds) {
		missing := slices.IndexFunc(preds, func(pred int32) bool { return v.edges[pred].unmatched > 0 })
		return phi.Errorf("the phi has no entry for an edge from %s", v.body.order[preds[missing]].label())
	}
	return nil
}

func (v *Verifier) checkCases(inst *Instruction) error {
	v.cases = v.cases[:0]
	for i := range inst.NumCases() {
		v.cases = append(v.cases, inst.CaseValue(i))
	}
	slices.SortFunc(v.cases, compareInts)
	for i := 1; i < len(v.cases); i++ {
		if compareInts(v.cases[i-1], v.cases[i]) == 0 {
			return inst.Errorf("the switch has two cases for %v", v.cases[i].AsConstant().BigInt())
		}
	}
	return nil
}

// compareInts puts integer constants of one type in some total order.
func compareInts(x, y *Value) int {
	a, b := x.AsConstant(), y.AsConstant()
	if a.detail != nil {
		return slices.Compare(a.detail.words, b.detail.words)
	}
	return cmp.Compare(a.bits, b.bits)
}

func (v *Verifier) checkCall(call *Instruction) error {
	if v.calls = append(v.calls, call); call.op == OpInvoke {
		if pad := call.Successor(1).FirstNonPhi(); pad == nil || !pad.op.IsPad() {
			return call.Errorf("the unwind target %s does not start with a landingpad", call.Successor(1).label())
		}
	} else if call.TailKind() == MustTail {
		if err := checkMustTail(call); err != nil {
			return err
		}
	}
	if err := v.checkCallAttributes(call); err != nil {
		return call.Errorf("%v", err)
	}
	f := call.Callee().AsFunction()
	if f == nil || f.intrinsic == NotIntrinsic {
		return nil
	}
	if call.aux != f.ValueType {
		return call.Errorf("@%s is declared as %s but called as %s", f.Name(), f.ValueType, call.aux)
	}
	var err error
	if v.intrinsics[f.intrinsic] != call.aux {
		err = f.checkIntrinsicType()
	}
	if err == nil {
		v.intrinsics[f.intrinsic] = call.aux
		err = call.checkImmediates(f.intrinsic)
	}
	if err != nil {
		return call.Errorf("%v", err)
	}
	return nil
}

func (v *Verifier) checkCallAttributes(call *Instruction) error {
	if call.attrs == nil {
		return nil
	}
	pair := callAttributes{call.attrs, call.aux}
	known := &v.attributes[mixHash(call.aux.hash, uint64(uintptr(unsafe.Pointer(call.attrs))))%uint64(len(v.attributes))]
	if *known == pair {
		return nil
	}
	err := call.attrs.check(call.typ, call.NumArgs(), call.operandType)
	if err == nil && !call.aux.variadic {
		*known = pair
	}
	return err
}

func checkMustTail(call *Instruction) error {
	caller, result, next := call.body.function, &call.Value, call.next
	if next.op == OpBitCast && next.Operand(0) == result {
		result, next = &next.Value, next.next
	}
	switch {
	case next.op != OpRet || len(next.ops) > 0 && next.Operand(0) != result && !next.Operand(0).IsUndefOrPoison():
		return call.Errorf("a musttail call must be followed by a ret of its result")
	case call.callConv != caller.CallConv:
		return call.Errorf("a musttail call must use its caller's calling convention")
	case call.aux != caller.ValueType && call.callConv != CallConvTail && call.callConv != CallConvSwiftTail && call.Intrinsic() == NotIntrinsic:
		return call.Errorf("a musttail call must have its caller's signature, %s", caller.ValueType)
	}
	return nil
}

func (v *Verifier) checkPad(inst *Instruction) error {
	switch {
	case v.body.function.Personality() == nil:
		return inst.Errorf("%s needs the function to have a personality", inst.op)
	case inst.op == OpResume:
		return nil
	case inst.prev != nil && inst.prev.op != OpPhi || inst.block == v.body.first:
		return inst.Errorf("%s must come first in its block, after any phis, and not in the entry block", inst.op)
	case inst.op != OpLandingPad:
		return nil
	}
	for _, pred := range v.graph.Preds(inst.block.index) {
		if last := v.body.order[pred].last; last.op != OpInvoke || last.Successor(0) == inst.block {
			return last.Errorf("only the unwind edge of an invoke may lead to the landing pad %s", inst.block.label())
		}
	}
	return nil
}
