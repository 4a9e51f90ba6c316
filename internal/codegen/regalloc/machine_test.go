package regalloc

import (
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// The tests' machine has few registers, so that small functions run out of them.
const (
	general mir.Class = iota
	vector
	low // overlaps general
)

const (
	calleeSaved mir.UnitSet = 0b11_0000
	callerSaved mir.UnitSet = 0b1111_0000_1111
)

const (
	opAny mc.Opcode = mc.FirstTargetOpcode + iota // takes whatever operands a test gives it
	opConst
	opLoad
	opAdd
	opAddLoad
	opAddStore
	opWide
	opWideLoad
)

func testSet() *mc.Set {
	set := &mc.Set{Descs: make([]mc.Desc, mc.FirstTargetOpcode)}
	add := func(name string, desc mc.Desc, operands ...mc.OperandDesc) {
		desc.Name, desc.Operands = pooled.MakeSpan(len(set.Text), len(name)), pooled.MakeSpan(len(set.OperandLists), len(operands))
		set.Text, set.OperandLists, set.Descs = set.Text+name, append(set.OperandLists, operands...), append(set.Descs, desc)
	}
	tied := func(to int8) mc.OperandDesc { return mc.OperandDesc{Kind: mc.Register, Tie: to} }
	memory := func(bytes uint16) mc.OperandDesc { return mc.OperandDesc{Kind: mc.Memory, Tie: -1, Bytes: bytes} }
	reg := tied(-1)
	add("any", mc.Desc{})
	add("const", mc.Desc{}, reg)
	add("load", mc.Desc{Flags: mc.MayLoad, Operation: mc.OpMove}, reg, memory(8))
	add("add", mc.Desc{Folds: [2]mc.Fold{{Opcode: opAddLoad, Operand: 2}, {Opcode: opAddStore}}}, tied(1), tied(0), reg)
	add("add.load", mc.Desc{}, tied(1), tied(0), memory(8))
	add("add.store", mc.Desc{}, memory(8), reg)
	add("wide", mc.Desc{Folds: [2]mc.Fold{{Opcode: opWideLoad, Operand: 2, Align: 16}}}, reg, reg, reg)
	add("wide.load", mc.Desc{}, reg, reg, memory(16))
	return set
}

// builder writes a function for the tests' machine. Each block must be written in one go.
type builder struct {
	*mir.Func
	current mir.BlockID
}

func newBuilder() *builder {
	b := &builder{Func: new(mir.Func)}
	b.Reset()
	for _, order := range [][]mir.Unit{{0, 1, 2, 3, 4, 5}, {8, 9, 10, 11}, {0, 1, 2, 4}} {
		b.Classes = append(b.Classes, mir.ClassInfo{Order: order, Units: mir.Units(order...)})
	}
	b.CalleeSaved = calleeSaved
	b.newBlock()
	return b
}

func (b *builder) list(regs []mir.VReg) mir.Span {
	b.Lists = append(b.Lists, regs...)
	return mir.Span{Start: int32(len(b.Lists) - len(regs)), End: int32(len(b.Lists))}
}

func (b *builder) newBlock(params ...mir.VReg) mir.BlockID {
	b.Blocks = append(b.Blocks, mir.Block{Params: b.list(params)})
	return mir.BlockID(len(b.Blocks) - 1)
}

func (b *builder) start(id mir.BlockID) {
	insts, edges := int32(len(b.Insts)), int32(len(b.Edges))
	b.current, b.Blocks[id].Insts, b.Blocks[id].Succs = id, mir.Span{Start: insts, End: insts}, mir.Span{Start: edges, End: edges}
}

func (b *builder) emit(op mc.Opcode, flags mir.InstFlags, operands ...mir.Operand) {
	inst := b.NewInst(op, operands...)
	inst.Flags = flags
	b.Insts = append(b.Insts, inst)
	b.Blocks[b.current].Insts.End++
}

func (b *builder) edge(to mir.BlockID, probability float32, args ...mir.VReg) mir.Operand {
	b.Edges = append(b.Edges, mir.Edge{From: b.current, To: to, Args: b.list(args), Probability: probability})
	b.Blocks[b.current].Succs.End++
	return mir.Target(mir.EdgeID(len(b.Edges) - 1))
}

func (b *builder) jump(edge mir.Operand) { b.emit(mir.OpJump, mir.Terminator, edge) }

func (b *builder) branch(taken, otherwise mir.Operand) {
	b.emit(opAny, mir.Terminator, taken)
	b.jump(otherwise)
}

func (b *builder) integer() mir.VReg { return b.NewVReg(mc.I64, general) }

// produce defines n new integers.
func (b *builder) produce(n int) (regs []mir.VReg) {
	for range n {
		regs = append(regs, b.integer())
		b.emit(opAny, 0, mir.Def(regs[len(regs)-1]))
	}
	return regs
}

func (b *builder) consume(regs ...mir.VReg) {
	for _, reg := range regs {
		b.emit(opAny, 0, mir.Use(reg))
	}
}

func (b *builder) add(x, y mir.VReg) mir.VReg {
	sum := b.integer()
	b.emit(opAdd, mir.Commutable, mir.Def(sum).TiedTo(1), mir.Use(x), mir.Use(y))
	return sum
}

func (b *builder) call() { b.emit(opAny, mir.Call, b.NewClobbers(callerSaved)) }

func (b *builder) exit() { b.emit(opAny, mir.Terminator|mir.Exit) }

// withRecipe returns a register that an instruction with no inputs makes.
func (b *builder) withRecipe(class mir.Class, isFloating bool, op mc.Opcode, operands ...mir.Operand) mir.VReg {
	reg := b.NewVReg(mc.I64, class)
	operands = append([]mir.Operand{mir.Def(reg)}, operands...)
	b.Recipes = append(b.Recipes, b.NewInst(op, operands...))
	b.VRegs[reg].Recipe, b.VRegs[reg].Floating = table.Some(int32(len(b.Recipes)-1)), isFloating
	if !isFloating {
		b.emit(op, 0, operands...)
	}
	return reg
}

func (b *builder) graph() *mir.Graph {
	var g mir.Graph
	b.FillGraph(&g)
	return &g
}

func (b *builder) String() string { return mir.Printer{Set: testSet(), Allocated: true}.Sprint(b.Func) }

// allocate runs the allocator with its checker.
func (b *builder) allocate(t testing.TB, a *Allocator) {
	t.Helper()
	if err := a.Run(b.Func, b.graph(), Options{Set: testSet(), Check: true}); err != nil {
		t.Fatalf("%v\n%.9000s", err, b)
	}
}
