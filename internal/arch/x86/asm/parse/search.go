package parse

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/mc"
)

// search looks for the best form for one statement.
type search struct {
	best, trial *candidate
	// matches counts the forms that fit. sizes has the sizes of memory that they would guess.
	matches int
	sizes   []uint16
	// known says that some form has the mnemonic, and refusal is the encoder's reason against one that fitted.
	known   bool
	refusal error
	// alias is the one being tried, or nil, and rewritten the operands that it makes.
	alias     *pooled.Alias
	rewritten []operand
}

type candidate struct {
	Parsed
	choice
	cost int
}

// searchFor does the work of choose by trying every form that the mnemonic may stand for.
func (p *Parser) searchFor(mnemonic string, operands []operand) bool {
	p.matches, p.sizes, p.known, p.refusal, p.alias = 0, p.sizes[:0], false, nil, nil
	p.tryLoosely(mnemonic, operands)
	found := p.matches > 0
	for i := range p.index.aliases[p.dialect]().near(mnemonic) {
		// An alias can give a shorter encoding than the mnemonic's own forms only if it changes the operands.
		if alias := &p.Set.Aliases[i]; !found || !strings.HasSuffix(p.Set.String(alias.From[p.dialect]), allOperands) {
			p.tryAlias(alias, mnemonic, operands)
		}
	}
	return p.matches > 0 && len(p.sizes) <= 1
}

func (p *Parser) whyNot(mnemonic string) string {
	switch {
	case p.matches > 0 && p.dialect == isa.Intel:
		return "the size of the memory is not clear: say it, as in dword ptr"
	case p.matches > 0:
		return "the size of the memory is not clear: give " + mnemonic + " a suffix"
	case p.refusal != nil:
		_, reason, _ := strings.Cut(p.refusal.Error(), ": ")
		return "cannot encode this " + mnemonic + ": " + reason
	case p.known:
		return "no form of " + mnemonic + " takes these operands"
	}
	return fmt.Sprintf("there is no instruction %q", mnemonic)
}

// tryLoosely takes the mnemonic as it stands, or else with a size suffix added or dropped, or else as the
// other dialect's.
func (p *Parser) tryLoosely(mnemonic string, operands []operand) {
	before := p.matches
	if p.try(mnemonic, p.dialect, operands); p.matches > before {
		return
	}
	if p.dialect == isa.ATT {
		suffixes := "bwlq"
		if mnemonic[0] == 'f' {
			suffixes = "slt"
		}
		for i := range suffixes {
			p.try(mnemonic+suffixes[i:i+1], p.dialect, operands)
		}
		if last := len(mnemonic) - 1; p.matches == before && p.isNeedless(mnemonic[last], operands) {
			p.try(mnemonic[:last], p.dialect, operands)
			p.checkDropped(mnemonic[last], before)
		}
	}
	if p.matches == before {
		p.try(mnemonic, p.dialect^1, operands)
	}
}

// suffixBytes returns the size that a letter at the end of an AT&T mnemonic gives, or zero.
func suffixBytes(letter byte) int {
	return 1 << (strings.IndexByte("bwlqxyz", letter) + 1) >> 1
}

// isNeedless reports whether a suffix may only repeat what the operands say.
func (p *Parser) isNeedless(suffix byte, operands []operand) bool {
	bytes := suffixBytes(suffix)
	return len(operands) == 0 && suffix == 'q' || bytes != 0 && slices.ContainsFunc(operands, func(o operand) bool {
		return o.kind == mc.Memory || o.kind == mc.Register && int(p.Set.Reg(o.reg).Bits) == 8*bytes
	})
}

// checkDropped forgets what was found without a suffix, if the suffix gave the memory another size.
func (p *Parser) checkDropped(suffix byte, before int) {
	if p.matches == before {
		return
	}
	for i, o := range p.best.Operands() {
		if o.Kind() == mc.Register && int(p.Set.Reg(o.Reg()).Bits) == 8*suffixBytes(suffix) {
			return
		}
		if d := p.best.OperandDesc(i); d.Kind == mc.Memory && int(d.Bytes)*max(1, int(d.Broadcast)) == suffixBytes(suffix) {
			return
		}
	}
	if p.best.NumOperands() > 0 {
		p.matches, p.sizes = 0, p.sizes[:0]
	}
}

// try considers the forms that have the mnemonic in that dialect.
func (p *Parser) try(mnemonic string, dialect mc.Dialect, operands []operand) {
	// An operand may be spelled in the mnemonic, as in "j${cond}", so a form's stem can be any start of it.
	for end, before := len(mnemonic), p.matches; end > 0 && p.matches == before; end-- {
		for op := range p.index.forms[dialect]().near(mnemonic[:end]) {
			if spelled, ok := p.spells(mc.Opcode(op), dialect, mnemonic, end); ok {
				p.known = true
				p.consider(mc.Opcode(op), spelled, operands)
			}
		}
	}
}

