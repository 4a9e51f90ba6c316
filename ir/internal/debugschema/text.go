package debugschema

import (
	"github.com/lathe-ir/lathe/internal/support/di"
)

// Lookup returns a class and the code of its record, or nil.
func Lookup(name string) (class *Class, code di.Class) {
	for code := range Classes {
		if name == Classes[code].Name && name != "" {
			return &Classes[code], di.Class(code)
		}
	}
	return nil, 0
}

// Find returns a field, and a position that is unique in its class, or -1 if there is no such field.
// Fields are nearly always written in order, so the search starts at the position hint.
func (c *Class) Find(name string, hint int) (position int, field Field) {
	for _, from := range [...]int{hint, 0} {
		for i := from; i < len(c.Fields) && name != ""; i++ {
			if c.Fields[i].Key.String() == name {
				return i, c.Fields[i]
			}
		}
	}
	for i, field := range c.TextOnly {
		if field.Key.String() == name {
			return len(c.Fields) + i, field
		}
	}
	return -1, Field{}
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
