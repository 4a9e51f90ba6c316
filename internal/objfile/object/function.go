package object

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// Function is what compiling one function leaves to be placed. A worker has one, which it resets and
// fills for each function, and then copies to its Store.
//
// When the output is assembly, Code is text: the lines between the function's own label and its end,
// with the .cfi directives but for .cfi_startproc and .cfi_endproc. Fixups, Labels and Frame are
// then empty. Placing writes the constants and jump tables either way.
type Function struct {
	// Index is the function's index among the module's globals, and Unwind says that it needs
	// call-frame information. Reset sets both.
	Index  int32
	Unwind bool
	// ExecutableStack says that it needs one.
	ExecutableStack bool

	Code []byte
	// Align is the alignment that the code counts on. Placing raises it to what the IR asks for.
	Align uint32
	// Fixups are in order of offset.
	Fixups []Fixup
	// Frame says how the frame changes, in order, from the state just after a call.
	Frame []unwind.Event

	// A Store's functions that have no extras share one empty set, which must not be changed.
	*Extras
}

// Extras is the parts that most functions do without.
type Extras struct {
	// Labels places the labels whose address is taken.
	Labels []Label

	// These are indexed as in mir.Pools. SetPools sets them.
	Externals     []string
	Constants     []mir.Constant
	ConstantBytes []byte
	JumpTables    []mir.Span // of TableTargets
	// TableTargets gives each jump table entry's target: an offset in Code or, in text, the number
	// given to AppendBlockLabel.
	TableTargets []uint32

	// CallSites is empty unless the function has landing pads. It then starts at the entry, is in
	// order, and covers every call.
	CallSites []CallSite
	Handlers  mir.Handlers

	// Marks is for debug information, and a Store does not keep it. The first is at the start of the code,
	// and the last at its end.
	Marks []Mark
}

// Mark starts a run of code that came from one IR instruction.
type Mark struct {
	// Place is given as Function.TableTargets gives places, and Origin is a mir.Inst's.
	Place  uint32
	Origin int32
	// Ahead is set in code that lies between blocks, such as a prologue. It is the machine block that comes next, plus one.
	Ahead int32
	// StartsBlock says that control may come here from elsewhere.
	StartsBlock bool
	// Frameless says that the function has a frame, which does not stand here.
	Frameless bool
}

// CallSite says what happens to an exception that leaves the calls in a range of the code. Its places
// are given as TableTargets gives them. If Pad is the entry, the exception passes on.
type CallSite struct {
	Start, End, Pad uint32
	Action          mir.Action
}

// Fixup is a field of the code that holds an address outside it. The field's bytes are zero.
type Fixup struct {
	// Ref is of any kind but mir.RefBlock. For a relative field its addend counts from the field's
	// start, wherever the instruction counts from. A place in this function is mir.RefGlobal with the offset as its addend
	// and Local set.
	Ref    mir.Ref
	Offset uint32
	Kind   RelocKind
	// Local says to use the definition in this module even if another may replace it.
	Local bool
}

// Label gives the offset in the code of an address-taken label.
type Label struct {
	Number int32
	Offset uint32
}

// Reset empties f, and keeps its memory, for the function with that index.
func (f *Function) Reset(index int32, unwinds bool) {
	if f.Extras == nil {
		f.Extras = new(Extras)
	}
	f.Index, f.Unwind, f.ExecutableStack, f.Align = index, unwinds, false, 0
	f.Code, f.Fixups, f.Frame = f.Code[:0], f.Fixups[:0], f.Frame[:0]
	f.Labels, f.TableTargets, f.CallSites, f.Marks = f.Labels[:0], f.TableTargets[:0], f.CallSites[:0], f.Marks[:0]
	f.Externals, f.Constants, f.ConstantBytes, f.JumpTables = nil, nil, nil, nil
}

// SetPools borrows the externals, constants, jump tables and handlers of the machine function. TableTargets
// must then get one entry for each of pools.TableEdges.
func (f *Function) SetPools(pools *mir.Pools) {
	f.Externals, f.JumpTables = pools.Externals, pools.JumpTables
	f.Constants, f.ConstantBytes = pools.Constants, pools.ConstantBytes
	f.Handlers = pools.Exceptions.Handlers
}

// Store keeps finished functions in a few large blocks of memory. Its zero value is ready.
type Store struct {
	bytes     table.Arena[byte]
	fixups    table.Arena[Fixup]
	events    table.Arena[unwind.Event]
	labels    table.Arena[Label]
	externals table.Arena[string]
	constants table.Arena[mir.Constant]
	tables    table.Arena[mir.Span]
	targets   table.Arena[uint32]
	sites     table.Arena[CallSite]
	types     table.Arena[int32]
	none      *Extras
}

// Keep makes kept a copy of f that shares no memory with it.
func (s *Store) Keep(kept, f *Function) {
	kept.Index, kept.Unwind, kept.ExecutableStack, kept.Align = f.Index, f.Unwind, f.ExecutableStack, f.Align
	kept.Code, kept.Fixups, kept.Frame = s.bytes.Keep(f.Code), s.fixups.Keep(f.Fixups), s.events.Keep(f.Frame)
	if len(f.Labels)+len(f.Externals)+len(f.Constants)+len(f.JumpTables)+len(f.CallSites) == 0 {
		if s.none == nil {
			s.none = new(Extras)
		}
		kept.Extras = s.none
		return
	}
	kept.Extras = &Extras{
		Labels:        s.labels.Keep(f.Labels),
		Externals:     s.externals.Keep(f.Externals),
		Constants:     s.constants.Keep(f.Constants),
		ConstantBytes: s.bytes.Keep(f.ConstantBytes),
		JumpTables:    s.tables.Keep(f.JumpTables),
		TableTargets:  s.targets.Keep(f.TableTargets),
		CallSites:     s.sites.Keep(f.CallSites),
		Handlers: mir.Handlers{
			Personality: f.Handlers.Personality, Types: s.types.Keep(f.Handlers.Types),
			Actions: s.bytes.Keep(f.Handlers.Actions), Filters: s.bytes.Keep(f.Handlers.Filters),
		},
	}
}
