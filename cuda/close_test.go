package cuda

import (
	"slices"
	"testing"
)

// TestCloseWaitsBeforeItFrees uses a driver that only records its calls, so it needs no GPU.
func TestCloseWaitsBeforeItFrees(t *testing.T) {
	var calls []string
	record := func(name string) status { calls = append(calls, name); return 0 }
	c := &Context{handle: 1, driver: &driver{
		contextPush:        func(uintptr) status { return 0 },
		contextPop:         func(*uintptr) status { return 0 },
		contextSynchronize: func() status { return record("synchronize") },
		primaryRelease:     func(int32) status { return record("release") },
	}}
	c.own(func(*driver) error { record("free"); return nil })
	if err := c.Close(); err != nil || !slices.Equal(calls, []string{"synchronize", "free", "release"}) {
		t.Errorf("Close gave %v after %q", err, calls)
	}
}
