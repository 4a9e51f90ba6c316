package stress

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator writes functions that C does not reach: odd widths, constants on either side of anything,
// narrow indices, and irreducible loops. They have no poison, so every compiler must get the same results.
type generator struct {
	source
	*rand.Rand
	values []value
	names  int
	block  string
}

type value struct {
	name string
	bits int
}

func (v value) String() string { return fmt.Sprintf("i%d %s", v.bits, v.name) }

const (
	bufferSize = 256
	// Each function has this signature.
	parameters = "(ptr %memory, i64 %a, i64 %b, i32 %c, i8 %d, i1 %e, i16 %f, i32 %g, i128 %h)"
)

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) width() int {
	return pick(g, 1, 1, 8, 8, 16, 32, 32, 32, 64, 64, 64, 64, 3, 24, 33, 128)
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// emit writes an instruction that has a result.
func (g *generator) emit(bits int, format string, args ...any) value {
	v := value{g.name("%v"), bits}
	fmt.Fprintf(g, "  %s = %s\n", v.name, fmt.Sprintf(format, args...))
	return v
}

func (g *generator) constant(bits int) value {
	number := pick(g, 0, 1, -1, 2, 3, 4, 8, 255, 65535, 1<<31, 1<<32-1, 1<<g.IntN(63), 1<<g.IntN(63)-1, -1<<g.IntN(64), g.Int64N(64), g.Int64())
	spare := 64 - min(bits, 64)
	return value{fmt.Sprint(number << spare >> spare), bits}
}

func (g *generator) resize(v value, bits int) value {
	switch {
	case v.bits > bits:
		return g.emit(bits, "trunc %v to i%d", v, bits)
	case v.bits < bits:
		return g.emit(bits, "%s %v to i%d", pick(g, "zext", "sext"), v, bits)
	}
	return v
}

// operand returns a constant, an earlier value, or a new expression that has no other use.
func (g *generator) operand(bits, depth int) value {
	switch choice := g.IntN(10); {
	case choice < 3:
		return g.constant(bits)
	case choice < 7 && depth > 0:
		return g.expression(bits, depth-1)
	}
	return g.resize(pick(g, g.values...), bits)
}

// below returns a number that is less than limit, which is not zero.
func (g *generator) below(bits, limit, depth int) value {
	if bits < 10 {
		limit = min(limit, 1<<(bits-1))
	}
	switch {
	case g.IntN(2) == 0:
		return value{fmt.Sprint(g.IntN(limit)), bits}
	case limit&(limit-1) == 0:
		return g.emit(bits, "and %v, %d", g.operand(bits, depth), limit-1)
	}
	return g.emit(bits, "urem %v, %d", g.operand(bits, depth), limit)
}

func (g *generator) address(depth int) string {
	pointer := pick(g, "%memory", "%local", "@global", "getelementptr (i8, ptr @global, i64 8)")
	for range g.IntN(3) {
		element := pick(g, "i8", "i16", "i32", "i64", "[3 x i8]", "[12 x i8]", "{}")
		index := g.below(g.width(), 8, depth)
		if g.IntN(8) == 0 {
			pointer = g.emit(64, "getelementptr %s, ptr %s, i8 1", element, pointer).name
			index = g.operand(1, depth) // zero or minus one
		}
		pointer = g.emit(64, "getelementptr %s, ptr %s, %v", element, pointer, index).name
	}
	if g.IntN(8) == 0 {
		sum := g.emit(64, "add %v, %s", g.emit(64, "ptrtoint ptr %s to i64", pointer), g.below(64, 16, depth).name)
		pointer = g.emit(64, "inttoptr %v to ptr", sum).name
	}
	return pointer
}

func (g *generator) wholeBytes() int { return pick(g, 8, 16, 32, 32, 64, 64, 24, 128) }

func (g *generator) expression(bits, depth int) value {
	next := func() value { return g.operand(bits, depth) }
	switch g.IntN(14) {
	case 0, 1, 2, 3:
		return g.emit(bits, "%s %v, %s", pick(g, "add", "add", "sub", "mul", "and", "and", "or", "xor"), next(), next().name)
	case 4, 5:
		return g.emit(bits, "%s %v, %s", pick(g, "shl", "lshr", "ashr"), next(), g.below(bits, bits, depth).name)
	case 6:
		return g.division(bits, depth)
	case 7:
		return g.resize(g.comparison(depth), bits)
	case 8:
		return g.emit(bits, "select %v, %v, %v", g.condition(depth), next(), next())
	case 9:
		return g.resize(g.operand(g.width(), depth), bits)
	case 10, 11:
		loaded := g.wholeBytes()
		return g.resize(g.emit(loaded, "load i%d, ptr %s, align 1", loaded, g.address(depth)), bits)
	case 12:
		return g.intrinsic(bits, depth)
	}
	typ := pick(g, "float", "double", "x86_fp80")
	return g.emit(bits, "call i%d @llvm.%s.sat.i%[1]d.%[3]s(%s %s)", bits, pick(g, "fptosi", "fptoui"), floatSuffix(typ), typ, g.float(typ, depth))
}

func floatSuffix(typ string) string {
	return map[string]string{"float": "f32", "double": "f64", "x86_fp80": "f80"}[typ]
}

func (g *generator) float(typ string, depth int) string {
	switch choice := g.IntN(6); {
	case choice == 0 && typ != "x86_fp80":
		return pick(g, "0.0", "-0.0", "1.0", "-2.5", "4294967296.0", "0x7FF8000000000000", "0x7FF0000000000000")
	case choice == 1 && depth > 0:
		return g.emit(0, "select %v, %s %s, %[2]s %[4]s", g.condition(depth-1), typ, g.float(typ, depth-1), g.float(typ, depth-1)).name
	case choice < 4 && depth > 0:
		return g.emit(0, "%s %s %s, %s", pick(g, "fadd", "fsub", "fmul", "fdiv"), typ, g.float(typ, depth-1), g.float(typ, depth-1)).name
	}
	return g.emit(0, "%s %v to %s", pick(g, "sitofp", "uitofp"), g.operand(min(g.width(), 64), depth), typ).name
}

func (g *generator) division(bits, depth int) value {
	if bits < 8 {
		return g.emit(bits, "%s %v, 1", pick(g, "udiv", "urem"), g.operand(bits, depth))
	}
	// An even divisor that is not zero can neither trap nor overflow.
	divisor := g.emit(bits, "or %v, 2", g.emit(bits, "shl %v, 2", g.operand(bits, depth))).name
	if g.IntN(2) == 0 {
		divisor = pick(g, "1", "2", "3", "7", "10", "64", "-2", "-5", "-128")
	}
	return g.emit(bits, "%s %v, %s", pick(g, "udiv", "sdiv", "urem", "srem"), g.operand(bits, depth), divisor)
}

func (g *generator) comparison(depth int) value {
	if g.IntN(6) == 0 {
		typ := pick(g, "float", "double", "x86_fp80")
		predicate := pick(g, strings.Fields("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")...)
		return g.emit(1, "fcmp %s %s %s, %s", predicate, typ, g.float(typ, depth), g.float(typ, depth))
	}
	bits, predicate := g.width(), pick(g, strings.Fields("eq ne eq ne ugt uge ult ule sgt sge slt sle")...)
	return g.emit(1, "icmp %s %v, %s", predicate, g.operand(bits, depth), g.operand(bits, depth).name)
}

func (g *generator) condition(depth int) value {
	if g.IntN(2) == 0 {
		return g.comparison(depth)
	}
	return g.operand(1, depth)
}

func (g *generator) intrinsic(bits, depth int) value {
	next := func() value { return g.operand(bits, depth) }
	call := func(name string, args ...any) value {
		return g.emit(bits, "call i%d @llvm.%s.i%[1]d(%[3]s)", bits, name, fmt.Sprintf(strings.Repeat(", %v", len(args))[2:], args...))
	}
	switch g.IntN(5) {
	case 0:
		return call(pick(g, "smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"), next(), next())
	case 1:
		return call(pick(g, "ctlz", "cttz", "abs"), next(), "i1 false")
	case 2:
		return call(pick(g, "ctpop", "bitreverse"), next())
	case 3:
		high := next()
		return call(pick(g, "fshl", "fshr"), high, pick(g, high, next()), next())
	}
	operation := pick(g, "sadd", "uadd", "ssub", "usub", "smul", "umul")
	pair := g.emit(0, "call {i%d, i1} @llvm.%s.with.overflow.i%[1]d(%[3]v, %v)", bits, operation, next(), next())
	g.values = append(g.values, g.emit(bits, "extractvalue {i%d, i1} %s, 0", bits, pair.name))
	return g.resize(g.emit(1, "extractvalue {i%d, i1} %s, 1", bits, pair.name), bits)
}

func (g *generator) statement(depth int) {
	switch choice := g.IntN(12); {
	case choice < 2:
		fmt.Fprintf(g, "  store %v, ptr %s, align 1\n", g.operand(g.wholeBytes(), 2), g.address(1))
	case choice == 2:
		bits, pointer := g.wholeBytes(), g.address(1)
		old := g.emit(bits, "load i%d, ptr %s, align 1", bits, pointer)
		updated := g.emit(bits, "%s %v, %s", pick(g, "add", "sub", "and", "or", "xor"), old, g.operand(bits, 1).name)
		fmt.Fprintf(g, "  store %v, ptr %s, align 1\n", updated, pointer)
	case choice == 3:
		g.note(g.operand(64, 3))
	case choice == 4 && depth > 0:
		g.fork(depth - 1)
	case choice == 5 && depth > 0:
		g.loop(depth - 1)
	default:
		v := g.expression(g.width(), 2)
		g.values = append(g.values, v)
	}
}

func (g *generator) note(v value) { fmt.Fprintf(g, "  call void @note(%v)\n", v) }

func (g *generator) start(block string) {
	g.block = block
	fmt.Fprintf(g, "%s:\n", block[1:])
}

func (g *generator) statements(most, depth int) {
	for range g.IntN(most + 1) {
		g.statement(depth)
	}
}

// fork writes a branch or a switch, its arms, and a phi of their results.
func (g *generator) fork(depth int) {
	arms, join, bits := []string{g.name("%b"), g.name("%b")}, g.name("%b"), g.width()
	if g.IntN(2) == 0 {
		fmt.Fprintf(g, "  br %v, label %s, label %s\n", g.condition(2), arms[0], arms[1])
	} else {
		arms = append(arms, g.name("%b"), g.name("%b"))
		on := g.operand(g.width(), 2)
		fmt.Fprintf(g, "  switch %v, label %s [", on, arms[0])
		var cases []value
		for range g.IntN(14) {
			c := g.constant(on.bits)
			if on.bits >= 8 && g.IntN(8) > 0 {
				c.name = fmt.Sprint(g.IntN(16) - 4)
			}
			if !slices.Contains(cases, c) {
				cases = append(cases, c)
				fmt.Fprintf(g, " %v, label %s", c, pick(g, arms...))
			}
		}
		g.WriteString(" ]\n")
	}
	var incoming []string
	before := len(g.values)
	for _, arm := range arms {
		g.start(arm)
		g.statements(2, depth)
		incoming = append(incoming, fmt.Sprintf("[%s, %s]", g.operand(bits, 1).name, g.block))
		fmt.Fprintf(g, "  br label %s\n", join)
		g.values = g.values[:before]
	}
	g.start(join)
	g.values = append(g.values, g.emit(bits, "phi i%d %s", bits, strings.Join(incoming, ", ")))
}

// loop writes a counted loop in two halves. It may be entered at either.
func (g *generator) loop(depth int) {
	head, middle, latch, exit := g.name("%b"), g.name("%b"), g.name("%b"), g.name("%b")
	counter, carried := value{g.name("%v"), pick(g, 8, 32, 64)}, value{g.name("%v"), g.width()}
	initial, before, irreducible := g.operand(carried.bits, 1), len(g.values), g.IntN(3) == 0
	if irreducible {
		fmt.Fprintf(g, "  br %v, label %s, label %s\n", g.condition(1), head, middle)
	} else {
		fmt.Fprintf(g, "  br label %s\n", head)
	}
	entry := g.block
	g.start(head)
	fmt.Fprintf(g, "  %s = phi i%d [0, %s], [%[1]s.next, %[4]s]\n", counter.name, counter.bits, entry, latch)
	fmt.Fprintf(g, "  %s = phi i%d [%s, %s], [%[1]s.next, %[5]s]\n", carried.name, carried.bits, initial.name, entry, latch)
	g.values = append(g.values, counter, carried)
	g.statements(3, depth)
	fmt.Fprintf(g, "  br label %s\n", middle)
	firstHalf, count := g.block, counter
	g.start(middle)
	if irreducible {
		count = g.emit(counter.bits, "phi i%d [1, %s], [%s, %s]", counter.bits, entry, counter.name, firstHalf)
		g.values = append(g.values[:before], count)
	}
	slot := g.emit(64, "getelementptr %s, ptr %%memory, %v", pick(g, "i8", "i64", "[12 x i8]"), count)
	g.values = append(g.values, g.emit(32, "load i32, ptr %s, align 1", slot.name))
	g.statements(3, depth)
	fmt.Fprintf(g, "  %s.next = freeze %v\n  br label %s\n", carried.name, g.operand(carried.bits, 2), latch)
	g.start(latch)
	fmt.Fprintf(g, "  %s.next = add %v, 1\n", counter.name, count)
	fmt.Fprintf(g, "  br %v, label %s, label %s\n", g.emit(1, "icmp ult i%d %s.next, 5", counter.bits, counter.name), head, exit)
	g.start(exit)
}

// randomModule returns a program that prints one line for each of its functions.
func randomModule(seed uint64, functions int) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.line(randomPrelude, bufferSize)
	for i := range functions {
		g.values = []value{{"%a", 64}, {"%b", 64}, {"%c", 32}, {"%d", 8}, {"%e", 1}, {"%f", 16}, {"%g", 32}, {"%h", 128}}
		fmt.Fprintf(g, "define void @f%d%s {\n", i, parameters)
		g.start("%entry")
		g.line("  %local = alloca [# x i8]\n  call void @llvm.memcpy.p0.p0.i64(ptr %local, ptr %memory, i64 #, i1 false)", bufferSize)
		g.statements(16, 2)
		for _, v := range g.values[8:] {
			if g.IntN(2) == 0 {
				g.note(g.resize(v, 64))
			}
		}
		g.WriteString("  call void @noteBuffer(ptr %local)\n  ret void\n}\n")
	}
	g.WriteString("define i32 @main() {\n")
	for i := range functions {
		g.line("  call void @try(i32 #, ptr @f#)", i)
	}
	g.WriteString("  ret i32 0\n}\n")
	return g.Bytes()
}

