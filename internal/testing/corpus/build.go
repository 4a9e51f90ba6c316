package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"
)

// build gives each program a folder with VARIANT.ll and VARIANT.bc, and the files link, run and expected.
func (c *corpus) build(ctx context.Context, cmd *cli.Command) error {
	all, names := programs(), cmd.Args().Slice()
	for _, name := range names {
		if !slices.ContainsFunc(all, func(p program) bool { return p.name == name }) {
			return fmt.Errorf("there is no program %q", name)
		}
	}
	err := create(c.source("drivers"), func(draft string) error { return os.CopyFS(filepath.Dir(draft), drivers) })
	if err != nil {
		return err
	}
	for _, p := range all {
		if len(names) == 0 || slices.Contains(names, p.name) {
			if err := c.buildProgram(ctx, &p); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

func (c *corpus) buildProgram(ctx context.Context, p *program) error {
	dir := filepath.Join(c.dir, p.name)
	script := "#!/usr/bin/env bash\nset -euo pipefail\nsrc=$(dirname \"$0\")/../src\n" + p.run + "\n"
	if err := cmp.Or(createFile(dir+"/link", p.link+"\n", 0o666), createFile(dir+"/run", script, 0o777)); err != nil {
		return err
	}
	if strings.Contains(p.run, "$src/text") {
		if err := c.sampleText(ctx); err != nil {
			return err
		}
	}
	for _, variant := range p.variants {
		bitcode := filepath.Join(dir, variant+".bc")
		err := create(bitcode, func(draft string) error {
			fmt.Println(label(bitcode))
			return c.makeModule(ctx, p, variant, draft)
		})
		if err != nil {
			return err
		}
		err = create(withExtension(bitcode, ".ll"), func(draft string) error {
			return runAll(ctx, "", []string{"llvm-dis-22", bitcode, "-o", draft})
		})
		if err != nil {
			return err
		}
	}
	return create(dir+"/expected", func(draft string) error {
		if err := link(ctx, llc("-O0"), dir+"/O2.bc", draft+".exe"); err != nil {
			return err
		}
		printed, err := run(ctx, "", dir+"/run", draft+".exe")
		return cmp.Or(err, os.WriteFile(draft, printed, 0o666))
	})
}

// sourcesOf fetches a program's source files and returns their paths.
func (c *corpus) sourcesOf(ctx context.Context, p *program) ([]string, error) {
	if p.debian != "" {
		dir, err := c.debianSource(ctx, p.debian)
		if err == nil && p.prepare != nil {
			err = runAll(ctx, dir, p.prepare)
		}
		if err != nil {
			return nil, err
		}
	}
	sources, err := glob(c.source(), p.sources...)
	return slices.DeleteFunc(sources, func(path string) bool { return filepath.Base(path) == p.omit }), err
}

// makeModule compiles a program's sources into one module of bitcode. It leaves other files beside it.
func (c *corpus) makeModule(ctx context.Context, p *program, variant, output string) error {
	sources, err := c.sourcesOf(ctx, p)
	if err != nil {
		return err
	}
	compiler := with([]string{p.compiler}, p.flags...)
	if p.compiler == "rustc" {
		level := map[string][]string{
			"O0": {"-Copt-level=0"}, "O2": {"-Copt-level=3"}, "v3": {"-Copt-level=3", "-Ctarget-cpu=x86-64-v3"},
			raw: {"-Copt-level=3", "-Cno-prepopulate-passes", "-Cpasses=globaldce"},
		}
		return runAll(ctx, filepath.Dir(output),
			with(with(compiler, level[variant]...), "--emit=llvm-bc=full.bc,link=full", sources[0]),
			[]string{"opt-22", "--strip-debug", "full.bc", "-o", output})
	}
	flags, err := variantFlags(variant)
	if err != nil {
		return err
	}
	parts := make([]string, len(sources))
	err = inParallel(ctx, sources, func(ctx context.Context, i int, source string) error {
		parts[i] = output + strconv.Itoa(i)
		return runAll(ctx, c.source(), with(with(compiler, flags...), "-w", "-fPIC", "-c", "-emit-llvm", source, "-o", parts[i]))
	})
	if err != nil {
		return err
	}
	return runAll(ctx, "", with([]string{"llvm-link-22", "-o", output}, parts...))
}
