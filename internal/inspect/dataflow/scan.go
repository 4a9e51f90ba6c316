package dataflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// location is where a value is kept: a register unit, or above those a stack slot.
type location int32

const firstSlot location = math.MaxUint8 + 1

// scanner reads each block once. It joins uses to the definitions in their own block, and leaves the rest
// for the linker.
type scanner struct {
	places  []place            // by location
	slots   map[int64]location // by offset from the stack pointer at the entry
	frames  []frame            // by block, at its start
	defined []location         // in the current block

	frame frame
	block Block
	inst  Value

	knowsInheritance, inherits bool
}

// place is the state of a location.
type place struct {
	value Value // its latest definition
	block Block // which holds that
	// These start lists in linker.links: the uses that look outside their block, and each block's last definition.
	uses, defs int32
}

// frame gives the stack and frame pointers as offsets from the stack pointer at the entry.
type frame struct {
	sp, fp int64
	known  bool
	// saved says that the frame pointer was the last thing pushed, and framed that it now points into the frame.
	saved, framed bool
}

func (f *Function) scan() {
	s := &f.scanner
	f.nodes, f.inputs, f.accesses = graph.Filled(f.nodes, len(f.code.Insts), node{}), f.inputs[:0], f.accesses[:0]
	f.linker.links = append(f.linker.links[:0], link{})
	s.places, s.frames = graph.Filled(s.places, int(firstSlot), place{}), graph.Filled(s.frames, f.Graph.Len(), frame{})
	clear(s.slots)
	s.knowsInheritance = false
	for _, b := range f.Loops.Order {
		s.block, s.frame, s.defined = b, s.frames[b], s.defined[:0]
		start, end := f.Insts(b)
		for s.inst = start; s.inst < end; s.inst++ {
			f.scanInst(&f.code.Insts[s.inst].Inst)
		}
		for _, at := range s.defined {
			f.linker.add(&s.places[at].defs, b, int32(s.places[at].value))
		}
		s.frame.known = true
		for _, to := range f.Graph.Succs(b) {
			if !s.frames[to].known {
				s.frames[to] = s.frame
			}
		}
	}
}

func (f *Function) scanInst(in *mc.Inst) {
	v, desc := f.scanner.inst, in.Desc()
	n := &f.nodes[v]
	n.block, n.inputs.start, n.accesses.start = f.scanner.block, int32(len(f.inputs)), int32(len(f.accesses))
	switch op := desc.Operation; {
	case op == mc.OpNop:
	case desc.Is(mc.ZeroIdiom) && hasTwinInputs(in):
		n.flags |= idiom | linear
	default:
		if isScattered(in) || desc.MovesBitsOnly() && op > mc.OpControl {
			n.flags |= moves
		} else if op > mc.OpConvert && desc.NumDefs > 0 {
			n.flags |= computed
		}
		f.readOperands(in)
		f.readImplicit(in)
	}
	n.inputs.end = int32(len(f.inputs))
	f.findLinearForm(in, n)
	moved := f.movedBase(in)
	if f.writeResults(in, &f.nodes[v]); moved != graph.None {
		f.writeBack(in, moved)
	}
	f.nodes[v].accesses.end = int32(len(f.accesses))
}

// movedBase returns the value that an access leaves in its base register, or graph.None. It is a value apart from
// what is loaded, so that a pointer that steps this way has a stride.
func (f *Function) movedBase(in *mc.Inst) Value {
	if f.machine.Traits[in.Opcode()].Writeback == routine.NoWriteback {
		return graph.None
	}
	memory, moved, start := in.Operand(in.NumOperands()-1), f.newValue(f.scanner.block), int32(len(f.inputs))
	for _, reg := range [...]mc.Reg{memory.Reg(), memory.Index()} {
		if reg != 0 {
			f.use(f.unit(reg), input{scale: 1, want: mc.I64, operand: implicit})
		}
	}
	n := &f.nodes[moved]
	n.flags, n.constant, n.inputs = linear, memory.Imm(), span{start, int32(len(f.inputs))}
	return moved
}

func (f *Function) writeBack(in *mc.Inst, moved Value) {
	frame, base := &f.scanner.frame, in.Operand(in.NumOperands()-1).Reg()
	if f.define(f.unit(base), moved); base == f.machine.StackPointer {
		frame.sp += f.nodes[moved].constant
	}
}

