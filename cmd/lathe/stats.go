package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"
	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/loopstats/render"
	"github.com/urfave/cli/v3"
	"golang.org/x/term"
)

// sortOrders is in the order of package loopstats's constants.
const sortOrders = "address|flops|bytes|loaded|stored|processed|intensity|instructions|stack|depth|cycles|samples"

// pageLoops is how many loops a page has unless --top says. A browser is slow with many more.
const pageLoops = 2000

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "count the bytes, flops and cycles of an iteration of each loop",
		ArgsUsage: "[FILE | OLD NEW]",
		Description: `FILE is LLVM IR, x86-64 or AArch64 assembly, or an ELF, Mach-O or COFF object, archive, executable or shared library.
Two files are compared loop by loop. -mcpu chooses the processor that cycles are for, by default this
machine's. The other flags from -O onwards are for IR, as in lathe build.

Examples:
   lathe stats prog.o
   lathe stats --function saxpy --annotate -mcpu=x86-64-v3 prog.ll
   lathe stats --innermost --sort flops --top 20 libblas.so
   perf script | lathe stats --profile - --top 10 a.out
   lathe stats -mcpu=znver4 old.o new.o
   lathe stats --html -o loops.html a.out`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "function", Usage: "only functions whose name or symbol matches `REGEXP`"},
			&cli.StringFlag{Name: "address", Usage: "only the innermost loop that holds `ADDRESS`, in hexadecimal, or a label of IR's code"},
			&cli.StringFlag{Name: "profile", Usage: "put the hottest loops first, by the `FILE` from perf script or Go's profiler", TakesFile: true},
			&cli.StringSliceFlag{Name: "debug-dir", Value: []string{"/usr/lib/debug"}, Usage: "look for separate debug files under `DIR`", TakesFile: true},
			&cli.BoolFlag{Name: "innermost", Usage: "only loops that hold no others"},
			choiceFlag("sort", "the order, largest first", sortOrders),
			&cli.Uint32Flag{Name: "top", Usage: "only the first `N` loops", DefaultText: fmt.Sprintf("all, or %d with --html", pageLoops), Config: cli.IntegerConfig{Base: 10}},
			&cli.Uint16Flag{Name: "width", Value: 100, Usage: "fit the table in `N` columns, or 0 for any number", DefaultText: "the terminal's, or 100", Config: cli.IntegerConfig{Base: 10}},
			&cli.BoolFlag{Name: "annotate", Usage: "list each loop's instructions, their operands' types, their latencies and what they add"},
			&cli.BoolFlag{Name: "json", Usage: "write JSON, with the listings if --annotate is given"},
			&cli.BoolFlag{Name: "csv", Usage: "write CSV"},
			&cli.BoolFlag{Name: "html", Usage: "write one self-contained page"},
			&cli.FloatFlag{Name: "peak-gflops", Usage: "the page's roofline has a peak of `N` GFLOP/s", DefaultText: "the processor's"},
			&cli.FloatFlag{Name: "bandwidth", Usage: "the page's roofline has a bandwidth of `N` GB/s", DefaultText: "its first-level cache's"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
		}, compileFlags()),
		Action: stats,
	}
}

func statsOptions(cmd *cli.Command) (options loopstats.Options, err error) {
	options = loopstats.Options{
		Innermost: cmd.Bool("innermost"), Address: cmd.String("address"), Sort: loopstats.Order(choice(cmd, "sort", sortOrders)),
		Top: int(cmd.Uint32("top")), Listing: cmd.Bool("annotate") || cmd.Bool("html"), DebugDirectories: cmd.StringSlice("debug-dir"),
	}
	if options.Compile, err = compileOptions(cmd); err != nil {
		return options, err
	}
	if cmd.Bool("html") && !cmd.IsSet("top") {
		if options.Top = pageLoops; !cmd.IsSet("sort") {
			options.Sort = loopstats.ByProcessed
		}
	}
	if cmd.IsSet("function") {
		if options.Function, err = regexp.Compile(cmd.String("function")); err != nil {
			return options, fmt.Errorf("--function: %w", err)
		}
	}
	if options.Sort == loopstats.BySamples && !cmd.IsSet("profile") {
		return options, errors.New("--sort samples needs --profile")
	}
	return options, nil
}

func stats(ctx context.Context, cmd *cli.Command) error {
	write, err := statsWriter(cmd)
	if err != nil {
		return err
	}
	options, err := statsOptions(cmd)
	if err != nil {
		return err
	}
	var inputs []*input
	for i := range max(1, cmd.NArg()) {
		in, err := readInput(cmp.Or(cmd.Args().Get(i), standardStream))
		if err != nil {
			return err
		}
		inputs = append(inputs, in)
	}
	programs := inputs
	if cmd.IsSet("profile") {
		in, err := readInput(cmd.String("profile"))
		if err != nil {
			return err
		}
		if options.Profile, err = loopstats.ParseProfile(in.data); err != nil {
			return fmt.Errorf("%s: error: %w", in.name, err)
		}
		if inputs = append(inputs, in); !cmd.IsSet("sort") {
			options.Sort = loopstats.BySamples
		}
	}
	if len(programs) > 1 {
		return writeOutput(cmd.String("o"), func(w io.Writer) error { return compare(ctx, cmd, w, programs, options) }, inputs...)
	}
	return writeOutput(cmd.String("o"), func(w io.Writer) error {
		report, err := analyze(ctx, programs[0], options)
		if err != nil {
			return err
		}
		return write(w, report)
	}, inputs...)
}

