// Generate writes the isa package's tables into the current directory. It does not import isa, so it
// also mends files that a merge has left broken.
package main

import (
	"log"
	"os"

	"github.com/lathe-ir/lathe/internal/arch/arm64/spec"
)

func main() {
	log.SetFlags(0)
	files, err := spec.GoSource()
	if err != nil {
		log.Fatal(err)
	}
	for name, source := range files {
		if err := os.WriteFile(name, source, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
