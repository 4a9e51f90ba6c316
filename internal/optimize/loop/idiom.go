package loop

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// FindIdioms is loop-idiom. Stores that fill or copy a run of memory become one memset, memcpy or memmove before the
// loop. The loop must be sure to finish, and nothing else in it may touch those bytes.
func (p *Passes) FindIdioms(f *edit.Function) bool {
	fn := f.Body.Function()
	// The C library's own functions must not come to call themselves.
	if name := strings.TrimLeft(fn.Name(), "_"); name == "memset" || name == "memcpy" || name == "memmove" || name == "bzero" ||
		!p.Target.HasLibrary() || analysis.ForbidsBuiltins(fn.Attributes.Fn()) {
		return false
	}
	return p.Sweep(f, (*Passes).findIdioms)
}

// A run is the bytes that an access covers over all iterations.
type run struct {
	evolution.Affine
	size evolution.Sum
	// backward says that it goes down through memory.
	backward bool
}

func (p *Passes) findIdioms(l *Loop) (outcome Outcome) {
	if !l.Innermost || l.Latch == nil {
		return Unchanged
	}
	p.hoister = hoister{accesses: p.accesses[:0], untested: p.untested, certain: p.certain}
	for inst := range Instructions(l) {
		if !l.AlwaysRuns(inst.Block()) || p.fillOf(l, inst) == nil && sourceOf(l, inst) == nil {
			continue
		}
		if !p.listed {
			p.listAccesses(l)
			p.Analyze(l)
		}
		if p.tooMany || !p.continues {
			return outcome
		}
		if p.replaceRun(l, inst) {
			outcome = Edited
		}
	}
	return outcome
}

// fillOf returns the invariant byte that a store or a memset writes throughout, or nil.
func (p *Passes) fillOf(l *Loop, inst *ir.Instruction) *ir.Value {
	if inst.Intrinsic() == ir.IntrinsicMemset && analysis.IsBlockOperation(inst) && !l.Defines(inst.Arg(1)) {
		return inst.Arg(1)
	}
	if inst.Opcode() != ir.OpStore || !analysis.IsPlainAccess(inst) || inst.HasAttachment(ir.AttachNonTemporal) {
		return nil
	}
	v := inst.Operand(0)
	switch t := v.Type(); {
	case t == ir.I8 && !l.Defines(v):
		return v
	case v.IsZero():
		return ir.Zero(ir.I8)
	case v.Kind() == ir.KindInt && t.Bits() <= 64 && t.Bits()%8 == 0:
		if bits, _ := v.UintValue(); bits == bits&0xFF*0x0101010101010101&analysis.Mask(t.Bits()) {
			return p.F.B.Int(ir.I8, int64(bits))
		}
	}
	return nil
}

// sourceOf returns the load in the loop whose value a store just copies, or nil.
func sourceOf(l *Loop, inst *ir.Instruction) *ir.Instruction {
	if inst.Opcode() != ir.OpStore || !analysis.IsPlainAccess(inst) || inst.HasAttachment(ir.AttachNonTemporal) {
		return nil
	}
	load := edit.Made(inst.Operand(0), ir.OpLoad)
	if load == nil || !analysis.IsPlainAccess(load) || !load.HasOneUse() || !l.Contains(load.Block()) {
		return nil
	}
	return load
}

// runOf reports whether accesses of that size through a pointer leave no gap.
func (p *Passes) runOf(pointer *ir.Value, size evolution.Sum) (run, bool) {
	x, ok := p.Evolution.Of(pointer, evolution.Wrapping)
	backward := p.Evolution.Add(x.Step, size, 1).IsZero()
	return run{x, size, backward}, ok && pointer.Type() == ir.Ptr && (backward || x.Step.Equal(size))
}

func (p *Passes) replaceRun(l *Loop, write *ir.Instruction) bool {
	a, load := &p.Evolution, sourceOf(l, write)
	var written analysis.Location
	var size evolution.Sum
	pointer, align := write.Operand(0), 1
	if write.Opcode() == ir.OpStore {
		written, pointer, align = p.F.Locate(write), write.Pointer(), write.Align()
		size = evolution.Number(written.Size)
	} else if x, ok := a.Of(write.Arg(2), evolution.Wrapping); ok && x.Step.IsZero() && write.Arg(2).Type() == ir.I64 {
		written, size = p.F.Argument(write, 0), x.Start
	} else {
		return false
	}
	to, ok := p.runOf(pointer, size)
	if written = written.Whole(); !ok {
		return false
	}
	var from run
	var read analysis.Location
	id := ir.IntrinsicMemcpy
	if load != nil {
		if from, ok = p.runOf(load.Pointer(), size); !ok || from.backward != to.backward {
			return false
		}
		if read = p.F.Locate(load).Whole(); p.F.MayOverlap(&read, &written) {
			// It is a move only if each byte is read before it is overwritten.
			ahead := from.Start.Constant - to.Start.Constant
			if id = ir.IntrinsicMemmove; !from.Start.SameTerms(to.Start) || ahead < 0 != to.backward {
				return false
			}
		}
	}
	for _, other := range p.accesses {
		if other != write && other != load && other.Block() != nil &&
			(p.F.Touches(other, &written) != ir.AccessNone || load != nil && writes(p.F.Touches(other, &read))) {
			return false
		}
	}
	count, ok := a.BackEdges()
	if !ok || count.From != l.Latch || !p.F.Allow() {
		return false
	}
	e := p.Expander()
	e.B.SetInsertBefore(l.Preheader.Last())
	lowest := func(r run) *ir.Value {
		if r.backward {
			return e.Advance(e.Start(r.Affine, ir.Ptr), r.Step, e.Count(count, 0))
		}
		return e.Start(r.Affine, ir.Ptr)
	}
	bytes := e.Times(e.Count(count, 1), size)
	var call *ir.Instruction
	if load == nil {
		call = p.F.Fill(lowest(to), align, p.fillOf(l, write), bytes)
	} else {
		call = p.F.Copy(id, lowest(to), align, lowest(from), load.Align(), bytes)
	}
	call.CopyLocation(write)
	p.Report(l, "stores in the loop became one call of "+call.Intrinsic().BaseName())
	if write.Erase(); load != nil {
		load.Erase()
	}
	return true
}