// isScattered reports whether an instruction is a gather or a scatter.
func isScattered(in *mc.Inst) bool {
	return in.Desc().Operation == mc.OpGather || in.Desc().Operation == mc.OpScatter
}

func hasTwinInputs(in *mc.Inst) bool {
	operands := in.Operands()
	last := len(operands) - 1
	return last > 0 && operands[last].Kind() == mc.Register && operands[last-1].Kind() == mc.Register &&
		operands[last].Reg() == operands[last-1].Reg()
}

// declaredType returns the type that an operand has without any inference, or zero.
func (f *Function) declaredType(in *mc.Inst, operand int) mc.Type {
	described, own := in.OperandDesc(operand).Type, in.Operand(operand).Type()
	if described|own == 0 {
		return 0
	}
	if isScattered(in) && described.Kind() != mc.KindPredicate {
		// Their mnemonics name a type, but they move any.
		if described = 0; !f.code.Typed {
			return 0
		}
	}
	if f.code.Typed && described == 0 && hasNoTypeOfItsOwn(in, operand) {
		return 0
	}
	if t := cmp.Or(described, own); t.Kind() != mc.KindNone {
		return t
	}
	return 0
}

// hasNoTypeOfItsOwn reports whether an operand of compiled code has its type only for the compiler's convenience.
// Vector logic is always on integers in the IR, even where the data is floats.
func hasNoTypeOfItsOwn(in *mc.Inst, operand int) bool {
	if in.Desc().Operation != mc.OpLogic || !in.Desc().MovesBitsOnly() {
		return false
	}
	return in.Operand(operand).Kind() == mc.Register || in.Operand(operand).Symbol() != 0
}

// isNamedVector reports whether a compiled instruction loads a vector of integers from a symbol. It may be a mask for floats.
func (f *Function) isNamedVector(in *mc.Inst) bool {
	if !f.code.Typed || !in.Desc().MovesBitsOnly() || in.NumOperands() != 2 {
		return false
	}
	t := in.Operand(0).Type()
	return in.Operand(1).Symbol() != 0 && t.IsVector() && !t.IsFloat()
}

func (f *Function) readOperands(in *mc.Inst) {
	desc, trait := in.Desc(), &f.machine.Traits[in.Opcode()]
	descs := in.Set().Operands(in.Opcode())
	for i := range in.NumOperands() {
		operand, d := in.Operand(i), &descs[i]
		if operand.Kind() == mc.Memory {
			f.readAddress(in, i)
		} else if operand.Kind() != mc.Register {
			continue
		}
		if d.Role&mc.Read == 0 || onlyFillsUpperLanes(in, i) {
			continue
		}
		use := input{scale: 1, want: d.Type, operand: int8(i)}
		if f.code.Typed || d.Type.Kind() == mc.KindNone || desc.Operation == mc.OpGather || desc.Operation == mc.OpScatter {
			use.want = f.declaredType(in, i)
		}
		if trait.Selects(i) {
			if use.role = asCondition; !isScattered(in) {
				use.want = cmp.Or(use.want, trait.Indices)
			}
		} else if desc.Operation == mc.OpGather && d.Tie == 0 {
			use.role, use.want = asCondition, 0 // what the result held before says nothing of what is loaded
		} else if i == int(desc.Predicate) {
			use.role = asCondition
		} else if desc.Operation == mc.OpControl {
			if use.role = asAddress; in.Desc().Is(mc.Branch) && !in.Desc().Is(mc.IndirectBranch) {
				use.role = asData // the branch tests it
			} else {
				use.want = mc.I64
			}
		}
		if operand.Kind() == mc.Register {
			f.use(f.register(operand), use)
		} else if slot, ok := f.access(in, i, false); ok {
			f.use(slot, use)
		}
	}
}

// onlyFillsUpperLanes reports whether an operand is the first of two inputs of a scalar operation on one number.
func onlyFillsUpperLanes(in *mc.Inst, operand int) bool {
	desc := in.Desc()
	return (desc.Operation == mc.OpConvert || desc.Operation == mc.OpSqrt) && !desc.Type.IsVector() &&
		operand == int(desc.NumDefs) && operand > 0 && operand+1 < in.NumOperands() && in.Operand(operand+1).Kind() != mc.Immediate
}

