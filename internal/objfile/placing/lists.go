package placing

import (
	"errors"
	"iter"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// entries iterates over an array that one of LLVM's special variables holds.
func entries(v *ir.Variable) iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		if v == nil || v.IsDeclaration() || v.Initializer().Kind() != ir.KindAggregate {
			return
		}
		for list, i := v.Initializer().AsConstant(), 0; i < list.NumOperands() && yield(list.Operand(i)); {
			i++
		}
	}
}

// globalIn returns the module's global that v is the address of, or nil.
func (m *Merger) globalIn(v *ir.Value) *ir.Global {
	if !v.Type().IsPointer() {
		return nil
	}
	address, err := initialisers.Evaluate(m.Layout, v)
	if g := address.Plus.Global; err == nil && g != nil && g.Module() == m.module {
		return g
	}
	return nil
}

func (m *Merger) markRetained() {
	for entry := range entries(m.module.Variable("llvm.used")) {
		if g := m.globalIn(entry); g != nil {
			m.of(g).retained = true
		}
	}
}

// addList takes a variable with appending linkage.
func (m *Merger) addList(v *ir.Variable) error {
	switch v.Name() {
	case "llvm.used", "llvm.compiler.used":
		return nil
	case "llvm.global_ctors":
		return m.addStructors(v, ".init_array", object.Constructors)
	case "llvm.global_dtors":
		return m.addStructors(v, ".fini_array", object.Destructors)
	}
	return errors.New("appending linkage is only for llvm.used, llvm.compiler.used, llvm.global_ctors and llvm.global_dtors")
}

// addStructors puts each function in the section of its priority. The linker sorts those by name.
func (m *Merger) addStructors(v *ir.Variable, name string, typ object.SectionType) error {
	const defaultPriority = 65535
	for value := range entries(v) {
		if value.Kind() != ir.KindAggregate {
			break
		}
		entry := value.AsConstant()
		if entry.Element(1).IsZero() {
			break
		}
		header := object.SectionHeader{Name: name, Type: typ, Flags: writable}
		if priority, _ := entry.Element(0).UintValue(); priority < defaultPriority {
			header.Name += "." + strconv.FormatUint(priority, 10)
		}
		// An entry with a key runs only if the linker keeps the key.
		if key := m.globalIn(entry.Element(2)); key != nil {
			if !linkage.Defines(key) {
				continue
			}
			header.Group = m.groupOf(key)
			if header.Group == 0 && !key.Linkage.IsLocal() {
				header.Group = m.group(object.Group{Signature: m.of(key).symbol, Comdat: true})
			}
		}
		image, err := m.lowerer.Lower(entry.Element(1))
		if err != nil {
			return err
		}
		size := m.Layout.AllocSize(entry.Element(1).Type())
		if err := m.addImage(&v.Global, m.section(header), object.Piece{Size: size}, uint64(size), image); err != nil {
			return err
		}
	}
	return nil
}

// addLibraries passes on the names in `#pragma comment(lib)`.
func (m *Merger) addLibraries() {
	for _, node := range m.module.NamedNodes("llvm.dependent-libraries") {
		name := append([]byte(node.Operand(0).Text()), 0)
		section := m.section(object.SectionHeader{Name: ".deplibs", Type: object.Libraries, Flags: object.Mergeable | object.Strings, EntrySize: 1})
		m.place(section, 1, object.Piece{Data: name, Size: int64(len(name))})
	}
}
