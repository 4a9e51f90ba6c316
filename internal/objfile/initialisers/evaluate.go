package initialisers

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Place is a global, or a label in a function. Its zero value is no place.
type Place struct {
	Global *ir.Global
	// Label is an index in the function's BlockAddresses.
	Label table.Optional[int32]
}

// Address is Plus - Minus + Addend. Minus is only set together with Plus.
type Address struct {
	Plus, Minus Place
	Addend      int64
	// Equivalent says that any function that behaves as Plus does may stand for it.
	Equivalent bool
}

var errNoRelocation = errors.New("no relocation can express this constant expression")

// sum is a scalar's value: an Address but for its addend, and a number, unsigned and within the type.
type sum struct {
	Address
	number *big.Int
}

func (s *sum) isNumber() bool { return s.Plus.Global == nil && s.Minus.Global == nil }

// Evaluate works out a scalar constant. A plain number has no Plus, and is cut to 64 bits.
func Evaluate(layout *ir.DataLayout, v *ir.Value) (Address, error) {
	// Most are some bytes past a global, which needs no big numbers.
	if c := v.AsConstant(); c != nil && c.Kind() == ir.KindExpr && c.Opcode() == ir.OpGetElementPtr && c.Type() == ir.Ptr && c.SourceType() == ir.I8 && c.NumOperands() == 2 {
		if offset, ok := c.Operand(1).IntValue(); ok && c.Operand(1).Type() == ir.I64 && c.Operand(0).AsGlobal() != nil {
			return Address{Plus: Place{Global: c.Operand(0).AsGlobal()}, Addend: offset}, nil
		}
	}
	e := evaluator{layout: layout}
	s, err := e.evaluate(v, 0)
	if err != nil {
		return Address{}, err
	}
	return s.address(e.bits(v.Type()))
}

func (s *sum) address(bits int) (Address, error) {
	if s.Plus.Global == nil && s.Minus.Global != nil {
		return Address{}, errNoRelocation
	}
	a := s.Address
	a.Addend = signed(wrap(s.number, min(bits, 64)), min(bits, 64)).Int64()
	return a, nil
}

type evaluator struct {
	layout *ir.DataLayout
	// known keeps expressions that share operands from taking exponential time.
	known map[laneOf]sum
	// steps counts the expressions worked out for one field. The first few are not worth keeping.
	steps int
}

type laneOf struct {
	value *ir.Value
	lane  int
}

// bits returns the width of one lane of t.
func (e *evaluator) bits(t *ir.Type) int { return int(e.layout.SizeInBits(t.Scalar())) }

func wrap(x *big.Int, bits int) *big.Int {
	if x.Sign() >= 0 && x.BitLen() <= bits {
		return x
	}
	mask := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	return mask.And(x, mask.Sub(mask, big.NewInt(1)))
}

