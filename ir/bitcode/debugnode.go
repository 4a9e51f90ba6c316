package bitcode

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/debugschema"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// specialized makes the debug node of the current record, with the fields that the text form would give it.
func (l *nodeLoader) specialized() ir.Metadata {
	if int(l.code) >= len(debugschema.Classes) || debugschema.Classes[l.code].Name == "" {
		l.failUnknown("kind of metadata", uint64(l.code))
	}
	class := &debugschema.Classes[l.code]
	if len(l.ops) < class.Least || l.ops[0]&class.Modern != class.Modern {
		l.refuse("a %s is damaged, or from before LLVM 11; %s", class.Name, upgradeAdvice)
	}
	l.fields = l.fields[:0]
	for _, field := range class.Fields {
		if at := int(field.Operand); at < len(l.ops) && (l.ops[at] != 0 || field.Form&debugschema.Always != 0) {
			l.taken = at
			l.field(field.Name, field.Form&^debugschema.Always, class)
		}
	}
	return l.finish(*ir.NewSpecialized(class.Name, slices.Clone(l.fields)...), l.ops[0]&1 != 0)
}

func (l *nodeLoader) add(name string, kind ir.FieldKind, x uint64) {
	l.fields = append(l.fields, ir.Field{Name: name, Kind: kind, Int: x})
}

func (l *nodeLoader) addSigned(name string, x int64) {
	if x < 0 {
		l.add(name, ir.FieldInt, uint64(x))
	} else {
		l.add(name, ir.FieldUint, uint64(x))
	}
}

func (l *nodeLoader) addNode(name string, node *ir.Metadata) {
	l.fields = append(l.fields, ir.Field{Name: name, Node: node})
}

type symbol struct {
	family spelling.Family
	number uint64
}

// spell remembers its answers, since that for a set of flags has to be put together.
func (l *nodeLoader) spell(s symbol) string {
	text, known := l.spelled[s]
	if !known {
		if text = s.family.Spell(s.number); l.spelled == nil {
			l.spelled = map[symbol]string{}
		}
		l.spelled[s] = text
	}
	return text
}

// addSymbol adds a named constant, or the bare number if it has no name.
func (l *nodeLoader) addSymbol(name string, family spelling.Family, x uint64) {
	if text := l.spell(symbol{family, x}); text != "" {
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldSymbol, Int: x, Text: text})
	} else {
		l.add(name, ir.FieldUint, x)
	}
}

// addWide adds an integer of any width.
func (l *nodeLoader) addWide(name string, width uint64, words []uint64, unsigned bool) {
	const maxWidth = 1 << 16 // printing one is quadratic
	if width == 0 || width > maxWidth {
		l.fail("debug info holds an integer of %d bits", width)
	}
	c := wideInt(ir.IntType(int(width)), words).AsConstant()
	if x, ok := c.UintValue(); ok && unsigned {
		l.add(name, ir.FieldUint, x)
	} else if x, ok := c.IntValue(); ok && !unsigned {
		l.addSigned(name, x)
	} else if unsigned {
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldSymbol, Int: c.Word(0), Text: c.BigUint().String()})
	} else {
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldSymbol, Int: c.Word(0), Text: c.BigInt().String()})
	}
}

// leafValue returns the constant that md is, without loading it if it is a node.
func leafValue(md *ir.Metadata) *ir.Value {
	if md.IsNode() || md.Value() == nil {
		return ir.Poison(ir.I64)
	}
	return md.Value()
}

func (l *nodeLoader) field(name string, form debugschema.Form, class *debugschema.Class) {
	switch x := l.ops[l.taken]; form {
	case debugschema.Uint:
		l.add(name, ir.FieldUint, x)
	case debugschema.Int:
		l.addSigned(name, int64(int32(x)))
	case debugschema.Bool:
		l.add(name, ir.FieldBool, min(x, 1))
	case debugschema.String:
		text, ok := l.optionalString(x)
		if !ok {
			md := l.optionalMetadata(x)
			if md.IsNode() || md.Value() != nil {
				l.fail("the field '%s' of a %s must be a string", name, class.Name)
			}
			text = md.Text()
		}
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldString, Text: text})
	case debugschema.Node, debugschema.NodeBound, debugschema.ExpressionBound:
		l.addNode(name, l.optionalMetadata(x))
	case debugschema.Scope:
		l.addNode(name, l.metadata(x))
	case debugschema.Size:
		l.size(name, x, class)
	case debugschema.Bound:
		md := l.optionalMetadata(x)
		if n, ok := leafValue(md).IntValue(); ok {
			l.addSigned(name, n)
		} else {
			l.addNode(name, md)
		}
	default:
		if form < debugschema.Symbol {
			l.irregularField(name, form, x)
		} else if usual := form == debugschema.EnumKind && x == math.MaxUint32 || form == debugschema.Tag && x == class.UsualTag; !usual {
			l.addSymbol(name, spelling.Family(form-debugschema.Symbol), x)
		}
	}
}

