package dwarf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// function is what describing one function leaves.
type function struct {
	unit *unit
	// index is the function's among the globals.
	index int32
	extent
	// instances is a tree in preorder, whose root is the function.
	instances                []instance
	described                tally // of the instances
	lines, ranges, locations fragment
	// These are where the writer has put ranges and locations.
	rangesOffset, locationsOffset int
}

// extent is a run of code. Its ends are given as the places of marks are, and so grow with the address.
type extent struct{ start, end uint32 }

// instance is a concrete entry: the attributes of a function, block, variable or inlined call that depend on the code.
type instance struct {
	attributes
	// origin is nil for a call and its arguments.
	origin *entry
	// size counts the instances in its tree.
	size int32
}

// Frame tells where a compiled function keeps things.
type Frame interface {
	// MakesTailCall reports whether a debugger may show the function as a caller once its frame has gone.
	MakesTailCall() bool
	// AddressOf returns what the alloca or argument with that ID points to, if that is in the frame.
	AddressOf(value int) (Address, bool)
}

// Describer describes one function after another, for one goroutine.
type Describer struct {
	encoder
	subprogram *ir.Metadata
	index      int32
	frame      Frame
	// locations is by mir.Inst.Origin.
	locations []ir.MetadataRef
	program   lineProgram

	homes          []home
	housed, stores inliningTable[bool] // by node alone
	stale          inliningTable[bool]
	variables      []variable
	variableIndex  inliningTable[Variable]
	nextHome       []table.Optional[int32]
	pieces         []piece
	listed         []*variable

	declarations     nodeTable[declared]
	keptDeclarations table.Arena[declared]

	// runs holds what AddValue was given, from 1, and encoded their locations.
	runs           []run
	encoded        fragment
	sorted, active []run
	calls          []instance
	locationLists  fragment

	sources      nodeTable[source]
	keptSources  table.Arena[source]
	retained     []*declared
	keptRetained table.Arena[*declared]
	scopes       []scope
	scopeIndex   inliningTable[int32]
	spans        []span
	ranges       fragment
	instances    []instance
	kept         table.Arena[instance]
}

// source is what a Describer remembers of a scope's node.
type source struct {
	// node is the plain scope, and outer the one around it if it is a block.
	node, outer *ir.Metadata
	file        *entry
	isBlock     bool
	// entry is made when it is first needed.
	entry *entry
	// retained lists a subprogram's variables, those that have left no trace in the code too.
	retained []*declared
}

// scope is a function, an inlined call or a block that has code. Scope 0 takes what has none, and 1 is the function.
type scope struct {
	*source
	inlinedAt *ir.Metadata
	call      ir.Location
	// These are the heads and links of lists, whose newest item comes first.
	parent, child, sibling, spans, variables int32
	depth, lastRank                          int32
	// extent covers all of its spans.
	extent
}

const (
	wholeFunction = 1
	// maxDepth bounds the walk up the scopes, which may form a cycle in damaged metadata. What is deeper counts as the function's own.
	maxDepth = 1 << 10
)

// span is a run of code that a scope has without a break.
type span struct {
	extent
	next int32
}

// NewDescriber returns a Describer for one goroutine.
func (m *Module) NewDescriber() *Describer {
	d := &Describer{encoder: encoder{Module: m}}
	d.sources.source, d.declarations.source = m.entries.source, m.entries.source
	return d
}

// Begin reports whether the function is to be described.
func (d *Describer) Begin(body *ir.Body) bool {
	d.subprogram = body.Function().Metadata("dbg")
	return d.unitOf[fieldsOf(d.subprogram).Node(di.Unit)] != nil
}

// WantsVariables reports whether the function's unit asks for more than lines.
func (d *Describer) WantsVariables() bool {
	const fullDebug = 1
	return fieldsOf(fieldsOf(d.subprogram).Node(di.Unit)).Int(di.EmissionKind) == fullDebug
}

// Follow finds the function's lines and scopes, and the variables that stay in its frame. Any others may then be given
// values. If ranks is not nil, it gives each mark a number, and each Binding will have the highest in its variable's scope.
func (d *Describer) Follow(body *ir.Body, marks []object.Mark, ranks []int32, frame Frame) {
	d.indexing.Do(d.indexGlobals)
	d.frame, d.index = frame, int32(body.Function().Index())
	d.readBody(body)
	whole := extent{marks[0].Place, marks[len(marks)-1].Place}
	d.scopes = append(d.scopes[:0], scope{source: &source{}}, scope{source: d.sourceOf(d.subprogram), spans: 1, extent: whole, lastRank: math.MaxInt32})
	d.spans = append(d.spans[:0], span{}, span{extent: whole})
	d.scopeIndex.clear()
	d.scopeIndex.set(inlining{node: d.subprogram}, wholeFunction)
	d.follow(marks, ranks)
	for i := len(d.scopes) - 1; i > wholeFunction; i-- { // a scope comes after the one around it
		parent := &d.scopes[d.scopes[i].parent]
		parent.lastRank = max(parent.lastRank, d.scopes[i].lastRank)
	}
	d.listHomes()
	d.runs, d.calls = append(d.runs[:0], run{}), d.calls[:0]
	d.encoded.reset()
}

