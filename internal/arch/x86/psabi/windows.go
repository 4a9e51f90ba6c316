package psabi

import (
	"debug/pe"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/coff"
	"github.com/lathe-ir/lathe/internal/objfile/inmemory"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// Windows returns the target of x86-64 with COFF, for MinGW's tools or Microsoft's.
func Windows(minGW bool) *objfile.Target {
	policy := coff.Policy{MinGW: minGW}
	return &objfile.Target{
		Target: placing.Target{Arch: Arch, Frames: Frames, Format: policy, UnwindCodes: appendUnwindInfo}, Branches: &Branches,
		WriteObject: func(w io.Writer, f *object.File) error {
			return policy.Write(w, f, &coff.Machine{Number: pe.IMAGE_FILE_MACHINE_AMD64, Reloc: coffReloc})
		},
		InMemory: &windowsInMemory,
	}
}

var windowsInMemory = objfile.Target{
	Target: placing.Target{Arch: Arch, Frames: Frames, Format: inmemory.Policy{UnwindCodes: true}, UnwindCodes: appendUnwindInfo}, Branches: &Branches,
}

func coffReloc(kind object.RelocKind, variant mc.Variant) (typ uint16, bias int64) {
	const address64, address32, fromImage, fromNextByte, fromSection = 1, 2, 3, 4, 11
	switch kind = kind.Plain(); {
	case kind == object.Abs64 && variant == mc.NoVariant:
		return address64, 0
	case kind == object.Abs32 && variant == mc.NoVariant:
		return address32, 0
	case kind == object.Abs32 && variant == mc.IMGREL:
		return fromImage, 0
	case kind == object.Abs32 && variant == mc.SECREL32:
		return fromSection, 0
	case kind == object.Rel32 && (variant == mc.NoVariant || variant == mc.PLT):
		return fromNextByte, int64(kind.Size())
	}
	return 0, 0
}

// The UWOP operations. The far form of a save follows the near one.
const (
	pushRegister, allocateLarge, allocateSmall, setFramePointer = 0, 1, 2, 3
	saveRegister, saveVector                                    = 4, 8
)

const (
	wordSize, vectorSize = 8, 16
	// firstVector is the DWARF number of xmm0.
	firstVector, vectors = 17, 16
	maxFrameOffset       = 15 * vectorSize
)

var errUndescribable = errors.New("this function's prologue cannot be described by Windows's unwind codes")

// machineNumber turns a general register's DWARF number into the one that instructions use.
func machineNumber(r unwind.Register) byte {
	return [...]byte{0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15}[r]
}

// unwindCodes gathers the codes of a prologue. They undo it, so each goes before those of earlier instructions.
type unwindCodes struct {
	buffer [2 * math.MaxUint8]byte
	used   int
}

// add adds a code for the instruction that ends at an offset. Its operand takes that many slots of two bytes.
func (c *unwindCodes) add(at uint32, op, info byte, operand uint32, slots int) {
	var code [6]byte
	code[0], code[1] = byte(at), op|info<<4
	binary.LittleEndian.PutUint32(code[2:], operand)
	c.used += 2 + 2*slots
	copy(c.buffer[len(c.buffer)-c.used:], code[:2+2*slots])
}

func (c *unwindCodes) allocate(at uint32, size int32) {
	switch {
	case size == 0:
	case size <= 16*wordSize:
		c.add(at, allocateSmall, byte(size/wordSize-1), 0, 0)
	case size/wordSize <= math.MaxUint16:
		c.add(at, allocateLarge, 0, uint32(size/wordSize), 1)
	default:
		c.add(at, allocateLarge, 1, uint32(size), 2)
	}
}

func (c *unwindCodes) save(at uint32, register unwind.Register, offset int32) {
	op, number, unit := byte(saveVector), byte(register-firstVector), int32(vectorSize)
	if register < firstVector {
		op, number, unit = saveRegister, machineNumber(register), wordSize
	}
	if offset%unit == 0 && offset/unit <= math.MaxUint16 {
		c.add(at, op, number, uint32(offset/unit), 1)
	} else {
		c.add(at, op+1, number, uint32(offset), 2)
	}
}

// appendUnwindInfo appends the UNWIND_INFO for the prologue that starts a function, or nothing for a leaf that has
// no frame. The system finds the epilogues by reading their instructions.
func appendUnwindInfo(dst []byte, events []unwind.Event, handles bool) ([]byte, error) {
	const mostEvents = 2*vectors + 8
	prologue := unwind.Prologue(events)
	if len(prologue) == 0 && !handles {
		return dst, nil
	} else if len(prologue) > mostEvents {
		return dst, errUndescribable
	}
	var codes unwindCodes
	var size uint32
	var frame byte
	// base is how far below the CFA the address is from which the saved registers' offsets count.
	base := int32(wordSize)
	for i := 0; i < len(prologue); i++ {
		e, rest := prologue[i], prologue[i+1:]
		switch size = e.At; {
		case e.Op == unwind.SetCFAOffset && e.Value == base+wordSize && len(rest) > 0 && rest[0].Op == unwind.Save && rest[0].Value == -e.Value:
			codes.add(e.At, pushRegister, machineNumber(rest[0].Register), 0, 0)
			base, i = e.Value, i+1
		case e.Op == unwind.SetCFAOffset && e.Value > base && frame == 0:
			codes.allocate(e.At, e.Value-base)
			base = e.Value
		case e.Op == unwind.SetCFARegister && frame == 0:
			// Saves are found only above the base, so the codes pretend that their room was taken before the frame
			// pointer was set.
			room := int32(0)
			for _, save := range rest {
				room = max(room, (-save.Value-base+vectorSize-1)&-vectorSize)
			}
			if room > maxFrameOffset {
				return dst, errUndescribable
			}
			codes.allocate(e.At, room)
			codes.add(e.At, setFramePointer, 0, 0, 0)
			base, frame = base+room, machineNumber(e.Register)|byte(room)
		case e.Op == unwind.Save && e.Register < firstVector+vectors && base+e.Value >= 0:
			codes.save(e.At, e.Register, base+e.Value)
		default:
			return dst, errUndescribable
		}
	}
	if size > math.MaxUint8 {
		return dst, errUndescribable
	}
	const version, hasHandlers = 1, 3 << 3
	header := byte(version)
	if handles {
		header |= hasHandlers
	}
	dst = append(append(dst, header, byte(size), byte(codes.used/2), frame), codes.buffer[len(codes.buffer)-codes.used:]...)
	return append(dst, make([]byte, codes.used&2)...), nil
}
