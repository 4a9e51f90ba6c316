package testenv

import (
	"runtime/metrics"
	"testing"
)

// LimitAllocation fails the test if the process allocates more than that many bytes before it ends.
// It is for fuzz targets, which run one at a time.
func LimitAllocation(t testing.TB, limit uint64) {
	allocated := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := allocated()
	t.Cleanup(func() {
		if used := allocated() - before; used > limit {
			t.Errorf("%d MB were allocated, and the limit is %d", used>>20, limit>>20)
		}
	})
}
