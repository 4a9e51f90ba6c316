package legalize_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A probe is a function that testdata/compare.c runs on edge values. Its code reads %a, %b and %c, or the
// memory at %pa, %pb and %pc that they came from, and defines %r. It must not depend on poison.
type probe struct {
	result   string
	operands []string
	code     string
}

// A suite collects probes. In their text, T stands for the type in hand.
type suite struct {
	probes []probe
	shared string // functions that each side defines for the other to call, named @me.* and @you.*
	random *rand.Rand
	t      string
}

func newSuite() *suite { return &suite{random: rand.New(rand.NewPCG(1, 2))} }

// add takes a signature such as "i1: T T", and code whose lines end in semicolons.
func (s *suite) add(signature, format string, args ...any) {
	expand := strings.NewReplacer("T", s.t, ";", "\n").Replace
	result, operands, _ := strings.Cut(expand(signature), ":")
	s.probes = append(s.probes, probe{result, strings.Fields(operands), expand(fmt.Sprintf(strings.ReplaceAll(format, "$", "%%"), args...))})
}

var floatShapes = map[string][2]int{
	"half": {16, 5}, "bfloat": {16, 8}, "float": {32, 8}, "double": {64, 11}, "x86_fp80": {80, 15}, "fp128": {128, 15},
}

// shapeOf returns the width of a scalar type, and that of its exponent.
func shapeOf(t string) (bits, exponent int) {
	if shape, ok := floatShapes[t]; ok {
		return shape[0], shape[1]
	}
	bits, _ = strconv.Atoi(strings.TrimPrefix(t, "i"))
	return bits, 0
}

// constant returns an integer of the given width, with runs of equal bits more often than chance has them.
func (s *suite) constant(bits int) *big.Int {
	x := new(big.Int)
	for i := range 1 + s.random.IntN(bits) {
		x.SetBit(x, i, uint(s.random.IntN(2)))
	}
	switch s.random.IntN(4) {
	case 0:
		x.SetBit(new(big.Int), s.random.IntN(bits), 1)
	case 1:
		x.Rsh(x, 1).Not(x)
	}
	return x
}

// module returns the probes' functions, and the table of them under the given prefix.
func (s *suite) module(prefix, other string) string {
	var text, table strings.Builder
	text.WriteString(moduleHeader + "%shape = type {i32, i32}\n%probe = type {ptr, ptr, [3 x %shape], %shape, i32}\n")
	for i, p := range s.probes {
		strict, attributes := 0, ""
		if strings.Contains(p.code, "constrained") {
			strict, attributes = 1, "strictfp"
		}
		fmt.Fprintf(&text, "define internal void @f%d(ptr %%pa, ptr %%pb, ptr %%pc, ptr %%out) %s {\nentry:\n", i, attributes)
		shapes := []string{"%shape zeroinitializer", "%shape zeroinitializer", "%shape zeroinitializer"}
		for n, t := range p.operands {
			name := 'a' + rune(n)
			bits, exponent := shapeOf(t)
			shapes[n] = fmt.Sprintf("%%shape {i32 %d, i32 %d}", bits, exponent)
			if whole := (bits + 63) &^ 63; exponent == 0 && whole != bits { // leave rubbish in the spare bits
				fmt.Fprintf(&text, "%%%c.whole = load i%d, ptr %%p%[1]c\n%%%[1]c = trunc i%[2]d %%%[1]c.whole to %[3]s\n", name, whole, t)
			} else {
				fmt.Fprintf(&text, "%%%c = load %s, ptr %%p%[1]c\n", name, t)
			}
		}
		fmt.Fprintf(&text, "%s\nstore %s %%r, ptr %%out\nret void\n}\n", p.code, p.result)
		name := fmt.Sprintf("f%d %s", i, strings.NewReplacer("\n", ";", "@", "", `"`, "'").Replace(p.code))
		fmt.Fprintf(&text, "@name%d = private constant [%d x i8] c\"%s\\00\"\n", i, len(name)+1, name)
		bits, exponent := shapeOf(p.result)
		fmt.Fprintf(&table, ",\n%%probe {ptr @name%d, ptr @f%[1]d, [3 x %%shape] [%s], %%shape {i32 %d, i32 %d}, i32 %d}",
			i, strings.Join(shapes, ", "), bits, exponent, strict)
	}
	fmt.Fprintf(&text, "@%s_count = constant i32 %d\n@%[1]s_probes = constant [%[2]d x %%probe] [%s]\n", prefix, len(s.probes), table.String()[1:])
	return strings.NewReplacer("@me.", "@"+prefix+".", "@you.", "@"+other+".").Replace(text.String() + s.shared + moduleFooter)
}

