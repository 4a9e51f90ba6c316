package legalize

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Internal names an intrinsic that exists only between the legaliser and a selector.
type Internal uint8

// The internal intrinsics. Those that give a struct are read through [ReadPart].
const (
	NotInternal     Internal = iota
	ReadPart                 // (value of illegal type, i32 index): that one of its [Legalizer.Parts]
	JoinParts                // (parts...): the illegal argument or result that the next call, ret or resume takes
	ResultAddress            // (): the hidden pointer of a function for which [Legalizer.ReturnsInMemory]
	AddPair                  // (alo, ahi, blo, bhi): {lo, hi}, on i64 halves
	SubPair                  // (alo, ahi, blo, bhi): {lo, hi}
	UMulWide                 // (a, b): {lo, hi} of the unsigned product of two i64
	SMulWide                 // (a, b): {lo, hi} of the signed product
	CmpXchgPair              // (ptr, expected lo, hi, new lo, hi): {old lo, old hi, i1 success}, seq_cst
	AtomicLoadPair           // (ptr): {lo, hi}, seq_cst
	AtomicStorePair          // (ptr, lo, hi, i1 seq_cst): otherwise a release

	// These work on vector registers, where [Vectors.Selects] allows. A mask's lanes are all ones or zero.

	CompareEqual   // (x, y): a mask of the lanes where x == y
	CompareGreater // (x, y): ... where x > y, signed
	CompareFloat   // (x, y, i8 predicate): ... where the floats meet an [ir.Predicate]
	Blend          // (mask, x, y): x where the mask is all ones, and y where it is zero
	SignBits       // (x): an i32 with the top bit of each lane
	FloatAnd       // (x, y): logic on the bits of floats
	FloatAndNot    // (x, y): ^x & y
	FloatOr        // (x, y)
	FloatXor       // (x, y)
	Lesser         // (x, y): x < y ? x : y, on floats
	Greater        // (x, y): x > y ? x : y
	ShlAll         // (x, i32 count): every lane by the same count
	LShrAll        // (x, i32 count)
	AShrAll        // (x, i32 count)
	UMulHigh       // (x, y): the high half of each unsigned product
	SMulHigh       // (x, y): ... of each signed product
	UMulHalves     // (x, y): the whole unsigned products of the even lanes
	SMulHalves     // (x, y): ... the signed products
	DotPairs       // (x, y): the sum of the whole signed products of each two lanes
	SumDifferences // (x, y): the sum of |x - y| over each eight unsigned bytes
	Average        // (x, y): (x + y + 1) / 2, unsigned, with no overflow
	PackSigned     // (x, y): in each [Vectors.MinBits], x's lanes and then y's at half their width, saturated
	PackUnsigned   // (x, y): ... saturated from signed to unsigned
	LookUpBytes    // (table, indices): in each 16 bytes, the bytes of the table at indices below 16
	MaskedLoad     // (ptr, mask): zero in the lanes that are off, which are not read
	MaskedStore    // (x, ptr, mask)
	Gather         // (i64 addresses, mask, x): a load for each address whose lane is on, and else x
)

const internalPrefix = "llvm.lathe."

