package dwarf

import (
	"cmp"
	"encoding/binary"
	"math/big"

	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir"
)

// maxChain bounds a walk along nodes, which in damaged metadata may go round in a circle.
const maxChain = 1 << 12

// plainScope passes over the nodes that only change a scope's file.
func plainScope(scope *ir.Metadata) *ir.Metadata {
	for i := 0; i < maxChain && classOf(scope) == di.ClassLexicalBlockFile; i++ {
		scope = fieldsOf(scope).Node(di.Scope)
	}
	return scope
}

func (c *encoder) parentOf(node *ir.Metadata) *entry {
	scope := plainScope(fieldsOf(node).Node(di.Scope))
	if class := classOf(scope); class == di.ClassFile || class == di.ClassCompileUnit ||
		classOf(node) == di.ClassSubprogram && fieldsOf(node).Node(di.Declaration) != nil {
		return nil
	}
	return c.entryFor(scope)
}

// part is an entry that belongs to its parent alone. Its node may be a part of others too, as enumerators often are.
type part struct {
	*entry
	role role
}

type role uint8

const (
	asItself role = iota
	// asParameter has the parameter's type for a node, or nil for "...".
	asParameter
	// asVariant has a member of a variant part for a node.
	asVariant
)

func (c *encoder) addPart(parent *entry, node *ir.Metadata, r role) *entry {
	for above := parent; above.isPart; above = above.parent {
		if above.node == node && above != parent {
			node = nil // it cannot contain itself
		}
	}
	e := c.nextEntry()
	e.node, e.parent, e.isPart = node, parent, true
	c.spare, c.parts = c.spare[1:], append(c.parts, part{e, r})
	c.need(e)
	return e
}

func (c *encoder) addParts(parent *entry, list *ir.Metadata) {
	for _, node := range list.Operands() {
		if node.IsNode() {
			c.addPart(parent, node, asItself)
		}
	}
}

func (c *encoder) describePart(p part) tag {
	switch {
	case p.role == asItself:
		return c.describe(p.entry)
	case p.role == asVariant:
		c.constant(atDiscriminantValue, fieldsOf(p.node).Node(di.ExtraData), fieldsOf(p.parent.node).Node(di.Discriminator))
		c.addPart(p.entry, p.node, asItself)
		return tagVariant
	case p.node == nil:
		return tagUnspecifiedParameters
	}
	c.refer(atType, p.node)
	c.flag(atArtificial, fieldsOf(p.node).Int(di.Flags)&flagArtificial != 0)
	return tagParameter
}

// describe adds the attributes of e's node, and returns its tag.
func (c *encoder) describe(e *entry) tag {
	node := e.node
	if classOf(node) == di.ClassLexicalBlock {
		return tagBlock
	}
	stated, flags := c.commonFields(e)
	switch classOf(node) {
	case di.ClassDerivedType:
		c.derivedType(e, stated, flags)
	case di.ClassCompositeType:
		c.compositeType(e, stated, flags)
	case di.ClassBasicType, di.ClassFixedPointType:
		c.numberUnlessZero(atByteSize, bytesOf(fieldsOf(node).Int(di.Size)))
		return cmp.Or(stated, tagBaseType)
	case di.ClassStringType:
		c.numberUnlessZero(atByteSize, bytesOf(fieldsOf(node).Int(di.Size)))
		return tagString
	case di.ClassSubroutineType:
		types := fieldsOf(node).Node(di.Types)
		c.flag(atPrototyped, flags&flagPrototyped == 0 && (len(types.Operands()) != 2 || types.Operand(1) != nil))
		c.signature(e, types, true)
		return tagSubroutineType
	case di.ClassSubprogram:
		c.subprogram(e)
		return tagSubprogram
	case di.ClassGlobalVariable:
		c.globalVariable(node)
		return tagVariable
	case di.ClassLocalVariable:
		if fieldsOf(node).Int(di.Arg) != 0 {
			return tagParameter
		}
		return tagVariable
	case di.ClassEnumerator:
		c.enumerator(node)
		return tagEnumerator
	case di.ClassTemplateValueParameter:
		c.templateValue(e)
		return cmp.Or(stated, tagTemplateValue)
	}
	return cmp.Or(stated, usualTag(classOf(node)))
}

