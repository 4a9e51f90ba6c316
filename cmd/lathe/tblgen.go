package main

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/tablegen"
)

func tblgenCommand() *cli.Command {
	return &cli.Command{
		Name:        "tblgen",
		Usage:       "evaluate a TableGen file and print its records",
		ArgsUsage:   "[FILE.td]",
		Description: "Examples:\n   lathe tblgen mine.td\n   lathe tblgen -I include -D WIDE --dump-json mine.td -o mine.json",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "I", Usage: "look for included files in `DIR`"},
			&cli.StringSliceFlag{Name: "D", Usage: "define the macro `NAME` for #ifdef"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "print-records", Usage: "print the classes and records as text (the default)"},
			&cli.BoolFlag{Name: "dump-json", Usage: "print the records as JSON"},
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
	if os.Getenv("GOGC") == "" {
		// Records live until the end, so the first collection waits for 256 MB. Main restores the usual pace after it.
		debug.SetGCPercent(6400)
	}
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	inputs := []*input{in}
	search := tablegen.Dirs(cmd.StringSlice("I")...)
	// Included files are inputs too, which the output must not replace.
	include := func(name, from string) (tablegen.Source, error) {
		src, err := search(name, from)
		if err != nil {
			return src, err
		}
		info, err := os.Stat(src.Name)
		inputs = append(inputs, &input{info: info})
		return src, err
	}
	opts := tablegen.Options{Include: include, Defines: cmd.StringSlice("D"), Dump: os.Stderr}
	records, err := tablegen.Load(opts, tablegen.Source{Name: in.name, Text: string(in.data)})
	if err != nil {
		return err
	}
	return writeOutput(cmd.String("o"), func(w io.Writer) error { return write(records, w) }, inputs...)
}
