package legalize

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// expandMemory rewrites an intrinsic that reads or writes memory, and reports whether call was one.
func (l *aggregates) expandMemory(call *ir.Instruction) bool {
	switch call.Intrinsic() {
	case ir.IntrinsicLoadRelative:
		base := call.Arg(0)
		offset := l.B.Load(ir.I32, l.B.GEP(ir.I8, base, call.Arg(1)))
		l.Replace(call, l.B.GEP(ir.I8, base, l.SExt(offset, ir.I64)))
	case ir.IntrinsicMemcpy, ir.IntrinsicMemcpyInline, ir.IntrinsicMemmove,
		ir.IntrinsicMemset, ir.IntrinsicMemsetInline, ir.IntrinsicMemsetPattern:
		l.transfer(call)
		l.Erase(call)
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd, ir.IntrinsicPrefetch:
		l.Erase(call)
	default:
		return false
	}
	return true
}

// transfer emits a loop that copies or fills memory, in the widest elements that its length allows.
func (l *aggregates) transfer(call *ir.Instruction) {
	id, target, source, count := call.Intrinsic(), call.Arg(0), call.Arg(1), l.ZExt(call.Arg(2), ir.I64)
	copies := id == ir.IntrinsicMemcpy || id == ir.IntrinsicMemcpyInline || id == ir.IntrinsicMemmove
	element, align := source.Type(), 1
	if id != ir.IntrinsicMemsetPattern {
		if size, known := count.IntValue(); known {
			align = analysis.AlignAt(min(argumentAlign(call, 0), rewrite.WordBits/8), size)
			if copies {
				align = min(align, argumentAlign(call, 1))
			}
			count = l.Constant(count, size/int64(align))
		}
		if element = chunkOf(int64(align)); !copies {
			source = l.Mul(l.ZExt(source, element), l.B.Int(element, 0x0101010101010101))
		}
	}
	var flags ir.Flags
	if !call.Arg(3).IsZero() {
		flags = ir.FlagVolatile
	}
	l.countedLoop(count, func(i *ir.Value) {
		if id == ir.IntrinsicMemmove {
			backwards := l.Compare(ir.IntUGT, l.B.PtrToInt(target, ir.I64), l.B.PtrToInt(source, ir.I64))
			i = l.Choose(backwards, l.Add(count, l.Not(i)), i)
		}
		v := source
		if copies {
			v = l.B.AlignedLoad(element, l.B.GEP(element, source, i), align)
			v.AsInstruction().SetFlags(flags)
		}
		l.B.AlignedStore(v, l.B.GEP(element, target, i), align).SetFlags(flags)
	})
}

func argumentAlign(call *ir.Instruction, i int) int {
	attr, _ := call.ParamAttr(i, ir.AttrAlign)
	return max(int(attr.Int), 1)
}

// countedLoop emits body for each i64 index below count.
func (l *aggregates) countedLoop(count *ir.Value, body func(index *ir.Value)) {
	empty := l.CompareWith(ir.IntEQ, count, 0)
	before, loop := l.OpenLoop()
	index := l.B.Phi(ir.I64)
	body(&index.Value)
	next := l.Add(&index.Value, l.Constant(count, 1))
	index.AddIncoming(ir.Zero(ir.I64), before)
	index.AddIncoming(next, loop)
	l.CloseLoop(l.Compare(ir.IntEQ, next, count))
	before.Last().Erase()
	l.B.SetInsertAtEnd(before)
	l.B.CondBr(empty, l.Current.Block(), loop)
	l.B.SetInsertBefore(l.Current)
}
