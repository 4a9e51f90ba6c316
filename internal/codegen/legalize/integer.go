package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// An integer of illegal width is held in words: one of the next legal width, or several i64.
// The spare bits of the last word hold anything, unless its extension is known. They are cleaned
// only for operations that would see them, so a bit-field's load, mask and store cost nothing more.

// scalar rewrites an instruction that has no vector or aggregate in it.
func (l *Legalizer) scalar(inst *ir.Instruction, traits trait) bool {
	switch op := inst.Opcode(); op {
	case ir.OpFPToSI, ir.OpFPToUI:
		return l.floatToInt(inst)
	case ir.OpSIToFP, ir.OpUIToFP:
		return l.intToFloat(inst)
	case ir.OpFNeg, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFCmp, ir.OpFPExt, ir.OpFPTrunc:
		return traits&concerns[op] != 0 && l.float(inst)
	case ir.OpBitCast:
		return l.bitCast(inst)
	case ir.OpAddrSpaceCast:
		if l.target.SelectsOperation(inst) {
			return false
		}
		l.replace(inst, l.b.IntToPtr(l.b.PtrToInt(inst.Operand(0), ir.I64), inst.Type()))
		return true
	case ir.OpPtrToAddr:
		inst.SetOpcode(ir.OpPtrToInt)
		return true
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		if l.divideByConstant(inst) {
			return true
		}
		traits &^= traitAlways
		if traits&traitBool != 0 {
			traits |= traitOddInt
		}
	}
	if traits&(traitOddInt|concerns[inst.Opcode()]) == 0 {
		return false
	}
	l.integer(inst)
	return true
}

