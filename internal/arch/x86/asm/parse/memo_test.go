package parse

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
)

// TestRememberedChoicesAreTheSearchs gives statements whose form depends on their operands in each known way.
func TestRememberedChoicesAreTheSearchs(t *testing.T) {
	statements := []string{
		"addb $N, %al", "addw $N, %ax", "addl $N, %ecx", "addq $N, %rax", "andw $N, M", "cmpl $N, M", "testq $N, M", "imul $N, %ecx",
		"mov $N, %rdx", "push $N", "shll $N, %eax", "rolq $N, M", "int $N", "ret $N", "enter $N, $N", "in $N, %al", "inb M",
		"movb M, %al", "movb %ah, M", "movq %rax, M", "movq M, %xmm0", "movq %xmm9, M", "vmovq M, %xmm1", "vmovq %xmm17, M",
		"pextrw $N, %xmm0, M", "vpermil2ps $N, M, %xmm1, %xmm2, %xmm3", "vaddps M, %zmm1, %zmm2", "vpgatherdd %xmm1, M, %xmm2",
		"lodsb M", "jmp *M", "call M", "jne M", "lea M, %eax", "fstsw M", "cmpps $N, M, %xmm0", "vpcmpd $N, M, %zmm0, %k1",
	}
	r := rand.New(rand.NewPCG(1, 2))
	number := func() string {
		if r.IntN(12) == 0 {
			return "x"
		}
		edge := [...]int64{0, 1 << 4, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1<<16 - 128, 1<<32 - 128, 1 << 40}[r.IntN(11)]
		return fmt.Sprint((edge + r.Int64N(9) - 4) * (1 - 2*r.Int64N(2)))
	}
	addresses := []string{"N", "N", "%fs:N", "(%rsi)", "(%dx)", "N(%rax)", "N(%r8)", "N(%rip)", "N(%eax)", "N(%rax,%r9)", "N(,%rcx,8)", "N(%rax,%xmm3)", "N(%rax,%xmm19)"}
	remembering, forgetful := &Parser{Set: &isa.Set}, &Parser{Set: &isa.Set}
	a, b := remembering.NewAssembler(), forgetful.NewAssembler()
	var got, want assembler.Fragment
	for range 20_000 {
		text := strings.Replace(statements[r.IntN(len(statements))], "M", addresses[r.IntN(len(addresses))], 1)
		for strings.Contains(text, "N") {
			text = strings.Replace(text, "N", number(), 1)
		}
		clear(forgetful.choices)
		gotErr, wantErr := a.Fragment(text, &got), b.Fragment(text, &want)
		if !reflect.DeepEqual(gotErr, wantErr) || wantErr == nil && !bytes.Equal(got.Code, want.Code) {
			t.Fatalf("%s gives % x, %v; a search gives % x, %v", text, got.Code, gotErr, want.Code, wantErr)
		}
	}
	if n := len(remembering.choices); n < 100 || n > 10_000 {
		t.Errorf("%d choices were remembered", n)
	}
}
