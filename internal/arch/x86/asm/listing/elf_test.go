package listing

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestDamagedFilesAreListedOrRefused(t *testing.T) {
	source := filepath.Join(t.TempDir(), "f.c")
	if err := os.WriteFile(source, []byte("int x, g(void); int f(void) { return g() + x; }"), 0o666); err != nil {
		t.Fatal(err)
	}
	r, options := rand.New(rand.NewPCG(1, 2)), listing.Options{Target: For(&isa.Set), ShowTypes: true}
	for _, kind := range []string{"-c", "-shared"} {
		testenv.Run(t, "gcc", kind, "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro", source, "-o", source+".out")
		sound, err := os.ReadFile(source + ".out")
		if err != nil {
			t.Fatal(err)
		}
		refused := 0
		for range 300 {
			data := slices.Clone(sound)
			for range 6 {
				data[r.IntN(len(data))] = byte(r.Uint32())
			}
			if err := options.ELF(t.Context(), io.Discard, "f", data); err != nil {
				if refused++; !strings.HasPrefix(err.Error(), "f: error: ") {
					t.Errorf("the error does not name the file: %v", err)
				}
			}
		}
		if refused == 0 || refused == 300 {
			t.Errorf("%d of 300 damaged files were refused", refused)
		}
	}
}
