package machine

import (
	"io"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Options are the user's choices. Package lathe describes them.
type Options struct {
	Processor                      Request
	FramePointer                   FramePointer
	Text, Static, Medium           bool
	FunctionSections, DataSections bool
	IntelSyntax                    bool
	TLSDescriptors                 bool
	KeepVariables                  bool
	PoisonStack                    bool
	VerifyAllocation               bool
}

// Request names a processor and a list of features, such as "+avx2,-bmi". Either may be empty.
type Request struct {
	CPU, Features string
	// TuneCPU, if not empty, is the processor to make the code fast on.
	TuneCPU string
	// PreferredBits, if not zero, is the widest vector that is worth using. NeededBits, if not negative, is the widest
	// that the function's source names, and so must be passed in one register.
	PreferredBits int
	NeededBits    int
}

// FramePointer says which functions keep a frame pointer that they do not need.
type FramePointer uint8

// The choices. A function's own "frame-pointer" attribute overrides them.
const (
	FramePointerNone FramePointer = iota
	FramePointerNonLeaf
	FramePointerAll
)

// Output says where the results of a compile go. Any field may be nil.
type Output struct {
	// Writer takes the object file or the assembly.
	Writer io.Writer
	// CompressDebug and ListSignificant are passed on to the object.File that is written.
	CompressDebug   bool
	ListSignificant bool
	// SplitDebugName, if not empty, is where a debugger will find the debug information that needs no linking.
	// SplitDebug takes that as a file of its own. If it is nil, that stays in the object.
	SplitDebugName string
	SplitDebug     io.Writer
	// StackUsage takes a line for each function, with the size of its frame.
	StackUsage io.Writer
	// Image takes code that is to run on this machine.
	Image *Image
	// Part takes code that Lathe is to link into a file.
	Part *Part
	// Sink is shown the instructions of each function.
	Sink routine.Sink
	// Observe is shown each function once it has been emitted, on the goroutine that compiled it.
	Observe func(*Function)
}

// Image is a module compiled to run on this machine: as a link unit by itself, and for this processor
// wherever it names none.
type Image struct {
	// Executable says that the code is for a program, and not a shared object. The compile sets the other fields.
	Executable bool
	Module     *ir.Module
	// File has been resolved.
	File *object.File
	// Emulator is set if File may call routines that stand in for instructions.
	Emulator Emulator
}

// Part is a module compiled as a part of an executable or a shared library.
type Part struct {
	// Executable says which. Indirect says that it is neither, and that the code must reach every global by a call, a
	// jump or the GOT. The compile sets the other fields.
	Executable, Indirect bool
	Module               *ir.Module
	// File has been resolved.
	File    *object.File
	Linking *link.Machine
}

// Emulator stands in for instructions that no processor has.
type Emulator interface {
	// Runtime returns the IR of the routines that the code calls, or "". With count, they print how often each ran.
	Runtime(count bool) string
}

// Module is what the workers of one compile share. While they run, only NeedsAssembler changes.
type Module struct {
	IR *ir.Module
	Options
	Output Output
	Policy linkage.Policy
	// Functions is the number of functions that the object defines.
	Functions int
	// Assembly is the module-level assembly, as it goes into text.
	Assembly string
	// BranchProtection says that indirect branches may land only on marked instructions.
	BranchProtection bool

	// EmitsText says that functions become text, with the symbols spelled by Names. If Options.Text
	// is not set, the text is then assembled.
	EmitsText bool
	Names     object.Names
	// NeedsAssembler is set by a Backend that meets inline assembly which cannot be assembled by itself.
	NeedsAssembler atomic.Bool
}

// Function is a function on its way through the passes.
type Function struct {
	Module *Module
	// Number is its place among the functions that the object defines.
	Number    int
	Features  mc.Features
	Additions *Additions
	// Debuggable says that it is compiled for a debugger's sake, and HasSource that it has debug information.
	Debuggable, HasSource bool
	// HasStackMaps asks for the marks that debug information has.
	HasStackMaps bool

	// Body is the IR, and BodyGraph its control flow by block index.
	Body      *ir.Body
	BodyGraph *graph.Graph[int32]
	// Legal is what legalisation left beside Body.
	Legal legalize.Result

	// Code is the machine IR. CodeGraph is its control flow, from register allocation on.
	Code      mir.Func
	CodeGraph mir.Graph

	// Parameters, Calls and Arguments say how values enter and leave. Selection fills them only if HasSource.
	Parameters, Arguments []Passed
	Calls                 []Call

	// Remark, if not nil, takes what the pass in hand has to say about an instruction.
	Remark func(at *ir.Instruction, message string)
	// Warnings holds what Warn was given.
	Warnings []*ir.Error
}

// Passed is a parameter or an argument, or a legal part of one, and its place.
type Passed struct {
	Value *ir.Value
	Type  mc.Type
	Unit  mir.Unit
	// OnStack says that it stays, all through the function, at Offset among the stack arguments.
	OnStack bool
	Offset  int64
}

// Call is a call that the IR makes.
type Call struct {
	// Origin is that of its machine instruction. Callee is nil if it is indirect.
	Origin int32
	IsTail bool
	Callee *ir.Global
	// Arguments is the span of Function.Arguments that it passes in registers.
	Arguments mir.Span
}

// Warn notes a message for the user that does not stop the compile.
func (f *Function) Warn(warning *ir.Error) { f.Warnings = append(f.Warnings, warning) }

// HasAttribute reports whether the function has an attribute of that kind.
func (f *Function) HasAttribute(kind ir.AttrKind) bool { return f.Body.Function().Attributes.Has(kind) }

// OptimizesSize reports whether the function prefers small code to fast code.
func (f *Function) OptimizesSize() bool {
	return f.HasAttribute(ir.AttrOptSize) || f.HasAttribute(ir.AttrMinSize)
}
