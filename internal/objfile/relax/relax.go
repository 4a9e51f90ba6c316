// Package relax chooses between the short and the long form of each branch, and sizes alignment padding.
//
// The compiler and the assembler both gather code in a Code. Whatever has a size that depends on where things end
// up is kept apart from the other bytes, as a gap. Branches start short and only ever grow, so relaxation ends.
package relax

import (
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// ISA is what an instruction set says of its branches and padding.
type ISA struct {
	// Forms is indexed by Branch.Form.
	Forms []Form
	// AppendBranch appends the short or long form of a branch. The distance counts from the branch's first byte.
	AppendBranch func(dst []byte, b Branch, long bool, distance int64) []byte
	// AppendNops appends n bytes of code that do nothing.
	AppendNops func(dst []byte, n int) []byte
}

// Form describes a family of branches that have the same sizes and reach.
type Form struct {
	ShortSize, LongSize uint8
	// The short form reaches from Least to Most bytes from its first byte.
	Least, Most int32
	// The long form holds its distance in a field of this Kind, FieldOffset bytes into it. The distance counts from
	// Origin bytes into it.
	Kind                object.RelocKind
	FieldOffset, Origin uint8
}

func (f *Form) reaches(distance int64) bool {
	return distance >= int64(f.Least) && distance <= int64(f.Most)
}

// Branch is a branch without its target.
type Branch struct {
	// Code is whatever ISA.AppendBranch needs, such as a condition or the instruction's other bits.
	Code uint32
	Form uint8
}

// Label indexes Code's labels.
type Label int32

// Position is a place in the code that stays valid while gaps grow.
type Position struct {
	// Fixed counts the bytes before it that are in no gap, and Gaps the gaps before it.
	Fixed uint32
	Gaps  GapID
}

// GapID numbers the gaps of a Code, from 1.
type GapID int32

type gapKind uint8

const (
	branchGap gapKind = iota
	paddingGap
	originGap
	sizedGap
)

type gap struct {
	// growth is the size of this gap and all earlier ones.
	size, growth int64
	fixed        uint32
	// operand is a branch's label, padding's alignment, or an index in Code.origins.
	operand int32
	// code is a branch's Code, or the most bytes that padding may take.
	code uint32
	form uint8
	kind gapKind
	long bool
}

// Code is a run of machine code whose branches and padding have no final size yet. Reset must be called first.
type Code struct {
	// Bytes holds all that is in no gap. Users append to it.
	Bytes []byte

	isa *ISA
	// gaps starts with an empty one, so that every position has a gap before it.
	gaps    []gap
	labels  []Position
	origins []int64
}

// Reset empties c, keeps its memory, and makes the first labels.
func (c *Code) Reset(isa *ISA, labels int) {
	c.isa, c.Bytes, c.gaps, c.labels, c.origins = isa, c.Bytes[:0], append(c.gaps[:0], gap{}), graph.Sized(c.labels, labels), c.origins[:0]
}

// Here returns the position at the end of the code.
func (c *Code) Here() Position { return Position{uint32(len(c.Bytes)), GapID(len(c.gaps))} }

// NewLabel returns a label that has no place yet.
func (c *Code) NewLabel() Label {
	c.labels = append(c.labels, Position{})
	return Label(len(c.labels) - 1)
}

// Define puts a label at the end of the code.
func (c *Code) Define(label Label) { c.labels[label] = c.Here() }

func (c *Code) addGap(kind gapKind, size int64, operand int32, code uint32, form uint8) GapID {
	g := graph.Extend(&c.gaps)
	g.size, g.growth, g.fixed, g.operand, g.code, g.form, g.kind, g.long = size, 0, uint32(len(c.Bytes)), operand, code, form, kind, false
	return GapID(len(c.gaps) - 1)
}

// AddBranch adds a branch to a label. A user who calls Reach in place of Relax may give any label.
func (c *Code) AddBranch(b Branch, target Label) GapID {
	return c.addGap(branchGap, int64(c.isa.Forms[b.Form].ShortSize), int32(target), b.Code, b.Form)
}

// AddPadding pads to a multiple of align, which is a power of two, unless that would take more than limit bytes.
func (c *Code) AddPadding(align, limit uint32) GapID {
	return c.addGap(paddingGap, 0, int32(align), limit, 0)
}

// AddOrigin pads up to the offset that SetOrigin gives.
func (c *Code) AddOrigin() GapID {
	c.origins = append(c.origins, 0)
	return c.addGap(originGap, 0, int32(len(c.origins)-1), 0, 0)
}

// AddSized adds a gap whose size the user sets, and whose bytes the user writes.
func (c *Code) AddSized(size int64) GapID { return c.addGap(sizedGap, size, 0, 0, 0) }

// SetOrigin sets the offset at which an origin gap ends, and reports whether that is a change.
func (c *Code) SetOrigin(id GapID, offset int64) (changed bool) {
	origin := &c.origins[c.gaps[id].operand]
	changed, *origin = *origin != offset, offset
	return changed
}

// SetSize sets the size of a sized gap, and reports whether that is a change.
func (c *Code) SetSize(id GapID, size int64) (changed bool) {
	g := &c.gaps[id]
	changed, g.size = g.size != size, size
	return changed
}

// Offset returns where a position was at the last Measure.
func (c *Code) Offset(at Position) int64 { return int64(at.Fixed) + c.gaps[at.Gaps-1].growth }

// LabelOffset returns where a label was at the last Measure.
func (c *Code) LabelOffset(label Label) int64 { return c.Offset(c.labels[label]) }

// Size returns the size of the code at the last Measure.
func (c *Code) Size() int64 { return c.Offset(c.Here()) }

// Gap returns the position at which a gap starts, and its size.
func (c *Code) Gap(id GapID) (start Position, size int64) {
	return Position{c.gaps[id].fixed, id}, c.gaps[id].size
}

// Measure sizes the padding to suit the other gaps' present sizes, and so gives every position an offset.
func (c *Code) Measure() {
	growth := int64(0)
	for i := 1; i < len(c.gaps); i++ {
		g := &c.gaps[i]
		switch start := int64(g.fixed) + growth; g.kind {
		case paddingGap:
			if g.size = -start & int64(g.operand-1); g.size > int64(g.code) {
				g.size = 0
			}
		case originGap:
			g.size = max(0, c.origins[g.operand]-start)
		}
		growth += g.size
		g.growth = growth
	}
}

// measureWorst gives the positions the offsets that they would have if every gap were as large as it can be.
func (c *Code) measureWorst() {
	growth := int64(0)
	for i := 1; i < len(c.gaps); i++ {
		switch g := &c.gaps[i]; g.kind {
		case paddingGap:
			growth += int64(g.operand) - 1
		case branchGap:
			growth += int64(c.isa.Forms[g.form].LongSize)
		default:
			growth += g.size
		}
		c.gaps[i].growth = growth
	}
}

// Reach makes a branch long if its short form does not reach that offset, and reports whether that is a change.
func (c *Code) Reach(id GapID, target int64) (changed bool) {
	g := &c.gaps[id]
	return !c.isa.Forms[g.form].reaches(target-int64(g.fixed)-c.gaps[id-1].growth) && c.Lengthen(id)
}

// Lengthen makes a branch long, and reports whether that is a change.
func (c *Code) Lengthen(id GapID) (changed bool) {
	g := &c.gaps[id]
	changed, g.long, g.size = !g.long, true, int64(c.isa.Forms[g.form].LongSize)
	return changed
}

// ExactRounds is how often it pays to look for branches that other branches have pushed out of reach.
const ExactRounds = 24

// Relax settles the size of every gap, given that all branches lead to labels. A chain of branches that push one
// another out of reach could take quadratic time, so one that outlasts ExactRounds is cut by assuming the worst.
func (c *Code) Relax() {
	for range ExactRounds {
		if c.Measure(); !c.reachLabels() {
			return
		}
	}
	c.measureWorst()
	c.reachLabels()
	c.Measure()
}

func (c *Code) reachLabels() (changed bool) {
	gaps, forms := c.gaps, c.isa.Forms
	for i := 1; i < len(gaps); i++ {
		if g := &gaps[i]; g.kind == branchGap && !g.long && !forms[g.form].reaches(c.LabelOffset(Label(g.operand))-int64(g.fixed)-gaps[i-1].growth) {
			changed = c.Lengthen(GapID(i))
		}
	}
	return changed
}

// FormOf returns the form of a branch.
func (c *Code) FormOf(id GapID) *Form { return &c.isa.Forms[c.gaps[id].form] }

// AppendBranch appends the bytes of a branch to that offset.
func (c *Code) AppendBranch(dst []byte, id GapID, target int64) []byte {
	g := &c.gaps[id]
	return c.isa.AppendBranch(dst, Branch{g.code, g.form}, g.long, target-int64(g.fixed)-c.gaps[id-1].growth)
}

// AppendTo appends the code after Relax. Its only gaps must be branches and padding.
func (c *Code) AppendTo(dst []byte) []byte {
	done := uint32(0)
	for i := 1; i < len(c.gaps); i++ {
		g := &c.gaps[i]
		if dst, done = append(dst, c.Bytes[done:g.fixed]...), g.fixed; g.kind == paddingGap {
			dst = c.isa.AppendNops(dst, int(g.size))
		} else {
			dst = c.AppendBranch(dst, GapID(i), c.LabelOffset(Label(g.operand)))
		}
	}
	return append(dst, c.Bytes[done:]...)
}
