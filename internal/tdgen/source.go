package tdgen

import (
	"bytes"
	"fmt"
	"go/token"
	"reflect"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

const module = "github.com/lathe-ir/lathe/"

// GoSource returns, by file name, a package that holds the description: constants
// named after its records, and the variables Set and Patterns. They are plain
// literals, which the linker lays out, so the package runs no code at start-up.
func (d *Description) GoSource(pkg string) map[string][]byte {
	start := func(imported string) *sourceWriter {
		w := new(sourceWriter)
		fmt.Fprintf(w, "// Code generated from the TableGen description. DO NOT EDIT.\n\npackage %s\n\nimport %q\n", pkg, module+imported)
		return w
	}
	set := d.Set
	names := start("mc")
	names.constants("The registers.", "mc.Reg", 1, len(set.Regs), func(i int) string { return set.String(set.Regs[i].Name) })
	names.constants("The register classes.", "mc.ClassID", 1, len(set.Classes), func(i int) string { return set.ClassName(mc.ClassID(i)) })
	names.constants("The features.", "mc.Feature", 0, len(d.FeatureNames), func(i int) string { return d.FeatureNames[i] })
	names.constants("The instructions.", "mc.Opcode", int(mc.FirstTargetOpcode), len(set.Descs), func(i int) string { return set.Name(mc.Opcode(i)) })

	tables := start("internal/support/pooled")
	fmt.Fprintf(tables, "import %q\n", module+"mc")
	tables.variable("Set", "is the built-in instruction set.", reflect.ValueOf(*set))
	patterns := start("internal/codegen/pattern")
	if len(d.Patterns) > 0 {
		fmt.Fprintf(patterns, "import %q\n", module+"mc")
	}
	patterns.variable("Patterns", "holds the built-in selection patterns.", reflect.ValueOf(*pattern.Build(d.Patterns)))
	return map[string][]byte{"names_gen.go": names.Bytes(), "set_gen.go": tables.Bytes(), "patterns_gen.go": patterns.Bytes()}
}

// sourceWriter writes Go as gofmt would leave it.
type sourceWriter struct{ bytes.Buffer }

func (w *sourceWriter) constants(comment, typ string, first, end int, name func(int) string) {
	fmt.Fprintf(w, "\n// %s\nconst (\n", comment)
	for i := first; i < end; i++ {
		if identifier := name(i); token.IsIdentifier(identifier) && token.IsExported(identifier) {
			w.WriteString("\t" + identifier)
		} else {
			w.WriteString("\t_")
		}
		if i == first {
			fmt.Fprintf(w, " %s = iota + %d", typ, first)
		}
		w.WriteByte('\n')
	}
	w.WriteString(")\n")
}

// variable writes a struct of tables, with one entry a line.
func (w *sourceWriter) variable(name, comment string, v reflect.Value) {
	fmt.Fprintf(w, "\n// %s %s It must not be changed.\nvar %s = ", name, comment, name)
	w.tables(v, "")
	w.WriteByte('\n')
}

func (w *sourceWriter) tables(v reflect.Value, outer string) {
	indent := outer + "\t"
	w.WriteString(strings.NewReplacer(module, "", ",", ", ").Replace(v.Type().String()) + "{") // which may have type arguments
	for field, value := range v.Fields() {
		w.WriteString("\n" + indent + field.Name + ": ")
		switch value.Kind() {
		case reflect.String:
			w.text(value.String(), indent)
		case reflect.Struct:
			w.tables(value, indent)
		default:
			w.table(value, indent)
		}
		w.WriteString(",\n")
	}
	w.WriteString(outer + "}")
}

func (w *sourceWriter) text(s, indent string) {
	const line = 4096 // long, because the compiler is slow on a sum of many strings
	for ; len(s) > line; s = s[line:] {
		w.WriteString(strconv.QuoteToASCII(s[:line]) + " +\n\t" + indent)
	}
	w.WriteString(strconv.QuoteToASCII(s))
}

func (w *sourceWriter) table(v reflect.Value, indent string) {
	w.WriteString(v.Type().String())
	if v.Len() == 0 || v.Type().Elem().Kind() != reflect.Struct && v.Type().Elem().Kind() != reflect.Array {
		w.literal(v)
		return
	}
	w.WriteString("{\n")
	for i := range v.Len() {
		w.WriteString(indent + "\t")
		w.literal(v.Index(i))
		w.WriteString(",\n")
	}
	w.WriteString(indent + "}")
}

// literal writes a value without its type, leaving out the fields and trailing elements that are zero.
func (w *sourceWriter) literal(v reflect.Value) {
	switch {
	case v.CanInt():
		w.Write(strconv.AppendInt(w.AvailableBuffer(), v.Int(), 10))
	case v.CanUint():
		w.Write(strconv.AppendUint(w.AvailableBuffer(), v.Uint(), 10))
	case v.Kind() == reflect.Bool:
		w.Write(strconv.AppendBool(w.AvailableBuffer(), v.Bool()))
	case v.Kind() == reflect.Struct:
		w.fields(v)
	default:
		n := v.Len()
		for v.Kind() == reflect.Array && n > 0 && v.Index(n-1).IsZero() {
			n--
		}
		w.WriteByte('{')
		for i := range n {
			if i > 0 {
				w.WriteString(", ")
			}
			w.literal(v.Index(i))
		}
		w.WriteByte('}')
	}
}

func (w *sourceWriter) fields(v reflect.Value) {
	separator := ""
	w.WriteByte('{')
	for field, value := range v.Fields() {
		if value.IsZero() {
			continue
		}
		w.WriteString(separator + field.Name + ": ")
		if value.Kind() == reflect.Struct || value.Kind() == reflect.Array {
			w.WriteString(value.Type().String())
		}
		w.literal(value)
		separator = ", "
	}
	w.WriteByte('}')
}
