package placing

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// addCompactFrame describes a function's frame as macOS wants it: by one word if that can say it all, and otherwise
// by a word that sends the unwinder to DWARF.
func (pl *Placer) addCompactFrame(p *placed) {
	// An entry holds the function's address, its size and that word, its personality, and its exception table.
	const wordSize, sizeAt, encodingAt, personalityAt, tableAt, entrySize = 8, 8, 12, 16, 24, 32
	const hasExceptionTable = 0x40000000
	encoding, complete := pl.CompactFrame(p.Frame)
	if !complete {
		pl.addDWARFFrame(p)
	}
	handles := complete && p.exceptionTable != 0
	if handles {
		encoding |= hasExceptionTable
	}
	entry, section := pl.exceptions.room(entrySize)[:entrySize], pl.sectionOf(Contents{Kind: FunctionTable})
	binary.LittleEndian.PutUint32(entry[sizeAt:], uint32(pl.file.Symbols[p.symbol].Size))
	binary.LittleEndian.PutUint32(entry[encodingAt:], encoding)
	at := pl.place(section, wordSize, object.Piece{Data: entry, Size: entrySize})
	pl.relocate(section, object.Reloc{Offset: at, Kind: object.Abs64, Symbol: p.symbol})
	if handles {
		pl.relocate(section, object.Reloc{Offset: at + personalityAt, Kind: object.Abs64, Symbol: pl.globals[p.Handlers.Personality].symbol})
		pl.relocate(section, object.Reloc{Offset: at + tableAt, Kind: object.Abs64, Symbol: p.exceptionTable})
	}
}

// addThreadDescriptor makes a thread-local variable's symbol name a descriptor, and returns a symbol for its first
// value. A descriptor holds the function that finds the variable, a word for the loader, and that value's address.
func (pl *Placer) addThreadDescriptor(symbol object.SymbolID) object.SymbolID {
	const wordSize, size = 8, 24
	value := pl.file.AddSymbol(object.Symbol{Name: pl.file.Symbols[symbol].Name + "$tlv$init", Binding: object.Local})
	section := pl.sectionOf(Contents{Kind: ThreadDescriptors})
	at := pl.place(section, wordSize, object.Piece{Symbol: symbol, Data: make([]byte, size), Size: size})
	pl.relocate(section, object.Reloc{Offset: at, Kind: object.Abs64, Symbol: pl.external("_tlv_bootstrap")})
	pl.relocate(section, object.Reloc{Offset: at + 2*wordSize, Kind: object.Abs64, Symbol: value})
	return value
}
