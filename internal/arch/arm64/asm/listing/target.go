// Package listing answers for AArch64 what the shared package of that name asks.
package listing

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/mc"
)

var facts = listing.Facts{
	Name: "AArch64", Machine: elf.EM_AARCH64, Format: "elf64-littleaarch64", Comment: "//", Words: true,
	JumpSlot: uint32(elf.R_AARCH64_JUMP_SLOT), GlobalData: uint32(elf.R_AARCH64_GLOB_DAT),
	RelocationName: func(kind uint32) string { return elf.R_AARCH64(kind).String() },
}

// Target implements listing.Target.
type Target struct{}

type printer struct{ syntax.Printer }

// Facts implements listing.Target.
func (Target) Facts() *listing.Facts { return &facts }

// Next implements listing.Target.
func (Target) Next(code []byte, in *mc.Inst) (length int, err error) { return decode.Decode(code, in) }

// Referent implements listing.Target.
func (Target) Referent(*mc.Inst) (distance int64, ok bool) { return 0, false }

// Stubs implements listing.Target. A stub has an adrp and then a load, perhaps after a landing pad.
func (Target) Stubs(code []byte, address uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(entry, slot uint64) bool) {
		const pageSize, landingPad = 4096, 0xd503245f
		var page, load mc.Inst
		word := func(at int) uint32 { return binary.LittleEndian.Uint32(code[at:]) }
		for at := 0; at+2*format.Size <= len(code); at += format.Size {
			if !decode.Word(word(at), &page) || page.Opcode() != isa.ADRP ||
				!decode.Word(word(at+format.Size), &load) || !load.Desc().Is(mc.MayLoad) || load.NumOperands() != 2 {
				continue
			}
			entry := address + uint64(at)
			slot := entry&^(pageSize-1) + uint64(page.Operand(1).Imm()+load.Operand(1).Imm())
			if at > 0 && word(at-format.Size) == landingPad {
				entry -= format.Size
			}
			if !yield(entry, slot) {
				return
			}
		}
	}
}

// NewPrinter implements listing.Target.
func (Target) NewPrinter(s listing.Spelling) listing.Printer {
	return &printer{syntax.Printer{Hex: s.Hex, Symbol: s.Symbol, Target: s.Target, Page: s.Page}}
}

// NewAssembler implements listing.Target. What .inst makes is not passed on, since the directive itself is listed.
func (Target) NewAssembler(_ mc.Dialect, listen func(listing.Statement)) *assembler.Assembler {
	parser := parse.Parser{Listen: func(in *parse.Parsed) {
		listen(listing.Statement{Inst: &in.Inst, Code: binary.LittleEndian.AppendUint32(nil, in.Word), Values: []assembler.Expr{in.Value}})
	}}
	return parser.NewAssembler()
}

// Explain shows the bits that make the form, and then those of each operand. They are found by changing one at a time.
func (p *printer) Explain(dst []byte, in *mc.Inst, code []byte) []byte {
	word, fixed := binary.LittleEndian.Uint32(code), format.Encoding(in.Desc().Encoding).Mask()
	var own, other mc.Inst
	var masks [mc.MaxOperands]uint32
	decode.As(in.Opcode(), word, &own)
	for bit := uint32(1); bit != 0; bit <<= 1 {
		if fixed&bit != 0 || !decode.As(in.Opcode(), word^bit, &other) {
			continue
		}
		for i := range own.Operands() {
			if *own.Operand(i) != *other.Operand(i) {
				masks[i] |= bit
				break
			}
		}
	}
	dst = append(append(appendBits(dst, word, fixed), in.Name()...), '\n')
	for i := range in.Operands() {
		if text := p.AppendOperand(nil, in, i); masks[i] != 0 {
			dst = fmt.Appendf(appendBits(dst, word, masks[i]), "%s\n", cmp.Or(strings.TrimLeft(string(text), ", "), "-"))
		}
	}
	return dst
}

func appendBits(dst []byte, word, mask uint32) []byte {
	dst = append(dst, "\t// "...)
	for bit := 31; bit >= 0; bit-- {
		dst = append(dst, "..01"[mask>>bit&1<<1|word>>bit&1])
	}
	return append(dst, "  "...)
}
