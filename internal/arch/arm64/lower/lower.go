// Package lower selects AArch64 instructions for legalised IR.
//
// Most instructions are covered by the description's patterns, through isel, and package abi lowers calls
// and frames. The Go code here does what a pattern cannot say: addressing modes, the flags, bit fields,
// constants, atomics and shuffles.
package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	target "github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Lowerer selects one function after another, and keeps its memory between them. It drives the selection, and
// has the terminators, calls and intrinsics. Each type below it builds only on the next.
type Lowerer struct {
	scalars
	extensions isel.ExtensionDropper
	switches   switchTests
	// classes holds the classes of virtual register for each set of reserved units.
	classes map[mir.UnitSet][]mir.ClassInfo
	// regions gives, by virtual register, the stretch of code without calls in which it was first seen.
	regions []int32
}

// scalars selects arithmetic, bit fields and atomics.
type scalars struct{ vectors }

// vectors selects vector and floating-point operations.
type vectors struct {
	accesses
	combiner combiner
	// lists counts the lists of vector registers so far.
	lists uint8
}

// accesses selects loads and stores.
type accesses struct {
	operands
	// sharesSignedLoads says that some load has extended its sign for the sake of its users.
	sharesSignedLoads bool
}

// operands makes what an instruction can fold or read: addresses, integer extensions and the flags.
type operands struct {
	constants
	nodes nodes
}

// constants makes numbers and the addresses of globals.
type constants struct{ abi.Lowerer }

// nodes are the operations that lowering asks the patterns for by name.
type nodes struct{ compare, testBits, addFlags, subFlags, floatCompare pattern.Op }

// New returns a Lowerer.
func New() *Lowerer {
	l, set := &Lowerer{classes: map[mir.UnitSet][]mir.ClassInfo{}}, &isa.Set
	l.switches.l = l
	classOf := make([]mir.Class, len(set.Classes))
	for id := range set.Classes {
		if set.Classes[id].Units&machine.VectorUnits != 0 {
			classOf[id] = machine.Vector
		}
	}
	l.Init(isel.Target{
		Set: set, Patterns: &isa.Patterns, Allocatable: set.Class(isa.GPR64).Units | machine.VectorUnits,
		ClassOf: classOf, ClassFor: classFor, Constant: l.constant,
		Watches: func(op mc.Opcode) bool { return widths{}.ExtendsFrom(op) != 0 },
	}, hooks{l}, abi.Machine{
		StackPointer: isa.SP, StackAlign: machine.StackAlign, MaxOffset: maxFoldedOffset, PairsMoves: true,
		Exception: machine.X0, Selector: machine.X1, ExtendsResults: true, ExtendsBooleans: true,
	})
	op := isa.Patterns.Lookup
	l.nodes = nodes{op("a64.cmp"), op("a64.tst"), op("a64.adds"), op("a64.subs"), op("a64.fcmp")}
	l.reserve(0)
	return l
}

func classFor(typ mc.Type) mir.Class {
	if machine.IsInteger(typ) {
		return machine.General
	}
	return machine.Vector
}

// reserve keeps some more units from the allocator.
func (l *Lowerer) reserve(units mir.UnitSet) {
	l.Machine.Classes, l.Machine.FramedClasses = l.classesWithout(units), l.classesWithout(units|1<<machine.FP)
}

func (l *Lowerer) classesWithout(reserved mir.UnitSet) []mir.ClassInfo {
	if classes, ok := l.classes[reserved]; ok {
		return classes
	}
	// The registers that need no saving come first, and of those the ones that carry no arguments.
	var order []mir.Unit
	for _, units := range [...]mir.UnitSet{
		0x4ff00, 0xff, machine.GeneralUnits &^ 0x4ffff, 0xff << machine.V0, 0xffff0000 << machine.V0, machine.HalfSaved,
	} {
		order = slices.AppendSeq(order, mir.Each(units&l.Allocatable&^reserved))
	}
	var classes []mir.ClassInfo
	for _, units := range [...]mir.UnitSet{
		machine.General: machine.GeneralUnits, machine.Vector: machine.VectorUnits,
		machine.LowVector: 0xffff << machine.V0, machine.LowestVector: 0xff << machine.V0,
	} {
		members := slices.DeleteFunc(slices.Clone(order), func(unit mir.Unit) bool { return !units.Has(unit) })
		classes = append(classes, mir.ClassInfo{Order: members, Units: mir.Units(members...)})
	}
	l.classes[reserved] = classes
	return classes
}

// Run fills fn.Code with the machine IR for its body.
func (l *Lowerer) Run(fn *target.Function, layout *ir.DataLayout) (err error) {
	defer isel.Recover(&err)
	l.Begin(fn, layout)
	l.lists, l.combiner.hasVectors, l.sharesSignedLoads = 0, false, false
	for range l.Blocks() {
		l.Terminator()
		for inst := range l.Needed {
			l.instruction(inst)
		}
		if l.BlockIndex() == 0 {
			l.Entry.Emit()
		}
	}
	if l.sharesSignedLoads {
		l.dropSignExtensions()
	}
	l.extensions.Run(&l.Selector, widths{l.Func})
	if frame := &l.Func.Frame; l.onDarwin() { // where x29 must always lead to a frame record
		frame.FramePointer = frame.FramePointer || frame.HasCalls
	}
	reserved := l.reservedUnits()
	l.reserve(reserved)
	l.combiner.losesHalves = l.Func.Frame.HasCalls && reserved&machine.HalfSaved == 0
	l.Func.Classes = l.Machine.Classes
	l.Finish()
	if !fn.Debuggable {
		l.combiner.run(l.Func)
	}
	return nil
}

