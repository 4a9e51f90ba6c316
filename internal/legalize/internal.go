package legalize

import (
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Internal names an intrinsic that exists only between the legaliser and a selector.
type Internal uint8

// The internal intrinsics. Those that give a struct are read through [ReadPart].
const (
	NotInternal   Internal = iota
	ReadPart               // (value of illegal type, i32 index): that one of its [Legalizer.Parts]
	JoinParts              // (parts...): the illegal argument or result that the next call, ret or resume takes
	ResultAddress          // (): the hidden pointer of a function for which [Legalizer.ReturnsInMemory]
	AddPair                // (alo, ahi, blo, bhi): {lo, hi}, on i64 halves
	SubPair                // (alo, ahi, blo, bhi): {lo, hi}
	UMulWide               // (a, b): {lo, hi} of the unsigned product of two i64
	SMulWide               // (a, b): {lo, hi} of the signed product
	CmpXchgPair            // (ptr, expected lo, hi, new lo, hi): {old lo, old hi, i1 success}, seq_cst
)

const internalPrefix = "llvm.lathe."

var internalNames = [...]string{
	ReadPart:      internalPrefix + "part",
	JoinParts:     internalPrefix + "join",
	ResultAddress: internalPrefix + "result.address",
	AddPair:       internalPrefix + "add.pair",
	SubPair:       internalPrefix + "sub.pair",
	UMulWide:      internalPrefix + "umul.wide",
	SMulWide:      internalPrefix + "smul.wide",
	CmpXchgPair:   internalPrefix + "cmpxchg.pair",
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

// callNamed calls a library function, or an intrinsic that [ir.Intrinsic] has no name for.
func (l *Legalizer) callNamed(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	return l.b.Call(l.declare(declaration{name: name, signature: l.signature(result, args)}), args...)
}

// intrinsic calls an intrinsic, which is then legalised like any other.
func (l *Legalizer) intrinsic(id ir.Intrinsic, result *ir.Type, args ...*ir.Value) *ir.Value {
	return l.b.Call(l.declare(declaration{id: id, signature: l.signature(result, args)}), args...)
}

// internal calls an internal intrinsic, and leaves the call as it is.
func (l *Legalizer) internal(id Internal, result *ir.Type, args ...*ir.Value) *ir.Value {
	call := l.callNamed(internalNames[id], result, args...)
	l.state(call).settled = true
	return call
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
	return l.selects(l.declare(declaration{id: id, signature: l.signature(result, args)}))
}

// legalSignature reports whether the parameters are legal, and the result or each of its fields.
func (l *Legalizer) legalSignature(signature *ir.Type) bool {
	if result := signature.Result(); result.IsStruct() {
		return l.allLegal(signature.Params()) && l.allLegal(result.Fields())
	}
	return l.allLegal(signature.Params()) && l.isLegal(signature.Result())
}
