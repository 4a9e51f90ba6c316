package cc

// With -Clinker-plugin-lto, rustc writes bitcode wherever it would write an object. Libraries are compiled when rustc
// has finished with them. For anything that it links, this program stands in for the linker too.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/objfile/archive"
)

// linkVariable holds a crate's settings while rustc runs, and tells this program that it was started as the linker.
const linkVariable = "LATHE_RUST_LINK"

// crate is what rustc's arguments ask of the back end.
type crate struct {
	Linker, CPU                  string
	Static, Optimised, NeedsLLVM bool
}

func (c *crate) options() lathe.Options {
	s := newSettings()
	s.Target.CPU, s.FunctionSections, s.DataSections, s.KeepVariables = c.CPU, true, true, !c.Optimised
	if c.Static {
		s.RelocationModel = lathe.Static
	}
	if !c.Optimised || c.NeedsLLVM {
		s.leaveToLLVM()
	}
	return s.Options
}

// rustFlags gives each of rustc's flags its values, joined by commas. A flag of -C is named without it.
type rustFlags map[string]string

func readRustFlags(args []string) rustFlags {
	flags := rustFlags{}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(args) && listed("-C --codegen --emit --crate-type --print --out-dir -o", arg) {
			i++
			value = args[i]
		} else if setting, ok := strings.CutPrefix(arg, "-C"); ok {
			name, value = "-C", setting
		}
		switch name {
		case "-C", "--codegen":
			name, value, _ = strings.Cut(value, "=")
			flags[strings.ReplaceAll(name, "_", "-")] = cmp.Or(value, "yes")
		case "-O":
			flags["opt-level"] = "3"
		default:
			flags[name] += "," + value
		}
	}
	return flags
}

func (f rustFlags) isOn(name string) bool {
	return f[name] != "" && !listed("no n off false none", f[name])
}

func (f rustFlags) includes(name, value string) bool {
	return slices.ContainsFunc(strings.Split(f[name], ","), func(item string) bool { return item == value || strings.HasPrefix(item, value+"=") })
}

// leavesCodeForLater reports whether rustc generates no code, or keeps bitcode for an -Clto that comes later.
func (f rustFlags) leavesCodeForLater() bool {
	asks := f["--print"]+f["--version"]+f["-V"]+f["-vV"]+f["-Vv"]+f["--help"]+f["-h"]+f["--explain"] != ""
	noCode := f["--emit"] != "" && !f.includes("--emit", "link") && !f.includes("--emit", "obj") && !f.includes("--emit", "asm")
	// cargo passes -Cembed-bitcode=no unless a crate is wanted for link-time optimisation.
	forLink := f["extra-filename"] != "" && f["embed-bitcode"] == "" && !f.isOn("lto") && (f.includes("--crate-type", "lib") || f.includes("--crate-type", "rlib"))
	return asks || noCode || forLink
}

func (f rustFlags) check() error {
	for _, name := range [...]string{"llvm-args", "split-debuginfo", "linker-plugin-lto"} {
		if f.isOn(name) {
			return refuse("-C" + name)
		}
	}
	if model := f["relocation-model"]; model != "" && !listed("pic pie static default", model) {
		return refuse("-Crelocation-model=" + model)
	} else if f.includes("--emit", "asm") {
		return refuse("--emit=asm")
	}
	return nil
}

// Rustc runs a Rust compiler, with Lathe as its optimiser and back end.
func Rustc(ctx context.Context, rustc string, args []string) error {
	flags := readRustFlags(args)
	if len(args) == 0 || flags.leavesCodeForLater() {
		return run(command(ctx, rustc, args...))
	} else if err := flags.check(); err != nil {
		return err
	}
	c := crate{
		Linker: cmp.Or(flags["linker"], "cc"), CPU: flags["target-cpu"], Static: flags["relocation-model"] == "static",
		Optimised: cmp.Or(flags["opt-level"], "0") != "0",
		NeedsLLVM: flags["instrument-coverage"]+flags["profile-generate"]+flags["profile-use"]+flags["passes"] != "" ||
			slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "sanitizer=") }),
	}
	self, err := os.Executable()
	encoded, _ := json.Marshal(c) // it has only strings and booleans
	if err != nil {
		return err
	}
	extra := []string{"-Clinker-plugin-lto", "-Clinker=" + self}
	if c.Optimised && !c.NeedsLLVM {
		// Lathe inlines only within a module, and uses every processor for one.
		extra = append(extra, "-Cno-prepopulate-passes", "-Cpasses=name-anon-globals", "-Ccodegen-units=1")
	}
	front := command(ctx, rustc, slices.Concat(args, extra)...)
	front.Env = append(os.Environ(), linkVariable+"="+string(encoded))
	if err := run(front); err != nil {
		return err
	}
	paths, err := flags.unlinkedOutputs(ctx, rustc, args)
	for _, path := range paths {
		if err = cmp.Or(err, c.compileFile(ctx, path)); err != nil {
			removeRegular(path)
		}
	}
	return err
}

