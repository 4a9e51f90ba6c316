//go:build linux && (amd64 || arm64)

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
