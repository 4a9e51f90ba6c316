// Package unwind describes how a function's frame changes, as a list of events, and writes that as DWARF
// call-frame information or as the assembler's .cfi directives.
//
// The events say nothing of any file format. Each object format turns them into its own tables.
package unwind

import (
	"slices"
	"strconv"
)

// Register is a register's DWARF number.
type Register uint16

// Op says what an Event does. The canonical frame address (CFA) is the stack pointer just before the call that
// entered the function.
type Op uint8

// The operations.
const (
	DefineCFA         Op = iota // the CFA is Register + Value
	SetCFARegister              // the CFA counts from Register, with the same offset
	SetCFAOffset                // the CFA counts from the same register, with the offset Value
	Save                        // the caller's Register is stored at CFA + Value
	Restore                     // Register is as it was at the entry
	IsAddress                   // the caller's Register is CFA + Value
	InRegister                  // the caller's Register is in the register Value
	Undefined                   // the caller's Register is lost
	SameValue                   // Register has not been changed
	RememberState               // push all the rules
	RestoreState                // pop them
	SignReturnAddress           // the return address gains or loses its pointer authentication code
	Escape                      // Value is one byte of a DWARF call-frame instruction
	EndPrologue                 // nothing changes, but formats that describe only the prologue stop here
)

// Event is one change in how to find the caller's frame and registers.
type Event struct {
	// At is the offset in the function's code from which the change holds.
	At       uint32
	Value    int32
	Register Register
	Op       Op
}

// Convention is what all of a target's frames start from.
type Convention struct {
	// DataFactor divides the offset of every saved register.
	DataFactor    int32
	ReturnAddress Register
	// Initial describes the frame just after a call. It starts with a DefineCFA.
	Initial []Event
}

// Prologue returns the events before EndPrologue, or none if there is no such event.
func Prologue(events []Event) []Event {
	return events[:max(0, slices.IndexFunc(events, func(e Event) bool { return e.Op == EndPrologue }))]
}

// directive is how assembly spells an operation, and which of an Event's operands it takes.
type directive struct {
	name            string
	register, value bool
}

var directives = [...]directive{
	DefineCFA: {"def_cfa", true, true}, SetCFARegister: {"def_cfa_register", true, false}, SetCFAOffset: {"def_cfa_offset", false, true},
	Save: {"offset", true, true}, Restore: {"restore", true, false}, IsAddress: {"val_offset", true, true},
	InRegister: {"register", true, true}, Undefined: {"undefined", true, false}, SameValue: {"same_value", true, false},
	RememberState: {name: "remember_state"}, RestoreState: {name: "restore_state"},
	SignReturnAddress: {name: "negate_ra_state"}, Escape: {"escape", false, true},
}

// OpNamed returns the operation of the directive .cfi_name.
func OpNamed(name string) (Op, bool) {
	for op := range directives {
		if directives[op].name == name {
			return Op(op), true
		}
	}
	return 0, false
}

// Operands reports which of an Event's Register and Value the operation takes.
func (op Op) Operands() (register, value bool) { return directives[op].register, directives[op].value }

// AppendText appends the event as a line of assembly.
func (e Event) AppendText(dst []byte) []byte {
	if e.Op == EndPrologue {
		return dst
	}
	d, separator := &directives[e.Op], " "
	dst = append(append(dst, "\t.cfi_"...), d.name...)
	if d.register {
		dst, separator = strconv.AppendInt(append(dst, separator...), int64(e.Register), 10), ", "
	}
	if d.value {
		dst = strconv.AppendInt(append(dst, separator...), int64(e.Value), 10)
	}
	return append(dst, '\n')
}
