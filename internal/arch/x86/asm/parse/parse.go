// Package parse reads x86 instructions in AT&T or Intel syntax, and is the assembler's Target.
//
// It knows no instruction by name. It matches what is written against the syntax templates and aliases
// of an mc.Set, so it serves extensions too, and takes the shortest encoding, as llvm-mc does.
package parse

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/mc"
)

// Parser reads the instructions of one Set.
type Parser struct {
	Set *mc.Set
	// Dialect is the syntax in which each text starts.
	Dialect mc.Dialect
	// Listen, if not nil, is given each instruction, which is valid only during the call.
	Listen func(*Parsed)
	// Replace, if not nil, may give instructions to assemble in place of one. A call among them is sent to
	// the routine, and any symbol in them is that of the original's address.
	Replace func(*mc.Inst) (insts []mc.Inst, routine string, err error)

	index   index
	dialect mc.Dialect
	a       *assembler.Assembler
	// The present statement.
	prefixes mc.Prefixes
	space    wantedSpace
	written  []operand
	search
	memo
}

// Parsed is an instruction with its bytes. In it, symbol n stands for Values[n-1].
type Parsed struct {
	mc.Inst
	Values [mc.MaxOperands]assembler.Expr
	Code   []byte
	Fields encode.Fields
}

// wantedSpace is what {vex} or {evex} asks for.
type wantedSpace uint8

const (
	anySpace wantedSpace = iota
	vexSpace
	evexSpace
)

// NewAssembler returns the assembler whose instructions p reads from now on.
func (p *Parser) NewAssembler() *assembler.Assembler {
	p.a, p.best, p.trial, p.choices = &assembler.Assembler{Target: p, Machine: machine}, new(candidate), new(candidate), map[string]choice{}
	p.index = indexOf(p.Set)
	return p.a
}

// Begin goes back to the first dialect.
func (p *Parser) Begin() { p.dialect = p.Dialect }

var machine = assembler.Machine{Arch: psabi.Arch, Frames: psabi.Frames, Branches: &psabi.Branches, HashComments: true, WordKind: object.Abs16}

// AdjustReloc makes the choices that GNU as makes for a field that only the linker can fill.
func (*Parser) AdjustReloc(r object.Reloc, field assembler.Field) object.Reloc {
	exact := r.Addend == int64(field.Adjust)
	switch {
	case r.Kind <= object.Abs64 && (r.Variant == mc.GOTPCREL || r.Variant == mc.PLT):
		r.Kind = object.FieldKind(r.Kind.Size(), true)
	case r.Kind == object.Rel32 && field.Branch && r.Variant == mc.NoVariant && exact:
		r.Variant = mc.PLT
	case r.Kind.Relative() && (r.Variant != mc.GOTPCREL || !exact):
		r.Kind = r.Kind.Plain()
	}
	return r
}

// DwarfRegister reads a register's name and returns its DWARF number.
func (p *Parser) DwarfRegister(a *assembler.Assembler) int64 {
	a.Accept('%')
	number := p.Set.Reg(p.namedRegister()).Dwarf
	if number < 0 {
		a.Fail("this register has no DWARF number")
	}
	return int64(number)
}

// Directive reads the directives that choose a syntax or a mode.
func (p *Parser) Directive(a *assembler.Assembler, name string) bool {
	switch name {
	case ".intel_syntax":
		p.dialect = isa.Intel
		a.Word()
	case ".att_syntax":
		if p.dialect = isa.ATT; a.Word() == "noprefix" {
			a.Fail("in AT&T syntax, registers must have their %%")
		}
	case ".code64":
	default:
		return false
	}
	return true
}

// Instruction reads an instruction with its prefixes, and emits it.
func (p *Parser) Instruction(a *assembler.Assembler, word string) (repeatable bool) {
	p.prefixes, p.space = 0, anySpace
	start := a.Mark() - len(word)
	for word = strings.ToLower(word); !a.AtEnd() && p.prefix(word); word = strings.ToLower(a.Word()) {
		start = a.Mark()
	}
	if word == "" {
		a.Fail("expected an instruction, a directive or a label")
	}
	p.readOperands()
	if !p.choose(word, p.written) {
		a.Rewind(start)
		a.Fail("%s", p.whyNot(word))
	}
	if p.best.alias != nil {
		if leading, _ := p.meaning(p.best.alias); leading != "" {
			p.emitLeading(leading)
		}
	}
	if p.Replace == nil || !p.replace(&p.best.Parsed, start) {
		p.emit(&p.best.Parsed)
	}
	return p.Listen == nil
}

