package ir

import (
	"io"
	"strconv"
	"strings"
)

// A printer writes IR as text. It numbers types, attribute groups and metadata as it meets them.
type printer struct {
	out    []byte
	chunks [][]byte // output before out
	module *Module
	locals numbering
	err    error

	typeNames    map[*Type]string
	takenNames   map[string]bool
	types        []*Type
	unnamedTypes int
	globals      map[*Global]int // the numbers of the unnamed ones
	labels       map[*Constant]string
	groups       map[*AttributeSet]int
	groupsByText map[string]int
	groupTexts   []string
	nodeNumbers  map[*Metadata]int
	nodes        []*Metadata
}

func newPrinter(m *Module) *printer {
	return &printer{
		module: m, typeNames: map[*Type]string{}, takenNames: map[string]bool{}, labels: map[*Constant]string{},
		groups: map[*AttributeSet]int{}, groupsByText: map[string]int{}, nodeNumbers: map[*Metadata]int{},
	}
}

func (p *printer) text(s string)   { p.out = append(p.out, s...) }
func (p *printer) number(n int64)  { p.out = strconv.AppendInt(p.out, n, 10) }
func (p *printer) quoted(s string) { p.out = appendQuoted(p.out, s) }

func (p *printer) typ(t *Type) {
	switch t {
	case Ptr:
		p.text("ptr")
	case I32:
		p.text("i32")
	case I64:
		p.text("i64")
	default:
		p.out = appendType(p.out, t, p.typeName)
	}
}

// keyword writes a space and the word, unless it is empty.
func (p *printer) keyword(word string) {
	if word != "" {
		p.out = append(append(p.out, ' '), word...)
	}
}

func (p *printer) keywordIf(set bool, word string) {
	if set {
		p.keyword(word)
	}
}

// comma separates item i of a list from the one before.
func (p *printer) comma(i int) {
	if i > 0 {
		p.text(", ")
	}
}

// property writes lead and a string, unless that is empty.
func (p *printer) property(lead, value string) {
	if value != "" {
		p.text(lead)
		p.quoted(value)
	}
}

// endLine ends a line, and sets the output aside when there is much, so that it is never copied to grow.
func (p *printer) endLine() {
	const chunkSize = 1 << 18
	if p.text("\n"); len(p.out) >= chunkSize {
		p.chunks, p.out = append(p.chunks, p.out), make([]byte, 0, chunkSize+chunkSize/16)
	}
}

// String returns all that has been written.
func (p *printer) String() string {
	var b strings.Builder
	for _, chunk := range append(p.chunks, p.out) {
		b.Write(chunk)
	}
	return b.String()
}

func (p *printer) typeName(t *Type) string {
	name, ok := p.typeNames[t]
	if ok {
		return name
	}
	if name = t.name; name == "" {
		name = "%" + strconv.Itoa(p.unnamedTypes)
		p.unnamedTypes++
	} else {
		for suffix := len(p.types); p.takenNames[name]; suffix++ {
			name = t.name + "." + strconv.Itoa(suffix)
		}
		p.takenNames[name] = true
		name = "%" + QuoteName(name)
	}
	p.typeNames[t], p.types = name, append(p.types, t)
	return name
}

// WriteTo prints the module as LLVM IR text. It reads any bodies that are not resident, and leaves them so.
func (m *Module) WriteTo(w io.Writer) (int64, error) {
	p := newPrinter(m)
	p.globalsAndMetadata()
	// The types come first, but are known only now.
	rest := append(p.chunks, p.out)
	p.chunks, p.out = nil, nil
	p.header()
	if p.err != nil {
		return 0, p.err
	}
	if err := m.MetadataError(); err != nil {
		return 0, err
	}
	var total int64
	for _, chunk := range append(append(p.chunks, p.out), rest...) {
		n, err := w.Write(chunk)
		if total += int64(n); err != nil {
			return total, err
		}
	}
	return total, nil
}

// String returns the module as text or, if a part of it cannot be read, the error as a comment.
func (m *Module) String() string {
	var b strings.Builder
	if _, err := m.WriteTo(&b); err != nil {
		return "; " + strings.ReplaceAll(err.Error(), "\n", "\n; ") + "\n"
	}
	return b.String()
}

