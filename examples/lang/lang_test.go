package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// TestMain lets the test's own executable stand in for the compiler.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_LANG") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// run runs a program with nothing on the PATH, so no C toolchain can help. It returns all that is printed, and the status.
func run(t testing.TB, program string, args ...string) (string, int) {
	if runtime.GOOS != "linux" {
		t.Skip("the programs are for Linux")
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = []string{"PATH=", "RUN_AS_LANG=1"}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func compile(t testing.TB, name string, flags ...string) string {
	path := filepath.Join(t.TempDir(), name)
	if out, status := run(t, os.Args[0], append(flags, "-o", path, "programs/"+name+".lang")...); status != 0 {
		t.Fatal(out)
	}
	return path
}

func TestTour(t *testing.T) {
	const want = "hello\nsquare 81\nsquare 9\n2.5 -3 -4 -7 5\nindex out of range\n"
	for _, command := range [][]string{{os.Args[0], "programs/tour.lang"}, {compile(t, "tour")}, {compile(t, "tour", "-g")}} {
		if got, status := run(t, command[0], command[1:]...); got != want || status != 2 {
			t.Errorf("%s ends with %d, and prints\n%s", command, status, got)
		}
	}
}

func TestDebuggerPrintsVariables(t *testing.T) {
	got := string(testenv.Run(t, "gdb", "-batch", "-nx", "-ex", "break tour.lang:53", "-ex", "run",
		"-ex", "print middle", "-ex", "print squares.data[4]", "-ex", "print *list.next", compile(t, "tour", "-g")))
	for _, want := range []string{"$1 = {x = 2.5, y = -3}", "$2 = 15", "$3 = {value = 9, next = 0x"} {
		if !strings.Contains(got, want) {
			t.Errorf("gdb does not say %q, but\n%s", want, got)
		}
	}
}

func TestErrorsHaveTheirPlace(t *testing.T) {
	for statement, want := range map[string]string{"switch {}": "bad.lang:2:15: Lang does not have this", "x = 1": "bad.lang:2:15: undefined: x"} {
		path := filepath.Join(t.TempDir(), "bad.lang")
		if err := os.WriteFile(path, []byte("package main\nfunc main() { "+statement+" }\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, status := run(t, os.Args[0], path); status != 1 || !strings.Contains(got, want) {
			t.Errorf("%s gives %d and %s", statement, status, got)
		}
	}
}

// The benchmarks are valid Go too.
var benchmarks = map[string]string{"matrix": "92160\n", "orbits": "7852\n", "sieve": "5957320\n", "sort": "917658 27438237\n"}

func TestBenchmarksGiveGosResults(t *testing.T) {
	for name, want := range benchmarks {
		if got, _ := run(t, compile(t, name)); got != want {
			t.Errorf("%s prints %q, want %q", name, got, want)
		}
	}
}

func BenchmarkPrograms(b *testing.B) {
	for name, want := range benchmarks {
		source, err := os.ReadFile("programs/" + name + ".lang")
		byGo := filepath.Join(b.TempDir(), name)
		if err != nil || os.WriteFile(byGo+".go", source, 0o666) != nil {
			b.Fatal("cannot copy ", name)
		}
		testenv.Run(b, "go", "build", "-o", byGo, byGo+".go")
		for compiler, program := range map[string]string{"go": byGo, "lang": compile(b, name)} {
			b.Run(name+"/"+compiler, func(b *testing.B) {
				for b.Loop() {
					if got, _ := run(b, program); got != want {
						b.Fatalf("it prints %q, want %q", got, want)
					}
				}
			})
		}
	}
}
