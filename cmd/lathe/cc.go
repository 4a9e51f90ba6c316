package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/lathe-ir/lathe/internal/cc"
)

// These commands appear only in the help. Their arguments are another compiler's, so standIn takes them unparsed.

func ccCommand(name, language string) *cli.Command {
	return &cli.Command{
		Name:      name,
		Usage:     "compile " + language + ", with clang as the front end and with its flags",
		ArgsUsage: "[CLANG'S ARGUMENTS]",
		Description: `The front end is $LATHE_CLANG, or else clang-22, or else clang.

Examples:
   lathe ` + name + ` -O2 -g prog.c -o prog
   make CC='lathe cc' CXX='lathe c++'`,
	}
}

func rustcCommand() *cli.Command {
	return &cli.Command{
		Name:      "rustc",
		Usage:     "compile Rust, with rustc as the front end and with its flags",
		ArgsUsage: "[RUSTC'S ARGUMENTS]",
		Description: `Examples:
   RUSTC_WRAPPER=lathe cargo build
   lathe rustc -O main.rs`,
	}
}

// standIn returns what to run if the arguments are another compiler's, or nil.
func standIn(args []string) func(context.Context) error {
	switch {
	case len(args) == 0:
	case cc.IsRustLinker():
		return func(ctx context.Context) error { return cc.LinkRust(ctx, args) }
	case args[0] == "cc":
		return func(ctx context.Context) error { return cc.Clang(ctx, args[1:]) }
	case args[0] == "c++":
		return func(ctx context.Context) error {
			return cc.Clang(ctx, append([]string{"--driver-mode=g++"}, args[1:]...))
		}
	// cargo gives a wrapper the path of the compiler.
	case strings.TrimSuffix(filepath.Base(args[0]), ".exe") == "rustc", filepath.Base(args[0]) == "clippy-driver":
		return func(ctx context.Context) error { return cc.Rustc(ctx, args[0], args[1:]) }
	}
	return nil
}

// runStandIn returns the exit status. A tool that has failed has already said why.
func runStandIn(tool func(context.Context) error) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := func() (err error) {
		defer catchBug("cc", &err)
		return tool(ctx)
	}()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && failed.ExitCode() > 0 {
		return failed.ExitCode()
	} else if err != nil {
		return report(err)
	}
	return 0
}
