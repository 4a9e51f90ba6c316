package emit

import (
	"encoding/binary"
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// unwindState is what the call-frame rules so far say. Rules follow the order of the code and not the
// flow of control, so each node starts by bringing them in line with its own state.
type unwindState struct {
	// The canonical frame address is base + depth.
	base  mc.Reg
	depth int64
	saved mir.UnitSet
	// framed is what describeFrame last said, and changed that a rule has come since.
	framed, changed bool
}

// rule is one change of the state, with registers under their DWARF numbers.
type rule struct {
	op    ruleOp
	reg   uint8
	depth uint32
}

// ruleOp is a DWARF call-frame operation.
type ruleOp uint8

const (
	advance1    ruleOp = 0x02
	advance2    ruleOp = 0x03
	advance4    ruleOp = 0x04
	defCFA      ruleOp = 0x0c
	defRegister ruleOp = 0x0d
	defOffset   ruleOp = 0x0e
	// These three hold a number in their low six bits.
	advance ruleOp = 0x40
	offset  ruleOp = 0x80
	restore ruleOp = 0xc0
)

func (e *Emitter) defineCFA(base mc.Reg, depth int64) {
	state, op := &e.unwind, defCFA
	switch {
	case base == state.base && depth == state.depth:
		return
	case base == state.base:
		op = defOffset
	case depth == state.depth:
		op = defRegister
	}
	state.base, state.depth = base, depth
	e.putRule(rule{op, uint8(e.Set.Reg(base).Dwarf), uint32(depth)})
}

// stackAt notes that the stack pointer is at depth, which matters unless another register gives the frame.
func (e *Emitter) stackAt(depth int64) {
	if e.unwind.base == isa.RSP {
		e.defineCFA(isa.RSP, depth)
	}
}

func (e *Emitter) savedAt(unit mir.Unit, depth int64) {
	if !e.unwind.saved.Has(unit) {
		e.unwind.saved |= 1 << unit
		e.putRule(rule{offset, e.dwarfNumber(unit), uint32(depth)})
	}
}

func (e *Emitter) restored(unit mir.Unit) {
	e.unwind.saved &^= 1 << unit
	e.putRule(rule{op: restore, reg: e.dwarfNumber(unit)})
}

func (e *Emitter) dwarfNumber(unit mir.Unit) uint8 {
	class := isa.GR64
	if isVector(unit) {
		class = isa.VR128
	}
	return uint8(e.Set.Reg(e.Set.Class(class).Reg(unit)).Dwarf)
}

// describeFrame makes the rules say that the frame stands, or that it does not.
func (e *Emitter) describeFrame() {
	if e.framed {
		e.describeSaves()
	} else {
		e.defineCFA(isa.RSP, wordSize)
		for unit := range mir.Each(e.unwind.saved) {
			e.restored(unit)
		}
	}
	e.unwind.framed, e.unwind.changed = e.framed, false
}

func (e *Emitter) describeSaves() {
	fr := &e.frame
	if fr.pointer {
		e.defineCFA(isa.RBP, fr.pointerDepth)
		e.savedAt(machine.RBP, fr.pointerDepth)
	} else {
		e.defineCFA(isa.RSP, fr.pushDepth+fr.size)
	}
	if (fr.pushed|fr.vectors)&^e.unwind.saved == 0 {
		return
	}
	for unit, depth := range fr.pushes {
		e.savedAt(unit, depth)
	}
	for unit, depth := range fr.savedVectors {
		e.savedAt(unit, depth)
	}
}

func (r rule) appendBytes(dst []byte) []byte {
	switch r.op {
	case defCFA:
		return binary.AppendUvarint(append(dst, byte(r.op), r.reg), uint64(r.depth))
	case defRegister:
		return append(dst, byte(r.op), r.reg)
	case defOffset:
		return binary.AppendUvarint(append(dst, byte(r.op)), uint64(r.depth))
	case offset:
		return binary.AppendUvarint(append(dst, byte(r.op)|r.reg), uint64(r.depth/wordSize))
	}
	return append(dst, byte(r.op)|r.reg)
}

// appendAdvance appends the operation that moves on by that many bytes of code.
func appendAdvance(dst []byte, bytes uint32) []byte {
	switch {
	case bytes == 0:
		return dst
	case bytes < 1<<6:
		return append(dst, byte(advance)|byte(bytes))
	case bytes < 1<<8:
		return append(dst, byte(advance1), byte(bytes))
	case bytes < 1<<16:
		return binary.LittleEndian.AppendUint16(append(dst, byte(advance2)), uint16(bytes))
	}
	return binary.LittleEndian.AppendUint32(append(dst, byte(advance4)), bytes)
}

func (r rule) appendText(dst []byte) []byte {
	reg, depth := int64(r.reg), int64(r.depth)
	switch r.op {
	case defCFA:
		dst = strconv.AppendInt(append(dst, "\t.cfi_def_cfa "...), reg, 10)
		dst = strconv.AppendInt(append(dst, ", "...), depth, 10)
	case defRegister:
		dst = strconv.AppendInt(append(dst, "\t.cfi_def_cfa_register "...), reg, 10)
	case defOffset:
		dst = strconv.AppendInt(append(dst, "\t.cfi_def_cfa_offset "...), depth, 10)
	case offset:
		dst = strconv.AppendInt(append(dst, "\t.cfi_offset "...), reg, 10)
		dst = strconv.AppendInt(append(dst, ", "...), -depth, 10)
	default:
		dst = strconv.AppendInt(append(dst, "\t.cfi_restore "...), reg, 10)
	}
	return append(dst, '\n')
}
