package macho

import (
	"fmt"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// entry is a relocation as the file has it.
type entry struct {
	typ uint8
	// target is the index of a symbol, unless inPlace says that it is a section's number or an addend.
	target            uint32
	inPlace, relative bool
}

func (m *writer) addRelocs() error {
	for id := 1; id < len(m.file.Sections); id++ {
		in, out := object.SectionID(id), m.sectionOf(object.SectionID(id))
		for r, field := range m.file.Sections[id].Fields() {
			entries, ok := m.convert(in, r, field)
			if !ok {
				return fmt.Errorf("Mach-O has no relocation for %s%+d in a field of %s", m.file.Symbols[r.Symbol].Name, r.Addend, out.name)
			}
			for _, e := range entries {
				if e == (entry{}) {
					continue
				}
				word := e.target&(1<<24-1) | uint32(bits.TrailingZeros(uint(r.Kind.Size())))<<25 | uint32(e.typ&^present)<<28
				if e.relative {
					word |= 1 << 24
				}
				if !e.inPlace {
					word |= 1 << 27
				}
				out.relocs = appendWords(out.relocs, uint32(m.parts[id].offset+r.Offset), word)
			}
		}
	}
	return nil
}

// present, in an entry's type, tells it from no entry.
const present = 0x80

// convert fills in what it can of a field, and returns the entries that the linker needs for the rest.
func (m *writer) convert(in object.SectionID, r *object.Reloc, field []byte) (entries [2]entry, ok bool) {
	f, machine := m.file, m.machine
	if r.Kind == object.Marker {
		return entries, true
	} else if s := &f.Symbols[r.Symbol]; m.sectionOf(in).flags&debugAttribute != 0 && s.Section != 0 {
		return m.convertByAddress(r, field)
	}
	target, addend := m.listed(r.Symbol, r.Addend)
	named := func(typ uint8, id object.SymbolID) entry { return entry{typ: typ | present, target: m.indexes[id]} }
	plain := r.Kind.IsPlain() && r.Variant != mc.GOT
	switch {
	case plain && (r.Kind.Size() < 4 || r.Variant != mc.NoVariant && r.Variant != mc.PLT):
		return entries, false
	case plain && r.Minus == 0 && !r.Kind.Relative():
		return [2]entry{named(machine.Unsigned, target)}, r.Kind == object.Abs64 && f.Arch.Fill(field, r.Kind, addend, 0)
	case plain:
		minus, offset := m.listed(r.Minus, 0)
		if r.Minus == 0 {
			minus, offset = m.atomAt(in, r.Offset)
		}
		if minus != target {
			entries = [2]entry{named(machine.Subtractor, minus), named(machine.Unsigned, target)}
		}
		return entries, f.Arch.Fill(field, object.FieldKind(r.Kind.Size(), false), addend-offset, 0)
	}
	if own, offset := m.atomAt(in, r.Offset); own == target && f.Symbols[r.Symbol].Binding <= object.Local &&
		r.Kind.Relative() && !f.Arch.Field(r.Kind).Paged && (r.Variant == mc.NoVariant || r.Variant == mc.PLT) {
		return entries, f.Arch.Fill(field, r.Kind, addend, offset)
	}
	typ, ok := machine.Reloc(r.Kind, r.Variant)
	entries[1] = named(typ, target)
	if entries[1].relative = r.Kind.Relative(); addend != 0 {
		const addendBits = 24
		entries[0] = entry{typ: machine.Addend | present, target: uint32(addend), inPlace: true}
		ok = ok && (r.Variant == mc.NoVariant || r.Variant == mc.PLT) && addend<<(64-addendBits)>>(64-addendBits) == addend
	}
	return entries, ok
}

// convertByAddress is convert for the sections that tools read in the object, and so hold the object's own addresses.
func (m *writer) convertByAddress(r *object.Reloc, field []byte) (entries [2]entry, ok bool) {
	f := m.file
	s := &f.Symbols[r.Symbol]
	value := m.address(s.Section, s.Offset+r.Addend)
	switch minus := &f.Symbols[r.Minus]; {
	case r.Minus != 0:
		value -= m.address(minus.Section, minus.Offset)
	case m.sectionOf(s.Section).isDWARF():
		value -= m.sectionOf(s.Section).address
	default:
		entries[0] = entry{typ: m.machine.Unsigned | present, target: uint32(m.parts[s.Section].number), inPlace: true}
	}
	return entries, r.Variant == mc.NoVariant && !r.Kind.Relative() && f.Arch.Fill(field, r.Kind, value, 0)
}
