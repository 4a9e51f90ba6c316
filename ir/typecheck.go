package ir

import (
	"errors"
	"fmt"
)

// isValueType reports whether an operand, field or parameter may have type t.
func (t *Type) isValueType() bool {
	return t.kind != TypeVoid && t.kind != TypeFunction && t.kind != TypeLabel && t.kind != TypeMetadata
}

// Check reports whether the type is well formed and within the limits, and its parts too.
func (t *Type) Check() error {
	if t.fault == nil {
		return nil
	}
	return t.fault.checkShape()
}

// findFault returns the innermost type in t that is not well formed, or nil.
func (t *Type) findFault() *Type {
	if t.elem != nil && t.elem.fault != nil {
		return t.elem.fault
	}
	for _, f := range t.fields {
		if f.fault != nil {
			return f.fault
		}
	}
	if t.checkShape() != nil {
		return t
	}
	return nil
}

func (t *Type) checkShape() error {
	switch t.kind {
	case TypeInt:
		return require(t.bits >= 1 && t.bits <= MaxIntBits, "an integer type must have from 1 to %d bits", MaxIntBits)
	case TypeVector, TypeScalableVector:
		if t.count < 1 || t.count > MaxVectorLen {
			return fmt.Errorf("a vector must have from 1 to %d elements", MaxVectorLen)
		}
		return require(t.elem.IsInt() || t.elem.IsFloat() || t.elem.IsPointer(), "a vector cannot hold %s", t.elem)
	case TypeArray:
		return require(t.count >= 0 && t.elem.isValueType() && t.elem != Token, "an array cannot hold %s", t.elem)
	case TypeStruct:
		for _, f := range t.fields {
			if !f.isValueType() || f == Token {
				return fmt.Errorf("a struct cannot hold %s", f)
			}
		}
	case TypeFunction:
		for _, param := range t.fields {
			if !param.isValueType() && param != MetadataType {
				return fmt.Errorf("a parameter cannot have type %s", param)
			}
		}
		return require(t.elem.isValueType() || t.elem == Void, "a function cannot return %s", t.elem)
	}
	return nil
}

// require returns an error unless ok. Where it is hot, its arguments must be pointers or bytes, which need no allocation.
func require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func sameShape(a, b *Type) bool {
	if a.IsVector() || b.IsVector() {
		return a.kind == b.kind && a.count == b.count
	}
	return true
}

// operandCounts has bit n set if an operation may have n operands. The top bit stands for 7 or more.
var operandCounts = [256]uint8{
	OpUnreachable: 1 << 0, OpFence: 1 << 0, OpRet: 1<<0 | 1<<1, OpBr: 1<<1 | 1<<3, OpCleanupRet: 1<<1 | 1<<2,
	OpResume: 1 << 1, OpFNeg: 1 << 1, OpAlloca: 1 << 1, OpLoad: 1 << 1, OpFreeze: 1 << 1, OpVAArg: 1 << 1, OpExtractValue: 1 << 1,
	OpStore: 1 << 2, OpAtomicRMW: 1 << 2, OpICmp: 1 << 2, OpFCmp: 1 << 2, OpExtractElement: 1 << 2, OpShuffleVector: 1 << 2,
	OpInsertValue: 1 << 2, OpCatchRet: 1 << 2, OpSelect: 1 << 3, OpCmpXchg: 1 << 3, OpInsertElement: 1 << 3,
	OpPhi: 0xFF, OpLandingPad: 0xFF, OpCall: 0xFE, OpGetElementPtr: 0xFE, OpIndirectBr: 0xFE, OpCatchPad: 0xFE, OpCleanupPad: 0xFE,
	OpAdd: 1 << 2, OpSub: 1 << 2, OpMul: 1 << 2, OpUDiv: 1 << 2, OpSDiv: 1 << 2, OpURem: 1 << 2, OpSRem: 1 << 2,
	OpShl: 1 << 2, OpLShr: 1 << 2, OpAShr: 1 << 2, OpAnd: 1 << 2, OpOr: 1 << 2, OpXor: 1 << 2,
	OpFAdd: 1 << 2, OpFSub: 1 << 2, OpFMul: 1 << 2, OpFDiv: 1 << 2, OpFRem: 1 << 2,
	OpTrunc: 1 << 1, OpZExt: 1 << 1, OpSExt: 1 << 1, OpFPTrunc: 1 << 1, OpFPExt: 1 << 1, OpFPToUI: 1 << 1, OpFPToSI: 1 << 1,
	OpUIToFP: 1 << 1, OpSIToFP: 1 << 1, OpPtrToInt: 1 << 1, OpPtrToAddr: 1 << 1, OpIntToPtr: 1 << 1, OpBitCast: 1 << 1,
	OpAddrSpaceCast: 1 << 1,
	OpSwitch:        0xFC, OpCallBr: 0xFC, OpCatchSwitch: 0xFC, OpInvoke: 0xF8,
}

