package lathe_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// argumentType is a C type, and the fields that hold its data. A vector's or array's are its elements.
type argumentType struct {
	name   string
	fields []string
}

const callsPrelude = `#include <stdarg.h>
#include <stdio.h>
typedef float v4f __attribute__((vector_size(16)));
typedef short v4s __attribute__((vector_size(8)));
typedef double v4d __attribute__((vector_size(32)));
typedef struct { char a, b, c; } bytes;
typedef struct { float a, b, c; } floats;
typedef struct { double a; long b; } mixed;
typedef struct { long a, b; } pair;
typedef struct { long a[40]; } large;
typedef struct { long double a; } extended;
#define CHECK(ok) if (!(ok)) printf("%s: %s\n", __func__, #ok)
`

var argumentTypes = []argumentType{
	{"int", nil}, {"long", nil}, {"double", nil}, {"pair", []string{".a", ".b"}}, {"mixed", []string{".a", ".b"}},
	{"floats", []string{".a", ".b", ".c"}}, {"bytes", []string{".a", ".b", ".c"}}, {"large", []string{".a[0]", ".a[39]"}},
	// These are not passed to variadic functions.
	{"signed char", nil}, {"unsigned short", nil}, {"float", nil}, {"_Float16", nil}, {"long double", nil}, {"__float128", nil},
	{"__int128", nil}, {"v4f", []string{"[0]", "[3]"}}, {"v4s", []string{"[0]", "[3]"}}, {"v4d", []string{"[0]", "[3]"}},
	{"extended", []string{".a"}},
}

const variadicTypes = 8

// visit spells one statement for each field of a variable, from the field and a number that seed decides.
func (a argumentType) visit(format, variable string, seed int) (text string) {
	fields := a.fields
	if fields == nil {
		fields = []string{""}
	}
	for i, field := range fields {
		text += fmt.Sprintf(format, variable+field, (seed*7+i*13)%100)
	}
	return text
}

// randomCall returns a function's declaration, its definition, and a caller of it. Both check what they get.
func randomCall(random *rand.Rand, n int) (declaration, callee, caller string) {
	convention := []string{"sysv_abi", "sysv_abi", "ms_abi", "preserve_most", "preserve_all", "preserve_none"}[n%6]
	result := argumentTypes[random.IntN(len(argumentTypes))]
	count := random.IntN(14)
	named, list, start := count, "va_list", "va_start"
	if n%6 < 3 && n%4 == 0 && count > 0 {
		named = 1 + random.IntN(count)
	}
	if convention == "ms_abi" {
		list, start = "__builtin_ms_va_list", "__builtin_ms_va_start"
	}
	var params, args []string
	for i := range count {
		typ, name := argumentTypes[random.IntN(len(argumentTypes))], fmt.Sprint("a", i)
		if i >= named-1 && named < count {
			typ = argumentTypes[random.IntN(variadicTypes)]
		}
		if i == named {
			params = append(params, "...")
			callee += fmt.Sprintf("%s list; %s(list, a%d);", list, start, i-1)
		}
		if i < named {
			params = append(params, typ.name+" "+name)
		} else {
			callee += fmt.Sprintf("%s %s = va_arg(list, %[1]s);", typ.name, name)
		}
		args = append(args, name)
		callee += typ.visit("CHECK(%s == %d);", name, n+i)
		caller += typ.name + " " + name + " = {0};" + typ.visit("%s = %d;", name, n+i)
	}
	declaration = fmt.Sprintf("__attribute__((%s)) %s f%d(%s)", convention, result.name, n, strings.Join(params, ", "))
	callee = fmt.Sprintf("%s { %s %s r = {0}; %s return r; }\n", declaration, callee, result.name, result.visit("%s = %d;", "r", n))
	// The numbers that stay alive across the call show whether the callee saves what it should.
	caller = fmt.Sprintf("void call%d(volatile long *p) { long i = *p, j = *p, k = *p; double d = *p; %s %s r = f%[1]d(%[4]s); %s CHECK(i + j + k + d == 4 * *p); }\n",
		n, caller, result.name, strings.Join(args, ", "), result.visit("CHECK(%s == %d);", "r", n))
	return declaration + ";\n", callee, caller
}

// TestRandomSignatures passes random arguments both ways between Lathe's code and clang's.
func TestRandomSignatures(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	callees, callers, calls := callsPrelude, callsPrelude, ""
	for n := range 120 {
		declaration, callee, caller := randomCall(random, n)
		callees, callers, calls = callees+callee, callers+declaration+caller, calls+fmt.Sprintf("call%d(&seed);", n)
	}
	callers += "int main(void) { long seed = 5; " + calls + ` puts("done"); }`
	var ours, theirs []string
	for i, source := range []string{callees, callers} {
		path := filepath.Join(t.TempDir(), fmt.Sprint("side", i))
		if err := os.WriteFile(path+".c", []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
		testenv.Run(t, "clang-22", "-w", "-O1", "-fPIC", "-S", "-emit-llvm", path+".c", "-o", path+".ll")
		testenv.Run(t, "llc-22", "-O1", "-relocation-model=pic", "-filetype=obj", path+".ll", "-o", path+".o")
		ours, theirs = append(ours, compileFile(t, path+".ll", lathe.Options{VerifyAllocation: true})), append(theirs, path+".o")
	}
	expectOutput(t, link(t, "ld", ours[0], theirs[1]), "done\n")
	expectOutput(t, link(t, "ld", theirs[0], ours[1]), "done\n")
}

// TestTailCalls bounces between Lathe's code and llc's, with more and fewer stack arguments, for longer
// than a stack would last.
func TestTailCalls(t *testing.T) {
	for _, sides := range [][2]string{{"narrow", "wide"}, {"wide", "narrow"}} {
		theirs := filepath.Join(t.TempDir(), "theirs.o")
		testenv.Run(t, "llc-22", "-relocation-model=pic", "-filetype=obj", "testdata/tail/"+sides[0]+".ll", "-o", theirs)
		ours := compileFile(t, "testdata/tail/"+sides[1]+".ll", lathe.Options{VerifyAllocation: true})
		expectOutput(t, link(t, "ld", ours, theirs), "90000007 90000007\n")
	}
}
