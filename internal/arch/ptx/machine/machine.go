// Package machine holds what PTX's passes agree on: address spaces, the qualifiers of an access, and
// how arguments are passed.
package machine

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Space is an address space, by its number in the IR.
type Space uint8

// The address spaces.
const (
	Generic Space = 0
	Global  Space = 1
	Shared  Space = 3
	Const   Space = 4
	Local   Space = 5
	Param   Space = 101
	// ReadOnly is global memory that nothing writes while the kernel runs.
	ReadOnly Space = 200
	// Unknown stands for every space that Lathe does not support.
	Unknown Space = 255
)

// SpaceOf returns the space that a pointer points into.
func SpaceOf(pointer *ir.Value) Space {
	if number := pointer.Type().AddrSpace(); number < int(Unknown) && Space(number).Register() != 0 {
		return Space(number)
	}
	return Unknown
}

// Pointer returns the type of a pointer into the space.
func (s Space) Pointer() *ir.Type { return ir.PointerType(int(s)) }

// Writable returns Global for ReadOnly, and any other space as it is.
func (s Space) Writable() Space {
	if s == ReadOnly {
		return Global
	}
	return s
}

// Register returns the segment register that stands for the space in a memory operand.
func (s Space) Register() mc.Reg {
	switch s {
	case Generic:
		return isa.GENERIC
	case Global, ReadOnly:
		return isa.GLOBAL
	case Shared:
		return isa.SHARED
	case Const:
		return isa.CONST
	case Local:
		return isa.LOCAL
	case Param:
		return isa.PARAM
	}
	return 0
}

// Order is the memory ordering of an access or fence.
type Order uint8

// The orderings.
const (
	Weak Order = iota
	Volatile
	Relaxed
	Acquire
	Release
	AcquireRelease
	Sequential
	MemoryMapped // relaxed, and always performed just as written
)

// Scope is the threads with which an access is atomic.
type Scope uint8

// The scopes.
const (
	NoScope Scope = iota
	Block
	Cluster
	Device
	System
)

// Access is the qualifiers of a memory instruction.
type Access struct {
	Order Order
	Scope Scope
	Space Space
}

// AccessStyle is the style of an immediate operand that holds an Access.
const AccessStyle = 1

// Operand packs the qualifiers into an immediate.
func (a Access) Operand() mir.Operand {
	return mir.Imm(int32(a.Order)<<16 | int32(a.Scope)<<8 | int32(a.Space))
}

// AccessOf unpacks an immediate.
func AccessOf(packed int64) Access {
	return Access{Order(packed >> 16), Scope(packed >> 8), Space(packed)}
}

// AppendTo appends the qualifiers as a mnemonic spells them.
func (a Access) AppendTo(text []byte) []byte {
	text = append(text, [...]string{"", ".volatile", ".relaxed", ".acquire", ".release", ".acq_rel", ".sc", ".mmio.relaxed"}[a.Order]...)
	text = append(text, [...]string{"", ".cta", ".cluster", ".gpu", ".sys"}[a.Scope]...)
	if a.Space != Generic {
		text = append(append(text, '.'), isa.Set.RegName(a.Space.Register())...)
	}
	if a.Space == ReadOnly {
		text = append(text, ".nc"...)
	}
	return text
}

// The classes of virtual register, one for each family of PTX registers.
const (
	Predicates mir.Class = iota
	Bits16
	Bits32
	Bits64
	NumClasses
)

// ClassFor returns the class that holds a type, or each element of a vector.
func ClassFor(t mc.Type) mir.Class {
	switch t.Bits() {
	case 1:
		return Predicates
	case 8, 16:
		return Bits16
	case 32:
		return Bits32
	}
	return Bits64
}

// Family returns the family of registers for a class.
func Family(class mir.Class) mc.Reg { return [...]mc.Reg{isa.P, isa.RS, isa.R, isa.RD}[class] }

// FlushesSubnormals reports whether a function takes subnormal floats as zero.
func FlushesSubnormals(fn *ir.Function) bool {
	mode, stated := fn.Attributes.Fn().Lookup("denormal-fp-math-f32")
	if !stated {
		mode, _ = fn.Attributes.Fn().Lookup("denormal-fp-math")
	}
	return strings.HasPrefix(mode, "preserve-sign")
}
