package mir

import "github.com/lathe-ir/lathe/mc"

// Asm is an inline assembly statement.
type Asm struct {
	// Text is the template, in which $n names Operands[n].
	Text     string
	Dialect  mc.Dialect
	Operands []AsmOperand
	// Pos is the ir.Pos of the statement.
	Pos uint32
	// Exit, if not zero, is the position of a definition that gets the number of the label by which the
	// statement was left, counting from one, or zero if it ran to its end. A terminator can define no
	// register, so this is how a statement has both results and labels.
	Exit int
	// ClobbersFramePointer says that it changes that register, whether the function has such a pointer or not.
	ClobbersFramePointer bool
}

// AsmOperand says where an operand of the template is among those of the OpInlineAsm instruction.
type AsmOperand struct {
	// Position is zero for an operand that the template cannot name.
	Position int
	Type     mc.Type
	// HighByte says that it is the second byte of its register.
	HighByte bool
	// Label says that it is a place to jump to: a reference to a block or, with Asm.Exit, its number.
	Label bool
}
