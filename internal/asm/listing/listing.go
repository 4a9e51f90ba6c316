// Package listing disassembles bytes as llvm-mc does, and ELF files as llvm-objdump does.
package listing

import (
	"bytes"
	"strconv"

	"github.com/lathe-ir/lathe/mc"
)

// Options says what a listing shows.
type Options struct {
	Target  Target
	Dialect mc.Dialect
	Hex     bool // numbers in hexadecimal; always so for ELF files
	// ShowEncoding and ShowTypes add comments: the bytes, and each operand's data type and role.
	ShowEncoding, ShowTypes bool
	// Explain adds a comment for each field of the encoding.
	Explain bool
}

const hexDigits = "0123456789abcdef"

// AppendLine appends an instruction as llvm-mc prints it, with the comments that the options ask for.
func (o *Options) AppendLine(dst []byte, printer Printer, in *mc.Inst, code []byte) []byte {
	start := len(dst)
	dst = printer.Append(append(dst, '\t'), in)
	if o.ShowEncoding {
		dst = append(o.startComment(dst, start), "encoding: ["...)
		for _, b := range code {
			dst = append(dst, '0', 'x', hexDigits[b>>4], hexDigits[b&15], ',')
		}
		dst[len(dst)-1] = ']'
	}
	return o.endLine(dst, start, printer, in, code)
}

// endLine finishes the line that begins at start, and appends any rows that explain it.
func (o *Options) endLine(dst []byte, start int, printer Printer, in *mc.Inst, code []byte) []byte {
	if dst = append(o.appendTypes(dst, start, printer, in), '\n'); o.Explain {
		return printer.Explain(dst, in, code)
	}
	return dst
}

// startComment begins a comment in the usual column of the text that begins at start.
func (o *Options) startComment(dst []byte, start int) []byte {
	const commentColumn, tabStop = 40, 8
	column := 0
	for _, c := range dst[start:] {
		if column++; c == '\t' {
			column += (tabStop - column%tabStop) % tabStop
		}
	}
	for range max(1, commentColumn-column) {
		dst = append(dst, ' ')
	}
	return append(append(dst, o.Target.Facts().Comment...), ' ')
}

// appendTypes adds a comment such as "%xmm0: 4 x f32, read-write; (%rdi): 4 x f32, read, 16 bytes".
func (o *Options) appendTypes(dst []byte, start int, printer Printer, in *mc.Inst) []byte {
	if !o.ShowTypes {
		return dst
	}
	bare, set := len(dst), in.Set()
	dst = o.startComment(dst, start)
	empty := len(dst)
	var shown [mc.MaxOperands]bool
	for _, c := range []byte(set.Syntax(in.Opcode(), o.Dialect)) {
		i := int(c) - mc.OperandMark
		if i < 0 || shown[i] || in.OperandDesc(i).Kind != mc.Register && in.OperandDesc(i).Kind != mc.Memory {
			continue
		}
		shown[i] = true
		dst = appendDescription(append(printer.AppendOperand(dst, in, i), ": "...), in, i)
		dst = append(dst, "; "...)
	}
	dst = appendImplicit(dst, "reads", set, in.ImplicitUses(), set.Implicit(in.Opcode()).Loaded)
	dst = appendImplicit(dst, "writes", set, in.ImplicitDefs(), set.Implicit(in.Opcode()).Stored)
	if len(dst) == empty {
		return dst[:bare]
	}
	return bytes.TrimSuffix(dst, []byte("; "))
}

func appendDescription(dst []byte, in *mc.Inst, i int) []byte {
	d := in.OperandDesc(i)
	role := d.Role
	if d.Tie >= 0 {
		role = mc.ReadWrite
	}
	switch t := in.Operand(i).Type(); {
	case role == 0:
		return append(dst, role.String()...)
	case t == 0:
		dst = append(dst, "bits"...)
	default:
		dst = append(dst, t.String()...)
	}
	dst = append(append(dst, ", "...), role.String()...)
	if d.Kind == mc.Memory {
		dst = appendByteCount(append(dst, ", "...), d.Bytes)
	}
	return dst
}

func appendByteCount(dst []byte, n uint16) []byte {
	if n == 1 {
		return append(dst, "1 byte"...)
	}
	return append(strconv.AppendUint(dst, uint64(n), 10), " bytes"...)
}

func appendImplicit(dst []byte, verb string, set *mc.Set, regs []mc.Reg, memory uint16) []byte {
	if len(regs) == 0 && memory == 0 {
		return dst
	}
	dst = append(dst, verb...)
	for _, r := range regs {
		dst = append(append(append(dst, ' '), set.RegName(r)...), ',')
	}
	if memory > 0 {
		dst = append(appendByteCount(append(dst, ' '), memory), ',')
	}
	return append(dst[:len(dst)-1], "; "...)
}
