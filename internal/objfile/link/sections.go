package link

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	elffile "github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

// smallestPage is the unit in which memory is protected on most systems.
const smallestPage = 4 << 10

// section is a section of the image. A loaded one has the same offset in the file as in memory.
type section struct {
	name                  string
	typ                   elf.SectionType
	flags                 elf.SectionFlag
	align                 uint64
	size, address, offset int64
	index                 uint32
	// link, info and entrySize go into the headers of tables.
	link            *section
	info, entrySize uint32
}

// outputs holds the image's sections, and names those that the linker fills or describes.
type outputs struct {
	sections []*section
	named    map[string]*section
	// stackFlags is what the stack allows beyond reading and writing.
	stackFlags elf.ProgFlag

	headers, interpreter, hash, dynamicSymbols, dynamicNames, relocs *section
	frameIndex, frames, stubs, threadData, threadZeros               *section
	earlyConstructors, constructors, destructors, dynamic, got, bss  *section
	versions, versionNeeds, relocated                                *section
	symbols, names                                                   *section
}

func (s *section) reserve(size int64, align uint64) place {
	s.align = max(s.align, align)
	offset := round.Up(s.size, max(align, 1))
	s.size = offset + size
	return place{s, offset}
}

func (s *section) has(flags elf.SectionFlag) bool { return s.flags&flags == flags }

func (o *outputs) add(name string, typ elf.SectionType, flags elf.SectionFlag, align uint64) *section {
	s := &section{name: name, typ: typ, flags: flags, align: align}
	o.sections, o.named[name] = append(o.sections, s), s
	return s
}

func (o *outputs) addFixedSections() {
	const loaded, writable = elf.SHF_ALLOC, elf.SHF_ALLOC | elf.SHF_WRITE
	o.named = make(map[string]*section, 32)
	// The headers take the place of ELF's null section.
	o.headers = o.add("", elf.SHT_NULL, loaded, 1)
	o.interpreter = o.add(".interp", elf.SHT_PROGBITS, loaded, 1)
	o.hash = o.add(".hash", elf.SHT_HASH, loaded, 8)
	o.dynamicSymbols = o.add(".dynsym", elf.SHT_DYNSYM, loaded, 8)
	o.dynamicNames = o.add(".dynstr", elf.SHT_STRTAB, loaded, 1)
	o.versions = o.add(".gnu.version", elf.SHT_GNU_VERSYM, loaded, 2)
	o.versionNeeds = o.add(".gnu.version_r", elf.SHT_GNU_VERNEED, loaded, 4)
	o.relocs = o.add(".rela.dyn", elf.SHT_RELA, loaded, 8)
	o.frameIndex = o.add(".eh_frame_hdr", elf.SHT_PROGBITS, loaded, 4)
	o.frames = o.add(".eh_frame", elf.SHT_PROGBITS, loaded, 8)
	o.stubs = o.add(".stubs", elf.SHT_PROGBITS, loaded|elf.SHF_EXECINSTR, 1)
	o.threadData = o.add(".tdata", elf.SHT_PROGBITS, writable|elf.SHF_TLS, 1)
	o.threadZeros = o.add(".tbss", elf.SHT_NOBITS, writable|elf.SHF_TLS, 1)
	o.earlyConstructors = o.add(".preinit_array", elf.SHT_PREINIT_ARRAY, writable, wordSize)
	o.constructors = o.add(".init_array", elf.SHT_INIT_ARRAY, writable, wordSize)
	o.destructors = o.add(".fini_array", elf.SHT_FINI_ARRAY, writable, wordSize)
	o.dynamic = o.add(".dynamic", elf.SHT_DYNAMIC, writable, 8)
	o.relocated = o.add(".data.rel.ro", elf.SHT_PROGBITS, writable, 1)
	o.got = o.add(".got", elf.SHT_PROGBITS, writable, wordSize)
	o.bss = o.add(".bss", elf.SHT_NOBITS, writable, 1)
	o.symbols = o.add(".symtab", elf.SHT_SYMTAB, 0, 8)
	o.names = o.add(".strtab", elf.SHT_STRTAB, 0, 1)

	o.hash.link, o.hash.entrySize = o.dynamicSymbols, 4
	o.dynamicSymbols.link, o.dynamicSymbols.info, o.dynamicSymbols.entrySize = o.dynamicNames, 1, elf.Sym64Size
	o.versions.link, o.versions.entrySize, o.versionNeeds.link = o.dynamicSymbols, 2, o.dynamicNames
	o.relocs.link, o.relocs.entrySize = o.dynamicSymbols, relocSize
	o.dynamic.link, o.dynamic.entrySize = o.dynamicNames, 2*wordSize
	o.symbols.link, o.symbols.entrySize = o.names, elf.Sym64Size
}

