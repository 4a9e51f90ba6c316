package loopstats_test

import (
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	x86listing "github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/objfile/archive"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/loopstats/render"
)

// addBuilds seeds f with small objects, an archive, executables and shared libraries.
func addBuilds(f *testing.F) {
	needsLinuxOnX86(f)
	const small = " -nostartfiles -Wl,-e,main,-z,noseparate-code,-z,norelro,--build-id=none"
	path := filepath.Join(f.TempDir(), "out")
	for _, build := range []string{
		"-O2 -g1 -fno-pie -no-pie" + small, "-O2 -s" + small, "-O2 -g1 -gdwarf-4 -gz -shared -fPIC -fcf-protection" + small,
		"-O0 -fno-pie -c", "-O2 -g1 -gdwarf-4 -c", "-O2 -g1 -ffunction-sections -fPIC -fno-plt -c",
	} {
		testenv.Run(f, "gcc", append(strings.Fields(build), "-fno-exceptions", "testdata/program.cpp", "-o", path)...)
		f.Add(read(f, path))
	}
	testenv.Run(f, "ar", "rc", path+".a", path)
	f.Add(read(f, path+".a"))
}

// FuzzBinary checks that any ELF file or archive gives a report and a listing, or else errors that blame it.
func FuzzBinary(f *testing.F) {
	paths, _ := filepath.Glob("testdata/rules/*.s")
	for _, path := range paths {
		if filepath.Base(path) != "aarch64.s" {
			f.Add(assemble(f, read(f, path)))
		}
	}
	addBuilds(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		if image.Is(data) || archive.Is(data) {
			testenv.LimitAllocation(t, 64<<20+4000*uint64(len(data)))
			survive(t, data)
		}
	})
}

func survive(t *testing.T, data []byte) {
	t.Helper()
	report, err := loopstats.Analyze(t.Context(), "input", data, loopstats.Options{Listing: true, Compile: lathe.Options{Jobs: 1}})
	if err == nil {
		err = errors.Join(render.JSON(io.Discard, report), render.Annotate(io.Discard, report))
	}
	for _, err := range []error{err, (&listing.Options{Target: x86listing.For(&isa.Set)}).ELF(t.Context(), io.Discard, "input", data)} {
		if bug, ok := errors.AsType[*lathe.InternalError](err); ok {
			t.Fatalf("%v\n%s", err, bug.Stack)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "input: error: ") {
			t.Fatal(err)
		}
	}
}
