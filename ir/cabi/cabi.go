// Package cabi calls and defines functions with C's calling convention, structs and all.
//
// LLVM IR leaves part of that convention to the front end: clang passes a struct of two ints as one i64, and a larger
// one through memory. This package does the same, for x86-64 System V, AArch64 (AAPCS64) and Windows x64, so that a
// front end sees only plain values.
//
//	c, err := cabi.For(m)
//	div, err := c.Declare("div", cabi.Signature{Result: cabi.Struct(cabi.Int32, cabi.Int32), Params: []*cabi.Type{cabi.Int32, cabi.Int32}})
//	quotient := b.ExtractValue(div.Call(b, x, y), 0)
//
// A value of the wrong type is reported as any other misuse of the builder is: by [ir.Builder.Err], and by the verifier.
package cabi

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// An ABI is C's layout of data and its calling convention on a module's target. It is for one goroutine.
type ABI struct {
	module *ir.Module
	convention
	longDouble, long *ir.Type
	bitFields        bitFieldRules
	layouts          map[*Type]*layout
}

// A convention is the part of a calling convention that is the front end's to apply.
type convention interface {
	// assign decides how the result and each argument travel.
	assign(result *layout, params []*layout) (passing, []passing)
	// vaList returns the type of a va_list.
	vaList() *ir.Type
	// vaArg returns the address of the next variadic argument, and steps past it.
	vaArg(b *ir.Builder, list *ir.Value, l *layout) *ir.Value
}

// For returns the ABI of the module's triple, which must be set first unless it is x86-64 Linux.
// For a target that it does not know, the error matches [errors.ErrUnsupported].
func For(m *ir.Module) (*ABI, error) {
	c := &ABI{module: m, long: ir.I64, layouts: map[*Type]*layout{}}
	has := func(part string) bool { return strings.Contains(m.Triple, "-"+part) }
	arch, _, _ := strings.Cut(m.Triple, "-")
	x86, windows := arch == "" || arch == "x86_64" || arch == "amd64", has("windows") || has("mingw")
	switch arm := arch == "aarch64" || arch == "arm64"; {
	case x86 && windows:
		c.convention, c.long, c.longDouble, c.bitFields = win64{}, ir.I32, ir.Double, microsoftBitFields
		if has("gnu") || has("mingw") {
			c.longDouble = ir.X86FP80
		}
	case x86 && !strings.HasSuffix(m.Triple, "x32") && !has("android"):
		c.convention, c.longDouble = systemV{}, ir.X86FP80
	case arm && (has("apple") || has("darwin") || has("macos")):
		c.convention, c.longDouble = apple{}, ir.Double
	case arm && !windows:
		c.convention, c.longDouble, c.bitFields = aapcs64{}, ir.FP128, armBitFields
	default:
		err := m.Errorf(ir.NoPos, "the C calling convention of %q is not supported", m.Triple)
		err.Unsupported = true
		return nil, err
	}
	return c, nil
}

// A Signature is the type of a C function.
type Signature struct {
	// Result is nil for void.
	Result   *Type
	Params   []*Type
	Variadic bool
}

// A Function is a C function that can be called.
type Function struct {
	// Address is the IR function, or the pointer that it is called through.
	Address *ir.Value
	abi     *ABI
	*lowered
}

// Declare returns the module's function of that name, which it declares if need be.
func (c *ABI) Declare(name string, signature Signature) (*Function, error) {
	l, err := c.lower(signature)
	if err != nil {
		return nil, fmt.Errorf("the C function %s: %w", name, err)
	}
	f := c.module.Declare(name, l.signature)
	if f == nil {
		return nil, fmt.Errorf("the module already has @%s, with another type", ir.QuoteName(name))
	}
	f.Attributes = l.attributes.WithFn(f.Attributes.Fn())
	return &Function{f.AsValue(), c, l}, nil
}

// Indirect returns the function that a pointer points to.
func (c *ABI) Indirect(pointer *ir.Value, signature Signature) (*Function, error) {
	l, err := c.lower(signature)
	if err != nil {
		return nil, err
	}
	return &Function{pointer, c, l}, nil
}
