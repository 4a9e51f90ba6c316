//go:build linux && (amd64 || arm64) && !nopurego

package jit_test

import (
	"math/rand/v2"
	"os"
	"runtime"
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

// TestImageThatOutlivesClose has the loader keep a closed module, whose descriptor the next one then gets.
func TestImageThatOutlivesClose(t *testing.T) {
	pinned := load(t, `
		declare i32 @dladdr(ptr, ptr)
		declare ptr @dlopen(ptr, i32)
		define ptr @f() {
		  %info = alloca [4 x ptr]
		  call i32 @dladdr(ptr @f, ptr %info)
		  %path = load ptr, ptr %info
		  %handle = call ptr @dlopen(ptr %path, i32 2)
		  ret ptr %handle
		}`, jit.Options{})
	expect(t, "having a handle", must(must(jit.Func0[uintptr](pinned, "f"))()) != 0, true)
	expect(t, "the error", pinned.Close(), nil)
	m, f := constant(t, 9)
	defer m.Close()
	expect(t, "the result", must(f()), 9)
}

// usage is what the process holds.
type usage struct{ descriptors, images, mappings, goBytes, cBytes int }

func TestNothingLeaks(t *testing.T) {
	cBytes := must(jit.Func0[int](load(t, `
		declare void @mallinfo2(ptr sret([10 x i64]))
		define i64 @used() {
		  %info = alloca [10 x i64]
		  call void @mallinfo2(ptr sret([10 x i64]) %info)
		  %field = getelementptr i64, ptr %info, i64 7
		  %used = load i64, ptr %field
		  ret i64 %used
		}`, jit.Options{}), "used"))
	// The module has no named struct, whose derived types would fill the bounded cache of types meanwhile.
	source := []byte(readFile("testdata/lifecycle.ll"))
	after := func(rounds int) usage {
		for range rounds {
			events := 0
			m := must(jit.CompileSource(t.Context(), "lifecycle.ll", source, jit.Options{Callbacks: map[string]any{"note": func(int32) { events++ }}}))
			must(must(jit.Func0[jit.Void](m, "work"))())
			if err := m.Close(); err != nil || events != 7 {
				t.Fatalf("after %d events Close gave %v", events, err)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools let go at the second
		runtime.ReadMemStats(&stats)
		return usage{len(must(os.ReadDir("/proc/self/fd"))), images(), strings.Count(readFile("/proc/self/maps"), "\n"), int(stats.HeapAlloc), must(cBytes())}
	}
	rounds := 10000
	if testing.Short() {
		rounds = 1000
	}
	first, last := after(200), after(rounds)
	t.Logf("before %+v\nafter  %+v", first, last)
	// The slack is for the runtime's new threads. At full length it is less than the smallest allocation in each round.
	const mappingSlack, byteSlack = 64, 64 << 10
	if last.descriptors != first.descriptors || last.images != first.images || last.mappings > first.mappings+mappingSlack ||
		last.goBytes > first.goBytes+byteSlack || last.cBytes > first.cBytes+byteSlack {
		t.Error("something has leaked")
	}
}
