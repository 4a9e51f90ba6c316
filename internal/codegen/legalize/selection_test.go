package legalize_test

import (
	"fmt"
	"slices"
	"strings"
)

// selectionProbes aims at what a selector folds and joins, which single operations do not reach.
func selectionProbes(s *suite) {
	for range 250 {
		s.add("i64: i64 i64 i64", "%s", randomFunction(s))
	}
	for range 120 {
		joinedAccessProbes(s)
	}
	for range 40 {
		switchProbe(s)
		streamProbe(s)
	}
	for _, chain := range []string{"$s = fadd F double $x, $sum; $t = fadd F double $s, $x;", "$t = fadd F double $sum, $x;", "$s = fmul F double $sum, $x; $t = fadd F double $s, $x;"} {
		s.add("double: i8", "$x = sitofp i8 $a to double; br label $loop; loop:; $sum = phi double [1.0, $entry], [$r, $loop];"+
			"$again = phi i1 [true, $entry], [false, $loop];"+strings.ReplaceAll(chain+"$r = fadd F double 3.0, $t;", "F", "reassoc nsz")+
			"br i1 $again, label $loop, label $done; done:")
	}
	for _, number := range []string{"3FFF8000000000000000", "C03E8000000000000800", "3FFF8000000000000400", "3C008000000000000000", "43FF8000000000000000"} {
		s.add("x86_fp80: x86_fp80", "$r = fmul x86_fp80 $a, 0xK%s", number)
	}
}

var legalWidths = []int{8, 16, 32, 64}

func pick[T any](s *suite, items ...T) T { return items[s.random.IntN(len(items))] }

// expression writes random integer code. Values are mostly used once, soon after they are made.
type expression struct {
	*suite
	code   strings.Builder
	names  int
	values map[int][]string
}

