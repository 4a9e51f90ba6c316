package loopstats_test

import (
	"bytes"
	"compress/gzip"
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
	f.Fuzz(surviveBinary)
}

// FuzzMachOAndCOFF is FuzzBinary with seeds in the other formats.
func FuzzMachOAndCOFF(f *testing.F) {
	for _, data := range foreignBuilds(f) {
		f.Add(data)
	}
	f.Fuzz(surviveBinary)
}

func surviveBinary(t *testing.T, data []byte) {
	if image.Is(data) || archive.Is(data) {
		testenv.LimitAllocation(t, 64<<20+4000*uint64(len(data)))
		survive(t, data)
	}
}

// FuzzPastedAssembly checks that any text, in any of the syntaxes that are repaired, gives a report or an error.
func FuzzPastedAssembly(f *testing.F) {
	for _, name := range []string{"aarch64.s", "flow.s"} {
		for part := range bytes.SplitSeq(read(f, "testdata/rules/"+name), []byte("\n\n")) {
			f.Add(part)
		}
	}
	f.Add([]byte(".L3:\n  movss xmm0, DWORD PTR [rdi+rax*4]\n  add rax, 1\n  cmp rax, rsi\n  jne .L3\n"))
	f.Add([]byte("0000000000000000 <f>:\n   0:\tff cf                \tdec    %edi\n   2:\t75 fc                \tjne    0 <f>\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := loopstats.Analyze(t.Context(), "input.s", text, loopstats.Options{Compile: lathe.Options{Jobs: 1}})
		failOnBug(t, err)
	})
}

// FuzzProfile checks that any profile is refused, or gives a report that can be written. A Go profile is changed before it is compressed.
func FuzzProfile(f *testing.F) {
	f.Add([]byte("p 7 [001] 1.5:  300 cpu-clock:ppp:  10002 f+0x2 (/opt/input)\n"), false)
	f.Add([]byte("p 7 1.5: 3 cycles:P: \n\t 42 f+0x2 (/opt/input)\n\t 40 g+0x0 (inlined)\n\n"), false)
	f.Add([]byte("p 7 1.4: PERF_RECORD_MMAP2 7/7: [0x7f000000(0x9000) @ 0 fe:00 9 1]: r-xp /opt/input\np 7 1.5: 3 cycles:  7f000042 [unknown] (/opt/input)\n"), false)
	// A sample, a mapping, a location and two names.
	f.Add([]byte("\x12\x06\x08\x01\x12\x02\x01\x09\x1a\x08\x08\x01\x10\x10\x20\x40\x28\x01\x22\x06\x08\x01\x10\x01\x18\x12\x32\x00\x32\x05input"), true)
	object, zipper := assemble(f, []byte(".type f, @function; f: decl %edi; jne f; ret; .size f, .-f")), gzip.NewWriter(nil)
	f.Fuzz(func(t *testing.T, data []byte, compress bool) {
		testenv.LimitAllocation(t, 64<<20+4000*uint64(len(data)))
		if compress {
			var zipped bytes.Buffer
			zipper.Reset(&zipped)
			if _, err := zipper.Write(data); errors.Join(err, zipper.Close()) != nil {
				t.Fatal("cannot compress")
			}
			data = zipped.Bytes()
		}
		profile, err := loopstats.ParseProfile(data)
		if err != nil {
			return
		}
		report, err := loopstats.Analyze(t.Context(), "input", object, loopstats.Options{Profile: profile, Compile: lathe.Options{Jobs: 1}})
		if failOnBug(t, err); err != nil {
			return
		}
		if share := report.Loops[0].SampleShare; !(share >= 0 && share < 1.001) {
			t.Errorf("the loop has %v of the samples", share)
		}
	})
}

func failOnBug(t *testing.T, err error) {
	if bug, ok := errors.AsType[*lathe.InternalError](err); ok {
		t.Fatalf("%v\n%s", err, bug.Stack)
	}
}

func survive(t *testing.T, data []byte) {
	t.Helper()
	report, err := loopstats.Analyze(t.Context(), "input", data, loopstats.Options{Listing: true, Compile: lathe.Options{Jobs: 1}})
	if err == nil {
		err = errors.Join(render.JSON(io.Discard, report), render.Annotate(io.Discard, report))
	}
	for _, err := range []error{err, (&listing.Options{Target: x86listing.For(&isa.Set)}).ELF(t.Context(), io.Discard, "input", data)} {
		if failOnBug(t, err); err != nil && !strings.HasPrefix(err.Error(), "input: error: ") {
			t.Fatal(err)
		}
	}
}
