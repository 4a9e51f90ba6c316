package simplify

import (
	"bytes"
	"math"
	"strings"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// exactIntrinsic returns the intrinsic for a function of the maths library that never sets errno.
func exactIntrinsic(name string) ir.Intrinsic {
	switch strings.TrimSuffix(name, "f") {
	case "fabs":
		return ir.IntrinsicFabs
	case "floor":
		return ir.IntrinsicFloor
	case "ceil":
		return ir.IntrinsicCeil
	case "trunc":
		return ir.IntrinsicTrunc
	case "round":
		return ir.IntrinsicRound
	case "copysign":
		return ir.IntrinsicCopySign
	case "fmin":
		return ir.IntrinsicMinNum
	case "fmax":
		return ir.IntrinsicMaxNum
	}
	return ir.NotIntrinsic
}

// foldMaths folds the functions of floats whose result is the same on every machine.
func foldMaths(call *ir.Instruction) *ir.Value {
	t := call.Type()
	if t != ir.Float && t != ir.Double || call.NumArgs() != 1 {
		return nil
	}
	x, ok := call.Arg(0).FloatValue()
	if !ok || math.IsNaN(x) || x != 0 && math.Abs(x) < 0x1p-126 {
		return nil
	}
	switch call.Intrinsic() {
	case ir.IntrinsicFabs:
		return ir.ConstFloat(t, math.Abs(x))
	case ir.IntrinsicFloor:
		return ir.ConstFloat(t, math.Floor(x))
	case ir.IntrinsicCeil:
		return ir.ConstFloat(t, math.Ceil(x))
	case ir.IntrinsicTrunc:
		return ir.ConstFloat(t, math.Trunc(x))
	case ir.IntrinsicRound:
		return ir.ConstFloat(t, math.Round(x))
	case ir.IntrinsicSqrt:
		if x >= 0 {
			return ir.ConstFloat(t, math.Sqrt(x))
		}
	}
	return nil
}

func (w *Walker) simplifyLibraryCall(call *ir.Instruction, fn analysis.LibraryFunction) *ir.Value {
	f, name := w.f, fn.Name()
	if fn.Frees() && call.Arg(0).Kind() == ir.KindNull {
		return erased
	} else if call.Type().IsFloat() {
		return w.simplifyMaths(call, name)
	}
	switch name {
	case "memchr":
		text, _ := f.ConstantString(call.Arg(0))
		if size, ok := call.Arg(2).UintValue(); ok && size <= uint64(len(text)) {
			return w.testMembership(call, text[:size])
		}
		return nil
	case "abs", "labs", "llabs":
		return f.Arithmetic(ir.IntrinsicAbs, call.Arg(0), ir.ConstBool(true))
	case "isdigit":
		return f.B.ZExt(f.B.ICmp(ir.IntULT, f.B.Add(call.Arg(0), f.B.Int(ir.I32, -'0')), f.B.Int(ir.I32, 10)), ir.I32)
	case "__memcpy_chk", "__memmove_chk", "__memset_chk":
		if w.Decide(ir.IntULE, call.Arg(2), call.Arg(3)) != analysis.Always {
			return nil
		}
		return w.blockOperation(call, name[2:len(name)-len("_chk")])
	case "memcpy", "memmove", "memset":
		return w.blockOperation(call, name)
	case "memcmp", "bcmp":
		return w.compareBytes(call)
	}
	return w.simplifyStringCall(call, name)
}

func (w *Walker) simplifyMaths(call *ir.Instruction, name string) *ir.Value {
	f, x := w.f, call.Arg(0)
	id := exactIntrinsic(name)
	switch strings.TrimSuffix(name, "f") {
	case "sqrt":
		// Only a negative number sets errno.
		if n, ok := x.FloatValue(); ok && n >= 0 || !f.Call(call).Memory.MayWrite() || isNeverNegative(x, 4) {
			id = ir.IntrinsicSqrt
		}
	case "logl":
		return foldLogarithm(x)
	case "pow":
		switch exponent, ok := call.Arg(1).FloatValue(); {
		case ok && exponent == 1:
			return x
		case ok && exponent == 2:
			return f.B.BinaryFlags(ir.OpFMul, call.Flags(), x, x)
		}
	}
	if id == ir.NotIntrinsic && w.LibraryMaths {
		id = harmlessIntrinsic(call, name)
	}
	if id == ir.NotIntrinsic {
		return nil
	}
	args := []*ir.Value{x, call.Arg(call.NumArgs() - 1)}
	result := f.Arithmetic(id, args[:call.NumArgs()]...)
	if inst := result.AsInstruction(); inst != nil {
		inst.SetFlags(call.Flags())
	}
	return result
}

// harmlessIntrinsic returns the intrinsic for a function of the maths library whose arguments are constants far from any
// error. The call then leaves errno alone, and can be moved out of a loop. The library still works out the result, as
// its last bit may differ from Go's.
func harmlessIntrinsic(call *ir.Instruction, name string) ir.Intrinsic {
	x, ok := call.Arg(0).FloatValue()
	y, alsoOK := call.Arg(call.NumArgs() - 1).FloatValue()
	if !ok || !alsoOK {
		return ir.NotIntrinsic
	}
	id, result := ir.NotIntrinsic, 0.0
	switch strings.TrimSuffix(name, "f") {
	case "sin":
		id, result = ir.IntrinsicSin, math.Sin(x)
	case "cos":
		id, result = ir.IntrinsicCos, math.Cos(x)
	case "acos":
		id, result = ir.IntrinsicAcos, math.Acos(x)
	case "atan":
		id, result = ir.IntrinsicAtan, math.Atan(x)
	case "exp":
		id, result = ir.IntrinsicExp, math.Exp(x)
	case "log":
		id, result = ir.IntrinsicLog, math.Log(x)
	case "log10":
		id, result = ir.IntrinsicLog10, math.Log10(x)
	case "pow":
		id, result = ir.IntrinsicPow, math.Pow(x, y)
	}
	if size := math.Abs(result); size > 0x1p-100 && size < 0x1p100 {
		return id
	}
	return ir.NotIntrinsic
}

// isNeverNegative reports whether a float is a NaN, a zero or above zero.
func isNeverNegative(v *ir.Value, depth int) bool {
	inst := v.AsInstruction()
	if n, ok := v.FloatValue(); ok || inst == nil || depth == 0 {
		return ok && n >= 0
	}
	product := func() bool {
		return inst.Operand(0) == inst.Operand(1) || isNeverNegative(inst.Operand(0), depth-1) && isNeverNegative(inst.Operand(1), depth-1)
	}
	switch op, id := inst.Opcode(), inst.Intrinsic(); {
	case op == ir.OpUIToFP || id == ir.IntrinsicFabs || id == ir.IntrinsicSqrt:
		return true
	case op == ir.OpFPExt || op == ir.OpFPTrunc:
		return isNeverNegative(inst.Operand(0), depth)
	case op == ir.OpFMul:
		return product()
	case op == ir.OpFAdd:
		return isNeverNegative(inst.Operand(0), depth-1) && isNeverNegative(inst.Operand(1), depth-1)
	case id == ir.IntrinsicFMulAdd || id == ir.IntrinsicFMA:
		return product() && isNeverNegative(inst.Operand(2), depth-1)
	}
	return false
}

func (w *Walker) blockOperation(call *ir.Instruction, name string) *ir.Value {
	switch f := w.f; name {
	case "memset":
		f.Fill(call.Arg(0), 1, f.B.Trunc(call.Arg(1), ir.I8), call.Arg(2))
	case "memcpy":
		f.Copy(ir.IntrinsicMemcpy, call.Arg(0), 1, call.Arg(1), 1, call.Arg(2))
	default:
		f.Copy(ir.IntrinsicMemmove, call.Arg(0), 1, call.Arg(1), 1, call.Arg(2))
	}
	return call.Arg(0)
}

// isOnlyTestedForZero reports whether nothing depends on more than whether v is zero.
func isOnlyTestedForZero(v *ir.Value) bool {
	for use := range v.Uses() {
		test := use.User().AsInstruction()
		if test.Opcode() != ir.OpICmp || !test.Predicate().IsEquality() || !test.Operand(1-use.Index()).IsZero() {
			return false
		}
	}
	return true
}

// compareBytes expands a short memcmp into loads. All of both ranges may be read, whatever they hold.
func (w *Walker) compareBytes(call *ir.Instruction) *ir.Value {
	f, x, y := w.f, call.Arg(0), call.Arg(1)
	size, ok := call.Arg(2).UintValue()
	if x == y || ok && size == 0 {
		return ir.Zero(ir.I32)
	} else if !ok {
		return nil
	}
	first, _ := f.ConstantString(x)
	if second, _ := f.ConstantString(y); uint64(min(len(first), len(second))) >= size {
		return f.B.Int(ir.I32, int64(bytes.Compare(first[:size], second[:size])))
	}
	load := func(pointer *ir.Value, offset uint64, t *ir.Type) *ir.Value {
		return f.B.AlignedLoad(t, f.Offset(pointer, int64(offset)), 1)
	}
	const longest = 32
	if size == 1 {
		return f.B.Sub(f.B.ZExt(load(x, 0, ir.I8), ir.I32), f.B.ZExt(load(y, 0, ir.I8), ir.I32))
	} else if size > longest || f.ForSize && size > 8 || !isOnlyTestedForZero(call.AsValue()) {
		return nil
	}
	step := uint64(8)
	for step > size {
		step /= 2
	}
	t := ir.IntType(int(8 * step))
	difference := ir.Zero(t)
	for offset := uint64(0); offset < size; offset += step {
		at := min(offset, size-step) // the last load may overlap the one before
		difference = f.B.Or(difference, f.B.Xor(load(x, at, t), load(y, at, t)))
	}
	return f.B.ZExt(f.B.ICmp(ir.IntNE, difference, ir.Zero(t)), ir.I32)
}

func (w *Walker) simplifyStringCall(call *ir.Instruction, name string) *ir.Value {
	f := w.f
	if !strings.HasPrefix(name, "str") && name != "__strcpy_chk" && name != "stpcpy" {
		return nil
	}
	first, firstKnown := f.CString(call.Arg(0))
	firstByte := func(pointer *ir.Value) *ir.Value { return f.B.ZExt(f.B.AlignedLoad(ir.I8, pointer, 1), call.Type()) }
	switch name {
	case "strlen":
		if firstKnown {
			return f.B.Int(ir.I64, int64(len(first)))
		} else if call.HasUses() && isOnlyTestedForZero(call.AsValue()) {
			return firstByte(call.Arg(0))
		}
	case "strcmp", "strncmp":
		limit := uint64(math.MaxUint64)
		if name == "strncmp" {
			var ok bool
			if limit, ok = call.Arg(2).UintValue(); !ok {
				return nil
			}
		}
		second, secondKnown := f.CString(call.Arg(1))
		switch {
		case limit == 0 || call.Arg(0) == call.Arg(1):
			return ir.Zero(ir.I32)
		case firstKnown && secondKnown:
			return f.B.Int(ir.I32, int64(bytes.Compare(first[:min(uint64(len(first)), limit)], second[:min(uint64(len(second)), limit)])))
		case limit == 1 || secondKnown && len(second) == 0:
			return f.B.Sub(firstByte(call.Arg(0)), firstByte(call.Arg(1)))
		case secondKnown:
			return w.compareWithShort(call.Arg(0), second[:min(uint64(len(second)+1), limit)])
		}
	case "strcpy", "stpcpy", "__strcpy_chk":
		text, known := f.CString(call.Arg(1))
		if size := f.B.Int(ir.I64, int64(len(text)+1)); known && (name != "__strcpy_chk" || w.Decide(ir.IntULE, size, call.Arg(2)) == analysis.Always) {
			if f.Copy(ir.IntrinsicMemcpy, call.Arg(0), 1, call.Arg(1), 1, size); name == "stpcpy" {
				return f.Offset(call.Arg(0), int64(len(text)))
			}
			return call.Arg(0)
		}
	case "strchr":
		if wanted, ok := call.Arg(1).IntValue(); ok && firstKnown {
			if at := bytes.IndexByte(first[:len(first)+1], byte(wanted)); at >= 0 {
				return f.Offset(call.Arg(0), int64(at))
			}
			return ir.Zero(call.Type())
		} else if firstKnown {
			return w.testMembership(call, first[:len(first)+1])
		}
	}
	return nil
}

// compareWithShort expands a comparison of a string with a few constant bytes, of which only the last may be zero. It moves on
// only past a byte that matches, so it reads just what the library must. It makes no branch.
func (w *Walker) compareWithShort(pointer *ir.Value, text []byte) (difference *ir.Value) {
	const longest = 3
	b := &w.f.B
	if len(text) > longest || w.f.ForSize {
		return nil
	}
	for i, c := range text {
		var matched *ir.Value
		if i > 0 {
			matched = b.ICmp(ir.IntEQ, difference, ir.Zero(ir.I32))
			pointer = b.GEPFlags(ir.I8, ir.FlagInBounds, pointer, b.ZExt(matched, w.f.IndexType(pointer.Type())))
		}
		own := b.Sub(b.ZExt(b.AlignedLoad(ir.I8, pointer, 1), ir.I32), b.Int(ir.I32, int64(c)))
		if i > 0 {
			own = b.Select(matched, own, difference)
		}
		difference = own
	}
	return difference
}

// testMembership replaces a search of a few constant bytes by comparisons, if its result is only compared with null. It reads
// no memory, and is poison only if the byte sought is.
func (w *Walker) testMembership(call *ir.Instruction, set []byte) *ir.Value {
	const largest = 8
	b := &w.f.B
	if len(set) > largest || !isOnlyTestedForZero(call.AsValue()) || !analysis.NullIsInvalid(call.Type(), w.f.Body) {
		return nil
	}
	sought, found := b.Trunc(call.Arg(1), ir.I8), ir.ConstBool(false)
	for _, c := range set {
		found = b.Or(b.ICmp(ir.IntEQ, sought, b.Int(ir.I8, int64(int8(c)))), found)
	}
	return b.Select(found, call.Arg(0), ir.Zero(call.Type()))
}
