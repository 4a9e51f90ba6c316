package gas

import (
	"bytes"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

const (
	bytesPerLine      = 16
	charactersPerLine = 96
)

// data writes a piece with the relocations that lie in it, and returns the rest.
func (a *writer) data(piece *object.Piece, relocs []object.Reloc) []object.Reloc {
	var done int64
	for ; len(relocs) > 0 && relocs[0].Offset < piece.Offset+piece.Size; relocs = relocs[1:] {
		at := relocs[0].Offset - piece.Offset
		a.bytes(piece.Data[done:at], at-done)
		a.field(&relocs[0])
		done = at + int64(relocs[0].Kind.Size())
	}
	a.bytes(piece.Data[done:], piece.Size-done)
	return relocs
}

func (a *writer) field(r *object.Reloc) {
	a.put([...]string{1: "\t.byte\t", 2: "\t.short\t", 4: "\t.long\t", 8: "\t.quad\t"}[r.Kind.Size()])
	if name := a.file.Symbols[r.Symbol].Name; r.Variant == mc.NoVariant {
		a.name(name)
	} else {
		a.operand(name).put("@").put(r.Variant.String())
	}
	addend := r.Addend
	switch minus := &a.file.Symbols[r.Minus]; {
	case r.Variant == mc.PLT:
		// The assembler takes such a field to be relative, and allows no subtraction in it.
		if r.Minus != 0 {
			addend += r.Offset - minus.Offset
		}
	case r.Minus != 0:
		a.put("-").name(minus.Name)
	case r.Kind.Relative():
		a.put("-.")
	}
	a.addend(addend).end()
}

// bytes writes data and then zeros, size bytes in all.
func (a *writer) bytes(data []byte, size int64) {
	data = bytes.TrimRight(data, "\x00")
	zeros := size - int64(len(data))
	for isText := looksLikeText(data); len(data) > 0; a.end() {
		if isText {
			line := data[:min(len(data), charactersPerLine)]
			if data = data[len(line):]; len(data) == 0 && zeros > 0 {
				a.put("\t.asciz\t")
				zeros--
			} else {
				a.put("\t.ascii\t")
			}
			a.quoted(line)
			continue
		}
		line := data[:min(len(data), bytesPerLine)]
		data = data[len(line):]
		separator := "\t.byte\t"
		for _, b := range line {
			a.put(separator).number(int64(b))
			separator = ","
		}
	}
	if zeros > 0 {
		a.put("\t.zero\t").number(zeros).end()
	}
}

func isPrintable(b byte) bool { return b >= ' ' && b <= '~' }

func looksLikeText(data []byte) bool {
	sample := data[:min(len(data), charactersPerLine)]
	odd := 0
	for _, b := range sample {
		if !isPrintable(b) && b != '\n' {
			odd++
		}
	}
	return 4*odd < len(sample)
}

func (a *writer) quoted(text []byte) *writer {
	a.put(`"`)
	for _, b := range text {
		switch {
		case b == '"' || b == '\\':
			a.text = append(a.text, '\\', b)
		case b == '\n':
			a.put(`\n`)
		case isPrintable(b):
			a.text = append(a.text, b)
		default:
			a.text = append(a.text, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		}
	}
	return a.put(`"`)
}
