package libdevice

import (
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
)

// Answers are what __nvvm_reflect says of the target.
type Answers struct{ arch, flushes, preciseRoot int64 }

// AnswersFor returns the answers for a module on a processor, such as 90 for sm_90.
func AnswersFor(m *ir.Module, processor int) Answers {
	flag := func(name string) (value int64) {
		if node := m.Flag(name); node != nil {
			value, _ = node.IntValue()
		}
		return value
	}
	return Answers{10 * int64(processor), flag("nvvm-reflect-ftz"), flag("nvvm-reflect-prec-sqrt")}
}

const archQuestion = "__CUDA_ARCH"

// Fold answers each question in a body, and folds the compares of the answers. The legaliser drops the
// branches that are then dead. It reports whether there was a question.
func (a Answers) Fold(body *ir.Body) (asked bool) {
	aboutArch := false
	for _, block := range body.Blocks() {
		var next *ir.Instruction
		for inst := block.First(); inst != nil; inst = next {
			next = inst.Next()
			if question, ok := questionIn(inst); ok {
				asked, aboutArch = true, aboutArch || question == archQuestion
				giveAnswer(inst, ir.ConstInt(inst.Type(), a.answer(question)))
			}
		}
	}
	if aboutArch {
		// These branches hide instructions that the processor lacks, so none may be missed.
		simplify(body)
	}
	return asked
}

func simplify(body *ir.Body) {
	transform.FoldConstants(body)
	transform.SimplifyCFG(body)
}

func (a Answers) answer(question string) int64 {
	switch question {
	case archQuestion:
		return a.arch
	case "__CUDA_FTZ":
		return a.flushes
	case "__CUDA_PREC_SQRT":
		return a.preciseRoot
	}
	return 0
}

func questionIn(inst *ir.Instruction) (question string, ok bool) {
	if inst.Opcode() != ir.OpCall || inst.NumArgs() != 1 || !inst.Type().IsInt() {
		return "", false
	}
	if name := inst.Callee().Name(); name != "__nvvm_reflect" && name != "llvm.nvvm.reflect" {
		return "", false
	}
	text := inst.Arg(0).StripPointerCasts().AsVariable()
	if text == nil || text.Initializer() == nil || text.Initializer().Kind() != ir.KindData {
		return "", false
	}
	return strings.TrimSuffix(string(text.Initializer().AsConstant().Data()), "\x00"), true
}

func giveAnswer(call *ir.Instruction, answer *ir.Value) {
	for use := range call.Uses() {
		user := use.User().AsInstruction()
		if use.Set(answer); user.Opcode() == ir.OpICmp {
			if folded := user.Fold(); folded != nil {
				user.ReplaceAllUsesWith(folded)
			}
		}
	}
	call.Erase()
}
