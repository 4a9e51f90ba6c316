package lower

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/isel"
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/target/x86/machine"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// constraint is one entry of an inline assembly statement's constraints.
type constraint struct {
	output, early, indirect, label bool
	// codes is the letters of its first alternative, a register in braces, or the number of an output.
	codes string
}

// asmStatement is a statement whose operands are being gathered.
type asmStatement struct {
	operands []mir.Operand
	places   []mir.AsmOperand
	clobbers mir.UnitSet
	// results are the outputs that are parts of the call's value, and stores those that go to memory.
	results []mir.VReg
	stores  []asmStore
}

type asmStore struct {
	pointer *ir.Value
	reg     mir.VReg
}

// inlineAsm selects a call or callbr of inline assembly. Its operands go through the allocator like any others.
func (l *Lowerer) inlineAsm(call *ir.Instruction) {
	asm := call.Callee().AsInlineAsm()
	if asm == nil || strings.TrimSpace(asm.Text) != "" {
		l.refuse("inline assembly with instructions in it is not supported")
	}
	s := asmStatement{operands: []mir.Operand{mir.Imm(int32(len(l.Func.Asms)))}}
	resultTypes, arg := l.options.Legalizer.Parts(call.Type()), 0
	for text := range strings.SplitSeq(asm.Constraints, ",") {
		if name, isClobber := strings.CutPrefix(text, "~"); isClobber {
			if unit, ok := l.namedUnit(name); ok {
				s.clobbers |= 1 << unit
			}
			continue
		}
		switch c := parseConstraint(text); {
		case text == "", c.label:
		case c.output && !c.indirect:
			if len(s.results) == len(resultTypes) || resultTypes[len(s.results)].Count != 1 {
				l.refuse("the output %q of this inline assembly does not fit one register", text)
			}
			s.results = append(s.results, l.asmOutput(&s, c, resultTypes[len(s.results)].Type))
		case arg == call.NumArgs():
			l.refuse("this inline assembly has more constraints than arguments")
		default:
			l.asmArgument(&s, c, call, arg)
			arg++
		}
	}
	if s.clobbers != 0 {
		// No operand may be in a clobbered register, so they are written before the inputs are read.
		for unit := range mir.Each(s.clobbers &^ fixedUnits(s.operands)) {
			s.operands = append(s.operands, mir.Def(l.NewVReg(typeIn(unit))).In(unit).With(mir.Early|mir.Implicit))
		}
	}
	l.Func.Asms = append(l.Func.Asms, mir.Asm{Text: asm.Text, Operands: s.places})
	l.EmitRaw(mir.OpInlineAsm, mir.NoFold, s.operands...)
	l.finishAsm(&s, call)
}

func (l *Lowerer) finishAsm(s *asmStatement, call *ir.Instruction) {
	for i, reg := range s.results {
		p := piece{part: int32(i), typ: isel.TypeOf(l.options.Legalizer.Parts(call.Type())[i].Type)}
		l.receive(call.AsValue(), &p, reg, false)
		if p.typ == mc.F80 {
			for holder := range l.holders(call.AsValue(), &p) {
				l.storeX87Home(holder, reg)
			}
		}
	}
	for _, store := range s.stores {
		typ := l.Func.VRegs[store.reg].Type
		l.storeTo(l.address(store.pointer), typ, isel.Register(store.reg, typ))
	}
	if call.Opcode() == ir.OpCallBr {
		// With no instructions, the other edges are never taken, but their blocks must stay reachable.
		for i := 1; i < call.NumSuccessors(); i++ {
			l.Edge(call.Successor(i), 0)
		}
		l.Jump(l.Edge(call.Successor(0), 1))
	}
}

func typeIn(unit mir.Unit) mc.Type {
	if machine.VectorUnits.Has(unit) {
		return mc.F128
	}
	return mc.I64
}

func fixedUnits(operands []mir.Operand) (units mir.UnitSet) {
	for _, operand := range operands {
		if operand.Flags&mir.Fixed != 0 {
			units |= 1 << operand.Unit
		}
	}
	return units
}

func parseConstraint(text string) (c constraint) {
	c.codes = strings.TrimLeft(text, "=&*%!")
	modifiers := text[:len(text)-len(c.codes)]
	c.output, c.early = strings.Contains(modifiers, "="), strings.Contains(modifiers, "&")
	c.indirect, c.label = strings.Contains(modifiers, "*"), strings.Contains(modifiers, "!")
	c.codes, _, _ = strings.Cut(c.codes, "|")
	return c
}

// namedUnit returns the allocatable unit of a register written as {name}.
func (l *Lowerer) namedUnit(text string) (mir.Unit, bool) {
	reg, found := l.Set.LookupReg(strings.ToLower(strings.Trim(text, "{}")))
	unit := l.Set.Reg(reg).Unit
	return unit, found && l.Allocatable.Has(unit)
}

