package decoded

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// appendSplit divides unclaimed code into functions, ending one wherever control neither falls nor jumps onwards. It
// leaves out the padding, and all that has no name if the range decodes so badly that it must be data.
func (b *Binary) appendSplit(functions []image.Function, gap image.Function) []image.Function {
	const maxJump = 64 << 10 // a longer one is a tail call
	const leastFaults, dataFaultShare = 4, 32
	start, reach, switches := gap.Start, gap.Start, false
	before, decoded, faults := len(functions), 0, 0
	var summed [256]bool // by register unit: it was last written by an addition
	mayEnd := false      // nothing but padding has followed a barrier that only a switch might pass
	add := func(end uint64) {
		f := image.Function{Start: start, End: end}
		if name, offset := b.Symbol(start); offset == 0 {
			f.Symbol = name
		}
		functions, start, switches = append(functions, f), end, false
	}
	b.each(gap, func(in *mc.Inst, at, end uint64) bool {
		desc := in.Desc()
		if decoded++; in.Opcode() == 0 {
			faults++
		}
		if b.isa.IsPadding(in) {
			if at == start && (at > gap.Start || gap.Symbol == "") {
				start = end
			}
			return true
		}
		if mayEnd && b.isEntry(at) {
			add(at)
		}
		if target, ok := directTarget(in, end); ok && desc.Is(mc.Branch) && target-end < maxJump && target < gap.End {
			reach = max(reach, target)
		}
		// The cases of a switch follow barriers too.
		if desc.Is(mc.IndirectBranch) {
			target := routine.TargetOf(in)
			switches = switches || target.Index() != 0 || target.Kind() == mc.Register && summed[in.Set().Reg(target.Reg()).Unit]
		} else if desc.NumDefs > 0 {
			summed[in.Set().Reg(in.Operand(0).Reg()).Unit] = desc.Operation == mc.OpAdd || desc.Operation == mc.OpAddress
		}
		if mayEnd = desc.Is(mc.Barrier) && reach < end; mayEnd && (!switches || end-start > maxJump) {
			add(end)
			mayEnd = false
		}
		return true
	})
	if start < gap.End {
		add(gap.End)
	}
	if faults >= leastFaults && faults*dataFaultShare > decoded {
		unnamed := func(f image.Function) bool { return f.Symbol == "" }
		return functions[:before+len(slices.DeleteFunc(functions[before:], unnamed))]
	}
	return functions
}

// isEntry reports whether any code may call an address or take it. That is not exact, so it is only asked about
// addresses that already look like the start of a function.
func (b *Binary) isEntry(address uint64) bool {
	if b.entries == nil {
		b.entries = map[uint64]bool{}
		for _, f := range b.Functions {
			b.isa.References(b.Bytes(f.Start)[:f.End-f.Start], f.Start, func(target uint64) {
				if index, ok := b.FunctionAt(target); ok && b.Functions[index].Unclaimed {
					b.entries[target] = true
				}
			})
		}
	}
	return b.entries[address]
}
