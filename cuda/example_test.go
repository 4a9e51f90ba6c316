package cuda_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/cuda"
)

// This compiles a kernel in which each thread doubles one number, and runs it if there is a GPU.
func Example() {
	const source = `
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @twice(ptr %numbers) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr float, ptr %numbers, i32 %i
  %x = load float, ptr %p
  %y = fadd float %x, %x
  store float %y, ptr %p
  ret void
}`
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	var ptx bytes.Buffer
	check(lathe.CompileSource(context.Background(), &ptx, "twice.ll", []byte(source), lathe.Options{}))
	fmt.Println(bytes.Contains(ptx.Bytes(), []byte(".entry twice")))

	gpu, err := cuda.Open(0)
	if errors.Is(err, cuda.ErrUnavailable) {
		return
	}
	check(err)
	defer gpu.Close()
	module, err := gpu.Load(ptx.Bytes())
	check(err)
	kernel, err := module.Kernel("twice")
	check(err)
	numbers, err := cuda.Upload(gpu, []float32{1, 2, 3})
	check(err)
	check(kernel.Launch(cuda.Shape{Grid: cuda.Dim{X: 1}, Block: cuda.Dim{X: numbers.Len()}}, numbers))
	doubled, err := numbers.Download()
	check(err)
	log.Print(doubled) // [2 4 6]
	// Output: true
}
