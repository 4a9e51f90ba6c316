// Package toolchain does what a C compiler's driver does after compiling for GNU/Linux: it adds the start of a program
// and the parts of the C library that no shared object has, finds the libraries, and links.
//
// It needs modules that were compiled to be linked by Lathe. It runs no other program, and reads only shared libraries.
package toolchain

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// Toolchain links for one processor.
type Toolchain struct {
	Machine *link.Machine
	// Compile compiles IR that Lathe wrote itself, to be linked beside the user's modules.
	Compile func(text string) (*object.File, error)
}

// Unit is a compiled module. Its File has been resolved.
type Unit struct {
	Module *ir.Module
	File   *object.File
}

// Options says what to link with. Package lathe describes the fields.
type Options struct {
	Libraries, LibraryPaths, RunPaths []string
	SharedName                        string
}

//go:embed nonshared.ll
var nonshared string

// nonsharedSource is builtins.Source for the parts of the C library that no shared object has.
func nonsharedSource(name string) string {
	if slices.Contains([]string{"__dso_handle", "atexit", "at_quick_exit", "pthread_atfork"}, name) {
		return nonshared
	}
	if strings.HasPrefix(name, "__cpu_") { // only the static libgcc has these
		return builtins.Source(name)
	}
	return ""
}

// LinkWith joins the files, and the modules that source gives for the names that they leave undefined.
func (t Toolchain) LinkWith(source func(name string) string, output link.Output, files []*object.File) (*link.Linker, error) {
	var texts []string
	for _, file := range files {
		for i := range file.Symbols {
			if s := &file.Symbols[i]; !s.Defined() {
				if text := source(s.Name); text != "" && !slices.Contains(texts, text) {
					texts = append(texts, text)
				}
			}
		}
	}
	for _, text := range texts {
		file, err := t.Compile(text)
		if err != nil {
			return nil, err
		}
		files = append(slices.Clip(files), file)
	}
	return link.New(t.Machine, output, files...)
}

// Hosted joins files that use the C library, and what they need of the parts of it that no shared object has.
func (t Toolchain) Hosted(output link.Output, files ...*object.File) (*link.Linker, error) {
	return t.LinkWith(nonsharedSource, output, files)
}

func needsLibrary(i *link.Import) bool { return !i.Weak && builtins.Source(i.Name) == "" }

func filesOf(units []Unit) (files []*object.File) {
	for _, u := range units {
		files = append(files, u.File)
	}
	return files
}

// definer returns the module that defines a symbol for the others, or nil.
func definer(units []Unit, name string) *ir.Module {
	for _, u := range units {
		if g := u.Module.Lookup(name); g != nil && linkage.Defines(g) && !g.Linkage.IsLocal() {
			return u.Module
		}
	}
	return nil
}

// ownEntry is the symbol at which a program with no main starts.
const ownEntry = "_start"

// Executable returns a program that starts in main. It is static if it needs no library.
func (t Toolchain) Executable(units []Unit, options Options) ([]byte, error) {
	files, output := filesOf(units), link.Output{Entry: ownEntry, Protected: true}
	alone, err := link.New(t.Machine, output, files...)
	if err != nil {
		return nil, err
	}
	options.Libraries = slices.Concat(options.Libraries, dependentLibraries(units))
	static := len(options.Libraries) == 0 && !slices.ContainsFunc(alone.Imports(), needsLibrary)
	if main := definer(units, "main"); main != nil || !alone.Defines(ownEntry) {
		if main == nil {
			main = units[0].Module // whose fault Start then explains
		}
		start, err := t.Start(main, "main", static)
		if err != nil {
			return nil, err
		}
		files, output.Entry = append(files, start...), EntryName
	}
	if static {
		linker, err := t.LinkWith(builtins.Source, output, files)
		if err != nil {
			return nil, err
		}
		return linker.StaticImage()
	}
	return t.dynamicImage(output, units, files, options)
}

// SharedLibrary returns a shared object. What no library defines is left for the program that loads it.
func (t Toolchain) SharedLibrary(units []Unit, options Options) ([]byte, error) {
	files := filesOf(units)
	for _, file := range files {
		for i := range file.Symbols {
			if s := &file.Symbols[i]; s.Defined() && s.Binding > object.Local && s.Visibility != object.Hidden && strings.Contains(s.Name, "@") {
				return nil, fmt.Errorf("a shared library cannot define symbol versions, as %q would", s.Name)
			}
		}
	}
	options.Libraries = slices.Concat(options.Libraries, dependentLibraries(units))
	return t.dynamicImage(link.Output{Interposable: true, Protected: true}, units, files, options)
}

func (t Toolchain) dynamicImage(output link.Output, units []Unit, files []*object.File, options Options) ([]byte, error) {
	linker, err := t.Hosted(output, files...)
	if err != nil {
		return nil, err
	}
	search := newSearch(t.Machine, options.LibraryPaths, linker.Imports())
	if err := search.useAll(options.Libraries); err != nil {
		return nil, err
	}
	if undefined := search.undefined(); output.Entry != "" && len(undefined) > 0 {
		return nil, undefinedError(units, undefined)
	}
	return linker.DynamicImage(link.Dynamic{Needed: search.needed, RunPaths: options.RunPaths, Name: options.SharedName})
}

// dependentLibraries returns the names in `#pragma comment(lib)`.
func dependentLibraries(units []Unit) (names []string) {
	for _, u := range units {
		for _, node := range u.Module.NamedNodes("llvm.dependent-libraries") {
			names = append(names, node.Operand(0).Text())
		}
	}
	return names
}

// undefinedError blames the declaration of the first of the names, and lists a few more.
func undefinedError(units []Unit, names []string) error {
	const mostListed = 10
	note := "name the library that has it with -l, or the module with the other inputs"
	if others := names[1:]; len(others) > 0 {
		note = fmt.Sprintf("%d more are undefined, among them %s; %s", len(others), strings.Join(others[:min(len(others), mostListed)], ", "), note)
	}
	for _, u := range units {
		if g := u.Module.Lookup(names[0]); g != nil {
			err := g.Errorf("no module or library defines it")
			err.Note = note
			return err
		}
	}
	return errors.New("no module or library defines " + names[0] + ": " + note)
}
