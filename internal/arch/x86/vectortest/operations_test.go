package vectortest

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	integers    = []string{"i8", "i16", "i32", "i64"}
	oddIntegers = []string{"i1", "i7", "i24", "i128"}
	floats      = []string{"half", "float", "double"}
	everything  = []string{"i8", "i16", "i32", "i64", "half", "bfloat", "float", "double", "ptr", "i1", "i7", "i24", "i128"}
)

// shapesOf returns legal, narrow, odd and over-wide vectors of each element.
func shapesOf(elements ...string) (shapes []shape) {
	for _, elem := range elements {
		lanes := []int{1, 2, 3, 4, 7, 8}
		switch (shape{elem: elem}).bits() {
		case 1, 8:
			lanes = append(lanes, 16, 24, 32, 64, 128)
		case 16:
			lanes = append(lanes, 12, 16, 32, 48)
		case 32:
			lanes = append(lanes, 12, 16, 32)
		case 64:
			lanes = append(lanes, 16)
		case 128:
			lanes = lanes[:3]
		}
		for _, n := range lanes {
			shapes = append(shapes, shape{n, elem})
		}
	}
	return shapes
}

type probes []probe

func (ps *probes) add(in, out shape, format string, args ...any) {
	*ps = append(*ps, probe{in: in, out: out, code: fmt.Sprintf(format, args...)})
}

// constant spells the lanes of an integer vector.
func constant(s shape, lane func(i int) int64) string {
	lanes := make([]string, s.lanes)
	for i := range lanes {
		spare := max(0, 64-s.bits())
		lanes[i] = fmt.Sprint(s.elem, " ", lane(i)<<spare>>spare)
	}
	return "<" + strings.Join(lanes, ", ") + ">"
}

func splat(s shape, x int64) string { return constant(s, func(int) int64 { return x }) }

// spread is code that makes name a splat of the first lane of v.
func spread(s shape, name, v string) string {
	return fmt.Sprintf("%s = shufflevector $T %s, $T poison, %s zeroinitializer", name, v, s.ofWidth(32))
}

func (ps *probes) integerArithmetic(s shape, random *rand.Rand) {
	width := int64(s.bits())
	for _, op := range []string{"add", "sub", "mul", "and", "or", "xor"} {
		ps.add(s, s, "%%r = %s $T %%a, %%b", op)
	}
	ps.add(s, s, "%%n = xor $T %%a, %s; %%r = and $T %%b, %%n", splat(s, -1))
	ps.add(s, s, "%%r = mul $T %%a, %s", constant(s, func(int) int64 { return random.Int64() }))
	for _, p := range []string{"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"} {
		ps.add(s, s.ofWidth(1), "%%r = icmp %s $T %%a, %%b", p)
		ps.add(s, s, "%%m = icmp %s $T %%a, %s; %%r = select $M %%m, $T %%b, $T %%c", p, splat(s, []int64{0, -1, 1, 100, 1 << (width - 1)}[random.IntN(5)]))
	}
	if width == 1 {
		return
	}
	for _, factor := range []int64{-1, 3, 7, 8, 100} {
		ps.add(s, s, "%%r = mul $T %%a, %s", splat(s, factor))
	}
	counts := fmt.Sprintf("%%n = and $T %%b, %s", splat(s, 1<<(bits.Len(uint(width))-1)-1))
	for _, op := range []string{"shl", "lshr", "ashr"} {
		ps.add(s, s, "%s; %%r = %s $T %%a, %%n", counts, op)
		ps.add(s, s, "%s; %s; %%r = %s $T %%a, %%s", counts, spread(s, "%s", "%n"), op)
		ps.add(s, s, "%%r = %s $T %%a, %s", op, constant(s, func(int) int64 { return random.Int64N(width) }))
		for _, n := range []int64{1, width / 2, width - 1} {
			ps.add(s, s, "%%r = %s $T %%a, %s", op, splat(s, n))
		}
		// What is known of the operands' high bits picks the multiplication and the comparison.
		for _, n := range []int64{width / 2, width/2 + 1} {
			shifted := fmt.Sprintf("%%x = %s $T %%a, %s; %%y = %[1]s $T %%b, %[2]s", op, splat(s, n))
			ps.add(s, s, "%s; %%r = mul $T %%x, %%y", shifted)
			ps.add(s, s, "%s; %%z = ashr $T %%c, %s; %%r = mul $T %%z, %%x", shifted, splat(s, n))
			ps.add(s, s.ofWidth(1), "%s; %%r = icmp ult $T %%x, %%y", shifted)
			ps.add(s, s, "%s; %%r = udiv $T %%x, %s", shifted, splat(s, 7))
		}
	}
	for _, op := range []string{"udiv", "sdiv", "urem", "srem"} {
		ps.add(s, s, "%%e = and $T %%b, %s; %%d = or $T %%e, %s; %%r = %s $T %%a, %%d", splat(s, -2), splat(s, 2), op)
		ps.add(s, s, "%%r = %s $T %%a, %s", op, constant(s, func(i int) int64 { return int64(2 + i%50) }))
		ps.add(s, s, "%%r = %s $T %%a, %s", op, constant(s, func(int) int64 {
			return []int64{1, 2, 7, -2, -7, 14, 32, -1 << (min(width, 64) - 1)}[random.IntN(8)]
		}))
		for _, divisor := range []int64{1, 2, 3, 7, 14, 16, 60, -4, -7} {
			ps.add(s, s, "%%r = %s $T %%a, %s", op, splat(s, divisor))
		}
	}
}

