package tablegen

import (
	"math"
	"slices"
	"strings"
)

// parseOperation reads a bang operator's operands, checks their types, and applies it.
func (p *parser) parseOperation(op operator, want *Type, pos Pos) *Value {
	if op.bindsVariables() {
		return p.parseLoopOperation(op, want, pos)
	}
	if op == opCond {
		return p.parseCond(want, pos)
	}
	proto := &Value{op: op}
	sig := signatures[op]
	if sig.result == 'T' {
		p.parseTypeOperand(proto)
	}
	letters, variadic := strings.CutSuffix(sig.operands, "+")
	required, optional, _ := strings.Cut(letters, "[")
	letters = required + optional

	var args []*Value
	shared := p.unsetType // of the operands that must agree
	p.expect('(')
	p.parseSequence(')', func() {
		start := p.tok.pos
		if len(args) == len(letters) && !variadic {
			p.failAt(start, "too many operands: %s takes %d", op, len(letters))
		}
		letter := letters[min(len(args), len(letters)-1)]
		arg := p.parseValue(p.operandHint(op, len(args), letter, want, shared))
		if description, ok := admits(letter, arg.typ); !ok && arg.kind != KindUnset {
			p.failAt(start, "%s needs %s here, but has %s", op, description, arg.withType())
		}
		if op == opListConcat || op == opListRemove || opEq <= op && op <= opGe || op == opIf && len(args) > 0 {
			shared = p.unifyOperand(op, shared, arg, start)
		}
		args = append(args, arg)
	})
	p.at = pos
	if len(args) < len(required) {
		p.fail("too few operands: %s needs %d", op, len(required))
	}
	args = p.completeOperands(op, args)
	if proto.typ == nil {
		proto.typ = p.resultType(op, args, shared)
	}
	// More than two operands nest to the right.
	for n := len(args); variadic && n > 2; n-- {
		args = append(args[:n-2], p.apply(proto, args[n-2:], p.rec, false))
	}
	return p.apply(proto, args, p.rec, false)
}

func (p *parser) unifyOperand(op operator, shared *Type, arg *Value, pos Pos) *Type {
	if opEq <= op && op <= opGe && shared.isNumber() && arg.typ.isNumber() {
		return shared
	}
	return p.unify(shared, arg, pos)
}

func (p *parser) parseTypeOperand(proto *Value) {
	if proto.op == opGetDagOp && p.tok.kind != '<' {
		proto.typ = p.recordType()
		return
	}
	pos := p.tok.pos
	proto.typ = p.parseAngledType()
	switch op := proto.op; {
	case proto.typ.kind != KindRecord && (op == opGetDagOp || op == opExists || op == opInstances):
		p.failAt(pos, "%s needs a class, not %s", op, proto.typ)
	case op == opIsA || op == opExists:
		proto.typ, proto.extra = p.intType, &extra{tested: proto.typ}
	case op == opInstances:
		proto.typ = p.listType(proto.typ)
	}
}

// admits reports whether a type fits a letter of a signature, and says what does.
func admits(letter byte, t *Type) (description string, ok bool) {
	isString := t.kind == KindString
	switch letter {
	case 'i':
		return "a number", t.isNumber()
	case 's':
		return "a string", isString
	case 'd':
		return "a dag", t.kind == KindDag
	case 'r':
		return "a record", t.kind == KindRecord
	case 'l':
		return "a list", t.kind == KindList
	case 'N':
		return "a list of strings", t.kind == KindList && t.elem.kind == KindString
	case 'k':
		return "a number or string", t.isNumber() || isString
	case 'c':
		return "a number, string or record", t.isNumber() || isString || t.kind == KindRecord
	case 'z':
		return "a string, list or dag", isString || t.kind == KindList || t.kind == KindDag
	}
	return "", true
}

// operandHint returns the type that a list literal has as an operand, or nil.
func (p *parser) operandHint(op operator, index int, letter byte, want, shared *Type) *Type {
	switch {
	case letter == 'N':
		return p.listType(p.stringType)
	case op == opIf && index > 0, (op == opListConcat || op == opListRemove) && want != nil:
		return want
	case (op == opListConcat || op == opListRemove) && shared.kind == KindList:
		return shared
	case op == opListSplat && index == 0 && want != nil:
		return want.elem
	}
	return nil
}

