package regalloc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// allocateUnchecked returns the checker of an allocation, so that a test can spoil the result first.
func allocateUnchecked(t *testing.T, b *builder) *checker {
	t.Helper()
	g := b.graph()
	proof := newChecker(b.Func, g, testSet())
	if err := new(Allocator).Run(b.Func, g, Options{Set: testSet()}); err != nil {
		t.Fatal(err)
	}
	return proof
}

// find returns the first instruction with an opcode, and its operands.
func (b *builder) find(op mc.Opcode) (*mir.Inst, []mir.Operand) {
	inst := &b.Insts[slices.IndexFunc(b.Insts, func(inst mir.Inst) bool { return inst.Op == op })]
	return inst, b.OperandsOf(inst)
}

// sample has a spill, a reload, a recipe, a tie, an early result, a fixed operand and a swap.
func sample() *builder {
	b := newBuilder()
	x, y, kept := b.integer(), b.integer(), b.NewVReg(mc.F64, vector)
	loop, done := b.newBlock(x, y), b.newBlock()
	b.start(0)
	b.emit(opAny, 0, mir.Def(kept))
	b.call()
	b.emit(mir.OpInlineAsm, 0, mir.Def(b.integer()).With(mir.Early), mir.Use(b.produce(1)[0]), mir.Use(kept).In(9))
	start := b.produce(2)
	b.jump(b.edge(loop, 1, b.add(start[0], b.withRecipe(general, true, opConst, mir.Imm(7))), start[1]))
	b.start(loop)
	b.emit(opAny, 0, mir.Use(x), mir.Use(y))
	b.branch(b.edge(loop, 0.9, y, x), b.edge(done, 0.1))
	b.start(done)
	b.exit()
	return b
}

func TestCheckerCatchesPlantedFaults(t *testing.T) {
	narrow := func(b *builder) int32 { return int32(b.NewVReg(mc.F32, vector)) }
	faults := []struct {
		op    mc.Opcode
		plant func(*builder, *mir.Inst, []mir.Operand)
		want  string
	}{
		{mir.OpSpill, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[1].Unit ^= 1 }, "is not there"},
		{mir.OpSpill, func(b *builder, _ *mir.Inst, o []mir.Operand) { o[1].Value = narrow(b) }, "is not there"},
		{mir.OpSpill, func(b *builder, _ *mir.Inst, o []mir.Operand) { b.Frame.Slots[o[0].Value].Size = 4 }, "slot does not suit"},
		{mir.OpReload, func(_ *builder, inst *mir.Inst, o []mir.Operand) {
			inst.Op, o[1] = mir.OpCopy, at(mir.Use(o[0].VReg()), 8)
		}, "is not there"},
		{mir.OpSwap, func(_ *builder, inst *mir.Inst, o []mir.Operand) { inst.Op, o[1].Kind = mir.OpCopy, mir.KindUse }, "is not there"},
		{opConst, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[1].Value++ }, "not the recipe"},
		{opAdd, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[0].Unit = o[2].Unit }, "tied to"},
		{opAdd, func(_ *builder, inst *mir.Inst, _ []mir.Operand) { inst.Flags ^= mir.Commuted }, "not what the input asks"},
		{opAdd, func(_ *builder, inst *mir.Inst, _ []mir.Operand) { inst.Op = opWideLoad }, "not a memory form"},
		{mir.OpInlineAsm, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[0].Unit = o[1].Unit }, "written before"},
		{mir.OpInlineAsm, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[0].Unit = 10 }, "outside its class"},
		{mir.OpInlineAsm, func(_ *builder, _ *mir.Inst, o []mir.Operand) { o[2].Unit = 8 }, "not what the input asks"},
		{opAny, func(b *builder, _ *mir.Inst, _ []mir.Operand) { b.Written &^= 1 << 11 }, "not listed as written"},
		{opAny, func(b *builder, _ *mir.Inst, _ []mir.Operand) { b.Blocks[0].Insts.End-- }, "missing"},
	}
	if err := allocateUnchecked(t, sample()).run(); err != nil {
		t.Fatal(err)
	}
	for i, fault := range faults {
		b := sample()
		proof := allocateUnchecked(t, b)
		inst, operands := b.find(fault.op)
		fault.plant(b, inst, operands)
		if err := proof.run(); err == nil || !strings.Contains(err.Error(), fault.want) {
			t.Errorf("fault %d: got %v, want %q\n%s", i, err, fault.want, b)
		}
	}
}

func TestCheckerCatchesStrayReloads(t *testing.T) {
	planted := 0
	for seed := range 800 {
		b, random := randomFunction(seed), rand.New(rand.NewPCG(uint64(seed), 1))
		proof := allocateUnchecked(t, b)
		insts := b.InstsIn(b.Blocks[random.IntN(len(b.Blocks))].Insts)
		for i := 1; i < len(insts); i++ {
			first, second := b.OperandsOf(&insts[i-1]), b.OperandsOf(&insts[i])
			if insts[i-1].Op != mir.OpReload || optional(b.Func, &insts[i]) || !slices.Contains(second, at(mir.Use(first[0].VReg()), location(first[0].Unit))) {
				continue
			}
			// Load a slot that nothing has written.
			first[1] = mir.InSlot(b.Frame.NewSlot(mir.Slot{Size: 16, Align: 16, Kind: mir.SpillSlot}))
			if !slices.ContainsFunc(proof.symbols[1:], func(s symbol) bool { return s.undefined }) {
				if planted++; proof.run() == nil {
					t.Fatalf("seed %d: a reload from a stray slot passed\n%s", seed, b)
				}
			}
			break
		}
	}
	if planted < 80 {
		t.Errorf("only %d faults were planted", planted)
	}
}
