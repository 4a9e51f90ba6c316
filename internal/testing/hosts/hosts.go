// Package hosts runs a test as if on several processors.
package hosts

import (
	"runtime"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
)

// Each runs test for this processor, and for each level of x86-64 whose code this one can run. The
// features belong to the whole process, so neither t nor its subtests may be parallel.
func Each(t *testing.T, test func(*testing.T)) {
	t.Run("native", test)
	if runtime.GOARCH != "amd64" {
		return
	}
	for _, level := range []string{"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"} {
		features, _ := isa.Set.LookupCPU(level)
		if subtarget.HostLacks(features) == nil {
			t.Run(level, func(t *testing.T) {
				t.Cleanup(subtarget.SetHost(features))
				test(t)
			})
		}
	}
}
