package ir

import (
	"fmt"
	"strings"
)

// matchesSignature reports whether a function type fits an intrinsic's signature, which is
// written "result:parameters" with one letter for each type.
//
//	v b c s w l m   void, i1, i8, i16, i32, i64, metadata
//	p n X ?         any pointer, scalar integer, vector, type
//	I F P V T       the main type, the same wherever it stands: integers, floats or pointers
//	                (each scalar or vector), a vector, or anything
//	J G Q B         integers, floats, pointers or i1 in the shape of the main type
//	E               the element of the main type
//	O R D           the structs {T, B}, {T, J} and {T, T}
//	#               before a parameter whose argument must be a constant
//	.               any further parameters
func matchesSignature(signature string, t *Type) bool {
	var buffer [8]byte
	letters := buffer[:0]
	for i := 2; i < len(signature); i++ {
		if c := signature[i]; c != '#' && c != '.' {
			letters = append(letters, c)
		}
	}
	if len(t.fields) < len(letters) || !strings.HasSuffix(signature, ".") && (t.variadic || len(t.fields) > len(letters)) {
		return false
	}
	main := t.elem
	for i := len(letters) - 1; i >= 0; i-- {
		if strings.IndexByte(mainLetters, letters[i]) >= 0 {
			main = t.fields[i]
		}
	}
	for i, letter := range letters {
		if !matchesLetter(letter, t.fields[i], main) {
			return false
		}
	}
	return matchesLetter(signature[0], t.elem, main)
}

// fixedType returns the one type that a letter stands for, or nil if it allows several.
func fixedType(letter byte) *Type {
	return [...]*Type{nil, Void, I1, I8, I16, I32, I64, MetadataType}[strings.IndexByte("vbcswlm", letter)+1]
}

func matchesLetter(letter byte, t, main *Type) bool {
	if fixed := fixedType(letter); fixed != nil {
		return t == fixed
	}
	if i := strings.IndexByte("ORD", letter); i >= 0 {
		return t.IsStruct() && t.Len() == 2 && t.fields[0] == main && matchesLetter("BJT"[i], t.fields[1], main)
	}
	if strings.IndexByte(mainLetters, letter) >= 0 && t != main || strings.IndexByte("JGQB", letter) >= 0 && !sameShape(t, main) {
		return false
	}
	switch letter {
	case 'p':
		return t.IsPointer()
	case 'n':
		return t.IsInt()
	case 'V', 'X':
		return t.IsVector()
	case 'I', 'J':
		return t.Scalar().IsInt()
	case 'F', 'G':
		return t.Scalar().IsFloat()
	case 'P', 'Q':
		return t.Scalar().IsPointer()
	case 'B':
		return t.Scalar() == I1
	case 'E':
		return main.IsVector() && t == main.elem
	}
	return t.isValueType()
}

// checkIntrinsicType checks a function's type against its intrinsic's signature, if it has one.
// Only calls ask for it: LLVM's upgrade of old IR leaves unused declarations of the wrong type.
func (f *Function) checkIntrinsicType() error {
	if f.intrinsic <= IntrinsicOther {
		return nil
	}
	t := f.ValueType
	if !matchesSignature(intrinsics[f.intrinsic].signature, t) {
		return fmt.Errorf("the intrinsic %s cannot have the type %s", f.intrinsic, t)
	}
	if f.intrinsic == IntrinsicBswap && t.elem.Scalar().bits%16 != 0 {
		return fmt.Errorf("llvm.bswap needs an even number of bytes, which %s does not have", t.elem)
	}
	return nil
}

// checkImmediates checks that a call to an intrinsic has constants where it must.
func (inst *Instruction) checkImmediates(id Intrinsic) error {
	signature := intrinsics[id].signature
	for i, arg := 2, 0; i < len(signature); i, arg = i+1, arg+1 {
		if signature[i] != '#' {
			continue
		}
		i++
		if kind := inst.Arg(arg).kind; kind != KindInt && kind != KindFloat {
			return fmt.Errorf("argument %d of %s must be a constant", arg+1, id)
		}
	}
	return nil
}

// checkCall checks that the constraints give one operand for each result, argument and indirect target of a call.
func (asm *InlineAsm) checkCall(call *Instruction) error {
	t := asm.Signature
	if t != call.aux || t.variadic {
		return fmt.Errorf("inline assembly of type %s cannot be called as %s", t, call.aux)
	}
	var outputs, inputs, labels int
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		switch {
		case asm.Constraints == "" || strings.HasPrefix(constraint, "~"):
		case strings.HasPrefix(constraint, "!"):
			labels++
		case strings.HasPrefix(constraint, "=") && !strings.HasPrefix(constraint, "=*"):
			outputs++
		default:
			inputs++
		}
	}
	results, targets := 1, 0
	if t.elem == Void || t.elem.IsStruct() {
		results = t.elem.Len()
	}
	if call.op == OpCallBr {
		targets = call.NumSuccessors() - 1
	}
	if outputs != results || outputs < 2 && t.elem.IsStruct() || inputs != len(t.fields) || labels != targets {
		return fmt.Errorf("the constraints %q give %d outputs, %d inputs and %d labels, which do not fit %s with %d indirect targets",
			asm.Constraints, outputs, inputs, labels, t, targets)
	}
	return nil
}
