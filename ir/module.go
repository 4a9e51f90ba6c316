package ir

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/names"
)

// A Module is one translation unit.
type Module struct {
	Name           string // the file name that errors give
	SourceFilename string
	Triple         string
	Layout         *DataLayout // never nil; see SetLayout
	Asm            string      // module-level assembly, each line ending in a newline
	NamedMetadata  []*NamedMetadata

	globals []*Global
	stale   staleFlag // globals still holds erased ones
	names   symbolTable
	comdats names.Table[*Comdat]
	source  []byte
	lazy    lazySource
	shared  sync.Mutex // guards what lazily read metadata writes
	lazyErr error
	// inlinedLocations holds the nodes that Resolve has made for them, by MetadataRef.
	inlinedLocations sync.Map
	allRead          bool // MaterializeAll has run
}

// A staleFlag marks dense positions that edits have outdated. The first reader to need them
// brings them up to date, which must be safe while others read too.
type staleFlag struct {
	set        uint32 // atomic; a plain word keeps the accessors that test it small enough to be inlined
	refreshing sync.Mutex
}

func (s *staleFlag) mark() { atomic.StoreUint32(&s.set, 1) }

func (s *staleFlag) refresh(renumber func()) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if s.set != 0 {
		renumber()
		atomic.StoreUint32(&s.set, 0)
	}
}

// NewModule makes an empty module. Its layout is that of its Triple, which is x86-64 Linux until one is set.
func NewModule(name string) *Module {
	m := &Module{Name: name}
	m.Layout = m.targetsLayout()
	return m
}

// Globals returns the functions, variables, aliases and ifuncs in the order in which they were added.
// The caller must not change the slice. It is a snapshot: a loop over it may add and erase globals.
func (m *Module) Globals() []*Global {
	if atomic.LoadUint32(&m.stale.set) != 0 {
		m.stale.refresh(m.compact)
	}
	return m.globals
}

func (m *Module) compact() {
	var live []*Global
	for i, g := range m.globals {
		if g.module == m && int(g.id) == i {
			g.id = int32(len(live))
			live = append(live, g)
		}
	}
	m.globals = live
}

func globalsOfKind[T any](m *Module, kind ValueKind) []*T {
	var list []*T
	for _, g := range m.Globals() {
		if g.kind == kind {
			list = append(list, downcast[T](&g.Value, true))
		}
	}
	return list
}

// Functions returns a new slice of the functions, defined and declared.
func (m *Module) Functions() []*Function { return globalsOfKind[Function](m, KindFunction) }

// Variables returns a new slice of the global variables.
func (m *Module) Variables() []*Variable { return globalsOfKind[Variable](m, KindVariable) }

// Aliases returns a new slice of the aliases.
func (m *Module) Aliases() []*Alias { return globalsOfKind[Alias](m, KindAlias) }

// IFuncs returns a new slice of the ifuncs.
func (m *Module) IFuncs() []*IFunc { return globalsOfKind[IFunc](m, KindIFunc) }

// Add puts a detached global at the end of the module. If its name is taken, a number is added to it.
func (m *Module) Add(g *Global) {
	g.module, g.id = m, int32(len(m.globals))
	m.globals = append(m.globals, g)
	m.names.enter(&g.Value, g.Name(), ".")
	g.makeResident()
}

// Grow makes room for n more globals.
func (m *Module) Grow(n int) {
	m.globals = slices.Grow(m.globals, n)
	m.names.values.Grow(n)
}

// AddFunction declares a new function. [Function.NewBody] makes it a definition. If the name is taken, a number is added
// to it. Nothing could define such a function from outside, so the verifier refuses one that is called and has no body.
func (m *Module) AddFunction(name string, signature *Type) *Function {
	f := NewFunction(name, signature)
	if m.Add(&f.Global); f.Name() != name && f.intrinsic == NotIntrinsic {
		f.wantedName = name
	}
	return f
}

// Declare returns the function of that name, which it declares with the signature if the module has none yet.
// It returns nil if the name is that of a variable, or of a function with another signature.
func (m *Module) Declare(name string, signature *Type) *Function {
	g := m.Lookup(name)
	if g == nil {
		return m.AddFunction(name, signature)
	} else if g.ValueType != signature {
		return nil
	}
	return g.AsFunction()
}

