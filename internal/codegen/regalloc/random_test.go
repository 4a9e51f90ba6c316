package regalloc

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

var seeds = flag.Int("seeds", 3000, "how many random functions to allocate")

// generator writes a random function that uses every kind of operand, on any shape of graph.
type generator struct {
	*builder
	*rand.Rand
	// visible is the registers that the current instruction may use, the latest last.
	visible []mir.VReg
	// reach is how far back in visible uses usually go. It sets the pressure.
	reach int
}

func randomFunction(seed int) *builder {
	g := generator{builder: newBuilder(), Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	g.reach, g.Frame.ReturnsTwice = 2+g.IntN(30), g.IntN(20) == 0
	succs := make([][]mir.BlockID, 1+g.IntN(1+g.IntN(24)))
	for b := 1; b < len(succs); b++ {
		from := max(0, b-1-g.IntN(3))
		succs[from] = append(succs[from], mir.BlockID(b))
		for range g.IntN(3) {
			from = g.IntN(len(succs))
			succs[from] = append(succs[from], mir.BlockID(b))
		}
		var params []mir.VReg
		for range g.IntN(3) * g.IntN(8) {
			params = append(params, g.fresh(g.class()))
		}
		g.newBlock(params...)
	}
	var shape mir.Graph
	for _, list := range succs {
		shape.AddBlock()
		for _, to := range list {
			shape.AddEdge(to)
		}
	}
	visibleAtEnd := make([][]mir.VReg, len(succs))
	for _, b := range shape.ReversePostorder() {
		g.start(b)
		if b == 0 {
			g.entry()
		} else {
			g.visible = slices.Concat(visibleAtEnd[shape.Dominators().Parent(b)], g.List(g.Blocks[b].Params))
		}
		for range g.IntN(10) {
			g.instruction()
		}
		g.terminator(succs[b])
		visibleAtEnd[b] = g.visible
	}
	return g.builder
}

func (g *generator) class() mir.Class {
	return []mir.Class{general, general, general, general, general, vector, vector, low}[g.IntN(8)]
}

func (g *generator) fresh(class mir.Class) mir.VReg {
	if class == vector {
		return g.NewVReg([]mc.Type{mc.F64, mc.F32.WithLanes(4)}[g.IntN(2)], class)
	}
	return g.NewVReg([]mc.Type{mc.I8, mc.I32, mc.I64, mc.I64}[g.IntN(4)], class)
}

// pick returns a visible register of at least some size.
func (g *generator) pick(class mir.Class, bytes int) mir.VReg {
	for reach := g.reach; ; reach++ {
		reg := g.visible[len(g.visible)-1-g.IntN(min(reach, len(g.visible)))]
		if info := g.VRegs[reg]; info.Class == class && info.Type.Bytes() >= bytes {
			return reg
		}
	}
}

func (g *generator) use(class mir.Class) mir.Operand {
	if g.IntN(40) == 0 {
		return mir.Use(g.fresh(class)).With(mir.Undefined)
	}
	return mir.Use(g.pick(class, 0))
}

func (g *generator) def(class mir.Class) mir.Operand { return mir.Def(g.fresh(class)) }

func (g *generator) emit(op mc.Opcode, flags mir.InstFlags, operands ...mir.Operand) {
	g.builder.emit(op, flags, operands...)
	for _, o := range operands {
		if o.Kind == mir.KindDef {
			g.visible = append(g.visible, o.VReg())
		}
	}
}

func (g *generator) entry() {
	g.emit(mir.OpReceive, 0, mir.Def(g.integer()).In(1), mir.Def(g.integer()).In(0),
		mir.Def(g.NewVReg(mc.I64, low)).In(2), mir.Def(g.NewVReg(mc.F32.WithLanes(4), vector)).In(8))
}

func (g *generator) instruction() {
	class := g.class()
	switch g.IntN(16) {
	case 0, 1, 2, 3:
		g.emit(opAdd, mir.Commutable*mir.InstFlags(g.IntN(2)), g.def(class).TiedTo(1), g.use(class), g.use(class))
	case 4:
		g.emit(opWide, mir.Commutable, g.def(vector), g.use(vector), g.use(vector))
	case 5:
		g.emit(opAny, 0, g.def(class), g.use(class), g.use(g.class()))
	case 6:
		g.emit(opAny, 0, g.use(general), g.use(general), g.use(class))
	case 7:
		g.emit(mir.OpCopy, 0, g.def([]mir.Class{class, class, g.class()}[g.IntN(3)]), mir.Use(g.pick(class, 0)))
	case 8:
		g.visible = append(g.visible, g.withRecipe(class, g.IntN(2) == 0, opConst, mir.Imm(g.Int32())))
	case 9:
		constant := g.NewRef(g.NewConstant(fmt.Appendf(nil, "%8d", g.IntN(99)), 8))
		address := mir.Address{Base: mir.Operand{Kind: mir.KindPC}, Disp: constant}
		g.visible = append(g.visible, g.withRecipe(class, g.IntN(2) == 0, opLoad, address.AppendTo(nil)...))
	case 10:
		g.emit(opAny, mir.Call, append(g.arguments(), g.def(general).In(0), g.def(vector).In(8))...)
	case 11:
		g.emit(opAny, 0, g.def(general).In(0), g.def(general).In(2).With(mir.Early), g.use(general).In(0), g.use(general))
	case 12:
		g.emit(opAdd, 0, g.def(general).TiedTo(1), g.use(general), g.use(general), g.use(general).In(1).With(mir.Implicit))
	case 13:
		narrowed := g.use(general).With(mir.Narrowed)
		narrowed.Aux = uint8(low)
		g.emit(mir.OpInlineAsm, 0, mir.Imm(0), g.def(general).With(mir.Early), g.def(general).TiedTo(3).With(mir.Early),
			g.use(general), narrowed, g.use(general), g.NewClobbers(only(mir.Unit(g.IntN(6)))))
	case 14:
		g.emit(opAny, 0, g.def(general).TiedTo(2), g.def(general).TiedTo(3), g.use(general).In(3), g.use(general))
	case 15:
		if g.IntN(4) == 0 {
			g.emit(mir.OpUndefined, 0, g.def(class))
		} else if g.IntN(4) == 0 {
			g.visible = append(g.visible, g.withRecipe(class, true, mir.OpUndefined))
		}
	}
}

// arguments returns a call's uses and clobbers.
func (g *generator) arguments() (operands []mir.Operand) {
	operands = append(operands, g.use(general))
	for _, unit := range g.Perm(4)[:g.IntN(5)] {
		operands = append(operands, g.use(general).In(mir.Unit(unit)), g.use(vector).In(mir.Unit(8+unit)))
	}
	if g.IntN(8) == 0 {
		return append(operands, g.NewClobbers(callerSaved|calleeSaved))
	}
	return append(operands, g.NewClobbers(callerSaved))
}

func (g *generator) terminator(succs []mir.BlockID) {
	if len(succs) == 0 {
		g.emit(opAny, mir.Terminator|mir.Exit, g.use(general).In(0), g.use(general))
		return
	}
	var edges []mir.Operand
	for _, to := range succs {
		var args []mir.VReg
		for _, param := range g.List(g.Blocks[to].Params) {
			args = append(args, g.pick(g.VRegs[param].Class, g.VRegs[param].Type.Bytes()))
		}
		edges = append(edges, g.edge(to, g.Float32()*g.Float32(), args...))
	}
	if g.IntN(8) == 0 {
		g.emit(opAny, mir.Terminator|mir.Call*mir.InstFlags(g.IntN(2)), append(g.arguments(), edges[1:]...)...)
	} else if len(edges) > 1 {
		g.emit(opAny, mir.Terminator, append([]mir.Operand{g.use(general)}, edges[1:]...)...)
	}
	g.jump(edges[0])
}

func TestRandomFunctionsPassTheChecker(t *testing.T) {
	var a Allocator
	seen := map[mc.Opcode]int{}
	for seed := range *seeds {
		b := randomFunction(seed)
		if a.maxRanges = 0; seed%3 == 2 {
			a.maxRanges = 1 + seed%100
		}
		if err := a.Run(b.Func, b.graph(), Options{Set: testSet(), Check: true, Quick: seed%4 == 3}); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, b)
		}
		for _, inst := range b.Insts {
			seen[inst.Op]++
		}
	}
	for _, op := range []mc.Opcode{mir.OpCopy, mir.OpSwap, mir.OpSpill, mir.OpReload, opConst, opAddLoad, opAddStore, opWideLoad} {
		if seen[op] == 0 {
			t.Errorf("no function needed opcode %d", op)
		}
	}
}

func TestResultDoesNotDependOnEarlierFunctions(t *testing.T) {
	var reused Allocator
	for seed := range 300 {
		first, second := randomFunction(seed), randomFunction(seed)
		first.allocate(t, &reused)
		second.allocate(t, new(Allocator))
		if first.String() != second.String() {
			t.Fatalf("seed %d: a reused allocator gives\n%s\nand a new one\n%s", seed, first, second)
		}
	}
}
