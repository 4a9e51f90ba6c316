package abi

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Convention is a calling convention.
type Convention struct {
	// IntegerUnits and VectorUnits are the argument registers, in order.
	IntegerUnits, VectorUnits []mir.Unit
	// Saved is the units that the callee preserves, unless it returns a result in them. Kept is those
	// that a caller can count on: a unit that is saved only in part, or that a linker's stub may use, is not.
	Saved, Kept mir.UnitSet
	// VectorCount is where a variadic callee is told how many vector registers hold arguments.
	VectorCount table.Optional[mir.Unit]
	// StructAddress is where a function returns its sret argument.
	StructAddress table.Optional[mir.Unit]
	// MaxPopped, if not zero, says that the callee takes its arguments off the stack, so that any call
	// can be a tail call. It is the most bytes that a return can pop.
	MaxPopped int64
	// Positional is Microsoft's way: each argument has one word of the stack, and the first few go in the
	// register of their position instead. There is no red zone.
	Positional bool
	// SiblingCalls says that a call between two such conventions may become a jump.
	SiblingCalls bool
	// NoMustTail refuses musttail calls, for a convention that saves every register that could hold the callee.
	NoMustTail bool
}

func (c *Convention) calleePops() bool { return c.MaxPopped != 0 }

// Piece is one legal part of an argument or result, and its place.
type Piece struct {
	// Owner is the argument's index, and Part the index among its parts.
	Owner, Part int32
	Type        mc.Type
	Place       Place
	Unit        mir.Unit
	// Special says that the value lives in none of the allocator's registers. See SpecialPlaces.
	Special bool
	// Packed says that the bytes after its own on the stack may be another argument's.
	Packed bool
	// StructResult says that it is an sret argument, or the hidden one that stands for that.
	StructResult bool
	Attributes   *ir.AttributeSet
	// Copied, if not zero, is the size of a copy whose address is passed in place of the piece.
	Copied int64
	// Offset and Size give its bytes among the stack arguments. Align is what a byval argument asks for.
	Offset, Size, Align int64

	copy mir.VReg
}

// Carried returns the type that travels in the piece's register or stack slot.
func (p *Piece) Carried() mc.Type {
	if p.Copied != 0 {
		return mc.I64
	}
	return p.Type
}

// Place is a kind of place for a Piece.
type Place uint8

// The places.
const (
	InRegister Place = iota
	OnStack
	// ByValue is a pointer whose target is copied to the stack.
	ByValue
	// Elsewhere is for a Special result.
	Elsewhere
)

// Assigner gives arguments their places in order.
type Assigner struct {
	*Convention
	Variadic bool
	// Named is the number of parameters in the signature.
	Named int
	// Integers and Vectors count the registers that are used up, and Taken is for the target's own use.
	Integers, Vectors int
	Taken             mir.UnitSet
	// StackSize and StackAlign describe the stack arguments so far.
	StackSize, StackAlign int64
	// PackedSize is where they end before rounding up to a word, for a target that packs them.
	PackedSize int64
}

// Reserve gives p the next bytes of the stack. Size and alignment are raised to a word.
func (a *Assigner) Reserve(p *Piece, size, align int64) {
	align = max(align, WordSize)
	if p.Offset, p.Size = round.Up(a.StackSize, align), size; p.Place != ByValue {
		p.Place = OnStack
	}
	a.StackSize, a.StackAlign = p.Offset+round.Up(max(size, 1), WordSize), max(a.StackAlign, align)
}

// placer splits arguments and results into pieces, and has the target give each its place. It emits no code.
type placer struct {
	sel     *isel.Selector
	target  Conventions
	machine *Machine
	fn      *function
	results []Piece
}

// start resets an Assigner, and reports whether the convention is supported.
func (pl *placer) start(a *Assigner, cc ir.CallConv, signature *ir.Type) bool {
	*a = Assigner{Variadic: signature.IsVariadic(), Named: len(signature.Params())}
	a.Convention = pl.target.Convention(cc, a.Variadic)
	return a.Convention != nil
}

