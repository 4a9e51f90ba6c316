// Lathe compiles LLVM IR, and stands in for several of LLVM's tools. Run `lathe --help` for the list.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe"
	_ "github.com/lathe-ir/lathe/cmd/lathe/internal/mainstack"
	"github.com/lathe-ir/lathe/internal/support/heap"
)

const (
	exitBadInput = 1
	exitBug      = 2
)

// subcommands returns the commands that the arguments may need. Making and checking the flags of all would slow a small compile.
func subcommands(args []string) []*cli.Command {
	if len(args) > 1 && args[1] == "build" {
		return []*cli.Command{buildCommand()}
	}
	return []*cli.Command{
		buildCommand(),
		runCommand(),
		genCommand(),
		ccCommand("cc", "C"),
		ccCommand("c++", "C++"),
		rustcCommand(),
		statsCommand(),
		optCommand(),
		mcCommand(),
		tblgenCommand(),
	}
}

func main() {
	runtime.MemProfileRate = 0
	args := os.Args[1:]
	tool := standIn(args)
	if tool != nil {
		args = nil // the files that they name are not Lathe's to read
	}
	heap.Own(inputSize(args))
	if tool != nil {
		os.Exit(runStandIn(tool))
	}
	root := rootCommand(os.Args)
	args, err := normalizeArguments(root, os.Args)
	if err == nil {
		err = root.Run(context.Background(), args)
	}
	if err != nil {
		os.Exit(report(err))
	}
}

func rootCommand(args []string) *cli.Command {
	root := &cli.Command{
		Name:                  "lathe",
		Usage:                 "a fast compiler back end for LLVM IR",
		Description:           "Examples:\n   lathe build prog.ll -o prog.o && gcc prog.o -o prog\n   lathe build --help",
		Version:               version(),
		Commands:              subcommands(args),
		EnableShellCompletion: true,
		OnUsageError:          usageError,
		ExitErrHandler:        func(context.Context, *cli.Command, error) {}, // main reports errors
		Action: func(_ context.Context, cmd *cli.Command) error {
			if cmd.Args().Present() {
				return fmt.Errorf("there is no command %q: see `lathe --help`", cmd.Args().First())
			}
			return cli.ShowRootCommandHelp(cmd)
		},
	}
	for _, cmd := range root.Commands {
		// File names may hold commas, or be "help".
		cmd.DisableSliceFlagSeparator, cmd.HideHelpCommand, cmd.OnUsageError = true, true, usageError
		action := cmd.Action
		cmd.Action = func(ctx context.Context, cmd *cli.Command) (err error) {
			defer catchBug(cmd.Name, &err)
			return action(ctx, cmd)
		}
	}
	return root
}

// catchBug, when deferred, turns a panic into the report of a bug in the named step.
func catchBug(step string, err *error) {
	if value := recover(); value != nil {
		*err = &lathe.InternalError{Pass: step, Cause: fmt.Errorf("%v", value), Stack: debug.Stack()}
	}
}

func usageError(_ context.Context, cmd *cli.Command, err error, _ bool) error {
	return fmt.Errorf("%w: see `%s --help`", err, cmd.FullName())
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// report prints err and returns the exit status for it.
func report(err error) int {
	var bug *lathe.InternalError
	if errors.As(err, &bug) {
		fmt.Fprintf(os.Stderr, "lathe: %v\nThis is a bug in Lathe. Please report it with the input.\n%s", err, bug.Stack)
		return exitBug
	}
	message := err.Error()
	// An error with a place in a file comes already labelled.
	if first, _, _ := strings.Cut(message, "\n"); !strings.Contains(first, ": error: ") {
		message = "lathe: error: " + strings.TrimPrefix(message, "error: ")
	}
	fmt.Fprintln(os.Stderr, message)
	return exitBadInput
}
