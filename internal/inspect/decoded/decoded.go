// Package decoded makes routine.Code out of a loaded binary of any target. It divides the code into functions, and
// recovers their control flow: jump tables, cold parts, and calls that do not return.
package decoded

import (
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// ISA knows the instructions of one target. Many goroutines share it.
type ISA interface {
	Machine() *routine.Machine
	// Decode fills in with the instruction at the start of code, and returns how many bytes to pass over even if it
	// fails. The first operand of a direct branch or call is a distance from its end.
	Decode(code []byte, in *mc.Inst) (length int, ok bool)
	// IsPadding reports whether an instruction may lie between functions.
	IsPadding(in *mc.Inst) bool
	// StubSlot returns the address of the pointer through which the linker's stub at an address jumps.
	StubSlot(b *Binary, stub uint64) (uint64, bool)
	// References visits the addresses that some code may call or take. It need not be exact.
	References(code []byte, start uint64, visit func(address uint64))

	// Evaluate works out where an indirect jump leads, as far as it can.
	Evaluate(r *Reader, jump int32) Term
	// Bound returns how many entries an instruction may read from its table, and whether the code checks that.
	Bound(r *Reader, load int32) (entries uint64, checked bool)
	// TakesFrameDown reports whether an instruction is part of an epilogue.
	TakesFrameDown(in *mc.Inst) bool

	// Text spells an instruction. The target of a branch is spelled by target, from its distance.
	Text(in *mc.Inst, target func(dst []byte, distance int64) []byte) string
	OperandText(in *mc.Inst, operand int) string
}
