package tdgen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Record reads the fields of a TableGen record. A field that is missing or of
// the wrong kind is reported as a mistake, and reads as zero.
type Record struct {
	def *tablegen.Record
	b   *builder
}

func (b *builder) read(def *tablegen.Record) Record { return Record{def, b} }

func field[T any](r Record, get func(*tablegen.Record, string) (T, error), name string) (value T) {
	if r.def == nil {
		return value // the field that should have named the record has been reported
	}
	value, err := get(r.def, name)
	if err != nil {
		r.b.mistakes = append(r.b.mistakes, err)
	}
	return value
}

// Name returns the record's name.
func (r Record) Name() string {
	if r.def == nil {
		return "?"
	}
	if r.def.IsAnonymous() && r.IsA("SDNode") {
		return r.Text("Opcode")
	}
	return strings.TrimPrefix(r.def.Name(), DefaultPrefix)
}

// IsA reports whether the record derives from a class.
func (r Record) IsA(class string) bool { return r.def != nil && r.def.IsA(class) }

// IsSet reports whether the record has a field with a value other than ?.
func (r Record) IsSet(name string) bool {
	return r.def != nil && r.def.Value(name).Kind() != tablegen.KindUnset
}

// Int returns a field that holds a number.
func (r Record) Int(name string) int { return int(r.int64(name)) }

func (r Record) int64(name string) int64 { return field(r, (*tablegen.Record).Int, name) }

// Bool returns a field that holds a bit.
func (r Record) Bool(name string) bool { return field(r, (*tablegen.Record).Bool, name) }

// Text returns a field that holds a string.
func (r Record) Text(name string) string { return field(r, (*tablegen.Record).Text, name) }

// Texts returns a field that holds a list of strings.
func (r Record) Texts(name string) []string { return field(r, (*tablegen.Record).Texts, name) }

// Def returns a field that holds a record.
func (r Record) Def(name string) Record { return r.b.read(field(r, (*tablegen.Record).Def, name)) }

func (r Record) defs(name string) []*tablegen.Record { return field(r, (*tablegen.Record).Defs, name) }
func (r Record) dag(name string) tablegen.Dag        { return field(r, (*tablegen.Record).Dag, name) }
func (r Record) dags(name string) []tablegen.Dag     { return field(r, (*tablegen.Record).Dags, name) }

// Mistake is one that has been reported.
type Mistake struct{ err *tablegen.Error }

// Notef adds the fix.
func (m Mistake) Notef(format string, args ...any) { _ = m.err.Notef(format, args...) }

// Errorf reports a mistake in the record. The message follows the record's name.
func (r Record) Errorf(format string, args ...any) Mistake {
	subject := r.Name()
	if r.def.IsAnonymous() && r.IsA("Pat") {
		subject = "this Pat"
	}
	err := r.def.Errorf("%s %s", subject, fmt.Sprintf(format, args...))
	r.b.mistakes = append(r.b.mistakes, err)
	return Mistake{err}
}

// recordOf returns the record that a value names. If it names none, the result is of no class.
func (b *builder) recordOf(v *tablegen.Value) Record {
	def, _ := v.Record()
	return b.read(def)
}

// valueType converts a ValueType record.
func (r Record) valueType() mc.Type {
	if t, ok := r.b.valueTypes[r.def]; ok || r.def == nil {
		return t
	}
	kind := mc.KindNone
	switch r.Def("Kind").Text("Name") {
	case "int":
		kind = mc.KindInt
	case "float":
		kind = mc.KindFloat
	case "bfloat":
		kind = mc.KindBFloat
	}
	t := mc.MakeType(kind, r.Int("ElementBits"), r.Int("nElem"))
	if t == 0 && kind != mc.KindNone {
		r.Errorf("is not a type that a machine operand can have").
			Notef("elements have 1, 8, 16, 32, 64, 80 or 128 bits, and there are at most %d", mc.MaxLanes)
	}
	r.b.valueTypes[r.def] = t
	return t
}

// typeNames spells types as the description does: "v4i32 or f128".
func typeNames(types ...mc.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Elem().String()
		if t.IsVector() {
			names[i] = "v" + strconv.Itoa(t.Lanes()) + names[i]
		}
	}
	return strings.Join(names, " or ")
}
