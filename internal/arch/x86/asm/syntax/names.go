package syntax

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/mc"
)

var (
	conditions = [...]string{"o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"}

	floatPredicates = [...]string{
		"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord",
		"eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
		"eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
		"eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
	}
	intPredicates = [...]string{"eq", "lt", "le", "", "neq", "nlt", "nle"}
	xopPredicates = [...]string{"lt", "le", "gt", "ge", "eq", "neq", "false", "true"}
	roundingModes = [...]string{"{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"}
)

// Names returns, by value, the words for the immediates of an operand style.
// A value that is missing or has an empty word is written as a number.
// The caller must not change the slice.
func Names(style uint8) []string {
	switch style {
	case format.StyleCondition:
		return conditions[:]
	case format.StyleSSECompare:
		return floatPredicates[:8]
	case format.StyleAVXCompare:
		return floatPredicates[:]
	case format.StyleIntCompare:
		return intPredicates[:]
	case format.StyleXOPCompare:
		return xopPredicates[:]
	case format.StyleRounding:
		return roundingModes[:]
	}
	return nil
}

// SizeKeyword returns Intel syntax's word for memory of that many bytes, or "".
func SizeKeyword(bytes int) string {
	switch bytes {
	case 1:
		return "byte"
	case 2:
		return "word"
	case 4:
		return "dword"
	case 8:
		return "qword"
	case 10:
		return "tbyte"
	case 16:
		return "xmmword"
	case 32:
		return "ymmword"
	case 64:
		return "zmmword"
	}
	return ""
}

// Condition returns the code of a condition under any of its names, which are those of the jumps.
func Condition(set *mc.Set, name string) (int, bool) {
	for _, alias := range set.Aliases {
		if set.String(alias.From[0]) == "j"+name+"\t..." {
			name = strings.TrimSuffix(set.String(alias.To[0])[1:], "\t...")
		}
	}
	code := slices.Index(conditions[:], name)
	return code, code >= 0
}
