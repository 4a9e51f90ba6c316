package tablegen

import "slices"

// An entry is a statement in the body of a multiclass or loop, waiting for its variables.
// Exactly one of rec, loop and check is set.
type entry struct {
	rec   *Record
	loop  *loop
	check *check
	trail *trail // of a loop or check
}

// A loop is a foreach. An `if` is a loop with no variable, over a list of one element or none.
type loop struct {
	pos      Pos
	variable *symbol
	list     *Value
	body     []entry
}

type multiclass struct {
	rec  *Record // holds the name and the template arguments
	body []entry
}

type defset struct {
	elem    *Type
	members []*Value
}

// An expansion copies entries with values for their variables.
type expansion struct {
	bindings []binding
	// final says that every variable is bound, so each loop's list must become known.
	final bool
	// into receives the copies. If it is nil, they are defined and checked at once.
	into *[]entry
	// sites are the statements being expanded, outermost first.
	sites []Site
	// unlisted says that llvm-tblgen leaves the sites out of "!locs".
	unlisted bool
}

// extendTrail puts the statements being expanded in front of t.
func (x *expansion) extendTrail(t *trail) *trail {
	links := make([]trail, len(x.sites))
	for i, site := range slices.Backward(x.sites) {
		links[i] = trail{Site: site, inner: t, unlisted: x.unlisted}
		t = &links[i]
	}
	return t
}

// borrowSubstitution copies the bindings, since each record settles them for itself.
func (e *evaluator) borrowSubstitution(x *expansion) substitution {
	bindings := e.bindings.borrow(len(x.bindings))
	copy(bindings, x.bindings)
	return e.substituting(nil, bindings)
}

func (e *evaluator) expand(entries []entry, x expansion) {
	for _, en := range entries {
		e.spend(4 + len(x.bindings) + 5*len(x.sites))
		if en.loop != nil {
			e.expandLoop(en, x)
			continue
		}
		s := e.borrowSubstitution(&x)
		if en.rec != nil {
			en.rec = e.copyRecord(en.rec)
			en.rec.trail = x.extendTrail(en.rec.trail)
			s.rec, e.expanding = en.rec, en.rec.trail
			e.substituteRecord(en.rec, &s)
		} else {
			en.trail = x.extendTrail(en.trail)
			e.expanding = en.trail
			c := e.substituteCheck(*en.check, &s)
			en.check = &c
		}
		e.bindings.giveBack(s.bindings)
		e.emit(en, x.into)
	}
	e.expanding = nil
}

// emit appends a record or check to into, or if that is nil makes it take effect.
func (e *evaluator) emit(en entry, into *[]entry) {
	switch {
	case into != nil:
		*into = append(*into, en)
	case en.rec != nil:
		e.define(en.rec)
	default:
		e.expanding = en.trail
		e.runCheck(*en.check)
		e.expanding = nil
	}
}

func (e *evaluator) expandLoop(en entry, x expansion) {
	l := en.loop
	e.expanding = x.extendTrail(en.trail)
	s := e.borrowSubstitution(&x)
	list := e.substitute(l.list, &s)
	if x.final && list.op == opIf {
		// The condition must be decided now, but the arms wait for the records that use them.
		s.final, s.offers = true, s.offers|needsFinish
		cond := e.substitute(list.elems[0], &s)
		if _, ok := cond.Bool(); !ok {
			e.fail("the condition %s cannot be resolved", cond.brief())
		}
		list = e.apply(list, []*Value{cond, list.elems[1], list.elems[2]}, nil, false)
	}
	e.bindings.giveBack(s.bindings)
	if list.kind != KindList && x.final {
		e.fail("cannot loop over %s, which is not a known list", list.brief())
	}
	if list.kind != KindList {
		waiting := &loop{pos: l.pos, variable: l.variable, list: list}
		*x.into = append(*x.into, entry{loop: waiting, trail: e.expanding})
		x.into = &waiting.body
		e.expand(l.body, x)
		return
	}
	x.unlisted = true
	if l.variable != nil {
		// Loops that share an array never run at the same time.
		x.sites = append(x.sites, Site{SiteForeach, l.pos})
		x.bindings = append(x.bindings, binding{name: l.variable})
	}
	for _, item := range list.elems {
		if l.variable != nil {
			x.bindings[len(x.bindings)-1].value = item
		}
		e.spend(1)
		e.expand(l.body, x)
	}
	e.expanding = nil
}

// eachRecord calls f for the records among entries, those in loops too.
func eachRecord(entries []entry, f func(*Record)) {
	for _, en := range entries {
		if en.rec != nil {
			f(en.rec)
		} else if en.loop != nil {
			eachRecord(en.loop.body, f)
		}
	}
}
