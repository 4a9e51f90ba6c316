// Package pipeline compiles a module for any processor with registers. It holds the table of passes, and
// merges their results into one object.
//
// It needs a machine.Target and a module's skeleton. It changes nothing in the module.
package pipeline

import (
	"cmp"
	"io"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/stackmap"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// compilation is what the workers of one compile share. They write only to their own entries of functions.
type compilation struct {
	machine.Module
	target machine.Target
	// alwaysUnwinds asks for every frame to be described, so that a debugger or the system can walk the stack.
	alwaysUnwinds bool
	// debug is nil if nothing is to be described.
	debug *dwarf.Module
	// split is the .dwo file, if there is to be one.
	split     *object.File
	functions []object.Function
	// stackMaps is by function too. It is nil if the module has none.
	stackMaps []stackmap.Function
	warnings  warnings
	// stackUsage is nil unless the output asks for it.
	stackUsage []string
}

// Compile compiles m for the target.
func Compile(s *driver.Session, target machine.Target, m *ir.Module, options machine.Options, output machine.Output) error {
	c := &compilation{Module: machine.Module{IR: m, Options: options, Output: output, Assembly: m.Asm}, target: target}
	if output.StackUsage != nil {
		c.Output.Observe = func(fn *machine.Function) {
			if c.noteStackUsage(fn); output.Observe != nil {
				output.Observe(fn)
			}
		}
	}
	if err := s.Stage("prepare", c.prepare); err != nil {
		return err
	}
	file, err := c.build(s)
	switch err = cmp.Or(err, c.warnings.write(s.Log), c.writeStackUsage()); {
	case err != nil:
		return err
	case output.Image != nil:
		output.Image.Module, output.Image.File = m, file
		return s.Stage("resolve", file.Resolve)
	case output.Part != nil:
		output.Part.Module, output.Part.File, output.Part.Linking = m, file, target.Objects().Linking
		return s.Stage("resolve", file.Resolve)
	case output.Writer != nil:
		file.CompressDebug, file.ListSignificant = output.CompressDebug, output.ListSignificant
		write := target.Objects().WriteObject
		if c.Text {
			write = target.Objects().WriteAssembly
		}
		return s.Stage("write", func() error { return c.write(s, write, file) })
	}
	return nil
}

// write writes the object, and then the file that has been split from it, if one is wanted.
func (c *compilation) write(s *driver.Session, write func(io.Writer, *object.File) error, file *object.File) error {
	if err := write(s.Writer(c.Output.Writer), file); err != nil || c.split == nil {
		return err
	}
	c.split.Arch, c.split.CompressDebug = file.Arch, file.CompressDebug
	return write(s.Writer(c.Output.SplitDebug), c.split)
}

func (c *compilation) prepare() error {
	m := c.IR
	c.Policy = linkage.NewPolicy(m, c.Static)
	if c.Medium || codeModel(m) == mediumModel {
		c.Policy.LargeFrom = linkage.MediumLimit(m)
	}
	if image := c.Output.Image; image != nil {
		c.Policy = linkage.Policy{Whole: true, Executable: image.Executable}
	} else if part := c.Output.Part; part != nil && part.Indirect {
		c.Policy = linkage.Policy{Indirect: true}
	} else if part != nil {
		c.Policy = c.Policy.LinkedByLathe(m, part.Executable)
	}
	c.alwaysUnwinds = len(m.NamedNodes("llvm.dbg.cu")) > 0 || c.objects().UnwindCodes != nil
	return cmp.Or(c.target.Prepare(&c.Module), checkModule(c.target, m))
}

// objects returns the target's format for this output.
func (c *compilation) objects() *objfile.Target {
	objects := c.target.Objects()
	if c.Output.Image != nil {
		return cmp.Or(objects.InMemory, objects)
	}
	return objects
}

// build returns the module's object. Module-level assembly is assembled into that once it is compiled. Only
// inline assembly that cannot stand by itself, or may use the module's macros, takes the whole module through text,
// which may mean a second run.
func (c *compilation) build(s *driver.Session) (*object.File, error) {
	if c.objects().WriteAssembly == nil {
		return c.buildWithoutText(s)
	}
	if !c.Text && !strings.Contains(c.Assembly, ".macro") {
		file, err := c.compile(s)
		if err != nil || !c.NeedsAssembler.Load() && c.addAssembly(file) {
			return file, err
		}
	}
	c.EmitsText, c.Names = true, placing.Names(c.IR, c.Policy)
	file, err := c.compile(s)
	if err != nil {
		return nil, err
	}
	if file.Assembly = c.Assembly; !c.Text {
		err = s.Stage("assemble", func() (err error) {
			file, err = c.assemble(c.IR, file)
			return err
		})
	}
	return file, err
}

// compile runs the passes on every function and merges the results.
func (c *compilation) compile(s *driver.Session) (*object.File, error) {
	m := c.IR
	options := placing.Options{
		Layout: c.target.Layout(), Policy: c.Policy, Text: c.EmitsText, FunctionSections: c.FunctionSections, DataSections: c.DataSections,
		Notes: c.target.Notes(&c.Module),
	}
	placer := c.objects().NewPlacer(m, options)
	c.debug = dwarf.New(m, c.objects().Arch, c.EmitsText)
	if err := c.splitDebug(); err != nil {
		return nil, err
	}
	// Most functions are placed while the last are compiled. A fault in placing waits, as a worker's comes first.
	var placed int
	var placingErr error
	err := driver.Run(s, driver.Plan[*worker]{
		Module: m, Passes: passes(), IgnoresAliasing: true, Acquire: c.acquire, Release: release,
		Data: func() (int, error) {
			if c.debug != nil {
				c.debug.DescribeUnits()
			}
			return placer.AddData()
		},
		Merge: func(functions int) {
			if c.EmitsText || !c.NeedsAssembler.Load() {
				placed, placingErr = functions, s.Stage("merge", func() error { return placer.AddFunctions(c.functions[:functions]) })
			}
		},
		Start: func(functions int) {
			if stackmap.Used(m) {
				c.stackMaps = make([]stackmap.Function, functions)
			}
			if c.Output.StackUsage != nil {
				c.stackUsage = make([]string, functions)
			}
			if c.Functions, c.functions = functions, make([]object.Function, functions); c.debug != nil {
				c.debug.Start(functions)
			}
		},
	})
	if err != nil || !c.EmitsText && c.NeedsAssembler.Load() {
		return nil, err
	}
	var file *object.File
	err = s.Stage("merge", func() (err error) {
		if err = placingErr; err == nil {
			err = placer.AddFunctions(c.functions[placed:])
		}
		if err == nil {
			file, err = placer.Finish()
		}
		if err == nil && c.debug != nil {
			c.debug.AddSections(file, cmp.Or(c.split, file), placer)
		}
		if err == nil && c.stackMaps != nil {
			stackmap.AddSection(file, m, c.stackMaps, placer)
		}
		return cmp.Or(m.MetadataError(), err)
	})
	return file, err
}

// idleWorkers keeps workers' memory from one compile to the next.
var idleWorkers sync.Pool

func (c *compilation) acquire() *worker {
	w, ok := idleWorkers.Get().(*worker)
	if !ok || w.set != c.target.Set() {
		w = newWorker(c.target)
	}
	w.compilation = c
	return w
}

func release(w *worker) {
	w.compilation, w.fn.Module, w.describer, w.store = nil, nil, nil, object.Store{}
	w.legalizer.Linkage = nil
	clear(w.byAttributes)
	idleWorkers.Put(w)
}
