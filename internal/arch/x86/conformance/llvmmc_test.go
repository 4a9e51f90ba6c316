package conformance

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

// A marker follows each case, so that one that llvm-mc refuses does not shift the rest.
const (
	markerText  = "81985529216486895"
	markerBytes = "[0x49 0xbf 0xef 0xcd 0xab 0x89 0x67 0x45 0x23 0x01]\n"
)

// llvmMC returns what llvm-mc prints for each of n cases.
func llvmMC(t *testing.T, input *bytes.Buffer, n int, args ...string) (outputs []string) {
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "llvm-mc-22"), append(args, "-triple=x86_64")...)
	cmd.Stdin = input
	out, err := cmd.Output() // it fails if any case does, which then has no output
	var current string
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, markerText) {
			outputs, current = append(outputs, current), ""
		} else if !strings.HasPrefix(line, "\t.") {
			current += line
		}
	}
	if len(outputs) != n {
		t.Fatalf("llvm-mc gave %d results for %d cases: %v", len(outputs), n, err)
	}
	return outputs
}

func llvmDisassemble(t *testing.T, codes [][]byte, dialect mc.Dialect) []string {
	var input bytes.Buffer
	for _, code := range codes {
		fmt.Fprintf(&input, "[% #x]\n%s", code, markerBytes)
	}
	texts := llvmMC(t, &input, len(codes), "--disassemble", fmt.Sprint("--output-asm-variant=", dialect))
	for i := range texts {
		texts[i] = tidy(texts[i])
	}
	return texts
}

func llvmAssemble(t *testing.T, lines []string, dialect mc.Dialect) (codes [][]byte) {
	marker := "movabsq $" + markerText + ", %r15"
	var input bytes.Buffer
	if dialect == isa.Intel {
		input.WriteString(".intel_syntax noprefix\n")
		marker = "movabs r15, " + markerText
	}
	for _, line := range lines {
		fmt.Fprintln(&input, line+"\n"+marker)
	}
	for _, output := range llvmMC(t, &input, len(lines), "--show-encoding") {
		_, list, _ := strings.Cut(output, "encoding: [")
		list, _, _ = strings.Cut(list, "]")
		code, _ := hex.DecodeString(strings.NewReplacer("0x", "", ",", "", "A", "00", "B", "00").Replace(list))
		codes = append(codes, code)
	}
	return codes
}

func TestLLVMDisassemblesEveryFormToOurText(t *testing.T) {
	list := instances(t, 3)
	codes := codesOf(list)
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			failed := newFailures(t)
			for i, want := range llvmDisassemble(t, codes, dialect) {
				if got := decodedText(codes[i], dialect); got != want {
					failed.add(list[i].Name(), "% x is %q, but llvm-mc says %q", codes[i], got, want)
				}
			}
		})
	}
}

// pinned returns an instance's text, with what keeps an assembler from choosing
// a shorter encoding: VEX in place of EVEX, or two bytes of VEX by swapping operands.
func pinned(in instance, dialect mc.Dialect) string {
	switch {
	case in.form().Space() == format.EVEX:
		return "{evex} " + text(&in.Inst, dialect)
	case in.form().Space() == format.VEX && in.code[0] == 0xc4 && in.form().Map() == 1:
		in.Prefixes |= isa.ForceVEX3
	}
	return text(&in.Inst, dialect)
}

// The forms that an assembler cannot be asked for.
var (
	// These are useless, so assemblers refuse them or drop their 66 prefix.
	neverAssembled = []mc.Opcode{
		isa.BSWAP16r, isa.MOVZX16rr16, isa.MOVZX16rm16, isa.MOVSX16rr16, isa.MOVSX16rm16, isa.MOVSX16rr32,
		isa.MOVSX16rm32, isa.MOVSX32rr32, isa.MOVSX32rm32, isa.MOV16sr, isa.MOV16rs,
	}
	// llvm-mc's Intel syntax gives these the same text as their other widths.
	ambiguousInIntel = []mc.Opcode{
		isa.PUSH16i8, isa.PUSH16i, isa.PUSHF16, isa.POPF16, isa.PUSHFS64, isa.PUSHGS64, isa.POPFS64, isa.POPGS64,
		isa.FARJMP16m, isa.FARJMP32m, isa.FARCALL16m, isa.FARCALL32m, isa.FARCALL64m, isa.LRET16, isa.LRETI16,
	}
)

