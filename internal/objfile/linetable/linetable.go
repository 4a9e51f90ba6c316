// Package linetable encodes DWARF line tables, for the compiler and the assembler alike.
//
// Its users fill in the addresses and file numbers, which they learn at different times.
package linetable

import (
	"encoding/binary"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/leb128"
)

// The DW_LNS and DW_LNE operations, and the shape of the special ones.
const (
	extended, advancePC, advanceLine, setColumn, negateStatement = 0, 2, 3, 5, 6
	setBasicBlock, setPrologueEnd, setEpilogueBegin, setISA      = 7, 10, 11, 12
	endSequence, setAddress, setDiscriminator                    = 1, 2, 4
	lineBase, lineRange, firstSpecial                            = -5, 14, 13
	addressSize                                                  = 8

	// SetFile is followed by a file's number in LEB128.
	SetFile = "\x04"
	// SetAddress is followed by an address of 8 bytes.
	SetAddress = "\x00" + string(rune(1+addressSize)) + string(rune(setAddress))
)

// Row ties an address to a place in the source.
type Row struct {
	Line, Column int64
	// Statement says that a debugger may stop here.
	Statement                              bool
	BasicBlock, PrologueEnd, EpilogueBegin bool
	ISA, Discriminator                     uint32
}

// First returns the state in which a sequence of rows starts.
func First() Row { return Row{Line: 1, Statement: true} }

// AppendRow appends a row that stands that many bytes of code after the last, and makes it the last.
func AppendRow(dst []byte, last, row *Row, advance uint64) []byte {
	if row.Column != last.Column {
		dst = binary.AppendUvarint(append(dst, setColumn), uint64(row.Column))
	}
	if row.Statement != last.Statement {
		dst = append(dst, negateStatement)
	}
	if row.BasicBlock {
		dst = append(dst, setBasicBlock)
	}
	if row.PrologueEnd {
		dst = append(dst, setPrologueEnd)
	}
	if row.EpilogueBegin {
		dst = append(dst, setEpilogueBegin)
	}
	if row.ISA != last.ISA {
		dst = binary.AppendUvarint(append(dst, setISA), uint64(row.ISA))
	}
	if row.Discriminator != 0 {
		start := len(dst)
		dst = binary.AppendUvarint(append(dst, extended, 0, setDiscriminator), uint64(row.Discriminator))
		dst[start+1] = byte(len(dst) - start - 2)
	}
	lines := row.Line - last.Line
	if lines < lineBase || lines >= lineBase+lineRange {
		dst, lines = leb128.AppendSigned(append(dst, advanceLine), lines), 0
	}
	special := uint64(firstSpecial + lines - lineBase)
	if advance > (0xff-special)/lineRange {
		dst, advance = binary.AppendUvarint(append(dst, advancePC), advance), 0
	}
	*last = *row
	return append(dst, byte(special+lineRange*advance))
}

// AppendEnd ends a sequence that many bytes of code after its last row.
func AppendEnd(dst []byte, advance uint64) []byte {
	if advance != 0 {
		dst = binary.AppendUvarint(append(dst, advancePC), advance)
	}
	return append(dst, extended, 1, endSequence)
}

// File names a source file.
type File struct{ Directory, Name string }

// Begin appends the header of a table in DWARF version 4 or 5. The first of the files is the unit's own, which
// version 4 leaves out. The sequences follow, and then End must be called.
func Begin(dst []byte, version byte, files []File) []byte {
	// From the size of an instruction to the number of each operation's operands.
	const parameters = "\x01\x01\x01\xfb\x0e\x0d" + "\x00\x01\x01\x01\x01\x00\x00\x00\x01\x00\x00\x01"
	if dst = append(dst, 0, 0, 0, 0, version, 0); version >= 5 {
		dst = append(dst, addressSize, 0)
	}
	header := len(dst)
	dst = appendFiles(append(append(dst, 0, 0, 0, 0), parameters...), version, files)
	End(dst[header:])
	return dst
}

// End fills in the length with which a table starts.
func End(table []byte) { binary.LittleEndian.PutUint32(table, uint32(len(table)-4)) }

func appendFiles(dst []byte, version byte, files []File) []byte {
	numbers, directories := map[string]uint64{"": 0, files[0].Directory: 0}, []string{files[0].Directory}
	for _, f := range files {
		if _, known := numbers[f.Directory]; !known {
			numbers[f.Directory], directories = uint64(len(directories)), append(directories, f.Directory)
		}
	}
	if version < 5 {
		for _, directory := range directories[1:] {
			dst = appendString(dst, directory)
		}
		dst = append(dst, 0)
		for _, f := range files[1:] {
			dst = append(binary.AppendUvarint(appendString(dst, f.Name), numbers[f.Directory]), 0, 0) // no time or size
		}
		return append(dst, 0)
	}
	const pathAsString, pathAndDirectory = "\x01\x01\x08", "\x02\x01\x08\x02\x0f"
	dst = binary.AppendUvarint(append(dst, pathAsString...), uint64(len(directories)))
	for _, directory := range directories {
		dst = appendString(dst, directory)
	}
	dst = binary.AppendUvarint(append(dst, pathAndDirectory...), uint64(len(files)))
	for _, f := range files {
		dst = binary.AppendUvarint(appendString(dst, f.Name), numbers[f.Directory])
	}
	return dst
}

// appendString ends text at its first zero, as any reader would.
func appendString(dst []byte, text string) []byte {
	text, _, _ = strings.Cut(text, "\x00")
	return append(append(dst, text...), 0)
}
