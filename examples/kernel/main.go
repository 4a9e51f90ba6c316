// Kernel runs a loop that was written in C, vectorised by clang and embedded as IR, beside the same loop in Go.
// Building it needs no C compiler.
//
//	go run ./examples/kernel
//	go test -bench . ./examples/kernel
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/lathe-ir/lathe/jit"
)

// The vectors are sized for AVX2, but the processor's name is then taken out. So the JIT compiles for the one
// that it runs on, and splits the vectors if it must.
//
//go:generate sh -c "clang-22 -O2 -march=x86-64-v3 -fno-ident -S -emit-llvm -o - c/distance.c | sed -E 's/ \"(target-cpu|target-features)\"=\"[^\"]*\"//g' > distance.ll"
//go:embed distance.ll
var source []byte

// kernel is the loaded code.
type kernel struct {
	*jit.Module
	function func(a, b []byte, count int) (uint32, error)
}

func load(ctx context.Context) (*kernel, error) {
	module, err := jit.CompileSource(ctx, "distance.ll", source, jit.Options{})
	if err != nil {
		return nil, err
	}
	function, err := jit.Func3[[]byte, []byte, int, uint32](module, "distance")
	if err != nil {
		module.Close()
		return nil, err
	}
	return &kernel{module, function}, nil
}

// distance keeps the native code within both slices, since nothing else checks its bounds.
func (k *kernel) distance(a, b []byte) (uint32, error) { return k.function(a, b, min(len(a), len(b))) }

func distanceInGo(a, b []byte) (sum uint32) {
	for i := range min(len(a), len(b)) {
		difference := int32(a[i]) - int32(b[i])
		sum += uint32(difference * difference)
	}
	return sum
}

func noise(count int) (a, b []byte) {
	data := make([]byte, 2*count)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data[:count], data[count:]
}

func main() {
	k, err := load(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer k.Close()
	a, b := noise(1 << 16)
	native, err := k.distance(a, b)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("C:  %d\nGo: %d\n", native, distanceInGo(a, b))
}
