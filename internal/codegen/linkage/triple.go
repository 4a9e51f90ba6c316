package linkage

import (
	"slices"
	"strings"
)

// IsLinux reports whether a target triple names Linux, or no system at all.
func IsLinux(triple string) bool {
	parts := strings.Split(triple, "-")
	namesSystem := func(part string) bool { return !slices.Contains([]string{"", "pc", "unknown", "none", "elf"}, part) }
	isLinux := func(part string) bool { return strings.TrimRight(part, "0123456789.") == "linux" } // it may have a version
	return slices.ContainsFunc(parts, isLinux) || !slices.ContainsFunc(parts[1:], namesSystem)
}

// IsWindows reports whether a target triple names Windows.
func IsWindows(triple string) bool {
	return strings.Contains(triple, "-windows") || strings.Contains(triple, "-mingw")
}
