package object

import (
	"fmt"
	"iter"

	"github.com/lathe-ir/lathe/mc"
)

// CanSubtract reports whether a relocation in the section can say what r's Minus asks for.
func (f *File) CanSubtract(section SectionID, r *Reloc) bool {
	minus := f.Symbols[r.Minus].Section
	return minus != 0 && (minus == section || minus == f.Symbols[r.Symbol].Section && r.Variant == mc.NoVariant)
}

// Fields iterates over the section's relocations, each with the bytes from its field on. No piece may be text.
func (s *Section) Fields() iter.Seq2[*Reloc, []byte] {
	return func(yield func(*Reloc, []byte) bool) {
		pieces := s.Pieces
		for i := range s.Relocs {
			r := &s.Relocs[i]
			for len(pieces) > 1 && pieces[0].Offset+pieces[0].Size <= r.Offset {
				pieces = pieces[1:]
			}
			if !yield(r, pieces[0].Data[r.Offset-pieces[0].Offset:]) {
				return
			}
		}
	}
}

// Referenced says, by SymbolID, whether a relocation names the symbol.
func (f *File) Referenced() []bool {
	referenced := make([]bool, len(f.Symbols))
	for i := range f.Sections {
		for j := range f.Sections[i].Relocs {
			referenced[f.Sections[i].Relocs[j].Symbol] = true
		}
	}
	return referenced
}

// Resolve fills in the fields whose values no linker can change, and drops their relocations. Those
// that remain have no Minus. It writes to the pieces' data, none of which may be text.
func (f *File) Resolve() error {
	for id := range f.Sections {
		section := &f.Sections[id]
		kept := section.Relocs[:0]
		for r, field := range section.Fields() {
			value, known, err := f.evaluate(SectionID(id), r)
			if err != nil {
				return err
			}
			if !known {
				kept = append(kept, *r)
				continue
			}
			kind := r.Kind
			if r.Minus != 0 { // a difference wraps, as the IR's trunc does
				unused := 64 - 8*kind.Size()
				value = value << unused >> unused
			}
			if !f.Arch.Fill(field, kind, value, r.Offset) {
				return fmt.Errorf("%q is too far away for a field of %d bytes", f.Symbols[r.Symbol].Name, kind.Size())
			}
		}
		section.Relocs = kept
	}
	return nil
}

// evaluate returns r's value if that is known; for a relative field, as an offset in its section.
// Otherwise it leaves r with no Minus.
func (f *File) evaluate(section SectionID, r *Reloc) (value int64, known bool, err error) {
	symbol := &f.Symbols[r.Symbol]
	if r.Minus != 0 {
		minus := &f.Symbols[r.Minus]
		if !f.CanSubtract(section, r) {
			return 0, false, fmt.Errorf("no relocation can subtract %q from %q", minus.Name, symbol.Name)
		}
		here := minus.Section == section
		if minus.Section == symbol.Section && r.Variant == mc.NoVariant && (!here || symbol.Binding != Weak) {
			return symbol.Offset - minus.Offset + r.Addend, true, nil
		}
		r.Kind, r.Addend, r.Minus = r.Kind|Rel8, r.Addend+r.Offset-minus.Offset, 0
	}
	direct := r.Variant == mc.NoVariant || r.Variant == mc.PLT
	if !direct || !r.Kind.Relative() || symbol.Section != section || symbol.Binding > Local || symbol.Type == IndirectFunc ||
		f.Arch.Field(r.Kind).Paged {
		return 0, false, nil
	}
	return symbol.Offset + r.Addend, true, nil
}
