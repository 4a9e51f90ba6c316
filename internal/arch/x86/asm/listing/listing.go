// Package listing disassembles bytes as llvm-mc does, and ELF files as llvm-objdump does.
package listing

import (
	"bytes"
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Options says what a listing shows.
type Options struct {
	Set     *mc.Set
	Dialect mc.Dialect
	Hex     bool // numbers in hexadecimal; always so for ELF files
	// ShowEncoding and ShowTypes add comments: the bytes, and each operand's data type and role.
	ShowEncoding, ShowTypes bool
	// Explain adds a comment for each field of the encoding.
	Explain bool
}

const hexDigits = "0123456789abcdef"

// next decodes one line's worth of code. LLVM's tools give a leading lock prefix
// a line of its own, and so does this.
func next(decoder *decode.Decoder, code []byte, in *mc.Inst) (length int, err error) {
	layout, err := decoder.Decode(code, in)
	if err == nil && code[0] == 0xf0 {
		in.Reset(in.Set(), isa.LOCK_PREFIX)
		return 1, nil
	}
	return layout.Length, err
}

// AppendLine appends an instruction as llvm-mc prints it, with the comments that the options ask for.
func (o *Options) AppendLine(dst []byte, printer *syntax.Printer, in *mc.Inst, code []byte) []byte {
	start := len(dst)
	dst = printer.Append(append(dst, '\t'), in)
	if o.ShowEncoding {
		dst = append(startComment(dst, start), "encoding: ["...)
		for _, b := range code {
			dst = append(dst, '0', 'x', hexDigits[b>>4], hexDigits[b&15], ',')
		}
		dst[len(dst)-1] = ']'
	}
	return o.appendExplanation(append(o.appendTypes(dst, start, printer, in), '\n'), printer, in, code)
}

// startComment begins a comment in the usual column of the text that begins at start.
func startComment(dst []byte, start int) []byte {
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
	return append(dst, "# "...)
}

// appendTypes adds a comment such as "%xmm0: 4 x f32, read-write; (%rdi): 4 x f32, read, 16 bytes".
func (o *Options) appendTypes(dst []byte, start int, printer *syntax.Printer, in *mc.Inst) []byte {
	if !o.ShowTypes {
		return dst
	}
	bare := len(dst)
	dst = startComment(dst, start)
	empty := len(dst)
	var shown [mc.MaxOperands]bool
	for _, c := range []byte(o.Set.Syntax(in.Opcode(), o.Dialect)) {
		i := int(c) - mc.OperandMark
		if i < 0 || shown[i] || in.OperandDesc(i).Kind != mc.Register && in.OperandDesc(i).Kind != mc.Memory {
			continue
		}
		shown[i] = true
		dst = appendDescription(append(printer.AppendOperand(dst, in, i), ": "...), in, i)
		dst = append(dst, "; "...)
	}
	dst = appendImplicit(dst, "reads", o.Set, in.ImplicitUses(), o.Set.Implicit(in.Opcode()).Loaded)
	dst = appendImplicit(dst, "writes", o.Set, in.ImplicitDefs(), o.Set.Implicit(in.Opcode()).Stored)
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
