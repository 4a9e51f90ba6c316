package backend

import (
	"errors"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/emulate"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Local takes the place of a compile's writer when the code is to run on this machine. The module is then
// compiled as a link unit by itself, and for this processor wherever it names none.
type Local struct {
	// Executable says that the code is for a program, and not a shared object.
	Executable bool
	// Module and File are the results. File has been resolved.
	Module *ir.Module
	File   *object.File
	// Emulator is set if the target has an extension. File then needs its Runtime.
	Emulator *emulate.Emulator
}

// Write refuses the output of any other target.
func (*Local) Write([]byte) (int, error) {
	return 0, errors.New("only code for x86-64 Linux can be run")
}

// checkRunnable refuses a function that may use instructions that this processor lacks.
func checkRunnable(fn *ir.Function, features mc.Features) error {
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
