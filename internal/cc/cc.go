// Package cc puts Lathe into builds that expect clang or rustc. That compiler stays the front end and the driver of
// the link, and gives bitcode to Lathe in place of LLVM's optimiser and back end.
//
// It uses the process's own streams and environment, so it is only for the command.
package cc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/lathe-ir/lathe"
)

// command returns a program that has the streams of this one.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// run names the program in its error, which matters if a signal ended it.
func run(cmd *exec.Cmd) error {
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
	}
	return nil
}

func isBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// smallModule is the size of bitcode below which a second worker costs a build more CPU time than it saves in waiting.
const smallModule = 2 << 20

func compile(ctx context.Context, name string, bitcode []byte, options lathe.Options) ([]byte, error) {
	var out bytes.Buffer
	options.Log = os.Stderr
	if len(bitcode) < smallModule {
		options.Jobs = 1
	}
	err := lathe.CompileSource(ctx, &out, name, bitcode, options)
	return out.Bytes(), err
}

// replace gives a path new content. It makes a new file, since the old may have other links, as in a compiler's cache.
// If it fails it leaves no file, which a build would take to be finished.
func replace(path string, data []byte) error {
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	removeRegular(path)
	err := os.WriteFile(path, data, 0o666)
	if err != nil {
		removeRegular(path)
	}
	return err
}

// removeRegular spares devices, such as /dev/null.
func removeRegular(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && path != "-" {
		_ = os.Remove(path) // if it stays, the write that follows says why
	}
}