func usualTag(class di.Class) tag {
	switch class {
	case di.ClassSubrange, di.ClassSubrangeType:
		return tagSubrange
	case di.ClassGenericSubrange:
		return tagGenericSubrange
	case di.ClassTemplateTypeParameter:
		return tagTemplateType
	case di.ClassNamespace:
		return tagNamespace
	case di.ClassModule:
		return tagModule
	case di.ClassCommonBlock:
		return tagCommonBlock
	}
	return tagUnspecifiedType
}

func bytesOf(bits uint64) uint64 { return (bits + 7) / 8 }

// commonFields adds the fields that mean the same in any class of node.
func (c *encoder) commonFields(e *entry) (stated tag, flags uint64) {
	node := e.node
	record := fieldsOf(node)
	declaration := fieldsOf(record.Node(di.Declaration))
	for i := range record {
		switch f := &record[i]; f.Key {
		case di.Tag:
			stated = tag(f.Int())
		case di.Name:
			if f.Text() != declaration.Text(f.Key) {
				c.string(atName, f.Text())
			}
		case di.LinkageName:
			if f.Text() != declaration.Text(f.Key) {
				c.string(atLinkageName, f.Text())
			}
		case di.Line:
			if f.Int() != 0 {
				c.file(atDeclFile, c.entryFor(record.Node(di.File)))
				c.number(atDeclLine, f.Int())
			}
		case di.Type, di.BaseType:
			if stated == tagFriend {
				c.refer(atFriend, f.Node())
			} else if classOf(node) != di.ClassSubprogram {
				c.refer(atType, f.Node())
			}
		case di.Flags:
			flags = f.Int()
			c.flags(flags)
		case di.TemplateParams:
			c.addParts(e, f.Node())
		default:
			c.simpleField(f)
		}
	}
	return stated, flags
}

func (c *encoder) simpleField(f *field) {
	switch f.Key {
	case di.Align:
		c.numberUnlessZero(atAlignment, f.Int()/8)
	case di.Encoding:
		c.numberUnlessZero(atEncoding, f.Int())
	case di.CC:
		c.numberUnlessZero(atCallingConvention, f.Int())
	case di.ExportSymbols:
		c.flag(atExportSymbols, f.Int() != 0)
	case di.Declaration:
		c.refer(atSpecification, f.Node())
	case di.Entity:
		c.refer(atImport, f.Node())
	case di.VtableHolder, di.ContainingType:
		c.refer(atContainingType, f.Node())
	case di.Count:
		if int64(f.Int()) != -1 {
			c.bound(atCount, f)
		}
	case di.LowerBound:
		c.bound(atLowerBound, f)
	case di.UpperBound:
		c.bound(atUpperBound, f)
	case di.Stride:
		c.bound(atByteStride, f)
	case di.Rank:
		c.bound(atRank, f)
	case di.Allocated:
		c.bound(atAllocated, f)
	case di.Associated:
		c.bound(atAssociated, f)
	case di.DataLocation, di.StringLocationExpression:
		c.bound(atDataLocation, f)
	case di.StringLength, di.StringLengthExpression:
		c.bound(atStringLength, f)
	}
}

// bound adds what may be a number, a variable or an expression.
func (c *encoder) bound(at attribute, f *field) {
	if n, ok := f.Node().IntValue(); ok {
		c.signedNumber(at, n)
	} else if f.Kind != di.HoldsNode {
		c.signedNumber(at, int64(f.Int()))
	} else if classOf(f.Node()) != di.ClassExpression {
		c.refer(at, f.Node())
	} else if c.block.steps(f.Node().Fields()) {
		c.endBlock(at, formExpression)
	} else {
		c.block.reset()
	}
}

