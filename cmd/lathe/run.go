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
			&cli.StringSliceFlag{Name: "extra-module", TakesFile: true, Usage: "link the IR in `FILE` into the program too"},
			&cli.StringFlag{Name: "fake-argv0", Usage: "give the program `NAME` as its argv[0]", DefaultText: "the file's name"},
			choiceFlag("jit-kind", "taken as lli takes it; all of the code is compiled first", "orc|orc-lazy|mcjit"),
			choiceFlag("relocation-model", "taken as lli takes it; the program is position-independent", "pic|static|dynamic-no-pic"),
			&cli.BoolFlag{Name: "count", Usage: "print, at the program's exit, how often each of the extension's instructions ran"},
			&cli.StringFlag{Name: "keep", TakesFile: true, Usage: "write the program to `FILE` and run it from there, for perf and gdb on Linux"},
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
	if cmd.IsSet("extra-module") && cmd.IsSet("ext") {
		return errors.New("an extension is emulated in only one module, so --ext cannot go with -extra-module; join the modules first")
	}
	inputs := []*input{in}
	for _, extra := range cmd.StringSlice("extra-module") {
		more, err := readInput(extra)
		if err != nil {
			return err
		}
		inputs = append(inputs, more)
	}
	units := make([]loader.Unit, len(inputs))
	for i, in := range inputs {
		if units[i], err = loader.Compile(ctx, loader.Program, bridge.Input{Name: in.name, Source: in.data}, options); err != nil {
			return err
		}
	}
	emulation, err := units[0].Emulation(ctx, loader.Program, cmd.Bool("count"))
	if err != nil {
		return err
	}
	program := loader.Process{Units: units, Main: cmd.String("entry-function"), Others: emulation, Libraries: cmd.StringSlice("load")}
	args, kept := append([]string{cmp.Or(cmd.String("fake-argv0"), path)}, cmd.Args().Tail()...), cmd.String("keep")
	if kept == "" {
		return program.Run(ctx, args)
	}
	image, err := program.Executable(ctx)
	if err != nil {
		return err
	}
	if err := keepProgram(kept, image, inputs); err != nil {
		return err
	}
	return loader.Exec(kept, args)
}

func keepProgram(path string, image []byte, inputs []*input) error {
	if old, err := os.Stat(path); path == standardStream || err == nil && !old.Mode().IsRegular() {
		return errors.New("-keep needs the name of an ordinary file")
	}
	err := writeOutput(path, func(w io.Writer) error {
		_, err := w.Write(image)
		return err
	}, inputs...)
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
