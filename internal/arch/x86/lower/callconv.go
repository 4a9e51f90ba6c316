package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// convention is a calling convention.
type convention struct {
	integers []mir.Unit
	// calleePops says that the callee takes its arguments off the stack, so that any call can be a tail call.
	calleePops bool
	// positional is Microsoft's way: each argument has one word of the stack, and the first four go in the
	// register of their position instead. What is larger than a word is passed by its address. Otherwise,
	// floats and vectors take the first eight vector registers in turn.
	positional bool
	// saved is the units that the callee preserves, unless it returns a result in them.
	saved mir.UnitSet
}

const (
	vectorArguments = 8
	wordSize        = 8

	systemVSaved mir.UnitSet = 1<<machine.RBX | 1<<machine.RBP | 0xf<<machine.R12
	mostSaved                = machine.GeneralUnits &^ (1<<machine.R11 | 1<<machine.RSP)
)

var (
	systemVIntegers = []mir.Unit{machine.RDI, machine.RSI, machine.RDX, machine.RCX, machine.R8, machine.R9}
	integerResults  = [...]mir.Unit{machine.RAX, machine.RDX, machine.RCX}

	systemV      = convention{integers: systemVIntegers, saved: systemVSaved}
	tail         = convention{integers: systemVIntegers, saved: systemVSaved, calleePops: true}
	preserveMost = convention{integers: systemVIntegers, saved: mostSaved}
	preserveAll  = convention{integers: systemVIntegers, saved: mostSaved | machine.VectorUnits}
	cold         = convention{integers: systemVIntegers, saved: (mostSaved|1<<machine.R11)&^(1<<machine.RAX) | machine.VectorUnits}
	windows      = convention{
		integers: []mir.Unit{machine.RCX, machine.RDX, machine.R8, machine.R9}, positional: true,
		saved: systemVSaved | 1<<machine.RDI | 1<<machine.RSI | 0x3ff<<(machine.XMM0+6),
	}
	preserveNone = convention{integers: []mir.Unit{
		machine.R12, machine.R13, machine.R14, machine.R15, machine.RDI, machine.RSI,
		machine.RDX, machine.RCX, machine.R8, machine.R9, machine.R11, machine.RAX,
	}, saved: 1 << machine.RBP}
)

// conventionOf returns nil for a convention that is not supported.
func conventionOf(cc ir.CallConv, variadic bool) *convention {
	switch cc {
	case ir.CallConvC, ir.CallConvFast, ir.CallConvSysV64:
		return &systemV
	case ir.CallConvPreserveMost:
		return &preserveMost
	case ir.CallConvPreserveAll:
		return &preserveAll
	case ir.CallConvWin64:
		return &windows
	case ir.CallConvTail:
		if variadic {
			return &systemV
		}
		return &tail
	case ir.CallConvCold:
		return &cold
	case ir.CallConvPreserveNone:
		if variadic {
			return &convention{integers: systemVIntegers, saved: preserveNone.saved}
		}
		return &preserveNone
	}
	return nil
}

// clobbersOf returns the operand for what a call destroys. No convention saves a vector register whole,
// and a PLT entry may use R11.
func (l *Lowerer) clobbersOf(c *convention) mir.Operand {
	return l.Func.NewClobbers(l.Allocatable &^ (c.saved & machine.GeneralUnits &^ (1 << machine.R11)))
}

// piece is one legal part of an argument or result, and its place.
type piece struct {
	// owner is the argument's index, and part the index among its parts.
	owner, part int32
	typ         mc.Type
	place       place
	unit        mir.Unit
	attributes  *ir.AttributeSet
	// copied, if not zero, is the size of a copy whose address is passed in place of the piece.
	copied int64
	copy   mir.VReg
	// offset and size give its bytes among the stack arguments.
	offset, size int64
}

// carried returns the type of what is in the piece's place.
func (p *piece) carried() mc.Type {
	if p.copied != 0 {
		return mc.I64
	}
	return p.typ
}

type place uint8

const (
	inRegister place = iota
	onStack
	// byValue is a pointer whose target is copied to the stack.
	byValue
	onX87Stack
)

// assigner gives arguments their places in order.
type assigner struct {
	*convention
	variadic          bool
	integers, vectors int
	taken             mir.UnitSet
	stackSize         int64
	stackAlign        int64
}

