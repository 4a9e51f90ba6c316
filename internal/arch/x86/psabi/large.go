package psabi

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
)

// LargeNames is the [linkage.LargeNames] of the x86-64 psABI.
type LargeNames struct{}

// Section implements [linkage.LargeNames].
func (LargeNames) Section(name string) bool {
	return linkage.InFamily(name, ".lbss") || linkage.InFamily(name, ".ldata") || linkage.InFamily(name, ".lrodata")
}

// Symbol implements [linkage.LargeNames].
func (LargeNames) Symbol(name string) bool {
	return name == "__ehdr_start" || strings.HasPrefix(name, "__start_") || strings.HasPrefix(name, "__stop_")
}