func analyze(ctx context.Context, in *input, options loopstats.Options) (*loopstats.Report, error) {
	bar := progressBar{start: time.Now()}
	defer bar.remove()
	if term.IsTerminal(int(os.Stderr.Fd())) {
		options.Progress = bar.set
	}
	report, err := loopstats.Analyze(ctx, in.name, in.data, options)
	if err == nil && report.Matched == 0 && options.Address != "" {
		err = fmt.Errorf("%s: error: no loop that was asked for has an instruction at %q", in.name, options.Address)
	}
	return report, err
}

// compare sets two builds side by side. A profile and an address are of the new one.
func compare(ctx context.Context, cmd *cli.Command, w io.Writer, programs []*input, options loopstats.Options) error {
	if len(programs) > 2 {
		return fmt.Errorf("`%s` takes one file, or two to compare, but was given %q", cmd.FullName(), cmd.Args().Slice())
	} else if cmd.Bool("html") || cmd.Bool("annotate") && !cmd.Bool("json") {
		return errors.New("two builds are compared in a table, --json or --csv")
	}
	top := options.Top
	options.Top = 0 // a loop's partner may be anywhere
	after, err := analyze(ctx, programs[1], options)
	if err != nil {
		return err
	}
	options.Profile, options.Address = nil, ""
	before, err := analyze(ctx, programs[0], options)
	if err != nil {
		return err
	}
	comparison := loopstats.Compare(before, after)
	if cmd.IsSet("address") {
		comparison.Pairs = comparison.Pairs[:len(after.Loops)]
	}
	if top > 0 {
		comparison.Pairs = comparison.Pairs[:min(top, len(comparison.Pairs))]
	}
	switch {
	case cmd.Bool("json"):
		return render.ComparisonJSON(w, comparison)
	case cmd.Bool("csv"):
		return render.ComparisonCSV(w, comparison)
	}
	return render.ComparisonTable(w, comparison, tableWidth(cmd, w))
}

func tableWidth(cmd *cli.Command, w io.Writer) int {
	if w == os.Stdout && !cmd.IsSet("width") {
		if width, _, _ := term.GetSize(int(os.Stdout.Fd())); width > 0 {
			return width
		}
	}
	return int(cmd.Uint16("width"))
}

// statsWriter returns the output that the flags choose.
func statsWriter(cmd *cli.Command) (func(io.Writer, *loopstats.Report) error, error) {
	roofline := render.Roofline{PeakGFlops: cmd.Float("peak-gflops"), Bandwidth: cmd.Float("bandwidth")}
	switch json, csv, html := cmd.Bool("json"), cmd.Bool("csv"), cmd.Bool("html"); {
	case json && html || csv && (json || html || cmd.Bool("annotate")):
		return nil, errors.New("choose one of --json, --csv and --html; --csv has no room for --annotate")
	case html:
		return func(w io.Writer, r *loopstats.Report) error { return render.HTML(w, r, roofline) }, roofline.Check()
	case roofline != render.Roofline{}:
		return nil, errors.New("--peak-gflops and --bandwidth go with --html")
	case json:
		return render.JSON, nil
	case csv:
		return render.CSV, nil
	case cmd.Bool("annotate"):
		return render.Annotate, nil
	}
	return func(w io.Writer, r *loopstats.Report) error { return render.Table(w, r, tableWidth(cmd, w)) }, nil
}

// progressBar appears on standard error once the work has proved long.
type progressBar struct {
	start   time.Time
	tracker *progress.Tracker
	gone    chan struct{}
}

func (b *progressBar) set(done float64) {
	const patience, steps = 300 * time.Millisecond, 1000
	if b.tracker == nil {
		if time.Since(b.start) < patience {
			return
		}
		b.tracker, b.gone = &progress.Tracker{Message: "analysing", Total: steps, RemoveOnCompletion: true}, make(chan struct{})
		writer := progress.NewWriter()
		writer.SetOutputWriter(os.Stderr)
		writer.SetAutoStop(true)
		writer.SetUpdateFrequency(50 * time.Millisecond)
		writer.Style().Visibility.Value = false
		writer.Style().Options.TimeInProgressPrecision = time.Second / 10
		writer.AppendTracker(b.tracker)
		go func() {
			writer.Render()
			close(b.gone)
		}()
	}
	b.tracker.SetValue(int64(done * (steps - 1)))
}

func (b *progressBar) remove() {
	if b.tracker != nil {
		b.tracker.MarkAsDone()
		<-b.gone
	}
}
