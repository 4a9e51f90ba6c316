package text

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// smallInteger takes a decimal integer of up to 18 digits, if that is what is at the cursor.
func (p *parser) smallInteger() (int64, bool) {
	start := p.pos
	if p.ch == '-' {
		start++
	}
	magnitude, end := p.digits(start)
	if end == start || end-start > 18 || byteClasses[p.at(end)] >= nameByte {
		return 0, false
	}
	if start > p.pos {
		magnitude = -magnitude
	}
	p.seek(end)
	return int64(magnitude), true
}

// integer reads a decimal integer. As in LLVM, one that is too large for t wraps.
func (p *parser) integer(t *ir.Type) *ir.Value {
	if x, ok := p.smallInteger(); ok {
		return p.ints.Int(t, x)
	}
	start, end := p.pos, p.span(p.pos, nameByte)
	text := p.src[start:end]
	if x, err := strconv.ParseInt(text, 10, 64); err == nil {
		p.seek(end)
		return p.ints.Int(t, x)
	}
	if len(text) > t.Bits()/3+64 {
		p.failAt(start, "the number is far too large for %s", t)
	}
	x, ok := new(big.Int).SetString(text, 10)
	if !ok && strings.HasPrefix(text, "0x") {
		p.failAt(start, "a hexadecimal integer is written u%s; without the u it is a floating-point number", text)
	} else if !ok {
		p.expected("an integer of type " + t.String())
	}
	p.seek(end)
	return ir.ConstBigInt(t, x)
}

// hexInteger reads u0x... or s0x..., whose highest set bit is its sign.
func (p *parser) hexInteger(t *ir.Type) *ir.Value {
	word := p.word()
	x, ok := new(big.Int).SetString(word[len("u0x"):], 16)
	if !ok {
		p.expected("a hexadecimal integer")
	}
	if word[0] == 's' && x.Sign() != 0 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(x.BitLen())))
	}
	p.take(word)
	return ir.ConstBigInt(t, x)
}

// numberBits takes a literal of a type of at most 64 bits, if one is at the cursor.
func (p *parser) numberBits(t *ir.Type) (uint64, bool) {
	if !isDigit(p.ch) && p.ch != '-' {
		return 0, false
	}
	if t.IsInt() {
		if x, ok := p.smallInteger(); ok {
			return uint64(x), true
		}
	}
	return p.value(t).AsConstant().Word(0), true
}

func (p *parser) float(t *ir.Type) *ir.Value {
	start := p.pos
	if !t.IsFloat() {
		p.expected("a value of type " + t.String())
	}
	var x float64
	if strings.HasPrefix(p.src[start:], "0x") {
		word := p.word()
		p.take(word)
		if len(word) > 2 && hexDigit(word[2]) > 15 {
			return p.markedFloat(word[2], word[3:], start)
		}
		x = math.Float64frombits(p.hexWord(word[2:], start))
	} else {
		x = p.decimalFloat()
	}
	if t.Bits() > 64 {
		p.failAt(start, "a constant of type %s must be written in its own hexadecimal form, as in %s", t, ir.ConstFloat(t, x).OperandString(false))
	}
	v := ir.ConstFloat(t, x)
	if exact, _ := v.FloatValue(); math.Float64bits(exact) != math.Float64bits(x) {
		p.failAt(start, "%s cannot hold this number exactly; the nearest is %s", t, v.OperandString(false))
	}
	return v
}

func (p *parser) decimalFloat() float64 {
	end := p.span(p.pos+1, nameByte)
	if p.at(end) == '+' && p.at(end-1)|0x20 == 'e' {
		end = p.span(end+1, digitByte)
	}
	text := p.src[p.pos:end]
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(x, 0) || !strings.Contains(text, ".") || strings.ContainsAny(text, "_xX") {
		p.expected("a floating-point number with a decimal point, such as 1.0")
	}
	p.seek(end)
	return x
}

func (p *parser) hexWord(digits string, start int) uint64 {
	x, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		p.failAt(start, "malformed hexadecimal floating-point constant")
	}
	return x
}

// markedFloat reads the digits of 0xH, 0xR, 0xK, 0xL or 0xM, whose letter gives the type.
func (p *parser) markedFloat(letter byte, digits string, start int) *ir.Value {
	switch {
	case letter == 'H' && len(digits) <= 4:
		return ir.ConstFloatBits(ir.Half, p.hexWord(digits, start), 0)
	case letter == 'R' && len(digits) <= 4:
		return ir.ConstFloatBits(ir.BFloat, p.hexWord(digits, start), 0)
	case letter == 'K' && len(digits) == 20:
		return ir.ConstFloatBits(ir.X86FP80, p.hexWord(digits[4:], start), p.hexWord(digits[:4], start))
	case (letter == 'L' || letter == 'M') && len(digits) == 32:
		t := ir.FP128
		if letter == 'M' {
			t = ir.PPCFP128
		}
		return ir.ConstFloatBits(t, p.hexWord(digits[:16], start), p.hexWord(digits[16:], start))
	}
	p.failAt(start, "malformed hexadecimal floating-point constant: 0xH and 0xR take 4 digits, 0xK 20, and 0xL and 0xM 32")
	return nil
}
