package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/mc"
)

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

func columns() []column[loopstats.Loop] {
	type figures = loopstats.Figures
	all := []column[loopstats.Loop]{
		{"", "time", 0, true, func(l *loopstats.Loop) string { return cmp.Or(sampleShare(l.SampleShare), nothing) }},
		{"", "insts", 11, false, figure(func(f *figures) int32 { return f.Instructions })},
		{"load", "int", 0, false, figure(func(f *figures) int32 { return f.Loaded.Int })},
		{"load", "fp", 0, false, figure(func(f *figures) int32 { return f.Loaded.FP })},
		{"load", "?", 17, true, figure(func(f *figures) int32 { return f.Loaded.Untyped })},
		{"store", "int", 0, false, figure(func(f *figures) int32 { return f.Stored.Int })},
		{"store", "fp", 0, false, figure(func(f *figures) int32 { return f.Stored.FP })},
		{"store", "?", 16, true, figure(func(f *figures) int32 { return f.Stored.Untyped })},
		{"proc", "int", 12, false, figure(func(f *figures) int32 { return f.Processed.Int })},
		{"proc", "fp", 13, false, figure(func(f *figures) int32 { return f.Processed.FP })},
		{"proc", "ctl", 1, false, figure(func(f *figures) int32 { return f.Processed.Control })},
		{"", "flops", 0, false, figure(func(f *figures) int32 { return f.Flops })},
		{"", "fma", 2, true, func(l *loopstats.Loop) string { return percent(l.FMAShare) }},
		{"flops", "/byte", 6, true, intensity},
		{"main", "type", 9, false, mainType},
		{"", "vector", 7, true, vector},
		{"", "elems", 10, true, elements},
		{"stack", "bytes", 4, true, figure(func(f *figures) int32 { return f.Loaded.Stack + f.Stored.Stack })},
		{"", "calls", 3, true, figure(func(f *figures) int32 { return f.Calls })},
		{"", "cycles", 0, true, func(l *loopstats.Loop) string { return decimal(l.Cycles) }},
		{"", "bound", 18, true, bound},
		{"of", "peak", 5, true, func(l *loopstats.Loop) string { return percent(l.PeakShare) }},
		{"", "source", 14, true, func(l *loopstats.Loop) string { return cmp.Or(shortSourceLine(l), nothing) }},
	}
	const afterTraffic = 8
	var spaces []column[loopstats.Loop]
	for space := range (loopstats.BySpace{}).All {
		spaces = append(spaces, column[loopstats.Loop]{"bytes in", space, 15, true, figure(func(f *figures) int32 {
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

// sampleShare spells a part of a profile, or nothing as "".
func sampleShare(share float32) string {
	if share == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// decimal gives three figures, or all of a large number's whole ones.
func decimal(x float32) string {
	if x == 0 {
		return nothing
	} else if x >= 100 {
		return strconv.FormatFloat(float64(x), 'f', 0, 32)
	}
	return strconv.FormatFloat(float64(x), 'g', 3, 32)
}

func elements(l *loopstats.Loop) string { return span(int32(l.Elements), int32(l.Elements)) }

// bound returns one word for what limits a loop.
func bound(l *loopstats.Loop) string {
	switch l.Bound {
	case loopstats.FrontEnd:
		return "front"
	case loopstats.Port:
		return "port"
	case loopstats.Chain:
		return "chain"
	}
	return nothing
}

// shortSourceLine cuts the middle from a long name, since the longest sets the width of the column.
func shortSourceLine(l *loopstats.Loop) string {
	const start, end = 10, 9
	if whole := []rune(sourceLine(l)); len(whole) > start+1+end {
		return string(whole[:start]) + "~" + string(whole[len(whole)-end:])
	}
	return sourceLine(l)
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
	return cmp.Or(largest(l.Processed.ByElement), largest(l.Loaded.ByElement), largest(l.Stored.ByElement), nothing)
}

// largest returns the element type that has most of a figure, or "".
func largest(split loopstats.ByElement) string {
	var main mc.Type
	var most int32
	for t, amount := range split.All {
		if amount > 0 && amount >= most {
			main, most = t, amount
		}
	}
	if main == 0 {
		return ""
	}
	return main.String()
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

// Table writes a line for each loop, under the name of its function. If width is not zero, the lesser columns
// are left out until the lines are no longer than that.
func Table(w io.Writer, r *loopstats.Report, width int) error {
	out := bufio.NewWriter(w)
	if len(r.Loops) > 0 {
		lost := writeTable(out, r.Loops, columns(), width, func(l *loopstats.Loop) (heading, first string) { return title(l.Function), loopCell(l) })
		writeLegend(out, r, lost, width)
		writeAdvice(out, r.Loops, width)
	}
	writeSummary(out, r)
	return out.Flush()
}

// writeAdvice says what would help the first few loops that something would.
func writeAdvice(w io.Writer, loops []*loopstats.Loop, width int) {
	const most, longestName = 5, 30
	given := 0
	for _, l := range loops {
		if l.Advice == "" {
			continue
		} else if given++; given > most {
			fmt.Fprintln(w, "--annotate has the advice for the other loops.")
			return
		}
		line := fmt.Sprintf("%s %s: %s.", text.Snip(title(l.Function), longestName, "..."), place(l.Address, l.Label), l.Advice)
		writeWrapped(w, line, width)
	}
}

func aboutCycles(m *loopstats.Model) string {
	if m == nil {
		return ""
	}
	return fmt.Sprintf(" Cycles are for %s (-mcpu=%s), with the data in the first-level cache.", m.Name, m.CPU)
}

func aboutLost(columns int) string {
	if columns == 0 {
		return ""
	}
	return " A wider table, or --width 0, shows " + plural(columns, "more column") + "."
}

func writeLegend(w io.Writer, r *loopstats.Report, lost, width int) {
	legend := "Bytes loaded, stored and processed in one iteration, without inner loops." + aboutCycles(r.Model)
	some := func(test func(*loopstats.Loop) bool) bool { return slices.ContainsFunc(r.Loops, test) }
	if some(func(l *loopstats.Loop) bool { return !l.SinglePath }) {
		legend += " A range is over the loop's paths, and cycles are for the longest."
	}
	if some(func(l *loopstats.Loop) bool { return l.Loaded.Untyped+l.Stored.Untyped > 0 }) {
		legend += " ? is untyped data."
	}
	if some(func(l *loopstats.Loop) bool { return l.Incomplete != nil }) {
		legend += " ! marks an incomplete loop, whose figures may be too low: --annotate says why."
	}
	legend += aboutLost(lost)
	fmt.Fprintln(w)
	writeWrapped(w, legend, width)
}
