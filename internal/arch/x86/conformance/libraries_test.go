package conformance

import (
	"bufio"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	x86listing "github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

var withOpenBLAS = flag.Bool("openblas", false, "also compare all of OpenBLAS with llvm-objdump, which is slow")

func library(t testing.TB, name, pkg string) string {
	path := filepath.Join("/usr/lib/x86_64-linux-gnu", name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, path, pkg)
	}
	return path
}

// nextInstruction returns a listing's next instruction: its address, bytes and
// text, without comments or the names of targets.
func nextInstruction(lines *bufio.Scanner) string {
	for lines.Scan() {
		if line := lines.Text(); strings.HasPrefix(line, " ") && strings.Contains(line, "\t") {
			line, _, _ = strings.Cut(line, " <") // "<unknown>" follows a tab
			return tidy(line)
		}
	}
	return ""
}

func compareWithObjdump(t *testing.T, path string, dialect mc.Dialect) {
	// Without the empty directory, llvm-objdump prefers a library's debug file, which has no code.
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "llvm-objdump-22"), "-d", "-z", path,
		"--debug-file-directory="+t.TempDir(), "-M", [...]string{"att", "intel"}[dialect])
	theirs, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Wait() //nolint:errcheck // a failure shows as missing lines
	defer theirs.Close()
	ours, w := io.Pipe()
	defer ours.Close()
	go func() {
		w.CloseWithError((&listing.Options{Target: x86listing.For(&isa.Set), Dialect: dialect}).ELF(t.Context(), w, path, data))
	}()

	failed, count := newFailures(t), 0
	for a, b := bufio.NewScanner(ours), bufio.NewScanner(theirs); ; count++ {
		got, want := nextInstruction(a), nextInstruction(b)
		gotAddress, _, _ := strings.Cut(got, ":")
		if wantAddress, _, _ := strings.Cut(want, ":"); gotAddress != wantAddress {
			t.Fatalf("the listings part ways at %q and %q", got, want)
		} else if got == "" {
			break
		} else if got != want {
			failed.add(mnemonicOf(want), "got %q, want %q", got, want)
		}
	}
	if t.Logf("%d instructions", count); count == 0 {
		t.Error("nothing was listed")
	}
}

func mnemonicOf(line string) string {
	for _, word := range strings.Fields(line)[1:] {
		if len(word) != 2 {
			return word
		}
	}
	return line
}

func TestLibrariesDisassembleAsWithLLVMObjdump(t *testing.T) {
	for _, test := range []struct {
		name, pkg string
		dialect   mc.Dialect
	}{
		{"libc.so.6", "libc6", isa.ATT},
		{"libm.so.6", "libc6", isa.Intel},
		{"libstdc++.so.6", "libstdc++6", isa.ATT},
		{"openblas-pthread/libopenblas.so.0", "libopenblas0-pthread", isa.ATT},
	} {
		if test.pkg == "libopenblas0-pthread" && !*withOpenBLAS {
			continue
		}
		t.Run(filepath.Base(test.name), func(t *testing.T) {
			t.Parallel()
			compareWithObjdump(t, library(t, test.name, test.pkg), test.dialect)
		})
	}
}

func libcCode(b *testing.B) []byte { return textSection(b, library(b, "libc.so.6", "libc6")) }

func BenchmarkDecode(b *testing.B) {
	code, d := libcCode(b), decoder()
	var in mc.Inst
	for at := 0; b.Loop(); {
		layout, _ := d.Decode(code[at:], &in)
		if at += layout.Length; at == len(code) {
			at = 0
		}
	}
}

// someOfLibc returns as many decoded instructions as fit in the processor's cache.
func someOfLibc(b *testing.B) *[1024]mc.Inst {
	code, list := libcCode(b)[200_000:], new([1024]mc.Inst)
	for i := 0; i < len(list); {
		layout, err := decoder().Decode(code, &list[i])
		if code = code[layout.Length:]; err == nil {
			i++
		}
	}
	return list
}

func BenchmarkEncode(b *testing.B) {
	list, code := someOfLibc(b), make([]byte, 0, 64)
	for i := 0; b.Loop(); i++ {
		if _, _, err := encode.Append(code, &list[i%len(list)]); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkPrint(b *testing.B) {
	list, line := someOfLibc(b), make([]byte, 0, 256)
	var printer syntax.Printer
	for i := 0; b.Loop(); i++ {
		printer.Append(line, &list[i%len(list)])
	}
}
