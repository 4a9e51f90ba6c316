package placing

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

// exceptions is what the functions' exception tables share.
type exceptions struct {
	// pointers gives, for a symbol, that of a word that holds its address.
	pointers map[object.SymbolID]object.SymbolID
	// sites and fields are the call-site table being built, and in text its relocations.
	sites  []byte
	fields []object.Reloc
	// spare is memory for the next tables, and codes is where unwind codes are put together.
	spare, codes []byte
}

func (pl *Placer) pointerTo(target object.SymbolID) object.SymbolID {
	id := pl.exceptions.pointers[target]
	if id == 0 {
		const size = 8
		id = pl.file.AddSymbol(object.Symbol{Name: ".LDW" + strconv.Itoa(int(target))})
		section := pl.sectionOf(Contents{Kind: Relocated})
		offset := pl.place(section, size, object.Piece{Symbol: id, Data: make([]byte, size), Size: size})
		pl.relocate(section, object.Reloc{Offset: offset, Kind: object.Abs64, Symbol: target})
		set(&pl.exceptions.pointers, target, id)
	}
	return id
}

// addExceptionTable writes the table that p's personality reads, in the format of the Itanium C++ ABI,
// and returns its symbol.
func (pl *Placer) addExceptionTable(p *placed, section object.SectionID) object.SymbolID {
	const typeSize = 4
	x, handlers := &pl.exceptions, &p.Handlers
	encoding := pl.encodeCallSites(p)
	var scratch [binary.MaxVarintLen64 + 1]byte
	sitesHeader := binary.AppendUvarint(append(scratch[:0], byte(encoding)), uint64(len(x.sites)))
	typesEnd := len(sitesHeader) + len(x.sites) + len(handlers.Actions) + typeSize*len(handlers.Types)

	// Landing pads count from the function's start, which is the default.
	table := append(x.room(typesEnd+len(handlers.Filters)+len(scratch)+1), byte(unwind.Omitted), byte(unwind.Omitted))
	if len(handlers.Types)+len(handlers.Filters) > 0 {
		table = binary.AppendUvarint(append(table[:1], byte(unwind.Indirect32)), uint64(typesEnd))
	}
	typesEnd += len(table)
	table = append(table, sitesHeader...)
	sitesStart := len(table)
	table = append(append(table, x.sites...), handlers.Actions...)
	table = append(table[:typesEnd], handlers.Filters...)

	symbol := object.Symbol{}
	if pl.Text {
		symbol.Name = ".LE" + strconv.Itoa(int(p.Index))
	}
	id := pl.file.AddSymbol(symbol)
	start := pl.place(section, typeSize, object.Piece{Symbol: id, Data: table, Size: int64(len(table))})
	for _, field := range x.fields {
		field.Offset += start + int64(sitesStart)
		pl.relocate(section, field)
	}
	for i, typ := range slices.Backward(handlers.Types) {
		if typ != mir.AnyType {
			pl.relocate(section, object.Reloc{Offset: start + int64(typesEnd-typeSize*(i+1)), Kind: object.Rel32, Symbol: pl.pointerTo(pl.globals[typ].symbol)})
		}
	}
	return id
}

// room returns an empty slice with that capacity, all zeros.
func (x *exceptions) room(size int) []byte {
	const blockSize = 4 << 10
	if size > len(x.spare) {
		x.spare = make([]byte, max(size, blockSize))
	}
	room := x.spare[:0:size]
	x.spare = x.spare[size:]
	return room
}

// encodeCallSites fills sites and fields, and returns the encoding of the places in the code. In text
// only the assembler knows those, so they have a fixed size.
func (pl *Placer) encodeCallSites(p *placed) unwind.Encoding {
	x := &pl.exceptions
	x.sites, x.fields = x.sites[:0], x.fields[:0]
	distance := func(from, to uint32) {
		if !pl.Text {
			x.sites = binary.AppendUvarint(x.sites, uint64(to-from))
			return
		}
		if from != to {
			x.fields = append(x.fields, object.Reloc{
				Offset: int64(len(x.sites)), Kind: object.Abs32, Symbol: pl.blockLabel(p, to), Minus: pl.blockLabel(p, from),
			})
		}
		x.sites = binary.LittleEndian.AppendUint32(x.sites, 0)
	}
	entry := p.CallSites[0].Start
	for _, site := range p.CallSites {
		if site.Start == site.End {
			continue
		}
		distance(entry, site.Start)
		distance(site.Start, site.End)
		distance(entry, site.Pad)
		x.sites = binary.AppendUvarint(x.sites, uint64(site.Action))
	}
	if pl.Text {
		return unwind.Unsigned32
	}
	return unwind.ULEB128
}

// appendPersonality appends the directives that tie a function's text to its exception table.
func (pl *Placer) appendPersonality(text []byte, p *placed) []byte {
	personality := pl.pointerTo(pl.globals[p.Handlers.Personality].symbol)
	text = append(text, "\t.cfi_personality "+strconv.Itoa(int(unwind.Indirect32))+", "+pl.file.Symbols[personality].Name...)
	return append(text, "\n\t.cfi_lsda "+strconv.Itoa(int(unwind.Relative32))+", "+pl.file.Symbols[p.exceptionTable].Name+"\n"...)
}
