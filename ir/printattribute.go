package ir

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// String returns the attribute as it is written on a parameter or function.
func (a Attribute) String() string {
	p := newPrinter(nil)
	p.attribute(&a, false)
	return p.String()
}

// String returns the attributes, with spaces between them.
func (s *AttributeSet) String() string {
	p := newPrinter(nil)
	p.attributes(s, false)
	return strings.TrimPrefix(p.String(), " ")
}

// attributes writes each attribute after a space.
func (p *printer) attributes(s *AttributeSet, inGroup bool) {
	list := s.All()
	for i := range list {
		p.text(" ")
		p.attribute(&list[i], inGroup)
	}
}

// group writes " #N" for a set of function attributes.
func (p *printer) group(s *AttributeSet) {
	if s == nil {
		return
	}
	n, ok := p.groups[s]
	if !ok {
		start := len(p.out)
		p.attributes(s, true)
		text := string(p.out[start:])
		p.out = p.out[:start]
		if n, ok = p.groupsByText[text]; !ok {
			n = len(p.groupTexts)
			p.groupsByText[text], p.groupTexts = n, append(p.groupTexts, text)
		}
		p.groups[s] = n
	}
	p.text(" #")
	p.number(int64(n))
}

func (p *printer) attribute(a *Attribute, inGroup bool) {
	p.text(a.Kind.String())
	switch {
	case a.Kind == AttrString:
		p.quoted(a.Key)
		p.property("=", a.Value)
	case a.Kind < AttrByRef, a.Kind == AttrUWTable && a.Int != spelling.SyncUnwind:
	case inGroup && (a.Kind == AttrAlign || a.Kind == AttrAlignStack):
		p.out = strconv.AppendUint(append(p.out, '='), a.Int, 10)
	case a.Kind == AttrAlign:
		p.out = strconv.AppendUint(append(p.out, ' '), a.Int, 10)
	default:
		p.text("(")
		p.attributeArgument(a)
		p.text(")")
	}
}

func (p *printer) attributeArgument(a *Attribute) {
	switch a.Kind {
	case AttrUWTable:
		p.text("sync")
	case AttrAllocSize, AttrVScaleRange:
		p.number(int64(a.Int >> 32))
		if second := uint32(a.Int); a.Kind == AttrVScaleRange || second != spelling.NoAllocCount {
			p.text(",")
			p.number(int64(second))
		}
	case AttrAllocKind:
		p.out = append(spelling.Append(append(p.out, '"'), spelling.AllocKinds, a.Int, ","), '"')
	case AttrNoFPClass:
		p.out = spelling.Append(p.out, spelling.FloatClasses, a.Int, " ")
	case AttrCaptures:
		p.captures(a.Int>>4, a.Int&15)
	case AttrMemory:
		p.memoryEffects(MemoryEffects(a.Int))
	case AttrRange, AttrInitializes:
		p.bounds(a)
	default:
		if a.Kind.TakesType() {
			p.typ(a.Type)
		} else {
			p.out = strconv.AppendUint(p.out, a.Int, 10)
		}
	}
}

func (p *printer) captures(other, returned uint64) {
	if other != 0 || returned == 0 {
		p.out = spelling.Append(p.out, spelling.Captures, other, ", ")
	}
	if returned != other {
		p.comma(int(other))
		p.out = spelling.Append(append(p.out, "ret: "...), spelling.Captures, returned, ", ")
	}
}

func (p *printer) memoryEffects(e MemoryEffects) {
	items, other := 0, e.At(MemoryOther)
	if other != AccessNone || e == 0 {
		p.text(other.String())
		items++
	}
	for l := MemoryArg; l <= MemoryTarget1; l++ {
		if e.At(l) != other {
			p.comma(items)
			p.text(l.String() + ": " + e.At(l).String())
			items++
		}
	}
}

func (p *printer) bounds(a *Attribute) {
	for i := 0; i+1 < len(a.Bounds); i += 2 {
		p.comma(i)
		if a.Kind == AttrRange {
			p.typ(a.Bounds[i].typ)
			p.text(" ")
		} else {
			p.text("(")
		}
		p.bound(a.Bounds[i])
		p.text(", ")
		if p.bound(a.Bounds[i+1]); a.Kind != AttrRange {
			p.text(")")
		}
	}
}

// bound writes an integer as a number, even if it is an i1.
func (p *printer) bound(v *Value) {
	if x, ok := v.IntValue(); ok {
		p.number(x)
	} else {
		p.operand(v)
	}
}
