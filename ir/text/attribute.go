package text

import (
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// An attributeCache shares the sets and lists that a parser has already made.
type attributeCache struct {
	sets    [2]map[string]*ir.AttributeSet // by their text; the second for functions
	noUndef *ir.AttributeSet
	recent  *recentAttributes
	pending []ir.Attribute
	bounds  []*ir.Value
}

// recentAttributes holds, by hash, what has been read lately.
type recentAttributes struct {
	runs  [1 << runBits]attributeRun
	lists [1 << listBits]*ir.AttributeList
}

const runBits, listBits = 9, 11

// An attributeRun is a text that starts with a value's attributes and goes at least one byte past them.
type attributeRun struct {
	text string
	// set is what its first size bytes mean.
	set  *ir.AttributeSet
	size int
}

func (c *attributeCache) recents() *recentAttributes {
	if c.recent == nil {
		c.recent = new(recentAttributes)
	}
	return c.recent
}

// attrPlace says where attributes are being read.
type attrPlace uint8

const (
	onValue    attrPlace = iota // a parameter or result
	onFunction                  // a function, call or variable, which may name groups
	inGroup
)

func (p *parser) atAttribute(place attrPlace) bool {
	switch {
	case p.ch >= 'a':
		if p.atCommonType() {
			return false
		}
		kw := p.keyword()
		// After a function's attributes, align belongs to the function itself.
		return kw.oldAttr || kw.attr != ir.AttrNone && (kw.attr != ir.AttrAlign || place != onFunction)
	case p.ch == '#':
		return place == onFunction && isDigit(p.at(p.pos+1))
	}
	return p.ch == '"'
}

// attributes reads any attributes at the cursor.
func (p *parser) attributes(place attrPlace) *ir.AttributeSet {
	if place == onValue && p.window(p.pos) == noUndef {
		if next := p.at(p.pos + len("noundef ")); next == '%' || next == '@' || isDigit(next) {
			if p.attrs.noUndef == nil {
				p.attrs.noUndef = ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrNoUndef})
			}
			p.pos, p.ch = p.pos+len("noundef "), next
			return p.attrs.noUndef
		}
	}
	if place != onValue {
		if !p.atAttribute(place) {
			return nil
		}
		return p.attributeSet(place)
	}
	if p.ch < 'a' && p.ch != '"' || p.atCommonType() {
		return nil
	}
	// Most often the same text has been read before, up to the next name or comma.
	text, hash := p.untilSigil()
	run, start := &p.attrs.recents().runs[hash>>(64-runBits)], p.pos
	if text != "" && run.text == text {
		p.pos, p.ch = start+run.size, text[run.size]
		return run.set
	}
	if !p.atAttribute(place) {
		return nil
	}
	set := p.attributeSet(place)
	if size := p.pos - start; size < len(text) {
		*run = attributeRun{strings.Clone(text), set, size}
	}
	return set
}

// attributeSet reads the one or more attributes at the cursor.
func (p *parser) attributeSet(place attrPlace) *ir.AttributeSet {
	cache, start := &p.attrs, p.pos
	cache.pending, cache.bounds = cache.pending[:0], cache.bounds[:0]
	var groupStorage [4]int
	groups := groupStorage[:0]
	for more := true; more; more = p.atAttribute(place) {
		if p.ch == '#' {
			groups = append(groups, int(p.numberAt(p.pos+1, math.MaxInt32)))
		} else {
			p.attribute(place)
			p.limitAttributes(len(cache.pending), start)
		}
	}
	if len(cache.pending) == 0 && len(groups) == 1 {
		return p.file.groups[groups[0]]
	}
	sets, text := &cache.sets[min(place, onFunction)], p.src[start:p.pos]
	set := (*sets)[text]
	if set != nil {
		return set
	}
	for i := range cache.pending {
		cache.pending[i].Bounds = slices.Clone(cache.pending[i].Bounds)
	}
	for _, group := range groups {
		cache.pending = append(cache.pending, p.file.groups[group].All()...)
		p.limitAttributes(len(cache.pending), start)
	}
	set = ir.NewAttributeSet(cache.pending...)
	if place != inGroup && (len(groups) == 0 || p.skeleton == nil) { // during the scan a group may be yet to come
		if *sets == nil {
			*sets = map[string]*ir.AttributeSet{}
		}
		(*sets)[strings.Clone(text)] = set
	}
	return set
}

