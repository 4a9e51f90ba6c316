package listing

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/mc"
)

// explainer takes an instruction's bytes apart, and writes a comment for each field.
type explainer struct {
	out     []byte
	printer *syntax.Printer
	in      *mc.Inst
	rest    []byte
	// taken is the bytes whose fields are being shown, and label what the next row says of them.
	taken []byte
	label string
}

// Explain implements listing.Printer.
func (p *printer) Explain(dst []byte, in *mc.Inst, code []byte) []byte {
	x := explainer{out: fmt.Appendf(dst, "\t# %s\n", in.Name()), printer: &p.Printer, in: in, rest: code}
	form := format.Encoding(in.Desc().Encoding)
	x.prefixes(form)
	if form.Space() == format.Legacy {
		x.escape(form)
	} else {
		x.vectorPrefix(form)
	}
	opcode := x.take(1)
	x.row("opcode", "", x.operand(format.FieldOpcode)+x.operand(format.FieldCondition))
	if form.ModRM() != format.NoModRM && (form.Accumulator() == 0 || opcode != form.Accumulator()) {
		x.modRM(form)
	}
	x.immediates(form)
	return x.out
}

// take moves on to the next n bytes, and returns the first.
func (x *explainer) take(n int) byte {
	n = min(n, len(x.rest))
	x.taken, x.rest = x.rest[:n], x.rest[n:]
	if x.label = fmt.Sprintf("% x", x.taken); n == 0 {
		return 0
	}
	return x.taken[0]
}

func (x *explainer) row(field, bits, meaning string) {
	line := fmt.Sprintf("\t#   %-12s %-12s %-6s %s", x.label, field, bits, meaning)
	x.out, x.label = append(append(x.out, strings.TrimRight(line, " ")...), '\n'), ""
}

// bits shows the width bits of the present byte that end at bit low, and returns them.
func (x *explainer) bits(field string, low, width int, meaning string) byte {
	var v byte
	if len(x.taken) > 0 {
		v = x.taken[0] >> low & (1<<width - 1)
	}
	x.row(field, fmt.Sprintf("%0*b", width, v), meaning)
	return v
}

// operand names the operand that is in a field, with the input that is tied to it.
func (x *explainer) operand(field uint8) string {
	for i := range x.in.Operands() {
		if x.in.OperandDesc(i).Field == field {
			return x.describe(i)
		}
	}
	return ""
}

func (x *explainer) describe(i int) string {
	text := fmt.Sprintf("operand %d: %s", i, x.printer.AppendOperand(nil, x.in, i))
	if tie := x.in.OperandDesc(i).Tie; tie >= 0 {
		text += fmt.Sprintf(" (tied to operand %d)", tie)
	}
	return text
}

func (x *explainer) prefixes(form format.Encoding) {
	const bytes = "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3"
	meanings := [...]string{"es", "cs", "ss", "ds", "fs", "gs", "16-bit operands", "32-bit address", "lock", "repne", "rep"}
	for len(x.rest) > 1 {
		switch at := strings.IndexByte(bytes, x.rest[0]); {
		case at >= 0 && x.rest[0] == form.Prefix().Byte():
			x.take(1)
			x.row("prefix", "", "part of the opcode")
		case at >= 0:
			x.take(1)
			x.row("prefix", "", meanings[at])
		case x.rest[0]>>4 == 4:
			x.take(1)
			x.bits("REX.W", 3, 1, "")
			x.extensionBits("REX", 0, "")
		default:
			return
		}
	}
}

// extensionBits shows R, X and B, which end at bit low.
func (x *explainer) extensionBits(prefix string, low int, how string) {
	x.bits(prefix+".R", low+2, 1, "bit 3 of reg"+how)
	x.bits(prefix+".X", low+1, 1, "bit 3 of index"+how)
	x.bits(prefix+".B", low, 1, "bit 3 of rm or base"+how)
}

func (x *explainer) escape(form format.Encoding) {
	if form.Map() != 0 {
		x.take(min(2, int(form.Map())))
		x.row("map", "", form.MapName())
	}
}

