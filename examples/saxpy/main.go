// Saxpy builds a GPU kernel with the IR builder, compiles it to PTX and launches it.
// It needs only the NVIDIA driver. With -print it shows the PTX, and needs no GPU.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/cuda"
	"github.com/lathe-ir/lathe/ir"
)

func main() {
	printOnly := flag.Bool("print", false, "print the PTX, and do not run it")
	flag.Parse()
	var ptx bytes.Buffer
	check(lathe.Compile(context.Background(), &ptx, build(), lathe.Options{}))
	if *printOnly {
		must(ptx.WriteTo(os.Stdout))
		return
	}

	gpu := must(cuda.Open(0))
	defer gpu.Close()
	kernel := must(must(gpu.Load(ptx.Bytes())).Kernel("saxpy"))

	const n, threads = 1 << 20, 256
	numbers := make([]float32, n)
	for i := range numbers {
		numbers[i] = float32(i)
	}
	x, y := must(cuda.Upload(gpu, numbers)), must(cuda.Upload(gpu, numbers))
	shape := cuda.Shape{Grid: cuda.Dim{X: n / threads}, Block: cuda.Dim{X: threads}}
	elapsed := must(gpu.Time(func() error { return kernel.Launch(shape, int32(n), float32(2), x, y) }))
	fmt.Println(must(y.Download())[:5], "in", elapsed, "on", gpu.Device().Name)
}

// build returns a module whose kernel does y[i] += a * x[i] for each i below n.
func build() *ir.Module {
	m := ir.NewModule("saxpy")
	m.Triple = "nvptx64-nvidia-cuda"
	kernel := m.AddFunction("saxpy", ir.FunctionType(ir.Void, ir.I32, ir.Float, ir.Ptr, ir.Ptr))
	kernel.CallConv = ir.CallConvPTXKernel
	body := kernel.NewBody()
	n, a, x, y := body.Arg(0), body.Arg(1), body.Arg(2), body.Arg(3)
	entry, inside, done := body.AddBlock("entry"), body.AddBlock("inside"), body.AddBlock("done")

	b := ir.NewBuilder(entry)
	special := func(name string) *ir.Value {
		return b.Call(m.AddFunction("llvm.nvvm.read.ptx.sreg."+name, ir.FunctionType(ir.I32)))
	}
	i := b.Add(b.Mul(special("ctaid.x"), special("ntid.x")), special("tid.x"))
	b.CondBr(b.ICmp(ir.IntSLT, i, n), inside, done)

	b.SetInsertAtEnd(inside)
	target := b.GEP(ir.Float, y, i)
	b.Store(b.FAdd(b.FMul(a, b.Load(ir.Float, b.GEP(ir.Float, x, i))), b.Load(ir.Float, target)), target)
	b.Br(done)

	b.SetInsertAtEnd(done)
	b.Ret(nil)
	check(b.Err())
	return m
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
