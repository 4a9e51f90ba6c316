package render

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/loopstats"
)

// CSV writes a heading and a row for each loop. The columns are named as the keys of the JSON are, with dots.
func CSV(w io.Writer, r *loopstats.Report) error {
	return writeCSV(csv.NewWriter(w), &loopstats.Loop{Function: new(loopstats.Function)}, r.Loops, (*row).loop)
}

// writeCSV takes the heading from how fill treats an empty item.
func writeCSV[T any](out *csv.Writer, empty T, items []T, fill func(*row, T)) error {
	heading := row{naming: true}
	if fill(&heading, empty); out.Write(heading.cells) != nil {
		return out.Error()
	}
	var values row
	for _, item := range items {
		values.cells = values.cells[:0]
		fill(&values, item)
		if err := out.Write(values.cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// row gathers either the names or the values of the columns, so that the two cannot disagree.
type row struct {
	naming bool
	prefix string
	cells  []string
}

func (r *row) add(name, value string) {
	if r.naming {
		value = r.prefix + name
	}
	r.cells = append(r.cells, value)
}

// text keeps a spreadsheet from taking a name for a formula.
func (r *row) text(name, value string) {
	if value = printable(value); strings.IndexAny(strings.TrimLeft(value, " "), "=+-@") == 0 {
		value = "'" + value
	}
	r.add(name, value)
}

func (r *row) count(name string, n int32) { r.add(name, strconv.Itoa(int(n))) }

func (r *row) share(name string, x float32) { r.add(name, strconv.FormatFloat(float64(x), 'g', 4, 32)) }

func (r *row) loop(l *loopstats.Loop) {
	r.text("function", l.Function.Name)
	r.text("member", l.Function.Member)
	r.count("index", int32(l.Index))
	r.add("address", place(l.Address, l.Label))
	r.text("file", l.File)
	r.count("line", int32(l.Line))
	r.count("depth", int32(l.Depth))
	r.add("innermost", strconv.FormatBool(l.Innermost))
	r.add("irreducible", strconv.FormatBool(l.Irreducible))
	r.add("single_path", strconv.FormatBool(l.SinglePath))
	r.add("incomplete", reasons(l))
	r.figures("", &l.Figures)
	r.prefix = ""
	r.share("intensity", l.Intensity)
	r.share("fma_share", l.FMAShare)
	r.share("vector_share", l.VectorShare)
	r.count("vector_bits", l.VectorBits)
	r.count("elements", int32(l.Elements))
	r.text("streams", joinFunc(l.Streams, "; ", func(s loopstats.Stream) string { return s.Type + " " + stride(s) }))
	r.text("callees", strings.Join(l.Callees, "; "))
	r.figures("min.", &l.Min)
	r.split("loaded.by_type.", l.Loaded.ByElement, false)
	r.split("stored.by_type.", l.Stored.ByElement, false)
	r.split("processed.by_type.", l.Processed.ByElement, false)
	r.split("flops_by_precision.", l.FlopsByPrecision, true)
	r.spaces("loaded.by_space.", l.Loaded.BySpace)
	r.spaces("stored.by_space.", l.Stored.BySpace)
	r.timing(&l.Timing)
	r.share("sample_share", l.SampleShare)
	r.text("inlined_file", l.InlinedFile)
	r.count("inlined_line", int32(l.InlinedLine))
}

func (r *row) timing(t *loopstats.Timing) {
	r.prefix = ""
	r.add("cycles", strconv.FormatFloat(float64(t.Cycles), 'f', -1, 32))
	r.add("bound", string(t.Bound))
	r.share("bounds.front_end", t.Bounds.FrontEnd)
	r.share("bounds.ports", t.Bounds.Ports)
	r.share("bounds.chain", t.Bounds.Chain)
	r.add("ports", t.Ports)
	r.share("bytes_per_cycle", t.BytesPerCycle)
	r.share("flops_per_cycle", t.FlopsPerCycle)
	r.share("peak_share", t.PeakShare)
	r.add("advice", t.Advice)
}

func (r *row) spaces(prefix string, split loopstats.BySpace) {
	r.prefix = prefix
	for name, n := range split.All {
		r.count(name, n)
	}
}

func (r *row) figures(prefix string, f *loopstats.Figures) {
	r.prefix = prefix
	r.count("instructions", f.Instructions)
	r.traffic(prefix+"loaded.", &f.Loaded)
	r.traffic(prefix+"stored.", &f.Stored)
	r.prefix = prefix
	r.count("processed.total", f.Processed.Total)
	r.count("processed.int", f.Processed.Int)
	r.count("processed.fp", f.Processed.FP)
	r.count("processed.control", f.Processed.Control)
	r.count("data_bytes", f.DataBytes)
	r.count("flops", f.Flops)
	r.count("calls", f.Calls)
}

func (r *row) traffic(prefix string, t *loopstats.Traffic) {
	r.prefix = prefix
	r.count("total", t.Total)
	r.count("int", t.Int)
	r.count("fp", t.FP)
	r.count("untyped", t.Untyped)
	r.count("stack", t.Stack)
}

func (r *row) split(prefix string, split loopstats.ByElement, floatsOnly bool) {
	r.prefix = prefix
	for t, n := range split.All {
		if t.IsFloat() || !floatsOnly {
			r.count(t.String(), n)
		}
	}
}
