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
func (p Policy) IsLarge(g *ir.Global) bool {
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
		return InFamily(v.Section, ".lbss") || InFamily(v.Section, ".ldata") || InFamily(v.Section, ".lrodata")
	case p.LargeFrom == 0:
		return false
	case !v.ValueType.IsSized() || v.IsDeclaration() && definedByLinker(v.Name()):
		return true
	}
	size := v.Module().Layout.AllocSize(v.ValueType)
	return size == 0 || size >= p.LargeFrom
}

func definedByLinker(name string) bool {
	return name == "__ehdr_start" || strings.HasPrefix(name, "__start_") || strings.HasPrefix(name, "__stop_")
}

// InFamily reports whether a section has the family's name, alone or with a suffix.
func InFamily(section, family string) bool {
	rest, ok := strings.CutPrefix(section, family)
	return ok && (rest == "" || rest[0] == '.')
}