func (ps *probes) integerIntrinsics(s shape) {
	for _, name := range []string{"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"} {
		ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%b)", name)
	}
	for _, name := range []string{"abs", "ctlz", "cttz"} {
		ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, i1 false)", name)
	}
	ps.add(s, s, "%%r = call $T @llvm.ctpop($T %%a)")
	for _, name := range []string{"add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"} {
		ps.add(s, s.scalar(), "%%r = call $E @llvm.vector.reduce.%s($T %%a)", name)
	}
	if s.bits() == 1 {
		return
	}
	ps.add(s, s, "%%r = call $T @llvm.bitreverse($T %%a)")
	if s.bits()%16 == 0 {
		ps.add(s, s, "%%r = call $T @llvm.bswap($T %%a)")
	}
	for _, name := range []string{"fshl", "fshr"} {
		ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%b, $T %%c)", name)
		ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%a, $T %s)", name, splat(s, 8))
		ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%b, $T %s)", name, splat(s, 3))
	}
	for _, sign := range "su" {
		ps.add(s, s.ofWidth(8), "%%r = call $R @llvm.%ccmp($T %%a, $T %%b)", sign)
		ps.add(s, s, "%%n = and $T %%b, %s; %%r = call $T @llvm.%cshl.sat($T %%a, $T %%n)", splat(s, 3), sign)
		for _, op := range []string{"add", "sub", "mul"} {
			ps.add(s, s, "%%p = call {$T, $M} @llvm.%c%s.with.overflow($T %%a, $T %%b); %%v = extractvalue {$T, $M} %%p, 0; "+
				"%%o = extractvalue {$T, $M} %%p, 1; %%r = select $M %%o, $T %%c, $T %%v", sign, op)
		}
	}
}

func TestIntegers(t *testing.T) {
	var ps probes
	random := rand.New(rand.NewPCG(2, 3))
	for _, s := range shapesOf(slices.Concat(integers, oddIntegers)...) {
		ps.integerArithmetic(s, random)
		ps.integerIntrinsics(s)
	}
	compareEverywhere(t, ps, 160)
}

func TestFloats(t *testing.T) {
	var ps probes
	for _, s := range shapesOf(floats...) {
		for _, op := range []string{"fadd", "fsub", "fmul", "fdiv", "frem"} {
			ps.add(s, s, "%%r = %s $T %%a, %%b", op)
		}
		twin := s.ofWidth(s.bits())
		ps.add(s, twin, "%%n = fneg $T %%a; %%r = bitcast $T %%n to $I")
		ps.add(s, twin, "%%n = call $T @llvm.fabs($T %%a); %%r = bitcast $T %%n to $I")
		ps.add(s, twin, "%%n = call $T @llvm.copysign($T %%a, $T %%b); %%r = bitcast $T %%n to $I")
		for _, name := range []string{"sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "sin"} {
			ps.add(s, s, "%%r = call $T @llvm.%s($T %%a)", name)
		}
		// Adding zero hides which zero came out, where either may.
		for _, name := range []string{"minnum", "maxnum"} {
			ps.add(s, s, "%%v = call $T @llvm.%s($T %%a, $T %%b); %%r = fadd $T %%v, zeroinitializer", name)
			ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T splat ($E 2.0))", name)
			ps.add(s, s.scalar(), "%%v = call $E @llvm.vector.reduce.f%s($T %%a); %%r = fadd $E %%v, 0.0", name[:3])
		}
		for _, name := range []string{"minimum", "maximum"} {
			ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%b)", name)
			ps.add(s, s.scalar(), "%%r = call $E @llvm.vector.reduce.f%s($T %%a)", name)
		}
		for _, p := range strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true") {
			ps.add(s, s.ofWidth(1), "%%r = fcmp %s $T %%a, %%b", p)
			ps.add(s, s, "%%m = fcmp %s $T %%a, %%b; %%r = select $M %%m, $T %%a, $T %%b", p)
			ps.add(s, s, "%%m = fcmp %s $T %%a, splat ($E 1.0); %%r = select $M %%m, $T splat ($E 1.0), $T %%a", p)
		}
		for _, classes := range []int{3, 96, 264, 519} {
			ps.add(s, s.ofWidth(1), "%%r = call $M @llvm.is.fpclass($T %%a, i32 %d)", classes)
		}
		if s.elem == "half" {
			continue
		}
		for _, name := range []string{"fma", "fmuladd"} {
			ps.add(s, s, "%%r = call $T @llvm.%s($T %%a, $T %%b, $T %%c)", name)
			ps.add(s, s, "%%x = fneg $T %%a; %%r = call $T @llvm.%s($T %%x, $T %%b, $T %%c)", name)
			ps.add(s, s, "%%z = fneg $T %%c; %%v = call $T @llvm.%s($T %%a, $T %%b, $T %%z); %%r = fdiv $T %%v, %%c", name)
			ps.add(s, s, "%%y = fneg $T %%b; %%z = fneg $T %%c; %%v = call $T @llvm.%s($T %%a, $T %%y, $T %%z); %%r = fdiv $T %%v, %%a", name)
		}
		// Small whole numbers are exact in any order, fused or not.
		small := ""
		for _, name := range "abc" {
			small += fmt.Sprintf("%%i%c = bitcast $T %%%[1]c to $I; %%j%[1]c = or $I %%i%[1]c, %s; %%k%[1]c = and $I %%j%[1]c, %[3]s; "+
				"%%s%[1]c = sitofp $I %%k%[1]c to $T; ", name, splat(twin, 1), splat(twin, 3))
		}
		for _, op := range []string{"fadd", "fmul"} {
			ps.add(s, s.scalar(), "%%x = extractelement $T %%b, i32 0; %%r = call $E @llvm.vector.reduce.%s($E %%x, $T %%a)", op)
			ps.add(s, s.scalar(), "%s%%r = call reassoc $E @llvm.vector.reduce.%s($E 2.0, $T %%sa)", small, op)
		}
		for _, sum := range []string{"fadd contract $T %sc, %p", "fsub contract $T %sc, %p", "fsub contract $T %p, %sc"} {
			ps.add(s, s, "%s%%p = fmul contract $T %%sa, %%sb; %%r = %s", small, sum)
		}
	}
	compareEverywhere(t, ps, 100)
}

