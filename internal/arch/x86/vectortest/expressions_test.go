package vectortest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// An expression is random integer code on vectors of one length. What one operation leaves known of
// its lanes decides how the next is done, which single operations cannot test.
type expression struct {
	random *rand.Rand
	lanes  int
	code   []string
	values map[int][]string // by width; masks have width 1
}

func (e *expression) define(width int, format string, args ...any) string {
	name := fmt.Sprintf("%%v%d", len(e.code))
	e.code = append(e.code, name+" = "+strings.ReplaceAll(fmt.Sprintf(format, args...), "$V", e.shape(width).String()))
	e.values[width] = append(e.values[width], name)
	return name
}

func (e *expression) shape(width int) shape { return shape{lanes: e.lanes}.ofWidth(width) }

func (e *expression) oneOf(words string) string {
	choices := strings.Fields(words)
	return choices[e.random.IntN(len(choices))]
}

// value returns one of the latest values of that width, or converts one of another.
func (e *expression) value(width int) string {
	if have := e.values[width]; len(have) > 0 && e.random.IntN(4) != 0 {
		return have[max(0, len(have)-1-e.random.IntN(3))]
	}
	from := 8 << e.random.IntN(4)
	switch {
	case from == width || len(e.values[from]) == 0:
		return e.value(width)
	case width == 1:
		return e.define(1, "icmp %s %s %s, %s", e.oneOf("eq ne ult ule sgt sge ugt"), e.shape(from), e.value(from), e.operand(from))
	case from > width:
		return e.define(width, "trunc %s %s to $V", e.shape(from), e.value(from))
	}
	return e.define(width, "%s %s %s to $V", e.oneOf("zext sext"), e.shape(from), e.value(from))
}

func (e *expression) operand(width int) string {
	size := int64(1) << e.random.IntN(width)
	switch e.random.IntN(6) {
	case 0:
		return splat(e.shape(width), []int64{size, size - 1, -size}[e.random.IntN(3)])
	case 1:
		return constant(e.shape(width), func(int) int64 { return e.random.Int64() & (size - 1) })
	}
	return e.value(width)
}

func (e *expression) step(width int) string {
	x, s := e.value(width), e.shape(width)
	switch e.random.IntN(12) {
	case 0, 1:
		return e.define(width, "%s $V %s, %s", e.oneOf("shl lshr ashr"), x, splat(s, e.random.Int64N(int64(width))))
	case 2:
		return e.define(width, "call $V @llvm.%s($V %s, $V %s)", e.oneOf("smin smax umin umax usub.sat sadd.sat"), x, e.operand(width))
	case 3:
		return e.define(width, "call $V @llvm.abs($V %s, i1 false)", x)
	case 4:
		mask := e.define(1, "%s $V %s, %s", e.oneOf("and or xor"), e.value(1), e.value(1))
		return e.define(width, "select %s %s, $V %s, $V %s", e.shape(1), mask, x, e.operand(width))
	case 5:
		return e.define(width, "%s %s %s to $V", e.oneOf("zext sext"), e.shape(1), e.value(1))
	case 6:
		lanes := randomMask(e.random, e.lanes, e.lanes)
		return e.define(width, "shufflevector $V %s, $V %s, %s %s", x, e.operand(width), e.shape(32),
			constant(e.shape(32), func(i int) int64 { return int64(lanes[i]) }))
	case 7:
		return e.define(width, "%s $V %s, %s", e.oneOf("udiv urem sdiv srem"), x, splat(s, 2+e.random.Int64N(100)))
	case 8:
		for range 1 + e.random.IntN(e.lanes) {
			scalar := fmt.Sprintf("%%s%d", len(e.code))
			e.code = append(e.code, fmt.Sprintf("%s = extractelement %s %s, i64 %d", scalar, s, e.values[width][0], e.random.IntN(e.lanes)))
			x = e.define(width, "insertelement $V %s, %s %s, i64 %d", x, s.elem, scalar, e.random.IntN(e.lanes))
		}
		return x
	}
	return e.define(width, "%s $V %s, %s", e.oneOf("add sub mul mul and or xor"), x, e.operand(width))
}

func randomExpressions(count int) (ps probes) {
	random := rand.New(rand.NewPCG(8, 9))
	for range count {
		e := expression{random: random, lanes: []int{2, 3, 4, 4, 8, 8, 12, 16, 16}[random.IntN(9)]}
		in, width := 8<<random.IntN(4), 0
		e.values = map[int][]string{in: {"%a", "%b", "%c"}}
		last := ""
		for i := range 3 + random.IntN(6) {
			if i == 0 || random.IntN(3) == 0 {
				width = 8 << random.IntN(4)
			}
			last = e.step(width)
		}
		code, out := strings.Join(e.code, "; "), e.shape(width)
		if random.IntN(4) == 0 {
			ps.add(e.shape(in), out.scalar(), "%s; %%r = call $R @llvm.vector.reduce.add(%s %s)", code, out, last)
		} else {
			ps.add(e.shape(in), out, "%s; %%r = freeze $R %s", code, last)
		}
	}
	return ps
}

func TestExpressions(t *testing.T) { compareEverywhere(t, randomExpressions(4000), 50) }
