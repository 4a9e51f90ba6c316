//go:build (((linux && (amd64 || arm64)) || (darwin && arm64)) && !nopurego) || (windows && amd64)

package jit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/jit"
)

func Example() {
	source := ir.NewModule("square")
	body := source.AddFunction("square", ir.FunctionType(ir.Double, ir.Double)).NewBody()
	b := ir.NewBuilder(body.AddBlock("entry"))
	b.Ret(b.FMul(body.Arg(0), body.Arg(0)))

	m, err := jit.Compile(context.Background(), source, jit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	square, err := jit.Func1[float64, float64](m, "square")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(square(1.5))
	// Output: 2.25 <nil>
}

func Example_callback() {
	source := []byte(`
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @compare(ptr, ptr)

define void @sort(ptr %numbers, i64 %count) {
  call void @qsort(ptr %numbers, i64 %count, i64 4, ptr @compare)
  ret void
}`)
	descending := func(a, b *int32) int32 { return *b - *a }
	m, err := jit.CompileSource(context.Background(), "sort.ll", source, jit.Options{Callbacks: map[string]any{"compare": descending}})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	sort, err := jit.Func2[[]int32, int, jit.Void](m, "sort")
	if err != nil {
		log.Fatal(err)
	}
	numbers := []int32{2, 3, 1}
	if _, err := sort(numbers, len(numbers)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(numbers)
	// Output: [3 2 1]
}

// This is the program with which the README opens.
func Example_loop() {
	m := ir.NewModule("demo")
	f := m.AddFunction("sum", ir.FunctionType(ir.I64, ir.Ptr, ir.I64)).NewBody()
	b := ir.NewBuilder(f.AddBlock("entry"))
	total, zero := b.Local(ir.I64), ir.ConstInt(ir.I64, 0)
	b.Store(zero, total)
	b.For(zero, f.Arg(1), func(i *ir.Value, _ ir.LoopTargets) {
		element := b.Load(ir.I64, b.GEP(ir.I64, f.Arg(0), i))
		b.Store(b.Add(b.Load(ir.I64, total), element), total)
	})
	b.Ret(b.Load(ir.I64, total))

	code, err := jit.Compile(context.Background(), m, jit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer code.Close()
	sum, err := jit.Func1[[]int64, int64](code, "sum")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum([]int64{1, 2, 3}))
	// Output: 6 <nil>
}
