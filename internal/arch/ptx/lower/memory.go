package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The opcodes by the logarithm of an element's bytes, and then of the lanes.
var (
	loads = [4][3]mc.Opcode{
		{isa.LD_B8, isa.LD_V2_B8, isa.LD_V4_B8}, {isa.LD_B16, isa.LD_V2_B16, isa.LD_V4_B16},
		{isa.LD_B32, isa.LD_V2_B32, isa.LD_V4_B32}, {isa.LD_B64, isa.LD_V2_B64},
	}
	stores = [4][3]mc.Opcode{
		{isa.ST_B8, isa.ST_V2_B8, isa.ST_V4_B8}, {isa.ST_B16, isa.ST_V2_B16, isa.ST_V4_B16},
		{isa.ST_B32, isa.ST_V2_B32, isa.ST_V4_B32}, {isa.ST_B64, isa.ST_V2_B64},
	}
	paramLoads  = [4]mc.Opcode{isa.LD_PARAM_B8, isa.LD_PARAM_B16, isa.LD_PARAM_B32, isa.LD_PARAM_B64}
	paramStores = [4]mc.Opcode{isa.ST_PARAM_B8, isa.ST_PARAM_B16, isa.ST_PARAM_B32, isa.ST_PARAM_B64}
	exchanges   = [4]mc.Opcode{isa.ATOM_CAS_B8, isa.ATOM_CAS_B16, isa.ATOM_CAS_B32, isa.ATOM_CAS_B64}
)

func sizeIndex(typ mc.Type) int { return bits.TrailingZeros(uint(typ.Elem().Bytes())) }
func laneIndex(typ mc.Type) int { return bits.TrailingZeros(uint(typ.Lanes())) }

func (l *Lowerer) spaceOf(pointer *ir.Value) machine.Space {
	space := machine.SpaceOf(pointer)
	if space == machine.Unknown {
		l.refuse("address space %d is not supported", pointer.Type().AddrSpace())
	}
	return space
}

func inSpace(address mir.Address, space machine.Space) mir.Address {
	address.Disp.Aux = uint8(space)
	return address
}

// address returns a register or a variable, plus an offset.
func (l *Lowerer) address(pointer *ir.Value) mir.Address {
	space := l.spaceOf(pointer)
	base, offset := pointer.StripAndAccumulateConstantOffsets(l.layout, true)
	if offset != int64(int32(offset)) {
		base, offset = pointer, 0
	}
	var address mir.Address
	switch inst := base.AsInstruction(); {
	case space != machine.Generic && base.AsVariable() != nil:
		address.Disp = l.global(base.AsGlobal(), offset)
	case space == machine.Local && inst != nil && isStatic(inst):
		address.Disp = l.slot(inst, offset)
	case space == machine.Param && inst != nil && receivesByValue(inst):
		address.Disp = l.symbol(machine.Numbered(machine.ParamPrefix, inst.Operand(0).AsArgument().Index()), offset)
	default:
		address = mir.At(l.Use(base), int32(offset))
	}
	return inSpace(address, space)
}

// receivesByValue reports whether inst is the cast by which shape says where a byval parameter is.
func receivesByValue(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpAddrSpaceCast {
		return false
	}
	arg := inst.Operand(0).AsArgument()
	return arg != nil && arg.Attributes().Has(ir.AttrByVal)
}

func (l *Lowerer) elementPointer(gep *ir.Instruction) {
	sum := l.Reg(gep.Operand(0))
	for index, stride := range analysis.Terms(l.layout, gep) {
		switch {
		case stride == 0:
		case index == nil:
			sum = l.apply(ir.OpAdd, mc.I64, sum, l.number(mc.I64, stride))
		default:
			sum = l.apply(ir.OpAdd, mc.I64, sum, l.scale(index, stride))
		}
	}
	l.Result(sum)
}

// scale returns index*stride in 64 bits, by one widening multiplication if it can.
func (l *Lowerer) scale(index *ir.Value, stride int64) mir.VReg {
	narrow, widen := index, isa.MUL_WIDE_S32
	if cast := index.AsInstruction(); cast != nil && index.Type() == ir.I64 && cast.Opcode() == ir.OpSExt {
		narrow = cast.Operand(0)
	} else if cast != nil && index.Type() == ir.I64 && cast.Opcode() == ir.OpZExt {
		narrow, widen = cast.Operand(0), isa.MUL_WIDE_U32
	}
	if narrow.Type() == ir.I32 && stride > 1 && stride == int64(int32(stride)) {
		return l.Emit(widen, mc.I64, l.Use(narrow), mir.Imm(int32(stride)))
	}
	reg := l.resize(l.Reg(index), l.typeOf(index), mc.I64, ir.OpSExt)
	switch {
	case stride == 1:
		return reg
	case stride&(stride-1) == 0:
		return l.Emit(isa.SHL_B64, mc.I64, mir.Use(reg), mir.Imm(int32(bits.TrailingZeros64(uint64(stride)))))
	}
	return l.apply(ir.OpMul, mc.I64, reg, l.number(mc.I64, stride))
}