// area returns the bytes of stack that the caller sets aside for the arguments.
func (pl *placer) area(a *Assigner) int64 {
	switch pushed := pl.machine.ReturnAddressSize; {
	case a.calleePops():
		// With the return address it is a multiple of the alignment, so a tail call keeps that.
		return round.Up(a.StackSize+pushed, pl.machine.StackAlign) - pushed
	case a.Positional:
		return max(a.StackSize, WordSize*int64(len(a.IntegerUnits)))
	}
	return a.StackSize
}

func (pl *placer) checkArea(a *Assigner) {
	limit := pl.machine.MaxOffset
	if a.calleePops() {
		limit = a.MaxPopped
	}
	if pl.area(a) > limit {
		pl.sel.Refuse("the arguments take more than %d bytes of stack", limit)
	}
}

// unsupportedParameters are the attributes that change how an argument is passed in a way that we lack.
var unsupportedParameters = [...]ir.AttrKind{ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrSwiftAsync, ir.AttrSwiftError, ir.AttrSwiftSelf}

func isUnusual(s *ir.AttributeSet) bool {
	return s.Has(ir.AttrByVal) || s.Has(ir.AttrSRet) ||
		s.Has(ir.AttrInAlloca) || s.Has(ir.AttrPreallocated) || s.Has(ir.AttrSwiftAsync) || s.Has(ir.AttrSwiftError) || s.Has(ir.AttrSwiftSelf)
}

// addPieces adds the pieces of a value, which have no place yet, and returns them.
func (pl *placer) addPieces(pieces *[]Piece, owner int, typ *ir.Type, attributes *ir.AttributeSet) []Piece {
	first := len(*pieces)
	add := func(part int, typ mc.Type) {
		p := graph.Extend(pieces)
		*p = Piece{}
		p.Owner, p.Part, p.Type, p.Attributes = int32(owner), int32(part), typ, attributes
	}
	if machineType := isel.TypeOf(typ); machineType != 0 && !typ.IsVector() {
		add(0, machineType)
	} else if !typ.IsVoid() {
		for i, part := range pl.fn.Signatures.Parts(typ) {
			add(i, isel.TypeOf(part.Type))
		}
	}
	return (*pieces)[first:]
}

// assign adds and places the pieces of argument number owner.
func (pl *placer) assign(a *Assigner, pieces *[]Piece, owner int, typ *ir.Type, attributes *ir.AttributeSet) {
	added := pl.addPieces(pieces, owner, typ, attributes)
	if len(added) == 0 {
		return
	}
	if attributes != nil && isUnusual(attributes) {
		pl.describeUnusual(&added[0])
	}
	pl.target.PlaceArgument(a, added, typ)
}

func (pl *placer) describeUnusual(p *Piece) {
	if i := slices.IndexFunc(unsupportedParameters[:], p.Attributes.Has); i >= 0 {
		pl.sel.Refuse("the attribute %s is not supported", unsupportedParameters[i])
	}
	if p.StructResult = p.Attributes.Has(ir.AttrSRet); !p.Attributes.Has(ir.AttrByVal) {
		return
	}
	pointee := p.Attributes.Type(ir.AttrByVal)
	p.Place, p.Size, p.Align = ByValue, pl.sel.Layout.AllocSize(pointee), int64(pl.sel.Layout.Align(pointee))
	for _, kind := range [...]ir.AttrKind{ir.AttrAlign, ir.AttrAlignStack} {
		if stated := p.Attributes.Int(kind); stated != 0 {
			p.Align = int64(stated)
		}
	}
}

// assignResults returns the pieces of a result that fits the registers. They last until the next call.
func (pl *placer) assignResults(typ *ir.Type, cc ir.CallConv) []Piece {
	pl.results = pl.results[:0]
	if pieces := pl.addPieces(&pl.results, 0, typ, nil); len(pieces) > 0 {
		pl.target.PlaceResult(cc, pieces)
	}
	return pl.results
}

// FitsReturn returns the function to use for legalize.Target.FitsReturn.
func FitsReturn(conventions Conventions) func(ir.CallConv, []legalize.Part) bool {
	var pieces []Piece
	return func(cc ir.CallConv, parts []legalize.Part) bool {
		pieces = pieces[:0]
		for i, part := range parts {
			pieces = append(pieces, Piece{Part: int32(i), Type: isel.TypeOf(part.Type)})
		}
		return conventions.PlaceResult(cc, pieces)
	}
}
