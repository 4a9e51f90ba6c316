package loopstats

import "github.com/lathe-ir/lathe/mc"

// Report is the result of an analysis. It marshals to the JSON that `lathe stats --json` prints.
type Report struct {
	// File is the name that the input was given.
	File string `json:"file"`
	// Matched is how many loops the options selected, before Top cut them down.
	Matched int `json:"matched"`
	// Model is the processor that the cycles are for. It is nil for a GPU, and if there are no loops.
	Model *Model `json:"model,omitempty"`
	// Incomplete names the functions that may have loops which were not found.
	Incomplete []string `json:"incomplete_functions,omitempty"`
	// Functions are those with a loop in the report, in the order of their first.
	Functions []*Function `json:"functions"`
	// Loops are the loops of all the functions, in the order that Options.Sort gives.
	Loops []*Loop `json:"-"`
}

// Function is a function that has loops.
type Function struct {
	// Name is demangled. A function of a stripped file is called sub_ and its address.
	Name string `json:"name"`
	// Symbol is the mangled name, if it differs.
	Symbol string `json:"symbol,omitempty"`
	// Member is the file that holds it in an archive.
	Member string  `json:"member,omitempty"`
	Loops  []*Loop `json:"loops"`

	// order is its place in the input: by member, then within that.
	order [2]int
}

// Loop describes one iteration of a machine loop, without its inner loops and its callees.
type Loop struct {
	Function *Function `json:"-"`
	// Index is its place among all its function's loops, by the addresses of their headers.
	Index int `json:"index"`
	// Address is that of its header, and in an object the offset in its section. A loop that was compiled
	// from IR has its Label in the assembly text instead.
	Address uint64 `json:"address"`
	Label   string `json:"label,omitempty"`
	// File and Line are those of its exit test, if there is debug information. If the test is a library's, and was
	// inlined, they are those of the user's call, and InlinedFile and InlinedLine give the library's.
	File        string `json:"file,omitempty"`
	Line        int    `json:"line,omitempty"`
	InlinedFile string `json:"inlined_file,omitempty"`
	InlinedLine int    `json:"inlined_line,omitempty"`
	// Depth is 1 for an outermost loop.
	Depth     int  `json:"depth"`
	Innermost bool `json:"innermost"`
	// Irreducible says that it can be entered other than by its header.
	Irreducible bool `json:"irreducible,omitempty"`
	// SinglePath says that every iteration runs the same instructions.
	SinglePath bool `json:"single_path"`
	// Incomplete gives the reasons, if any, why the figures may be too low.
	Incomplete []Reason `json:"incomplete,omitempty"`

	// Figures holds the maximum of each figure over the paths from the header to a back edge, and Min the minimum.
	Figures
	Min Figures `json:"min"`
	Timing
	// SampleShare is the part of Options.Profile, over all files, that was taken in its own instructions.
	SampleShare float32 `json:"sample_share,omitzero"`

	// Elements is how many array elements an iteration deals with, or zero if the strides do not tell.
	Elements int      `json:"elements,omitempty"`
	Streams  []Stream `json:"streams,omitempty"`
	// Callees are the functions that it calls. An indirect call is "*".
	Callees []string `json:"callees,omitempty"`
	// Listing is its own instructions, if Options.Listing asked for them.
	Listing []Instruction `json:"listing,omitempty"`
}

// Reason says why a loop is incomplete.
type Reason string

// The reasons.
const (
	Undecoded      Reason = "undecoded instruction"
	UnresolvedJump Reason = "unresolved jump"
	Repeated       Reason = "repeated string instruction"
)

// Figures counts the work of one iteration.
type Figures struct {
	Instructions int32   `json:"instructions"`
	Loaded       Traffic `json:"loaded"`
	Stored       Traffic `json:"stored"`
	Processed    Work    `json:"processed"`
	// DataBytes is what is loaded and stored outside the stack frame.
	DataBytes        int32     `json:"data_bytes"`
	Flops            int32     `json:"flops"`
	FlopsByPrecision ByElement `json:"flops_by_precision,omitzero"`
	// FMAFlops is the part of Flops that fused multiply-adds do.
	FMAFlops int32 `json:"fma_flops"`
	// VectorBits is the width of the widest vector that it computes on, or zero.
	VectorBits int32 `json:"vector_bits"`
	Calls      int32 `json:"calls"`

	// Intensity is Flops for each of DataBytes, and zero if there are none.
	Intensity float32 `json:"intensity"`
	// FMAShare is FMAFlops over Flops, and VectorShare is Processed.Vector over Processed.Total.
	FMAShare    float32 `json:"fma_share"`
	VectorShare float32 `json:"vector_share"`
}

