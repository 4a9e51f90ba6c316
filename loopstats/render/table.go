package render

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/mc"
)

const nothing = "."

// column is one column of the table.
type column struct {
	group, name string
	// need orders the columns that a narrow terminal loses, lowest first. Zero is never lost.
	need int
	// optional says that it is left out if it is empty for every loop.
	optional bool
	cell     func(*loopstats.Loop) string
}

// figure makes a cell of one number, or of its range over the paths.
func figure(of func(*loopstats.Figures) int32) func(*loopstats.Loop) string {
	return func(l *loopstats.Loop) string { return span(of(&l.Min), of(&l.Figures)) }
}

func span(least, most int32) string {
	switch most {
	case 0:
		return nothing
	case least:
		return strconv.Itoa(int(most))
	}
	return fmt.Sprintf("%d-%d", least, most)
}

func columns() []column {
	type figures = loopstats.Figures
	all := []column{
		{"", "insts", 6, false, figure(func(f *figures) int32 { return f.Instructions })},
		{"load", "int", 0, false, figure(func(f *figures) int32 { return f.Loaded.Int })},
		{"load", "fp", 0, false, figure(func(f *figures) int32 { return f.Loaded.FP })},
		{"load", "?", 0, true, figure(func(f *figures) int32 { return f.Loaded.Untyped })},
		{"store", "int", 0, false, figure(func(f *figures) int32 { return f.Stored.Int })},
		{"store", "fp", 0, false, figure(func(f *figures) int32 { return f.Stored.FP })},
		{"store", "?", 0, true, figure(func(f *figures) int32 { return f.Stored.Untyped })},
		{"proc", "int", 11, false, figure(func(f *figures) int32 { return f.Processed.Int })},
		{"proc", "fp", 12, false, figure(func(f *figures) int32 { return f.Processed.FP })},
		{"proc", "ctl", 1, false, figure(func(f *figures) int32 { return f.Processed.Control })},
		{"", "flops", 0, false, figure(func(f *figures) int32 { return f.Flops })},
		{"", "fma", 2, true, func(l *loopstats.Loop) string { return percent(l.FMAShare) }},
		{"flops", "/byte", 9, true, intensity},
		{"main", "type", 10, false, mainType},
		{"", "vector", 7, true, vector},
		{"", "elems", 5, true, func(l *loopstats.Loop) string { return span(int32(l.Elements), int32(l.Elements)) }},
		{"stack", "bytes", 4, true, figure(func(f *figures) int32 { return f.Loaded.Stack + f.Stored.Stack })},
		{"", "calls", 3, true, figure(func(f *figures) int32 { return f.Calls })},
		{"", "source", 8, true, func(l *loopstats.Loop) string { return cmp.Or(sourceLine(l), nothing) }},
	}
	const afterTraffic = 7
	var spaces []column
	for space := range (loopstats.BySpace{}).All {
		spaces = append(spaces, column{"bytes in", space, 13, true, figure(func(f *figures) int32 {
			return f.Loaded.BySpace.Of(space) + f.Stored.BySpace.Of(space)
		})})
	}
	return slices.Insert(all, afterTraffic, spaces...)
}

