// Package listing answers for x86-64 what the shared package of that name asks.
package listing

import (
	"debug/elf"
	"iter"
	"sync"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/mc"
)

var facts = listing.Facts{
	Name: "x86-64", Machine: elf.EM_X86_64, Format: "elf64-x86-64", Comment: "#",
	Headers: []string{isa.Intel: "\t.intel_syntax noprefix\n"}, Switches: []string{"\t.intel_syntax", "\t.att_syntax"},
	JumpSlot: uint32(elf.R_X86_64_JMP_SLOT), GlobalData: uint32(elf.R_X86_64_GLOB_DAT),
	RelocationName: func(kind uint32) string { return elf.R_X86_64(kind).String() },
}

type target struct {
	set     *mc.Set
	decoder func() *decode.Decoder
}

type printer struct{ syntax.Printer }

// For returns the target with the instructions of a set, which may be an extended one.
func For(set *mc.Set) listing.Target {
	return &target{set, sync.OnceValue(func() *decode.Decoder { return decode.New(set) })}
}

func (*target) Facts() *listing.Facts { return &facts }

// Next gives a leading lock prefix a line of its own, as LLVM's tools do.
func (t *target) Next(code []byte, in *mc.Inst) (length int, err error) {
	layout, err := t.decoder().Decode(code, in)
	if err == nil && code[0] == 0xf0 {
		in.Reset(in.Set(), isa.LOCK_PREFIX)
		return 1, nil
	}
	return layout.Length, err
}

func (*target) Referent(in *mc.Inst) (distance int64, ok bool) {
	for i := range in.NumOperands() {
		if o := in.Operand(i); o.Reg() == isa.RIP {
			return o.Imm(), true
		}
	}
	return 0, false
}

func (t *target) Stubs(code []byte, address uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(entry, slot uint64) bool) {
		var in mc.Inst
		for at, entry := 0, 0; at < len(code); {
			layout, err := t.decoder().Decode(code[at:], &in)
			at += layout.Length
			if err == nil && in.Opcode() == isa.JMP64m && in.Operand(0).Reg() == isa.RIP &&
				!yield(address+uint64(entry), address+uint64(at)+uint64(in.Operand(0).Imm())) {
				return
			}
			if in.Opcode() != isa.ENDBR64 {
				entry = at
			}
		}
	}
}

func (*target) NewPrinter(s listing.Spelling) listing.Printer {
	return &printer{syntax.Printer{Dialect: s.Dialect, Hex: s.Hex, Symbol: s.Symbol, Target: s.Target}}
}

func (t *target) NewAssembler(dialect mc.Dialect, listen func(listing.Statement)) *assembler.Assembler {
	parser := parse.Parser{Set: t.set, Dialect: dialect, Listen: func(in *parse.Parsed) {
		s := listing.Statement{Inst: &in.Inst, Code: in.Code, Values: in.Values[:]}
		for i, f := range [...]encode.Field{in.Fields.Disp, in.Fields.Imm} {
			s.Pending[i].Offset, s.Pending[i].Size = int(f.Offset), int(f.Size)
		}
		listen(s)
	}}
	return parser.NewAssembler()
}