// hasOperandsFor reports whether the number of operands suits the operation.
func (u *User) hasOperandsFor() bool { return operandCounts[u.op]>>min(len(u.ops), 7)&1 != 0 }

func (u *User) checkOperands(flags Flags) error {
	if !u.hasOperandsFor() {
		return fmt.Errorf("%s cannot have %d operands", u.op, len(u.ops))
	}
	for i := 0; u.state&simpleOperands == 0 && i < len(u.ops); i++ {
		if v := u.ops[i].value; v == nil && u.op == OpCall && i == len(u.ops)-1 {
			return errors.New("the function to call is nil")
		} else if v == nil || v.typ == Void {
			return fmt.Errorf("operand %d of %s has no value", i, u.op)
		}
	}
	if flags&^u.op.AllowedFlags() != 0 {
		return fmt.Errorf("%s cannot be '%s'", u.op, flags&^u.op.AllowedFlags())
	}
	return nil
}

func (u *User) operandType(i int) *Type { return u.ops[i].value.typ }

// Check reports whether the instruction's operands and result have the types that its operation needs.
// It looks at nothing else in the body. The error has no position.
func (inst *Instruction) Check() error {
	if inst.state&simpleOperands == 0 || !inst.hasOperandsFor() || inst.flags&^inst.op.AllowedFlags() != 0 {
		if err := inst.checkOperands(inst.flags); err != nil {
			return err
		}
	}
	if inst.flags&FlagFast != 0 && inst.op != OpFCmp && !holdsFloats(inst.typ) {
		return fmt.Errorf("fast-math flags need a floating-point result, not %s", inst.typ)
	}
	switch inst.op {
	case OpLoad:
		if inst.isPlainAccess(inst.typ, 0) {
			return nil
		}
		return inst.checkMemory()
	case OpStore:
		if inst.isPlainAccess(inst.operandType(0), 1) {
			return nil
		}
		return inst.checkMemory()
	case OpAlloca, OpFence, OpCmpXchg, OpAtomicRMW:
		return inst.checkMemory()
	case OpGetElementPtr:
		return inst.checkGEP(inst.aux)
	case OpICmp, OpFCmp:
		return inst.checkCompare()
	case OpBr:
		return inst.checkBranch()
	case OpCall, OpInvoke, OpCallBr:
		return inst.checkCall()
	case OpPhi:
		return inst.checkPhi()
	case OpExtractValue, OpInsertValue:
		return inst.checkMember()
	case OpShuffleVector:
		return inst.checkShuffle(inst.Mask())
	case OpVAArg:
		return require(inst.operandType(0).IsPointer() && inst.typ.isValueType(), "va_arg needs a pointer to a va_list, and a first-class type")
	case OpLandingPad:
		return inst.checkLandingPad()
	case OpCatchPad, OpCleanupPad:
		return require(inst.operandType(len(inst.ops)-1) == Token, "the parent of a %s must be a token", inst.op)
	}
	if inst.op.IsTerminator() {
		return inst.checkTerminator()
	}
	return inst.checkExpression(inst.aux)
}

func holdsFloats(t *Type) bool {
	for t.IsAggregate() && t.Len() > 0 {
		t = t.Member(0)
	}
	return t.Scalar().IsFloat()
}

