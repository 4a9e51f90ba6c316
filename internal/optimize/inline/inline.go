package inline

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/frozen"
	"github.com/lathe-ir/lathe/ir"
)

// Catalog gives the inliner its callees.
type Catalog interface {
	// Callee returns a function's code, or nil if it must be called. Insist is set for alwaysinline. Sole says that
	// this is the only call of it in the module, so that inlining lets it go.
	Callee(fn *ir.Function, insist bool) (c *Callee, sole bool)
	// Inlined is told of each callee that has been copied.
	Inlined(*Callee)
}

// Inliner is the passes inline and always-inline.
type Inliner struct {
	Catalog    Catalog
	Processors CompareProcessors
	// OnlyAlways restricts it to what is alwaysinline.
	OnlyAlways bool
	// Header and Depth are the caller's, and change as it takes in callees. Recursive says that it may be on the stack many times.
	Header    Header
	Depth     int
	Recursive bool

	f *edit.Function
	// room is how many more instructions the caller may take.
	room  int
	sites []site
	pairs map[[2]*ir.AttributeSet]attributePair

	thawer frozen.Thawer
	expansion
	trial trial
}

// site is a call that may be inlined.
type site struct {
	call *ir.Instruction
	// nesting counts the inlined calls that it came out of.
	nesting int
	inLoop  bool
}

// Growth is bounded in three ways, so that the time stays linear in the size of the module.
const (
	// A caller may grow by roomFactor times its size, and baseRoom instructions more.
	roomFactor, baseRoom = 8, 20000
	// mostInsisted is the room for what is alwaysinline.
	mostInsisted = 1 << 20
	// mostNesting is how far calls are followed into the copies, and mostDepth how often a large function is copied.
	mostNesting, mostDepth = 8, 16
)

// Begin names the caller.
func (in *Inliner) Begin(f *edit.Function, header Header) {
	in.f, in.Header, in.Depth, in.room, in.sites = f, header, 0, roomFactor*f.Body.NumValues()+baseRoom, in.sites[:0]
}

// Release drops what would keep a module alive.
func (in *Inliner) Release() { in.Catalog, in.Processors, in.pairs = nil, nil, nil }

// Run inlines the calls that are worth it.
func (in *Inliner) Run(f *edit.Function) (changed bool) {
	in.findSites()
	for i := 0; i < len(in.sites); i++ {
		s := in.sites[i]
		if s.call.Block() == nil {
			continue
		}
		if c := in.choose(s); c != nil && f.Allow() {
			if !changed {
				in.Prepare()
			}
			in.Expand(s.call, c)
			in.Catalog.Inlined(c)
			f.ForgetCalls()
			changed = true
			for _, call := range in.exposed {
				if s.nesting < mostNesting {
					in.sites = append(in.sites, site{call, s.nesting + 1, s.inLoop})
				}
			}
		}
	}
	return changed
}

func (in *Inliner) findSites() {
	in.sites = in.sites[:0]
	var cfg *analysis.CFG
	for block := in.f.Body.Entry(); block != nil; block = block.Next() {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if !inst.IsCall() {
				continue
			} else if fn := inst.CalledFunction(); fn == nil || fn.IsDeclaration() {
				continue
			} else if cfg == nil {
				cfg = in.f.CFG()
			}
			in.sites = append(in.sites, site{call: inst, inLoop: cfg.Cyclic() && cfg.LoopOf(block) != 0})
		}
	}
}

// Prepare readies the caller for Expand. Its allocas are static only in the entry block, which may be split.
func (in *Inliner) Prepare() {
	f := in.f
	for alloca := range f.Body.Allocas() {
		if analysis.IsStaticAlloca(alloca) {
			alloca.InsertBefore(f.Body.Entry().First())
		}
	}
	// Each split moves the rest of its block, so a block with many calls is cut from its end first.
	const mostInBlock = 32
	for i, inBlock := len(in.sites)-1, 0; i > 0; i-- {
		call := in.sites[i].call
		if inBlock++; call.Block() != in.sites[i-1].call.Block() {
			inBlock = 0
		} else if inBlock%mostInBlock == 0 {
			call.Block().SplitBefore(call)
			f.EdgesChanged()
		}
	}
}

// These thresholds are LLVM's for -O2, but for the one in loops.
const (
	plainThreshold   = 225
	hintThreshold    = 325
	loopThreshold    = 325
	sizeThreshold    = 50
	coldThreshold    = 45
	minimumThreshold = 5
	soleCallBonus    = 15000
	// mostRecursiveFrame is the largest frame that may be added to a recursive function's.
	mostRecursiveFrame = 1024
)

func (in *Inliner) choose(s site) *Callee {
	call := s.call
	fn := call.CalledFunction()
	if fn == nil || call.Attributes().Has(ir.AttrNoInline) {
		return nil
	}
	insist := call.HasFnAttr(ir.AttrAlwaysInline)
	if !insist && (in.OnlyAlways || fn.Attributes.Has(ir.AttrNoInline) || fn.Attributes.Has(ir.AttrOptNone)) {
		return nil
	}
	c, sole := in.Catalog.Callee(fn, insist)
	if c == nil || in.Obstacle(call, c) != "" {
		return nil
	} else if insist && in.room-c.Code.Len() > -mostInsisted {
		return c
	} else if c.Code.Len() > in.room || c.dynamicAllocas || in.Recursive && c.frameBytes > mostRecursiveFrame {
		return nil
	}
	threshold := in.threshold(s, c) + costOfCall(call)
	if sole && s.nesting == 0 && c.Depth < mostDepth && !in.endsInUnreachable(call) {
		threshold += soleCallBonus
	}
	var known analysis.Params
	for i := range len(fn.ValueType.Params()) {
		if arg := call.Arg(i); arg.IsConstant() {
			known |= analysis.Param(i)
		} else if i < len(c.savings) && c.savings[i] > 0 {
			if root, _ := analysis.StripOffsets(in.f.Layout, arg); edit.Made(root, ir.OpAlloca) != nil {
				threshold += int(c.savings[i])
			}
		}
	}
	if c.cost < threshold || known&c.decisive != 0 && in.trial.fits(in, call, c, threshold) {
		return c
	}
	return nil
}

