package cabi

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/ir"
)

// A Definition is a function with C's convention whose body is being built.
type Definition struct {
	*Function
	// Builder starts at the end of the entry block.
	Builder *ir.Builder
	// Params are the values of the parameters, each with the IR type of its [Layout].
	Params []*ir.Value
	vaList *ir.Value
}

// Define declares a function as [ABI.Declare] does, and starts its body. End that with [Definition.Return].
func (c *ABI) Define(name string, signature Signature) (*Definition, error) {
	f, err := c.Declare(name, signature)
	if err != nil {
		return nil, err
	} else if !f.Address.AsFunction().IsDeclaration() {
		return nil, fmt.Errorf("@%s is defined twice", ir.QuoteName(name))
	}
	body := f.Address.AsFunction().NewBody()
	d := &Definition{Function: f, Builder: ir.NewBuilder(body.AddBlock("")), Params: make([]*ir.Value, len(f.params))}
	var values []*ir.Value
	for i, arg := range body.Args() {
		if i > 0 || f.returned.mode != indirect {
			values = append(values, arg.AsValue())
		}
	}
	for i := range d.Params {
		d.Params[i], values = f.passed[i].decode(d.Builder, f.params[i], values)
	}
	if signature.Variadic {
		d.vaList = d.Builder.Local(c.vaList())
		d.Builder.Intrinsic(ir.IntrinsicVAStart, d.vaList)
	}
	return d, nil
}

// VAArg takes the next of a variadic function's further arguments, as C's va_arg does.
func (d *Definition) VAArg(t *Type) (*ir.Value, error) {
	if d.vaList == nil {
		return nil, errors.New("the C function is not variadic")
	}
	declared, passed, err := d.abi.promoted(t)
	if err != nil {
		return nil, err
	}
	const slotAlign = 8
	b := d.Builder
	value := passed.load(b, d.abi.vaArg(b, d.vaList, passed), min(passed.align, slotAlign))
	if declared.memory.IsFloat() {
		return b.FPTrunc(value, declared.value()), nil
	}
	return b.Trunc(value, declared.value()), nil
}

// Return returns a value from the function, or nothing if that is nil.
func (d *Definition) Return(value *ir.Value) {
	b := d.Builder
	if d.vaList != nil {
		b.Intrinsic(ir.IntrinsicVAEnd, d.vaList)
	}
	if d.returned.mode == direct {
		b.Ret(value)
		return
	}
	if !hasType(value, d.result) {
		b.InsertValue(ir.Poison(ir.StructType(d.result.value())), value, 0) // for the builder to explain
	}
	if d.returned.mode == indirect {
		d.result.store(b, value, b.Body().Arg(0), d.result.align)
		b.Ret(nil)
		return
	}
	pieces := d.returned.encode(b, d.result, value)
	if value = pieces[0]; len(pieces) > 1 {
		value = b.Struct(pieces...)
	}
	b.Ret(value)
}

// takeFromStack returns the address of a variadic argument in memory, and steps the pointer at cursor past it.
func takeFromStack(b *ir.Builder, cursor *ir.Value, size, align int) *ir.Value {
	const slot = 8
	address := b.Load(ir.Ptr, cursor)
	if align > slot {
		address = b.Intrinsic(ir.IntrinsicPtrMask, b.PtrAdd(address, int64(align-1)), b.Int(ir.I64, int64(-align)))
	}
	b.Store(b.PtrAdd(address, int64(size+slot-1)&-slot), cursor)
	return address
}
