package jit

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

// mathsFunction returns the Go function that stands for one of C's, or nil. Each float function is the double
// one, rounded.
func mathsFunction(name string) any {
	if f := doubleFunction(name); f != nil {
		return f
	}
	base, isFloat := strings.CutSuffix(name, "f")
	if !isFloat {
		return nil
	}
	switch base {
	case "fma":
		return fusedMultiplyAdd32
	case "modf":
		return func(x float32, whole *float32) float32 {
			var wide float64
			fraction := splitFraction(float64(x), &wide)
			*whole = float32(wide)
			return float32(fraction)
		}
	case "sincos":
		return func(x float32, sin, cos *float32) {
			*sin, *cos = float32(math.Sin(float64(x))), float32(math.Cos(float64(x)))
		}
	}
	switch f := doubleFunction(base).(type) {
	case func(float64) float64:
		return func(x float32) float32 { return float32(f(float64(x))) }
	case func(float64, float64) float64:
		return func(x, y float32) float32 { return float32(f(float64(x), float64(y))) }
	case func(float64) int64:
		return func(x float32) int64 { return f(float64(x)) }
	case func(float64, int32) float64:
		return func(x float32, n int32) float32 { return float32(f(float64(x), n)) }
	case func(float64, *int32) float64:
		return func(x float32, n *int32) float32 { return float32(f(float64(x), n)) }
	}
	return nil
}

func doubleFunction(name string) any {
	switch name {
	case "sqrt":
		return math.Sqrt
	case "cbrt":
		return math.Cbrt
	case "fabs":
		return math.Abs
	case "floor":
		return math.Floor
	case "ceil":
		return math.Ceil
	case "trunc":
		return math.Trunc
	case "round":
		return math.Round
	case "rint", "nearbyint", "roundeven":
		return math.RoundToEven
	case "lround", "llround":
		return func(x float64) int64 { return int64(math.Round(x)) }
	case "lrint", "llrint":
		return func(x float64) int64 { return int64(math.RoundToEven(x)) }
	case "sin":
		return math.Sin
	case "cos":
		return math.Cos
	case "tan":
		return math.Tan
	case "sincos":
		return func(x float64, sin, cos *float64) { *sin, *cos = math.Sincos(x) }
	case "asin":
		return math.Asin
	case "acos":
		return math.Acos
	case "atan":
		return math.Atan
	case "atan2":
		return math.Atan2
	case "sinh":
		return math.Sinh
	case "cosh":
		return math.Cosh
	case "tanh":
		return math.Tanh
	case "asinh":
		return math.Asinh
	case "acosh":
		return math.Acosh
	case "atanh":
		return math.Atanh
	case "exp":
		return math.Exp
	case "exp2":
		return math.Exp2
	case "exp10":
		return func(x float64) float64 { return math.Pow(10, x) }
	case "expm1":
		return math.Expm1
	case "log":
		return math.Log
	case "log2":
		return math.Log2
	case "log10":
		return log10
	case "log1p":
		return math.Log1p
	case "pow":
		return math.Pow
	case "hypot":
		return math.Hypot
	case "erf":
		return math.Erf
	case "erfc":
		return math.Erfc
	case "tgamma":
		return math.Gamma
	case "fmod":
		return math.Mod
	case "remainder":
		return math.Remainder
	case "copysign":
		return math.Copysign
	case "fma":
		return math.FMA
	case "fmin":
		return ignoringNaN(math.Min)
	case "fmax":
		return ignoringNaN(math.Max)
	case "ldexp", "scalbn":
		return func(x float64, n int32) float64 { return math.Ldexp(x, int(n)) }
	case "frexp":
		return func(x float64, exponent *int32) float64 {
			fraction, n := math.Frexp(x)
			*exponent = int32(n)
			return fraction
		}
	case "modf":
		return splitFraction
	}
	return nil
}

// log10 is exact for powers of ten, as C's is and Go's is not. Programs count digits with it.
func log10(x float64) float64 {
	y := math.Log10(x)
	if whole := math.Round(y); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return y
}

func ignoringNaN(choose func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return choose(x, y)
	}
}

func splitFraction(x float64, whole *float64) (fraction float64) {
	if *whole, fraction = math.Modf(x); math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return fraction
}

// fusedMultiplyAdd32 rounds the sum to odd first, so that rounding twice gives what rounding once would.
func fusedMultiplyAdd32(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z) // exact
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)
	if (lost > 0 || lost < 0) && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// mathsModule returns a module that exports the function, and the callback that it needs.
func mathsModule(name string) (text string, callbacks map[string]any) {
	function := mathsFunction(name)
	t := reflect.TypeOf(function)
	spell := map[reflect.Kind]string{reflect.Float64: "double", reflect.Float32: "float", reflect.Int32: "i32", reflect.Int64: "i64", reflect.Pointer: "ptr"}
	var params []string
	for param := range t.Ins() {
		params = append(params, fmt.Sprintf("%s %%a%d", spell[param.Kind()], len(params)))
	}
	format := "declare void @go(%[2]s) define void @%[1]s(%[2]s) { tail call void @go(%[2]s) ret void }%[3]s"
	var result string
	if t.NumOut() == 1 {
		format, result = "declare %[3]s @go(%[2]s) define %[3]s @%[1]s(%[2]s) { %%r = tail call %[3]s @go(%[2]s) ret %[3]s %%r }", spell[t.Out(0).Kind()]
	}
	return fmt.Sprintf(format, name, strings.Join(params, ", "), result), map[string]any{"go": function}
}
