package dwarf_test

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// translate returns the path of the IR for a file in testdata.
func translate(t *testing.T, source string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	testenv.Run(t, "clang-22", append(flags, "-g", "-w", "-c", "-emit-llvm", "testdata/"+source, "-o", path)...)
	return path
}

// compile returns the path of an object whose debug information LLVM has verified.
func compile(t *testing.T, path string, options lathe.Options) string {
	t.Helper()
	var out bytes.Buffer
	if err := lathe.CompileSource(t.Context(), &out, path, read(t, path), options); err != nil {
		t.Fatal(err)
	}
	object := filepath.Join(t.TempDir(), "out.o")
	if err := os.WriteFile(object, out.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if options.Format == lathe.Assembly {
		testenv.Run(t, "as", "--fatal-warnings", object, "-o", object+".o")
		object += ".o"
	}
	testenv.Run(t, "llvm-dwarfdump-22", "--verify", object)
	return object
}

// eachProgram builds a source from text to an object, and from bitcode to assembly.
func eachProgram(t *testing.T, source, level string, test func(t *testing.T, program string)) {
	for name, route := range map[string]struct {
		flag    string
		options lathe.Options
	}{"object": {flag: "-S"}, "assembly": {"-c", lathe.Options{Format: lathe.Assembly, FunctionSections: true}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			object := compile(t, translate(t, source, level, route.flag), route.options)
			testenv.Run(t, "gcc", object, "-lstdc++", "-o", object+".exe")
			test(t, object+".exe")
		})
	}
}

// place returns "file:line" for the line that ends in a comment.
func place(t *testing.T, source, comment string) string {
	t.Helper()
	before, _, found := bytes.Cut(read(t, "testdata/"+source), []byte("// "+comment+"\n"))
	if !found {
		t.Fatalf("%s has no comment %q", source, comment)
	}
	return fmt.Sprintf("%s:%d", source, 1+bytes.Count(before, []byte("\n")))
}

var addresses = regexp.MustCompile(`0x[0-9a-f]{4,}`)

// expect checks that the texts come in that order. An address reads as ADDRESS.
func expect(t *testing.T, output []byte, texts ...string) {
	t.Helper()
	rest := addresses.ReplaceAllString(string(output), "ADDRESS")
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			t.Fatalf("missing %q in\n%s", text, output)
		}
	}
}

// debug runs gdb. Each step is a command, and then what it must print, separated by " => ".
func debug(t *testing.T, program string, steps ...string) {
	t.Helper()
	args := []string{"-batch", "-nx", program}
	var texts []string
	for _, step := range steps {
		parts := strings.Split(step, " => ")
		args, texts = append(args, "-ex", parts[0]), append(texts, parts[1:]...)
	}
	output, _ := exec.CommandContext(t.Context(), testenv.Tool(t, "gdb"), args...).CombinedOutput()
	expect(t, output, texts...)
}

func TestVariablesOfC(t *testing.T) {
	const source = "variables.c"
	eachProgram(t, source, "-O0", func(t *testing.T, program string) {
		debug(t, program,
			"break "+place(t, source, "stop in first block"), "break "+place(t, source, "stop in second block"), "break aligned",
			"run", "print shadowed => = 2\n", "print counter => = 30\n",
			"print *first.next => {next = 0x0, value = 2, low = 5, high = -100}", "print colour => = red",
			`print word.bytes => "\001\002\003\004"`, "print lanes => {1, 2, 3, 4}", "print grid => {{1, 2, 3}, {4, 5, 6}}",
			`print greeting => "hello"`, "print per_thread => = 99", "whatis callback => int (*)(const char *, ...)",
			"continue", "print shadowed => = 1\n", "print letters => = 40\n",
			"continue => aligned (copy=..., scale=0.5)", "next => stop in aligned", "print wide => = 17", "print copy => {a = {1, 2, 3, 4, 5}}",
			"finish => Value returned is => = 19",
			"break "+place(t, source, "stop at break"), "continue => stop at break", "print i => = 4", "print squares => {0, 1, 4, 9}")
	})
}

func TestClassesOfCPlusPlus(t *testing.T) {
	const source = "classes.cpp"
	eachProgram(t, source, "-O0", func(t *testing.T, program string) {
		debug(t, program,
			"break "+place(t, source, "stop in main"), "break "+place(t, source, "stop in method"), "run",
			"print row => <shapes::Base> = { => id = 3 => cells = {0, 21} => static length = -2 => static made = 8",
			"print base.id => = 3", "print member => &shapes::Base::id", "print kind => shapes::Kind::flat", "print hidden => = 12",
			"ptype row => [with T = short] : public virtual shapes::Base => virtual int area(void) const",
			"continue => shapes::Row<short, 2>::area (this=ADDRESS)", "print cells[1] => = 21")
	})
}

