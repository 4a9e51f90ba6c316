package ir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir/internal/debugschema"
)

// Check reports whether a specialised node has a class that LLVM knows, and whether its fields are that class's: none
// unknown, repeated, missing or of the wrong kind. It does not look into other nodes. The error has no position.
func (md *Metadata) Check() error {
	if md.Kind() != MetadataSpecialized {
		return nil
	}
	class, _ := debugschema.Lookup(md.text)
	switch {
	case class == nil:
		return fmt.Errorf("unknown kind of metadata node !%s", md.text)
	case md.text == "DIExpression":
		return require(!slices.ContainsFunc(md.fields, func(f Field) bool { return f.Name != "" || !f.fits(debugschema.Symbol) }),
			"a DIExpression holds only DWARF operations and unsigned numbers")
	}
	var seen uint64
	for i, at := 0, -1; i < len(md.fields); i++ {
		field := &md.fields[i]
		var form debugschema.Form
		if at, form = class.Find(field.Name, at+1); at < 0 {
			return unknownField(class, field.Name)
		} else if seen>>at&1 != 0 {
			return fmt.Errorf("the field '%s' of a %s is given twice", field.Name, md.text)
		} else if !field.fits(form) {
			return fmt.Errorf("the field '%s' of a %s must be %s", field.Name, md.text, form.Describe())
		}
		seen |= 1 << at
	}
	for _, name := range class.Needs {
		if md.fieldIndex(name) < 0 {
			return fmt.Errorf("a %s needs the field '%s'", md.text, name)
		}
	}
	return nil
}

func unknownField(class *debugschema.Class, name string) error {
	for _, field := range class.Fields {
		if name != "" && strings.EqualFold(field.Name, name) {
			return fmt.Errorf("a %s has no field '%s'; it is spelled '%s'", class.Name, name, field.Name)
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
	class := node.Class()
	return class == "DISubprogram" || class == "DILexicalBlock" || class == "DILexicalBlockFile"
}

func isDebugType(node *Metadata) bool { return strings.HasSuffix(node.Class(), "Type") }

// checkReferences checks the classes of the nodes that a node's fields name. It reads those nodes.
func (md *Metadata) checkReferences() error {
	for i := range md.fields {
		field := &md.fields[i]
		if want := md.wantedInstead(field.Name, field.Node); want != "" && field.Kind == FieldMetadata {
			return fmt.Errorf("the %s of a %s must be %s", field.Name, md.text, want)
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
		switch md.text {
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
		if md.text == "DISubprogram" && field == "type" {
			return unless(node.Class() == "DISubroutineType", "a DISubroutineType")
		}
		return unless(isDebugType(node), "a type")
	case "types", "elements", "enums", "retainedTypes", "retainedNodes", "globals", "imports", "macros", "templateParams", "thrownTypes":
		return unless(node.Kind() == MetadataTuple, "a tuple")
	}
	return ""
}