func TestConversions(t *testing.T) {
	var ps probes
	allIntegers := slices.Concat(integers, oddIntegers)
	for _, s := range shapesOf(allIntegers...) {
		for _, elem := range allIntegers {
			switch to := s.of(elem); {
			case to.totalBits() > 2048:
			case to.bits() > s.bits():
				ps.add(s, to, "%%r = sext $T %%a to $R")
				ps.add(s, to, "%%r = zext $T %%a to $R")
				ps.add(s, to, "%%x = add $T %%a, %%b; %%r = zext $T %%x to $R")
				ps.add(s, to, "%%m = icmp sgt $T %%a, %%b; %%r = sext $M %%m to $R")
			case to.bits() < s.bits():
				ps.add(s, to, "%%r = trunc $T %%a to $R")
				for _, op := range []string{"lshr", "ashr"} {
					ps.add(s, to, "%%x = %s $T %%a, %s; %%r = trunc $T %%x to $R", op, splat(s, int64(s.bits()-to.bits())))
					ps.add(s, to, "%%x = %s $T %%a, %s; %%r = trunc $T %%x to $R", op, splat(s, int64(s.bits()-to.bits()-1)))
				}
			}
		}
		for _, elem := range floats {
			ps.add(s, s.of(elem), "%%r = sitofp $T %%a to $R")
			ps.add(s, s.of(elem), "%%r = uitofp $T %%a to $R")
			ps.add(s, s.of(elem), "%%x = ashr $T %%a, %s; %%r = sitofp $T %%x to $R", splat(s, int64(s.bits()/2)))
			ps.add(s, s.of(elem), "%%x = lshr $T %%a, %s; %%r = uitofp $T %%x to $R", splat(s, int64(s.bits()/2)))
		}
	}
	for _, s := range shapesOf(append(floats, "bfloat")...) {
		for _, elem := range floats {
			if to := s.of(elem); to.bits() > s.bits() {
				ps.add(s, to, "%%r = fpext $T %%a to $R")
			} else if to.bits() < s.bits() {
				ps.add(s, to, "%%r = fptrunc $T %%a to $R")
			}
		}
		for _, elem := range append(integers, "i24") {
			to := s.of(elem)
			inRange := "%%low = fcmp oge $T %%a, splat ($E %.1f); %%high = fcmp olt $T %%a, splat ($E %.1f); %%m = and $M %%low, %%high; " +
				"%%x = select $M %%m, $T %%a, $T zeroinitializer; %%r = %s $T %%x to $R"
			limit := math.Ldexp(1, to.bits()-1)
			if s.elem == "half" {
				limit = min(limit, 1<<14)
			}
			ps.add(s, to, inRange, -limit, limit, "fptosi")
			ps.add(s, to, inRange, 0.0, 2*limit, "fptoui")
			ps.add(s, to, "%%r = call $R @llvm.fptosi.sat($T %%a)")
			ps.add(s, to, "%%r = call $R @llvm.fptoui.sat($T %%a)")
		}
	}
	for _, s := range shapesOf(everything...) {
		if s.elem == "ptr" {
			continue
		}
		total := s.totalBits()
		whole := shape{0, fmt.Sprint("i", total)}
		ps.add(s, whole, "%%r = bitcast $T %%a to $R")
		ps.add(whole, s, "%%x = xor $T %%a, %%b; %%r = bitcast $T %%x to $R")
		ps.add(s.ofWidth(s.bits()), shape{0, fmt.Sprint("i", s.lanes)}, "%%m = icmp slt $T %%a, %%b; %%r = bitcast $M %%m to $R")
		for _, elem := range []string{"i1", "i8", "i16", "i24", "float", "double"} {
			if to := (shape{0, elem}); total%to.bits() == 0 && total/to.bits() <= 64 {
				ps.add(s, shape{total / to.bits(), elem}, "%%r = bitcast $T %%a to $R")
				if total == to.bits() {
					ps.add(s, to, "%%r = bitcast $T %%a to $R")
					ps.add(to, s, "%%r = bitcast $T %%a to $R")
				}
			}
		}
	}
	compareEverywhere(t, ps, 140)
}

