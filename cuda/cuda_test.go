package cuda_test

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/cuda"
)

const source = `
target triple = "nvptx64-nvidia-cuda"
@bias = addrspace(4) externally_initialized constant i32 0
@scratch = external addrspace(3) global [0 x i32]

define ptx_kernel void @scale(ptr %data, i32 %factor) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr i32, ptr %data, i32 %i
  %x = load i32, ptr %p
  %far = getelementptr i32, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @scratch, i64 50000), i32 %i
  store volatile i32 %x, ptr addrspace(3) %far
  %y = load volatile i32, ptr addrspace(3) %far
  %product = mul i32 %y, %factor
  %bias = load i32, ptr addrspace(4) @bias
  %sum = add i32 %product, %bias
  store i32 %sum, ptr %p
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()`

var three = cuda.Shape{Grid: cuda.Dim{X: 1}, Block: cuda.Dim{X: 3}, SharedBytes: 51000}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T) (*cuda.Context, *cuda.Module, *cuda.Kernel) {
	c, err := cuda.Open(0)
	if errors.Is(err, cuda.ErrUnavailable) {
		t.Skip(err)
	}
	c = must(c, err)
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
	})
	var ptx bytes.Buffer
	options := lathe.Options{Target: lathe.Target{CPU: c.Device().Processor()}}
	if err := lathe.CompileSource(t.Context(), &ptx, "scale.ll", []byte(source), options); err != nil {
		t.Fatal(err)
	}
	m := must(c.Load(ptx.Bytes()))
	return c, m, must(m.Kernel("scale"))
}

func TestMissingDeviceIsUnavailable(t *testing.T) {
	if _, err := cuda.Open(1 << 20); !errors.Is(err, cuda.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}

func TestGoroutinesShareAContext(t *testing.T) {
	c, m, kernel := open(t)
	if err := must(cuda.Variable[int32](m, "bias")).CopyFrom([]int32{7}); err != nil {
		t.Fatal(err)
	}
	var all sync.WaitGroup
	for factor := range int32(32) {
		all.Go(func() {
			for range 20 {
				buffer := must(cuda.Upload(c, []int32{5, 1, 2, 3}))
				runtime.Gosched()
				err := kernel.Launch(three, must(buffer.Slice(1, 4)), factor)
				runtime.Gosched()
				got, want := must(buffer.Download()), []int32{5, factor + 7, 2*factor + 7, 3*factor + 7}
				if err = errors.Join(err, buffer.Close()); err != nil || !slices.Equal(got, want) {
					t.Errorf("got %v and %v, want %v", got, err, want)
				}
			}
		})
	}
	all.Wait()
}

func TestTime(t *testing.T) {
	c, _, kernel := open(t)
	buffer := must(cuda.NewBuffer[int32](c, 3))
	if elapsed, err := c.Time(func() error { return kernel.Launch(three, buffer, int32(2)) }); err != nil || elapsed <= 0 {
		t.Errorf("got %v and %v", elapsed, err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	c, m, kernel := open(t)
	buffer, closed := must(cuda.NewBuffer[int32](c, 3)), must(cuda.NewBuffer[int32](c, 0))
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	_, badText := c.Load([]byte(".version 7.0\n.target sm_75\n.address_size 64\n.entry k() { nonsense; }"))
	_, noKernel := m.Kernel("absent")
	_, noVariable := cuda.Variable[int32](m, "absent")
	_, pointers := cuda.NewBuffer[*int](c, 1)
	_, huge := cuda.NewBuffer[byte](c, 1<<50)
	for want, err := range map[string]error{
		"nonsense": badText, "no kernel called": noKernel, "CUDA_ERROR_NOT_FOUND": noVariable,
		"cannot hold *int": pointers, "CUDA_ERROR_OUT_OF_MEMORY": huge,
		"takes 2 arguments":                        kernel.Launch(three, buffer),
		"an integer of 32 bits, and was given int": kernel.Launch(three, buffer, 2),
		"has been closed":                          kernel.Launch(three, closed, int32(2)),
		"out of range":                             kernel.Launch(cuda.Shape{}, buffer, int32(2)),
		"cuLaunchKernel":                           kernel.Launch(cuda.Shape{Grid: cuda.Dim{X: 1}, Block: cuda.Dim{X: 5000}}, buffer, int32(2)),
		"cannot copy":                              buffer.CopyFrom(nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := errors.Join(c.Close(), buffer.CopyFrom(make([]int32, 3))); !errors.Is(err, cuda.ErrClosed) {
		t.Errorf("after Close, got %v", err)
	}
}
