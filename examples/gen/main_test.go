//go:build amd64 || arm64

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestKernelsAgreeWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var text string
	var numbers []int32
	for range 200 {
		text, numbers = text+string(rune('a'+r.IntN(3))), append(numbers, int32(r.Uint32()))
		if got := count(text, 'b'); got != strings.Count(text, "b") {
			t.Errorf("count gives %d for %q", got, text)
		}
		if least, greatest := bounds(numbers); least != slices.Min(numbers) || greatest != slices.Max(numbers) {
			t.Errorf("bounds gives %d and %d for %d", least, greatest, numbers)
		}
	}
}

func TestOnAArch64(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("QEMU runs single programs only on Linux")
	}
	qemu, program := testenv.Tool(t, "qemu-aarch64"), filepath.Join(t.TempDir(), "gen")
	build := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), "build", "-o", program, ".")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if got := string(testenv.Run(t, qemu, program)); got != "version: arm64\n4\n-5 9\n28\n" {
		t.Errorf("it printed %q", got)
	}
}

var sink int32

func BenchmarkCall(b *testing.B) {
	for i := range b.N {
		sink += days(i & 7)
	}
}
