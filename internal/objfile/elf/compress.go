package elf

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// compressor is a stream that can be used again.
type compressor interface {
	io.WriteCloser
	Reset(w io.Writer)
}

func newCompressor(method object.Compression) (compressor, elf.CompressionType) {
	if method == object.Zlib {
		return zlib.NewWriter(nil), elf.COMPRESS_ZLIB
	}
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) // only a bad option fails
	return encoder, elf.COMPRESS_ZSTD
}

// compressDebugSections compresses each debugging section that gets smaller by it. Its relocations still count in the
// bytes as they were.
func (e *writer) compressDebugSections() {
	const headerAlign = 8
	compressor, method := newCompressor(e.file.CompressDebug)
	for i := range e.sections {
		s := &e.sections[i]
		if s.source == nil || !strings.HasPrefix(s.source.Name, ".debug_") || s.source.Flags&object.Loaded != 0 {
			continue
		}
		// Writes to memory cannot fail.
		var packed bytes.Buffer
		_ = binary.Write(&packed, binary.LittleEndian, elf.Chdr64{Type: uint32(method), Size: s.Size, Addralign: s.Addralign})
		compressor.Reset(&packed)
		out := object.NewOutput(compressor, s.source.Size)
		out.PutSection(s.source, e.file.Arch)
		if _, _ = out.Flush(), compressor.Close(); uint64(packed.Len()) < s.Size {
			s.source, s.table, s.Flags, s.Addralign = nil, packed.Bytes(), s.Flags|uint64(elf.SHF_COMPRESSED), headerAlign
		}
	}
}
