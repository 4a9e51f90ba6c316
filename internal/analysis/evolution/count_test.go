package evolution_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/ir"
)

// A countedLoop is: if guard(start, limit) { i = start; do i += step while stay(i, limit) }, on bytes.
type countedLoop struct {
	guard, stay  ir.Predicate
	guarded      bool
	start, limit int8
	step         int8
	flags        ir.Flags
	// symbolic says that the analysis sees start and limit as arguments, and testsOld that the test reads i before its step.
	symbolic, testsOld bool
}

func compare(p ir.Predicate, x, y int8) bool {
	a, b := int(x), int(y)
	if !p.IsSigned() {
		a, b = int(uint8(x)), int(uint8(y))
	}
	return map[ir.Predicate]bool{ir.IntEQ: a == b, ir.IntNE: a != b, ir.IntUGT: a > b, ir.IntUGE: a >= b, ir.IntULT: a < b, ir.IntULE: a <= b}[p.Unsigned()]
}

const forever = 1000

// run returns the values of i in each iteration. It reports false if the loop is skipped, or tests poison.
func (c *countedLoop) run() (values []int8, defined bool) {
	if c.guarded && !compare(c.guard, c.start, c.limit) {
		return nil, false
	}
	for i := c.start; len(values) < forever; i += c.step {
		values = append(values, i)
		if c.testsOld && !compare(c.stay, i, c.limit) {
			break
		}
		if c.flags.Has(ir.FlagNSW) && int(i)+int(c.step) != int(i+c.step) || c.flags.Has(ir.FlagNUW) && uint8(i+c.step) < uint8(i) {
			return nil, false
		}
		if !c.testsOld && !compare(c.stay, i+c.step, c.limit) {
			break
		}
	}
	return values, true
}

// build returns the function, and its phi.
func (c *countedLoop) build() (*ir.Body, *ir.Value) {
	m := ir.NewModule("counted")
	body := m.AddFunction("f", ir.FunctionType(ir.Void, ir.I8, ir.I8)).NewBody()
	entry, before, loop, exit := body.AddBlock(""), body.AddBlock(""), body.AddBlock(""), body.AddBlock("")
	b := ir.NewBuilder(entry)
	b.NoFold = true
	start, limit := ir.ConstInt(ir.I8, int64(c.start)), ir.ConstInt(ir.I8, int64(c.limit))
	if c.symbolic {
		start, limit = body.Arg(0), body.Arg(1)
	}
	if c.guarded {
		b.CondBr(b.ICmp(c.guard, start, limit), before, exit)
	} else {
		b.Br(before)
	}
	b.SetInsertAtEnd(before)
	b.Br(loop)
	b.SetInsertAtEnd(loop)
	i := b.Phi(ir.I8)
	tested := b.BinaryFlags(ir.OpAdd, c.flags, i.AsValue(), ir.ConstInt(ir.I8, int64(c.step)))
	i.AddIncoming(start, before)
	if i.AddIncoming(tested, loop); c.testsOld {
		tested = i.AsValue()
	}
	b.CondBr(b.ICmp(c.stay, tested, limit), loop, exit)
	b.SetInsertAtEnd(exit)
	b.Ret(nil)
	return body, i.AsValue()
}

// evaluate folds an expansion, with the loop's numbers for the arguments.
func (c *countedLoop) evaluate(v *ir.Value) *ir.Value {
	if arg := v.AsArgument(); arg != nil {
		return ir.ConstInt(ir.I8, int64([]int8{c.start, c.limit}[arg.Index()]))
	}
	inst := v.AsInstruction()
	if inst == nil {
		return v
	}
	twin := inst.Clone()
	for i, operand := range inst.Operands() {
		twin.SetOperand(i, c.evaluate(operand))
	}
	return twin.Fold()
}

// TestAgainstRunning checks counts, exact readings and decided comparisons against what the loop does.
func TestAgainstRunning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() int8 { return int8(random.IntN(4)*64 + []int{0, 1, 2, -1, -2, random.IntN(64)}[random.IntN(6)]) }
	predicate := func() ir.Predicate { return ir.IntNE + ir.Predicate(random.IntN(9)) }
	var a evolution.Analysis
	var exact, decided int
	for range 60000 {
		c := countedLoop{
			stay: predicate(), guard: predicate(), guarded: random.IntN(2) == 0, start: number(), limit: number(), step: []int8{1, 1, -1, 2, 3, -4, 100}[random.IntN(7)],
			flags: []ir.Flags{0, ir.FlagNSW, ir.FlagNUW}[random.IntN(3)], symbolic: random.IntN(3) > 0, testsOld: random.IntN(3) == 0,
		}
		values, defined := c.run()
		if !defined {
			continue
		}
		body, phi := c.build()
		var cfg analysis.CFG
		var forest evolution.Forest
		cfg.Compute(body)
		forest.Reset(&cfg.Graph, cfg.Block)
		l := &forest.All[0]
		a.Enter(l, body.Layout())
		e := evolution.Expander{Analysis: &a, B: &ir.Builder{}}
		e.B.SetInsertBefore(l.Preheader.Last())
		fail := func(format string, args ...any) {
			t.Fatalf("%+v runs %d times, but %s", c, len(values), fmt.Sprintf(format, args...))
		}
		for _, count := range a.Counts() {
			n, _ := c.evaluate(e.Count(&count, 1)).UintValue()
			if count.Exact && n != uint64(len(values)) || n > uint64(len(values)) && len(values) < forever {
				fail("its count is %d, exact %v", n, count.Exact)
			} else if count.Exact {
				exact++
			}
		}
		if most := a.MaxBackEdges(); most < int64(len(values)-1) {
			fail("it is said to go round at most %d times", most)
		}
		last := values[len(values)-1]
		for reading, want := range map[evolution.Reading]int64{evolution.Signed: int64(last), evolution.Unsigned: int64(uint8(last))} {
			if x, ok := a.Of(phi, reading); ok {
				if got, _ := c.evaluate(e.Int(a.Add(x.Start, x.Step, int64(len(values)-1)), ir.I64)).IntValue(); got != want {
					fail("its last value in reading %d is said to be %d", reading, got)
				}
			}
		}
		p, other := predicate(), number()
		operand := ir.ConstInt(ir.I8, int64(other))
		if c.symbolic && random.IntN(2) == 0 {
			operand, other = body.Arg(1), c.limit
		}
		if holds, known := a.Decide(p, phi, operand); known {
			decided++
			for _, i := range values {
				if compare(p, i, other) != holds {
					fail("%s %d is said to be %v, also of %d", p, other, holds, i)
				}
			}
		}
	}
	if exact < 5000 || decided < 3000 {
		t.Errorf("only %d counts were exact, and %d comparisons decided", exact, decided)
	}
}