var internalNames = [...]string{
	ReadPart:        internalPrefix + "part",
	JoinParts:       internalPrefix + "join",
	ResultAddress:   internalPrefix + "result.address",
	AddPair:         internalPrefix + "add.pair",
	SubPair:         internalPrefix + "sub.pair",
	UMulWide:        internalPrefix + "umul.wide",
	SMulWide:        internalPrefix + "smul.wide",
	CmpXchgPair:     internalPrefix + "cmpxchg.pair",
	AtomicLoadPair:  internalPrefix + "atomic.load.pair",
	AtomicStorePair: internalPrefix + "atomic.store.pair",

	CompareEqual:   internalPrefix + "cmpeq",
	CompareGreater: internalPrefix + "cmpgt",
	CompareFloat:   internalPrefix + "fcmp",
	Blend:          internalPrefix + "blend",
	SignBits:       internalPrefix + "signbits",
	FloatAnd:       internalPrefix + "and",
	FloatAndNot:    internalPrefix + "andnot",
	FloatOr:        internalPrefix + "or",
	FloatXor:       internalPrefix + "xor",
	Lesser:         internalPrefix + "lesser",
	Greater:        internalPrefix + "greater",
	ShlAll:         internalPrefix + "shl",
	LShrAll:        internalPrefix + "lshr",
	AShrAll:        internalPrefix + "ashr",
	UMulHigh:       internalPrefix + "umul.high",
	SMulHigh:       internalPrefix + "smul.high",
	UMulHalves:     internalPrefix + "umul.halves",
	SMulHalves:     internalPrefix + "smul.halves",
	DotPairs:       internalPrefix + "dot.pairs",
	SumDifferences: internalPrefix + "sum.differences",
	Average:        internalPrefix + "average",
	PackSigned:     internalPrefix + "spack",
	PackUnsigned:   internalPrefix + "upack",
	LookUpBytes:    internalPrefix + "look.up",
	MaskedLoad:     internalPrefix + "masked.load",
	MaskedStore:    internalPrefix + "masked.store",
	Gather:         internalPrefix + "gather",
}

// access returns what the intrinsic may do to memory. Its declaration states that, so that
// [ir.Instruction.MemoryEffects] answers for it as for any other call.
func (id Internal) access() ir.Access {
	switch id {
	case MaskedLoad, Gather:
		return ir.AccessRead
	case MaskedStore:
		return ir.AccessWrite
	case CmpXchgPair, AtomicLoadPair, AtomicStorePair:
		return ir.AccessReadWrite // they order other accesses
	}
	return 0
}

// InternalOf returns the internal intrinsic that callee is. It takes nil too.
func InternalOf(callee *ir.Function) Internal {
	// A function of the module is the user's own, whatever its name.
	if callee == nil || callee.Module() != nil || !strings.HasPrefix(callee.Name(), internalPrefix) {
		return NotInternal
	}
	for id := ReadPart; int(id) < len(internalNames); id++ {
		if callee.Name() == internalNames[id] {
			return id
		}
	}
	return NotInternal
}

// InternalCall returns the internal intrinsic that v is a call to.
func InternalCall(v *ir.Value) Internal {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpCall {
		return InternalOf(inst.Callee().AsFunction())
	}
	return NotInternal
}

// Forwarded returns the value whose parts v joins, all and in order, or else v itself.
// It shows whether a ret passes on the result of a call.
func Forwarded(v *ir.Value) *ir.Value {
	if InternalCall(v) != JoinParts {
		return v
	}
	join, whole := v.AsInstruction(), v
	for i := range join.NumArgs() {
		if InternalCall(join.Arg(i)) != ReadPart {
			return v
		}
		part := join.Arg(i).AsInstruction()
		index, _ := part.Arg(1).IntValue()
		if int(index) != i || part.Arg(0).Type() != v.Type() || i > 0 && part.Arg(0) != whole {
			return v
		}
		whole = part.Arg(0)
	}
	return whole
}

// A declaration identifies a function that the legaliser made. One of id and name is set.
type declaration struct {
	id        ir.Intrinsic
	name      string
	signature *ir.Type
}

func (l *Legalizer) declare(d declaration) *ir.Function {
	f := l.declared[d]
	if f == nil {
		name := d.name
		if params := d.signature.Params(); name == "" && len(params) > 0 {
			name = d.id.Name(params[0])
		} else if name == "" {
			name = d.id.Name()
		}
		f = ir.NewFunction(name, d.signature)
		f.Attributes = ir.NewAttributeList(ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrNoUnwind}), nil)
		if id := InternalOf(f); id != NotInternal {
			f.Attributes = AttributesFor(id.access().Everywhere())
		}
		l.declared[d] = f
	}
	return f
}

