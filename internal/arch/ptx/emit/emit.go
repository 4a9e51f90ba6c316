// Package emit turns PTX machine IR into a stream of typed instructions, and prints it.
//
// It needs SSA machine IR from lower. ptxas allocates the registers, so all that is left to do is to
// turn block parameters into moves, to put the blocks in order, and to guard short conditional ones.
package emit

import (
	"cmp"
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A Listener is given a function's code in order.
//
// A label is a block's id. A memory operand's segment is its address space. Symbol n stands for
// the function's Refs[n-1].
type Listener interface {
	Label(mc.LabelID)
	// Instruction must not keep inst. Origin is that of the machine instruction that it came from.
	Instruction(inst *mc.Inst, origin int32)
}

// Emitter emits one function after another, and keeps its memory between them.
type Emitter struct {
	// Counts is, by class, the highest register number that the latest function used.
	Counts [machine.NumClasses]uint32
	// Needs is the features of its instructions.
	Needs mc.Features

	f        *mir.Func
	g        *mir.Graph
	listener Listener
	inst     mc.Inst
	origin   int32
	// guard, if it is a register, is given to each instruction that has an effect.
	guard mc.Operand
	// numbers, shadows and copies are by virtual register.
	numbers         []uint32
	shadows, copies []mir.VReg
	// absorbed says, by block, that it is guarded code in its predecessor.
	absorbed []bool
	order    []mir.BlockID
}

// Run gives the listener the code of f, whose control flow is g.
func (e *Emitter) Run(f *mir.Func, g *mir.Graph, listener Listener) {
	e.f, e.g, e.listener, e.origin = f, g, listener, 0
	e.Counts, e.Needs = [machine.NumClasses]uint32{}, mc.Features{}
	e.addShadows()
	e.numbers, e.copies = graph.Filled(e.numbers, len(f.VRegs), 0), graph.Filled(e.copies, len(f.VRegs), 0)
	e.chooseGuardedBlocks()
	e.order = e.order[:0]
	for _, b := range g.Loops().Order {
		if !e.absorbed[b] {
			e.order = append(e.order, b)
		}
	}
	e.declareTables()
	for i, b := range e.order {
		next := mir.BlockID(graph.None)
		if i+1 < len(e.order) {
			next = e.order[i+1]
		}
		if i > 0 {
			listener.Label(mc.LabelID(b))
		}
		e.block(b, next)
	}
}

// addShadows gives a second register to each parameter that may be live where it is next given a value.
// Every move on an edge can then run before the branch, whichever way that goes.
func (e *Emitter) addShadows() {
	f := e.f
	e.shadows = graph.Filled(e.shadows, len(f.VRegs), 0)
	for _, edge := range f.Edges {
		if params := f.List(f.Blocks[edge.To].Params); len(params) > 0 && e.shadows[params[0]] == 0 && e.g.Dominators().Dominates(edge.To, edge.From) {
			for _, param := range params {
				e.shadows[param] = f.NewVReg(f.VRegs[param].Type, f.VRegs[param].Class)
			}
		}
	}
}

func (e *Emitter) declareTables() {
	for i, table := range e.f.JumpTables {
		text := append(appendTableName(nil, int32(i)), ": .branchtargets "...)
		for _, edge := range e.f.TableEdges[table.Start:table.End] {
			text = append(appendLabel(text, mc.LabelID(e.f.Edges[edge].To)), ", "...)
		}
		e.send(isa.DECLARE, e.text(text[:len(text)-2]))
	}
}

// split returns a block's instructions before its terminators, and those.
func (e *Emitter) split(b mir.BlockID) (body, end []mir.Inst) {
	insts := e.f.InstsIn(e.f.Blocks[b].Insts)
	n := len(insts)
	for n > 0 && insts[n-1].Flags&mir.Terminator != 0 {
		n--
	}
	return insts[:n], insts[n:]
}

func (e *Emitter) block(b, next mir.BlockID) {
	body, end := e.split(b)
	if len(body) > 0 && body[0].Op == isa.NO_UNROLL {
		e.instruction(&body[0])
		body = body[1:]
	}
	for _, param := range e.f.List(e.f.Blocks[b].Params) {
		if shadow := e.shadows[param]; shadow != 0 {
			e.move(param, shadow)
		}
	}
	e.instructions(body)
	e.origin = end[0].Origin
	succs := e.f.Succs(b)
	if end[0].Op == isa.BRA {
		e.branch(e.inRegister(e.f.OperandsOf(&end[0])[1].VReg()), succs[0], succs[1], next)
		return
	}
	for _, edge := range succs {
		e.passArguments(edge)
	}
	if end[0].Op == mir.OpJump {
		e.jump(succs[0].To, next)
	} else {
		e.instruction(&end[0])
	}
}

// branch makes the moves of one edge before the branch, where they run either way, and the other's after it.
func (e *Emitter) branch(condition mc.Operand, yes, no mir.Edge, next mir.BlockID) {
	if e.absorbed[yes.To] || e.absorbed[no.To] {
		e.passArguments(yes)
		e.passArguments(no)
		after := e.runGuarded(yes.To, condition)
		e.runGuarded(no.To, condition.Negate())
		e.jump(after, next)
		return
	}
	if e.movesOnExit(yes) || yes.To == next && !e.movesOnExit(no) {
		condition, yes, no = condition.Negate(), no, yes
	}
	e.passArguments(yes)
	e.send(isa.BRA, mc.LabelOp(mc.LabelID(yes.To)), condition)
	// A value that both edges pass is read from its copy, so that ptxas can give the two one register.
	for i, arg := range e.f.List(yes.Args) {
		e.copies[arg] = e.receiver(yes, i)
	}
	e.passArguments(no)
	for _, arg := range e.f.List(yes.Args) {
		e.copies[arg] = 0
	}
	e.jump(no.To, next)
}

// movesOnExit reports whether an edge leaves a loop with moves. ptxas would not take them out of it.
func (e *Emitter) movesOnExit(edge mir.Edge) bool {
	loops := e.g.Loops()
	return edge.Args.Len() > 0 && !loops.Contains(loops.Of(edge.From), edge.To)
}

func (e *Emitter) jump(to, next mir.BlockID) {
	if to != next {
		e.send(isa.BRA_UNI, mc.LabelOp(mc.LabelID(to)), mc.Operand{})
	}
}

func (e *Emitter) passArguments(edge mir.Edge) {
	for i, arg := range e.f.List(edge.Args) {
		e.move(e.receiver(edge, i), cmp.Or(e.copies[arg], arg))
	}
}

// receiver returns the register that an edge's argument is moved to.
func (e *Emitter) receiver(edge mir.Edge, i int) mir.VReg {
	param := e.f.List(e.f.Blocks[edge.To].Params)[i]
	return cmp.Or(e.shadows[param], param)
}

// move copies a register or makes a constant, under the current guard.
func (e *Emitter) move(to, from mir.VReg) {
	if recipe := e.recipe(from); recipe != nil {
		e.send(recipe.Op, e.register(to), e.immediate(e.f.OperandsOf(recipe)[1], 0), e.guard)
		return
	}
	op := [...]mc.Opcode{isa.MOV_PRED, isa.MOV_B16, isa.MOV_B32, isa.MOV_B64}[e.f.VRegs[to].Class]
	e.send(op, e.register(to), e.register(from), e.guard)
}

func (e *Emitter) recipe(reg mir.VReg) *mir.Inst {
	if info := &e.f.VRegs[reg]; info.Floating {
		return &e.f.Recipes[info.Recipe.Index()]
	}
	return nil
}

func (e *Emitter) register(reg mir.VReg) mc.Operand {
	info := &e.f.VRegs[reg]
	if e.numbers[reg] == 0 {
		e.Counts[info.Class]++
		e.numbers[reg] = e.Counts[info.Class]
	}
	typ := info.Type
	if info.Class == machine.Predicates {
		typ = mc.Pred
	}
	return mc.RegOp(machine.Family(info.Class), typ).WithNumber(e.numbers[reg])
}

// inRegister returns a register that is read, and first makes its value if it is floating.
func (e *Emitter) inRegister(reg mir.VReg) mc.Operand {
	if recipe := e.recipe(reg); recipe != nil {
		e.send(recipe.Op, e.register(reg), e.immediate(e.f.OperandsOf(recipe)[1], 0), mc.Operand{})
	}
	return e.register(reg)
}

func (e *Emitter) immediate(o mir.Operand, typ mc.Type) mc.Operand {
	if o.Kind == mir.KindRef {
		return mc.ImmOp(e.f.Refs[o.Value].Addend, mc.I64).WithSymbol(mc.Symbol(o.Value+1), mc.NoVariant)
	}
	return mc.ImmOp(e.f.ImmValue(o), typ)
}

// text returns an operand that is spelled as the bytes.
func (e *Emitter) text(spelling []byte) mc.Operand {
	return e.immediate(e.f.NewRef(e.f.NewExternal(string(spelling), mc.NoVariant)), 0)
}

func (e *Emitter) send(op mc.Opcode, operands ...mc.Operand) {
	e.inst.Reset(&isa.Set, op)
	for _, operand := range operands {
		e.inst.Add(operand)
	}
	e.Needs = e.Needs.Union(isa.Set.Needs(op))
	e.listener.Instruction(&e.inst, e.origin)
}

func (e *Emitter) instructions(insts []mir.Inst) {
	for i := range insts {
		e.instruction(&insts[i])
	}
}

func (e *Emitter) instruction(inst *mir.Inst) {
	e.origin = inst.Origin
	given := e.f.OperandsOf(inst)
	switch inst.Op {
	case mir.OpCopy:
		e.move(given[0].VReg(), given[1].VReg())
		return
	case mir.OpInlineAsm:
		e.inlineAsm(given)
		return
	}
	desc, described := isa.Set.Desc(inst.Op), isa.Set.Operands(inst.Op)
	var operands [mc.MaxOperands]mc.Operand
	for i := range described {
		switch o := given[0]; {
		case described[i].Kind == mc.Memory:
			operands[i], given = e.memory(o, given[2], inst.Type), given[2:]
		case i == int(desc.Predicate):
			if desc.Is(hasEffect) {
				operands[i] = e.guard
			}
		case o.Kind == mir.KindDef:
			operands[i] = e.register(o.VReg())
		default:
			operands[i] = e.input(o, &described[i], desc.Is(mc.AnyImmediates))
		}
		given = given[1:]
	}
	e.send(inst.Op, operands[:len(described)]...)
}

// input returns a register, or the constant in it where PTX can spell that.
func (e *Emitter) input(o mir.Operand, described *mc.OperandDesc, takesImmediates bool) mc.Operand {
	var typ mc.Type
	if described.Kind == mc.Register {
		typ = isa.Set.ClassTypes(described.Class)[0]
	}
	if o.Kind != mir.KindUse {
		return e.immediate(o, typ)
	}
	if recipe := e.recipe(o.VReg()); recipe != nil && takesImmediates && typ != mc.I1 && typ != mc.F16 && typ != mc.BF16 {
		if value := e.f.OperandsOf(recipe)[1]; value.Kind != mir.KindRef {
			return e.immediate(value, typ)
		}
	}
	return e.inRegister(o.VReg())
}

func (e *Emitter) memory(base, disp mir.Operand, typ mc.Type) mc.Operand {
	offset := e.immediate(disp, 0)
	address := mc.Mem{Disp: offset.Imm(), Segment: machine.Space(disp.Aux).Register()}
	if base.Kind == mir.KindNone {
		return mc.MemOp(address, typ).WithSymbol(offset.Symbol(), mc.NoVariant)
	}
	reg := e.inRegister(base.VReg())
	number, _ := reg.Number()
	address.Base = reg.Reg()
	return mc.MemOp(address, typ).WithNumber(number)
}

func (e *Emitter) inlineAsm(given []mir.Operand) {
	operands := make([]mc.Operand, len(given)-1)
	for i, o := range given[1:] {
		if o.IsReg() {
			operands[i] = e.inRegister(o.VReg())
		} else {
			operands[i] = e.immediate(o, 0)
		}
	}
	// Lowering has checked the template.
	text, _ := machine.ExpandTemplate(nil, e.f.Asms[given[0].Value].Text, len(operands), func(text []byte, i int) []byte {
		switch {
		case i == machine.UniqueNumber:
			return strconv.AppendInt(text, int64(given[0].Value), 10)
		case operands[i].Kind() == mc.Register:
			return appendRegister(text, &operands[i])
		}
		return strconv.AppendInt(text, operands[i].Imm(), 10)
	})
	e.send(isa.INLINE_PTX, e.text(text))
}