// End completes the function, whose number is its place among those that the object defines.
func (d *Describer) End(number int) {
	d.listRetained()
	d.instances = d.instances[:0]
	d.addScope(wholeFunction)
	d.instances = append(d.instances, d.calls...)
	d.instances[0].size = int32(len(d.instances))
	const perInstance = 6 // an abbreviation, an origin and the end of its children
	described := tally{bytes: perInstance * len(d.instances)}
	for i := range d.instances {
		described.bytes, described.relocs = described.bytes+int(d.instances[i].numBytes), described.relocs+int(d.instances[i].numFixups)
	}
	d.functions[number] = function{
		described: described,
		unit:      d.unitOf[fieldsOf(d.subprogram).Node(di.Unit)], index: d.index, extent: d.scopes[wholeFunction].extent,
		instances: d.kept.Keep(d.instances), lines: d.keep(&d.program.fragment), ranges: d.keep(&d.ranges), locations: d.keep(&d.locationLists),
	}
	d.frame = nil
	d.drain()
}

// follow walks the marks in address order, and builds the line table and the address ranges of the scopes.
func (d *Describer) follow(marks []object.Mark, ranks []int32) {
	last := len(marks) - 1
	current, in := int32(wholeFunction), inlining{node: d.subprogram}
	file := d.scopes[current].file
	opening := cmp.Or(fieldsOf(d.subprogram).Int(di.ScopeLine), fieldsOf(d.subprogram).Int(di.Line))
	d.program.begin(marks[0].Place, file, int(opening), d.text)
	var previous ir.MetadataRef
	for i, mark := range marks[:last] {
		if i > 0 && ranks != nil {
			d.scopes[current].lastRank = max(d.scopes[current].lastRank, ranks[i-1])
		}
		ref := d.locations[mark.Origin]
		if ref == (ir.MetadataRef{}) && mark.StartsBlock && !d.program.inPrologue {
			// The code before it in memory need not be what ran before it.
			for j := i + 1; ref == (ir.MetadataRef{}) && j < last && !marks[j].StartsBlock; j++ {
				ref = d.locations[marks[j].Origin]
			}
		} else if ref == (ir.MetadataRef{}) || ref == previous && !mark.StartsBlock {
			continue
		}
		previous = ref
		at := d.module.Location(ref)
		if next := (inlining{cmp.Or(at.Scope, d.subprogram), at.InlinedAt}); next != in {
			src := d.sourceOf(next.node)
			inner := d.scopeFor(src, next.inlinedAt, 0)
			d.cross(current, inner, mark.Place)
			current, in, file = inner, next, src.file
		}
		d.program.row(mark, file, at.Line, at.Column)
	}
	if ranks != nil {
		d.scopes[current].lastRank = max(d.scopes[current].lastRank, ranks[last-1])
	}
	d.cross(current, wholeFunction, marks[last].Place)
	d.program.end(marks[last].Place)
}

func (d *Describer) sourceOf(node *ir.Metadata) *source {
	if s := d.sources.get(node); s != nil {
		return s
	}
	s := d.keptSources.New()
	s.node, s.file = plainScope(node), d.entryFor(fieldsOf(node).Node(di.File))
	if s.isBlock = classOf(s.node) != di.ClassSubprogram; s.isBlock {
		s.outer = fieldsOf(s.node).Node(di.Scope)
	}
	d.retained = d.retained[:0]
	for _, node := range fieldsOf(s.node).Node(di.RetainedNodes).Operands() {
		if v := d.declaration(node); v != nil {
			d.retained, v.retained = append(d.retained, v), true
		}
	}
	s.retained = d.keptRetained.Keep(d.retained)
	d.sources.set(node, s)
	return s
}

// scopeFor returns the index of a scope, which it adds if need be, with those around it.
func (d *Describer) scopeFor(src *source, inlinedAt *ir.Metadata, depth int) int32 {
	key := inlining{src.node, inlinedAt}
	if index := d.scopeIndex.get(key); index != 0 {
		return index
	}
	s := scope{source: src, inlinedAt: inlinedAt}
	switch {
	case depth == maxDepth || src.isBlock && classOf(src.node) != di.ClassLexicalBlock || !src.isBlock && inlinedAt == nil:
		return wholeFunction
	case src.isBlock:
		s.parent = d.scopeFor(d.sourceOf(src.outer), inlinedAt, depth+1)
	default:
		s.call = d.module.Location(inlinedAt.Ref())
		s.parent = d.scopeFor(d.sourceOf(s.call.Scope), s.call.InlinedAt, depth+1)
	}
	index, parent := int32(len(d.scopes)), &d.scopes[s.parent]
	s.depth, s.sibling, parent.child = parent.depth+1, parent.child, index
	d.scopes = append(d.scopes, s)
	d.scopeIndex.set(key, index)
	return index
}

