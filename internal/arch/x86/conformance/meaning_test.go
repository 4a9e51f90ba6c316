package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// meaning gives what loop statistics read: the operation, its type, the memory and the write mask.
func meaning(in *mc.Inst) string {
	words := []string{in.Desc().Operation.String(), in.Desc().Type.String()}
	for i := range in.Operands() {
		if d := in.OperandDesc(i); d.Kind == mc.Memory {
			words = append(words, fmt.Sprintf("%s %d", d.Role, d.Bytes))
		}
	}
	if guard, ok := in.Predicate(); ok {
		words = append(words, fmt.Sprintf("%s is %s, zeroing %t", isa.Set.RegName(guard.Reg()), guard.Type(), guard.Zeroing))
	}
	return strings.Join(words, "; ")
}

func TestWideInstructionsSayWhatTheyDo(t *testing.T) {
	tests := [][2]string{
		{"vmulps (%rdx){1to16}, %zmm17, %zmm17", "mul; 16 x f32; read 4"},
		{"vaddpd {rz-sae}, %zmm0, %zmm1, %zmm2 {%k3} {z}", "add; 8 x f64; k3 is 8 x pred, zeroing true"},
		{"vfmadd231sd (%rax), %xmm1, %xmm20 {%k1}", "fma; f64; read 8; k1 is pred, zeroing false"},
		{"vcmpltpd %ymm2, %ymm1, %k1 {%k2}", "compare; 4 x f64; k2 is 4 x pred, zeroing true"},
		{"vmovupd %zmm2, (%rdi) {%k1}", "move; none; write 64; k1 is 8 x pred, zeroing false"},
		{"vmovdqu8 (%rdi), %ymm16 {%k7} {z}", "move; none; read 32; k7 is 32 x pred, zeroing true"},
		{"vgatherdpd (%rsi,%ymm0,8), %zmm1 {%k1}", "gather; none; read 64; k1 is 8 x pred, zeroing false"},
		{"vpscatterqd %ymm1, (%rsi,%zmm0,4) {%k2}", "scatter; none; write 32; k2 is 8 x pred, zeroing false"},
		{"vcvtph2pd (%rax), %zmm0", "convert; 8 x f16; read 16"},
		{"vcvtsi2shq (%rax), %xmm1, %xmm0", "convert; i64; read 8"},
		{"vpmovusqb %zmm0, (%rax)", "convert; 8 x i64; write 8"},
		{"vpmovzxbd (%rax), %zmm0", "extend; 16 x i8; read 16"},
		{"vpternlogd $150, (%rax), %zmm1, %zmm0", "logic; none; read 64"},
		{"vpsraq (%rax), %zmm1, %zmm0", "shift; 8 x i64; read 16"},
		{"vdpbf16ps (%rax){1to16}, %zmm1, %zmm0 {%k1}", "fma; 32 x bf16; read 4; k1 is 16 x pred, zeroing false"},
		{"vbroadcastf32x4 (%rax), %zmm0", "broadcast; none; read 16"},
		{"kmovw %k1, (%rax)", "move; none; write 2"},
		{"vfmaddpd (%rax), %ymm2, %ymm1, %ymm0", "fma; 4 x f64; read 32"},
	}
	var lines []string
	for _, test := range tests {
		lines = append(lines, test[0])
	}
	for i, code := range llvmAssemble(t, lines, isa.ATT) {
		var in mc.Inst
		if _, err := decoder().Decode(code, &in); err != nil {
			t.Errorf("%s: %v", lines[i], err)
		} else if got := meaning(&in); got != tests[i][1] {
			t.Errorf("%s is %q, want %q", lines[i], got, tests[i][1])
		}
	}
}
