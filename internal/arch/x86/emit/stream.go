package emit

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// begin starts the stream.
func (e *Emitter) begin() {
	e.labels, e.origin, e.silent = mc.LabelID(len(e.layout.Nodes)), 0, true
	e.unwind = unwindState{base: isa.RSP, depth: wordSize}
	e.direct = !e.Text && e.Listener == nil
	e.code.reset(len(e.layout.Nodes))
	e.out.SetPools(&e.f.Pools)
	e.NeedsAssembler, e.inliner.count = false, 0
	if !e.OptimizeSize {
		e.out.Align = loopAlign
	}
	if e.Text {
		e.beginText()
	}
	if e.BranchProtection {
		e.markIndirectTargets()
	}
	if len(e.f.Exceptions.Invokes) > 0 {
		e.beginCallSites()
	}
	if e.Marks {
		e.addMark()
	}
}

func (e *Emitter) newLabel() mc.LabelID {
	e.code.NewLabel()
	e.labels++
	return e.labels - 1
}

func (e *Emitter) labelHere() mc.LabelID {
	label := e.newLabel()
	e.label(label)
	return label
}

func (e *Emitter) label(label mc.LabelID) {
	if e.Listener != nil {
		e.Listener.Label(label)
	}
	e.define(label)
}

func (e *Emitter) define(label mc.LabelID) {
	if e.Text {
		e.out.Code = append(e.appendLabel(e.out.Code, label), ":\n"...)
	} else {
		e.code.Define(relax.Label(label))
	}
}

// align pads to the start of a loop.
func (e *Emitter) align() {
	if e.Text {
		e.out.Code = append(e.out.Code, "\t.p2align\t4\n"...)
	} else {
		e.code.AddPadding(loopAlign, loopAlign)
	}
}

func (e *Emitter) putRule(event unwind.Event) {
	switch e.unwind.changed = true; {
	case !e.out.Unwind:
	case e.Text:
		e.out.Code = event.AppendText(e.out.Code)
	default:
		here := e.code.Here()
		event.At = here.Fixed
		e.out.Frame, e.code.eventGaps = append(e.out.Frame, event), append(e.code.eventGaps, here.Gaps)
	}
}

// branch emits a jump within the function. The condition may be always.
func (e *Emitter) branch(cond machine.Cond, target mc.LabelID) {
	if e.silent = false; e.Marks {
		e.mark()
	}
	if !e.Text {
		e.code.addBranch(cond, target)
		if e.Listener == nil {
			return
		}
	}
	if cond == always {
		e.inst = e.Set.NewInst(isa.JMP_1, mc.LabelOp(target))
	} else {
		e.inst = e.Set.NewInst(isa.JCC_1, mc.LabelOp(target), mc.ImmOp(int64(cond), mc.I8))
	}
	e.show()
}

// show gives the instruction just built to the listener and the printer.
func (e *Emitter) show() {
	if e.Listener != nil {
		e.Listener.Inst(&e.inst, e.origin)
	}
	if e.Text {
		e.out.Code = append(e.spell(append(e.out.Code, '\t')), '\n')
	}
}

// spell appends the instruction just built, as GNU as wants it.
func (e *Emitter) spell(text []byte) []byte {
	switch e.inst.Opcode() {
	case isa.DATA16_PREFIX: // it warns of the prefix on a line of its own
		return append(text, ".byte\t0x66"...)
	case isa.RDRAND16r, isa.RDRAND32r, isa.RDRAND64r, isa.RDSEED16r, isa.RDSEED32r, isa.RDSEED64r: // it takes no suffix on these
		if suffix := len(text) + len("rdrand"); e.Dialect != isa.Intel {
			return slices.Delete(e.printer.Append(text, &e.inst), suffix, suffix+1)
		}
	}
	return e.printer.Append(text, &e.inst)
}

// flush emits the instruction just built.
func (e *Emitter) flush() {
	if e.isEmulated(&e.inst) {
		e.emulate()
		return
	}
	if e.silent = false; e.Marks {
		e.mark()
	}
	if e.Text || e.Listener != nil {
		if e.show(); e.Text {
			return
		}
	}
	start := len(e.code.Bytes)
	code, fields, err := encode.Append(e.code.Bytes, &e.inst)
	if e.code.Bytes = code; err != nil {
		e.fail("%w", err)
	}
	if fields.Disp.Size != 0 {
		e.addFieldFixup(start, fields.Disp)
	}
	if fields.Imm.Size != 0 {
		e.addFieldFixup(start, fields.Imm)
	}
}

// addFieldFixup notes a symbolic field of the instruction just built, which is at start.
func (e *Emitter) addFieldFixup(start int, field encode.Field) {
	operand := e.inst.Operand(int(field.Operand))
	e.addFixup(e.inst.Opcode(), start, field, &e.f.Refs[operand.Symbol()-1], operand.Imm(), operand.Kind() == mc.Immediate)
}

