package tablegen

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
)

// A param says which template argument a value is for, and how it was written.
type param struct {
	index int
	named bool
}

// A reference is a class or multiclass with its arguments.
type reference struct {
	pos    Pos
	target *Record
	args   []*Value
	params []param
}

func (e *evaluator) newRecord(name *Value, pos Pos) *Record {
	return e.copyRecord(&Record{
		owner:     e.records,
		name:      name,
		anonymous: name.op == opAnonymousName,
		ancestry:  e.noParents,
		trail:     &trail{Site: Site{SiteDef, pos}},
	})
}

func (e *evaluator) copyRecord(r *Record) *Record {
	const stepsPerRecord = 64
	e.spend(stepsPerRecord + 2*len(r.fields) + 4*len(r.checks))
	e.recordIDs++
	c := *r
	c.id, c.fields, c.checks = e.recordIDs, slices.Clone(r.fields), slices.Clone(r.checks)
	return &c
}

func (e *evaluator) nextAnonymousName() string {
	e.anonymous++
	return "anonymous_" + strconv.Itoa(e.anonymous-1)
}

// provisionalName names an anonymous def or defm, which may be expanded more than once.
func (e *evaluator) provisionalName() *Value {
	v := e.newValue(KindExpr, e.stringType)
	v.op, v.needs, v.s = opAnonymousName, needsFolding|needsFinish, e.nextAnonymousName()
	return v
}

// assign sets a field to v, converted to the field's type.
func (e *evaluator) assign(f *field, v *Value) {
	converted := e.coerce(v, f.typ)
	if converted == nil {
		e.fail("'%s' has type %s, and cannot hold %s", f.name.name, f.typ, v.withType())
	}
	if f.typ.kind == KindBits && converted.kind != KindBits {
		converted = e.splitBits(converted, f.typ)
	}
	f.value = converted
}

// declare adds a field, or sets it if the record already has one of that name.
func (e *evaluator) declare(r *Record, f field) {
	e.spend(2 + len(r.fields)/8)
	if existing := r.find(f.name); existing != nil {
		e.assign(existing, f.value)
	} else {
		r.fields = append(r.fields, f)
	}
}

// A let sets a field, or some of its bits.
type let struct {
	pos   Pos
	name  *symbol
	bits  []int // which bit of the field each bit of the value goes to
	value *Value
}

func (e *evaluator) applyLet(r *Record, l let) {
	e.at = l.pos
	e.spend(1)
	f := r.find(l.name)
	switch {
	case f == nil:
		e.fail("%s has no field '%s'", r.Name(), l.name.name)
	case l.bits == nil && l.value.op == opVar && l.value.sym == l.name:
		e.fail("field '%s' is set to itself", l.name.name)
	case l.bits == nil:
		e.assign(f, l.value)
		return
	case f.typ.kind != KindBits:
		e.fail("field '%s' has type %s, so its bits cannot be set", l.name.name, f.typ)
	}
	value := e.coerce(l.value, e.bitsType(len(l.bits)))
	if value == nil {
		e.fail("%d bits of '%s' cannot hold %s", len(l.bits), l.name.name, l.value.withType())
	}
	bits := e.newElems(uint64(f.typ.width))
	for i, to := range l.bits {
		if to >= len(bits) {
			e.fail("field '%s' has type %s, and no bit %d", l.name.name, f.typ, to)
		}
		if bits[to] != nil {
			e.fail("bit %d of '%s' is set twice", to, l.name.name)
		}
		bits[to] = e.bitOf(value, i)
	}
	for i, bit := range bits {
		if bit == nil {
			bits[i] = f.value.elems[i]
		}
	}
	f.value = e.newTree(KindBits, f.typ, bits)
}

func (e *evaluator) substituteRecord(r *Record, s *substitution) {
	e.spend(len(r.fields) / 4)
	r.name = e.substitute(r.name, s)
	for i := range r.fields {
		f := &r.fields[i]
		if f.value.needs&s.offers == 0 {
			continue
		}
		if !s.byField {
			if v := e.rewrite(f.value, s); v != f.value {
				e.assign(f, v)
			}
			continue
		}
		b := &s.bindings[i]
		if b.state == settled {
			e.assign(f, b.value)
			continue
		}
		b.state = settling
		e.assign(f, e.rewrite(f.value, s))
		if b.value, b.state = f.value, settled; f.value.kind == KindUnset {
			b.state = unsettled
		}
	}
	for i := range r.checks {
		r.checks[i] = e.substituteCheck(r.checks[i], s)
	}
}

func (e *evaluator) substituteCheck(c check, s *substitution) check {
	if c.cond != nil {
		c.cond = e.substitute(c.cond, s)
	}
	c.message = e.substitute(c.message, s)
	return c
}

