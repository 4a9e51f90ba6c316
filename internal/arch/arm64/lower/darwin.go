package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *constants) onDarwin() bool { return l.Linkage.System == linkage.Darwin }

// pack gives a piece the next bytes of the stack at that alignment, with no rounding up to a word.
func pack(a *abi.Assigner, p *abi.Piece, size, align int64) {
	p.Place, p.Packed, p.Size, p.Offset = abi.OnStack, true, size, round.Up(a.PackedSize, align)
	a.PackedSize = p.Offset + size
	a.StackSize, a.StackAlign = round.Up(a.PackedSize, abi.WordSize), max(a.StackAlign, align)
}

// placeForDarwin is Apple's way with an argument that is a value. Named ones are packed on the stack, and a pair of
// registers may start at an odd one. Unnamed ones all go on the stack, in whole words.
func (h hooks) placeForDarwin(a *abi.Assigner, pieces []abi.Piece, typ *ir.Type) {
	unit := int64(1)
	if a.Variadic && int(pieces[0].Owner) >= a.Named {
		unit, a.Integers, a.Vectors = abi.WordSize, len(a.IntegerUnits), len(a.VectorUnits)
		if typ.IsFloat() && typ.Bits() < 64 {
			h.l.Refuse("on macOS a variadic argument of type %s must be extended to a double", typ)
		}
	}
	if isBlock(pieces, typ) {
		if size := int64(pieces[0].Type.Bytes()); !takeTogether(a, pieces) {
			align := max(unit, min(int64(h.l.Layout.Align(typ)), machine.StackAlign))
			for i := range pieces {
				pack(a, &pieces[i], size, pick(i == 0, align, 1))
			}
		}
		return
	}
	for i := range pieces {
		p := &pieces[i]
		size := int64(p.Type.Bytes())
		if machine.IsInteger(p.Type) && typ != ir.I1 && typ != ir.I8 && typ != ir.I16 {
			size = max(size, 4) // any other narrow integer is promoted first
		}
		align := max(size, unit)
		if len(pieces) > 1 && startsWideInteger(h.l.Signatures.Parts(typ)[i]) {
			if align = 2 * abi.WordSize; a.Integers == len(a.IntegerUnits)-1 {
				a.Integers++
			}
		}
		if !take(a, p) {
			pack(a, p, max(size, unit), align)
		}
	}
}

// startDarwinList makes a va_list, which is just a pointer to the first unnamed argument.
func (l *Lowerer) startDarwinList(list *ir.Value) {
	l.storeTo(hooks{l}.Address(list), mc.I64, mir.Use(l.Slots.Pointer(l.Slots.IncomingAt(l.Entry.Parameters.StackSize))))
}

// fetchDarwinArgument is fetchArgument for such a list.
func fetchDarwinArgument(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	layout := b.Block().Body().Module().Layout
	if t.IsAggregate() || t.IsFloat() && t.Bits() < 64 || layout.AllocSize(t) > savedVectorSize {
		return nil
	}
	size := round.Up(layout.AllocSize(t), abi.WordSize)
	next := b.GEP(ir.I8, b.Load(ir.Ptr, list), b.Int(ir.I64, size-1))
	aligned := b.IntToPtr(b.And(b.PtrToInt(next, ir.I64), b.Int(ir.I64, -size)), ir.Ptr)
	b.Store(b.GEP(ir.I8, aligned, b.Int(ir.I64, size)), list)
	return aligned
}

// darwinThreadLocal calls the function that starts a variable's descriptor, with the descriptor.
func (l *constants) darwinThreadLocal(global *ir.Global) mir.VReg {
	// The system's function keeps all but x0, x9 and the scratch registers.
	variant, clobbers := mc.TLSDESC, l.Func.NewClobbers(1<<machine.X0|1<<9)
	if l.Linkage.Whole { // see package inmemory
		variant, clobbers = mc.GOT, l.Library.Clobbers()
	}
	descriptor, address := l.gotEntry(refTo(global, variant)), l.NewVReg(mc.I64)
	finder := l.loadFrom(mir.At(mir.Use(descriptor), 0), mc.I64)
	l.Func.Frame.HasCalls = true
	l.EmitRaw(isa.BLR, mir.Call, mir.Use(finder), abi.PassIn(machine.X0, descriptor), clobbers, mir.Def(address).In(machine.X0).With(mir.Implicit))
	return address
}

// checkDarwinAssembly refuses what Apple's assembler would read otherwise than Lathe's does.
func (l *accesses) checkDarwinAssembly(call *ir.Instruction) {
	if strings.Contains(call.Callee().AsInlineAsm().Text, ";") {
		l.Refuse("on macOS a semicolon in assembly starts a comment, which is not supported")
	}
}

// AdaptToDarwin changes what LegalTarget has returned to suit macOS.
func AdaptToDarwin(t *legalize.Target) {
	t.VAArg, t.LacksSinCos = fetchDarwinArgument, true
	t.LibraryName = func(name string) string {
		if name == "exp10" || name == "exp10f" {
			return "__" + name
		}
		return name
	}
}
