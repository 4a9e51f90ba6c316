package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/google/shlex"
)

// maxResponseFiles bounds those of one command line, since they may name one another.
const maxResponseFiles = 1000

// readResponseFile returns the arguments that @FILE stands for. As in LLVM's tools, an argument that names no file stays as it is.
func readResponseFile(arg string) (args []string, found bool, err error) {
	path, ok := strings.CutPrefix(arg, "@")
	if _, err := os.Stat(path); !ok || err != nil {
		return nil, false, nil
	}
	text, err := os.ReadFile(path)
	if err == nil {
		args, err = shlex.Split(strings.TrimPrefix(string(text), "\uFEFF"))
	}
	if err != nil {
		return nil, true, fmt.Errorf("cannot read the arguments in %s: %w", path, err)
	}
	return args, true, nil
}
