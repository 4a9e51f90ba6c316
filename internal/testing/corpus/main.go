// Corpus turns real programs and test suites into IR, checks that Lathe compiles them rightly, and
// measures it beside llc. It needs Debian. docs/testing.md describes it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"
)

// corpus is the cache of modules, and the compiler to judge on them.
type corpus struct {
	dir string
	// compiler takes llc's flags.
	compiler []string
	rounds   int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := command().Run(ctx, os.Args)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "corpus:", err)
		os.Exit(1)
	}
}

func command() *cli.Command {
	cache, _ := os.UserCacheDir()
	variants := &cli.StringSliceFlag{Name: "variants", Value: []string{"O0", "O2"}, Usage: "any of O0, O1, O2, v3, g and raw"}
	return &cli.Command{
		Name:        "corpus",
		Usage:       "check and measure Lathe on real programs",
		Description: "A GLOB picks modules by PROGRAM/VARIANT.EXTENSION, such as 'lua/*.ll' or '*/O2.bc'.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "cache", Value: filepath.Join(cache, "lathe-corpus"), Usage: "keep the corpus in `DIR`"},
			&cli.StringFlag{Name: "compiler", Value: "lathe build", Usage: "judge `COMMAND`, which takes llc's flags"},
			&cli.IntFlag{Name: "rounds", Value: 5, Usage: "time each thing `N` times"},
		},
		Commands: []*cli.Command{
			{Name: "build", ArgsUsage: "[PROGRAM...]", Usage: "make the programs' modules", Action: action((*corpus).build)},
			{
				Name: "build-gcc", Usage: "make a suite from GCC's tests", Action: action((*corpus).buildGCC),
				Flags: []cli.Flag{
					variants,
					&cli.StringFlag{Name: "folder", Value: "gcc.c-torture/execute", Usage: "the folder of GCC's testsuite"},
					&cli.StringFlag{Name: "files", Value: "*.c", Usage: "the tests in it"},
				},
			},
			{
				Name: "build-csmith", Usage: "make a suite of random C programs", Action: action((*corpus).buildCsmith),
				Flags: []cli.Flag{
					variants,
					&cli.IntFlag{Name: "first", Value: 1, Usage: "the first seed"},
					&cli.IntFlag{Name: "last", Value: 200, Usage: "the last seed"},
				},
			},
			{Name: "check", ArgsUsage: "[GLOB...]", Usage: "compile, link and run the programs", Action: action((*corpus).check)},
			{Name: "suite", ArgsUsage: "[DIR...]", Usage: "compile, link and run the suites' tests", Action: action((*corpus).suite)},
			{Name: "speed", ArgsUsage: "[GLOB...]", Usage: "compare compile time and memory with the peers'", Action: action((*corpus).speed)},
			{Name: "quality", ArgsUsage: "[GLOB...]", Usage: "compare run time and code size with llc -O2's", Action: action((*corpus).quality)},
		},
	}
}

func action(run func(*corpus, context.Context, *cli.Command) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		dir, err := filepath.Abs(cmd.String("cache"))
		if err != nil {
			return err
		}
		return run(&corpus{dir, withObjectFlags(strings.Fields(cmd.String("compiler"))...), max(cmd.Int("rounds"), 1)}, ctx, cmd)
	}
}
