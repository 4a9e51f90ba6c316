package edit

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Salvager restates debug records in terms of the operands of an instruction that is going away:
//
//	#dbg_value(%sum, !DIExpression())  ->  #dbg_value(%x, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value))
//
// The expressions are those that LLVM writes. Their arithmetic has the width of its operands. The zero value is ready for use.
type Salvager struct {
	records []*ir.DebugRecord
	values  []*ir.Value
	// computation follows the first operand on DWARF's stack, and steps is the whole new expression.
	computation, steps []ir.Field
	// recent holds expressions to share, since most are one of a few offsets.
	recent []*ir.Metadata
}

// MostDescribedValues is the longest argument list that salvaging makes.
const MostDescribedValues = 3

// operation is a DW_OP code.
type operation uint64

const (
	opConstant   operation = 0x10
	opAnd        operation = 0x1a
	opDivide     operation = 0x1b
	opMinus      operation = 0x1c
	opMultiply   operation = 0x1e
	opOr         operation = 0x21
	opPlus       operation = 0x22
	opPlusNumber operation = 0x23
	opShiftLeft  operation = 0x24
	opShiftRight operation = 0x25
	opShiftSign  operation = 0x26
	opXor        operation = 0x27
	opEqual      operation = 0x29
	opNotEqual   operation = 0x2e
	opValue      operation = 0x9f
	opFragment   operation = 0x1000
	opConvert    operation = 0x1001
	opArgument   operation = 0x1005
)

// field leaves the name to be filled in, if the expression turns out to be new.
func (op operation) field() ir.Field { return ir.Field{Kind: ir.FieldSymbol, Int: uint64(op)} }

func (op operation) is(step *ir.Field) bool {
	return step.Kind == ir.FieldSymbol && step.Int == uint64(op)
}

func number(n uint64) ir.Field { return ir.Field{Kind: ir.FieldUint, Int: n} }

// Salvage restates all the records that name inst. Any that it cannot will hold poison once inst is erased.
func (s *Salvager) Salvage(inst *ir.Instruction) {
	if inst.IsUsedByMetadata() {
		s.salvageAll(inst)
	}
}

func (s *Salvager) salvageAll(inst *ir.Instruction) {
	s.records = ir.Internal(access.Key{}).AppendRecords(s.records[:0], inst.AsValue())
	for _, r := range s.records {
		s.Restate(r, inst)
	}
	clear(s.records)
}

// AppendDescribed appends the values that a record names.
func AppendDescribed(values []*ir.Value, r *ir.DebugRecord) []*ir.Value {
	if v := r.Value(); v != nil {
		return append(values, v)
	}
	if list := r.Operand(ir.RecordValue); !list.IsNode() {
		for _, value := range list.Operands() {
			values = append(values, value.Value())
		}
	}
	return values
}

// Restate makes one record name the operands of inst in its stead, and reports whether it could.
func (s *Salvager) Restate(r *ir.DebugRecord, inst *ir.Instruction) bool {
	const mostSteps = 32
	s.values = AppendDescribed(s.values[:0], r)
	defer func() { clear(s.values) }()
	index, isList := slices.Index(s.values, inst.AsValue()), r.Value() == nil
	if index < 0 || !s.compute(inst) || len(s.values) > MostDescribedValues || r.Kind == ir.DebugDeclare && len(s.values) > 1 {
		return false
	}
	old := r.Operand(ir.RecordExpression).Fields()
	operations, fragment := old, old[len(old):]
	if n := len(old) - 3; n >= 0 && opFragment.is(&old[n]) {
		operations, fragment = old[:n], old[n:]
	}
	if len(old)+len(s.computation) > mostSteps {
		return false
	}
	// A debugger reads only as many of a value's low bytes as the variable has.
	if inst.Opcode() == ir.OpTrunc && len(operations) == 0 && inst.Type().Bits()%8 == 0 {
		s.computation = s.computation[:0]
	}
	if len(s.computation) > 0 {
		s.splice(operations, index, isList)
		if len(operations) == 0 && r.Kind != ir.DebugDeclare {
			s.steps = append(s.steps, opValue.field())
		}
		s.steps = append(s.steps, fragment...)
		r.SetOperand(ir.RecordExpression, s.expression().Ref())
	}
	s.values[index] = inst.Operand(0)
	setDescribed(r, inst.Body(), s.values, isList)
	return true
}

// splice puts in s.steps the operations, with s.computation after each use of one of their arguments.
func (s *Salvager) splice(operations []ir.Field, argument int, isList bool) {
	if s.steps = s.steps[:0]; !isList {
		if len(s.values) > 1 {
			s.steps = append(s.steps, opArgument.field(), number(0))
		}
		s.steps = append(append(s.steps, s.computation...), operations...)
		return
	}
	for i, step := range operations {
		if s.steps = append(s.steps, step); i > 0 && opArgument.is(&operations[i-1]) && step.Int == uint64(argument) {
			s.steps = append(s.steps, s.computation...)
		}
	}
}