// AddString defines a private constant that holds text and a terminating zero, and returns its address.
func (m *Module) AddString(text string) *Value {
	v := m.AddVariable(".str", ConstString(text+"\x00"))
	v.Linkage, v.UnnamedAddr, v.Immutable, v.Align = LinkagePrivate, GlobalUnnamedAddr, true, 1
	return &v.Value
}

// AddVariable defines a variable with the given initial value.
func (m *Module) AddVariable(name string, initializer *Value) *Variable {
	v := NewVariable(name, typeOf(initializer))
	v.SetInitializer(initializer)
	m.Add(&v.Global)
	return v
}

// adoptCallee brings a detached function that a resident instruction calls into the module.
func (m *Module) adoptCallee(call *Instruction) {
	callee := call.Callee()
	if callee == nil || callee.kind != KindFunction || callee.AsGlobal().module != nil {
		return
	}
	from, name := callee.AsFunction(), callee.Name()
	g := m.Lookup(name)
	if g != nil && g.ValueType != from.ValueType && from.intrinsic > IntrinsicOther {
		// An overloaded intrinsic was named without its types.
		name = from.intrinsic.Name(append([]*Type{from.ValueType.elem}, from.ValueType.fields...)...)
		g = m.Lookup(name)
	}
	if g == nil {
		// The detached declaration may be shared with other bodies and modules, so it stays as it is.
		f := m.AddFunction(name, from.ValueType)
		f.CallConv, f.Attributes, g = from.CallConv, from.Attributes, &f.Global
	}
	call.SetCallee(&g.Value)
}

// Lookup returns the global of that name, or nil.
func (m *Module) Lookup(name string) *Global {
	if v := m.names.values.Get(name); v != nil {
		return v.AsGlobal()
	}
	return nil
}

// Function returns the function of that name, or nil.
func (m *Module) Function(name string) *Function {
	if g := m.Lookup(name); g != nil {
		return g.AsFunction()
	}
	return nil
}

// Variable returns the global variable of that name, or nil.
func (m *Module) Variable(name string) *Variable {
	if g := m.Lookup(name); g != nil {
		return g.AsVariable()
	}
	return nil
}

// Comdat returns the comdat of that name, making it if need be.
func (m *Module) Comdat(name string) *Comdat {
	slot := m.comdats.At(name)
	if *slot == nil {
		*slot = &Comdat{Name: name}
	}
	return *slot
}

// LookupComdat returns the comdat of that name, or nil.
func (m *Module) LookupComdat(name string) *Comdat { return m.comdats.Get(name) }

// NamedMetadata is a module-level list of nodes, such as llvm.module.flags.
type NamedMetadata struct {
	Name  string
	Nodes []*Metadata
}

// NamedNodes returns the nodes of the named metadata, or nil.
func (m *Module) NamedNodes(name string) []*Metadata {
	if i := m.namedIndex(name); i >= 0 {
		return m.NamedMetadata[i].Nodes
	}
	return nil
}

// AddNamedNodes appends nodes to the named metadata, making it if need be.
func (m *Module) AddNamedNodes(name string, nodes ...*Metadata) {
	i := m.namedIndex(name)
	if i < 0 {
		i = len(m.NamedMetadata)
		m.NamedMetadata = append(m.NamedMetadata, &NamedMetadata{Name: name})
	}
	m.NamedMetadata[i].Nodes = append(m.NamedMetadata[i].Nodes, nodes...)
}

func (m *Module) namedIndex(name string) int {
	return slices.IndexFunc(m.NamedMetadata, func(n *NamedMetadata) bool { return n.Name == name })
}

// Flag returns the value of an entry in llvm.module.flags, such as "PIC Level", or nil.
func (m *Module) Flag(name string) *Metadata {
	for _, flag := range m.NamedNodes(moduleFlags) {
		if flag.Operand(1).Text() == name {
			return flag.Operand(2)
		}
	}
	return nil
}
