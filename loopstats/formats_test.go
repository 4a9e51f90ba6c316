package loopstats_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

// foreignBuilds returns a Mach-O and a COFF object for each processor, and a library made of each.
func foreignBuilds(t testing.TB) map[string][]byte {
	const apple = "ld64.lld-22 -platform_version macos 13 13 -dylib -undefined dynamic_lookup -o OUT -arch "
	files := map[string][]byte{}
	for triple, link := range map[string]string{
		"arm64-apple-macos13": apple + "arm64", "x86_64-apple-macos13": apple + "x86_64",
		"x86_64-w64-windows-gnu": "x86_64-w64-mingw32-gcc-posix -shared -nostdlib -o OUT -Wl,-e,run,--defsym,ext=dot",
	} {
		object, library := filepath.Join(t.TempDir(), "formats.o"), filepath.Join(t.TempDir(), "formats.dll")
		testenv.Run(t, "clang-22", "-O1", "-gdwarf", "-c", "--target="+triple, "testdata/formats.c", "-o", object)
		words := append(strings.Fields(link), object)
		if words[slices.Index(words, "OUT")] = library; strings.Contains(triple, "windows") {
			words = append(words, "-lmsvcrt")
		}
		testenv.Run(t, words[0], words[1:]...)
		files[triple+" object"], files[triple+" library"] = read(t, object), read(t, library)
	}
	return files
}

func TestMachOAndCOFF(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 5))
	for name, data := range foreignBuilds(t) {
		report, err := loopstats.Analyze(t.Context(), name, data, loopstats.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range report.Functions {
			for _, l := range f.Loops {
				got = append(got, fmt.Sprint(f.Name, " fp ", l.Loaded.FP, " leaf ", slices.Contains(l.Callees, "leaf"), " callees ", len(l.Callees), " ", l.Incomplete))
				// A linked Mach-O file leaves its DWARF in the objects.
				if hasLines := !strings.HasSuffix(name, "13 library"); hasLines && l.Line != map[string]int{"dot": 4, "run": 8}[f.Name] {
					t.Errorf("%s: the loop of %s is at line %d", name, f.Name, l.Line)
				}
			}
		}
		if want := []string{"dot fp 8 leaf false callees 0 []", "run fp 0 leaf true callees 2 []"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
		for range 300 {
			damaged := slices.Clone(data)
			for range 4 {
				damaged[4+random.IntN(min(len(data), 1<<(8+random.IntN(12)))-4)] = []byte{0, 1, 0x7f, 0xff, byte(random.Int())}[random.IntN(5)]
			}
			survive(t, damaged)
		}
	}
}
