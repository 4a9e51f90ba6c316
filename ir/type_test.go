package ir

import (
	"runtime"
	"sync"
	"testing"
)

func TestTypesAreInternedAcrossGoroutinesAndCollections(t *testing.T) {
	const n = 20000 // more than the cache of recent types holds
	var made [4][n]*Type
	var workers sync.WaitGroup
	for w := range made {
		workers.Go(func() {
			for i := range n {
				made[w][i] = StructType(ArrayType(i, IntType(24)), Ptr)
			}
			runtime.GC()
		})
	}
	workers.Wait()
	for i := range n {
		if made[0][i] != made[3][i] || made[1][i] != StructType(ArrayType(i, IntType(24)), Ptr) {
			t.Fatalf("%s was made twice", made[0][i])
		}
	}
	named := NewNamedStruct("s")
	if StructType(I8) == PackedStructType(I8) || FunctionType(Void) == VariadicFunctionType(Void) || named == NewNamedStruct("s") {
		t.Error("different types are equal")
	}
}

func TestUnusedTypesAreForgotten(t *testing.T) {
	const rounds, perRound = 20, 10000
	for range rounds {
		for range perRound {
			ArrayType(2, NewNamedStruct("s"))
		}
		runtime.GC()
	}
	typeTable.Lock()
	defer typeTable.Unlock()
	if n := len(typeTable.byHash); n > rounds*perRound/2 {
		t.Errorf("the table still has %d types", n)
	}
}
