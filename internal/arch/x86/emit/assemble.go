package emit

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// assembler gathers a function's machine code. Jumps and padding, whose sizes depend on where everything
// ends up, are kept apart as gaps in the rest until relax has settled them.
type assembler struct {
	fixed  []byte
	gaps   []gap
	labels []position
	rules  []placedRule
	// fixupGaps gives, for each of the function's fixups, the number of gaps before it.
	fixupGaps []int32
}

// position is a place in the code that stays valid while gaps grow.
type position struct {
	offset uint32 // in the fixed bytes
	gaps   int32  // how many come before it
}

type placedRule struct {
	rule
	at position
}

// gap is a jump or padding. The first gap is an empty one.
type gap struct {
	offset uint32
	// growth is the size of this gap and all earlier ones.
	growth uint32
	target mc.LabelID // for padding, the alignment
	cond   int8
	size   uint8
}

// Beside the condition codes, a gap can be one of these.
const (
	always machine.Cond = 16 + iota
	padding
)

const (
	loopAlign    = 16
	shortJump    = 2
	longJump     = 5
	longBranch   = 6
	exactRelaxes = 24
)

func (a *assembler) reset(labels int) {
	*a = assembler{
		fixed: a.fixed[:0], gaps: append(a.gaps[:0], gap{}), labels: graph.Sized(a.labels, labels),
		rules: a.rules[:0], fixupGaps: a.fixupGaps[:0],
	}
}

func (a *assembler) here() position { return position{uint32(len(a.fixed)), int32(len(a.gaps))} }

func (a *assembler) addGap(cond machine.Cond, target mc.LabelID) {
	g := graph.Extend(&a.gaps)
	g.offset, g.growth, g.target, g.cond, g.size = uint32(len(a.fixed)), 0, target, int8(cond), shortJump
}

// offset returns where a position is with the gaps' present sizes.
func (a *assembler) offset(at position) uint32 { return at.offset + a.gaps[at.gaps-1].growth }

func (a *assembler) labelOffset(label mc.LabelID) uint32 { return a.offset(a.labels[label]) }

func (g *gap) isPadding() bool { return machine.Cond(g.cond) == padding }

func (g *gap) longSize() uint8 {
	if machine.Cond(g.cond) == always {
		return longJump
	}
	return longBranch
}

// relax starts with short jumps and lengthens those that do not reach. That can push others out of reach
// in turn, but seldom for long: a chain that outlasts a few rounds is cut by assuming the worst.
func (a *assembler) relax() {
	for range exactRelaxes {
		a.measure(false)
		if !a.lengthen() {
			return
		}
	}
	a.measure(true)
	a.lengthen()
	a.measure(false)
}

// measure sizes the padding and sums the growth. With worst, every gap counts as large as it can be.
func (a *assembler) measure(worst bool) {
	growth := uint32(0)
	for i := 1; i < len(a.gaps); i++ {
		g := &a.gaps[i]
		switch {
		case worst && g.isPadding():
			growth += uint32(g.target) - 1
		case worst:
			growth += uint32(g.longSize())
		case g.isPadding():
			g.size = uint8(-(g.offset + growth) % uint32(g.target))
			fallthrough
		default:
			growth += uint32(g.size)
		}
		g.growth = growth
	}
}

func (a *assembler) distance(g *gap) int32 {
	return int32(a.labelOffset(g.target) - g.offset - g.growth)
}

// lengthen makes long the jumps that do not reach, and reports whether there were any.
func (a *assembler) lengthen() (changed bool) {
	for i := 1; i < len(a.gaps); i++ {
		if g := &a.gaps[i]; g.size == shortJump && !g.isPadding() {
			if distance := a.distance(g); distance != int32(int8(distance)) {
				g.size, changed = g.longSize(), true
			}
		}
	}
	return changed
}

// appendCode appends the code with its gaps filled.
func (a *assembler) appendCode(dst []byte) []byte {
	done := uint32(0)
	for i := 1; i < len(a.gaps); i++ {
		g := &a.gaps[i]
		dst, done = append(dst, a.fixed[done:g.offset]...), g.offset
		switch {
		case g.isPadding():
			dst = encode.AppendNops(dst, int(g.size))
		case g.size == shortJump && machine.Cond(g.cond) == always:
			dst = append(dst, 0xeb, byte(a.distance(g)))
		case g.size == shortJump:
			dst = append(dst, 0x70|byte(g.cond), byte(a.distance(g)))
		case g.size == longJump:
			dst = binary.LittleEndian.AppendUint32(append(dst, 0xe9), uint32(a.distance(g)))
		default:
			dst = binary.LittleEndian.AppendUint32(append(dst, 0x0f, 0x80|byte(g.cond)), uint32(a.distance(g)))
		}
	}
	return append(dst, a.fixed[done:]...)
}

// appendRules appends the call-frame instructions.
func (a *assembler) appendRules(dst []byte) []byte {
	done, end := uint32(0), a.offset(a.here())
	for _, r := range a.rules {
		if at := a.offset(r.at); at < end {
			dst, done = r.appendBytes(appendAdvance(dst, at-done)), at
		}
	}
	return dst
}
