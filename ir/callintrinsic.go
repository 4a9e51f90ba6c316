package ir

import (
	"fmt"
	"strings"
)

// Intrinsic calls an intrinsic, which it declares if need be, and works out the result's type from the arguments.
// A few, such as llvm.lround, have a result that the arguments do not decide: use [Builder.IntrinsicTo] for those.
func (b *Builder) Intrinsic(id Intrinsic, args ...*Value) *Value {
	return b.IntrinsicTo(nil, id, args...)
}

// IntrinsicTo is [Builder.Intrinsic] with the result's type given.
func (b *Builder) IntrinsicTo(result *Type, id Intrinsic, args ...*Value) *Value {
	if id <= IntrinsicOther || int(id) >= NumIntrinsics {
		b.fail(fmt.Errorf("there is no intrinsic number %d; declare a target's intrinsic by its name", id))
		return b.Call(nil, args...)
	}
	params := typesOf(args)
	if result == nil {
		if result = id.resultType(params); result == nil {
			b.fail(fmt.Errorf("these arguments do not decide the type that %s returns; give it to IntrinsicTo", id))
			return b.Call(nil, args...)
		}
	}
	return b.CallIntrinsic(id, id.overloads(result, params), result, args...)
}

// CallIntrinsic is [Builder.IntrinsicTo] with the types in the name given too: for llvm.ctpop.i32, just [I32].
func (b *Builder) CallIntrinsic(id Intrinsic, overloads []*Type, result *Type, args ...*Value) *Value {
	return b.Call(NewFunction(id.Name(overloads...), FunctionType(orVoid(result), typesOf(args)...)), args...)
}

func typesOf(values []*Value) []*Type {
	types := make([]*Type, len(values))
	for i, v := range values {
		if types[i] = Ptr; v != nil { // the check of the call explains a nil
			types[i] = v.typ
		}
	}
	return types
}

// mainLetters stand for the main type in a signature. See matchesSignature.
const mainLetters = "IFPVT"

// paramLetters returns one letter for each of the fixed parameters.
func (id Intrinsic) paramLetters() string {
	return strings.TrimSuffix(strings.ReplaceAll(intrinsics[id].signature[2:], "#", ""), ".")
}

// resultType returns nil if the parameters do not decide it.
func (id Intrinsic) resultType(params []*Type) *Type {
	letter := intrinsics[id].signature[0]
	if t := fixedType(letter); t != nil {
		return t
	} else if letter == 'p' {
		return Ptr
	}
	at := strings.IndexAny(id.paramLetters(), mainLetters)
	if at < 0 || at >= len(params) {
		return nil
	}
	switch main := params[at]; letter {
	case 'I', 'F', 'P', 'V', 'T':
		return main
	case 'E':
		return main.Scalar()
	case 'B':
		return main.WithScalar(I1)
	case 'O':
		return StructType(main, main.WithScalar(I1))
	case 'R':
		return StructType(main, main.WithScalar(I32))
	case 'D':
		return StructType(main, main)
	}
	return nil
}

// overloads returns the types that LLVM puts in the intrinsic's name: each that the signature leaves open, once.
func (id Intrinsic) overloads(result *Type, params []*Type) (named []*Type) {
	letters, types := intrinsics[id].signature[:1]+id.paramLetters(), append([]*Type{result}, params...)
	hasMain := false
	for i := range min(len(letters), len(types)) {
		switch letter, t := letters[i], types[i]; {
		case id.omitsFromName(i, letter):
		case strings.IndexByte("ORD", letter) >= 0 && t.IsStruct() && t.Len() == 2:
			if named, hasMain = append(named, t.fields[0]), true; letter == 'R' {
				named = append(named, t.fields[1])
			}
		case strings.IndexByte(mainLetters, letter) >= 0 && !hasMain:
			named, hasMain = append(named, t), true
		case strings.IndexByte("pnX?JGQ", letter) >= 0:
			named = append(named, t)
		}
	}
	return named
}

// omitsFromName lists the exceptions: types that our signature leaves open, and LLVM's fixes. The result has position 0.
func (id Intrinsic) omitsFromName(position int, letter byte) bool {
	switch name := intrinsics[id].name; name {
	case "clear_cache", "stackprotector", "stackguard", "returnaddress", "type.test", "public.type.test", "load.relative",
		"init.trampoline", "adjust.trampoline", "masked.expandload", "masked.compressstore":
		return letter == 'p'
	case "invariant.start", "vector.deinterleave2":
		return position == 0
	case "invariant.end":
		return position == 1
	case "vector.interleave2":
		return position > 0
	case "va_copy", "get.active.lane.mask":
		return position == 2
	case "experimental.constrained.powi":
		return letter == 'n'
	case "expect.with.probability":
		return letter == '?'
	default:
		return strings.HasPrefix(name, "eh.") && name != "eh.typeid.for"
	}
}
