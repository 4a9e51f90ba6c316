package main

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/ir/reader"
)

func optCommand() *cli.Command {
	return &cli.Command{
		Name:        "opt",
		Usage:       "verify IR and print it",
		ArgsUsage:   "[FILE]",
		Description: "Examples:\n   lathe opt -S prog.ll -o clean.ll\n   lathe opt -disable-output prog.ll",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "S", Usage: "write text (the only form of output)"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "disable-output", Usage: "only verify"},
		},
		Action: runOpt,
	}
}

func runOpt(_ context.Context, cmd *cli.Command) error {
	path, silent := cmd.String("o"), cmd.Bool("disable-output")
	if strings.HasSuffix(path, ".bc") && !cmd.Bool("S") && !silent {
		return errors.New("bitcode cannot be written: add -S for text, and run llvm-as on that")
	}
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	// Nearly all that reading and printing allocate stays in use, so a collection would free nothing.
	debug.SetGCPercent(-1)
	m, err := reader.Parse(in.name, in.data)
	if err != nil {
		return err
	}
	if err := m.Verify(); err != nil || silent {
		return err
	}
	return writeOutput(path, func(w io.Writer) error {
		_, err := m.WriteTo(w)
		return err
	}, in)
}
