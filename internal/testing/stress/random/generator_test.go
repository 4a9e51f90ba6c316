package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A program is what one seed gives.
type program []*test

// A test is a function that the driver calls, with all that it calls in turn.
type test struct {
	name string
	// sources has its part of each module.
	sources [2]strings.Builder
	// places describes the memory, and size is where they end.
	places []place
	size   int
}

// A generator writes one test.
type generator struct {
	*rand.Rand
	*function
	system *system
	test   *test
	names  int
	// elements and lengths are what types are mostly made of, so that values often fit each other.
	elements []*ir.Type
	lengths  []int
	// callees is how many more functions the test may have.
	callees int
}

// A function is one that is being written.
type function struct {
	name   string
	module int
	lines  []string
	block  string
	// values dominate the current place, and counters are those that count loops from 0 to less than 8.
	values, counters []value
	allocas          []string
	// bases point to the integers in memory, or to a copy.
	bases []string
	// strict says that it is strictfp, and dynamic that its frame may grow.
	strict, dynamic bool
}

type value struct {
	*ir.Type
	name string
}

func (v value) String() string { return v.Type.String() + " " + v.name }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) word(choices string) string { return pick(g, strings.Fields(choices)...) }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func list[T any](items ...T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ", ")
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// do writes an instruction that has no result.
func (g *generator) do(format string, args ...any) {
	g.lines = append(g.lines, "  "+fmt.Sprintf(format, args...))
}

func (g *generator) emit(t *ir.Type, format string, args ...any) value {
	v := value{t, g.fresh("%v")}
	g.do("%s = %s", v.name, fmt.Sprintf(format, args...))
	return v
}

func (g *generator) start(block string) {
	g.block = block
	g.lines = append(g.lines, block[1:]+":")
}

func (g *generator) op(opcode string, x, y value) value {
	return g.emit(x.Type, "%s %v, %s", opcode, x, y.name)
}

func (g *generator) cast(opcode string, x value, t *ir.Type) value {
	return g.emit(t, "%s %v to %v", opcode, x, t)
}

func (g *generator) compare(opcode string, x, y value) value {
	return g.emit(x.WithScalar(ir.I1), "%s %v, %s", opcode, x, y.name)
}

func (g *generator) choose(condition, x, y value) value {
	return g.emit(x.Type, "select %s", list(condition, x, y))
}

func (g *generator) member(whole value, i int) value {
	return g.emit(whole.Member(i), "extractvalue %v, %d", whole, i)
}

// intrinsic calls one by its base name, which may follow fast-math flags.
func (g *generator) intrinsic(t *ir.Type, name string, args ...any) value {
	space := strings.LastIndex(name, " ") + 1
	call := fmt.Sprintf("call %s%v @llvm.%s(%s)", name[:space], t, name[space:], list(args...))
	if t.IsVoid() {
		g.do("%s", call)
		return value{}
	}
	return g.emit(t, "%s", call)
}

func (g *generator) alloca(t *ir.Type) value {
	v := value{ir.Ptr, g.fresh("%slot")}
	g.allocas = append(g.allocas, fmt.Sprintf("  %s = alloca %v, align %d", v.name, t, pick(g, 16, 16, 16, 16, 32, 64)))
	return v
}

func (g *generator) keep(v value) value {
	g.values = append(g.values, v)
	return v
}

// operand returns a constant, an earlier value, or a new expression that has no other use.
func (g *generator) operand(t *ir.Type, depth int) value {
	switch choice := g.IntN(10); {
	case choice < 2:
		return g.constant(t)
	case choice < 6 && depth > 0:
		return g.expression(t, depth-1)
	}
	return g.variable(t)
}

// variable returns an earlier value, converted if need be, or a new one from memory.
func (g *generator) variable(t *ir.Type) value {
	fitting := slices.DeleteFunc(slices.Clone(g.values), func(v value) bool { return v.Type != t })
	switch {
	case len(fitting) > 0 && !g.oneIn(2+len(fitting)):
		return pick(g, fitting...)
	case len(g.values) > 0 && g.oneIn(2) && !t.IsAggregate():
		return g.convert(pick(g, g.values...), t)
	}
	return g.load(t, 0)
}

func (g *generator) expression(t *ir.Type, depth int) value {
	switch choice := g.IntN(24); {
	case choice < 2:
		return g.choose(g.condition(pick(g, ir.I1, maskFor(t), maskFor(t)), depth), g.operand(t, depth), g.operand(t, depth))
	case choice < 4:
		return g.load(t, depth)
	case choice == 4:
		return g.passedThrough(g.operand(t, depth))
	case t.IsAggregate():
		return g.aggregate(t, depth)
	case choice < 7:
		return g.convert(g.operand(g.like(t, g.element()), depth), t)
	case choice == 7:
		return g.convert(g.operand(g.anyType(), depth), t)
	case choice == 8 && !t.Scalar().IsPointer():
		return g.reinterpreted(t, depth)
	case choice < 14 && t.IsVector():
		return g.rearranged(t, depth)
	case choice < 12 && len(g.lengths) > 0:
		return g.fromLanes(t, depth)
	case t.Scalar().IsPointer():
		return g.pointer(t, depth)
	case t.Scalar().IsFloat():
		return g.float(t, depth)
	}
	return g.integer(t, depth)
}