func (l *Legalizer) signature(result *ir.Type, args []*ir.Value) *ir.Type {
	l.params = l.params[:0]
	for _, arg := range args {
		l.params = append(l.params, arg.Type())
	}
	return ir.FunctionType(result, l.params...)
}

// calleeFor is declare for an intrinsic of either kind. It first tries the latest ones, which saves
// interning the signature and hashing the name.
func (l *Legalizer) calleeFor(op operation, result *ir.Type, args []*ir.Value) *ir.Function {
	recent := &l.recent[int(op)%len(l.recent)]
	for _, r := range recent {
		if r.op == op && r.callee.FunctionType().Result() == result &&
			slices.EqualFunc(r.callee.FunctionType().Params(), args, func(t *ir.Type, v *ir.Value) bool { return t == v.Type() }) {
			return r.callee
		}
	}
	d := declaration{signature: l.signature(result, args)}
	if op >= firstInternal {
		d.name = op.String()
	} else {
		d.id = ir.Intrinsic(op - firstIntrinsic)
	}
	copy(recent[1:], recent[:])
	recent[0] = recentCallee{op, l.declare(d)}
	return recent[0].callee
}

type recentCallee struct {
	op     operation
	callee *ir.Function
}

// callNamed calls a library function.
func (l *Legalizer) callNamed(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return l.b.Call(l.declare(declaration{name: name, signature: l.signature(result, args)}), args...)
}

// intrinsic calls an intrinsic, which is then legalised like any other.
func (l *Legalizer) intrinsic(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) *ir.Value {
	return l.b.Call(l.calleeFor(byIntrinsic(id), result, args), args...)
}

// internal calls an internal intrinsic, and leaves the call as it is.
func (l *Legalizer) internal(id Internal, result *ir.Type, args ...*ir.Value) *ir.Value {
	return l.settle(l.b.Call(l.calleeFor(byInternal(id), result, args), args...))
}

func (l *Legalizer) readPart(whole *ir.Value, i int, t *ir.Type) *ir.Value {
	return l.internal(ReadPart, t, whole, l.b.Int(ir.I32, int64(i)))
}

// pair calls an internal intrinsic that gives two words.
func (l *Legalizer) pair(id Internal, args ...*ir.Value) (low, high *ir.Value) {
	whole := l.internal(id, ir.StructType(ir.I64, ir.I64), args...)
	return l.readPart(whole, 0, ir.I64), l.readPart(whole, 1, ir.I64)
}

// selects reports whether the target takes calls to the intrinsic as they are.
func (l *Legalizer) selects(callee *ir.Function) bool {
	answer, known := l.cache.selected[callee]
	if !known {
		answer = !strings.HasPrefix(callee.Name(), internalPrefix) && l.legalSignature(callee.FunctionType()) &&
			l.target.SelectsIntrinsic(callee)
		l.cache.selected[callee] = answer
	}
	return answer
}

// wouldSelect is selects for the call that [Legalizer.intrinsic] would make.
func (l *Legalizer) wouldSelect(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) bool {
	return l.selects(l.calleeFor(byIntrinsic(id), result, args))
}

// legalSignature reports whether the parameters are legal, and the result or each of its fields.
func (l *Legalizer) legalSignature(signature *ir.Type) bool {
	if result := signature.Result(); result.IsStruct() {
		return l.allLegal(signature.Params()) && l.allLegal(result.Fields())
	}
	return l.allLegal(signature.Params()) && l.isLegal(signature.Result())
}

// AttributesFor returns those of an intrinsic that has these effects, always returns and never throws.
func AttributesFor(effects ir.MemoryEffects) *ir.AttributeList {
	return ir.NewAttributeList(ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrNoUnwind}, ir.Attribute{Kind: ir.AttrWillReturn},
		ir.Attribute{Kind: ir.AttrMemory, Int: uint64(effects)}), nil)
}
