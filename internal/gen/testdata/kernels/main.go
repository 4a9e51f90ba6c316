// This checks the kernels, and prints the version that ran.
package main

import (
	"fmt"
	"io"
	"math/bits"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"time"
)

type (
	point struct{ x, y float32 }
	box   struct {
		corners [corners]point
		id      time.Duration
		full    bool
	}
)

const corners = 2

func add(a, b int) int
func nothing()

//go:noescape
func scale(x []float32, by float32)
func square(uint8) int32
func misalignment() int
func isInTable(p *int32) bool
func table() *[16]int32
func operate(op int32, x int) (result int)
func throughTable(i, x int) int
func name(i int32) string

//go:noescape
func interpret(code []byte) int
func accumulate(x int) int
func outer(s string) int
func mulMod(a, b, m uint64) uint64
func grow(b box, by point) box
func divide(a, b int32) (quotient, remainder int32)
func many(g int8, b int16, c int32, d, e, f, h, i, j int, k bool, l float32, m float64) float64

// A kernel may run before any init function.
var early = func() (sum int) {
	defer func() {
		if refusal := recover(); refusal != nil {
			fmt.Printf("%q %v\n", latheVersion(), refusal)
			os.Exit(0)
		}
	}()
	return add(1, 2)
}()

func expect[T comparable](what string, got, want T) {
	if got != want {
		fmt.Println(what, "is", got, "and not", want)
		os.Exit(1)
	}
}

func main() {
	nothing()
	expect("early", early, 3)
	x := make([]float32, 100)
	x[0], x[99] = 1, 2
	scale(x, 3)
	expect("scale", [3]float32{x[0], x[50], x[99]}, [3]float32{3.25, 0.25, 6.25})
	expect("square", square(29), 169)
	expect("misalignment", misalignment(), 0)
	expect("isInTable", [2]bool{isInTable(&table()[15]), isInTable(new(int32))}, [2]bool{true, false})
	for op, want := range []int{17, 21, -10, 100, 15, 3, 10 ^ 0x55, 0} {
		expect("operate", operate(int32(op), 10), want)
	}
	expect("throughTable", [2]int{throughTable(0, 4), throughTable(1, 4)}, [2]int{9, -3})
	expect("name", name(0)+name(3), "zerothree")
	expect("interpret", interpret([]byte{1, 1, 2, 1, 2, 0}), 21)
	expect("accumulate", [2]int{accumulate(1), accumulate(10)}, [2]int{102, 113})
	high, low := bits.Mul64(1<<63+5, 1<<62+9)
	expect("mulMod", mulMod(1<<63+5, 1<<62+9, 1e18+3), bits.Rem64(high, low, 1e18+3))
	expect("grow", grow(box{[2]point{{1, 2}, {3, 4}}, 5, false}, point{10, 20}), box{[2]point{{1, 2}, {13, 24}}, 5, true})
	q, r := divide(-7, 2)
	expect("divide", [2]int32{q, r}, [2]int32{-3, -1})
	expect("many", many(-1, -2, -3, 4, 5, 6, 7, 8, 9, true, 0.5, 0.25), 34.75)

	// Each goroutine starts with a small stack, and a frame that was too small would overwrite its neighbours'.
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	var all sync.WaitGroup
	for i := range 50 {
		all.Go(func() {
			for n := range 100 {
				expect("outer", outer(strings.Repeat("x", i*n)), 12)
			}
			runtime.GC()
		})
	}
	all.Wait()
	fmt.Println(latheVersion())
}
