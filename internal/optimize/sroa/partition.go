package sroa

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// piece is a run of the alloca's bytes that becomes a variable of its own.
type piece struct {
	start, end int64
	// typ is what it is promoted as. It is nil if the piece stays in memory.
	typ    *ir.Type
	alloca *ir.Instruction
	// These say how it is accessed: at all, by a load or store, in part, and as anything other than typ.
	used, scalar, partly, mixed bool
	// rigid says that two of its accesses have types that cannot be made of each other.
	rigid bool
}

func (p *piece) size() int64 { return p.end - p.start }

// isSplittable reports whether an access may be cut into several. The vectors are those that carry small structs through calls.
func (s *Splitter) isSplittable(a *access) bool {
	const registerSize = 8
	return a.typ == nil || (a.typ.IsInt() || a.typ.IsVector() && a.end-a.start <= registerSize) && s.f.IsPlainBits(a.typ)
}

// isConvertible reports whether an access of type t can be made of other types' bits.
func (s *Splitter) isConvertible(t *ir.Type) bool {
	return s.f.IsPlainBits(t) || t.IsInt() && !s.f.Layout.BigEndian()
}

// partition chooses the pieces, and reports whether they are better than the whole.
func (s *Splitter) partition() bool {
	s.findCuts()
	s.pieces = s.pieces[:0]
	for i := 1; i < len(s.cuts); i++ {
		s.pieces = append(s.pieces, piece{start: s.cuts[i-1], end: s.cuts[i]})
	}
	work := 8*len(s.accesses) + 128 // many long copies over many pieces would make a quadratic amount of code
	for i := range s.accesses {
		a := &s.accesses[i]
		pieces := s.piecesOf(a)
		if work -= len(pieces); work < 0 {
			return false
		}
		for j := range pieces {
			s.noteAccess(&pieces[j], a)
		}
	}
	used, promoted := 0, false
	for i := range s.pieces {
		if p := &s.pieces[i]; p.used {
			s.chooseType(p)
			used, promoted = used+1, promoted || p.typ != nil
		}
	}
	if len(s.accesses) == 0 {
		return true
	} else if t, whole := promotedType(s.alloca); whole && t != nil {
		return false // the promoter has left it on purpose
	}
	// Cutting a variable that is only copied would just make more copies.
	return promoted && (s.Chunks || used == 1 || slices.ContainsFunc(s.pieces, func(p piece) bool { return p.scalar }))
}

func (s *Splitter) findCuts() {
	s.cuts = s.cuts[:0]
	onlyCopied := true
	for _, a := range s.accesses {
		s.cuts, onlyCopied = append(s.cuts, a.start, a.end), onlyCopied && a.typ == nil
	}
	const mostChunked = 64
	if s.Chunks && onlyCopied && s.size <= mostChunked {
		for at, step := int64(0), int64(chunkSize); at < s.size; at += step {
			for s.cuts = append(s.cuts, at); step > s.size-at; {
				step /= 2
			}
		}
	}
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
	// A cut inside an access that must stay whole is withdrawn.
	slices.SortStableFunc(s.accesses, func(a, b access) int { return int(min(max(a.start-b.start, -1), 1)) })
	next, covered := 0, int64(0)
	s.cuts = slices.DeleteFunc(s.cuts, func(cut int64) bool {
		for ; next < len(s.accesses) && s.accesses[next].start < cut; next++ {
			if a := &s.accesses[next]; !s.isSplittable(a) {
				covered = max(covered, a.end)
			}
		}
		return cut < covered
	})
}

const chunkSize = 16

// piecesOf returns those that an access overlaps.
func (s *Splitter) piecesOf(a *access) []piece {
	if a.start == a.end {
		return nil
	}
	first, exact := slices.BinarySearch(s.cuts, a.start)
	if !exact {
		first--
	}
	end, _ := slices.BinarySearch(s.cuts, a.end)
	return s.pieces[first:end]
}

func (s *Splitter) noteAccess(p *piece, a *access) {
	p.used, p.scalar = true, p.scalar || a.typ != nil
	switch {
	case a.start > p.start || a.end < p.end:
		p.partly, p.mixed = true, true
	case a.typ == nil:
		p.mixed = true
	case a.start < p.start || a.end > p.end:
		if p.mixed = true; p.typ == nil && a.typ.IsVector() && s.f.Layout.StoreSize(a.typ.Elem()) == p.size() {
			p.typ = a.typ.Elem()
		}
	default:
		if p.mixed = p.mixed || p.typ != nil && p.typ != a.typ; p.typ == nil || preference(a.typ) > preference(p.typ) {
			p.typ = a.typ
		}
	}
	if a.typ != nil && !s.isConvertible(a.typ) && (p.typ != a.typ || a.start != p.start || a.end != p.end) || p.typ != nil && a.typ != nil && a.typ != p.typ && !s.isConvertible(p.typ) {
		p.rigid = true
	}
}

// preference ranks the types that a piece may take. An integer loses nothing by being made of the others.
func preference(t *ir.Type) int {
	switch {
	case t.IsVector():
		return 3
	case t.IsPointer():
		return 2
	case t.IsFloat():
		return 1
	}
	return 0
}

func (s *Splitter) chooseType(p *piece) {
	const registerSize = 8
	bits := func() *ir.Type { return ir.IntType(int(8 * p.size())) }
	switch t := p.typ; {
	case p.rigid || t != nil && (t.IsAggregate() || p.mixed && !s.isConvertible(t)) || s.f.Layout.BigEndian() && p.mixed:
		p.typ = nil
	case t != nil && (!p.mixed || t.IsVector() || !p.partly && !t.IsInt()):
	case t != nil || p.size() <= registerSize && (p.scalar || p.size()&(p.size()-1) == 0):
		p.typ = bits()
	case s.Chunks && !p.scalar && !p.partly && p.size() == chunkSize:
		p.typ = ir.VectorType(2, ir.I64)
	}
}
