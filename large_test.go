package lathe_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestLargeDataAndDependentLibraries(t *testing.T) {
	for name, test := range map[string]struct {
		clang, link string
		options     lathe.Options
	}{
		"flag in the module": {"-O2 -fPIE -mcmodel=medium", "-pie -fuse-ld=lld", lathe.Options{}},
		"option":             {"-O0 -fno-pic", "-no-pie -lm", lathe.Options{CodeModel: lathe.Medium, RelocationModel: lathe.Static}},
		"assembly":           {"-O2 -fPIC -mcmodel=medium", "-fno-integrated-as -fuse-ld=lld", lathe.Options{Format: lathe.Assembly}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, "ld.lld-22")
			source := testenv.Run(t, "clang-22", append(strings.Fields(test.clang), "-S", "-emit-llvm", "-o", "-", "testdata/link/large.c")...)
			var out bytes.Buffer
			if err := lathe.CompileSource(t.Context(), &out, "large.ll", source, test.options); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(t.TempDir(), [...]string{lathe.Object: "large.o", lathe.Assembly: "large.s"}[test.options.Format])
			if err := os.WriteFile(path, out.Bytes(), 0o600); err != nil {
				t.Fatal(err)
			}
			testenv.Run(t, "clang-22", append([]string{path, "-o", path + ".exe"}, strings.Fields(test.link)...)...)
			sections := string(testenv.Run(t, "readelf", "-SW", path+".exe"))
			for _, want := range []string{".lbss", ".ldata", ".lrodata"} {
				if !strings.Contains(sections, want) {
					t.Errorf("no %s in\n%s", want, sections)
				}
			}
			testenv.Run(t, path+".exe")
		})
	}
}
