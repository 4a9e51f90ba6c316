package mc

import "github.com/lathe-ir/lathe/internal/support/pooled"

// Opcode names one form of an instruction within its Set.
type Opcode uint16

// FirstTargetOpcode is the lowest opcode of a target's instructions. Those
// below it are left to the code generator's pseudo-instructions, and have empty
// descriptors.
const FirstTargetOpcode Opcode = 16

// Desc describes one form of an instruction. Its spans lead into the tables of
// its Set. Operands are in LLVM's order: the results, then the inputs, tied
// ones included. A memory reference is one operand.
type Desc struct {
	Encoding  uint64         // laid out by the target
	Name      pooled.Span    // its record's name: "ADD32rr"
	Syntax    [2]pooled.Span // see Set.Syntax
	Operands  pooled.Span    // see Set.Operands
	Flags     Flags
	Type      Type    // what it computes on; zero if it only moves bits. A conversion gives its source.
	Implicit  uint16  // see Set.Implicit
	Needs     uint16  // see Set.Needs
	Folds     [2]Fold // see Desc.MemoryForm
	Operation Operation
	NumDefs   uint8 // how many of the operands are results
	Predicate int8  // the operand that guards or masks it, or -1
	// Latency and Interval are the cycles to its result, and to the start of the next like it. They are zero
	// unless an extension gives them.
	Latency, Interval uint8
}

// NumOperands returns the number of explicit operands.
func (d *Desc) NumOperands() int { return d.Operands.Len() }

// Is reports whether the instruction has any of the given flags.
func (d *Desc) Is(f Flags) bool { return d.Flags&f != 0 }

// MovesBitsOnly reports whether the instruction has no data type of its own, so
// that its data has the type of whatever made it or uses it.
func (d *Desc) MovesBitsOnly() bool { return d.Type == 0 }

// Fold names the form of an instruction that has memory in place of one of its
// register operands. A zero Opcode means that there is none.
type Fold struct {
	Opcode  Opcode
	Operand uint8
	Align   uint8 // the alignment in bytes that the memory needs
}

// MemoryForm returns the form that has memory in place of the given register
// operand. The other operands keep their order. When the operand is a result,
// the memory is written, and also takes the place of the input tied to it. The
// memory operand's Bytes may be fewer than the register's.
func (d *Desc) MemoryForm(operand int) (Fold, bool) {
	for _, f := range d.Folds {
		if f.Opcode != 0 && int(f.Operand) == operand {
			return f, true
		}
	}
	return Fold{}, false
}

// Flags are the yes-or-no properties of an instruction.
type Flags uint32

// The properties of an instruction.
const (
	Commutable       Flags = 1 << iota // its first two inputs can be swapped
	Call                               // it calls a function
	Branch                             // it may jump within the function
	IndirectBranch                     // its target is in a register or in memory
	Terminator                         // it ends a block
	Barrier                            // control never reaches the next instruction
	Return                             // it leaves the function
	MayLoad                            // it reads memory
	MayStore                           // it writes memory
	SideEffects                        // it does more than its operands say
	ReadsFlags                         // it reads the condition flags
	WritesFlags                        // it changes the condition flags
	Rematerializable                   // it can be run again in place of a reload
	Convergent                         // threads must reach it together
	Pseudo                             // it has no encoding
	CodeGenOnly                        // it shares its bytes with another form, which decoding gives
	DecodeOnly                         // it shares its text with another form, which assembling gives
	ZeroIdiom                          // with one register as both inputs, its result is a constant
	FalseDependency                    // it waits for the old value of its result
	ZeroMasked                         // the lanes that its predicate turns off become zero
	MoveReg                            // it copies one whole register to another
	OptionalGuard                      // its last operand is a guard, which may be absent
	AnyImmediates                      // an immediate may stand for any input register that holds a number
)

// Operation is the kind of work that an instruction does.
type Operation uint8

// The kinds of work.
const (
	OpOther     Operation = iota // nothing that touches data: fences, system instructions
	OpNop                        // nothing at all; a memory operand is not read
	OpPrefetch                   // a hint about the cache
	OpControl                    // jumps, calls and returns
	OpMove                       // copies, loads, stores, pushes and pops
	OpExtend                     // a move that widens integers
	OpSelect                     // conditional moves and blends
	OpShuffle                    // moves between lanes, inserts and extracts
	OpBroadcast                  // one element or group to all lanes
	OpGather                     // a load for each lane
	OpScatter                    // a store for each lane
	OpAddress                    // address arithmetic that touches no memory
	OpLogic                      // bitwise operations
	OpShift                      // shifts and rotations
	OpCompare                    // comparisons and tests
	OpConvert                    // changes of numeric format
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpSqrt
	OpMinMax
	OpFMA        // a multiplication and an addition in each lane
	OpArithmetic // any other computation
)

// String returns the operation's name in lower case, such as "add".
func (o Operation) String() string {
	names := [...]string{
		"other", "nop", "prefetch", "control", "move", "extend", "select", "shuffle", "broadcast",
		"gather", "scatter", "address", "logic", "shift", "compare", "convert", "add", "sub", "mul",
		"div", "sqrt", "minmax", "fma", "arithmetic",
	}
	if int(o) >= len(names) {
		return "invalid"
	}
	return names[o]
}

// Role says what an instruction does to an operand. For a memory operand it is
// what happens to the memory: the registers of the address are always read.
type Role uint8

// The roles. A memory operand with neither, as in lea, is only an address.
const (
	Read Role = 1 << iota
	Write
	ReadWrite = Read | Write
)

// String returns "read", "write", "read-write" or "address".
func (r Role) String() string {
	return [...]string{"address", "read", "write", "read-write"}[r&ReadWrite]
}

// OperandDesc describes an explicit operand.
type OperandDesc struct {
	Kind         OperandKind
	Role         Role
	Class        ClassID // of a register, or of the vector index of a memory operand
	Tie          int8    // the operand that must have the same register, or -1; set on both
	Type         Type    // zero if the instruction does not care
	Bytes        uint16  // of memory accessed, or of an encoded immediate or branch offset
	Align        uint8   // the alignment in bytes that memory needs, or 0 for any
	Broadcast    uint8   // how many times the memory is repeated across the lanes, or 0
	EarlyClobber bool    // a result that may share no register with an input
	Field        uint8   // where it is encoded; numbered by the target
	Style        uint8   // how it is spelled; numbered by the target
}

// Implicit is what an instruction touches without naming it in an operand.
type Implicit struct {
	Uses, Defs         pooled.Span // see Set.ImplicitUses and Set.ImplicitDefs
	UseUnits, DefUnits UnitSet
	Loaded, Stored     uint16 // bytes of memory, such as a return address
}
