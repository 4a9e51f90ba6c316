package conformance

import (
	"regexp"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/mc"
)

// vectorPrefixes returns every kind of VEX, XOP and EVEX prefix that names only low registers.
func vectorPrefixes() (list [][]byte) {
	for bits := range byte(16) {
		w, pp, l := bits&8<<4, bits&3, bits&4
		for _, opcodeMap := range []byte{1, 2, 3} {
			list = append(list, []byte{0xc4, 0xe0 | opcodeMap, w | 0x78 | l | pp}, []byte{0x8f, 0xe7 + opcodeMap, w | 0x78 | l | pp})
		}
		for _, opcodeMap := range []byte{1, 2, 3, 5, 6} {
			for length := range byte(3) {
				for _, masking := range []byte{0, 0x01, 0x81} {
					b := l << 2
					list = append(list, []byte{0x62, 0xf0 | opcodeMap, w | 0x7c | pp, masking | length<<5 | b | 8})
				}
			}
		}
	}
	return list
}

// What Zydis knows and docs/mc.md lists as not described.
var (
	// The Xeon Phi's own instructions, VP2INTERSECT, AMX and LWP.
	leftOut = regexp.MustCompile(`^(v4f.*|vp4.*|vexp2..|vr(cp|sqrt)28..|v(gather|scatter)pf.*|vprefetch.*|` +
		`k(and|andnr?|or|xn?or|merge.*|concat.|extract)|popcnt|[lt]zcnti?|vp2intersect.|t(ile|dp).*|(ld|st)tilecfg|[ls]?lwp.*)$`)
	// These are exact, so a processor ignores a rounding mode and no assembler writes one.
	neverRounded = regexp.MustCompile(`^vcvtu?(dq2pd|si2sd)$`)
)

func TestNoVectorFormIsMissing(t *testing.T) {
	var refused [][]byte
	var in mc.Inst
	for _, prefix := range vectorPrefixes() {
		for opcode := range 256 {
			for _, modRM := range [][]byte{{0xca}, {0x0c, 0x18}, {0xd1}, {0x14, 0x18}} {
				code := slices.Concat(prefix, []byte{byte(opcode)}, modRM, make([]byte, 4))
				if layout, err := decoder().Decode(code, &in); err != nil {
					refused = append(refused, code[:layout.Length])
				}
			}
		}
	}
	failed, known := newFailures(t), 0
	for i, words := range askZydis(t, refused) {
		if len(words) == 0 {
			continue
		}
		code := refused[i]
		hasRounding := code[0] == 0x62 && code[3]&0x10 != 0 && code[5] >= 0xc0
		if known++; !leftOut.MatchString(words[0]) && (!hasRounding || !neverRounded.MatchString(words[0])) {
			failed.add(words[0], "% x is not described", code)
		}
	}
	if known == 0 {
		t.Error("Zydis knew nothing of what is left out")
	}
}
