package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v3"
)

const (
	compileLimit = 5 * time.Minute
	programLimit = 2 * time.Minute
	testLimit    = 30 * time.Second
)

func label(module string) string {
	return filepath.Base(filepath.Dir(module)) + "/" + filepath.Base(module)
}

func beside(module, name string) string { return filepath.Join(filepath.Dir(module), name) }

// modules returns those that cmd's arguments pick, or else the usual ones.
func (c *corpus) modules(cmd *cli.Command, usual ...string) ([]string, error) {
	if cmd.Args().Present() {
		usual = cmd.Args().Slice()
	}
	return glob(c.dir, usual...)
}

// link compiles a module to executable.o, and links that as the file `link` beside the module says.
func link(ctx context.Context, compiler []string, module, executable string) error {
	described, err := os.ReadFile(beside(module, "link"))
	if errors.Is(err, fs.ErrNotExist) {
		described = []byte("gcc -lm")
	} else if err != nil {
		return err
	}
	if _, err := runFor(ctx, compileLimit, "", with(compiler, module, "-o", executable+".o")...); err != nil {
		return err
	}
	linker, libraries, _ := strings.Cut(strings.TrimSpace(string(described)), " ")
	return runAll(ctx, "", with([]string{linker, executable + ".o", "-o", executable}, strings.Fields(libraries)...))
}

func compare(printed []byte, expectedPath string) error {
	expected, err := os.ReadFile(expectedPath)
	if err == nil && !bytes.Equal(printed, expected) {
		err = errors.New("wrong output")
	}
	return err
}

// checkProgram builds a program's module and runs it.
func (c *corpus) checkProgram(ctx context.Context, module, executable string) error {
	if err := link(ctx, c.compiler, module, executable); err != nil {
		return err
	}
	printed, err := runFor(ctx, programLimit, "", beside(module, "run"), executable)
	if err != nil {
		return err
	}
	return compare(printed, beside(module, "expected"))
}

// checkTest builds a test, which must exit with zero and print its .expected, if it has one.
func (c *corpus) checkTest(ctx context.Context, module, executable string) error {
	if err := link(ctx, c.compiler, module, executable); err != nil {
		return err
	}
	printed, err := runFor(ctx, testLimit, filepath.Dir(executable), executable)
	if expected := withExtension(module, ".expected"); err == nil && exists(expected) {
		return compare(printed, expected)
	}
	return err
}

func (c *corpus) check(ctx context.Context, cmd *cli.Command) error {
	modules, err := c.modules(cmd, "*/*.ll", "*/*.bc")
	if err != nil {
		return err
	}
	return tally(ctx, modules, c.checkProgram)
}

func (c *corpus) suite(ctx context.Context, cmd *cli.Command) error {
	folders, pattern := cmd.Args().Slice(), "*.ll"
	if len(folders) == 0 {
		folders, pattern = []string{c.dir}, "suites/*/*.ll"
	}
	var tests []string
	for _, folder := range folders {
		found, err := glob(folder, pattern)
		if err != nil {
			return err
		}
		tests = append(tests, found...)
	}
	return tally(ctx, tests, c.checkTest)
}

func tally(ctx context.Context, modules []string, check func(ctx context.Context, module, executable string) error) error {
	var failed atomic.Int64
	err := inParallel(ctx, modules, func(ctx context.Context, _ int, module string) error {
		err := inScratch("", func(scratch string) error { return check(ctx, module, scratch+"/a") })
		if err != nil && ctx.Err() == nil {
			failed.Add(1)
			fmt.Printf("FAIL %s: %v\n", label(module), err)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	fmt.Printf("%d passed, %d failed\n", int64(len(modules))-failed.Load(), failed.Load())
	if failed.Load() > 0 {
		return errors.New("not all passed")
	}
	return nil
}
