package render

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/lathe-ir/lathe/loopstats"
)

// Annotate writes each loop's figures and streams, and then its listing if the report has one: every
// instruction with the types of its operands, its latency and what it adds to the figures.
func Annotate(w io.Writer, r *loopstats.Report) error {
	out := bufio.NewWriter(w)
	var buffer bytes.Buffer
	for _, l := range r.Loops {
		buffer.Reset()
		table := tabwriter.NewWriter(&buffer, 0, 0, gutter, ' ', 0)
		writeHeading(out, l)
		writeListing(table, l)
		fmt.Fprintln(table)
		writeFigures(table, l)
		if err := table.Flush(); err != nil {
			return err
		}
		for line := range bytes.Lines(buffer.Bytes()) {
			fmt.Fprintf(out, "%s\n", bytes.TrimRight(line, " \n"))
		}
		fmt.Fprintln(out)
	}
	if r.Model != nil {
		fmt.Fprintf(out, "The number before an instruction is its latency, and * marks the slowest chain between iterations.\n%s\n", aboutCycles(r.Model)[1:])
	}
	writeSummary(out, r)
	return out.Flush()
}

func writeHeading(w io.Writer, l *loopstats.Loop) {
	facts := []string{"loop at " + place(l.Address, l.Label)}
	if l.Line != 0 {
		facts = append(facts, sourceLine(l))
	}
	if l.InlinedLine != 0 {
		facts = append(facts, fmt.Sprintf("inlined from %s:%d", printable(path.Base(l.InlinedFile)), l.InlinedLine))
	}
	if facts = append(facts, fmt.Sprint("depth ", l.Depth)); l.SampleShare > 0 {
		facts = append(facts, sampleShare(l.SampleShare)+" of the profile")
	}
	if !l.SinglePath {
		facts = append(facts, "several paths")
	}
	if l.Irreducible {
		facts = append(facts, "irreducible")
	}
	if l.Incomplete != nil {
		facts = append(facts, "INCOMPLETE: "+reasons(l))
	}
	fmt.Fprintf(w, "%s: %s\n", title(l.Function), strings.Join(facts, ", "))
}

func writeListing(w io.Writer, l *loopstats.Loop) {
	for _, inst := range l.Listing {
		if inst.AfterGap {
			fmt.Fprint(w, "  ...\t\t\t\n")
		}
		where := inst.Label
		if l.Label == "" {
			where = place(inst.Address, "")
		}
		if l.SampleShare > 0 {
			where = fmt.Sprintf("%6s %s", sampleShare(inst.SampleShare), where)
		}
		text := printable(inst.Text)
		if l.Cycles > 0 {
			text = fmt.Sprintf("%3s %s", latency(inst), text)
		}
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", where, text, strings.Join(inst.Types, ", "), joinFunc(inst.Adds, "; ", contribution))
	}
}

// latency spells an instruction's latency, after a star if it is on the chain.
func latency(inst loopstats.Instruction) string {
	if !inst.Timed {
		return ""
	} else if inst.OnChain {
		return "*" + strconv.Itoa(inst.Latency)
	}
	return strconv.Itoa(inst.Latency)
}

func writeTiming(w io.Writer, t *loopstats.Timing) {
	fmt.Fprintf(w, "  cycles\t%s, bound by %s (front end %s%s%s)\n", decimal(t.Cycles), t.Bound, decimal(t.Bounds.FrontEnd),
		remark(", ports %s on "+t.Ports, decimal(t.Bounds.Ports)), remark(", chain %s", decimal(t.Bounds.Chain)))
	rates := remark(", %s data bytes", decimal(t.BytesPerCycle)) + remark(", %s flops", decimal(t.FlopsPerCycle)) + remark(", %s of the peak", percent(t.PeakShare))
	if rates != "" {
		fmt.Fprintf(w, "  each cycle\t%s\n", rates[len(", "):])
	}
	if t.Advice != "" {
		fmt.Fprintf(w, "  advice\t%s\n", t.Advice)
	}
}

func contribution(c loopstats.Contribution) string {
	text := fmt.Sprintf("%s %d %s", c.Figure, c.Amount, c.Type)
	if c.Stack {
		return text + " (stack)"
	}
	return text
}

// breakdown spells a total and its parts, as in "12 (i32 4, f64 8)".
func breakdown(least, most int32, split loopstats.ByElement, untyped int32) string {
	var parts []string
	for t, n := range split.All {
		if n > 0 {
			parts = append(parts, fmt.Sprint(t, " ", n))
		}
	}
	if untyped > 0 {
		parts = append(parts, fmt.Sprint("untyped ", untyped))
	}
	if most == 0 {
		return "0"
	}
	return span(least, most) + " (" + strings.Join(parts, ", ") + ")"
}

// remark returns a clause about a figure, unless the figure is nothing.
func remark(format, figure string) string {
	if figure == nothing {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

func writeFigures(w io.Writer, l *loopstats.Loop) {
	traffic := func(least, most loopstats.Traffic) string {
		return breakdown(least.Total, most.Total, most.ByElement, most.Untyped) + remark(", of which stack %s", span(least.Stack, most.Stack))
	}
	fmt.Fprintf(w, "  loaded\t%s\n  stored\t%s\n", traffic(l.Min.Loaded, l.Loaded), traffic(l.Min.Stored, l.Stored))
	fmt.Fprintf(w, "  processed\t%s%s%s\n", breakdown(l.Min.Processed.Total, l.Processed.Total, l.Processed.ByElement, 0),
		remark(", vector %s", vector(l)), remark(", and control %s", span(l.Min.Processed.Control, l.Processed.Control)))
	fmt.Fprintf(w, "  flops\t%s%s%s\n", breakdown(l.Min.Flops, l.Flops, l.FlopsByPrecision, 0),
		remark(", FMA %s", percent(l.FMAShare)), remark(", %s for each data byte", intensity(l)))
	if l.Elements > 0 {
		fmt.Fprintf(w, "  elements\t%d\n", l.Elements)
	}
	if l.Cycles > 0 {
		writeTiming(w, &l.Timing)
	}
	if l.Callees != nil {
		fmt.Fprintf(w, "  calls\t%s\n", joinFunc(l.Callees, "; ", printable))
	}
	for _, s := range l.Streams {
		fmt.Fprintf(w, "  stream\t%s: %s, stride %s%s%s\n", printable(s.Operand), s.Type, stride(s),
			remark(", loads %s", span(s.Loaded, s.Loaded)), remark(", stores %s", span(s.Stored, s.Stored)))
	}
}
