package object

import (
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
)

// Names holds the symbol of each of a module's globals, by index.
type Names []string

// AppendRef appends the assembly spelling of ref's symbol, as seen from f, with no variant or addend.
func (n Names) AppendRef(dst []byte, f *Function, ref mir.Ref) []byte {
	switch ref.Kind {
	case mir.RefGlobal:
		return AppendOperand(dst, n[ref.Index])
	case mir.RefExternal:
		return AppendOperand(dst, f.Externals[ref.Index])
	case mir.RefConstant:
		return AppendConstantLabel(dst, f.Index, ref.Index)
	case mir.RefJumpTable:
		return AppendTableLabel(dst, f.Index, ref.Index)
	case mir.RefBlock:
		return AppendBlockLabel(dst, f.Index, ref.Index)
	}
	return AppendAddressLabel(dst, ref.Index, ref.Label)
}

// AppendName appends a symbol's name, in quotes unless GNU as would take it as it is.
func AppendName(dst []byte, name string) []byte {
	if isPlain(name) {
		return append(dst, name...)
	}
	dst = append(dst, '"')
	for i := range len(name) {
		if name[i] == '"' || name[i] == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, name[i])
	}
	return append(dst, '"')
}

// NeedsStandIn reports whether GNU as would misread a name in an instruction, even in quotes.
func NeedsStandIn(name string) bool {
	return !isPlain(name) && (strings.ContainsAny(name, `@,;"\`) || strings.HasPrefix(name, "%"))
}

// AppendOperand appends a name as an operand must spell it: by a stand-in, if it needs one. The writer
// of the text declares those.
func AppendOperand(dst []byte, name string) []byte {
	if NeedsStandIn(name) {
		return hex.AppendEncode(append(dst, ".LN"...), []byte(name))
	}
	return AppendName(dst, name)
}

func isPlain(name string) bool {
	for i := range len(name) {
		c := name[i]
		starts := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.'
		follows := c >= '0' && c <= '9' || c == '$'
		if !starts && (i == 0 || !follows) {
			return false
		}
	}
	return name != "" && name != "."
}

// PrivateName returns the symbol of a private global. It never equals one of the labels below, which
// start with other capitals.
func PrivateName(name string) string {
	if name[0] >= 'A' && name[0] <= 'Z' {
		return ".LP" + name
	}
	return ".L" + name
}

// AppendBlockLabel appends the label of a place in a function's text. The numbers are the emitter's own.
func AppendBlockLabel(dst []byte, function, number int32) []byte {
	return appendLabel(dst, ".LBB", function, number)
}

// AppendAddressLabel appends the name of an address-taken label, which the function's text defines.
func AppendAddressLabel(dst []byte, function, number int32) []byte {
	return appendLabel(dst, ".LA", function, number)
}

// AppendConstantLabel appends the label of an entry in a function's constant pool.
func AppendConstantLabel(dst []byte, function, index int32) []byte {
	return appendLabel(dst, ".LCPI", function, index)
}

// AppendTableLabel appends the label of a function's jump table.
func AppendTableLabel(dst []byte, function, index int32) []byte {
	return appendLabel(dst, ".LJTI", function, index)
}

func appendLabel(dst []byte, prefix string, function, number int32) []byte {
	dst = strconv.AppendInt(append(dst, prefix...), int64(function), 10)
	return strconv.AppendInt(append(dst, '_'), int64(number), 10)
}
