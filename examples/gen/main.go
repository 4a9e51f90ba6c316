//go:build amd64 || arm64

// Gen calls functions that were written in C, as ordinary Go assembly. Building it needs only Go: the generated
// files are kept beside it, and import nothing.
//
//	go run ./examples/gen
//	go test -bench . ./examples/gen
package main

import "fmt"

//go:generate clang-22 --target=x86_64-linux-gnu -O2 -fno-ident -S -emit-llvm c/kernels.c -o c/amd64.ll
//go:generate clang-22 --target=aarch64-linux-gnu -O2 -fno-ident -S -emit-llvm c/kernels.c -o c/arm64.ll
//go:generate go run ../../cmd/lathe gen -mcpu=x86-64,x86-64-v3 c/amd64.ll c/arm64.ll

//go:noescape
func count(data string, value byte) int

//go:noescape
func bounds(numbers []int32) (least, greatest int32)

func days(month int) int32

func main() {
	fmt.Println("version:", latheVersion())
	fmt.Println(count("mississippi", 's'))
	fmt.Println(bounds([]int32{3, -1, 4, 1, -5, 9, 2, 6}))
	fmt.Println(days(2))
}
