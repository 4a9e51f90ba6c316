package encode

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/sample"
	"github.com/lathe-ir/lathe/mc"
)

// anyOperand is as likely to be wrong for its place as right.
func anyOperand(r *rand.Rand) mc.Operand {
	reg := func() mc.Reg { return mc.Reg(r.IntN([]int{17, 100, len(isa.Set.Regs)}[r.IntN(3)])) }
	value := int64(r.Uint64()) >> r.IntN(64)
	return []mc.Operand{
		mc.RegOp(reg(), 0), mc.ImmOp(value, 0), mc.ImmOp(value, 0).WithSymbol(1, 0), mc.LabelOp(1),
		mc.MemOp(mc.Mem{Base: reg(), Index: reg(), Scale: uint8(r.IntN(10)), Disp: value}, 0),
		mc.MemOp(mc.Mem{Base: reg()}, 0).WithSymbol(1, 0),
	}[r.IntN(6)]
}

func TestShortCutAgreesWithTheGeneralPath(t *testing.T) {
	r, tried, taken := rand.New(rand.NewPCG(1, 2)), 0, 0
	for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
		if format.Encoding(isa.Set.Desc(op).Encoding).Places() == 0 {
			continue
		}
		for i := range 120 {
			in := sample.Instance(&isa.Set, op, r)
			if i%2 == 1 && in.NumOperands() > 0 {
				*in.Operand(r.IntN(in.NumOperands())) = anyOperand(r)
			}
			var out Buffer
			n := putPlain(&out, &in)
			if tried++; n == 0 {
				continue
			}
			taken++
			if want, fields, err := appendAny(nil, &in); err != nil || fields != (Fields{}) || !bytes.Equal(out[:n], want) {
				t.Fatalf("%s %v is % x, but should be % x with %+v (%v)", in.Name(), in.Operands(), out[:n], want, fields, err)
			}
		}
	}
	if 3*taken < tried || tried == 0 {
		t.Errorf("only %d of %d instructions took the short cut", taken, tried)
	}
}
