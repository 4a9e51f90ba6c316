// Package macho chooses the sections of a 64-bit Mach-O object for macOS, and writes an object.File as one.
//
// The linker may move or drop each atom, which is the bytes from one symbol to the next. So a reference from one atom
// to another stays a relocation even within a section, and names the atom that it leads into.
package macho

import (
	"debug/macho"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

// Machine is what the format says of one processor.
type Machine struct {
	CPU macho.Cpu
	// Unsigned is the relocation that adds an address to a plain field, and Subtractor the one that, just before it,
	// subtracts one. Addend, just before an instruction's relocation, holds its addend.
	Unsigned, Subtractor, Addend uint8
	// Reloc returns the relocation for a variant in an instruction, or in a relative field that leads to the GOT.
	Reloc func(object.RelocKind, mc.Variant) (typ uint8, ok bool)
}

// Version is a version of macOS, with 16 bits for its major number and 8 for each of the others.
type Version uint32

const (
	nameSize    = 16
	maxAlign    = 1 << 15
	maxSections = 255

	fileHeaderSize, segmentSize, sectionHeaderSize = 32, 72, 80
	relocSize, symbolSize                          = 8, 16
)

// section is a section of the output. Sections of the file that have one name are parts of it.
type section struct {
	specifier
	parts                []object.SectionID
	address, size, align int64
	relocs               []byte
}

// part is where a section of the file lies.
type part struct {
	// number counts the output's sections from 1, and offset is within that one.
	number uint8
	offset int64
	// atoms holds the symbols at which the linker may split it, in order. The first is at its start.
	atoms []object.SymbolID
}

type writer struct {
	machine  *Machine
	file     *object.File
	sections []section
	parts    []part
	symbolTable
}

// Write puts the addends in the fields of f, and writes it to w as an object for that version of macOS and later
// ones. It writes nothing if Mach-O cannot express f.
func Write(w io.Writer, f *object.File, machine *Machine, oldest Version) error {
	m := &writer{machine: machine, file: f, parts: make([]part, len(f.Sections))}
	if err := m.addSections(); err != nil {
		return err
	}
	m.findAtoms()
	m.addSymbols()
	if err := m.addRelocs(); err != nil {
		return err
	}
	return m.write(w, oldest)
}

func (m *writer) addSections() error {
	numbers := map[[2]string]int{}
	for id := 1; id < len(m.file.Sections); id++ {
		in := &m.file.Sections[id]
		name, err := parseSection(in.Name)
		if err != nil {
			return err
		}
		key := [2]string{name.segment, name.name}
		if numbers[key] == 0 {
			m.sections = append(m.sections, section{specifier: name, align: 1})
			numbers[key] = len(m.sections)
		}
		out := &m.sections[numbers[key]-1]
		switch typ := name.flags & typeMask; {
		case len(m.sections) > maxSections:
			return fmt.Errorf("Mach-O allows at most %d sections", maxSections)
		case typ != out.flags&typeMask && (typ != 0 || out.isZeros()):
			return fmt.Errorf("the section %s,%s is given two types", name.segment, name.name)
		case in.Flags&object.Executable != 0:
			out.flags |= someInstructions
		}
		m.parts[id] = part{number: uint8(numbers[key]), offset: round.Up(out.size, max(in.Align, 1))}
		out.size, out.align = m.parts[id].offset+in.Size, max(out.align, int64(in.Align))
		out.parts, out.flags = append(out.parts, object.SectionID(id)), out.flags|name.flags&^typeMask
	}
	// What takes no room in the file comes last in memory.
	end := int64(0)
	for _, zeros := range [...]bool{false, true} {
		for i := range m.sections {
			if s := &m.sections[i]; s.isZeros() == zeros {
				s.address = round.Up(end, s.align)
				end = s.address + s.size
			}
		}
	}
	return nil
}

func (m *writer) sectionOf(id object.SectionID) *section { return &m.sections[m.parts[id].number-1] }

// address returns where a place in a section of the file is in the object.
func (m *writer) address(id object.SectionID, offset int64) int64 {
	return m.sectionOf(id).address + m.parts[id].offset + offset
}

func appendWords(dst []byte, words ...uint32) []byte {
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint32(dst, word)
	}
	return dst
}

