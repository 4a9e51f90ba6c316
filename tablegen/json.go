package tablegen

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// WriteJSON writes the records as `llvm-tblgen --dump-json` does, byte for byte.
func (rs *Records) WriteJSON(w io.Writer) error {
	defs := sortedByName(rs.defs)
	// The keys that describe the whole dump sort among the names of the records.
	header, _ := slices.BinarySearchFunc(defs, "!instanceof", func(r *Record, key string) int {
		return strings.Compare(r.Name(), key)
	})
	j := jsonWriter{lineEnds: map[*Source][]int{}}
	before := func(b []byte, r *Record) []byte { return append(j.appendRecord(b, r), ',') }
	if err := writeRecords(w, []byte{'{'}, defs[:header], "", before); err != nil {
		return err
	}
	text := append(appendInstanceLists(nil, sortedByName(rs.classes), defs), `,"!tablegen_json_version":1`...)
	return writeRecords(w, text, defs[header:], "}\n", func(b []byte, r *Record) []byte {
		return j.appendRecord(append(b, ','), r)
	})
}

// A jsonWriter holds what is reused from one record to the next.
type jsonWriter struct {
	lineEnds map[*Source][]int
	fields   []field
	sites    []Pos
	scratch  []byte
}

func appendArray[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, item)
	}
	return append(b, ']')
}

// appendQuoted escapes as LLVM does, which encoding/json does not.
func appendQuoted[Text string | []byte](b []byte, text Text) []byte {
	b = append(b, '"')
	start := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' {
			continue
		}
		b = append(b, text[start:i]...)
		if short := strings.IndexByte("\"\\\t\n\r", c); short >= 0 {
			b = append(b, '\\', `"\tnr`[short])
		} else if c < ' ' {
			b = fmt.Appendf(b, `\u%04x`, c)
		} else {
			r, size := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))]))
			b = utf8.AppendRune(b, r)
			i += size - 1
		}
		start = i + 1
	}
	return append(append(b, text[start:]...), '"')
}

func appendName(b []byte, r *Record) []byte { return appendQuoted(b, r.Name()) }

func appendInstanceLists(b []byte, classes, defs []*Record) []byte {
	instances := make(map[*Record][]*Record, len(classes))
	for _, r := range defs {
		for _, class := range r.ancestry.all {
			instances[class] = append(instances[class], r)
		}
	}
	b = append(b, `"!instanceof":{`...)
	for i, class := range classes {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendArray(append(appendName(b, class), ':'), instances[class], appendName)
	}
	return append(b, '}')
}

func (j *jsonWriter) appendRecord(b []byte, r *Record) []byte {
	b = strconv.AppendBool(append(appendName(b, r), `:{"!anonymous":`...), r.anonymous)

	j.fields = slices.DeleteFunc(append(j.fields[:0], r.fields...), func(f field) bool { return !f.mayStayOpen })
	b = appendArray(append(b, `,"!fields":`...), j.fields, func(b []byte, f field) []byte {
		return appendQuoted(b, f.name.name)
	})

	j.sites = j.sites[:0]
	for t := r.trail; t != nil; t = t.inner {
		if !t.unlisted {
			j.sites = append(j.sites, t.Pos)
		}
	}
	slices.Reverse(j.sites)
	b = appendArray(append(b, `,"!locs":`...), j.sites, j.appendLocation)

	b = appendName(append(b, `,"!name":`...), r)
	b = appendArray(append(b, `,"!superclasses":`...), r.ancestry.all, appendName)

	j.fields = append(j.fields[:0], r.fields...)
	slices.SortFunc(j.fields, func(f, g field) int { return strings.Compare(f.name.name, g.name.name) })
	for _, f := range j.fields {
		b = j.appendValue(appendAll(b, `,"`, f.name.name, `":`), f.value)
	}
	return append(b, '}')
}

func (j *jsonWriter) appendLocation(b []byte, pos Pos) []byte {
	ends, ok := j.lineEnds[pos.src]
	if !ok {
		end := 0
		for line := range strings.Lines(pos.src.Text) {
			end += len(line)
			ends = append(ends, end)
		}
		j.lineEnds[pos.src] = ends
	}
	line, _ := slices.BinarySearch(ends, pos.offset+1)
	j.scratch = strconv.AppendInt(appendAll(j.scratch[:0], filepath.Base(pos.File()), ":"), int64(line+1), 10)
	return appendQuoted(b, j.scratch)
}

func (j *jsonWriter) appendValue(b []byte, v *Value) []byte {
	switch v.kind {
	case KindUnset:
		return append(b, "null"...)
	case KindBit, KindInt:
		return strconv.AppendInt(b, v.n, 10)
	case KindString:
		return appendQuoted(b, v.s)
	case KindBits, KindList:
		return appendArray(b, v.elems, j.appendValue)
	case KindRecord:
		b = appendName(append(b, `{"def":`...), v.rec)
		return append(appendName(append(b, `,"kind":"def","printable":`...), v.rec), '}')
	case KindDag:
		return append(j.appendPrintable(j.appendDagParts(b, v), v), '}')
	}
	name, index, isVariable := v.BitOfField()
	switch {
	case !isVariable:
		return append(j.appendPrintable(append(b, `{"kind":"complex"`...), v), '}')
	case v.op == opBit:
		b = appendAll(b, `{"index":`, strconv.Itoa(index), `,"kind":"varbit"`)
	default:
		b = append(b, `{"kind":"var"`...)
	}
	return append(appendQuoted(append(j.appendPrintable(b, v), `,"var":`...), name), '}')
}

func (j *jsonWriter) appendPrintable(b []byte, v *Value) []byte {
	j.scratch = v.appendTo(j.scratch[:0])
	return appendQuoted(append(b, `,"printable":`...), j.scratch)
}

func (j *jsonWriter) appendDagParts(b []byte, dag *Value) []byte {
	names := dag.extra.names
	b = appendArray(append(b, `{"args":`...), dag.elems[1:], func(b []byte, arg *Value) []byte {
		b = append(j.appendValue(append(b, '['), arg), ',')
		if names = names[1:]; names[0] == "" {
			return append(b, "null]"...)
		}
		return append(appendQuoted(b, names[0]), ']')
	})
	b = append(b, `,"kind":"dag"`...)
	if name := dag.extra.names[0]; name != "" {
		b = appendQuoted(append(b, `,"name":`...), name)
	}
	return j.appendValue(append(b, `,"operator":`...), dag.elems[0])
}
