// Generate writes the isa package's tables, from the TableGen description, into
// the current directory. It does not import isa, so it also mends files that a
// merge has left broken.
package main

import (
	"fmt"
	"os"

	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
)

func main() {
	if err := generate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate() error {
	description, err := spec.Builtin()
	if err != nil {
		return err
	}
	files, err := spec.GoSource(description)
	if err != nil {
		return err
	}
	for name, source := range files {
		if err := os.WriteFile(name, source, 0o666); err != nil {
			return err
		}
	}
	return nil
}