// mask is code that makes %m from %b and %c, whatever their type.
func mask(s shape) string {
	if s.elem == "ptr" {
		return "%m = icmp ult $T %b, %c"
	}
	return "%bi = bitcast $T %b to $I; %ci = bitcast $T %c to $I; %m = icmp slt $I %bi, %ci"
}

// index is code that makes the i32 %i, a lane of s, and the i1 %flag.
func index(s shape) string {
	return fmt.Sprintf("%%byte = load i8, ptr %%pc; %%low = and i8 %%byte, 1; %%flag = icmp eq i8 %%low, 0; %%word = zext i8 %%byte to i32; %%i = urem i32 %%word, %d", s.lanes)
}

func TestLanesAndMasks(t *testing.T) {
	var ps probes
	random := rand.New(rand.NewPCG(4, 5))
	for _, s := range shapesOf(everything...) {
		for _, lane := range []int{0, 1 % s.lanes, s.lanes / 2, s.lanes - 1} {
			ps.add(s, s.scalar(), "%%r = extractelement $T %%a, i32 %d", lane)
			ps.add(s, shape{0, "i1"}, "%s; %%r = extractelement $M %%m, i64 %d", mask(s), lane)
			for _, base := range []string{"%a", "zeroinitializer"} {
				ps.add(s, s, "%%x = extractelement $T %%b, i32 0; %%r = insertelement $T %s, $E %%x, i32 %d", base, lane)
				if s.bits()%8 == 0 {
					ps.add(s, s, "%%x = load $E, ptr %%pb, align 1; %%r = insertelement $T %s, $E %%x, i32 %d", base, lane)
				}
			}
		}
		for _, base := range []string{"poison", "%a", "zeroinitializer"} {
			code, v := "", base
			for _, lane := range random.Perm(s.lanes) {
				if base == "poison" || random.IntN(2) == 0 {
					code += fmt.Sprintf("%%x%d = extractelement $T %%b, i32 %d; %%v%[1]d = insertelement $T %[3]s, $E %%x%[1]d, i32 %[1]d; ", lane, random.IntN(s.lanes), v)
					v = fmt.Sprintf("%%v%d", lane)
				}
			}
			ps.add(s, s, "%s%%r = freeze $T %s", code, v)
		}
		if s.bits()%8 == 0 {
			last := fmt.Sprintf("%%p = getelementptr i8, ptr %%pa, i32 %d; %%x = load $E, ptr %%p, align 1", (s.lanes-1)*s.bits()/8)
			ps.add(s, s, "%s; %%v = insertelement $T poison, $E %%x, i32 0; %s", last, spread(s, "%r", "%v"))
		}
		ps.add(s, s.scalar(), "%s; %%r = extractelement $T %%a, i32 %%i", index(s))
		ps.add(s, s, "%s; %%x = extractelement $T %%b, i32 0; %%r = insertelement $T %%a, $E %%x, i32 %%i", index(s))
		ps.add(s, s, "%s; %%r = select i1 %%flag, $T %%a, $T %%b", index(s))
		ps.add(s, s, "%s; br i1 %%flag, label %%yes, label %%no; yes: br label %%end; no: br label %%end; end: "+
			"%%r = phi $T [%%a, %%yes], [zeroinitializer, %%no]", index(s))
		ps.add(s, s, "%s; %s; br i1 %%flag, label %%yes, label %%no; yes: br label %%end; no: br label %%end; end: "+
			"%%p = phi $M [%%m, %%yes], [%s, %%no]; %%f = freeze $M %%p; %%r = select $M %%f, $T %%a, $T %%b",
			index(s), mask(s), constant(s.ofWidth(1), func(int) int64 { return random.Int64() }))
		ps.add(s, s, "%s; %%r = select $M %%m, $T %%a, $T zeroinitializer", mask(s))
		ps.add(s, s, "%s; %%r = select $M %%m, $T zeroinitializer, $T %%a", mask(s))
		ps.add(s, s, "%%r = select $M %s, $T %%a, $T %%b", constant(s.ofWidth(1), func(int) int64 { return random.Int64() }))
		for _, op := range []string{"and $M %m, %n", "xor $M %n, %m", "select $M %n, $M splat (i1 true), $M %m", "select $M %m, $M %n, $M %m"} {
			if bytes := s.ofWidth(8); s.bits() >= 8 {
				ps.add(s, s, "%s; %%x = load %s, ptr %%pa, align 1; %%n = icmp ugt %[2]s %%x, %s; %%k = %s; %%r = select $M %%k, $T %%a, $T %%b",
					mask(s), bytes, splat(bytes, 99), op)
			}
		}
		if s.lanes == 1 {
			continue // llc crashes on some of the rest
		}
		ps.add(s, s, "%%r = call $T @llvm.vector.reverse($T %%a)")
		ps.add(s, shape{2 * s.lanes, s.elem}, "%%r = call $R @llvm.vector.interleave2($T %%a, $T %%b)")
		ps.add(s, s, "%%r = call $T @llvm.vector.splice.left($T %%a, $T %%b, i32 %d)", s.lanes/2)
		ps.add(s, s, "%%r = call $T @llvm.vector.splice.right($T %%a, $T %%b, i32 1)")
		if s.bits() >= 8 && s.elem != "bfloat" { // llc gets the others wrong
			ps.add(s, s, "%s; %%r = call $T @llvm.experimental.vector.compress($T %%a, $M %%m, $T %%b)", mask(s))
		}
		ps.add(s, shape{0, "i32"}, "%s; %%r = call i32 @llvm.experimental.cttz.elts($M %%m, i1 false)", mask(s))
		ps.add(s, s.ofWidth(1), "%s; %%r = call $M @llvm.get.active.lane.mask(i32 %%i, i32 %d)", index(s), s.lanes/2+1)
		if part := (shape{s.lanes / 2, s.elem}); s.lanes%2 == 0 {
			ps.add(s, s, "%%x = call %s @llvm.vector.extract($T %%a, i64 %d); %%r = call $T @llvm.vector.insert($T %%b, %[1]s %%x, i64 0)", part, part.lanes)
			ps.add(s, part, "%%p = call {$R, $R} @llvm.vector.deinterleave2($T %%a); %%r = extractvalue {$R, $R} %%p, 1")
		}
	}
	compareEverywhere(t, ps, 140)
}

