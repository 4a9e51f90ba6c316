package conformance

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

const allFeatures = "-mattr=+v9.2a,+crypto,+sha3,+sm4,+fp16fml,+mte,+rand,+prfm-slc-target,+sme"

// samples returns a few instructions of every form, with random fields.
func samples(t testing.TB) (insts []mc.Inst) {
	const each, tries = 4, 4000
	random := rand.New(rand.NewPCG(1, 2))
	for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
		desc, found := isa.Set.Desc(op), 0
		if desc.Is(mc.Pseudo) {
			continue
		}
		encoding := format.Encoding(desc.Encoding)
		for try := 0; try < tries && found < each; try++ {
			var in mc.Inst
			if decode.As(op, encoding.Bits()|random.Uint32()&^encoding.Mask(), &in) && isUsual(&in) {
				insts, found = append(insts, in), found+1
			}
		}
		if found == 0 {
			t.Errorf("no word is a valid %s", isa.Set.Name(op))
		}
	}
	return insts
}

// isUsual leaves out what LLVM refuses as unpredictable, and the names of system registers and hints that we lack.
func isUsual(in *mc.Inst) bool {
	var seen [256]bool
	for i, o := range in.Operands() {
		desc := in.OperandDesc(i)
		switch style := format.Style(desc.Style); {
		case style == format.SystemRegister:
			return strings.HasPrefix(text(in), "mrs") && o.Imm()>>7 == 0xff || strings.HasPrefix(text(in), "msr") && o.Imm()>>7 == 0xff
		case in.Opcode() == isa.HINT:
			return o.Imm() > 64
		case style == format.Hidden || desc.Tie >= 0 && desc.Role == mc.Read:
		case o.Kind() == mc.Register || o.Kind() == mc.Memory:
			unit := isa.Set.Reg(o.Reg()).Unit
			if seen[unit] && in.Desc().Is(mc.MayLoad|mc.MayStore) {
				return false
			}
			seen[unit] = true
		}
	}
	return true
}

func text(in *mc.Inst) string { return string(new(syntax.Printer).Append(nil, in)) }

var encodingComment = regexp.MustCompile(`(?m)^\t(.*?) *// encoding: \[0x(..),0x(..),0x(..),0x(..)\]`)

type line struct {
	text string
	word uint32
}