// checkExpression checks the operations that instructions and constant expressions share.
func (u *User) checkExpression(source *Type) error {
	x := u.operandType(0)
	switch u.op {
	case OpGetElementPtr:
		return u.checkGEP(source)
	case OpICmp, OpFCmp:
		return u.checkCompare()
	case OpSelect:
		if x.Scalar() != I1 || x.IsVector() && !sameShape(x, u.typ) {
			return fmt.Errorf("the condition of a select must be i1, or a vector of i1 as long as its values, not %s", x)
		}
		if a, b := u.operandType(1), u.operandType(2); a != b || a != u.typ || !a.isValueType() || a == Token {
			return fmt.Errorf("select cannot choose between %s and %s", a, b)
		}
		return nil
	case OpExtractElement:
		return require(x.IsVector() && x.elem == u.typ && u.operandType(1).IsInt(),
			"extractelement needs a vector and an integer, not %s and %s", x, u.operandType(1))
	case OpInsertElement:
		return require(x.IsVector() && x == u.typ && x.elem == u.operandType(1) && u.operandType(2).IsInt(),
			"insertelement needs a vector, one of its elements and an integer, not %s, %s and %s", x, u.operandType(1), u.operandType(2))
	case OpFreeze:
		return require(x == u.typ && x.isValueType(), "cannot freeze %s", x)
	case OpFNeg:
		return require(x == u.typ && x.Scalar().IsFloat(), "fneg needs a floating-point operand, not %s", x)
	}
	switch {
	case u.op.IsCast() && IsValidCast(u.op, x, u.typ):
		return nil
	case u.op.IsCast():
		return fmt.Errorf("%s cannot convert %s to %s", u.op, x, u.typ)
	case !u.op.IsBinary():
		return fmt.Errorf("'%s' is not allowed here", u.op)
	case x != u.typ || x != u.operandType(1):
		return fmt.Errorf("the operands and result of %s must have one type, not %s, %s and %s", u.op, x, u.operandType(1), u.typ)
	case u.op >= OpFAdd && !x.Scalar().IsFloat():
		return fmt.Errorf("%s needs floating-point operands, not %s", u.op, x)
	case u.op < OpFAdd && !x.Scalar().IsInt():
		return fmt.Errorf("%s needs integer operands, not %s", u.op, x)
	}
	return nil
}

func (u *User) checkCompare() error {
	x, y, p := u.operandType(0), u.operandType(1), Predicate(u.sub)
	switch scalar := x.Scalar(); {
	case x != y:
		return fmt.Errorf("%s cannot compare %s with %s", u.op, x, y)
	case u.op == OpFCmp && !scalar.IsFloat():
		return fmt.Errorf("fcmp needs floating-point operands, not %s", x)
	case u.op == OpICmp && !scalar.IsInt() && !scalar.IsPointer():
		return fmt.Errorf("icmp needs integers or pointers, not %s", x)
	case p.Opcode() != u.op || p > IntSLE || p > FloatTrue && p < IntEQ:
		return fmt.Errorf("%s has no predicate number %d", u.op, p)
	case u.typ.Scalar() != I1 || !sameShape(x, u.typ):
		return fmt.Errorf("comparing %s does not give %s", x, u.typ)
	}
	return nil
}

// IsValidCast reports whether the conversion op can take from to to.
func IsValidCast(op Opcode, from, to *Type) bool {
	a, b := from.Scalar(), to.Scalar()
	if op == OpBitCast {
		if a.IsPointer() || b.IsPointer() {
			return a == b && max(from.Len(), 1) == max(to.Len(), 1)
		}
		return a.bits > 0 && (from.kind == TypeScalableVector) == (to.kind == TypeScalableVector) &&
			max(from.count, 1)*int64(a.bits) == max(to.count, 1)*int64(b.bits)
	}
	if !sameShape(from, to) {
		return false
	}
	switch op {
	case OpTrunc:
		return a.IsInt() && b.IsInt() && a.bits > b.bits
	case OpZExt, OpSExt:
		return a.IsInt() && b.IsInt() && a.bits < b.bits
	case OpFPTrunc:
		return a.IsFloat() && b.IsFloat() && a.bits > b.bits
	case OpFPExt:
		return a.IsFloat() && b.IsFloat() && a.bits < b.bits
	case OpFPToUI, OpFPToSI:
		return a.IsFloat() && b.IsInt()
	case OpUIToFP, OpSIToFP:
		return a.IsInt() && b.IsFloat()
	case OpPtrToInt, OpPtrToAddr:
		return a.IsPointer() && b.IsInt()
	case OpIntToPtr:
		return a.IsInt() && b.IsPointer()
	}
	return op == OpAddrSpaceCast && a.IsPointer() && b.IsPointer() && a != b
}