// unlinkedOutputs returns the archives and objects that rustc may have written.
func (f rustFlags) unlinkedOutputs(ctx context.Context, rustc string, args []string) (paths []string, err error) {
	folder, objects := strings.TrimPrefix(f["--out-dir"], ","), f.includes("--emit", "obj")
	if !objects && !f.includes("--crate-type", "lib") && !f.includes("--crate-type", "rlib") && !f.includes("--crate-type", "staticlib") && f["extra-filename"] != "" {
		return nil, nil
	} else if f["-o"] != "" {
		return []string{f["-o"][1:]}, nil
	}
	stem := f["extra-filename"]
	if name := job(append([]string{rustc}, args...)).after("--crate-name"); name != "" {
		stem = name + stem
	} else {
		names, err := exec.CommandContext(ctx, rustc, append(slices.Clip(args), "--print=crate-name")...).Output()
		if err != nil {
			return nil, fmt.Errorf("cannot find what rustc wrote: %s", err.Error())
		}
		stem = string(bytes.TrimSpace(names)) + stem
	}
	for _, name := range [...]string{"lib" + stem + ".rlib", "lib" + stem + ".a", stem + ".o"} {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths, nil
}

// compileFile turns a file of bitcode, or the bitcode in an archive, into objects. It leaves any other file alone.
func (c *crate) compileFile(ctx context.Context, path string) error {
	data, _ := os.ReadFile(path) // it need not exist
	members, err := []archive.Member{{Name: path, Data: data}}, error(nil)
	if archive.Is(data) {
		members, err = archive.Members(data)
	}
	if err != nil || !slices.ContainsFunc(members, func(m archive.Member) bool { return isBitcode(m.Data) }) {
		return err
	}
	group := newGroup()
	for i := range members {
		if m := &members[i]; isBitcode(m.Data) {
			group.Go(func() (err error) {
				m.Data, err = compile(ctx, m.Name, m.Data, c.options())
				return err
			})
		}
	}
	if err = group.Wait(); err == nil && archive.Is(data) {
		members[0].Data, err = archive.Build(members)
	}
	if err != nil {
		return err
	}
	return replace(path, members[0].Data)
}

func newGroup() *errgroup.Group {
	group := new(errgroup.Group)
	group.SetLimit(runtime.GOMAXPROCS(0))
	return group
}

// IsRustLinker reports whether Rustc's compiler has started this program as its linker.
func IsRustLinker() bool { return os.Getenv(linkVariable) != "" }

// LinkRust compiles the bitcode among a link's inputs, and then runs the real linker.
func LinkRust(ctx context.Context, args []string) error {
	var c crate
	if err := cmp.Or(json.Unmarshal([]byte(os.Getenv(linkVariable)), &c), os.Unsetenv(linkVariable)); err != nil {
		return fmt.Errorf("%s: %w", linkVariable, err)
	}
	// rustc puts a long command in a file, with an argument on each line.
	list, inFile := strings.CutPrefix(args[0], "@")
	if inFile {
		text, err := os.ReadFile(list)
		if err != nil {
			return err
		}
		args = strings.Split(string(text), "\n")
	}
	group := newGroup()
	var kept []string
	for _, arg := range args {
		if path := arg; strings.HasSuffix(arg, ".o") {
			if inFile {
				path = strings.NewReplacer(`\\`, `\`, `\ `, " ").Replace(arg)
			}
			group.Go(func() error { return c.compileFile(ctx, path) })
		}
		if !strings.HasPrefix(arg, "-Wl,"+pluginOption) {
			kept = append(kept, arg)
		}
	}
	err := group.Wait()
	if inFile && err == nil {
		kept, err = []string{"@" + list}, replace(list, []byte(strings.Join(kept, "\n")))
	}
	if err != nil {
		return err
	}
	return run(command(ctx, c.Linker, kept...))
}
