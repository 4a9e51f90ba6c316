package render

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
)

const (
	nothing = "."
	gutter  = 2
)

// column is one column of a table whose rows are Ts.
type column[T any] struct {
	group, name string
	// need orders the columns that a narrow table loses, lowest first. Zero is never lost.
	need int
	// optional says that it is left out if it is empty in every row.
	optional bool
	cell     func(*T) string
}

// filled is a column with its two headings and its cells.
type filled struct {
	cells       []string
	need, width int
}

// writeTable writes two lines of headings and then the rows, each under its heading unless the one before has the same.
// It returns how many columns did not fit. A width of zero is no limit.
func writeTable[T any](out *bufio.Writer, rows []*T, columns []column[T], width int, start func(*T) (heading, first string)) (lost int) {
	const headings = 2
	titles, firsts, firstWidth := make([]string, headings, headings+len(rows)), []string{"", "loop"}, len("loop")
	for _, row := range rows {
		title, first := start(row)
		titles, firsts, firstWidth = append(titles, title), append(firsts, first), max(firstWidth, len(first))
	}
	var shown []filled
	for _, c := range columns {
		f, empty := filled{append(make([]string, 0, len(firsts)), c.group, c.name), c.need, max(len(c.group), len(c.name))}, true
		for _, row := range rows {
			cell := c.cell(row)
			f.cells, f.width, empty = append(f.cells, cell), max(f.width, len(cell)), empty && cell == nothing
		}
		if !empty || !c.optional {
			shown = append(shown, f)
		}
	}
	gap, all := gutter, len(shown)
	if width > 0 {
		shown, gap = fit(shown, width-firstWidth)
	}
	spaces := strings.Repeat(" ", firstWidth+gutter+slices.MaxFunc(shown, func(a, b filled) int { return a.width - b.width }).width)
	var line []byte
	for i, first := range firsts {
		if i >= headings && (i == headings || titles[i] != titles[i-1]) {
			fmt.Fprintln(out, text.Snip(titles[i], width, "..."))
		}
		line = append(append(line[:0], first...), spaces[:firstWidth-len(first)]...)
		for _, c := range shown {
			line = append(append(line, spaces[:gap+c.width-len(c.cells[i])]...), c.cells[i]...)
		}
		if trimmed := strings.TrimRight(string(line), " "); trimmed != "" {
			fmt.Fprintln(out, trimmed)
		}
	}
	return all - len(shown)
}

// fit narrows the gaps, and then leaves out the columns that are needed least.
func fit(shown []filled, room int) (kept []filled, gap int) {
	for _, c := range shown {
		room -= c.width
	}
	for len(shown) > room {
		least := -1
		for i, c := range shown {
			if c.need > 0 && (least < 0 || c.need < shown[least].need) {
				least = i
			}
		}
		if least < 0 {
			break
		}
		room += shown[least].width
		shown = slices.Delete(shown, least, least+1)
	}
	return shown, max(1, min(gutter, room/len(shown)))
}
