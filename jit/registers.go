package jit

import (
	"context"
	"reflect"
	"sync"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader/binding"
)

// Go passes integers and pointers in one sequence of registers and floats in another, and a function ignores the
// registers that it does not need. So any function of a few scalars can be called as one of a single type, with no
// reflection. Go does not promise that, so it is tried out first.

const wordSize = 8

// registers is a stub's memory.
type registers struct {
	words        [8]uintptr
	floats       [8]float64
	floatResults [2]float64
	wordResults  [3]uintptr
}

// An error follows the other results, so there is a type for each number of words that they take. Each is laid
// out as the end of registers is.
type (
	noWords struct{ F0, F1 float64 }
	oneWord struct {
		F0, F1 float64
		W0     uintptr
	}
	twoWords struct {
		F0, F1 float64
		W0, W1 uintptr
	}
	threeWords struct {
		F0, F1     float64
		W0, W1, W2 uintptr
	}
)

type (
	plainFunction          func(w0, w1, w2, w3, w4, w5, w6, w7 uintptr, f0, f1, f2, f3, f4, f5, f6, f7 float64) threeWords
	failingFunction[R any] func(w0, w1, w2, w3, w4, w5, w6, w7 uintptr, f0, f1, f2, f3, f4, f5, f6, f7 float64) (R, error)
	runner                 = func(context.Context, unsafe.Pointer) error
)

// retype returns a function as one of another type.
func retype[F any](fn reflect.Value) F {
	holder := reflect.New(fn.Type())
	holder.Elem().Set(fn)
	return *(*F)(holder.UnsafePointer())
}

func plainRunner(function reflect.Value) runner {
	fn := retype[plainFunction](function)
	return func(_ context.Context, memory unsafe.Pointer) error {
		r := (*registers)(memory)
		w, f := &r.words, &r.floats
		*(*threeWords)(unsafe.Pointer(&r.floatResults)) = fn(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
		return nil
	}
}

func failingRunner[R any](function reflect.Value) runner {
	fn := retype[failingFunction[R]](function)
	return func(_ context.Context, memory unsafe.Pointer) (err error) {
		r := (*registers)(memory)
		w, f := &r.words, &r.floats
		*(*R)(unsafe.Pointer(&r.floatResults)), err = fn(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
		return err
	}
}

var passesInRegisters = sync.OnceValue(func() bool {
	r := registers{words: [8]uintptr{1, 2, 3, 4, 5, 6, 7, 8}, floats: [8]float64{1, 2, 3, 4, 5, 6, 7, 8}}
	last := func(_, _, _, _, _, _, _, f float64, _, _, _, _, _, _ int, w int16, v uintptr) (uintptr, float64, int16) {
		return v, f, w
	}
	err := plainRunner(reflect.ValueOf(last))(context.Background(), unsafe.Pointer(&r))
	return err == nil && r.wordResults[0] == 8 && r.floatResults[0] == 8 && int16(r.wordResults[1]) == 7
})

// sequence hands out registers of one class.
type sequence struct{ next, end uintptr }

// assign returns the places of the values, or false if one is a struct or they do not all fit.
func assign(types []reflect.Type, words, floats *sequence) (offsets []int64, ok bool) {
	for _, t := range types {
		s := words
		switch kindOf(t) {
		case binding.Float:
			s = floats
		case binding.Record, binding.Unsupported:
			return nil, false
		}
		offsets = append(offsets, int64(s.next))
		if s.next += max(t.Size(), wordSize); s.next > s.end {
			return nil, false
		}
	}
	return offsets, true
}

// inRegisters lays out the function's values as registers and returns what calls it, or nil if that cannot be done.
func (f *goFunction) inRegisters() runner {
	var r registers
	words, floats := sequence{0, unsafe.Offsetof(r.floats)}, sequence{unsafe.Offsetof(r.floats), unsafe.Offsetof(r.floatResults)}
	floatResults, wordResults := sequence{floats.end, unsafe.Offsetof(r.wordResults)}, sequence{unsafe.Offsetof(r.wordResults), unsafe.Sizeof(r)}
	if f.takesContext {
		words.next = contextType.Size()
	}
	var paramsFit, resultsFit bool
	f.paramAt, paramsFit = assign(f.params, &words, &floats)
	f.resultAt, resultsFit = assign(f.results, &wordResults, &floatResults)
	if f.size = int64(unsafe.Sizeof(r)); !paramsFit || !resultsFit || !passesInRegisters() {
		return nil
	}
	newRunner := plainRunner
	if f.returnsError {
		used := (wordResults.next - floatResults.end) / wordSize
		newRunner = [...]func(reflect.Value) runner{failingRunner[noWords], failingRunner[oneWord], failingRunner[twoWords], failingRunner[threeWords]}[used]
	}
	run := newRunner(f.Value)
	if !f.takesContext {
		return run
	}
	// The call's own arguments keep its context alive.
	return func(ctx context.Context, memory unsafe.Pointer) error {
		ctx = orBackground(ctx)
		*(*[2]uintptr)(memory) = *(*[2]uintptr)(unsafe.Pointer(&ctx))
		return run(ctx, memory)
	}
}
