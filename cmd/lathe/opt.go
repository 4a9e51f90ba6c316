package main

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"strings"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/bitcode"
	"github.com/lathe-ir/lathe/ir/debuginfo"
	"github.com/lathe-ir/lathe/ir/reader"
	"github.com/lathe-ir/lathe/ir/transform"
	"github.com/urfave/cli/v3"
)

func optCommand() *cli.Command {
	return &cli.Command{
		Name:        "opt",
		Usage:       "verify IR, transform it, and write it as text or bitcode",
		ArgsUsage:   "[FILE]",
		Description: "Examples:\n   lathe opt -S -O2 prog.ll -o fast.ll\n   lathe opt prog.ll -o prog.bc\n   lathe opt -S -passes=mem2reg,inline,early-cse prog.ll\n   lathe opt -disable-output prog.ll",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "S", Usage: "write text, even to a file named *.bc"},
			&cli.BoolFlag{Name: "f", Usage: "write bitcode, whatever the output is named"},
			&cli.StringFlag{Name: "o", Value: standardStream, Usage: "write to `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Usage: "run `PASSES` in order, of " + transform.Pipeline(transform.Passes()).String()},
			choiceFlag("O", "run the whole optimiser before any passes; 0 inlines only what is alwaysinline", "none|0|1|2|3|s|z"),
			&cli.BoolFlag{Name: "verify-each", Usage: "verify after each pass, and not only the last"},
			&cli.BoolFlag{Name: "disable-output", Usage: "only verify"},
			&cli.BoolFlag{Name: "strip-debug", Usage: "remove debug information"},
			&cli.StringFlag{Name: "mtriple", Usage: "give the module the target `TRIPLE`"},
			&cli.StringFlag{Name: "mcpu", Usage: "give `CPU` to the functions that name no processor"},
			&cli.StringSliceFlag{Name: "mattr", Usage: "add `FEATURES` to each function's own, as in +avx2,-bmi"},
		},
		Action: runOpt,
	}
}

func runOpt(_ context.Context, cmd *cli.Command) error {
	path, silent := cmd.String("o"), cmd.Bool("disable-output")
	passes, err := chosenPasses(cmd)
	if err != nil {
		return err
	}
	in, err := soleInput(cmd)
	if err != nil {
		return err
	}
	// Nearly all that reading and printing allocate stays in use, so a collection would free nothing.
	collector := debug.SetGCPercent(-1)
	m, err := reader.ParseLazy(in.name, in.data)
	if err != nil {
		return err
	}
	if err := prepareModule(cmd, m); err != nil {
		return err
	}
	if len(passes) > 0 {
		debug.SetGCPercent(collector)
		err = passes.Run(m)
	}
	if err != nil || silent {
		return err
	}
	return writeOutput(path, func(w io.Writer) error {
		if !cmd.Bool("S") && (cmd.Bool("f") || strings.HasSuffix(path, ".bc")) {
			return bitcode.Write(w, m)
		}
		_, err := m.WriteTo(w)
		return err
	}, in)
}

// prepareModule reads the bodies of m, applies the flags that change it before any pass, and verifies it.
func prepareModule(cmd *cli.Command, m *ir.Module) error {
	if triple := cmd.String("mtriple"); triple != "" { // its layout decides the alignments that bodies leave out
		if m.Triple = triple; triple == "native" {
			m.Triple = lathe.HostTriple()
		}
		if err := m.SetLayout(m.Layout.String()); err != nil {
			return err
		}
	}
	if err := m.Materialize(); err != nil {
		return err
	}
	if cmd.Bool("strip-debug") {
		if err := debuginfo.Strip(m); err != nil {
			return err
		}
	}
	for _, f := range m.Functions() {
		setProcessor(f, cmd.String("mcpu"), strings.Join(cmd.StringSlice("mattr"), ","))
	}
	return m.Verify()
}

// setProcessor records -mcpu and -mattr in a definition's attributes, with the precedence that they have in a compile.
func setProcessor(f *ir.Function, cpu, features string) {
	if f.IsDeclaration() {
		return
	}
	if _, named := f.Attributes.Fn().Lookup("target-cpu"); !named && cpu != "" {
		f.AddAttr(ir.StringAttr("target-cpu", cpu))
	}
	if own, _ := f.Attributes.Fn().Lookup("target-features"); features != "" {
		f.AddAttr(ir.StringAttr("target-features", strings.TrimPrefix(own+","+features, ",")))
	}
}

// chosenPasses returns the passes of -passes, with checks that blame Lathe if they leave invalid IR.
func chosenPasses(cmd *cli.Command) (checked transform.Pipeline, err error) {
	names := cmd.String("passes")
	if level := cmd.String("O"); level != "none" {
		names = strings.TrimSuffix("default<O"+level+">,"+names, ",")
	}
	if names == "" {
		return nil, nil
	}
	passes, err := transform.ParsePipeline(names)
	for i, pass := range passes {
		if checked = append(checked, blamed(pass)); !cmd.Bool("verify-each") && i < len(passes)-1 {
			continue
		}
		checked = append(checked, transform.Pass{Module: func(m *ir.Module) error {
			if err := m.Verify(); err != nil {
				return &lathe.InternalError{Pass: passes[:i+1].String(), Cause: err}
			}
			return nil
		}})
	}
	return checked, err
}

// blamed returns a pass whose panics name it, and the function that it was working on.
func blamed(pass transform.Pass) transform.Pass {
	return transform.Pass{Module: func(m *ir.Module) (err error) {
		var current string
		defer func() {
			if bug, ok := errors.AsType[*lathe.InternalError](err); ok {
				bug.Function = current
			}
		}()
		defer catchBug(pass.Name, &err)
		watched := pass
		if pass.Body != nil {
			watched.Body = func(body *ir.Body) bool {
				current = body.Function().Name()
				return pass.Body(body)
			}
		}
		return transform.Pipeline{watched}.Run(m)
	}}
}
