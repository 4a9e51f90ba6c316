package link

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

const (
	wordSize  = 8
	relocSize = 24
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
	// threadDescriptorSlot holds a function that finds a variable, and its argument.
	threadDescriptorSlot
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
	case mc.GOTPCREL, mc.GOT:
		return addressSlot, true
	case mc.GOTTPOFF:
		return threadOffsetSlot, true
	case mc.TLSGD:
		return threadIndexSlot, true
	case mc.TLSLD:
		return threadBlockSlot, true
	case mc.TLSDESC:
		return threadDescriptorSlot, true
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
			if s.isDynamic() && (l.isBranch(r) || r.Variant == mc.IMGREL) || !s.isDynamic() && s.Type == object.IndirectFunc && !s.isDiscarded() {
				l.needStub(s)
			}
			if r.Kind == object.Abs64 && out.has(elf.SHF_ALLOC) {
				l.maxRelocs++
			}
		}
	}
}

// isBranch reports whether a field may lead to a stub in place of its symbol.
func (l *Linker) isBranch(r *object.Reloc) bool {
	return r.Variant == mc.PLT || r.Variant == mc.NoVariant && slices.Contains(l.Branches, r.Kind)
}

func (l *Linker) needSlot(s *symbol, kind slotKind) {
	if s.slots[kind].IsSome() {
		return
	}
	words := 1
	if kind >= threadIndexSlot {
		words = 2
	}
	s.slots[kind] = table.Some(int32(l.got.reserve(int64(words)*wordSize, wordSize).offset / wordSize))
	l.slots, l.maxRelocs = append(l.slots, slot{s, kind}), l.maxRelocs+words
}

func (s *symbol) stubSlot() slotKind {
	if s.imported == nil && !s.interposable {
		return resolvedSlot
	}
	return addressSlot
}

func (l *Linker) needStub(s *symbol) {
	if s.stub.IsNone() {
		l.needSlot(s, s.stubSlot())
		size := len(l.Stub.Code)
		s.stub, l.stubbed = table.Some(int32(l.stubs.reserve(int64(size), uint64(size)).offset)), append(l.stubbed, s)
	}
}

func (l *Linker) slotAddress(s *symbol, kind slotKind) int64 {
	return l.got.address + int64(s.slots[kind].Index())*wordSize
}