func appendLongs(dst []byte, longs ...int64) []byte {
	for _, long := range longs {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(long))
	}
	return dst
}

func appendName(dst []byte, name string) []byte {
	return append(append(dst, name...), make([]byte, nameSize-len(name))...)
}

// fixedCommands returns the load commands that hold no offset in the file, and their number.
func (m *writer) fixedCommands(oldest Version) (commands []byte, count uint32) {
	const buildVersion, linkerOption, macOS = 0x32, 0x2d, 1
	commands = appendWords(nil, buildVersion, 24, macOS, uint32(oldest), 0, 0)
	for _, words := range m.file.LinkerOptions {
		start := len(commands)
		commands = appendWords(commands, linkerOption, 0, uint32(len(words)))
		for _, word := range words {
			commands = append(append(commands, word...), 0)
		}
		commands = append(commands, make([]byte, -len(commands)&7)...)
		binary.LittleEndian.PutUint32(commands[start+4:], uint32(len(commands)-start))
	}
	const rangesSize = 80
	commands = appendWords(commands, uint32(macho.LoadCmdDysymtab), rangesSize,
		0, m.firstExternal, m.firstExternal, m.firstUndefined-m.firstExternal, m.firstUndefined, m.symbolCount()-m.firstUndefined)
	return append(commands, make([]byte, rangesSize-8*4)...), uint32(2 + len(m.file.LinkerOptions))
}

func (m *writer) write(w io.Writer, oldest Version) error {
	const symbolsCommandSize, anyAccess = 24, 7
	fixed, count := m.fixedCommands(oldest)
	segmentCommandSize := segmentSize + sectionHeaderSize*len(m.sections)
	start := int64(fileHeaderSize + segmentCommandSize + len(fixed) + symbolsCommandSize)
	var fileSize, size, relocsSize int64
	for i := range m.sections {
		s := &m.sections[i]
		if size, relocsSize = max(size, s.address+s.size), relocsSize+int64(len(s.relocs)); !s.isZeros() {
			fileSize = s.address + s.size
		}
	}
	relocsAt := round.Up(start+fileSize, 8)
	symbolsAt := relocsAt + relocsSize
	end := symbolsAt + int64(len(m.symbols)+len(m.names))
	if end > math.MaxInt32 {
		return fmt.Errorf("the object would have %d bytes, and Mach-O allows 2 GB", end)
	}

	head := appendWords(nil, macho.Magic64, uint32(m.machine.CPU), 0, uint32(macho.TypeObj), count+2, uint32(start-fileHeaderSize),
		macho.FlagSubsectionsViaSymbols, 0)
	head = appendName(appendWords(head, uint32(macho.LoadCmdSegment64), uint32(segmentCommandSize)), "")
	head = appendWords(appendLongs(head, 0, size, start, fileSize), anyAccess, anyAccess, uint32(len(m.sections)), 0)
	next := relocsAt
	for i := range m.sections {
		s, dataAt, ownRelocsAt := &m.sections[i], int64(0), int64(0)
		if !s.isZeros() {
			dataAt = start + s.address
		}
		if len(s.relocs) > 0 {
			ownRelocsAt, next = next, next+int64(len(s.relocs))
		}
		head = appendWords(appendLongs(appendName(appendName(head, s.name), s.segment), s.address, s.size),
			uint32(dataAt), uint32(bits.TrailingZeros64(uint64(s.align))), uint32(ownRelocsAt), uint32(len(s.relocs)/relocSize), s.flags, 0, 0, 0)
	}
	head = appendWords(head, uint32(macho.LoadCmdSymtab), symbolsCommandSize,
		uint32(symbolsAt), m.symbolCount(), uint32(symbolsAt)+uint32(len(m.symbols)), uint32(len(m.names)))

	out := object.NewOutput(w, end)
	out.Put(append(head, fixed...))
	for i := range m.sections {
		for _, id := range m.sections[i].parts {
			if !m.sections[i].isZeros() {
				out.PadTo(start+m.address(id, 0), 0)
				out.PutSection(&m.file.Sections[id], m.file.Arch)
			}
		}
	}
	out.PadTo(relocsAt, 0)
	for i := range m.sections {
		out.Put(m.sections[i].relocs)
	}
	out.Put(m.symbols)
	out.Put(m.names)
	return out.Flush()
}