// replace emits what takes the place of the instruction that is written at start, and reports whether anything does.
func (p *Parser) replace(original *Parsed, start int) bool {
	insts, routine, err := p.Replace(&original.Inst)
	for i := 0; i < len(insts) && err == nil; i++ {
		in := Parsed{Inst: insts[i]}
		if in.Desc().Is(mc.Call) {
			*in.Operand(0), in.Values[0] = in.Operand(0).WithSymbol(1, mc.NoVariant), p.a.SymbolExpr(routine)
		}
		if in.Code, in.Fields, err = encode.Append(nil, &in.Inst); in.Fields.Disp.Size != 0 {
			in.Values[in.Fields.Disp.Operand] = original.Values[original.Fields.Disp.Operand]
		}
		p.emit(&in)
	}
	if err != nil {
		p.a.Rewind(start)
		p.a.Fail("%v", err)
	}
	return insts != nil
}

// emitLeading emits the instructions that an alias puts before the one chosen. They have no operands.
func (p *Parser) emitLeading(mnemonics string) {
	chosen, prefixes := p.best, p.prefixes
	p.best = new(candidate)
	for mnemonic := range strings.SplitSeq(mnemonics, "; ") {
		if p.prefixes = 0; !p.choose(mnemonic, nil) {
			p.a.Fail("%s", p.whyNot(mnemonic))
		}
		p.emit(&p.best.Parsed)
	}
	p.best, p.prefixes = chosen, prefixes
}

// prefix takes word as a prefix of the instruction that follows, if it is one.
func (p *Parser) prefix(word string) bool {
	switch word {
	case "":
		return p.a.Accept('{') && p.pseudoPrefix()
	case "lock":
		p.prefixes |= isa.Lock
	case "rep", "repe", "repz", "xrelease":
		p.prefixes |= isa.Rep
	case "repne", "repnz", "xacquire", "bnd":
		p.prefixes |= isa.RepNE
	case "notrack":
		p.prefixes |= isa.NoTrack
	case "addr32":
		p.prefixes |= isa.Address32
	case "data16", "rex64", "es", "cs", "ss", "ds", "fs", "gs":
		p.emitLeading(word)
	default:
		return false
	}
	return true
}

func (p *Parser) pseudoPrefix() bool {
	switch word := strings.ToLower(p.a.Word()); word {
	case "vex3":
		p.prefixes |= isa.ForceVEX3
		fallthrough
	case "vex", "vex2":
		p.space = vexSpace
	case "evex":
		p.space = evexSpace
	case "disp8":
		p.prefixes |= isa.ForceDisp8
	case "disp32":
		p.prefixes |= isa.ForceDisp32
	default:
		p.a.Fail("the prefix {%s} is not supported", word)
	}
	p.a.Expect('}')
	return true
}

func (p *Parser) emit(in *Parsed) {
	if p.Listen != nil {
		p.Listen(in)
	}
	if op := in.Opcode(); op == isa.JMP_1 || op == isa.JCC_1 {
		prefixes, opcode := in.Code[:len(in.Code)-2], in.Code[len(in.Code)-2]
		branch := relax.Branch{Form: psabi.JumpForm}
		if op == isa.JCC_1 {
			branch = relax.Branch{Form: psabi.ConditionalForm, Code: uint32(opcode & 0x0f)}
		}
		p.a.Emit(prefixes)
		p.a.EmitBranch(branch, in.Values[0])
		return
	}
	fields := make([]assembler.Field, 0, 2)
	for i := range in.Operands() {
		if in.Operand(i).Variant() == mc.TLSCALL {
			fields = append(fields, assembler.Field{Value: in.Values[i], Kind: object.Marker})
		}
	}
	for _, f := range [...]encode.Field{in.Fields.Disp, in.Fields.Imm} {
		if f.Size != 0 {
			fields = append(fields, assembler.Field{
				Value: in.Values[f.Operand], Offset: f.Offset, Adjust: f.Adjust,
				Kind: in.relocKind(f), Branch: in.OperandDesc(int(f.Operand)).Kind == mc.Label,
			})
		}
	}
	p.a.Emit(in.Code, fields...)
}

func (in *Parsed) relocKind(f encode.Field) object.RelocKind {
	op := in.Opcode()
	relaxable := op == isa.MOV64rm || op == isa.CALL64m || op == isa.JMP64m
	switch kind := object.FieldKind(int(f.Size), f.PCRelative); {
	case kind == object.Abs32 && f.Signed:
		return psabi.Abs32Signed
	case kind != object.Rel32 || !relaxable:
		return kind
	case f.HasREX:
		return psabi.Rel32RelaxableREX
	}
	return psabi.Rel32Relaxable
}
