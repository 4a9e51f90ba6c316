package ir

import "strconv"

// String returns what the metadata holds. The nodes that it refers to are numbered from 0.
func (md *Metadata) String() string {
	p := newPrinter(nil)
	p.metadataContent(md)
	return p.String()
}

func (p *printer) metadataName(name string) {
	p.text("!")
	for i := range len(name) {
		if c := name[i]; isNameByte(c) && (i > 0 || c < '0' || c > '9') {
			p.out = append(p.out, c)
		} else {
			p.out = append(p.out, '\\', hexDigits[c>>4], hexDigits[c&15])
		}
	}
}

func (p *printer) attachments(a *attachment, separator string) {
	if a != nil {
		p.attachments(a.next, separator)
		p.text(separator)
		p.metadataName(a.String())
		p.text(" ")
		p.metadata(p.module.Resolve(a.ref))
	}
}

func (p *printer) debugRecord(r *DebugRecord) {
	p.text("#" + r.Kind.String() + "(")
	for i, which := range r.Kind.Operands() {
		p.comma(i)
		p.metadata(r.Operand(which))
	}
	p.text(")")
}

// metadata writes a node's number, or else the metadata itself.
func (p *printer) metadata(md *Metadata) {
	if !md.IsNode() || md.Class() == "DIExpression" && !md.distinct {
		p.metadataContent(md)
		return
	}
	n, ok := p.nodeNumbers[md]
	if !ok {
		n = len(p.nodes)
		p.nodeNumbers[md], p.nodes = n, append(p.nodes, md)
	}
	p.text("!")
	p.number(int64(n))
}

func (p *printer) metadataList(opener string, list []*Metadata, closer string) {
	p.text(opener)
	for i, md := range list {
		p.comma(i)
		p.metadata(md)
	}
	p.text(closer)
}

func (p *printer) metadataContent(md *Metadata) {
	if md.IsDistinct() {
		p.text("distinct ")
	}
	switch md.Kind() {
	case MetadataNull:
		p.text("null")
	case MetadataString:
		p.text("!")
		p.quoted(md.text())
	case MetadataValue:
		p.typedOperand(md.Value())
	case MetadataTuple:
		p.metadataList("!{", md.operands(), "}")
	case MetadataArgList:
		p.metadataList("!DIArgList(", md.operands(), ")")
	case MetadataSpecialized:
		p.metadataName(md.Class())
		p.text("(")
		for i, f := range md.Fields() {
			p.comma(i)
			p.field(&f)
		}
		p.text(")")
	}
}

func (p *printer) field(f *Field) {
	if f.Name != "" {
		p.text(f.Name)
		p.text(": ")
	}
	switch f.Kind {
	case FieldMetadata:
		p.metadata(f.Node)
	case FieldUint:
		p.out = strconv.AppendUint(p.out, f.Int, 10)
	case FieldInt:
		p.number(int64(f.Int))
	case FieldBool:
		p.out = strconv.AppendBool(p.out, f.Int != 0)
	case FieldString:
		p.quoted(f.Text)
	case FieldSymbol:
		p.text(f.Text)
	case FieldList:
		p.metadataList("{", f.Node.Operands(), "}")
	}
}

func (p *printer) metadataTable() {
	p.blankLineIf(len(p.module.NamedMetadata) > 0)
	for _, named := range p.module.NamedMetadata {
		p.metadataName(named.Name)
		p.metadataList(" = !{", named.Nodes, "}")
		p.endLine()
	}
	p.blankLineIf(len(p.nodes) > 0)
	for i := 0; i < len(p.nodes); i++ { // the list grows as operands are met
		p.text("!")
		p.number(int64(i))
		p.text(" = ")
		p.metadataContent(p.nodes[i])
		p.endLine()
	}
}
