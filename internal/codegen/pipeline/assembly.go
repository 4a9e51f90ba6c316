package pipeline

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/gas"
	"github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// declarations returns the symbols of module-level assembly that does nothing but declare them, as
// libstdc++'s headers do. Anything more takes the assembler.
func declarations(m *ir.Module) (symbols []object.Symbol, ok bool) {
	for line := range strings.Lines(m.Asm) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case len(words) == 2 && words[0] == ".globl" && m.Lookup(words[1]) == nil && string(object.AppendName(nil, words[1])) == words[1]:
			symbols = append(symbols, object.Symbol{Name: strings.Clone(words[1]), Binding: object.Global, Kept: true})
		default:
			return nil, false
		}
	}
	return symbols, true
}

// assemble turns the text of a module into its object. A fault is put at the statement of the IR that it came from.
func (c *compilation) assemble(m *ir.Module, file *object.File) (*object.File, error) {
	var written strings.Builder
	if err := gas.Write(&written, file); err != nil {
		return nil, err
	}
	text := written.String()
	file, fault := c.target.NewAssembler(&c.Module).Assemble(text)
	if fault == nil {
		return file, nil
	}
	pos, place, before := ir.NoPos, "the module's assembly", text[:min(len(text), fault.Offset)]
	if start := strings.LastIndex(before, emit.AsmStart+" "); start > strings.LastIndex(before, emit.AsmEnd) {
		digits, _, _ := strings.Cut(before[start+len(emit.AsmStart)+1:], "\n")
		number, _ := strconv.ParseUint(digits, 10, 32)
		pos, place = ir.Pos(number), "inline assembly"
	}
	err := m.Errorf(pos, "in %s: %s", place, fault.Message)
	err.Note = "its line reads: " + strings.TrimSpace(fault.In("", text).Source)
	return nil, err
}
