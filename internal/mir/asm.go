package mir

import "github.com/lathe-ir/lathe/mc"

// Asm is an inline assembly statement.
type Asm struct {
	// Text is the template, in which $n names Operands[n].
	Text     string
	Dialect  mc.Dialect
	Operands []AsmOperand
}

// AsmOperand says where an operand of the template is among those of the OpInlineAsm instruction.
type AsmOperand struct {
	Position int
	Type     mc.Type
}
