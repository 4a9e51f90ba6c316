package cabi

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Call calls the function, and returns its result. Each argument has the IR type of its [Layout].
func (f *Function) Call(b *ir.Builder, args ...*ir.Value) *ir.Value {
	return f.call(b, f.Address, args)
}

// An Argument is one of the further arguments of a variadic function.
type Argument struct {
	Type  *Type
	Value *ir.Value
}

// CallVariadic is [Function.Call] with further arguments. As in C, a float is passed as a double, and a narrow integer as an int.
func (f *Function) CallVariadic(b *ir.Builder, fixed []*ir.Value, extra ...Argument) (*ir.Value, error) {
	if !f.source.Variadic && len(extra) > 0 {
		return nil, errors.New("the C function is not variadic")
	}
	args := slices.Clip(fixed)
	layouts := make([]*layout, len(extra))
	for i, arg := range extra {
		declared, passed, err := f.abi.promoted(arg.Type)
		if err != nil {
			return nil, fmt.Errorf("in variadic argument %d: %w", i+1, err)
		} else if arg.Value == nil || arg.Value.Type() != declared.value() {
			return nil, fmt.Errorf("variadic argument %d needs a value of type %s", i+1, declared.value())
		}
		op := ir.OpZExt
		if declared.signed {
			op = ir.OpSExt
		} else if declared.memory.IsFloat() {
			op = ir.OpFPExt
		}
		layouts[i], args = passed, append(args, b.Cast(op, arg.Value, passed.value()))
	}
	l, err := f.abi.lower(f.source, layouts...)
	if err != nil {
		return nil, err
	}
	return l.call(b, f.Address, args), nil
}

// promoted returns the layout of a type, and of the one that a variadic function gets in its place.
func (c *ABI) promoted(t *Type) (declared, passed *layout, err error) {
	if declared, err = c.valueLayout(t); err != nil {
		return nil, nil, err
	}
	if declared.memory == ir.Float {
		t = Double
	} else if declared.memory.IsInt() && declared.size < 4 {
		t = Int32
	}
	passed, err = c.layoutOf(t)
	return declared, passed, err
}

func hasType(v *ir.Value, l *layout) bool { return v != nil && v.Type() == l.value() }

func (l *lowered) call(b *ir.Builder, callee *ir.Value, args []*ir.Value) *ir.Value {
	if !slices.EqualFunc(args, l.params, hasType) {
		// A call with the types that the front end sees is invalid in the same way, so the builder explains the fault in those.
		var params []*ir.Type
		for _, param := range l.params {
			params = append(params, param.value())
		}
		return b.CallIndirect(ir.FunctionType(l.result.value(), params...), callee, args...)
	}
	var values []*ir.Value
	if l.returned.mode == indirect {
		values = append(values, temporary(b, l.result))
	}
	for i, arg := range args {
		values = append(values, l.passed[i].encode(b, l.params[i], arg)...)
	}
	call := b.CallIndirect(l.signature, callee, values...)
	if inst := call.AsInstruction(); inst != nil {
		inst.SetAttributes(l.attributes)
	}
	switch {
	case len(l.returned.pieces) > 1:
		values = []*ir.Value{b.ExtractValue(call, 0), b.ExtractValue(call, 1)}
	case l.returned.mode != indirect:
		values = []*ir.Value{call}
	}
	result, _ := l.returned.decode(b, l.result, values)
	return result
}