// llvmMC returns the lines that llvm-mc prints for an input, and fails unless it takes them all.
func llvmMC(t *testing.T, input []string, flags ...string) (lines []line) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, []byte(strings.Join(input, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	var complaints strings.Builder
	command := exec.Command(testenv.Tool(t, "llvm-mc-22"), append(flags, "-triple=aarch64", allFeatures, "-show-encoding", path)...)
	command.Stderr = &complaints
	output, _ := command.Output()
	for _, m := range encodingComment.FindAllStringSubmatch(string(output), -1) {
		word, _ := strconv.ParseUint(m[5]+m[4]+m[3]+m[2], 16, 32)
		spelled, _, _ := strings.Cut(m[1], "//")
		lines = append(lines, line{strings.TrimSpace(spelled), uint32(word)})
	}
	if len(lines) != len(input) {
		t.Fatalf("llvm-mc gave %d lines for %d:\n%.6000s", len(lines), len(input), complaints.String())
	}
	return lines
}

func assemble(a *assembler.Assembler, source string) (uint32, error) {
	var fragment assembler.Fragment
	if err := a.Fragment(source, &fragment); err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint32(fragment.Code), nil
}

func TestEveryFormAssemblesAsWithLLVM(t *testing.T) {
	insts := samples(t)
	var source []string
	for i := range insts {
		source = append(source, text(&insts[i]))
	}
	a := new(parse.Parser).NewAssembler()
	for i, want := range llvmMC(t, source) {
		if got, err := assemble(a, source[i]); err != nil || got != want.word {
			t.Errorf("%s: %q assembles to %08x (%v), want %08x", insts[i].Name(), source[i], got, err, want.word)
		}
		var decoded mc.Inst
		word, err := encode.Word(&insts[i])
		if decode.As(insts[i].Opcode(), word, &decoded); err != nil || text(&decoded) != source[i] {
			t.Errorf("%s: %q encodes to %08x (%v)", insts[i].Name(), source[i], word, err)
		}
	}
}

func compareDecoding(t *testing.T, words []uint32) {
	var input []string
	for _, w := range words {
		input = append(input, fmt.Sprintf("%d %d %d %d", w&255, w>>8&255, w>>16&255, w>>24))
	}
	for i, want := range llvmMC(t, input, "-disassemble") {
		var in mc.Inst
		if !decode.Word(words[i], &in) {
			t.Errorf("%08x is not decoded, want %q", words[i], want.text)
		} else if text(&in) != want.text {
			t.Errorf("%s: %08x is %q, want %q", in.Name(), words[i], text(&in), want.text)
		}
	}
}

func TestEveryFormDecodesAsWithLLVM(t *testing.T) {
	var words []uint32
	for _, in := range samples(t) {
		word, _ := encode.Word(&in)
		words = append(words, word)
	}
	compareDecoding(t, words)
}

func TestRandomWordsDecodeAsWithLLVM(t *testing.T) {
	var words []uint32
	for random := rand.New(rand.NewPCG(3, 4)); len(words) < 30000; {
		var in mc.Inst
		if word := random.Uint32(); decode.Word(word, &in) && isUsual(&in) {
			words = append(words, word)
		}
	}
	compareDecoding(t, words)
}

func TestOtherSpellings(t *testing.T) {
	source := []string{
		"ADD X0, X1, 16", "add sp, sp, #4096", "sub x0, x1, #-8", "cmp w0, -1", "mov w0, 4294967295", "mov x0, -65537", "mov fp, lr",
		"ldr x0, [x1, -8]", "strh w0, [x1, #1]", "ldr x0, [x1, x2, lsl 0]", "ldr w0, [x1, w2, sxtw 2]", "ldrb w0, [x1, w2, uxtw]",
		"ld1 {v0.4s - v3.4s}, [x0], 64", "st2 {v30.8b-v31.8b}, [sp]", "tbl v0.16b, {v1.16b - v3.16b}, v4.16b", "ld3 {v0.s - v2.s}[1], [x0]",
		"beq #8", "b.cs #-4", "bcc #0", "fmov d0, 1.0e+0", "fmov s1, -2.5e-1", "fcmp d0, #0.0", "ins v0.s[1], w2", "umov w0, v1.s[2]",
		"dup s0, v1.s[3]", "not v0.8b, v1.8b", "bic x0, x1, 15", "and w0, w1, -16", "tbz x0, 3, #8", "mrs x0, tpidr_el0", "msr S3_3_C4_C4_0, x1",
		"movi v0.2d, 0", "movi v0.4s, 0x7f, msl 8", "movk x0, 0x12, lsl 16", "uxtl2 v0.4s, v1.8h", "lslv x0, x1, x2", "dmb ISH",
		"add x0, sp, x1", "add sp, x1, x2, lsl 2", "cmp sp, x0", "add x0, x1, w2, uxtw", "uxtw x0, w1", "mov x0, #(1 << 12) + 1", "ret x30",
		"ldr x0, [x0, #8]", "ldp x0, x1, [x0]", "stp x0, x0, [x1, #16]!", "ldr q0, [x0], #16", "str xzr, [sp, #-16]!", "stg x0, [x0], #16",
		"ld1 {v0.4s}, [x0], x0", "ld1 {v0.s}[1], [x0], #4", "swp x0, x0, [x0]", "stxr wzr, x0, [sp]",
	}
	a := new(parse.Parser).NewAssembler()
	for i, want := range llvmMC(t, source) {
		if got, err := assemble(a, source[i]); err != nil || got != want.word {
			t.Errorf("%q assembles to %08x (%v), want %08x", source[i], got, err, want.word)
		}
	}
}

func TestSymbolsMayLookLikeRegisters(t *testing.T) {
	var f assembler.Fragment
	if err := new(parse.Parser).NewAssembler().Fragment("adrp x0, v1; add x0, x0, :lo12:v1; bl b1.count", &f); err != nil {
		t.Fatal(err)
	}
	if r := f.References; len(r) != 3 || r[0].Name != "v1" || r[1].Name != "v1" || r[2].Name != "b1.count" {
		t.Errorf("the references are %v", r)
	}
}

func TestPaddingIsNopsUnlessZerosAreAskedFor(t *testing.T) {
	const nop = 0xd503201f
	for source, want := range map[string]uint32{"ret; .p2align 3": nop, "ret; .p2align 3, 0": 0} {
		var f assembler.Fragment
		if err := new(parse.Parser).NewAssembler().Fragment(source, &f); err != nil || binary.LittleEndian.Uint32(f.Code[4:]) != want {
			t.Errorf("%q gives %x (%v)", source, f.Code, err)
		}
	}
}

// GCC and clang write these under -mbranch-protection.
func TestDirectivesOfBranchProtection(t *testing.T) {
	object := func(before, signed string) []byte {
		file, fault := new(parse.Parser).NewAssembler().Assemble(before + ".cfi_startproc; paciasp; " + signed + "; ret; .cfi_endproc")
		var out bytes.Buffer
		if fault != nil {
			t.Fatal(fault)
		} else if err := psabi.Linux().WriteObject(&out, file); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	const attributes = ".aeabi_subsection aeabi_feature_and_bits, optional, uleb128; .aeabi_attribute 1, 1; "
	if want := object("", ".cfi_negate_ra_state"); !bytes.Equal(object(attributes, ".cfi_window_save"), want) || bytes.Equal(object("", ""), want) {
		t.Error("the two spellings do not both say that the return address is signed")
	}
}

func TestFaultsAreNamed(t *testing.T) {
	a := new(parse.Parser).NewAssembler()
	for source, want := range map[string]string{
		"frob x0":                       "unknown instruction frob",
		"add x0, x1, #4097":             "out of range",
		"add x0, w1, x2":                "no form",
		"ldr x0, [x1, #40000]":          "cannot have this address",
		"ldr x0, =12":                   "literal pools",
		"add x0, x1, name":              "modifier",
		"fmov d0, #0.1":                 "fmov cannot",
		"ld2 {v0.4s, v2.4s}, [x0]":      "no form",
		"ptrue p0.b":                    "unknown instruction ptrue",
		"and x0, x1, #0x12345":          "out of range",
		"csel x0, x1, x2, often":        "unknown condition",
		"mul v0.8h, v1.8h, v16.h[0]":    "no form",
		"ldr x0, [x1, x2, lsl #2]":      "no form",
		"casp x1, x2, x4, x5, [x0]":     "no form",
		"movi v0.2d, #0xff00ff00ff001":  "each byte",
		"movk x0, :abs_g0_nc:g, lsl 16": "modifier gives the shift",
		"b x0":                          "no form",
		"ldr x0, [x0], #8":              "unpredictable",
		"stp x1, x0, [x0, #16]!":        "unpredictable",
		"ldp d0, d0, [x1]":              "unpredictable",
		"ldxp x0, x0, [x1]":             "unpredictable",
		"stlxr w0, x0, [x1]":            "unpredictable",
		"stxp w1, x2, x3, [x1]":         "unpredictable",
	} {
		if _, err := assemble(a, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
