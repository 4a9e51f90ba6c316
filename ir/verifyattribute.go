package ir

import "fmt"

// attrNeeds is what an attribute requires of the value that it is on.
type attrNeeds uint8

const (
	needsValue attrNeeds = 1 << iota
	needsPointers
	needsScalarPointer
	needsInts
	needsFloats
	needsLook // its own argument must be checked
)

func (k AttrKind) needs() attrNeeds {
	switch k {
	case AttrByVal, AttrByRef, AttrSRet, AttrInAlloca:
		return needsScalarPointer | needsLook
	case AttrNoAlias, AttrReadNone, AttrReadOnly, AttrWriteOnly, AttrNest, AttrSwiftError, AttrElementType, AttrAllocPtr,
		AttrWritable, AttrDeadOnUnwind, AttrDeadOnReturn, AttrInitializes, AttrDereferenceable, AttrDereferenceableOrNull:
		return needsScalarPointer
	case AttrAlign, AttrNonNull, AttrCaptures:
		return needsPointers
	case AttrSExt, AttrZExt, AttrAllocAlign:
		return needsInts
	case AttrRange:
		return needsInts | needsLook
	case AttrNoFPClass:
		return needsFloats
	case AttrNoUndef:
		return needsValue
	}
	return 0
}

// meets returns the needs that a value of type t satisfies.
func (t *Type) meets() attrNeeds {
	switch scalar := t.Scalar(); {
	case t.IsPointer():
		return needsValue | needsPointers | needsScalarPointer
	case scalar.IsPointer():
		return needsValue | needsPointers
	case scalar.IsInt():
		return needsValue | needsInts
	case holdsFloats(t):
		return needsValue | needsFloats
	case t != Void:
		return needsValue
	}
	return 0
}

// check checks that the attributes suit a function or call with the given result and n parameters.
func (l *AttributeList) check(result *Type, n int, param func(int) *Type) error {
	if l == nil {
		return nil
	}
	if len(l.params) > n {
		return fmt.Errorf("there are attributes for parameter %d, but only %d parameters", len(l.params), n)
	}
	for i, set := range l.params {
		if err := set.check(onParam, param(i)); err != nil {
			return err
		}
	}
	if err := l.result.check(onResult, result); err != nil {
		return err
	}
	return l.fn.check(onFunction, Void)
}

func (s *AttributeSet) check(place attrPlaces, t *Type) error {
	if s == nil || s.misplaced&place == 0 && s.needs&^t.meets() == 0 {
		return nil
	}
	for _, a := range s.list {
		switch {
		case a.Kind.places()&place == 0:
			where := [...]string{onFunction: "function", onParam: "parameter", onResult: "result"}[place]
			return fmt.Errorf("the attribute '%s' cannot be on a %s", a.Kind, where)
		case a.Kind.needs()&^(t.meets()|needsLook) != 0:
			return fmt.Errorf("the attribute '%s' cannot be on a value of type %s", a.Kind, t)
		case a.Kind == AttrRange && (len(a.Bounds) != 2 || a.Bounds[0].typ != t.Scalar()):
			return fmt.Errorf("the range must have the type of its value, %s", t.Scalar())
		case a.Kind != AttrRange && a.Kind.needs()&needsLook != 0 && (a.Type == nil || !a.Type.IsSized()):
			return fmt.Errorf("the attribute '%s' needs a type with a size", a.Kind)
		}
	}
	return require(!s.Has(AttrSExt) || !s.Has(AttrZExt), "a value cannot be both signext and zeroext")
}
