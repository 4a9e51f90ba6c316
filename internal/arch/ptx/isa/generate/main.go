// Generate writes the isa package's tables, from the TableGen description, into the current directory.
package main

import (
	"log"
	"os"

	"github.com/lathe-ir/lathe/internal/arch/ptx/spec"
)

func main() {
	description, err := spec.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	for name, source := range description.GoSource("isa") {
		if err := os.WriteFile(name, source, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