// registerOperand constrains operand as c asks, and reports whether c allows a register that suits typ.
func (l *Lowerer) registerOperand(operand mir.Operand, c constraint, typ mc.Type) (mir.Operand, bool) {
	general := isInteger(typ)
	if strings.HasPrefix(c.codes, "{") {
		unit, ok := l.namedUnit(c.codes)
		return operand.In(unit), ok && general == machine.GeneralUnits.Has(unit)
	}
	if general {
		return operand, strings.ContainsAny(c.codes, "rqRQlX")
	}
	return operand, strings.ContainsAny(c.codes, "xvYXrf")
}

func (s *asmStatement) add(typ mc.Type, operands ...mir.Operand) {
	s.places = append(s.places, mir.AsmOperand{Position: len(s.operands), Type: typ})
	s.operands = append(s.operands, operands...)
}

func (l *Lowerer) asmOutput(s *asmStatement, c constraint, t *ir.Type) mir.VReg {
	typ := registerType(isel.TypeOf(t))
	if typ == 0 {
		l.refuse("an inline assembly operand of type %s is not supported", t)
	}
	reg := l.NewVReg(typ)
	def, ok := l.registerOperand(mir.Def(reg), c, typ)
	if !ok {
		l.refuse("the inline assembly constraint %q is not supported for %s", c.codes, t)
	}
	if c.early {
		def = def.With(mir.Early)
	}
	s.add(typ, def)
	return reg
}

// asmArgument adds an operand that takes one of the call's arguments: an input, or a place for an output.
func (l *Lowerer) asmArgument(s *asmStatement, c constraint, call *ir.Instruction, arg int) {
	value := call.Arg(arg)
	if c.indirect {
		element := call.Attributes().Param(arg).Type(ir.AttrElementType)
		switch {
		case strings.ContainsAny(c.codes, "moVX") && !strings.HasPrefix(c.codes, "{") && (element == nil || !isTiedTo(call, len(s.places))):
			s.add(0, l.address(value).AppendTo(nil)...)
		case c.output && element != nil:
			s.stores = append(s.stores, asmStore{value, l.asmOutput(s, c, element)})
		default:
			l.refuse("the inline assembly constraint %q is not supported for memory", c.codes)
		}
		return
	}
	typ := registerType(isel.TypeOf(value.Type()))
	if typ == 0 || pieceOf(value, 0) != value {
		l.refuse("an inline assembly operand of type %s is not supported", value.Type())
	}
	number, isConstant := value.IntValue()
	output, err := strconv.Atoi(c.codes)
	switch use, ok := l.registerOperand(mir.Operand{Kind: mir.KindUse}, c, typ); {
	case err == nil && output >= 0 && output < len(s.places):
		def := &s.operands[s.places[output].Position]
		if def.Kind != mir.KindDef || l.ClassFor(typ) != l.Func.VRegs[def.VReg()].Class {
			l.refuse("the inline assembly input %q does not suit the output that it is tied to", c.codes)
		}
		if use = l.asmInput(value); def.Flags&mir.Fixed != 0 {
			use = use.In(def.Unit)
		}
		*def = def.TiedTo(len(s.operands))
		s.add(typ, use)
	case isConstant && strings.ContainsAny(c.codes, "inIJKLMNOeZX") && !strings.HasPrefix(c.codes, "{"):
		s.add(typ, l.Func.NewImm(number))
	case ok:
		use.Value = l.asmInput(value).Value
		s.add(typ, use)
	case !value.IsLocal() && strings.ContainsAny(c.codes, "isX"):
		s.add(typ, l.Use(value))
	case strings.ContainsAny(c.codes, "mo"):
		temporary := mir.At(mir.InSlot(l.temporary(int64(typ.Bytes()))), 0)
		l.storeTo(temporary, typ, isel.Register(l.asmInput(value).VReg(), typ))
		s.add(typ, temporary.AppendTo(nil)...)
	case strings.Contains(c.codes, "p"):
		s.add(typ, l.address(value).AppendTo(nil)...)
	default:
		l.refuse("the inline assembly constraint %q is not supported for %s", c.codes, value.Type())
	}
}

func (l *Lowerer) asmInput(v *ir.Value) mir.Operand {
	if v.Type() == ir.X86FP80 && v.IsLocal() {
		l.Want(v)
		return mir.Use(l.loadFrom(l.x87Home(v), mc.F128))
	}
	return l.Use(v)
}

// isTiedTo reports whether one of a statement's inputs shares a register with the operand of that number.
func isTiedTo(call *ir.Instruction, number int) bool {
	for text := range strings.SplitSeq(call.Callee().AsInlineAsm().Constraints, ",") {
		if parseConstraint(text).codes == strconv.Itoa(number) {
			return true
		}
	}
	return false
}
