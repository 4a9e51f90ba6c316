package lower

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/evex"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// constraint is one operand's entry among an inline assembly statement's constraints.
type constraint struct {
	output, early, indirect, label bool
	// codes is letters, a register in braces, or the number of an output. At first it holds all the
	// alternatives, with bars between them.
	codes string
	// value is its argument, if it has one, and element the type that an indirect one points to.
	value   *ir.Value
	element *ir.Type
}

// asmHome is the kind of register that an operand is in.
type asmHome uint8

const (
	nowhere   asmHome = iota
	allocated         // one that the allocator knows
	inPair            // rdx:rax
	inX87             // on the x87 stack
	inMMX             // mm0 to mm7, which only statements use
	inFlags           // a condition
	inStackPointer
)

// asmRegister is a register that a constraint allows.
type asmRegister struct {
	home  asmHome
	class mir.Class
	// fixed is the register, if the constraint names one.
	fixed mc.Reg
	cond  machine.Cond
}

// readConstraints returns the constraints of a statement's operands, and the registers that it clobbers.
func (l *Lowerer) readConstraints(call *ir.Instruction, text string) (operands []constraint, clobbers []mc.Reg) {
	arg := 0
	for entry := range strings.SplitSeq(text, ",") {
		if name, isClobber := strings.CutPrefix(entry, "~"); isClobber {
			if reg := l.namedRegister(name); reg != 0 {
				clobbers = append(clobbers, reg)
			}
			continue
		} else if entry == "" {
			continue
		}
		c := constraint{codes: strings.TrimLeft(entry, "=&*%!")}
		modifiers := entry[:len(entry)-len(c.codes)]
		c.output, c.early = strings.Contains(modifiers, "="), strings.Contains(modifiers, "&")
		c.indirect, c.label = strings.Contains(modifiers, "*"), strings.Contains(modifiers, "!")
		if !c.label && (c.indirect || !c.output) {
			if arg == call.NumArgs() {
				l.Refuse("this inline assembly has more constraints than arguments")
			}
			c.value, c.element = call.Arg(arg), call.Attributes().Param(arg).Type(ir.AttrElementType)
			arg++
		}
		operands = append(operands, c)
	}
	if strings.Contains(text, "|") {
		l.chooseAlternative(operands)
	}
	return operands, clobbers
}

// chooseAlternative keeps the first alternative that asks for no constant where there is none.
func (l *Lowerer) chooseAlternative(operands []constraint) {
	alternative := func(c constraint, n int) string {
		all := strings.Split(c.codes, "|")
		return all[min(n, len(all)-1)]
	}
	last := 0
	for _, c := range operands {
		last = max(last, strings.Count(c.codes, "|"))
	}
	chosen := 0
	for chosen < last && slices.ContainsFunc(operands, func(c constraint) bool {
		codes := alternative(c, chosen)
		if c.value == nil || strings.Trim(codes, immediateLetters) != "" {
			return false
		}
		_, fits := l.asmImmediate(codes, c.value)
		return !fits || c.indirect
	}) {
		chosen++
	}
	for i, c := range operands {
		operands[i].codes = alternative(c, chosen)
	}
}

// tie returns the number of the output whose register an input shares.
func (c *constraint) tie() (int, bool) {
	if c.codes == "" || c.codes[0]-'0' > 9 {
		return 0, false
	}
	number, err := strconv.Atoi(c.codes)
	return number, err == nil
}

// allows reports whether the constraint has any of the letters.
func (c *constraint) allows(letters string) bool {
	return !strings.ContainsAny(c.codes, "{^") && strings.ContainsAny(c.codes, letters)
}

const (
	immediateLetters = "inIJKLMNOeZsEFGC"
	memoryLetters    = "moV<>gX"
)

// namedRegister returns the register written as {name}, or zero.
func (l *Lowerer) namedRegister(text string) mc.Reg {
	switch name := strings.ToLower(strings.Trim(text, "{}")); name {
	case "memory", "dirflag", "fpsr", "flags", "cc":
		return 0
	case "st":
		return isa.ST0
	default:
		reg, _ := l.Set.LookupReg(name)
		return reg
	}
}

// asmImmediate returns v as an immediate operand, if it is a constant that one of the letters takes.
func (l *Lowerer) asmImmediate(codes string, v *ir.Value) (mir.Operand, bool) {
	c, t := constraint{codes: strings.ReplaceAll(codes, "^Ws", "s")}, v.Type()
	if v.IsLocal() || !t.IsPointer() && (!t.IsInt() || t.Bits() > 64) || !c.allows(immediateLetters+"gX") {
		return mir.Operand{}, false
	}
	address := l.Constants.Evaluate(v)
	if address.Plus.Global != nil {
		ref, near := l.directRef(address)
		// With a register to fall back on, position-independent code cannot take an address as a number.
		usable := !c.allows("rgqm") || near && l.Linkage.Static
		return l.Func.NewRef(ref), usable && c.allows("isegX") && address.Minus.Global == nil
	}
	signed, unsigned := address.Addend, uint64(address.Addend)
	if t.IsInt() {
		unsigned &= math.MaxUint64 >> (64 - t.Bits())
		if signed = int64(unsigned); t != ir.I1 {
			signed = signed << (64 - t.Bits()) >> (64 - t.Bits())
		}
	}
	for _, letter := range c.codes {
		switch i := strings.IndexRune("IJMNOZ", letter); {
		case i >= 0 && unsigned <= [...]uint64{31, 63, 3, math.MaxUint8, math.MaxInt8, math.MaxUint32}[i],
			letter == 'L' && (unsigned == math.MaxUint8 || unsigned == math.MaxUint16 || unsigned == math.MaxUint32):
			return l.Func.NewImm(int64(unsigned)), true
		case letter == 'K' && signed == int64(int8(signed)), letter == 'e' && fitsInt32(signed), strings.ContainsRune("ingX", letter):
			return l.Func.NewImm(signed), true
		}
	}
	return mir.Operand{}, false
}

