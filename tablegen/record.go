package tablegen

import (
	"iter"
	"slices"
	"strings"
)

// A symbol is an interned name, with all that it means at the top level.
type symbol struct {
	name    string
	bit     needs // its place in the Bloom filter
	keyword tokenKind
	slot    int // where it was last declared as a field, and so where it is likely to be found

	def, class *Record
	multiclass *multiclass
	global     *Value
	alias      *Type
}

// Records is the result of [Load]. The caller must not change the slices that its methods return.
type Records struct {
	symbols       map[string]*symbol
	defs, classes []*Record
}

// Defs returns all the concrete records, anonymous ones too, in the order of their definition.
func (rs *Records) Defs() []*Record { return slices.Clip(rs.defs) }

// Classes returns all the classes in the order of their definition.
func (rs *Records) Classes() []*Record { return slices.Clip(rs.classes) }

// Def returns the concrete record with the name, or nil.
func (rs *Records) Def(name string) *Record {
	if sym := rs.symbols[name]; sym != nil {
		return sym.def
	}
	return nil
}

// Class returns the class with the name, or nil.
func (rs *Records) Class(name string) *Record {
	if sym := rs.symbols[name]; sym != nil {
		return sym.class
	}
	return nil
}

// DerivedFrom returns the concrete records that derive from a class, in the order of their definition.
func (rs *Records) DerivedFrom(class string) []*Record {
	if c := rs.Class(class); c != nil {
		return slices.Clip(c.template.instances)
	}
	return nil
}

// Global returns the value of a top-level defvar or defset, or nil.
func (rs *Records) Global(name string) *Value {
	if sym := rs.symbols[name]; sym != nil {
		return sym.global
	}
	return nil
}

// A Record is a concrete record or a class.
type Record struct {
	owner     *Records
	id        int
	name      *Value
	anonymous bool
	fields    []field
	checks    []check
	ancestry  *ancestry
	trail     *trail
	template  *template // of a class or multiclass
	value     *Value    // the record as a value, once it is needed
}

type field struct {
	*declaration
	value *Value
}

type declaration struct {
	name *symbol
	typ  *Type
	// mayStayOpen marks a `field` declaration, whose value need not become concrete.
	mayStayOpen bool
}

// A template is what classes and multiclasses have beyond a record.
type template struct {
	prefix    string  // qualifies the names of its arguments
	params    []field // with their defaults
	self      *Value  // the variable NAME
	typ       *Type
	instances []*Record
	inherited bool // something derives from it, so its own parents are fixed
}

// An ancestry is a list of parent classes. Records with the same parents share one.
type ancestry struct {
	parents []*Record
	all     []*Record // each class after its own ancestors
	typ     *Type
	longer  map[*Record]*ancestry
}

// A check is an assert, or with no condition a dump.
type check struct {
	pos           Pos
	cond, message *Value
}

func compareNames(a, b *Record) int { return strings.Compare(a.Name(), b.Name()) }

func (r *Record) derivesFrom(class *Record) bool { return slices.Contains(r.ancestry.all, class) }

func (r *Record) find(name *symbol) *field {
	if name.slot < len(r.fields) && r.fields[name.slot].name == name {
		return &r.fields[name.slot]
	}
	for i := range r.fields {
		if r.fields[i].name == name {
			return &r.fields[i]
		}
	}
	return nil
}

// Name returns the record's name. An anonymous record is called "anonymous_N".
func (r *Record) Name() string {
	if r.name.kind == KindString {
		return r.name.s
	}
	return r.name.String()
}

// IsAnonymous reports whether the record was written without a name.
func (r *Record) IsAnonymous() bool { return r.anonymous }

// IsA reports whether the record derives from the class, directly or not.
func (r *Record) IsA(class string) bool { return r.derivesFrom(r.owner.Class(class)) }

