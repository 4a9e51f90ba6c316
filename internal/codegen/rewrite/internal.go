package rewrite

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
	ReadPart                 // (value of illegal type, i32 index): that one of its parts
	JoinParts                // (parts...): the illegal argument or result that the next call, ret or resume takes
	ResultAddress            // (): the hidden pointer of a function that returns in memory
	AddPair                  // (alo, ahi, blo, bhi): {lo, hi}, on i64 halves
	SubPair                  // (alo, ahi, blo, bhi): {lo, hi}
	UMulWide                 // (a, b): {lo, hi} of the unsigned product of two i64
	SMulWide                 // (a, b): {lo, hi} of the signed product
	CmpXchgPair              // (ptr, expected lo, hi, new lo, hi): {old lo, old hi, i1 success}, seq_cst
	AtomicLoadPair           // (ptr): {lo, hi}, seq_cst
	AtomicStorePair          // (ptr, lo, hi, i1 seq_cst): otherwise a release

	// These work on vector registers. A mask's lanes are all ones or zero. Every target with vectors has the first two.

	CompareEqual   // (x, y): a mask of the lanes where x == y
	CompareGreater // (x, y): ... where x > y, signed

	// A target may have any of these, on any types. The legaliser asks before it uses one.

	CompareAbove   // (x, y): a mask of the lanes where x > y, unsigned
	CompareFloat   // (x, y, i8 predicate): ... where the floats meet an [ir.Predicate]
	Blend          // (mask, x, y): x where the mask is all ones, and y where it is zero
	SignBits       // (x): an i32 with the top bit of each lane
	RotateLeft     // (x, counts): each lane by its own count
	RotateRight    // (x, counts)
	UMulHalves     // (x, y): the whole unsigned products of the even lanes
	SMulHalves     // (x, y): ... the signed products
	DotPairs       // (x, y): the sum of the whole signed products of each two lanes
	DotBytes       // (x, y): the sum of the products of each two unsigned bytes of x and signed ones of y, saturated to 16 bits
	SumSProducts   // (x, y): 32-bit lanes whose total is that of the products of the signed bytes
	SumUProducts   // (x, y): ... of the unsigned bytes
	SumDifferences // (x, y): the sum of |x - y| over each eight unsigned bytes
	AddHalves      // (x, y): in each segment, the sums of the two halves of x's lanes and then of y's, at half their width
	Average        // (x, y): (x + y + 1) / 2, unsigned, with no overflow
	LookUpBytes    // (table, indices): in each 16 bytes, the bytes of the table at indices below 16
	Gather         // (i64 addresses, mask, x): a load for each address whose lane is on, and else x

	// The rest are optional too, but a target has all of a group or none of it.

	FloatAnd    // (x, y): logic on the bits of floats
	FloatAndNot // (x, y): ^x & y
	FloatOr     // (x, y)
	FloatXor    // (x, y)

	Lesser  // (x, y): x < y ? x : y, on floats
	Greater // (x, y): x > y ? x : y

	ShlAll  // (x, i32 count): every lane by the same count
	LShrAll // (x, i32 count)
	AShrAll // (x, i32 count)

	UMulHigh // (x, y): the high half of each unsigned product
	SMulHigh // (x, y): ... of each signed product

	PackSigned   // (x, y): in each segment, x's lanes and then y's at half their width, saturated
	PackUnsigned // (x, y): ... saturated from signed to unsigned

	MaskedLoad  // (ptr, mask): zero in the lanes that are off, which are not read
	MaskedStore // (x, ptr, mask)

	// These take a mask register, and the addresses base + indices * scale. The mask says how many lanes there are.

	GatherIndexed  // (ptr base, indices, i32 scale, mask, x)
	ScatterIndexed // (ptr base, indices, i32 scale, mask, x)
)

const InternalPrefix = "llvm.lathe."

var internalNames = [...]string{
	ReadPart:        InternalPrefix + "part",
	JoinParts:       InternalPrefix + "join",
	ResultAddress:   InternalPrefix + "result.address",
	AddPair:         InternalPrefix + "add.pair",
	SubPair:         InternalPrefix + "sub.pair",
	UMulWide:        InternalPrefix + "umul.wide",
	SMulWide:        InternalPrefix + "smul.wide",
	CmpXchgPair:     InternalPrefix + "cmpxchg.pair",
	AtomicLoadPair:  InternalPrefix + "atomic.load.pair",
	AtomicStorePair: InternalPrefix + "atomic.store.pair",

	CompareEqual:   InternalPrefix + "cmpeq",
	CompareGreater: InternalPrefix + "cmpgt",
	CompareFloat:   InternalPrefix + "fcmp",
	Blend:          InternalPrefix + "blend",
	SignBits:       InternalPrefix + "signbits",
	FloatAnd:       InternalPrefix + "and",
	FloatAndNot:    InternalPrefix + "andnot",
	FloatOr:        InternalPrefix + "or",
	FloatXor:       InternalPrefix + "xor",
	Lesser:         InternalPrefix + "lesser",
	Greater:        InternalPrefix + "greater",
	ShlAll:         InternalPrefix + "shl",
	LShrAll:        InternalPrefix + "lshr",
	AShrAll:        InternalPrefix + "ashr",
	UMulHigh:       InternalPrefix + "umul.high",
	SMulHigh:       InternalPrefix + "smul.high",
	UMulHalves:     InternalPrefix + "umul.halves",
	SMulHalves:     InternalPrefix + "smul.halves",
	DotBytes:       InternalPrefix + "dot.bytes",
	DotPairs:       InternalPrefix + "dot.pairs",
	SumSProducts:   InternalPrefix + "sum.sproducts",
	SumUProducts:   InternalPrefix + "sum.uproducts",
	SumDifferences: InternalPrefix + "sum.differences",
	AddHalves:      InternalPrefix + "add.halves",
	Average:        InternalPrefix + "average",
	PackSigned:     InternalPrefix + "spack",
	PackUnsigned:   InternalPrefix + "upack",
	LookUpBytes:    InternalPrefix + "look.up",
	MaskedLoad:     InternalPrefix + "masked.load",
	MaskedStore:    InternalPrefix + "masked.store",
	Gather:         InternalPrefix + "gather",
	CompareAbove:   InternalPrefix + "cmpabove",
	RotateLeft:     InternalPrefix + "rotl",
	RotateRight:    InternalPrefix + "rotr",
	GatherIndexed:  InternalPrefix + "gather.indexed",
	ScatterIndexed: InternalPrefix + "scatter.indexed",
}

