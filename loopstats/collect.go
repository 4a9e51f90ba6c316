package loopstats

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ianlancetaylor/demangle"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
)

// Order is a way to sort loops. Each but ByAddress puts the largest first.
type Order uint8

// The orders.
const (
	ByAddress Order = iota
	ByFlops
	ByBytes // loaded and stored
	ByLoaded
	ByStored
	ByProcessed
	ByIntensity
	ByInstructions
	ByStack
	ByDepth
	ByCycles
	BySamples // the share of Options.Profile

	numOrders
)

func (o Order) key(l *Loop) float64 {
	switch o {
	case ByAddress:
		return 0
	case ByIntensity:
		return float64(l.Intensity)
	case ByCycles:
		return float64(l.Cycles)
	case BySamples:
		return float64(l.SampleShare)
	}
	return float64([...]int32{
		ByFlops: l.Flops, ByBytes: l.Loaded.Total + l.Stored.Total, ByLoaded: l.Loaded.Total, ByStored: l.Stored.Total,
		ByProcessed: l.Processed.Total, ByInstructions: l.Instructions, ByStack: l.Loaded.Stack + l.Stored.Stack, ByDepth: int32(l.Depth),
	}[o])
}

func (o Order) compare(a, b *Loop) int {
	if order := cmp.Compare(o.key(b), o.key(a)); order != 0 {
		return order
	} else if a.Function != b.Function {
		return compareFunctions(a.Function, b.Function)
	}
	return cmp.Compare(a.Index, b.Index)
}

func compareFunctions(a, b *Function) int { return slices.Compare(a.order[:], b.order[:]) }

// collector gathers the results of many goroutines.
type collector struct {
	Options

	mutex  sync.Mutex
	report Report
	// found has each function with loops or with doubts about them.
	found     []finding
	tentative []*Loop
	done      float64

	worstKept atomic.Pointer[Loop]

	chooseModel sync.Once
	model       *cost.Model
}

type finding struct {
	function   *Function
	loops      int
	incomplete bool
}

// readable demangles a symbol. The result is never cut from the input.
func readable(symbol string) string {
	// A short symbol can stand for a name of any length.
	const maxLengthBits = 12
	if name, err := demangle.ToString(symbol, demangle.MaxLength(maxLengthBits)); err == nil {
		return name
	}
	return strings.Clone(symbol)
}

func (c *collector) selects(symbol string) bool {
	return c.Function == nil || c.Function.MatchString(symbol) || c.Function.MatchString(readable(symbol))
}

// add counts a function's loops. If it is tentative, drop may yet remove it.
func (c *collector) add(counter *counter, code *routine.Code, function *Function, tentative bool) {
	loops := counter.loopsOf(code, function)
	incomplete := counter.hidesLoops()
	if len(loops) == 0 && !incomplete {
		return
	}
	symbol := strings.Clone(function.Symbol)
	if function.Name, function.Symbol = readable(symbol), symbol; function.Name == symbol {
		function.Symbol = ""
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.found = append(c.found, finding{function, len(loops), incomplete}); tentative {
		c.tentative = append(c.tentative, loops...)
		return
	}
	// Dropping the losers as they come bounds the memory.
	if c.report.Loops = append(c.report.Loops, loops...); c.Top > 0 && len(c.report.Loops)/2 > c.Top {
		c.keepBest(c.Top)
		c.worstKept.Store(c.report.Loops[c.Top-1])
	}
}

// Restart forgets the functions so far.
func (c *collector) Restart() {
	c.found, c.report.Loops = nil, nil
	c.worstKept.Store(nil)
}

// wantsListing is false for a loop that is already known to be outside the top.
func (c *collector) wantsListing(loop *Loop) bool {
	worst := c.worstKept.Load()
	return c.Listing && (worst == nil || c.Sort.compare(loop, worst) < 0)
}

func (c *collector) keepBest(n int) {
	loops := c.report.Loops
	slices.SortFunc(loops, c.Sort.compare)
	c.report.Loops = slices.Delete(loops, min(n, len(loops)), len(loops))
}

func (c *collector) advance(share float64) {
	if c.Progress != nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.done = min(1, c.done+share)
		c.Progress(c.done)
	}
}

// drop forgets some of the tentative functions, once all have been added.
func (c *collector) drop(unwanted func(*Function) bool) {
	c.found = slices.DeleteFunc(c.found, func(f finding) bool { return unwanted(f.function) })
	c.tentative = slices.DeleteFunc(c.tentative, func(l *Loop) bool { return unwanted(l.Function) })
}

func (c *collector) finish() *Report {
	c.report.Loops = append(c.report.Loops, c.tentative...)
	c.keepBest(cmp.Or(c.Top, len(c.report.Loops)))
	r := c.report
	slices.SortFunc(c.found, func(a, b finding) int { return compareFunctions(a.function, b.function) })
	for _, f := range c.found {
		if r.Matched += f.loops; f.incomplete {
			r.Incomplete = append(r.Incomplete, f.function.Name)
		}
	}
	for _, loop := range r.Loops {
		if loop.Function.Loops == nil {
			r.Functions = append(r.Functions, loop.Function)
		}
		loop.Function.Loops = append(loop.Function.Loops, loop)
	}
	return &r
}
