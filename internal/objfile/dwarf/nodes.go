package dwarf

import (
	"cmp"
	"encoding/binary"
	"math/big"

	"github.com/lathe-ir/lathe/ir"
)

// maxChain bounds a walk along nodes, which in damaged metadata may go round in a circle.
const maxChain = 1 << 12

// plainScope passes over the nodes that only change a scope's file.
func plainScope(scope *ir.Metadata) *ir.Metadata {
	for i := 0; i < maxChain && scope.Class() == "DILexicalBlockFile"; i++ {
		scope = scope.Field("scope").Node
	}
	return scope
}

func (c *encoder) parentOf(node *ir.Metadata) *entry {
	scope := plainScope(node.Field("scope").Node)
	if class := scope.Class(); class == "DIFile" || class == "DICompileUnit" ||
		node.Class() == "DISubprogram" && node.Field("declaration").Node != nil {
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
		c.constant(atDiscriminantValue, p.node.Field("extraData").Node, p.parent.node.Field("discriminator").Node)
		c.addPart(p.entry, p.node, asItself)
		return tagVariant
	case p.node == nil:
		return tagUnspecifiedParameters
	}
	c.refer(atType, p.node)
	c.flag(atArtificial, p.node.Field("flags").Int&flagArtificial != 0)
	return tagParameter
}

// describe adds the attributes of e's node, and returns its tag.
func (c *encoder) describe(e *entry) tag {
	node := e.node
	if node.Class() == "DILexicalBlock" {
		return tagBlock
	}
	stated, flags := c.commonFields(e)
	switch node.Class() {
	case "DIDerivedType":
		c.derivedType(e, stated, flags)
	case "DICompositeType":
		c.compositeType(e, stated, flags)
	case "DIBasicType", "DIFixedPointType":
		c.numberUnlessZero(atByteSize, bytesOf(node.Field("size").Int))
		return cmp.Or(stated, tagBaseType)
	case "DIStringType":
		c.numberUnlessZero(atByteSize, bytesOf(node.Field("size").Int))
		return tagString
	case "DISubroutineType":
		types := node.Field("types").Node
		c.flag(atPrototyped, flags&flagPrototyped == 0 && (len(types.Operands()) != 2 || types.Operand(1) != nil))
		c.signature(e, types, true)
		return tagSubroutineType
	case "DISubprogram":
		c.subprogram(e)
		return tagSubprogram
	case "DIGlobalVariable":
		c.globalVariable(node)
		return tagVariable
	case "DILocalVariable":
		if node.Field("arg").Int != 0 {
			return tagParameter
		}
		return tagVariable
	case "DIEnumerator":
		c.enumerator(node)
		return tagEnumerator
	case "DITemplateValueParameter":
		c.templateValue(e)
		return cmp.Or(stated, tagTemplateValue)
	}
	return cmp.Or(stated, usualTag(node.Class()))
}

func usualTag(class string) tag {
	switch class {
	case "DISubrange", "DISubrangeType":
		return tagSubrange
	case "DIGenericSubrange":
		return tagGenericSubrange
	case "DITemplateTypeParameter":
		return tagTemplateType
	case "DINamespace":
		return tagNamespace
	case "DIModule":
		return tagModule
	case "DICommonBlock":
		return tagCommonBlock
	}
	return tagUnspecifiedType
}

func bytesOf(bits uint64) uint64 { return (bits + 7) / 8 }

// commonFields adds the fields that mean the same in any class of node.
func (c *encoder) commonFields(e *entry) (stated tag, flags uint64) {
	node := e.node
	declaration, fields := node.Field("declaration").Node, node.Fields()
	for i := range fields {
		switch f := &fields[i]; f.Name {
		case "tag":
			stated = tag(f.Int)
		case "name":
			if f.Text != declaration.Field(f.Name).Text {
				c.string(atName, f.Text)
			}
		case "linkageName":
			if f.Text != declaration.Field(f.Name).Text {
				c.string(atLinkageName, f.Text)
			}
		case "line":
			if f.Int != 0 {
				c.file(atDeclFile, c.entryFor(node.Field("file").Node))
				c.number(atDeclLine, f.Int)
			}
		case "type", "baseType":
			if stated == tagFriend {
				c.refer(atFriend, f.Node)
			} else if node.Class() != "DISubprogram" {
				c.refer(atType, f.Node)
			}
		case "flags":
			flags = f.Int
			c.flags(flags)
		case "templateParams":
			c.addParts(e, f.Node)
		default:
			c.simpleField(f)
		}
	}
	return stated, flags
}

