package cabi

import "github.com/lathe-ir/lathe/ir"

// apple is Apple's variant of aapcs64. Narrow integers are extended, and every variadic argument is on the stack.
type apple struct{ aapcs64 }

func (a apple) assign(result *layout, params []*layout) (passing, []passing) {
	returned, passed := a.aapcs64.assign(result, params)
	if result != nil && !result.isAggregate() {
		returned = extended(result)
	}
	for i, l := range params {
		if passed[i].attributes = nil; !l.isAggregate() { // a homogeneous aggregate keeps its members' alignment
			passed[i] = extended(l)
		}
	}
	return returned, passed
}

func (apple) vaList() *ir.Type { return ir.Ptr }

func (a apple) vaArg(b *ir.Builder, list *ir.Value, l *layout) *ir.Value {
	const pointerSize = 8
	if a.argument(l).mode == indirect {
		return b.Load(ir.Ptr, takeFromStack(b, list, pointerSize, pointerSize))
	}
	return takeFromStack(b, list, l.size, l.align)
}
