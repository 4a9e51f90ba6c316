package spec

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
)

// checkSpellings reports each of an extension's instructions whose assembly already means another. Its text
// would otherwise assemble to the wrong bytes.
func checkSpellings(set *mc.Set, added []*tdgen.Instruction) {
	const skipped = mc.Pseudo | mc.CodeGenOnly | mc.DecodeOnly
	firstWord := func(op mc.Opcode, dialect mc.Dialect) string {
		text := set.Syntax(op, dialect)
		for i := range len(text) {
			if text[i] == ' ' || text[i] == '\t' {
				return text[:i]
			}
		}
		return text
	}
	reported := map[*tdgen.Instruction]bool{}
	for dialect := range mc.Dialect(2) {
		byMnemonic := map[string][]*tdgen.Instruction{}
		for _, in := range added {
			byMnemonic[firstWord(in.Opcode, dialect)] = append(byMnemonic[firstWord(in.Opcode, dialect)], in)
		}
		for op := mc.FirstTargetOpcode; int(op) < len(set.Descs); op++ {
			for _, in := range byMnemonic[firstWord(op, dialect)] {
				if other := set.Desc(op); op < in.Opcode && !reported[in] && !other.Is(skipped) && !in.Desc.Is(skipped) &&
					!areTwins(other, &in.Desc) && readAlike(set, op, in.Opcode, dialect) {
					reported[in] = true
					in.Errorf("has the same assembly as %s, so it could not be assembled", set.Name(op)).
						Notef("give it a mnemonic of its own, or add DecodeOnly if the two do the same")
				}
			}
		}
	}
}

// areTwins reports whether two forms are one opcode under VEX and under EVEX, which {evex} tells apart.
func areTwins(a, b *mc.Desc) bool {
	x, y := format.Encoding(a.Encoding), format.Encoding(b.Encoding)
	return x.Opcode() == y.Opcode() && x.Map() == y.Map() && x.Space() != y.Space() && x.Space() != format.Legacy && y.Space() != format.Legacy
}

// readAlike reports whether some text is both instructions. Immediates of different sizes are not alike, since
// the shorter is then the same instruction in fewer bytes.
func readAlike(set *mc.Set, a, b mc.Opcode, dialect mc.Dialect) bool {
	return slices.EqualFunc([]byte(set.Syntax(a, dialect)), []byte(set.Syntax(b, dialect)), func(c, d byte) bool {
		if c < mc.OperandMark || d < mc.OperandMark {
			return c == d
		}
		switch x, y := set.Operands(a)[c-mc.OperandMark], set.Operands(b)[d-mc.OperandMark]; {
		case x.Kind != y.Kind:
			return false
		case x.Kind == mc.Register:
			return slices.ContainsFunc(set.Members(x.Class), func(r mc.Reg) bool { return slices.Contains(set.Members(y.Class), r) })
		default:
			const att = 0 // which gives memory no size
			return x.Bytes == y.Bytes || x.Kind == mc.Memory && dialect == att
		}
	})
}
