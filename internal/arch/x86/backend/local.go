package backend

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// CheckRunnable implements machine.Target.
func (Target) CheckRunnable(fn *ir.Function, features mc.Features) error {
	var names []string
	for _, feature := range subtarget.HostLacks(features) {
		names = append(names, isa.Set.FeatureName(feature))
	}
	if names == nil {
		return nil
	}
	err := fn.Errorf("it needs features that this processor lacks: %s", strings.Join(names, ", "))
	err.Note = "to compile it without them, set the features (-mattr) to -" + strings.Join(names, ",-")
	return err
}