const moduleHeader = `target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
`

const moduleFooter = `@literal = private constant [7 x i8] c"gfedcba"
declare double @sqrt(double)
declare float @fminf(float, float)
declare double @round(double)
declare ptr @__errno_location()
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
`

var (
	integerWidths = []int{1, 3, 8, 16, 17, 24, 32, 40, 56, 63, 64, 65, 96, 128, 129, 200, 256}
	floatTypes    = []string{"half", "bfloat", "float", "double", "x86_fp80", "fp128"}
)

func (s *suite) useInt(bits int) { s.t = "i" + strconv.Itoa(bits) }

// safeDivisor defines %d as %b, or as 1 where dividing by %b is undefined.
const safeDivisor = "$z = icmp eq T $b, 0; $m = icmp eq T $b, -1; $bad = or i1 $z, $m; $d = select i1 $bad, T 1, T $b;"

// safeAmount defines %n as an amount below the width.
func safeAmount(bits int) string {
	if bits == 1 {
		return "$n = and T $b, 0;"
	}
	return fmt.Sprintf("$low = and T $b, %d; $n = urem T $low, %d;", 1<<min(bits, 9)-1, bits)
}

func integerProbes(s *suite) {
	for _, bits := range integerWidths {
		s.useInt(bits)
		for op := range strings.FieldsSeq("add sub mul and or xor") {
			s.add("T: T T", "$r = %s T $a, $b", op)
		}
		for op := range strings.FieldsSeq("shl lshr ashr") {
			s.add("T: T T", safeAmount(bits)+"$r = %s T $a, $n", op)
			s.add("T: T", "$r = %s T $a, %d", op, s.random.IntN(bits))
			s.add("T: T", "$r = %s T $a, %d", op, (bits-1)&^63)
		}
		if bits > 16 { // poison must still compile
			s.add("T: T", "$p = ashr T $a, 1000; $f = freeze T $p; $r = sub T $f, $f")
		}
		for op := range strings.FieldsSeq("udiv urem sdiv srem") {
			if bits > 1 || op[0] == 'u' {
				s.add("T: T T", safeDivisor+"$r = %s T $a, $d", op)
			}
		}
		for p := range strings.FieldsSeq("eq ne ult ule ugt uge slt sle sgt sge") {
			s.add("i1: T T", "$r = icmp %s T $a, $b", p)
			s.add("i1: T", "$r = icmp %s T $a, %d", p, -s.random.IntN(2))
		}
		s.add("T:", "store T %d, ptr $pb; $r = load T, ptr $pb", s.constant(bits))
		s.add("i64: T", "$p = getelementptr i16, ptr null, T $a; $r = ptrtoint ptr $p to i64")
		s.add("T: T", "$p = inttoptr T $a to ptr; $r = ptrtoint ptr $p to T")
		for _, key := range []*big.Int{new(big.Int), new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), uint(bits-1)), big.NewInt(1))} {
			s.add("i8: T", "switch T $a, label $end [T -1, label $x T %d, label $y]; x: br label $end; y: br label $end;"+
				"end: $r = phi i8 [1, $entry], [2, $x], [3, $y]", key)
		}
		s.add("T: T T i3", "br label $loop; loop: $x = phi T [$a, $entry], [$y, $loop]; $y = phi T [$b, $entry], [$r, $loop];"+
			"$i = phi i3 [$c, $entry], [$j, $loop]; $r = add T $x, $y; $j = add i3 $i, 1; $done = icmp eq i3 $j, 0;"+
			"br i1 $done, label $end, label $loop; end:")
	}
	for range 300 {
		s.chain()
	}
}