// assemblable also leaves out branches, whose text names an address where their
// bytes hold a distance, and x87 arithmetic on st(0) alone, which has two forms.
func assemblable(t *testing.T, n int, dialect mc.Dialect) []instance {
	return slices.DeleteFunc(instances(t, n), func(in instance) bool {
		return in.hasField(format.FieldRelative) || in.code[0] == 0xdc && in.Operand(0).Reg() == isa.ST0 ||
			slices.Contains(neverAssembled, in.Opcode()) || dialect == isa.Intel && slices.Contains(ambiguousInIntel, in.Opcode())
	})
}

func TestLLVMAssemblesEveryFormToOurBytes(t *testing.T) {
	for name, dialect := range dialects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			list := assemblable(t, 3, dialect)
			var lines []string
			for _, in := range list {
				lines = append(lines, pinned(in, dialect))
			}
			failed := newFailures(t)
			for i, want := range llvmAssemble(t, lines, dialect) {
				in := &list[i]
				sharesText := in.Desc().Is(mc.DecodeOnly) && decodedText(want, dialect) == text(&in.Inst, dialect)
				// xchg with the accumulator has a form of one byte, which is the parser's to choose.
				isShorter := strings.HasPrefix(in.Name(), "XCHG") && len(want) > 0 && len(want) < len(in.code) && want[len(want)-1]&0xf8 == 0x90
				// So has vpcmp, when it tests for equality.
				isShorter = isShorter || strings.Contains(lines[i], " vpcmpeq") && len(want) == len(in.code)-1 && decodedText(want, dialect) == text(&in.Inst, dialect)
				if !bytes.Equal(in.code, want) && !sharesText && !isShorter {
					failed.add(in.Name(), "%s is % x, but llvm-mc gives % x", lines[i], in.code, want)
				}
			}
		})
	}
}

// mutants returns instances with a bit flipped or a prefix added, cut to the length that we decode.
func mutants(t *testing.T) (codes [][]byte) {
	const prefixes = "\x66\x67\xf2\xf3\xf0\x2e\x3e\x64\x40\x41\x44\x48"
	for _, in := range instances(t, 6) {
		r := seeded(in.code)
		code := slices.Concat(in.code, []byte{1, 2, 3, 4, 5, 6, 7, 8, 9})
		if at := r.IntN(min(len(in.code), 6)); r.IntN(4) == 0 {
			code = slices.Insert(code, 0, prefixes[r.IntN(len(prefixes))])
		} else {
			code[at] ^= 1 << r.IntN(8)
		}
		if layout, err := decoder().Decode(code, &in.Inst); err == nil && !confusesLLVM(code, in.form()) {
			codes = append(codes, code[:layout.Length])
		}
	}
	return codes
}

// confusesLLVM reports whether the prefixes are in one of the mixtures that
// llvm-mc reads wrongly. A processor takes them in any order, but llvm-mc drops or
// repeats an F2 or F3 that is not last, misses a 66 that has company, and lets a
// REX.W outweigh a prefix that is part of the opcode.
func confusesLLVM(code []byte, form format.Encoding) bool {
	rest := code
	for strings.IndexByte("\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3", rest[0]) >= 0 || rest[0]>>4 == 4 && rest[1]>>4 == 4 {
		rest = rest[1:]
	}
	prefixes := code[:len(code)-len(rest)]
	repeat := slices.IndexFunc(prefixes, func(b byte) bool { return b == 0xf2 || b == 0xf3 })
	hasW := slices.ContainsFunc(code[:len(prefixes)+1], func(b byte) bool { return b&0xf8 == 0x48 })
	if hasW && len(prefixes) > 0 && (!form.Has(format.W) || len(prefixes) > 1 || prefixes[0] == 0x67) {
		return true
	}
	return repeat >= 0 && repeat < len(prefixes)-1 || slices.Contains(prefixes, 0x66) && (repeat >= 0 || slices.Contains(prefixes, 0x67))
}

// repeats are the words for an F2 or F3 that means nothing, which llvm-mc may drop or rename.
var repeats = strings.NewReplacer("rep ", "", "repne ", "", "xacquire ", "", "xrelease ", "")

// fussy matches the instructions that llvm-mc refuses for an EVEX.W or a length that Intel's manual ignores.
var fussy = regexp.MustCompile(`^v(psllw|psr[al]w|palignr|(scalef|getexp|fc?maddc|fc?mulc|fpclass)sh) `)

func setsIgnoredEVEXBits(code []byte) bool {
	var in mc.Inst
	layout, _ := decoder().Decode(code, &in)
	form, prefix := format.Encoding(in.Desc().Encoding), code[:layout.OpcodeOffset]
	return form.Space() == format.EVEX &&
		(form.Has(format.IgnoresW) && prefix[len(prefix)-2]&0x80 != 0 || form.Has(format.IgnoresLength) && prefix[len(prefix)-1]&0x60 != 0)
}

