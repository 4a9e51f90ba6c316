package ir

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/support/names"
)

// A symbolTable keeps the names of a body or module unique.
type symbolTable struct {
	values names.Table[*Value]
	suffix int
}

// enter gives v the name, or a variant of it if another value has it.
func (s *symbolTable) enter(v *Value, name, separator string) {
	if name == "" {
		v.initName("")
		return
	}
	unique := name
	slot := s.values.At(name)
	for ; *slot != nil; slot = s.values.At(unique) {
		s.suffix++
		unique = name + separator + strconv.Itoa(s.suffix)
	}
	v.initName(unique)
	*slot = v
}

func (s *symbolTable) remove(v *Value) {
	if s != nil && v.Name() != "" && s.values.Get(v.Name()) == v {
		*s.values.At(v.Name()) = nil
	}
}

// body returns the body that a local value belongs to.
func (v *Value) body() *Body {
	switch v.kind {
	case KindInstruction:
		return v.AsInstruction().body
	case KindBlock:
		return v.AsBlock().body
	case KindArgument, KindPlaceholder:
		return downcast[Argument](v, true).body
	}
	return nil
}

// SetName names v. If the name is taken in its function or module, a number is added to it.
// Constants and instructions with no result cannot be named.
func (v *Value) SetName(name string) {
	if name == v.Name() {
		return
	}
	if g := v.AsGlobal(); g != nil {
		v.findAllUses() // unread text would have the old name
		g.rename(name)
	} else if body := v.body(); body != nil && v.typ != Void {
		table := body.symbols()
		table.remove(v)
		table.enter(v, name, "")
	}
}

// TakeName gives v the name of from, and leaves from with none.
func (v *Value) TakeName(from *Value) {
	name := from.Name()
	from.SetName("")
	v.SetName(name)
}

// initName names a new local value with no check that the name is free. It is for readers,
// which have their own tables.
func (v *Value) initName(name string) {
	if v.extra != nil || name != "" && v.IsLocal() {
		v.editExtra().name = name
	}
}

// symbols returns the body's symbol table, which is built when it is first needed.
func (b *Body) symbols() *symbolTable {
	if b.names == nil {
		b.names = &symbolTable{}
		for _, arg := range b.args {
			b.names.enter(&arg.Value, arg.Name(), "")
		}
		for block := b.first; block != nil; block = block.next {
			b.names.enter(&block.Value, block.Name(), "")
			for inst := block.first; inst != nil; inst = inst.next {
				b.names.enter(&inst.Value, inst.Name(), "")
			}
		}
	}
	return b.names
}

// keepNameUnique enters a value that is being placed in the body, if the table has been built.
func (b *Body) keepNameUnique(v *Value) {
	if b.names != nil && v.Name() != "" && b.names.values.Get(v.Name()) != v {
		b.names.enter(v, v.Name(), "")
	}
}

// Lookup returns the argument, block or instruction of that name, or nil.
// Its first call builds the symbol table, and so counts as a change to the body.
func (b *Body) Lookup(name string) *Value { return b.symbols().values.Get(name) }