// access returns what the intrinsic may do to memory. Its declaration states that, so that
// [ir.Instruction.MemoryEffects] answers for it as for any other call.
func (id Internal) access() ir.Access {
	switch id {
	case MaskedLoad, Gather, GatherIndexed:
		return ir.AccessRead
	case MaskedStore, ScatterIndexed:
		return ir.AccessWrite
	case CmpXchgPair, AtomicLoadPair, AtomicStorePair:
		return ir.AccessReadWrite // they order other accesses
	}
	return 0
}

// InternalOf returns the internal intrinsic that callee is. It takes nil too.
func InternalOf(callee *ir.Function) Internal {
	// A function of the module is the user's own, whatever its name.
	if callee == nil || callee.Module() != nil || !strings.HasPrefix(callee.Name(), InternalPrefix) {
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

// A declaration identifies a function that the legaliser made. One of id and name is set.
type declaration struct {
	id        ir.Intrinsic
	name      string
	signature *ir.Type
}

func (r *Rewriter) declare(d declaration) *ir.Function {
	f := r.declared[d]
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
		r.declared[d] = f
	}
	return f
}

func (r *Rewriter) signature(result *ir.Type, args []*ir.Value) *ir.Type {
	r.params = r.params[:0]
	for _, arg := range args {
		r.params = append(r.params, arg.Type())
	}
	return ir.FunctionType(result, r.params...)
}

// CalleeFor is declare for an intrinsic of either kind. It first tries the latest ones, which saves
// interning the signature and hashing the name.
func (r *Rewriter) CalleeFor(op Operation, result *ir.Type, args []*ir.Value) *ir.Function {
	recent := &r.recent[int(op)%len(r.recent)]
	for _, old := range recent {
		if old.op == op && old.callee.FunctionType().Result() == result &&
			slices.EqualFunc(old.callee.FunctionType().Params(), args, func(t *ir.Type, v *ir.Value) bool { return t == v.Type() }) {
			return old.callee
		}
	}
	d := declaration{signature: r.signature(result, args)}
	if op >= firstInternal {
		d.name = op.String()
	} else {
		d.id = ir.Intrinsic(op - firstIntrinsic)
	}
	copy(recent[1:], recent[:])
	recent[0] = recentCallee{op, r.declare(d)}
	return recent[0].callee
}

type recentCallee struct {
	op     Operation
	callee *ir.Function
}

// CallNamed calls a library function.
func (r *Rewriter) CallNamed(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return r.B.Call(r.declare(declaration{name: name, signature: r.signature(result, args)}), args...)
}

// CallIntrinsic calls an intrinsic, which is then legalised like any other.
func (r *Rewriter) CallIntrinsic(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) *ir.Value {
	return r.B.Call(r.CalleeFor(ByIntrinsic(id), result, args), args...)
}

// CallInternal calls an internal intrinsic, and leaves the call as it is.
func (r *Rewriter) CallInternal(id Internal, result *ir.Type, args ...*ir.Value) *ir.Value {
	return r.Settle(r.B.Call(r.CalleeFor(ByInternal(id), result, args), args...))
}

func (r *Rewriter) ReadPart(whole *ir.Value, i int, t *ir.Type) *ir.Value {
	return r.CallInternal(ReadPart, t, whole, r.B.Int(ir.I32, int64(i)))
}

// Pair calls an internal intrinsic that gives two words.
func (r *Rewriter) Pair(id Internal, args ...*ir.Value) (low, high *ir.Value) {
	whole := r.CallInternal(id, ir.StructType(ir.I64, ir.I64), args...)
	return r.ReadPart(whole, 0, ir.I64), r.ReadPart(whole, 1, ir.I64)
}

// AttributesFor returns those of an intrinsic that has these effects, always returns and never throws.
func AttributesFor(effects ir.MemoryEffects) *ir.AttributeList {
	return ir.NewAttributeList(ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrNoUnwind}, ir.Attribute{Kind: ir.AttrWillReturn},
		ir.Attribute{Kind: ir.AttrMemory, Int: uint64(effects)}), nil)
}
