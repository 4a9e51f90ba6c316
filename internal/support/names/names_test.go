package names

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestTableAgreesWithMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var table Table[int]
	want := map[string]int{}
	for step := range 50000 {
		name := strconv.Itoa(random.IntN(1 + step/10))
		if got := table.Get(name); got != want[name] {
			t.Fatalf("step %d: %s has %d, want %d", step, name, got, want[name])
		}
		want[name] = random.IntN(3) * step
		*table.At(name) = want[name]
		if step%7000 == 0 {
			table.Grow(step / 10)
		}
	}
}

func TestAbsentNamesTakeNoRoom(t *testing.T) {
	var table Table[int]
	for i := range 10000 {
		*table.At(strconv.Itoa(i)) = 1
		*table.At(strconv.Itoa(i)) = 0
	}
	if cap(table.entries) > 100 {
		t.Errorf("an empty table has room for %d names", cap(table.entries))
	}
}
