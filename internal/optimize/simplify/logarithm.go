package simplify

import (
	"math/big"

	"github.com/lathe-ir/lathe/ir"
)

// logarithmBits is enough for fp128 even when the two terms of a logarithm nearly cancel.
const logarithmBits = 320

// foldLogarithm returns the correctly rounded logl of a positive constant, or nil. Such a call leaves errno alone, and is
// assumed to round to nearest. libstdc++ makes two for each random float.
func foldLogarithm(v *ir.Value) *ir.Value {
	x := v.BigFloat()
	if x == nil || x.Sign() <= 0 {
		return nil
	}
	fraction := new(big.Float)
	exponent := precise(int64(x.MantExp(fraction)))
	sum := logOfFraction(fraction)
	return ir.ConstBigFloat(v.Type(), sum.Sub(sum, exponent.Mul(exponent, logOfFraction(big.NewFloat(0.5)))))
}

func precise(n int64) *big.Float { return new(big.Float).SetPrec(logarithmBits).SetInt64(n) }

// logOfFraction sums the series of 2 atanh((x-1) / (x+1)). With x from a half to one, each term gives three more bits.
func logOfFraction(x *big.Float) *big.Float {
	power, sum := precise(0).Sub(x, precise(1)), precise(0)
	power.Quo(power, precise(0).Add(x, precise(1)))
	square := precise(0).Mul(power, power)
	for i := range int64(logarithmBits / 3) {
		sum.Add(sum, precise(0).Quo(power, precise(2*i+1)))
		power.Mul(power, square)
	}
	return sum.Add(sum, sum)
}
