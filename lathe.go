// Package lathe optimises LLVM IR and compiles it to machine code.
//
// [CompileSource] takes the content of a file, and expands only a few of its functions at a time.
// [Compile] takes a module that a program has built or changed. Both may be called from many
// goroutines at once, and what they write depends only on the input, the options and any shared
// libraries that it is linked with.
package lathe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/optimize/expand"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

// Format is a kind of output. A module for a GPU gives PTX text as an Object or as Assembly.
type Format uint8

// The formats.
const (
	// Object is a relocatable ELF file.
	Object Format = iota
	// Assembly is text for GNU as.
	Assembly
	// Executable is a program for Linux, which starts in main. It is static if it uses no library.
	Executable
	// SharedLibrary is a shared object for Linux.
	SharedLibrary
)

// RelocationModel says where the code may be loaded.
type RelocationModel uint8

// The relocation models.
const (
	// PIC code can be linked into any executable or shared library. If the module has the flag
	// "PIE Level", it is only for executables.
	PIC RelocationModel = iota
	// Static code is only for executables that are not position-independent.
	Static
)

// CodeModel says how far apart code and data may be.
type CodeModel uint8

// The code models.
const (
	// Small puts all within 2 GB, unless the module asks for Medium.
	Small CodeModel = iota
	// Medium lets variables of over 64 KB lie anywhere.
	Medium
)

// FramePointer says which functions keep a frame pointer even if they have no need of one.
type FramePointer uint8

// The choices of function.
const (
	FramePointerNone FramePointer = iota
	FramePointerNonLeaf
	FramePointerAll
)

// Contraction says when a floating-point multiplication and an addition may be fused, and so rounded only once.
type Contraction uint8

// The choices, which are those of llc's -fp-contract.
const (
	// ContractOn fuses llvm.fmuladd, and the instructions that have the flag contract.
	ContractOn Contraction = iota
	// ContractFast fuses any.
	ContractFast
	// ContractOff fuses only the instructions that have the flag.
	ContractOff
)

// Optimization says which code goes through the optimiser.
type Optimization uint8

// The choices.
const (
	// OptimizeAuto optimises what a program has built, and what a file shows to be a front end's own output. A function that LLVM's
	// optimiser has marked (local_unnamed_addr, nosync or nofree) is left as it is. So is the whole of a file that has any such mark,
	// unless one of its other functions still keeps a plain variable in an alloca.
	OptimizeAuto Optimization = iota
	// OptimizeAlways optimises every function that is not optnone.
	OptimizeAlways
	// OptimizeNever only promotes allocas to registers.
	OptimizeNever
)

// Options controls a compile. The zero value asks for a position-independent object.
type Options struct {
	Target          Target
	Format          Format
	RelocationModel RelocationModel
	CodeModel       CodeModel
	// FramePointer applies to the functions that have no "frame-pointer" attribute.
	FramePointer FramePointer
	Contraction  Contraction
	// IntelSyntax asks for that, and not AT&T's, in Assembly for x86.
	IntelSyntax bool
	// FunctionSections and DataSections give each function or variable a section of its own, so that the
	// linker can drop those that are not used.
	FunctionSections, DataSections bool
	// TLSDescriptors has x86-64 code for ELF find a shared library's thread-local variables through descriptors, as AArch64 code always does.
	TLSDescriptors bool
	// CompressDebug compresses the debugging sections of an ELF object, with zlib.
	CompressDebug bool
	// SplitDebugName, if not empty, splits the DWARF 5 of an ELF object: the linker copies only lines and addresses, and a debugger
	// finds the rest in the file of this name. SplitDebug takes that .dwo file. If it is nil, the object holds both parts.
	SplitDebugName string
	SplitDebug     io.Writer
	// AddressSignificance gives an ELF object a table of the symbols whose addresses matter, so that a
	// linker can safely fold the others where they are identical.
	AddressSignificance bool
	// StackUsage, if not nil, is given a line for each function of an object or of assembly, as in clang's .su files.
	StackUsage io.Writer
	// Link lists libraries, such as NVIDIA's libdevice, whose functions a module for PTX may call.
	// Those that it does are compiled into it. For an Executable or a SharedLibrary it lists the other modules,
	// which are compiled whole. All are only read.
	Link []*ir.Module
	// Libraries names the shared libraries that an Executable or a SharedLibrary uses: "z" for libz.so, or a file's
	// name or path. Those of C and C++ need not be named. They are looked for in LibraryPaths, and then in the
	// system's folders, and are read for their symbols.
	Libraries, LibraryPaths []string
	// RunPaths lists folders in which to look for the libraries when the output is loaded. "$ORIGIN" is its own.
	RunPaths []string
	// SharedName is the name, or soname, that programs which link with a SharedLibrary will ask for.
	SharedName string
	Optimize   Optimization
	// OptimizeForSize has the optimiser treat every function as optsize.
	OptimizeForSize bool
	// KeepVariables leaves allocas in memory and the code of different lines apart, for a debugger's sake, and inlines only
	// what is alwaysinline. Functions that are optnone are always treated so.
	KeepVariables bool
	// Jobs is the most goroutines to work at once. Zero means GOMAXPROCS.
	Jobs int

	// VerifyAllocation proves, for each function, that register allocation has kept its meaning.
	VerifyAllocation bool
	// RewriteLimit, if set, stops the optimiser after so many rewrites, so that a search can find one that is wrong.
	RewriteLimit *int
	// PoisonStack makes the code overwrite stack as it frees it, so that a test notices any later use. Only x86-64 has it.
	PoisonStack bool
	// PrintAfter names the passes after which each function is printed. PrintAfterAll stands for all.
	PrintAfter    []string
	PrintAfterAll bool
	// Remarks prints, for each loop that is optimised, at what width it was vectorised or what prevented that.
	Remarks bool
	// TimePasses prints the time that each pass took, summed over the goroutines.
	TimePasses bool
	// Log is where those are printed, and warnings too.
	Log io.Writer
}

