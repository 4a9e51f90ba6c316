package ir

// An Attr is an [Attribute], or an [AttrKind] that takes no argument.
type Attr interface{ attribute() Attribute }

func (a Attribute) attribute() Attribute { return a }
func (k AttrKind) attribute() Attribute  { return Attribute{Kind: k} }

// StringAttr returns the attribute "key"="value".
func StringAttr(key, value string) Attribute {
	return Attribute{Kind: AttrString, Key: key, Value: value}
}

// IntAttr returns an attribute such as align 8.
func IntAttr(kind AttrKind, n uint64) Attribute { return Attribute{Kind: kind, Int: n} }

// TypeAttr returns an attribute such as byval(t).
func TypeAttr(kind AttrKind, t *Type) Attribute { return Attribute{Kind: kind, Type: t} }

func (s *AttributeSet) add(attrs []Attr) *AttributeSet {
	list := make([]Attribute, len(attrs))
	for i, a := range attrs {
		list[i] = a.attribute()
	}
	return s.With(list...)
}

func (l *AttributeList) addFn(attrs []Attr) *AttributeList { return l.WithFn(l.Fn().add(attrs)) }

func (l *AttributeList) addReturn(attrs []Attr) *AttributeList {
	return l.WithReturn(l.Return().add(attrs))
}

func (l *AttributeList) addParam(i int, attrs []Attr) *AttributeList {
	return l.WithParam(i, l.Param(i).add(attrs))
}

// AddAttr adds attributes to the function as a whole, as in f.AddAttr(ir.AttrNoUnwind).
func (f *Function) AddAttr(attrs ...Attr) { f.Attributes = f.Attributes.addFn(attrs) }

// AddReturnAttr adds attributes to the function's result.
func (f *Function) AddReturnAttr(attrs ...Attr) { f.Attributes = f.Attributes.addReturn(attrs) }

// AddParamAttr adds attributes to parameter i.
func (f *Function) AddParamAttr(i int, attrs ...Attr) { f.Attributes = f.Attributes.addParam(i, attrs) }

// AddAttr adds attributes to a call as a whole.
func (inst *Instruction) AddAttr(attrs ...Attr) { inst.attrs = inst.attrs.addFn(attrs) }

// AddReturnAttr adds attributes to a call's result.
func (inst *Instruction) AddReturnAttr(attrs ...Attr) { inst.attrs = inst.attrs.addReturn(attrs) }

// AddParamAttr adds attributes to a call's argument i.
func (inst *Instruction) AddParamAttr(i int, attrs ...Attr) {
	inst.attrs = inst.attrs.addParam(i, attrs)
}