// chain adds random operations that change width as they go, to try what is known of spare bits.
func (s *suite) chain() {
	pick := func(choices string) string {
		words := strings.Fields(choices)
		return words[s.random.IntN(len(words))]
	}
	bits := integerWidths[1+s.random.IntN(len(integerWidths)-1)]
	s.useInt(bits)
	code, values := "", []string{"$a", "$b"}
	for i := range 7 {
		x, y := values[len(values)-1], pick(strings.Join(values, " ")+" "+s.constant(bits).String())
		name := "$v" + strconv.Itoa(i)
		switch s.random.IntN(6) {
		case 0:
			code += fmt.Sprintf("%s = %s T %s, %d;", name, pick("shl lshr ashr"), x, s.random.IntN(bits))
		case 1:
			code += fmt.Sprintf("%s.c = icmp %s T %s, %s; %[1]s = select i1 %[1]s.c, T %[4]s, T %[5]s;",
				name, pick("eq ult slt uge sgt"), x, y, pick(strings.Join(values, " ")))
		case 2:
			code += fmt.Sprintf("%s.t = trunc T %s to i%d; %[1]s = %[4]s i%[3]d %[1]s.t to T;", name, x, 1+s.random.IntN(bits-1), pick("zext sext"))
		default:
			code += fmt.Sprintf("%s = %s T %s, %s;", name, pick("add sub mul and and or xor"), x, y)
		}
		values = append(values, name)
	}
	s.add("i320: T T", code+"$r = %s T $v6 to i320", pick("zext sext"))
}

func divisionProbes(s *suite) {
	for _, bits := range []int{8, 16, 24, 32, 64, 128} {
		s.useInt(bits)
		least := new(big.Int).Lsh(big.NewInt(-1), uint(bits-1))
		divisors := []*big.Int{least, new(big.Int).Not(least), s.constant(bits), s.constant(bits), s.constant(bits)}
		for _, d := range []int64{1, 2, 3, 7, 10, 14, 64, 100, -2, -7, -12} {
			divisors = append(divisors, big.NewInt(d))
		}
		if bits == 128 {
			divisors = append(divisors, new(big.Int).SetUint64(1e19), new(big.Int).SetUint64(1<<64-1), big.NewInt(-1e18))
		}
		for _, d := range divisors {
			if d.Sign() == 0 || d.Cmp(big.NewInt(-1)) == 0 {
				continue
			}
			for _, sign := range "us" {
				s.add("T: T", "$r = %cdiv T $a, %d", sign, d)
				s.add("T: T", "$q = %cdiv T $a, %d; $m = %[1]crem T $a, %[2]d; $r = xor T $q, $m", sign, d)
				s.add("T: T", "$m = %crem T $a, %d; $x = sub T $a, $m; $r = %[1]cdiv exact T $x, %[2]d", sign, d)
				s.add("i1: T i1", "$m = %crem T $a, %d; $s = select i1 $b, T $m, T 0; $x = sub T $a, $s; $y = %[1]crem T $x, %[2]d; $r = icmp eq T $y, 0", sign, d)
			}
			s.add("T: T", "$x = lshr T $a, %d; $r = urem T $x, %d", 1+s.random.IntN(3), d)
		}
	}
}

