package placing

import (
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// addTableEntry describes a function's frame as Windows wants it. An entry of the function table gives the bounds of
// the code and the place of its unwind codes. The personality routine and the exception table follow those.
func (pl *Placer) addTableEntry(p *placed, g *ir.Global) error {
	const fieldSize, entrySize = 4, 12
	handles := len(p.CallSites) > 0
	codes, err := pl.UnwindCodes(pl.exceptions.codes[:0], p.Frame, handles)
	if pl.exceptions.codes = codes; err != nil {
		return g.Errorf("%v", err)
	} else if len(codes) == 0 {
		return nil
	}
	relocate := func(section object.SectionID, offset int64, symbol object.SymbolID, addend int64) {
		pl.relocate(section, object.Reloc{Offset: offset, Kind: object.Abs32, Variant: mc.IMGREL, Symbol: symbol, Addend: addend})
	}
	size, frames := len(codes), pl.sectionBeside(p, g, CallFrames)
	if handles {
		size += fieldSize
	}
	info := pl.place(frames, fieldSize, object.Piece{Data: append(pl.exceptions.room(size), codes...)[:size], Size: int64(size)})
	if handles {
		relocate(frames, info+int64(len(codes)), pl.globals[p.Handlers.Personality].symbol, 0)
		pl.addExceptionTable(p, frames)
	}
	// The function takes in a trap after its code, since the return address of a last call must lie within it.
	pl.file.Sections[p.section].Size++
	table := pl.sectionBeside(p, g, FunctionTable)
	entry := pl.place(table, fieldSize, object.Piece{Data: pl.exceptions.room(entrySize)[:entrySize], Size: entrySize})
	relocate(table, entry, pl.start(p.section), p.offset)
	relocate(table, entry+fieldSize, pl.start(p.section), pl.file.Sections[p.section].Size)
	relocate(table, entry+2*fieldSize, pl.start(frames), info)
	return nil
}