const randomPrelude = `target triple = "x86_64-unknown-linux-gnu"
@global = internal global [# x i8] zeroinitializer
@buffer = internal global [# x i8] zeroinitializer
@hash = internal global i64 0
@format = private constant [10 x i8] c"f%d %llx\0A\00"
declare i32 @printf(ptr, ...)
define void @note(i64 %x) {
  %old = load i64, ptr @hash
  %mixed = xor i64 %old, %x
  %product = mul i64 %mixed, 6364136223846793005
  %high = lshr i64 %product, 29
  %new = add i64 %product, %high
  store i64 %new, ptr @hash
  ret void
}
; noteBuffer also fills the buffer afresh.
define void @noteBuffer(ptr %buffer) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i8, ptr %buffer, i64 %i
  %word = load i64, ptr %p, align 1
  call void @note(i64 %word)
  %fresh = load i64, ptr @hash
  store i64 %fresh, ptr %p, align 1
  %next = add i64 %i, 8
  %more = icmp ult i64 %next, #
  br i1 %more, label %loop, label %done
done:
  ret void
}
define void @try(i32 %number, ptr %function) {
entry:
  store i64 1, ptr @hash
  call void @llvm.memset.p0.i64(ptr @global, i8 0, i64 #, i1 false)
  call void @llvm.memset.p0.i64(ptr @buffer, i8 0, i64 #, i1 false)
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %x = load i64, ptr @hash
  %a = ashr i64 %x, %i
  %b = mul i64 %a, %x
  %c = trunc i64 %a to i32
  %d = trunc i64 %b to i8
  %e = trunc i64 %x to i1
  %f = trunc i64 %a to i16
  %g = trunc i64 %b to i32
  %wide = sext i64 %a to i128
  %h = mul i128 %wide, %wide
  call void %function(ptr @buffer, i64 %a, i64 %b, i32 %c, i8 %d, i1 %e, i16 %f, i32 %g, i128 %h)
  call void @noteBuffer(ptr @global)
  call void @noteBuffer(ptr @buffer)
  %next = add i64 %i, 3
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  %hash = load i64, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, i64 %hash)
  ret void
}`
