package tablegen_test

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/tablegen"
)

var update = flag.Bool("update", false, "rewrite the golden files from llvm-tblgen-22's output")

const (
	oracle      = "llvm-tblgen-22"
	llvmInclude = "/usr/include/llvm-22"
)

func samples(t testing.TB) []string {
	files, err := filepath.Glob("testdata/*.td")
	if err != nil || len(files) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	return files
}

func llvmFile(t testing.TB, name string) string {
	file := filepath.Join(llvmInclude, "llvm", name)
	if _, err := os.Stat(file); err != nil {
		testenv.Missing(t, file, "llvm-22-dev")
	}
	return file
}

func loadFile(t testing.TB, file string) *tablegen.Records {
	t.Helper()
	src, err := tablegen.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	records, err := tablegen.Load(tablegen.Options{Include: tablegen.Dirs(llvmInclude)}, src)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func runOracle(t *testing.T, action, file string) []byte {
	return testenv.Run(t, oracle, action, "--no-warn-on-unused-template-args", "-I", llvmInclude, "-I", filepath.Dir(file), file)
}

func expectOutput(t *testing.T, write func(io.Writer) error, want []byte) {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	got := out.Bytes()
	if bytes.Equal(got, want) {
		return
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-200)
	t.Errorf("output differs at byte %d\ngot:\n%.400s\nwant:\n%.400s", same, got[from:], want[from:])
}

func expectSameAsOracle(t *testing.T, file string) {
	records := loadFile(t, file)
	expectOutput(t, records.WriteText, runOracle(t, "--print-records", file))
	expectOutput(t, records.WriteJSON, runOracle(t, "--dump-json", file))
}

func TestGolden(t *testing.T) {
	for _, file := range samples(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			golden := strings.TrimSuffix(file, ".td") + ".golden"
			if *update {
				if err := os.WriteFile(golden, runOracle(t, "--print-records", file), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if err != nil {
				t.Fatal(err)
			}
			expectOutput(t, loadFile(t, file).WriteText, want)
		})
	}
}

func TestSamplesMatchLLVM(t *testing.T) {
	for _, file := range samples(t) {
		t.Run(filepath.Base(file), func(t *testing.T) { expectSameAsOracle(t, file) })
	}
}

func TestLLVMDescriptionsMatchLLVM(t *testing.T) {
	for _, name := range []string{
		"IR/Intrinsics.td", "IR/Attributes.td", "IR/RuntimeLibcalls.td", "Target/Target.td",
		"Analysis/TargetLibraryInfo.td", "Frontend/OpenMP/OMP.td", "Frontend/OpenACC/ACC.td",
	} {
		t.Run(name, func(t *testing.T) { expectSameAsOracle(t, llvmFile(t, name)) })
	}
}

func BenchmarkIntrinsics(b *testing.B) {
	file := llvmFile(b, "IR/Intrinsics.td")
	b.Run("Load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			loadFile(b, file)
		}
	})
	records := loadFile(b, file)
	for name, write := range map[string]func(io.Writer) error{"Text": records.WriteText, "JSON": records.WriteJSON} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := write(io.Discard); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
