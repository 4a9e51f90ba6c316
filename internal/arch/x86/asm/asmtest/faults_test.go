package asmtest

import (
	"io"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
)

var faults = map[string]string{
	"nop\n  movl %eax":                     "2:3: error: no form of movl takes these operands",
	"mov $1, (%rax)":                       "1:1: error: the size of the memory is not clear",
	"mov %eax, %foo":                       `1:12: error: there is no register "foo"`,
	"mov %ah, %sil":                        "cannot go with a REX prefix",
	"a: a:":                                `"a" cannot be defined here`,
	"nop\njmp .Lnowhere":                   "2:1: error: the label .Lnowhere is not defined",
	"loop 1f; .zero 200; 1:":               "does not fit in 8 bits",
	".byte 256":                            "1:7: error: 256 comes to 256, which does not fit",
	".long a * b":                          "no relocation can express a*b",
	".long 1 / 0":                          "division by zero",
	".ascii \"open":                        "no closing quote",
	"/* open":                              "this comment has no end",
	".code16":                              "the directive .code16 is not supported",
	".bss; nop":                            "can hold only zeros",
	".if 1":                                "this .if has no .endif",
	".rept 2":                              "this has no .endr",
	".cfi_startproc":                       "has no .cfi_endproc",
	".set a, b; .set b, a; .long a":        "in terms of itself",
	".org 4; .org 2":                       "this would move backwards",
	"1: .skip 2f - 1b + 1; 2:":             "depends on itself",
	".macro m; m; .endm\n m":               "2:2: error: macros and repetitions are nested more than 100 deep",
	".rept 9999; .rept 9999; .endr; .endr": "expand to more than 32 MB",
	".fill 1 << 32, 1, 1":                  "more than 256 MB of padding",
	".rept 70000; .nops 4096; .endr":       "more than 256 MB of padding",
	".octa " + strings.Repeat("1", 1_000_000):                                                      "is not a number of at most 128 bits",
	".macro m " + strings.Repeat("a,", 300):                                                        "at most 256 parameters",
	".macro m; " + strings.Repeat(`\()`, 9999) + "; .endm; .rept 9999; m; .endr":                   "expand to more than 32 MB",
	"b = " + strings.Repeat("a-a+", 240) + "c; d = b-b+b-b+b-b+b-b+b; .rept 99999; .long d; .endr": "used too often",
	".zero 1 << 50":                          "larger than 1 TB",
	".long " + strings.Repeat("(", 100_000):  "nested more than 1000 deep",
	".long " + strings.Repeat("a+", 100_000): "more than 1000 unknown parts",
}

func TestFaultsAreExplained(t *testing.T) {
	x86 := must(lathe.Target{}.MachineCode())
	for source, want := range faults {
		if err := x86.Assemble(io.Discard, "test.s", []byte(source), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %.200v, want %q", source, err, want)
		}
	}
}