func TestNearbyBytesAreNeverMisdecoded(t *testing.T) {
	codes := mutants(t)
	failed := newFailures(t)
	for i, want := range llvmDisassemble(t, codes, isa.ATT) {
		got := decodedText(codes[i], isa.ATT)
		if excused := want == "" && fussy.MatchString(got) && setsIgnoredEVEXBits(codes[i]); !excused && repeats.Replace(got) != repeats.Replace(want) {
			failed.add(strings.Fields(got)[0], "% x is %q, but llvm-mc says %q", codes[i], got, want)
		}
	}
}

func TestSymbolsAndPrefixes(t *testing.T) {
	reg := func(r mc.Reg) mc.Operand { return mc.RegOp(r, 0) }
	at := func(m mc.Mem, v mc.Variant) mc.Operand { return mc.MemOp(m, 0).WithSymbol(1, v) }
	with := func(p mc.Prefixes, in mc.Inst) mc.Inst { in.Prefixes = p; return in }
	inst, rip, plain := isa.Set.NewInst, mc.Mem{Base: isa.RIP}, mc.MemOp(mc.Mem{Base: isa.RDI}, 0)
	tests := []struct {
		in   mc.Inst
		text string
		want encode.Fields
	}{
		{inst(isa.MOV64rm, reg(isa.RAX), at(rip, mc.GOTPCREL)), "movq sym1@GOTPCREL(%rip), %rax",
			encode.Fields{Disp: encode.Field{Operand: 1, Offset: 3, Size: 4, Adjust: -4, PCRelative: true, Signed: true, HasREX: true}}},
		{inst(isa.CMP32mi8, at(mc.Mem{Base: isa.RIP, Disp: 8}, 0), mc.ImmOp(5, 0)), "cmpl $5, sym1+8(%rip)",
			encode.Fields{Disp: encode.Field{Offset: 2, Size: 4, Adjust: -5, PCRelative: true, Signed: true}}},
		{inst(isa.MOV64mi32, at(mc.Mem{Base: isa.RBX, Segment: isa.FS}, mc.TPOFF), mc.ImmOp(-4, 0).WithSymbol(2, 0)), "movq $sym2-4, %fs:sym1@TPOFF(%rbx)",
			encode.Fields{
				Disp: encode.Field{Offset: 4, Size: 4, Signed: true, HasREX: true},
				Imm:  encode.Field{Operand: 1, Offset: 8, Size: 4, Signed: true, HasREX: true},
			}},
		{inst(isa.MOV32ri, reg(isa.EAX), mc.ImmOp(0, 0).WithSymbol(1, 0)), "movl $sym1, %eax",
			encode.Fields{Imm: encode.Field{Operand: 1, Offset: 1, Size: 4}}},
		{inst(isa.CALL64pcrel32, mc.ImmOp(0, 0).WithSymbol(1, mc.PLT)), "callq sym1@PLT",
			encode.Fields{Imm: encode.Field{Offset: 1, Size: 4, Adjust: -4, PCRelative: true, Signed: true}}},
		{inst(isa.JCC_1, mc.LabelOp(7), mc.ImmOp(5, 0)), "jne .L7",
			encode.Fields{Imm: encode.Field{Offset: 1, Size: 1, Adjust: -1, PCRelative: true, Signed: true}}},
		{in: with(isa.Lock, inst(isa.XADD16rm, reg(isa.AX), reg(isa.AX), plain)), text: "lock xaddw %ax, (%rdi)"},
		{in: with(isa.Rep, inst(isa.STOSQ, plain)), text: "rep stosq %rax, %es:(%rdi)"},
		{in: with(isa.NoTrack, inst(isa.JMP64r, reg(isa.R8))), text: "notrack jmpq *%r8"},
		{in: with(isa.ForceDisp32, inst(isa.NOOPL, plain)), text: "{disp32} nopl (%rdi)"},
		{in: inst(isa.AND32ri8, reg(isa.ECX), reg(isa.ECX), mc.ImmOp(0xfffffff0, 0)), text: "andl $4294967280, %ecx"},
	}
	for _, dialect := range dialects {
		var lines []string
		for _, test := range tests {
			lines = append(lines, text(&test.in, dialect))
		}
		for i, want := range llvmAssemble(t, lines, dialect) {
			test := tests[i]
			code, fields, err := encode.Append(nil, &test.in)
			if err != nil || !bytes.Equal(code, want) || fields != test.want || text(&test.in, isa.ATT) != test.text {
				t.Errorf("%s is % x with %+v (%v); want %s, % x with %+v", lines[i], code, fields, err, test.text, want, test.want)
			}
		}
	}
}
