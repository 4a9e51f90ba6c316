package debugschema

// Lookup returns a class and the code of its record, or nil.
func Lookup(name string) (class *Class, code int) {
	for code := range Classes {
		if name == Classes[code].Name && name != "" {
			return &Classes[code], code
		}
	}
	return nil, 0
}

// Find returns the form of a field and a position that is unique in its class, or -1 if there is no such field.
// Fields are nearly always written in order, so the search starts at the position hint.
func (c *Class) Find(name string, hint int) (position int, form Form) {
	for _, from := range [...]int{hint, 0} {
		for i := from; i < len(c.Fields) && name != ""; i++ {
			if c.Fields[i].Name == name {
				return i, c.Fields[i].Form &^ Always
			}
		}
	}
	for i, field := range c.TextOnly {
		if field.Name == name {
			return len(c.Fields) + i, field.Form
		}
	}
	return -1, 0
}

// Content is what a field holds in text and in memory, whatever its form in bitcode.
type Content uint8

// The kinds of content.
const (
	HoldsUnsigned Content = iota
	HoldsSigned
	HoldsBool
	HoldsString
	HoldsNode
	HoldsNumberOrNode
	HoldsList
	HoldsSymbol
)

// Holds returns the content of a field of this form.
func (f Form) Holds() Content {
	switch f {
	case Uint, Optional, FromOne, VirtualIndex:
		return HoldsUnsigned
	case Int, Enumerator:
		return HoldsSigned
	case Bool, Flag, UnlessTrue:
		return HoldsBool
	case String:
		return HoldsString
	case Node, Scope:
		return HoldsNode
	case Size, Bound, NodeBound, ExpressionBound:
		return HoldsNumberOrNode
	case Operands:
		return HoldsList
	}
	return HoldsSymbol
}

// Describe says what a field of this form holds, for a message.
func (f Form) Describe() string {
	return [...]string{
		HoldsUnsigned: "a number that is not negative", HoldsSigned: "a number", HoldsBool: "true or false", HoldsString: "a string",
		HoldsNode: "a node or null", HoldsNumberOrNode: "a number or a node", HoldsList: "a list in braces",
		HoldsSymbol: "a DWARF or debug-info constant",
	}[f.Holds()]
}
