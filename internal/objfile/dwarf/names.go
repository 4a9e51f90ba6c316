package dwarf

// GNU's tables of public names are what a linker builds gdb's index from, since it cannot read a split unit.

import (
	"cmp"
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/support/di"
)

func (u *unit) wantsPublicNames() bool {
	const gnu = 1
	return fieldsOf(u.node).Int(di.NameTableKind) == gnu
}

// The bits of the byte that says what a name is.
const (
	namesType, namesVariable, namesFunction = 0x10, 0x20, 0x30
	nameIsStatic                            = 0x80
)

// writePublicNames lists the names in the unit that has just been written. The linker knows that by an offset in a section.
func (w *writer) writePublicNames(u *unit, info *section, offset int) {
	if !u.wantsPublicNames() {
		return
	} else if w.publicNames.file == nil {
		w.publicNames.addTo(w.out, ".debug_gnu_pubnames")
		w.publicTypes.addTo(w.out, ".debug_gnu_pubtypes")
	}
	for _, s := range [...]*section{&w.publicNames, &w.publicTypes} {
		start := len(s.bytes)
		s.put(0, 0, 0, 0, 2, 0)
		s.offsetIn(info, offset)
		s.bytes = binary.LittleEndian.AppendUint32(s.bytes, uint32(len(info.bytes)-offset))
		for _, e := range w.reached[1:] {
			if kind := w.kindOfName(e); kind != 0 && (kind&^nameIsStatic == namesType && e.shape.tag != tagNamespace) == (s == &w.publicTypes) {
				if name := w.qualifiedName(e); name != "" {
					s.bytes = append(binary.LittleEndian.AppendUint32(s.bytes, e.offset), kind)
					s.string(name)
				}
			}
		}
		s.put(0, 0, 0, 0)
		s.endCounted(start)
	}
}

// kindOfName returns zero for an entry that is not looked up by name.
func (w *writer) kindOfName(e *entry) byte {
	staticIf := func(isLocal bool, kind byte) byte {
		if isLocal {
			return kind | nameIsStatic
		}
		return kind
	}
	switch e.shape.tag {
	case tagSubprogram:
		if e.instanceIn == w.unitNumber {
			return staticIf(isLocal(e.node), namesFunction)
		}
	case tagVariable:
		if classOf(e.node) == di.ClassGlobalVariable {
			return staticIf(isLocal(e.node), namesVariable)
		}
	case tagEnumerator:
		return namesVariable | nameIsStatic
	case tagNamespace:
		return namesType
	case tagBaseType, tagTypedef:
		return namesType | nameIsStatic
	case tagClass, tagStructure, tagUnion, tagEnumeration:
		// A type that has an identifier is the same in all units.
		if fieldsOf(e.node).Int(di.Flags)&flagForward == 0 {
			return staticIf(fieldsOf(e.node).Text(di.Identifier) == "", namesType)
		}
	}
	return 0
}

// qualifiedName returns "" for what has no name, or is local to a function.
func (w *writer) qualifiedName(e *entry) string {
	name := ""
	if declaration := fieldsOf(e.node).Node(di.Declaration); declaration.IsNode() {
		e = w.entryFor(declaration)
	}
	for i := 0; e != nil && i < maxChain; e, i = e.parent, i+1 {
		own := fieldsOf(e.node).Text(di.Name)
		switch t := e.shape.tag; {
		case t == tagNamespace:
			own = cmp.Or(own, "(anonymous namespace)")
		case i > 0 && t == tagEnumeration && fieldsOf(e.node).Int(di.Flags)&flagEnumClass == 0:
			continue
		case own == "" || i > 0 && t == tagSubprogram:
			return ""
		}
		if i > 0 {
			own += "::"
		}
		name = own + name
	}
	return name
}
