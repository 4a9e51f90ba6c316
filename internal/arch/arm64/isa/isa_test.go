package isa

import (
	"bytes"
	"os"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/arm64/spec"
)

func TestTablesAreFresh(t *testing.T) {
	files, err := spec.GoSource()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./internal/arch/arm64/isa", name)
		}
	}
}
