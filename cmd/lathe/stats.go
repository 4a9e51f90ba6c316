package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"
	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/loopstats/render"
)

// sortOrders is in the order of package loopstats's constants.
const sortOrders = "address|flops|bytes|loaded|stored|processed|intensity|instructions|stack|depth"

// pageLoops is how many loops a page has unless --top says. A browser is slow with many more.
const pageLoops = 2000

func statsCommand() *cli.Command {
	return &cli.Command{
		Name:      "stats",
		Usage:     "count the integer and floating-point bytes that each loop iteration processes",
		ArgsUsage: "[FILE]",
		Description: `FILE is LLVM IR, x86-64 assembly, or an ELF object, archive, executable or shared library.
The flags from -O onwards are for IR, as in lathe build.

Examples:
   lathe stats prog.o
   lathe stats --function saxpy --annotate -mcpu=x86-64-v3 prog.ll
   lathe stats --innermost --sort flops --top 20 libblas.so
   lathe stats --html --peak-gflops 96 --bandwidth 40 -o loops.html a.out`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "function", Usage: "only functions whose name or symbol matches `REGEXP`"},
			&cli.BoolFlag{Name: "innermost", Usage: "only loops that hold no others"},
			choiceFlag("sort", "the order, largest first", sortOrders),
			&cli.Uint32Flag{Name: "top", Usage: "only the first `N` loops", DefaultText: fmt.Sprintf("all, or %d with --html", pageLoops), Config: cli.IntegerConfig{Base: 10}},
			&cli.BoolFlag{Name: "annotate", Usage: "list each loop's instructions, their operands' types and what they add"},
			&cli.BoolFlag{Name: "json", Usage: "write JSON, with the listings if --annotate is given"},
			&cli.BoolFlag{Name: "csv", Usage: "write CSV"},
			&cli.BoolFlag{Name: "html", Usage: "write one self-contained page"},
			&cli.FloatFlag{Name: "peak-gflops", Usage: "the page's roofline has a peak of `N` GFLOP/s", HideDefault: true},
			&cli.FloatFlag{Name: "bandwidth", Usage: "the page's roofline has a bandwidth of `N` GB/s", HideDefault: true},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
		}, compileFlags()),
		Action: stats,
	}
}

func stats(ctx context.Context, cmd *cli.Command) error {
	write, err := statsWriter(cmd)
	if err != nil {
		return err
	}
	compile, err := compileOptions(cmd)
	if err != nil {
		return err
	}
	options := loopstats.Options{
		Compile: compile, Innermost: cmd.Bool("innermost"), Sort: loopstats.Order(choice(cmd, "sort", sortOrders)),
		Top: int(cmd.Uint32("top")), Listing: cmd.Bool("annotate") || cmd.Bool("html"),
	}
	if cmd.Bool("html") && !cmd.IsSet("top") {
		options.Top = pageLoops
	}
	if cmd.IsSet("function") {
		if options.Function, err = regexp.Compile(cmd.String("function")); err != nil {
			return fmt.Errorf("--function: %w", err)
		}
	}
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	return writeOutput(cmd.String("o"), func(w io.Writer) error {
		bar := progressBar{start: time.Now()}
		if term.IsTerminal(int(os.Stderr.Fd())) {
			options.Progress = bar.set
		}
		report, err := loopstats.Analyze(ctx, in.name, in.data, options)
		if bar.remove(); err != nil {
			return err
		}
		return write(w, report)
	}, in)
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
	return func(w io.Writer, r *loopstats.Report) error {
		width := 0
		if w == os.Stdout {
			width, _, _ = term.GetSize(int(os.Stdout.Fd())) // zero for a pipe or file
		}
		return render.Table(w, r, width)
	}, nil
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