// Traffic is bytes of memory. With several paths the parts need not add up, since each has its own extreme.
type Traffic struct {
	Total   int32 `json:"total"`
	Int     int32 `json:"int"`
	FP      int32 `json:"fp"`
	Untyped int32 `json:"untyped"`
	// Stack is the part of Total that is spills, pushes, pops, return addresses and scalar locals.
	Stack     int32     `json:"stack"`
	ByElement ByElement `json:"by_type,omitzero"`
	BySpace   BySpace   `json:"by_space,omitzero"`
}

// Work is the bytes that arithmetic computes on.
type Work struct {
	// Total, Vector and ByElement leave out Control.
	Total int32 `json:"total"`
	Int   int32 `json:"int"`
	FP    int32 `json:"fp"`
	// Control is integer work that feeds only addresses and the exit test.
	Control   int32     `json:"control"`
	Vector    int32     `json:"vector"`
	ByElement ByElement `json:"by_type,omitzero"`
}

// ByElement splits a figure by element type.
type ByElement struct {
	I8   int32 `json:"i8,omitzero"`
	I16  int32 `json:"i16,omitzero"`
	I32  int32 `json:"i32,omitzero"`
	I64  int32 `json:"i64,omitzero"`
	I128 int32 `json:"i128,omitzero"`
	F16  int32 `json:"f16,omitzero"`
	BF16 int32 `json:"bf16,omitzero"`
	F32  int32 `json:"f32,omitzero"`
	F64  int32 `json:"f64,omitzero"`
	F80  int32 `json:"f80,omitzero"`
	F128 int32 `json:"f128,omitzero"`
}

const numElements = 11

// elementTypes is in the order of ByElement's fields.
var elementTypes = [numElements]mc.Type{mc.I8, mc.I16, mc.I32, mc.I64, mc.I128, mc.F16, mc.BF16, mc.F32, mc.F64, mc.F80, mc.F128}

func byElement(n []int32) ByElement {
	return ByElement{n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10]}
}

// All yields every element type and its figure, zero or not.
func (b ByElement) All(yield func(mc.Type, int32) bool) {
	for i, n := range [numElements]int32{b.I8, b.I16, b.I32, b.I64, b.I128, b.F16, b.BF16, b.F32, b.F64, b.F80, b.F128} {
		if !yield(elementTypes[i], n) {
			return
		}
	}
}

// Stream is the accesses outside the stack frame whose addresses differ by constants.
type Stream struct {
	// Operand is the first of them, as assembly spells it.
	Operand string `json:"operand"`
	// Type is that of its elements, "untyped" or "mixed".
	Type string `json:"type"`
	// Loaded and Stored are bytes, summed over all paths.
	Loaded  int32   `json:"loaded"`
	Stored  int32   `json:"stored"`
	Pattern Pattern `json:"pattern"`
	// Stride is how many bytes a Strided stream moves in an iteration.
	Stride int64 `json:"stride,omitempty"`
}

// Pattern says how a stream's address changes from one iteration to the next.
type Pattern string

// The patterns.
const (
	Invariant Pattern = "invariant" // not at all
	Strided   Pattern = "strided"   // by a constant
	Variable  Pattern = "variable"  // by an amount that is fixed before the loop, such as the length of a row
	Unknown   Pattern = "unknown"   // by data, as in a gather, or in a way that is not understood
)

// Instruction is a line of a loop's listing.
type Instruction struct {
	Address uint64 `json:"address"`
	Label   string `json:"label,omitempty"`
	Line    int    `json:"line,omitempty"`
	Text    string `json:"text"`
	// Types gives the types of its register and memory operands, in the order of the text. "?" is untyped.
	Types []string `json:"types,omitempty"`
	// Adds is what it adds to the figures.
	Adds []Contribution `json:"adds,omitempty"`
	// Timed says that it is on the path that the loop's Timing is for, and OnChain that it is on the slowest chain
	// of dependencies between iterations. Latency is then the cycles that it adds to that chain, and otherwise
	// the cycles from its slowest input to its result.
	Timed   bool `json:"timed,omitempty"`
	OnChain bool `json:"on_chain,omitempty"`
	Latency int  `json:"latency,omitempty"`
	// SampleShare is its part of Options.Profile.
	SampleShare float32 `json:"sample_share,omitzero"`
	// AfterGap says that an inner loop or other code lies between it and the instruction before.
	AfterGap bool `json:"after_gap,omitempty"`
}

// Contribution is an amount that an instruction adds to a figure.
type Contribution struct {
	// Figure is "loaded", "stored", "processed" or "flops".
	Figure string `json:"figure"`
	// Type is an element type, "untyped" or "control".
	Type   string `json:"type"`
	Amount int32  `json:"amount"`
	Stack  bool   `json:"stack,omitempty"`
}