func (c *encoder) simpleField(f *ir.Field) {
	switch f.Name {
	case "align":
		c.numberUnlessZero(atAlignment, f.Int/8)
	case "encoding":
		c.numberUnlessZero(atEncoding, f.Int)
	case "cc":
		c.numberUnlessZero(atCallingConvention, f.Int)
	case "exportSymbols":
		c.flag(atExportSymbols, f.Int != 0)
	case "declaration":
		c.refer(atSpecification, f.Node)
	case "entity":
		c.refer(atImport, f.Node)
	case "vtableHolder", "containingType":
		c.refer(atContainingType, f.Node)
	case "count":
		if int64(f.Int) != -1 {
			c.bound(atCount, f)
		}
	case "lowerBound":
		c.bound(atLowerBound, f)
	case "upperBound":
		c.bound(atUpperBound, f)
	case "stride":
		c.bound(atByteStride, f)
	case "rank":
		c.bound(atRank, f)
	case "allocated":
		c.bound(atAllocated, f)
	case "associated":
		c.bound(atAssociated, f)
	case "dataLocation", "stringLocationExpression":
		c.bound(atDataLocation, f)
	case "stringLength", "stringLengthExpression":
		c.bound(atStringLength, f)
	}
}

// bound adds what may be a number, a variable or an expression.
func (c *encoder) bound(at attribute, f *ir.Field) {
	if n, ok := f.Node.IntValue(); ok {
		c.signedNumber(at, n)
	} else if f.Kind != ir.FieldMetadata {
		c.signedNumber(at, int64(f.Int))
	} else if f.Node.Class() != "DIExpression" {
		c.refer(at, f.Node)
	} else if c.block.steps(f.Node.Fields()) {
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
	extra, offset := node.Field("extraData").Node, node.Field("offset").Int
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
		c.number(atBitSize, node.Field("size").Int)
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
	size := bytesOf(node.Field("size").Int)
	if flags&flagVector != 0 || t == tagEnumeration && size != 0 ||
		(t == tagStructure || t == tagClass || t == tagUnion) && flags&flagForward == 0 {
		c.number(atByteSize, size)
	}
	if discriminator := node.Field("discriminator").Node; discriminator != nil {
		c.addFixup(atDiscriminant, formReference, fixup{kind: fixupEntry, target: c.addPart(e, discriminator, asItself)})
	}
	for _, element := range node.Field("elements").Node.Operands() {
		switch class := element.Class(); {
		case class == "":
		case t == tagVariantPart:
			c.addPart(e, element, asVariant)
		case class == "DISubprogram", class == "DIGlobalVariable", element.Field("flags").Int&flagStatic != 0,
			class == "DICompositeType" && tag(element.Field("tag").Int) != tagVariantPart:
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
	return subprogram.Field("spFlags").Int&programDefinition != 0 || subprogram.Field("unit").Node != nil
}

// isLocal reports whether a function or variable is seen only in its own unit.
func isLocal(node *ir.Metadata) bool {
	return node.Field("spFlags").Int&programLocal != 0 || node.Field("isLocal").Int != 0
}

func (c *encoder) subprogram(e *entry) {
	node := e.node
	flags, defined := node.Field("spFlags").Int, isDefinition(node)
	c.signature(e, node.Field("type").Node.Field("types").Node, !defined)
	c.flag(atDeclaration, !defined && node.Field("flags").Int&flagForward == 0)
	c.flag(atExternal, !isLocal(node))
	c.flag(atMain, flags&programMain != 0)
	c.flag(atDeleted, flags&programDeleted != 0)
	if virtuality := flags & programVirtuality; virtuality != 0 {
		c.number(atVirtuality, virtuality)
		c.block.put(opUnsigned)
		c.block.unsigned(node.Field("virtualIndex").Int)
		c.endBlock(atVirtualSlot, formExpression)
	}
	for _, retained := range node.Field("retainedNodes").Node.Operands() {
		// Inlined copies may leave out the function's own variables.
		if class := retained.Class(); class == "DIImportedEntity" || class == "DILocalVariable" && plainScope(retained.Field("scope").Node) == node {
			c.need(c.entryFor(retained))
		}
	}
}

func (c *encoder) globalVariable(node *ir.Metadata) {
	c.flag(atExternal, !isLocal(node))
	defined := node.Field("isDefinition")
	c.flag(atDeclaration, defined.Name != "" && defined.Int == 0)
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
	value := e.node.Field("value").Node
	c.string(atTemplateName, value.Text())
	c.addParts(e, value)
	c.constant(atConstValue, value, e.node.Field("type").Node)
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
	for i := 0; i < maxChain && t != nil && t.Class() != "DIBasicType"; i++ {
		t = t.Field("baseType").Node
	}
	encoding := t.Field("encoding").Int
	return encoding == encodingSigned || encoding == encodingSignedChar
}