func signed(x *big.Int, bits int) *big.Int {
	if x.Bit(bits-1) == 0 {
		return x
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	return limit.Sub(x, limit)
}

// evaluate returns the value of a scalar, or of one lane of a vector.
func (e *evaluator) evaluate(v *ir.Value, lane int) (sum, error) {
	c, result := v.AsConstant(), sum{number: new(big.Int)}
	switch v.Kind() {
	case ir.KindFunction, ir.KindVariable, ir.KindAlias, ir.KindIFunc:
		result.Plus.Global = v.AsGlobal()
	case ir.KindBlockAddress:
		fn, index := c.BlockAddress()
		result.Plus = Place{&fn.Global, table.Some(int32(index))}
	case ir.KindDSOLocalEquivalent, ir.KindNoCFI:
		result, err := e.evaluate(c.Operand(0), 0)
		result.Equivalent = v.Kind() == ir.KindDSOLocalEquivalent
		return result, err
	case ir.KindInt, ir.KindFloat:
		result.number = c.BigUint()
	case ir.KindNull, ir.KindZero, ir.KindUndef, ir.KindPoison:
	case ir.KindData, ir.KindAggregate, ir.KindSplat:
		return e.evaluate(c.Element(lane), 0)
	case ir.KindExpr:
		return e.remembered(c, lane)
	case ir.KindPtrAuth:
		return result, errors.New("ptrauth constants are not supported")
	default:
		return result, fmt.Errorf("a value of type %s cannot be stored as data", v.Type())
	}
	return result, nil
}

func (e *evaluator) remembered(c *ir.Constant, lane int) (sum, error) {
	if !c.Type().IsVector() {
		lane = 0
	}
	key := laneOf{c.AsValue(), lane}
	if result, ok := e.known[key]; ok {
		return result, nil
	}
	result, err := e.expression(c, lane)
	if err != nil {
		return result, err
	}
	result.number = wrap(result.number, e.bits(c.Type()))
	const fewSteps = 8
	if e.steps++; e.steps <= fewSteps {
		return result, nil
	}
	if e.known == nil {
		e.known = map[laneOf]sum{}
	}
	e.known[key] = result
	return result, nil
}

// number evaluates what may not depend on an address.
func (e *evaluator) number(v *ir.Value, lane int) (*big.Int, error) {
	s, err := e.evaluate(v, lane)
	if err == nil && !s.isNumber() {
		err = errNoRelocation
	}
	return s.number, err
}

func (e *evaluator) expression(c *ir.Constant, lane int) (sum, error) {
	switch c.Opcode() {
	case ir.OpGetElementPtr:
		return e.elementAddress(c, lane)
	case ir.OpBitCast:
		return e.bitCast(c, lane)
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return e.resize(c, lane)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return e.movedLane(c, lane)
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor:
		return e.arithmetic(c, lane)
	}
	return sum{}, fmt.Errorf("%s is not supported in an initialiser", c.Opcode())
}

func (e *evaluator) resize(c *ir.Constant, lane int) (sum, error) {
	source := c.Operand(0).Type().Scalar()
	from, to := e.bits(source), e.bits(c.Type())
	s, err := e.evaluate(c.Operand(0), lane)
	if err != nil || to <= from {
		return s, err
	}
	// Clang gives this address space to pointers declared __ptr32 __sptr, on every target that has them.
	const signedPointerSpace = 270
	extendsSign := c.Opcode() == ir.OpSExt || c.Opcode() == ir.OpAddrSpaceCast && source.AddrSpace() == signedPointerSpace
	if !s.isNumber() && (from < 64 || extendsSign) {
		return s, errNoRelocation
	}
	if extendsSign {
		s.number = signed(s.number, from)
	}
	return s, nil
}

func (e *evaluator) bitCast(c *ir.Constant, lane int) (sum, error) {
	from, to := e.bits(c.Operand(0).Type()), e.bits(c.Type())
	if from == to {
		return e.evaluate(c.Operand(0), lane)
	}
	first, last := lane*to/from, ((lane+1)*to-1)/from
	joined := new(big.Int)
	for i := last; i >= first; i-- {
		part, err := e.number(c.Operand(0), i)
		if err != nil {
			return sum{}, err
		}
		joined.Or(joined.Lsh(joined, uint(from)), part)
	}
	return sum{number: joined.Rsh(joined, uint(lane*to-first*from))}, nil
}

func (e *evaluator) movedLane(c *ir.Constant, lane int) (sum, error) {
	vector, poison := c.Operand(0), sum{number: new(big.Int)}
	lanes := vector.Type().Len()
	if c.Opcode() == ir.OpShuffleVector {
		from := int(c.Mask()[lane])
		if from < 0 {
			return poison, nil
		}
		return e.evaluate(c.Operand(from/lanes), from%lanes)
	}
	index, err := e.number(c.Operand(c.NumOperands()-1), 0)
	switch {
	case err != nil || index.Cmp(big.NewInt(int64(lanes))) >= 0:
		return poison, err
	case c.Opcode() == ir.OpExtractElement:
		return e.evaluate(vector, int(index.Int64()))
	case int(index.Int64()) == lane:
		return e.evaluate(c.Operand(1), 0)
	}
	return e.evaluate(vector, lane)
}

func (e *evaluator) elementAddress(c *ir.Constant, lane int) (sum, error) {
	s, err := e.evaluate(c.Operand(0), lane)
	if err != nil {
		return s, err
	}
	var offset int64
	t := c.SourceType()
	for i := 1; i < c.NumOperands(); i++ {
		number, err := e.number(c.Operand(i), lane)
		if err != nil {
			return s, err
		}
		index := int64(wrap(signed(number, e.bits(c.Operand(i).Type())), 64).Uint64())
		if i > 1 && t.IsStruct() {
			offset += e.layout.FieldOffset(t, int(index))
			t = t.Member(int(index))
			continue
		}
		if i > 1 {
			t = t.Elem()
		}
		offset += index * e.layout.AllocSize(t)
	}
	s.number = new(big.Int).Add(s.number, big.NewInt(offset))
	return s, nil
}

func (e *evaluator) arithmetic(c *ir.Constant, lane int) (sum, error) {
	x, errX := e.evaluate(c.Operand(0), lane)
	y, errY := e.evaluate(c.Operand(1), lane)
	if err := cmp.Or(errX, errY); err != nil {
		return x, err
	}
	op, bits, n := c.Opcode(), e.bits(c.Type()), new(big.Int)
	if (!x.isNumber() || !y.isNumber()) && (op != ir.OpAdd && op != ir.OpSub || bits > 64) {
		return x, errNoRelocation
	}
	shift := uint(min(y.number.Uint64(), uint64(bits)))
	switch op {
	case ir.OpAdd:
		n.Add(x.number, y.number)
	case ir.OpSub:
		n.Sub(x.number, y.number)
		y.Plus, y.Minus, y.Equivalent = y.Minus, y.Plus, false
	case ir.OpMul:
		n.Mul(x.number, y.number)
	case ir.OpShl:
		n.Lsh(x.number, shift)
	case ir.OpLShr:
		n.Rsh(x.number, shift)
	case ir.OpAShr:
		n.Rsh(signed(x.number, bits), shift)
	case ir.OpAnd:
		n.And(x.number, y.number)
	case ir.OpOr:
		n.Or(x.number, y.number)
	default:
		n.Xor(x.number, y.number)
	}
	places, err := addPlaces(x.Address, y.Address)
	return sum{places, n}, err
}

func addPlaces(x, y Address) (Address, error) {
	var none Place
	if x.Plus == y.Minus {
		x.Plus, y.Minus, x.Equivalent = none, none, false
	}
	if y.Plus == x.Minus {
		y.Plus, x.Minus, y.Equivalent = none, none, false
	}
	if x.Plus != none && y.Plus != none || x.Minus != none && y.Minus != none {
		return x, errNoRelocation
	}
	return Address{Plus: cmp.Or(x.Plus, y.Plus), Minus: cmp.Or(x.Minus, y.Minus), Equivalent: x.Equivalent || y.Equivalent}, nil
}
