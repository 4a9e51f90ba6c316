package mc

import "github.com/lathe-ir/lathe/internal/support/pooled"

// Reg names a machine register. Zero is no register.
type Reg uint16

// Unit names a piece of register storage. Registers that overlap, such as AL,
// EAX and RAX, have the same unit.
type Unit uint8

// MaxUnits is the number of units that the register allocator can use in one function.
// It keeps a UnitSet to one word.
const MaxUnits = 64

// Allocated returns the unit by which the allocator knows u. A class may have registers
// whose units lie above MaxUnits. They then take turns with others, and each function
// gives a contested unit to one class.
func (u Unit) Allocated() Unit { return u % MaxUnits }

// UnitSet is a set of allocatable units, one bit each.
type UnitSet uint64

// Has reports whether u is in the set.
func (s UnitSet) Has(u Unit) bool { return s>>u&1 != 0 }

// RegDesc describes a register.
type RegDesc struct {
	Name     pooled.Span // its record's name: "EAX"
	AsmName  pooled.Span // its name in assembly, with no sigil: "eax"
	Bits     uint16      // its width
	Encoding uint8       // the number that instructions give it
	Unit     Unit
	Dwarf    int16 // its DWARF number, or -1
}

// ClassID names a register class. Zero is no class.
type ClassID uint8

// Class describes a set of registers that can stand in the same operand.
type Class struct {
	Name    pooled.Span
	Members pooled.Span // every register, allocatable or not
	Order   pooled.Span // the units to allocate, best first
	Types   pooled.Span // see Set.ClassTypes
	Bytes   uint16
	Units   UnitSet       // the units of Order
	ByUnit  [MaxUnits]Reg // the class's register in each unit, or zero
}

// Reg returns the class's register in the allocatable unit u, or zero.
func (c *Class) Reg(u Unit) Reg { return c.ByUnit[u.Allocated()] }

// Reg returns the description of r.
func (s *Set) Reg(r Reg) *RegDesc { return &s.Regs[r] }

// RegName returns r's name in assembly, with no sigil.
func (s *Set) RegName(r Reg) string { return s.String(s.Regs[r].AsmName) }

// LookupReg finds a register by its name in assembly.
func (s *Set) LookupReg(name string) (Reg, bool) {
	for r := 1; r < len(s.Regs); r++ {
		if s.RegName(Reg(r)) == name {
			return Reg(r), true
		}
	}
	return 0, false
}

// Class returns the description of a register class.
func (s *Set) Class(c ClassID) *Class { return &s.Classes[c] }

// ClassName returns the name of the class's record.
func (s *Set) ClassName(c ClassID) string { return s.String(s.Classes[c].Name) }

// Members returns every register of a class, including those never allocated.
func (s *Set) Members(c ClassID) []Reg { return pooled.Slice(s.RegLists, s.Classes[c].Members) }

// AllocationOrder returns the units that the allocator may give to a class, best first.
func (s *Set) AllocationOrder(c ClassID) []Unit { return pooled.Slice(s.UnitLists, s.Classes[c].Order) }

// ClassTypes returns the types that the registers of a class can hold.
func (s *Set) ClassTypes(c ClassID) []Type { return pooled.Slice(s.TypeLists, s.Classes[c].Types) }

// Overlap reports whether two classes have allocatable registers that share storage.
func (s *Set) Overlap(a, b ClassID) bool {
	for _, u := range s.AllocationOrder(a) {
		if other := s.Class(b); other.Units.Has(u) && s.Reg(other.Reg(u)).Unit == s.Reg(s.Class(a).Reg(u)).Unit {
			return true
		}
	}
	return false
}