// addFixup notes that a field, which is an immediate or a displacement, holds an address plus addend.
func (e *Emitter) addFixup(op mc.Opcode, start int, field encode.Field, ref *mir.Ref, addend int64, immediate bool) {
	fixup := e.newFixup()
	fixup.Ref, fixup.Offset = *ref, uint32(start)+uint32(field.Offset)
	fixup.Ref.Addend = addend + int64(field.Adjust)
	switch {
	case field.Size == 8:
		fixup.Kind = object.Abs64
	case field.Size != 4:
		e.fail("%s has no room for an address", e.Set.Name(op))
	case !field.PCRelative && field.Signed:
		fixup.Kind = psabi.Abs32Signed
	case !field.PCRelative:
		fixup.Kind = object.Abs32
	case fixup.Ref.Variant == mc.NoVariant && immediate && fixup.Ref.Kind == mir.RefGlobal && addend == 0:
		// As assemblers do, let the linker send any call or jump through the PLT if it must.
		fixup.Kind, fixup.Ref.Variant = object.Rel32, mc.PLT
	case fixup.Ref.Variant != mc.GOTPCREL || addend != 0 || op != isa.MOV64rm && op != isa.CALL64m && op != isa.JMP64m:
		fixup.Kind = object.Rel32
	case field.HasREX:
		fixup.Kind = psabi.Rel32RelaxableREX
	default:
		fixup.Kind = psabi.Rel32Relaxable
	}
}

// newFixup adds an empty fixup for the latest code.
func (e *Emitter) newFixup() *object.Fixup {
	e.out.Fixups = append(e.out.Fixups, object.Fixup{})
	e.code.fixupGaps = append(e.code.fixupGaps, e.code.Here().Gaps)
	return &e.out.Fixups[len(e.out.Fixups)-1]
}

// finish ends the stream and fills in all that depends on where the labels are.
func (e *Emitter) finish() {
	if e.silent {
		// Two functions must not have the same address.
		e.put(isa.TRAP)
	}
	if e.Marks {
		e.addMark()
	}
	out := e.out
	if !e.Text {
		e.finishCode()
	}
	e.placeMarks()
	for _, edge := range e.f.TableEdges {
		out.TableTargets = append(out.TableTargets, e.placeOf(uint32(e.tableTarget(edge))))
	}
	for i := range out.CallSites {
		site := &out.CallSites[i]
		site.Start, site.End, site.Pad = e.placeOf(site.Start), e.placeOf(site.End), e.placeOf(site.Pad)
	}
}

// placeOf returns a label's offset, or in text its number.
func (e *Emitter) placeOf(label uint32) uint32 {
	if e.Text {
		return label
	}
	return e.code.labelOffset(mc.LabelID(label))
}

// labelOf returns the label at which a block's address stands. A number past the blocks is a label already.
func (e *Emitter) labelOf(b mir.BlockID) mc.LabelID {
	if int(b) >= len(e.f.Blocks) {
		return mc.LabelID(b)
	}
	return mc.LabelID(e.layout.Start(b))
}

func (e *Emitter) finishCode() {
	code, out := &e.code, e.out
	code.Relax()
	out.Code, out.Frame = code.AppendTo(out.Code), code.placeEvents(out.Frame)
	for i := range out.Fixups {
		fixup := &out.Fixups[i]
		fixup.Offset = uint32(code.Offset(relax.Position{Fixed: fixup.Offset, Gaps: code.fixupGaps[i]}))
		if ref := &fixup.Ref; ref.Kind == mir.RefBlock {
			ref.Addend += int64(code.labelOffset(e.labelOf(mir.BlockID(ref.Index))))
			ref.Kind, ref.Index, fixup.Local = mir.RefGlobal, out.Index, true
		}
	}
	for _, label := range e.f.Labels {
		out.Labels = append(out.Labels, object.Label{Number: label.Number, Offset: code.labelOffset(e.labelOf(label.Block))})
	}
}

func (e *Emitter) beginText() {
	if e.printer.Symbol == nil {
		e.printer.Symbol, e.printer.Label = e.appendSymbol, e.appendLabel
	}
	e.printer.Dialect = e.Dialect
	for _, label := range e.f.Labels {
		text := object.AppendAddressLabel(append(e.out.Code, "\t.set\t"...), e.out.Index, label.Number)
		e.out.Code = append(e.appendLabel(append(text, ", "...), e.labelOf(label.Block)), '\n')
	}
}

func (e *Emitter) appendLabel(dst []byte, label mc.LabelID) []byte {
	return object.AppendBlockLabel(dst, e.out.Index, int32(label))
}

func (e *Emitter) appendSymbol(dst []byte, symbol mc.Symbol) []byte {
	ref := e.f.Refs[symbol-1]
	if ref.Kind == mir.RefBlock {
		return e.appendLabel(dst, e.labelOf(mir.BlockID(ref.Index)))
	}
	return e.Names.AppendRef(dst, e.out, ref)
}
