package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/loader"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "compile IR in memory and run its main, as lli does",
		ArgsUsage: "[FILE [ARGUMENT...]]",
		Description: `With no FILE, or with -, it reads standard input. Flags go before FILE: all that follows is the program's.

Examples:
   lathe run prog.ll input.txt
   lathe run -load libz.so.1 prog.bc
   clang -O2 -S -emit-llvm -o - prog.c | lathe run`,
		StopOnNthArg: new(1),
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "load", Aliases: []string{"dlopen"}, TakesFile: true, Usage: "look for symbols in the shared `LIBRARY` too"},
			&cli.StringFlag{Name: "entry-function", Value: "main", Usage: "start in `FUNCTION`"},
			&cli.BoolFlag{Name: "count", Usage: "print, at the program's exit, how often each of the extension's instructions ran"},
			&cli.StringFlag{Name: "keep", TakesFile: true, Usage: "write the program to `FILE` and run it from there, for perf and gdb"},
		}, compileFlags()...),
		Action: run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	path := cmp.Or(cmd.Args().First(), standardStream)
	in, err := readInput(path)
	if err != nil {
		return err
	}
	options, err := compileOptions(cmd)
	if err != nil {
		return err
	}
	if cmd.Bool("count") && !cmd.IsSet("ext") {
		return errors.New("--count counts an extension's instructions, so it needs --ext")
	}
	unit, err := loader.Compile(ctx, loader.Program, bridge.Input{Name: in.name, Source: in.data}, options)
	if err != nil {
		return err
	}
	emulation, err := unit.Emulation(ctx, loader.Program, cmd.Bool("count"))
	if err != nil {
		return err
	}
	image, err := loader.Executable(ctx, unit, cmd.String("entry-function"), cmd.StringSlice("load"), emulation...)
	if err != nil {
		return err
	}
	args, kept := append([]string{path}, cmd.Args().Tail()...), cmd.String("keep")
	if kept == "" {
		return loader.ExecImage(image, args)
	}
	if err := keepProgram(kept, image, in); err != nil {
		return err
	}
	return loader.Exec(kept, args)
}

func keepProgram(path string, image []byte, in *input) error {
	if old, err := os.Stat(path); path == standardStream || err == nil && !old.Mode().IsRegular() {
		return errors.New("-keep needs the name of an ordinary file")
	}
	err := writeOutput(path, func(w io.Writer) error {
		_, err := w.Write(image)
		return err
	}, in)
	if err != nil {
		return err
	}
	written, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Whoever may read it may run it.
	return os.Chmod(path, written.Mode()|written.Mode()&0o444>>2)
}