func (u *User) checkGEP(t *Type) error {
	base := u.operandType(0)
	if len(u.ops) == 2 && base == Ptr && u.typ == Ptr && t == I8 && u.operandType(1).IsInt() {
		return nil // an offset in bytes, as most are
	}
	if !base.Scalar().IsPointer() || base.Scalar() != u.typ.Scalar() || base.IsVector() && base != u.typ {
		return fmt.Errorf("the base of a getelementptr must be a pointer, not %s", base)
	}
	if t == nil || len(u.ops) > 1 && !t.IsSized() {
		return fmt.Errorf("getelementptr cannot index into %s, which has no size", t)
	}
	for i := 1; i < len(u.ops); i++ {
		index := u.ops[i].value
		if !index.typ.Scalar().IsInt() || index.typ.IsVector() && !sameShape(index.typ, u.typ) {
			return fmt.Errorf("a getelementptr index must be an integer, or a vector of them as long as the others, not %s", index.typ)
		}
		switch {
		case i == 1:
		case t.IsArray() || t.IsVector():
			t = t.elem
		case !t.IsStruct():
			return fmt.Errorf("getelementptr has too many indices: %s has no members", t)
		default:
			if splat := index.SplatValue(); splat != nil {
				index = splat
			}
			field, ok := index.UintValue()
			if !ok || index.typ != I32 || field >= uint64(len(t.fields)) {
				return fmt.Errorf("an index into %s must be an i32 constant below %d", t, len(t.fields))
			}
			t = t.fields[field]
		}
	}
	return nil
}

func (u *User) checkShuffle(mask []int32) error {
	x, y := u.operandType(0), u.operandType(1)
	if x != y || !x.IsVector() || u.typ.kind != x.kind || u.typ.elem != x.elem || u.typ.Len() != len(mask) {
		return fmt.Errorf("shufflevector needs two vectors of one type, not %s and %s", x, y)
	}
	for _, lane := range mask {
		if lane < -1 || int64(lane) >= 2*x.count {
			return fmt.Errorf("the mask picks lane %d, but there are only %d", uint32(lane), 2*x.count)
		}
	}
	return nil
}

func (inst *Instruction) checkMember() error {
	aggregate := inst.operandType(0)
	member := aggregate.MemberAt(inst.Indices())
	switch {
	case member == nil || len(inst.Indices()) == 0:
		return fmt.Errorf("%s has no member at the indices %v", aggregate, inst.Indices())
	case inst.op == OpExtractValue:
		return require(member == inst.typ, "the member has type %s, not %s", member, inst.typ)
	}
	return require(member == inst.operandType(1) && aggregate == inst.typ, "the member has type %s, not %s", member, inst.operandType(1))
}

func (inst *Instruction) checkPhi() error {
	if !inst.typ.isValueType() || inst.typ == Token {
		return fmt.Errorf("a phi cannot have type %s", inst.typ)
	}
	for i := range inst.ops {
		if inst.operandType(i) != inst.typ {
			return fmt.Errorf("a phi of type %s has an incoming %s", inst.typ, inst.operandType(i))
		}
	}
	return nil
}

// maxAlignLog is the alignLog of the largest alignment, 2^32.
const maxAlignLog = 33

// isPlainAccess reports whether a load or store of type t is of the commonest kind, which is sure to be well typed.
func (inst *Instruction) isPlainAccess(t *Type, pointer int) bool {
	return t.isScalarOrVector() && inst.operandType(pointer) == Ptr && inst.alignLog-1 < maxAlignLog && inst.ordering == NotAtomic
}

