package lower

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// An update is one instruction with LSE, a call of libgcc with outline-atomics, and otherwise a loop of
// exclusive accesses. The loop is one pseudo-instruction, since a spill inside it would make it fail for ever.

func (l *scalars) fence(inst *ir.Instruction) {
	const innerLoads, inner = 9, 11
	if inst.SyncScope() != "singlethread" {
		l.Emit(isa.DMB, 0, mir.Imm(pick[int32](inst.Ordering() == ir.Acquire, innerLoads, inner)))
	}
}

func (l *accesses) loadAcquire(inst *ir.Instruction, typ mc.Type) mir.VReg {
	op := pick(inst.Ordering() == ir.Acquire && l.has(isa.FeatureRCPC), isa.LDAPRB, isa.LDARB)
	return l.EmitAt(op+mc.Opcode(machine.LogSize(typ)), typ, l.exactly(inst.Pointer(), typ))
}

func accessOf(typ mc.Type, orderings ...ir.Ordering) machine.Access {
	access := machine.Access(machine.LogSize(typ))
	for _, o := range orderings {
		if o > ir.Monotonic && o != ir.Release {
			access |= machine.Acquires
		}
		if o > ir.Monotonic && o != ir.Acquire {
			access |= machine.Releases
		}
	}
	return access
}

// updates gives the LSE instruction for each operation, and libgcc's name for it. Sub and and take a changed operand.
var updates = [...]struct {
	op     mc.Opcode
	helper string
}{
	ir.AtomicXchg: {isa.SWPB, "swp"}, ir.AtomicAdd: {isa.LDADDB, "ldadd"}, ir.AtomicSub: {isa.LDADDB, "ldadd"},
	ir.AtomicAnd: {isa.LDCLRB, "ldclr"}, ir.AtomicOr: {isa.LDSETB, "ldset"}, ir.AtomicXor: {isa.LDEORB, "ldeor"}, ir.AtomicNand: {},
	ir.AtomicMax: {op: isa.LDSMAXB}, ir.AtomicMin: {op: isa.LDSMINB}, ir.AtomicUMax: {op: isa.LDUMAXB}, ir.AtomicUMin: {op: isa.LDUMINB},
}

func selectsAtomic(inst *ir.Instruction) bool {
	return int(inst.AtomicOp()) < len(updates) && machine.IsInteger(isel.TypeOf(inst.Type()))
}

func (l *scalars) atomicUpdate(inst *ir.Instruction) mir.VReg {
	typ, operation, x := isel.TypeOf(inst.Type()), inst.AtomicOp(), inst.Operand(1)
	access, update := accessOf(typ, inst.Ordering()), updates[operation]
	direct, outlined := l.has(isa.FeatureLSE) && update.op != 0, l.has(isa.FeatureOutlineAtomics) && update.helper != ""
	if !direct && !outlined {
		old, operand := l.NewVReg(typ), l.Reg(x)
		if update.op != 0 && update.helper == "" {
			operand = l.extend(x, operation == ir.AtomicMax || operation == ir.AtomicMin, max(typ, mc.I32), false)
		}
		l.EmitRaw(mir.OpTarget, 0, machine.UpdateLoop.Operand(), imm(int64(access)), imm(int64(operation)),
			mir.Def(old).With(mir.Early), l.Use(inst.Pointer()), mir.Use(operand))
		return old
	}
	operand := l.Reg(x)
	if number, isConstant := x.IntValue(); isConstant && (operation == ir.AtomicSub || operation == ir.AtomicAnd) {
		operand = l.integer(pick(operation == ir.AtomicSub, -number, ^number), typ)
	} else if operation == ir.AtomicSub {
		operand = l.Emit(isa.NEGXrr, typ, mir.Use(operand))
	} else if operation == ir.AtomicAnd {
		operand = l.Emit(isa.MVNXrr, typ, mir.Use(operand))
	}
	if direct {
		return l.EmitAt(update.op+access, typ, l.exactly(inst.Pointer(), typ), mir.Use(operand))
	}
	return l.callHelper(helperName(update.helper, typ.Bytes(), access), typ, 1, operand, l.Reg(inst.Pointer()))[0]
}

func helperName(operation string, bytes int, access machine.Access) string {
	return "__aarch64_" + operation + strconv.Itoa(bytes) + [...]string{"_relax", "_rel", "_acq", "_acq_rel"}[access/machine.Releases]
}

// callHelper calls one of libgcc's atomic routines, which are always linked into the same unit as their callers.
func (l *scalars) callHelper(name string, typ mc.Type, count int, args ...mir.VReg) (results [2]mir.VReg) {
	operands := []mir.Operand{l.Func.NewRef(l.Func.NewExternal(name, mc.NoVariant))}
	for i, arg := range args {
		operands = append(operands, abi.PassIn(mir.Unit(i), arg))
	}
	operands = append(operands, l.Library.Clobbers())
	for i := range results[:count] {
		results[i] = l.NewVReg(typ)
		operands = append(operands, mir.Def(results[i]).In(mir.Unit(i)).With(mir.Implicit))
	}
	l.Func.Frame.HasCalls = true
	l.EmitRaw(isa.BL, mir.Call, operands...)
	return results
}

