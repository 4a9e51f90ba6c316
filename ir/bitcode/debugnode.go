package bitcode

import (
	"math"

	"github.com/lathe-ir/lathe/internal/support/di"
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
	distinct := l.ops[0]&1 != 0
	if di.Class(l.code) == di.ClassExpression {
		return l.finish(*ir.NewSpecialized(class.Name, l.expression()...), distinct)
	}
	l.fields = l.fields[:0]
	for _, field := range class.Fields {
		if at := int(field.Operand); at < len(l.ops) && (l.ops[at] != 0 || field.Form&debugschema.Always != 0) {
			l.taken = at
			l.field(field.Key, field.Form&^debugschema.Always, class)
		}
	}
	return l.finish(internal.NodeOf(di.Class(l.code), l.keptFields.Keep(l.fields)), distinct)
}

type content = di.Content[ir.Metadata]

func (l *nodeLoader) addAny(key di.Key, kind di.Kind, c content) {
	l.fields = append(l.fields, di.NewField(key, kind, c))
}

func (l *nodeLoader) add(key di.Key, kind di.Kind, x uint64) {
	if x > math.MaxUint32 {
		l.addAny(key, kind, content{Int: x})
	} else {
		l.fields = append(l.fields, di.NewNumber[ir.Metadata](key, kind, uint32(x)))
	}
}

func (l *nodeLoader) addSigned(key di.Key, x int64) {
	if x < 0 {
		l.add(key, di.HoldsInt, uint64(x))
	} else {
		l.add(key, di.HoldsUint, uint64(x))
	}
}

func (l *nodeLoader) addNode(key di.Key, node *ir.Metadata) {
	l.fields = append(l.fields, di.NewNode(key, node))
}

// addSymbol adds a named constant. None that has a name is wider than 32 bits.
func (l *nodeLoader) addSymbol(key di.Key, family spelling.Family, x uint64) {
	if x > math.MaxUint32 {
		l.add(key, di.HoldsUint, x)
	} else {
		l.fields = append(l.fields, di.NewUnspelled[ir.Metadata](key, uint8(family), uint32(x)))
	}
}

// addWide adds an integer of any width.
func (l *nodeLoader) addWide(key di.Key, width uint64, words []uint64, unsigned bool) {
	const maxWidth = 1 << 16 // printing one is quadratic
	if width == 0 || width > maxWidth {
		l.fail("debug info holds an integer of %d bits", width)
	}
	c := wideInt(ir.IntType(int(width)), words).AsConstant()
	if x, ok := c.UintValue(); ok && unsigned {
		l.add(key, di.HoldsUint, x)
	} else if x, ok := c.IntValue(); ok && !unsigned {
		l.addSigned(key, x)
	} else if unsigned {
		l.addAny(key, di.HoldsSymbol, content{Int: c.Word(0), Text: c.BigUint().String()})
	} else {
		l.addAny(key, di.HoldsSymbol, content{Int: c.Word(0), Text: c.BigInt().String()})
	}
}

// leafValue returns the constant that md is, without loading it if it is a node.
func leafValue(md *ir.Metadata) *ir.Value {
	if md.IsNode() || md.Value() == nil {
		return ir.Poison(ir.I64)
	}
	return md.Value()
}

func (l *nodeLoader) field(key di.Key, form debugschema.Form, class *debugschema.Class) {
	switch x := l.ops[l.taken]; form {
	case debugschema.Uint:
		l.add(key, di.HoldsUint, x)
	case debugschema.Int:
		l.addSigned(key, int64(int32(x)))
	case debugschema.Bool:
		l.add(key, di.HoldsBool, min(x, 1))
	case debugschema.String:
		text, ok := l.optionalString(x)
		if !ok {
			md := l.optionalMetadata(x)
			if md.IsNode() || md.Value() != nil {
				l.fail("the field '%s' of a %s must be a string", key, class.Name)
			}
			text = md.Text()
		}
		l.addAny(key, di.HoldsString, content{Text: text})
	case debugschema.Node, debugschema.NodeBound, debugschema.ExpressionBound:
		l.addNode(key, l.optionalMetadata(x))
	case debugschema.Scope:
		l.addNode(key, l.metadata(x))
	case debugschema.Size:
		l.size(key, x, class)
	case debugschema.Bound:
		md := l.optionalMetadata(x)
		if n, ok := leafValue(md).IntValue(); ok {
			l.addSigned(key, n)
		} else {
			l.addNode(key, md)
		}
	default:
		if form < debugschema.Symbol {
			l.irregularField(key, form, x)
		} else if usual := form == debugschema.EnumKind && x == math.MaxUint32 || form == debugschema.Tag && x == class.UsualTag; !usual {
			l.addSymbol(key, spelling.Family(form-debugschema.Symbol), x)
		}
	}
}

