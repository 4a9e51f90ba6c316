package emit

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// randomOperands returns operands of the kinds that an opcode takes, whose values need not fit it.
func (b *builder) randomOperands(op mc.Opcode, r *rand.Rand) (operands []mir.Operand) {
	number := func() mir.Operand { return mir.Imm(int32(r.Uint32()) >> r.IntN(32) * int32(min(r.IntN(6), 1))) }
	general := func() mir.Operand { return b.use(mir.Unit(r.IntN(16))) }
	symbol := b.NewRef(mir.Ref{Kind: mir.RefGlobal, Variant: mc.Variant(r.IntN(3)), Addend: r.Int64N(2) * 40})
	for i, desc := range isa.Set.Operands(op) {
		switch {
		case desc.Tie >= 0 && int(desc.Tie) < i && r.IntN(8) > 0:
			operands = append(operands, operands[0])
		case desc.Kind == mc.Register:
			operands = append(operands, b.use(mir.Unit(r.IntN(32))))
		case desc.Kind == mc.Memory:
			scaled := mir.Address{Base: general(), Index: general(), Disp: number()}
			scaled.Index.Aux = uint8(r.IntN(10))
			operands = []mir.Address{
				scaled, {Base: general(), Disp: number()}, {Base: mir.InSlot(0), Disp: number()},
				{Base: mir.Operand{Kind: mir.KindPC}, Disp: symbol}, {Base: general(), Disp: symbol},
			}[r.IntN(5)].AppendTo(operands)
		default:
			operands = append(operands, []mir.Operand{number(), number(), symbol}[r.IntN(3)])
		}
	}
	return operands
}

func TestDirectEncodingAgreesWithTheGeneralWay(t *testing.T) {
	r, b, compared := rand.New(rand.NewPCG(3, 4)), newBuilder(), 0
	b.slot(mir.LocalSlot, 8)
	var direct, general Emitter
	start := func(e *Emitter) {
		e.Set, e.Func, e.Out, e.Err, e.Framed = &isa.Set, &b.Func, new(object.Function), nil, true
		e.frame.slots = location{base: isa.RBP, disp: -24}
		e.forms.use(e.Set)
		e.Code.Reset(&psabi.Branches, 0)
	}
	for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
		for range 60 {
			if start(&direct); !direct.forms.of(op).usable {
				break
			}
			operands := b.randomOperands(op, r)
			if !direct.putDirect(direct.forms.of(op), operands) {
				continue
			}
			start(&general)
			general.translate(&mir.Inst{Op: op}, operands)
			compared++
			if general.Err != nil || !bytes.Equal(direct.Code.Bytes, general.Code.Bytes) || !slices.Equal(direct.Out.Fixups, general.Out.Fixups) {
				t.Fatalf("%s %v is % x with %v, but should be % x with %v (%v)", isa.Set.Name(op), operands,
					direct.Code.Bytes, direct.Out.Fixups, general.Code.Bytes, general.Out.Fixups, general.Err)
			}
		}
	}
	if compared < 10000 {
		t.Errorf("only %d instructions were encoded directly", compared)
	}
}
