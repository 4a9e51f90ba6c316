package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/mc"
)

var (
	conditions = [...]string{"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"}
	barriers   = [...]string{1: "oshld", "oshst", "osh", 5: "nshld", "nshst", "nsh", 9: "ishld", "ishst", "ish", 13: "ld", "st", "sy"}
	prefetches = [...]string{
		"pldl1keep", "pldl1strm", "pldl2keep", "pldl2strm", "pldl3keep", "pldl3strm", "pldslckeep", "pldslcstrm",
		"plil1keep", "plil1strm", "plil2keep", "plil2strm", "plil3keep", "plil3strm", "plislckeep", "plislcstrm",
		"pstl1keep", "pstl1strm", "pstl2keep", "pstl2strm", "pstl3keep", "pstl3strm", "pstslckeep", "pstslcstrm",
	}
)

// systemRegisters lists those that a program can reach under Linux. Any other is spelled by its number.
var systemRegisters = [...]struct {
	number int64
	name   string
}{
	{0x4000, "MIDR_EL1"}, {0x4005, "MPIDR_EL1"}, {0x4006, "REVIDR_EL1"}, {0x4020, "ID_AA64PFR0_EL1"}, {0x4021, "ID_AA64PFR1_EL1"},
	{0x4024, "ID_AA64ZFR0_EL1"}, {0x4028, "ID_AA64DFR0_EL1"}, {0x4030, "ID_AA64ISAR0_EL1"}, {0x4031, "ID_AA64ISAR1_EL1"},
	{0x4032, "ID_AA64ISAR2_EL1"}, {0x4038, "ID_AA64MMFR0_EL1"}, {0x4039, "ID_AA64MMFR1_EL1"}, {0x403a, "ID_AA64MMFR2_EL1"},
	{0x5801, "CTR_EL0"}, {0x5807, "DCZID_EL0"}, {0x5920, "RNDR"}, {0x5921, "RNDRRS"}, {0x5a10, "NZCV"}, {0x5a11, "DAIF"},
	{0x5a15, "DIT"}, {0x5a16, "SSBS"}, {0x5a17, "TCO"}, {0x5a20, "FPCR"}, {0x5a21, "FPSR"}, {0x5ce8, "PMCCNTR_EL0"},
	{0x5e82, "TPIDR_EL0"}, {0x5e83, "TPIDRRO_EL0"}, {0x5e85, "TPIDR2_EL0"}, {0x5f00, "CNTFRQ_EL0"}, {0x5f01, "CNTPCT_EL0"},
	{0x5f02, "CNTVCT_EL0"},
}

const systemRegisterFormat = "S%d_%d_C%d_C%d_%d"

func namesOf(style format.Style) []string {
	switch style {
	case format.Condition:
		return conditions[:]
	case format.Barrier:
		return barriers[:]
	case format.Prefetch:
		return prefetches[:]
	}
	return nil
}

// nameOf returns the word for a value, or the empty string if it is spelled as a number.
func nameOf(style format.Style, value int64) string {
	if style == format.SystemRegister {
		for _, r := range systemRegisters {
			if r.number == value {
				return r.name
			}
		}
		return fmt.Sprintf(systemRegisterFormat, 2+value>>14, value>>11&7, value>>7&15, value>>3&15, value&7)
	}
	if names := namesOf(style); uint64(value) < uint64(len(names)) {
		return names[value]
	}
	return ""
}

// ValueOf returns the value that a word, in any case, stands for in an operand of that style.
func ValueOf(style format.Style, word string) (value int64, ok bool) {
	if style == format.SystemRegister {
		return systemRegister(strings.ToUpper(word))
	}
	switch word = strings.ToLower(word); word {
	case "":
		return 0, false
	case "cs":
		word = "hs"
	case "cc":
		word = "lo"
	}
	i := slices.Index(namesOf(style), word)
	return int64(i), i >= 0
}

func systemRegister(name string) (number int64, ok bool) {
	for _, r := range systemRegisters {
		if r.name == name {
			return r.number, true
		}
	}
	var op0, op1, n, m, op2 uint8
	_, err := fmt.Sscanf(strings.ReplaceAll(name, "_", " "), strings.ReplaceAll(systemRegisterFormat, "_", " "), &op0, &op1, &n, &m, &op2)
	number = int64(op0&1)<<14 | int64(op1)<<11 | int64(n)<<7 | int64(m)<<3 | int64(op2)
	return number, err == nil && op0>>1 == 1 && op1|op2 < 8 && n|m < 16
}

// Modifier is a word between colons, which says what part of a symbol's address an operand takes.
type Modifier struct {
	Name string
	// Style is that of the operands which take it. Low12 also stands for a displacement.
	Style   format.Style
	Variant mc.Variant
	// Halfword is the one that a movz or movk takes.
	Halfword uint8
}

// Modifiers lists them, with the usual spelling of each first.
var Modifiers = [...]Modifier{
	{"lo12", format.Low12, mc.NoVariant, 0},
	{"got", format.Page, mc.GOT, 0}, {"got", format.Target, mc.GOT, 0}, {"got_lo12", format.Low12, mc.GOT, 0},
	{"gottprel", format.Page, mc.GOTTPOFF, 0}, {"gottprel_lo12", format.Low12, mc.GOTTPOFF, 0},
	{"tlsdesc", format.Page, mc.TLSDESC, 0}, {"tlsdesc_lo12", format.Low12, mc.TLSDESC, 0},
	{"tprel_hi12", format.High12, mc.TPOFF, 0}, {"tprel_lo12_nc", format.Low12, mc.TPOFF, 0},
	{"abs_g0_nc", format.Halfword, mc.NoVariant, 0}, {"abs_g1_nc", format.Halfword, mc.NoVariant, 1},
	{"abs_g2_nc", format.Halfword, mc.NoVariant, 2}, {"abs_g3", format.Halfword, mc.NoVariant, 3},
}