// Superclasses returns every class that the record derives from, each after its own ancestors.
// The caller must not change the slice.
func (r *Record) Superclasses() []*Record { return slices.Clip(r.ancestry.all) }

// Pos returns the line that asked for the record: its outermost defm, or else its def.
func (r *Record) Pos() Pos { return r.trail.origin().Pos }

// Sites returns the record's def, then each defm and foreach that expanded it, outermost last.
func (r *Record) Sites() []Site {
	var sites []Site
	for t := r.trail; t != nil; t = t.inner {
		sites = append(sites, t.Site)
	}
	slices.Reverse(sites)
	return sites
}

// Errorf returns an error at [Record.Pos], with a note for each step from there to the def.
func (r *Record) Errorf(format string, args ...any) *Error { return r.trail.errorf(format, args...) }

// A Field is a named value in a record.
type Field struct {
	Name  string
	Type  *Type
	Value *Value
}

// Fields yields the record's fields in the order of their declaration.
func (r *Record) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for _, f := range r.fields {
			if !yield(Field{f.name.name, f.typ, f.value}) {
				return
			}
		}
	}
}

// Value returns the value of a field, or nil if the record has no such field.
func (r *Record) Value(field string) *Value {
	if sym := r.owner.symbols[field]; sym != nil {
		if f := r.find(sym); f != nil {
			return f.value
		}
	}
	return nil
}

// Int returns a field that holds an int, a bit, or bits that are all known.
// Like the other typed accessors, it gives an [*Error] if the field is missing, unset or of another kind.
func (r *Record) Int(field string) (int64, error) { return read(r, field, "a number", (*Value).Int) }

// Bool reports whether a field holds a number other than zero.
func (r *Record) Bool(field string) (bool, error) { return read(r, field, "a bit", (*Value).Bool) }

// Text returns a field that holds a string or code.
func (r *Record) Text(field string) (string, error) { return read(r, field, "a string", (*Value).Text) }

// Dag returns a field that holds a dag.
func (r *Record) Dag(field string) (Dag, error) { return read(r, field, "a dag", (*Value).Dag) }

// Def returns a field that holds a record.
func (r *Record) Def(field string) (*Record, error) {
	return read(r, field, "a record", (*Value).Record)
}

// List returns the elements of a field that holds a list. The caller must not change the slice.
func (r *Record) List(field string) ([]*Value, error) { return read(r, field, "a list", (*Value).List) }

// Ints returns a field that holds a list of numbers.
func (r *Record) Ints(field string) ([]int64, error) {
	return read(r, field, "a list of numbers", listOf((*Value).Int))
}

// Texts returns a field that holds a list of strings.
func (r *Record) Texts(field string) ([]string, error) {
	return read(r, field, "a list of strings", listOf((*Value).Text))
}

// Defs returns a field that holds a list of records.
func (r *Record) Defs(field string) ([]*Record, error) {
	return read(r, field, "a list of records", listOf((*Value).Record))
}

// Dags returns a field that holds a list of dags.
func (r *Record) Dags(field string) ([]Dag, error) {
	return read(r, field, "a list of dags", listOf((*Value).Dag))
}

func read[T any](r *Record, field, want string, as func(*Value) (T, bool)) (T, error) {
	v := r.Value(field)
	result, ok := as(v)
	switch {
	case ok:
		return result, nil
	case v == nil:
		return result, r.Errorf("%s has no field '%s'", r.Name(), field)
	}
	return result, r.Errorf("field '%s' of %s must be %s, but is %s", field, r.Name(), want, v.brief())
}

func listOf[T any](as func(*Value) (T, bool)) func(*Value) ([]T, bool) {
	return func(v *Value) ([]T, bool) {
		elems, ok := v.List()
		if len(elems) == 0 {
			return nil, ok
		}
		results := make([]T, len(elems))
		for i, elem := range elems {
			if results[i], ok = as(elem); !ok {
				return nil, false
			}
		}
		return results, true
	}
}
