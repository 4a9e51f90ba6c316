package testenv

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// Golden compares output with files that the test's flag -update rewrites.
type Golden struct{ update *bool }

// NewGolden defines the flag. Call it once, for a variable of the test's package.
func NewGolden() Golden { return Golden{flag.Bool("update", false, "rewrite the golden files")} }

// Read returns the content of a golden file, after giving it the content got if the flag is set.
func (g Golden) Read(t testing.TB, path, got string) string {
	t.Helper()
	if *g.update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(want), "\r\n", "\n")
}

// Check reports the first line at which got differs from a golden file.
func (g Golden) Check(t testing.TB, path, got string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(g.Read(t, path, got), "\n")
	gotLines, wantLines = append(gotLines, "(the end)"), append(wantLines, "(the end)")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s:%d differs; if the change is meant, run the test with -update\n got: %s\nwant: %s", path, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}