func (l *constants) has(feature mc.Feature) bool { return l.Features.Has(feature) }

func (l *Lowerer) reservedUnits() (units mir.UnitSet) {
	if l.has(isa.FeatureReserveX18) || l.onDarwin() {
		units |= 1 << 18
	}
	if l.onDarwin() {
		units |= 1 << machine.FP
	}
	if l.has(isa.FeatureReserveX28) {
		units |= 1 << 28
	}
	if l.Func.Frame.HasCalls && l.wideValueMayCrossCall() {
		units |= machine.HalfSaved
	}
	return units
}

// wideValueMayCrossCall reports whether a 128-bit value appears on both sides of a call or of a block's edge.
// A call keeps only the low halves of v8 to v15, so such a function must do without them.
func (l *Lowerer) wideValueMayCrossCall() bool {
	f := l.Func
	isWide := func(info mir.VRegInfo) bool { return info.Class != machine.General && info.Type.Bytes() > 8 }
	if !slices.ContainsFunc(f.VRegs, isWide) {
		return false
	}
	if slices.ContainsFunc(f.Lists, func(reg mir.VReg) bool { return isWide(f.VRegs[l.Resolve(reg)]) }) {
		return true
	}
	l.regions = graph.Cleared(l.regions, len(f.VRegs))
	region := int32(0)
	for _, block := range f.Blocks {
		region++
		// Until Finish, the instructions run backwards, so a call's results come before its arguments.
		for i := block.Insts.Start; i < block.Insts.End; i++ {
			if f.Insts[i].Flags&mir.Call != 0 {
				region++
			}
			for _, o := range f.OperandsOf(&f.Insts[i]) {
				if !o.IsReg() {
					continue
				}
				reg, at := l.Resolve(o.VReg()), region
				if o.Kind == mir.KindDef && f.Insts[i].Flags&mir.Call != 0 {
					at--
				}
				if seen := l.regions[reg]; seen != 0 && seen != at && isWide(f.VRegs[reg]) {
					return true
				}
				l.regions[reg] = at
			}
		}
	}
	return false
}

func (l *Lowerer) instruction(inst *ir.Instruction) {
	switch opcode := inst.Opcode(); opcode {
	case ir.OpLoad:
		l.load(inst)
	case ir.OpStore:
		l.store(inst)
	case ir.OpCall:
		l.Call(inst)
	case ir.OpGetElementPtr:
		l.Result(l.elementPointer(inst))
	case ir.OpLandingPad:
		l.LandingPad(inst)
	case ir.OpFreeze:
		l.Result(l.Reg(inst.Operand(0)))
	case ir.OpSelect:
		l.Result(l.selectValue(inst))
	case ir.OpFAdd, ir.OpFSub:
		if !l.contract(inst) {
			l.byPattern()
		}
	case ir.OpBitCast:
		l.Result(l.moveTo(l.Reg(inst.Operand(0)), isel.TypeOf(inst.Operand(0).Type()), isel.TypeOf(inst.Type())))
	case ir.OpAlloca:
		l.alloca(inst)
	case ir.OpFence:
		l.fence(inst)
	case ir.OpAtomicRMW:
		l.Result(l.atomicUpdate(inst))
	case ir.OpCmpXchg:
		l.compareExchange(inst)
	default:
		if inst.Type().IsVector() || opcode == ir.OpExtractElement {
			l.vector(inst)
		} else if result := l.scalar(inst); result != 0 {
			l.Result(result)
		} else {
			l.byPattern()
		}
	}
}

// scalar returns zero for what it leaves to the patterns.
func (l *Lowerer) scalar(inst *ir.Instruction) mir.VReg {
	typ := isel.TypeOf(inst.Type())
	switch inst.Opcode() {
	case ir.OpAdd, ir.OpSub:
		return l.sum(inst, typ)
	case ir.OpMul:
		return l.product(inst, typ)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		return l.divide(inst, typ)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return l.logic(inst, typ)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return l.shift(inst, typ)
	case ir.OpICmp, ir.OpFCmp:
		return l.setIf(l.compare(inst, true))
	case ir.OpZExt, ir.OpSExt:
		return l.extend(inst.Operand(0), inst.Opcode() == ir.OpSExt, typ, true)
	case ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return l.resize(inst, typ)
	}
	return 0
}

// byPattern selects the Root from the tables, and refuses it if they do not cover it.
func (l *vectors) byPattern() {
	if l.Select() {
		return
	}
	if inst := l.Root; inst.Intrinsic() != ir.NotIntrinsic {
		l.Refuse("%s is not supported with these arguments and this function's target features", inst.Callee().Name())
	}
	l.Refuse("%s of type %s is not supported on AArch64", l.Root.Opcode(), l.Root.Type())
}

// bySize picks the opcode for an integer type from those for 32 and 64 bits.
func bySize(typ mc.Type, op32, op64 mc.Opcode) mc.Opcode {
	if typ == mc.I64 {
		return op64
	}
	return op32
}

// widthOf returns the bits of the register that holds an integer type.
func widthOf(typ mc.Type) int64 { return int64(max(typ.Bits(), 32)) }

func imm(number int64) mir.Operand { return mir.Imm(int32(number)) }
