// Package nests makes random loop nests in C, for testing the loop passes and the vectorisers against another compiler.
//
// The functions mix widths and signs, strides, reductions, conditions, early exits and bounds checks. None has undefined
// behaviour. [Driver] runs each at trip counts around every vector width, on arrays that overlap or end at the edge of a
// page, and prints a checksum of its result and of memory.
package nests

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Driver is the C program that runs what [Source] defines.
//
//go:embed testdata/driver.c
var Driver string

// Flags are those that the source must be compiled with.
var Flags = []string{"-w", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno"}

const prelude = `typedef signed char s8; typedef unsigned char u8; typedef short s16; typedef unsigned short u16;
typedef int s32; typedef unsigned u32; typedef long s64; typedef unsigned long u64; typedef float f32; typedef double f64;
struct nest { u64 (*run)(void *, void *, void *, s32, u32, u64); int seed, overlaps; struct { int size, isFloat, perTrip, extra; } arrays[3]; };
_Noreturn void trap(u64);
#define CHECK(i) ({ u64 at = (i); if (at >= limit) trap(at); at; })
#define MIN(x, y) ({ __auto_type p = (x); __auto_type q = (y); p < q ? p : q; })
#define MAX(x, y) ({ __auto_type p = (x); __auto_type q = (y); p > q ? p : q; })
static const u8 table[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
`

// Source returns count functions, each made from its own seed, from first on.
func Source(first, count int) string {
	var text, list strings.Builder
	text.WriteString(prelude)
	for seed := first; seed < first+count; seed++ {
		g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		text.WriteString(g.function(seed))
		fmt.Fprintf(&list, "{(void *)nest%d, %d, %d, {", seed, seed, bit(g.overlaps))
		for _, a := range g.arrays {
			fmt.Fprintf(&list, "{sizeof(%s), %d, %d, %d},", a.elem, bit(a.isFloat()), a.perTrip, a.extra)
		}
		list.WriteString("}},\n")
	}
	return text.String() + "const struct nest nests[] = {\n" + list.String() + "{0}};\n"
}

func bit(x bool) int {
	if x {
		return 1
	}
	return 0
}

// An array is a parameter. The function touches no more than perTrip*n + extra of its elements.
type array struct {
	name, elem     string
	stride         int
	perTrip, extra int
	used           bool
}

func (a *array) isFloat() bool { return a.elem[0] == 'f' }

type generator struct {
	*rand.Rand
	arrays           [3]array
	overlaps, checks bool
	// counter is the loop's variable, or a constant in straight-line code. word is the type that arithmetic is done in.
	counter, word string
	rows          bool
	// field is added to each index, when one statement is repeated for the fields of a struct.
	field     int
	variables []string
	locals    strings.Builder
}

var integers = []string{"s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64"}

func (g *generator) one(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) function(seed int) string {
	stride := pick(g, 1, 1, 1, 1, 1, 1, -1, 2, 3, 4, -2)
	common, qualifier := pick(g, append(integers, "s32", "f32", "f32", "f64")...), pick(g, "", "restrict")
	g.overlaps, g.checks, g.word = qualifier == "", g.one(4), pick(g, "u32", "u32", "u32", "u64")
	var params []string
	for i := range g.arrays {
		a := &g.arrays[i]
		if *a = (array{name: string(rune('a' + i)), elem: common, stride: pick(g, stride, stride, stride, 1, -1)}); g.one(4) {
			a.elem = pick(g, append(integers, "f32")...)
		}
		// An integer's bits may be a NaN, whose payload is not defined after arithmetic.
		g.overlaps = g.overlaps && (a.elem == g.arrays[0].elem || !a.isFloat() && !g.arrays[0].isFloat())
		params = append(params, fmt.Sprintf("%s *%s %s", a.elem, qualifier, a.name))
	}
	var body string
	for range pick(g, 1, 1, 1, 2) {
		body += g.nest()
	}
	result := "0"
	for _, name := range g.variables {
		result = fmt.Sprintf("(%s) * 31 + (u64)(s64)%s", result, name)
	}
	return fmt.Sprintf("u64 nest%d(%s, s32 n, u32 x, u64 limit) {\n%s%sreturn %s;\n}\n", seed, strings.Join(params, ", "), g.locals.String(), body, result)
}

func (g *generator) variable(t, first string) string {
	name := fmt.Sprint("v", len(g.variables))
	g.variables = append(g.variables, name)
	fmt.Fprintf(&g.locals, "%s %s = %s;\n", t, name, first)
	return name
}

func (g *generator) nest() string {
	if g.rows = g.one(5); g.one(8) {
		g.counter, g.rows = fmt.Sprint(g.IntN(3)), false
		return "if (n > 2) {\n" + g.fields(pick(g, 2, 3, 4, 4, 8, 16)) + "}\n"
	}
	t, count := pick(g, "s32", "s32", "s32", "u32", "s64", "u64", "u16"), "n"
	if g.one(6) {
		count = fmt.Sprint(pick(g, 1, 2, 3, 4, 5, 8, 9, 16, 17, 24, 32, 37, 64, 100))
	}
	g.counter = "i"
	if g.one(5) {
		g.counter = g.variable(t, "0")
	}
	head := strings.NewReplacer("I", g.counter, "N", "("+t+")"+count).Replace(pick(g,
		"I = 0; I < N; I++", "I = 0; I < N; I++", "I = 0; I < N; I++", "I = 0; I != N; I++", "I = 1; I < N; I++", "I = 0; I + 1 <= N; I++",
		"I = 0; I < N; I += 2", "I = x % 4; I < N; I += 3", "I = N; I-- > 0;", "I = N; I > 0 && (I--, 1);", "I = 0; I < N && I < limit; I++",
		"I = 0; I < N - I; I++"))
	var body string
	for range pick(g, 1, 1, 1, 2, 2, 3) {
		body += g.statement(2)
	}
	text := fmt.Sprintf("if (n >= %s) { %s i; %s for (%s) {\n%s} }\n", count, t, g.pragma(), head, body)
	if g.rows {
		return "for (s32 row = 0; row < 3; row++) {\n" + text + "}\n"
	}
	return text
}

func (g *generator) pragma() string {
	if !g.one(3) {
		return ""
	}
	return "\n#pragma clang loop " + pick(g, "vectorize(enable)", "vectorize(enable)", "vectorize_width(2)", "vectorize_width(4) interleave_count(2)",
		"vectorize_width(16)", "vectorize(enable) vectorize_predicate(enable)", "unroll_count(3)", "unroll(enable)", "unroll_count(4) vectorize(disable)") + "\n"
}

// fields repeats one statement for neighbouring elements.
func (g *generator) fields(count int) (text string) {
	outer, seed, sum, apart := g.Rand, g.Uint64(), "", g.one(4)
	if g.one(4) {
		sum = g.variable(g.word, "x")
	}
	for g.field = range count {
		if g.Rand = rand.New(rand.NewPCG(seed, 2)); outer.IntN(12) == 0 {
			g.Rand = outer
		}
		if apart && count <= 4 {
			text += fmt.Sprintf("%s += %s;\n", g.variable(g.word, "x"), g.integer(2))
		} else if sum != "" {
			text += fmt.Sprintf("%s += %s;\n", sum, g.integer(2))
		} else {
			text += g.store()
		}
	}
	g.Rand, g.field = outer, 0
	return text
}

func (g *generator) statement(depth int) string {
	switch g.IntN(20) {
	case 0, 1, 2:
		if depth > 0 {
			return fmt.Sprintf("if (%s) {\n%s}%s\n", g.condition(1), g.statement(depth-1), pick(g, "", " else {\n"+g.statement(0)+"}"))
		}
	case 3, 4, 5:
		return fmt.Sprintf("%s %s= %s;\n", g.variable(pick(g, g.word, g.word, "u8", "u16"), "x"), pick(g, "+", "+", "+", "-", "^", "|", "&", "*"), g.integer(2))
	case 6:
		t := pick(g, integers...)
		v := g.variable(t, "x")
		return fmt.Sprintf("%s = %s(%s, (%s)%s);\n", v, pick(g, "MIN", "MAX"), v, t, g.integer(1))
	case 7:
		return fmt.Sprintf("{\n#pragma clang fp reassociate(on)\n%s += (s32)(%s & 63); }\n", g.variable(pick(g, "f32", "f64"), "1"), g.integer(1))
	case 8:
		return fmt.Sprintf("if (%s) %s = %s;\n", g.condition(1), g.variable(pick(g, "s32", "s64"), "-1"), pick(g, g.counter, "7", "x", g.integer(1)))
	case 9:
		v := g.variable(g.word, "x")
		return fmt.Sprintf("{ %s now = %s; %s = (now - %s) & 255; %s = now; }\n", g.word, g.integer(1), g.element(&g.arrays[0]), v, v)
	case 10:
		return pick(g, "if ("+g.condition(0)+" && "+g.integer(0)+" % 16 == 0) break;\n", "if ("+g.counter+" == limit) break;\n",
			"if (x == 1) return 5;\n", "if ("+g.condition(0)+") continue;\n", g.variable(g.word, "0")+" = "+g.integer(1)+";\n")
	case 11, 15, 16:
		return g.fields(max(g.arrays[0].stride, -g.arrays[0].stride))
	case 17:
		if g.one(2) {
			return fmt.Sprintf("%s += %s * %s;\n", g.variable(g.word, "x"), "("+g.word+")"+g.counter, pick(g, "1", "3", "x"))
		}
	case 12:
		return fmt.Sprintf("%s = %s;\n", g.element(&g.arrays[0]), pick(g, "0", "-1", "(u8)x", "(x & 63)"))
	case 13:
		if to, from := &g.arrays[g.IntN(2)], &g.arrays[g.IntN(3)]; to.isFloat() || !from.isFloat() {
			return fmt.Sprintf("%s = %s;\n", g.element(to), g.element(from))
		}
	case 14:
		if depth > 0 {
			return fmt.Sprintf("switch (%s & 7) { case 1: case 5: %s break; case 2: %s default: %s }\n", g.integer(0), g.store(), g.statement(0), g.store())
		}
	}
	return g.store()
}

func (g *generator) store() string {
	a := &g.arrays[pick(g, 0, 0, 0, 1)]
	if a.isFloat() {
		return fmt.Sprintf("%s = %s;\n", g.element(a), g.float(2))
	}
	return fmt.Sprintf("%s = %s;\n", g.element(a), g.integer(3))
}

// element returns an access to an array, and notes how far it reaches.
func (g *generator) element(a *array) string {
	step, offset := max(a.stride, -a.stride), g.field
	if g.one(4) {
		offset += pick(g, 1, 1, 2, 3, 4, 8, 33)
	}
	index, perTrip, extra := fmt.Sprintf("%d * %s + %d", step, g.counter, offset), step, offset+1-step
	switch {
	case g.one(14):
		index, perTrip, extra = fmt.Sprint(offset), 0, offset+1
	case g.one(24):
		index, perTrip, extra = "table["+g.integer(0)+" & 15]", 0, 10
	case g.one(24):
		index, perTrip, extra = g.counter+" * (s32)(x & 3)", 3, 1
	case a.stride < 0:
		index = fmt.Sprintf("%d * (n - 1 - %s) + %d", step, g.counter, offset)
	case g.rows && g.one(2):
		index, perTrip = index+" + row * n", perTrip+2
	}
	if !a.used {
		a.used, a.extra = true, extra
	}
	if a.perTrip, a.extra = max(a.perTrip, perTrip), max(a.extra, extra); g.checks && !g.one(3) {
		index = "CHECK(" + index + ")"
	}
	return a.name + "[" + index + "]"
}

func (g *generator) condition(depth int) string {
	switch {
	case depth > 0 && g.one(4):
		return "(" + g.condition(0) + pick(g, " && ", " || ") + g.condition(0) + ")"
	case g.one(6):
		return pick(g, "x & 1", "x > 2", g.counter+" == 0", g.counter+" < n", g.counter+" + 1 < n", g.counter+" > 0", g.counter+" < 16")
	}
	t := pick(g, integers...)
	return fmt.Sprintf("(%s)%s %s (%s)%s", t, g.integer(depth), pick(g, "<", "<=", ">", "==", "!="), t, g.integer(0))
}

// integer returns an expression of the type g.word.
func (g *generator) integer(depth int) string { return "(" + g.word + ")(" + g.anyInteger(depth) + ")" }

func (g *generator) anyInteger(depth int) string {
	if depth == 0 || g.one(4) {
		if a := &g.arrays[pick(g, 0, 1, 1, 2, 2)]; g.one(3) {
			return pick(g, "x", g.counter, "3", "77", "255", "-5", "(u8)x", "(s8)"+g.counter)
		} else if a.isFloat() {
			return "(s32)MIN(MAX(" + g.element(a) + ", -99), 99)"
		} else {
			return g.element(a)
		}
	}
	x, signed := g.integer(depth-1), "(s"+g.word[1:]+")"
	switch g.IntN(14) {
	case 0:
		return pick(g, "", signed) + x + pick(g, " >> 1", " >> 7", " >> 8", " >> 16", " >> (x & 7)", " >> ("+g.integer(0)+" & 15)")
	case 1:
		return x + pick(g, " << 1", " << 9", " << ("+g.integer(0)+" & 7)")
	case 2:
		return pick(g, "", signed) + x + pick(g, " / 3", " % 7", " / 8", " % 256", " / ("+signed+"(u8)"+g.integer(0)+" + 1)")
	case 3:
		return "(" + pick(g, integers...) + ")" + x
	case 4:
		sign := pick(g, "", signed)
		return pick(g, "MIN(", "MAX(") + sign + x + ", " + sign + g.integer(depth-1) + ")"
	case 5:
		return g.condition(0) + " ? " + x + " : " + g.integer(depth-1)
	case 6:
		return pick(g, "__builtin_abs((s16)", "__builtin_abs((s8)", "__builtin_popcount(", "~(", "!(") + x + ")"
	}
	return x + pick(g, " + ", " + ", " - ", " * ", " * ", " & ", " | ", " ^ ") + g.integer(depth-1)
}

// float returns an expression that stays finite, however often its result is fed back.
func (g *generator) float(depth int) string {
	if a := &g.arrays[g.IntN(3)]; depth == 0 || g.one(4) {
		return "(f32)" + pick(g, g.element(a), g.element(a), "1.5", "(s16)x", g.counter)
	}
	x, y := g.float(depth-1), g.float(depth-1)
	return pick(g, "(("+x+" + "+y+") * 0.5f)", "(("+x+" - "+y+") / 3)", "MIN("+x+", "+y+")", "-("+x+")", "__builtin_sqrtf(__builtin_fabsf("+x+"))")
}
