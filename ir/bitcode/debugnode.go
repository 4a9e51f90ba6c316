package bitcode

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// specialized makes the debug node of the current record, with the fields that the text form would give it.
func (l *nodeLoader) specialized() *ir.Metadata {
	if int(l.code) >= len(debugClasses) || debugClasses[l.code].name == "" {
		l.failUnknown("kind of metadata", uint64(l.code))
	}
	class := &debugClasses[l.code]
	if len(l.ops) < class.least || l.ops[0]&class.modern != class.modern {
		l.refuse("a %s is damaged, or from before LLVM 11; %s", class.name, upgradeAdvice)
	}
	l.fields = l.fields[:0]
	for _, field := range class.fields {
		if at := int(field.operand); at < len(l.ops) && (l.ops[at] != 0 || field.form&required != 0) {
			l.taken = at
			l.field(field.name, field.form&^required, class)
		}
	}
	node := ir.NewSpecialized(class.name, slices.Clone(l.fields)...)
	node.SetDistinct(l.ops[0]&1 != 0)
	return node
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

// addSymbol adds a named constant, or the bare number if it has no name.
func (l *nodeLoader) addSymbol(name string, family spelling.Family, x uint64) {
	if symbol := family.Spell(x); symbol != "" {
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldSymbol, Int: x, Text: symbol})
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

func (l *nodeLoader) field(name string, form fieldForm, class *debugClass) {
	switch x := l.ops[l.taken]; form {
	case asUint:
		l.add(name, ir.FieldUint, x)
	case asInt:
		l.addSigned(name, int64(int32(x)))
	case asBool:
		l.add(name, ir.FieldBool, min(x, 1))
	case asString:
		md := l.optionalMetadata(x)
		if md.IsNode() || md.Value() != nil {
			l.fail("the field '%s' of a %s must be a string", name, class.name)
		}
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldString, Text: md.Text()})
	case asNode:
		l.addNode(name, l.optionalMetadata(x))
	case asScope:
		l.addNode(name, l.metadata(x))
	case asSize:
		l.size(name, x, class)
	case asBound:
		md := l.optionalMetadata(x)
		if n, ok := leafValue(md).IntValue(); ok {
			l.addSigned(name, n)
		} else {
			l.addNode(name, md)
		}
	default:
		if form < asSymbol {
			l.irregularField(name, form, x)
		} else if usual := form == asEnumKind && x == math.MaxUint32 || form == asTag && x == class.usualTag; !usual {
			l.addSymbol(name, spelling.Family(form-asSymbol), x)
		}
	}
}

func (l *nodeLoader) size(name string, x uint64, class *debugClass) {
	if l.ops[0]&class.sizeFlag != 0 {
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

func (l *nodeLoader) irregularField(name string, form fieldForm, x uint64) {
	secondFlag := l.ops[0]&2 != 0
	switch form {
	case asFlag:
		if secondFlag {
			l.add(name, ir.FieldBool, 1)
		}
	case asUnlessTrue:
		if x == 0 {
			l.add(name, ir.FieldBool, 0)
		}
	case asOptional:
		if x != math.MaxUint64 {
			l.add(name, ir.FieldUint, x)
		}
	case asFromOne:
		l.add(name, ir.FieldUint, x-1)
	case asVirtualIndex:
		const virtuality = 3 // the bits of spFlags, which is the operand before
		if x != 0 || l.ops[l.taken-1]&virtuality != 0 {
			l.add(name, ir.FieldUint, x)
		}
	case asLanguage:
		if x>>63 != 0 {
			l.addSymbol("sourceLanguageName", spelling.LanguageNames, x&math.MaxInt64)
		} else {
			l.addSymbol(name, spelling.Languages, x)
		}
	case asOperands:
		l.fields = append(l.fields, ir.Field{Name: name, Kind: ir.FieldList, Node: l.tuple(l.rest())})
	case asEnumerator:
		l.addWide(name, x, l.ops[l.taken+2:], secondFlag)
	case asExpression:
		l.expression()
	case asPtrAuth:
		l.add("ptrAuthKey", ir.FieldUint, x&15)
		l.add("ptrAuthIsAddressDiscriminated", ir.FieldBool, x>>4&1)
		l.add("ptrAuthExtraDiscriminator", ir.FieldUint, x>>5&math.MaxUint16)
		l.add("ptrAuthIsaPointer", ir.FieldBool, x>>21&1)
		l.add("ptrAuthAuthenticatesNullValues", ir.FieldBool, x>>22&1)
	case asScale:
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
