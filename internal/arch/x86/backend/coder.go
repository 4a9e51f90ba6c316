package backend

import (
	"fmt"
	"sync"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/mc"
)

// NewCoder returns the coder of a set, which may be an extended one.
func NewCoder(set *mc.Set) *machine.Coder {
	decoder := sync.OnceValue(func() *decode.Decoder { return decode.New(set) })
	return &machine.Coder{
		LastDialect: isa.Intel, Objects: psabi.Linux(),
		Decode: func(code []byte, in *mc.Inst) (int, error) {
			layout, err := decoder().Decode(code, in)
			return layout.Length, err
		},
		Encode: func(code []byte, in *mc.Inst) ([]byte, error) {
			longer, fields, err := encode.Append(code, in)
			if err == nil && fields != (encode.Fields{}) {
				return code, fmt.Errorf("cannot encode %s: it names a symbol or label", in.Name())
			}
			return longer, err
		},
		Print: func(dst []byte, in *mc.Inst, dialect mc.Dialect) []byte {
			return (&syntax.Printer{Dialect: dialect}).Append(dst, in)
		},
		NewAssembler: func(dialect mc.Dialect) *assembler.Assembler {
			return (&parse.Parser{Set: set, Dialect: dialect}).NewAssembler()
		},
	}
}
