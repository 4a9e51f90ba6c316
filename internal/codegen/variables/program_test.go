package variables_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
)

const preamble = `#define STOP __asm__ volatile("int3; nop")
struct pair { long first; int second; };
volatile long sink = 7;
unsigned table[64];
__attribute__((noinline)) long opaque(long x) { sink += x; return sink; }
__attribute__((noinline)) void touch(int *p) { sink += *p; *p += 3; }
`

// generator writes a C program with no undefined behaviour, given -fwrapv. Each variable is declared at the start of its
// block with a value, and no function is called from within itself, so a stop and two names identify a value.
type generator struct {
	*rand.Rand
	bytes.Buffer
	// readable and writable hold the variables in scope, and functions the numbers of parameters of those written so far.
	readable, writable []string
	functions          []int
	names, calls       int
}

func randomProgram(seed uint64) []byte {
	const functions = 24
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.WriteString(preamble)
	for range functions {
		g.function()
	}
	g.WriteString("int main(void) {\n")
	for i := range g.functions {
		g.readable = []string{"sink"}
		g.printf("sink = %s;", g.call(i))
	}
	g.WriteString("}\n")
	return g.Bytes()
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) integerType() string {
	return g.pick("int", "int", "long", "long", "unsigned", "unsigned long", "short", "unsigned char", "signed char", "_Bool")
}

func (g *generator) newName() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

func (g *generator) declare(names ...string) {
	g.readable, g.writable = append(g.readable, names...), append(g.writable, names...)
}

func (g *generator) function() {
	g.readable, g.writable, g.calls = nil, nil, 0
	params := make([]string, 1+g.IntN(8))
	for i := range params {
		name := g.newName()
		params[i] = g.integerType() + " " + name
		g.declare(name)
	}
	g.printf("%s long f%d(%s) {", g.pick("__attribute__((noinline))", "static __attribute__((noinline))", "static"), len(g.functions), strings.Join(params, ", "))
	g.declarations(2 + g.IntN(6))
	g.statements(3+g.IntN(6), 0, true)
	if len(g.functions) > 0 && g.IntN(4) == 0 {
		g.printf("return %s;\n}", g.call(g.callee()))
	} else {
		g.printf("STOP;\nreturn %s;\n}", g.expression(3))
	}
	g.functions = append(g.functions, len(params))
}

func (g *generator) declarations(count int) {
	for range count {
		switch name := g.newName(); g.IntN(12) {
		case 0:
			g.printf("struct pair %s = {%s, %s};", name, g.expression(1), g.expression(1))
			g.declare(name+".first", name+".second")
		case 1:
			g.printf("int %s = %s;\ntouch(&%[1]s);", name, g.expression(1))
			g.declare(name)
		case 2:
			g.printf("double %s = (short)%s * 0.5;", name, g.expression(1))
			g.readable = append(g.readable, "(long)"+name)
		case 3:
			g.printf("long %s = opaque(%s);", name, g.expression(1))
			g.declare(name)
		default:
			g.printf("%s %s = %s;", g.integerType(), name, g.expression(2))
			g.declare(name)
		}
	}
}

func (g *generator) expression(depth int) string {
	switch n := g.IntN(12); {
	case n == 0:
		return fmt.Sprint(g.IntN(200) - 60)
	case n < 3 || depth == 0:
		return g.pick(g.readable...)
	case n < 5:
		return fmt.Sprintf("(%s %s %d)", g.expression(depth-1), g.pick("+", "-", "*", ">>", "<<", "/", "%", "&", "==", "!="), 1+g.IntN(9))
	case n == 5:
		return fmt.Sprintf("(%s)%s", g.integerType(), g.expression(depth-1))
	case n == 6:
		return fmt.Sprintf("table[%s & 63]", g.expression(depth-1))
	}
	return fmt.Sprintf("(%s %s %s)", g.expression(depth-1), g.pick("+", "+", "-", "*", "^", "|", "&", "<", "=="), g.expression(depth-1))
}