// IsSureToFit reports whether a callee will be inlined unless its call is cold. Sole says that it has no other.
func (c *Callee) IsSureToFit(sole bool) bool {
	limit := plainThreshold
	if sole && c.Depth < mostDepth {
		limit += soleCallBonus
	}
	return c.cost < limit && c.Obstacle == "" && !c.dynamicAllocas
}

// endsInUnreachable reports whether the call is on the way to a failure, where size is all that matters.
func (in *Inliner) endsInUnreachable(call *ir.Instruction) bool {
	if call.Opcode() == ir.OpInvoke {
		return call.Successor(0).Last().Opcode() == ir.OpUnreachable
	}
	return call.Block().Last().Opcode() == ir.OpUnreachable && call.Block() != in.f.Body.Entry()
}

func (in *Inliner) threshold(s site, c *Callee) int {
	threshold := plainThreshold
	switch {
	case in.endsInUnreachable(s.call):
		return 0
	case in.Header.Attributes.Has(ir.AttrMinSize):
		return minimumThreshold
	case s.call.HasFnAttr(ir.AttrCold) || isUnlikely(s.call.Block()):
		return coldThreshold
	case c.Attributes.Has(ir.AttrInlineHint):
		threshold = hintThreshold
	case in.f.ForSize:
		threshold = sizeThreshold
	case s.inLoop:
		threshold = loopThreshold
	}
	bonus := 0
	if c.Code.NumBlocks() == 1 {
		bonus += threshold / 2
	}
	if 2*c.vectorCost > c.cost {
		bonus += threshold * 3 / 2
	} else if 10*c.vectorCost > c.cost {
		bonus += threshold * 3 / 4
	}
	return threshold + bonus
}

// isUnlikely reports whether a block is a landing pad, or the weights of the branch to it say that it seldom runs.
func isUnlikely(block *ir.Block) bool {
	const rarity = 50
	pred := block.SolePredecessor()
	if pred == nil || !pred.Last().IsConditional() || !pred.Last().HasAttachment(ir.AttachProf) {
		return block.IsLandingPad()
	}
	weights, i := pred.Last().BranchWeights(make([]uint32, 0, 2)), block.FirstUse().Index()-1
	return len(weights) == 2 && rarity*uint64(weights[i]) < uint64(weights[1-i])
}

// trial finds what a callee costs with one call's constant arguments, by copying it into a scratch body.
type trial struct {
	f    *edit.Function
	body ir.Body
	args []*ir.Value
	left int
}

func (t *trial) fits(in *Inliner, call *ir.Instruction, c *Callee, threshold int) bool {
	t.f, t.left, t.args = in.f, threshold, t.args[:0]
	t.body.Reset(c.Function)
	for i := range t.body.Args() {
		if t.args = append(t.args, t.body.Arg(i)); call.Arg(i).IsConstant() && !c.Function.Attributes.Param(i).Has(ir.AttrByVal) {
			t.args[i] = call.Arg(i)
		}
	}
	return in.thawer.Splice(c.Code, t.body.AddBlock(""), nil, t.args, t)
}

func (t *trial) Adapt(inst *ir.Instruction) *ir.Value {
	if v := fold(t.f, inst); v != nil {
		return v
	} else if t.left -= costOf(inst); t.left <= 0 {
		return nil
	}
	return inst.AsValue()
}

func (*trial) Locate(ir.MetadataRef) ir.MetadataRef { return ir.MetadataRef{} }

// fold erases a new instruction and returns its value, if constant operands decide that.
func fold(f *edit.Function, inst *ir.Instruction) *ir.Value {
	v := foldedValue(f, inst)
	if v != nil {
		inst.Erase()
	}
	return v
}

func foldedValue(f *edit.Function, inst *ir.Instruction) *ir.Value {
	if v := inst.Fold(); v != nil && v.Kind() != ir.KindPoison {
		return v
	}
	switch op := inst.Opcode(); {
	case op == ir.OpSelect && inst.Condition().Kind() == ir.KindInt:
		if inst.Condition().IsZero() {
			return inst.Operand(2)
		}
		return inst.Operand(1)
	case (op == ir.OpAnd || op == ir.OpOr) && inst.Type() == ir.I1:
		for i := range 2 {
			if known := inst.Operand(i); known.Kind() == ir.KindInt && known.IsZero() == (op == ir.OpAnd) {
				return known
			} else if known.Kind() == ir.KindInt {
				return inst.Operand(1 - i)
			}
		}
	case op == ir.OpLoad && inst.Pointer().IsConstant() && analysis.IsPlainAccess(inst):
		root, offset := analysis.StripOffsets(f.Layout, inst.Pointer())
		if contents := f.Contents(root); contents != nil {
			return analysis.ReadConstant(f.Layout, contents, offset, inst.Type())
		}
	case op == ir.OpCall && inst.Intrinsic() == ir.IntrinsicIsConstant && inst.Arg(0).Kind() == ir.KindInt:
		return ir.ConstBool(true)
	}
	return nil
}
