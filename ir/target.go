package ir

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/lazy"
)

// An architecture is a processor whose data layout is known.
type architecture uint8

const (
	unknownArchitecture architecture = iota
	x86_64
	aarch64
	nvptx64
)

// architectureOf takes a triple that names none to be for x86-64, as the compiler does.
func architectureOf(triple string) architecture {
	switch name, _, _ := strings.Cut(triple, "-"); name {
	case "", "x86_64", "amd64":
		return x86_64
	case "aarch64", "arm64":
		return aarch64
	case "nvptx64":
		return nvptx64
	}
	return unknownArchitecture
}

const mixedPointers = "p270:32:32-p271:32:32-p272:64:64" // the address spaces of __ptr32 and __ptr64

// elfLayouts holds each architecture's layout on Linux. Other systems change no size, offset or required alignment.
var elfLayouts = [...]string{
	x86_64:  "e-m:e-" + mixedPointers + "-i64:64-i128:128-f80:128-n8:16:32:64-S128",
	aarch64: "e-m:e-" + mixedPointers + "-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
	nvptx64: "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
}

var architectureLayouts = lazy.Value[[len(elfLayouts)]*DataLayout]{Make: func() (layouts [len(elfLayouts)]*DataLayout) {
	for i, text := range elfLayouts {
		layouts[i], _ = ParseDataLayout(text)
	}
	return layouts
}}

// TargetLayout returns the data layout of a triple for x86-64, AArch64 or 64-bit PTX, as clang spells it.
// The empty triple means x86-64 Linux. For any other it returns LLVM's defaults, and false.
func TargetLayout(triple string) (*DataLayout, bool) {
	arch := architectureOf(triple)
	layout, mangling := architectureLayouts.Get()[arch], ""
	switch {
	case arch != x86_64 && arch != aarch64:
	case strings.Contains(triple, "-apple-") || strings.Contains(triple, "-darwin") || strings.Contains(triple, "-macos"):
		mangling = "m:o"
	case strings.Contains(triple, "-windows") || strings.Contains(triple, "-mingw"):
		mangling = "m:w"
	}
	if mangling != "" {
		layout, _ = ParseDataLayout(strings.Replace(strings.Replace(layout.String(), "m:e", mangling, 1), "-i8:8:32-i16:16:32", "", 1))
	}
	return layout, arch != unknownArchitecture
}

// targetsLayout returns the layout of a module that states none: that of whatever triple the module has at the time.
func (m *Module) targetsLayout() *DataLayout { return &DataLayout{triple: &m.Triple} }

// rules returns the layout that answers for dl.
func (dl *DataLayout) rules() *DataLayout {
	if dl.triple == nil {
		return dl
	}
	return architectureLayouts.Get()[architectureOf(*dl.triple)]
}

// SetLayout gives the module the data layout that text describes, as a "target datalayout" line does. The empty text
// stands for the layout of the module's triple.
//
// Older releases of LLVM left the alignment of wide integers unsaid, and so do people. If the module has a triple,
// what the text omits about them is taken from that target.
func (m *Module) SetLayout(text string) error {
	if text == "" {
		m.Layout = m.targetsLayout()
		return nil
	}
	if m.Triple != "" {
		text = completeLayout(text, architectureOf(m.Triple))
	}
	if m.Layout != nil && m.Layout.String() == text {
		return nil
	}
	layout, err := ParseDataLayout(text)
	if err == nil {
		m.Layout = layout
	}
	return err
}

// completeLayout adds specifications where LLVM's upgrade puts them, so that both print the same line.
func completeLayout(text string, arch architecture) string {
	specs := strings.Split(text, "-")
	lacks := func(prefix string) bool {
		return !slices.ContainsFunc(specs, func(spec string) bool { return strings.HasPrefix(spec, prefix) })
	}
	if arch == unknownArchitecture || !lacks("E") || !lacks("p:32") { // the last two are another target's, which a compile will say
		return text
	}
	// insert puts spec after the run of specifications that start with one of the letters.
	insert := func(spec, letters string) {
		at := 0
		for at < len(specs) && specs[at] != "" && strings.Contains(letters, specs[at][:1]) {
			at++
		}
		specs = slices.Insert(specs, at, spec)
	}
	if arch != nvptx64 && lacks("p270:") && !lacks("m:") {
		insert(mixedPointers, "eEmp")
	}
	for _, spec := range [...]string{"i64:64", "i128:128"} {
		if lacks(spec[:strings.IndexByte(spec, ':')+1]) {
			insert(spec, "eEmpi")
		}
	}
	if arch == aarch64 && lacks("F") {
		specs = append(specs, "Fn32")
	}
	return strings.Join(specs, "-")
}
