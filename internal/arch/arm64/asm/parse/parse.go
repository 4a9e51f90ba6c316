// Package parse reads AArch64 instructions, and is the assembler's Target.
//
// It knows almost no instruction by name. It tries the syntax template of each form that has the
// mnemonic, and takes the first whose fields hold what is written.
package parse

import (
	"encoding/binary"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/mc"
)

// Parser reads instructions. The zero value is ready.
type Parser struct {
	// Listen, if not nil, is given each instruction but those of .inst. It is valid only during the call.
	Listen func(*Parsed)

	a *assembler.Assembler
	attempt
	// furthest is the place at which the form that matched the most stopped, and complaint is why.
	furthest  int
	complaint string
}

// Parsed is an instruction with its word. In it, symbol 1 stands for Value.
type Parsed struct {
	mc.Inst
	Value assembler.Expr
	Word  uint32
}

// NewAssembler returns the assembler whose instructions p reads from now on.
func (p *Parser) NewAssembler() *assembler.Assembler {
	p.a = &assembler.Assembler{Target: p, Machine: assembler.Machine{
		Arch: psabi.Arch, Frames: psabi.Frames, Branches: &psabi.Branches, WordKind: object.Abs32, AlignIsPower: true,
	}}
	return p.a
}

// forms gives the opcodes to try for each mnemonic, in order.
var forms = lazy.Value[map[string][]mc.Opcode]{Make: func() map[string][]mc.Opcode {
	own, all := map[string][]mc.Opcode{}, map[string][]mc.Opcode{}
	for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
		if mnemonic, _, _ := strings.Cut(isa.Set.Syntax(op, 0), "\t"); !isa.Set.Desc(op).Is(mc.Pseudo) {
			own[mnemonic], all[mnemonic] = append(own[mnemonic], op), append(all[mnemonic], op)
		}
	}
	for _, alias := range isa.Set.Aliases {
		from, _, _ := strings.Cut(isa.Set.String(alias.From[0]), "\t")
		to, _, _ := strings.Cut(isa.Set.String(alias.To[0]), "\t")
		all[from] = append(all[from], own[to]...)
	}
	return all
}}

var registers = lazy.Value[map[string]mc.Reg]{Make: func() map[string]mc.Reg {
	byName := map[string]mc.Reg{"ip0": isa.X16, "ip1": isa.X17, "fp": isa.X29, "lr": isa.X30}
	for reg := mc.Reg(1); int(reg) < len(isa.Set.Regs); reg++ {
		byName[isa.Set.RegName(reg)] = reg
	}
	delete(byName, isa.Set.RegName(isa.NZCV))
	return byName
}}

// LookupRegister finds a register by any of its names, in any case.
func LookupRegister(name string) (mc.Reg, bool) {
	reg, ok := registers.Get()[strings.ToLower(name)]
	return reg, ok
}

// Begin does nothing, since no directive changes how later text is read.
func (*Parser) Begin() {}

// AdjustReloc leaves every relocation as it is.
func (*Parser) AdjustReloc(r object.Reloc, _ assembler.Field) object.Reloc { return r }

// DwarfRegister reads a register's name and returns its DWARF number.
func (p *Parser) DwarfRegister(a *assembler.Assembler) int64 {
	reg, ok := p.register()
	if !ok || isa.Set.Reg(reg).Dwarf < 0 {
		a.Fail("expected a register that has a DWARF number")
	}
	return int64(isa.Set.Reg(reg).Dwarf)
}

// Directive reads .inst, .tlsdesccall, and those that name the processor. Every instruction is always accepted. It also
// passes over build attributes, which repeat what compilers put in .note.gnu.property.
func (p *Parser) Directive(a *assembler.Assembler, name string) bool {
	switch name {
	case ".inst":
		for more := true; more; more = a.Accept(',') {
			word := a.Constant()
			if word != int64(uint32(word)) && word != int64(int32(word)) {
				a.Fail("an instruction has 32 bits")
			}
			p.attempt = attempt{word: uint32(word)}
			p.emit()
		}
	case ".tlsdesccall":
		a.Emit(nil, assembler.Field{Value: a.WithVariant(a.Expr(), mc.TLSCALL), Kind: object.Marker})
	case ".arch", ".arch_extension", ".cpu", ".aeabi_subsection", ".aeabi_attribute":
		for !a.AtEnd() {
			a.Rewind(a.Mark() + 1)
		}
	default:
		return false
	}
	return true
}

