package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// An integer of illegal width is held in words: one of the next legal width, or several i64.
// The spare bits of the last word hold anything, unless its extension is known. They are cleaned
// only for operations that would see them, so a bit-field's load, mask and store cost nothing more.

// integer rewrites an instruction on integers of illegal width, or one that i1 does not have.
func (l *integers) integer(inst *ir.Instruction) {
	x := inst.Operand(0)
	switch op := inst.Opcode(); op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		l.bitwise(inst)
	case ir.OpAdd, ir.OpSub, ir.OpMul:
		l.arithmetic(inst)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		l.shift(inst)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		l.divide(inst)
	case ir.OpICmp:
		l.Replace(inst, l.compareWords(inst.Predicate(), x, inst.Operand(1)))
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		l.changeWidth(inst)
	case ir.OpPtrToInt:
		l.Replace(inst, l.ZExt(l.B.PtrToInt(x, ir.I64), inst.Type()))
	case ir.OpIntToPtr, ir.OpAlloca:
		inst.SetOperand(0, l.ZExt(x, ir.I64))
	case ir.OpGetElementPtr:
		for i := 1; i < inst.NumOperands(); i++ {
			if index := inst.Operand(i); typeTraits(index.Type()) != 0 {
				inst.SetOperand(i, l.SExt(index, ir.I64))
			}
		}
	case ir.OpSwitch:
		l.switchOnWord(inst)
	case ir.OpLoad:
		l.loadWords(inst)
	case ir.OpStore:
		l.storeWords(inst)
	case ir.OpSelect:
		known := l.knownExtension(inst.Operand(1)) & l.knownExtension(inst.Operand(2))
		l.piecewise(inst)
		l.State(&inst.Value).Extension = known
	default:
		l.piecewise(inst)
	}
}

func extensionFor(signed bool) rewrite.Extension {
	if signed {
		return rewrite.SignExtended
	}
	return rewrite.ZeroExtended
}

// topBits returns how many bits of its last word an integer type uses.
func topBits(t *ir.Type) int { return (t.Bits()-1)%rewrite.WordBits + 1 }

func (l *integers) knownExtension(v *ir.Value) rewrite.Extension {
	v = l.Resolve(v)
	if c := v.AsConstant(); c != nil {
		top := v.Type().Bits() - 1
		if c.Kind() == ir.KindInt && c.Word(top/rewrite.WordBits)>>(top%rewrite.WordBits) != 0 {
			return rewrite.ZeroExtended
		}
		return rewrite.ZeroExtended | rewrite.SignExtended
	}
	if v.Type() == ir.I1 {
		return rewrite.AnyExtended
	}
	return l.State(v).Extension
}

// words returns the words of an i1 or an integer of illegal width, which the caller must not change.
func (l *integers) words(v *ir.Value, want rewrite.Extension) []*ir.Value {
	t := v.Type()
	if t == ir.I1 {
		return l.CopyOf([]*ir.Value{l.Resize(v, ir.I8, want == rewrite.SignExtended)})
	}
	words, used := l.Pieces(v), topBits(t)
	top := words[len(words)-1]
	if want == rewrite.AnyExtended || used == rewrite.WidthOf(top) || l.knownExtension(v)&want != 0 {
		return words
	}
	switch spare := rewrite.WidthOf(top) - used; {
	case want == rewrite.ZeroExtended:
		top = l.And(top, l.LowBits(top.Type(), used))
	case used == 8 || used == 16 || used == 32:
		top = l.SExt(l.SExt(top, ir.IntType(used)), top.Type())
	default:
		top = l.AShr(l.Shl(top, spare), spare)
	}
	words = l.CopyOf(words)
	words[len(words)-1] = top
	return words
}

// defineWords gives inst its result. A legal type takes the first word, resized.
func (l *integers) defineWords(inst *ir.Instruction, known rewrite.Extension, words ...*ir.Value) {
	if t := inst.Type(); l.isLegal(t) {
		l.Replace(inst, l.ZExt(words[0], t))
		return
	}
	l.Define(inst, words...)
	l.State(&inst.Value).Extension = known
}

func (l *integers) bitwise(inst *ir.Instruction) {
	x, y := inst.Operand(0), inst.Operand(1)
	known := l.knownExtension(x) & l.knownExtension(y)
	if inst.Opcode() == ir.OpAnd {
		known |= (l.knownExtension(x) | l.knownExtension(y)) & rewrite.ZeroExtended
	}
	words := l.CopyOf(l.Pieces(x))
	for i, word := range l.Pieces(y) {
		words[i] = l.Binary(inst.Opcode(), words[i], word)
	}
	l.defineWords(inst, known, words...)
}

// keptExtension returns those extensions of its operands that inst's flags promise its result has too.
func keptExtension(inst *ir.Instruction, known rewrite.Extension) rewrite.Extension {
	if !inst.Flags().Has(ir.FlagNUW) {
		known &^= rewrite.ZeroExtended
	}
	if !inst.Flags().Has(ir.FlagNSW) {
		known &^= rewrite.SignExtended
	}
	return known
}

