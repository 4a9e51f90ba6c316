package object

import (
	"bufio"
	"bytes"
	"io"
)

// Output is where a format's writer puts a file. It counts the bytes, and its Flush reports the first error.
type Output struct {
	*bufio.Writer
	offset int64
	failed bool
}

const outputBufferSize = 128 << 10

// NewOutput returns the Output for a file of about that size.
func NewOutput(w io.Writer, size int64) *Output {
	return &Output{Writer: bufio.NewWriterSize(w, int(min(size, outputBufferSize)))}
}

// Put writes some bytes.
func (o *Output) Put(data []byte) {
	_, err := o.Write(data)
	o.offset, o.failed = o.offset+int64(len(data)), err != nil
}

// PadTo repeats a byte up to an offset in the file.
func (o *Output) PadTo(offset int64, filler byte) {
	if offset-o.offset > outputBufferSize {
		for block := bytes.Repeat([]byte{filler}, outputBufferSize); !o.failed && offset-o.offset > outputBufferSize; {
			o.Put(block)
		}
	}
	for ; o.offset < offset && !o.failed; o.offset++ {
		o.failed = o.WriteByte(filler) != nil
	}
}

// PutSection writes the content of a section, straight from its pieces.
func (o *Output) PutSection(s *Section, arch *Arch) {
	start, gap := o.offset, byte(0)
	if s.Flags&Executable != 0 {
		gap = arch.Trap
	}
	for i := range s.Pieces {
		piece := &s.Pieces[i]
		o.PadTo(start+piece.Offset, gap)
		o.Put(piece.Data)
		o.PadTo(start+piece.Offset+piece.Size, 0)
	}
	o.PadTo(start+s.Size, gap)
}
