package tablegen

import (
	"io"
	"slices"
	"strconv"
	"strings"
)

// String returns v as llvm-tblgen prints it.
func (v *Value) String() string { return string(v.appendTo(nil)) }

// brief returns the start of v's text, for a message.
func (v *Value) brief() string {
	const limit = 200
	text := v.String()
	if len(text) > limit {
		return text[:limit] + "..."
	}
	return text
}

func (v *Value) withType() string {
	if v.kind == KindUnset {
		return "'?'"
	}
	return v.brief() + " (of type " + v.typ.String() + ")"
}

func appendAll(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(b, text...)
	}
	return b
}

// appendCommas calls item for each index below count, with commas between.
func appendCommas(b []byte, count int, item func(b []byte, i int) []byte) []byte {
	for i := range count {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = item(b, i)
	}
	return b
}

func appendValues(b []byte, values []*Value) []byte {
	return appendCommas(b, len(values), func(b []byte, i int) []byte { return values[i].appendTo(b) })
}

func (v *Value) appendTo(b []byte) []byte {
	switch v.Kind() {
	case KindBit, KindInt:
		return strconv.AppendInt(b, v.n, 10)
	case KindString:
		if v.n == isCode {
			return appendAll(b, "[{", v.s, "}]")
		}
		return appendAll(b, `"`, v.s, `"`)
	case KindRecord:
		return append(b, v.rec.Name()...)
	case KindBits:
		b = appendCommas(append(b, "{ "...), len(v.elems), func(b []byte, i int) []byte {
			return v.elems[len(v.elems)-1-i].appendTo(b)
		})
		return append(b, " }"...)
	case KindList:
		return append(appendValues(append(b, '['), v.elems), ']')
	case KindDag:
		return v.appendDag(b)
	case KindExpr:
		return v.appendExpr(b)
	}
	return append(b, '?')
}

func (v *Value) appendDag(b []byte) []byte {
	for i, elem := range v.elems {
		b = elem.appendTo(append(b, [...]string{"(", " ", ", "}[min(i, 2)]...))
		if name := v.extra.names[i]; name != "" {
			b = appendAll(b, ":$", name)
		}
	}
	return append(b, ')')
}

func (v *Value) appendExpr(b []byte) []byte {
	args := v.elems
	switch v.op {
	case opVar:
		return append(b, v.sym.name...)
	case opAnonymousName:
		return append(b, v.s...)
	case opBit:
		return appendAll(args[0].appendTo(b), "{", strconv.FormatInt(v.n, 10), "}")
	case opField:
		return appendAll(args[0].appendTo(b), ".", v.sym.name)
	case opElem, opSlice:
		return append(args[1].appendTo(append(args[0].appendTo(b), '[')), ']')
	case opSpan:
		return args[1].appendTo(append(args[0].appendTo(b), "..."...))
	case opInstance:
		b = appendCommas(appendAll(b, v.rec.Name(), "<"), len(args), func(b []byte, i int) []byte {
			if which := v.extra.params[i]; which.named {
				return args[i].appendTo(appendAll(b, `"`, v.rec.template.params[which.index].name.name, `": `))
			}
			return args[i].appendTo(appendAll(b, strconv.Itoa(i), ": "))
		})
		return append(b, '>')
	}
	b = appendAll(b, "!", signatures[v.op].name)
	switch v.op {
	case opCast, opGetDagArg:
		b = appendAll(b, "<", v.typ.String(), ">")
	case opIsA, opExists:
		b = appendAll(b, "<", v.extra.tested.String(), ">")
	case opInstances:
		b = appendAll(b, "<", v.typ.elem.String(), ">")
	}
	b = append(b, '(')
	switch v.op {
	case opForeach, opFilter:
		b = appendValues(appendAll(b, v.extra.bound[0].name, ", "), args)
	case opFoldl:
		b = appendAll(appendValues(b, args[:2]), ", ", v.extra.bound[0].name, ", ", v.extra.bound[1].name, ", ")
		b = args[2].appendTo(b)
	case opCond:
		b = appendCommas(b, len(args)/2, func(b []byte, i int) []byte {
			return args[len(args)/2+i].appendTo(append(args[i].appendTo(b), ": "...))
		})
	default:
		b = appendValues(b, args)
	}
	return append(b, ')')
}

func (f field) appendTo(b []byte) []byte {
	if f.mayStayOpen {
		b = append(b, "field "...)
	}
	if f.value.kind == KindString && f.value.n == isCode {
		b = append(b, "code"...)
	} else {
		b = append(b, f.typ.String()...)
	}
	return f.value.appendTo(appendAll(b, " ", f.name.name, " = "))
}

// String returns the record with all its fields, as llvm-tblgen prints it.
func (r *Record) String() string { return string(r.appendTo(nil)) }

func (r *Record) appendTo(b []byte) []byte {
	b = append(b, r.Name()...)
	if t := r.template; t != nil && len(t.params) > 0 {
		b = appendCommas(append(b, '<'), len(t.params), func(b []byte, i int) []byte { return t.params[i].appendTo(b) })
		b = append(b, '>')
	}
	b = append(b, " {"...)
	if len(r.ancestry.all) > 0 {
		b = append(b, "\t//"...)
	}
	for _, class := range r.ancestry.all {
		b = appendAll(b, " ", class.Name())
	}
	b = append(b, '\n')
	for _, open := range [...]bool{true, false} {
		for _, f := range r.fields {
			if f.mayStayOpen == open {
				b = append(f.appendTo(append(b, "  "...)), ";\n"...)
			}
		}
	}
	return append(b, "}\n"...)
}

func sortedByName(records []*Record) []*Record {
	// Sorting names that sit beside their records saves two cache misses for each comparison.
	type named struct {
		name string
		rec  *Record
	}
	pairs := make([]named, len(records))
	for i, r := range records {
		pairs[i] = named{r.Name(), r}
	}
	slices.SortFunc(pairs, func(a, b named) int { return strings.Compare(a.name, b.name) })
	sorted := make([]*Record, len(pairs))
	for i, pair := range pairs {
		sorted[i] = pair.rec
	}
	return sorted
}

// writeRecords writes text, then what appendRecord makes of each record, then end, in large pieces.
func writeRecords(w io.Writer, text []byte, records []*Record, end string, appendRecord func([]byte, *Record) []byte) error {
	const piece = 64 << 10
	for _, r := range records {
		if text = appendRecord(text, r); len(text) >= piece {
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	_, err := w.Write(append(text, end...))
	return err
}

// WriteText writes the classes and records as `llvm-tblgen --print-records` does.
func (rs *Records) WriteText(w io.Writer) error {
	write := func(title, keyword string, records []*Record) error {
		heading := appendAll(nil, "------------- ", title, " -----------------\n")
		return writeRecords(w, heading, sortedByName(records), "", func(b []byte, r *Record) []byte {
			return r.appendTo(append(b, keyword...))
		})
	}
	if err := write("Classes", "class ", rs.classes); err != nil {
		return err
	}
	return write("Defs", "def ", rs.defs)
}
