package cycles

import (
	"math"
	"math/rand/v2"
	"testing"
)

// slowestCycle tries every simple cycle whose lowest step is start.
func slowestCycle(edges []dependency, start, at step, seen uint, latency, distance int) (ratio float64) {
	for _, d := range edges {
		latency, distance := latency+int(d.latency), distance+int(d.distance)
		if d.from == at && d.to == start {
			ratio = max(ratio, float64(latency)/float64(distance))
		} else if d.from == at && d.to > start && seen>>d.to&1 == 0 {
			ratio = max(ratio, slowestCycle(edges, start, d.to, seen|1<<d.to, latency, distance))
		}
	}
	return ratio
}

func TestRecurrenceIsTheSlowestCycle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var r recurrence
	for range 5000 {
		steps := make([]Step, 1+random.IntN(9))
		var g dependencies
		for range random.IntN(18) {
			d := dependency{from: step(random.IntN(len(steps))), to: step(random.IntN(len(steps))), latency: uint8(random.IntN(12)), throughMemory: true}
			if d.from >= d.to || random.IntN(6) == 0 {
				d.distance = uint8(1 + random.IntN(3))
			}
			g.add(d)
		}
		var want float64
		for start := range step(len(steps)) {
			want = max(want, slowestCycle(g.edges, start, start, 0, 0, 0))
		}
		if got := r.find(&g, steps); math.Abs(float64(got)-want) > 1e-4 {
			t.Fatalf("got %v, want %v, for %+v", got, want, g.edges)
		}
	}
}
