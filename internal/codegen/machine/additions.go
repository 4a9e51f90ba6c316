package machine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Additions is what a function's attributes ask for beside its own code.
type Additions struct {
	// EntryNops is how many instructions that do nothing start the function, for a patcher to overwrite.
	EntryNops int
	// Profiler, if not empty, is a function to call after the prologue. CallsFentry calls __fentry__ before it.
	Profiler    string
	CallsFentry bool
	Wipe        Wipe
	// FrameLimit is the size of frame above which to warn.
	FrameLimit int64
}

// Wipe says which of the registers that a function need not preserve are cleared before it returns.
type Wipe struct {
	// Any is set if there are some. The others narrow the choice.
	Any, OnlyUsed, OnlyGeneral, OnlyArguments bool
}

// maxNops bounds the room that a function may ask for at its entry.
const maxNops = 1<<16 - 1

// ReadAdditions reads a function's attributes.
func ReadAdditions(attributes *ir.AttributeSet) (Additions, error) {
	added := Additions{FrameLimit: math.MaxInt64}
	for _, a := range attributes.All() {
		valid := true
		switch number, err := strconv.ParseUint(a.Value, 10, 32); a.Key {
		case "patchable-function-entry":
			added.EntryNops, valid = int(number), err == nil && number <= maxNops
		case "warn-stack-size":
			added.FrameLimit, valid = int64(number), err == nil
		case "fentry-call":
			added.CallsFentry = a.Value == "true"
		case "instrument-function-entry-inlined":
			// These take no argument.
			added.Profiler = strings.TrimPrefix(a.Value, "\x01")
			valid = slices.Contains([]string{"", "mcount", "_mcount", "__mcount", "__cyg_profile_func_enter_bare"}, added.Profiler)
		case "zero-call-used-regs":
			added.Wipe, valid = readWipe(a.Value)
		}
		if !valid {
			return added, fmt.Errorf("the attribute %q=%q is not supported", a.Key, a.Value)
		}
	}
	return added, nil
}

// readWipe reads "skip", or "used" or "all" with "-gpr" and "-arg" after it, in that order.
func readWipe(text string) (wipe Wipe, valid bool) {
	if text == "skip" {
		return Wipe{}, true
	}
	text, wipe.OnlyArguments = strings.CutSuffix(text, "-arg")
	text, wipe.OnlyGeneral = strings.CutSuffix(text, "-gpr")
	wipe.Any, wipe.OnlyUsed = true, text == "used"
	return wipe, text == "used" || text == "all"
}
