package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
	"github.com/lathe-ir/lathe/tablegen"
)

func tblgenCommand() *cli.Command {
	return &cli.Command{
		Name:        "tblgen",
		Usage:       "evaluate a TableGen file and print its records, or check an extension",
		ArgsUsage:   "[FILE.td]",
		Description: "Examples:\n   lathe tblgen mine.td\n   lathe tblgen -I include -D WIDE --dump-json mine.td -o mine.json\n   lathe tblgen --ext unit.td",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "I", Usage: "look for included files in `DIR`"},
			&cli.StringSliceFlag{Name: "D", Usage: "define the macro `NAME` for #ifdef"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "d", Usage: "list the included files in `FILE`, as a rule for make", TakesFile: true},
			&cli.BoolFlag{Name: "write-if-changed", Usage: "leave the output alone if it would stay the same"},
			&cli.BoolFlag{Name: "print-records", Usage: "print the classes and records as text (the default without --ext)"},
			&cli.BoolFlag{Name: "dump-json", Usage: "print the records as JSON"},
			extensionFlag(),
		},
		Action: runTblgen,
	}
}

func runTblgen(_ context.Context, cmd *cli.Command) error {
	write := (*tablegen.Records).WriteText
	if cmd.Bool("dump-json") {
		if cmd.Bool("print-records") {
			return errors.New("choose one of --print-records and --dump-json")
		}
		write = (*tablegen.Records).WriteJSON
	}
	if cmd.String("d") != "" && cmd.String("o") == standardStream {
		return errors.New("-d needs -o, which names the rule's target")
	}
	if os.Getenv("GOGC") == "" {
		// Records live until the end, so the first collection waits for 256 MB. Main restores the usual pace after it.
		debug.SetGCPercent(6400)
	}
	sources, inputs, err := readExtensions(cmd)
	if err != nil {
		return err
	}
	extending := len(sources) > 0
	if !extending || cmd.Args().Present() {
		in, err := soleInput(cmd)
		if err != nil {
			return err
		}
		sources, inputs = append(sources, tablegen.Source{Name: in.name, Text: string(in.data)}), append(inputs, in)
	}
	search := tablegen.Dirs(cmd.StringSlice("I")...)
	var included []string
	// Included files are inputs too, which the output must not replace.
	include := func(name, from string) (tablegen.Source, error) {
		src, err := search(name, from)
		if err != nil {
			return src, err
		}
		info, err := os.Stat(src.Name)
		inputs = append(inputs, &input{info: info})
		included = append(included, src.Name)
		return src, err
	}
	opts := tablegen.Options{Include: tablegen.FirstOf(include, spec.Includes()), Defines: cmd.StringSlice("D"), Dump: os.Stderr}
	var records *tablegen.Records
	if extending {
		opts.Include = include
		records, err = spec.Evaluate(&isa.Set, opts, sources...)
	} else {
		records, err = tablegen.Load(opts, sources...)
	}
	if err != nil {
		return err
	}
	output := func(w io.Writer) error { return write(records, w) }
	if extending {
		description, err := spec.Layer(&isa.Set, records)
		if err != nil {
			return err
		}
		if !cmd.Bool("dump-json") && !cmd.Bool("print-records") {
			output = func(w io.Writer) error { return spec.WriteSummary(w, &isa.Set, description) }
		}
	}
	path := cmd.String("o")
	if rules := cmd.String("d"); rules != "" {
		slices.Sort(included)
		rule := strings.Join(append([]string{path + ":"}, slices.Compact(included)...), " ") + "\n"
		if err := writeOutput(rules, func(w io.Writer) error { _, err := io.WriteString(w, rule); return err }, inputs...); err != nil {
			return err
		}
	}
	if cmd.Bool("write-if-changed") && path != standardStream {
		return writeIfChanged(path, output, inputs)
	}
	return writeOutput(path, output, inputs...)
}

// writeIfChanged keeps the old file's time if its content is right, so that make does not rebuild what depends on it.
func writeIfChanged(path string, write func(io.Writer) error, inputs []*input) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content.Bytes()) {
			return nil
		}
	}
	return writeOutput(path, func(w io.Writer) error { _, err := content.WriteTo(w); return err }, inputs...)
}
