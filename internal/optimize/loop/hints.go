package loop

import (
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A Choice is what a pragma says of a transformation.
type Choice uint8

// The choices.
const (
	Default Choice = iota
	Forced
	Forbidden
)

// Hints is what a loop's llvm.loop metadata asks for. A count of zero asks for nothing.
type Hints struct {
	Unroll, RuntimeUnroll, Hoist, Unswitch, Vectorize, MaskRemainder Choice
	UnrollCount, Width, Interleave                                   int
	UnrollFully, IsVectorized, MustProgress                          bool
	// Parallel lists, after its name, the access groups that have no dependence from one iteration to another.
	Parallel *ir.Metadata
}

const (
	hintPrefix = "llvm.loop."
	// NoUnrolling and Vectorized are the hints that a pass leaves for later ones.
	NoUnrolling        = hintPrefix + "unroll.disable"
	NoRuntimeUnrolling = hintPrefix + "unroll.runtime.disable"
	Vectorized         = hintPrefix + "isvectorized"
	// maxHintedCount bounds the counts that hints may ask for.
	maxHintedCount = 1024
)

// HintsOf reads the hints on a loop's closing branch.
func HintsOf(branch *ir.Instruction) (h Hints) {
	if !branch.HasAttachment(ir.AttachLoop) {
		return h
	}
	node, onlyForced := branch.Attachment(ir.AttachLoop), false
	for _, hint := range node.Operands() {
		name, ok := strings.CutPrefix(hint.Operand(0).Text(), hintPrefix)
		if !ok {
			continue
		}
		number, hasNumber := hint.Operand(1).IntValue()
		count, choice := int(min(max(number, 0), maxHintedCount)), Forced
		if hasNumber && number == 0 {
			choice = Forbidden
		}
		switch name {
		case "mustprogress":
			h.MustProgress = true
		case "unroll.disable":
			h.Unroll = Forbidden
		case "unroll.enable":
			h.Unroll = max(h.Unroll, Forced)
		case "unroll.full":
			h.Unroll, h.UnrollFully = max(h.Unroll, Forced), true
		case "unroll.count":
			h.Unroll, h.UnrollCount = max(h.Unroll, Forced), count
		case "unroll.runtime.disable":
			h.RuntimeUnroll = Forbidden
		case "licm.disable":
			h.Hoist = Forbidden
		case "unswitch.nontrivial.disable":
			h.Unswitch = Forbidden
		case "vectorize.enable":
			h.Vectorize = choice
		case "vectorize.predicate.enable":
			h.MaskRemainder = choice
		case "vectorize.width":
			h.Width = count
		case "interleave.count":
			h.Interleave = count
		case "isvectorized":
			h.IsVectorized = choice == Forced
		case "parallel_accesses":
			h.Parallel = hint
		case "disable_nonforced":
			onlyForced = true
		}
	}
	if h.Vectorize == Default && h.Width > 1 {
		h.Vectorize = Forced
	}
	if h.UnrollCount == 1 || onlyForced && h.Unroll == Default {
		h.Unroll = Forbidden
	}
	if h.Width == 1 || onlyForced && h.Vectorize == Default {
		h.Vectorize = Forbidden
	}
	return h
}

// AddHints gives a loop's closing branch a new identity, with its old hints and more.
func AddHints(branch *ir.Instruction, names ...string) {
	operands := []*ir.Metadata{nil}
	if old := branch.Attachment(ir.AttachLoop).Operands(); len(old) > 0 {
		operands = append(operands, old[1:]...)
	}
	for _, name := range names {
		hint := []*ir.Metadata{ir.NewString(name)}
		if name == Vectorized {
			hint = append(hint, ir.NewValueMetadata(ir.ConstInt(ir.I32, 1)))
		}
		operands = append(operands, ir.NewTuple(hint...))
	}
	node := ir.NewTuple(operands...)
	node.SetDistinct(true)
	node.SetOperand(0, node)
	branch.SetAttachment(ir.AttachLoop, node.Ref())
}

// moveHints makes another branch the one that closes the loop.
func moveHints(to, from *ir.Instruction) {
	if to != from && from.HasAttachment(ir.AttachLoop) {
		to.SetAttachment(ir.AttachLoop, from.AttachmentRef(ir.AttachLoop))
		dropHints(from)
	}
}

func dropHints(branch *ir.Instruction) { branch.SetAttachment(ir.AttachLoop, ir.MetadataRef{}) }