func (e *expression) emit(format string, args ...any) string {
	e.names++
	fmt.Fprintf(&e.code, "%%v%d = %s;", e.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", e.names)
}

func (e *expression) number(bits int) string {
	n := pick(e.suite, 0, 1, -1, 2, 3, 5, 24, 127, 128, 255, 0xff00, 0xffff, 1<<31, 1<<32-1, 1<<40, e.constant(bits).Int64())
	return fmt.Sprint(n << (64 - bits) >> (64 - bits))
}

// address returns a pointer into the first 64 bytes of an operand's buffer.
func (e *expression) address(depth int) string {
	base := pick(e.suite, "%pa", "%pb")
	if bits := pick(e.suite, legalWidths...); depth > 0 && e.random.IntN(2) == 0 {
		index := e.emit("and i%d %s, 1", bits, e.value(bits, depth-1))
		base = e.emit("getelementptr [%d x i8], ptr %s, i%d %s", pick(e.suite, 1, 2, 3, 4, 8, 12, 16, 22), base, bits, index)
	}
	return e.emit("getelementptr i8, ptr %s, i64 %d", base, e.random.IntN(12))
}

func (e *expression) condition(depth int) string {
	switch bits := pick(e.suite, legalWidths...); e.random.IntN(8) {
	case 0:
		return e.emit("%s i1 %s, %s", pick(e.suite, "and", "or", "xor"), e.condition(depth-1), e.condition(depth-1))
	case 1:
		return e.emit("trunc i%d %s to i1", bits, e.value(bits, depth-1))
	case 2, 3:
		masked := e.emit("and i%d %s, %s", bits, e.value(bits, depth-1), e.operand(bits, depth-1))
		return e.emit("icmp %s i%d %s, 0", pick(e.suite, "eq", "ne"), bits, masked)
	default:
		predicate := pick(e.suite, strings.Fields("eq ne ult ule ugt uge slt sle sgt sge")...)
		return e.emit("icmp %s i%d %s, %s", predicate, bits, e.value(bits, depth-1), e.operand(bits, depth-1))
	}
}

func (e *expression) operand(bits, depth int) string {
	if e.random.IntN(2) == 0 {
		return e.number(bits)
	}
	return e.value(bits, depth)
}

func (e *expression) value(bits, depth int) (v string) {
	t, other := fmt.Sprint("i", bits), pick(e.suite, legalWidths...)
	switch choice := e.random.IntN(12); {
	case depth <= 0 && choice < 8:
		return pick(e.suite, e.values[bits]...)
	case depth <= 0 || choice == 0:
		v = e.emit("load %s, ptr %s, align 1", t, e.address(depth))
	case choice <= 3 && other != bits:
		op := "trunc"
		if other < bits {
			op = pick(e.suite, "zext", "zext", "sext")
		}
		v = e.emit("%s i%d %s to %s", op, other, e.value(other, depth-1), t)
	case choice <= 5:
		count := fmt.Sprint(pick(e.suite, 1, 2, 3, e.random.IntN(bits)))
		if choice == 5 {
			count = e.emit("and %s %s, %d", t, e.value(bits, depth-1), bits-1)
		}
		v = e.emit("%s %s %s, %s", pick(e.suite, "shl", "lshr", "ashr"), t, pick(e.suite, "1", e.value(bits, depth-1), e.value(bits, depth-1)), count)
	case choice == 6:
		v = e.emit("select i1 %s, %s %s, %[2]s %[4]s", e.condition(depth-1), t, e.operand(bits, depth-1), e.operand(bits, depth-1))
	case choice == 7:
		v = e.emit("%s i1 %s to %s", pick(e.suite, "zext", "zext", "sext"), e.condition(depth-1), t)
		if e.random.IntN(2) == 0 {
			v = e.emit("%s %s %s, %s", pick(e.suite, "add", "sub"), t, e.value(bits, depth-1), v)
		}
	default:
		v = e.emit("%s %s %s, %s", pick(e.suite, "add", "add", "sub", "mul", "and", "and", "or", "xor"), t, e.value(bits, depth-1), e.operand(bits, depth-1))
	}
	if e.random.IntN(5) == 0 {
		e.values[bits] = append(e.values[bits], v)
	}
	return v
}

// update changes memory in place.
func (e *expression) update() {
	bits, address := pick(e.suite, legalWidths...), e.address(1)
	old := e.emit("load i%d, ptr %s, align 1", bits, address)
	changed := e.emit("%s i%d %s, %s", pick(e.suite, "add", "sub", "and", "or", "xor"), bits, old, e.operand(bits, 1))
	fmt.Fprintf(&e.code, "store i%d %s, ptr %s, align 1;", bits, changed, address)
}

// randomFunction is a loop of two rounds with a branch in it, whose phis are narrow and then extended.
func randomFunction(s *suite) string {
	e := &expression{suite: s, values: map[int][]string{64: {"%a", "%b", "%c"}}}
	for _, bits := range legalWidths[:3] {
		e.values[bits] = []string{e.emit("trunc i64 %%a to i%d", bits), e.emit("trunc i64 %%c to i%d", bits)}
	}
	bits := pick(s, legalWidths[:3]...)
	fmt.Fprintf(&e.code, "br label %%loop; loop:; %%x = phi i%d [%s, %%entry], [%%y, %%join];", bits, e.operand(bits, 2))
	e.code.WriteString("%again = phi i1 [true, %entry], [false, %join]; %sum = phi i64 [0, %entry], [%r, %join];")
	e.values[bits] = append(e.values[bits], "%x")
	early := e.value(bits, 3)
	e.update()
	fmt.Fprintf(&e.code, "br i1 %s, label %%side, label %%join; side:;", e.condition(3))
	dominating := map[int][]string{}
	for width, values := range e.values {
		dominating[width] = slices.Clone(values)
	}
	e.update()
	late := e.operand(bits, 3)
	fmt.Fprintf(&e.code, "br label %%join; join:; %%y = phi i%d [%s, %%loop], [%s, %%side];", bits, early, late)
	e.values = dominating
	mixed := e.emit("xor i64 %s, %s", e.emit("%s i%d %%y to i64", pick(s, "zext", "zext", "sext"), bits), e.value(64, 4))
	fmt.Fprintf(&e.code, "%%r = add i64 %s, %s;", mixed, e.emit("mul i64 %%sum, 31"))
	e.code.WriteString("br i1 %again, label %loop, label %done; done:")
	return e.code.String()
}

// joinedAccessProbes reads and writes a number in bytes, in either order, and often with one byte astray.
func joinedAccessProbes(s *suite) {
	size, swapped, shift := pick(s, 2, 2, 3, 4, 4, 8), s.random.IntN(2) == 0, pick(s, 0, 0, 8)
	offsets, shifts := s.random.Perm(size), make([]int, size)
	for i, offset := range offsets {
		if swapped {
			offset = size - 1 - offset
		}
		shifts[i] = (shift + 8*offset) % 64
	}
	switch last := slices.Index(offsets, size-1); s.random.IntN(6) {
	case 0:
		offsets[last]++
	case 1:
		offsets[last], shifts[last] = offsets[last]+1, (shifts[last]+8)%64
	case 2:
		offsets[last] = 0
	}
	var loads, stores, numbers strings.Builder
	loads.WriteString("%s0 = add i64 0, 0;")
	for i, offset := range offsets {
		place := fmt.Sprintf("%%p%d = getelementptr i8, ptr %%pa, i64 %d;", i, offset)
		fmt.Fprintf(&loads, "%s %%l%d = load i8, ptr %%p%[2]d; %%z%[2]d = zext i8 %%l%[2]d to i64; %%f%[2]d = shl i64 %%z%[2]d, %d;", place, i, shifts[i])
		if i == 1 {
			loads.WriteString("%s1 = or i64 %f0, %f1;")
		} else if i > 1 {
			fmt.Fprintf(&loads, "%%s%d = or i64 %%s%d, %%f%[1]d;", i, i-1)
		}
		fmt.Fprintf(&stores, "%s %%f%d = lshr i64 %%b, %d; %%t%[2]d = trunc i64 %%f%[2]d to i8; store i8 %%t%[2]d, ptr %%p%[2]d;", place, i, shifts[i])
		fmt.Fprintf(&numbers, "%s store i%d %d, ptr %%p%d, align 1;", place, pick(s, 8, 8, 8, 16), int8(s.random.Int()), i)
	}
	s.add("i64: i128", "%s $r = freeze i64 $s%d", &loads, size-1)
	s.add("i64: i128 i64", "%s $r = load i64, ptr $pa", &stores)
	s.add("i64: i128", "%s $r = load i64, ptr $pa", &numbers)
}

// switchProbe tries every value near the cases, which come in runs of varied density.
func switchProbe(s *suite) {
	bits, targets := pick(s, legalWidths...), 1+s.random.IntN(6)
	start := pick(s, 0, 1, -20, 100, 1<<(bits-1)-40, s.constant(bits).Int64()) << (64 - bits) >> (64 - bits)
	var cases, blocks, entries strings.Builder
	for offset, n := int64(0), 1+s.random.IntN(24); n > 0 && offset < 250; offset, n = offset+pick[int64](s, 1, 1, 1, 2, 5, 60), n-1 {
		fmt.Fprintf(&cases, "i%d %d, label %%t%d ", bits, (start+offset)<<(64-bits)>>(64-bits), s.random.IntN(targets))
	}
	for i := range targets {
		fmt.Fprintf(&blocks, "t%d:; br label %%join;", i)
		fmt.Fprintf(&entries, ", [%d, %%t%d]", i+1, i)
	}
	s.add("i64:", "br label $loop; loop:; $i = phi i64 [-9, $entry], [$next, $join]; $sum = phi i64 [0, $entry], [$r, $join];"+
		"$wide = add i64 $i, %d; $spread = zext i64 $wide to i128; $x = trunc i128 $spread to i%d; switch i%[2]d $x, label $join [%s]; %s"+
		"join:; $k = phi i64 [0, $loop]%s; $m = mul i64 $sum, 31; $r = add i64 $m, $k;"+
		"$next = add i64 $i, 1; $more = icmp slt i64 $i, 270; br i1 $more, label $loop, label $done; done:",
		start, bits, &cases, &blocks, &entries)
}

// streamProbe sums a loop's loads at addresses that are linear in its counter.
func streamProbe(s *suite) {
	var body strings.Builder
	sum := "%sum"
	for i := range 1 + s.random.IntN(8) {
		index := pick(s, "add i64 %i, %k", "mul i64 %i, %k", "shl i64 %i, 1", "sub i64 3, %i", "mul i64 %k, %j", "add i64 %j, 1")
		fmt.Fprintf(&body, "%%x%d = %s; %%row%[1]d = getelementptr i16, ptr %[3]s, i64 %[4]s;", i, index, pick(s, "%pa", "%pb"), pick(s, "0", "1", "%k"))
		fmt.Fprintf(&body, "%%p%d = getelementptr [%d x i8], ptr %%row%[1]d, i64 %%x%[1]d; %%l%[1]d = load i64, ptr %%p%[1]d, align 1;", i, pick(s, 1, 3, 4, 6))
		fmt.Fprintf(&body, "%%m%d = mul i64 %s, 31; %%s%[1]d = add i64 %%m%[1]d, %%l%[1]d;", i, sum)
		sum = fmt.Sprintf("%%s%d", i)
	}
	s.add("i64: i64 i64 i64", "$k = and i64 $c, 3; br label $loop; loop:; $i = phi i64 [%s, $entry], [$next, $loop];"+
		"$sum = phi i64 [0, $entry], [$r, $loop]; $j = add i64 $i, 1; %s $r = xor i64 %s, $i; $next = add i64 $i, %d;"+
		"$more = icmp ult i64 $next, 4; br i1 $more, label $loop, label $done; done:", pick(s, "0", "3", "%k"), &body, sum, pick(s, 1, 2, -1))
}
