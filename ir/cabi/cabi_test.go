package cabi_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
)

var (
	signatures = flag.Int("signatures", 150, "how many random signatures to try on each target")
	seed       = flag.Uint64("seed", 1, "which ones")
)

// prelude needs no C library, so that code for Windows can run on Linux. The program prints the numbers of the cases that fail.
const prelude = `
typedef float floats __attribute__((vector_size(16)));
typedef long long longs __attribute__((vector_size(16)));
void *memcpy(void *to, const void *from, __SIZE_TYPE__ n) { while (n--) ((char *)to)[n] = ((const char *)from)[n]; return to; }
static int same(long double x, long double y) {
  for (int i = 0; i < (__LDBL_MANT_DIG__ == 64 ? 10 : sizeof x); i++) if (((char *)&x)[i] != ((char *)&y)[i]) return 0;
  return 1;
}
static void system_call(long long x86, long long arm, long long a, void *b, long long c) {
#ifdef __aarch64__
  __asm__ volatile("mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; svc 0" :: "r"(arm), "r"(a), "r"(b), "r"(c) : "x0", "x1", "x2", "x8", "memory");
#else
  __asm__ volatile("syscall" : "+a"(x86) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
#endif
}
static int current;
static void check(int ok) { if (!ok) system_call(1, 64, 1, &current, 4); }
static void run(void);
#ifndef __aarch64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { run(); system_call(60, 93, 0, 0, 0); }
`

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// A testCase is a signature, with a value for each argument and, last, for the result.
type testCase struct {
	number, fixed int
	values        []cValue
}

func (c *testCase) args() []cValue { return c.values[:len(c.values)-1] }

func (c *testCase) global(prefix string, i int) string {
	return fmt.Sprintf("%s%d_%d", prefix, c.number, i)
}

// inC defines theirs, which checks its arguments, and test, which calls ours and has call call theirs.
// Ours and call take their values from the variables sent, and leave what they are given in got.
func (c *testCase) inC() string {
	var globals, callee, setUp, checks string
	var params, sent []string
	of := func(text, variable string) string { return strings.ReplaceAll(text, "$", variable) }
	for i, v := range c.values {
		globals += fmt.Sprintf("%s %s; %s %s; ", v.name, c.global("sent", i), v.name, c.global("got", i))
		setUp, checks = setUp+of(v.set, c.global("sent", i)), checks+"check("+of(v.test, c.global("got", i))+"); "
	}
	for i, v := range c.args() {
		param, promoted := fmt.Sprint("p", i), v.name
		if sent = append(sent, c.global("sent", i)); v.name == "float" {
			promoted = "double"
		} else if strings.HasSuffix(v.name, "char") || strings.HasSuffix(v.name, "short") || v.name == "_Bool" {
			promoted = "int"
		}
		if i == c.fixed {
			params, callee = append(params, "..."), callee+fmt.Sprintf("__builtin_va_list list; __builtin_va_start(list, p%d); ", i-1)
		}
		if i < c.fixed {
			params = append(params, v.name+" "+param)
		} else {
			callee += fmt.Sprintf("%s %s = __builtin_va_arg(list, %s); ", v.name, param, promoted)
		}
		callee += "check(" + of(v.test, param) + "); "
	}
	result := c.values[len(c.args())]
	return fmt.Sprintf(`%[1]s
%[2]s ours%[3]d(%[4]s); void call%[3]d(void);
%[2]s theirs%[3]d(%[4]s) { %[5]s return %[6]s; }
static void test%[3]d(void) { current = %[3]d; %[7]s %[2]s r = ours%[3]d(%[8]s); check(%[9]s); call%[3]d(); %[10]s}
`, globals, result.name, c.number, strings.Join(params, ", "), callee, c.global("sent", len(c.args())), setUp,
		strings.Join(sent, ", "), of(result.test, "r"), checks)
}

func (c *testCase) inIR(m *ir.Module, abi *cabi.ABI) error {
	last := len(c.args())
	variable := func(prefix string, i int) *ir.Value {
		if m.Variable(c.global(prefix, i)) == nil {
			v := ir.NewVariable(c.global(prefix, i), ir.I8)
			v.DSOLocal = true
			m.Add(&v.Global)
		}
		return m.Variable(c.global(prefix, i)).AsValue()
	}
	load := func(b *ir.Builder, i int) *ir.Value {
		return must(abi.LoadMember(b, cabi.Struct(c.values[i].Type), variable("sent", i), 0))
	}
	var errs []error
	// store goes member by member, which tests their places.
	store := func(b *ir.Builder, i int, value *ir.Value) {
		v, local := c.values[i], b.Local(value.Type())
		if b.Store(value, local); v.members == nil {
			errs = append(errs, abi.StoreMember(b, cabi.Struct(v.Type), variable("got", i), 0, value))
		}
		for _, member := range v.members {
			errs = append(errs, abi.StoreMember(b, v.Type, variable("got", i), member, must(abi.LoadMember(b, v.Type, local, member))))
		}
	}
	signature := cabi.Signature{Result: c.values[last].Type, Variadic: c.fixed < last}
	for _, v := range c.values[:c.fixed] {
		signature.Params = append(signature.Params, v.Type)
	}
	ours, call := must(abi.Define(fmt.Sprint("ours", c.number), signature)), must(abi.Define(fmt.Sprint("call", c.number), cabi.Signature{}))
	var fixed []*ir.Value
	var extra []cabi.Argument
	for i, v := range c.args() {
		if i < c.fixed {
			store(ours.Builder, i, ours.Params[i])
			fixed = append(fixed, load(call.Builder, i))
		} else {
			store(ours.Builder, i, must(ours.VAArg(v.Type)))
			extra = append(extra, cabi.Argument{Type: v.Type, Value: load(call.Builder, i)})
		}
	}
	ours.Return(load(ours.Builder, last))
	store(call.Builder, last, must(must(abi.Declare(fmt.Sprint("theirs", c.number), signature)).CallVariadic(call.Builder, fixed, extra...)))
	call.Return(nil)
	return errors.Join(append(errs, ours.Builder.Err(), call.Builder.Err())...)
}

