package dwarf

import "github.com/lathe-ir/lathe/ir"

// Source says how to get a value.
type Source struct {
	Kind SourceKind
	// Bits is the width of an integer or pointer, and zero for any other type. The bits of a register or slot above it are unspecified.
	Bits    uint8
	Number  uint64
	Address Address
}

// SourceKind is a kind of Source.
type SourceKind uint8

// The kinds.
const (
	Nowhere       SourceKind = iota
	InRegister               // the one whose DWARF number is Number
	OnEntry                  // what that register held when the function was entered
	InMemory                 // at Address
	Incoming                 // at Address, which is in the caller's frame
	Constant                 // Number itself
	FrameAddress             // Address itself
	GlobalAddress            // Address.Offset bytes into the global whose index is Number
)

const (
	wordBits             = 64
	shortRegisterNumbers = 32
)

// expression translates a DIExpression. That computes at the widths of its values, and DWARF in whole words, so the
// upper bits of an operand are put right before any operation that reads them.
type expression struct {
	fragment
	version byte
	// widths gives those of the items on the stack. That of a number is zero: it takes the width of the other operand.
	widths [8]uint8
	depth  int
}

// location appends where a binding's variable is, and reports whether that can be said.
func (e *expression) location(b *Binding, sources []Source) bool {
	if source := &sources[0]; len(b.steps) == 0 && !b.isAddress {
		switch source.Kind {
		case InRegister:
			e.register(source.Number)
		case InMemory, Incoming:
			e.start(&piece{address: source.Address, inFrame: true})
		default:
			e.push(source)
			e.put(opValue)
		}
		return !b.isList
	}
	if !b.isList && !e.pushInteger(&sources[0]) {
		return false
	}
	for i := 0; i < len(b.steps); {
		op, isLast := b.steps[i].Int, i+1 == len(b.steps)
		switch {
		case isLast && op == opValue:
			e.put(opValue)
			return e.depth == 1
		case isLast && op == opDeref && !b.isAddress: // the variable is in memory, and may be larger than a word
			return e.depth == 1 && e.widths[0] == wordBits
		}
		taken := e.step(op, b.steps[i+1:], sources)
		if taken < 0 {
			return false
		}
		i += 1 + taken
	}
	return e.depth == 1 && e.widths[0] == wordBits
}

func (e *expression) register(number uint64) {
	if number < shortRegisterNumbers {
		e.put(opRegister + byte(number))
		return
	}
	e.put(opNumberedRegister)
	e.unsigned(number)
}

// push appends the operations that put a value on DWARF's stack.
func (e *expression) push(source *Source) {
	switch source.Kind {
	case InRegister:
		e.put(opRegisterBase+byte(source.Number), 0)
	case OnEntry:
		if e.put(opEntryValue, 0); e.version < 5 {
			e.bytes[len(e.bytes)-2] = opGNUEntryValue
		}
		start := len(e.bytes)
		e.register(source.Number)
		e.bytes[start-1] = byte(len(e.bytes) - start)
	case Constant:
		if source.Bits == 1 {
			source.Number &= 1
		}
		e.constant(source.Number)
	case GlobalAddress:
		e.put(opAddress)
		e.numberFixup(fixupGlobal, uint32(source.Number))
		if offset := source.Address.Offset; offset != 0 {
			e.constant(uint64(offset))
			e.put(opPlus)
		}
	default:
		if e.start(&piece{address: source.Address, inFrame: true}); source.Kind != FrameAddress {
			e.put(opDeref)
		}
	}
}

func (e *expression) constant(n uint64) {
	if n <= opLastLiteral-opLiteral {
		e.put(opLiteral + byte(n))
		return
	}
	e.put(opSigned)
	e.signed(int64(n))
}

func (e *expression) pushInteger(source *Source) bool {
	if source.Bits == 0 || source.Kind == InRegister && source.Number >= shortRegisterNumbers {
		return false
	}
	e.push(source)
	return e.pushed(source.Bits)
}

func (e *expression) pushed(width uint8) bool {
	if e.depth == len(e.widths) {
		return false
	}
	e.widths[e.depth] = width
	e.depth++
	return true
}

// extend gives the top of the stack the upper bits that a value of some width should have.
func (e *expression) extend(width uint8, signed bool) {
	if width == 0 || width >= wordBits {
		return
	}
	if signed {
		e.constant(uint64(wordBits - width))
		e.put(opShiftLeft)
		e.constant(uint64(wordBits - width))
		e.put(opShiftSign)
		return
	}
	e.constant(1<<width - 1)
	e.put(opAnd)
}

// step translates one operation, and returns how many of the fields after it are its own, or -1 if it cannot.
func (e *expression) step(op uint64, rest []ir.Field, sources []Source) (taken int) {
	ok := true
	switch {
	case op == opArgument && len(rest) > 0:
		taken, ok = 1, rest[0].Int < uint64(len(sources)) && e.pushInteger(&sources[rest[0].Int])
	case (op == opUnsigned || op == opSigned) && len(rest) > 0:
		e.constant(rest[0].Int)
		taken, ok = 1, e.pushed(0)
	case op >= opLiteral && op <= opLastLiteral:
		e.put(byte(op))
		ok = e.pushed(0)
	case e.depth == 0:
		ok = false
	case op == opPlusUnsigned && len(rest) > 0:
		e.put(opPlusUnsigned)
		e.unsigned(rest[0].Int)
		taken = 1
	case op == opConvert && len(rest) >= 5 && rest[2].Int == opConvert:
		taken, ok = 5, e.convert(rest[0].Int, rest[3].Int, rest[1].Int == encodingSigned)
	case op == opNot || op == opNegate:
		e.put(byte(op))
	case op == opDeref:
		e.put(opDeref)
		ok = e.widths[e.depth-1] == wordBits
	case op == opDerefSize && len(rest) > 0:
		e.put(opDerefSize, byte(rest[0].Int))
		taken, ok = 1, e.widths[e.depth-1] == wordBits
	default:
		ok = e.depth > 1 && e.binary(op)
	}
	if !ok {
		return -1
	}
	return taken
}

func (e *expression) convert(from, to uint64, signed bool) bool {
	if from > wordBits || to > wordBits || to == 0 {
		return false
	}
	// What is narrower than a byte is read with the rest of its byte.
	if to > from || to%8 != 0 {
		e.extend(uint8(min(from, to)), signed && to > from)
	}
	e.widths[e.depth-1] = uint8(to)
	return true
}

// binary refuses remainders and orderings, for which an expression does not say whether they are signed.
func (e *expression) binary(op uint64) bool {
	e.depth--
	width := max(e.widths[e.depth-1], e.widths[e.depth])
	e.widths[e.depth-1] = width
	switch op {
	case opPlus, opMinus, opMultiply, opAnd, opOr, opExclusiveOr:
	case opShiftLeft:
		e.extend(e.widths[e.depth], false)
	case opShiftRight, opShiftSign, opDivide, opEqual, opNotEqual:
		if signed := op == opShiftSign || op == opDivide; width < wordBits {
			e.extend(width, signed)
			e.put(opSwap)
			e.extend(width, signed)
			e.put(opSwap)
		}
	default:
		return false
	}
	if e.put(byte(op)); op == opEqual || op == opNotEqual {
		e.widths[e.depth-1] = 1
	} else if width == 1 {
		e.extend(1, false)
	}
	return true
}
