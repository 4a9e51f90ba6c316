package tablegen

import "slices"

func (e *evaluator) foldList(op operator, args []*Value) *Value {
	x, last := args[0], args[len(args)-1]
	switch {
	case op == opSpan && x.kind == KindInt && last.kind == KindInt:
		return e.newList(e.intType, e.intSpan(x.n, last.n))
	case op == opRange:
		return e.foldRange(x, args[1], last)
	case op == opListSplat:
		if x.kind == KindUnset || last.kind != KindInt {
			return nil
		}
		if last.n < 0 {
			e.fail("!listsplat count %d is negative", last.n)
		}
		e.checkSize(uint64(last.n))
		return e.newList(x.typ, slices.Repeat([]*Value{x}, int(last.n)))
	case x.kind != KindList:
		return nil
	case op == opHead && len(x.elems) > 0:
		return x.elems[0]
	case op == opTail && len(x.elems) > 0:
		return e.newTree(KindList, x.typ, x.elems[1:])
	case op == opElem:
		return elemAt(x, last)
	case op == opListFlatten:
		return e.flatten(x)
	case last.kind != KindList:
		return nil
	case op == opSlice:
		elems := e.newElems(uint64(len(last.elems)))
		for i, index := range last.elems {
			if elems[i] = elemAt(x, index); elems[i] == nil {
				return nil
			}
		}
		return e.newTree(KindList, x.typ, elems)
	case op == opListConcat:
		if len(last.elems) == 0 {
			return x
		} else if len(x.elems) == 0 && last.typ == x.typ {
			return last
		}
		return e.newTree(KindList, x.typ, slices.Concat(x.elems, last.elems))
	case op == opListRemove && x.isConcrete() && last.isConcrete():
		e.spend(len(x.elems) * int(last.size))
		return e.newTree(KindList, x.typ, slices.DeleteFunc(slices.Clone(x.elems), func(elem *Value) bool {
			return slices.ContainsFunc(last.elems, func(unwanted *Value) bool {
				order, ok := compare(elem, unwanted)
				return ok && order == 0
			})
		}))
	}
	return nil
}

// elemAt leaves an index that is out of range unfolded, since an enclosing !if may yet drop it.
func elemAt(list, index *Value) *Value {
	if index.kind != KindInt || uint64(index.n) >= uint64(len(list.elems)) {
		return nil
	}
	return list.elems[index.n]
}

func (e *evaluator) flatten(list *Value) *Value {
	if list.typ.elem.kind != KindList {
		return list
	}
	e.spend(len(list.elems))
	var elems []*Value
	for _, inner := range list.elems {
		if inner.kind != KindList {
			return nil
		}
		elems = append(elems, inner.elems...)
	}
	return e.newTree(KindList, list.typ.elem, elems)
}

// intSpan counts up or down from first to last, and includes both.
func (e *evaluator) intSpan(first, last int64) []*Value {
	distance := uint64(max(first, last) - min(first, last))
	e.checkSize(distance)
	if first > last {
		return e.intSequence(first, -1, distance+1)
	}
	return e.intSequence(first, 1, distance+1)
}

func (e *evaluator) intSequence(start, step int64, count uint64) []*Value {
	elems := e.newElems(count)
	for i := range elems {
		elems[i] = e.newInt(start + int64(i)*step)
	}
	return elems
}

func (e *evaluator) foldRange(start, end, step *Value) *Value {
	if start.kind != KindInt || end.kind != KindInt || step.kind != KindInt {
		return nil
	}
	var count uint64
	switch {
	case step.n == 0:
		e.fail("the step of !range cannot be 0")
	case step.n > 0 && start.n < end.n:
		count = uint64(end.n-start.n-1)/uint64(step.n) + 1
	case step.n < 0 && start.n > end.n:
		count = uint64(start.n-end.n-1)/uint64(-step.n) + 1
	}
	return e.newList(e.intType, e.intSequence(start.n, step.n, count))
}

// foldLoop evaluates !foreach and !filter, whose operands are a sequence and a body, and !foldl,
// which has its start value before them.
func (e *evaluator) foldLoop(proto *Value, args []*Value, within *Record) *Value {
	sequence, body := args[len(args)-2], args[len(args)-1]
	if sequence.kind != KindList && sequence.kind != KindDag {
		return nil
	}
	bindings := e.bindings.borrow(len(proto.extra.bound))
	defer e.bindings.giveBack(bindings)
	for i, name := range proto.extra.bound {
		bindings[i] = binding{name: name, state: settled}
	}
	s := e.substituting(within, bindings)
	evaluate := func(item *Value) *Value {
		e.spend(1)
		bindings[len(bindings)-1].value = item
		return e.substitute(body, &s)
	}
	if sequence.kind == KindDag {
		return e.mapLeaves(sequence, evaluate)
	}
	if proto.op == opFoldl {
		bindings[0].value = args[0]
		for _, item := range sequence.elems {
			bindings[0].value = evaluate(item)
		}
		return bindings[0].value
	}
	scratch := e.operands.borrow(len(sequence.elems))
	defer e.operands.giveBack(scratch)
	elems := scratch[:0]
	for _, item := range sequence.elems {
		result := evaluate(item)
		if proto.op == opForeach {
			elems = append(elems, result)
		} else if keep, ok := result.Bool(); !ok {
			return nil
		} else if keep {
			elems = append(elems, item)
		}
	}
	if sequence.typ == proto.typ && slices.Equal(elems, sequence.elems) {
		return sequence
	}
	return e.newTree(KindList, proto.typ, slices.Clone(elems))
}
