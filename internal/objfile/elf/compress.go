package elf

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// compressDebugSections deflates each debugging section that gets smaller by it. Its relocations still count in the
// bytes as they were.
func (e *writer) compressDebugSections() {
	const headerAlign = 8
	compressor := zlib.NewWriter(nil)
	for i := range e.sections {
		s := &e.sections[i]
		if s.source == nil || !strings.HasPrefix(s.source.Name, ".debug_") || s.source.Flags&object.Loaded != 0 {
			continue
		}
		// Writes to memory cannot fail.
		var packed bytes.Buffer
		_ = binary.Write(&packed, binary.LittleEndian, elf.Chdr64{Type: uint32(elf.COMPRESS_ZLIB), Size: s.Size, Addralign: s.Addralign})
		compressor.Reset(&packed)
		out := object.NewOutput(compressor, s.source.Size)
		out.PutSection(s.source, e.file.Arch)
		if _, _ = out.Flush(), compressor.Close(); uint64(packed.Len()) < s.Size {
			s.source, s.table, s.Flags, s.Addralign = nil, packed.Bytes(), s.Flags|uint64(elf.SHF_COMPRESSED), headerAlign
		}
	}
}
