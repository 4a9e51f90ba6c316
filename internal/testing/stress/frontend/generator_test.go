package frontend

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Every record has recordSize bytes, all defined. A pointer is to its start or to its middle, and may be followed for reach bytes.
const recordSize, reach = 48, 32

const prelude = `target triple = "x86_64-unknown-linux-gnu"
@format = private constant [9 x i8] c"%d %llx\0A\00"
@slot = global ptr null
@_ZTIi = external constant ptr
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare ptr @malloc(i64)
declare void @free(ptr)
define weak void @poke(i32 %x) {
  %p = load ptr, ptr @slot
  %old = load i32, ptr %p
  %new = add i32 %old, %x
  store i32 %new, ptr %p
  ret void
}
define internal void @raise() {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}
`

// accessTypes are the ways in which a record's bytes are read and written. None has padding.
var accessTypes = []struct {
	name string
	size int
}{
	{"i8", 1}, {"i16", 2}, {"i32", 4}, {"i32", 4}, {"i64", 8}, {"i64", 8}, {"float", 4}, {"double", 8}, {"<2 x float>", 8}, {"<4 x i32>", 16}, {"i128", 16},
	{"{ i32, i32 }", 8}, {"{ i64, [2 x i32] }", 16},
}

// A callee takes two pointers and two numbers. Its second pointer may be passed by value, or to memory that nothing else reaches.
type callee struct{ name, second, result string }

type generator struct {
	*rand.Rand
	module  strings.Builder
	names   int
	globals []string
	callees []callee

	// These are of the function being written.
	entry, code                strings.Builder
	block, pad, result         string
	numbers, records, pointers []string
	calls                      int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) do(format string, args ...any) { fmt.Fprintf(&g.code, "  "+format+"\n", args...) }

func (g *generator) emit(format string, args ...any) string {
	v := g.fresh("%v")
	g.do(v[:1]+v+" = "+format, args...)
	return v
}

func (g *generator) start(block string) {
	g.block = block
	fmt.Fprintf(&g.code, "%s:\n", block[1:])
}

func (g *generator) alloca(t string) string {
	v := g.fresh("%a")
	fmt.Fprintf(&g.entry, "  %s = alloca %s, align 16\n", v, t)
	return v
}

func (g *generator) constant() string {
	return fmt.Sprint(pick(g, 0, 0, 1, 1, 2, 3, 4, 7, 8, 16, 31, 255, -1, -2, 65535, 1<<31-1, -1<<31, g.IntN(100)))
}

// pointer returns an address that may be followed for reach bytes.
func (g *generator) pointer() string {
	switch g.IntN(8) {
	case 0, 1:
		return g.emit("load ptr, ptr %s", pick(g, g.pointers...))
	case 2:
		return pick(g, g.globals...)
	case 3:
		return g.emit("getelementptr inbounds i8, ptr %s, i64 %d", pick(g, g.records...), recordSize-reach)
	}
	return pick(g, g.records...)
}

// place returns the address of size bytes, at an offset that is a multiple of align.
func (g *generator) place(size, align int) string {
	if g.IntN(12) == 0 && size == align {
		index := g.emit("and i32 %s, %d", g.number(1), reach/size-1)
		return g.emit("getelementptr inbounds [%d x i8], ptr %s, i32 %s", size, g.pointer(), index)
	}
	return g.emit("getelementptr inbounds [%d x i8], ptr %s, i64 0, i64 %d", reach, g.pointer(), g.IntN((reach-size)/align+1)*align)
}

// number returns an i32.
func (g *generator) number(depth int) string {
	choice := g.IntN(14)
	switch {
	case choice == 0:
		return g.constant()
	case choice < 3:
		t := pick(g, "i8", "i16", "i32", "i64")
		v := g.emit("load %s, ptr %s", t, g.place(8, 8))
		return g.resize(v, t, "i32")
	case choice < 6 || depth == 0:
		return g.emit("load i32, ptr %s", pick(g, g.numbers...))
	case choice < 9:
		return g.emit("%s i32 %s, %s", pick(g, "add", "add", "sub", "mul", "and", "or", "xor"), g.number(depth-1), pick(g, g.constant(), g.number(depth-1)))
	case choice == 9:
		return g.emit("%s i32 %s, %d", pick(g, "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"), g.number(depth-1), pick(g, 1, 2, 3, 8, 16, 24, 31))
	case choice == 10:
		t := pick(g, "i8", "i16", "i64")
		v := g.emit("%s %s %s, %s", pick(g, "add", "mul", "xor", "and"), t, g.resize(g.number(depth-1), "i32", t), g.resize(g.number(depth-1), "i32", t))
		return g.resize(v, t, "i32")
	case choice == 11:
		return g.emit("%s i1 %s to i32", pick(g, "zext", "sext"), g.condition(depth-1))
	}
	return g.emit("select i1 %s, i32 %s, i32 %s", g.condition(depth-1), g.number(depth-1), g.number(depth-1))
}

