package gen

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/cpuid"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/asm/goasm"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

type amd64 struct{}

func (amd64) names() []string          { return []string{"amd64", "x86_64"} }
func (amd64) set() *mc.Set             { return &isa.Set }
func (amd64) ownFeatures() string      { return "" }
func (amd64) returnAddressSize() int64 { return 8 }

// Go aligns the stack pointer to 8, so aligning it to 16 may cost another 8.
func (amd64) frameSize(stack int64) int64 { return round.Up(stack, 8) + 8 }

// The stack pointer waits in the preserved register that code is least likely to save and restore.
func (amd64) instruction(name snippet, args ...any) string {
	return fmt.Sprintf([...]string{
		loadAnchor:   "LEAQ %s+%d(FP), DI",
		callOnFrame:  "MOVQ SP, R13\nADDQ $%[2]d, SP\nANDQ $-16, SP\nCALL %[1]s\nMOVQ R13, SP",
		jumpIfChosen: "CMPL chosen<>(SB), $%d\nJEQ %s",
		setChosen:    "MOVL $%d, chosen<>(SB)",
		returnChosen: "MOVL chosen<>(SB), AX\nMOVL AX, ret+0(FP)",
	}[name], args...)
}

func (amd64) writeCheck(w *bytes.Buffer, features mc.Features, lacking string) bool {
	baseline, _ := isa.Set.LookupCPU("x86-64")
	var needed []cpuid.Feature
	var state uint32
	for f := range cpuid.Features {
		feature, known := isa.Set.LookupFeature(f.Name)
		// Without prfchw the same instructions only run slower.
		if known && !baseline.Has(feature) && f.Name != "prfchw" && (features.Has(feature) || f.Name == "sse4.2" && features.Has(isa.FeatureCRC32)) {
			needed, state = append(needed, f), state|f.State
		}
	}
	if state != 0 {
		needed = append(needed, cpuid.OSXSAVE)
	}
	require := func(register string, mask uint32) {
		fmt.Fprintf(w, "\tNOTL %s\n\tTESTL $%#x, %[1]s\n\tJNE %[3]s\n", register, mask, lacking)
	}
	for rest := slices.Clone(needed); len(rest) > 0; {
		word, mask, names := rest[0].Word, uint32(0), ""
		rest = slices.DeleteFunc(rest, func(f cpuid.Feature) bool {
			if f.Word == word {
				mask, names = mask|1<<f.Bit, names+" "+f.Name
			}
			return f.Word == word
		})
		const extendedLeaves = 0x80000000
		fmt.Fprintf(w, "\t//%s\n\tMOVL $%#x, AX\n\tCPUID\n\tCMPL AX, $%#x\n\tJCS %s\n", strings.TrimRight(names, " "), word.Leaf&extendedLeaves, word.Leaf, lacking)
		fmt.Fprintf(w, "\tMOVL $%#x, AX\n\tMOVL $%d, CX\n\tCPUID\n", word.Leaf, word.Subleaf)
		require(string('A'+rune(word.Register))+"X", mask)
	}
	if state != 0 {
		w.WriteString("\t// The system must save the registers.\n\tXORL CX, CX\n\tXGETBV\n")
		require("AX", state)
	}
	return needed != nil
}

var x86Decoder = lazy.Value[*decode.Decoder]{Make: func() *decode.Decoder { return decode.New(&isa.Set) }}

func (amd64) Decode(code []byte) (int, string) {
	var in mc.Inst
	layout, err := x86Decoder.Get().Decode(code, &in)
	if err != nil {
		return max(layout.Length, 1), "(data)"
	}
	return layout.Length, oneLine(new(syntax.Printer).Append(nil, &in))
}

func oneLine(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

func (amd64) Bytes(data []byte) string  { return goasm.Directives(data, "QUAD", "LONG", "WORD", "BYTE") }
func (amd64) WriteStackPointer() string { return "MOVQ AX, SP" }

// These come before a field of four bytes.
const (
	callOpcode, jumpOpcode, loadOpcode = 0xe8, 0xe9, 0x8b
	// In a ModRM byte, these bits say that the operand counts from the end of the instruction.
	modeBits, fromInstruction = 0xc7, 0x05
	fieldSize                 = 4
)

func (amd64) Transfer(code []byte, r *object.Reloc) goasm.Transfer {
	switch before := code[r.Offset-1]; {
	case before&modeBits == fromInstruction && code[r.Offset-2] != 0x0f || r.Variant == mc.GOTPCREL:
		return goasm.NoTransfer
	case before == callOpcode:
		return goasm.Call
	case before == jumpOpcode || before&0xf0 == 0x80 && code[r.Offset-2] == 0x0f: // or a conditional jump
		return goasm.Jump
	}
	return goasm.NoTransfer
}

func (m amd64) Refer(t *goasm.Text, r *object.Reloc, symbol func(int64) string) error {
	at, target := r.Offset, symbol(r.Addend+fieldSize)
	switch before := t.Bytes[at-1]; {
	case r.Variant == mc.GOTPCREL:
		// The load of an address from the GOT becomes the address itself.
		const rexBits, rexWide, rexHigh = 0xf8, 0x48, 4
		if at < 3 || t.Bytes[at-2] != loadOpcode || t.Bytes[at-3]&rexBits != rexWide {
			return errors.New("an instruction that Go cannot link")
		}
		register := strings.Fields("AX CX DX BX SP BP SI DI R8 R9 R10 R11 R12 R13 R14 R15")[before>>3&7|t.Bytes[at-3]&rexHigh<<1]
		t.Bytes[at-2] = 0x8d
		t.Replace(at-3, 3+fieldSize, "LEAQ %s, %s", target, register)
	case before == callOpcode:
		t.Replace(at-1, 1+fieldSize, "CALL %s", target)
	case before == jumpOpcode:
		t.Replace(at-1, 1+fieldSize, "JMP %s", target)
	default: // Go has no conditional jump to a symbol
		veneer := t.Reserve(1+fieldSize, 1)
		t.Replace(veneer, 1+fieldSize, "JMP %s", target)
		m.Fill(t, r, veneer-fieldSize)
	}
	return nil
}

func (amd64) Fill(t *goasm.Text, r *object.Reloc, target int64) bool {
	return r.Kind.Relative() && psabi.Arch.Fill(t.Bytes[r.Offset:], r.Kind, target, r.Offset)
}
