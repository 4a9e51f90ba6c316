package goasm

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/round"
)

const wordSize = 8

// Write appends the assembly of all that has been placed.
func (p *Program) Write(w *bytes.Buffer) {
	for _, t := range p.texts {
		p.writeText(w, t)
	}
	if a := &p.constants; a.symbol != "" {
		fmt.Fprintf(w, "\nTEXT %s<>(SB), NOSPLIT|NOFRAME, $0\n", a.symbol)
		writeAlignment(w, a.align)
		all := make([]byte, round.Up(a.size, wordSize))
		for _, it := range a.items {
			copy(all[it.offset:], a.contents[it])
		}
		p.writeBytes(w, all)
	}
	p.pointers.write(w, "RODATA|NOPTR")
	p.writable.write(w, "NOPTR")
}

func writeAlignment(w *bytes.Buffer, align int64) {
	const usual = 16
	if align > usual {
		fmt.Fprintf(w, "\tPCALIGN $%d\n", align)
	}
}

func (p *Program) writeText(w *bytes.Buffer, t *Text) {
	const shortestOfAll = 4
	t.Reserve(0, shortestOfAll)
	fmt.Fprintf(w, "\n// %s\nTEXT %s, NOSPLIT|NOFRAME, $0\n", strconv.Quote(t.item.Name), t.item.Symbol())
	writeAlignment(w, t.align)
	codeEnd, end := t.item.piece.Size, int64(len(t.Bytes))
	for at := int64(0); at < end; {
		var size int64
		switch line, replaced := t.lines[at]; {
		case replaced && at >= codeEnd:
			fmt.Fprintf(w, "\t%s\n", line.text)
			size = line.size
		case replaced:
			fmt.Fprintf(w, "\t%-55s // %4x: %s\n", line.text, at, p.disassemble(t.Bytes[at:at+line.size]))
			size = line.size
		case at < codeEnd:
			length, text := p.Machine.Decode(t.Bytes[at:codeEnd])
			// Inline assembly may hold data, which must not hide the start of a line.
			for size = 1; size < int64(length) && t.lines[at+size].size == 0; size++ {
			}
			fmt.Fprintf(w, "\t%-55s // %4x: %s\n", p.Machine.Bytes(t.Bytes[at:at+size]), at, text)
		default:
			for size = 1; at+size < end && t.lines[at+size].size == 0; size++ {
			}
			p.writeBytes(w, t.Bytes[at:at+size])
		}
		at += size
	}
	fmt.Fprintf(w, "\t%-55s // not reached; it keeps the runtime from walking this frame\n", p.Machine.WriteStackPointer())
}

func (p *Program) disassemble(code []byte) string {
	var texts []string
	for len(code) > 0 {
		length, text := p.Machine.Decode(code)
		texts, code = append(texts, text), code[length:]
	}
	return strings.Join(texts, "; ")
}

func (p *Program) writeBytes(w *bytes.Buffer, data []byte) {
	for row := range slices.Chunk(data, 4*wordSize) {
		fmt.Fprintf(w, "\t%s\n", p.Machine.Bytes(row))
	}
}

func (a *area) write(w *bytes.Buffer, flags string) {
	if a.symbol == "" {
		return
	}
	for _, it := range a.items {
		fmt.Fprintf(w, "\n// %s\n", strconv.Quote(it.Name))
		content := a.contents[it]
		for at := int64(0); at < int64(len(content)); {
			size, place := int64(1), it.offset+at
			if address := a.addresses[place]; address != "" {
				fmt.Fprintf(w, "DATA %s<>+%d(SB)/8, $%s\n", a.symbol, place, address)
				at += wordSize
				continue
			}
			for ; size < 2*wordSize && at+size < int64(len(content)) && a.addresses[place+size] == ""; size++ {
			}
			if run := content[at : at+size]; slices.Max(run) != 0 {
				fmt.Fprintf(w, "DATA %s<>+%d(SB)/%d, $\"\\x%s\"\n", a.symbol, place, size, strings.ReplaceAll(fmt.Sprintf("% x", run), " ", `\x`))
			}
			at += size
		}
	}
	fmt.Fprintf(w, "GLOBL %s<>(SB), %s, $%d\n", a.symbol, flags, round.Up(a.size, uint64(a.align)))
}

// Directives spells data as numbers, by the directives that are given for 8, 4, 2 and 1 bytes. Any may be "".
func Directives(data []byte, names ...string) string {
	var list []string
	for i, name := range names {
		for size := wordSize >> i; name != "" && len(data) >= size; data = data[size:] {
			number := slices.Clone(data[:size])
			slices.Reverse(number)
			list = append(list, fmt.Sprintf("%s $0x%x", name, number))
		}
	}
	return strings.Join(list, "; ")
}