func (c *encoder) flags(flags uint64) {
	if access := flags & flagAccess; access != 0 {
		c.number(atAccessibility, 4-access) // DWARF counts from public, and LLVM from private
	}
	for _, f := range [...]struct {
		bit uint32
		at  attribute
	}{
		{flagForward, atDeclaration}, {flagArtificial, atArtificial}, {flagExplicit, atExplicit},
		{flagPrototyped, atPrototyped}, {flagVector, atVector}, {flagReference, atReference},
		{flagRValueReference, atRValueReference}, {flagExportSymbols, atExportSymbols}, {flagNoReturn, atNoReturn},
		{flagEnumClass, atEnumClass},
	} {
		c.flag(f.at, flags&uint64(f.bit) != 0)
	}
	const bigEndian, byReference, byValue = 1, 4, 5
	if flags&flagBigEndian != 0 {
		c.number(atEndianity, bigEndian)
	}
	if flags&flagByValue != 0 {
		c.number(atCallingConvention, byValue)
	} else if flags&flagByReference != 0 {
		c.number(atCallingConvention, byReference)
	}
}

func (c *encoder) derivedType(e *entry, t tag, flags uint64) {
	node := e.node
	extra, offset := fieldsOf(node).Node(di.ExtraData), fieldsOf(node).Int(di.Offset)
	switch {
	case flags&flagStatic != 0:
		c.flag(atExternal, true)
		c.flag(atDeclaration, flags&flagForward == 0)
		c.constant(atConstValue, extra, node)
	case t == tagInheritance && flags&flagVirtual != 0:
		// The offset is that of a word below the virtual table, which holds the distance to the base.
		c.block.put(opDup, opDeref, opUnsigned)
		c.block.unsigned(offset)
		c.block.put(opMinus, opDeref, opPlus)
		c.endBlock(atMemberLocation, formExpression)
		c.number(atVirtuality, 1)
	case t == tagMember && flags&flagBitField != 0:
		c.number(atBitSize, fieldsOf(node).Int(di.Size))
		c.number(atDataBitOffset, offset)
	case t == tagMember || t == tagInheritance:
		c.number(atMemberLocation, offset/8)
	case t == tagMemberPointer:
		c.refer(atContainingType, extra)
	case t == tagTemplateAlias:
		c.addParts(e, extra)
	}
}

func (c *encoder) compositeType(e *entry, t tag, flags uint64) {
	node := e.node
	size := bytesOf(fieldsOf(node).Int(di.Size))
	if flags&flagVector != 0 || t == tagEnumeration && size != 0 ||
		(t == tagStructure || t == tagClass || t == tagUnion) && flags&flagForward == 0 {
		c.number(atByteSize, size)
	}
	if discriminator := fieldsOf(node).Node(di.Discriminator); discriminator != nil {
		c.referTo(atDiscriminant, c.addPart(e, discriminator, asItself))
	}
	for _, element := range fieldsOf(node).Node(di.Elements).Operands() {
		switch class := classOf(element); {
		case class == 0:
		case t == tagVariantPart:
			c.addPart(e, element, asVariant)
		case class == di.ClassSubprogram, class == di.ClassGlobalVariable, fieldsOf(element).Int(di.Flags)&flagStatic != 0,
			class == di.ClassCompositeType && tag(fieldsOf(element).Int(di.Tag)) != tagVariantPart:
			c.need(c.entryFor(element)) // others refer to it
		default:
			c.addPart(e, element, asItself)
		}
	}
}

// signature adds the result and the "..." in a list of types, and the other parameters if they have no variables.
func (c *encoder) signature(e *entry, types *ir.Metadata, withParameters bool) {
	for i, t := range types.Operands() {
		if i == 0 {
			c.refer(atType, t)
		} else if withParameters || t == nil {
			c.addPart(e, t, asParameter)
		}
	}
}

func isDefinition(subprogram *ir.Metadata) bool {
	return fieldsOf(subprogram).Int(di.ProgramFlags)&programDefinition != 0 || fieldsOf(subprogram).Node(di.Unit) != nil
}

