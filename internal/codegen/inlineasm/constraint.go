package inlineasm

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Constraint is one operand's entry among a statement's constraints.
type Constraint struct {
	Output, Early, Indirect, Label bool
	Codes                          Codes
	// Value is its argument, if it has one, and Element the type that an indirect one points to.
	Value   *ir.Value
	Element *ir.Type
}

// Codes is what a constraint allows: letters, pairs of letters after ^, registers in braces, or the number of an output.
type Codes string

// Allows reports whether the codes are all single letters, and have any of the given ones.
func (c Codes) Allows(letters string) bool {
	return !strings.ContainsAny(string(c), "{^@") && strings.ContainsAny(string(c), letters)
}

// tie returns the number of the output whose register an input shares.
func (c Codes) tie() (int, bool) {
	if c == "" || c[0]-'0' > 9 {
		return 0, false
	}
	number, err := strconv.Atoi(string(c))
	return number, err == nil
}

// readConstraints fills in the constraints and the clobbers, and returns the units of those.
func (s *Statement) readConstraints(text string) (clobbered mir.UnitSet) {
	arg := 0
	for entry := range strings.SplitSeq(text, ",") {
		if name, isClobber := strings.CutPrefix(entry, "~"); isClobber {
			if reg, units := s.target.Clobbered(name); reg != 0 {
				s.Clobbers, clobbered = append(s.Clobbers, reg), clobbered|units
			}
			continue
		} else if entry == "" {
			continue
		}
		c := Constraint{Codes: Codes(strings.TrimLeft(entry, "=&*%!"))}
		modifiers := entry[:len(entry)-len(c.Codes)]
		c.Output, c.Early = strings.Contains(modifiers, "="), strings.Contains(modifiers, "&")
		c.Indirect, c.Label = strings.Contains(modifiers, "*"), strings.Contains(modifiers, "!")
		if !c.Label && (c.Indirect || !c.Output) {
			if arg == s.call.NumArgs() {
				s.l.Refuse("this inline assembly has more constraints than arguments")
			}
			c.Value, c.Element = s.call.Arg(arg), s.call.Attributes().Param(arg).Type(ir.AttrElementType)
			arg++
		}
		s.Constraints = append(s.Constraints, c)
	}
	if strings.Contains(text, "|") {
		s.chooseAlternative()
	}
	return clobbered
}

// chooseAlternative keeps the first of the alternatives, which are separated by "|", that does not require a
// constant for a variable operand.
func (s *Statement) chooseAlternative() {
	alternative := func(c Constraint, n int) Codes {
		all := strings.Split(string(c.Codes), "|")
		return Codes(all[min(n, len(all)-1)])
	}
	last := 0
	for _, c := range s.Constraints {
		last = max(last, strings.Count(string(c.Codes), "|"))
	}
	chosen := 0
	for chosen < last && slices.ContainsFunc(s.Constraints, func(c Constraint) bool {
		codes := alternative(c, chosen)
		if c.Value == nil || strings.Trim(string(codes), s.machine.ImmediateLetters) != "" {
			return false
		}
		_, fits := s.immediate(codes, c.Value)
		return !fits || c.Indirect
	}) {
		chosen++
	}
	for i, c := range s.Constraints {
		s.Constraints[i].Codes = alternative(c, chosen)
	}
}

// Constant is an address or, if that has no symbol, a number.
type Constant struct {
	isel.ConstantAddress
	// Signed and Unsigned are the number, extended from its own width. An i1 is never negative.
	Signed   int64
	Unsigned uint64
}

func (s *Statement) immediate(codes Codes, v *ir.Value) (mir.Operand, bool) {
	t := v.Type()
	if v.IsLocal() || !t.IsPointer() && (!t.IsInt() || t.Bits() > 64) {
		return mir.Operand{}, false
	}
	c := Constant{ConstantAddress: s.l.Constants.Evaluate(v)}
	if c.Signed, c.Unsigned = c.Addend, uint64(c.Addend); t.IsInt() {
		c.Unsigned &= math.MaxUint64 >> (64 - t.Bits())
		if c.Signed = int64(c.Unsigned); t != ir.I1 {
			c.Signed = c.Signed << (64 - t.Bits()) >> (64 - t.Bits())
		}
	}
	return s.target.Immediate(codes, c)
}

// registerFor returns the first register of a constraint that can hold a value made of that many parts of typ.
func (s *Statement) registerFor(codes Codes, typ mc.Type, parts int) Register {
	for rest := string(codes); rest != "" && typ != 0; {
		length := 1
		switch rest[0] {
		case '{':
			length = max(1, 1+strings.IndexByte(rest, '}'))
		case '^':
			length = min(3, len(rest))
		case '@': // a digit gives the number of letters
			length = min(2+int((rest + "0")[1]-'0'), len(rest))
		}
		if r := s.target.Register(rest[:length], typ, parts); r.Kind != None {
			return r
		}
		rest = rest[length:]
	}
	return Register{}
}

// Refuse says that a constraint cannot hold a value of that type.
func (s *Statement) Refuse(c *Constraint, t *ir.Type) {
	if c.Codes.Allows(s.machine.ImmediateLetters) && !c.Output {
		s.l.Refuse("the inline assembly constraint %q needs a constant in its range", c.Codes)
	}
	s.l.Refuse("the inline assembly constraint %q cannot hold a value of type %v", c.Codes, t)
}
