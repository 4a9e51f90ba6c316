// Package lower selects x86-64 instructions for legalised IR.
//
// Most instructions are covered by the description's patterns, through isel. The Go code here does
// what a pattern cannot say: addressing modes, flags, calls, the stack, x87 and shuffles.
package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/evex"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/claim"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	target "github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Lowerer selects one function after another, and keeps its memory between them. It drives the selection, and
// has the terminators, calls and intrinsics. Each type below it builds only on the next.
type Lowerer struct {
	scalars
	folder     evex.Folder
	dealer     evex.Dealer
	extensions isel.ExtensionDropper
	dispatch   switchTests
	forwarder  flagForwarder
}

type (
	// scalars selects arithmetic, casts and selects.
	scalars struct{ vectors }
	// vectors selects vector and mask operations.
	vectors struct{ accesses }
	// accesses selects loads, stores and atomics.
	accesses struct{ conditions }
	// conditions puts the result of a compare or an overflow in the flags.
	conditions struct{ floatStack }
	// floatStack works out x86_fp80 expressions.
	floatStack struct{ operands }
)

// operands makes addresses and constants, and holds what all the others share.
type operands struct {
	abi.Lowerer
	nodes  nodes
	packed packedNodes
	masked maskedNodes
	files  registerFiles
	// extension and claimer are nil for the built-in instructions alone.
	extension *extension.Extension
	claimer   *claim.Claimer

	function functionState
}

// functionState is what the selection of one instruction leaves for others in the same function.
type functionState struct {
	// hasX87 is known once soughtX87 is set.
	soughtX87, hasX87 bool
	indices           [4]computedIndex
	// retestsFlags says that some byte is tested that may have come from the flags just before.
	retestsFlags bool
}

// nodes are the operations that lowering asks the patterns for by name.
type nodes struct {
	compare, isZero, floatCompare, bitTest, floatAnd, floatAndNot, floatOr, floatXor, floatMask pattern.Op
	floatMin, floatMax, rotateLeft, rotateRight, byteSwap                                       pattern.Op
	addFlags, subFlags, mulFlags, lockAdd, lockSub, lockAnd, lockOr, lockXor                    pattern.Op
	exchange, exchangeAdd, compareExchange                                                      pattern.Op
}

// New returns a Lowerer for the built-in instructions and those of x, which may be nil.
func New(x *extension.Extension) *Lowerer {
	l, set, patterns := new(Lowerer), x.Set(), &isa.Patterns
	l.extension = x
	l.files.init(set)
	classFor := l.files.classFor
	if x != nil {
		l.files.extend(x)
		classFor, l.claimer = l.extendedClassFor, claim.New(set, x.Patterns, x.Intrinsics)
	}
	l.dispatch.l = l
	l.Init(isel.Target{
		Set: set, Patterns: patterns, Allocatable: l.files.allocatable,
		ClassOf: l.files.classOf, PartOf: l.files.partOf, GuardPartOf: l.files.guardPartOf, ClassFor: classFor,
		PutAddress: l.putAddress, Watches: func(op mc.Opcode) bool { return extendsFrom(op) != 0 }, Constant: l.constant,
	}, hooks{l: l}, abi.Machine{
		StackPointer: isa.RSP, StackAlign: machine.StackAlign, ReturnAddressSize: wordSize, MaxOffset: maxFoldedOffset,
		Exception: machine.RAX, Selector: machine.RDX, Classes: l.files.free, FramedClasses: l.files.framed,
	})
	l.packed.init(patterns)
	l.masked.init(patterns)
	l.dealer.FileOf = l.files.fileOf
	op := patterns.Lookup
	l.nodes = nodes{
		compare: op("x86.cmp"), isZero: op("x86.iszero"), floatCompare: op("x86.ucomi"), bitTest: op("x86.bt"),
		floatAnd: op("x86.fand"), floatAndNot: op("x86.fandn"), floatOr: op("x86.for"), floatXor: op("x86.fxor"),
		floatMask: op("x86.fmask"), floatMin: op("x86.smin"), floatMax: op("x86.smax"),
		rotateLeft: op("x86.rol"), rotateRight: op("x86.ror"), byteSwap: op("llvm.bswap"),
		addFlags: op("x86.add"), subFlags: op("x86.sub"), mulFlags: op("x86.imul"),
		lockAdd: op("x86.lock.add"), lockSub: op("x86.lock.sub"), lockAnd: op("x86.lock.and"),
		lockOr: op("x86.lock.or"), lockXor: op("x86.lock.xor"),
		exchange: op("x86.xchg"), exchangeAdd: op("x86.xadd"), compareExchange: op("x86.cmpxchg"),
	}
	return l
}

