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
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// A Source is the text of one file, and the name by which messages call it.
type Source struct {
	Name string
	Text string

	// embedded says that Name is a path in an fs.FS, not in the file system.
	embedded bool
	// siblings is asked first for the files that this one includes.
	siblings Resolver
}

// identity is the same for each spelling of a file's path.
func (s Source) identity() string {
	if abs, err := filepath.Abs(s.Name); err == nil && !s.embedded {
		return abs
	}
	return s.Name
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
				return Source{Name: file, Text: string(text), embedded: true}, err
			}
		}
		return Source{}, fs.ErrNotExist
	}
}

// FirstOf asks each resolver in turn until one has the file. For what that file includes, the
// search starts at the resolver that had it, so a user's files cannot replace parts of a library.
func FirstOf(resolvers ...Resolver) Resolver {
	return func(name, from string) (Source, error) {
		for i, resolve := range resolvers {
			if src, err := resolve(name, from); !errors.Is(err, fs.ErrNotExist) {
				src.siblings = FirstOf(slices.Concat(resolvers[i:], resolvers[:i])...)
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
	// IncludeOnce skips a file that has been read before, as if it had include guards.
	IncludeOnce bool
	// Defines are the macros that #ifdef sees from the start.
	Defines []string
	// Declare, if not nil, is asked about a name that is used but not defined. If it returns a class, which
	// must take no arguments, the name becomes a record of that class.
	Declare func(name string) (class string)
	// DefaultPrefix, if not empty, lets a library add names without taking any from its users: a class or
	// record that is used but not defined is sought again with this before its name.
	DefaultPrefix string
	// Dump receives the notes of `dump` statements. If it is nil, they are dropped.
	Dump io.Writer
	// MaxSteps bounds time and memory: a step is one substitution or about eight bytes allocated.
	// Zero means [DefaultMaxSteps].
	MaxSteps int
}

// DefaultMaxSteps is the default for [Options.MaxSteps].
const DefaultMaxSteps = 1 << 27

const (
	maxIncludeDepth = 100
	maxNesting      = 1000    // of types, and of statements and expressions as written
	maxValueDepth   = 10_000  // of a computed value
	maxRecursion    = 50_000  // of substitution, through fields and classes that call themselves
	maxValueSize    = 1 << 24 // nodes in a value, counting a shared one each time it occurs
	maxBits         = 1 << 16
	maxParams       = 1000
	maxAncestors    = 1000 // of a record, counting each once for every way to it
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
			p.failAt(Pos{}, "invalid macro name %q", name)
		}
		p.macros[name] = true
	}
	for _, src := range sources {
		p.parseFile(src)
	}
	return p.records, nil
}