func (g *generator) resize(v, from, to string) string {
	switch width := func(t string) string { return fmt.Sprintf("%3s", t[1:]) }; {
	case from == to:
		return v
	case width(from) > width(to):
		return g.emit("trunc %s %s to %s", from, v, to)
	}
	return g.emit("%s %s %s to %s", pick(g, "zext", "sext"), from, v, to)
}

func (g *generator) condition(depth int) string {
	if depth > 0 && g.IntN(3) == 0 { // && or ||
		first, from, right, end := g.condition(depth-1), g.block, g.fresh("%b"), g.fresh("%b")
		decided := pick(g, "true", "false")
		if decided == "true" {
			g.do("br i1 %s, label %s, label %s", first, end, right)
		} else {
			g.do("br i1 %s, label %s, label %s", first, right, end)
		}
		g.start(right)
		second := g.condition(depth - 1)
		last := g.block
		g.do("br label %s", end)
		g.start(end)
		return g.emit("phi i1 [ %s, %s ], [ %s, %s ]", decided, from, second, last)
	}
	predicate := pick(g, "eq", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
	return g.emit("icmp %s i32 %s, %s", predicate, g.number(depth/2), pick(g, g.constant(), g.constant(), g.number(0)))
}

func (g *generator) assign(v string) { g.do("store i32 %s, ptr %s", v, pick(g, g.numbers...)) }

// observe mixes a number into the function's first variable, so that it counts.
func (g *generator) observe(v string) {
	old := g.emit("mul i32 %s, 31", g.emit("load i32, ptr %s", g.numbers[0]))
	g.do("store i32 %s, ptr %s", g.emit("add i32 %s, %s", old, v), g.numbers[0])
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(4) {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	switch choice := g.IntN(14 + 8*min(depth, 1)); choice {
	case 0, 1:
		g.assign(g.number(2))
	case 2:
		g.observe(g.number(2))
	case 3, 4:
		t := pick(g, "i8", "i16", "i32", "i32", "i64")
		g.do("store %s %s, ptr %s", t, g.resize(g.number(1), "i32", t), g.place(8, 8))
	case 5, 6:
		t := pick(g, accessTypes...)
		align := min(t.size, 8)
		v := g.emit("load %s, ptr %s, align %d", t.name, g.place(t.size, align), align)
		g.do("store %s %s, ptr %s, align %d", t.name, v, g.place(t.size, align), align)
	case 7:
		size := pick(g, 1, 3, 4, 8, 12, 16, 24, reach)
		g.do("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", g.place(size, 4), g.place(size, 4), size)
	case 8:
		size := pick(g, 2, 8, 12, 16, reach)
		g.do("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", g.place(size, 4), pick(g, "0", "7", g.resize(g.number(0), "i32", "i8")), size)
	case 9:
		g.do("store ptr %s, ptr %s", g.emit("select i1 %s, ptr %s, ptr %s", g.condition(0), g.pointer(), g.pointer()), pick(g, g.pointers...))
	case 10:
		if g.IntN(3) == 0 {
			g.do("store ptr %s, ptr @slot", g.pointer())
			g.do("call void @poke(i32 %s)", g.number(0))
		}
	case 11, 12:
		g.call()
	case 13:
		g.copyThroughTemporary()
	default:
		g.control(choice-14, depth-1)
	}
}

// temporary makes a record that holds a copy, and returns it and what ends its life.
func (g *generator) temporary() (record string, end func()) {
	if source := g.pointer(); g.IntN(5) == 0 {
		record = g.emit("call ptr @malloc(i64 %d)", reach)
		end = func() { g.do("call void @free(ptr %s)", record) }
		defer g.do("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", record, source, reach)
	} else {
		record = g.alloca(fmt.Sprintf("[%d x i8]", reach))
		g.do("call void @llvm.lifetime.start.p0(ptr %s)", record)
		end = func() { g.do("call void @llvm.lifetime.end.p0(ptr %s)", record) }
		defer g.do("call void @llvm.memcpy.p0.p0.i64(ptr align 16 %s, ptr %s, i64 %d, i1 false)", record, source, reach)
	}
	return record, end
}

func (g *generator) copyThroughTemporary() {
	record, end := g.temporary()
	if g.IntN(2) == 0 {
		g.statement(0)
	}
	if g.IntN(2) == 0 {
		g.do("store i32 %s, ptr %s", g.number(1), g.emit("getelementptr i32, ptr %s, i32 %d", record, g.IntN(reach/4)))
	}
	g.do("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", g.pointer(), record, pick(g, 16, reach, reach))
	end()
}

// invoke calls a function that may throw, and returns its result.
func (g *generator) invoke(call string) string {
	result := ""
	if !strings.HasPrefix(call, "void") {
		result = g.fresh("%v")
		fmt.Fprintf(&g.code, "  %s =", result)
	}
	if g.pad == "" {
		g.do("call %s", call)
		return result
	}
	next := g.fresh("%b")
	g.do("invoke %s to label %s unwind label %s", call, next, g.pad)
	g.start(next)
	return result
}

func (g *generator) call() {
	const mostCalls = 3 // which keeps the time that a program runs small
	if g.calls++; len(g.callees) == 0 || g.calls > mostCalls {
		return
	}
	c, second, end := pick(g, g.callees...), g.pointer(), func() {}
	if strings.Contains(c.second, "noalias") {
		second, end = g.temporary()
	}
	v := g.invoke(fmt.Sprintf("%s %s(ptr %s, ptr %s %s, i32 %s, i32 %s)", c.result, c.name, g.pointer(), c.second, second, pick(g, g.constant(), g.number(1)), pick(g, "5", g.number(0))))
	if c.result != "i32" {
		v = g.emit("extractvalue %s %s, %d", c.result, v, g.IntN(2))
	}
	if g.observe(v); strings.Contains(c.second, "noalias") {
		g.do("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", g.pointer(), second, reach)
	}
	end()
}

func (g *generator) control(choice, depth int) {
	end := g.fresh("%b")
	arm := func(block string) {
		g.start(block)
		g.statements(depth)
		g.do("br label %s", end)
	}
	switch first, second := g.fresh("%b"), g.fresh("%b"); choice {
	case 0, 1:
		g.do("br i1 %s, label %s, label %s", g.condition(2), first, end)
		arm(first)
	case 2:
		g.do("br i1 %s, label %s, label %s", g.condition(2), first, second)
		arm(first)
		arm(second)
	case 3:
		g.choose(end, depth)
	case 4, 5:
		counter := g.alloca("i32")
		g.do("store i32 0, ptr %s\n  br label %s", counter, first)
		g.start(first)
		i := g.emit("load i32, ptr %s", counter)
		g.do("br i1 %s, label %s, label %s", g.emit("icmp slt i32 %s, %s", i, g.emit("and i32 %s, 3", g.number(0))), second, end)
		g.start(second)
		g.do("store i32 %s, ptr %s", g.emit("add nsw i32 %s, 1", i), counter)
		g.observe(i)
		g.statements(depth)
		g.do("br i1 %s, label %s, label %s", pick(g, "true", g.condition(0)), first, end)
	case 6:
		g.do("br i1 %s, label %s, label %s", g.condition(1), first, end)
		if g.start(first); g.IntN(4) > 0 {
			g.leave()
		} else {
			g.invoke("void @raise()")
			g.do("unreachable")
		}
	default:
		g.guarded(first, end, depth)
	}
	g.start(end)
}

// choose writes a switch, some of whose cases only assign a constant and some of which fall through.
func (g *generator) choose(end string, depth int) {
	subject, variable, constants := g.emit("and i32 %s, %d", g.number(1), pick(g, 3, 7, 15)), pick(g, g.numbers...), g.IntN(2) == 0
	blocks, cases := make([]string, 2+g.IntN(5)), ""
	for i := range blocks {
		blocks[i] = g.fresh("%b")
	}
	for _, n := range g.Perm(8)[:len(blocks)] {
		cases += fmt.Sprintf(" i32 %d, label %s", n, pick(g, blocks...))
	}
	g.do("switch i32 %s, label %s [%s ]", subject, pick(g, end, blocks[0]), cases)
	for i, block := range blocks {
		if g.start(block); constants {
			g.do("store i32 %s, ptr %s", g.constant(), variable)
		} else {
			g.statement(depth)
		}
		g.do("br label %s", pick(g, end, end, end, append(blocks, end)[i+1]))
	}
}

// guarded writes a try with a catch, or with a cleanup.
func (g *generator) guarded(pad, end string, depth int) {
	outer := g.pad
	g.pad = pad
	g.statements(depth)
	g.call()
	g.do("br label %s", end)
	g.pad = outer
	g.start(pad)
	if outer == "" && g.IntN(2) == 0 {
		caught := g.emit("landingpad { ptr, i32 } cleanup")
		g.do("store i32 %s, ptr %s", g.number(0), g.place(4, 4))
		g.do("resume { ptr, i32 } %s", caught)
		return
	}
	g.emit("call ptr @__cxa_begin_catch(ptr %s)", g.emit("extractvalue { ptr, i32 } %s, 0", g.emit("landingpad { ptr, i32 } catch ptr null")))
	g.do("call void @__cxa_end_catch()")
	g.statement(0)
	g.do("br label %s", end)
}

func (g *generator) leave() {
	g.observe(g.emit("load i32, ptr %s", g.place(4, 4)))
	v := g.emit("load i32, ptr %s", g.numbers[0])
	if g.result != "i32" {
		v = g.emit("insertvalue %s %s, i32 %s, 1", g.result, g.emit("insertvalue %s poison, i32 %s, 0", g.result, v), g.number(0))
	}
	g.do("ret %s %s", g.result, v)
}

func (g *generator) function(depth int) callee {
	c := callee{g.fresh("@f"), pick(g, "", "", "noalias", fmt.Sprintf("byval([%d x i8]) align 8", reach)), pick(g, "i32", "i32", "{ i32, i32 }")}
	g.entry.Reset()
	g.code.Reset()
	g.block, g.pad, g.result, g.numbers, g.records, g.pointers, g.calls = "%entry", "", c.result, nil, nil, nil, 0
	for _, initial := range []string{"%x", "%y", g.constant()} {
		g.numbers = append(g.numbers, g.alloca("i32"))
		g.do("store i32 %s, ptr %s", initial, g.numbers[len(g.numbers)-1])
	}
	for _, initial := range []string{"%p", "%q"} {
		g.pointers = append(g.pointers, g.alloca("ptr"))
		g.do("store ptr %s, ptr %s", initial, g.pointers[len(g.pointers)-1])
	}
	for range 1 + g.IntN(3) {
		g.records = append(g.records, g.alloca(pick(g, "[48 x i8]", "{ i64, i64, [4 x double] }", "[12 x i32]")))
		g.do("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", g.records[len(g.records)-1], pick(g, g.globals[0], "@seed"), recordSize)
	}
	g.statements(depth)
	g.leave()
	fmt.Fprintf(&g.module, "define %s %s %s(ptr %%p, ptr %s %%q, i32 %%x, i32 %%y) %s personality ptr @__gxx_personality_v0 {\nentry:\n%s%s}\n",
		pick(g, "internal", "internal", "", "linkonce_odr"), c.result, c.name, c.second, pick(g, "", "", "", "noinline", "alwaysinline"), &g.entry, &g.code)
	return c
}

// program returns a module whose main prints a line for each of so many tests.
func program(seed uint64, tests int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	record := func() string {
		words := make([]string, recordSize/4)
		for i := range words {
			words[i] = "i32 " + g.constant()
		}
		return fmt.Sprintf("[%d x i32] [%s], align 16\n", len(words), strings.Join(words, ", "))
	}
	g.module.WriteString(prelude + "@seed = private constant " + record())
	var main strings.Builder
	for test := range tests {
		g.globals, g.callees = []string{g.fresh("@g"), g.fresh("@g"), g.fresh("@g")}, nil
		for _, name := range g.globals {
			fmt.Fprintf(&g.module, "%s = %s global %s", name, pick(g, "internal", "internal", ""), record())
		}
		for range 1 + g.IntN(4) {
			g.callees = append(g.callees, g.function(g.IntN(4)))
		}
		g.code.Reset()
		g.entry.Reset()
		top, sum := g.callees[len(g.callees)-1], "0"
		fmt.Fprintf(&g.code, "  %%own = alloca [%d x i8], align 16\n  call void @llvm.memcpy.p0.p0.i64(ptr %%own, ptr @seed, i64 %[1]d, i1 false)\n", recordSize)
		g.pad = "%pad"
		v := g.invoke(fmt.Sprintf("%s %s(ptr %s, ptr %s %%own, i32 %%n, i32 5)", top.result, top.name, g.globals[1], top.second))
		if top.result != "i32" {
			v = g.emit("extractvalue %s %s, 0", top.result, v)
		}
		g.do("br label %%done\npad:\n  %%caught = landingpad { ptr, i32 } catch ptr null\n  br label %%done\ndone:\n  %%result = phi i32 [ %s, %s ], [ -1, %%pad ]", v, g.block)
		for _, name := range append(g.globals[:2:2], "%own") {
			for word := range recordSize / 8 {
				sum = g.emit("add i64 %s, %s", g.emit("mul i64 %s, 31", sum), g.emit("load i64, ptr %s", g.emit("getelementptr i64, ptr %s, i32 %d", name, word)))
			}
		}
		g.do("call i32 (ptr, ...) @printf(ptr @format, i32 %%result, i64 %s)\n  ret void", sum)
		fmt.Fprintf(&g.module, "define void @test%d(i32 %%n) noinline personality ptr @__gxx_personality_v0 {\n%s}\n", test, &g.code)
		for range roundsPerTest {
			fmt.Fprintf(&main, "  call void @test%d(i32 %s)\n", test, g.constant())
		}
	}
	return g.module.String() + "define i32 @main() {\n" + main.String() + "  ret i32 0\n}\n"
}

const roundsPerTest = 4