// completeOperands supplies the operands that may be left out.
func (p *parser) completeOperands(op operator, args []*Value) []*Value {
	switch {
	case op == opSubstr && len(args) == 2:
		return append(args, p.newInt(math.MaxInt64))
	case op == opFind && len(args) == 2:
		return append(args, p.newInt(0))
	case op == opInstances && len(args) == 0:
		return append(args, p.newString(".*"))
	case op != opRange:
		return args
	}
	if len(args) == 1 {
		if args[0].typ.kind == KindList {
			args[0] = p.operate(opSize, p.intType, args[0])
		}
		args = []*Value{p.newInt(0), args[0]}
	}
	if len(args) == 2 {
		args = append(args, p.newInt(1))
	}
	for i, arg := range args {
		args[i] = p.asInt(arg, p.at)
	}
	return args
}

func (p *parser) resultType(op operator, args []*Value, shared *Type) *Type {
	switch signatures[op].result {
	case 'i':
		return p.intType
	case 'b':
		return p.bitType
	case 's':
		return p.stringType
	case 'd':
		return p.dagType
	case 'I':
		return p.listType(p.intType)
	}
	typ := args[0].typ
	switch op {
	case opIf, opListConcat, opListRemove:
		typ = shared
	case opSubst:
		typ = args[2].typ
	}
	switch {
	case typ.kind == KindUnset:
		p.fail("the type of %s is unknown, because its operand is '?'", op)
	case (op == opHead || op == opTail) && args[0].kind == KindList && len(args[0].elems) == 0:
		p.fail("%s of an empty list", op)
	case op == opListSplat:
		return p.listType(typ)
	case op == opHead, op == opListFlatten && typ.elem.kind == KindList:
		return typ.elem
	}
	return typ
}

func (p *parser) parseCond(want *Type, pos Pos) *Value {
	var conds, values []*Value
	typ := p.unsetType
	p.expect('(')
	p.parseSequence(')', func() {
		conds = append(conds, p.parseValue(nil))
		p.expect(':')
		start := p.tok.pos
		value := p.parseValue(want)
		typ, values = p.unify(typ, value, start), append(values, value)
	})
	if p.at = pos; typ.kind == KindUnset {
		p.fail("!cond needs at least one value other than '?'")
	}
	return p.operate(opCond, typ, append(conds, values...)...)
}

// parseLoopOperation reads !foreach(x, sequence, body), !filter(x, list, body) or
// !foldl(start, list, accumulator, x, body).
func (p *parser) parseLoopOperation(op operator, want *Type, pos Pos) *Value {
	var bound []*symbol
	var args []*Value
	variable := func() {
		name, pos := p.parseIdent("a variable name")
		if p.rec != nil && p.rec.find(name) != nil || slices.Contains(bound, name) || slices.Contains(p.iterators, name) {
			p.failAt(pos, "a variable or field named '%s' already exists", name.name)
		}
		bound = append(bound, name)
		p.expect(',')
	}
	operand := func() *Type {
		args = append(args, p.parseValue(nil))
		p.expect(',')
		return args[len(args)-1].typ
	}

	var result, bodyHint *Type
	p.expect('(')
	if op == opFoldl {
		result = operand()
		bodyHint = result
	} else {
		variable()
	}
	start := p.tok.pos
	sequence := operand()
	item := sequence.elem
	if op == opForeach && sequence.kind == KindDag {
		item = sequence
	} else if item == nil {
		p.failAt(start, "%s cannot loop over %s", op, args[len(args)-1].withType())
	}
	p.pushScope(nil)
	if op == opFoldl {
		variable()
		variable()
		p.defineLocal(bound[0], p.newVar(bound[0], result))
	} else if op == opForeach && want != nil {
		bodyHint = want.elem
	}
	p.defineLocal(bound[len(bound)-1], p.newVar(bound[len(bound)-1], item))
	p.iterators = append(p.iterators, bound...)
	start = p.tok.pos
	body := p.parseValue(bodyHint)
	p.iterators = p.iterators[:len(p.iterators)-len(bound)]
	p.popScope()
	p.expect(')')

	switch {
	case body.typ.kind == KindUnset || op == opFoldl && !body.typ.convertsTo(result) || op == opFilter && !body.typ.isNumber():
		p.failAt(start, "the body of this %s cannot be %s", op, body.withType())
	case op == opFilter || sequence.kind == KindDag:
		result = sequence
	case op == opForeach:
		result = p.listType(body.typ)
	}
	p.at = pos
	return p.apply(&Value{op: op, typ: result, extra: &extra{bound: bound}}, append(args, body), p.rec, false)
}