func (f *Function) readAddress(in *mc.Inst, i int) {
	operand := in.Operand(i)
	use := input{scale: 1, want: mc.I64, role: asAddress, operand: int8(i)}
	if desc := in.Desc(); desc.Operation == mc.OpAddress {
		use.role, use.want = asData, desc.Type
	}
	if operand.Reg() != 0 {
		f.use(f.register(operand), use)
	}
	if index := operand.Index(); index != 0 && f.machine.Traits[in.Opcode()].Writeback == routine.NoWriteback {
		if isScattered(in) {
			use.want = cmp.Or(f.machine.Traits[in.Opcode()].Indices, use.want)
		}
		use.scale = max(1, int32(operand.Scale()))
		f.use(f.unit(index), use)
	}
}

func (f *Function) readImplicit(in *mc.Inst) {
	s, desc := &f.scanner, in.Desc()
	for _, reg := range in.ImplicitUses() {
		use := input{scale: 1, want: desc.Type, operand: implicit}
		if reg == f.machine.Flags || f.machine.Traits[in.Opcode()].ImplicitSelector {
			use.role, use.want = asCondition, 0
		} else if reg == f.machine.StackPointer || isBase(in, reg) {
			continue
		}
		f.use(f.unit(reg), use)
	}
	if bytes := in.Set().Implicit(in.Opcode()).Loaded; bytes > 0 {
		pops := f.movesStack(in)
		if f.accesses = append(f.accesses, Access{Bytes: bytes, Operand: implicit, Stack: pops}); pops {
			f.use(f.slot(s.frame.sp), input{scale: 1, operand: implicit})
			s.frame.sp += int64(bytes)
		}
	}
	if desc.Is(mc.Call) {
		// What is set just before a call, and for nothing else, is an argument.
		for _, reg := range f.machine.Arguments {
			if at := &s.places[f.unit(reg)]; at.block == s.block && !f.is(at.value, wasRead) {
				f.nodes[at.value].flags |= escapes
			}
		}
	}
}

func isBase(in *mc.Inst, reg mc.Reg) bool {
	for i := range in.NumOperands() {
		if operand := in.Operand(i); operand.Kind() == mc.Memory && operand.Reg() == reg {
			return true
		}
	}
	return false
}

func (f *Function) movesStack(in *mc.Inst) bool {
	sp := f.machine.StackPointer
	return sp != 0 && in.Set().Implicit(in.Opcode()).DefUnits.Has(in.Set().Reg(sp).Unit)
}

func (f *Function) writeResults(in *mc.Inst, n *node) {
	s, descs := &f.scanner, in.Set().Operands(in.Opcode())
	for i := range in.NumOperands() {
		switch operand := in.Operand(i); {
		case descs[i].Role&mc.Write == 0, i+1 == int(in.Desc().NumDefs) && f.machine.Traits[in.Opcode()].Writeback != routine.NoWriteback:
		case operand.Kind() == mc.Register:
			f.followFrame(in, operand.Reg(), n)
			f.define(f.register(operand), s.inst)
		case operand.Kind() == mc.Memory:
			if slot, ok := f.access(in, i, true); ok {
				// A frame record is the frame pointer and the return address, stored as a pair.
				s.frame.saved = s.frame.saved || i >= 2 && in.Operand(i-2).Reg() == f.machine.FramePointer
				f.define(slot, s.inst)
			} else {
				n.flags |= escapes
			}
		}
	}
	for _, reg := range in.ImplicitDefs() {
		if reg != f.machine.StackPointer {
			f.define(f.unit(reg), s.inst)
		}
	}
	calls := in.Desc().Is(mc.Call)
	if bytes := in.Set().Implicit(in.Opcode()).Stored; bytes > 0 {
		pushes := f.movesStack(in)
		if f.accesses = append(f.accesses, Access{Bytes: bytes, Operand: implicit, Store: true, Stack: pushes}); pushes && !calls {
			s.frame.sp -= int64(bytes)
			s.frame.saved = in.NumOperands() == 1 && in.Operand(0).Reg() == f.machine.FramePointer
			f.define(f.slot(s.frame.sp), s.inst)
		}
	}
	if calls {
		// Correct code reads no other register that the callee has changed.
		for _, reg := range f.machine.Results {
			f.define(f.unit(reg), f.newValue(s.block))
		}
	}
}