// start leaves a new assigner with no convention for one that is not supported.
func (a *assigner) start(cc ir.CallConv, signature *ir.Type) {
	a.variadic = signature.IsVariadic()
	a.convention = conventionOf(cc, a.variadic)
}

// area returns the bytes of stack that the caller sets aside for the arguments.
func (a *assigner) area() int64 {
	switch {
	case a.calleePops:
		// With the return address it is a multiple of the alignment, so a tail call keeps that.
		return round.Up(a.stackSize+wordSize, machine.StackAlign) - wordSize
	case a.positional:
		return max(a.stackSize, wordSize*int64(len(a.convention.integers)))
	}
	return a.stackSize
}

func (a *assigner) reserve(p *piece, size, align int64) {
	align = max(align, wordSize)
	p.place, p.offset, p.size = onStack, round.Up(a.stackSize, align), size
	a.stackSize, a.stackAlign = p.offset+round.Up(size, wordSize), max(a.stackAlign, align)
}

// unsupportedParameters are the attributes that change how an argument is passed in a way that we lack.
var unsupportedParameters = [...]ir.AttrKind{ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrSwiftAsync, ir.AttrSwiftError, ir.AttrSwiftSelf}

// hasOwnPlace reports whether attributes keep an argument from the place that its type would give it.
func hasOwnPlace(s *ir.AttributeSet) bool {
	return s.Has(ir.AttrByVal) || s.Has(ir.AttrNest) ||
		s.Has(ir.AttrInAlloca) || s.Has(ir.AttrPreallocated) || s.Has(ir.AttrSwiftAsync) || s.Has(ir.AttrSwiftError) || s.Has(ir.AttrSwiftSelf)
}

// addPiece adds a piece that has no place yet.
func addPiece(pieces *[]piece, owner, part int, typ mc.Type, attributes *ir.AttributeSet) *piece {
	p := graph.Extend(pieces)
	*p = piece{}
	p.owner, p.part, p.typ, p.attributes = int32(owner), int32(part), typ, attributes
	return p
}

// assign adds the pieces of argument number owner.
func (l *Lowerer) assign(a *assigner, pieces *[]piece, owner int, typ *ir.Type, attributes *ir.AttributeSet) {
	switch machineType := isel.TypeOf(typ); {
	case attributes != nil && hasOwnPlace(attributes):
		l.assignByAttribute(a, addPiece(pieces, owner, 0, machineType, attributes))
	case machineType != 0 && !typ.IsVector():
		a.place(addPiece(pieces, owner, 0, machineType, attributes))
	case typ == ir.I128 && !a.positional && a.integers+2 > len(a.convention.integers):
		// Its halves stay together, and leave a last free register to the next argument.
		a.reserve(addPiece(pieces, owner, 0, mc.I64, attributes), wordSize, 2*wordSize)
		a.reserve(addPiece(pieces, owner, 1, mc.I64, attributes), wordSize, wordSize)
	default:
		for i, part := range l.options.Legalizer.Parts(typ) {
			a.place(addPiece(pieces, owner, i, isel.TypeOf(part.Type), attributes))
		}
	}
}

func (l *Lowerer) assignByAttribute(a *assigner, p *piece) {
	if i := slices.IndexFunc(unsupportedParameters[:], p.attributes.Has); i >= 0 {
		l.refuse("the attribute %s is not supported", unsupportedParameters[i])
	}
	if !p.attributes.Has(ir.AttrByVal) {
		p.unit = machine.R10 // it is the static chain
		return
	}
	pointee, align := p.attributes.Type(ir.AttrByVal), int64(p.attributes.Int(ir.AttrAlign))
	if align == 0 {
		align = int64(l.options.Layout.Align(pointee))
	}
	size := l.options.Layout.AllocSize(pointee)
	// LLVM's preserve_none gives a register to any pointer, while it has one.
	if a.positional || a.convention == &preserveNone && a.integers < len(preserveNone.integers) {
		p.copied = max(size, 1)
		a.place(p)
		return
	}
	a.reserve(p, max(size, 1), align)
	p.place, p.size = byValue, size
}

func isInteger(typ mc.Type) bool { return typ.Kind() == mc.KindInt && !typ.IsVector() }