// omit leaves sections out of the image.
func (o *outputs) omit(sections ...*section) {
	o.sections = slices.DeleteFunc(o.sections, func(s *section) bool { return slices.Contains(sections, s) })
}

// outputFor returns the section that in is a part of, or nil if it is left out.
func (o *outputs) outputFor(in *object.Section) (*section, error) {
	switch threadLocal := in.Flags&object.ThreadLocal != 0; {
	case in.Flags&object.Excluded != 0 || in.Flags&object.Loaded == 0 && in.Size == 0:
		return nil, nil
	case strings.HasPrefix(in.Name, ".ctors") || strings.HasPrefix(in.Name, ".dtors"):
		return nil, fmt.Errorf("the section %s is not supported: use .init_array or .fini_array", in.Name)
	case in.Type == object.Unwind:
		return o.frames, nil
	case in.Type == object.EarlyConstructors:
		return o.earlyConstructors, nil
	case in.Type == object.Constructors:
		return o.constructors, nil
	case in.Type == object.Destructors:
		return o.destructors, nil
	case threadLocal && in.Type == object.Zeros:
		return o.threadZeros, nil
	case threadLocal:
		return o.threadData, nil
	case linkage.InFamily(in.Name, o.relocated.name):
		return o.relocated, nil
	}
	name := in.Name
	for _, family := range [...]string{".text.", ".rodata.", ".data.", ".bss.", ".gcc_except_table.", ".lrodata.", ".ldata.", ".lbss."} {
		if strings.HasPrefix(name, family) {
			name = strings.TrimSuffix(family, ".")
		}
	}
	out := o.named[name]
	if out == nil {
		out = o.add(name, elf.SHT_NOBITS, 0, 1)
	} else if out != o.bss && out != o.frames && slices.Index(o.sections, out) <= slices.Index(o.sections, o.names) {
		return nil, fmt.Errorf("the section name %q is the linker's own", name)
	}
	if in.Type != object.Zeros || in.Flags&object.Writable == 0 {
		out.typ = elf.SHT_PROGBITS
	}
	// These are in the order of the bits of object.SectionFlags.
	for bit, flag := range [...]elf.SectionFlag{elf.SHF_ALLOC, elf.SHF_WRITE, elf.SHF_EXECINSTR} {
		if in.Flags>>bit&1 != 0 {
			out.flags |= flag
		}
	}
	if out.has(elf.SHF_WRITE | elf.SHF_EXECINSTR) {
		return nil, fmt.Errorf("the section %s would be both writable and executable", name)
	}
	return out, nil
}

// priority orders the sections of constructors and destructors. Any other section has the default.
func priority(s *object.Section) int {
	if s.Type == object.Constructors || s.Type == object.Destructors {
		if n, err := strconv.Atoi(s.Name[strings.LastIndexByte(s.Name, '.')+1:]); err == nil {
			return n
		}
	}
	return math.MaxInt
}