func TestMaskedMemory(t *testing.T) {
	var ps probes
	for _, s := range shapesOf(append(integers, "float", "double", "ptr", "half")...) {
		indices := s.ofWidth(32)
		// The second half of the lanes lies beyond the page, and is off.
		shifted := fmt.Sprintf("%s; %%k = and $M %%m, %s; %%from = getelementptr $E, ptr %%pa, i32 %d; %%to = getelementptr $E, ptr %%out, i32 %[3]d",
			mask(s), constant(s.ofWidth(1), func(i int) int64 { return int64(min(1, max(0, s.lanes-s.lanes/2-i))) }), s.lanes/2)
		reversed := constant(indices, func(i int) int64 { return int64(s.lanes - 1 - i) })
		for _, old := range []string{"%b", "zeroinitializer"} {
			ps.add(s, s, "%s; %%r = call $T @llvm.masked.load(ptr align 1 %%from, $M %%k, $T %s)", shifted, old)
		}
		ps.add(s, s, "%s; call void @llvm.masked.store($T %%a, ptr align 1 %%to, $M %%k)", shifted)
		ps.add(s, s, "%s; %%r = call $T @llvm.masked.expandload(ptr %%pa, $M %%m, $T %%b)", mask(s))
		ps.add(s, s, "%s; call void @llvm.masked.compressstore($T %%a, ptr %%out, $M %%m)", mask(s))
		for _, on := range []string{"%m", "splat (i1 true)", constant(s.ofWidth(1), func(i int) int64 { return int64(i) })} {
			ps.add(s, s, "%s; %%r = call $T @llvm.masked.load(ptr align 1 %%pa, $M %s, $T %%b)", mask(s), on)
			ps.add(s, s, "%s; %%p = getelementptr $E, ptr %%pa, %s %s; %%r = call $T @llvm.masked.gather(%s align 1 %%p, $M %s, $T %%b)",
				mask(s), indices, reversed, s.of("ptr"), on)
			ps.add(s, s, "%s; %%p = getelementptr $E, ptr %%out, %s %s; call void @llvm.masked.scatter($T %%a, %s align 1 %%p, $M %s)",
				mask(s), indices, reversed, s.of("ptr"), on)
		}
		if pointers := s.of("ptr"); !s.isFloat() && s.elem != "ptr" {
			ps.add(s, pointers, "%%p = inttoptr $T %%a to $R; %%r = getelementptr {i8, [5 x i32]}, $R %%p, $T %%b, i32 1, $T %%c")
			ps.add(s, s, "%%p = getelementptr i16, ptr %%pa, $T %%b; %%r = ptrtoint %s %%p to $T", pointers)
		}
	}
	compareEverywhere(t, ps, 50)
}

func TestArguments(t *testing.T) {
	var ps probes
	for _, s := range shapesOf(everything...) {
		ps = append(ps, probe{
			in: s, out: s, code: "%r = call $T $G($T %a, i32 7, $T %b, $T %c)",
			callee: "declare $T $G($T, i32, $T, $T)\ndefine $T $F($T %a, i32 %n, $T %b, $T %c) nounwind {\n" +
				"  %seven = icmp eq i32 %n, 7\n  %r = select i1 %seven, $T %c, $T %a\n  ret $T %r\n}",
		})
	}
	compareEverywhere(t, ps, 40)
}