// isLocal reports whether a function or variable is seen only in its own unit.
func isLocal(node *ir.Metadata) bool {
	return fieldsOf(node).Int(di.ProgramFlags)&programLocal != 0 || fieldsOf(node).Int(di.IsLocal) != 0
}

func (c *encoder) subprogram(e *entry) {
	node := e.node
	flags, defined := fieldsOf(node).Int(di.ProgramFlags), isDefinition(node)
	c.signature(e, fieldsOf(fieldsOf(node).Node(di.Type)).Node(di.Types), !defined)
	c.flag(atDeclaration, !defined && fieldsOf(node).Int(di.Flags)&flagForward == 0)
	c.flag(atExternal, !isLocal(node))
	c.flag(atMain, flags&programMain != 0)
	c.flag(atDeleted, flags&programDeleted != 0)
	if virtuality := flags & programVirtuality; virtuality != 0 {
		c.number(atVirtuality, virtuality)
		c.block.put(opUnsigned)
		c.block.unsigned(fieldsOf(node).Int(di.VirtualIndex))
		c.endBlock(atVirtualSlot, formExpression)
	}
	for _, retained := range fieldsOf(node).Node(di.RetainedNodes).Operands() {
		// Inlined copies may leave out the function's own variables.
		if class := classOf(retained); class == di.ClassImportedEntity || class == di.ClassLocalVariable && plainScope(fieldsOf(retained).Node(di.Scope)) == node {
			c.need(c.entryFor(retained))
		}
	}
}

func (c *encoder) globalVariable(node *ir.Metadata) {
	c.flag(atExternal, !isLocal(node))
	defined := fieldsOf(node).Find(di.IsDefinition)
	c.flag(atDeclaration, defined != nil && defined.Int() == 0)
	c.indexing.Do(c.indexGlobals)
	c.location(c.storage[node])
}

func (c *encoder) enumerator(node *ir.Metadata) {
	switch value := node.Field("value"); value.Kind {
	case ir.FieldSymbol:
		const size = 16
		if n, ok := new(big.Int).SetString(value.Text, 10); ok {
			for i := range size {
				c.block.put(byte(new(big.Int).And(new(big.Int).Rsh(n, uint(8*i)), big.NewInt(0xff)).Uint64()))
			}
			c.endBlock(atConstValue, formBlock)
		}
	case ir.FieldInt:
		c.signedNumber(atConstValue, int64(value.Int))
	default:
		c.number(atConstValue, value.Int)
	}
}

func (c *encoder) templateValue(e *entry) {
	value := fieldsOf(e.node).Node(di.Value)
	c.string(atTemplateName, value.Text())
	c.addParts(e, value)
	c.constant(atConstValue, value, fieldsOf(e.node).Node(di.Type))
}

// constant adds a number that metadata wraps. Its type is typed, or what that is based on.
func (c *encoder) constant(at attribute, value, typed *ir.Metadata) {
	v := value.Value()
	if v == nil || v.Kind() != ir.KindInt && v.Kind() != ir.KindFloat {
		return
	}
	bits := v.Type().Bits()
	if v.Kind() == ir.KindFloat || bits > 64 {
		for word := 0; 64*word < bits; word++ {
			c.block.bytes = binary.LittleEndian.AppendUint64(c.block.bytes, v.AsConstant().Word(word))
		}
		c.block.bytes = c.block.bytes[:min(int64(len(c.block.bytes)), c.module.Layout.AllocSize(v.Type()))]
		c.endBlock(at, formBlock)
	} else if n, _ := v.IntValue(); isSigned(typed) {
		c.signedNumber(at, n)
	} else {
		c.number(at, v.AsConstant().Word(0))
	}
}

func isSigned(t *ir.Metadata) bool {
	for i := 0; i < maxChain && t != nil && classOf(t) != di.ClassBasicType; i++ {
		t = fieldsOf(t).Node(di.BaseType)
	}
	encoding := fieldsOf(t).Int(di.Encoding)
	return encoding == encodingSigned || encoding == encodingSignedChar
}
