package lathe_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// busyModule has enough functions, with constants, tables and library calls, to keep several workers busy.
func busyModule(functions int) []byte {
	var source bytes.Buffer
	source.WriteString("declare i64 @llvm.ctpop.i64(i64)\n")
	for i := range functions {
		fmt.Fprintf(&source, "define i64 @f%d(i64 %%x0, double %%d, ptr %%p) {\n", i)
		steps := 1 + i*7%40
		for n := range steps {
			fmt.Fprintf(&source, "  %%y%d = mul i64 %%x%[1]d, %d\n  %%x%d = xor i64 %%y%[1]d, %%x0\n", n, 1001+i+n, n+1)
		}
		fmt.Fprintf(&source, `  %%r = frem double %%d, %d.5
  store double %%r, ptr %%p
  %%count = call i64 @llvm.ctpop.i64(i64 %%x%d)
  switch i64 %%count, label %%a [i64 0, label %%b  i64 1, label %%c  i64 2, label %%e  i64 3, label %%f  i64 5, label %%b  i64 6, label %%e]
a: ret i64 %%x1
b: ret i64 %%x0
c: ret i64 7
e: ret i64 9
f:
  %%next = call i64 @f%d(i64 %%count, double %%r, ptr %%p)
  ret i64 %%next
}
`, i%9, steps, (i+1)%functions)
	}
	return source.Bytes()
}

func TestOutputDependsOnlyOnTheInput(t *testing.T) {
	source := busyModule(150)
	resident := must(text.Parse("busy.ll", source))
	before := resident.String()
	for _, format := range []lathe.Format{lathe.Object, lathe.Assembly} {
		var want bytes.Buffer
		if err := lathe.CompileSource(t.Context(), &want, "elsewhere/other.ll", source, lathe.Options{Format: format, Jobs: 1}); err != nil {
			t.Fatal(err)
		}
		var compiles sync.WaitGroup
		for jobs := range 8 {
			compiles.Go(func() {
				var got bytes.Buffer
				var err error
				if options := (lathe.Options{Format: format, Jobs: jobs}); jobs%2 == 0 {
					err = lathe.Compile(t.Context(), &got, resident, options)
				} else {
					err = lathe.CompileSource(t.Context(), &got, "busy.ll", source, options)
				}
				if err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
					t.Errorf("format %d with %d jobs differs (error: %v)", format, jobs, err)
				}
			})
		}
		compiles.Wait()
	}
	if resident.String() != before {
		t.Error("compiling changed the module")
	}
}

// Workers pass from one compile to the next, whatever its target.
func TestCompilesForManyTargetsAtOnce(t *testing.T) {
	m := filters(40)
	targets := []lathe.Target{{}, {CPU: "x86-64-v3"}, {Triple: "nvptx64", CPU: "sm_75"}, {Triple: "nvptx64", CPU: "sm_90"}}
	compile := func(target lathe.Target) string {
		var out strings.Builder
		if err := lathe.Compile(t.Context(), &out, m, lathe.Options{Target: target}); err != nil {
			t.Error(err)
		}
		return out.String()
	}
	var compiles sync.WaitGroup
	for _, target := range targets {
		want := compile(target)
		for range 8 {
			compiles.Go(func() {
				if compile(target) != want {
					t.Errorf("the output for %+v differs", target)
				}
			})
		}
	}
	compiles.Wait()
}

// A module with no layout must get x86-64's, in which an i64 is aligned to 8 bytes and not 4.
func TestModuleWithNoLayout(t *testing.T) {
	m := must(text.Parse("pair.ll", []byte(`
@pair = global { i32, i64 } { i32 1, i64 2 }
define i32 @main() {
  %whole = load { i32, i64 }, ptr @pair
  %a = extractvalue { i32, i64 } %whole, 1
  %field = getelementptr { i32, i64 }, ptr @pair, i32 0, i32 1
  %b = load i64, ptr %field
  %raw = getelementptr i8, ptr @pair, i32 8
  %c = load i64, ptr %raw
  %ab = mul i64 %a, %b
  %abc = mul i64 %ab, %c
  %wrong = icmp ne i64 %abc, 8
  %status = zext i1 %wrong to i32
  ret i32 %status
}`)))
	object := must(os.Create(t.TempDir() + "/pair.o"))
	if err := errors.Join(lathe.Compile(t.Context(), object, m, lathe.Options{}), object.Close()); err != nil {
		t.Fatal(err)
	}
	expectOutput(t, link(t, "ld", object.Name()), "")
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestErrors(t *testing.T) {
	source := busyModule(150)
	for _, format := range []lathe.Format{lathe.Object, lathe.Assembly} {
		if err := lathe.CompileSource(t.Context(), failingWriter{}, "a.ll", source, lathe.Options{Format: format}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("a failed write gave %v", err)
		}
	}

	var out bytes.Buffer
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := lathe.CompileSource(cancelled, &out, "a.ll", source, lathe.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled compile gave %v", err)
	}
	broken := strings.ReplaceAll(string(source), "frem double %d, 4.5", "frem double %missing, 4.5")
	err := lathe.CompileSource(t.Context(), &out, "a.ll", []byte(broken), lathe.Options{Jobs: 4})
	first := 1 + strings.Count(broken[:strings.Index(broken, "%missing")], "\n")
	if fault, ok := errors.AsType[*ir.Error](err); !ok || fault.Line != first {
		t.Errorf("got %v, want an error on line %d", err, first)
	}
	if out.Len() > 0 {
		t.Errorf("failed compiles wrote %d bytes", out.Len())
	}
}

func heap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// TestWorkersForgetOldModules keeps the pool of workers in use, as a busy server would.
func TestWorkersForgetOldModules(t *testing.T) {
	const rounds, padding = 32, 1 << 20
	// The pool drops what lies unused through two collections, or on another processor.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	before := heap()
	for range rounds {
		source := append(busyModule(2), ";"+strings.Repeat("x", padding)...)
		if err := lathe.CompileSource(t.Context(), io.Discard, "a.ll", source, lathe.Options{}); err != nil {
			t.Fatal(err)
		}
		if kept := heap() - before; kept > rounds*padding/4 {
			t.Fatalf("%d bytes are still in use", kept)
		}
	}
}

func TestWorkersGiveUpTheMemoryOfALargeFunction(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	compile := func(source []byte) {
		if err := lathe.CompileSource(t.Context(), io.Discard, "a.ll", source, lathe.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	runtime.GC() // with the next, it empties the pool
	before := heap()
	compile(longFunction(10_000))
	for range 300 {
		compile([]byte("define void @f() { ret void }"))
	}
	if kept := heap() - before; kept > 2<<20 {
		t.Errorf("%d bytes are still in use", kept)
	}
}
