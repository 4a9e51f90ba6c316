package rewrite

import "github.com/lathe-ir/lathe/ir"

// An Operation is an opcode, an intrinsic or an internal intrinsic.
type Operation uint16

const (
	firstIntrinsic = Operation(ir.NumOpcodes)
	firstInternal  = firstIntrinsic + Operation(ir.NumIntrinsics)
)

func ByOpcode(op ir.Opcode) Operation       { return Operation(op) }
func ByIntrinsic(id ir.Intrinsic) Operation { return firstIntrinsic + Operation(id) }
func ByInternal(id Internal) Operation      { return firstInternal + Operation(id) }

func OperationOf(inst *ir.Instruction) Operation {
	if inst.Opcode() == ir.OpCall {
		return ByIntrinsic(inst.Intrinsic())
	}
	return ByOpcode(inst.Opcode())
}

func (op Operation) String() string {
	switch {
	case op >= firstInternal:
		return internalNames[op-firstInternal]
	case op >= firstIntrinsic:
		return ir.Intrinsic(op - firstIntrinsic).BaseName()
	}
	return ir.Opcode(op).String()
}