// TestOddlyPassedArguments has vectors whose places differ from what their elements suggest.
func TestOddlyPassedArguments(t *testing.T) {
	var ps probes
	fillers := strings.Repeat("double 0.0, ", 8)
	for _, s := range []shape{{1, "half"}, {1, "bfloat"}, {1, "i136"}, {3, "i136"}, {2, "i192"}, {8, "float"}} {
		for _, convention := range []string{"ccc", "win64cc"} {
			head := convention + " $T $G(" + strings.Repeat("double, ", 8)
			ps = append(ps, probe{
				in: s, out: s, code: "%r = call " + convention + " $T $G(" + fillers + "$T %a, $T %b, $T %c)",
				callee: "declare " + head + "$T, $T, $T)\ndefine " + strings.Replace(head, "$G", "$F", 1) + "$T %a, $T %b, $T %c) nounwind {\n" +
					"  %slot = alloca $T\n  store volatile $T %b, ptr %slot\n  ret $T %c\n}",
			})
		}
	}
	compareEverywhere(t, ps, len(ps))
}

// TestResultsInManyRegisters returns the lanes of a vector as an array.
func TestResultsInManyRegisters(t *testing.T) {
	var ps probes
	for _, convention := range []string{"ccc", "fastcc"} {
		for _, s := range []shape{{3, "half"}, {4, "half"}, {3, "float"}, {5, "float"}, {4, "double"}} {
			array := fmt.Sprintf("%s [%d x $E]", convention, s.lanes)
			bare := strings.TrimPrefix(array, convention)
			ps = append(ps, probe{
				in: s, out: s, code: "%x = call " + array + " $G(ptr %pa); store" + bare + " %x, ptr %out, align 1",
				callee: "declare " + array + " $G(ptr)\ndefine " + array + " $F(ptr %p) nounwind {\n  %x = load" + bare + ", ptr %p, align 1\n  ret" + bare + " %x\n}",
			})
		}
	}
	compareEverywhere(t, ps, len(ps))
}

func TestIdioms(t *testing.T) {
	var ps probes
	for _, s := range shapesOf("i8", "i16") {
		wide := s.ofWidth(32)
		add := func(out shape, code string) {
			ps.add(s, out, "%s", strings.NewReplacer("$W", wide.String(), "$1", splat(wide, 1), "$H", splat(wide, int64(s.bits()))).Replace(code))
		}
		for _, ext := range [][2]string{{"zext", "zext"}, {"sext", "sext"}, {"zext", "sext"}} {
			both := fmt.Sprintf("%%x = %s $T %%a to $W; %%y = %s $T %%b to $W; ", ext[0], ext[1])
			add(s, both+"%p = mul $W %x, %y; %h = lshr $W %p, $H; %r = trunc $W %h to $T")
			add(s, both+"%p = mul $W %x, "+splat(wide, 20000)+"; %h = lshr $W %p, $H; %r = trunc $W %h to $T")
			add(s, both+"%p = add $W %x, %y; %q = add $W %p, $1; %h = lshr $W %q, $1; %r = trunc $W %h to $T")
			add(s, both+"%p = add $W %x, $1; %q = add $W %p, %y; %h = lshr $W %q, $1; %r = trunc $W %h to $T")
			add(s, both+"%q = add $W %x, %y; %h = lshr $W %q, $1; %r = trunc $W %h to $T")
			add(s, both+"%d = mul $W %y, %y; %h = call $W @llvm.usub.sat($W %x, $W %d); %r = trunc $W %h to $T")
			for _, to := range []shape{s.ofWidth(8), s.ofWidth(16)} {
				add(to, both+"%d = sub $W %x, %y; %h = call $W @llvm.abs($W %d, i1 false); %r = trunc $W %h to "+to.String())
			}
			add(wide, both+"%r = mul $W %x, %x")
			for _, low := range []int64{0, -1 << (s.bits() - 1)} {
				add(s, both+fmt.Sprintf("%%p = mul $W %%x, %%y; %%l = call $W @llvm.smax($W %%p, $W %s); %%h = call $W @llvm.smin($W %%l, $W %s); "+
					"%%r = trunc $W %%h to $T", splat(wide, low), splat(wide, low+1<<s.bits()-1)))
			}
			for _, term := range []string{
				"%t = add $W %x, zeroinitializer", "%t = mul $W %x, %y", "%t = mul $W %y, " + splat(wide, -300),
				"%d = sub $W %x, %y; %t = mul $W %d, %d", "%d = add $W %x, %y; %e = sub $W $1, %y; %t = mul $W %d, %e",
				"%d = sub $W %x, %y; %t = call $W @llvm.abs($W %d, i1 false)",
				"%d = sub $W %x, %y; %e = sub $W %y, %x; %m = icmp ugt $T %a, %b; %t = select $M %m, $W %d, $W %e",
				"%d = sub $W %x, %y; %e = sub $W %y, %x; %m = icmp ugt $T %b, %a; %t = select $M %m, $W %d, $W %e",
			} {
				add(wide, both+term+"; %r = add $W %t, $1")
				if sums := (shape{s.lanes / 4, "i32"}); s.lanes%16 == 0 && s.lanes&(s.lanes-1) == 0 { // llc crashes on fewer sums
					add(wide.scalar(), both+term+fmt.Sprintf("; %%s = call %s @llvm.vector.partial.reduce.add(%[1]s %s, $W %%t); "+
						"%%r = call i32 @llvm.vector.reduce.add(%[1]s %%s)", sums, splat(sums, 1)))
				}
				loop := "br label %start; start: br label %loop; loop: %i = phi i32 [0, %start], [%j, %loop]; " +
					"%sum = phi $W [$1, %start], [%next, %loop]; " + both + term + "; %next = add $W %t, %sum; %j = add i32 %i, 1; " +
					"%more = icmp ult i32 %j, 3; br i1 %more, label %loop, label %end; end: %total = call i32 @llvm.vector.reduce.add($W %next); "
				add(wide.scalar(), loop+"%r = add i32 %total, 0")
				add(wide.scalar(), loop+"%lane = extractelement $W %sum, i32 0; %r = xor i32 %total, %lane")
			}
		}
		if half := (shape{s.lanes / 2, "i32"}); s.lanes%2 == 0 {
			code := ""
			for parity := range int64(2) {
				for _, name := range "ab" {
					code += fmt.Sprintf("%%s%c%d = shufflevector $T %%%[1]c, $T poison, $R %[3]s; %%x%[1]c%[2]d = sext %[4]s %%s%[1]c%[2]d to $R; ",
						name, parity, constant(half, func(i int) int64 { return 2*int64(i) + parity }), half.of(s.elem))
				}
			}
			add(half, code+"%p = mul $R %xa0, %xb0; %q = mul $R %xb1, %xa1; %r = add $R %q, %p")
		}
	}
	compareEverywhere(t, ps, 70)
}

