package testenv

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

//go:embed testdata/macho_*.c
var machOLoader embed.FS

// MacOS runs Mach-O programs for arm64 under QEMU, with a small loader that gives them Linux's libraries.
type MacOS struct{ loader string }

// NewMacOS builds the loader. Programs can also call what the objects define, which are for AArch64 Linux.
func NewMacOS(t testing.TB, objects ...string) MacOS {
	dir := t.TempDir()
	if err := os.CopyFS(dir, machOLoader); err != nil {
		t.Fatal(err)
	}
	sources := []string{filepath.Join(dir, "testdata/macho_loader.c"), filepath.Join(dir, "testdata/macho_unwinder.c")}
	m := MacOS{filepath.Join(dir, "loader")}
	flags := strings.Fields("-w -rdynamic -Wl,--no-as-needed -lm -latomic -lstdc++ -lgcc_s -o")
	Run(t, "aarch64-linux-gnu-gcc", slices.Concat(sources, objects, flags, []string{m.loader})...)
	return m
}

// Command links the objects into a file at path, and returns a command that runs it.
func (m MacOS) Command(t testing.TB, path string, objects ...string) *exec.Cmd {
	t.Helper()
	flags := strings.Fields("-arch arm64 -platform_version macos 13.0 13.0 -no_fixup_chains -undefined dynamic_lookup -dead_strip -fatal_warnings -o")
	Run(t, "ld64.lld-22", slices.Concat(flags, []string{path}, objects)...)
	return exec.CommandContext(t.Context(), Tool(t, "qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", m.loader, path)
}