func (l *Linker) gatherSections() error {
	l.addFixedSections()
	type part struct {
		*object.Section
		place *place
	}
	var parts []part
	// Of the comdat groups with one signature, only the first file's is kept.
	keeper := map[string]int{}
	for i, in := range l.inputs {
		for id := 1; id < len(in.Sections); id++ {
			if group := in.Groups[in.Sections[id].Group]; group.Comdat && len(l.inputs) > 1 {
				signature := in.Symbols[group.Signature].Name
				if first, seen := keeper[signature]; seen && first != i {
					continue
				}
				keeper[signature] = i
			}
			parts = append(parts, part{&in.Sections[id], &in.places[id]})
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(priority(a.Section), priority(b.Section)) })
	for _, p := range parts {
		if p.Name == elffile.StackNote && p.Flags&object.Executable != 0 {
			if l.stackFlags = elf.PF_X; !l.executable() {
				return errors.New("llvm.init.trampoline needs an executable stack, which a program can have and a loaded module cannot")
			}
		}
		switch out, err := l.outputFor(p.Section); {
		case err != nil:
			return err
		case out == l.frames:
			// A gap would read as the end of the entries. Each has a relocation, which bounds their number.
			*p.place = out.reserve(p.Size, 4)
			l.maxFrames += len(p.Relocs)
		case out != nil:
			*p.place = out.reserve(p.Size, p.Align)
		}
	}
	if len(l.sections) >= int(elf.SHN_LORESERVE) {
		return fmt.Errorf("there are more than %d named sections", int(elf.SHN_LORESERVE))
	}
	return nil
}

// The groups of sections, in the image's order. The first two make one segment, and the next three another.
const (
	readOnlyRank = iota
	codeRank
	threadRank
	dataRank
	zerosRank
	unloadedRank
)

func (s *section) rank() int {
	switch {
	case !s.has(elf.SHF_ALLOC):
		return unloadedRank
	case s.has(elf.SHF_EXECINSTR):
		return codeRank
	case !s.has(elf.SHF_WRITE):
		return readOnlyRank
	case s.has(elf.SHF_TLS):
		return threadRank
	case s.typ == elf.SHT_NOBITS:
		return zerosRank
	}
	return dataRank
}

// extent is where the segments lie.
type extent struct {
	codeEnd, dataEnd, zerosEnd, fileEnd int64
	// protectedEnd ends the part of the data that the dynamic loader makes read-only.
	protectedEnd int64
	align        uint64
}

var errTooLarge = errors.New("the code and initialised data are larger than the limit of 2 GB")

// placeSections gives each section its address. They are in order and have their sizes.
func (l *Linker) placeSections() (extent, error) {
	o, e := &l.outputs, extent{align: l.PageSize}
	o.threadData.align = max(o.threadData.align, o.threadZeros.align)
	for _, s := range o.sections {
		rank := s.rank()
		if rank == unloadedRank {
			s.offset = round.Up(e.fileEnd, min(s.align, wordSize))
			e.fileEnd = s.offset + s.size
			continue
		}
		if s == o.threadData {
			e.codeEnd, e.zerosEnd = e.zerosEnd, round.Up(e.zerosEnd, l.PageSize)
		}
		s.address, e.align = round.Up(e.zerosEnd, s.align), max(e.align, s.align)
		if s != o.threadZeros { // each thread has those elsewhere
			e.zerosEnd = s.address + s.size
		}
		if s == o.got && l.Protected {
			e.zerosEnd = round.Up(e.zerosEnd, smallestPage)
			e.protectedEnd = e.zerosEnd
		}
		if s.offset = s.address; rank != zerosRank {
			e.dataEnd, e.fileEnd = e.zerosEnd, e.zerosEnd
		}
	}
	if e.fileEnd > math.MaxInt32 {
		return e, errTooLarge
	}
	return e, nil
}

// threadSize returns the size of the block that each thread has.
func (o *outputs) threadSize() int64 {
	return round.Up(o.threadData.size, o.threadZeros.align) + o.threadZeros.size
}
