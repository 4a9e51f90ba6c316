package stackmap_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestRuntimeFindsTheValues(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the tools are those of x86-64 Linux")
	}
	source, err := os.ReadFile("testdata/maps.ll")
	if err != nil {
		t.Fatal(err)
	}
	arm := lathe.Target{Triple: "aarch64-linux-gnu"}
	for name, c := range map[string]struct {
		options            lathe.Options
		compiler, emulator string
	}{
		"plain.o":   {lathe.Options{}, "gcc", ""},
		"pointer.o": {lathe.Options{FramePointer: lathe.FramePointerAll, KeepVariables: true}, "gcc", ""},
		"text.s":    {lathe.Options{Format: lathe.Assembly}, "gcc", ""},
		"arm.o":     {lathe.Options{Target: arm}, "aarch64-linux-gnu-gcc", "qemu-aarch64"},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			if err := lathe.CompileSource(t.Context(), &out, "maps.ll", source, c.options); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, out.Bytes(), 0o666); err != nil {
				t.Fatal(err)
			}
			testenv.Run(t, c.compiler, "-static", path, "testdata/runtime.c", "-o", path+".exe")
			command := strings.Fields(c.emulator + " " + path + ".exe")
			testenv.Run(t, command[0], command[1:]...)
			if got := string(testenv.Run(t, "llvm-readobj-22", "--stackmap", path+".exe")); !strings.Contains(got, "ConstantIndex #1 (81985529216486895)") {
				t.Errorf("LLVM reads the maps as\n%s", got)
			}
		})
	}
}
