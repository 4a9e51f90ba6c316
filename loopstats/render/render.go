// Package render writes a loopstats.Report for people and for programs: as a table, an annotated listing,
// JSON, CSV or one HTML page. Names from the input stay text in each: they never become markup, formulas or
// terminal controls.
package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/sync/errgroup"

	"github.com/lathe-ir/lathe/loopstats"
)

// JSON writes what json.Marshal would, with one function on each line and only a few in memory.
func JSON(w io.Writer, r *loopstats.Report) error {
	head := *r
	head.Functions = []*loopstats.Function{}
	text, err := json.Marshal(head)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	fmt.Fprintf(out, "%s\n", text[:len(text)-len("]}")])
	// Encoding is a fifth of the time for a library, so each processor takes a run of functions.
	const run = 64
	buffers := make([]bytes.Buffer, runtime.GOMAXPROCS(0))
	for first := 0; first < len(r.Functions); first += run * len(buffers) {
		var group errgroup.Group
		for i := range buffers {
			start := min(first+run*i, len(r.Functions))
			group.Go(func() error {
				return encodeFunctions(&buffers[i], r.Functions[start:min(start+run, len(r.Functions))], start == 0)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for i := range buffers {
			if _, err := buffers[i].WriteTo(out); err != nil {
				return err
			}
		}
	}
	fmt.Fprint(out, "]}\n")
	return out.Flush()
}

func encodeFunctions(buffer *bytes.Buffer, functions []*loopstats.Function, startsList bool) error {
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	for i, function := range functions {
		if i > 0 || !startsList {
			buffer.WriteByte(',')
		}
		if err := encoder.Encode(function); err != nil {
			return err
		}
	}
	return nil
}

// writeWrapped writes a paragraph in lines of some width, or in one if that is zero.
func writeWrapped(w io.Writer, paragraph string, width int) {
	for line := range strings.Lines(text.WrapSoft(paragraph, cmp.Or(width, len(paragraph)))) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// printable spells out control characters and bytes that are not UTF-8.
func printable(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsPrint(c) }) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}

func title(f *loopstats.Function) string {
	if f.Member != "" {
		return printable(f.Name + "  (" + f.Member + ")")
	}
	return printable(f.Name)
}

// place returns a label, or else an address.
func place(address uint64, label string) string {
	if label != "" {
		return label
	}
	return "0x" + strconv.FormatUint(address, 16)
}

func sourceLine(l *loopstats.Loop) string {
	if l.Line == 0 {
		return ""
	}
	return printable(path.Base(l.File)) + ":" + strconv.Itoa(l.Line)
}

func stride(s loopstats.Stream) string {
	if s.Pattern == loopstats.Strided {
		return fmt.Sprintf("%+d", s.Stride)
	}
	return string(s.Pattern)
}

func reasons(l *loopstats.Loop) string {
	return joinFunc(l.Incomplete, ", ", func(r loopstats.Reason) string { return string(r) })
}

func joinFunc[T any](items []T, separator string, spell func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = spell(item)
	}
	return strings.Join(words, separator)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// writeSummary says what a report leaves out.
func writeSummary(w io.Writer, r *loopstats.Report) {
	if len(r.Loops) == 0 {
		fmt.Fprintln(w, "No loops were found.")
	} else if len(r.Loops) < r.Matched {
		fmt.Fprintf(w, "Showing %d of %d loops.\n", len(r.Loops), r.Matched)
	}
	if n := len(r.Incomplete); n > 0 {
		fmt.Fprintf(w, "Unresolved jumps may hide loops in %s; --json names them.\n", plural(n, "function"))
	}
}
