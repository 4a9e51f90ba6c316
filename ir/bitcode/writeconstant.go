package bitcode

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// A valueTable numbers the globals and constants of the module, or the constants of one function.
type valueTable struct {
	outer *valueTable // the module's, for a function's
	next  uint64
	ids   map[*ir.Value]uint64
	// Constants are not uniqued, so they are found by their records too.
	byRecord  map[string]uint64
	key       []byte
	constants *blockWriter
	// lastType is that of the last constant written, and stringForm the abbreviation for strings if there is one yet.
	lastType   *ir.Type
	stringForm uint64
}

func newValueTable(outer *valueTable) valueTable {
	t := valueTable{outer: outer, ids: map[*ir.Value]uint64{}, byRecord: map[string]uint64{}, constants: newBlockWriter()}
	if outer != nil {
		t.next = outer.next
	}
	return t
}

func (t *valueTable) take() uint64 {
	t.next++
	return t.next - 1
}

// constant returns the number of a global, a constant or inline assembly, which it writes if it is new.
func (w *writer) constant(t *valueTable, v *ir.Value) uint64 {
	for table := t; table != nil; table = table.outer {
		if id, ok := table.ids[v]; ok {
			return id
		}
	}
	typeID := w.typeID(v.Type())
	var r record
	var text []byte
	if v.Kind() == ir.KindData && v.Type().IsArray() && v.Type().Elem() == ir.I8 && v.Type().Len() > 0 {
		r.code, text = constString, v.AsConstant().Data()
	} else {
		r = w.constantRecord(t, v)
	}
	t.key = append(appendKey(appendKey(t.key[:0], typeID, uint64(r.code)), r.operands...), text...)
	id, ok := t.byRecord[string(t.key)]
	if !ok {
		id = t.take()
		t.byRecord[string(t.key)] = id
		if t.lastType != v.Type() {
			t.lastType = v.Type()
			t.constants.record(constSetType, typeID)
		}
		t.write(r, text)
	}
	t.ids[v] = id
	return id
}

func (t *valueTable) write(r record, text []byte) {
	if r.code != constString {
		t.constants.record(r.code, r.operands...)
		return
	}
	if t.stringForm == 0 {
		t.stringForm = t.constants.abbreviate(constString, 0, formArray)
	}
	t.constants.byteArray(t.stringForm, text)
}

func (w *writer) constantRecord(t *valueTable, v *ir.Value) record {
	c := v.AsConstant()
	switch kind := v.Kind(); {
	case kind == ir.KindInlineAsm:
		asm := v.AsInlineAsm()
		flags := bit(asm.SideEffect) | bit(asm.AlignStack)<<1 | bit(asm.IntelDialect)<<2 | bit(asm.Unwind)<<3
		operands := appendText([]uint64{w.typeID(asm.Signature), flags, uint64(len(asm.Text))}, asm.Text)
		return record{constAsm, appendText(append(operands, uint64(len(asm.Constraints))), asm.Constraints)}
	case kind == ir.KindUndef:
		return record{code: constUndef}
	case kind == ir.KindPoison, kind == ir.KindAggregate && v.Type().IsArray() && v.Type().Len() == 0: // as LLVM reads []
		return record{code: constPoison}
	case kind == ir.KindInt && v.Type().Bits() <= 64:
		return record{constInt, appendInt(nil, c)}
	case kind == ir.KindInt:
		return record{constWideInt, appendInt(nil, c)}
	case kind == ir.KindFloat:
		return floatRecord(c)
	case kind == ir.KindSplat:
		return w.splatRecord(t, c)
	case kind == ir.KindExpr:
		return w.expressionRecord(t, c)
	case kind == ir.KindBlockAddress:
		return record{constBlockAddress, append(w.typedConstants(t, c.Operand(0)), uint64(c.Block().Index()))}
	case kind == ir.KindDSOLocalEquivalent:
		return record{constDSOLocalEquivalent, w.typedConstants(t, c.Operand(0))}
	case kind == ir.KindNoCFI:
		return record{constNoCFI, w.typedConstants(t, c.Operand(0))}
	case kind == ir.KindPtrAuth:
		defaults := []*ir.Value{nil, nil, ir.Zero(ir.I64), ir.Zero(ir.Ptr), ir.Zero(ir.Ptr)}
		return record{constPtrAuthV2, w.constants(t, append(operandsOf(c), defaults[c.NumOperands():]...)...)}
	case kind == ir.KindData && v.Type().Len() > 0:
		return dataRecord(c)
	case kind == ir.KindAggregate && v.Type().Len() > 0:
		return record{constAggregate, w.constants(t, operandsOf(c)...)}
	}
	return record{code: constZero}
}