func TestInlinedCalls(t *testing.T) {
	const source = "inlined.c"
	eachProgram(t, source, "-O2", func(t *testing.T, program string) {
		leaf, inner, outer := place(t, source, "call of leaf"), place(t, source, "call of inner"), place(t, source, "call of outer")
		debug(t, program, "break leaf", "run",
			"backtrace => #1 => inner (n=<optimized out>) => "+leaf+" => outer (n= => "+inner+" => main (count= => "+outer,
			"up", "print values => {3, 4, 5}", "up", "print tripled => <optimized out>", "up", "print late => <optimized out>")
		call := regexp.MustCompile(`([0-9a-f]+):.*call.*<leaf>`).FindSubmatch(testenv.Run(t, "objdump", "-d", program))
		expect(t, testenv.Run(t, "addr2line", "-fie", program, string(call[1])), "inner\n", leaf, "outer\n", inner, "main\n", outer)
	})
}

func TestRust(t *testing.T) {
	const source = "panics.rs"
	for _, level := range []string{"0", "2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "panics.ll")
			testenv.Run(t, "rustc", "-g", "-Copt-level="+level, "-Ccodegen-units=1", "-Cprefer-dynamic", "--emit=llvm-ir", "testdata/"+source, "-o", path)
			directory := strings.TrimSpace(string(testenv.Run(t, "rustc", "--print=target-libdir")))
			libraries, _ := filepath.Glob(filepath.Join(directory, "libstd-*.so"))
			program := path + ".exe"
			object := compile(t, path, lathe.Options{KeepVariables: level == "0"})
			testenv.Run(t, "gcc", slices.Concat([]string{object, "-Wl,-rpath," + directory, "-o", program}, libraries)...)
			run := exec.CommandContext(t.Context(), program)
			run.Env = []string{"RUST_BACKTRACE=1"}
			output, _ := run.CombinedOutput()
			expect(t, output, "stack backtrace", "check\n", place(t, source, "panics"), "measure\n", place(t, source, "call of check"),
				"main\n", place(t, source, "call of measure"))
			if level == "0" {
				debug(t, program, "break "+place(t, source, "stop in measure"), "run => panics::measure (scale=1, weights=...)",
					"print dot => panics::Shape::Dot", "print line => panics::Shape::Line(-4)", `print name => "ruler"`,
					"print maybe => Some(ADDRESS)", "print total => = 6", "print weights => [7, 8, 9]")
			}
		})
	}
}

func code(t *testing.T, object string) (all []byte) {
	t.Helper()
	file, err := elf.NewFile(bytes.NewReader(read(t, object)))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range file.Sections {
		if data, _ := section.Data(); section.Flags&elf.SHF_EXECINSTR != 0 {
			all = append(all, data...)
		}
	}
	return all
}

func TestSameCodeAndAnyNumberOfWorkers(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			// Two units, with enough in them for several workers.
			path := filepath.Join(t.TempDir(), "both.bc")
			testenv.Run(t, "llvm-link-22", translate(t, "containers.cpp", level), translate(t, "inlined.c", level), "-o", path)
			testenv.Run(t, "opt-22", "-strip-debug", path, "-o", path+".stripped")
			object := compile(t, path, lathe.Options{Jobs: 1})
			if !bytes.Equal(read(t, object), read(t, compile(t, path, lathe.Options{Jobs: 8}))) {
				t.Error("the object depends on the number of workers")
			}
			if with := code(t, object); len(with) == 0 || !bytes.Equal(with, code(t, compile(t, path+".stripped", lathe.Options{}))) {
				t.Error("debug information changes the code")
			}
		})
	}
}

// Each reference in turn is made to lead to the node that holds it.
func TestCirclesInMetadata(t *testing.T) {
	for _, path := range []string{translate(t, "inlined.c", "-O2", "-S"), translate(t, "classes.cpp", "-S")} {
		text := string(read(t, path))
		for _, line := range regexp.MustCompile(`(?m)^(!\d+) = .*`).FindAllStringSubmatchIndex(text, -1) {
			for _, field := range regexp.MustCompile(`!\d+`).FindAllStringIndex(text[line[3]:line[1]], -1) {
				damaged := text[:line[3]+field[0]] + text[line[2]:line[3]] + text[line[3]+field[1]:]
				err := lathe.CompileSource(t.Context(), new(bytes.Buffer), "damaged.ll", []byte(damaged), lathe.Options{})
				if _, isBug := errors.AsType[*lathe.InternalError](err); isBug {
					t.Fatalf("%s: %v", text[line[0]:line[1]], err)
				}
			}
		}
	}
}
