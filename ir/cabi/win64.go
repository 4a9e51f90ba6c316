package cabi

import "github.com/lathe-ir/lathe/ir"

// win64 is Microsoft's convention for x86-64. Every argument takes one slot of eight bytes.
type win64 struct{}

func fitsSlot(l *layout) bool { return l.size <= 8 && l.size&(l.size-1) == 0 }

func (win64) argument(l *layout) passing {
	switch {
	case l == nil || l.kind == vectorKind: // the back end passes a vector's address
		return passing{}
	case !fitsSlot(l):
		return passing{mode: indirect}
	case l.isAggregate():
		return whole(ir.IntType(8 * l.size))
	case l.kind == boolKind:
		return extended(l)
	}
	return passing{}
}

func (w win64) assign(result *layout, params []*layout) (passing, []passing) {
	returned, passed := w.argument(result), make([]passing, len(params))
	if result.value() == ir.I128 {
		returned = whole(ir.VectorType(2, ir.I64))
	} else if returned.mode == indirect {
		returned = structReturn(result)
	}
	for i, l := range params {
		passed[i] = w.argument(l)
	}
	return returned, passed
}

func (win64) vaList() *ir.Type { return ir.Ptr }

func (win64) vaArg(b *ir.Builder, list *ir.Value, l *layout) *ir.Value {
	slot := takeFromStack(b, list, 8, 8)
	if fitsSlot(l) {
		return slot
	}
	return b.Load(ir.Ptr, slot)
}
