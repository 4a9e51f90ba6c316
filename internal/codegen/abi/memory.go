package abi

import (
	"iter"
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

const (
	// The most stores that an inline expansion of each library function may have.
	maxCopyStores = 8
	maxFillStores = 16
	// maxInlineBytes bounds llvm.memcpy.inline and llvm.memset.inline, which may not become calls.
	maxInlineBytes = 1 << 20
)

// Multiplying a byte by EveryByte repeats it in every byte of a word.
const EveryByte = 0x0101010101010101

// Copier copies and fills memory, with loads and stores if there are few, and otherwise through the library.
type Copier struct {
	sel     *isel.Selector
	target  Values
	machine *Machine
	fn      *function
	library *Library
}

func (c *Copier) widestMove() int64 {
	if c.fn.NoImplicitFloat {
		return WordSize
	}
	return c.target.WidestMove()
}

// IntegerOfSize returns the integer type of 1, 2, 4 or 8 bytes.
func IntegerOfSize(size int64) mc.Type { return mc.I8 + mc.Type(bits.TrailingZeros64(uint64(size))) }

// moves yields the offsets and types of the fewest moves that cover size bytes. The last may overlap
// the one before, unless the access is volatile.
func moves(size, widest int64, volatile bool) iter.Seq2[int64, mc.Type] {
	return func(yield func(int64, mc.Type) bool) {
		for offset := int64(0); offset < size; {
			rest := size - offset
			width := min(widest, 1<<bits.Len64(uint64(rest-1)))
			if width > size || volatile && width > rest {
				width /= 2
			}
			offset = min(offset, size-width)
			typ := mc.I64.WithLanes(int(width / WordSize))
			if width < WordSize {
				typ = IntegerOfSize(width)
			}
			if !yield(offset, typ) {
				return
			}
			offset += width
		}
	}
}

// copyBytes copies between two places that do not overlap.
func (c *Copier) copyBytes(to, from mir.Address, size int64) {
	if size > maxCopyStores*c.widestMove() {
		if from.Disp.Aux != 0 {
			c.sel.Refuse("a byval argument of %d bytes cannot be copied from another address space", size)
		}
		c.library.Call("memcpy", c.target.Pointer(to), c.target.Pointer(from), c.target.Number(size, mc.I64))
	} else {
		c.Inline(to, from, size, false)
	}
}

// Inline copies between two places that do not overlap, with loads and stores.
func (c *Copier) Inline(to, from mir.Address, size int64, volatile bool) {
	together := 1
	if c.machine.PairsMoves {
		together = 2
	}
	c.copyInGroups(to, from, size, volatile, together)
}

// copyInGroups does the loads of each group of moves before its stores.
func (c *Copier) copyInGroups(to, from mir.Address, size int64, volatile bool, together int) {
	type load struct {
		offset int64
		typ    mc.Type
		reg    mir.VReg
	}
	group := make([]load, 0, maxCopyStores)
	for offset, typ := range moves(size, c.widestMove(), volatile) {
		group = append(group, load{offset, typ, c.target.Load(c.target.Offset(from, offset), typ)})
		if len(group) == together || offset+int64(typ.Bytes()) == size {
			for _, loaded := range group {
				c.target.Store(c.target.Offset(to, loaded.offset), loaded.typ, isel.Register(loaded.reg, loaded.typ))
			}
			group = group[:0]
		}
	}
}

func isVolatile(memoryIntrinsic *ir.Instruction) bool { return !memoryIntrinsic.Arg(3).IsZero() }

// inlineSize returns the length of a memory intrinsic that should not be a call.
func (c *Copier) inlineSize(call *ir.Instruction, limit int64) (int64, bool) {
	size, isConstant := call.Arg(2).UintValue()
	id := call.Intrinsic()
	// The C library takes only ordinary pointers.
	otherSpace := call.Arg(0).Type().AddrSpace() != 0 || call.Arg(1).Type().IsPointer() && call.Arg(1).Type().AddrSpace() != 0
	if id == ir.IntrinsicMemcpyInline || id == ir.IntrinsicMemsetInline || otherSpace {
		if id != ir.IntrinsicMemmove {
			limit = maxInlineBytes
		}
		if !isConstant || size > uint64(limit) {
			c.sel.Refuse("%s cannot be a library call here, so its length must be a constant of at most %d", call.Callee().Name(), limit)
		}
	}
	return int64(size), isConstant && size <= uint64(limit)
}

func (c *Copier) callMemoryFunction(name string, call *ir.Instruction) {
	length := toWord(c.sel, c.target.Passed(call.Arg(2)), call.Arg(2).Type())
	c.library.Call(name, c.target.Passed(call.Arg(0)), c.target.Passed(call.Arg(1)), length)
}

func (c *Copier) memcpy(call *ir.Instruction) {
	if size, ok := c.inlineSize(call, maxCopyStores*c.widestMove()); ok {
		c.Inline(c.target.Address(call.Arg(0)), c.target.Address(call.Arg(1)), size, isVolatile(call))
	} else {
		c.callMemoryFunction("memcpy", call)
	}
}

func (c *Copier) memmove(call *ir.Instruction) {
	size, ok := c.inlineSize(call, maxCopyStores*c.widestMove())
	if !ok {
		c.callMemoryFunction("memmove", call)
		return
	}
	c.copyInGroups(c.target.Address(call.Arg(0)), c.target.Address(call.Arg(1)), size, isVolatile(call), math.MaxInt)
}

func (c *Copier) memset(call *ir.Instruction) {
	size, ok := c.inlineSize(call, maxFillStores*c.widestMove())
	if !ok {
		c.callMemoryFunction("memset", call)
		return
	}
	fill, isConstant := call.Arg(1).UintValue()
	to, widest := c.target.Address(call.Arg(0)), c.widestMove()
	if !isConstant && size < 4*WordSize || isConstant && fill == 0 && c.machine.PairsMoves && size <= 4*WordSize {
		widest = WordSize // a word is quicker to make, and a pair of them is one store
	}
	// The first vector is the widest, and its register serves for the others.
	var word, packed mir.VReg
	for offset, typ := range moves(size, widest, isVolatile(call)) {
		switch at := c.target.Offset(to, offset); {
		case typ.IsVector():
			if packed == 0 {
				packed = c.target.RepeatByte(call.Arg(1), typ)
			}
			c.target.Store(at, typ, isel.Register(packed, typ))
		case isConstant:
			c.target.StoreNumber(at, typ, int64(fill*EveryByte))
		default:
			if word == 0 {
				word = c.target.RepeatByte(call.Arg(1), mc.I64)
			}
			c.target.Store(at, typ, isel.Register(word, typ))
		}
	}
}