func (inst *Instruction) checkMemory() error {
	var t *Type
	switch inst.op {
	case OpFence:
		return require(inst.ordering >= Acquire, "a fence must be acquire, release, acq_rel or seq_cst")
	case OpAlloca:
		if !inst.operandType(0).IsInt() || !inst.typ.IsPointer() {
			return fmt.Errorf("the count of an alloca must be an integer, not %s", inst.operandType(0))
		}
		t = inst.aux
	case OpLoad:
		t = inst.typ
	case OpStore:
		t = inst.operandType(0)
	default:
		t = inst.operandType(1)
	}
	switch {
	case inst.op != OpAlloca && !inst.Pointer().typ.IsPointer():
		return fmt.Errorf("the address of a %s must be a pointer, not %s", inst.op, inst.Pointer().typ)
	case t == nil || !t.IsSized():
		return fmt.Errorf("%s cannot take %s, which has no size", inst.op, t)
	case inst.alignLog == 0 || inst.alignLog > maxAlignLog:
		return fmt.Errorf("the alignment of a %s must be from 1 to 2^32", inst.op)
	case inst.ordering == NotAtomic && inst.op != OpCmpXchg && inst.op != OpAtomicRMW:
		return nil
	}
	return inst.checkAtomic(t)
}

func (inst *Instruction) checkAtomic(t *Type) error {
	o, scalar := inst.ordering, t.Scalar()
	ordered, typed := o >= Monotonic, scalar.IsInt() || scalar.IsFloat() || scalar.IsPointer()
	switch inst.op {
	case OpLoad:
		ordered = o != Release && o != AcqRel
	case OpStore:
		ordered = o != Acquire && o != AcqRel
	case OpCmpXchg:
		if f := inst.failure; f != Monotonic && f != Acquire && f != SeqCst {
			return errors.New("the failure ordering of a cmpxchg must be monotonic, acquire or seq_cst")
		}
		if t != inst.operandType(2) || inst.typ != StructType(t, I1) {
			return fmt.Errorf("cmpxchg compares %s but stores %s", t, inst.operandType(2))
		}
		typed = t.IsInt() || t.IsPointer()
	case OpAtomicRMW:
		if op := inst.AtomicOp(); op.IsFloat() {
			typed = scalar.IsFloat() && op <= AtomicFMinimum
		} else if op != AtomicXchg {
			typed = t.IsInt()
		}
		typed = typed && t == inst.typ
	}
	switch width := t.Bits(); {
	case !ordered:
		return fmt.Errorf("%s cannot have the ordering '%s'", inst.op, o)
	case !typed:
		return fmt.Errorf("this atomic operation cannot take %s", t)
	case width != 0 && (width < 8 || width&(width-1) != 0):
		return fmt.Errorf("the size of an atomic operation must be a power of two bytes, which that of %s is not", t)
	}
	return nil
}

func (inst *Instruction) checkCall() error {
	signature, callee := inst.aux, inst.Callee()
	if signature == nil || signature.kind != TypeFunction || signature.elem != inst.typ {
		return errors.New("the call's function type does not match its result")
	}
	if !callee.typ.IsPointer() {
		return fmt.Errorf("cannot call a value of type %s", callee.typ)
	}
	if asm := callee.AsInlineAsm(); asm != nil {
		if err := asm.checkCall(inst); err != nil {
			return err
		}
	}
	n, params := inst.NumArgs(), signature.fields
	if n < len(params) || n > len(params) && !signature.variadic {
		return fmt.Errorf("the call has %d arguments, but %s takes %d", n, signature, len(params))
	}
	for i := range n {
		switch t := inst.operandType(i); {
		case i < len(params) && t != params[i]:
			return fmt.Errorf("argument %d has type %s, but %s takes %s", i+1, t, signature, params[i])
		case inst.ops[i].value.kind == KindInlineAsm:
			return errors.New("inline assembly can only be called")
		case !t.isValueType() && (t != MetadataType || inst.Intrinsic() == NotIntrinsic):
			return fmt.Errorf("this call cannot take an argument of type %s", t)
		}
	}
	if inst.op == OpCallBr && inst.NumSuccessors() == 0 {
		return errors.New("callbr needs a default target")
	}
	return inst.checkTargets()
}

func (inst *Instruction) checkTargets() error {
	for i := range inst.NumSuccessors() {
		if inst.Successor(i) == nil {
			return fmt.Errorf("the targets of a %s must be blocks", inst.op)
		}
	}
	return nil
}

