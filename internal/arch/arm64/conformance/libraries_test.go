package conformance

import (
	"os"
	"strconv"
	"strings"
	"testing"

	arm64listing "github.com/lathe-ir/lathe/internal/arch/arm64/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// instructionLines returns a listing's instructions but those of SVE, without comments or the names of targets.
func instructionLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		_, rest, found := strings.Cut(line, ": ")
		digits, _, _ := strings.Cut(rest, " ")
		if word, err := strconv.ParseUint(digits, 16, 32); found && err == nil && !decode.IsSVE(uint32(word)) {
			line, _, _ = strings.Cut(line, " <")
			line, _, _ = strings.Cut(line, "//")
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestLibrariesAreListedAsByObjdump(t *testing.T) {
	for _, name := range []string{"libc.so.6", "libm.so.6", "libstdc++.so.6"} {
		path := "/usr/aarch64-linux-gnu/lib/" + name
		data, err := os.ReadFile(path)
		if err != nil {
			testenv.Missing(t, path, "g++-aarch64-linux-gnu")
		}
		var ours strings.Builder
		if err := (&listing.Options{Target: arm64listing.Target{}}).ELF(t.Context(), &ours, path, data); err != nil {
			t.Fatal(err)
		}
		got := instructionLines(ours.String())
		want := instructionLines(string(testenv.Run(t, "llvm-objdump-22", "-d", "-z", "--debug-file-directory="+t.TempDir(), path)))
		if len(got) != len(want) || len(got) == 0 {
			t.Fatalf("%s has %d instructions, want %d", name, len(got), len(want))
		}
		for i := range got {
			if got[i] != want[i] {
				t.Fatalf("%s: got %q, want %q", name, got[i], want[i])
			}
		}
	}
}
