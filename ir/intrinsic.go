package ir

import (
	"strconv"
	"strings"
)

// Intrinsic names a function that the compiler itself provides.
//
// The readers bring older forms up to LLVM 22's: lifetime markers take only a pointer, and masked
// loads and stores give their alignment as an attribute of the pointer.
type Intrinsic uint16

// NumIntrinsics is a bound on intrinsics, for tables indexed by them.
const NumIntrinsics = len(intrinsics)

const intrinsicPrefix = "llvm."

// LookupIntrinsic returns the intrinsic that a function name stands for.
func LookupIntrinsic(name string) Intrinsic {
	rest, ok := strings.CutPrefix(name, intrinsicPrefix)
	if !ok {
		return NotIntrinsic
	}
	for id := IntrinsicOther + 1; int(id) < len(intrinsics); id++ {
		if suffix, ok := strings.CutPrefix(rest, intrinsics[id].name); ok && (suffix == "" || isTypeSuffix(suffix)) {
			return id
		}
	}
	return IntrinsicOther
}

// isTypeSuffix reports whether s starts with a dot and a mangled type.
func isTypeSuffix(s string) bool {
	for _, start := range [...]string{".i", ".f", ".p", ".v", ".a", ".bf", ".nxv", ".ppcf"} {
		if rest, ok := strings.CutPrefix(s, start); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return true
		}
	}
	return strings.HasPrefix(s, ".s_") || strings.HasPrefix(s, ".sl_")
}

// BaseName returns the name without type suffixes, such as "llvm.memcpy". It is empty for
// [NotIntrinsic] and [IntrinsicOther].
func (id Intrinsic) BaseName() string {
	if id <= IntrinsicOther {
		return ""
	}
	return intrinsicPrefix + intrinsics[id].name
}

// String returns the base name.
func (id Intrinsic) String() string { return id.BaseName() }

// IsConstrained reports whether id is one of llvm.experimental.constrained.*.
func (id Intrinsic) IsConstrained() bool { return id >= IntrinsicConstrainedFAdd }

// Name returns the full name for the given overloaded types, such as "llvm.ctpop.i32".
func (id Intrinsic) Name(overloads ...*Type) string {
	name := []byte(id.BaseName())
	for _, t := range overloads {
		name = appendMangled(append(name, '.'), t)
	}
	return string(name)
}

func appendMangled(out []byte, t *Type) []byte {
	prefix, number := "f", int64(t.bits)
	switch t.kind {
	case TypeInt:
		prefix = "i"
	case TypeBFloat:
		prefix = "bf"
	case TypePPCFP128:
		prefix = "ppcf"
	case TypePointer:
		prefix, number = "p", t.count
	case TypeVector:
		prefix, number = "v", t.count
	case TypeScalableVector:
		prefix, number = "nxv", t.count
	case TypeArray:
		prefix, number = "a", t.count
	case TypeStruct:
		if t.identified {
			return append(out, "s_"+t.name+"s"...)
		}
		out = append(out, "sl_"...)
		for _, f := range t.fields {
			out = appendMangled(out, f)
		}
		return append(out, 's')
	}
	out = strconv.AppendInt(append(out, prefix...), number, 10)
	if t.elem != nil {
		return appendMangled(out, t.elem)
	}
	return out
}

// BaseName returns an intrinsic's name without its type suffixes, and any other function's name as it is.
// For [IntrinsicOther] it drops whatever looks like a type, even where that is part of the name proper.
func (f *Function) BaseName() string {
	switch f.intrinsic {
	case NotIntrinsic:
		return f.Name()
	case IntrinsicOther:
		name := f.Name()
		for dot := strings.LastIndexByte(name, '.'); dot > 0 && isTypeSuffix(name[dot:]); dot = strings.LastIndexByte(name, '.') {
			name = name[:dot]
		}
		return name
	}
	return f.Name()[:len(intrinsicPrefix)+len(intrinsics[f.intrinsic].name)]
}
