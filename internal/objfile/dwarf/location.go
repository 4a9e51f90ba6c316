package dwarf

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Address is a place in the frame: an offset from the canonical frame address, or else from a register.
type Address struct {
	Offset int64
	// Register is a DWARF number below 32, if FromRegister.
	Register     uint8
	FromRegister bool
	// Indirect says that the place holds only a pointer to what is meant.
	Indirect bool
}

// piece says where a variable is, or some of its bits. It starts from a global, the frame, or nothing.
type piece struct {
	// size is zero for the whole variable.
	offset, size uint64
	steps        []ir.Field
	global       *ir.Global
	address      Address
	inFrame      bool
}

func newPiece(expression *ir.Metadata) piece {
	p := piece{steps: expression.Fields()}
	if n := len(p.steps) - 3; n >= 0 && p.steps[n].Kind == ir.FieldSymbol && p.steps[n].Int == opFragment {
		p.offset, p.size, p.steps = p.steps[n+1].Int, p.steps[n+2].Int, p.steps[:n]
	}
	return p
}

func (p *piece) isConstant() bool {
	return len(p.steps) == 3 && (p.steps[0].Int == opUnsigned || p.steps[0].Int == opSigned) && p.steps[2].Int == opValue
}

// location adds a variable's location, or nothing if the pieces contradict each other or cannot be expressed.
func (c *encoder) location(pieces []piece) {
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.offset, b.offset) })
	pieces = slices.CompactFunc(pieces, func(a, b piece) bool {
		return a.offset == b.offset && a.size == b.size && a.global == b.global && a.address == b.address && slices.Equal(a.steps, b.steps)
	})
	var done uint64
	for i := range pieces {
		p := &pieces[i]
		if p.offset > done {
			c.block.endPiece(p.offset - done)
		}
		c.block.start(p)
		if p.offset < done || p.size == 0 && len(pieces) > 1 || !c.block.steps(p.steps) {
			c.block.reset()
			return
		}
		if done = p.offset + p.size; p.size != 0 {
			c.block.endPiece(p.size)
		}
	}
	if len(pieces) > 0 {
		c.endBlock(atLocation, formExpression)
	}
}

func (f *fragment) start(p *piece) {
	switch {
	case p.inFrame && p.address.FromRegister:
		f.put(opRegisterBase + p.address.Register)
		f.signed(p.address.Offset)
	case p.inFrame:
		f.put(opFrameBase)
		f.signed(p.address.Offset)
	case p.global == nil:
	case p.global.IsThreadLocal():
		f.put(opConst8)
		f.numberFixup(fixupThreadLocal, uint32(p.global.Index()))
		f.put(opThreadAddress)
	default:
		f.put(opAddress)
		f.numberFixup(fixupGlobal, uint32(p.global.Index()))
	}
	if p.address.Indirect {
		f.put(opDeref)
	}
}

func (f *fragment) endPiece(bits uint64) {
	if bits%8 == 0 {
		f.put(opPiece)
		f.unsigned(bits / 8)
		return
	}
	f.put(opBitPiece)
	f.unsigned(bits)
	f.put(0)
}

// steps appends the operations of a DIExpression, and reports whether DWARF has them all.
func (f *fragment) steps(steps []ir.Field) bool {
	for i := 0; i < len(steps); i++ {
		op, hasArgument := steps[i].Int, i+1 < len(steps)
		f.put(byte(op))
		switch {
		case hasArgument && (op == opUnsigned || op == opPlusUnsigned):
			i++
			f.unsigned(steps[i].Int)
		case hasArgument && op == opSigned:
			i++
			f.signed(int64(steps[i].Int))
		case hasArgument && op == opDerefSize:
			i++
			f.put(byte(steps[i].Int))
		case op == opPick || op == opPlusUnsigned || op == opBranch || op == opSkip:
			return false
		case op != opDeref && op != opValue && op != opObjectAddress && (op < opDup || op > opLastLiteral):
			return false
		}
	}
	return true
}
