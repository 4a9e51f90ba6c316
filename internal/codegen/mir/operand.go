package mir

import (
	"iter"
	"math/bits"

	"github.com/lathe-ir/lathe/mc"
)

type (
	// Unit is a machine register, at whatever width.
	Unit = mc.Unit
	// UnitSet is a set of units.
	UnitSet = mc.UnitSet
)

// Units returns the set of the given units.
func Units(units ...Unit) (set UnitSet) {
	for _, unit := range units {
		set |= 1 << unit
	}
	return set
}

// Each yields the units of s in increasing order.
func Each(s UnitSet) iter.Seq[Unit] {
	return func(yield func(Unit) bool) {
		for ; s != 0 && yield(Unit(bits.TrailingZeros64(uint64(s)))); s &= s - 1 {
		}
	}
}

// OperandKind says what an operand's Value means.
type OperandKind uint8

const (
	// KindNone is an absent base or index.
	KindNone OperandKind = iota
	// KindUse and KindDef read and write the virtual register Value.
	KindUse
	KindDef
	// KindReserved is the mc.Reg Value, which is never allocated: the stack pointer, for one.
	KindReserved
	// KindImm is the number Value, and KindWideImm the number Pools.WideImms[Value].
	KindImm
	KindWideImm
	// KindRef is the address Pools.Refs[Value], as a displacement or an immediate.
	KindRef
	// KindSlot is the frame slot Value, as a base or in a pseudo-instruction.
	KindSlot
	// KindPC is the program counter, as a base.
	KindPC
	// KindEdge is the edge Value, as a branch's target.
	KindEdge
	// KindClobbers destroys the units in Pools.Clobbers[Value], after the instruction's uses and
	// before its definitions.
	KindClobbers
)

// OperandFlags constrain or describe an operand.
type OperandFlags uint8

const (
	// Fixed says that the register must be in Unit.
	Fixed OperandFlags = 1 << iota
	// Tied says that this definition shares its unit with the use at operand index Aux.
	Tied
	// Early is LLVM's earlyclobber. It says that this definition is written before the uses are read, and so shares a
	// unit with none of them but the one that it is tied to.
	Early
	// Narrowed says that the register must be in the class Aux, a subset of its own.
	Narrowed
	// Implicit says that the descriptor does not list the operand among its explicit ones.
	Implicit
	// InAddress marks all three operands of a memory reference: base, index and displacement.
	// The index's Aux is its scale, and the displacement's is its AddressSpace.
	InAddress
	// Undefined marks a use whose value does not matter. Any unit of its class will do, and
	// nothing defines its virtual register.
	Undefined
)

// AddressSpace is the target's own number for the address space of a memory reference. Zero is the usual one.
type AddressSpace uint8

// Operand is an operand of an Inst. It has four fields, the most that Go keeps in registers.
type Operand struct {
	Kind  OperandKind
	Flags OperandFlags
	placement
	Value int32
}

type placement struct {
	// Unit is where a register is: always after allocation, and before it if Fixed.
	Unit Unit
	Aux  uint8
}

// Use reads reg.
func Use(reg VReg) Operand { return Operand{Kind: KindUse, Value: int32(reg)} }

// Def writes reg.
func Def(reg VReg) Operand { return Operand{Kind: KindDef, Value: int32(reg)} }

// Reserved names a register that is never allocated.
func Reserved(reg mc.Reg) Operand { return Operand{Kind: KindReserved, Value: int32(reg)} }

// Imm is a number.
func Imm(value int32) Operand { return Operand{Kind: KindImm, Value: value} }

// Target is a branch's way out.
func Target(edge EdgeID) Operand { return Operand{Kind: KindEdge, Value: int32(edge)} }

// InSlot names a frame slot.
func InSlot(slot SlotID) Operand { return Operand{Kind: KindSlot, Value: int32(slot)} }

// In returns the register operand fixed to unit.
func (o Operand) In(unit Unit) Operand {
	o.Flags |= Fixed
	o.Unit = unit
	return o
}

// Given returns the register operand as it is once the allocator has given it unit.
func (o Operand) Given(unit Unit) Operand {
	o.Unit = unit
	return o
}

// With returns the operand with flags added.
func (o Operand) With(flags OperandFlags) Operand {
	o.Flags |= flags
	return o
}

// TiedTo returns the definition tied to the use at that operand index.
func (o Operand) TiedTo(use int) Operand {
	o.Flags |= Tied
	o.Aux = uint8(use)
	return o
}

// IsReg reports whether the operand is a virtual register.
func (o Operand) IsReg() bool { return o.Kind-KindUse <= KindDef-KindUse }

// VReg returns a register operand's virtual register.
func (o Operand) VReg() VReg { return VReg(o.Value) }

// Address is a memory reference: Base + Index*scale + Disp.
type Address struct{ Base, Index, Disp Operand }

// At returns the address at a fixed offset from base.
func At(base Operand, offset int32) Address { return Address{Base: base, Disp: Imm(offset)} }

// AppendTo appends the address's three operands.
func (a Address) AppendTo(operands []Operand) []Operand {
	return append(operands, a.Base.With(InAddress), a.Index.With(InAddress), a.Disp.With(InAddress))
}

// CopyTo makes the address the first three of operands.
func (a *Address) CopyTo(operands []Operand) {
	to := (*[3]Operand)(operands)
	to[0], to[1], to[2] = a.Base.With(InAddress), a.Index.With(InAddress), a.Disp.With(InAddress)
}

// StartOf returns the address of a slot.
func StartOf(slot SlotID) Address { return At(InSlot(slot), 0) }

// UnitIn returns the unit of an allocated or reserved register.
func (o *Operand) UnitIn(set *mc.Set) Unit {
	if o.Kind == KindReserved {
		return set.Reg(mc.Reg(o.Value)).Unit
	}
	return o.Unit
}

// Touched returns the units in an instruction's register operands, once they are allocated.
func Touched(set *mc.Set, operands []Operand) (units UnitSet) {
	for i := range operands {
		if operand := &operands[i]; operand.IsReg() || operand.Kind == KindReserved {
			units |= 1 << operand.UnitIn(set)
		}
	}
	return units
}

// WrittenBy returns the units that an instruction with those operands defines or clobbers, once they are allocated.
func (f *Func) WrittenBy(operands []Operand) (units UnitSet) {
	for i := range operands {
		if operand := &operands[i]; operand.Kind == KindDef {
			units |= 1 << (operand.Unit % mc.MaxUnits)
		} else if operand.Kind == KindClobbers {
			units |= f.Clobbers[operand.Value]
		}
	}
	return units
}