func TestRandomSignaturesAgainstClang(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are for x86-64 Linux")
	}
	// The code for Windows and macOS is put in ELF objects, which changes nothing of its calling convention.
	for _, target := range []struct{ triple, objects, emulator string }{
		{"x86_64-unknown-linux-gnu", "", ""}, {"aarch64-unknown-linux-gnu", "", "qemu-aarch64"},
		{"x86_64-w64-windows-gnu", "x86_64-pc-windows-elf", ""}, {"x86_64-pc-windows-msvc", "x86_64-pc-windows-elf", ""},
		{"arm64-apple-macosx", "arm64-apple-macosx-elf", "qemu-aarch64"},
	} {
		t.Run(target.triple, func(t *testing.T) {
			m := ir.NewModule("ours")
			m.Triple = target.triple
			abi, g := must(cabi.For(m)), &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
			cases, run := make([]string, *signatures), ""
			for n := range cases {
				start, c := g.source.Len(), testCase{number: n}
				for range 2 + g.IntN(12) {
					c.values = append(c.values, g.value())
				}
				// For Apple, llc puts a variadic struct of vectors where clang's own va_arg does not look for it.
				types := g.source.String()[start:]
				unsound := strings.Contains(target.triple, "apple") && (strings.Contains(types, "floats") || strings.Contains(types, "longs"))
				if c.fixed = len(c.args()); g.IntN(3) == 0 && !unsound {
					c.fixed = 1 + g.IntN(c.fixed)
				}
				if err := c.inIR(m, abi); err != nil {
					t.Fatal(err)
				}
				g.source.WriteString(c.inC())
				cases[n], run = g.source.String()[start:], run+fmt.Sprintf("test%d(); ", n)
			}
			program := link(t, m, prelude+g.source.String()+"static void run(void) { "+run+"}\n", target.objects)
			command := strings.Fields(target.emulator + " " + program)
			if failed := testenv.Run(t, command[0], command[1:]...); len(failed) > 0 {
				t.Errorf("%d checks fail, the first in\n%s", len(failed)/4, cases[binary.LittleEndian.Uint32(failed)])
			}
		})
	}
}

// link compiles m with Lathe, unless it must go in objects for another triple, and links it with the C source.
func link(t *testing.T, m *ir.Module, source, objects string) string {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	write := func(name string, data []byte) {
		if err := os.WriteFile(path(name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	llc := func(name string) {
		testenv.Run(t, "llc-22", "-O0", "-fast-isel=0", "-global-isel=0", "-filetype=obj", "-mtriple="+objects, path(name+".ll"), "-o", path(name+".o"))
	}
	write("theirs.c", []byte(source))
	testenv.Run(t, "clang-22", "--target="+m.Triple, "-w", "-ffreestanding", "-fno-stack-protector", "-mno-stack-arg-probe", "-S", "-emit-llvm", path("theirs.c"), "-o", path("theirs.ll"))
	llc("theirs")
	var object bytes.Buffer
	if objects != "" || strings.HasPrefix(m.Triple, "aarch64") {
		write("ours.ll", []byte(m.String()))
		llc("ours")
	} else if err := lathe.Compile(t.Context(), &object, m, lathe.Options{}); err != nil {
		t.Fatal(err)
	} else {
		write("ours.o", object.Bytes())
	}
	testenv.Run(t, "ld.lld-22", path("ours.o"), path("theirs.o"), "-o", path("program"))
	return path("program")
}

func TestMisuse(t *testing.T) {
	m := ir.NewModule("")
	abi := must(cabi.For(m))
	for want, bad := range map[string]*cabi.Type{
		"needs a member": cabi.Struct(), "nil": cabi.Struct(nil), "cannot have 9 bits": cabi.Struct(cabi.BitField(cabi.Int8, 9)),
		"can only be a member": cabi.Array(2, cabi.Int8), "not packed": cabi.Union(cabi.BitField(cabi.Int8, 1)),
		"16 bytes": cabi.Vector(8, cabi.Float), "over the limit": cabi.Struct(cabi.Array(1<<30, cabi.Array(1<<20, cabi.Int64))),
	} {
		if _, err := abi.Declare("f", cabi.Signature{Result: bad}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	pair := cabi.Struct(cabi.Int32, cabi.Int32)
	f := must(abi.Define("f", cabi.Signature{Result: pair, Params: []*cabi.Type{pair}}))
	f.Return(f.Call(f.Builder, ir.Zero(ir.I64)))
	for _, err := range []error{f.Builder.Err(), m.Verify()} {
		if err == nil || !strings.Contains(err.Error(), "argument 1 has type i64") {
			t.Errorf("an argument of the wrong type gives %v", err)
		}
	}
	m.Triple = "aarch64-pc-windows-msvc"
	if _, err := cabi.For(m); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("Windows on AArch64 gives %v", err)
	}
}
