//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe/jit"
)

func TestInterleavedModules(t *testing.T) {
	type open struct {
		module *jit.Module
		f      func() (int, error)
		value  int
	}
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			var all []open
			for step := 0; step < 300 || len(all) > 0; step++ {
				if step < 300 && (len(all) == 0 || random.IntN(5) < 3) {
					m, f := constant(t, worker*1000+step)
					all = append(all, open{m, f, worker*1000 + step})
				} else {
					i := random.IntN(len(all))
					expect(t, "the error", all[i].module.Close(), nil)
					all = slices.Delete(all, i, i+1)
				}
				for _, o := range all {
					expect(t, "the result", must(o.f()), o.value)
				}
			}
		})
	}
	workers.Wait()
}

func TestLargeAndAlignedData(t *testing.T) {
	for _, source := range []string{
		"@v = global [40000000 x i8] zeroinitializer", "@v = global [100000 x i8] zeroinitializer, align 65536",
		"@v = global [100000 x i8] zeroinitializer, align 67108864",
	} {
		for range 2 { // the second finds the first one's memory cleared
			m := load(t, source+"\n@p = global ptr getelementptr (i8, ptr @v, i64 99999)\ndefine i8 @f() { %p = load ptr, ptr @p %old = atomicrmw add ptr %p, i8 1 monotonic ret i8 %old }", jit.Options{})
			f := must(jit.Func0[byte](m, "f"))
			expect(t, "the bytes", [2]byte{must(f()), must(f())}, [2]byte{0, 1})
			if strings.Contains(source, "align") {
				expect(t, "the misalignment", uintptr(must(m.Address("v")))%65536, 0)
			}
			expect(t, "the error", m.Close(), nil)
		}
	}
}