func (l *nodeLoader) size(name string, x uint64, class *debugschema.Class) {
	if l.ops[0]&class.SizeFlag != 0 {
		var ok bool
		md := l.optionalMetadata(x)
		if x, ok = leafValue(md).UintValue(); !ok {
			l.addNode(name, md)
			return
		}
	}
	if x != 0 {
		l.add(name, ir.FieldUint, x)
	}
}

func (l *nodeLoader) irregularField(name string, form debugschema.Form, x uint64) {
	secondFlag := l.ops[0]&2 != 0
	switch form {
	case debugschema.Flag:
		if secondFlag {
			l.add(name, ir.FieldBool, 1)
		}
	case debugschema.UnlessTrue:
		if x == 0 {
			l.add(name, ir.FieldBool, 0)
		}
	case debugschema.Optional:
		if x != math.MaxUint64 {
			l.add(name, ir.FieldUint, x)
		}
	case debugschema.FromOne:
		l.add(name, ir.FieldUint, x-1)
	case debugschema.VirtualIndex:
		const virtuality = 3 // the bits of spFlags, which is the operand before
		if x != 0 || l.ops[l.taken-1]&virtuality != 0 {
			l.add(name, ir.FieldUint, x)
		}
	case debugschema.Language:
		if x>>63 != 0 {
			l.addSymbol("sourceLanguageName", spelling.LanguageNames, x&math.MaxInt64)
		} else {
			l.addSymbol(name, spelling.Languages, x)
		}
	case debugschema.Operands:
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldList, Node: ir.NewTuple(l.operands(l.rest())...)})
	case debugschema.Enumerator:
		l.addWide(name, x, l.ops[l.taken+2:], secondFlag)
	case debugschema.Expression:
		l.expression()
	case debugschema.PtrAuth:
		l.add("ptrAuthKey", ir.FieldUint, x&15)
		l.add("ptrAuthIsAddressDiscriminated", ir.FieldBool, x>>4&1)
		l.add("ptrAuthExtraDiscriminator", ir.FieldUint, x>>5&math.MaxUint16)
		l.add("ptrAuthIsaPointer", ir.FieldBool, x>>21&1)
		l.add("ptrAuthAuthenticatesNullValues", ir.FieldBool, x>>22&1)
	case debugschema.Scale:
		l.scale()
	}
}

func (l *nodeLoader) scale() {
	const rational = 2 // the kind, which is the operand before
	kind := l.ops[l.taken-1]
	if factor := int32(l.uint()); kind != rational {
		l.addSigned("factor", int64(factor))
		return
	}
	for _, name := range [...]string{"numerator", "denominator"} {
		shape := l.uint()
		l.addWide(name, shape&math.MaxUint32, l.take(shape>>32), false)
	}
}

func (l *nodeLoader) expression() {
	for l.more() {
		op := l.uint()
		l.addSymbol("", spelling.Operations, op)
		name := l.fields[len(l.fields)-1].Text
		for i, argument := range l.take(uint64(min(operationArguments(op), l.left()))) {
			if i == 1 && name == "DW_OP_LLVM_convert" {
				l.addSymbol("", spelling.Encodings, argument)
			} else {
				l.add("", ir.FieldUint, argument)
			}
		}
	}
}

// operationArguments returns how many numbers follow an operation in a DIExpression.
func operationArguments(op uint64) int {
	const (
		constU, constS, plusUConst, breg0, breg31, regX, bregX, derefSize = 0x10, 0x11, 0x23, 0x70, 0x8F, 0x90, 0x92, 0x94
		fragment, convert, tagOffset, entryValue, arg                     = 0x1000, 0x1001, 0x1002, 0x1003, 0x1005
		extractSigned, extractUnsigned                                    = 0x1006, 0x1007
	)
	switch op {
	case fragment, convert, extractSigned, extractUnsigned, bregX:
		return 2
	case constU, constS, plusUConst, regX, derefSize, tagOffset, entryValue, arg:
		return 1
	}
	if op >= breg0 && op <= breg31 {
		return 1
	}
	return 0
}
