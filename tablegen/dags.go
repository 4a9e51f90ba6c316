package tablegen

import "slices"

func (e *evaluator) foldDag(op operator, typ *Type, args []*Value) *Value {
	if op == opDag {
		return e.buildDag(args[0], args[1], args[2])
	}
	dag, last := args[0], args[len(args)-1]
	if dag.kind != KindDag {
		return nil
	}
	if op == opCon {
		return e.concatDags(dag, last)
	}
	// The operator is element 0, so its accessors are those of an argument with a fixed index.
	index := 0
	if op >= opGetDagArg {
		if index = e.dagIndex(op, dag, args[1]); index < 0 {
			return nil
		}
	}
	elems, names := dag.elems, dag.extra.names
	switch op {
	case opGetDagOp, opGetDagArg:
		elem := elems[index]
		if elem.kind == KindUnset || elem.typ.convertsTo(typ) {
			return elem
		}
		if op == opGetDagOp {
			e.fail("the operator of %s is not of type %s", dag.brief(), typ)
		}
		return e.unset
	case opGetDagOpName, opGetDagName:
		if names[index] == "" {
			return e.unset
		}
		return e.newString(names[index])
	case opSetDagOp, opSetDagArg:
		if op == opSetDagOp {
			if last.kind != KindRecord {
				return nil
			}
			names = slices.Concat([]string{""}, names[1:]) // the name goes with the old operator
		}
		elems = slices.Clone(elems)
		elems[index] = last
	default:
		if last.kind == KindExpr {
			return nil
		}
		names = slices.Clone(names)
		names[index] = last.s
	}
	return e.newDag(elems, names)
}

// dagIndex returns which element an argument's number or name means, or -1 if the key is not known yet.
func (e *evaluator) dagIndex(op operator, dag, key *Value) int {
	switch count := len(dag.elems) - 1; key.kind {
	case KindInt:
		if uint64(key.n) >= uint64(count) {
			e.fail("%s index %d is out of range for a dag of %d arguments", op, key.n, count)
		}
		return int(key.n) + 1
	case KindString:
		e.spend(count)
		i := slices.Index(dag.extra.names[1:], key.s)
		if i < 0 || key.s == "" {
			e.fail("%s: %s has no argument named '%s'", op, dag.brief(), key.s)
		}
		return i + 1
	}
	return -1
}

func (e *evaluator) concatDags(a, b *Value) *Value {
	if b.kind != KindDag {
		return nil
	}
	x, y := a.elems[0], b.elems[0]
	if x.kind == KindExpr || y.kind == KindExpr {
		return nil
	}
	if x.kind != KindUnset && y.kind != KindUnset && x.rec != y.rec {
		e.fail("!con needs equal operators, but has %s and %s", x.brief(), y.brief())
	}
	elems, names := slices.Concat(a.elems, b.elems[1:]), slices.Concat(a.extra.names, b.extra.names[1:])
	if x.kind == KindUnset {
		elems[0] = y
	}
	if names[0] == "" {
		names[0] = b.extra.names[0]
	}
	return e.newDag(elems, names)
}

func (e *evaluator) buildDag(operator, args, argNames *Value) *Value {
	if args.kind == KindExpr || !argNames.isConcrete() || args.kind != KindList && argNames.kind != KindList {
		return nil
	}
	if args.kind == argNames.kind && len(args.elems) != len(argNames.elems) {
		e.fail("!dag has %d arguments but %d names", len(args.elems), len(argNames.elems))
	}
	count := 1 + max(len(args.elems), len(argNames.elems))
	elems, names := slices.Repeat([]*Value{e.unset}, count), make([]string, count)
	elems[0] = operator
	copy(elems[1:], args.elems)
	for i, name := range argNames.elems {
		names[i+1] = name.s
	}
	return e.newDag(elems, names)
}

// mapLeaves applies f to the operators and arguments of a dag and of the dags in it.
func (e *evaluator) mapLeaves(v *Value, f func(*Value) *Value) *Value {
	if v.kind != KindDag {
		return f(v)
	}
	return e.mapElems(v, func(elem *Value) *Value { return e.mapLeaves(elem, f) })
}
