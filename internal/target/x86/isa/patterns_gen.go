// Code generated from the TableGen description. DO NOT EDIT.

package isa

import "github.com/lathe-ir/lathe/internal/pattern"

// Patterns holds the built-in selection patterns. It must not be changed.
var Patterns = pattern.Table{
	NameText: "",

	Names: []pattern.Span{},

	Roots: []pattern.Span{},

	Groups: []pattern.Group{},

	Patterns: []pattern.Pattern{},

	Nodes: []pattern.Node{},

	Steps: []pattern.Step{},

	Args: []pattern.Arg{},
}