// spelling is an operand that a mnemonic holds, or else has the operand -1.
type spelling struct{ operand, value int }

// cutMnemonic splits a template or alias.
func cutMnemonic(template string) (mnemonic, operands string) {
	for i := range len(template) {
		if template[i] <= ' ' {
			return template[:i], template[i+1:]
		}
	}
	return template, ""
}

// spells reports whether a form, if its stem has that length, has the mnemonic.
func (p *Parser) spells(op mc.Opcode, dialect mc.Dialect, mnemonic string, stem int) (spelling, bool) {
	own := p.Set.Syntax(op, dialect)
	switch {
	case len(own) < stem || !equalFold(own[:stem], mnemonic[:stem]):
		return spelling{}, false
	case len(own) == stem || own[stem] <= ' ':
		return spelling{operand: -1}, len(mnemonic) == stem
	case own[stem] < mc.OperandMark:
		return spelling{}, false
	}
	own, _ = cutMnemonic(own)
	i := int(own[stem] - mc.OperandMark)
	word, ok := strings.CutSuffix(mnemonic[stem:], own[stem+1:])
	style := p.Set.Operands(op)[i].Style
	if word == "" {
		return spelling{operand: -1}, ok && style != format.StyleCondition
	}
	value := slices.Index(syntax.Names(style), word)
	return spelling{i, value}, ok && value >= 0
}

// consider keeps a form if it fits the operands and costs less than the best so far.
func (p *Parser) consider(op mc.Opcode, spelled spelling, operands []operand) {
	desc, in := p.Set.Desc(op), p.trial
	form := format.Encoding(desc.Encoding)
	switch space := form.Space(); {
	case p.space == evexSpace && space != format.EVEX, p.space == vexSpace && space != format.VEX:
		return
	case form.Has(format.ExplicitVEX) && p.space != vexSpace:
		return
	case desc.Is(mc.DecodeOnly) && space != format.VEX: // swapping its operands can shorten a VEX prefix
		return
	case space == format.EVEX && p.matches > 0 && p.best.cost < shunned:
		return
	case !mayFit(form, operands), !p.fit(op, spelled, operands), !p.encodeTrial(op, spelled):
		return
	}
	in.cost = p.cost(&in.Parsed)
	isSized := func(o operand) bool { return o.size != 0 }
	for _, d := range p.Set.Operands(op) {
		guesses := d.Kind == mc.Memory && d.Style != format.StyleUnsized && !in.usesStack() && !slices.ContainsFunc(operands, isSized)
		if guesses && d.Class == 0 && !slices.Contains(p.sizes, d.Bytes) {
			p.sizes = append(p.sizes, d.Bytes)
		}
	}
	if p.matches++; p.matches == 1 || in.cost < p.best.cost {
		p.best, p.trial = p.trial, p.best
	}
}

// encodeTrial finishes what fit has begun.
func (p *Parser) encodeTrial(op mc.Opcode, spelled spelling) bool {
	in := p.trial
	var err error
	if in.Code, in.Fields, err = encode.Append(in.Code[:0], &in.Inst); err != nil {
		p.refusal = err
	}
	in.choice = choice{p.alias, spelled, op}
	return err == nil
}

func (in *Parsed) usesStack() bool { return slices.Contains(in.ImplicitUses(), isa.RSP) }

// mayFit rules out most forms at a glance, before their templates are read.
func mayFit(form format.Encoding, operands []operand) bool {
	hasMemory, hasMask := false, false
	for i := range operands {
		hasMemory, hasMask = hasMemory || operands[i].kind == mc.Memory, hasMask || operands[i].mask != 0
	}
	modRM := form.ModRM()
	return hasMask == form.Has(format.Masked) && (modRM == format.NoModRM || modRM == format.FixedModRM || hasMemory == (modRM == format.MemoryModRM))
}

// A form with this cost added is taken only if nothing else fits.
const perByte, shunned = 32, 1 << 10