// cross closes the address ranges of the scopes that the code leaves at a place, and opens those of the scopes that it enters.
func (d *Describer) cross(from, to int32, place uint32) {
	for from != to {
		if left, entered := &d.scopes[from], &d.scopes[to]; left.depth >= entered.depth {
			d.spans[left.spans].end, left.end, from = place, place, left.parent
		} else {
			if entered.spans == 0 {
				entered.start = place
			}
			d.spans = append(d.spans, span{extent{start: place}, entered.spans})
			entered.spans, to = int32(len(d.spans)-1), entered.parent
		}
	}
}

// addScope adds the instances of a scope. A block that declares nothing needs none of its own.
func (d *Describer) addScope(index int32) {
	s, first := &d.scopes[index], len(d.instances)
	shown := !s.isBlock || s.variables != 0 || d.hasStatics[s.node] || index == wholeFunction
	if shown {
		if s.entry == nil {
			s.entry = d.entryFor(s.node)
		}
		d.instances = append(d.instances, instance{attributes: d.finish(d.describeScope(index)), origin: s.entry})
		d.addVariables(s)
	}
	var child int32
	for s.child != 0 { // oldest first
		next := &d.scopes[s.child]
		child, s.child, next.sibling = s.child, next.sibling, child
	}
	for ; child != 0; child = d.scopes[child].sibling {
		d.addScope(child)
	}
	if shown {
		d.instances[first].size = int32(len(d.instances) - first)
	}
}

func (d *Describer) describeScope(index int32) tag {
	s := &d.scopes[index]
	d.addExtent(s)
	switch {
	case index == wholeFunction:
		d.block.put(opFrameAddress)
		d.endBlock(atFrameBase, formExpression)
		d.flag(d.callCodes().allTailCalls, len(d.calls) > 0)
		return tagSubprogram
	case s.isBlock:
		return tagBlock
	}
	d.file(atCallFile, d.sourceOf(s.call.Scope).file)
	d.number(atCallLine, uint64(s.call.Line))
	d.numberUnlessZero(atCallColumn, uint64(s.call.Column))
	return tagInlined
}

// addExtent says which code a scope has.
func (d *Describer) addExtent(s *scope) {
	if only := d.spans[s.spans]; only.next == 0 {
		d.addFixup(atLowPC, formAddress, fixupCode, only.start)
		if d.text {
			d.add(atHighPC, formData4)
			d.values.fixup(fixupLength, unsafe.Pointer(new(only.extent)), 0)
		} else {
			d.add(atHighPC, formData4)
			d.values.bytes = binary.LittleEndian.AppendUint32(d.values.bytes, only.end-only.start)
		}
		return
	}
	// Debuggers take the first range for the entry point, so the list, which is newest first, is reversed.
	var first int32
	for s.spans != 0 {
		next := &d.spans[s.spans]
		first, s.spans, next.next = s.spans, next.next, first
	}
	list, base := rangeList{&d.ranges, d.version}, d.spans[first].start
	d.addFixup(atRanges, formSectionOffset, fixupRanges, uint32(len(list.bytes)))
	if !d.text {
		list.setBase(base)
	}
	for i := first; i != 0; i = d.spans[i].next {
		if r := d.spans[i]; d.text {
			list.addPlaces(r.start, r.end)
		} else {
			list.addOffsets(r.start-base, r.end-base)
		}
	}
	list.end()
}

func (d *Describer) addVariables(s *scope) {
	d.listed = d.listed[:0]
	for i := s.variables; i != 0; i = d.variables[i].next {
		d.listed = append(d.listed, &d.variables[i])
	}
	slices.Reverse(d.listed)
	slices.SortStableFunc(d.listed, func(a, b *variable) int { return cmp.Compare(a.order, b.order) })
	// A debugger takes what an inlined copy lacks from the abstract function, and puts it last.
	needed := len(d.instances)
	for _, v := range d.listed {
		t := tagParameter
		if v.order+1 == 0 {
			t = tagVariable
		}
		if v.inFrame {
			d.location(d.homePieces(v))
		} else {
			d.addLocationList(v, s.extent)
		}
		if implied := len(d.forms) == 0 && v.retained && !s.isBlock && s.inlinedAt != nil; !implied || t == tagParameter {
			if d.instances = append(d.instances, instance{d.finish(t), v.entry, 1}); !implied {
				needed = len(d.instances)
			}
		}
	}
	d.instances = d.instances[:needed]
}
