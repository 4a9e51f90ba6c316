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

// Fold answers each question in a body, and drops the branches that are then dead.
func (a Answers) Fold(body *ir.Body) {
	var asked []*ir.Instruction
	for inst := range body.Instructions() {
		if inst.Opcode() == ir.OpCall && inst.NumArgs() == 1 && inst.Type().IsInt() {
			if name := inst.Callee().Name(); name == "__nvvm_reflect" || name == "llvm.nvvm.reflect" {
				asked = append(asked, inst)
			}
		}
	}
	for _, call := range asked {
		question := call.Arg(0).StripPointerCasts().AsVariable()
		if question == nil || question.Initializer() == nil || question.Initializer().Kind() != ir.KindData {
			continue
		}
		text := strings.TrimSuffix(string(question.Initializer().AsConstant().Data()), "\x00")
		call.ReplaceAllUsesWith(ir.ConstInt(call.Type(), a.answer(text)))
		call.Erase()
	}
	if len(asked) > 0 {
		transform.FoldConstants(body)
		transform.SimplifyCFG(body)
	}
}

func (a Answers) answer(question string) int64 {
	switch question {
	case "__CUDA_ARCH":
		return a.arch
	case "__CUDA_FTZ":
		return a.flushes
	case "__CUDA_PREC_SQRT":
		return a.preciseRoot
	}
	return 0
}
