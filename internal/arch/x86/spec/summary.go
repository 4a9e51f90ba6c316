package spec

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
)

// WriteSummary lists what an extension adds to the built-in set.
func WriteSummary(w io.Writer, builtin *mc.Set, d *tdgen.Description) error {
	set, table := d.Set, tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, file := range d.Files {
		class := set.Class(file.Class)
		fmt.Fprintf(table, "%s: %d registers of %d bits, spilled by %s and %s\n", set.ClassName(file.Class),
			class.Order.Len(), 8*int(class.Bytes), set.Name(file.Store), set.Name(file.Load))
	}
	selected := map[mc.Opcode]bool{}
	for _, p := range d.Patterns {
		for _, step := range p.Steps {
			selected[step.Opcode] = true
		}
	}
	for op := mc.Opcode(len(builtin.Descs)); int(op) < len(set.Descs); op++ {
		use := "no pattern"
		if selected[op] {
			use = "selected by pattern"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", set.Name(op), mnemonic(set.Syntax(op, 0)), spellOpcode(set.Desc(op)), use)
	}
	return table.Flush()
}

// spellOpcode writes an opcode much as the processors' manuals do: "VEX 66 0F 3A E1".
func spellOpcode(d *mc.Desc) string {
	if d.Is(mc.Pseudo) {
		return "pseudo"
	}
	e := format.Encoding(d.Encoding)
	var words []string
	if e.Space() != format.Legacy {
		words = append(words, e.Space().String())
	}
	if e.Prefix() != format.NoPrefix {
		words = append(words, fmt.Sprintf("%02X", e.Prefix().Byte()))
	}
	if e.Map() != 0 {
		words = append(words, e.MapName())
	}
	return strings.Join(append(words, fmt.Sprintf("%02X", e.Opcode())), " ")
}
