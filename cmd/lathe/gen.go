package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/internal/gen"
)

func genCommand() *cli.Command {
	// The files' triples say what the target is, and nothing emulates an extension in a Go program.
	shared := slices.DeleteFunc(compileFlags(), func(flag cli.Flag) bool {
		return slices.Contains([]string{"mtriple", "march", "mcpu", "ext"}, flag.Names()[0])
	})
	return &cli.Command{
		Name:      "gen",
		Usage:     "write Go assembly for the functions that the package here declares with no bodies",
		ArgsUsage: "FILE...",
		Description: `Each function is taken from the IR function of the same name. The files may be for amd64, for arm64 or for both.

Examples:
   lathe gen kernels.ll
   lathe gen -mcpu=x86-64,x86-64-v3 kernels_amd64.ll kernels_arm64.ll`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "o", Value: "lathe", Usage: "start the names of the generated files and helpers with `NAME`"},
			&cli.StringSliceFlag{Name: "march", Usage: "compile files with no triple for these `ARCHS`, of amd64 and arm64", DefaultText: "those of the other files, or amd64"},
			&cli.StringSliceFlag{Name: "mcpu", Usage: "make a version for each of these `CPUS`; the best that a machine has runs"},
		}, shared...),
		Action: generate,
	}
}

func generate(ctx context.Context, cmd *cli.Command) error {
	if !cmd.Args().Present() {
		return errors.New("name the files of IR: see `lathe gen --help`")
	}
	list := func(flag string) []string {
		return strings.FieldsFunc(strings.Join(cmd.StringSlice(flag), ","), func(c rune) bool { return c == ',' || c == ' ' })
	}
	options := gen.Options{Dir: ".", Prefix: cmd.String("o"), Architectures: list("march"), CPUs: list("mcpu")}
	if !token.IsIdentifier(options.Prefix) || options.Prefix[0] == '_' {
		return fmt.Errorf("-o takes the start of a Go identifier, such as kernels, and not %q", options.Prefix)
	}
	var err error
	if options.Compiler, err = compileOptions(cmd); err != nil {
		return err
	}
	var inputs []*input
	var sources []gen.Source
	for _, path := range cmd.Args().Slice() {
		in, err := readInput(path)
		if err != nil {
			return err
		}
		inputs, sources = append(inputs, in), append(sources, gen.Source{Name: in.name, Data: in.data})
	}
	files, err := gen.Generate(ctx, sources, options)
	if err != nil {
		return err
	}
	for _, file := range files {
		if old, err := os.ReadFile(file.Name); err == nil && !bytes.Contains(old, []byte(strings.TrimSpace(gen.Header))) {
			return fmt.Errorf("%s was not written by lathe gen, and would be lost; choose another name with -o", file.Name)
		}
	}
	for _, file := range files {
		write := func(w io.Writer) error {
			_, err := w.Write(file.Content)
			return err
		}
		if err := writeOutput(file.Name, write, inputs...); err != nil {
			return err
		}
	}
	return nil
}
