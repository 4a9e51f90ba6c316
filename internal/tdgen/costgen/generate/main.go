// Generate writes table_gen.go, from the description in the folder td, into the current directory.
package main

import (
	"fmt"
	"os"

	"github.com/lathe-ir/lathe/internal/tdgen/costgen"
)

func main() {
	source, err := costgen.Generate(os.DirFS("td"))
	if err == nil {
		err = os.WriteFile("table_gen.go", source, 0o666)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