func integerIntrinsicProbes(s *suite) {
	for _, bits := range []int{1, 3, 8, 16, 24, 32, 48, 64, 80, 128, 192} {
		s.useInt(bits)
		for name := range strings.FieldsSeq("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat") {
			s.add("T: T T", "$r = call T @llvm.%s(T $a, T $b)", name)
		}
		for name := range strings.FieldsSeq("abs ctlz cttz") {
			s.add("T: T", "$r = call T @llvm.%s(T $a, i1 false)", name)
		}
		for name := range strings.FieldsSeq("ctpop bitreverse bswap") {
			if name != "bswap" || bits%16 == 0 {
				s.add("T: T", "$r = call T @llvm.%s(T $a)", name)
			}
		}
		for name := range strings.FieldsSeq("sadd uadd ssub usub smul umul") {
			s.add("i1: T T", "$s = call {T, i1} @llvm.%s.with.overflow(T $a, T $b); $v = extractvalue {T, i1} $s, 0;"+
				"store T $v, ptr $pc; $r = extractvalue {T, i1} $s, 1", name)
		}
		for _, side := range "lr" {
			if bits <= 128 { // llc cannot compile the others
				s.add("T: T T T", "$r = call T @llvm.fsh%c(T $a, T $b, T $c)", side)
				s.add("T: T T", "$r = call T @llvm.fsh%c(T $a, T $a, T $b)", side)
			}
			s.add("T: T T", "$r = call T @llvm.fsh%c(T $a, T $b, T %d)", side, s.constant(bits))
		}
		for _, sign := range "su" {
			s.add("i8: T T", "$r = call i8 @llvm.%ccmp(T $a, T $b)", sign)
			s.add("T: T T", safeAmount(bits)+"$r = call T @llvm.%cshl.sat(T $a, T $n)", sign)
			if bits >= 8 && bits <= 32 {
				s.add("T: T T", "$r = call T @llvm.%cmul.fix(T $a, T $b, i32 3)", sign)
				s.add("T: T T", "$r = call T @llvm.%cmul.fix.sat(T $a, T $b, i32 %d)", sign, bits/2)
			}
			if bits >= 8 && bits <= 24 {
				s.add("T: T T", safeDivisor+"$r = call T @llvm.%cdiv.fix.sat(T $a, T $d, i32 %d)", sign, bits/2)
			}
		}
	}
	s.add("i16: i16 i16", "$r = call i16 @llvm.clmul(i16 $a, i16 $b)")
	s.add("i64: i64 i64", "$p = inttoptr i64 $a to ptr; $q = call ptr @llvm.ptrmask(ptr $p, i64 $b); $r = ptrtoint ptr $q to i64")
}

