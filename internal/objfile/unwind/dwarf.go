package unwind

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/support/leb128"
)

// Encoding says how a table holds an address, as DW_EH_PE numbers it.
type Encoding uint8

// The encodings that Lathe writes by itself.
const (
	Absolute   Encoding = 0x00
	ULEB128    Encoding = 0x01
	Unsigned32 Encoding = 0x03
	Relative32 Encoding = 0x1b
	// Indirect32 is a Relative32 to a word that holds the address. The table then needs no relocation at load time,
	// wherever the symbol is defined.
	Indirect32 Encoding = 0x9b
	Omitted    Encoding = 0xff
)

// Field returns the shape of an encoded address, if a relocation can fill it.
func (e Encoding) Field() (size int, relative, ok bool) {
	const format, application, fromPC = 0x07, 0x70, 0x10
	size = [format + 1]int{0: 8, 2: 2, 3: 4, 4: 8}[e&format]
	return size, e&application == fromPC, size != 0 && e&application <= fromPC
}

// Pointer is an encoded address. Its zero value is none.
type Pointer[Symbol comparable] struct {
	Symbol   Symbol
	Encoding Encoding
}

func (p Pointer[Symbol]) present() bool { return p != Pointer[Symbol]{} }

// Procedure is one function's call-frame information.
type Procedure[Symbol comparable] struct {
	// The code is Size bytes at Start + Offset.
	Start        Symbol
	Offset, Size int64
	Events       []Event
	// Personality is the routine that handles exceptions in it, and Handlers the table that this reads.
	Personality, Handlers Pointer[Symbol]
	ReturnAddress         Register
	// Simple leaves out the convention's initial events, and Signal marks the frame of a signal handler.
	Simple, Signal bool
}

// commonEntry is what procedures must agree in to share a common information entry (CIE).
type commonEntry[Symbol comparable] struct {
	personality    Pointer[Symbol]
	handlers       Encoding
	returnAddress  Register
	simple, signal bool
}

// Field is a part of a Table that is to hold the address Symbol + Addend.
type Field[Symbol comparable] struct {
	Offset, Size int
	// Indirect says that readers take the address for that of a pointer.
	Relative, Indirect bool
	Symbol             Symbol
	Addend             int64
}

// Table builds the content of .eh_frame or .debug_frame. Symbol is whatever its user names addresses by.
type Table[Symbol comparable] struct {
	*Convention
	// Bytes is the section so far.
	Bytes []byte
	// Relocate is told of each field that holds an address.
	Relocate func(Field[Symbol])
	// ForDebugger asks for the form of .debug_frame, and Start must then name the start of Bytes.
	ForDebugger bool
	Start       Symbol

	common map[commonEntry[Symbol]]int
	// The next procedure most likely wants the last one's common entry again.
	last   commonEntry[Symbol]
	lastAt int
}

// SizeBound returns about the most bytes that procedures with that many events in all take.
func SizeBound(procedures, events int) int {
	const perEntry, perEvent = 24, 3
	return perEntry*(procedures+2) + perEvent*events
}

// Add appends a procedure's frame description entry (FDE), after a common entry if it needs a new one.
func (t *Table[Symbol]) Add(p *Procedure[Symbol]) {
	common, le := t.commonEntryOf(p), binary.LittleEndian
	start := t.beginEntry()
	if t.ForDebugger {
		t.addField(Pointer[Symbol]{t.Start, Unsigned32}, int64(common))
		t.addField(Pointer[Symbol]{p.Start, Absolute}, p.Offset)
		t.Bytes = le.AppendUint64(t.Bytes, uint64(p.Size))
	} else {
		t.Bytes = le.AppendUint32(t.Bytes, uint32(len(t.Bytes)-common))
		t.addField(Pointer[Symbol]{p.Start, Relative32}, p.Offset)
		t.Bytes = le.AppendUint32(t.Bytes, uint32(p.Size))
		augmentation := t.beginAugmentation()
		if p.Handlers.present() {
			t.addField(p.Handlers, 0)
		}
		t.endAugmentation(augmentation)
	}
	t.Bytes = t.appendEvents(t.Bytes, p.Events)
	t.endEntry(start)
}

func (t *Table[Symbol]) commonEntryOf(p *Procedure[Symbol]) int {
	c := commonEntry[Symbol]{p.Personality, Omitted, p.ReturnAddress, p.Simple, p.Signal}
	if p.Handlers.present() {
		c.handlers = p.Handlers.Encoding
	}
	if t.common == nil {
		t.common = map[commonEntry[Symbol]]int{}
	} else if c == t.last {
		return t.lastAt
	}
	at, known := t.common[c]
	if !known {
		at = t.addCommonEntry(&c)
		t.common[c] = at
	}
	t.last, t.lastAt = c, at
	return at
}

