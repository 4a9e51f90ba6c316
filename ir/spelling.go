package ir

import "strconv"

// QuoteName returns a name as it is written after its sigil: in quotes, unless it is a plain identifier.
func QuoteName(name string) string { return string(appendName(nil, name)) }

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '.' || c == '_' || c == '-' || c == '$'
}

func appendName(out []byte, name string) []byte {
	plain := name != "" && (name[0] < '0' || name[0] > '9')
	for i := 0; plain && i < len(name); i++ {
		plain = isNameByte(name[i]) && name[i] != '$'
	}
	if plain {
		return append(out, name...)
	}
	return appendQuoted(out, name)
}

const hexDigits = "0123456789ABCDEF"

func appendQuoted[T string | []byte](out []byte, text T) []byte {
	out = append(out, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\\':
			out = append(out, `\\`...)
		case c < ' ' || c > '~' || c == '"':
			out = append(out, '\\', hexDigits[c>>4], hexDigits[c&15])
		default:
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// String returns the type as it is written. A named struct is given by its name.
func (t *Type) String() string { return string(appendType(nil, t, nil)) }

// appendType writes a type. Named structs are spelled by named, if it is not nil.
func appendType(out []byte, t *Type, named func(*Type) string) []byte {
	switch {
	case t == nil:
		return append(out, "<no type>"...)
	case t.identified && named != nil:
		return append(out, named(t)...)
	case t.identified:
		return appendName(append(out, '%'), t.name)
	}
	switch t.kind {
	case TypeInt:
		return strconv.AppendInt(append(out, 'i'), int64(t.bits), 10)
	case TypePointer:
		return appendAddrSpace(append(out, "ptr"...), int(t.count))
	case TypeArray:
		return append(appendSequence(append(out, '['), t, named), ']')
	case TypeVector:
		return append(appendSequence(append(out, '<'), t, named), '>')
	case TypeScalableVector:
		return append(appendSequence(append(out, "<vscale x "...), t, named), '>')
	case TypeStruct:
		return appendStructBody(out, t, named)
	case TypeFunction:
		out = appendTypes(append(appendType(out, t.elem, named), " ("...), t.fields, named)
		return append(appendEllipsis(out, t), ')')
	case TypeTarget:
		out = appendQuoted(append(out, "target("...), t.name)
		for _, param := range t.fields {
			out = appendType(append(out, ", "...), param, named)
		}
		for _, param := range t.ints {
			out = strconv.AppendUint(append(out, ", "...), uint64(param), 10)
		}
		return append(out, ')')
	}
	return append(out, primitiveNames[t.kind]...)
}

var primitiveNames = [...]string{
	TypeVoid: "void", TypeHalf: "half", TypeBFloat: "bfloat", TypeFloat: "float", TypeDouble: "double",
	TypeX86FP80: "x86_fp80", TypeFP128: "fp128", TypePPCFP128: "ppc_fp128",
	TypeLabel: "label", TypeMetadata: "metadata", TypeToken: "token", TypeX86AMX: "x86_amx",
}

func appendAddrSpace(out []byte, space int) []byte {
	if space == 0 {
		return out
	}
	return append(strconv.AppendInt(append(out, " addrspace("...), int64(space), 10), ')')
}

func appendEllipsis(out []byte, signature *Type) []byte {
	switch {
	case !signature.variadic:
		return out
	case len(signature.fields) > 0:
		return append(out, ", ..."...)
	}
	return append(out, "..."...)
}

func appendSequence(out []byte, t *Type, named func(*Type) string) []byte {
	return appendType(append(strconv.AppendInt(out, t.count, 10), " x "...), t.elem, named)
}

func appendTypes(out []byte, types []*Type, named func(*Type) string) []byte {
	for i, t := range types {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendType(out, t, named)
	}
	return out
}

func appendStructBody(out []byte, t *Type, named func(*Type) string) []byte {
	if t.opaque {
		return append(out, "opaque"...)
	}
	if t.packed {
		out = append(out, '<')
	}
	if len(t.fields) == 0 {
		out = append(out, "{}"...)
	} else {
		out = append(appendTypes(append(out, "{ "...), t.fields, named), " }"...)
	}
	if t.packed {
		out = append(out, '>')
	}
	return out
}
