package isa

import (
	"bytes"
	"os"
	"testing"

	"github.com/lathe-ir/lathe/internal/target/x86/spec"
)

func TestTablesAreFresh(t *testing.T) {
	description, err := spec.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range description.GoSource("isa") {
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./internal/target/x86/isa", name)
		}
	}
}