// cost ranks the forms that fit a statement, mostly by the length of their encoding.
func (p *Parser) cost(in *Parsed) int {
	desc := in.Desc()
	form, cost := format.Encoding(desc.Encoding), perByte*len(in.Code)
	if desc.Is(mc.DecodeOnly | mc.CodeGenOnly) {
		cost++
	}
	if form.Space() == format.EVEX || form.Has(format.Data16) && (in.usesStack() || desc.Is(mc.Branch)) {
		cost += shunned
	}
	for i, d := range p.Set.Operands(in.Opcode()) {
		switch {
		case d.Field == format.FieldImmediate && d.Bytes == 1 && in.Operand(i).Symbol() != 0,
			d.Field == format.FieldRelative && d.Bytes == 1 && p.prefixes&isa.ForceDisp32 != 0,
			d.Style == format.StyleUnsized:
			cost += shunned
		case d.Field == format.FieldImmediate:
			cost += 2 * int(d.Bytes)
		}
	}
	return cost
}

// allOperands stands in an alias for whatever was written.
const allOperands = "..."

func (p *Parser) tryAlias(alias *pooled.Alias, mnemonic string, operands []operand) {
	if own, _ := cutMnemonic(p.Set.String(alias.From[p.dialect])); own != mnemonic {
		return
	}
	p.known, p.alias = true, alias
	if mnemonic, operands, ok := p.follow(alias, operands); ok {
		p.tryLoosely(mnemonic, operands)
	}
}

// meaning splits what an alias stands for into its last instruction and any that go before that.
func (p *Parser) meaning(alias *pooled.Alias) (leading, last string) {
	to := p.Set.String(alias.To[p.dialect])
	if i := strings.LastIndex(to, "; "); i >= 0 {
		return to[:i], to[i+len("; "):]
	}
	return "", to
}

// follow returns the last instruction that an alias makes of the operands, if they match it.
func (p *Parser) follow(alias *pooled.Alias, operands []operand) (string, []operand, bool) {
	_, from := cutMnemonic(p.Set.String(alias.From[p.dialect]))
	_, last := p.meaning(alias)
	mnemonic, to := cutMnemonic(last)
	ok := mnemonic != ""
	if ok && from != allOperands {
		operands, ok = p.rewrite(operands, from, to)
	}
	return mnemonic, operands, ok
}

// rewrite returns the operands that an alias makes of those written, if they match it.
func (p *Parser) rewrite(operands []operand, from, to string) ([]operand, bool) {
	var named [mc.MaxOperands]*operand
	p.rewritten = p.rewritten[:0]
	for from != "" {
		var piece string
		if piece, from = cutOperand(from); len(operands) == 0 || piece == "" {
			return nil, false
		}
		if piece[0] >= mc.OperandMark {
			named[(piece[0]-mc.OperandMark)%mc.MaxOperands] = &operands[0]
		} else if !p.isLiteral(&operands[0], piece) || operands[0].decorations != (decorations{}) {
			return nil, false
		}
		operands = operands[1:]
	}
	for len(operands) == 0 && to != "" {
		var piece string
		if piece, to = cutOperand(to); piece == "" {
			return nil, false
		}
		last := piece[len(piece)-1]
		if last < mc.OperandMark {
			p.rewritten = append(p.rewritten, p.literal(piece))
			continue
		}
		o := *named[last-mc.OperandMark]
		if piece[0] == 'k' && o.kind == mc.Register && isa.RAX <= o.reg && o.reg <= isa.R15 {
			o.reg += isa.EAX - isa.RAX
		}
		p.rewritten = append(p.rewritten, o)
	}
	return p.rewritten, len(operands) == 0
}

func cutOperand(operands string) (first, rest string) {
	// Package strings would take the marks of operands for UTF-8, which is slow.
	start, end := 0, 0
	for i := range len(operands) {
		switch c := operands[i]; {
		case c == ',':
			return operands[start:end], operands[i+1:]
		case c > ' ':
			end = i + 1
		case start == end:
			start, end = i+1, i+1
		}
	}
	return operands[start:end], ""
}

// literal returns the operand that a template spells out.
func (p *Parser) literal(text string) operand {
	if reg := p.registerNamed(strings.TrimPrefix(text, "%")); reg != 0 {
		return operand{kind: mc.Register, reg: reg}
	}
	if n, err := strconv.ParseInt(strings.TrimPrefix(text, "$"), 0, 64); err == nil {
		return operand{kind: mc.Immediate, value: assembler.NumberExpr(n), number: n, known: true}
	}
	return operand{word: text}
}

func (p *Parser) isLiteral(o *operand, text string) bool {
	want := p.literal(text)
	if isPort := o.kind == mc.Memory && o.mem == (mc.Mem{Base: isa.DX}); isPort {
		return want.reg == isa.DX
	}
	if o.kind == mc.Immediate && want.kind == mc.Immediate {
		p.particular = p.particular || uint64(want.number) >= exactNumbers
		return o.known && o.number == want.number
	}
	return o.kind == want.kind && o.reg == want.reg && o.word == want.word
}
