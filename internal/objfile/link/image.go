package link

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/round"
)

const (
	fileHeaderSize    = 64
	segmentHeaderSize = 56
	sectionHeaderSize = 64
	maxSegments       = 9
	// fixedTags bounds the entries of the dynamic section besides those that hold names.
	fixedTags = 24
	// frameIndexHeader gives the version and the encodings of the three kinds of field that follow it.
	frameIndexHeader = "\x01\x1b\x03\x3b"
)

type writer struct {
	*Linker
	extent
	image         []byte
	exported, all symbolTable
	// dynamicRelocs is the part of the image that has been filled with the loader's relocations.
	dynamicRelocs []byte
	// callerStarts says that the caller, and not the dynamic loader, runs the constructors and resolvers.
	callerStarts bool
	resolvers    []Resolver
	// static says that there is no dynamic loader.
	static bool
}

// Image is DynamicImage for a file that only names its libraries.
func (l *Linker) Image(libraries []string) ([]byte, error) {
	return l.DynamicImage(Dynamic{Needed: libraries})
}

// DynamicImage returns the content of a file for the dynamic loader. It may be called once.
func (l *Linker) DynamicImage(d Dynamic) ([]byte, error) { return (&writer{Linker: l}).write(d, nil) }

// write returns the file. If move is not nil, it is called once the sections have their sizes and order.
func (w *writer) write(d Dynamic, move func() error) ([]byte, error) {
	l := w.Linker
	if l.executable() && !l.Defines(l.Entry) {
		return nil, fmt.Errorf("the entry point %q is not defined", l.Entry)
	}
	w.listSymbols()
	tags := w.dynamicTags(d)
	versions, versionNeeds := w.versionTables()
	if w.versions.size, w.versionNeeds.size = int64(len(versions)), int64(len(versionNeeds)); versions == nil {
		l.omit(w.versions, w.versionNeeds)
	}
	slices.SortStableFunc(l.sections, func(a, b *section) int { return cmp.Compare(a.rank(), b.rank()) })
	sectionNames := make([]uint32, len(l.sections))
	for i, s := range l.sections {
		s.index, sectionNames[i] = uint32(i), w.all.addName(s.name)
	}
	w.sizeTables(len(tags) / 2)
	var err error
	if w.extent, err = l.placeSections(); err != nil {
		return nil, err
	}
	if move != nil {
		if err := move(); err != nil {
			return nil, err
		}
	}
	sectionHeaders := round.Up(w.fileEnd, wordSize)
	w.image = make([]byte, sectionHeaders, sectionHeaders+int64(len(l.sections))*sectionHeaderSize)
	w.dynamicRelocs = w.bytes(l.relocs)[:0]
	if err := cmp.Or(w.copyInputs(), w.fillSlots()); err != nil {
		return nil, err
	}
	w.writeSymbols(&w.all, l.symbols)
	w.writeFrameIndex()
	if !w.static {
		w.writeSymbols(&w.exported, l.dynamicSymbols)
		w.writeHash()
		w.writeDynamic(tags)
		copy(w.bytes(w.versions), versions)
		copy(w.bytes(w.versionNeeds), versionNeeds)
	}
	w.writeHeaders(sectionHeaders)
	return w.appendSectionHeaders(sectionNames), nil
}

func (w *writer) sizeTables(namedTags int) {
	w.headers.size = fileHeaderSize + maxSegments*segmentHeaderSize
	if w.executable() {
		w.interpreter.size = int64(len(w.Interpreter) + 1)
	}
	w.hash.size = hashSize(&w.exported)
	w.dynamicSymbols.size, w.dynamicNames.size = w.exported.count()*elf.Sym64Size, int64(max(len(w.exported.names), 1))
	w.symbols.size, w.names.size = w.all.count()*elf.Sym64Size, int64(len(w.all.names))
	w.relocs.size = int64(w.maxRelocs) * relocSize
	w.frameIndex.size = int64(len(frameIndexHeader) + 8 + 8*w.maxFrames)
	w.frames.reserve(4, 4) // an entry of no length ends them
	w.dynamic.size = int64(fixedTags+namedTags) * 2 * wordSize
}

func (w *writer) bytes(s *section) []byte { return w.image[s.offset:][:s.size:s.size] }

// fileOffset returns where the file holds what is loaded at an address.
func (w *writer) fileOffset(address int64) int64 {
	if address >= w.threadData.address {
		return address - w.threadData.address + w.threadData.offset
	}
	return max(address-w.headers.address, 0) // a segment with no content has the address zero
}

func appendWords(dst []byte, words ...int64) []byte {
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(word))
	}
	return dst
}