func isStatic(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAlloca && inst.Block().Index() == 0 && inst.Operand(0).Kind() == ir.KindInt
}

// maxLocalSize is the most local memory that a thread can have.
const maxLocalSize = 512 << 10

// slot returns the variable of a static alloca, plus an offset.
func (l *Lowerer) slot(alloca *ir.Instruction, offset int64) mir.Operand {
	known := &l.slots[alloca.ID()]
	if known.IsNone() {
		size, ok := alloca.AllocationSize(l.layout)
		if !ok || size > maxLocalSize {
			panic(refusal{alloca.Errorf("this alloca is larger than the %d bytes of local memory that a thread can have", maxLocalSize)})
		}
		*known = table.Some(l.Func.Frame.NewSlot(mir.Slot{Size: max(size, 1), Align: uint32(alloca.Align())}))
	}
	return l.symbol(machine.Numbered(machine.LocalPrefix, int(known.Index())), offset)
}

func (l *Lowerer) alloca(inst *ir.Instruction) {
	if l.spaceOf(inst.AsValue()) != machine.Local {
		l.refuse("an alloca must be in the generic or the local address space")
	}
	if isStatic(inst) {
		l.Emit(isa.SET_B64, mc.I64, l.slot(inst, 0))
		l.Result(l.Float())
		return
	}
	count := l.resize(l.Reg(inst.Operand(0)), l.typeOf(inst.Operand(0)), mc.I64, ir.OpZExt)
	size := l.apply(ir.OpMul, mc.I64, count, l.number(mc.I64, l.layout.AllocSize(inst.SourceType())))
	l.Result(l.Emit(isa.ALLOCA, mc.I64, mir.Use(size), mir.Imm(int32(max(inst.Align(), 8)))))
}

func (l *Lowerer) castSpace(cast *ir.Instruction) {
	reg, from, to := l.Reg(cast.Operand(0)), l.spaceOf(cast.Operand(0)).Writable(), l.spaceOf(cast.AsValue()).Writable()
	if from != to && !receivesByValue(cast) {
		if from == machine.Param && !l.options.Signature.Kernel || to == machine.Param {
			l.refuse("a pointer cannot be cast to or from the address space of parameters")
		}
		if from == machine.Param {
			reg = l.Emit(isa.PARAM_TO_GENERIC, mc.I64, mir.Use(reg))
		} else if from != machine.Generic {
			reg = l.Emit(isa.TO_GENERIC, mc.I64, machine.Access{Space: from}.Operand(), mir.Use(reg))
		}
		if to != machine.Generic {
			reg = l.Emit(isa.FROM_GENERIC, mc.I64, machine.Access{Space: to}.Operand(), mir.Use(reg))
		}
	}
	l.Result(reg)
}

// joinedLoad returns the vector load of which an extractelement reads one lane.
func (l *Lowerer) joinedLoad(lane *ir.Instruction) *ir.Value {
	if load := lane.Operand(0).AsInstruction(); load == nil || load.Opcode() != ir.OpLoad {
		l.refuse("the type %s is not supported in PTX", lane.Operand(0).Type())
	}
	return lane.Operand(0)
}

func (l *Lowerer) load(inst *ir.Instruction) {
	memory := isel.Memory{Address: l.address(inst.Pointer()), Type: l.typeOf(inst.AsValue())}
	typ, how := memory.Type, l.begin(inst)
	if how.Space == machine.Param && memory.Base.Kind == mir.KindNone {
		l.Result(l.EmitAt(paramLoads[sizeIndex(typ)], typ, &memory))
		return
	}
	l.Result(l.EmitAt(loads[sizeIndex(typ)][laneIndex(typ)], typ.Elem(), &memory, how.Operand()))
	if typ.IsVector() {
		for user := range inst.Users() {
			lane, _ := user.Operand(1).IntValue()
			l.Define(user.AsValue(), l.Func.OperandsOf(l.Last())[lane].VReg())
		}
	}
}

func (l *Lowerer) store(inst *ir.Instruction) {
	v := inst.Operand(0)
	memory := isel.Memory{Address: l.address(inst.Pointer()), Type: l.typeOf(v)}
	typ := memory.Type
	var inputs [5]mir.Operand
	if !typ.IsVector() {
		inputs[1] = l.Use(v)
	}
	for lane := typ.Lanes(); typ.IsVector() && lane > 0; lane-- {
		inputs[lane], v = l.Use(v.AsInstruction().Operand(1)), v.AsInstruction().Operand(0)
	}
	inputs[0] = l.begin(inst).Operand()
	l.EmitAt(stores[sizeIndex(typ)][laneIndex(typ)], 0, &memory, inputs[:1+typ.Lanes()]...)
}