func (t *Table[Symbol]) addCommonEntry(c *commonEntry[Symbol]) int {
	const version, codeFactor = "\x01", 1
	start := t.beginEntry()
	if t.ForDebugger {
		t.Bytes = append(t.Bytes, "\xff\xff\xff\xff"+version...)
	} else {
		t.Bytes = append(t.Bytes, "\x00\x00\x00\x00"+version+"z"...)
		for i, present := range [...]bool{c.personality.present(), c.handlers != Omitted, true, c.signal} {
			if present {
				t.Bytes = append(t.Bytes, "PLRS"[i])
			}
		}
	}
	t.Bytes = append(leb128.AppendSigned(append(t.Bytes, 0, codeFactor), int64(t.DataFactor)), byte(c.returnAddress))
	if !t.ForDebugger {
		augmentation := t.beginAugmentation()
		if c.personality.present() {
			t.Bytes = append(t.Bytes, byte(c.personality.Encoding))
			t.addField(c.personality, 0)
		}
		if c.handlers != Omitted {
			t.Bytes = append(t.Bytes, byte(c.handlers))
		}
		t.Bytes = append(t.Bytes, byte(Relative32))
		t.endAugmentation(augmentation)
	}
	if !c.simple {
		t.Bytes = t.appendEvents(t.Bytes, t.Initial)
	}
	t.endEntry(start)
	return start
}

func (t *Table[Symbol]) addField(p Pointer[Symbol], addend int64) {
	const indirect = 0x80
	size, relative, _ := p.Encoding.Field()
	t.Relocate(Field[Symbol]{len(t.Bytes), size, relative, p.Encoding&indirect != 0, p.Symbol, addend})
	t.Bytes = append(t.Bytes, make([]byte, size)...)
}

func (t *Table[Symbol]) beginEntry() (start int) {
	t.Bytes = append(t.Bytes, 0, 0, 0, 0)
	return len(t.Bytes) - 4
}

// endEntry pads the entry with no-ops and fills in its length.
func (t *Table[Symbol]) endEntry(start int) {
	t.Bytes = append(t.Bytes, make([]byte, -len(t.Bytes)&3)...)
	binary.LittleEndian.PutUint32(t.Bytes[start:], uint32(len(t.Bytes)-start-4))
}

func (t *Table[Symbol]) beginAugmentation() (start int) {
	t.Bytes = append(t.Bytes, 0)
	return len(t.Bytes) - 1
}

func (t *Table[Symbol]) endAugmentation(start int) { t.Bytes[start] = byte(len(t.Bytes) - start - 1) }

// The DW_CFA instructions.
const (
	cfaAdvance1, cfaAdvance2, cfaAdvance4 = 0x02, 0x03, 0x04
	// These three hold a number below cfaInlineLimit in their low bits.
	cfaAdvance, cfaOffset, cfaRestore = 0x40, 0x80, 0xc0
	cfaInlineLimit                    = 0x40
)

// generalForms gives each operation's instruction that takes any operands.
var generalForms = [...]byte{
	DefineCFA: 0x0c, SetCFARegister: 0x0d, SetCFAOffset: 0x0e, Save: 0x11, Restore: 0x06, IsAddress: 0x15, InRegister: 0x09,
	Undefined: 0x07, SameValue: 0x08, RememberState: 0x0a, RestoreState: 0x0b, SignReturnAddress: 0x2d,
}

// appendEvents appends call-frame instructions.
func (c *Convention) appendEvents(dst []byte, events []Event) []byte {
	done := uint32(0)
	for _, e := range events {
		if e.Op == EndPrologue {
			continue
		}
		dst, done = appendAdvance(dst, e.At-done), e.At
		switch inline := e.Register < cfaInlineLimit; {
		case e.Op == Escape:
			dst = append(dst, byte(e.Value))
		case e.Op == Restore && inline:
			dst = append(dst, cfaRestore|byte(e.Register))
		case e.Op == Save && inline && e.Value/c.DataFactor >= 0:
			dst = binary.AppendUvarint(append(dst, cfaOffset|byte(e.Register)), uint64(e.Value/c.DataFactor))
		default:
			dst = c.appendGeneralForm(dst, e)
		}
	}
	return dst
}

func (c *Convention) appendGeneralForm(dst []byte, e Event) []byte {
	dst = append(dst, generalForms[e.Op])
	register, value := e.Op.Operands()
	if register {
		dst = binary.AppendUvarint(dst, uint64(e.Register))
	}
	if e.Op == Save || e.Op == IsAddress {
		return leb128.AppendSigned(dst, int64(e.Value/c.DataFactor))
	} else if value {
		return binary.AppendUvarint(dst, uint64(e.Value))
	}
	return dst
}

// appendAdvance appends the instruction that moves on by that many bytes of code.
func appendAdvance(dst []byte, bytes uint32) []byte {
	switch {
	case bytes == 0:
		return dst
	case bytes < cfaInlineLimit:
		return append(dst, cfaAdvance|byte(bytes))
	case bytes < 1<<8:
		return append(dst, cfaAdvance1, byte(bytes))
	case bytes < 1<<16:
		return binary.LittleEndian.AppendUint16(append(dst, cfaAdvance2), uint16(bytes))
	}
	return binary.LittleEndian.AppendUint32(append(dst, cfaAdvance4), bytes)
}