func (w *writer) copyInputs() error {
	for _, in := range w.inputs {
		for id, part := range in.places {
			if part.section == nil || part.section.typ == elf.SHT_NOBITS {
				continue
			}
			source, bytes := &in.Sections[id], w.bytes(part.section)[part.offset:]
			for i := range source.Pieces {
				copy(bytes[source.Pieces[i].Offset:], source.Pieces[i].Data)
			}
			for i := range source.Relocs {
				if err := w.relocate(part, &source.Relocs[i], in.symbols[source.Relocs[i].Symbol]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// writeFrameIndex writes the sorted table in which the unwinder looks for a function's call-frame
// information. Each entry gives its function's address as a relative field of 4 bytes.
func (w *writer) writeFrameIndex() {
	type entry struct{ function, frame int32 }
	le, frames := binary.LittleEndian, w.bytes(w.frames)
	distance := int32(w.frames.address - w.frameIndex.address)
	entries := make([]entry, 0, w.maxFrames)
	for at := 0; at+12 <= len(frames) && len(entries) < w.maxFrames; at += 4 + int(le.Uint32(frames[at:])) {
		if isCommon, discarded := le.Uint32(frames[at+4:]) == 0, le.Uint32(frames[at+8:]) == 0; !isCommon && !discarded {
			frame := distance + int32(at)
			entries = append(entries, entry{frame + 8 + int32(le.Uint32(frames[at+8:])), frame})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.function, b.function) })
	table := append(w.bytes(w.frameIndex)[:0], frameIndexHeader...)
	table = le.AppendUint32(le.AppendUint32(table, uint32(distance)-uint32(len(table))), uint32(len(entries)))
	for _, e := range entries {
		table = le.AppendUint32(le.AppendUint32(table, uint32(e.function)), uint32(e.frame))
	}
}

func (w *writer) writeHeaders(sectionHeaders int64) {
	segments := w.image[fileHeaderSize:fileHeaderSize]
	add := func(typ elf.ProgType, flags elf.ProgFlag, start, fileSize, size int64, align uint64) {
		segments = appendWords(segments, int64(typ)|int64(elf.PF_R|flags)<<32, w.fileOffset(start), start, start, fileSize, size, int64(align))
	}
	addSection := func(typ elf.ProgType, flags elf.ProgFlag, s *section) {
		add(typ, flags, s.address, s.size, s.size, s.align)
	}
	var entry int64
	if w.executable() {
		entry = w.address(w.globals[w.Entry])
	}
	typ := elf.ET_DYN
	if w.static {
		typ = elf.ET_EXEC
	} else if w.executable() {
		const size = maxSegments * segmentHeaderSize
		add(elf.PT_PHDR, 0, fileHeaderSize, size, size, wordSize)
		addSection(elf.PT_INTERP, 0, w.interpreter)
		copy(w.bytes(w.interpreter), w.Interpreter)
	}
	code, data := w.headers.address, w.threadData.address
	add(elf.PT_LOAD, elf.PF_X, code, w.codeEnd-code, w.codeEnd-code, w.align)
	if w.zerosEnd > data {
		add(elf.PT_LOAD, elf.PF_W, data, w.dataEnd-data, w.zerosEnd-data, w.align)
	}
	if !w.static {
		addSection(elf.PT_DYNAMIC, elf.PF_W, w.dynamic)
	}
	if w.Protected && !w.static {
		add(elf.PT_GNU_RELRO, 0, data, w.protectedEnd-data, w.protectedEnd-data, 1)
	}
	addSection(elf.PT_GNU_EH_FRAME, 0, w.frameIndex)
	add(elf.PT_GNU_STACK, elf.PF_W|w.stackFlags, 0, 0, 0, 16)
	if size := w.threadSize(); size > 0 {
		add(elf.PT_TLS, 0, data, w.threadData.size, size, w.threadData.align)
	}

	header := elf.Header64{
		Type: uint16(typ), Machine: uint16(w.Number), Version: uint32(elf.EV_CURRENT), Entry: uint64(entry),
		Ehsize: fileHeaderSize, Phoff: fileHeaderSize, Phentsize: segmentHeaderSize, Phnum: uint16(len(segments) / segmentHeaderSize),
		Shoff: uint64(sectionHeaders), Shentsize: sectionHeaderSize, Shnum: uint16(len(w.sections)), Shstrndx: uint16(w.names.index),
	}
	id := &header.Ident
	copy(id[:], elf.ELFMAG)
	id[elf.EI_CLASS], id[elf.EI_DATA], id[elf.EI_VERSION] = byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)
	_, _ = binary.Encode(w.image, binary.LittleEndian, &header) // it fails only for want of room
}

func (w *writer) appendSectionHeaders(names []uint32) []byte {
	image := append(w.image, make([]byte, sectionHeaderSize)...)
	for _, s := range w.sections[1:] {
		link := cmp.Or(s.link, w.headers).index
		image = appendWords(image, int64(names[s.index])|int64(s.typ)<<32, int64(s.flags), s.address, s.offset, s.size,
			int64(link)|int64(s.info)<<32, int64(s.align), int64(s.entrySize))
	}
	return image
}
