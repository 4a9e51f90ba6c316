package loopstats

import (
	"cmp"
	"math"
	"regexp"
	"slices"
)

// Comparison sets the loops of two builds of a program side by side.
type Comparison struct {
	Old   string `json:"old"`
	New   string `json:"new"`
	Model *Model `json:"model,omitempty"`
	// Pairs is in the order of the new report, with the loops that only the old one has last.
	Pairs []Pair `json:"pairs"`
}

// Pair is one loop in both builds, or a loop that only one has.
type Pair struct {
	Function string `json:"function"`
	Old      *Loop  `json:"old,omitempty"`
	New      *Loop  `json:"new,omitempty"`
	// PerElement says that Before and After are for one element. Otherwise they are for an iteration, since a loop's
	// strides do not tell its elements.
	PerElement bool   `json:"per_element"`
	Before     *Rates `json:"before,omitempty"`
	After      *Rates `json:"after,omitempty"`
	// Speedup is the cycles before over the cycles after, or zero if a loop is alone or only one has elements.
	Speedup float32 `json:"speedup,omitzero"`
}

// Rates is a loop's main figures over its elements.
type Rates struct {
	Cycles       float32 `json:"cycles"`
	Instructions float32 `json:"instructions"`
	Loaded       float32 `json:"loaded"`
	Stored       float32 `json:"stored"`
	Flops        float32 `json:"flops"`
}

func ratesOf(l *Loop, perElement bool) *Rates {
	if l == nil {
		return nil
	}
	n := float32(1)
	if perElement {
		n = float32(max(1, l.Elements))
	}
	return &Rates{l.Cycles / n, float32(l.Instructions) / n, float32(l.Loaded.Total) / n, float32(l.Stored.Total) / n, float32(l.Flops) / n}
}

// Compare pairs the loops of functions that have the same name, by their source lines and their work for each element.
// Where a compiler made several loops of one, the main loops pair first, and then the remainders.
func Compare(before, after *Report) *Comparison {
	// Compilers add these to the names of the copies that they specialise.
	suffix := regexp.MustCompile(`(\.(isra|constprop|part|lto_priv|llvm|specialized)\.\d+| \[clone [^]]*\])+$`)
	candidates := map[string][]*Loop{}
	for _, f := range before.Functions {
		name := suffix.ReplaceAllString(f.Name, "")
		candidates[name] = append(candidates[name], f.Loops...)
	}
	partner, paired := map[*Loop]*Loop{}, map[*Loop]bool{}
	for _, f := range after.Functions {
		for _, match := range matches(candidates[suffix.ReplaceAllString(f.Name, "")], f.Loops) {
			if partner[match.after] == nil && !paired[match.before] {
				partner[match.after], paired[match.before] = match.before, true
			}
		}
	}
	c := &Comparison{Old: before.File, New: after.File, Model: cmp.Or(after.Model, before.Model), Pairs: []Pair{}}
	for _, l := range after.Loops {
		c.Pairs = append(c.Pairs, pairOf(partner[l], l))
	}
	for _, l := range before.Loops {
		if !paired[l] {
			c.Pairs = append(c.Pairs, pairOf(l, nil))
		}
	}
	return c
}

func pairOf(before, after *Loop) Pair {
	p := Pair{Function: cmp.Or(after, before).Function.Name, Old: before, New: after}
	p.PerElement = (before == nil || before.Elements > 0) && (after == nil || after.Elements > 0)
	p.Before, p.After = ratesOf(before, p.PerElement), ratesOf(after, p.PerElement)
	if before != nil && after != nil && after.Cycles > 0 && (before.Elements > 0) == (after.Elements > 0) {
		p.Speedup = hundredths(p.Before.Cycles / p.After.Cycles)
	}
	return p
}

type match struct {
	before, after *Loop
	distance      float64
}

// matches returns the pairs that may be one loop, the likeliest first.
func matches(before, after []*Loop) (list []match) {
	const window = 32 // how far a loop may have moved among its function's others
	byIndex := func(a, b *Loop) int { return cmp.Compare(a.Index, b.Index) }
	before, after = slices.SortedStableFunc(slices.Values(before), byIndex), slices.SortedStableFunc(slices.Values(after), byIndex)
	for i, a := range after {
		middle := i * len(before) / len(after)
		for j := max(0, middle-window); j < min(len(before), middle+window); j++ {
			if b := before[j]; b.Innermost == a.Innermost {
				moved := math.Abs(float64(j)/float64(len(before)) - float64(i)/float64(len(after)))
				list = append(list, match{b, a, unlikeness(b, a) + moved/8})
			}
		}
	}
	slices.SortStableFunc(list, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	return list
}

// unlikeness adds up the signs that two loops differ. An edit may move every line, so lines do not decide alone.
func unlikeness(a, b *Loop) (distance float64) {
	const otherLine, otherDepth, otherWork = 4, 2, 2
	apart := func(x, y int32) float64 {
		p, q := float64(x)/float64(max(1, a.Elements)), float64(y)/float64(max(1, b.Elements))
		return otherWork * math.Abs(p-q) / max(p+q, 1)
	}
	if a.Line != b.Line {
		distance += otherLine
	}
	if a.Depth != b.Depth {
		distance += otherDepth
	}
	distance += apart(a.Flops, b.Flops) + apart(a.Loaded.Total-a.Loaded.Stack, b.Loaded.Total-b.Loaded.Stack) + apart(a.Stored.Total-a.Stored.Stack, b.Stored.Total-b.Stored.Stack)
	// A remainder does the same work for each element as its main loop, so the wider pair must win.
	return distance + 1/math.Log2(2*float64(max(1, a.Elements))) + 1/math.Log2(2*float64(max(1, b.Elements)))
}
