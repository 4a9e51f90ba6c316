package assembler

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// Frame is what a target's call-frame information starts from. Code always counts in bytes.
type Frame struct {
	// DataFactor is the unit of saved registers' offsets.
	DataFactor    int64
	ReturnAddress byte
	// Initial is the instructions that describe the frame just after a call, and Offset is the
	// distance that they put between the stack pointer and the frame's address.
	Initial string
	Offset  int64
}

type frameTable struct {
	procedures []*procedure
	open       *procedure
	// rules holds those of all procedures in order, and bytes their instructions.
	rules []rule
	bytes []byte
	// forDebugger asks for .debug_frame, and notForUnwinder leaves out .eh_frame.
	forDebugger, notForUnwinder bool
}

// procedure is what lies between .cfi_startproc and .cfi_endproc.
type procedure struct {
	commonEntry
	start, end *symbol
	handlers   pointer
	// Its rules are those from firstRule up to endRule.
	firstRule, endRule int
	// offsets ends with the present offset of the frame's address, after those that were remembered.
	offsets []int64
	where   int
}

// commonEntry is what procedures must agree in to share a CIE.
type commonEntry struct {
	personality      pointer
	handlersEncoding byte
	returnAddress    byte
	simple, signal   bool
}

// pointer is a symbol with its DW_EH_PE encoding.
type pointer struct {
	symbol   *symbol
	encoding byte
}

const (
	omitted          = 0xff
	relativeSigned32 = 0x1b
)

// rule is call-frame instructions that take effect at a position.
type rule struct {
	at         position
	start, end int // in frameTable.bytes
}

// The DW_CFA operations.
const (
	cfaAdvance1, cfaRestoreExtended, cfaUndefined, cfaSameValue, cfaRegister = 0x02, 0x06, 0x07, 0x08, 0x09
	cfaRememberState, cfaRestoreState, cfaDefine, cfaDefineRegister          = 0x0a, 0x0b, 0x0c, 0x0d
	cfaDefineOffset, cfaOffsetSigned, cfaValueOffsetSigned                   = 0x0e, 0x11, 0x15
	cfaAdvance, cfaOffset, cfaRestore                                        = 0x40, 0x80, 0xc0
	// cfaInline bounds the number that shares a byte with one of the last three.
	cfaInline = 0x40
)

func (a *Assembler) frameDirective(name string) bool {
	name, ok := strings.CutPrefix(name, ".cfi_")
	t := &a.frames
	switch p := t.open; {
	case !ok:
		return false
	case name == "sections":
		t.notForUnwinder = true
		a.list(func() {
			section := a.Name()
			t.forDebugger, t.notForUnwinder = t.forDebugger || section == ".debug_frame", t.notForUnwinder && section != ".eh_frame"
		})
	case name == "startproc" && p == nil:
		frame := a.Target.Frame()
		t.open = &procedure{start: a.here(), where: a.start, firstRule: len(t.rules), offsets: []int64{frame.Offset}, commonEntry: commonEntry{
			handlersEncoding: omitted, returnAddress: frame.ReturnAddress, simple: a.Word() == "simple",
		}}
	case name == "startproc":
		a.Fail("the previous .cfi_startproc has no .cfi_endproc")
	case p == nil || p.start.section != a.current:
		a.Fail(".cfi_%s must follow a .cfi_startproc in the same section", name)
	case name == "endproc":
		p.end, p.endRule, t.procedures, t.open = a.here(), len(t.rules), append(t.procedures, p), nil
	case name == "personality":
		p.personality = a.pointer()
	case name == "lsda":
		p.handlers = a.pointer()
		p.handlersEncoding = p.handlers.encoding
	case name == "signal_frame":
		p.signal = true
	case name == "return_column":
		p.returnAddress = byte(a.dwarfRegister())
	default:
		start := len(t.bytes)
		t.bytes = a.appendRule(roomy(t.bytes), name, p)
		t.rules = append(roomy(t.rules), rule{a.current.here(), start, len(t.bytes)})
	}
	return true
}