// address returns where a reference to s leads within the image.
func (l *Linker) address(s *symbol) int64 {
	if offset, ok := s.stub.Get(); ok {
		return l.stubs.address + int64(offset)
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

func (w *writer) addReloc(address int64, typ uint32, symbol int32, addend int64) {
	w.dynamicRelocs = appendWords(w.dynamicRelocs, address, int64(elf.R_INFO(uint32(symbol), typ)), addend)
}

// putAddress makes the word at address hold that of s, once the image is loaded.
func (w *writer) putAddress(address int64, s *symbol, addend int64) {
	switch {
	case s.isDynamic():
		w.addReloc(address, w.Relocs.Address, s.dynamic, addend)
	case s.imported != nil:
		w.putWord(address, int64(s.imported.Address)+addend)
	case s.section == nil:
		w.putWord(address, s.location()+addend)
	default:
		// It is right as it is, if the image is loaded where it was linked.
		if w.putWord(address, w.address(s)+addend); !w.static {
			w.addReloc(address, w.Relocs.Relative, 0, w.address(s)+addend)
		}
	}
}

func (w *writer) putWord(address, value int64) {
	binary.LittleEndian.PutUint64(w.image[w.fileOffset(address):], uint64(value))
}

// fromThreadPointer returns where an executable's own thread-local variable is.
func (w *writer) fromThreadPointer(s *symbol) int64 {
	return w.ThreadBlock(w.threadSize(), w.threadData.align) + w.threadOffset(s)
}

func (w *writer) fillSlot(s *symbol, kind slotKind) error {
	address, offset := w.slotAddress(s, kind), int64(0)
	if !s.isDynamic() {
		offset = w.threadOffset(s)
	}
	switch {
	case kind == resolvedSlot:
	case kind == addressSlot:
		w.putAddress(address, s, 0)
	case kind == threadOffsetSlot && w.executable() && !s.isDynamic():
		w.putWord(address, w.fromThreadPointer(s))
	case w.static:
		return fmt.Errorf("the thread-local %q is reached in a way that needs the dynamic loader", s.Name)
	case kind == threadOffsetSlot:
		w.addReloc(address, w.Relocs.ThreadOffset, s.dynamic, offset)
	case kind == threadDescriptorSlot:
		w.addReloc(address, w.Relocs.ThreadDescriptor, s.dynamic, offset)
	case kind == threadBlockSlot:
		w.addReloc(address, w.Relocs.ThreadModule, 0, 0)
	default:
		w.addReloc(address, w.Relocs.ThreadModule, s.dynamic, 0)
		if w.putWord(address+wordSize, offset); s.isDynamic() {
			w.addReloc(address+wordSize, w.Relocs.BlockOffset, s.dynamic, 0)
		}
	}
	return nil
}

func (w *writer) fillSlots() error {
	for _, slot := range w.slots {
		if err := w.fillSlot(slot.symbol, slot.kind); err != nil {
			return err
		}
	}
	// The loader calls resolvers as it meets them, so they come after all that they may use.
	for _, s := range w.stubbed {
		address, slot := w.address(s), w.slotAddress(s, s.stubSlot())
		code := w.image[w.fileOffset(address):]
		copy(code, w.Stub.Code)
		for _, r := range w.Stub.Relocs {
			if !w.Arch.Fill(code[r.Offset:], r.Kind, slot+r.Addend, address+r.Offset) {
				return errTooLarge
			}
		}
		if s.stubSlot() == resolvedSlot {
			if w.resolvers = append(w.resolvers, Resolver{slot, s.location()}); !w.callerStarts {
				w.addReloc(slot, w.Relocs.Indirect, 0, s.location())
			}
		}
	}
	return nil
}

// relocate fills in a field of the part of a section that starts at part.
func (w *writer) relocate(part place, r *object.Reloc, s *symbol) error {
	out, at := part.section, part.offset+r.Offset
	address, loaded := out.address+at, out.has(elf.SHF_ALLOC)
	// A movable field is right wherever the image is loaded.
	movable := r.Kind.Relative() || w.isPageOffset(r.Kind)
	var value int64
	switch kind, inSlot := slotKindOf(r.Variant); {
	case r.Kind == object.Marker:
		return nil
	case s.isDiscarded() && (!loaded || out == w.frames): // zero tells debuggers and unwinders that the code is gone
		return nil
	case s.isDiscarded():
		return fmt.Errorf("%s refers to %q, whose section is left out", out.name, s.Name)
	case inSlot && movable:
		if value = w.slotAddress(s, kind); kind == addressSlot && w.bypassesGOT(w.bytes(out)[part.offset:at], r, s, address) {
			value = w.address(s)
		}
	case r.Variant == mc.NoVariant && r.Kind == object.Abs64 && out.has(elf.SHF_WRITE):
		w.putAddress(address, s, r.Addend)
		return nil
	case s.Absolute && r.Kind.Relative():
		return fmt.Errorf("%s needs the distance to %q, which is a fixed address", out.name, s.Name)
	case w.isBranch(r) && r.Kind.Relative():
		value = w.address(s)
	case r.Variant == mc.IMGREL: // Windows's unwind tables count from the image's start, even to a personality routine
		value = w.address(s) - w.headers.address
	case s.imported != nil && loaded:
		return fmt.Errorf("%s refers to %q as if it were in the same module", out.name, s.Name)
	case r.Variant == mc.NoVariant && (!loaded || s.section == nil || s.interposable && movable):
		value = s.location()
	case r.Variant == mc.NoVariant && (movable || w.static):
		value = w.address(s)
	case r.Variant == mc.DTPOFF:
		value = w.threadOffset(s)
	case r.Variant == mc.TPOFF && w.executable():
		value = w.fromThreadPointer(s)
	default:
		return fmt.Errorf("%s refers to %q in a way that is not position-independent", out.name, s.Name)
	}
	if !w.Arch.Fill(w.bytes(out)[at:], r.Kind, value+r.Addend, address) {
		return fmt.Errorf("%q is too far from %s, or not aligned, for a field of %d bytes", s.Name, out.name, r.Kind.Size())
	}
	return nil
}

// bypassesGOT has the instruction that ends code, with a field at that address, reach s itself if it can.
func (w *writer) bypassesGOT(code []byte, r *object.Reloc, s *symbol, address int64) bool {
	distance := w.address(s) + r.Addend - address
	return w.BypassGOT != nil && s.section != nil && !s.isDynamic() && distance == int64(int32(distance)) && w.BypassGOT(code, r.Kind)
}
