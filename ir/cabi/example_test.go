package cabi_test

import (
	"fmt"
	"log"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
)

// C's div returns a struct of two ints, which x86-64 Linux packs into one register.
func Example() {
	m := ir.NewModule("example")
	c, err := cabi.For(m)
	if err != nil {
		log.Fatal(err)
	}
	ints := []*cabi.Type{cabi.Int32, cabi.Int32}
	div, err := c.Declare("div", cabi.Signature{Result: cabi.Struct(ints...), Params: ints})
	if err != nil {
		log.Fatal(err)
	}
	remainder, err := c.Define("remainder_of", cabi.Signature{Result: cabi.Int32, Params: ints})
	if err != nil {
		log.Fatal(err)
	}
	pair := div.Call(remainder.Builder, remainder.Params...)
	remainder.Return(remainder.Builder.ExtractValue(pair, 1))

	fmt.Println("the front end sees", pair.Type())
	fmt.Println("div is declared as", m.Function("div").FunctionType())
	// Output:
	// the front end sees { i32, i32 }
	// div is declared as i64 (i32, i32)
}
