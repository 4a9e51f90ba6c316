package mir

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// Printer writes machine IR for people to read. Nothing parses its output.
type Printer struct {
	// Set names the opcodes and the registers.
	Set *mc.Set
	// Allocated says that every register operand has its unit.
	Allocated bool
	// GlobalName, if set, names the module's globals.
	GlobalName func(index int32) string
}

// Sprint returns the text of a function's frame, recipes and blocks.
func (p Printer) Sprint(f *Func) string {
	w := writer{Printer: p, f: f}
	for id, slot := range f.Frame.Slots {
		kind := [...]string{"local", "spill", "incoming", "guard"}[slot.Kind]
		w.printf("slot%d: %s, size %d, align %d, offset %d\n", id, kind, slot.Size, slot.Align, slot.Offset)
	}
	for reg, info := range f.VRegs {
		if info.Recipe.IsSome() && !p.Allocated {
			w.printf("recipe of %%%d: ", reg)
			w.inst(&f.Recipes[info.Recipe.Index()])
			w.printf("\n")
		}
	}
	for b := range f.Blocks {
		w.block(BlockID(b))
	}
	return w.String()
}

// SprintInst returns the text of one instruction.
func (p Printer) SprintInst(f *Func, inst *Inst) string {
	w := writer{Printer: p, f: f}
	w.inst(inst)
	return w.String()
}

type writer struct {
	Printer
	strings.Builder
	f *Func
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (w *writer) mark(present bool, word string) {
	if present {
		w.WriteString(word)
	}
}

func (w *writer) block(b BlockID) {
	w.printf("b%d%s:\n", b, w.list(w.f.Blocks[b].Params))
	w.insts("  ", w.f.Blocks[b].Insts)
	for i, edge := range w.f.Succs(b) {
		id := int(w.f.Blocks[b].Succs.Start) + i
		w.printf("  e%d: to b%d%s, probability %.3g\n", id, edge.To, w.list(edge.Args), edge.Probability)
		w.insts("      ", edge.Moves)
	}
}

func (w *writer) list(span Span) string {
	if span.Len() == 0 {
		return ""
	}
	var items []string
	for _, reg := range w.f.List(span) {
		items = append(items, fmt.Sprintf("%%%d:%s", reg, w.f.VRegs[reg].Type))
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (w *writer) insts(indent string, span Span) {
	for i := span.Start; i < span.End; i++ {
		w.WriteString(indent)
		w.inst(&w.f.Insts[i])
		w.WriteByte('\n')
	}
}

func (w *writer) inst(inst *Inst) {
	w.mark(inst.Flags&Commuted != 0, "commuted ")
	w.mark(inst.Flags&Lock != 0, "lock ")
	w.mark(inst.Flags&Repeat != 0, "repeat ")
	w.WriteString(w.opcode(inst.Op))
	operands, separator := w.f.OperandsOf(inst), " "
	for i := 0; i < len(operands); i++ {
		w.WriteString(separator)
		separator = ", "
		if operands[i].Flags&InAddress != 0 {
			w.address(operands[i], operands[i+1], operands[i+2], inst.Type)
			i += 2
		} else {
			w.operand(operands[i])
		}
	}
}

func (w *writer) opcode(op mc.Opcode) string {
	pseudos := [...]string{
		OpNop: "nop", OpCopy: "copy", OpSwap: "swap", OpSpill: "spill", OpReload: "reload",
		OpUndefined: "undefined", OpReceive: "receive", OpJump: "jump", OpUnreachable: "unreachable",
		OpLifetimeStart: "lifetime.start", OpLifetimeEnd: "lifetime.end", OpInlineAsm: "asm", OpTarget: "target",
	}
	switch {
	case int(op) < len(pseudos):
		return pseudos[op]
	case op >= mc.FirstTargetOpcode && int(op) < len(w.Set.Descs):
		return w.Set.Name(op)
	}
	return fmt.Sprintf("op%d", op)
}

func (w *writer) address(base, index, disp Operand, typ mc.Type) {
	if typ != 0 {
		w.printf("%s ", typ)
	}
	if disp.Aux != 0 {
		w.printf("space%d:", disp.Aux)
	}
	w.WriteByte('[')
	if base.Kind != KindNone {
		w.operand(base)
		w.WriteString(" + ")
	}
	if index.Kind != KindNone {
		w.operand(index)
		w.printf(" * %d + ", max(1, index.Aux))
	}
	w.operand(disp)
	w.WriteByte(']')
}

func (w *writer) operand(o Operand) {
	switch o.Kind {
	case KindNone:
		w.WriteString("none")
	case KindUse, KindDef:
		w.register(o)
	case KindReserved:
		w.WriteString(w.Set.RegName(mc.Reg(o.Value)))
	case KindImm, KindWideImm:
		w.printf("%d", w.f.ImmValue(o))
	case KindRef:
		w.ref(w.f.Refs[o.Value])
	case KindSlot:
		w.printf("slot%d", o.Value)
	case KindPC:
		w.WriteString("pc")
	case KindEdge:
		w.printf("e%d", o.Value)
	case KindClobbers:
		w.printf("clobbers %#x", uint64(w.f.Clobbers[o.Value]))
	}
}

func (w *writer) register(o Operand) {
	w.mark(o.Flags&Implicit != 0, "implicit ")
	w.mark(o.Flags&Early != 0, "early ")
	w.mark(o.Flags&Undefined != 0, "undefined ")
	w.mark(o.Kind == KindDef, "def ")
	w.printf("%%%d:%s", o.Value, w.f.VRegs[o.Value].Type)
	if w.Allocated || o.Flags&Fixed != 0 {
		w.printf("@%s", w.unit(o.Unit))
	}
	if o.Flags&Tied != 0 {
		w.printf(" tied to %d", o.Aux)
	}
}

// unit names a unit after its widest register of up to 128 bits.
func (w *writer) unit(unit Unit) string {
	name, bits := fmt.Sprintf("u%d", unit), uint16(0)
	for r, desc := range w.Set.Regs {
		if r != 0 && desc.Unit == unit && desc.Bits > bits && (bits == 0 || desc.Bits <= 128) {
			name, bits = w.Set.RegName(mc.Reg(r)), desc.Bits
		}
	}
	return name
}

func (w *writer) ref(ref Ref) {
	switch {
	case ref.Kind == RefExternal:
		w.printf("@%s", w.f.Externals[ref.Index])
	case ref.Kind == RefGlobal && w.GlobalName != nil:
		w.printf("@%s", w.GlobalName(ref.Index))
	case ref.Kind == RefLabel:
		w.printf("global%d.label%d", ref.Index, ref.Label)
	default:
		kinds := [...]string{RefGlobal: "global", RefConstant: "constant", RefJumpTable: "table", RefBlock: "b"}
		w.printf("%s%d", kinds[ref.Kind], ref.Index)
	}
	if ref.Variant != mc.NoVariant {
		w.printf("@%s", ref.Variant)
	}
	if ref.Addend != 0 {
		w.printf("%+d", ref.Addend)
	}
}
