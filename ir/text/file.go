package text

import (
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/names"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

var internal = ir.Internal(access.Key{})

// A file is what the skeleton scan learns about the source. It is the module's lazy source,
// and once the scan has ended nothing in it changes but the table of nodes, and who has its cache.
type file struct {
	module      *ir.Module
	src         string
	types       names.Table[*ir.Type] // by ident.key
	numbered    map[int]*ir.Global
	hasOddNames bool // some global's name can only be written in quotes
	groups      map[int]*ir.AttributeSet
	definitions []definition
	addresses   map[*ir.Function]map[ident]*ir.Constant // the blocks whose address is taken
	nodeOffsets []uint32                                // by number: where the node starts, or 0
	nodes       []atomic.Pointer[ir.Metadata]
	parsers     sync.Pool // of *parser, for reading nodes
	// attributes is the scan's cache, until the first parser of bodies takes it over.
	attributes atomic.Pointer[attributeCache]
}

// A definition locates a function's body.
type definition struct {
	params, open, end uint32 // the offsets of "(" and "{", and of what follows "}"
	hasNames          bool   // some parameter is called by other than its index
}

func newFile(m *ir.Module, src string) *file {
	f := &file{
		module: m, src: src, numbered: map[int]*ir.Global{},
		groups: map[int]*ir.AttributeSet{}, addresses: map[*ir.Function]map[ident]*ir.Constant{},
	}
	f.parsers.New = func() any { return f.newParser() }
	return f
}

// A parser reads types, constants, attributes and metadata for one goroutine.
type parser struct {
	scanner
	file     *file
	skeleton *skeleton   // nil once the scan has ended
	function *bodyParser // nil outside a function's body
	locals   locals      // empty outside one
	depth    int

	keywords     *keywordTable
	keywordPos   int
	keywordIndex uint8

	ints        ir.ConstantCache
	vectors     [32]recentVector // by hash
	attrs       attributeCache
	expressions map[string]*ir.Metadata // DIExpressions by their text
	// lastNode saves an allocation, as most nodes are read to be copied into lazy ones.
	lastNode ir.Metadata
	// Stacks for the lists being read.
	types  []*ir.Type
	values []*ir.Value
	fields []ir.Field
}

func (f *file) newParser() *parser {
	return &parser{scanner: scanner{src: f.src, module: f.module}, file: f, keywords: keywords.Get(), keywordPos: -1}
}

// restart moves to an offset, and forgets whatever an error left unfinished.
func (p *parser) restart(offset int) {
	p.depth, p.types, p.values, p.fields = 0, p.types[:0], p.values[:0], p.fields[:0]
	p.seek(offset)
}

// descend guards the stack against deep nesting. The caller decrements depth when it is done.
func (p *parser) descend() {
	if p.depth++; p.depth > ir.MaxNesting {
		p.failAt(p.pos, "the nesting is over the limit of %d levels", ir.MaxNesting)
	}
}

func (f *file) global(id ident) *ir.Global {
	if id.name == "" {
		return f.numbered[id.number]
	}
	return f.module.Lookup(id.name)
}

// NewBodyDecoder is part of the module's lazy source.
func (f *file) NewBodyDecoder() func(key int, body *ir.Body) error {
	b := &bodyParser{parser: *f.newParser()}
	b.function = b
	if cache := f.attributes.Swap(nil); cache != nil {
		b.attrs = *cache
	}
	return b.decodeBody
}

func (f *file) hasNode(number int) bool {
	return uint(number) < uint(len(f.nodeOffsets)) && f.nodeOffsets[number] != 0
}

// Node is part of the module's lazy source.
func (f *file) Node(number int) *ir.Metadata {
	slot := &f.nodes[number]
	if slot.Load() == nil {
		slot.CompareAndSwap(nil, newUnreadNode(f.module, number))
	}
	return slot.Load()
}

func newUnreadNode(m *ir.Module, number int) *ir.Metadata {
	md := &ir.Metadata{}
	internal.LeaveUnread(md, m, number, uint32(number))
	return md
}

// LoadNode is part of the module's lazy source.
func (f *file) LoadNode(number int) (node ir.Metadata, err error) {
	p := f.parsers.Get().(*parser)
	defer f.parsers.Put(p)
	defer reading.Catch(&err)
	p.restart(int(f.nodeOffsets[number]))
	return p.nodeDefinition(), nil
}
