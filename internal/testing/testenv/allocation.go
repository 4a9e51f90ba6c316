package testenv

import (
	"bytes"
	"io"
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

// SmallDisk stops the writing of a huge run of zeros.
type SmallDisk struct{ bytes.Buffer }

// Write fails beyond a megabyte.
func (d *SmallDisk) Write(data []byte) (int, error) {
	if d.Len()+len(data) > 1<<20 {
		return 0, io.ErrShortWrite
	}
	return d.Buffer.Write(data)
}