func (a *Assembler) pointer() pointer {
	p := pointer{encoding: byte(a.between(0, omitted, "an encoding"))}
	if p.encoding == omitted {
		return p
	}
	if _, ok := p.kind(); !ok {
		a.Fail("the pointer encoding %#x is not supported", p.encoding)
	}
	a.Expect(',')
	p.symbol = a.symbolNamed(a.Name())
	p.symbol.referenced = true
	return p
}

func (p pointer) kind() (kind object.RelocKind, ok bool) {
	const size, application, fromPC = 0x07, 0x70, 0x10
	switch p.encoding & size {
	case 2, 3, 4:
		kind = object.Abs8 + object.RelocKind(p.encoding&size) - 1
	case 0:
		kind = object.Abs64
	default:
		return 0, false
	}
	if p.encoding&application == fromPC {
		return relative(kind), true
	}
	return kind, p.encoding&application == 0
}

func (a *Assembler) dwarfRegister() (number int64) {
	if isDigit(a.Peek()) {
		number = a.between(0, math.MaxUint16, "a register's number")
	} else {
		number = a.Target.DwarfRegister(a)
	}
	a.Accept(',')
	return number
}

func appendOperation(dst []byte, code byte, operands ...int64) []byte {
	dst = append(dst, code)
	for _, n := range operands {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func (a *Assembler) appendRule(dst []byte, name string, p *procedure) []byte {
	offset := &p.offsets[len(p.offsets)-1]
	switch name {
	case "def_cfa":
		register := a.dwarfRegister()
		*offset = a.Constant()
		return appendOperation(dst, cfaDefine, register, *offset)
	case "def_cfa_register":
		return appendOperation(dst, cfaDefineRegister, a.dwarfRegister())
	case "def_cfa_offset":
		*offset = 0
		fallthrough
	case "adjust_cfa_offset":
		*offset += a.Constant()
		return appendOperation(dst, cfaDefineOffset, *offset)
	case "offset":
		return a.appendSave(dst, cfaOffsetSigned, a.dwarfRegister(), a.Constant())
	case "rel_offset":
		return a.appendSave(dst, cfaOffsetSigned, a.dwarfRegister(), a.Constant()-*offset)
	case "val_offset":
		return a.appendSave(dst, cfaValueOffsetSigned, a.dwarfRegister(), a.Constant())
	case "restore":
		register := a.dwarfRegister()
		if register < cfaInline {
			return appendOperation(dst, cfaRestore|byte(register))
		}
		return appendOperation(dst, cfaRestoreExtended, register)
	case "undefined":
		return appendOperation(dst, cfaUndefined, a.dwarfRegister())
	case "same_value":
		return appendOperation(dst, cfaSameValue, a.dwarfRegister())
	case "register":
		return appendOperation(dst, cfaRegister, a.dwarfRegister(), a.dwarfRegister())
	case "remember_state":
		p.offsets = append(p.offsets, *offset)
		return appendOperation(dst, cfaRememberState)
	case "restore_state":
		p.offsets = p.offsets[:max(1, len(p.offsets)-1)]
		return appendOperation(dst, cfaRestoreState)
	case "escape":
		a.list(func() { dst = append(dst, byte(a.between(math.MinInt8, math.MaxUint8, "a byte"))) })
	default:
		a.Fail("the directive .cfi_%s is not supported", name)
	}
	return dst
}

func (a *Assembler) appendSave(dst []byte, code byte, register, offset int64) []byte {
	factor := a.Target.Frame().DataFactor
	if offset%factor != 0 {
		a.Fail("the offset %d is not a multiple of %d", offset, -factor)
	}
	if code == cfaOffsetSigned && register < cfaInline && offset/factor >= 0 {
		return appendOperation(dst, cfaOffset|byte(register), offset/factor)
	}
	return appendLEB(appendOperation(dst, code, register), offset/factor, true, 0)
}

// addFrames writes the call-frame information, once the code has its addresses.
func (a *Assembler) addFrames() {
	if t := &a.frames; len(t.procedures) > 0 {
		if !t.notForUnwinder {
			a.writeFrames(a.sectionNamed(".eh_frame"), true)
		}
		if t.forDebugger {
			a.writeFrames(a.sectionNamed(".debug_frame"), false)
		}
	}
}

func (s *section) putAddress(target *symbol, kind object.RelocKind) {
	s.put(symbolExpr(target), kind, target.where)
}

func (s *section) putPointer(p pointer) {
	if kind, _ := p.kind(); p.symbol != nil {
		s.putAddress(p.symbol, kind)
	}
}

// counted writes what fill does after the number of its bytes, which takes size bytes.
func (s *section) counted(size int, fill func()) {
	start := len(s.fixed)
	s.fixed = appendInt(s.fixed, 0, size)
	fill()
	copy(s.fixed[start:], appendInt(make([]byte, 0, 8), int64(len(s.fixed)-start-size), size))
}

func (s *section) frameEntry(fill func()) {
	s.counted(4, func() {
		fill()
		s.fixed = append(s.fixed, make([]byte, -len(s.fixed)&3)...)
	})
}

func (a *Assembler) writeFrames(s *section, unwinder bool) {
	s.align = max(s.align, 8)
	shared := map[commonEntry]*symbol{}
	for _, p := range a.frames.procedures {
		common := shared[p.commonEntry]
		if common == nil {
			common = &symbol{section: s, at: s.here()}
			shared[p.commonEntry] = common
			s.frameEntry(func() { s.putCommonEntry(&p.commonEntry, a.Target.Frame(), unwinder) })
		}
		s.frameEntry(func() {
			if size := p.end.offset() - p.start.offset(); unwinder {
				s.fixed = appendInt(s.fixed, int64(len(s.fixed)-common.at.offset), 4)
				s.putAddress(p.start, object.Rel32)
				s.fixed = appendInt(s.fixed, size, 4)
				s.counted(1, func() { s.putPointer(p.handlers) })
			} else {
				s.putAddress(common, object.Abs32)
				s.putAddress(p.start, object.Abs64)
				s.fixed = appendInt(s.fixed, size, 8)
			}
			s.fixed = a.frames.appendRules(roomy(s.fixed), p)
		})
	}
}

func (s *section) putCommonEntry(c *commonEntry, frame Frame, unwinder bool) {
	const version, codeFactor = 1, 1
	id, augmentation := int64(-1), ""
	if unwinder {
		id, augmentation = 0, "z"+when(c.personality.symbol != nil, "P")+when(c.handlersEncoding != omitted, "L")+"R"+when(c.signal, "S")
	}
	s.fixed = append(append(appendInt(s.fixed, id, 4), version), augmentation...)
	s.fixed = append(appendLEB(append(s.fixed, 0, codeFactor), frame.DataFactor, true, 0), c.returnAddress)
	if unwinder {
		s.counted(1, func() {
			if c.personality.symbol != nil {
				s.fixed = append(s.fixed, c.personality.encoding)
				s.putPointer(c.personality)
			}
			if c.handlersEncoding != omitted {
				s.fixed = append(s.fixed, c.handlersEncoding)
			}
			s.fixed = append(s.fixed, relativeSigned32)
		})
	}
	s.fixed = append(s.fixed, when(!c.simple, frame.Initial)...)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (t *frameTable) appendRules(dst []byte, p *procedure) []byte {
	done := p.start.offset()
	for _, r := range t.rules[p.firstRule:p.endRule] {
		distance := p.start.section.offset(r.at) - done
		if done += distance; distance >= cfaInline {
			wider := byte(0)
			for wider < 2 && distance>>(8<<wider) != 0 {
				wider++
			}
			dst = appendInt(append(dst, cfaAdvance1+wider), distance, 1<<wider)
		} else if distance > 0 {
			dst = append(dst, cfaAdvance|byte(distance))
		}
		dst = append(dst, t.bytes[r.start:r.end]...)
	}
	return dst
}
