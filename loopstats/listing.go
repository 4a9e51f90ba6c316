package loopstats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/inspect/cycles"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/mc"
)

func (c *counter) list(loop *Loop, estimate *cycles.Estimate) {
	source, next := c.code.Source, dataflow.Value(-1)
	var steps []cycles.Step // in address order, as the listing is
	if estimate != nil {
		steps = estimate.Steps
		slices.SortFunc(steps, func(a, b cycles.Step) int { return cmp.Compare(a.Inst, b.Inst) })
	}
	for v, inst := range c.ownInsts {
		line := Instruction{Text: spaced(source.Text(int32(v))), Types: c.operandTypes(v), AfterGap: next >= 0 && v != next}
		line.Address, line.Label = source.Place(int32(v))
		_, line.Line = source.Line(int32(v))
		if c.shareOf != nil {
			line.SampleShare = float32(c.shareOf(v, v))
		}
		if len(steps) > 0 && steps[0].Inst == v {
			line.Timed, line.Latency, line.OnChain, steps = true, int(steps[0].Latency), steps[0].OnChain, steps[1:]
		}
		c.charges = appendCharges(c.charges[:0], &c.flow, v, &inst.Inst)
		for _, charge := range c.charges {
			line.Adds = append(line.Adds, charge.contribution())
		}
		loop.Listing, next = append(loop.Listing, line), v+1
	}
}

func spaced(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == '\t' }), " ")
}

func (c *counter) operandTypes(v dataflow.Value) (types []string) {
	in := &c.code.Insts[v].Inst
	if in.Desc().Operation == mc.OpNop {
		return nil
	}
	for _, mark := range []byte(in.Set().Syntax(in.Opcode(), 0)) {
		i := int(mark) - mc.OperandMark
		if i < 0 || in.Operand(i).Kind() != mc.Register && in.Operand(i).Kind() != mc.Memory {
			continue
		}
		name := "?"
		if t := c.flow.OperandType(v, i); t != 0 {
			name = strings.ReplaceAll(t.String(), " ", "")
		} else if in.OperandDesc(i).Role == 0 {
			name = "address"
		}
		types = append(types, name)
	}
	return types
}

func (c charge) contribution() Contribution {
	if c.figure == control {
		return Contribution{Figure: "processed", Type: "control", Amount: c.amount}
	}
	figure := [...]string{"loaded", "stored", "processed", "flops"}[c.figure/measureSize]
	return Contribution{figure, typeName(c.elem), c.amount, c.inSubset && c.figure <= stored}
}
