// Package coff chooses the sections of a COFF object for Windows, and writes an object.File as one.
package coff

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// Machine is what the format says of one processor.
type Machine struct {
	Number uint16
	// Reloc returns the relocation for a variant in a kind of field, or zero if there is none, and what must be added
	// to the addend, which the field itself holds.
	Reloc func(object.RelocKind, mc.Variant) (typ uint16, bias int64)
}

const (
	sectionHeaderSize = 40
	relocSize         = 10
	nameSize          = 8
	maxAlign          = 8192
	// A file with more sections than this is written in the "big object" form, whose section numbers have 32 bits.
	maxSmallSections = 65279
)

// The section flags that debug/pe lacks.
const (
	linkerInfo, linkerRemoves, relocsOverflow = 0x200, 0x800, 0x1000000
	alignShift                                = 20
)

// section is a section of the output.
type section struct {
	*object.Section
	id object.SectionID
	// selection is how the linker picks among comdats, or zero. An associative one follows its leader.
	selection uint8
	leader    object.SectionID
	symbol    uint32
	name      [nameSize]byte
	relocs    []byte
	// The offsets in the file.
	dataAt, relocsAt uint32
}

type writer struct {
	Policy
	machine *Machine
	file    *object.File
	// sections are in the file's order, and numbers gives each object.SectionID its place there, from 1.
	sections []section
	numbers  []int32
	big      bool
	strings  []byte
	symbolTable
}

// Write resolves f, puts the addends in its fields, and writes it to w. It writes nothing if COFF cannot express f.
func (p Policy) Write(w io.Writer, f *object.File, machine *Machine) error {
	if err := f.Resolve(); err != nil {
		return err
	}
	c := &writer{Policy: p, machine: machine, file: f, strings: make([]byte, 4, 1<<10)}
	c.addDirectives()
	for _, step := range [...]func() error{c.addSections, c.addSymbols, c.addRelocs} {
		if err := step(); err != nil {
			return err
		}
	}
	c.describeSections()
	return c.write(w)
}

// addString returns the offset of text in the string table.
func (c *writer) addString(text string) uint32 {
	start := len(c.strings)
	c.strings = append(append(c.strings, text...), 0)
	return uint32(start)
}

// addDirectives adds the section that holds flags for the linker.
func (c *writer) addDirectives() {
	var text []byte
	for _, option := range slices.Concat(c.file.LinkerOptions...) {
		text = append(append(text, ' '), option...)
	}
	export, data := " /EXPORT:", ",DATA"
	if c.MinGW {
		export, data = " -export:", ",data"
	}
	for i := range c.file.Symbols {
		s := &c.file.Symbols[i]
		if s.Exported && s.Defined() {
			if text = append(text, export+`"`+s.Name+`"`...); s.Type != object.Func {
				text = append(text, data...)
			}
		}
		if s.Type == object.Common && s.Offset > 1 && c.MinGW {
			text = append(text, ` -aligncomm:"`+s.Name+`",`+strconv.Itoa(bits.TrailingZeros64(uint64(s.Offset)))...)
		}
	}
	if size := int64(len(text)); size > 0 {
		c.file.AddSection(object.Section{
			SectionHeader: object.SectionHeader{Name: directives}, Size: size, Pieces: []object.Piece{{Data: text, Size: size}},
		})
	}
}

const directives = ".drectve"

