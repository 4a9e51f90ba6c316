//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lathe-ir/lathe/internal/testing/hosts"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/jit"
)

// spinning calls @spin on another goroutine, and returns once that has started. The function ends the call.
func spinning(m *jit.Module, freed *atomic.Bool) (stop func() int) {
	spin := must(jit.Func2[*atomic.Int32, []int, int](m, "spin"))
	var state atomic.Int32
	result := make(chan int)
	go func() {
		data := []int{77, 0, 0, 0}
		runtime.AddCleanup(&data[0], freed.Store, true)
		result <- must(spin(&state, data))
	}()
	for state.Load() != 1 {
		runtime.Gosched()
	}
	return func() int { state.Store(2); return <-result }
}

func TestCollectorRunsDuringCall(t *testing.T) {
	hosts.Each(t, func(t *testing.T) {
		eachWay(t, func(t *testing.T, extra string) {
			var freed atomic.Bool
			m := load(t, readFile("testdata/spin.ll")+extra, jit.Options{})
			first, second := spinning(m, &freed), spinning(m, &freed)
			for range 2 {
				runtime.GC()
			}
			expect(t, "the argument being freed", freed.Load(), false)
			expect(t, "the values", [2]int{first(), second()}, [2]int{77, 77})
		})
	})
}

func TestContextStopsCall(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		m := load(t, readFile("testdata/spin.ll")+extra, jit.Options{})
		forever := must(jit.Func1[context.Context, jit.Void](m, "forever"))
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Millisecond)
		defer cancel()
		expect(t, "the error", errorOf(forever(ctx)), context.DeadlineExceeded)
		expect(t, "the error from a context that is done", errorOf(forever(ctx)), context.DeadlineExceeded)

		spin := must(jit.Func3[context.Context, *atomic.Int32, *int, int](m, "spin"))
		var state atomic.Int32
		go func() {
			for !state.CompareAndSwap(1, 2) {
				runtime.Gosched()
			}
		}()
		expect(t, "a later result", must(spin(t.Context(), &state, new(5))), 5)
	})
}

func TestContextStopsCallWhenGoDoesNotPreempt(t *testing.T) {
	child := testenv.Self(t, "-test.run=^TestContextStopsCall$", "-test.cpu=2")
	child.Env = append(os.Environ(), "GODEBUG=asyncpreemptoff=1")
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestContextStopsConstructor(t *testing.T) {
	const constructor = "\n@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]" +
		"\ndeclare void @cancel() define void @start() { call void @cancel() call void @forever() ret void }"
	ctx, cancel := context.WithCancel(t.Context())
	options := jit.Options{Callbacks: map[string]any{"cancel": func() { time.AfterFunc(time.Millisecond, cancel) }}}
	_, err := jit.CompileSource(ctx, "test.ll", []byte(readFile("testdata/spin.ll")+constructor), options)
	expect(t, "failing as cancelled", errors.Is(err, context.Canceled), true)
}

// three is a variable, so that the compiler cannot divide by it.
var three = 3.0

func TestRoundingModeStaysInTheCall(t *testing.T) {
	third := func(x float64) float64 { return 1 / x }
	nearest := third(three)
	eachWay(t, func(t *testing.T, extra string) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var inCallback float64
		m := load(t, `
			declare void @look()
			define double @third(double %x, i1 %fail) strictfp {
			  call void @llvm.set.rounding(i32 2) strictfp
			  call void @look() strictfp
			  br i1 %fail, label %trap, label %divide
			trap:
			  call void @llvm.trap()
			  unreachable
			divide:
			  %r = call double @llvm.experimental.constrained.fdiv(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
			  ret double %r
			}`+extra, jit.Options{Callbacks: map[string]any{"look": func() { inCallback = third(three) }}})
		upward := must(jit.Func2[float64, bool, float64](m, "third"))
		expect(t, "rounding up in the call", must(upward(3, false)) > nearest, true)
		expect(t, "a third in the callback", inCallback, nearest)
		expect(t, "a third afterwards", third(three), nearest)
		expectError(t, errorOf(upward(3, true)), "trap")
		expect(t, "a third after a fault", third(three), nearest)
	})
}

// closeCounted loads a module that counts its unloading.
func closeCounted(t *testing.T, source string, unloads *atomic.Int32, callbacks map[string]any) *jit.Module {
	const destructor = "\ndeclare void @unloaded() @llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @unloaded, ptr null}]"
	callbacks["unloaded"] = func() { unloads.Add(1) }
	return must(jit.CompileSource(t.Context(), "test.ll", []byte(source+destructor), jit.Options{Callbacks: callbacks}))
}