func floatProbes(s *suite) {
	for i, t := range floatTypes {
		s.t = t
		bits, _ := shapeOf(t)
		s.add("T: T", "$r = fneg T $a")
		for op := range strings.FieldsSeq("fadd fsub fmul fdiv frem") {
			s.add("T: T T", "$r = %s T $a, $b", op)
		}
		for p := range strings.FieldsSeq("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true") {
			s.add("i1: T T", "$r = fcmp %s T $a, $b", p)
		}
		for _, wider := range floatTypes[max(i+1, 2):] {
			s.add(wider+": T", "$r = fpext T $a to %s", wider)
			if t != "bfloat" || wider != "fp128" {
				s.add("T: "+wider, "$r = fptrunc %s $a to T", wider)
			}
		}
		for name := range strings.FieldsSeq("sqrt fabs floor ceil trunc rint nearbyint round roundeven sin cos tan asin acos atan " +
			"sinh cosh tanh exp exp2 exp10 log log2 log10") {
			s.add("T: T", "$r = call T @llvm.%s(T $a)", name)
		}
		for name := range strings.FieldsSeq("copysign pow atan2 minimum maximum minimumnum maximumnum") {
			// llc cannot compile the others, or miscompiles the expansion. They are in testdata/run.
			if (bits <= 64 || !strings.Contains(name, "imum")) && (t != "bfloat" || name != "copysign") {
				s.add("T: T T", "$r = call T @llvm.%s(T $a, T $b)", name)
			}
		}
		for name := range strings.FieldsSeq("minnum maxnum") { // either zero may win
			s.add("T: T T", "$m = call T @llvm.%s(T $a, T $b); $r = fadd T $m, zeroinitializer", name)
		}
		if t != "bfloat" { // llc rounds its sum twice
			s.add("T: T T T", "$r = call T @llvm.fma(T $a, T $b, T $c)")
			// The product is exact, so it makes no difference whether the operation is fused.
			s.add("T: i5 i5 T", "$x = sitofp i5 $a to T; $y = sitofp i5 $b to T; $r = call T @llvm.fmuladd(T $x, T $y, T $c)")
		}
		s.add("T: T i8", "$n = sext i8 $b to i32; $r = call T @llvm.powi(T $a, i32 $n)")
		if bits > 16 { // llc rounds each product to the short format
			s.add("T: T", "$r = call T @llvm.powi(T $a, i32 -5)")
		}
		s.add("T: T i32", "$r = call T @llvm.ldexp(T $a, i32 $b)")
		s.add("T: T", "$s = call {T, i32} @llvm.frexp(T $a); $r = extractvalue {T, i32} $s, 0; $e = extractvalue {T, i32} $s, 1; store i32 $e, ptr $pc")
		for name := range strings.FieldsSeq("modf sincos") {
			if bits == 16 && name == "modf" {
				continue // llc cannot compile it
			}
			s.add("T: T", "$s = call {T, T} @llvm.%s(T $a); $x = extractvalue {T, T} $s, 0; $y = extractvalue {T, T} $s, 1; $r = fsub T $x, $y", name)
		}
		for range 12 {
			s.add("i1: T", "$r = call i1 @llvm.is.fpclass(T $a, i32 %d)", s.random.IntN(1024))
		}
		s.add(fmt.Sprintf("i1: i%d", bits), "$x = bitcast i%d $a to T; $r = call i1 @llvm.is.fpclass(T $x, i32 2)", bits)
		s.conversions()
	}
}

func builtinProbes(s *suite) {
	s.t = "double"
	s.add("T: T", "$e = call ptr @__errno_location(); store i32 0, ptr $e; $r = call T @sqrt(T $a); $n = load i32, ptr $e; store i32 $n, ptr $pc")
	s.add("T: T", "$r = call T @round(T $a)")
	s.add("float: float float", "$m = call float @fminf(float $a, float $b); $r = fadd float $m, 0.0")
	// One long block, which is split many times and holds a late alloca.
	code := "$v0 = freeze T $a;"
	for i := range 400 {
		code += fmt.Sprintf("$s%d = call T @sqrt(T $v%[1]d); $v%d = fadd T $s%[1]d, $b;", i, i+1)
	}
	s.add("T: T T", "%s", strings.ReplaceAll(code+"$slot = alloca T; store T $v400, ptr $slot; $r = load T, ptr $slot", "$", "%"))
}

func (s *suite) conversions() {
	for _, bits := range []int{1, 8, 24, 32, 33, 64, 100, 128, 200} {
		integer := "i" + strconv.Itoa(bits)
		for _, sign := range "su" {
			// llc rounds twice, or overflows, when it converts the widest integers to the smaller formats.
			if bits <= 128 && s.t != "bfloat" || s.t == "double" || s.t == "fp128" && sign == 's' {
				s.add("T: "+integer, "$r = %citofp %s $a to T", sign, integer)
			}
			if bits <= 128 {
				s.add(integer+": T", "$r = call %s @llvm.fpto%ci.sat(T $a)", integer, sign)
			}
		}
	}
	if s.t == "double" || s.t == "fp128" {
		s.add("i200: T", "$limit = fpext double 0x4C60000000000000 to fp128; $x = call T @llvm.fabs(T $a); $y = %s T $x to fp128; $ok = fcmp olt fp128 $y, $limit;"+
			"$v = select i1 $ok, T $a, T zeroinitializer; $r = fptosi T $v to i200", map[string]string{"double": "fpext", "fp128": "bitcast"}[s.t])
	}
	for name := range strings.FieldsSeq("lround llround lrint llrint") {
		if s.t != "bfloat" {
			s.add("i64: T", "$limit = uitofp i32 -1 to T; $x = call T @llvm.fabs(T $a); $ok = fcmp olt T $x, $limit;"+
				"$v = select i1 $ok, T $a, T zeroinitializer; $r = call i64 @llvm.%s(T $v)", name)
		}
	}
}