// takeInteger gives p the first free register, if there is one. No convention has a list of its own for
// bytes and words.
func (a *assigner) takeInteger(p *piece) bool {
	units := a.convention.integers
	if p.typ.Bits() < 32 {
		units = systemVIntegers
	}
	for _, unit := range units {
		if !a.taken.Has(unit) {
			p.unit, a.taken, a.integers = unit, a.taken|1<<unit, a.integers+1
			return true
		}
	}
	return false
}

func (a *assigner) place(p *piece) {
	// Most arguments take the next register of the usual convention.
	if a.convention == &systemV && isInteger(p.typ) && a.integers < len(systemVIntegers) {
		p.unit = systemVIntegers[a.integers]
		a.taken, a.integers = a.taken|1<<(p.unit%mc.MaxUnits), a.integers+1
		return
	}
	size := int64(registerType(p.typ).Bytes())
	switch {
	case a.positional:
		if size > wordSize || p.typ.IsVector() {
			p.copied = max(size, machine.StackAlign)
		}
		a.reserve(p, wordSize, wordSize)
		if position := a.integers; position < len(a.convention.integers) {
			p.place, p.unit = inRegister, a.convention.integers[position]
			if !isInteger(p.carried()) {
				p.unit = machine.XMM0 + mir.Unit(position)
			}
		}
		a.integers++
	case isInteger(p.typ) && a.takeInteger(p):
	case !isInteger(p.typ) && p.typ != mc.F80 && a.vectors < vectorArguments && (size <= 16 || !a.variadic):
		p.unit = machine.XMM0 + mir.Unit(a.vectors)
		a.vectors++
	default:
		a.reserve(p, size, size)
	}
}

// resultAssigner gives the parts of a result their registers in order.
type resultAssigner struct {
	integers, vectors, x87 int
	// floats is how many vector registers are for a float or a double. More go on the x87 stack.
	floats int
}

func newResultAssigner(cc ir.CallConv) resultAssigner {
	if cc == ir.CallConvFast || cc == ir.CallConvTail {
		return resultAssigner{floats: 3}
	}
	return resultAssigner{floats: 2}
}

// place reports whether there is a register left for p.
func (a *resultAssigner) place(p *piece) bool {
	switch {
	case isInteger(p.typ):
		p.unit = integerResults[a.integers%len(integerResults)]
		a.integers++
		return a.integers <= len(integerResults)
	case p.typ == mc.F80 || a.vectors >= a.floats && (p.typ == mc.F32 || p.typ == mc.F64):
		p.place = onX87Stack
		a.x87++
		return a.x87 <= 2
	}
	p.unit = machine.XMM0 + mir.Unit(a.vectors)
	a.vectors++
	return a.vectors <= 2 || a.vectors == 3 && p.typ != mc.F128 || a.vectors == 4 && p.typ.IsVector()
}

func fitsReturn(cc ir.CallConv, parts []legalize.Part) bool {
	a := newResultAssigner(cc)
	for _, part := range parts {
		if !a.place(&piece{typ: isel.TypeOf(part.Type)}) {
			return false
		}
	}
	return true
}

// assignResults returns the pieces of a result that fits the registers. They last until the next call.
func (l *Lowerer) assignResults(typ *ir.Type, cc ir.CallConv) []piece {
	a := newResultAssigner(cc)
	l.results = l.results[:0]
	if machineType := isel.TypeOf(typ); machineType != 0 && !typ.IsVector() {
		a.place(addPiece(&l.results, 0, 0, machineType, nil))
	} else if !typ.IsVoid() {
		for i, part := range l.options.Legalizer.Parts(typ) {
			a.place(addPiece(&l.results, 0, i, isel.TypeOf(part.Type), nil))
		}
	}
	return l.results
}

// pieceOf returns the value that holds one part of an argument or a returned value.
func pieceOf(v *ir.Value, part int32) *ir.Value {
	if legalize.InternalCall(v) == legalize.JoinParts {
		return v.AsInstruction().Arg(int(part))
	}
	return v
}

// holders yields the values that stand for one part of an argument or a call's result.
func (l *Lowerer) holders(whole *ir.Value, p *piece) func(yield func(*ir.Value) bool) {
	return func(yield func(*ir.Value) bool) {
		if isel.TypeOf(whole.Type()) == p.typ && (!whole.Type().IsVector() || l.options.Legalizer.OperandParts(whole.Type())[0].Type == whole.Type()) {
			yield(whole)
			return
		}
		for reader, index := range readers(whole) {
			if index == int(p.part) && !yield(reader) {
				return
			}
		}
	}
}