func TestCloseDuringCalls(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		for round := range 30 {
			var unloads atomic.Int32
			m := closeCounted(t, fmt.Sprintf("define i64 @f() { ret i64 %d }", round)+extra, &unloads, map[string]any{})
			f := must(jit.Func0[int](m, "f"))
			var callers, started sync.WaitGroup
			for range 4 {
				started.Add(1)
				callers.Go(func() {
					value, err := f()
					for started.Done(); err == nil && value == round; runtime.Gosched() {
						value, err = f()
					}
					expect(t, "the error", err, jit.ErrClosed)
				})
			}
			started.Wait()
			expect(t, "the error", m.Close(), nil)
			callers.Wait()
			expect(t, "the number of unloads", unloads.Load(), 1)
		}
	})
}

// TestManyCallsAtOnce has more calls in progress than there are stacks that need no lock.
func TestManyCallsAtOnce(t *testing.T) {
	const calls = 600
	var waiting, callers sync.WaitGroup
	var unloads atomic.Int32
	release := make(chan struct{})
	m := closeCounted(t, "declare void @wait() define i64 @f(i64 %x) { call void @wait() ret i64 %x }", &unloads, map[string]any{
		"wait": func() { waiting.Done(); <-release },
	})
	f := must(jit.Func1[int, int](m, "f"))
	waiting.Add(calls)
	for i := range calls {
		callers.Go(func() { expect(t, "the result", must(f(i)), i) })
	}
	waiting.Wait()
	expect(t, "the error", m.Close(), nil)
	expect(t, "the unloads while calls run", unloads.Load(), 0)
	close(release)
	callers.Wait()
	expect(t, "the unloads", unloads.Load(), 1)
}

// grow moves the goroutine's stack.
func grow(depth int) byte {
	var frame [512]byte
	if frame[depth%512] = 1; depth > 0 {
		return grow(depth-1) + frame[0]
	}
	return frame[1]
}

// TestStress mixes faults, cancellation, callbacks, collections, profiling and Close.
func TestStress(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	refused := errors.New("refused")
	source := readFile("testdata/faults.ll") + readFile("testdata/spin.ll") + `
		declare i64 @back(i64)
		define i64 @sum(i64 %n) {
		entry:
		  br label %loop
		loop:
		  %i = phi i64 [0, %entry], [%next, %loop]
		  %sum = phi i64 [0, %entry], [%more, %loop]
		  %v = call i64 @back(i64 %i)
		  %more = add i64 %sum, %v
		  %next = add i64 %i, 1
		  %again = icmp ult i64 %next, %n
		  br i1 %again, label %loop, label %done
		done:
		  ret i64 %more
		}`
	back := func(i int) (int, error) {
		switch i {
		case 50:
			grow(100)
		case 100:
			return 0, refused
		}
		return i, nil
	}
	eachWay(t, func(t *testing.T, extra string) {
		var loads, unloads atomic.Int32
		fresh := func() *jit.Module {
			loads.Add(1)
			return closeCounted(t, source+extra, &unloads, map[string]any{"back": back})
		}
		var current atomic.Pointer[jit.Module]
		current.Store(fresh())
		step := func(r *rand.Rand) error {
			m := current.Load()
			switch r.IntN(20) {
			case 0:
				return current.Swap(fresh()).Close()
			case 1:
				runtime.GC()
				return nil
			case 2:
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(r.IntN(2000))*time.Microsecond)
				defer cancel()
				return expectFailure(jit.Func1[context.Context, jit.Void](m, "forever"))(ctx, context.DeadlineExceeded.Error())
			case 3, 4, 5, 6, 7:
				name := []string{"load", "nested", "trap", "copy", "recurse"}[r.IntN(5)]
				return expectFailure(jit.Func1[uintptr, int](m, name))(0, " in @")
			case 8, 9:
				return expectFailure(jit.Func1[int, int](m, "sum"))(200, refused.Error())
			}
			sum, err := jit.Func1[int, int](m, "sum")
			if err != nil {
				return err
			}
			n := 1 + r.IntN(100)
			got, err := sum(n)
			if err == nil && got != n*(n-1)/2 {
				return fmt.Errorf("the sum below %d is %d", n, got)
			}
			return err
		}
		var workers sync.WaitGroup
		for worker := range uint64(12) {
			workers.Go(func() {
				r := rand.New(rand.NewPCG(worker, 22))
				for range 60 {
					if err := step(r); err != nil && !errors.Is(err, jit.ErrClosed) {
						t.Error(err)
					}
				}
			})
		}
		workers.Wait()
		expect(t, "the error", current.Load().Close(), nil)
		expect(t, "the number of unloads", unloads.Load(), loads.Load())
	})
}

// expectFailure returns a function that makes a call, and fails unless the call does so with that message.
func expectFailure[A, R any](f func(A) (R, error), err error) func(A, string) error {
	return func(argument A, message string) error {
		if err != nil {
			return err
		}
		if _, err := f(argument); err == nil || !strings.Contains(err.Error(), message) {
			return fmt.Errorf("got %w, want an error with %q", err, message)
		}
		return nil
	}
}