func (p *printer) header() {
	m := p.module
	if m.Name != "" && !strings.ContainsAny(m.Name, "\r\n") {
		p.text("; ModuleID = '" + m.Name + "'\n")
	}
	for _, line := range [...][2]string{
		{"source_filename = ", m.SourceFilename}, {"target datalayout = ", m.Layout.String()}, {"target triple = ", m.Triple},
	} {
		if line[1] != "" {
			p.property(line[0], line[1])
			p.endLine()
		}
	}
	p.blankLineIf(m.Asm != "")
	for line := range strings.Lines(m.Asm) {
		p.text("module asm ")
		p.quoted(strings.TrimSuffix(line, "\n"))
		p.endLine()
	}
	p.blankLineIf(len(p.types) > 0)
	for i := 0; i < len(p.types); i++ { // the list grows as fields are met
		p.text(p.typeName(p.types[i]) + " = type ")
		p.out = appendStructBody(p.out, p.types[i], p.typeName)
		p.endLine()
	}
	printed := map[*Comdat]bool{nil: true}
	for _, g := range p.printOrder() {
		if c := g.Comdat; !printed[c] {
			printed[c] = true
			p.text("\n$" + QuoteName(c.Name) + " = comdat " + c.Kind.String())
			p.endLine()
		}
	}
}

func (p *printer) blankLineIf(needed bool) {
	if needed {
		p.endLine()
	}
}

// printOrder returns the globals grouped by kind.
func (p *printer) printOrder() (order []*Global) {
	for _, kind := range [...]ValueKind{KindVariable, KindAlias, KindIFunc, KindFunction} {
		order = append(order, globalsOfKind[Global](p.module, kind)...)
	}
	return order
}

func (p *printer) globalsAndMetadata() {
	var scratch Body
	reader, previous := p.module.NewBodyReader(), KindFunction
	for _, g := range p.printOrder() {
		p.blankLineIf(g.kind != previous || g.kind == KindFunction)
		previous = g.kind
		if f := g.AsFunction(); f == nil || !f.IsMaterializable() {
			p.definition(g)
		} else if p.err = reader.Read(f, &scratch); p.err == nil {
			p.function(f, &scratch)
		}
		if p.endLine(); p.err != nil {
			return
		}
	}
	p.blankLineIf(len(p.groupTexts) > 0)
	for i, text := range p.groupTexts {
		p.text("attributes #" + strconv.Itoa(i) + " = {" + text + " }")
		p.endLine()
	}
	p.metadataTable()
}

func (p *printer) globalName(g *Global) {
	p.text("@")
	if g.Name() != "" {
		p.out = appendName(p.out, g.Name())
		return
	}
	if p.globals == nil && p.module != nil {
		p.globals = map[*Global]int{}
		for _, other := range p.printOrder() {
			if other.Name() == "" {
				p.globals[other] = len(p.globals)
			}
		}
	}
	if n, ok := p.globals[g]; ok {
		p.number(int64(n))
	} else {
		p.text("<badref>")
	}
}

func (p *printer) definition(g *Global) {
	if f := g.AsFunction(); f != nil {
		p.function(f, f.body)
		return
	}
	p.globalName(g)
	p.text(" =")
	p.keywordIf(g.Linkage == LinkageExternal && g.IsDeclaration(), "external")
	p.linkage(g)
	p.keywordIf(g.IsThreadLocal(), "thread_local")
	if g.TLSModel > GeneralDynamic {
		p.text("(" + g.TLSModel.String() + ")")
	}
	p.keyword(g.UnnamedAddr.String())
	if v := g.AsVariable(); v != nil {
		p.variable(v)
		return
	}
	p.keywordIf(g.kind == KindAlias, "alias ")
	p.keywordIf(g.kind == KindIFunc, "ifunc ")
	p.typ(g.ValueType)
	p.text(", ")
	if target := g.Operand(0); target != nil && target.kind == KindExpr {
		p.operand(target)
	} else {
		p.typedOperand(target)
	}
	p.property(", partition ", g.Partition)
	p.attachments(g.attached(), ", ")
}

func (p *printer) linkage(g *Global) {
	p.keywordIf(g.Linkage != LinkageExternal, g.Linkage.String())
	p.keywordIf(g.DSOLocal && !g.impliesDSOLocal(), "dso_local")
	p.keywordIf(g.Visibility != VisibilityDefault, g.Visibility.String())
	p.keyword(g.DLLStorage.String())
}

func (p *printer) variable(v *Variable) {
	p.out = appendAddrSpace(p.out, v.typ.AddrSpace())
	p.keywordIf(v.ExternallyInitialized, "externally_initialized")
	p.keywordIf(v.Immutable, "constant ")
	p.keywordIf(!v.Immutable, "global ")
	p.typ(v.ValueType)
	if !v.IsDeclaration() {
		p.text(" ")
		p.operand(v.Initializer())
	}
	p.property(", section ", v.Section)
	p.property(", partition ", v.Partition)
	p.property(", code_model ", v.CodeModel)
	for _, word := range v.Sanitizers {
		p.text(", " + word)
	}
	p.comdatAndAlign(&v.Global, ", ")
	p.attachments(v.attached(), ", ")
	p.group(v.Attributes)
}