// TestInterleavings interleaves four vectors, takes them apart again, and adds neighbouring lanes.
func TestInterleavings(t *testing.T) {
	var ps probes
	mask := func(n int, lane func(i int) int) string {
		return shape{n, "i32"}.String() + " " + constant(shape{n, "i32"}, func(i int) int64 { return int64(lane(i)) })
	}
	for _, s := range []shape{{8, "i8"}, {16, "i8"}, {32, "i8"}, {2, "i16"}, {6, "i16"}, {8, "i16"}, {16, "i16"}, {4, "i32"}, {8, "float"}, {4, "i64"}} {
		n, pair, all := s.lanes, shape{2 * s.lanes, s.elem}, shape{4 * s.lanes, s.elem}
		pairs := fmt.Sprintf("%%x = shufflevector $T %%a, $T %%b, %s; %%z = shufflevector $T %%b, $T %%a, %s; %%y = shufflevector $T %%c, $T %%z, %[1]s; ",
			mask(2*n, func(i int) int { return i }), mask(n, func(i int) int { return n + n/2 - i }))
		pick := func(name, from string, lane func(i int) int) string {
			return fmt.Sprintf("%s = shufflevector %s %%x, %[2]s %s, %s; ", name, pair, from, mask(n, lane))
		}
		for first := range 4 {
			ps.add(s, s, "%s%%w = shufflevector %s %%x, %[2]s %%y, %s; %%r = shufflevector %s %%w, %[4]s poison, %s", pairs, pair,
				mask(4*n, func(i int) int { return i%4*n + i/4 }), all, mask(n, func(i int) int { return first*n + i }))
			ps.add(s, s, "%s%s%%r = freeze $T %%v", pairs, pick("%v", "%y", func(i int) int { return first + 4*i }))
		}
		if s.elem == "i16" {
			even, odd := pick("%even", "poison", func(i int) int { return 2 * i }), pick("%odd", "poison", func(i int) int { return 2*i + 1 })
			ps.add(s, s, "%s%s%s%%r = add $T %%odd, %%even", pairs, even, odd)
		}
	}
	compareEverywhere(t, ps, len(ps))
}

