package lower

import (
	"bytes"
	"iter"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) load(inst *ir.Instruction) {
	if inst.Type() == ir.X86FP80 {
		l.x87Result(inst)
	} else if result, ok := l.Match(l.OpFor(ir.OpLoad), isel.TypeOf(inst.Type()), isel.Shared(inst.Operand(0))); ok {
		l.Result(result)
	} else {
		l.unsupported()
	}
}

func (l *Lowerer) store(inst *ir.Instruction) {
	value := inst.Operand(0)
	typ := isel.TypeOf(value.Type())
	switch {
	case l.wasJoined(inst) || l.joinStores(inst):
	case typ == mc.F80:
		l.storeValue(l.address(inst.Pointer()), value)
	case inst.Ordering() == ir.SeqCst:
		l.storeInOrder(inst, typ)
	case value.IsUndefOrPoison() && isel.IsSimple(inst):
	case value.Kind() == ir.KindFloat && typ.Bits() <= 64:
		number, _ := isel.ConstantBits(value)
		l.storeNumber(l.address(inst.Pointer()), integerOfSize(int64(typ.Bytes())), number)
	case !l.stream(inst, typ):
		if _, ok := l.Match(l.OpFor(ir.OpStore), typ, isel.Value(value), isel.Shared(inst.Operand(1))); !ok {
			l.unsupported()
		}
	}
}

// stream selects a store that asks to pass the caches by, and reports whether it is one that can.
func (l *Lowerer) stream(store *ir.Instruction, typ mc.Type) bool {
	if !store.HasMetadata("nontemporal") || store.Align() < typ.Bytes() || !isel.IsSimple(store) {
		return false
	}
	_, ok := l.Match(l.packed.stream, typ, isel.Shared(store.Operand(0)), isel.Value(store.Pointer()))
	return ok
}

func integerOfSize(size int64) mc.Type { return mc.I8 + mc.Type(bits.TrailingZeros64(uint64(size))) }

func (l *Lowerer) storeNumber(address mir.Address, typ mc.Type, number int64) {
	if number = number << (64 - typ.Bits()) >> (64 - typ.Bits()); fitsInt32(number) {
		l.storeTo(address, typ, isel.Immediate(number))
	} else {
		l.storeTo(address, typ, isel.Register(l.Hoist(l.integer(number, typ)), typ))
	}
}

const (
	// The most stores that stand in for a call of each library function.
	maxCopyStores = 8
	maxFillStores = 16
	// maxInlineBytes bounds llvm.memcpy.inline and llvm.memset.inline, which may not become calls.
	maxInlineBytes = 1 << 20
)

func (l *Lowerer) widestMove() int64 {
	if l.has(isa.FeatureAVX) {
		return 32
	}
	return 16
}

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
			typ := mc.I64.WithLanes(int(width / wordSize))
			if width < wordSize {
				typ = integerOfSize(width)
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
			l.refuse("a byval argument of %d bytes cannot be copied from a segment", size)
		}
		l.callLibrary("memcpy", l.lea(to, mc.I64), l.lea(from, mc.I64), l.integer(size, mc.I64))
	} else {
		l.copyInline(to, from, size, false)
	}
}

func (l *Lowerer) copyInline(to, from mir.Address, size int64, volatile bool) {
	for offset, typ := range moves(size, l.widestMove(), volatile) {
		l.storeTo(l.offsetBy(to, offset), typ, isel.Register(l.loadFrom(l.offsetBy(from, offset), typ), typ))
	}
}

func isVolatile(memoryIntrinsic *ir.Instruction) bool { return !memoryIntrinsic.Arg(3).IsZero() }

