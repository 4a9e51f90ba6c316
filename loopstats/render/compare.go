package render

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/lathe-ir/lathe/loopstats"
)

// rate is one figure of a comparison.
type rate struct {
	name string
	// need is as in a column.
	need int
	of   func(*loopstats.Rates) float32
}

func rates() []rate {
	return []rate{
		{"cycles", 0, func(r *loopstats.Rates) float32 { return r.Cycles }},
		{"instructions", 5, func(r *loopstats.Rates) float32 { return r.Instructions }},
		{"loaded", 4, func(r *loopstats.Rates) float32 { return r.Loaded }},
		{"stored", 3, func(r *loopstats.Rates) float32 { return r.Stored }},
		{"flops", 2, func(r *loopstats.Rates) float32 { return r.Flops }},
	}
}

// change spells a figure of both builds, or once if it is the same.
func change[T any](before, after *T, spell func(*T) string) string {
	if before == nil || after == nil || spell(before) == spell(after) {
		return spell(cmp.Or(before, after))
	}
	return spell(before) + ">" + spell(after)
}

func pairColumns() []column[loopstats.Pair] {
	type pair = loopstats.Pair
	ofLoops := func(spell func(*loopstats.Loop) string) func(*pair) string {
		return func(p *pair) string { return change(p.Old, p.New, spell) }
	}
	all := []column[pair]{
		{"", "elems", 0, false, ofLoops(elements)},
		{"", "speedup", 0, false, func(p *pair) string {
			switch {
			case p.Old == nil:
				return "new"
			case p.New == nil:
				return "gone"
			case p.Speedup == 0:
				return "?"
			}
			return fmt.Sprintf("%.2fx", p.Speedup)
		}},
		{"", "bound", 7, true, ofLoops(bound)},
		{"", "source", 6, true, func(p *pair) string { return cmp.Or(sourceLine(cmp.Or(p.New, p.Old)), nothing) }},
	}
	for i, r := range rates() {
		name := r.name
		if name == "instructions" {
			name = "insts"
		}
		all = slices.Insert(all, 1+i+min(i, 1), column[pair]{"", name, r.need, r.need > 0, func(p *pair) string {
			return change(p.Before, p.After, func(rates *loopstats.Rates) string { return decimal(r.of(rates)) })
		}})
	}
	return all
}

// ComparisonTable writes a line for each pair of loops, as Table does for a report.
func ComparisonTable(w io.Writer, c *loopstats.Comparison, width int) error {
	out := bufio.NewWriter(w)
	rows := make([]*loopstats.Pair, len(c.Pairs))
	for i := range rows {
		rows[i] = &c.Pairs[i]
	}
	if len(rows) == 0 {
		fmt.Fprintln(out, "No loops were found.")
		return out.Flush()
	}
	lost := writeTable(out, rows, pairColumns(), width, func(p *loopstats.Pair) (heading, first string) {
		return printable(p.Function), "  " + change(p.Old, p.New, func(l *loopstats.Loop) string { return place(l.Address, l.Label) })
	})
	legend := fmt.Sprintf("A>B is from %s to %s. Figures are for each element, or for an iteration if a loop has no elems.%s%s",
		printable(c.Old), printable(c.New), aboutCycles(c.Model), aboutLost(lost))
	fmt.Fprintln(out)
	writeWrapped(out, legend, width)
	return out.Flush()
}

// ComparisonJSON writes a comparison, with the whole of each loop.
func ComparisonJSON(w io.Writer, c *loopstats.Comparison) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(c)
}

// ComparisonCSV writes a heading and a row for each pair. A loop that a build lacks has empty cells.
func ComparisonCSV(w io.Writer, c *loopstats.Comparison) error {
	return writeCSV(csv.NewWriter(w), loopstats.Pair{}, c.Pairs, func(r *row, p loopstats.Pair) {
		r.prefix = ""
		r.text("function", p.Function)
		r.add("per_element", strconv.FormatBool(p.PerElement))
		r.share("speedup", p.Speedup)
		r.side("old.", "before.", p.Old, p.Before)
		r.side("new.", "after.", p.New, p.After)
	})
}

func (r *row) side(loopPrefix, ratesPrefix string, loop *loopstats.Loop, figures *loopstats.Rates) {
	first, l := len(r.cells), cmp.Or(loop, new(loopstats.Loop))
	r.prefix = loopPrefix
	r.add("address", place(l.Address, l.Label))
	r.text("file", l.File)
	r.count("line", int32(l.Line))
	r.count("elements", int32(l.Elements))
	r.add("bound", string(l.Bound))
	r.prefix = ratesPrefix
	for _, rate := range rates() {
		r.share(rate.name, rate.of(cmp.Or(figures, new(loopstats.Rates))))
	}
	if loop == nil && !r.naming {
		clear(r.cells[first:])
	}
}
