package bitcode

import (
	"github.com/lathe-ir/lathe/ir"
)

// A functionWriter writes one body after another.
type functionWriter struct {
	*writer
	out      *blockWriter
	side     *blockWriter // for a block inside the function's
	own      valueTable
	localIDs []uint64 // by the value's ID
	// localMetadata numbers the metadata that names the function's own values.
	localMetadata map[*ir.Metadata]uint64
	next          uint64 // the number of the next instruction's result
	operands      []uint64
	location      ir.MetadataRef
}

func newFunctionWriter(w *writer) *functionWriter {
	return &functionWriter{writer: w, side: newBlockWriter()}
}

func (w *functionWriter) write(f *ir.Function) *blockWriter {
	body := f.Body()
	w.out, w.location = newBlockWriter(), ir.MetadataRef{}
	w.out.record(funcDeclareBlocks, uint64(len(body.Blocks())))
	w.numberValues(body)
	w.out.nest(blockConstants, w.own.constants)
	w.localMetadata = map[*ir.Metadata]uint64{}
	for inst := range body.Instructions() {
		operandMetadata(inst, w.writeLocalMetadata)
	}
	w.out.nest(blockMetadata, w.side)
	for inst := range body.Instructions() {
		w.operands = w.operands[:0]
		c := w.instruction(inst)
		w.out.record(c, w.operands...)
		w.next += bit(inst.Type() != ir.Void)
		w.writeLocation(inst)
		for r := range inst.DebugRecords() {
			w.writeDebugRecord(r)
		}
	}
	w.writeNames(body)
	w.writeAttachments(f)
	return w.out
}

// numberValues numbers the arguments, then the constants, and then the results.
func (w *functionWriter) numberValues(body *ir.Body) {
	w.own = newValueTable(&w.values)
	w.localIDs = append(w.localIDs[:0], make([]uint64, body.NumValues())...)
	for _, arg := range body.Args() {
		w.localIDs[arg.ID()] = w.own.take()
	}
	for inst := range body.Instructions() {
		for _, v := range inst.Operands() {
			if !v.IsLocal() && v.Kind() != ir.KindMetadata {
				w.constant(&w.own, v)
			}
		}
		if inst.Opcode() == ir.OpShuffleVector {
			w.constant(&w.own, maskConstant(inst.Type(), inst.Mask()))
		}
	}
	w.next = w.own.next
	for inst := range body.Instructions() {
		if inst.Type() != ir.Void {
			w.localIDs[inst.ID()] = w.own.take()
		}
	}
}

func (w *functionWriter) valueID(v *ir.Value) uint64 {
	switch {
	case v.IsLocal():
		return w.localIDs[v.ID()]
	case v.Kind() == ir.KindMetadata:
		return w.anyMetadataID(v.AsMetadata())
	}
	return w.constant(&w.own, v)
}

func (w *functionWriter) anyMetadataID(md *ir.Metadata) uint64 {
	if id, ok := w.localMetadata[md]; ok {
		return id
	}
	return w.metadataID(md)
}

func (w *functionWriter) writeLocalMetadata(md *ir.Metadata) {
	if _, written := w.localMetadata[md]; written {
		return
	}
	if v := md.Value(); v != nil && v.IsLocal() {
		w.side.record(metadataValue, w.typeID(v.Type()), w.valueID(v))
	} else if md.Kind() == ir.MetadataArgList {
		var ids []uint64
		for _, value := range md.Operands() {
			w.writeLocalMetadata(value)
			ids = append(ids, w.anyMetadataID(value))
		}
		w.side.record(metadataArgList, ids...)
	} else {
		return
	}
	w.localMetadata[md] = w.metadata.len() + uint64(len(w.localMetadata))
}

func (w *functionWriter) writeLocation(inst *ir.Instruction) {
	switch md := inst.DebugLoc(); {
	case md == nil:
	case inst.DebugLocRef() == w.location:
		w.out.record(funcLocationAgain)
	default:
		w.location = inst.DebugLocRef()
		node := func(name string) uint64 { return w.operandNumber(nullable(md.Field(name).Node)) }
		w.out.record(funcLocation, md.Field("line").Int, md.Field("column").Int, node("scope"), node("inlinedAt"),
			md.Field("isImplicitCode").Int, md.Field("atomGroup").Int, md.Field("atomRank").Int)
	}
}

func (w *functionWriter) writeDebugRecord(r *ir.DebugRecord) {
	w.operands = w.operands[:0]
	order := []ir.RecordOperand{
		ir.RecordLocation, ir.RecordVariable, ir.RecordExpression, ir.RecordValue, ir.RecordAssignID, ir.RecordAddressExpression, ir.RecordAddress,
	}
	for _, which := range order[:len(r.Kind.Operands())] {
		w.push(w.anyMetadataID(r.Operand(which)))
	}
	w.out.record(funcDebugValue+code(numberIn(recordKinds[:], r.Kind)), w.operands...)
}

func (w *functionWriter) writeNames(body *ir.Body) {
	name := func(c code, v *ir.Value, id uint64) {
		if v.Name() != "" {
			w.side.textRecord(c, v.Name(), id)
		}
	}
	for _, arg := range body.Args() {
		name(symbolValue, arg.AsValue(), w.localIDs[arg.ID()])
	}
	for i, block := range body.Blocks() {
		name(symbolBlock, block.AsValue(), uint64(i))
		for inst := range block.Instructions() {
			name(symbolValue, inst.AsValue(), w.localIDs[inst.ID()])
		}
	}
	w.out.nest(blockSymbols, w.side)
}

func (w *functionWriter) writeAttachments(f *ir.Function) {
	if pairs := w.globalAttachments(&f.Global); len(pairs) > 0 {
		w.side.record(metadataAttachment, pairs...)
	}
	number := uint64(0)
	for inst := range f.Body().Instructions() {
		w.operands = append(w.operands[:0], number)
		for kind, node := range inst.AllMetadata() {
			if kind != ir.AttachDebug.String() {
				w.push(w.kinds.number(kind), w.metadataID(node))
			}
		}
		if number++; len(w.operands) > 1 {
			w.side.record(metadataAttachment, w.operands...)
		}
	}
	w.out.nest(blockAttachments, w.side)
}
