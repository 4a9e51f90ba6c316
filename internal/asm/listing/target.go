package listing

import (
	"debug/elf"
	"iter"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/mc"
)

// Target is what a listing needs to know of a processor. Many goroutines may share it.
type Target interface {
	Facts() *Facts
	// Next decodes one line's worth of code. It returns how many bytes to pass over, even with an error.
	Next(code []byte, in *mc.Inst) (length int, err error)
	// Referent returns how far from its end is the memory that an instruction names relative to itself, if its text does not say.
	Referent(in *mc.Inst) (distance int64, ok bool)
	// Stubs yields the address of each entry of a procedure linkage table, and of the slot that it jumps through.
	Stubs(code []byte, address uint64) iter.Seq2[uint64, uint64]
	NewPrinter(Spelling) Printer
	// NewAssembler returns an assembler that gives listen each instruction, which is valid only during the call.
	NewAssembler(dialect mc.Dialect, listen func(Statement)) *assembler.Assembler
}

// Facts are the answers of a Target that are constants.
type Facts struct {
	Name    string
	Machine elf.Machine
	// Format is objdump's name for the processor's ELF files.
	Format string
	// Comment starts a comment.
	Comment string
	// Headers are the lines that text in each dialect starts with, and Switches the directives that change the dialect.
	Headers, Switches []string
	// Words says that instructions are shown as 32-bit words, and that symbols such as $x only mark code.
	Words bool
	// JumpSlot and GlobalData are the relocations that fill the slots of imported symbols.
	JumpSlot, GlobalData uint32
	RelocationName       func(kind uint32) string
}

// Spelling says how a Printer writes operands. Any function may be nil.
type Spelling struct {
	Dialect mc.Dialect
	Hex     bool
	Symbol  func(dst []byte, s mc.Symbol) []byte
	// Target appends the address that is a distance from the instruction's end, and Page one from the start of its page.
	Target, Page func(dst []byte, distance int64) []byte
}

// Printer spells instructions.
type Printer interface {
	Append(dst []byte, in *mc.Inst) []byte
	AppendOperand(dst []byte, in *mc.Inst, i int) []byte
	// Explain appends a line of comment for each field of the encoding.
	Explain(dst []byte, in *mc.Inst, code []byte) []byte
}

// Statement is an instruction of assembly source. Symbol n in it stands for Values[n-1].
type Statement struct {
	Inst   *mc.Inst
	Code   []byte
	Values []assembler.Expr
	// Pending are the whole bytes of Code that wait for an address, in order.
	Pending [2]struct{ Offset, Size int }
}

func (o *Options) header() string {
	if headers := o.Target.Facts().Headers; int(o.Dialect) < len(headers) {
		return headers[o.Dialect]
	}
	return ""
}