func (c *writer) addSections() error {
	f := c.file
	for id := 1; id < len(f.Sections); id++ {
		s := section{Section: &f.Sections[id], id: object.SectionID(id)}
		if s.Type == object.Unwind && s.Name == ".eh_frame" {
			return errors.New("assembly for Windows cannot describe its frames: .cfi and .seh directives are not supported")
		}
		if s.Align > maxAlign || s.Size > math.MaxUint32 {
			return fmt.Errorf("the section %s is larger than 4 GB or aligned to more than %d bytes, which COFF does not allow", s.Name, maxAlign)
		}
		if group := f.Groups[s.Group]; s.Group != 0 {
			switch s.leader = f.Symbols[group.Signature].Section; {
			case s.leader == 0 || f.Sections[s.leader].Group != s.Group:
				return fmt.Errorf("the comdat of the section %s does not define its own symbol", s.Name)
			case s.leader == s.id:
				s.selection = selectionOf(group)
			case c.MinGW && s.Type == object.Unwind: // GNU ld drops these by their names, and keeps associative ones
				s.selection, s.leader = pe.IMAGE_COMDAT_SELECT_ANY, 0
			default:
				s.selection = pe.IMAGE_COMDAT_SELECT_ASSOCIATIVE
			}
		}
		c.sections = append(c.sections, s)
	}
	// Microsoft's linker wants a leader before its associates.
	isAssociative := func(s section) bool { return s.selection == pe.IMAGE_COMDAT_SELECT_ASSOCIATIVE }
	associates := slices.DeleteFunc(slices.Clone(c.sections), func(s section) bool { return !isAssociative(s) })
	c.sections = append(slices.DeleteFunc(c.sections, isAssociative), associates...)

	c.numbers, c.big = make([]int32, len(f.Sections)), len(c.sections) > maxSmallSections
	for i := range c.sections {
		c.numbers[c.sections[i].id] = int32(i + 1)
		c.nameSection(&c.sections[i])
	}
	return nil
}

func selectionOf(group object.Group) uint8 {
	if !group.Comdat {
		return pe.IMAGE_COMDAT_SELECT_NODUPLICATES
	}
	return [...]uint8{
		object.PickAny: pe.IMAGE_COMDAT_SELECT_ANY, object.PickLargest: pe.IMAGE_COMDAT_SELECT_LARGEST,
		object.PickSameSize: pe.IMAGE_COMDAT_SELECT_SAME_SIZE, object.PickIdentical: pe.IMAGE_COMDAT_SELECT_EXACT_MATCH,
	}[group.Pick]
}

// nameSection gives a long name as its offset in the string table: in decimal if that fits, and otherwise in base 64.
func (c *writer) nameSection(s *section) {
	if len(s.Name) <= nameSize {
		copy(s.name[:], s.Name)
		return
	}
	offset := c.addString(s.Name)
	if decimal := "/" + strconv.FormatUint(uint64(offset), 10); len(decimal) <= nameSize {
		copy(s.name[:], decimal)
		return
	}
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	copy(s.name[:], "//")
	for i := nameSize - 1; i >= 2; i-- {
		s.name[i], offset = digits[offset%64], offset/64
	}
}

func isDebug(s *object.Section) bool { return strings.HasPrefix(s.Name, ".debug") }

func (s *section) flags() uint32 {
	flags := uint32(1+bits.TrailingZeros64(max(s.Align, 1))) << alignShift
	switch {
	case s.Name == directives:
		return flags | linkerInfo | linkerRemoves
	case s.Flags&object.Executable != 0:
		flags |= pe.IMAGE_SCN_CNT_CODE | pe.IMAGE_SCN_MEM_EXECUTE
	case s.Type == object.Zeros:
		flags |= pe.IMAGE_SCN_CNT_UNINITIALIZED_DATA
	default:
		flags |= pe.IMAGE_SCN_CNT_INITIALIZED_DATA
	}
	add := func(flag uint32, has bool) {
		if has {
			flags |= flag
		}
	}
	add(pe.IMAGE_SCN_MEM_WRITE, s.Flags&object.Writable != 0)
	add(pe.IMAGE_SCN_MEM_DISCARDABLE, isDebug(s.Section))
	add(linkerRemoves, s.Flags&object.Excluded != 0)
	add(pe.IMAGE_SCN_LNK_COMDAT, s.selection != 0)
	add(relocsOverflow, len(s.Relocs) >= math.MaxUint16)
	return flags | pe.IMAGE_SCN_MEM_READ
}