func strictProbes(s *suite) {
	const call, strict = "@llvm.experimental.constrained.", `metadata !"fpexcept.strict") strictfp`
	const dynamic = `metadata !"round.dynamic", ` + strict
	for _, s.t = range floatTypes[2:] {
		for name := range strings.FieldsSeq("fadd fsub fmul fdiv frem pow") {
			s.add("T: T T", "$r = call T "+call+"%s(T $a, T $b, "+dynamic, name)
		}
		for name := range strings.FieldsSeq("sqrt rint nearbyint exp") {
			s.add("T: T", "$r = call T "+call+"%s(T $a, "+dynamic, name)
		}
		for name := range strings.FieldsSeq("round floor trunc") {
			s.add("T: T", "$r = call T "+call+"%s(T $a, "+strict, name)
		}
		s.add("i1: T T", "$r = call i1 "+call+`fcmp(T $a, T $b, metadata !"une", `+strict)
		s.add("i1: T T", "$r = call i1 "+call+`fcmps(T $a, T $b, metadata !"olt", `+strict)
		s.add("T: i64", "$r = call T "+call+"uitofp(i64 $a, "+dynamic)
		s.add("i32: T", "$r = call i32 "+call+"fptosi(T $a, "+strict)
		s.add("T: T T", "$r = freeze T $a; $unused = call T "+call+"fdiv(T $a, T $b, "+dynamic)
	}
	s.add("float: float float", "$x = insertelement <2 x float> splat (float 1.0), float $a, i32 1;"+
		"$y = insertelement <2 x float> splat (float 2.0), float $b, i32 1;"+
		"$q = call <2 x float> "+call+"fdiv(<2 x float> $x, <2 x float> $y, "+dynamic+"; $r = extractelement <2 x float> $q, i32 1")
}