func (p *printer) comdatAndAlign(g *Global, separator string) {
	if g.Comdat != nil {
		p.text(separator + "comdat")
		if g.Comdat.Name != g.Name() {
			p.text("($" + QuoteName(g.Comdat.Name) + ")")
		}
	}
	if g.Align != 0 {
		p.text(separator + "align ")
		p.number(int64(g.Align))
	}
}

// function writes a definition with the given body or, if that is nil, a declaration.
func (p *printer) function(f *Function, body *Body) {
	if body == nil {
		p.text("declare")
		p.attachments(f.attached(), " ")
	} else {
		p.text("define")
		p.locals.reset(body)
	}
	p.linkage(&f.Global)
	p.keywordIf(f.CallConv != CallConvC, f.CallConv.String())
	p.attributes(f.Attributes.Return(), false)
	p.text(" ")
	p.typ(f.ValueType.elem)
	p.text(" ")
	p.globalName(&f.Global)
	p.text("(")
	for i, t := range f.ValueType.fields {
		p.comma(i)
		p.typ(t)
		p.attributes(f.Attributes.Param(i), false)
		if body != nil && i < len(body.args) {
			p.text(" ")
			p.operand(body.Arg(i))
		}
	}
	p.out = append(appendEllipsis(p.out, f.ValueType), ')')
	p.functionProperties(f)
	if body == nil {
		return
	}
	p.attachments(f.attached(), " ")
	p.text(" {")
	for block := body.first; block != nil; block = block.next {
		if block != body.first || block.Name() != "" {
			p.endLine()
		}
		p.block(block)
		p.endLine()
	}
	p.text("}")
}

func (p *printer) functionProperties(f *Function) {
	p.keyword(f.UnnamedAddr.String())
	p.pointerSpace(f.typ)
	p.group(f.Attributes.Fn())
	p.property(" section ", f.Section)
	p.property(" partition ", f.Partition)
	p.comdatAndAlign(&f.Global, " ")
	p.property(" gc ", f.GC)
	for _, optional := range [...]struct {
		word  string
		value *Value
	}{{"prefix ", f.Prefix()}, {"prologue ", f.Prologue()}, {"personality ", f.Personality()}} {
		if optional.value != nil {
			p.keyword(optional.word)
			p.typedOperand(optional.value)
		}
	}
}

// pointerSpace writes the address space of a function or callee, if a reader would not assume it.
func (p *printer) pointerSpace(t *Type) {
	if space := t.AddrSpace(); space != 0 || p.module != nil && p.module.Layout.programSpace != 0 {
		p.text(" addrspace(" + strconv.Itoa(space) + ")")
	}
}

func (p *printer) block(b *Block) {
	if b != b.body.first || b.Name() != "" {
		const commentColumn = 50
		start := len(p.out)
		p.out = append(p.locals.appendName(p.out, &b.Value), ':')
		first := true
		for pred := range b.Predecessors() {
			if first {
				p.text(strings.Repeat(" ", max(1, commentColumn-(len(p.out)-start))))
				p.text("; preds = ")
			} else {
				p.text(", ")
			}
			p.operand(&pred.Value)
			first = false
		}
	}
	for inst := b.first; inst != nil; inst = inst.next {
		for r := range inst.DebugRecords() {
			p.text("\n    ")
			p.debugRecord(r)
		}
		p.endLine()
		p.text("  ")
		p.instruction(inst)
	}
}

// printerFor returns a printer that can name v and its operands.
func printerFor(v *Value) *printer {
	if body := v.body(); body != nil {
		p := newPrinter(body.Module())
		p.locals.reset(body)
		return p
	}
	if g := v.AsGlobal(); g != nil {
		return newPrinter(g.module)
	}
	return newPrinter(nil)
}

// String returns the definition of an instruction, block or global, and any other value with its type.
// Metadata and attribute groups are numbered from 0, and not as in the whole module.
func (v *Value) String() string {
	p := printerFor(v)
	switch {
	case v.kind == KindInstruction:
		p.instruction(v.AsInstruction())
	case v.kind == KindBlock:
		p.block(v.AsBlock())
	case v.AsGlobal() != nil:
		p.definition(v.AsGlobal())
	default:
		p.typedOperand(v)
	}
	return strings.TrimPrefix(p.String(), "\n")
}

// OperandString returns the value as it is written as an operand, such as "i32 %x" or "%x".
func (v *Value) OperandString(withType bool) string {
	p := printerFor(v)
	if withType {
		p.typedOperand(v)
	} else {
		p.operand(v)
	}
	return p.String()
}

// String returns the function's definition with this body, which may be detached.
func (b *Body) String() string {
	p := newPrinter(b.Module())
	p.function(b.function, b)
	p.endLine()
	return p.String()
}
