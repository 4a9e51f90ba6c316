// Package stackmap implements llvm.experimental.stackmap, which tells a runtime where some values are at a place in the code.
//
// A Recorder needs a body before it is legalised. It stores each value in a stack slot of its own, and leaves inline
// assembly in the call's place: nops, then a use of each slot. Once the function has been emitted, the slots' addresses and
// the nops' place make a record. So the register allocator and the targets know nothing of stack maps.
package stackmap

import (
	"fmt"
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

const intrinsicName = "llvm.experimental.stackmap"

// Used reports whether a module may have stack maps.
func Used(m *ir.Module) bool { return m.Function(intrinsicName) != nil }

// Backend is what a machine.Backend adds in order to support stack maps.
type Backend interface {
	// NopSize returns the bytes in a nop.
	NopSize() int
	// FrameShape describes the frame of the last function.
	FrameShape() FrameShape
}

// FrameShape says how a frame is reached while it stands.
type FrameShape struct {
	// Register is the DWARF number of the frame pointer, or else the stack pointer. It is Depth below the canonical frame address.
	Register uint8
	Depth    int64
	// Size is how far the function lowers the stack pointer, or VariableSize.
	Size int64
}

// VariableSize is the size of a frame that is realigned or has dynamic allocas.
const VariableSize = -1

// A Function is the records of one function.
type Function struct {
	index     int32
	start     uint32
	frameSize int64
	records   []record
}

type record struct {
	id        uint64
	place     uint32
	locations []location
}

type location struct {
	kind     locationKind
	size     uint16
	register uint8
	// number is a constant or an offset. Until the function has been emitted, the latter is the ID of an alloca.
	number int64
}

// The kinds have the numbers of the format.
type locationKind uint8

const (
	direct        locationKind = 2 // the value is register + offset
	indirect      locationKind = 3 // the value is in memory there
	constant      locationKind = 4
	largeConstant locationKind = 5 // the value is in the table of constants
)

// A Recorder handles one function after another.
type Recorder struct {
	// byOrigin holds the records of the function in hand, by the origin that their statements' marks will have.
	byOrigin map[int32]record
}

// Begin replaces the stack maps of a body, and reports whether it had any. A nop takes nopSize bytes.
func (r *Recorder) Begin(body *ir.Body, nopSize int) (bool, error) {
	r.byOrigin = nil
	for inst := range body.Instructions() {
		if inst.Intrinsic() != ir.IntrinsicOther || inst.Callee().Name() != intrinsicName {
			continue
		}
		if err := r.replace(inst, nopSize); err != nil {
			return false, err
		}
	}
	return r.byOrigin != nil, nil
}

func (r *Recorder) replace(call *ir.Instruction, nopSize int) error {
	const maxShadow, fixedArguments = 1 << 12, 2
	if call.Opcode() != ir.OpCall || call.FunctionType() != ir.VariadicFunctionType(ir.Void, ir.I64, ir.I32) {
		return call.Errorf("%s must be called, with the type void (i64, i32, ...)", intrinsicName)
	}
	id, hasID := call.Arg(0).UintValue()
	shadow, hasShadow := call.Arg(1).UintValue()
	if !hasID || !hasShadow || shadow > maxShadow || call.NumArgs()-fixedArguments > math.MaxUint16 {
		return call.Errorf("a stack map needs a constant ID, a constant shadow of at most %d bytes, and at most %d values", maxShadow, math.MaxUint16)
	}
	var b ir.Builder
	b.SetInsertBefore(call)
	// There is always a slot, so that shrink-wrapping keeps the frame set up in this block.
	entry, slots := record{id: id}, []*ir.Value{b.Local(ir.I8)}
	for i := fixedArguments; i < call.NumArgs(); i++ {
		v := call.Arg(i)
		if !v.Type().IsSized() || b.Body().Layout().StoreSize(v.Type()) > math.MaxUint16 {
			return call.Errorf("a stack map cannot hold a value of type %s", v.Type())
		}
		at, slot := locate(&b, v)
		if entry.locations = append(entry.locations, at); slot != nil {
			slots = append(slots, slot)
		}
	}
	asm := ir.NewInlineAsm(ir.FunctionType(ir.Void), strings.Repeat("nop\n", (int(shadow)+nopSize-1)/nopSize), "~{memory}")
	asm.SideEffect, asm.AlignStack = true, true // so that the runtime may patch in a call
	statement := b.CallIndirect(asm.Signature, asm.AsValue()).AsInstruction()
	// The slots are used by statements of their own, as it may take code and a register to address each.
	use := ir.NewInlineAsm(ir.FunctionType(ir.Void, ir.Ptr), "", "*m,~{memory}")
	use.SideEffect = true
	for _, slot := range slots {
		pointee := ir.NewAttributeSet(ir.TypeAttr(ir.AttrElementType, slot.AsInstruction().SourceType()))
		b.CallIndirect(use.Signature, use.AsValue(), slot).AsInstruction().SetAttributes(ir.NewAttributeList(nil, nil, pointee))
	}
	if call.Erase(); r.byOrigin == nil {
		r.byOrigin = map[int32]record{}
	}
	r.byOrigin[int32(statement.ID())+1] = entry
	return b.Err()
}

// locate returns where a value is and, if that is in the frame, the alloca.
func locate(b *ir.Builder, v *ir.Value) (location, *ir.Value) {
	const word = 8
	if x, ok := v.IntValue(); ok || v.Kind() == ir.KindNull {
		return location{kind: constant, size: word, number: x}, nil
	}
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpAlloca && inst.Block() == b.Body().Entry() && inst.Operand(0).IsConstant() {
		return location{kind: direct, size: word, number: int64(v.ID())}, v
	}
	slot := b.Local(v.Type())
	b.Store(v, slot)
	return location{kind: indirect, size: uint16(b.Body().Layout().StoreSize(v.Type())), number: int64(slot.ID())}, slot
}

// End returns the records of the function that has just been emitted.
func (r *Recorder) End(code *object.Function, index int32, shape FrameShape, frame dwarf.Frame) (Function, error) {
	f := Function{index: index, start: code.Marks[0].Place, frameSize: shape.Size}
	for i, mark := range code.Marks[:len(code.Marks)-1] {
		entry, ok := r.byOrigin[mark.Origin]
		if !ok || i > 0 && code.Marks[i-1].Origin == mark.Origin && !mark.StartsBlock {
			continue
		}
		placed := record{id: entry.id, place: mark.Place}
		for _, at := range entry.locations {
			if at.kind != constant {
				address, ok := frame.AddressOf(int(at.number))
				if !ok {
					return f, fmt.Errorf("a value of stack map %d has no slot", entry.id)
				} else if at.register, at.number = address.Register, address.Offset; !address.FromRegister {
					at.register, at.number = shape.Register, address.Offset+shape.Depth
				}
			}
			placed.locations = append(placed.locations, at)
		}
		f.records = append(f.records, placed)
	}
	return f, nil
}