const inverted = ", inverted"

func (x *explainer) vectorPrefix(form format.Encoding) {
	name, lead := form.Space().String(), x.take(1)
	x.row(name, "", "")
	x.take(1)
	switch {
	case lead == 0xc5:
		x.bits("VEX.R", 7, 1, "bit 3 of reg"+inverted+"; two bytes imply the map "+form.MapName())
	case form.Space() == format.EVEX:
		x.extensionBits(name, 5, inverted)
		x.bits("EVEX.R'", 4, 1, "bit 4 of reg"+inverted)
		x.bits("EVEX.map", 0, 3, form.MapName())
	default:
		x.extensionBits(name, 5, inverted)
		x.bits(name+".map", 0, 5, form.MapName())
	}
	if lead != 0xc5 {
		x.take(1)
		x.bits(name+".W", 7, 1, "")
	}
	vvvv := "unused"
	if form.Has(format.UsesVVVV) {
		vvvv = x.operand(format.FieldVVVV) + inverted
	}
	x.bits(name+".vvvv", 3, 4, vvvv)
	if form.Space() != format.EVEX {
		x.bits(name+".L", 2, 1, "")
	}
	x.bits(name+".pp", 0, 2, [...]string{"no prefix", "66 (PD)", "F3 (XS)", "F2 (XD)"}[form.Prefix()])
	if form.Space() == format.EVEX {
		x.take(1)
		x.bits("EVEX.z", 7, 1, "")
		x.bits("EVEX.L'L", 5, 2, x.operand(format.FieldRounding))
		x.bits("EVEX.b", 4, 1, "")
		x.bits("EVEX.V'", 3, 1, "bit 4 of vvvv"+inverted)
		x.bits("EVEX.aaa", 0, 3, x.operand(format.FieldMask))
	}
}

func (x *explainer) modRM(form format.Encoding) {
	const hasSIB, noBase = 4, 5
	modRM := x.take(1)
	if form.ModRM() == format.FixedModRM {
		x.row("ModRM", "", "part of the opcode")
		return
	}
	mod := x.bits("ModRM.mod", 6, 2, [...]string{"memory", "memory, 8-bit displacement", "memory, 32-bit displacement", "register"}[modRM>>6])
	if form.Has(format.ExtendsOpcode) {
		x.bits("ModRM.reg", 3, 3, "part of the opcode")
	} else {
		x.bits("ModRM.reg", 3, 3, x.operand(format.FieldReg))
	}
	base := x.bits("ModRM.rm", 0, 3, x.operand(format.FieldRM)+x.operand(format.FieldMemory))
	if form.ModRM() != format.MemoryModRM {
		return
	}
	if base == hasSIB {
		x.bits("SIB.scale", 6, 2, fmt.Sprint("times ", 1<<(x.take(1)>>6)))
		x.bits("SIB.index", 3, 3, "")
		base = x.bits("SIB.base", 0, 3, "")
	}
	switch {
	case mod == 1 && form.Disp8Shift() != 0:
		x.row("displacement", "", fmt.Sprint(int8(x.take(1)), " times ", 1<<form.Disp8Shift()))
	case mod == 1:
		x.row("displacement", "", fmt.Sprint(int8(x.take(1))))
	case mod == 2 || base == noBase:
		x.take(4)
		x.row("displacement", "", "")
	}
}

func (x *explainer) immediates(form format.Encoding) {
	if form.Has(format.UsesIs4) {
		x.take(1)
		x.bits("is4", 4, 4, x.operand(format.FieldIs4))
		x.bits("imm4", 0, 4, x.operand(format.FieldImm4))
	}
	for i := range x.in.Operands() {
		switch d := x.in.OperandDesc(i); d.Field {
		case format.FieldImmediate, format.FieldRelative:
			x.take(int(d.Bytes))
			x.row("immediate", "", x.describe(i))
		case format.FieldOffset:
			x.take(len(x.rest))
			x.row("address", "", x.describe(i))
		}
	}
}
