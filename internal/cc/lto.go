package cc

// With -flto the objects hold bitcode. The linker knows which symbols win and which are seen from outside, so it is run
// twice: first to merge the bitcode through LLVM's plug-in, and then with Lathe's object in place of that.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/objfile/archive"
)

// compileForLink writes bitcode that has not been optimised. The linker merges only the full kind.
func (j job) compileForLink(ctx context.Context) error {
	s, err := readSettings(j)
	if err != nil {
		return err
	}
	front := slices.Clone(j)
	if i := slices.Index(front, "-flto=thin"); i >= 0 {
		front[i] = "-flto=full"
	}
	if !j.has("-emit-llvm-bc") {
		return run(j.command(ctx))
	}
	// Only the front end writes the table of symbols that archivers and linkers read, so a rerun cannot split coroutines.
	bitcode, err := front.bitcode(ctx, s.needsLLVM, nil)
	if err == nil && !s.needsLLVM && hasCoroutines(j[len(j)-1], bitcode) {
		bitcode, err = append(front, "-w").bitcode(ctx, true, nil)
	}
	if err != nil {
		removeRegular(j.after("-o"))
		return err
	}
	return replace(j.after("-o"), bitcode)
}

const pluginOption = "-plugin-opt="

func (j job) optimisesAtLink() bool {
	return !j.isFrontEnd() && slices.ContainsFunc(j, func(arg string) bool { return strings.HasPrefix(arg, pluginOption) })
}

// linkSettings reads what the driver tells the plug-in.
func linkSettings(j job) (*settings, error) {
	s := newSettings()
	if !j.has("-pie") && !j.has("-shared") && !j.has("-r") {
		s.RelocationModel = lathe.Static
	}
	for _, arg := range j {
		option, ok := strings.CutPrefix(arg, pluginOption)
		name, value, _ := strings.Cut(strings.TrimPrefix(option, "-"), "=")
		switch {
		case !ok, listed("O1 O2 O3 thinlto jobs debugger-tune enable-vfe stats-file", name), value == "0":
		case name == "O0":
			s.KeepVariables = true
			s.leaveToLLVM()
		case name == "mcpu":
			s.Target.CPU = value
		case name == "function-sections":
			s.FunctionSections = true
		case name == "enable-tlsdesc":
			s.TLSDescriptors = true
		case name == "data-sections":
			s.DataSections = true
		default:
			return nil, refuse("the link-time option " + option)
		}
	}
	return s, nil
}

func (j job) linkWholeProgram(ctx context.Context, scratch string) error {
	s, err := linkSettings(j)
	if err != nil {
		return err
	}
	merged, object := filepath.Join(scratch, "merged.bc"), filepath.Join(scratch, "program.o")
	if err := run(append(j.with("-o", merged), pluginOption+"O0", pluginOption+"emit-llvm").command(ctx)); err != nil {
		return err
	}
	bitcode, _ := os.ReadFile(merged)
	if !isBitcode(bitcode) {
		return run(j.command(ctx)) // no input was bitcode
	}
	if err := s.compileTo(ctx, object, j.after("-o"), bitcode); err != nil {
		return err
	}
	final, err := j.withObject(object, scratch)
	if err != nil {
		return err
	}
	return run(final.command(ctx))
}

// withObject returns the link with an object before its first library or bitcode, and without the bitcode that the
// linker would load again. The object defines all that the rest needs, so no bitcode is taken from a plain archive.
func (j job) withObject(object, scratch string) (final job, err error) {
	placed, whole := false, false
	for i, arg := range j {
		var data []byte
		if path := j.fileOf(arg); i > 0 && j[i-1] != "-o" && j[i-1] != "-plugin" && (whole || !strings.HasPrefix(arg, "-l")) {
			data, _ = os.ReadFile(path) // most arguments are not files
		}
		switch strings.TrimLeft(arg, "-") {
		case "whole-archive":
			whole = true
		case "no-whole-archive":
			whole = false
		}
		if !placed && (isBitcode(data) || archive.Is(data) || strings.HasPrefix(arg, "-l") || whole) {
			final, placed = append(final, object), true
		}
		if whole && archive.Is(data) {
			if arg, err = withoutBitcode(j.fileOf(arg), data, filepath.Join(scratch, fmt.Sprint(i, ".a"))); err != nil {
				return nil, err
			}
		}
		if !isBitcode(data) {
			final = append(final, arg)
		}
	}
	if !placed {
		return nil, refuse("-flto with all its inputs in a response file or script of the linker's")
	}
	return final, nil
}

// fileOf returns the file that an argument of a link names, or the first that -l finds.
func (j job) fileOf(arg string) string {
	name, isLibrary := strings.CutPrefix(arg, "-l")
	for i := 0; isLibrary && i < len(j); i++ {
		folder, ok := strings.CutPrefix(j[i], "-L")
		files := []string{"lib" + name + ".so", "lib" + name + ".a", strings.TrimPrefix(name, ":")}
		if j.has("-static") || j.has("-Bstatic") {
			files = files[1:]
		}
		for _, file := range files {
			if info, err := os.Stat(filepath.Join(folder, file)); ok && err == nil && info.Mode().IsRegular() {
				return filepath.Join(folder, file)
			}
		}
	}
	return arg
}

// withoutBitcode copies an archive's other members to a new one, and returns its path.
func withoutBitcode(path string, data []byte, copyPath string) (string, error) {
	members, err := archive.Follow(path, data)
	if err == nil {
		data, err = archive.Build(slices.DeleteFunc(members, func(m archive.Member) bool { return isBitcode(m.Data) }))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return copyPath, replace(copyPath, data)
}