// limitAttributes bounds a set, since text can add to one again and again, and each time copies it.
func (p *parser) limitAttributes(count, pos int) {
	const maxAttributes = 1000
	if count > maxAttributes {
		p.failAt(pos, "this is over the limit of %d attributes", maxAttributes)
	}
}

// attributeList returns the list whose function, result and parameters have the given sets, in that order.
func (p *parser) attributeList(sets []*ir.AttributeSet) *ir.AttributeList {
	for len(sets) > 2 && sets[len(sets)-1] == nil {
		sets = sets[:len(sets)-1]
	}
	if len(sets) == 2 && sets[0] == nil && sets[1] == nil {
		return nil // a module with no attributes needs no cache
	}
	var hash uint64
	for _, set := range sets {
		hash = (hash>>32 ^ hash ^ uint64(uintptr(unsafe.Pointer(set)))) * hashMultiplier
	}
	slot := &p.attrs.recents().lists[hash>>(64-listBits)]
	if list := *slot; list.Fn() != sets[0] || list.Return() != sets[1] || !slices.Equal(list.Params(), sets[2:]) {
		*slot = ir.NewAttributeList(sets[0], sets[1], sets[2:]...)
	}
	return *slot
}

func (p *parser) attribute(place attrPlace) {
	var a ir.Attribute
	if p.ch == '"' {
		a.Kind, a.Key = ir.AttrString, p.string()
		if p.accept('=') {
			a.Value = p.string()
		}
		p.attrs.pending = append(p.attrs.pending, a)
		return
	}
	kw := p.keyword()
	p.take(kw.text)
	a.Kind = kw.attr
	switch {
	case kw.text == "nocapture":
		a.Kind = ir.AttrCaptures
	case kw.oldAttr, place != onValue && (a.Kind == ir.AttrReadNone || a.Kind == ir.AttrReadOnly || a.Kind == ir.AttrWriteOnly):
		p.restrictMemory(upgrade.MemoryEffects(kw.text))
		return
	case a.Kind.TakesType():
		p.expect('(')
		a.Type = p.typ()
		p.expect(')')
	case a.Kind.TakesInt():
		a.Int = p.attributeInt(a.Kind)
	case a.Kind == ir.AttrRange || a.Kind == ir.AttrInitializes:
		a.Bounds = p.attributeBounds(a.Kind)
	}
	p.attrs.pending = append(p.attrs.pending, a)
}

func (p *parser) restrictMemory(effects ir.MemoryEffects) {
	for i := range p.attrs.pending {
		if a := &p.attrs.pending[i]; a.Kind == ir.AttrMemory {
			a.Int &= uint64(effects)
			return
		}
	}
	p.attrs.pending = append(p.attrs.pending, ir.Attribute{Kind: ir.AttrMemory, Int: uint64(effects)})
}

func (p *parser) attributeInt(kind ir.AttrKind) uint64 {
	switch {
	case kind == ir.AttrUWTable && p.ch != '(':
		return spelling.AsyncUnwind
	case (kind == ir.AttrAlign || kind == ir.AttrAlignStack) && p.ch != '(':
		p.accept('=')
		return uint64(p.alignment())
	}
	p.expect('(')
	x := p.attributeArgument(kind)
	p.expect(')')
	return x
}