// Run fills fn.Code with the machine IR for fn.Body.
func (l *Lowerer) Run(fn *target.Function, layout *ir.DataLayout) (err error) {
	defer isel.Recover(&err)
	l.Begin(fn, layout)
	if !l.has(isa.FeatureSSE2) {
		l.RefuseFunction("code without SSE2 is not supported")
	}
	l.function = functionState{}
	l.hoistVectors()
	for block := range l.Blocks() {
		l.Terminator()
		for inst := range l.Needed {
			l.instruction(inst)
		}
		if block.First().Opcode() == ir.OpPhi {
			l.storeX87Phis(block)
		}
		if l.BlockIndex() == 0 {
			l.Entry.Emit()
			l.CallProfiler()
		}
	}
	if l.extension != nil {
		l.DropRoundTrips()
	}
	l.extensions.Run(&l.Selector, widths{l})
	l.Finish()
	if l.function.retestsFlags && !fn.Debuggable {
		l.forwarder.run(&fn.Code, l.Set)
	}
	if l.onWindows() {
		l.finishForWindows(&fn.Code, fn.Body.Function().Attributes)
	}
	if l.has(isa.FeatureAVX512) && fn.Legal.HasVectors && !fn.HasAttribute(ir.AttrOptNone) {
		l.folder.Run(&fn.Code, l.Set, fn.Features)
	}
	if l.has(isa.FeatureAVX512) || l.extension != nil {
		l.dealer.Run(&fn.Code, l.Set, fn.Features)
	}
	return nil
}

func (l *operands) has(feature mc.Feature) bool { return l.Features.Has(feature) }

func (l *Lowerer) instruction(inst *ir.Instruction) {
	opcode, typ := inst.Opcode(), inst.Type()
	switch {
	case l.extension != nil && l.custom(inst):
	case opcode == ir.OpLoad:
		l.load(inst)
	case opcode == ir.OpStore:
		l.store(inst)
	case opcode == ir.OpCall:
		l.Call(inst)
	case opcode == ir.OpGetElementPtr:
		l.elementPointer(inst)
	case opcode.IsCast():
		l.cast(inst)
	case opcode == ir.OpLandingPad:
		l.LandingPad(inst)
	case opcode == ir.OpFreeze:
		l.resultOfType(typ, l.Reg(inst.Operand(0)))
	case opcode == ir.OpSelect && !inst.Condition().Type().IsVector():
		l.selectValue(inst)
	case typ.IsVector(), opcode == ir.OpExtractElement:
		l.vector(inst)
	case typ == ir.X86FP80:
		l.x87Result(inst)
	default:
		l.scalar(inst)
	}
}

func (l *Lowerer) scalar(inst *ir.Instruction) {
	if same := unchangedBy(inst); same != nil {
		l.Result(l.Reg(same))
		return
	}
	switch inst.Opcode() {
	case ir.OpAdd:
		l.add(inst)
	case ir.OpOr:
		l.or(inst)
	case ir.OpSub:
		if !l.addCarry(inst.Operand(0), inst.Operand(1), true) {
			l.byPattern()
		}
	case ir.OpShl:
		l.shiftLeft(inst)
	case ir.OpMul:
		l.multiply(inst)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		l.divide(inst)
	case ir.OpICmp, ir.OpFCmp:
		l.Result(l.setIf(l.compare(inst, true)))
	case ir.OpFAdd, ir.OpFSub:
		if !l.contract(inst) {
			l.byPattern()
		}
	case ir.OpFMul:
		l.multiplyFloats(inst)
	case ir.OpFNeg:
		l.negate(inst)
	case ir.OpAlloca:
		l.alloca(inst)
	case ir.OpFence:
		l.fence(inst)
	case ir.OpAtomicRMW:
		l.atomicUpdate(inst)
	case ir.OpCmpXchg:
		l.compareExchange(inst)
	default:
		l.byPattern()
	}
}

