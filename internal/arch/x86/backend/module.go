package backend

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

const layoutText = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

// Layout returns the data layout of x86-64.
var Layout = lazy.Value[*ir.DataLayout]{Make: func() *ir.DataLayout {
	layout, _ := ir.ParseDataLayout(layoutText)
	return layout
}}

var windowsLayout = lazy.Value[*ir.DataLayout]{Make: func() *ir.DataLayout {
	layout, _ := ir.TargetLayout("x86_64-pc-windows")
	return layout
}}

// SystemOf returns the system of a triple for x86-64, if it is supported.
func SystemOf(triple string) (linkage.System, bool) {
	parts := strings.Split(triple, "-")
	has := func(name string) bool {
		return slices.ContainsFunc(parts[1:], func(part string) bool { return strings.TrimRight(part, "0123456789.") == name })
	}
	switch {
	case parts[0] != "x86_64" && parts[0] != "amd64":
	case has("mingw") || has("windows") && has("gnu") && !has("elf"):
		return linkage.MinGW, true
	case has("windows") && (has("msvc") || parts[len(parts)-1] == "windows") && !has("elf"):
		return linkage.MSVC, true
	}
	return linkage.SystemV, Supports(triple)
}

// Supports reports whether a target triple means x86-64 with ELF and 64-bit pointers, on Linux or
// on no system.
func Supports(triple string) bool {
	arch, _, _ := strings.Cut(triple, "-")
	return (arch == "x86_64" || arch == "amd64") && !strings.HasSuffix(triple, "x32") && linkage.IsLinux(triple)
}

const branchProtectionFlag = "cf-protection-branch"