// callee is one of the first few, which keeps the number of stops small.
func (g *generator) callee() int { return g.IntN(min(len(g.functions), 3)) }

func (g *generator) call(function int) string {
	args := make([]string, g.functions[function])
	for i := range args {
		if args[i] = g.pick(g.readable...); args[i] == "sink" || g.IntN(4) == 0 {
			args[i] = fmt.Sprintf("%s + %d", g.pick(args[i], "0"), g.IntN(100))
		}
	}
	return fmt.Sprintf("f%d(%s)", function, strings.Join(args, ", "))
}

// block may be one without stops or calls, which the optimiser can flatten, vectorise or delete.
func (g *generator) block(depth int, stops bool, last string) {
	readable, writable := len(g.readable), len(g.writable)
	g.printf("{")
	if stops = stops && g.IntN(2) == 0; stops {
		g.declarations(g.IntN(3))
	}
	g.statements(1+g.IntN(3), depth+1, stops)
	g.printf("%s}", last)
	g.readable, g.writable = g.readable[:readable], g.writable[:writable]
}

func (g *generator) condition() string {
	return fmt.Sprintf("%s %s", g.expression(1), g.pick("& 1", "> 9", "& 2 && "+g.expression(1), "< 0 || "+g.expression(1)+" & 4"))
}

func (g *generator) statements(count, depth int, stops bool) {
	for range count {
		target := g.pick(g.writable...)
		switch n := g.IntN(16); {
		case n < 3 && stops:
			g.printf("STOP;")
		case n == 3 && stops && len(g.functions) > 0 && g.calls+depth < 2:
			g.calls++
			g.printf("%s = %s;", target, g.call(g.callee()))
		case n == 4 && stops:
			g.printf("%s ^= opaque(%s);", target, g.expression(1))
		case n == 5:
			g.printf("table[%s & 63] += %s;", g.expression(0), g.expression(1))
		case n >= 6 && n < 8 && depth < 3:
			g.printf("if (%s)", g.condition())
			if g.block(depth, stops, ""); n == 7 {
				g.printf("else")
				g.block(depth, stops, "")
			}
		case n == 8 && depth < 2:
			// clang folds a switch on a constant, and puts its variables in the scope around it.
			g.printf("switch ((%s + %s) & 3) {", target, g.expression(1))
			for i := range 3 {
				g.printf("case %d:", i)
				g.block(depth+1, stops, g.pick("break;", "break;", ""))
			}
			g.printf("}")
		case n >= 9 && n < 12 && depth < 2:
			g.loop(depth, stops)
		default:
			g.printf("%s %s %s;", target, g.pick("=", "=", "+=", "^="), g.expression(g.IntN(3)))
		}
	}
}

func (g *generator) loop(depth int, stops bool) {
	counter, trips := g.newName(), g.pick("2", "3", "("+g.expression(0)+" & 3)")
	if stops = stops && g.IntN(3) > 0; !stops {
		trips = g.pick(trips, "64", "("+g.expression(0)+" & 63)")
	}
	bound := g.newName()
	g.printf("{\nint %s = %s;\n%s %s = 0;", bound, trips, g.pick("int", "long", "unsigned"), counter)
	g.readable = append(g.readable, counter)
	last := g.pick("", "", fmt.Sprintf("table[%s & 63] += %s;", counter, g.expression(0)), fmt.Sprintf("if (%s) break;", g.condition()))
	switch g.IntN(3) {
	case 0:
		g.printf("for (; %s < %s; %[1]s++)", counter, bound)
		g.block(depth, stops, last)
	case 1:
		g.printf("while (%s--)", bound)
		g.block(depth, stops, counter+"++;"+last)
	default:
		g.printf("do")
		g.block(depth, stops, last)
		g.printf("while (++%s < %s);", counter, bound)
	}
	if g.readable = g.readable[:len(g.readable)-1]; stops {
		g.printf("STOP;")
	}
	g.printf("}")
}