func memoryProbes(s *suite) {
	for _, bits := range []int{8, 32, 64, 128} {
		s.useInt(bits)
		for op := range strings.FieldsSeq("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat") {
			s.add("T: T T", "$r = atomicrmw %s ptr $pa, T $b seq_cst", op)
		}
		for _, align := range []int{1, bits / 8} {
			s.add("T: T T", "store atomic T $b, ptr $pc release, align %d; $r = load atomic T, ptr $pa acquire, align %[1]d", align)
			s.add("i1: T T T", "$s = cmpxchg ptr $pa, T $b, T $c acq_rel acquire, align %d; $v = extractvalue {T, i1} $s, 0;"+
				"store T $v, ptr $pb; $r = extractvalue {T, i1} $s, 1", align)
		}
	}
	for s.t = range strings.FieldsSeq("half float double fp128") {
		s.add("T: T T", "store atomic T $b, ptr $pc seq_cst, align 16; $r = load atomic T, ptr $pa seq_cst, align 16")
		for op := range strings.FieldsSeq("xchg fadd fsub") {
			s.add("T: T T", "$old = atomicrmw %s ptr $pa, T $b monotonic; $r = load T, ptr $pa; store T $old, ptr $pa", op)
		}
	}
	for _, size := range []int{0, 1, 2, 3, 4, 7, 8, 15, 16, 31, 32, 33} {
		s.useInt(max(8*size, 8))
		s.add("i1: T T", "$v = call i32 @bcmp(ptr $pa, ptr $pb, i64 %d); $r = icmp eq i32 $v, 0", size)
		s.add("i1: T T", "$v = call i32 @memcmp(ptr $pa, ptr $pb, i64 %d); $r = icmp slt i32 $v, 0", size)
		s.add("i8: T T i8", "call void @llvm.memset(ptr align 8 $pa, i8 $c, i64 %d, i1 false);"+
			"call void @llvm.memcpy.inline(ptr align 4 $pc, ptr align 8 $pb, i64 %[1]d, i1 false); $r = freeze i8 $c", size)
	}
	s.add("i1: i8", "store i56 u0x61626364656667, ptr $pb; $p = getelementptr i8, ptr $pb, i64 5; $x = or i8 $a, 98; store i8 $x, ptr $p;"+
		"$v = call i32 @memcmp(ptr $pb, ptr @literal, i64 7); $r = icmp ne i32 $v, 0")
	s.add("i4: i400 i4 i4", "$n = zext i4 $c to i64; $from = getelementptr i8, ptr $pa, i64 8; $to = getelementptr i8, ptr $from, i4 $b;"+
		"call void @llvm.memmove(ptr $to, ptr $from, i64 $n, i1 false); $r = freeze i4 $c")
	for _, s.t = range []string{"{i8, i128}", "<{i8, i64, {}, [2 x i24]}>", "[3 x {float, i40, ptr}]", "[40 x i16]"} {
		const loads = "$x = load T, ptr $pa; $y = load T, ptr $pb;"
		s.add("i1: i800 i800 i1", loads+"$s = select i1 $c, T $x, T $y; $f = freeze T $s; store T $f, ptr $pc; $r = freeze i1 $c")
		s.add("i1: i800 i800 i1", loads+"br i1 $c, label $x1, label $end; x1: br label $end; end: $p = phi T [$x, $entry], [$y, $x1];"+
			"store T $p, ptr $pc; $r = freeze i1 $c")
	}
	s.t = "{i8, [2 x {i72, double}]}"
	s.add("i72: i400 i72", "$x = load T, ptr $pa; $y = insertvalue T $x, i72 $b, 1, 1, 0; store T $y, ptr $pc;"+
		"$m = extractvalue T $x, 1; $r = extractvalue [2 x {i72, double}] $m, 1, 0")
}

// callProbes passes each type both ways between the two compilers' code, in registers and on the stack.
func callProbes(s *suite) {
	types := []string{
		"i3", "i24", "i40", "i65", "i128", "i192", "i256", "half", "fp128", "{}", "{i8, i128}", "{i64, i64, i64}", "[4 x i32]",
		"{double, float, i1}", "[3 x double]", "{float, double, float, double}", "[5 x float]", "{x86_fp80, x86_fp80}", "{i24, [2 x {half, ptr}]}",
	}
	for i, t := range types {
		s.t = t
		for _, before := range []int{0, 5} {
			name, filler := fmt.Sprintf("pick%d.%d", i, before), strings.Repeat("i64 0, ", before)
			params := strings.Repeat("i64, ", before) + t + " %x, i1 %c, " + t + " %y"
			s.shared += fmt.Sprintf("declare %s @you.%s(%s)\ndefine %[1]s @me.%[2]s(%[3]s) {\n%%r = select i1 %%c, %[1]s %%x, %[1]s %%y\nret %[1]s %%r\n}\n", t, name, params)
			s.add("i1: i400 i400 i1", "$x = load T, ptr $pa; $y = load T, ptr $pb; $v = call T @you.%s(%sT $x, i1 $c, T $y);"+
				"store T $v, ptr $pc; $r = freeze i1 $c", name, filler)
		}
	}
	for _, ext := range []string{"zeroext", "signext"} {
		for _, s.t = range []string{"i3", "i17"} {
			// Each side calls with the narrow type, and sees the other's argument as an i32.
			name := ext + "." + s.t
			s.shared += fmt.Sprintf("declare i32 @you.%s(%s %s)\ndefine i32 @me.%[1]s(i32 %%x) {\nret i32 %%x\n}\n", name, s.t, ext)
			s.add("i32: T", "$r = call i32 @you.%s(T %s $a)", name, ext)
		}
	}
}