func (l *integers) arithmetic(inst *ir.Instruction) {
	known := keptExtension(inst, l.knownExtension(inst.Operand(0))&l.knownExtension(inst.Operand(1)))
	x, y := l.words(inst.Operand(0), rewrite.AnyExtended), l.words(inst.Operand(1), rewrite.AnyExtended)
	if inst.Opcode() == ir.OpMul {
		l.defineWords(inst, known, l.multiplyWords(x, y)...)
	} else {
		l.defineWords(inst, known, l.addWords(inst.Opcode(), x, y)...)
	}
}

func (l *integers) shift(inst *ir.Instruction) {
	op, known := inst.Opcode(), rewrite.AnyExtended
	if op != ir.OpShl {
		known = extensionFor(op == ir.OpAShr)
	}
	x, amount := l.words(inst.Operand(0), known), l.words(inst.Operand(1), rewrite.ZeroExtended)[0]
	if op == ir.OpShl {
		known = keptExtension(inst, l.knownExtension(inst.Operand(0)))
	}
	if len(x) == 1 {
		l.defineWords(inst, known, l.Binary(op, x[0], amount))
	} else {
		l.defineWords(inst, known, l.shiftWords(op, x, amount)...)
	}
}

func (l *integers) changeWidth(inst *ir.Instruction) {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpSExt
	want, known := rewrite.AnyExtended, rewrite.AnyExtended
	if inst.Opcode() != ir.OpTrunc {
		want = extensionFor(signed)
		known = want | rewrite.SignExtended
	}
	source := []*ir.Value{x}
	if !l.isLegal(x.Type()) {
		source = l.words(x, want)
	}
	if l.isLegal(t) {
		l.Replace(inst, l.Resize(source[0], t, signed))
		return
	}
	words := l.Values(l.NumWords(t))
	n := copy(words, source)
	words[0] = l.Resize(words[0], rewrite.WordType(t), signed)
	if n < len(words) {
		fill := ir.Zero(ir.I64)
		if signed {
			fill = l.SignOf(words[n-1])
		}
		for i := n; i < len(words); i++ {
			words[i] = fill
		}
	}
	l.defineWords(inst, known, words...)
}

// switchOnWord gives a switch a key of legal width.
func (l *integers) switchOnWord(inst *ir.Instruction) {
	x := inst.Condition()
	keys := make([]int64, inst.NumCases())
	fit := true
	for i := range keys {
		var ok bool
		keys[i], ok = inst.CaseValue(i).IntValue()
		fit = fit && ok
	}
	var key *ir.Value
	switch {
	case rewrite.WidthOf(x) < rewrite.WordBits:
		key = l.words(x, rewrite.ZeroExtended)[0]
		for i := range keys {
			keys[i] &= 1<<rewrite.WidthOf(x) - 1
		}
	case fit:
		key = l.ZExt(x, ir.I64)
		key = l.Choose(l.Compare(ir.IntEQ, l.SExt(key, x.Type()), x), key, l.Constant(key, missingKey(keys)))
	default:
		key = l.B.Int(ir.I32, -1)
		for i := range keys {
			keys[i] = int64(i)
			key = l.Choose(l.Compare(ir.IntEQ, x, inst.CaseValue(i)), l.Constant(key, keys[i]), key)
		}
	}
	inst.SetOperand(0, key)
	for i, k := range keys {
		inst.SetOperand(2*i+2, l.Constant(key, k))
	}
}

// missingKey returns a number that is none of the keys.
func missingKey(keys []int64) int64 {
	var missing int64
	for _, k := range slices.Sorted(slices.Values(keys)) {
		if k == missing {
			missing++
		}
	}
	return missing
}

// chunkOf returns the widest legal integer that fits in so many bytes.
func chunkOf(bytes int64) *ir.Type {
	switch {
	case bytes >= 8:
		return ir.I64
	case bytes >= 4:
		return ir.I32
	case bytes >= 2:
		return ir.I16
	}
	return ir.I8
}

func bytesOf(t *ir.Type) int64 { return int64(t.Bits()+7) / 8 }

// loadWords reads exactly the bytes that the integer has.
func (l *integers) loadWords(inst *ir.Instruction) {
	t := inst.Type()
	words := l.Values(l.NumWords(t))
	for offset, size := int64(0), bytesOf(t); offset < size; {
		chunk := chunkOf(size - offset)
		v := l.Shl(l.ZExt(l.LoadAt(inst, chunk, offset), rewrite.WordType(t)), int(offset%8*8))
		if offset%8 != 0 {
			v = l.Or(words[offset/8], v)
		}
		words[offset/8] = v
		offset += bytesOf(chunk)
	}
	known := rewrite.AnyExtended
	if t.Bits()%8 == 0 {
		known = rewrite.ZeroExtended
	}
	l.defineWords(inst, known, words...)
}

func (l *integers) storeWords(inst *ir.Instruction) {
	t, want := inst.Operand(0).Type(), rewrite.AnyExtended
	if t.Bits()%8 != 0 {
		want = rewrite.ZeroExtended
	}
	words := l.words(inst.Operand(0), want)
	for offset, size := int64(0), bytesOf(t); offset < size; {
		chunk := chunkOf(size - offset)
		l.StoreAt(inst, l.ZExt(l.LShr(words[offset/8], int(offset%8*8)), chunk), offset)
		offset += bytesOf(chunk)
	}
	l.Erase(inst)
}