func (p *parser) attributeArgument(kind ir.AttrKind) uint64 {
	switch kind {
	case ir.AttrAlign, ir.AttrAlignStack:
		return uint64(p.alignment())
	case ir.AttrUWTable:
		if p.acceptWord("sync") {
			return spelling.SyncUnwind
		}
		p.expectWord("async")
		return spelling.AsyncUnwind
	case ir.AttrAllocSize, ir.AttrVScaleRange:
		first := p.number(math.MaxUint32)
		second := first
		if p.accept(',') {
			second = p.number(math.MaxUint32)
		} else if kind == ir.AttrAllocSize {
			second = spelling.NoAllocCount
		}
		return first<<32 | second
	case ir.AttrAllocKind:
		return p.allocKind()
	case ir.AttrNoFPClass:
		if start := p.pos; isDigit(p.ch) {
			classes := p.number(spelling.FloatClasses[0].Bits)
			if classes == 0 {
				p.failAt(start, "nofpclass needs at least one class")
			}
			return classes
		}
		classes := p.bitWord(spelling.FloatClasses)
		for p.ch != ')' {
			classes |= p.bitWord(spelling.FloatClasses)
		}
		return classes
	case ir.AttrCaptures:
		return p.captures()
	case ir.AttrMemory:
		return uint64(p.memoryEffects())
	}
	return p.number(math.MaxUint64)
}

func (p *parser) bitWord(words []spelling.Word) uint64 {
	word := p.word()
	bits, ok := spelling.Lookup(words, word)
	if !ok {
		p.expected("a word such as '" + words[0].Text + "'")
	}
	p.take(word)
	return bits
}

func (p *parser) allocKind() (kind uint64) {
	start := p.pos
	for word := range strings.SplitSeq(p.string(), ",") {
		bits, ok := spelling.Lookup(spelling.AllocKinds, word)
		if !ok {
			p.failAt(start, "unknown allockind %q", word)
		}
		kind |= bits
	}
	return kind
}

func (p *parser) captures() uint64 {
	var other, returned uint64
	seenReturn := false
	for more := true; more; more = p.accept(',') {
		if p.acceptWord("ret") {
			p.expect(':')
			seenReturn, returned = true, 0
		}
		bits := p.bitWord(spelling.Captures)
		returned |= bits
		if !seenReturn {
			other |= bits
		}
	}
	return other<<4 | returned
}

func (p *parser) memoryEffects() (effects ir.MemoryEffects) {
	const what = "none, read, write or readwrite"
	for more := true; more; more = p.accept(',') {
		if location, ok := acceptKeyword(&p.scanner, ir.LookupMemoryLocation); ok {
			p.expect(':')
			effects = effects.With(location, expectKeyword(&p.scanner, ir.LookupAccess, what))
		} else {
			effects = expectKeyword(&p.scanner, ir.LookupAccess, what).Everywhere()
		}
	}
	return effects
}

func (p *parser) attributeBounds(kind ir.AttrKind) []*ir.Value {
	cache, base := &p.attrs, len(p.attrs.bounds)
	pair := func(t *ir.Type) {
		low := p.integer(t)
		p.expect(',')
		cache.bounds = append(cache.bounds, low, p.integer(t))
		p.expect(')')
	}
	p.expect('(')
	if start := p.pos; kind == ir.AttrRange {
		t := p.typ()
		if !t.IsInt() {
			p.failAt(start, "a range must have an integer type")
		}
		pair(t)
	} else {
		for p.more(')', len(cache.bounds) == base) {
			p.expect('(')
			pair(ir.I64)
		}
	}
	return cache.bounds[base:]
}

// callConv reads an optional calling convention.
func (p *parser) callConv() ir.CallConv {
	const maxCallConv = 1023
	if p.window(p.pos) == noUndef || p.atCommonType() {
		return ir.CallConvC
	}
	if kw := p.keyword(); kw.callConv != 0 {
		p.take(kw.text)
		return kw.callConv
	} else if kw.text != "" {
		return ir.CallConvC
	}
	switch word := p.word(); {
	case word == "cc":
		p.take(word)
		return ir.CallConv(p.number(maxCallConv))
	case strings.HasPrefix(word, "cc") && isDigit(word[2]):
		return ir.CallConv(p.numberAt(p.pos+2, maxCallConv))
	case strings.HasSuffix(word, "cc") || strings.IndexByte(word, '_') >= 0:
		cc, _ := acceptKeyword(&p.scanner, ir.LookupCallConv)
		return cc
	}
	return ir.CallConvC
}
