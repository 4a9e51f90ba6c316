package ir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir/internal/debugschema"
)

// Check reports whether a specialised node has a class that LLVM knows, and whether its fields are that class's: none
// unknown, repeated, missing or of the wrong kind. It does not look into other nodes. The error has no position.
func (md *Metadata) Check() error {
	if md.Kind() != MetadataSpecialized {
		return nil
	}
	return checkFields(md.Class(), md.Fields())
}

func checkFields(name string, fields []Field) error {
	class, code := debugschema.Lookup(name)
	switch {
	case class == nil:
		return fmt.Errorf("unknown kind of metadata node !%s", name)
	case code == di.ClassExpression:
		return require(!slices.ContainsFunc(fields, func(f Field) bool { return f.Name != "" || !f.fits(debugschema.Symbol) }),
			"a DIExpression holds only DWARF operations and unsigned numbers")
	}
	var seen uint64
	for i, at := 0, -1; i < len(fields); i++ {
		field := &fields[i]
		var known debugschema.Field
		if at, known = class.Find(field.Name, at+1); at < 0 {
			return unknownField(class, field.Name)
		} else if seen>>at&1 != 0 {
			return fmt.Errorf("the field '%s' of a %s is given twice", field.Name, name)
		} else if form := known.Form &^ debugschema.Always; !field.fits(form) {
			return fmt.Errorf("the field '%s' of a %s must be %s", field.Name, name, form.Describe())
		}
		seen |= 1 << at
	}
	for _, key := range class.Needs {
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Name == key.String() }) {
			return fmt.Errorf("a %s needs the field '%s'", name, key)
		}
	}
	return nil
}

func unknownField(class *debugschema.Class, name string) error {
	for _, field := range class.Fields {
		if name != "" && strings.EqualFold(field.Key.String(), name) {
			return fmt.Errorf("a %s has no field '%s'; it is spelled '%s'", class.Name, name, field.Key)
		}
	}
	return fmt.Errorf("a %s has no field '%s'", class.Name, name)
}

func (f *Field) fits(form debugschema.Form) bool {
	unsigned := f.Kind == FieldUint || f.Kind == FieldInt && int64(f.Int) >= 0
	node := f.Kind == FieldMetadata && f.Int == 0 && f.Text == "" // the zero kind, which a number or string may have by mistake
	switch form.Holds() {
	case debugschema.HoldsUnsigned:
		return unsigned
	case debugschema.HoldsSigned:
		return f.Kind == FieldUint || f.Kind == FieldInt || f.Kind == FieldSymbol
	case debugschema.HoldsBool:
		return f.Kind == FieldBool
	case debugschema.HoldsString:
		return f.Kind == FieldString
	case debugschema.HoldsNode:
		return node
	case debugschema.HoldsNumberOrNode:
		return node || f.Kind == FieldUint || f.Kind == FieldInt
	case debugschema.HoldsList:
		return f.Kind == FieldList
	}
	return unsigned || f.Kind == FieldSymbol
}

func isLocalScope(node *Metadata) bool {
	class := node.debugClass()
	return class == di.ClassSubprogram || class == di.ClassLexicalBlock || class == di.ClassLexicalBlockFile
}

func isDebugType(node *Metadata) bool { return strings.HasSuffix(node.Class(), "Type") }

// checkReferences checks the classes of the nodes that a node's fields name. It reads those nodes.
func (md *Metadata) checkReferences() error {
	for _, field := range md.record() {
		if want := md.wantedInstead(field.Name(), field.Node()); want != "" && field.Kind == di.HoldsNode {
			return fmt.Errorf("the %s of a %s must be %s", field.Name(), md.Class(), want)
		}
	}
	return nil
}

// wantedInstead says what a field should name in place of node, or returns "" if node will do.
func (md *Metadata) wantedInstead(field string, node *Metadata) string {
	unless := func(ok bool, want string) string {
		if ok {
			return ""
		}
		return want
	}
	if field == "scope" {
		switch md.Class() {
		case "DILocation", "DILocalVariable", "DILexicalBlock", "DILexicalBlockFile", "DILabel":
			return unless(isLocalScope(node), "a subprogram or lexical block")
		}
	}
	if node == nil {
		return ""
	}
	switch field {
	case "scope":
		return unless(node.Class() != "" && node.Class() != "DILocation", "a scope")
	case "file":
		return unless(node.Class() == "DIFile", "a DIFile")
	case "inlinedAt":
		return unless(node.Class() == "DILocation", "a DILocation")
	case "unit":
		return unless(node.Class() == "DICompileUnit", "a DICompileUnit")
	case "var":
		return unless(node.Class() == "DIGlobalVariable", "a DIGlobalVariable")
	case "expr":
		return unless(node.Class() == "DIExpression", "a DIExpression")
	case "type", "baseType", "containingType", "vtableHolder":
		if md.Class() == "DISubprogram" && field == "type" {
			return unless(node.Class() == "DISubroutineType", "a DISubroutineType")
		}
		return unless(isDebugType(node), "a type")
	case "types", "elements", "enums", "retainedTypes", "retainedNodes", "globals", "imports", "macros", "templateParams", "thrownTypes":
		return unless(node.Kind() == MetadataTuple, "a tuple")
	}
	return ""
}
