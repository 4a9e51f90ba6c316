package assembler

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

type frameTable struct {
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
		frames := a.Machine.Frames
		t.open = &procedure{where: a.start, firstEvent: len(t.events), offsets: []int32{frames.Initial[0].Value}}
		t.open.Start, t.open.ReturnAddress, t.open.Simple = a.here(), frames.ReturnAddress, a.Word() == "simple"
	case name == "startproc":
		a.Fail("the previous .cfi_startproc has no .cfi_endproc")
	case p == nil || p.Start.section != a.current:
		a.Fail(".cfi_%s must follow a .cfi_startproc in the same section", name)
	case name == "endproc":
		p.end, p.endEvent, t.procedures, t.open = a.here(), len(t.events), append(t.procedures, p), nil
	case name == "personality":
		p.Personality = a.pointer()
	case name == "lsda":
		p.Handlers = a.pointer()
	case name == "signal_frame":
		p.Signal = true
	case name == "return_column":
		p.ReturnAddress = a.dwarfRegister()
	case name == "escape":
		a.list(func() {
			a.addEvent(unwind.Event{Op: unwind.Escape, Value: int32(a.between(math.MinInt8, math.MaxUint8, "a byte"))})
		})
	default:
		a.addEvent(a.event(name, p))
	}
	return true
}

func (a *Assembler) addEvent(e unwind.Event) {
	t := &a.frames
	t.events, t.places = append(roomy(t.events), e), append(roomy(t.places), a.current.Here())
}

func (a *Assembler) pointer() (p unwind.Pointer[*symbol]) {
	encoding := unwind.Encoding(a.between(0, math.MaxUint8, "an encoding"))
	if encoding == unwind.Omitted {
		return p
	}
	if _, _, ok := encoding.Field(); !ok {
		a.Fail("the pointer encoding %#x is not supported", encoding)
	}
	a.Expect(',')
	p.Symbol, p.Encoding = a.symbolNamed(a.Name()), encoding
	p.Symbol.referenced = true
	return p
}

func (a *Assembler) dwarfRegister() (number unwind.Register) {
	if isDigit(a.Peek()) {
		number = unwind.Register(a.between(0, math.MaxUint16, "a register's number"))
	} else {
		number = unwind.Register(a.Target.DwarfRegister(a))
	}
	a.Accept(',')
	return number
}

// event reads the operands of a directive that describes the frame.
func (a *Assembler) event(name string, p *procedure) (e unwind.Event) {
	offset := &p.offsets[len(p.offsets)-1]
	op, known := unwind.OpNamed(name)
	switch {
	case name == "adjust_cfa_offset":
		op, e.Value = unwind.SetCFAOffset, *offset
	case name == "rel_offset":
		op, e.Value = unwind.Save, -*offset
	case !known:
		a.Fail("the directive .cfi_%s is not supported", name)
	}
	hasRegister, hasValue := op.Operands()
	if e.Op = op; hasRegister {
		e.Register = a.dwarfRegister()
	}
	if op == unwind.InRegister {
		e.Value = int32(a.dwarfRegister())
	} else if hasValue {
		e.Value = int32(a.between(math.MinInt32-int64(e.Value), math.MaxInt32-int64(e.Value), "an offset") + int64(e.Value))
	}
	switch factor := a.Machine.Frames.DataFactor; op {
	case unwind.DefineCFA, unwind.SetCFAOffset:
		*offset = e.Value
	case unwind.RememberState:
		p.offsets = append(p.offsets, *offset)
	case unwind.RestoreState:
		p.offsets = p.offsets[:max(1, len(p.offsets)-1)]
	case unwind.Save, unwind.IsAddress:
		if e.Value%factor != 0 {
			a.Fail("the offset %d is not a multiple of %d", e.Value, -factor)
		}
	}
	return e
}

// addFrames writes the call-frame information, once the code has its addresses.
func (a *Assembler) addFrames() {
	t := &a.frames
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
		a.writeFrames(a.sectionNamed(".eh_frame"), false)
	}
	if t.forDebugger {
		a.writeFrames(a.sectionNamed(".debug_frame"), true)
	}
}

func (a *Assembler) writeFrames(s *section, forDebugger bool) {
	s.align = max(s.align, 8)
	table := unwind.Table[*symbol]{
		Convention: a.Machine.Frames, Bytes: s.Bytes, ForDebugger: forDebugger, Start: &symbol{section: s, at: sectionStart},
		Relocate: func(f unwind.Field[*symbol]) {
			value := a.Combine(symbolExpr(f.Symbol), "+", NumberExpr(f.Addend))
			s.addFixup(Field{Value: value, Kind: object.FieldKind(f.Size, f.Relative)}, f.Offset, f.Symbol.where)
		},
	}
	for _, p := range a.frames.procedures {
		table.Add(&p.Procedure)
	}
	s.Bytes = table.Bytes
}
