package backend

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/mc"
)

// NewCoder returns the target's coder.
func NewCoder() *machine.Coder {
	return &machine.Coder{
		Objects: psabi.Linux(), Decode: decode.Decode,
		Encode: func(code []byte, in *mc.Inst) ([]byte, error) {
			word, err := encode.Word(in)
			if err != nil {
				return code, err
			}
			return binary.LittleEndian.AppendUint32(code, word), nil
		},
		Print:        func(dst []byte, in *mc.Inst, _ mc.Dialect) []byte { return new(syntax.Printer).Append(dst, in) },
		NewAssembler: func(mc.Dialect) *assembler.Assembler { return new(parse.Parser).NewAssembler() },
	}
}
