package placing

import (
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// frames is the functions' DWARF call-frame information.
type frames struct {
	unwind.Table[object.SymbolID]
	relocs []object.Reloc
}

func (pl *Placer) beginFrames(functions []object.Function) {
	f := &pl.frames
	if f.Relocate != nil {
		return // the bound is generous, so the first functions have left room
	}
	events := 0
	for i := range functions {
		events += len(functions[i].Frame)
	}
	f.Convention, f.Bytes, f.relocs = pl.Frames, make([]byte, 0, unwind.SizeBound(len(functions), events)), make([]object.Reloc, 0, withSpare(len(functions)))
	f.Relocate = func(field unwind.Field[object.SymbolID]) {
		r := object.Reloc{Offset: int64(field.Offset), Kind: object.FieldKind(field.Size, field.Relative), Symbol: field.Symbol, Addend: field.Addend}
		if field.Indirect && pl.traits.PersonalityInGOT {
			r.Variant = mc.GOT
		}
		f.relocs = append(f.relocs, r)
	}
}

func (pl *Placer) addFrame(p *placed) {
	if p.Unwind && pl.CompactFrame != nil {
		pl.addCompactFrame(p)
	} else if p.Unwind {
		pl.addDWARFFrame(p)
	}
}

func (pl *Placer) addDWARFFrame(p *placed) {
	procedure := unwind.Procedure[object.SymbolID]{
		Offset: p.offset, Size: pl.file.Symbols[p.symbol].Size, Events: p.Frame, ReturnAddress: pl.Frames.ReturnAddress,
	}
	if p.exceptionTable != 0 {
		personality := pl.globals[p.Handlers.Personality].symbol
		if !pl.traits.PersonalityInGOT {
			personality = pl.pointerTo(personality)
		}
		procedure.Personality.Symbol, procedure.Personality.Encoding = personality, unwind.Indirect32
		procedure.Handlers.Symbol, procedure.Handlers.Encoding = p.exceptionTable, unwind.Relative32
	}
	procedure.Start = pl.start(p.section)
	pl.frames.Add(&procedure)
}

func (pl *Placer) addFrames() {
	if f := &pl.frames; len(f.Bytes) > 0 {
		section := pl.sectionOf(Contents{Kind: CallFrames})
		pl.place(section, 4, object.Piece{Data: f.Bytes, Size: int64(len(f.Bytes))})
		pl.file.Sections[section].Relocs = f.relocs
	}
}