// borrowArguments binds each template argument to its value or default, and NAME to name unless that is nil.
func (e *evaluator) borrowArguments(ref reference, name *Value) []binding {
	t := ref.target.template
	bindings := e.bindings.borrow(len(t.params) + 1)
	for i, p := range t.params {
		bindings[i] = binding{name: p.name, value: p.value}
	}
	for i, p := range ref.params {
		bindings[p.index].value = ref.args[i]
	}
	bindings[len(t.params)] = binding{name: t.self.sym, value: name}
	if name == nil {
		bindings[len(t.params)] = binding{name: t.self.sym, value: t.self, state: settled}
	}
	return bindings
}

// inherit gives r the fields and checks of a class.
func (e *evaluator) inherit(r *Record, ref reference) {
	e.at = ref.pos
	name := r.name
	if r.template != nil {
		name = r.template.self
	}
	e.merge(r, ref, name)
}

func (e *evaluator) merge(r *Record, ref reference, name *Value) {
	class, bindings := ref.target, e.borrowArguments(ref, name)
	if len(r.fields) == 0 {
		e.spend(2 * len(class.fields))
		r.fields = slices.Clone(class.fields)
	} else {
		for _, f := range class.fields {
			e.declare(r, f)
		}
	}
	e.spend(4*len(class.checks) + len(bindings))
	r.checks = append(r.checks, class.checks...)
	s := e.substituting(r, bindings)
	e.substituteRecord(r, &s)
	e.bindings.giveBack(bindings)
	r.ancestry = e.extend(r, class)
}

// extend returns the ancestry of r with one more parent.
func (e *evaluator) extend(r, class *Record) *ancestry {
	class.template.inherited = true
	if r.template != nil && r.template.inherited {
		e.fail("class '%s' cannot gain a parent, because something already derives from it", r.Name())
	}
	old := r.ancestry
	if known := old.longer[class]; known != nil {
		return known
	}
	if r.derivesFrom(class) {
		e.fail("%s already derives from '%s'", r.Name(), class.Name())
	}
	a := &ancestry{
		parents: append(slices.Clip(old.parents), class),
		all:     slices.Concat(old.all, class.ancestry.all, []*Record{class}),
	}
	if len(a.all) > maxAncestors {
		e.fail("%s has more than %d superclasses", r.Name(), maxAncestors)
	}
	a.typ = e.recordType(a.parents...)
	e.spend(len(a.all) + len(a.typ.name)/8)
	if old.longer == nil {
		old.longer = map[*Record]*ancestry{}
	}
	old.longer[class] = a
	return a
}

// call returns the anonymous record for Class<args>, or the call itself while its arguments have
// variables. Equal calls give the same value, which has the position of the first.
func (e *evaluator) call(proto *Value, args []*Value) *Value {
	key := e.callIdentity(proto, args)
	if known := e.calls[string(key)]; known != nil {
		return known
	}
	identity := string(key)
	var result *Value
	if slices.ContainsFunc(args, func(arg *Value) bool { return e.hasFreeVar(arg, nil, nil) }) {
		result = e.newExpr(proto, args)
	} else {
		r := e.newRecord(e.newString(e.nextAnonymousName()), proto.extra.pos)
		r.anonymous = true
		e.merge(r, reference{target: proto.rec, args: args, params: proto.extra.params}, nil)
		e.resolveFields(r, r.name)
		e.register(r)
		result = e.recordValue(r)
	}
	e.calls[identity] = result
	return result
}

// callIdentity returns bytes that are the same just for equal calls. The next use overwrites them.
func (e *evaluator) callIdentity(call *Value, args []*Value) []byte {
	key := binary.AppendUvarint(e.keyBuffer[:0], uint64(call.rec.id))
	for i, which := range call.extra.params {
		key = binary.AppendUvarint(key, uint64(2*which.index)+uint64(e.newBit(which.named).n))
		key = appendIdentity(key, args[i])
	}
	e.keyBuffer = key
	e.spend(len(key) / 2)
	return key
}

// appendIdentity appends bytes that are the same just for equal values.
func appendIdentity(key []byte, v *Value) []byte {
	key = append(key, byte(v.kind), byte(v.op))
	if v.rec != nil {
		key = binary.AppendUvarint(key, uint64(v.rec.id))
	}
	if v.kind == KindRecord {
		return key
	}
	key = binary.AppendUvarint(key, uint64(v.typ.id))
	key = binary.AppendVarint(key, v.n)
	switch v.kind {
	case KindString:
		key = appendSized(key, v.s)
	case KindExpr:
		key = v.appendExprIdentity(appendSized(key, v.s))
	}
	key = binary.AppendUvarint(key, uint64(len(v.elems)))
	for i, elem := range v.elems {
		key = appendIdentity(key, elem)
		if v.kind == KindDag {
			key = appendSized(key, v.extra.names[i])
		}
	}
	return key
}