func (inst *Instruction) checkLandingPad() error {
	if len(inst.ops) == 0 && inst.flags&FlagCleanup == 0 {
		return errors.New("a landingpad needs a clause or 'cleanup'")
	}
	for i := range inst.ops {
		if v := inst.ops[i].value; !v.IsConstant() || !v.typ.IsPointer() && !v.typ.IsArray() {
			return errors.New("a landingpad catches a constant pointer, or filters by a constant array")
		}
	}
	return require(inst.typ.isValueType(), "a landingpad cannot have type %s", inst.typ)
}

func (inst *Instruction) checkBranch() error {
	if len(inst.ops) > 1 && inst.operandType(0) != I1 {
		return fmt.Errorf("the condition of a br must be i1, not %s", inst.operandType(0))
	}
	if inst.ops[len(inst.ops)/2].value.kind == KindBlock && inst.ops[len(inst.ops)-1].value.kind == KindBlock {
		return nil
	}
	return inst.checkTargets()
}

func (inst *Instruction) checkTerminator() error {
	switch inst.op {
	case OpRet:
		got, want := Void, inst.body.function.ValueType.elem
		if len(inst.ops) > 0 {
			got = inst.operandType(0)
		}
		return require(got == want, "the function returns %s, not %s", want, got)
	case OpSwitch:
		t := inst.operandType(0)
		if !t.IsInt() || len(inst.ops)%2 != 0 {
			return fmt.Errorf("a switch needs an integer, not %s", t)
		}
		for i := range inst.NumCases() {
			if v := inst.CaseValue(i); v.kind != KindInt || v.typ != t {
				return fmt.Errorf("the cases of this switch must be %s constants", t)
			}
		}
	case OpIndirectBr:
		if !inst.operandType(0).IsPointer() {
			return fmt.Errorf("indirectbr needs a pointer, not %s", inst.operandType(0))
		}
	case OpResume:
		return require(inst.operandType(0).isValueType(), "cannot resume with %s", inst.operandType(0))
	case OpCatchSwitch, OpCatchRet, OpCleanupRet:
		if inst.operandType(0) != Token {
			return fmt.Errorf("%s needs a token, not %s", inst.op, inst.operandType(0))
		}
	}
	return inst.checkTargets()
}

// Check reports whether the constant is well typed, given that its operands are. The error has no position.
func (c *Constant) Check() error {
	for i := range c.ops {
		if v := c.ops[i].value; v == nil || !v.IsConstant() {
			return errors.New("a constant can refer only to constants and the addresses of globals; instructions do not nest")
		}
	}
	t := c.typ
	switch c.kind {
	case KindExpr:
		if err := c.checkOperands(c.Flags()); err != nil {
			return err
		}
		if c.op == OpShuffleVector {
			return c.checkShuffle(c.Mask())
		}
		return c.checkExpression(c.SourceType())
	case KindAggregate:
		return c.checkElements()
	case KindData:
		return require(t.elem != nil && IsDataElement(t.elem) && int64(len(c.Data())) == t.count*int64(t.elem.bits/8),
			"%d bytes do not make a %s", len(c.Data()), t)
	case KindSplat:
		return require(t.IsVector() && t.elem == c.operandType(0), "a splat of %s is not a %s", c.operandType(0), t)
	case KindFloat:
		return require(t.IsFloat(), "a floating-point constant cannot have type %s", t)
	case KindInt:
		return require(t.IsInt(), "an integer constant cannot have type %s", t)
	case KindDSOLocalEquivalent, KindNoCFI, KindPtrAuth:
		return require(t.IsPointer(), "expected a pointer, not %s", t)
	}
	return require(t.isValueType() && !t.opaque, "there are no constants of type %s", t)
}

func (c *Constant) checkElements() error {
	t := c.typ
	if !t.IsAggregate() && t.kind != TypeVector || t.opaque || len(c.ops) != t.Len() {
		return fmt.Errorf("%d elements do not make a %s", len(c.ops), t)
	}
	for i := range c.ops {
		if c.operandType(i) != t.Member(i) {
			return fmt.Errorf("element %d of %s must have type %s, not %s", i, t, t.Member(i), c.operandType(i))
		}
	}
	return nil
}
