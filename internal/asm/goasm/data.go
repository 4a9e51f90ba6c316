package goasm

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// Go's linker aligns data by its size, up to a limit, and code as it is asked. So constants are written as code,
// unless they hold addresses.
const maxDataAlign, maxCodeAlign = 32, 2048

// area is a Go symbol that holds variables of one kind.
type area struct {
	symbol      string
	items       []*Item
	size, align int64
	// contents holds each item's bytes, and addresses the words among them that Go's linker fills, by their offsets.
	contents  map[*Item][]byte
	addresses map[int64]string
}

func (p *Program) placeData(it *Item) error {
	a, kind, limit := &p.constants, "constants", int64(maxCodeAlign)
	if slices.ContainsFunc(it.relocs(), func(r object.Reloc) bool { return !r.Kind.Relative() }) {
		a, kind, limit = &p.pointers, "pointers", maxDataAlign
	}
	// A constant that holds addresses is in a section that the system's loader would write to.
	if it.section.Flags&object.Writable != 0 && !isRelocatedConstant(it.section.Name) {
		a, kind, limit = &p.writable, "variables", maxDataAlign
	}
	if it.align() > limit {
		return refuse(it, "it needs an alignment of %d, and Go gives such data at most %d", it.align(), limit)
	}
	if a.symbol == "" {
		a.symbol, a.contents, a.addresses = p.newName(kind), map[*Item][]byte{}, map[int64]string{}
	}
	it.area, it.symbol, it.offset = a, a.symbol, round.Up(a.size, uint64(it.align()))
	a.items, a.size, a.align = append(a.items, it), it.offset+max(it.piece.Size, 1), max(a.align, it.align())
	const maxSize = 1 << 30
	if a.size > maxSize {
		return refuse(it, "with it the data is over 1 GB")
	}
	return nil
}

func isRelocatedConstant(section string) bool {
	const family = ".data.rel.ro"
	return section[:min(len(section), len(family))] == family
}

// followData places what a variable refers to, and fills in its bytes.
func (p *Program) followData(it *Item) error {
	content, relocs := slices.Clone(it.piece.Data), it.relocs()
	if len(relocs) > 0 {
		content = append(content, make([]byte, it.piece.Size-int64(len(content)))...)
	}
	it.area.contents[it] = content
	for _, r := range relocs {
		target, offset, err := p.target(it, &r)
		if err == nil {
			err = p.place(target)
		}
		if err != nil {
			return err
		}
		// The address of a label is not that of its function.
		target.AddressTaken = target.AddressTaken || offset+r.Addend == 0
		switch place := it.offset + r.Offset; {
		case r.Kind == object.Abs64 && r.Variant == mc.NoVariant:
			it.area.addresses[place] = target.at(offset + r.Addend)
		case !r.Kind.Relative() || target.area != it.area || !it.File.Arch.Fill(content[r.Offset:], r.Kind, target.offset+offset+r.Addend, place):
			return refuse(it, "it holds the distance to @%s, or a part of its address, which Go cannot link", target.Name)
		}
	}
	return nil
}