// byPattern selects the Root from the tables, and refuses it if they do not cover it.
func (l *accesses) byPattern() {
	if !l.Select() {
		l.unsupported()
	}
}

func (l *floatStack) unsupported() {
	if inst := l.Root; inst.Intrinsic() != ir.NotIntrinsic {
		l.Refuse("%s is not supported with this function's target features", inst.Callee().Name())
	}
	l.Refuse("%s of type %s is not supported on x86-64", l.Root.Opcode(), l.Root.Type())
}

// resultOfType says that reg holds the Root's value, which may be an x87 one.
func (l *scalars) resultOfType(typ *ir.Type, reg mir.VReg) {
	l.Result(reg)
	if typ == ir.X86FP80 {
		l.storeX87Home(l.Root.AsValue(), reg)
	}
}

// loadFrom emits a load of memory.Type.
func (l *operands) loadFrom(address mir.Address, typ mc.Type) mir.VReg {
	if file := l.homeOf(typ); file != nil {
		return l.EmitAt(file.Load, typ, &isel.Memory{Address: address, Type: typ})
	}
	return l.Must(l.OpFor(ir.OpLoad), typ, l.At(address))
}

// storeTo emits a store of a value of that type.
func (l *floatStack) storeTo(address mir.Address, typ mc.Type, value isel.Arg) {
	if file := l.homeOf(typ); file != nil {
		l.EmitAt(file.Store, typ, &isel.Memory{Address: address, Type: typ}, l.OperandFor(&value))
		return
	}
	l.Must(l.OpFor(ir.OpStore), typ, value, l.At(address))
}

// bySize picks the opcode for an integer type from those for 32 and 64 bits.
func bySize(typ mc.Type, op32, op64 mc.Opcode) mc.Opcode {
	if typ == mc.I64 {
		return op64
	}
	return op32
}

// registerFiles gives the classes of virtual register.
type registerFiles struct {
	allocatable                  mc.UnitSet
	classOf, partOf, guardPartOf []mir.Class
	// fileOf gives, for each class, the one that has all the registers of its kind.
	fileOf []mir.Class
	// free has every unit, and framed leaves out the frame pointer.
	free, framed []mir.ClassInfo
}

func (r *registerFiles) init(set *mc.Set) {
	r.add(set, isa.GR64, machine.GeneralUnits, machine.General)
	r.add(set, isa.VR128, machine.VectorUnits, machine.Vector)
	r.add(set, isa.VK64, machine.MaskUnits, machine.Mask)
	r.add(set, isa.GR64, 1<<machine.RSP-1, machine.General)
	r.add(set, isa.GR64, 1<<machine.R8-1, machine.General)
	r.add(set, isa.VR128, machine.VectorUnits, machine.Vector)
	r.allocatable |= machine.UpperVectorUnits
	r.classOf = make([]mir.Class, len(set.Classes))
	for id := range set.Classes {
		if set.Overlap(mc.ClassID(id), isa.VR512) {
			r.classOf[id] = machine.Vector
		} else if set.Overlap(mc.ClassID(id), isa.VK64) {
			r.classOf[id] = machine.Mask
		}
	}
}

// add makes the next class, of those registers of id that are among units.
func (r *registerFiles) add(set *mc.Set, id mc.ClassID, units mc.UnitSet, file mir.Class) {
	r.fileOf = append(r.fileOf, file)
	within := func(units mc.UnitSet) mir.ClassInfo {
		order := slices.DeleteFunc(slices.Clone(set.AllocationOrder(id)), func(unit mc.Unit) bool { return !units.Has(unit) })
		return mir.ClassInfo{Order: order, Units: mir.Units(order...)}
	}
	r.free, r.framed = append(r.free, within(units)), append(r.framed, within(units&^mir.Units(machine.RBP)))
	r.allocatable |= set.Class(id).Units & units
}

func (r *registerFiles) classFor(typ mc.Type) mir.Class {
	if typ.Kind() == mc.KindInt && !typ.IsVector() {
		return machine.General
	} else if isMask(typ) {
		return machine.Mask
	}
	return machine.Vector
}
