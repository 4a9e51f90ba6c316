package assembler

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

// frameTable gathers what the .cfi directives say, and writes it out once the code has its addresses.
type frameTable struct {
	in       *Reader
	machine  *Machine
	symbols  *symbolTable
	sections *sectionTable
	// registers reads a register's name, and gives its DWARF number.
	registers interface{ namedRegister() int64 }

	procedures []*procedure
	open       *procedure
	// events holds those of all procedures in order, and places says where each takes effect.
	events []unwind.Event
	places []relax.Position
	// forDebugger asks for .debug_frame, and notForUnwinder leaves out .eh_frame.
	forDebugger, notForUnwinder bool
}

// procedure is what lies between .cfi_startproc and .cfi_endproc.
type procedure struct {
	unwind.Procedure[*symbol]
	end *symbol
	// Its events are those from firstEvent up to endEvent.
	firstEvent, endEvent int
	// offsets ends with the present offset of the CFA, after those that were remembered.
	offsets []int32
	where   int
}

func (t *frameTable) directive(name string) bool {
	name, ok := strings.CutPrefix(name, ".cfi_")
	switch p := t.open; {
	case !ok:
		return false
	case name == "sections":
		t.notForUnwinder = true
		t.in.list(func() {
			section := t.in.Name()
			t.forDebugger, t.notForUnwinder = t.forDebugger || section == ".debug_frame", t.notForUnwinder && section != ".eh_frame"
		})
	case name == "startproc" && p == nil:
		frames := t.machine.Frames
		t.open = &procedure{where: t.in.start, firstEvent: len(t.events), offsets: []int32{frames.Initial[0].Value}}
		t.open.Start, t.open.ReturnAddress, t.open.Simple = t.symbols.here(), frames.ReturnAddress, t.in.Word() == "simple"
	case name == "startproc":
		t.in.Fail("the previous .cfi_startproc has no .cfi_endproc")
	case p == nil || p.Start.section != t.sections.current:
		t.in.Fail(".cfi_%s must follow a .cfi_startproc in the same section", name)
	case name == "endproc":
		p.end, p.endEvent, t.procedures, t.open = t.symbols.here(), len(t.events), append(t.procedures, p), nil
	case name == "personality":
		p.Personality = t.pointer()
	case name == "lsda":
		p.Handlers = t.pointer()
	case name == "signal_frame":
		p.Signal = true
	case name == "return_column":
		p.ReturnAddress = t.dwarfRegister()
	case name == "escape":
		t.in.list(func() {
			t.addEvent(unwind.Event{Op: unwind.Escape, Value: int32(t.in.between(math.MinInt8, math.MaxUint8, "a byte"))})
		})
	default:
		t.addEvent(t.event(name, p))
	}
	return true
}

func (t *frameTable) addEvent(e unwind.Event) {
	t.events, t.places = append(roomy(t.events), e), append(roomy(t.places), t.sections.current.Here())
}

func (t *frameTable) pointer() (p unwind.Pointer[*symbol]) {
	encoding := unwind.Encoding(t.in.between(0, math.MaxUint8, "an encoding"))
	if encoding == unwind.Omitted {
		return p
	}
	if _, _, ok := encoding.Field(); !ok {
		t.in.Fail("the pointer encoding %#x is not supported", encoding)
	}
	t.in.Expect(',')
	p.Symbol, p.Encoding = t.symbols.named(t.in.Name()), encoding
	p.Symbol.referenced = true
	return p
}

func (t *frameTable) dwarfRegister() (number unwind.Register) {
	if isDigit(t.in.Peek()) {
		number = unwind.Register(t.in.between(0, math.MaxUint16, "a register's number"))
	} else {
		number = unwind.Register(t.registers.namedRegister())
	}
	t.in.Accept(',')
	return number
}

// event reads the operands of a directive that describes the frame.
func (t *frameTable) event(name string, p *procedure) (e unwind.Event) {
	offset := &p.offsets[len(p.offsets)-1]
	op, known := unwind.OpNamed(name)
	switch {
	case name == "adjust_cfa_offset":
		op, e.Value = unwind.SetCFAOffset, *offset
	case name == "rel_offset":
		op, e.Value = unwind.Save, -*offset
	case name == "window_save": // GCC's spelling, since the two share an opcode
		op = unwind.SignReturnAddress
	case !known:
		t.in.Fail("the directive .cfi_%s is not supported", name)
	}
	hasRegister, hasValue := op.Operands()
	if e.Op = op; hasRegister {
		e.Register = t.dwarfRegister()
	}
	if op == unwind.InRegister {
		e.Value = int32(t.dwarfRegister())
	} else if hasValue {
		e.Value = int32(t.in.between(math.MinInt32-int64(e.Value), math.MaxInt32-int64(e.Value), "an offset") + int64(e.Value))
	}
	switch factor := t.machine.Frames.DataFactor; op {
	case unwind.DefineCFA, unwind.SetCFAOffset:
		*offset = e.Value
	case unwind.RememberState:
		p.offsets = append(p.offsets, *offset)
	case unwind.RestoreState:
		p.offsets = p.offsets[:max(1, len(p.offsets)-1)]
	case unwind.Save, unwind.IsAddress:
		if e.Value%factor != 0 {
			t.in.Fail("the offset %d is not a multiple of %d", e.Value, -factor)
		}
	}
	return e
}

// write writes the call-frame information, once the code has its addresses.
func (t *frameTable) write() {
	if len(t.procedures) == 0 {
		return
	}
	for _, p := range t.procedures {
		if p.Size, p.Events = p.end.offset()-p.Start.offset(), t.events[p.firstEvent:p.endEvent]; p.Size > math.MaxUint32 {
			failAt(p.where, "this procedure is larger than 4 GB")
		}
		for i := range p.Events {
			p.Events[i].At = uint32(p.Start.section.Offset(t.places[p.firstEvent+i]) - p.Start.offset())
		}
	}
	if !t.notForUnwinder {
		t.writeTo(t.sections.named(".eh_frame"), false)
	}
	if t.forDebugger {
		t.writeTo(t.sections.named(".debug_frame"), true)
	}
}

func (t *frameTable) writeTo(s *section, forDebugger bool) {
	s.align = max(s.align, 8)
	table := unwind.Table[*symbol]{
		Convention: t.machine.Frames, Bytes: s.Bytes, ForDebugger: forDebugger, Start: &symbol{section: s, at: sectionStart},
		Relocate: func(f unwind.Field[*symbol]) {
			value := t.in.Combine(symbolExpr(f.Symbol), "+", NumberExpr(f.Addend))
			s.addFixup(Field{Value: value, Kind: object.FieldKind(f.Size, f.Relative)}, f.Offset, f.Symbol.where)
		},
	}
	for _, p := range t.procedures {
		table.Add(&p.Procedure)
	}
	s.Bytes = table.Bytes
}
