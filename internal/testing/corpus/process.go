package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// run runs a command in dir, or else in the current folder, and returns its standard output.
func run(ctx context.Context, dir string, command ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return nil, fmt.Errorf("%s: %w: %.200s", filepath.Base(command[0]), err, said)
	}
	return out, nil
}

// runAll runs commands in order, until one fails.
func runAll(ctx context.Context, dir string, commands ...[]string) error {
	for _, command := range commands {
		if _, err := run(ctx, dir, command...); err != nil {
			return err
		}
	}
	return nil
}

func with(command []string, more ...string) []string { return slices.Concat(command, more) }

func withObjectFlags(command ...string) []string {
	return with(command, "-relocation-model=pic", "-filetype=obj")
}

func llc(level string) []string { return withObjectFlags("llc-22", level) }

// inScratch calls work with a folder that lasts only as long as the call.
func inScratch(parent string, work func(scratch string) error) error {
	scratch, err := os.MkdirTemp(parent, "scratch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return work(scratch)
}

// inParallel calls work for each item, on every processor, until one fails.
func inParallel[T any](ctx context.Context, items []T, work func(ctx context.Context, i int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return work(ctx, i, item)
		})
	}
	return group.Wait()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// create makes path, unless it exists, by having fill make a file or folder of another name.
// So whatever is in the cache is complete.
func create(path string, fill func(draft string) error) error {
	if exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return inScratch(filepath.Dir(path), func(scratch string) error {
		draft := filepath.Join(scratch, filepath.Base(path))
		if err := fill(draft); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
}

func createFile(path, content string, mode os.FileMode) error {
	return create(path, func(draft string) error { return os.WriteFile(draft, []byte(content), mode) })
}

// glob returns the files under dir that match any of the patterns. It is an error if there are none.
func glob(dir string, patterns ...string) ([]string, error) {
	var found []string
	for _, pattern := range patterns {
		matches, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			found = append(found, filepath.Join(dir, match))
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("nothing in %s matches %q", dir, patterns)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// runFor is run with a time limit.
func runFor(ctx context.Context, limit time.Duration, dir string, command ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, err := run(ctx, dir, command...)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("%s took more than %v", filepath.Base(command[0]), limit)
	}
	return out, err
}