func (l *nodeLoader) size(key di.Key, x uint64, class *debugschema.Class) {
	if l.ops[0]&class.SizeFlag != 0 {
		var ok bool
		md := l.optionalMetadata(x)
		if x, ok = leafValue(md).UintValue(); !ok {
			l.addNode(key, md)
			return
		}
	}
	if x != 0 {
		l.add(key, di.HoldsUint, x)
	}
}

func (l *nodeLoader) irregularField(key di.Key, form debugschema.Form, x uint64) {
	secondFlag := l.ops[0]&2 != 0
	switch form {
	case debugschema.Flag:
		if secondFlag {
			l.add(key, di.HoldsBool, 1)
		}
	case debugschema.UnlessTrue:
		if x == 0 {
			l.add(key, di.HoldsBool, 0)
		}
	case debugschema.Optional:
		if x != math.MaxUint64 {
			l.add(key, di.HoldsUint, x)
		}
	case debugschema.FromOne:
		l.add(key, di.HoldsUint, x-1)
	case debugschema.VirtualIndex:
		const virtuality = 3 // the bits of spFlags, which is the operand before
		if x != 0 || l.ops[l.taken-1]&virtuality != 0 {
			l.add(key, di.HoldsUint, x)
		}
	case debugschema.Language:
		if x>>63 != 0 {
			l.addSymbol(di.SourceLanguageName, spelling.LanguageNames, x&math.MaxInt64)
		} else {
			l.addSymbol(key, spelling.Languages, x)
		}
	case debugschema.Operands:
		l.addAny(key, di.HoldsList, content{Node: ir.NewTuple(l.operands(l.rest())...)})
	case debugschema.Enumerator:
		l.addWide(key, x, l.ops[l.taken+2:], secondFlag)
	case debugschema.PtrAuth:
		l.add(di.PtrAuthKey, di.HoldsUint, x&15)
		l.add(di.PtrAuthIsAddressDiscriminated, di.HoldsBool, x>>4&1)
		l.add(di.PtrAuthExtraDiscriminator, di.HoldsUint, x>>5&math.MaxUint16)
		l.add(di.PtrAuthIsaPointer, di.HoldsBool, x>>21&1)
		l.add(di.PtrAuthAuthenticatesNullValues, di.HoldsBool, x>>22&1)
	case debugschema.Scale:
		l.scale()
	}
}

func (l *nodeLoader) scale() {
	const rational = 2 // the kind, which is the operand before
	kind := l.ops[l.taken-1]
	if factor := int32(l.uint()); kind != rational {
		l.addSigned(di.Factor, int64(factor))
		return
	}
	for _, key := range [...]di.Key{di.Numerator, di.Denominator} {
		shape := l.uint()
		l.addWide(key, shape&math.MaxUint32, l.take(shape>>32), false)
	}
}

func (l *nodeLoader) expression() []ir.Field {
	symbol := func(family spelling.Family, x uint64) ir.Field {
		if text := family.Spell(x); text != "" {
			return ir.Field{Kind: ir.FieldSymbol, Int: x, Text: text}
		}
		return ir.Field{Kind: ir.FieldUint, Int: x}
	}
	l.taken = 1
	steps := make([]ir.Field, 0, l.left())
	for l.more() {
		op := symbol(spelling.Operations, l.uint())
		steps = append(steps, op)
		for i, argument := range l.take(uint64(min(operationArguments(op.Int), l.left()))) {
			if i == 1 && op.Text == "DW_OP_LLVM_convert" {
				steps = append(steps, symbol(spelling.Encodings, argument))
			} else {
				steps = append(steps, ir.Field{Kind: ir.FieldUint, Int: argument})
			}
		}
	}
	return steps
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