// passedThrough returns v by way of something that changes nothing.
func (g *generator) passedThrough(v value) value {
	switch choice := g.IntN(5); {
	case choice == 0:
		slot := g.alloca(v.Type)
		volatile := pick(g, "", "volatile ")
		g.intrinsic(ir.Void, "lifetime.start", slot)
		g.do("store %s%v, %v, align %d", volatile, v, slot, pick(g, 1, 16))
		v = g.emit(v.Type, "load %s%v, %v, align %d", volatile, v.Type, slot, pick(g, 1, 16))
		g.intrinsic(ir.Void, "lifetime.end", slot)
		return v
	case choice > 2:
	case v.IsInt() && choice == 1:
		return g.intrinsic(v.Type, "expect", v, g.constant(v.Type))
	case v.IsInt():
		return g.intrinsic(v.Type, "expect.with.probability", v, g.constant(v.Type), "double 0.75")
	case v.IsPointer():
		return g.intrinsic(v.Type, g.word("launder.invariant.group strip.invariant.group"), v)
	case v.Type == ir.Float || v.Type == ir.Double:
		return g.intrinsic(v.Type, "arithmetic.fence", v)
	}
	return g.emit(v.Type, "freeze %v", v)
}

func (g *generator) aggregate(t *ir.Type, depth int) value {
	if t.Len() == 0 {
		return g.constant(t)
	}
	if g.oneIn(3) {
		return g.member(g.operand(ir.StructType(g.element(), t), depth), 1)
	}
	indices, member := []int{}, t
	for member.IsAggregate() && member.Len() > 0 && (len(indices) == 0 || g.oneIn(2)) {
		i := g.IntN(member.Len())
		indices, member = append(indices, i), member.Member(i)
	}
	return g.emit(t, "insertvalue %v, %v, %s", g.operand(t, depth), g.operand(member, depth), list(indices...))
}

// define writes a function into a module. Its body may define others.
func (g *generator) define(module int, name, header string, body func()) {
	outer := g.function
	g.function = &function{name: name, module: module, block: "%entry", bases: []string{"@memory"}, strict: g.oneIn(8), dynamic: g.oneIn(4)}
	body()
	attributes := pick(g, "", "", "", ` "frame-pointer"="all"`, " optsize")
	if g.strict {
		attributes = " strictfp"
	}
	fmt.Fprintf(&g.test.sources[module], "define %s #0%s personality ptr @__gcc_personality_v0 {\nentry:\n%s\n}\n",
		header, attributes, strings.Join(slices.Concat(g.allocas, g.lines), "\n"))
	g.function = outer
}

func newTest(s *system, seed uint64, number int) *test {
	g := &generator{system: s, Rand: rand.New(rand.NewPCG(seed, uint64(number))), test: &test{places: inputPlaces(), size: inputSize, name: fmt.Sprintf("@f%d_%d", seed, number)}, callees: 4}
	g.choosePalette()
	parameters := []value{{ir.I64, "%a"}, {ir.I32, "%b"}, {ir.I8, "%c"}}
	g.define(0, g.test.name, fmt.Sprintf("void %s(ptr %%memory, %s)", g.test.name, list(parameters...)), func() {
		g.values, g.bases = parameters, append(g.bases, "%memory", "%memory")
		var local value
		if g.oneIn(2) {
			local = g.alloca(ir.ArrayType(regionSize, ir.I8))
			g.intrinsic(ir.Void, "memcpy", local, "ptr %memory", number64(regionSize), "i1 false")
			g.bases = append(g.bases, local.name)
		}
		g.statements(12, 2)
		g.noteSome(g.values[len(parameters):])
		if local.Type != nil {
			g.intrinsic(ir.Void, "memcpy", g.reserve(ir.I8, regionSize, local.name), local, number64(regionSize), "i1 false")
		}
		if g.oneIn(20) {
			g.trap()
		}
		g.do("ret void")
	})
	return g.test
}

const prelude = `@memory = external global i8, align 64
declare i32 @__gcc_personality_v0(...)
declare void @unwind_if(i32)
declare void @clobber()
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
`

func newProgram(s *system, seed uint64, tests int) (p program) {
	for i := range tests {
		p = append(p, newTest(s, seed, i))
	}
	return p
}

// module returns the text of one of the two.
func (p program) module(m int, optnone bool) []byte {
	parts, entries := []string{prelude, libraryDeclarations()}, []string{}
	for _, t := range p {
		parts = append(parts, t.sources[m].String())
		entries = append(entries, fmt.Sprintf("{ptr, i64} {ptr %s, i64 %d}", t.name, t.size))
	}
	if m == 0 {
		parts = append(parts, fmt.Sprintf("@tests = constant [%d x {ptr, i64}] [%s]\n", len(p)+1, list(append(entries, "{ptr, i64} zeroinitializer")...)))
		parts = append(parts, "declare i32 @run_tests(ptr)\ndefine i32 @main() #0 { %status = call i32 @run_tests(ptr @tests) ret i32 %status }\n")
	}
	text := strings.Join(parts, "")
	if optnone {
		return []byte(strings.ReplaceAll(text, " optsize", "") + "attributes #0 = { noinline optnone uwtable }\n")
	}
	return []byte(text + "attributes #0 = { uwtable }\n")
}