func (l *scalars) compareExchange(inst *ir.Instruction) {
	typ := isel.TypeOf(inst.Operand(1).Type())
	access, wide := accessOf(typ, inst.Ordering(), inst.FailureOrdering()), max(typ, mc.I32)
	expected, replacement := l.extend(inst.Operand(1), false, wide, false), l.Reg(inst.Operand(2))
	var old mir.VReg
	switch {
	case l.has(isa.FeatureLSE):
		old = l.EmitAt(isa.CASB+access, wide, l.exactly(inst.Pointer(), typ), mir.Use(expected), mir.Use(replacement))
	case l.has(isa.FeatureOutlineAtomics):
		old = l.callHelper(helperName("cas", typ.Bytes(), access), wide, 1, expected, replacement, l.Reg(inst.Pointer()))[0]
	default:
		old = l.NewVReg(wide)
		l.EmitRaw(mir.OpTarget, 0, machine.ExchangeLoop.Operand(), imm(int64(access)),
			mir.Def(old).With(mir.Early), l.Use(inst.Pointer()), mir.Use(expected), mir.Use(replacement))
		l.defineWithFlag(old)
		return
	}
	if typ == wide {
		l.Emit(bySize(typ, isa.CMPWrr, isa.CMPXrr), 0, mir.Use(expected), mir.Use(old))
	} else {
		l.Emit(pick(typ == mc.I8, isa.CMPWruxtb, isa.CMPWruxth), 0, mir.Use(expected), mir.Use(old), imm(0))
	}
	l.defineWithFlag(old)
}

func (l *scalars) compareExchangePair(call *ir.Instruction) {
	arg := func(i int) mir.Operand { return l.Use(call.Arg(i)) }
	old := [2]mir.VReg{l.NewVReg(mc.I64), l.NewVReg(mc.I64)}
	switch {
	case l.has(isa.FeatureLSE):
		// Each pair must be an even register and the next.
		operands := []mir.Operand{mir.Def(old[0]).In(0), mir.Def(old[1]).In(1), arg(1).In(0), arg(2).In(1), arg(3).In(2), arg(4).In(3)}
		l.EmitRaw(isa.CASPALX, 0, mir.At(arg(0).In(4), 0).AppendTo(operands)...)
	case l.has(isa.FeatureOutlineAtomics):
		old = l.callHelper(helperName("cas", 16, machine.Acquires|machine.Releases), mc.I64, 2,
			arg(1).VReg(), arg(2).VReg(), arg(3).VReg(), arg(4).VReg(), arg(0).VReg())
	default:
		l.EmitRaw(mir.OpTarget, 0, machine.ExchangePairLoop.Operand(), mir.Def(old[0]).With(mir.Early), mir.Def(old[1]).With(mir.Early),
			arg(0), arg(1), arg(2), arg(3), arg(4))
	}
	l.Emit(isa.CMPXrr, 0, mir.Use(old[0]), arg(1))
	l.Emit(isa.CCMPXrr, 0, mir.Use(old[1]), arg(2), machine.NE.Flags(), machine.EQ.Operand())
	l.DefineParts(old[0], old[1], l.setIf(machine.EQ))
}

// exclusive selects llvm.aarch64.ldxr and its kin, whose pointer says how wide they are.
func (l *scalars) exclusive(call *ir.Instruction, first mc.Opcode) {
	last := call.NumArgs() - 1
	element := call.Attributes().Param(last).Type(ir.AttrElementType)
	if element == nil || !machine.IsInteger(isel.TypeOf(element)) {
		l.Refuse("the pointer of %s needs an elementtype of 8 to 64 bits", call.Callee().Name())
	}
	typ := isel.TypeOf(element)
	op, memory := first+mc.Opcode(machine.LogSize(typ)), l.exactly(call.Arg(last), typ)
	if last == 0 {
		l.Result(l.EmitAt(op, mc.I64, memory))
	} else {
		l.Result(l.EmitAt(op, mc.I32, memory, l.Use(call.Arg(0))))
	}
}

func (l *scalars) exclusivePair(call *ir.Instruction, op mc.Opcode) {
	if memory := l.exactly(call.Arg(call.NumArgs()-1), mc.I128); call.NumArgs() == 1 {
		low := l.EmitAt(op, mc.I64, memory)
		l.DefineParts(low, l.Func.OperandsOf(l.Last())[1].VReg())
	} else {
		l.Result(l.EmitAt(op, mc.I32, memory, l.Use(call.Arg(0)), l.Use(call.Arg(1))))
	}
}
