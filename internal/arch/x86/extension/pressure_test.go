//go:build linux && amd64 && !nopurego

package extension_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/jit"
)

// wideFile describes a file of %[1]d+1 registers of 1024 bits.
const wideFile = `include "X86.td"
foreach i = 0...%[1]d in def W#i : X86Reg<"w"#i, i>;
def Wide : RegisterClass<"X86", [v32i32], 1024, (sequence "W%%u", 0, %[1]d)>;
def wmem : X86MemOperand<1024>;
def WLOAD : I<0x80, MRMSrcMem, (outs Wide:$d), (ins wmem:$p), "wmov\t$p, $d", [(set Wide:$d, (v32i32 (load addr:$p)))]>, TA, EVEX;
def WSTORE : I<0x81, MRMDestMem, (outs), (ins wmem:$p, Wide:$a), "wmov\t$a, $p", [(store (v32i32 Wide:$a), addr:$p)]>, TA, EVEX;`

const (
	vectorRegisters, maskRegisters = 32, 7 // k0 cannot be a write mask
	rowLanes                       = 32
)

// rows is the memory of the function that allLive makes. Each value has a row.
type rows [2 * vectorRegisters][rowLanes]uint32

// allLive returns a function that copies rows, with 32 vectors, 7 masks and some wide values all live at once.
// Only the negative lanes of the first seven rows are copied.
func allLive(wide int) string {
	var masks, loads, stores strings.Builder
	for i := range vectorRegisters + wide {
		vector := "<16 x i32>"
		if i >= vectorRegisters {
			vector = "<32 x i32>"
		}
		from, to := fmt.Sprintf("%%from%d", i), fmt.Sprintf("%%to%d", i)
		fmt.Fprintf(&masks, "%s = getelementptr [32 x i32], ptr %%in, i64 %d\n%s = getelementptr [32 x i32], ptr %%out, i64 %[2]d\n", from, i, to)
		fmt.Fprintf(&loads, "%%v%d = load volatile %s, ptr %s, align 4\n", i, vector, from)
		if i < maskRegisters {
			fmt.Fprintf(&masks, "%%t%d = load volatile %s, ptr %s, align 4\n%%m%[1]d = icmp slt %[2]s %%t%[1]d, zeroinitializer\n", i, vector, from)
			fmt.Fprintf(&stores, "call void @llvm.masked.store(%s %%v%d, ptr %s, <16 x i1> %%m%[2]d)\n", vector, i, to)
		} else {
			fmt.Fprintf(&stores, "store volatile %s %%v%d, ptr %s, align 4\n", vector, i, to)
		}
	}
	return "define i32 @copy(ptr %in, ptr %out) {\n" + masks.String() + loads.String() + stores.String() + "ret i32 0\n}"
}

// A set of registers is one word, so the files share its bits. Eight new registers fit beside all of AVX-512's. With
// more, values are spilled, and the result must be the same.
func TestAllRegisterFilesAtOnce(t *testing.T) {
	for wide, want := range map[int]map[string]int{
		8:  {"zmm": 32, "k": 7, "w": 8},
		16: {"zmm": 24, "k": 7, "w": 16},
		32: {"zmm": 16, "k": 7, "w": 25},
	} {
		t.Run(fmt.Sprint(wide), func(t *testing.T) {
			source, target := []byte(allLive(wide)), extend(t, lathe.Target{CPU: "x86-64-v4"}, fmt.Sprintf(wideFile, wide-1))
			options := lathe.Options{Target: target, Optimize: lathe.OptimizeNever, VerifyAllocation: true}
			asText, assembly := options, new(bytes.Buffer)
			asText.Format = lathe.Assembly
			if err := lathe.CompileSource(t.Context(), assembly, "copy.ll", source, asText); err != nil {
				t.Fatal(err)
			}
			names, used := map[string]bool{}, map[string]int{}
			for _, match := range regexp.MustCompile(`%(zmm|k|w)\d+`).FindAllStringSubmatch(assembly.String(), -1) {
				if !names[match[0]] {
					names[match[0]] = true
					used[match[1]]++
				}
			}
			if !maps.Equal(used, want) {
				t.Errorf("the registers in use are %v, want %v", used, want)
			}
			if spills := strings.Contains(assembly.String(), "(%rsp)"); spills != (wide > 8) {
				t.Errorf("with %v, it is %t that values are spilled:\n%s", used, spills, assembly)
			}
			checkCopy(t, source, options, wide)
		})
	}
}

func checkCopy(t *testing.T, source []byte, options lathe.Options, wide int) {
	t.Helper()
	if x := cpu.X86; !x.HasAVX512BW || !x.HasAVX512CD || !x.HasAVX512DQ || !x.HasAVX512VL {
		t.Skip("this processor cannot run the code")
	}
	m, err := jit.CompileSource(t.Context(), "copy.ll", source, jit.Options{Compiler: options})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	run, err := jit.Func2[*rows, *rows, int32](m, "copy")
	if err != nil {
		t.Fatal(err)
	}
	in, got, want, random := new(rows), new(rows), new(rows), rand.New(rand.NewPCG(1, 2))
	for i := range vectorRegisters + wide {
		for lane := range rowLanes {
			in[i][lane] = random.Uint32()
			if i >= vectorRegisters || lane < 16 && (i >= maskRegisters || int32(in[i][lane]) < 0) {
				want[i][lane] = in[i][lane]
			}
		}
	}
	if _, err := run(in, got); err != nil || *got != *want {
		t.Errorf("the copy is wrong (%v)", err)
	}
}
