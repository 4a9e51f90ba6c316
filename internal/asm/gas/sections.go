package gas

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// SectionLetters are what assembly calls the object.SectionFlags, from the lowest bit up.
const SectionLetters = "awxTMSRel"

// sectionTypes spells each object.SectionType. GNU as knows LLVM's only by number.
var sectionTypes = [...]string{
	"progbits", "nobits", "init_array", "fini_array", "preinit_array", "note", "unwind", "0x6fff4c04", "0x6fff4c0b", "0x6fff4c0c",
}

// SectionTypeNamed returns the type that assembly calls name.
func SectionTypeNamed(name string) (object.SectionType, bool) {
	if i := slices.Index([]string{"llvm_dependent_libraries", "llvm_offloading", "llvm_lto"}, name); i >= 0 {
		return object.Libraries + object.SectionType(i), true
	}
	i := slices.Index(sectionTypes[:], name)
	return object.SectionType(max(i, 0)), i >= 0
}
