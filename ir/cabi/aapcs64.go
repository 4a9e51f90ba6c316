package cabi

import (
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// aapcs64 is Arm's convention for AArch64. The back end counts the registers, as it keeps the elements of an IR array together.
type aapcs64 struct{}

// homogeneous returns the one floating-point or vector type that l is made of, and how many of it, if those are at most four.
func homogeneous(l *layout) (base *ir.Type, n int) {
	switch {
	case l.memory.IsVector():
		return ir.VectorType(2, ir.Double), 1 // vectors of one size count as one type
	case l.memory.IsFloat():
		return l.memory, 1
	}
	for i := range l.numMembers() {
		member, _ := l.member(i)
		if member.kind == bitFieldKind && member.count == 0 {
			continue
		}
		own, count := homogeneous(member)
		if l.kind != unionKind {
			count += n
		}
		if own == nil || base != nil && own != base || count > 4 {
			return nil, 0
		}
		base, n = own, max(n, count)
	}
	if base == nil || n*base.Bits() != 8*l.size {
		return nil, 0
	}
	return base, n
}

func (aapcs64) argument(l *layout) passing {
	if l == nil || !l.isAggregate() {
		return passing{}
	}
	switch base, n := homogeneous(l); {
	case base != nil:
		p := whole(ir.ArrayType(n, base))
		p.attributes = []ir.Attribute{ir.IntAttr(ir.AttrAlignStack, uint64(max(l.align, 8)))}
		return p
	case l.size > 16:
		return passing{mode: indirect}
	case l.align == 16:
		return whole(ir.I128) // which starts at an even register
	case l.size > 8:
		return whole(ir.ArrayType(2, ir.I64))
	}
	return whole(ir.I64)
}

func (a aapcs64) assign(result *layout, params []*layout) (passing, []passing) {
	returned, passed := a.argument(result), make([]passing, len(params))
	if returned.attributes = nil; returned.mode == indirect {
		returned = structReturn(result)
	}
	for i, l := range params {
		passed[i] = a.argument(l)
	}
	return returned, passed
}

// vaList has the next argument on the stack, the ends of the areas where the general and vector registers
// are saved, and the offset of the next register from each of those ends.
func (aapcs64) vaList() *ir.Type { return ir.StructType(ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.I32) }

func (a aapcs64) vaArg(b *ir.Builder, list *ir.Value, l *layout) *ir.Value {
	if a.argument(l).mode == indirect {
		return b.Load(ir.Ptr, a.vaArg(b, list, &layout{Type: Pointer, memory: ir.Ptr, size: 8, align: 8}))
	}
	field := func(i int) *ir.Value { return b.StructGEP(a.vaList(), list, i) }
	number := func(x int) *ir.Value { return b.Int(ir.I32, int64(x)) }
	base, n := homogeneous(l)
	bank, size := 1, 16*n
	if base == nil {
		bank, size = 0, round.Up(l.size, 8)
	}
	offset := b.Load(ir.I32, field(3+bank))
	if base == nil && l.align == 16 {
		offset = b.And(b.Add(offset, number(15)), number(-16))
	}
	// Once one argument has not fitted, no later one takes a register. The offset stops at 0 to say so.
	next := b.Add(offset, number(size))
	b.Store(b.Intrinsic(ir.IntrinsicSMin, next, number(0)), field(3+bank))
	return b.Choose(b.ICmp(ir.IntSLE, next, number(0)), func() *ir.Value {
		saved := b.GEP(ir.I8, b.Load(ir.Ptr, field(1+bank)), offset)
		if n <= 1 {
			return saved
		}
		copied := temporary(b, l)
		for i := range int64(n) {
			b.Store(b.Load(base, b.PtrAdd(saved, 16*i)), b.GEP(base, copied, b.Int(ir.I64, i)))
		}
		return copied
	}, func() *ir.Value { return takeFromStack(b, field(0), l.size, l.align) })
}