// begin returns the qualifiers of an access, and emits the fence that must come before it.
func (l *Lowerer) begin(inst *ir.Instruction) machine.Access {
	how := machine.Access{Space: l.spaceOf(inst.Pointer())}
	isLoad := inst.Opcode() == ir.OpLoad
	if !isLoad || !isel.IsSimple(inst) {
		how.Space = how.Space.Writable()
	}
	if how.Space == machine.Const || how.Space == machine.Param || how.Space == machine.Local {
		if inst.Opcode() == ir.OpAtomicRMW || !isLoad && how.Space != machine.Local {
			l.refuse("%s is not possible in %s memory", inst.Opcode(), isa.Set.RegName(how.Space.Register()))
		}
		return how // no other thread writes there
	}
	ordering := inst.Ordering()
	if inst.Opcode() == ir.OpCmpXchg {
		if failure := inst.FailureOrdering(); failure == ir.Acquire && ordering == ir.Release {
			ordering = ir.AcqRel
		} else {
			ordering = max(ordering, failure)
		}
	}
	if ordering == ir.NotAtomic {
		if inst.IsVolatile() {
			how.Order = machine.Volatile
		}
		return how
	}
	if inst.IsVolatile() && ordering <= ir.Monotonic && (isLoad || inst.Opcode() == ir.OpStore) {
		// Both of these are atomic in the widest scope.
		const firstWithMMIO = 82
		if how.Order = machine.Volatile; how.Space == machine.Global && l.options.Version >= firstWithMMIO {
			how.Order, how.Scope = machine.MemoryMapped, machine.System
		}
		return how
	}
	if how.Scope = l.scopeOf(inst); how.Scope == machine.NoScope {
		how.Scope, ordering = machine.Block, ir.Monotonic
	}
	how.Order = [...]machine.Order{
		ir.Unordered: machine.Relaxed, ir.Monotonic: machine.Relaxed, ir.Acquire: machine.Acquire,
		ir.Release: machine.Release, ir.AcqRel: machine.AcquireRelease, ir.SeqCst: machine.Acquire,
	}[ordering]
	if ordering == ir.SeqCst {
		if l.fence(ordering, how.Scope); inst.Opcode() == ir.OpStore {
			how.Order = machine.Relaxed
		}
	}
	return how
}

// scopeOf returns NoScope for an operation that orders nothing between threads.
func (l *Lowerer) scopeOf(inst *ir.Instruction) machine.Scope {
	switch inst.SyncScope() {
	case "":
		return machine.System
	case "device":
		return machine.Device
	case "block":
		return machine.Block
	case "singlethread":
		return machine.NoScope
	case "cluster":
		if l.Features.Has(isa.FeatureSM90) {
			return machine.Cluster
		}
	}
	l.refuse("the scope %q is not supported on this processor", inst.SyncScope())
	return machine.NoScope
}

func (l *Lowerer) fence(ordering ir.Ordering, scope machine.Scope) {
	how := machine.Access{Order: machine.AcquireRelease, Scope: scope}
	if ordering == ir.SeqCst {
		how.Order = machine.Sequential
	}
	if scope != machine.NoScope {
		l.Emit(isa.FENCE, 0, how.Operand())
	}
}

func (l *Lowerer) atomicUpdate(inst *ir.Instruction) {
	how := l.begin(inst).Operand()
	l.Result(l.Must(l.atomicOp(inst), l.typeOf(inst.AsValue()),
		isel.Immediate(int64(how.Value)), l.At(l.address(inst.Pointer())), isel.Shared(inst.Operand(1))))
}

func (l *Lowerer) compareExchange(inst *ir.Instruction) {
	typ, how := l.typeOf(inst.Operand(1)), l.begin(inst).Operand()
	op, expected, replacement := exchanges[sizeIndex(typ)], l.Use(inst.Operand(1)), l.Use(inst.Operand(2))
	var old mir.VReg
	switch memory := (&isel.Memory{Address: l.address(inst.Pointer()), Type: typ}); {
	case l.spaceOf(inst.Pointer()) == machine.Local: // which has no atom, and no other thread
		old = l.EmitAt(loads[sizeIndex(typ)][0], typ, memory, how)
		same := isel.Register(l.test("icmp.eq", typ, old, expected.VReg()), mc.I1)
		kept := l.Must(l.OpFor(ir.OpSelect), typ, same, isel.Shared(inst.Operand(2)), isel.Register(old, typ))
		l.EmitAt(stores[sizeIndex(typ)][0], 0, memory, how, mir.Use(kept))
	case typ == mc.I8:
		old = l.Emit(op, typ, how, l.Use(inst.Pointer()), expected, replacement)
	default:
		old = l.EmitAt(op, typ, memory, how, expected, replacement)
	}
	l.defineParts(inst.AsValue(), old, l.test("icmp.eq", typ, old, expected.VReg()))
}
