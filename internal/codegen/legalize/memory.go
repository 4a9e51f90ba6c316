package legalize

import "github.com/lathe-ir/lathe/ir"

// expandMemory rewrites an intrinsic that reads or writes memory, and reports whether call was one.
func (l *Legalizer) expandMemory(call *ir.Instruction) bool {
	switch call.Intrinsic() {
	case ir.IntrinsicLoadRelative:
		base := call.Arg(0)
		offset := l.b.Load(ir.I32, l.b.GEP(ir.I8, base, call.Arg(1)))
		l.replace(call, l.b.GEP(ir.I8, base, l.sext(offset, ir.I64)))
	case ir.IntrinsicMemcpy, ir.IntrinsicMemcpyInline, ir.IntrinsicMemmove,
		ir.IntrinsicMemset, ir.IntrinsicMemsetInline, ir.IntrinsicMemsetPattern:
		l.transfer(call)
		l.erase(call)
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd, ir.IntrinsicPrefetch:
		l.erase(call)
	default:
		return false
	}
	return true
}

// transfer emits a loop that copies or fills memory, in the widest elements that its length allows.
func (l *Legalizer) transfer(call *ir.Instruction) {
	id, target, source, count := call.Intrinsic(), call.Arg(0), call.Arg(1), l.zext(call.Arg(2), ir.I64)
	copies := id == ir.IntrinsicMemcpy || id == ir.IntrinsicMemcpyInline || id == ir.IntrinsicMemmove
	element, align := source.Type(), 1
	if id != ir.IntrinsicMemsetPattern {
		if size, known := count.IntValue(); known {
			align = alignAt(min(argumentAlign(call, 0), wordBits/8), size)
			if copies {
				align = min(align, argumentAlign(call, 1))
			}
			count = l.constant(count, size/int64(align))
		}
		if element = chunkOf(int64(align)); !copies {
			source = l.mul(l.zext(source, element), l.b.Int(element, 0x0101010101010101))
		}
	}
	var flags ir.Flags
	if !call.Arg(3).IsZero() {
		flags = ir.FlagVolatile
	}
	l.countedLoop(count, func(i *ir.Value) {
		if id == ir.IntrinsicMemmove {
			backwards := l.compare(ir.IntUGT, l.b.PtrToInt(target, ir.I64), l.b.PtrToInt(source, ir.I64))
			i = l.choose(backwards, l.add(count, l.not(i)), i)
		}
		v := source
		if copies {
			v = l.b.AlignedLoad(element, l.b.GEP(element, source, i), align)
			v.AsInstruction().SetFlags(flags)
		}
		l.b.AlignedStore(v, l.b.GEP(element, target, i), align).SetFlags(flags)
	})
}

func argumentAlign(call *ir.Instruction, i int) int {
	attr, _ := call.ParamAttr(i, ir.AttrAlign)
	return max(int(attr.Int), 1)
}

// countedLoop emits body for each i64 index below count.
func (l *Legalizer) countedLoop(count *ir.Value, body func(index *ir.Value)) {
	empty := l.compareWith(ir.IntEQ, count, 0)
	before, loop := l.openLoop()
	index := l.b.Phi(ir.I64)
	body(&index.Value)
	next := l.add(&index.Value, l.constant(count, 1))
	index.AddIncoming(ir.Zero(ir.I64), before)
	index.AddIncoming(next, loop)
	l.closeLoop(l.compare(ir.IntEQ, next, count))
	before.Last().Erase()
	l.b.SetInsertAtEnd(before)
	l.b.CondBr(empty, l.current.Block(), loop)
	l.b.SetInsertBefore(l.current)
}