// integer rewrites an instruction on integers of illegal width, or one that i1 does not have.
func (l *Legalizer) integer(inst *ir.Instruction) {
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
		l.replace(inst, l.compareWords(inst.Predicate(), x, inst.Operand(1)))
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt:
		l.changeWidth(inst)
	case ir.OpPtrToInt:
		l.replace(inst, l.zext(l.b.PtrToInt(x, ir.I64), inst.Type()))
	case ir.OpIntToPtr, ir.OpAlloca:
		inst.SetOperand(0, l.zext(x, ir.I64))
	case ir.OpGetElementPtr:
		for i := 1; i < inst.NumOperands(); i++ {
			if index := inst.Operand(i); typeTraits(index.Type()) != 0 {
				inst.SetOperand(i, l.sext(index, ir.I64))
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
		l.state(&inst.Value).extension = known
	default:
		l.piecewise(inst)
	}
}

func extensionFor(signed bool) extension {
	if signed {
		return signExtended
	}
	return zeroExtended
}

// topBits returns how many bits of its last word an integer type uses.
func topBits(t *ir.Type) int { return (t.Bits()-1)%wordBits + 1 }

func (l *Legalizer) knownExtension(v *ir.Value) extension {
	v = l.resolve(v)
	if c := v.AsConstant(); c != nil {
		top := v.Type().Bits() - 1
		if c.Kind() == ir.KindInt && c.Word(top/wordBits)>>(top%wordBits) != 0 {
			return zeroExtended
		}
		return zeroExtended | signExtended
	}
	if v.Type() == ir.I1 {
		return anyExtended
	}
	return l.state(v).extension
}

// words returns the words of an i1 or an integer of illegal width, which the caller must not change.
func (l *Legalizer) words(v *ir.Value, want extension) []*ir.Value {
	t := v.Type()
	if t == ir.I1 {
		return l.copyOf([]*ir.Value{l.resize(v, ir.I8, want == signExtended)})
	}
	words, used := l.pieces(v), topBits(t)
	top := words[len(words)-1]
	if want == anyExtended || used == widthOf(top) || l.knownExtension(v)&want != 0 {
		return words
	}
	switch spare := widthOf(top) - used; {
	case want == zeroExtended:
		top = l.and(top, l.lowBits(top.Type(), used))
	case used == 8 || used == 16 || used == 32:
		top = l.sext(l.sext(top, ir.IntType(used)), top.Type())
	default:
		top = l.ashr(l.shl(top, spare), spare)
	}
	words = l.copyOf(words)
	words[len(words)-1] = top
	return words
}

// defineWords gives inst its result. A legal type takes the first word, resized.
func (l *Legalizer) defineWords(inst *ir.Instruction, known extension, words ...*ir.Value) {
	if t := inst.Type(); l.isLegal(t) {
		l.replace(inst, l.zext(words[0], t))
		return
	}
	l.define(inst, words...)
	l.state(&inst.Value).extension = known
}

func (l *Legalizer) bitwise(inst *ir.Instruction) {
	x, y := inst.Operand(0), inst.Operand(1)
	known := l.knownExtension(x) & l.knownExtension(y)
	if inst.Opcode() == ir.OpAnd {
		known |= (l.knownExtension(x) | l.knownExtension(y)) & zeroExtended
	}
	words := l.copyOf(l.pieces(x))
	for i, word := range l.pieces(y) {
		words[i] = l.binary(inst.Opcode(), words[i], word)
	}
	l.defineWords(inst, known, words...)
}

// keptExtension returns those extensions of its operands that inst's flags promise its result has too.
func keptExtension(inst *ir.Instruction, known extension) extension {
	if !inst.Flags().Has(ir.FlagNUW) {
		known &^= zeroExtended
	}
	if !inst.Flags().Has(ir.FlagNSW) {
		known &^= signExtended
	}
	return known
}

func (l *Legalizer) arithmetic(inst *ir.Instruction) {
	known := keptExtension(inst, l.knownExtension(inst.Operand(0))&l.knownExtension(inst.Operand(1)))
	x, y := l.words(inst.Operand(0), anyExtended), l.words(inst.Operand(1), anyExtended)
	if inst.Opcode() == ir.OpMul {
		l.defineWords(inst, known, l.multiplyWords(x, y)...)
	} else {
		l.defineWords(inst, known, l.addWords(inst.Opcode(), x, y)...)
	}
}

func (l *Legalizer) shift(inst *ir.Instruction) {
	op, known := inst.Opcode(), anyExtended
	if op != ir.OpShl {
		known = extensionFor(op == ir.OpAShr)
	}
	x, amount := l.words(inst.Operand(0), known), l.words(inst.Operand(1), zeroExtended)[0]
	if op == ir.OpShl {
		known = keptExtension(inst, l.knownExtension(inst.Operand(0)))
	}
	if len(x) == 1 {
		l.defineWords(inst, known, l.binary(op, x[0], amount))
	} else {
		l.defineWords(inst, known, l.shiftWords(op, x, amount)...)
	}
}

func (l *Legalizer) changeWidth(inst *ir.Instruction) {
	x, t, signed := inst.Operand(0), inst.Type(), inst.Opcode() == ir.OpSExt
	want, known := anyExtended, anyExtended
	if inst.Opcode() != ir.OpTrunc {
		want = extensionFor(signed)
		known = want | signExtended
	}
	source := []*ir.Value{x}
	if !l.isLegal(x.Type()) {
		source = l.words(x, want)
	}
	if l.isLegal(t) {
		l.replace(inst, l.resize(source[0], t, signed))
		return
	}
	words := l.values(l.numWords(t))
	n := copy(words, source)
	words[0] = l.resize(words[0], wordType(t), signed)
	if n < len(words) {
		fill := ir.Zero(ir.I64)
		if signed {
			fill = l.signOf(words[n-1])
		}
		for i := n; i < len(words); i++ {
			words[i] = fill
		}
	}
	l.defineWords(inst, known, words...)
}

// switchOnWord gives a switch a key of legal width.
func (l *Legalizer) switchOnWord(inst *ir.Instruction) {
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
	case widthOf(x) < wordBits:
		key = l.words(x, zeroExtended)[0]
		for i := range keys {
			keys[i] &= 1<<widthOf(x) - 1
		}
	case fit:
		key = l.zext(x, ir.I64)
		key = l.choose(l.compare(ir.IntEQ, l.sext(key, x.Type()), x), key, l.constant(key, missingKey(keys)))
	default:
		key = l.b.Int(ir.I32, -1)
		for i := range keys {
			keys[i] = int64(i)
			key = l.choose(l.compare(ir.IntEQ, x, inst.CaseValue(i)), l.constant(key, keys[i]), key)
		}
	}
	inst.SetOperand(0, key)
	for i, k := range keys {
		inst.SetOperand(2*i+2, l.constant(key, k))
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
func (l *Legalizer) loadWords(inst *ir.Instruction) {
	t := inst.Type()
	words := l.values(l.numWords(t))
	for offset, size := int64(0), bytesOf(t); offset < size; {
		chunk := chunkOf(size - offset)
		v := l.shl(l.zext(l.loadAt(inst, chunk, offset), wordType(t)), int(offset%8*8))
		if offset%8 != 0 {
			v = l.or(words[offset/8], v)
		}
		words[offset/8] = v
		offset += bytesOf(chunk)
	}
	known := anyExtended
	if t.Bits()%8 == 0 {
		known = zeroExtended
	}
	l.defineWords(inst, known, words...)
}

func (l *Legalizer) storeWords(inst *ir.Instruction) {
	t, want := inst.Operand(0).Type(), anyExtended
	if t.Bits()%8 != 0 {
		want = zeroExtended
	}
	words := l.words(inst.Operand(0), want)
	for offset, size := int64(0), bytesOf(t); offset < size; {
		chunk := chunkOf(size - offset)
		l.storeAt(inst, l.zext(l.lshr(words[offset/8], int(offset%8*8)), chunk), offset)
		offset += bytesOf(chunk)
	}
	l.erase(inst)
}
