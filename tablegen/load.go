// Package tablegen evaluates LLVM's TableGen language.
//
// It needs source text and a way to find included files. It leaves a set of immutable records,
// which any number of goroutines may read. It knows no target and gives no meaning to any class.
//
// Evaluation is by substitution: an expression that names a template argument, a loop variable or
// a field stays a tree, and folds as its variables become known. Fields are substituted last, when
// a record is complete, so a `let` reaches every field that was computed from the one it sets.
package tablegen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// A Source is the text of one file, and the name by which messages call it.
type Source struct {
	Name string
	Text string
}

// ReadFile reads a source from the file system.
func ReadFile(name string) (Source, error) {
	text, err := os.ReadFile(name)
	return Source{Name: name, Text: string(text)}, err
}

// A Resolver finds the file for `include "name"` in the source called from.
// If it has no such file, its error wraps [fs.ErrNotExist].
type Resolver func(name, from string) (Source, error)

// Dirs looks beside the including file, then in the working directory, then in each of dirs.
func Dirs(dirs ...string) Resolver {
	return func(name, from string) (Source, error) {
		if filepath.IsAbs(name) {
			return ReadFile(name)
		}
		for _, dir := range append([]string{filepath.Dir(from), "."}, dirs...) {
			if src, err := ReadFile(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
				return src, err
			}
		}
		return Source{}, fs.ErrNotExist
	}
}

// FS looks in fsys: beside the including file, then at the root.
func FS(fsys fs.FS) Resolver {
	return func(name, from string) (Source, error) {
		for _, file := range []string{path.Join(path.Dir(from), name), path.Clean(name)} {
			if !fs.ValidPath(file) {
				continue
			}
			if text, err := fs.ReadFile(fsys, file); !errors.Is(err, fs.ErrNotExist) {
				return Source{Name: file, Text: string(text)}, err
			}
		}
		return Source{}, fs.ErrNotExist
	}
}

// FirstOf asks each resolver in turn until one has the file.
func FirstOf(resolvers ...Resolver) Resolver {
	return func(name, from string) (Source, error) {
		for _, resolve := range resolvers {
			if src, err := resolve(name, from); !errors.Is(err, fs.ErrNotExist) {
				return src, err
			}
		}
		return Source{}, fs.ErrNotExist
	}
}

// Options configure [Load]. The zero value is ready to use.
type Options struct {
	// Include finds included files. If it is nil, no file can be included.
	Include Resolver
	// IncludeOnce skips a source whose name has been read before, as if it had include guards.
	IncludeOnce bool
	// Defines are the macros that #ifdef sees from the start.
	Defines []string
	// Dump receives the notes of `dump` statements. If it is nil, they are dropped.
	Dump io.Writer
	// MaxSteps bounds time and memory: a step is one substitution or about eight bytes allocated.
	// Zero means [DefaultMaxSteps].
	MaxSteps int
}

// DefaultMaxSteps is the default for [Options.MaxSteps].
const DefaultMaxSteps = 1 << 28

const (
	maxIncludeDepth = 100
	maxNesting      = 1000    // of statements, types and expressions as written
	maxValueDepth   = 10_000  // of a computed value
	maxRecursion    = 50_000  // of substitution, through fields and classes that call themselves
	maxValueSize    = 1 << 24 // nodes in a value, counting a shared one each time it occurs
	maxBits         = 1 << 16
	maxErrors       = 100
)

// Load evaluates the sources in order, as if one file included them all.
//
// Its error holds one or more [*Error] values: every failed assertion is reported, and any
// other mistake ends the evaluation.
func Load(opts Options, sources ...Source) (records *Records, err error) {
	p := newParser(opts)
	defer func() {
		if r := recover(); r != nil {
			if _, ok := r.(abort); !ok {
				panic(r)
			}
		}
		if err = errors.Join(p.errs...); err != nil {
			records = nil
		}
	}()
	for _, name := range opts.Defines {
		if !isMacroName(name) {
			return nil, p.report(&Error{Msg: fmt.Sprintf("invalid macro name %q", name)})
		}
		p.macros[name] = true
	}
	for _, src := range sources {
		p.parseFile(src)
	}
	return p.records, nil
}
