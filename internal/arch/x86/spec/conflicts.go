package spec

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
)

// opcodeMap holds the instructions that have claimed each slot so far.
type opcodeMap struct {
	set   *mc.Set
	slots [][]mc.Opcode // by format.Slot
}

// Check reports each instruction whose bytes already mean something.
func (t target) Check(set *mc.Set, added []*tdgen.Instruction) {
	if len(added) == 0 {
		return
	}
	m := opcodeMap{set, make([][]mc.Opcode, format.NumSlots)}
	for op := mc.FirstTargetOpcode; op < added[0].Opcode; op++ {
		m.claim(op)
	}
	var sound []*tdgen.Instruction
	for _, in := range added {
		e := format.Encoding(in.Desc.Encoding)
		if in.Desc.Is(mc.CodeGenOnly) {
			continue
		}
		if owner := m.owner(e); owner != "" {
			err := in.Errorf("has the opcode 0x%02X, whose bytes already mean %s", e.Opcode(), owner)
			if free, ok := m.nearestFree(e); ok {
				err.Notef("0x%02X is free with the same map and prefix", free)
			} else {
				err.Notef("no opcode is free with this map and prefix: try another of TB, T8 and TA, or of PD, XS and XD")
			}
			continue
		}
		m.claim(in.Opcode)
		sound = append(sound, in)
	}
	if t.extending {
		checkSpellings(set, sound)
	}
}

func (m opcodeMap) claim(op mc.Opcode) {
	d := m.set.Desc(op)
	if d.Is(mc.Pseudo | mc.CodeGenOnly) {
		return
	}
	first, count := format.Encoding(d.Encoding).Slots()
	for i := range format.Slot(count) {
		m.slots[first+i] = append(m.slots[first+i], op)
	}
}

// owner says what else an encoding's bytes mean, or returns "".
func (m opcodeMap) owner(e format.Encoding) string {
	first, count := e.Slots()
	for i := range format.Slot(count) {
		if isPrefix(e, byte(first+i)) {
			return "a prefix"
		}
		for _, op := range m.slots[first+i] {
			if e.Conflicts(format.Encoding(m.set.Desc(op).Encoding)) {
				return fmt.Sprintf("%s (%s)", mnemonic(m.set.Syntax(op, 1)), m.set.Name(op))
			}
		}
	}
	return ""
}

// isPrefix reports whether an opcode byte starts a longer opcode instead.
func isPrefix(e format.Encoding, opcode byte) bool {
	switch {
	case e.Space() != format.Legacy:
		return false
	case e.Map() == 0:
		// 8F is XOP's prefix unless ModRM.reg is 0.
		xop := opcode == 0x8f && (!e.Has(format.ExtendsOpcode) || e.ModRMBits() != 0)
		return xop || opcode>>4 == 4 || strings.IndexByte("\x0f\x26\x2e\x36\x3e\x62\x64\x65\x66\x67\xc4\xc5\xd5\xf0\xf2\xf3", opcode) >= 0
	}
	return e.Map() == 1 && (opcode == 0x38 || opcode == 0x3a)
}

// nearestFree looks upwards from an encoding's opcode for one that nothing else in its map uses.
func (m opcodeMap) nearestFree(e format.Encoding) (byte, bool) {
	_, count := e.Slots()
	for _, wantEmpty := range []bool{true, false} {
		for step := count; step < 256; step += count {
			candidate := e.WithOpcode(e.Opcode() + byte(step))
			if slot, _ := candidate.Slots(); m.owner(candidate) == "" && (!wantEmpty || len(m.slots[slot]) == 0) {
				return candidate.Opcode(), true
			}
		}
	}
	return 0, false
}

func mnemonic(template string) string {
	var name []byte
	for _, c := range []byte(template) {
		switch {
		case c <= ' ':
			return string(name)
		case c >= mc.OperandMark:
			name = append(name, "CC"...)
		default:
			name = append(name, c)
		}
	}
	return string(name)
}
