package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/lathe-ir/lathe"
	"github.com/urfave/cli/v3"
)

// linkFlags returns the flags that only -filetype=exe and -filetype=shared take.
func linkFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "l", Usage: "link with the shared library lib`NAME`.so, or the one at that path"},
		&cli.StringSliceFlag{Name: "L", TakesFile: true, Usage: "look for libraries in `FOLDER` first"},
		&cli.StringSliceFlag{Name: "rpath", TakesFile: true, Usage: "look for libraries in `FOLDER` when the output is loaded"},
		&cli.StringFlag{Name: "soname", Usage: "have programs ask for the shared library by `NAME`"},
	}
}

// checkNotLinking refuses those flags for any other output.
func checkNotLinking(cmd *cli.Command) error {
	for _, flag := range linkFlags() {
		if name := flag.Names()[0]; cmd.IsSet(name) {
			return fmt.Errorf("-%s needs -filetype=exe or -filetype=shared", name)
		}
	}
	return nil
}

// buildLinked compiles all the inputs into an executable or a shared library.
func buildLinked(ctx context.Context, cmd *cli.Command, options lathe.Options) error {
	in, err := readInput(cmp.Or(cmd.Args().First(), standardStream))
	if err != nil {
		return err
	}
	var inputs []*input
	if options.Link, inputs, err = readLibraries(slices.Concat(cmd.Args().Tail(), cmd.StringSlice("link"))); err != nil {
		return err
	}
	options.Libraries, options.LibraryPaths = cmd.StringSlice("l"), cmd.StringSlice("L")
	options.RunPaths, options.SharedName = cmd.StringSlice("rpath"), cmd.String("soname")
	path := defaultOutput(in.path, ".so")
	if options.Format = lathe.SharedLibrary; cmd.String("filetype") == "exe" {
		if options.Format, path = lathe.Executable, defaultOutput(in.path, ""); path == in.path {
			path = "a.out"
		}
	}
	compile := func(w io.Writer) error { return lathe.CompileSource(ctx, w, in.name, in.data, options) }
	return writeWithMode(cmp.Or(cmd.String("o"), path), 0o777, compile, append(inputs, in)...)
}
