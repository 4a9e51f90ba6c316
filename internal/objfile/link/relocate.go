package link

import (
	"debug/elf"
	"encoding/binary"
	"fmt"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

const (
	wordSize  = 8
	relocSize = 24
	// stub is `jmp *slot(%rip)` and padding. The distance to the slot is at stubField.
	stub      = "\xff\x25\x00\x00\x00\x00\xcc\xcc"
	stubSize  = 8
	stubField = 2
)

// slotKind says what an entry of the GOT holds.
type slotKind uint8

const (
	addressSlot slotKind = iota
	// resolvedSlot holds what an indirect function's resolver returned. The function's address is its stub's.
	resolvedSlot
	// threadOffsetSlot holds a variable's distance from the thread pointer.
	threadOffsetSlot
	// threadIndexSlot and threadBlockSlot hold the two words that __tls_get_addr takes, for a variable or
	// for the start of the image's block.
	threadIndexSlot
	threadBlockSlot
	slotKinds
)

// tables lists what the references need the linker to make.
type tables struct {
	slots     []slot
	stubbed   []*symbol
	maxRelocs int
	maxFrames int
}

type slot struct {
	symbol *symbol
	kind   slotKind
}

func slotKindOf(variant mc.Variant) (slotKind, bool) {
	switch variant {
	case mc.GOTPCREL:
		return addressSlot, true
	case mc.GOTTPOFF:
		return threadOffsetSlot, true
	case mc.TLSGD:
		return threadIndexSlot, true
	case mc.TLSLD:
		return threadBlockSlot, true
	}
	return 0, false
}

func (l *Linker) scan(in *input) {
	for id := range in.Sections {
		out := in.places[id].section
		if out == nil {
			continue
		}
		for i := range in.Sections[id].Relocs {
			r := &in.Sections[id].Relocs[i]
			s := l.resolve(in, r.Symbol)
			if kind, ok := slotKindOf(r.Variant); ok {
				l.needSlot(s, kind)
			}
			if s.Type == object.IndirectFunc || s.imported != nil && r.Variant == mc.PLT {
				l.needStub(s)
			}
			if r.Kind == object.Abs64 && out.has(elf.SHF_ALLOC) {
				l.maxRelocs++
			}
		}
	}
}

func (l *Linker) needSlot(s *symbol, kind slotKind) {
	if s.slots[kind] != 0 {
		return
	}
	words := 1
	if kind >= threadIndexSlot {
		words = 2
	}
	s.slots[kind] = int32(l.got.reserve(int64(words)*wordSize, wordSize).offset/wordSize) + 1
	l.slots, l.maxRelocs = append(l.slots, slot{s, kind}), l.maxRelocs+words
}

func (s *symbol) stubSlot() slotKind {
	if s.imported == nil {
		return resolvedSlot
	}
	return addressSlot
}

func (l *Linker) needStub(s *symbol) {
	if s.stub == 0 {
		l.needSlot(s, s.stubSlot())
		l.stubs.reserve(stubSize, stubSize)
		l.stubbed = append(l.stubbed, s)
		s.stub = int32(len(l.stubbed))
	}
}

func (l *Linker) slotAddress(s *symbol, kind slotKind) int64 {
	return l.got.address + int64(s.slots[kind]-1)*wordSize
}

// address returns where a reference to s leads within the image.
func (l *Linker) address(s *symbol) int64 {
	if s.stub != 0 {
		return l.stubs.address + int64(s.stub-1)*stubSize
	}
	return s.location()
}

// threadOffset returns the place of a variable in the image's thread-local block, or zero for an import.
func (l *Linker) threadOffset(s *symbol) int64 {
	if s.imported != nil {
		return 0
	}
	return s.location() - l.threadData.address
}

func (w *writer) addReloc(address int64, typ elf.R_X86_64, symbol int32, addend int64) {
	w.dynamicRelocs = appendWords(w.dynamicRelocs, address, int64(elf.R_INFO(uint32(symbol), uint32(typ))), addend)
}

// putAddress makes the word at address hold that of s, once the image is loaded.
func (w *writer) putAddress(address int64, s *symbol, addend int64) {
	switch {
	case s.imported != nil && s.imported.Bound:
		w.putWord(address, int64(s.imported.Address)+addend)
	case s.imported != nil:
		w.addReloc(address, elf.R_X86_64_64, s.dynamic, addend)
	case s.section == nil:
		w.putWord(address, s.location()+addend)
	default:
		w.putWord(address, w.address(s)+addend) // right as it is, if the image is loaded where it was linked
		w.addReloc(address, elf.R_X86_64_RELATIVE, 0, w.address(s)+addend)
	}
}

func (w *writer) putWord(address, value int64) {
	binary.LittleEndian.PutUint64(w.image[w.fileOffset(address):], uint64(value))
}

func (w *writer) fillSlots() {
	for _, slot := range w.slots {
		s := slot.symbol
		address := w.slotAddress(s, slot.kind)
		switch slot.kind {
		case addressSlot:
			w.putAddress(address, s, 0)
		case threadOffsetSlot:
			w.addReloc(address, elf.R_X86_64_TPOFF64, s.dynamic, w.threadOffset(s))
		case threadIndexSlot:
			w.addReloc(address, elf.R_X86_64_DTPMOD64, s.dynamic, 0)
			if w.putWord(address+wordSize, w.threadOffset(s)); s.imported != nil {
				w.addReloc(address+wordSize, elf.R_X86_64_DTPOFF64, s.dynamic, 0)
			}
		case threadBlockSlot:
			w.addReloc(address, elf.R_X86_64_DTPMOD64, 0, 0)
		}
	}
	// The loader calls resolvers as it meets them, so they come after all that they may use.
	for _, s := range w.stubbed {
		address, slot := w.address(s), w.slotAddress(s, s.stubSlot())
		code := w.image[w.fileOffset(address):]
		copy(code, stub)
		binary.LittleEndian.PutUint32(code[stubField:], uint32(slot-(address+stubField+4)))
		if s.imported == nil {
			if w.resolvers = append(w.resolvers, Resolver{slot, s.location()}); !w.callerStarts {
				w.addReloc(slot, elf.R_X86_64_IRELATIVE, 0, s.location())
			}
		}
	}
}

// relocate fills in a field of the part of a section that starts at part.
func (w *writer) relocate(part place, r *object.Reloc, s *symbol) error {
	out, size := part.section, r.Kind.Size()
	address, loaded := out.address+part.offset+r.Offset, out.has(elf.SHF_ALLOC)
	var value int64
	switch kind, inSlot := slotKindOf(r.Variant); {
	case inSlot && r.Kind.Relative():
		value = w.slotAddress(s, kind) - address
	case r.Variant == mc.NoVariant && r.Kind == object.Abs64 && out.has(elf.SHF_WRITE):
		w.putAddress(address, s, r.Addend)
		return nil
	case s.Absolute && r.Kind.Relative():
		return fmt.Errorf("%s needs the distance to %q, which is a fixed address", out.name, s.Name)
	case r.Variant == mc.PLT && r.Kind.Relative():
		value = w.address(s) - address
	case s.imported != nil && loaded:
		return fmt.Errorf("%s refers to %q as if it were in the same module", out.name, s.Name)
	case r.Variant == mc.NoVariant && r.Kind.Relative():
		value = w.address(s) - address
	case r.Variant == mc.NoVariant && (!loaded || s.section == nil):
		value = s.location()
	case r.Variant == mc.DTPOFF:
		value = w.threadOffset(s)
	case r.Variant == mc.TPOFF && w.executable():
		value = w.threadOffset(s) - round.Up(w.threadSize(), w.threadData.align)
	default:
		return fmt.Errorf("%s refers to %q in a way that is not position-independent", out.name, s.Name)
	}
	value += r.Addend
	if unused := 64 - 8*size; value<<unused>>unused != value {
		return fmt.Errorf("%q is too far from %s for a field of %d bytes", s.Name, out.name, size)
	}
	var bytes [wordSize]byte
	binary.LittleEndian.PutUint64(bytes[:], uint64(value))
	copy(w.image[out.offset+part.offset+r.Offset:], bytes[:size])
	return nil
}
