package loopstats

import (
	"sort"

	"github.com/lathe-ir/lathe/internal/inspect/profile"
)

// Profile says where a run of a program spent its time.
type Profile struct{ samples *profile.Profile }

// ParseProfile reads the output of `perf script`, with or without call chains, or a Go CPU profile.
func ParseProfile(data []byte) (*Profile, error) {
	samples, err := profile.Parse(data)
	if err != nil {
		return nil, err
	}
	return &Profile{samples}, nil
}

// shareIn sums the samples, which are in address order, in a half-open range.
func shareIn(samples []profile.Sample, start, end uint64) (share float64) {
	for i := sort.Search(len(samples), func(i int) bool { return samples[i].Address >= start }); i < len(samples) && samples[i].Address < end; i++ {
		share += samples[i].Share
	}
	return share
}