// Compile writes the code for m to w. It does not change m, and nothing else may until it returns.
//
// A fault in m is an [*ir.Error], and a bug in Lathe an [*InternalError]. The refusal of a valid module
// is an [*ir.Error] that matches [errors.ErrUnsupported]. Nothing is written to w
// until the whole module has compiled. Once ctx is done the compile stops, even within a function, and returns its error.
func Compile(ctx context.Context, w io.Writer, m *ir.Module, options Options) error {
	if m == nil {
		return errors.New("the module is nil")
	}
	return options.run(ctx, bridge.AllBackends(), bridge.Input{Module: m}, machine.Output{Writer: w})
}

// CompileSource is like [Compile] for the content of a file of IR, which may be text or bitcode.
// Errors call the file name.
func CompileSource(ctx context.Context, w io.Writer, name string, source []byte, options Options) error {
	return options.run(ctx, bridge.AllBackends(), bridge.Input{Name: name, Source: source}, machine.Output{Writer: w})
}

func init() {
	bridge.Run = func(ctx context.Context, backends bridge.Backends, input bridge.Input, options bridge.Options, output machine.Output) error {
		return options.(*Options).run(ctx, backends, input, output)
	}
}

func (o *Options) compile(s *driver.Session, backends bridge.Backends, input bridge.Input, output machine.Output) error {
	m := input.Module
	if m == nil {
		err := s.Stage("skeleton", func() (err error) {
			m, err = reader.ParseLazy(input.Name, input.Source)
			return err
		})
		if err != nil {
			return err
		}
	}
	if output.Image != nil {
		here, err := o.runningHere(m)
		if err != nil {
			return classify(s.Context, m, err)
		}
		o = here
		if m, err = withoutBuiltins(m, input.Module != nil, input.Replaced); err != nil {
			return err
		}
	}
	generator, err := o.generatorFor(backends, m)
	if err != nil {
		return classify(s.Context, m, err)
	}
	if input.Module == nil {
		// The target's layout decides the alignments that bodies leave out.
		m.Triple = o.Target.triple(m)
		if err := m.SetLayout(m.Layout.String()); err != nil {
			return err
		}
	}
	lowered := m
	if expansion := (expand.Options{Contraction: expand.Contraction(o.Contraction)}); expansion.Needed(m) {
		lower := expansion.InPlace
		if input.Module != nil {
			lower = expansion.Copy
		}
		err = s.Stage("expand", func() (err error) {
			lowered, err = lower(m)
			return err
		})
	}
	if s.Optimization.InPlace = input.Module == nil || lowered != m; err == nil {
		err = generator.compile(s, output, lowered)
	}
	return classify(s.Context, m, err)
}

func (o *Options) run(ctx context.Context, backends bridge.Backends, input bridge.Input, output machine.Output) error {
	if o.Jobs < 0 || o.Format > SharedLibrary || o.RelocationModel > Static || o.CodeModel > Medium || o.FramePointer > FramePointerAll || o.Contraction > ContractOff || o.Optimize > OptimizeNever {
		return errors.New("one of the options Jobs, Format, RelocationModel, CodeModel, FramePointer, Contraction and Optimize is out of range")
	}
	s := &driver.Session{
		Context: ctx, Jobs: cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)), Log: cmp.Or(o.Log, io.Discard),
		PrintAfter: o.PrintAfter, PrintAfterAll: o.PrintAfterAll, TimePasses: o.TimePasses, Remarks: o.Remarks,
		Optimization: driver.Optimization{Mode: driver.Mode(o.Optimize), OnlyAlwaysInline: o.KeepVariables, ForSize: o.OptimizeForSize},
	}
	if o.RewriteLimit != nil {
		s.Optimization.Limit = new(*o.RewriteLimit)
	}
	if output.Sink != nil {
		// Whoever asks about a loop that they wrote in SSA form means that loop.
		s.Optimization.AsWritten, s.Optimization.Restart = true, output.Sink.Restart
	}
	output.CompressDebug, output.ListSignificant, output.StackUsage = o.CompressDebug, o.AddressSignificance, o.StackUsage
	output.SplitDebugName, output.SplitDebug = o.SplitDebugName, o.SplitDebug
	build := o.compile
	if o.Format >= Executable && output.Writer != nil {
		build = o.link
	}
	err := build(s, backends, input, output)
	if bug, ok := errors.AsType[*driver.Bug](err); ok {
		return (*InternalError)(bug)
	} else if err != nil {
		return err
	}
	return s.ReportTimes()
}