func percent(share float32) string {
	if share == 0 {
		return nothing
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func intensity(l *loopstats.Loop) string {
	if l.Intensity == 0 {
		return nothing
	}
	return fmt.Sprintf("%.2f", l.Intensity)
}

func vector(l *loopstats.Loop) string {
	if l.VectorBits == 0 {
		return nothing
	}
	return fmt.Sprintf("%db %s", l.VectorBits, percent(l.VectorShare))
}

// mainType returns the element type of most of the work, or else of most of the traffic.
func mainType(l *loopstats.Loop) string {
	for _, split := range []loopstats.ByElement{l.Processed.ByElement, l.Loaded.ByElement, l.Stored.ByElement} {
		var main mc.Type
		var most int32
		for t, bytes := range split.All {
			if bytes > 0 && bytes >= most {
				main, most = t, bytes
			}
		}
		if main != 0 {
			return main.String()
		}
	}
	return nothing
}

// loopCell shows a loop's place, after a mark for each loop around it.
func loopCell(l *loopstats.Loop) string {
	const maxMarks = 4
	cell := strings.Repeat("| ", min(l.Depth, maxMarks)-1)
	if l.Depth > maxMarks {
		cell = fmt.Sprintf("|%-*d", 2*maxMarks-3, l.Depth)
	}
	if cell = "  " + cell + place(l.Address, l.Label); l.Incomplete != nil {
		cell += "!"
	}
	return cell
}

const gutter = 2

// Table writes a line for each loop, under the name of its function. If width is not zero, the lesser columns
// are left out until the lines are no longer than that.
func Table(w io.Writer, r *loopstats.Report, width int) error {
	out := bufio.NewWriter(w)
	if len(r.Loops) > 0 {
		lines, lost, err := tableLines(r.Loops, width)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n%s\n", lines[0], lines[1])
		for i, l := range r.Loops {
			if i == 0 || l.Function != r.Loops[i-1].Function {
				fmt.Fprintln(out, text.Snip(title(l.Function), width, "..."))
			}
			fmt.Fprintln(out, lines[2+i])
		}
		writeLegend(out, r.Loops, lost, width)
	}
	writeSummary(out, r)
	return out.Flush()
}

// tableLines returns two lines of headings and one for each loop, and how many columns did not fit.
func tableLines(loops []*loopstats.Loop, width int) (lines []string, lost int, err error) {
	first := 0
	for _, l := range loops {
		first = max(first, len(loopCell(l)))
	}
	shown, lost := fit(loops, width-first, width == 0)
	var buffer bytes.Buffer
	table := tabwriter.NewWriter(&buffer, 0, 0, gutter, ' ', tabwriter.AlignRight)
	row := func(cell func(column) string) { fmt.Fprintf(table, "%s\t\n", joinFunc(shown, "\t", cell)) }
	row(func(c column) string { return c.group })
	row(func(c column) string { return c.name })
	starts := []string{"", "loop"}
	for _, l := range loops {
		row(func(c column) string { return c.cell(l) })
		starts = append(starts, loopCell(l))
	}
	err = table.Flush()
	for line := range strings.Lines(buffer.String()) {
		lines = append(lines, fmt.Sprintf("%-*s%s", first, starts[len(lines)], strings.TrimRight(line, " \n")))
	}
	return lines, lost, err
}

// fit chooses the columns.
func fit(loops []*loopstats.Loop, room int, unlimited bool) (shown []column, lost int) {
	var widths []int
	for _, c := range columns() {
		width, empty := max(len(c.group), len(c.name)), true
		for i := 0; i < len(loops) && (!unlimited || empty && c.optional); i++ {
			cell := c.cell(loops[i])
			width, empty = max(width, len(cell)), empty && cell == nothing
		}
		if !empty || !c.optional {
			shown, widths, room = append(shown, c), append(widths, width+gutter), room-width-gutter
		}
	}
	for need := 1; room < 0 && !unlimited && need < len(columns()); need++ {
		if i := slices.IndexFunc(shown, func(c column) bool { return c.need == need }); i >= 0 {
			room, lost = room+widths[i], lost+1
			shown, widths = slices.Delete(shown, i, i+1), slices.Delete(widths, i, i+1)
		}
	}
	return shown, lost
}

func writeLegend(w io.Writer, loops []*loopstats.Loop, lost, width int) {
	legend := "Bytes loaded, stored and processed in one iteration, without inner loops."
	some := func(test func(*loopstats.Loop) bool) bool { return slices.ContainsFunc(loops, test) }
	if some(func(l *loopstats.Loop) bool { return !l.SinglePath }) {
		legend += " A range is over the loop's paths."
	}
	if some(func(l *loopstats.Loop) bool { return l.Loaded.Untyped+l.Stored.Untyped > 0 }) {
		legend += " ? is untyped data."
	}
	if some(func(l *loopstats.Loop) bool { return l.Incomplete != nil }) {
		legend += " ! marks an incomplete loop, whose figures may be too low: --annotate says why."
	}
	if lost > 0 {
		legend += " A wider terminal shows " + plural(lost, "more column") + "."
	}
	fmt.Fprintf(w, "\n%s\n", text.WrapSoft(legend, cmp.Or(width, len(legend))))
}
