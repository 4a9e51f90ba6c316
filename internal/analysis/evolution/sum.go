package evolution

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/ir"
)

// maxTerms bounds the terms of a sum.
const maxTerms = 6

// An Atom is an integer or pointer that is not taken apart, read as a signed or an unsigned number.
// Inside this package, a loop's header stands for the number of iterations that the loop has finished.
type Atom struct {
	Value    *ir.Value
	Unsigned bool
}

// A Term is Times * Atom * By. By is left out if it has no value.
type Term struct {
	Atom
	By    Atom
	Times int64
}

func (t *Term) isLike(other *Term) bool {
	return t.Atom == other.Atom && t.By == other.By || t.Atom == other.By && t.By == other.Atom
}

// A Sum is a constant plus terms, no two of which are alike. It is immutable, and lasts until its
// [Analysis] enters another loop.
type Sum struct {
	Constant int64
	Terms    []Term
	flaws    flaws
}

type flaws uint8

const (
	overflowed flaws = 1 << iota // a coefficient has wrapped, so the sum is right only modulo 2^64
	lost                         // it could not be expressed
)

// Number returns the sum that is just x.
func Number(x int64) Sum { return Sum{Constant: x} }

// IsKnown reports whether the operation that made the sum could express its result.
func (s Sum) IsKnown() bool { return s.flaws&lost == 0 }

// Number returns the sum's value if it has no terms.
func (s Sum) Number() (int64, bool) { return s.Constant, len(s.Terms) == 0 && s.IsKnown() }

// IsZero reports whether the sum is the number 0.
func (s Sum) IsZero() bool { return s.Constant == 0 && len(s.Terms) == 0 && s.IsKnown() }

// Plus returns the sum with x added.
func (s Sum) Plus(x int64) Sum {
	s.Constant = s.add(s.Constant, x)
	return s
}

// SameTerms reports whether two sums differ only in their constants.
func (s Sum) SameTerms(other Sum) bool {
	if len(s.Terms) != len(other.Terms) || !s.IsKnown() || !other.IsKnown() {
		return false
	}
	for i := range s.Terms {
		if other.timesOf(&s.Terms[i]) != s.Terms[i].Times {
			return false
		}
	}
	return true
}

// Equal reports whether two sums are the same.
func (s Sum) Equal(other Sum) bool { return s.Constant == other.Constant && s.SameTerms(other) }

// timesOf returns the coefficient of the term that is like t, or 0.
func (s Sum) timesOf(t *Term) int64 {
	for i := range s.Terms {
		if s.Terms[i].isLike(t) {
			return s.Terms[i].Times
		}
	}
	return 0
}

// names reports whether v is the atom of one of the terms, or is nil.
func (s Sum) names(v *ir.Value) bool {
	for i := range s.Terms {
		if s.Terms[i].Value == v {
			return true
		}
	}
	return v == nil
}

func (s Sum) isMultipleOf(n int64) bool {
	for i := range s.Terms {
		if s.Terms[i].Times%n != 0 {
			return false
		}
	}
	return s.Constant%n == 0
}

func (s *Sum) add(x, y int64) int64 {
	z := x + y
	if (x^z)&(y^z) < 0 {
		s.flaws |= overflowed
	}
	return z
}

func (s *Sum) multiply(x, y int64) int64 {
	if high, low := bits.Mul64(magnitude(x), magnitude(y)); high != 0 || low > math.MaxInt64 {
		s.flaws |= overflowed
	}
	return x * y
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// A sumBuilder collects terms at the end of those of an Analysis, which makes no other sum meanwhile.
type sumBuilder struct {
	sum   Sum
	terms *[]Term
	start int
}

func (a *Analysis) build(first Sum) sumBuilder {
	start := len(a.terms)
	a.terms = append(a.terms, first.Terms...)
	return sumBuilder{first, &a.terms, start}
}

func (b *sumBuilder) addTerm(t *Term, times int64) {
	times = b.sum.multiply(t.Times, times)
	terms := (*b.terms)[b.start:]
	for i := range terms {
		if terms[i].isLike(t) {
			terms[i].Times = b.sum.add(terms[i].Times, times)
			return
		}
	}
	*b.terms = append(*b.terms, *t)
	(*b.terms)[len(*b.terms)-1].Times = times
}

func (b *sumBuilder) addSum(s *Sum, times int64) {
	b.sum.flaws |= s.flaws
	b.sum.Constant = b.sum.add(b.sum.Constant, b.sum.multiply(s.Constant, times))
	for i := range s.Terms {
		b.addTerm(&s.Terms[i], times)
	}
}

func (b *sumBuilder) finish() Sum {
	terms, end := *b.terms, b.start
	for i := b.start; i < len(terms); i++ {
		if terms[i].Times != 0 {
			terms[end] = terms[i]
			end++
		}
	}
	if *b.terms = terms[:end]; end-b.start > maxTerms {
		return Sum{flaws: lost}
	}
	return Sum{b.sum.Constant, terms[b.start:end:end], b.sum.flaws}
}

func (a *Analysis) single(atom Atom) Sum {
	a.terms = append(a.terms, Term{Atom: atom, Times: 1})
	return Sum{Terms: a.terms[len(a.terms)-1:]}
}

// Add returns x + y*times.
func (a *Analysis) Add(x, y Sum, times int64) Sum {
	if len(y.Terms) == 0 || times == 0 {
		x.flaws |= y.flaws
		x.Constant = x.add(x.Constant, x.multiply(y.Constant, times))
		return x
	}
	if len(x.Terms) == 0 && times == 1 {
		return a.Add(y, x, 1)
	}
	b := a.build(x)
	b.addSum(&y, times)
	return b.finish()
}

// Multiply returns x * y, which is not known if a term would have three factors.
func (a *Analysis) Multiply(x, y Sum) Sum {
	if len(x.Terms) == 0 {
		x, y = y, x
	}
	if len(y.Terms) == 0 {
		return a.Add(Sum{flaws: y.flaws}, x, y.Constant)
	}
	b := a.build(Sum{flaws: y.flaws})
	b.addSum(&x, y.Constant)
	for _, t := range y.Terms {
		b.addTerm(&t, x.Constant)
		for _, u := range x.Terms {
			if t.By.Value != nil || u.By.Value != nil {
				return Sum{flaws: lost}
			}
			b.addTerm(&Term{Atom: u.Atom, By: t.Atom, Times: u.Times}, t.Times)
		}
	}
	return b.finish()
}

// Divide returns x / n, if each part of x is a multiple of n.
func (a *Analysis) Divide(x Sum, n int64) (Sum, bool) {
	if n == 0 || !x.IsKnown() || !x.isMultipleOf(n) {
		return Sum{}, false
	}
	b := a.build(Sum{Constant: x.Constant / n, flaws: x.flaws})
	for _, t := range x.Terms {
		t.Times /= n
		b.addTerm(&t, 1)
	}
	return b.finish(), true
}

// Affine is a value that is Start + k*Step in the iteration that follows k others.
type Affine struct {
	Start, Step Sum
	// Base is the pointer that a pointer is derived from. Start includes it.
	Base *ir.Value
}

func (x Affine) flaws() flaws { return x.Start.flaws | x.Step.flaws }

func (a *Analysis) combine(x, y Affine, times int64) Affine {
	return Affine{a.Add(x.Start, y.Start, times), a.Add(x.Step, y.Step, times), x.Base}
}