// Instruction reads an instruction's operands, and emits it.
func (p *Parser) Instruction(a *assembler.Assembler, written string) (repeatable bool) {
	start, mnemonic := a.Mark(), strings.ToLower(written)
	candidates, fixed := forms.Get()[mnemonic], uint32(0)
	if name, isBranch := strings.CutPrefix(mnemonic, "b"); isBranch && candidates == nil {
		if cond, ok := syntax.ValueOf(format.Condition, strings.TrimPrefix(name, ".")); ok {
			candidates, fixed = []mc.Opcode{isa.BCC}, uint32(cond)
		}
	}
	p.furthest, p.complaint = start-len(written), "unknown instruction "+mnemonic
	if mnemonic == "" {
		p.complaint = "expected an instruction, a directive or a label"
	}
	for _, op := range candidates {
		if a.Rewind(start); p.match(op, fixed) {
			if isUnpredictable(op, p.word) {
				a.Rewind(start)
				a.Fail("the effect of this instruction is unpredictable, since a register that it writes is also another of its operands")
			}
			if p.Listen != nil {
				p.tell()
			}
			p.emit()
			return p.Listen == nil
		}
	}
	a.Rewind(p.furthest)
	a.Fail("%s", p.complaint)
	return false
}

// isUnpredictable reports whether a load or a store writes a register that it also loads or stores, or a store-exclusive
// writes its status over its base. Inline assembly comes to that if an output lacks its &.
func isUnpredictable(op mc.Opcode, word uint32) bool {
	var in mc.Inst
	if desc := isa.Set.Desc(op); desc.Is(mc.MayLoad) == desc.Is(mc.MayStore) || !decode.As(op, word, &in) {
		return false
	}
	for i, written := range in.Operands() {
		own := in.OperandDesc(i)
		if written.Kind() != mc.Register || own.Role == mc.Read {
			continue
		}
		isStatus := in.Desc().Is(mc.MayStore) && format.Style(own.Style) != format.Hidden
		for j, other := range in.Operands() {
			// A register that may be sp is a base or a tag, and no datum.
			desc := in.OperandDesc(j)
			isDatum := other.Kind() == mc.Register && desc.Class != isa.GPR64sp && int(desc.Tie) != i
			if j != i && (isDatum || isStatus && other.Kind() == mc.Memory) && isa.Set.Reg(other.Reg()).Unit == isa.Set.Reg(written.Reg()).Unit {
				return true
			}
		}
	}
	return false
}

func (p *Parser) emit() {
	var code [format.Size]byte
	if binary.LittleEndian.PutUint32(code[:], p.word); p.symbolic == nil {
		p.a.Emit(code[:])
		return
	}
	isBranch := isa.Set.Desc(p.op).Is(mc.Branch | mc.Call)
	p.a.Emit(code[:], assembler.Field{Value: p.a.WithVariant(p.value, p.variant), Kind: p.kind, Branch: isBranch})
}

func (p *Parser) tell() {
	parsed := Parsed{Value: p.value, Word: p.word}
	if p.symbolic == nil {
		if !decode.Word(p.word, &parsed.Inst) {
			decode.As(p.op, p.word, &parsed.Inst)
		}
	} else {
		decode.As(p.op, p.word, &parsed.Inst)
		for i := range parsed.Operands() {
			if o := parsed.Operand(i); parsed.OperandDesc(i) == p.symbolic {
				if o.Kind() == mc.Immediate {
					*o = mc.ImmOp(0, o.Type())
				}
				*o = o.WithSymbol(1, p.variant)
			}
		}
	}
	p.Listen(&parsed)
}
