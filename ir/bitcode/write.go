package bitcode

import (
	"io"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Write writes m as the bitcode of LLVM 22. It makes the module's bodies resident and verifies it first, and writes
// nothing if that fails. The bytes depend only on the module.
func Write(w io.Writer, m *ir.Module) error {
	if m != nil {
		if err := m.Materialize(); err != nil {
			return err
		}
	}
	if err := m.Verify(); err != nil {
		return err
	}
	_, err := w.Write(newWriter(m).file())
	return err
}

// A writer numbers types, attributes and names as it first meets them, and writes each table on the side as it grows.
// The tables go before their uses when the file is put together.
type writer struct {
	module  *ir.Module
	globals []*ir.Global // in the order of their numbers
	strings []byte

	typeWriter
	attributeWriter
	values   valueTable
	metadata metadataTable

	sections, collectors, kinds, bundleTags, scopes nameTable
	comdats                                         map[*ir.Comdat]uint64
}

// A nameTable numbers names from 0.
type nameTable struct {
	names   []string
	numbers map[string]uint64
}

func (t *nameTable) number(name string) uint64 {
	n, ok := t.numbers[name]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[string]uint64{}
		}
		n = uint64(len(t.names))
		t.numbers[name], t.names = n, append(t.names, name)
	}
	return n
}

// optional counts from 1, and gives 0 for no name.
func (t *nameTable) optional(name string) uint64 {
	if name == "" {
		return 0
	}
	return t.number(name) + 1
}

func (t *nameTable) writeTo(b *blockWriter, c code) *blockWriter {
	for _, name := range t.names {
		b.textRecord(c, name)
	}
	return b
}

func newWriter(m *ir.Module) *writer {
	w := &writer{
		module: m, typeWriter: newTypeWriter(), attributeWriter: newAttributeWriter(),
		values: newValueTable(nil), metadata: newMetadataTable(), comdats: map[*ir.Comdat]uint64{},
	}
	for _, kind := range [...]ir.ValueKind{ir.KindVariable, ir.KindFunction, ir.KindAlias, ir.KindIFunc} {
		for _, g := range m.Globals() {
			if g.Kind() == kind {
				w.values.ids[g.AsValue()], w.globals = w.values.take(), append(w.globals, g)
			}
		}
	}
	for kind := range ir.AttachOther {
		w.kinds.number(kind.String())
	}
	w.scopes.number("singlethread")
	w.scopes.number("")
	return w
}

func (w *writer) file() []byte {
	const producer, version = "Lathe", 2
	identity, module, strings := newBlockWriter(), newBlockWriter(), newBlockWriter()
	identity.textRecord(identityProducer, producer)
	identity.record(identityEpoch, 0)
	module.record(moduleVersion, version)
	w.writeModule(module)
	strings.blobRecord(stringTableBlob, w.strings)

	file := &blockWriter{data: []byte(magic), width: 2}
	file.nest(blockIdentification, identity)
	file.nest(blockModule, module)
	file.nest(blockStringTable, strings)
	return file.data
}

func (w *writer) writeModule(b *blockWriter) {
	// The values of functions follow on from those of the module, so all of those must be known first.
	records := make([]record, len(w.globals))
	for i, g := range w.globals {
		records[i] = w.globalRecord(g)
	}
	metadata := w.moduleMetadata()
	var bodies []*blockWriter
	functions := newFunctionWriter(w)
	for _, f := range w.module.Functions() {
		if !f.IsDeclaration() {
			bodies = append(bodies, functions.write(f))
		}
	}

	b.nest(blockTypes, w.typeTable())
	b.nest(blockAttributeGroups, w.groups)
	b.nest(blockAttributeLists, w.lists)
	w.writeProperties(b)
	for _, r := range records {
		b.record(r.code, r.operands...)
	}
	b.nest(blockConstants, w.values.constants)
	kinds := newBlockWriter()
	for i, name := range w.kinds.names {
		kinds.textRecord(metadataKind, name, uint64(i))
	}
	b.nest(blockMetadataKinds, kinds)
	b.nest(blockMetadata, metadata)
	b.nest(blockBundleTags, w.bundleTags.writeTo(newBlockWriter(), bundleTag))
	b.nest(blockSyncScopes, w.scopes.writeTo(newBlockWriter(), syncScopeName))
	for _, body := range bodies {
		b.nest(blockFunction, body)
	}
}

