package machine

import (
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/mc"
)

// Coder turns a target's single instructions into bytes and text, and back. Many goroutines may share it.
type Coder struct {
	// Decode returns how many bytes to pass over, even with an error.
	Decode func(code []byte, in *mc.Inst) (length int, err error)
	// Encode refuses an instruction that names a symbol or label.
	Encode       func(code []byte, in *mc.Inst) ([]byte, error)
	Print        func(dst []byte, in *mc.Inst, dialect mc.Dialect) []byte
	NewAssembler func(mc.Dialect) *assembler.Assembler
	LastDialect  mc.Dialect
	Objects      *objfile.Target
}