// asmRegisterFor returns the first register of a constraint that can hold a value made of that many parts of typ.
func (l *Lowerer) asmRegisterFor(codes string, typ mc.Type, parts int) asmRegister {
	for codes != "" && typ != 0 {
		length := 1
		switch codes[0] {
		case '{':
			length = max(1, 1+strings.IndexByte(codes, '}'))
		case '^':
			length = min(3, len(codes))
		}
		if r := l.asmRegisterOf(codes[:length], typ, parts); l.holds(r, typ, parts) {
			return r
		}
		codes = codes[length:]
	}
	return asmRegister{}
}

func (l *Lowerer) asmRegisterOf(code string, typ mc.Type, parts int) asmRegister {
	if name, ok := strings.CutPrefix(code, "{@cc"); ok {
		if cond, known := syntax.Condition(l.Set, strings.TrimSuffix(name, "}")); known {
			return asmRegister{home: inFlags, cond: machine.Cond(cond)}
		}
	}
	switch code {
	case "r", "q", "l", "g":
		return asmRegister{home: allocated, class: machine.General}
	case "Q":
		return asmRegister{home: allocated, class: machine.WithHighByte}
	case "R":
		return asmRegister{home: allocated, class: machine.WithoutREX}
	case "x", "v", "^Yi", "^Yt", "^Y2":
		return asmRegister{home: allocated, class: max(machine.Vector, l.ClassFor(typ))}
	case "k", "^Yk":
		if l.has(isa.FeatureAVX512) {
			return asmRegister{home: allocated, class: machine.Mask}
		}
	case "X":
		return asmRegister{home: allocated, class: l.ClassFor(typ)}
	case "f":
		return asmRegister{home: inX87}
	case "y", "^Ym":
		return asmRegister{home: inMMX}
	case "A":
		if parts == 2 {
			return asmRegister{home: inPair}
		}
	}
	if i := slices.Index([]string{"a", "A", "b", "c", "d", "S", "D", "t", "u", "^Yz"}, code); i >= 0 {
		return l.fixedRegister([...]mc.Reg{isa.RAX, isa.RAX, isa.RBX, isa.RCX, isa.RDX, isa.RSI, isa.RDI, isa.ST0, isa.ST1, isa.XMM0}[i])
	}
	if code[0] == '{' {
		return l.fixedRegister(l.namedRegister(code))
	}
	return asmRegister{}
}

func (l *Lowerer) fixedRegister(reg mc.Reg) asmRegister {
	r := asmRegister{fixed: reg}
	switch unit := l.Set.Reg(reg).Unit; {
	case reg == 0:
	case unit == machine.RSP:
		r.home = inStackPointer
	case isa.ST0 <= reg && reg <= isa.ST7:
		r.home = inX87
	case isa.MM0 <= reg && reg <= isa.MM7:
		r.home = inMMX
	default:
		id := slices.IndexFunc(l.Set.Classes, func(c mc.Class) bool { return c.Units.Has(unit.Allocated()) && l.Set.Reg(c.Reg(unit)).Unit == unit })
		if id < 0 {
			break
		}
		r.class = l.ClassOf[id]
		isUpper := r.class == machine.Vector && !machine.VectorUnits.Has(unit)
		if (!isUpper || evex.HasUpperRegisters(l.Features)) && (r.class != machine.Mask || l.has(isa.FeatureAVX512)) {
			r.home = allocated
		}
	}
	return r
}

func (r asmRegister) isGeneral() bool {
	return r.class == machine.General || r.class == machine.WithHighByte || r.class == machine.WithoutREX
}

func (r asmRegister) isHighByte() bool { return isa.AH <= r.fixed && r.fixed <= isa.BH }

func (l *Lowerer) holds(r asmRegister, typ mc.Type, parts int) bool {
	switch {
	case r.home == inPair:
		return typ == mc.I64
	case r.home == nowhere || parts != 1:
		return false
	case r.home == inX87:
		return typ == mc.F32 || typ == mc.F64 || typ == mc.F80
	case r.home == inFlags || r.home == inStackPointer:
		return isel.IsInteger(typ)
	case r.isHighByte():
		return typ == mc.I8
	case r.class == machine.Mask:
		return isMask(typ) || isel.IsInteger(typ) && (typ.Bits() <= 16 || l.has(isa.FeatureBWI))
	case r.isGeneral():
		return typ.Bytes() <= wordSize
	}
	return r.class == max(machine.Vector, l.ClassFor(typ))
}

// typeIn returns the type that a value has while it is in an allocated register.
func (r asmRegister) typeIn(typ mc.Type) mc.Type {
	switch {
	case r.class == machine.Mask && isel.IsInteger(typ):
		return mc.I1.WithLanes(typ.Bits())
	case r.isGeneral() && !isel.IsInteger(typ):
		return mc.MakeType(mc.KindInt, 8*typ.Bytes(), 1)
	case !r.isGeneral() && typ == mc.I64:
		return mc.F64
	case !r.isGeneral() && isel.IsInteger(typ):
		return mc.F32
	}
	return registerType(typ)
}

// constrain returns a register operand with what r asks of it.
func (l *Lowerer) constrain(operand mir.Operand, r asmRegister) mir.Operand {
	if r.fixed != 0 {
		return operand.In(l.Set.Reg(r.fixed).Unit.Allocated())
	}
	if r.isGeneral() && r.class != machine.General {
		operand.Aux = uint8(r.class)
		return operand.With(mir.Narrowed)
	}
	return operand
}