func setDescribed(r *ir.DebugRecord, body *ir.Body, values []*ir.Value, isList bool) {
	if len(values) == 1 && !isList {
		r.SetOperand(ir.RecordValue, body.NewValueMetadata(values[0]).Ref())
		return
	}
	list := make([]*ir.Metadata, len(values))
	for i, v := range values {
		list[i] = body.NewValueMetadata(v)
	}
	r.SetOperand(ir.RecordValue, ir.NewArgList(list...).Ref())
}

func (s *Salvager) expression() *ir.Metadata {
	const mostRecent = 16
	for _, old := range s.recent {
		if slices.EqualFunc(old.Fields(), s.steps, func(a, b ir.Field) bool { return a.Int == b.Int }) {
			return old
		}
	}
	for i := range s.steps {
		if step := &s.steps[i]; step.Kind == ir.FieldSymbol && step.Text == "" {
			step.Text = ir.Internal(access.Key{}).SpellOperation(step.Int)
		}
	}
	if len(s.recent) == mostRecent {
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	s.recent = append(s.recent, ir.NewSpecialized("DIExpression", slices.Clone(s.steps)...))
	return s.recent[len(s.recent)-1]
}

func fitsWord(v *ir.Value) bool {
	return v != nil && (v.Type() == ir.Ptr || v.Type().IsInt() && v.Type().Bits() <= 64)
}

func widthOf(t *ir.Type) int {
	if t.IsPointer() {
		return 64
	}
	return t.Bits()
}

// compute puts in s.computation how inst follows from its first operand. It adds the others that it needs to s.values.
func (s *Salvager) compute(inst *ir.Instruction) bool {
	s.computation = s.computation[:0]
	for _, operand := range inst.Operands() {
		if !fitsWord(operand) {
			return false
		}
	}
	switch op := inst.Opcode(); {
	case !fitsWord(inst.AsValue()):
		return false
	case op == ir.OpFreeze, op == ir.OpBitCast:
	case op.IsCast():
		s.convert(widthOf(inst.Operand(0).Type()), widthOf(inst.Type()), op == ir.OpSExt)
	case op == ir.OpGetElementPtr:
		for index, stride := range analysis.Terms(inst.Body().Layout(), inst) {
			s.addTerm(index, stride)
		}
	default:
		return s.addBinary(inst)
	}
	return true
}

func (s *Salvager) add(steps ...ir.Field) { s.computation = append(s.computation, steps...) }

func (s *Salvager) convert(from, to int, signed bool) {
	encoding := ir.Field{Kind: ir.FieldSymbol, Text: "DW_ATE_unsigned", Int: 7}
	if signed {
		encoding.Text, encoding.Int = "DW_ATE_signed", 5
	}
	if from != to {
		s.add(opConvert.field(), number(uint64(from)), encoding, opConvert.field(), number(uint64(to)), encoding)
	}
}

func (s *Salvager) push(v *ir.Value) {
	if n, ok := v.IntValue(); ok || v.IsZero() {
		s.add(opConstant.field(), number(uint64(n)))
		return
	}
	s.add(opArgument.field(), number(uint64(len(s.values))))
	s.values = append(s.values, v)
}

// addTerm adds index * stride, or just the stride if index is nil.
func (s *Salvager) addTerm(index *ir.Value, stride int64) {
	switch {
	case index != nil:
		s.push(index)
		if s.convert(index.Type().Bits(), 64, true); stride != 1 {
			s.add(opConstant.field(), number(uint64(stride)), opMultiply.field())
		}
		s.add(opPlus.field())
	case stride > 0:
		s.add(opPlusNumber.field(), number(uint64(stride)))
	case stride < 0:
		s.add(opConstant.field(), number(uint64(-stride)), opMinus.field())
	}
}

var binaryOperations = [...]operation{
	ir.OpAdd: opPlus, ir.OpSub: opMinus, ir.OpMul: opMultiply, ir.OpSDiv: opDivide, ir.OpAnd: opAnd, ir.OpOr: opOr, ir.OpXor: opXor,
	ir.OpShl: opShiftLeft, ir.OpLShr: opShiftRight, ir.OpAShr: opShiftSign,
}

func (s *Salvager) addBinary(inst *ir.Instruction) bool {
	var step operation
	switch op := inst.Opcode(); {
	case op == ir.OpICmp && inst.Predicate() == ir.IntEQ:
		step = opEqual
	case op == ir.OpICmp && inst.Predicate() == ir.IntNE:
		step = opNotEqual
	case int(op) < len(binaryOperations):
		step = binaryOperations[op]
	}
	if step == 0 {
		return false
	} else if n, ok := inst.Operand(1).IntValue(); ok && step == opPlus {
		s.addTerm(nil, n)
	} else {
		s.push(inst.Operand(1))
		s.add(step.field())
	}
	return true
}