// followFrame notes what an instruction that writes reg does to the stack and frame pointers.
func (f *Function) followFrame(in *mc.Inst, reg mc.Reg, n *node) {
	frame, sp := &f.scanner.frame, f.machine.StackPointer
	fromStack := n.flags&linear != 0 && n.inputs.end == n.inputs.start+1 && in.NumOperands() > 1 && in.Operand(1).Reg() == sp ||
		n.flags&linear != 0 && in.NumOperands() == 1 && !f.movesStack(in) && slices.Contains(in.ImplicitUses(), sp)
	switch {
	case reg == sp && fromStack:
		frame.sp, frame.saved = frame.sp+n.constant, false
	case reg == sp:
		// The stack is now at an unknown distance, so its slots get offsets that no others have.
		frame.sp, frame.saved = int64(f.scanner.inst+1)<<32, false
	case f.unit(reg) == f.unit(f.machine.FramePointer):
		frame.fp, frame.framed = frame.sp+n.constant, fromStack && frame.saved
	}
}

// access records a use of a memory operand, and returns its stack slot if it has one.
func (f *Function) access(in *mc.Inst, i int, store bool) (slot location, onStack bool) {
	operand, frame := in.Operand(i), &f.scanner.frame
	switch base := operand.Reg(); {
	case base == 0 || operand.Index() != 0:
	case base == f.machine.StackPointer && f.machine.Traits[in.Opcode()].Writeback == routine.AfterAccess:
		slot, onStack = f.slot(frame.sp), true
	case base == f.machine.StackPointer:
		slot, onStack = f.slot(frame.sp+operand.Imm()), true
	case base == f.machine.FramePointer && frame.framed:
		slot, onStack = f.slot(frame.fp+operand.Imm()), true
	case base == f.machine.FramePointer && operand.Imm() < 0 && f.inheritsFrame():
		const inherited = math.MinInt64 / 2 // far from the other slots
		slot, onStack = f.slot(inherited+operand.Imm()), true
	}
	f.accesses = append(f.accesses, Access{Bytes: in.OperandDesc(i).Bytes, Operand: int8(i), Store: store, Stack: onStack})
	return slot, onStack
}

// inheritsFrame reports whether the code never sets the frame pointer, as in a fragment that lacks its prologue.
func (f *Function) inheritsFrame() bool {
	s := &f.scanner
	if !s.knowsInheritance {
		s.knowsInheritance, s.inherits = true, true
		for i := 0; i < len(f.code.Insts) && s.inherits; i++ {
			in := &f.code.Insts[i]
			s.inherits = in.Desc().NumDefs == 0 || f.unit(in.Operand(0).Reg()) != f.unit(f.machine.FramePointer) || f.movesStack(&in.Inst)
		}
	}
	return s.inherits
}

func (f *Function) unit(reg mc.Reg) location { return location(f.machine.Set.Reg(reg).Unit) }

// register returns the location of an operand's register or base. A numbered one is kept as a slot that no frame has.
func (f *Function) register(operand *mc.Operand) location {
	if number, ok := operand.Number(); ok {
		return f.slot(math.MinInt64 + int64(operand.Reg())<<32 + int64(number))
	}
	return f.unit(operand.Reg())
}

func (f *Function) slot(offset int64) location {
	s := &f.scanner
	slot, ok := s.slots[offset]
	if !ok {
		slot, s.places = location(len(s.places)), append(s.places, place{})
		s.slots[offset] = slot
	}
	return slot
}

func (f *Function) use(at location, use input) {
	s := &f.scanner
	if p := &s.places[at]; p.block == s.block {
		use.value = p.value
		f.nodes[p.value].flags |= wasRead
	} else {
		f.linker.add(&p.uses, s.block, int32(len(f.inputs)))
	}
	f.inputs = append(f.inputs, use)
}

func (f *Function) define(at location, v Value) {
	s := &f.scanner
	p := &s.places[at]
	if p.block != s.block {
		s.defined = append(s.defined, at)
	}
	p.block, p.value = s.block, v
}