func (w *writer) writeProperties(b *blockWriter) {
	m := w.module
	comdats := make([]*ir.Comdat, len(w.comdats))
	for c, n := range w.comdats {
		comdats[n-1] = c
	}
	for _, c := range comdats {
		b.record(moduleComdat, append(w.tableString(c.Name), uint64(c.Kind)+1)...)
	}
	for _, p := range [...]struct {
		code code
		text string
	}{{moduleTriple, m.Triple}, {moduleLayout, m.Layout.String()}, {moduleAsm, m.Asm}, {moduleSourceFilename, m.SourceFilename}} {
		if p.text != "" {
			b.textRecord(p.code, p.text)
		}
	}
	w.sections.writeTo(b, moduleSection)
	w.collectors.writeTo(b, moduleGC)
}

type record struct {
	code     code
	operands []uint64
}

// tableString adds text to the string table, and returns its offset and size.
func (w *writer) tableString(text string) []uint64 {
	w.strings = append(w.strings, text...)
	return []uint64{uint64(len(w.strings) - len(text)), uint64(len(text))}
}

func (w *writer) comdat(c *ir.Comdat) uint64 {
	if c != nil && w.comdats[c] == 0 {
		w.comdats[c] = uint64(len(w.comdats) + 1)
	}
	return w.comdats[c]
}

func (w *writer) optionalConstant(v *ir.Value) uint64 {
	if v == nil {
		return 0
	}
	return w.constant(&w.values, v) + 1
}

// numberIn returns the place of x in one of the tables that the reader looks numbers up in.
func numberIn[T comparable](table []T, x T) uint64 { return uint64(max(slices.Index(table, x), 0)) }

func linkageNumber(l ir.Linkage) uint64 {
	const firstWithExplicitComdat = 16 // the older numbers for these linkages imply a comdat
	if i := slices.Index(linkages[firstWithExplicitComdat:], l); i >= 0 {
		return uint64(firstWithExplicitComdat + i)
	}
	return numberIn(linkages[:], l)
}

func alignmentNumber(align int) uint64 { return uint64(bits.Len(uint(align))) }

func (w *writer) globalRecord(g *ir.Global) record {
	head := append(w.tableString(g.Name()), w.typeID(g.ValueType))
	linkage, align, section, visibility := linkageNumber(g.Linkage), alignmentNumber(g.Align), w.sections.optional(g.Section), uint64(g.Visibility)
	unnamed, storage, local := numberIn(unnamedAddrs[:], g.UnnamedAddr), uint64(g.DLLStorage), bit(g.IsDSOLocal())
	space, partition := uint64(g.Type().AddrSpace()), w.tableString(g.Partition)
	switch g.Kind() {
	case ir.KindVariable:
		const explicitType = 2
		v, sanitizers := g.AsVariable(), uint64(0)
		for _, word := range v.Sanitizers {
			sanitizers |= 1 << numberIn(sanitizerWords[:], word)
		}
		return record{moduleVariable, append(head,
			space<<2|explicitType|bit(v.Immutable), w.optionalConstant(v.Initializer()), linkage, align, section, visibility,
			uint64(v.TLSModel), unnamed, bit(v.ExternallyInitialized), storage, w.comdat(v.Comdat),
			w.attributeListID(ir.NewAttributeList(v.Attributes, nil)), local, partition[0], partition[1], sanitizers, numberIn(codeModels[:], v.CodeModel))}
	case ir.KindFunction:
		f := g.AsFunction()
		return record{moduleFunction, append(head,
			uint64(f.CallConv), bit(f.IsDeclaration()), linkage, w.attributeListID(f.Attributes), align, section, visibility,
			w.collectors.optional(f.GC), unnamed, w.optionalConstant(f.Prologue()), storage, w.comdat(f.Comdat),
			w.optionalConstant(f.Prefix()), w.optionalConstant(f.Personality()), local, space, partition[0], partition[1])}
	}
	head = append(head, space, w.constant(&w.values, g.Operand(0)), linkage, visibility)
	if g.Kind() == ir.KindIFunc {
		return record{moduleIFunc, append(head, local, partition[0], partition[1])}
	}
	return record{moduleAlias, append(head, storage, uint64(g.TLSModel), unnamed, local, partition[0], partition[1])}
}
