package gen

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/asm/goasm"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/mc"
)

type arm64 struct{}

func (arm64) names() []string          { return []string{"arm64", "aarch64"} }
func (arm64) set() *mc.Set             { return &isa.Set }
func (arm64) returnAddressSize() int64 { return 0 }

// Go keeps the goroutine in x28, and some systems own x18.
func (arm64) ownFeatures() string { return "+reserve-x18,+reserve-x28,-outline-atomics" }

// The return address lies at the bottom of the frame, and takes 16 bytes with its padding.
func (arm64) frameSize(stack int64) int64 { return round.Up(stack, 16) + 16 }

func (arm64) instruction(name snippet, args ...any) string {
	return fmt.Sprintf([...]string{
		loadAnchor:   "MOVD $%s+%d(FP), R0",
		callOnFrame:  "MOVD RSP, R19\nADD $%[2]d, R19, R1\nMOVD R1, RSP\nCALL %[1]s\nMOVD R19, RSP",
		jumpIfChosen: "MOVWU chosen<>(SB), R1\nCMP $%d, R1\nBEQ %s",
		setChosen:    "MOVD $%d, R1\nMOVW R1, chosen<>(SB)",
		returnChosen: "MOVWU chosen<>(SB), R1\nMOVW R1, ret+0(FP)",
	}[name], args...)
}

// idField is four bits of an ID register, which have at least some value if a feature is present.
type idField struct {
	feature   string
	register  string
	at, least int
}

const isar0, isar1, pfr0 = "ID_AA64ISAR0_EL1", "ID_AA64ISAR1_EL1", "ID_AA64PFR0_EL1"

var idFields = [...]idField{
	{"aes", isar0, 4, 2}, {"sha2", isar0, 8, 1}, {"sha2", isar0, 12, 1}, {"sha3", isar0, 12, 2}, {"crc", isar0, 16, 1}, {"lse", isar0, 20, 2},
	{"rdm", isar0, 28, 1}, {"sha3", isar0, 32, 1}, {"sm4", isar0, 36, 1}, {"sm4", isar0, 40, 1}, {"dotprod", isar0, 44, 1},
	{"fp16fml", isar0, 48, 1}, {"rand", isar0, 60, 1}, {"jsconv", isar1, 12, 1}, {"complxnum", isar1, 16, 1},
	{"rcpc", isar1, 20, 1}, {"rcpc-immo", isar1, 20, 2}, {"fptoint", isar1, 32, 1}, {"bf16", isar1, 44, 1}, {"i8mm", isar1, 52, 1},
	{"fullfp16", pfr0, 16, 1},
}

// onEveryMac reports whether Apple's first processor for macOS has the feature.
func onEveryMac(feature string) bool {
	return feature != "sm4" && feature != "rand" && feature != "bf16" && feature != "i8mm"
}

// Only Linux lets a program read the ID registers.
func (arm64) writeCheck(w *bytes.Buffer, features mc.Features, lacking string) bool {
	var checks bytes.Buffer
	macs := true
	for _, f := range idFields {
		if feature, known := isa.Set.LookupFeature(f.feature); known && features.Has(feature) {
			fmt.Fprintf(&checks, "\tMRS %s, R1 // %s\n\tUBFX $%d, R1, $4, R1\n\tCMP $%d, R1\n\tBLO %s\n", f.register, f.feature, f.at, f.least, lacking)
			macs = macs && onEveryMac(f.feature)
		}
	}
	if checks.Len() == 0 {
		return false
	}
	elsewhere := "\tJMP " + lacking + "\n"
	if macs {
		elsewhere = "#ifndef GOOS_darwin\n" + elsewhere + "#endif\n"
	}
	fmt.Fprintf(w, "#ifdef GOOS_linux\n%s#else\n%s#endif\n", &checks, elsewhere)
	return true
}

const instSize = 4

func (arm64) Decode(code []byte) (int, string) {
	var in mc.Inst
	if _, err := decode.Decode(code, &in); err != nil {
		return min(instSize, len(code)), "(data)"
	}
	return instSize, oneLine(new(syntax.Printer).Append(nil, &in))
}

// Go's assembler aligns a DWORD, so only words keep their places.
func (arm64) Bytes(data []byte) string  { return goasm.Directives(data, "", "WORD") }
func (arm64) WriteStackPointer() string { return "MOVD R0, RSP" }

func (arm64) Transfer(_ []byte, r *object.Reloc) goasm.Transfer {
	switch r.Kind {
	case psabi.Call26:
		return goasm.Call
	case psabi.Jump26, psabi.Branch19, psabi.Branch14:
		return goasm.Jump
	}
	return goasm.NoTransfer
}

const nopWord, branchWord, pageBit, registerBits = 0xd503201f, 0x14000000, 1 << 31, 31

func wordAt(t *goasm.Text, offset int64) uint32 { return binary.LittleEndian.Uint32(t.Bytes[offset:]) }

func setWord(t *goasm.Text, offset int64, word uint32) {
	binary.LittleEndian.PutUint32(t.Bytes[offset:], word)
}

func (m arm64) Refer(t *goasm.Text, r *object.Reloc, symbol func(int64) string) error {
	at, target := r.Offset, symbol(r.Addend)
	branch := func(from, to int64) bool {
		setWord(t, from, branchWord)
		return psabi.Arch.Fill(t.Bytes[from:], psabi.Jump26, to, from)
	}
	switch r.Kind {
	case psabi.Call26:
		t.Replace(at, instSize, "CALL %s", target)
	case psabi.Jump26:
		t.Replace(at, instSize, "JMP %s", target)
	case psabi.Page21: // the load that goes with it is replaced by the whole address
		setWord(t, at, nopWord)
	case psabi.Load64:
		// Go makes an address in two instructions. The pair here may lie apart, or have a label between.
		register, veneer := wordAt(t, at)&registerBits, t.Reserve(3*instSize, instSize)
		t.Replace(veneer, 2*instSize, "MOVD $%s, R%d", target, register)
		if !branch(at, veneer) || !branch(veneer+2*instSize, at+instSize) {
			return errors.New("an instruction that is too far from the end of the function")
		}
	case psabi.Branch19, psabi.Branch14:
		veneer := t.Reserve(instSize, instSize)
		if t.Replace(veneer, instSize, "JMP %s", target); !m.Fill(t, r, veneer) {
			return errors.New("a conditional branch that is too far from the end of the function")
		}
	default:
		return errors.New("an instruction that Go cannot link")
	}
	return nil
}

// Go does not align a function to a page, so pages count from its start, and ADRP becomes ADR.
func (arm64) Fill(t *goasm.Text, r *object.Reloc, target int64) bool {
	kind := r.Kind
	if kind == psabi.Page21 {
		const pageSize = 4096
		setWord(t, r.Offset, wordAt(t, r.Offset)&^pageBit)
		kind, target = psabi.Adr21, target&^(pageSize-1)
	}
	return psabi.Arch.Fill(t.Bytes[r.Offset:], kind, target, r.Offset)
}
