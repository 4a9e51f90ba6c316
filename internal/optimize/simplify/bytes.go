package simplify

import (
	"github.com/lathe-ir/lathe/ir"
)

// byteMap says which byte of one source each byte of an integer is. A byte that is zero has -1.
type byteMap struct {
	source *ir.Value
	from   [8]int8
}

var zeroBytes = [8]int8{-1, -1, -1, -1, -1, -1, -1, -1}

func byteCount(v *ir.Value) int {
	if t := v.Type(); t.IsInt() && t.Bits()%8 == 0 && t.Bits() <= 64 {
		return t.Bits() / 8
	}
	return 0
}

// traceBytes follows whole bytes through shifts, masks, conversions and ors.
func traceBytes(v *ir.Value, steps *int) (m byteMap, ok bool) {
	n, inst := byteCount(v), v.AsInstruction()
	if *steps--; n == 0 || *steps < 0 {
		return m, false
	}
	m.from = zeroBytes
	op, constant := ir.OpInvalid, uint64(1)
	if inst != nil {
		if op = inst.Opcode(); op.IsBinary() && inst.Operand(1).Kind() == ir.KindInt {
			constant, _ = inst.Operand(1).UintValue()
		}
	}
	switch {
	case op == ir.OpOr && constant == 1 && !inst.Operand(1).IsConstant():
		if joined, ok := joinBytes(inst, steps); ok { // or else it is the source itself
			return joined, true
		}
	case (op == ir.OpShl || op == ir.OpLShr) && constant%8 == 0 && constant < uint64(8*n):
		inner, ok := traceBytes(inst.Operand(0), steps)
		if m.source = inner.source; op == ir.OpShl {
			copy(m.from[constant/8:n], inner.from[:])
		} else {
			copy(m.from[:], inner.from[constant/8:n])
		}
		return m, ok
	case op == ir.OpAnd && constant == constant&0x0101010101010101*0xff:
		m, ok = traceBytes(inst.Operand(0), steps)
		for i := range n {
			if constant>>(8*i)&1 == 0 {
				m.from[i] = -1
			}
		}
		return m, ok
	case (op == ir.OpZExt || op == ir.OpTrunc) && byteCount(inst.Operand(0)) > 0:
		m, ok = traceBytes(inst.Operand(0), steps)
		copy(m.from[n:], zeroBytes[:])
		return m, ok
	}
	for i := range n {
		m.from[i] = int8(i)
	}
	m.source = v
	return m, true
}

func joinBytes(or *ir.Instruction, steps *int) (byteMap, bool) {
	m, ok := traceBytes(or.Operand(0), steps)
	if !ok {
		return m, false
	}
	other, ok := traceBytes(or.Operand(1), steps)
	for i, from := range other.from {
		if from >= 0 {
			ok, m.from[i] = ok && m.from[i] < 0, from
		}
	}
	return m, ok && m.source == other.source
}

// matchBytes finds an or that puts the bytes of one value back in their places, or in the opposite order.
func (w *Walker) matchBytes(or *ir.Instruction) *ir.Value {
	steps, n := 48, byteCount(or.AsValue())
	if n < 2 || or.Operand(1).IsConstant() {
		return nil
	}
	m, ok := joinBytes(or, &steps)
	if !ok || byteCount(m.source) < n {
		return nil
	}
	same, reversed := true, n%2 == 0
	for i, from := range m.from[:n] {
		same, reversed = same && int(from) == i, reversed && int(from) == n-1-i
	}
	if same {
		return w.f.B.Trunc(m.source, or.Type())
	} else if reversed {
		return w.f.Arithmetic(ir.IntrinsicBswap, w.f.B.Trunc(m.source, or.Type()))
	}
	return nil
}
