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

func (l *Lowerer) widestMove() int64 {
	if l.NoImplicitFloat {
		return WordSize
	}
	return l.target.WidestMove()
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
func (l *Lowerer) copyBytes(to, from mir.Address, size int64) {
	if size > maxCopyStores*l.widestMove() {
		if from.Disp.Aux != 0 {
			l.Refuse("a byval argument of %d bytes cannot be copied from another address space", size)
		}
		l.CallLibrary("memcpy", l.target.Pointer(to), l.target.Pointer(from), l.target.Number(size, mc.I64))
	} else {
		l.CopyInline(to, from, size, false)
	}
}

// CopyInline copies between two places that do not overlap, with loads and stores.
func (l *Lowerer) CopyInline(to, from mir.Address, size int64, volatile bool) {
	together := 1
	if l.Machine.PairsMoves {
		together = 2
	}
	l.copyInGroups(to, from, size, volatile, together)
}

// copyInGroups does the loads of each group of moves before its stores.
func (l *Lowerer) copyInGroups(to, from mir.Address, size int64, volatile bool, together int) {
	type load struct {
		offset int64
		typ    mc.Type
		reg    mir.VReg
	}
	group := make([]load, 0, maxCopyStores)
	for offset, typ := range moves(size, l.widestMove(), volatile) {
		group = append(group, load{offset, typ, l.target.Load(l.target.Offset(from, offset), typ)})
		if len(group) == together || offset+int64(typ.Bytes()) == size {
			for _, loaded := range group {
				l.target.Store(l.target.Offset(to, loaded.offset), loaded.typ, isel.Register(loaded.reg, loaded.typ))
			}
			group = group[:0]
		}
	}
}

func isVolatile(memoryIntrinsic *ir.Instruction) bool { return !memoryIntrinsic.Arg(3).IsZero() }

// inlineSize returns the length of a memory intrinsic that should not be a call.
func (l *Lowerer) inlineSize(call *ir.Instruction, limit int64) (int64, bool) {
	size, isConstant := call.Arg(2).UintValue()
	id := call.Intrinsic()
	// The C library takes only ordinary pointers.
	otherSpace := call.Arg(0).Type().AddrSpace() != 0 || call.Arg(1).Type().IsPointer() && call.Arg(1).Type().AddrSpace() != 0
	if id == ir.IntrinsicMemcpyInline || id == ir.IntrinsicMemsetInline || otherSpace {
		if id != ir.IntrinsicMemmove {
			limit = maxInlineBytes
		}
		if !isConstant || size > uint64(limit) {
			l.Refuse("%s cannot be a library call here, so its length must be a constant of at most %d", call.Callee().Name(), limit)
		}
	}
	return int64(size), isConstant && size <= uint64(limit)
}

func (l *Lowerer) callMemoryFunction(name string, call *ir.Instruction) {
	length := l.toWord(l.target.Passed(call.Arg(2)), call.Arg(2).Type())
	l.CallLibrary(name, l.target.Passed(call.Arg(0)), l.target.Passed(call.Arg(1)), length)
}

func (l *Lowerer) memcpy(call *ir.Instruction) {
	if size, ok := l.inlineSize(call, maxCopyStores*l.widestMove()); ok {
		l.CopyInline(l.target.Address(call.Arg(0)), l.target.Address(call.Arg(1)), size, isVolatile(call))
	} else {
		l.callMemoryFunction("memcpy", call)
	}
}

func (l *Lowerer) memmove(call *ir.Instruction) {
	size, ok := l.inlineSize(call, maxCopyStores*l.widestMove())
	if !ok {
		l.callMemoryFunction("memmove", call)
		return
	}
	l.copyInGroups(l.target.Address(call.Arg(0)), l.target.Address(call.Arg(1)), size, isVolatile(call), math.MaxInt)
}

func (l *Lowerer) memset(call *ir.Instruction) {
	size, ok := l.inlineSize(call, maxFillStores*l.widestMove())
	if !ok {
		l.callMemoryFunction("memset", call)
		return
	}
	fill, isConstant := call.Arg(1).UintValue()
	to, widest := l.target.Address(call.Arg(0)), l.widestMove()
	if !isConstant && size < 4*WordSize || isConstant && fill == 0 && l.Machine.PairsMoves && size <= 4*WordSize {
		widest = WordSize // a word is quicker to make, and a pair of them is one store
	}
	// The first vector is the widest, and its register serves for the others.
	var word, packed mir.VReg
	for offset, typ := range moves(size, widest, isVolatile(call)) {
		switch at := l.target.Offset(to, offset); {
		case typ.IsVector():
			if packed == 0 {
				packed = l.target.RepeatByte(call.Arg(1), typ)
			}
			l.target.Store(at, typ, isel.Register(packed, typ))
		case isConstant:
			l.target.StoreNumber(at, typ, int64(fill*EveryByte))
		default:
			if word == 0 {
				word = l.target.RepeatByte(call.Arg(1), mc.I64)
			}
			l.target.Store(at, typ, isel.Register(word, typ))
		}
	}
}