func (c *writer) addRelocs() error {
	le := binary.LittleEndian
	add := func(table []byte, offset, symbol uint32, typ uint16) []byte {
		return le.AppendUint16(le.AppendUint32(le.AppendUint32(table, offset), symbol), typ)
	}
	for i := range c.sections {
		s := &c.sections[i]
		if s.relocs = make([]byte, 0, relocSize*(len(s.Relocs)+1)); len(s.Relocs) >= math.MaxUint16 {
			s.relocs = add(s.relocs, uint32(len(s.Relocs)+1), 0, 0) // the header has no room for the count
		}
		for r, field := range s.Fields() {
			symbol := &c.file.Symbols[r.Symbol]
			index, addend, kind, variant := c.indexes[r.Symbol], r.Addend, r.Kind, r.Variant
			if throughSection(symbol) {
				index, addend = c.sections[c.numbers[symbol.Section]-1].symbol, addend+symbol.Offset
			}
			// DWARF's offsets count from the start of a debug section, or of the thread-local block.
			if variant == mc.DTPOFF || kind == object.Abs32 && isDebug(&c.file.Sections[symbol.Section]) {
				kind, variant = object.Abs32, mc.SECREL32
			}
			typ, bias := c.machine.Reloc(kind, variant)
			if typ == 0 || !c.file.Arch.Fill(field, kind, addend+bias, 0) {
				return fmt.Errorf("COFF has no relocation for %s%+d in a field of %d bytes", symbol.Name, addend, kind.Size())
			}
			s.relocs = add(s.relocs, uint32(r.Offset), index, typ)
		}
	}
	return nil
}

// checksum returns what linkers compare to tell whether two comdats are the same.
func (c *writer) checksum(s *section) uint32 {
	if s.selection != pe.IMAGE_COMDAT_SELECT_EXACT_MATCH || s.Type == object.Zeros {
		return 0
	}
	var content bytes.Buffer
	out := object.NewOutput(&content, s.Size)
	out.PutSection(s.Section, c.file.Arch)
	_ = out.Flush() // a Buffer does not fail
	return ^crc32.Update(math.MaxUint32, crc32.IEEETable, content.Bytes())
}

func (c *writer) write(w io.Writer) error {
	offset := int64(len(c.fileHeader(0)) + sectionHeaderSize*len(c.sections))
	for i := range c.sections {
		s := &c.sections[i]
		if s.Type != object.Zeros && s.Size > 0 {
			s.dataAt, offset = uint32(offset), offset+s.Size
		}
		if len(s.relocs) > 0 {
			s.relocsAt, offset = uint32(offset), offset+int64(len(s.relocs))
		}
	}
	if offset > math.MaxUint32 {
		return fmt.Errorf("the object would have %d bytes, and COFF allows 4 GB", offset)
	}
	le, out := binary.LittleEndian, object.NewOutput(w, offset+int64(len(c.symbols)+len(c.strings)))
	out.Put(c.fileHeader(uint32(offset)))
	for i := range c.sections {
		s := &c.sections[i]
		header := append(out.AvailableBuffer(), s.name[:]...)
		for _, word := range [...]uint32{0, 0, uint32(s.Size), s.dataAt, s.relocsAt, 0, uint32(min(len(s.Relocs), math.MaxUint16)), s.flags()} {
			header = le.AppendUint32(header, word)
		}
		out.Put(header)
	}
	for i := range c.sections {
		if s := &c.sections[i]; s.dataAt != 0 {
			out.PutSection(s.Section, c.file.Arch)
			out.Put(s.relocs)
		}
	}
	le.PutUint32(c.strings, uint32(len(c.strings)))
	out.Put(c.symbols)
	out.Put(c.strings)
	return out.Flush()
}

func (c *writer) fileHeader(symbolsAt uint32) []byte {
	le := binary.LittleEndian
	if !c.big {
		header := le.AppendUint32(le.AppendUint16(le.AppendUint16(nil, c.machine.Number), uint16(len(c.sections))), 0)
		return le.AppendUint32(le.AppendUint32(le.AppendUint32(header, symbolsAt), c.symbolCount()), 0)
	}
	const signatureAndVersion, class = "\x00\x00\xff\xff\x02\x00", "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
	header := append(le.AppendUint32(le.AppendUint16([]byte(signatureAndVersion), c.machine.Number), 0), class...)
	for _, word := range [...]uint32{0, 0, 0, 0, uint32(len(c.sections)), symbolsAt, c.symbolCount()} {
		header = le.AppendUint32(header, word)
	}
	return header
}
