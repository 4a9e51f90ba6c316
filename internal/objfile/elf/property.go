package elf

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// PropertyNotes tells the linker which kinds of control-flow protection the code is fit for. The GNU property
// has a bit for each of the module's flags, from the lowest.
func PropertyNotes(m *ir.Module, property uint32, flags ...string) []placing.Note {
	var protections uint32
	for bit, flag := range flags {
		if linkage.FlagSet(m, flag) {
			protections |= 1 << bit
		}
	}
	if protections == 0 {
		return nil
	}
	const gnu, propertyNote = 0x554e47, 5
	var note []byte
	for _, word := range [...]uint32{4, 16, propertyNote, gnu, property, 4, protections, 0} {
		note = binary.LittleEndian.AppendUint32(note, word)
	}
	return []placing.Note{{Section: ".note.gnu.property", Data: note}}
}