// TestProductsOfHalves multiplies lanes of which some halves are zero, by way of narrower lanes and of scalars.
func TestProductsOfHalves(t *testing.T) {
	var ps probes
	random := rand.New(rand.NewPCG(8, 9))
	for _, lanes := range []int{2, 3, 4, 8, 10} {
		s, halves := shape{lanes, "i64"}, shape{2 * lanes, "i32"}
		add := func(code string) {
			ps.add(s, s, "%s", strings.ReplaceAll("%w = bitcast $T %a to $H; "+code+"; %y = and $T %b, "+splat(s, 1<<32-1)+"; %r = mul $T %x, %y", "$H", halves.String()))
		}
		for range 8 {
			// Every high half is cleared, but perhaps for one.
			odd := random.IntN(4 * lanes)
			kept := func(i int) bool { return i%2 == 0 || i == odd }
			choose := func(ifKept, ifCleared func(i int) int) string {
				return constant(halves, func(i int) int64 {
					if kept(i) {
						return int64(ifKept(i))
					}
					return int64(ifCleared(i))
				})
			}
			mask := choose(func(int) int { return -1 }, func(int) int { return 0 })
			moved := choose(func(i int) int { return (i + 1) % halves.lanes }, func(i int) int { return halves.lanes + i })
			add("%h = and $H %w, " + mask + "; %x = bitcast $H %h to $T")
			add("%h = shufflevector $H %w, $H zeroinitializer, $H " + moved + "; %x = bitcast $H %h to $T")
			add(fmt.Sprintf("%%e = extractelement $H %%w, i32 1; %%h = insertelement $H %s, i32 %%e, i32 %d; %%x = bitcast $H %%h to $T", mask, odd/2))
		}
		for _, ext := range []string{"zext", "sext"} {
			scalar := "%e = extractelement $H %w, i32 1; %l = " + ext + " i32 %e to i64; "
			add(scalar + "%x = insertelement $T %a, i64 %l, i32 1")
			add(scalar + "%v = insertelement $T poison, i64 %l, i32 0; " + spread(s, "%x", "%v"))
			ps.add(s, s, "%s", strings.ReplaceAll("%w = bitcast $T %a to $H; "+scalar+"%v = insertelement $T poison, i64 %l, i32 0; "+
				spread(s, "%x", "%v")+"; %y = ashr $T %b, "+splat(s, 32)+"; %r = mul $T %x, %y", "$H", halves.String()))
		}
	}
	compareEverywhere(t, ps, 70)
}

// randomMask returns lanes of two vectors of n lanes. Most masks have the kind of order that some instruction needs.
func randomMask(random *rand.Rand, n, length int) []int {
	mask := make([]int, length)
	group, run := min(n, 2<<random.IntN(4)), 1<<random.IntN(4)
	start, stride, choices := random.IntN(2*n), 1+random.IntN(4), random.Perm(2*n)
	kind, second := random.IntN(11), n*random.IntN(2)
	for i := range mask {
		switch from := &mask[i]; kind {
		case 0:
			*from = random.IntN(n + second)
		case 1: // blends
			*from = i%n + choices[i/run%n]%2*n
		case 2: // runs
			*from = choices[i/run%n]/run*run%(n+second) + i%run
		case 3: // the same in each group
			*from = i/group*group%n + choices[i%group]%group + choices[i%group]/n*second
		case 4: // interleavings
			*from = start/group*group/2 + i/run/2*run + i%run + i/run%2*second
		case 5:
			*from = start + i
		case 6:
			*from = start%stride + i*stride
		case 7: // splats
			*from = start*(second/n)/run*run + i%run
		case 8: // one lane changed
			if *from = i; i == start%length {
				*from = choices[0]
			}
		case 9: // rotations in each group
			*from = i/group*group + (i+start)%group + (i%group+start%group)/group*second
		case 10: // many-way interleavings
			*from = i%stride*(2*n/stride) + i/stride
		}
		mask[i] %= 2 * n
	}
	return mask
}

func TestShuffles(t *testing.T) {
	var ps probes
	random := rand.New(rand.NewPCG(6, 7))
	shapes := shapesOf(everything...)
	for _, elem := range append(integers, "float", "double") {
		for range 12 {
			lanes := 128 / shape{elem: elem}.bits()
			shapes = append(shapes, shape{lanes, elem}, shape{2 * lanes, elem}, shape{lanes * (1 + random.IntN(6)), elem})
		}
	}
	for _, s := range shapes {
		for range 30 {
			out := shape{max(1, s.lanes*[]int{6, 6, 6, 6, 12, 3, 2}[random.IntN(7)]/6), s.elem}
			lanes, kept, poisoned := make([]string, out.lanes), make([]int64, out.lanes), random.IntN(3) == 0
			for i, from := range randomMask(random, s.lanes, out.lanes) {
				if lanes[i], kept[i] = fmt.Sprint("i32 ", from), 1; poisoned && random.IntN(3) == 0 {
					lanes[i], kept[i] = "i32 poison", 0
				}
			}
			// The mask that hides the poison lanes is opaque, so that it is not merged with the shuffle.
			hide := "%r = freeze $R %s"
			if flags := out.ofWidth(8); poisoned {
				hide = fmt.Sprintf("%%slot = alloca %s; store volatile %[1]s %s, ptr %%slot; %%k = load volatile %[1]s, ptr %%slot; "+
					"%%m = icmp ne %[1]s %%k, zeroinitializer; %%r = select %[3]s %%m, $R %%s, $R zeroinitializer",
					flags, constant(flags, func(i int) int64 { return kept[i] }), out.ofWidth(1))
			}
			ps.add(s, out, "%%s = shufflevector $T %%a, $T %s, %s <%s>; %s", []string{"%b", "%b", "%b", "%a", "zeroinitializer"}[random.IntN(5)],
				out.ofWidth(32), strings.Join(lanes, ", "), hide)
		}
	}
	compareEverywhere(t, ps, 250)
}
