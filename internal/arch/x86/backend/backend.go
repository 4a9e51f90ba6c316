// Package backend compiles a module for x86-64. It holds the table of passes, and decides what each
// function's attributes ask of them.
package backend

import (
	"cmp"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/emit"
	"github.com/lathe-ir/lathe/internal/arch/x86/emulate"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/inspect"
	"github.com/lathe-ir/lathe/internal/arch/x86/lower"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/asm/gas"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
)

// Options says how to compile a module. Package lathe describes the fields.
type Options struct {
	Extension                      *extension.Extension
	Processor                      subtarget.Request
	FramePointer                   lower.FramePointer
	Text, Static, Medium           bool
	FunctionSections, DataSections bool
	KeepVariables                  bool
	VerifyAllocation               bool
}

// compilation is what the workers of one compile share. They write only to their own entries of functions.
type compilation struct {
	Options
	policy           linkage.Policy
	names            object.Names
	branchProtection bool
	// hasDebugInfo asks for call-frame information everywhere, so that a debugger can walk the stack.
	hasDebugInfo bool
	// debug is nil if nothing is to be described.
	debug     *dwarf.Module
	functions []object.Function
	// local is set if the code is to run on this machine.
	local *Local
	// emulator is set if that code may have an extension's instructions.
	emulator emit.Emulator
	// sink is set if the loop analysis wants each function, for the described machine.
	sink      routine.Sink
	described *routine.Machine
	// needsAssembler is set by a worker that cannot assemble a statement by itself, and assembling
	// says that the text is only a step on the way to an object.
	needsAssembler atomic.Bool
	assembling     bool
}

// idleWorkers keeps workers' memory from one compile to the next.
var idleWorkers sync.Pool

// Compile writes the code for m to w, or leaves it there if w is a *Local.
func (options Options) Compile(s *driver.Session, w io.Writer, m *ir.Module) error {
	c := &compilation{Options: options}
	c.local, _ = w.(*Local)
	if c.sink, _ = w.(routine.Sink); c.sink != nil {
		c.sink.Begin()
		c.described = inspect.NewMachine(c.Extension.Set())
	}
	if err := s.Stage("prepare", func() error { return c.prepare(m) }); err != nil {
		return err
	}
	file, err := c.build(s, m)
	if err != nil {
		return err
	}
	if c.local != nil {
		c.local.Module, c.local.File = m, file
		return s.Stage("resolve", file.Resolve)
	}
	write := elf.Write
	if options.Text {
		write = gas.Write
	}
	return s.Stage("write", func() error { return write(s.Writer(w), file) })
}

// build returns the module's object. If its assembly reaches beyond single statements, that is made by
// compiling to text and assembling the whole, which may mean a second run.
func (c *compilation) build(s *driver.Session, m *ir.Module) (*object.File, error) {
	declared, simple := declarations(m)
	if !c.Text && simple {
		file, err := c.compile(s, m)
		if err != nil {
			return nil, err
		} else if !c.needsAssembler.Load() {
			file.Symbols = append(file.Symbols, declared...)
			return file, nil
		}
	}
	c.assembling, c.Text, c.names = !c.Text, true, placing.Names(m, c.policy)
	file, err := c.compile(s, m)
	if err != nil {
		return nil, err
	}
	if file.Assembly = m.Asm; strings.Contains(m.Asm, ".intel_syntax") {
		file.Assembly += "\n\t.att_syntax"
	}
	if c.assembling {
		err = s.Stage("assemble", func() (err error) {
			file, err = c.assemble(m, file)
			return err
		})
	}
	return file, err
}

// compile runs the passes on every function and merges the results.
func (c *compilation) compile(s *driver.Session, m *ir.Module) (*object.File, error) {
	merger := placing.New(m, placing.Options{
		Layout: Layout(), Policy: c.policy, Text: c.Text, FunctionSections: c.FunctionSections, DataSections: c.DataSections,
		Frames: placing.FrameConvention{Factors: frameFactors, Initial: parse.InitialFrame}, Notes: notes(m),
	})
	c.debug = dwarf.New(m, c.Text)
	err := driver.Run(s, driver.Plan[*worker]{
		Module: m, Passes: passes(), Acquire: c.acquire, Release: release,
		Data: func() (int, error) {
			if c.debug != nil {
				c.debug.DescribeUnits()
			}
			return merger.AddData()
		},
		Start: func(functions int) {
			if c.functions = make([]object.Function, functions); c.debug != nil {
				c.debug.Start(functions)
			}
		},
	})
	if err != nil || !c.Text && c.needsAssembler.Load() {
		return nil, err
	}
	var file *object.File
	err = s.Stage("merge", func() (err error) {
		if file, err = merger.Finish(c.functions); err == nil && c.debug != nil {
			c.debug.AddSections(file, merger)
		}
		return cmp.Or(m.MetadataError(), err)
	})
	return file, err
}

// frameFactors says that code counts in bytes, data in units of -8, and register 16 is the return address.
const frameFactors = "\x01\x78\x10"

func (c *compilation) prepare(m *ir.Module) error {
	c.policy, c.branchProtection = linkage.NewPolicy(m, c.Static), linkage.FlagSet(m, branchProtectionFlag)
	if c.Medium || codeModel(m) == mediumModel {
		c.policy.LargeFrom = linkage.MediumLimit(m)
	}
	if c.local != nil {
		c.policy = linkage.Policy{Whole: true, Executable: c.local.Executable}
		if c.Extension != nil {
			c.local.Emulator = emulate.New(c.Extension)
			c.emulator = c.local.Emulator.Replace
		}
	}
	c.hasDebugInfo = len(m.NamedNodes("llvm.dbg.cu")) > 0
	return cmp.Or(c.Processor.Check(c.Extension.Set()), checkModule(m))
}

func (c *compilation) acquire() *worker {
	w, ok := idleWorkers.Get().(*worker)
	if !ok || w.madeFor != c.Extension {
		w = newWorker(c.Extension)
	}
	w.compilation = c
	return w
}

func release(w *worker) {
	w.compilation, w.describer, w.store = nil, nil, object.Store{}
	clear(w.chosen)
	idleWorkers.Put(w)
}
