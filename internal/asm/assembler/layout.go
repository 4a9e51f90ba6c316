package assembler

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/support/leb128"
	"github.com/lathe-ir/lathe/mc"
)

type gapKind uint8

const (
	fillGap     gapKind = iota // value times the low unit bytes of pattern
	alignGap                   // padding
	originGap                  // up to the offset value
	branchGap                  // a branch to value
	unsignedGap                // value as LEB128
	signedGap
)

// gap says what goes in a part of a section whose size depends on where things end up, or is too large to store.
type gap struct {
	value         Expr
	unit, pattern int64
	where         int
	kind          gapKind
}

var sectionStart = relax.Position{Gaps: 1}

// nops is the pattern of padding that can be run.
const nops = -1

// Field is a part of an instruction or datum that holds an expression.
type Field struct {
	Value Expr
	// Offset counts from the start of the bytes that hold it, and Adjust is added to the value.
	Offset uint8
	Adjust int8
	Kind   object.RelocKind
	// Branch says that it is the target of a call or jump.
	Branch bool
}

type fixup struct {
	Field
	at    relax.Position
	where int
}

// The limits on what a few lines can ask for.
const (
	maxSectionSize = 1 << 40
	maxStoredBytes = 1 << 28 // of padding and fills, apart from long runs of zeros
	// After relax.ExactRounds all branches are made long. Other gaps may go on changing up to maxRounds.
	maxRounds = 64
)

func (s *section) alignTo(align, limit, pattern int64, where int) {
	if s.align = max(s.align, uint64(align)); align > 1 {
		s.addGap(s.AddPadding(uint32(align), uint32(min(limit, align))), gap{kind: alignGap, pattern: pattern, where: where})
	}
}

// layout gives the gaps their sizes, once all statements are read.
type layout struct {
	sections   *sectionTable
	eval       *evaluator
	inFragment bool
}

// settle finds the size of every gap. Branches and numbers start small and only grow.
func (l layout) settle() {
	for round := 0; ; round++ {
		l.measureAll()
		var changed *gap
		for _, s := range l.sections.all {
			for i := 1; i < len(s.gaps); i++ {
				if l.resize(s, relax.GapID(i), round >= relax.ExactRounds) {
					changed = &s.gaps[i]
				}
			}
		}
		if changed == nil {
			l.checkSizes()
			return
		} else if round == maxRounds {
			failAt(changed.where, "the size of this depends on itself")
		}
	}
}

func (l layout) measureAll() {
	for _, s := range l.sections.all {
		s.Measure()
		for i := 1; i < len(s.gaps); i++ {
			if start, size := s.Gap(relax.GapID(i)); s.Offset(start)+size > maxSectionSize {
				failAt(s.gaps[i].where, "this makes its section larger than 1 TB")
			}
		}
	}
}

// resize reports whether it had to change a gap to suit the present addresses.
func (l layout) resize(s *section, id relax.GapID, lengthen bool) bool {
	g := &s.gaps[id]
	switch _, size := s.Gap(id); g.kind {
	case fillGap:
		return s.SetSize(id, min(max(0, l.eval.evaluateNumber(g.value, g.where)), maxSectionSize+1)*g.unit)
	case originGap:
		return s.SetOrigin(id, min(l.origin(s, g), maxSectionSize+1))
	case branchGap:
		if v := l.eval.evaluate(g.value, g.where); !lengthen && s.isNear(v) {
			return s.Reach(id, v.plus.offset()+v.number)
		}
		return s.Lengthen(id)
	case unsignedGap, signedGap:
		var buffer [binary.MaxVarintLen64]byte
		return s.SetSize(id, int64(len(leb128.AppendPadded(buffer[:0], l.eval.evaluateNumber(g.value, g.where), g.kind == signedGap, int(size)))))
	}
	return false
}

// origin returns the offset that a .org asks for.
func (l layout) origin(s *section, g *gap) int64 {
	v := l.eval.evaluate(g.value, g.where)
	if v.plus != nil && v.plus.section == s && v.minus == nil {
		return v.plus.offset() + v.number
	} else if !v.isNumber() {
		failAt(g.where, "%s is not a place in this section", g.value)
	}
	return v.number
}

// isNear reports whether v is a place in s that no linker can move or replace.
func (s *section) isNear(v value) bool {
	p := v.plus
	return p != nil && p.section == s && v.minus == nil && p.Binding <= object.Local && p.Type != object.IndirectFunc &&
		(v.variant == mc.NoVariant || v.variant == mc.PLT)
}

func (l layout) checkSizes() {
	for _, s := range l.sections.all {
		for i := 1; i < len(s.gaps); i++ {
			g := &s.gaps[i]
			start, size := s.Gap(relax.GapID(i))
			if g.kind == originGap && l.origin(s, g) < s.Offset(start) {
				failAt(g.where, "this would move backwards")
			}
			if g.pattern != 0 || size <= longestInlineFill || l.inFragment {
				l.sections.store(size, g.where)
			}
		}
	}
}

func appendInt(dst []byte, n int64, size int) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+size]
}
