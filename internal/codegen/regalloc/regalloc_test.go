package regalloc

import (
	"errors"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// added returns the opcodes of the moves and memory operands that some blocks and their edges have gained.
func (b *builder) added(blocks ...mir.BlockID) (ops []mc.Opcode) {
	for _, id := range blocks {
		insts := slices.Clone(b.InstsIn(b.Blocks[id].Insts))
		for _, edge := range b.Succs(id) {
			insts = append(insts, b.InstsIn(edge.Moves)...)
		}
		for _, inst := range insts {
			if optional(b.Func, &inst) || inst.Op == opAddLoad || inst.Op == opAddStore {
				ops = append(ops, inst.Op)
			}
		}
	}
	return ops
}

func (b *builder) expect(t *testing.T, block mir.BlockID, want ...mc.Opcode) {
	t.Helper()
	if got := b.added(block); !slices.Equal(got, want) {
		t.Errorf("b%d gained opcodes %v, want %v\n%s", block, got, want, b)
	}
}

func TestColdCallPaysForItself(t *testing.T) {
	b := newBuilder()
	sums := []mir.VReg{b.integer(), b.integer(), b.integer(), b.integer()}
	loop, cold, latch, done := b.newBlock(sums...), b.newBlock(), b.newBlock(), b.newBlock()
	b.start(0)
	b.jump(b.edge(loop, 1, b.produce(4)...))
	b.start(loop)
	for i := range sums {
		sums[i] = b.add(b.produce(1)[0], sums[i])
	}
	b.branch(b.edge(cold, 0.01), b.edge(latch, 0.99))
	b.start(cold)
	b.call()
	b.jump(b.edge(latch, 1))
	b.start(latch)
	b.branch(b.edge(loop, 0.99, sums...), b.edge(done, 0.01))
	b.start(done)
	b.exit()
	b.allocate(t, new(Allocator))
	b.expect(t, loop)
	b.expect(t, latch)
	b.expect(t, cold, mir.OpSpill, mir.OpSpill, mir.OpReload, mir.OpReload)
}

func TestLoopKeepsOnlyWhatItUses(t *testing.T) {
	b := newBuilder()
	first, second, done := b.newBlock(), b.newBlock(), b.newBlock()
	b.start(0)
	regs := b.produce(12)
	b.jump(b.edge(first, 1))
	b.start(first)
	b.consume(regs[:6]...)
	b.branch(b.edge(first, 0.99), b.edge(second, 0.01))
	b.start(second)
	b.consume(regs[6:]...)
	b.branch(b.edge(second, 0.99), b.edge(done, 0.01))
	b.start(done)
	b.consume(regs...)
	b.exit()
	b.allocate(t, new(Allocator))
	for _, loop := range []mir.BlockID{first, second} {
		if b.Blocks[loop].Insts.Len() != 8 || b.Succs(loop)[0].Moves.Len() != 0 {
			t.Errorf("b%d has gained code\n%s", loop, b)
		}
	}
}

func TestCountersWithoutRegistersAreUpdatedInPlace(t *testing.T) {
	b := newBuilder()
	var counters []mir.VReg
	for range 8 {
		counters = append(counters, b.integer())
	}
	loop, done := b.newBlock(counters...), b.newBlock()
	b.start(0)
	b.jump(b.edge(loop, 1, b.produce(8)...))
	b.start(loop)
	for i := range counters {
		counters[i] = b.add(counters[i], b.produce(1)[0])
	}
	b.branch(b.edge(loop, 0.99, counters...), b.edge(done, 0.01))
	b.start(done)
	b.exit()
	b.allocate(t, new(Allocator))
	b.expect(t, loop, opAddStore, opAddStore, opAddStore)
}

func TestDispatchKeepsItsStateInPlace(t *testing.T) {
	b := newBuilder()
	pc := b.integer()
	dispatch := b.newBlock(pc)
	b.start(0)
	state := b.produce(2)
	b.jump(b.edge(dispatch, 1, state[0]))
	b.start(dispatch)
	var handlers []mir.BlockID
	for range 100 {
		handlers = append(handlers, b.newBlock())
		b.edge(handlers[len(handlers)-1], 0.01)
	}
	b.emit(opAny, mir.Terminator, mir.Use(pc))
	for i, handler := range handlers {
		b.start(handler)
		b.consume(append(b.produce(3), state[1])...)
		if i%3 == 0 {
			b.call()
		}
		b.jump(b.edge(dispatch, 1, b.add(pc, b.produce(1)[0])))
	}
	b.allocate(t, new(Allocator))
	if ops := b.added(append(handlers, dispatch)...); len(ops) > 0 {
		t.Errorf("the interpreter gained %v\n%s", ops, b)
	}
}

func TestRecipeRunsOnlyWhereItIsNeeded(t *testing.T) {
	b := newBuilder()
	next := b.newBlock()
	b.start(0)
	constant := b.withRecipe(vector, false, opConst, mir.Imm(1))
	b.call()
	b.jump(b.edge(next, 1))
	b.start(next)
	b.consume(constant, constant)
	b.exit()
	b.allocate(t, new(Allocator))
	b.expect(t, 0)
	b.expect(t, next, opConst)
}

func TestSlotsAreReusedUnlessACallReturnsTwice(t *testing.T) {
	for returnsTwice, want := range map[bool]int{false: 1, true: 3} {
		b := newBuilder()
		b.Frame.ReturnsTwice = returnsTwice
		b.start(0)
		for range 3 {
			reg := b.NewVReg(mc.F64, vector)
			b.emit(opAny, 0, mir.Def(reg))
			b.call()
			b.consume(reg)
		}
		b.exit()
		if b.allocate(t, new(Allocator)); len(b.Frame.Slots) != want {
			t.Errorf("with ReturnsTwice %v there are %d slots, want %d", returnsTwice, len(b.Frame.Slots), want)
		}
	}
}

func TestImpossibleConstraintsAreAnError(t *testing.T) {
	statements := map[string]func(b *builder, regs []mir.VReg) []mir.Operand{
		"too many inputs": func(_ *builder, regs []mir.VReg) (operands []mir.Operand) {
			for _, reg := range regs {
				operands = append(operands, mir.Use(reg))
			}
			return operands
		},
		"two inputs in one unit": func(_ *builder, regs []mir.VReg) []mir.Operand {
			return []mir.Operand{mir.Use(regs[0]).In(0), mir.Use(regs[1]).In(0)}
		},
		"an early output over an input": func(b *builder, regs []mir.VReg) []mir.Operand {
			return []mir.Operand{mir.Def(b.integer()).In(0).With(mir.Early), mir.Use(regs[0]).In(0)}
		},
		"everything clobbered": func(b *builder, regs []mir.VReg) []mir.Operand {
			return []mir.Operand{mir.Use(regs[0]), b.NewClobbers(calleeSaved | callerSaved)}
		},
	}
	for name, operands := range statements {
		b := newBuilder()
		b.start(0)
		b.emit(mir.OpInlineAsm, 0, operands(b, b.produce(7))...)
		b.exit()
		if err := new(Allocator).Run(b.Func, b.graph(), Options{Set: testSet()}); !errors.Is(err, ErrConstraints) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestUseBeforeDefinitionIsAnError(t *testing.T) {
	b := newBuilder()
	side, join := b.newBlock(), b.newBlock()
	b.start(0)
	b.branch(b.edge(side, 0.5), b.edge(join, 0.5))
	b.start(side)
	regs := b.produce(1)
	b.jump(b.edge(join, 1))
	b.start(join)
	b.consume(regs...)
	b.exit()
	if err := new(Allocator).Run(b.Func, b.graph(), Options{Set: testSet()}); err == nil {
		t.Error("the function was accepted")
	}
}

// hugeShapes build functions that a quadratic step would choke on.
func hugeShapes() map[string]func(n int) *builder {
	return map[string]func(int) *builder{"live": manyLive, "diamonds": manyDiamonds, "cases": manyCases, "nest": deepNest, "loops": manyLoops, "exits": manyExits}
}

func manyLive(n int) *builder {
	b := newBuilder()
	params := make([]mir.VReg, n/10)
	for i := range params {
		params[i] = b.integer()
	}
	loop := b.newBlock(params...)
	b.start(0)
	b.jump(b.edge(loop, 1, b.produce(len(params))...))
	b.start(loop)
	for i := range 10 * n {
		params[i%len(params)] = b.add(params[i%len(params)], params[i*7%len(params)])
	}
	b.jump(b.edge(loop, 1, append(params[1:], params[0])...))
	return b
}

func manyDiamonds(n int) *builder {
	b := newBuilder()
	b.start(0)
	regs := b.produce(10)
	for i := range n / 2 {
		param, old := b.integer(), regs[i%10]
		side, join := b.newBlock(), b.newBlock(param)
		b.branch(b.edge(side, 0.5), b.edge(join, 0.5, old))
		b.start(side)
		b.call()
		b.jump(b.edge(join, 1, b.add(old, regs[i*3%10])))
		b.start(join)
		regs[i%10] = param
	}
	b.consume(regs...)
	b.exit()
	return b
}

func manyCases(n int) *builder {
	b := newBuilder()
	param := b.integer()
	join := b.newBlock(param)
	b.start(0)
	regs := b.produce(10)
	for range n {
		b.edge(b.newBlock(), 1/float32(n))
	}
	b.emit(opAny, mir.Terminator)
	for i := range n {
		b.start(join + 1 + mir.BlockID(i))
		b.jump(b.edge(join, 1, b.add(regs[i%10], regs[0])))
	}
	b.start(join)
	b.consume(param)
	b.exit()
	return b
}

func manyLoops(n int) *builder {
	b := newBuilder()
	b.start(0)
	regs := b.produce(n / 10)
	for i := range regs {
		loop, after := b.newBlock(), b.newBlock()
		b.jump(b.edge(loop, 1))
		b.start(loop)
		b.consume(regs[i], regs[i*7%len(regs)])
		b.branch(b.edge(loop, 0.9), b.edge(after, 0.1))
		b.start(after)
	}
	b.consume(regs...)
	b.exit()
	return b
}

func manyExits(n int) *builder {
	b := newBuilder()
	b.start(0)
	regs := b.produce(n / 10)
	for i := range regs {
		exit, after := b.newBlock(), b.newBlock()
		b.branch(b.edge(exit, 0.1), b.edge(after, 0.9))
		b.start(exit)
		b.call()
		b.consume(regs[i])
		b.exit()
		b.start(after)
	}
	b.consume(regs...)
	b.exit()
	return b
}

func TestRangesGrowLinearly(t *testing.T) {
	var a Allocator
	manyExits(10_000).allocate(t, &a)
	if most := baseRanges + (rangesPerPoint+2)*len(a.points); len(a.ranges) > most {
		t.Errorf("there are %d ranges, and should be at most %d", len(a.ranges), most)
	}
}

func deepNest(n int) *builder {
	b := newBuilder()
	b.start(0)
	counters, step := make([]mir.VReg, n/100), b.produce(1)[0]
	for i := range counters {
		counters[i] = b.integer()
		b.jump(b.edge(b.newBlock(counters[i]), 1, b.produce(1)...))
		b.start(mir.BlockID(i + 1))
	}
	for i, counter := range slices.Backward(counters) {
		after := b.newBlock()
		b.branch(b.edge(mir.BlockID(i+1), 0.9, b.add(counter, step)), b.edge(after, 0.1))
		b.start(after)
	}
	b.exit()
	return b
}

func TestLargeFunctions(t *testing.T) {
	for name, shape := range hugeShapes() {
		t.Run(name, func(t *testing.T) { shape(5000).allocate(t, new(Allocator)) })
	}
}

func BenchmarkHugeFunctions(bench *testing.B) {
	for name, shape := range hugeShapes() {
		bench.Run(name, func(bench *testing.B) {
			var a Allocator
			for bench.Loop() {
				bench.StopTimer()
				b := shape(100_000)
				bench.StartTimer()
				if err := a.Run(b.Func, b.graph(), Options{Set: testSet()}); err != nil {
					bench.Fatal(err)
				}
			}
		})
	}
}

func TestEarlyExitNeedsNoFrame(t *testing.T) {
	b := newBuilder()
	result := b.integer()
	slow, done := b.newBlock(), b.newBlock(result)
	b.start(0)
	regs := b.produce(3)
	b.branch(b.edge(slow, 0.1), b.edge(done, 0.9, regs[0]))
	b.start(slow)
	b.call()
	b.consume(regs...)
	b.jump(b.edge(done, 1, regs[0]))
	b.start(done)
	b.consume(result, regs[1], regs[2])
	b.exit()
	b.allocate(t, new(Allocator))
	b.expect(t, 0)
	b.expect(t, done)
	for _, id := range []mir.BlockID{0, done} {
		for _, inst := range b.InstsIn(b.Blocks[id].Insts) {
			if slices.ContainsFunc(b.OperandsOf(&inst), func(o mir.Operand) bool { return o.IsReg() && calleeSaved.Has(o.Unit) }) {
				t.Fatalf("b%d uses a callee-saved unit\n%s", id, b)
			}
		}
	}
}

func TestCounterThatOutlivesItsSuccessorCostsNoEdge(t *testing.T) {
	b := newBuilder()
	counter := b.integer()
	loop, done := b.newBlock(counter), b.newBlock()
	b.start(0)
	regs := b.produce(2)
	b.jump(b.edge(loop, 1, regs[0]))
	b.start(loop)
	next := b.add(counter, regs[1])
	b.consume(counter)
	b.branch(b.edge(loop, 0.9, next), b.edge(done, 0.1))
	b.start(done)
	b.consume(counter)
	b.exit()
	b.allocate(t, new(Allocator))
	if b.expect(t, loop, mir.OpCopy); b.Succs(loop)[0].Moves.Len() != 0 {
		t.Errorf("the back edge has moves\n%s", b)
	}
}

func TestConstantArgumentIsMadeBeforeTheBranch(t *testing.T) {
	b := newBuilder()
	result := b.integer()
	side, done := b.newBlock(), b.newBlock(result)
	b.start(0)
	b.branch(b.edge(side, 0.5), b.edge(done, 0.5, b.withRecipe(general, true, opConst, mir.Imm(0))))
	b.start(side)
	b.jump(b.edge(done, 1, b.produce(1)...))
	b.start(done)
	b.consume(result)
	b.exit()
	b.allocate(t, new(Allocator))
	if b.expect(t, 0, opConst); b.Succs(0)[1].Moves.Len() != 0 {
		t.Errorf("the edge has moves\n%s", b)
	}
}
