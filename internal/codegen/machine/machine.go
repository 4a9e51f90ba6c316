// Package machine says what a target must answer so that package pipeline can compile for it, and holds
// the state that the two share. It has no code generator of its own.
//
// A target implements [Target] for whole modules and [Backend] for functions. It builds its Backend from
// packages abi and emit, each of which has a smaller interface for the instructions that it cannot know.
package machine

import (
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Target is an architecture with registers, and the system that it runs. It never changes, so goroutines may share it.
type Target interface {
	// Name is what messages call the architecture.
	Name() string
	// Set describes the instructions and registers. Backends are reused between Targets that have the same Set.
	Set() *mc.Set
	Layout() *ir.DataLayout

	// Attributes is the target's column of the table of attributes, module flags and metadata.
	Attributes() AttributeChecker
	// Prepare refuses the options that the target does not support, and may adjust m.
	Prepare(m *Module) error
	// Features returns what a function may use, given the processor that its own attributes name.
	// An error is the input's fault.
	Features(m *Module, own Request) (mc.Features, error)
	// CheckRunnable refuses a function with features that this machine lacks. It is asked only for an Image.
	CheckRunnable(fn *ir.Function, features mc.Features) error

	// Objects says how the code is held in object files, and Notes what the linker must be told of a module.
	Objects() *objfile.Target
	Notes(m *Module) []placing.Note
	// NewAssembler returns an assembler for the text that the target emits.
	NewAssembler(m *Module) *assembler.Assembler

	NewBackend() Backend
}

// AttributeChecker refuses what the IR states and a target does not implement.
type AttributeChecker interface {
	CheckModule(m *ir.Module) error
	CheckBody(body *ir.Body, calls []*ir.Instruction) error
}

// Backend compiles one function after another on one goroutine. It outlives the compile, so it keeps
// memory between calls but no reference to a Module. An *ir.Error is the input's fault, and any other error a bug.
type Backend interface {
	// LegalTarget tells the legaliser what Select accepts with those features.
	LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target
	// Tuning tells the optimiser what it needs besides that to price code.
	Tuning(features mc.Features) Tuning
	// Claim sets aside the IR that the legaliser must leave whole, if there is any.
	Claim(fn *Function)
	// Select fills fn.Code from the legal body.
	Select(fn *Function) error
	// Emit turns the allocated fn.Code into bytes or text, and shows the code to Output.Sink if there is one.
	Emit(fn *Function, out *object.Function) error

	// SlotAt returns the slot that the IR value with that ID points to, in the last function.
	SlotAt(value int) (mir.SlotID, bool)
	// SlotAddress returns where a debugger finds a slot of the last function, unless it was given no memory.
	SlotAddress(slot mir.SlotID) (dwarf.Address, bool)
}
