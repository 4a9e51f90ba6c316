package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// MinGW is the C compiler for Windows.
const MinGW = "x86_64-w64-mingw32-gcc-posix"

// Wine runs programs for Windows in an installation of its own, which ends with the test.
type Wine struct {
	t           testing.TB
	environment []string
}

// randomSource is what Go's runtime needs of a DLL that Wine 8 lacks.
const randomSource = `
unsigned char SystemFunction036(void *, unsigned);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }`

// StartWine returns a Wine that can run Go programs, and find MinGW's DLLs.
func StartWine(t testing.TB) *Wine {
	Tool(t, "wine")
	prefix := filepath.Join(t.TempDir(), "wine")
	var folders []string
	for _, name := range []string{"libstdc++-6.dll", "libwinpthread-1.dll"} {
		folders = append(folders, filepath.Dir(strings.TrimSpace(string(Run(t, MinGW, "-print-file-name="+name)))))
	}
	w := &Wine{t, append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEPATH="+strings.Join(folders, ";"))}
	t.Cleanup(func() {
		for _, flag := range []string{"-k", "-w"} {
			server := exec.Command("wineserver", flag)
			server.Env = w.environment
			_ = server.Run() // which fails if the server has already gone
		}
	})
	// Wine's services keep the streams of the program that starts them, so this has none.
	if err := w.Command("wineboot").Run(); err != nil {
		t.Fatal("cannot start Wine:", err)
	}
	library, source := filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"), filepath.Join(prefix, "random.c")
	if _, err := os.Stat(library); err != nil {
		if err := os.WriteFile(source, []byte(randomSource), 0o666); err != nil {
			t.Fatal(err)
		}
		Run(t, MinGW, "-shared", source, "-o", library)
	}
	return w
}

// Command returns one that runs the program.
func (w *Wine) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "wine", append([]string{program}, args...)...)
	cmd.Env = slices.Clip(w.environment)
	return cmd
}
