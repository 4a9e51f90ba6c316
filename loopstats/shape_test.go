package loopstats_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

func TestOneSourceLoopIsOneRow(t *testing.T) {
	needsLinuxOnX86(t)
	const clang = "clang-22 -fno-unroll-loops -fno-vectorize "
	for _, build := range []string{"gcc -O1", "gcc -O2", "gcc -O2 -g", "gcc -Os", "gcc -O2 -ftracer", clang + "-O2", clang + "-O3 -g", clang + "-O2 -emit-llvm",
		"aarch64-linux-gnu-gcc -O2", clang + "--target=aarch64-linux-gnu -O2 -S", clang + "--target=aarch64-linux-gnu -O2 -emit-llvm"} {
		t.Run(build, func(t *testing.T) {
			words, path := strings.Fields(build), filepath.Join(t.TempDir(), "out")
			testenv.Run(t, words[0], append(words[1:], "-c", "testdata/arms.c", "-o", path)...)
			report := analyze(t, path, loopstats.Options{})
			if len(report.Functions) != 14 {
				t.Errorf("%s: %d functions have loops", build, len(report.Functions))
			}
			for _, f := range report.Functions {
				depth := 0
				for _, loop := range f.Loops {
					depth = max(depth, loop.Depth)
				}
				if nested := strings.HasPrefix(f.Name, "nest"); nested != (depth == 2) || depth > 2 {
					t.Errorf("%s: %s has loops %d deep", build, f.Name, depth)
				}
			}
		})
	}
}

// buildGo compiles a program for x86-64 Linux.
func buildGo(t *testing.T, source string, flags ...string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	build := exec.CommandContext(t.Context(), "go", append(append([]string{"build"}, flags...), "-o", "program", "main.go")...)
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=linux", "GOARCH=amd64")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(dir, "program")
}

const goProgram = `package main

//go:noinline
func gather(a []float64, at []int) (sum float64) {
	for _, i := range at {
		sum += a[i]
	}
	return sum
}

func main() { println(gather(nil, nil)) }
`

func TestGoStackChecksAreNotLoops(t *testing.T) {
	report := analyze(t, buildGo(t, goProgram), loopstats.Options{Function: regexp.MustCompile(`^main\.`)})
	if len(report.Loops) != 1 || report.Loops[0].Function.Name != "main.gather" || !report.Loops[0].SinglePath {
		t.Errorf("the functions with loops are %+v", report.Functions)
	}
}

func TestSymbolWithNoSizeEndsWithItsCode(t *testing.T) {
	const source = `.globl first
first:	movslq (%rsi,%rdi,4), %rax
	addq %rsi, %rax
	jmp *%rax
	ret
	.p2align 4
.Lsecond: decl %esi
	jne .Lsecond
	ret
.globl third
third:	leaq .Lsecond(%rip), %rax
	ret
.Lfourth: decl %esi
	jne .Lfourth
	ret`
	report, err := loopstats.Analyze(t.Context(), "a.s", []byte(source), loopstats.Options{})
	if err != nil || len(report.Functions) != 2 || report.Functions[0].Name != "sub_10" || report.Functions[1].Name != "sub_1d" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestFragmentsCountAsTheWholeFile(t *testing.T) {
	const body = "movsd (%rdi,%rax,8), %xmm0\n mulsd .LC0(%rip), %xmm0\n addsd -8(%rbp), %xmm0\n ja .L9\n addq $1, %rax\n cmpq %rax, %rsi\n jne .L4\n"
	const intel = "movsd xmm0, QWORD PTR [rdi+rax*8]\n mulsd xmm0, QWORD PTR .LC0[rip]\n addsd xmm0, QWORD PTR [rbp-8]\n ja .L9\n add rax, 1\n cmp rsi, rax\n jne .L4\n"
	figures := func(name, text string) loopstats.Figures {
		report, err := loopstats.Analyze(t.Context(), "<stdin>", []byte(text), loopstats.Options{})
		if err != nil || len(report.Loops) != 1 {
			t.Fatalf("%s: %+v, %v", name, report, err)
		}
		return report.Loops[0].Figures
	}
	want := figures("whole", ".text\nf: pushq %rbp\n movq %rsp, %rbp\n.L4: "+body+".L9: popq %rbp\n ret\n.data\n.LC0: .quad 0\n")
	if want.Loaded.Stack != 8 || want.Processed.Control != 16 {
		t.Errorf("the whole file gives %+v", want)
	}
	for name, text := range map[string]string{
		"bare":      ".L4:\n" + body,
		"numbered":  "1: " + strings.NewReplacer(".L4", "1b", ".L9", "2f").Replace(body),
		"debug":     ".L4:\n .loc 1 5 3 view .LVU7\n .cfi_def_cfa_offset 16\n" + body + " .cfi_endproc\n .size f, .-f\n",
		"web":       "\ufeff.L4:\r\n" + strings.NewReplacer("\n", "\r\n", " ", "\u00a0").Replace(body),
		"Intel":     ".L4:\n" + intel,
		"demangled": "sum(double const*, std::vector<int>&):\n call std::get<0>(int)\n.L4:\n" + intel,
		"Mach-O":    ".section __TEXT,__text,regular,pure_instructions\n.build_version macos, 13, 0\n.globl _f ## -- Begin\n_f:\n" + strings.ReplaceAll(".L4: ## =>This Loop\n"+body, ".L", "LBB0_") + ".subsections_via_symbols\n",
		"COFF":      ".def f; .scl 2; .type 32; .endef\n.seh_proc f\nf:\n.seh_endprologue\n.L4:\n" + body + ".seh_endproc\n.section .rdata,\"dr\"\n.LC0: .quad 0\n",
		"MASM":      "_TEXT SEGMENT\n?f@@YAXXZ PROC ; f\n npad 3\n" + strings.NewReplacer(".L4:", "$LL4@f:", ".L4", "SHORT $LL4@f", ".LC0[rip]", "__real@4000").Replace(".L4:\n"+intel) + "?f@@YAXXZ ENDP\n_TEXT ENDS\n",
		"NASM":      "section .text\nglobal f\nf: ; it's a loop\n" + strings.NewReplacer(" PTR", "", ".LC0[rip]", "[rel three]", ".L4", ".again").Replace(".L4:\n"+intel),
		"objdump": "0000000000000000 <f>:\n   0:\tf2 0f 10 04 c7       \tmovsd  (%rdi,%rax,8),%xmm0\n   5:\tf2 0f 59 05 00 00 00 \tmulsd  0x0(%rip),%xmm0        # d <f+0xd>\n   c:\t00 \n" +
			"   d:\taddsd  -0x8(%rbp),%xmm0\n  12:\tja     99 <f+0x99>\n  14:\tadd    $0x1,%rax\n  18:\tcmp    %rax,%rsi\n  1b:\tjne    0 <f>\n",
	} {
		if got := figures(name, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, want %+v", name, got, want)
		}
	}
}