func operandsOf(c *ir.Constant) []*ir.Value {
	operands := make([]*ir.Value, c.NumOperands())
	for i, v := range c.Operands() {
		operands[i] = v
	}
	return operands
}

func (w *writer) constants(t *valueTable, values ...*ir.Value) []uint64 {
	ids := make([]uint64, len(values))
	for i, v := range values {
		ids[i] = w.constant(t, v)
	}
	return ids
}

func (w *writer) typedConstants(t *valueTable, values ...*ir.Value) (operands []uint64) {
	for _, v := range values {
		operands = append(operands, w.typeID(v.Type()), w.constant(t, v))
	}
	return operands
}

func floatRecord(c *ir.Constant) record {
	switch low, high := c.FloatBits(); {
	case c.Type() == ir.X86FP80: // the top 64 bits come first
		return record{constFloat, []uint64{high<<48 | low>>16, low & 0xFFFF}}
	case c.Type().Bits() > 64:
		return record{constFloat, []uint64{low, high}}
	default:
		return record{constFloat, []uint64{low}}
	}
}

func dataRecord(c *ir.Constant) record {
	elements := make([]uint64, 0, c.Type().Len())
	for element := range slices.Chunk(c.Data(), c.Type().Elem().Bits()/8) {
		var word [8]byte
		copy(word[:], element)
		elements = append(elements, binary.LittleEndian.Uint64(word[:]))
	}
	return record{constData, elements}
}

func (w *writer) splatRecord(t *valueTable, c *ir.Constant) record {
	vector := c.Type()
	if vector.Kind() == ir.TypeVector {
		return record{constAggregate, slices.Repeat(w.constants(t, c.Operand(0)), vector.Len())}
	}
	first := ir.ConstExpr(ir.OpInsertElement, vector, 0, ir.Poison(vector), c.Operand(0), ir.Zero(ir.I64))
	return w.expressionRecord(t, ir.ConstShuffle(first, ir.Poison(vector), make([]int32, vector.Len())).AsConstant())
}

// maskConstant returns the mask operand of a shufflevector with that result.
func maskConstant(result *ir.Type, mask []int32) *ir.Value {
	t := result.WithScalar(ir.I32)
	switch {
	case slices.Max(mask) < 0:
		return ir.Poison(t)
	case t.Kind() == ir.TypeScalableVector:
		return ir.Zero(t)
	}
	lanes := make([]*ir.Value, len(mask))
	for i, lane := range mask {
		if lanes[i] = ir.Poison(ir.I32); lane >= 0 {
			lanes[i] = ir.ConstInt(ir.I32, int64(lane))
		}
	}
	return ir.ConstAggregate(t, lanes...)
}

func (w *writer) expressionRecord(t *valueTable, c *ir.Constant) record {
	op, operands := c.Opcode(), operandsOf(c)
	switch {
	case op.IsCast():
		return record{constCast, append([]uint64{numberIn(castOpcodes[:], op)}, w.typedConstants(t, operands...)...)}
	case op.IsBinary():
		return record{constBinary, slices.Concat([]uint64{binaryNumber(op)}, w.constants(t, operands...), optionalFlags(op, c.Flags()))}
	}
	switch op {
	case ir.OpGetElementPtr:
		r := record{constGEP, []uint64{w.typeID(c.SourceType()), flagBits(op, c.Flags())}}
		if start, end, ok := c.InRange(); ok {
			index := ir.IntType(w.module.Layout.IndexBits(c.Type().AddrSpace()))
			r = record{constInRangeGEP, appendBounds(r.operands, []*ir.Value{ir.ConstInt(index, start), ir.ConstInt(index, end)})}
		}
		return record{r.code, append(r.operands, w.typedConstants(t, operands...)...)}
	case ir.OpFNeg:
		return record{constUnary, append([]uint64{0}, w.constants(t, operands...)...)}
	case ir.OpSelect:
		return record{constSelect, w.constants(t, operands...)}
	case ir.OpExtractElement:
		return record{constExtractElement, w.typedConstants(t, operands...)}
	case ir.OpInsertElement:
		return record{constInsertElement, append(w.constants(t, operands[:2]...), w.typedConstants(t, operands[2])...)}
	case ir.OpShuffleVector:
		return record{constResizingShuffle, append(w.typedConstants(t, operands[0]), w.constants(t, operands[1], maskConstant(c.Type(), c.Mask()))...)}
	}
	return record{constCompare, append(w.typedConstants(t, operands[0]), w.constant(t, operands[1]), uint64(c.Predicate()))}
}
