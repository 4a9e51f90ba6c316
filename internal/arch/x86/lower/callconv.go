package lower

import (
	"math"

	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

const (
	vectorArguments = 8
	wordSize        = abi.WordSize

	systemVSaved mir.UnitSet = 1<<machine.RBX | 1<<machine.RBP | 0xf<<machine.R12
	mostSaved                = machine.GeneralUnits &^ (1<<machine.R11 | 1<<machine.RSP)
	windowsSaved             = systemVSaved | 1<<machine.RDI | 1<<machine.RSI
)

// No convention keeps a vector register whole, and a PLT entry may use R11.
var (
	systemVIntegers = []mir.Unit{machine.RDI, machine.RSI, machine.RDX, machine.RCX, machine.R8, machine.R9}
	systemVVectors  = []mir.Unit{
		machine.XMM0, machine.XMM0 + 1, machine.XMM0 + 2, machine.XMM0 + 3, machine.XMM0 + 4, machine.XMM0 + 5, machine.XMM0 + 6, machine.XMM0 + 7,
	}
	integerResults = [...]mir.Unit{machine.RAX, machine.RDX, machine.RCX}
	inRAX          = table.Some(machine.RAX)

	systemV              = likeSystemV(abi.Convention{Saved: systemVSaved, SiblingCalls: true})
	tail                 = likeSystemV(abi.Convention{Saved: systemVSaved, MaxPopped: math.MaxInt16})
	preserveMost         = likeSystemV(abi.Convention{Saved: mostSaved})
	preserveAll          = likeSystemV(abi.Convention{Saved: mostSaved | machine.VectorUnits})
	cold                 = likeSystemV(abi.Convention{Saved: (mostSaved|1<<machine.R11)&^(1<<machine.RAX) | machine.VectorUnits, NoMustTail: true})
	variadicPreserveNone = likeSystemV(abi.Convention{Saved: 1 << machine.RBP})
	preserveNone         = abi.Convention{IntegerUnits: []mir.Unit{
		machine.R12, machine.R13, machine.R14, machine.R15, machine.RDI, machine.RSI,
		machine.RDX, machine.RCX, machine.R8, machine.R9, machine.R11, machine.RAX,
	}, VectorUnits: systemVVectors, Saved: 1 << machine.RBP, Kept: 1 << machine.RBP, StructAddress: inRAX}
	windows = abi.Convention{
		IntegerUnits: []mir.Unit{machine.RCX, machine.RDX, machine.R8, machine.R9}, VectorUnits: systemVVectors[:4], Positional: true,
		Saved: windowsSaved | 0x3ff<<(machine.XMM0+6), Kept: windowsSaved, StructAddress: inRAX,
	}
)

// likeSystemV completes a convention that passes arguments as the usual one does.
func likeSystemV(c abi.Convention) abi.Convention {
	c.IntegerUnits, c.VectorUnits, c.VectorCount, c.StructAddress = systemVIntegers, systemVVectors, inRAX, inRAX
	c.Kept = c.Saved & mostSaved
	return c
}

// conventions implements abi.Conventions.
type conventions struct{}

func (conventions) Convention(cc ir.CallConv, variadic bool) *abi.Convention {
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
			return &variadicPreserveNone
		}
		return &preserveNone
	}
	return nil
}

func (conventions) PlaceArgument(a *abi.Assigner, pieces []abi.Piece, typ *ir.Type) {
	switch p := &pieces[0]; {
	case p.Place == abi.ByValue:
		// LLVM's preserve_none gives a register to any pointer, while it has one.
		if a.Positional || a.Convention == &preserveNone && a.Integers < len(a.IntegerUnits) {
			p.Place, p.Copied = abi.InRegister, max(p.Size, 1)
			place(a, p)
		} else {
			a.Reserve(p, p.Size, p.Align)
		}
	case p.Attributes.Has(ir.AttrNest):
		p.Unit = machine.R10
	case typ == ir.I128 && !a.Positional && a.Integers+2 > len(a.IntegerUnits):
		// The halves of an i128 stay together, so one last free register is left for the next argument.
		a.Reserve(p, wordSize, 2*wordSize)
		a.Reserve(&pieces[1], wordSize, wordSize)
	default:
		for i := range pieces {
			place(a, &pieces[i])
		}
	}
}

// takeInteger gives p the first free register, if there is one. No convention has a list of its own for
// bytes and words.
func takeInteger(a *abi.Assigner, p *abi.Piece) bool {
	units := a.IntegerUnits
	if p.Type.Bits() < 32 {
		units = systemVIntegers
	}
	for _, unit := range units {
		if !a.Taken.Has(unit) {
			p.Unit, a.Taken, a.Integers = unit, a.Taken|1<<unit, a.Integers+1
			return true
		}
	}
	return false
}

func place(a *abi.Assigner, p *abi.Piece) {
	// Most arguments take the next register of the usual convention.
	if a.Convention == &systemV && isel.IsInteger(p.Type) && a.Integers < len(systemVIntegers) {
		p.Unit = systemVIntegers[a.Integers]
		a.Taken, a.Integers = a.Taken|1<<(p.Unit%mc.MaxUnits), a.Integers+1
		return
	}
	size := int64(isel.Carrier(p.Type).Bytes())
	switch p.Special = p.Type == mc.F80; {
	case a.Positional:
		if size > wordSize || p.Type.IsVector() {
			p.Copied = max(size, machine.StackAlign)
		}
		a.Reserve(p, wordSize, wordSize)
		if position := a.Integers; position < len(a.IntegerUnits) {
			p.Place, p.Unit = abi.InRegister, a.IntegerUnits[position]
			if !isel.IsInteger(p.Carried()) {
				p.Unit = a.VectorUnits[position]
			}
		}
		a.Integers++
	case isel.IsInteger(p.Type) && takeInteger(a, p):
	case !isel.IsInteger(p.Type) && !p.Special && a.Vectors < len(a.VectorUnits) && (size <= 16 || !a.Variadic):
		p.Unit = a.VectorUnits[a.Vectors]
		a.Vectors++
	default:
		a.Reserve(p, size, size)
	}
}

func (conventions) PlaceResult(cc ir.CallConv, pieces []abi.Piece) bool {
	// floats is how many vector registers are for a float or a double. More go on the x87 stack.
	floats := 2
	if cc == ir.CallConvFast || cc == ir.CallConvTail {
		floats = 3
	}
	var integers, vectors, x87 int
	fits := true
	for i := range pieces {
		switch p := &pieces[i]; {
		case isel.IsInteger(p.Type):
			p.Unit = integerResults[integers%len(integerResults)]
			integers++
		case p.Type == mc.F80 || vectors >= floats && (p.Type == mc.F32 || p.Type == mc.F64):
			p.Place, p.Special = abi.Elsewhere, true
			x87++
		default:
			p.Unit = machine.XMM0 + mir.Unit(vectors)
			vectors++
			fits = fits && (vectors <= 2 || vectors == 3 && p.Type != mc.F128 || vectors == 4 && p.Type.IsVector())
		}
	}
	return fits && integers <= len(integerResults) && x87 <= 2
}