func (v *Value) appendExprIdentity(key []byte) []byte {
	if v.sym != nil {
		key = appendSized(key, v.sym.name)
	}
	if v.extra == nil {
		return key
	}
	for _, name := range v.extra.bound {
		key = appendSized(key, name.name)
	}
	for _, which := range v.extra.params {
		key = binary.AppendUvarint(key, uint64(which.index))
	}
	if v.extra.tested != nil {
		key = binary.AppendUvarint(key, uint64(v.extra.tested.id))
	}
	return key
}

func appendSized(key []byte, s string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(s))), s...)
}

// resolveFields replaces each use of a field by its final value, and gives r its final name.
func (e *evaluator) resolveFields(r *Record, name *Value) {
	s := e.substituting(r, nil)
	s.offers, s.final, s.byField, s.oldName, s.newName = ^needsFolding, true, true, r.name, name
	if len(r.checks) > 0 || slices.ContainsFunc(r.fields, func(f field) bool { return !f.value.isConcrete() }) {
		s.bindings = e.bindings.borrow(len(r.fields))
		for i, f := range r.fields {
			s.bindings[i] = binding{name: f.name, value: f.value}
		}
		e.substituteRecord(r, &s)
	}
	r.name = e.substitute(r.name, &s)
	e.bindings.giveBack(s.bindings)
}

// define finishes a def and adds it to the records.
func (e *evaluator) define(r *Record) {
	e.expanding = r.trail
	name := r.name
	if r.anonymous && e.records.Def(name.s) != nil {
		name = e.newString(e.nextAnonymousName())
	} else if r.anonymous {
		name = e.newString(name.s)
	}
	e.resolveFields(r, name)
	if r.name.kind != KindString {
		e.fail("the record's name %s cannot be resolved", r.name.brief())
	}
	for _, f := range r.fields {
		if !f.mayStayOpen && !r.isResolved(f.value) {
			e.fail("field '%s' of %s cannot be resolved: it is left as %s", f.name.name, r.Name(), f.value.brief())
		}
	}
	e.register(r)
	for _, set := range e.defsets {
		if !r.ancestry.typ.isA(set.elem) {
			e.fail("%s is not of type %s, so it cannot join the defset", r.Name(), set.elem)
		}
		set.members = append(set.members, e.recordValue(r))
	}
	e.expanding = nil
}

// isResolved reports whether v is concrete, apart from bits that name bits of r's own fields.
func (r *Record) isResolved(v *Value) bool {
	return v.isConcrete() || v.kind == KindBits && !slices.ContainsFunc(v.elems, func(bit *Value) bool {
		if bit.op == opBit {
			bit = bit.elems[0]
		}
		return !bit.isConcrete() && (bit.op != opVar || r.find(bit.sym) == nil)
	})
}

func (e *evaluator) register(r *Record) {
	sym := e.intern(r.name.s)
	if sym.def != nil {
		err := e.errorf("record '%s' is already defined", sym.name)
		err.Notes = append(err.Notes, Note{sym.def.Pos(), "first defined here"})
		e.stop(err)
	}
	if sym.global != nil {
		e.fail("'%s' is already the name of a global variable", sym.name)
	}
	sym.def = r
	e.records.defs = append(e.records.defs, r)
	e.spend(len(r.ancestry.all) + len(e.defsets))
	e.weigh(r, r.fields)
	for _, class := range r.ancestry.all {
		if known := class.template.instances; len(known) == 0 || known[len(known)-1] != r {
			class.template.instances = append(known, r)
		}
	}
	for _, c := range r.checks {
		e.runCheck(c)
	}
	r.checks = nil
}

// weigh bounds the text of a finished record. Values share their parts, so that can be far more than its memory.
func (e *evaluator) weigh(r *Record, fields []field) {
	var size uint64
	for _, f := range fields {
		// JSON repeats a dag's text at each level.
		size += uint64(f.value.size)*uint64(1+f.value.depth/16) + uint64(len(f.name.name)+len(f.typ.name))/8
	}
	for _, class := range r.ancestry.all {
		size += uint64(class.name.size + r.name.size)
	}
	if size > 2*maxValueSize {
		e.fail("%s is too large: the limit is %d elements", r.name.brief(), 2*maxValueSize)
	}
	e.spend(int(size / 16))
}

func (e *evaluator) runCheck(c check) {
	truth, known := c.cond.Bool()
	if truth {
		return
	}
	e.spend(int(c.message.size))
	message, ok := c.message.Text()
	if !ok {
		message = c.message.String()
	}
	var err *Error
	switch {
	case c.cond == nil:
		if e.opts.Dump != nil {
			note := c.pos.annotate("note", message)
			e.spend(len(note)/8 + c.pos.offset/1024)
			fmt.Fprintln(e.opts.Dump, note)
		}
		return
	case known:
		err = e.errorf("assertion failed: %s", message)
	default:
		err = e.errorf("the condition of an assertion must be a known number, but is %s", c.cond.brief())
	}
	if err.Pos != c.pos {
		err.Notes = append(err.Notes, Note{c.pos, "asserted here"})
	}
	e.report(err)
}
