package placing

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// FrameConvention is the target's part of the entry that all functions' call-frame information shares.
type FrameConvention struct {
	// Factors is the encoded code alignment, data alignment and return address register.
	Factors string
	// Initial is the instructions that describe the frame just after a call.
	Initial string
}

// frames is the content of .eh_frame: an entry for each function, and the common ones that they lead to.
type frames struct {
	bytes  []byte
	relocs []object.Reloc
	common map[object.SymbolID]int
}

const (
	// relativeSigned32 is DW_EH_PE_pcrel | DW_EH_PE_sdata4.
	relativeSigned32 = 0x1b
	// frameOverhead bounds the bytes of an entry besides its instructions.
	frameOverhead = 24
)

func (f *frames) makeRoom(functions []object.Function) {
	size := 2 * frameOverhead
	for i := range functions {
		size += frameOverhead + len(functions[i].CallFrame)
	}
	f.bytes, f.relocs = make([]byte, 0, size), make([]object.Reloc, 0, len(functions))
}

// endEntry pads the entry at start with no-ops and fills in its length.
func (f *frames) endEntry(start int) {
	f.bytes = append(f.bytes, make([]byte, -len(f.bytes)&3)...)
	binary.LittleEndian.PutUint32(f.bytes[start:], uint32(len(f.bytes)-start-4))
}

// addField adds a field that refers to a symbol.
func (f *frames) addField(symbol object.SymbolID, addend int64) {
	f.relocs = append(f.relocs, object.Reloc{Offset: int64(len(f.bytes)), Kind: object.Rel32, Symbol: symbol, Addend: addend})
	f.bytes = binary.LittleEndian.AppendUint32(f.bytes, 0)
}

// commonEntry returns the offset of the entry that functions share if they have the same personality,
// which is the symbol of a pointer to one, or zero.
func (m *Merger) commonEntry(personality object.SymbolID) int {
	f := &m.frames
	start, ok := f.common[personality]
	if ok {
		return start
	}
	const lengthIDAndVersion = "\x00\x00\x00\x00\x00\x00\x00\x00\x01"
	start = len(f.bytes)
	if personality == 0 {
		f.bytes = append(append(f.bytes, lengthIDAndVersion+"zR\x00"+m.Frames.Factors...), 1, relativeSigned32)
	} else {
		const augmentationSize = 7
		f.bytes = append(append(f.bytes, lengthIDAndVersion+"zPLR\x00"+m.Frames.Factors...), augmentationSize, throughPointer)
		f.addField(personality, 0)
		f.bytes = append(f.bytes, relativeSigned32, relativeSigned32)
	}
	f.bytes = append(f.bytes, m.Frames.Initial...)
	f.endEntry(start)
	set(&f.common, personality, start)
	return start
}

func (m *Merger) addFrame(p *placed) {
	if !p.Unwind {
		return
	}
	var personality object.SymbolID
	if p.exceptionTable != 0 {
		personality = m.pointerTo(p.Handlers.Personality)
	}
	f, le, common := &m.frames, binary.LittleEndian, m.commonEntry(personality)
	start := len(f.bytes)
	f.bytes = le.AppendUint32(le.AppendUint32(f.bytes, 0), uint32(start+4-common)) // length; distance back to the common entry
	f.addField(m.start(p.section), p.offset)
	f.bytes = le.AppendUint32(f.bytes, uint32(m.file.Symbols[p.symbol].Size))
	// The augmentation, after its size, is the exception table's address or nothing.
	if p.exceptionTable == 0 {
		f.bytes = append(f.bytes, 0)
	} else {
		f.bytes = append(f.bytes, 4)
		f.addField(p.exceptionTable, 0)
	}
	f.bytes = append(f.bytes, p.CallFrame...)
	f.endEntry(start)
}

func (m *Merger) addFrames() {
	if f := &m.frames; len(f.bytes) > 0 {
		section := m.section(object.SectionHeader{Name: ".eh_frame", Type: object.Unwind, Flags: object.Loaded})
		m.place(section, 4, object.Piece{Data: f.bytes, Size: int64(len(f.bytes))})
		m.file.Sections[section].Relocs = f.relocs
	}
}
