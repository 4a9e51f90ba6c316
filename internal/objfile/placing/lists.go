package placing

import (
	"cmp"
	"errors"
	"iter"
	"slices"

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
func (pl *Placer) globalIn(v *ir.Value) *ir.Global {
	if !v.Type().IsPointer() {
		return nil
	}
	address, err := initialisers.Evaluate(pl.Layout, v)
	if g := address.Plus.Global; err == nil && g != nil && g.Module() == pl.module {
		return g
	}
	return nil
}

func (pl *Placer) markRetained() {
	for entry := range entries(pl.module.Variable("llvm.used")) {
		if g := pl.globalIn(entry); g != nil {
			pl.of(g).retained, pl.file.Symbols[pl.of(g).symbol].Retained = true, true
		}
	}
}

// addList takes a variable with appending linkage.
func (pl *Placer) addList(v *ir.Variable) error {
	switch v.Name() {
	case "llvm.used", "llvm.compiler.used":
		return nil
	case "llvm.global_ctors":
		return pl.addStructors(v, Constructors)
	case "llvm.global_dtors":
		return pl.addStructors(v, Destructors)
	}
	return errors.New("appending linkage is only for llvm.used, llvm.compiler.used, llvm.global_ctors and llvm.global_dtors")
}

// addStructors puts each function in the section of its priority.
func (pl *Placer) addStructors(v *ir.Variable, kind Kind) error {
	var list []*ir.Constant
	for value := range entries(v) {
		if value.Kind() != ir.KindAggregate || value.AsConstant().Element(1).IsZero() {
			break
		}
		list = append(list, value.AsConstant())
	}
	if pl.traits.SortsStructors {
		slices.SortStableFunc(list, func(a, b *ir.Constant) int { return cmp.Compare(priorityOf(a), priorityOf(b)) })
	}
	if pl.traits.ReversesStructors {
		slices.Reverse(list)
	}
	for _, entry := range list {
		r := Request{Contents: Contents{Kind: kind, Priority: priorityOf(entry)}}
		// An entry with a key runs only if the linker keeps the key.
		if key := pl.globalIn(entry.Element(2)); key != nil {
			if !linkage.Defines(key) {
				continue
			}
			r.Group = pl.groupOf(key)
			if r.Group == 0 && !key.Linkage.IsLocal() && pl.traits.FreeSignatures {
				r.Group = pl.group(object.Group{Signature: pl.of(key).symbol, Comdat: true})
			}
		}
		image, err := pl.lowerer.Lower(entry.Element(1))
		if err != nil {
			return err
		}
		size := pl.Layout.AllocSize(entry.Element(1).Type())
		if err := pl.addImage(&v.Global, pl.sectionAsked(r), object.Piece{Size: size}, uint64(size), image); err != nil {
			return err
		}
	}
	return nil
}

func priorityOf(structor *ir.Constant) uint16 {
	priority, _ := structor.Element(0).UintValue()
	return uint16(min(priority, DefaultPriority))
}

// addLibraries passes on the names in `#pragma comment(lib)`, and any other flags for the linker.
func (pl *Placer) addLibraries() {
	for _, node := range pl.module.NamedNodes("llvm.linker.options") {
		var words []string
		for _, word := range node.Operands() {
			words = append(words, word.Text())
		}
		pl.file.LinkerOptions = append(pl.file.LinkerOptions, words)
	}
	for _, node := range pl.module.NamedNodes("llvm.dependent-libraries") {
		name := append([]byte(node.Operand(0).Text()), 0)
		section := pl.sectionOf(Contents{Kind: Libraries})
		pl.place(section, 1, object.Piece{Data: name, Size: int64(len(name))})
	}
}
