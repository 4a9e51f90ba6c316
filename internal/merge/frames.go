package merge

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/object"
)

// FrameConvention is the target's part of the entry that all functions' call-frame information shares.
type FrameConvention struct {
	// Factors is the encoded code alignment, data alignment and return address register.
	Factors string
	// Initial is the instructions that describe the frame just after a call.
	Initial string
}

// frames is the content of .eh_frame: the common entry, then one for each function.
type frames struct {
	bytes  []byte
	relocs []object.Reloc
}

const (
	// relativeSigned32 is DW_EH_PE_pcrel | DW_EH_PE_sdata4.
	relativeSigned32 = "\x1b"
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

func (m *Merger) addFrame(p *placed) {
	if !p.Unwind {
		return
	}
	f, le := &m.frames, binary.LittleEndian
	if len(f.bytes) == 0 {
		const lengthAndID, versionAndAugmentation = "\x00\x00\x00\x00\x00\x00\x00\x00", "\x01zR\x00"
		f.bytes = append(f.bytes, lengthAndID+versionAndAugmentation+m.Frames.Factors+"\x01"+relativeSigned32+m.Frames.Initial...)
		f.endEntry(0)
	}
	start := len(f.bytes)
	f.bytes = le.AppendUint32(le.AppendUint32(f.bytes, 0), uint32(start+4)) // length; distance back to the common entry
	f.relocs = append(f.relocs, object.Reloc{Offset: int64(len(f.bytes)), Kind: object.Rel32, Symbol: m.start(p.section), Addend: p.offset})
	f.bytes = le.AppendUint32(le.AppendUint32(f.bytes, 0), uint32(m.file.Symbols[p.symbol].Size))
	const noAugmentation = 0
	f.bytes = append(append(f.bytes, noAugmentation), p.CallFrame...)
	f.endEntry(start)
}

func (m *Merger) addFrames() {
	if f := &m.frames; len(f.bytes) > 0 {
		section := m.section(object.SectionHeader{Name: ".eh_frame", Type: object.Unwind, Flags: object.Loaded})
		m.place(section, 4, object.Piece{Data: f.bytes, Size: int64(len(f.bytes))})
		m.file.Sections[section].Relocs = f.relocs
	}
}
