package bitcode

import (
	"github.com/lathe-ir/lathe/ir"
)

// A metadataTable numbers all the metadata but what names a function's own values. Strings come first, then
// constants, and then the nodes, each after those that it refers to unless they form a cycle.
type metadataTable struct {
	strings   nameTable
	constants []*ir.Value
	// constantPlaces is by value number, and places by node. Neither counts the kinds that come before.
	constantPlaces map[uint64]uint64
	places         map[*ir.Metadata]uint64
	nodes          []nodeRecord
}

// A nodeRecord is a record whose references have no numbers yet.
type nodeRecord struct {
	node     *ir.Metadata
	code     code
	operands []nodeOperand
}

// A nodeOperand is the number of its metadata, if it has any, plus its offset.
type nodeOperand struct {
	metadata *ir.Metadata
	offset   uint64
}

// nullable returns an operand that counts from 1, and is 0 for null.
func nullable(md *ir.Metadata) nodeOperand { return nodeOperand{md, bit(md != nil)} }

func newMetadataTable() metadataTable {
	return metadataTable{constantPlaces: map[uint64]uint64{}, places: map[*ir.Metadata]uint64{}}
}

func (t *metadataTable) len() uint64 {
	return uint64(len(t.strings.names) + len(t.constants) + len(t.nodes))
}

// metadataID is valid once all the metadata has been found.
func (w *writer) metadataID(md *ir.Metadata) uint64 {
	t := &w.metadata
	switch md.Kind() {
	case ir.MetadataString:
		return t.strings.number(md.Text())
	case ir.MetadataValue:
		return uint64(len(t.strings.names)) + t.constantPlaces[w.constant(&w.values, md.Value())]
	}
	return uint64(len(t.strings.names)+len(t.constants)) + t.places[md]
}

// findLeaf notes metadata that refers to no other, and reports whether md is such.
func (w *writer) findLeaf(md *ir.Metadata) bool {
	t := &w.metadata
	if v := md.Value(); v != nil && !v.IsLocal() {
		id := w.constant(&w.values, v)
		if _, ok := t.constantPlaces[id]; !ok {
			t.constantPlaces[id], t.constants = uint64(len(t.constants)), append(t.constants, v)
		}
	} else if md.Kind() == ir.MetadataString {
		t.strings.number(md.Text())
	} else if md.Kind() == ir.MetadataArgList {
		for _, value := range md.Operands() {
			w.findLeaf(value)
		}
	}
	return !md.IsNode()
}

// find notes root and all that it leads to. Debug graphs are deep, so it does not recurse.
func (w *writer) find(root *ir.Metadata) {
	type frame struct {
		nodeRecord
		next int
	}
	t := &w.metadata
	var stack []frame
	enter := func(md *ir.Metadata) {
		if _, seen := t.places[md]; !seen && !w.findLeaf(md) {
			t.places[md], stack = 0, append(stack, frame{nodeRecord: recordOf(md)})
		}
	}
	for enter(root); len(stack) > 0; {
		if top := &stack[len(stack)-1]; top.next < len(top.operands) {
			top.next++
			enter(top.operands[top.next-1].metadata)
		} else {
			t.places[top.node], t.nodes = uint64(len(t.nodes)), append(t.nodes, top.nodeRecord)
			stack = stack[:len(stack)-1]
		}
	}
}

func recordOf(md *ir.Metadata) nodeRecord {
	if md.Kind() == ir.MetadataSpecialized {
		return debugRecordOf(md)
	}
	r := nodeRecord{md, metadataTuple, make([]nodeOperand, len(md.Operands()))}
	if md.IsDistinct() {
		r.code = metadataDistinctTuple
	}
	for i, operand := range md.Operands() {
		r.operands[i] = nullable(operand)
	}
	return r
}

// operandMetadata visits the metadata that an instruction has as arguments or in its debug records.
func operandMetadata(inst *ir.Instruction, visit func(*ir.Metadata)) {
	for r := range inst.DebugRecords() {
		for _, which := range r.Kind.Operands() {
			visit(r.Operand(which))
		}
	}
	for i := 0; inst.IsCall() && i < inst.NumOperands(); i++ {
		if md := inst.Operand(i).AsMetadata(); md != nil {
			visit(md)
		}
	}
}

func (w *writer) findAllMetadata() {
	for _, g := range w.globals {
		for _, node := range g.AllMetadata() {
			w.find(node)
		}
		if g.AsFunction() == nil || g.IsDeclaration() {
			continue
		}
		for inst := range g.AsFunction().Body().Instructions() {
			operandMetadata(inst, w.find)
			for kind, ref := range inst.Attachments() {
				if node := w.module.Resolve(ref); kind != ir.AttachDebug {
					w.find(node)
				} else { // a location is written in the function
					w.find(node.Field("scope").Node)
					w.find(node.Field("inlinedAt").Node)
				}
			}
		}
	}
	for _, named := range w.module.NamedMetadata {
		for _, node := range named.Nodes {
			w.find(node)
		}
	}
}

func (w *writer) moduleMetadata() *blockWriter {
	w.findAllMetadata()
	t, b := &w.metadata, newBlockWriter()
	writeStrings(b, t.strings.names)
	for _, v := range t.constants {
		b.record(metadataValue, w.typedConstants(&w.values, v)...)
	}
	var operands []uint64
	for _, r := range t.nodes {
		operands = operands[:0]
		for _, operand := range r.operands {
			operands = append(operands, w.operandNumber(operand))
		}
		b.record(r.code, operands...)
	}
	for _, named := range w.module.NamedMetadata {
		operands = operands[:0]
		for _, node := range named.Nodes {
			operands = append(operands, w.metadataID(node))
		}
		b.textRecord(metadataName, named.Name)
		b.record(metadataNamedNodes, operands...)
	}
	for id, g := range w.globals {
		if pairs := w.globalAttachments(g); len(pairs) > 0 && (g.AsFunction() == nil || g.IsDeclaration()) {
			b.record(metadataGlobalAttachment, append([]uint64{uint64(id)}, pairs...)...)
		}
	}
	return b
}

func (w *writer) operandNumber(operand nodeOperand) uint64 {
	if operand.metadata == nil {
		return operand.offset
	}
	return w.metadataID(operand.metadata) + operand.offset
}

func (w *writer) globalAttachments(g *ir.Global) (pairs []uint64) {
	for kind, node := range g.AllMetadata() {
		pairs = append(pairs, w.kinds.number(kind), w.metadataID(node))
	}
	return pairs
}

// writeStrings writes one blob that holds the sizes of all the strings, and then their bytes.
func writeStrings(b *blockWriter, strings []string) {
	if len(strings) == 0 {
		return
	}
	var blob blockWriter
	for _, s := range strings {
		blob.variable(uint64(len(s)), 6)
	}
	blob.alignToWord()
	offset := len(blob.data)
	for _, s := range strings {
		blob.data = append(blob.data, s...)
	}
	b.blobRecord(metadataStrings, blob.data, uint64(len(strings)), uint64(offset))
}
