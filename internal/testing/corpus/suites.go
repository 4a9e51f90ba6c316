package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"
)

func (c *corpus) buildGCC(ctx context.Context, cmd *cli.Command) error {
	tests := c.source("gcc-testsuite")
	err := create(tests, func(draft string) error {
		dir, err := c.debianSource(ctx, "gcc-12")
		if err != nil {
			return err
		}
		archives, err := glob(dir, "gcc-12*.tar.xz")
		if err != nil {
			return err
		}
		return runAll(ctx, "", []string{"mkdir", draft},
			[]string{"tar", "-xf", archives[0], "-C", draft, "--strip-components=3", "--wildcards", "*/gcc/testsuite/g[c+]*"})
	})
	if err != nil {
		return err
	}
	folder := cmd.String("folder")
	sources, err := glob(filepath.Join(tests, folder), cmd.String("files"))
	if err != nil {
		return err
	}
	return c.buildSuite(ctx, cmd, strings.ReplaceAll(folder, "/", "-"), sources)
}

func (c *corpus) buildCsmith(ctx context.Context, cmd *cli.Command) error {
	first, last := cmd.Int("first"), cmd.Int("last")
	sources := make([]string, max(last-first+1, 0))
	err := inParallel(ctx, sources, func(ctx context.Context, i int, _ string) error {
		seed := strconv.Itoa(first + i)
		sources[i] = c.source("csmith", seed+".c")
		return create(sources[i], func(draft string) error {
			return runAll(ctx, filepath.Dir(draft), []string{"csmith", "--seed", seed, "-o", seed + ".c"})
		})
	})
	if err != nil {
		return err
	}
	return c.buildSuite(ctx, cmd, fmt.Sprintf("csmith-%d-%d", first, last), sources, "-I/usr/include/csmith")
}

// buildSuite makes a folder of tests for each variant.
func (c *corpus) buildSuite(ctx context.Context, cmd *cli.Command, name string, sources []string, includes ...string) error {
	for _, variant := range cmd.StringSlice("variants") {
		folder := filepath.Join(c.dir, "suites", name+"-"+variant)
		flags, err := variantFlags(variant)
		if err := cmp.Or(err, createFile(folder+"/link", "g++\n", 0o666)); err != nil {
			return err
		}
		err = inParallel(ctx, sources, func(ctx context.Context, _ int, source string) error {
			test := filepath.Join(folder, withExtension(filepath.Base(source), ".ll"))
			if exists(test) {
				return nil
			}
			return inScratch(folder, func(scratch string) error { return keepTest(ctx, source, test, scratch, with(flags, includes...)) })
		})
		if err != nil {
			return err
		}
		tests, err := glob(folder, "*.ll")
		if err != nil {
			return err
		}
		fmt.Printf("%s: %d tests\n", folder, len(tests))
	}
	return nil
}

// keepTest makes a test from source, if it passes and prints the same with llc -O0 and llc -O2.
func keepTest(ctx context.Context, source, test, scratch string, flags []string) error {
	const clangLimit, runLimit = 20 * time.Second, 2 * time.Second
	compiler, module := []string{"clang-22", "-std=gnu17", "-Wno-everything"}, scratch+"/a.ll"
	if filepath.Ext(source) != ".c" {
		compiler = []string{"clang++-22", "-w"}
	}
	if err := createFile(scratch+"/link", "g++\n", 0o666); err != nil {
		return err
	}
	compiler = with(with(compiler, flags...), "-fPIC", "-fno-crash-diagnostics", "-S", "-emit-llvm", source, "-o", module)
	if _, err := runFor(ctx, clangLimit, "", compiler...); err != nil {
		return fatal(ctx, err)
	}
	var printed [2][]byte
	for i, level := range []string{"-O0", "-O2"} {
		err := link(ctx, llc(level), module, scratch+"/a")
		if err == nil {
			printed[i], err = runFor(ctx, runLimit, scratch, "./a")
		}
		if err != nil {
			return fatal(ctx, err)
		}
	}
	if !bytes.Equal(printed[0], printed[1]) {
		return nil
	}
	if len(printed[0]) > 0 {
		if err := os.WriteFile(withExtension(test, ".expected"), printed[0], 0o666); err != nil {
			return err
		}
	}
	return os.Rename(module, test)
}

// fatal returns an error only if err is no fault of the test's: a missing tool, or an interrupt.
func fatal(ctx context.Context, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return err
	}
	return ctx.Err()
}
