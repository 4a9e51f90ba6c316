// Build makes a module with the builder, as a simple front end would, and prints it.
// The program that it makes prints the greatest common divisor of 1071 and 462:
//
//	go run ./examples/build | lathe build -o gcd.o && gcc gcd.o -o gcd && ./gcd
package main

import (
	"cmp"
	"fmt"
	"log"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
)

func main() {
	m, err := buildModule()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
}

func buildModule() (*ir.Module, error) {
	m := ir.NewModule("gcd")
	gcd := m.AddFunction("gcd", ir.FunctionType(ir.I32, ir.I32, ir.I32))
	if err := cmp.Or(defineGCD(gcd), defineMain(m, gcd)); err != nil {
		return nil, err
	}
	if err := m.Verify(); err != nil {
		return nil, err
	}
	// Compiling would do this anyway. Here it shows the phis that a front end need not make.
	transform.PromoteAllocas(gcd.Body())
	return m, nil
}

// defineGCD makes: while (y != 0) { x, y = y, x % y }; return x.
func defineGCD(f *ir.Function) error {
	body := f.NewBody()
	entry, test, step, done := body.AddBlock("entry"), body.AddBlock("test"), body.AddBlock("step"), body.AddBlock("done")

	b := ir.NewBuilder(entry)
	variable := func(name string, initial *ir.Value) *ir.Value {
		slot := b.Alloca(initial.Type())
		slot.SetName(name)
		b.Store(initial, slot)
		return slot
	}
	x, y := variable("x", body.Arg(0)), variable("y", body.Arg(1))
	b.Br(test)

	b.SetInsertAtEnd(test)
	b.CondBr(b.ICmp(ir.IntNE, b.Load(ir.I32, y), ir.Zero(ir.I32)), step, done)

	b.SetInsertAtEnd(step)
	divisor := b.Load(ir.I32, y)
	b.Store(b.URem(b.Load(ir.I32, x), divisor), y)
	b.Store(divisor, x)
	b.Br(test)

	b.SetInsertAtEnd(done)
	b.Ret(b.Load(ir.I32, x))
	return b.Err()
}

func defineMain(m *ir.Module, gcd *ir.Function) error {
	printf := m.AddFunction("printf", ir.VariadicFunctionType(ir.I32, ir.Ptr))
	format := m.AddVariable("format", ir.ConstString("%d\n\x00"))
	format.Linkage, format.Immutable = ir.LinkagePrivate, true

	b := ir.NewBuilder(m.AddFunction("main", ir.FunctionType(ir.I32)).NewBody().AddBlock("entry"))
	b.Call(printf, format.AsValue(), b.Call(gcd, b.Int(ir.I32, 1071), b.Int(ir.I32, 462)))
	b.Ret(ir.Zero(ir.I32))
	return b.Err()
}
