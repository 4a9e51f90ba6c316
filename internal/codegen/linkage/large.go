package linkage

import (
	"math"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// MediumLimit returns Policy.LargeFrom for a module in the medium code model.
func MediumLimit(m *ir.Module) int64 {
	threshold, stated := m.Flag("Large Data Threshold").IntValue()
	if !stated {
		threshold = 1 << 16
	}
	return int64(min(uint64(threshold), math.MaxInt64-1)) + 1
}

// IsLarge reports whether g may lie more than 2 GB from the code. Its address then comes from the GOT.
func (p *Policy) IsLarge(g *ir.Global) bool {
	if g.Kind() == ir.KindAlias {
		for base := range g.Operand(0).Globals() {
			if base.Kind() == ir.KindAlias || p.IsLarge(base) { // the GOT is right for any address
				return true
			}
		}
	}
	v := g.AsVariable()
	switch {
	case v == nil || v.IsThreadLocal():
		return false
	case v.CodeModel == "small" || v.CodeModel == "large":
		return v.CodeModel == "large"
	case v.Section != "":
		return p.LargeByName != nil && p.LargeByName.Section(v.Section)
	case p.LargeFrom == 0:
		return false
	case !v.ValueType.IsSized() || v.IsDeclaration() && p.LargeByName != nil && p.LargeByName.Symbol(v.Name()):
		return true
	}
	size := v.Module().Layout.AllocSize(v.ValueType)
	return size == 0 || size >= p.LargeFrom
}

// LargeNames tells which names a target's linkers may place far from the code.
type LargeNames interface {
	// Section reports whether a section of that name holds large data.
	Section(name string) bool
	// Symbol reports whether the linker defines a symbol of that name, at an address that may be among the large data.
	Symbol(name string) bool
}

// InFamily reports whether a section has the family's name, alone or with a suffix.
func InFamily(section, family string) bool {
	rest, ok := strings.CutPrefix(section, family)
	return ok && (rest == "" || rest[0] == '.')
}