// inlineSize returns the length of a memory intrinsic that should not be a call.
func (l *Lowerer) inlineSize(call *ir.Instruction, limit int64) (int64, bool) {
	size, isConstant := call.Arg(2).UintValue()
	id := call.Intrinsic()
	segmented := call.Arg(0).Type().AddrSpace() != 0 || call.Arg(1).Type().IsPointer() && call.Arg(1).Type().AddrSpace() != 0
	if id == ir.IntrinsicMemcpyInline || id == ir.IntrinsicMemsetInline || segmented {
		if id != ir.IntrinsicMemmove {
			limit = maxInlineBytes
		}
		if !isConstant || size > uint64(limit) {
			l.refuse("%s cannot be a library call here, so its length must be a constant of at most %d", call.Callee().Name(), limit)
		}
	}
	return int64(size), isConstant && size <= uint64(limit)
}

func (l *Lowerer) callMemoryFunction(name string, call *ir.Instruction) {
	length := l.passed(call.Arg(2))
	if typ := isel.TypeOf(call.Arg(2).Type()); typ != mc.I64 {
		length = l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Register(length, typ))
	}
	l.callLibrary(name, l.passed(call.Arg(0)), l.passed(call.Arg(1)), length)
}

func (l *Lowerer) memcpy(call *ir.Instruction) {
	if size, ok := l.inlineSize(call, maxCopyStores*l.widestMove()); ok {
		l.copyInline(l.address(call.Arg(0)), l.address(call.Arg(1)), size, isVolatile(call))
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
	to, from := l.address(call.Arg(0)), l.address(call.Arg(1))
	loaded := make([]mir.VReg, 0, maxCopyStores)
	for offset, typ := range moves(size, l.widestMove(), isVolatile(call)) {
		loaded = append(loaded, l.loadFrom(l.offsetBy(from, offset), typ))
	}
	for offset, typ := range moves(size, l.widestMove(), isVolatile(call)) {
		l.storeTo(l.offsetBy(to, offset), typ, isel.Register(loaded[0], typ))
		loaded = loaded[1:]
	}
}

func (l *Lowerer) memset(call *ir.Instruction) {
	size, ok := l.inlineSize(call, maxFillStores*l.widestMove())
	if !ok {
		l.callMemoryFunction("memset", call)
		return
	}
	const everyByte = 0x0101010101010101
	fill, isConstant := call.Arg(1).UintValue()
	to, widest := l.address(call.Arg(0)), l.widestMove()
	if !isConstant && size < 2*halfBytes {
		widest = wordSize // a word is quicker to make
	}
	// The first vector is the widest, and its register serves for the others.
	var word, packed mir.VReg
	for offset, typ := range moves(size, widest, isVolatile(call)) {
		switch at := l.offsetBy(to, offset); {
		case typ.IsVector():
			if packed == 0 {
				packed = l.repeatedByte(call.Arg(1), typ)
			}
			l.storeTo(at, typ, isel.Register(packed, typ))
		case isConstant:
			l.storeNumber(at, typ, int64(fill*everyByte))
		default:
			if word == 0 {
				word = l.multiplyBy(l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Shared(call.Arg(1))), mc.I64, everyByte)
			}
			l.storeTo(at, typ, isel.Register(word, typ))
		}
	}
}

// repeatedByte returns a vector with x in every byte.
func (l *Lowerer) repeatedByte(x *ir.Value, typ mc.Type) mir.VReg {
	if fill, isConstant := x.UintValue(); isConstant {
		return l.Hoist(l.vectorConstant(bytes.Repeat([]byte{byte(fill)}, typ.Bytes()), typ))
	}
	s := shuffler{l, mc.I8}
	first := s.emit(packedNode{s.packed.movd, mc.I32}, halfBytes, isel.Shared(x))
	return s.register(s.permute(byteMask{size: typ.Bytes()}, first))
}

func (l *Lowerer) prefetch(call *ir.Instruction) {
	locality, _ := call.Arg(2).UintValue()
	op := [...]mc.Opcode{isa.PREFETCHNTA, isa.PREFETCHT2, isa.PREFETCHT1, isa.PREFETCHT0}[locality&3]
	if !call.Arg(1).IsZero() && l.has(isa.FeaturePRFCHW) {
		op = isa.PREFETCHW
	}
	// A hint about instructions has no common form, and may be dropped.
	if !call.Arg(3).IsZero() {
		l.EmitAt(op, 0, l.memory(call.Arg(0), 0))
	}
}
