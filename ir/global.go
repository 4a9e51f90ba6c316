package ir

import (
	"fmt"
	"sync/atomic"
)

// A Global is a function, variable, alias or ifunc. As a value it is its own address.
type Global struct {
	User
	ValueType   *Type // the type of what is at the address
	Linkage     Linkage
	Visibility  Visibility
	DLLStorage  DLLStorage
	TLSModel    TLSModel
	UnnamedAddr UnnamedAddr
	DSOLocal    bool // as written; see IsDSOLocal
	Align       int  // in bytes; 0 if not given
	Section     string
	Partition   string
	Comdat      *Comdat
	Pos         Pos

	module      *Module
	attachments *attachment
	own         valueExtra
}

// A Comdat is a group of globals that the linker keeps or drops together.
type Comdat struct {
	Name string
	Kind ComdatKind
}

func (g *Global) init(kind ValueKind, name string, valueType *Type) {
	g.typ, g.kind, g.state, g.id, g.ValueType = Ptr, kind, hasUseList, -1, orVoid(valueType)
	g.extra, g.own = &g.own, valueExtra{}
	g.rename(name)
}

func (g *Global) rename(name string) {
	if m := g.module; m != nil {
		m.names.remove(&g.Value)
		m.names.enter(&g.Value, name, ".")
	} else {
		g.own.name = name
	}
	if f := g.AsFunction(); f != nil {
		f.intrinsic, f.wantedName = LookupIntrinsic(g.Name()), ""
	}
}

// Module returns the module that holds the global, or nil if it is detached.
func (g *Global) Module() *Module { return g.module }

// Index returns the global's position in [Module.Globals], or -1 if it is detached.
func (g *Global) Index() int {
	if g.module != nil && atomic.LoadUint32(&g.module.stale.set) != 0 {
		g.module.stale.refresh(g.module.compact)
	}
	return int(g.id)
}

// SetAddrSpace sets the address space of a global that has no uses yet.
func (g *Global) SetAddrSpace(space int) { g.typ = PointerType(space) }

// IsDeclaration reports whether the global is defined outside the module.
func (g *Global) IsDeclaration() bool {
	if f := g.AsFunction(); f != nil {
		return f.body == nil && f.bodySize == 0
	}
	return len(g.ops) == 0
}

// IsThreadLocal reports whether each thread has its own copy.
func (g *Global) IsThreadLocal() bool { return g.TLSModel != NotThreadLocal }

// IsDSOLocal reports whether the symbol is known to resolve within the linked image,
// because it says so or because its linkage or visibility implies it.
func (g *Global) IsDSOLocal() bool { return g.DSOLocal || g.impliesDSOLocal() }

func (g *Global) impliesDSOLocal() bool {
	return g.Linkage.IsLocal() || g.Visibility != VisibilityDefault && g.Linkage != LinkageExternWeak
}

// IsLocal reports whether the linkage is private or internal.
func (l Linkage) IsLocal() bool { return l == LinkagePrivate || l == LinkageInternal }

// Errorf returns an error at the global that names it.
func (g *Global) Errorf(format string, args ...any) *Error { return g.errorAt(g.Pos, format, args...) }

func (g *Global) errorAt(pos Pos, format string, args ...any) *Error {
	if pos == NoPos {
		pos = g.Pos
	}
	e := g.module.Errorf(pos, format, args...)
	if g.Name() != "" {
		e.Message = fmt.Sprintf("in @%s: %s", QuoteName(g.Name()), e.Message)
	}
	return e
}

// setOptionalOperand makes v the only operand, or leaves none if v is nil.
func (g *Global) setOptionalOperand(v *Value) {
	g.DropAllReferences()
	g.ops = nil
	if v != nil {
		g.adoptOperands(make([]Use, 1))
		g.SetOperand(0, v)
	}
}

// Erase removes the global from its module and drops all that it refers to. Its own uses must be gone, or go next.
func (g *Global) Erase() {
	g.findAllUses()
	if f := g.AsFunction(); f != nil {
		f.DeleteBody()
	}
	g.notifyErased()
	g.DropAllReferences()
	if m := g.module; m != nil {
		m.names.remove(&g.Value)
		g.module, g.id = nil, -1
		m.stale.mark()
	}
}

// A Variable is a global variable. Its initialiser, if it has one, is its only operand.
type Variable struct {
	Global
	Immutable             bool // written "constant"
	ExternallyInitialized bool
	CodeModel             string
	Sanitizers            []string // keywords such as no_sanitize_address
	Attributes            *AttributeSet
}

// NewVariable makes a detached variable with external linkage and no initialiser.
func NewVariable(name string, valueType *Type) *Variable {
	v := &Variable{}
	v.init(KindVariable, name, valueType)
	return v
}

// Initializer returns the initial value, or nil for a declaration.
func (v *Variable) Initializer() *Value {
	if len(v.ops) == 0 {
		return nil
	}
	return v.ops[0].value
}

// SetInitializer sets the initial value. Nil makes the variable a declaration.
func (v *Variable) SetInitializer(value *Value) { v.setOptionalOperand(value) }

// An Alias is another name for an address. That address is its only operand.
type Alias struct{ Global }

// NewAlias makes a detached alias.
func NewAlias(name string, valueType *Type, aliasee *Value) *Alias {
	a := &Alias{}
	a.init(KindAlias, name, valueType)
	a.typ = aliasee.typ
	a.setOptionalOperand(aliasee)
	return a
}

// Aliasee returns the address that the alias names.
func (a *Alias) Aliasee() *Value { return a.ops[0].value }

// An IFunc is a function whose address a resolver, its only operand, picks at load time.
type IFunc struct{ Global }

// NewIFunc makes a detached ifunc.
func NewIFunc(name string, signature *Type, resolver *Value) *IFunc {
	f := &IFunc{}
	f.init(KindIFunc, name, signature)
	f.typ = resolver.typ
	f.setOptionalOperand(resolver)
	return f
}

// Resolver returns the function that picks the address.
func (f *IFunc) Resolver() *Value { return f.ops[0].value }
