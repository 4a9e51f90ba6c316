package cabi_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/lathe-ir/lathe/ir/cabi"
)

// A cType is a type as this package has it and as C spells it.
type cType struct {
	*cabi.Type
	name string
	// leaves are the expressions for the scalars that a value holds, with $ for the value. A union holds one member.
	leaves []leaf
	// members lists those of a struct or union that hold something.
	members []int
}

// A leaf is a scalar of a C type, or a bit field if it has a width.
type leaf struct {
	path, typ string
	width     int
}

func scalar(t *cabi.Type, name string) cType { return cType{t, name, []leaf{{"$", name, 0}}, nil} }

var (
	integers = []cType{
		scalar(cabi.Int8, "signed char"), scalar(cabi.Uint8, "unsigned char"), scalar(cabi.Int16, "short"), scalar(cabi.Uint16, "unsigned short"),
		scalar(cabi.Int32, "int"), scalar(cabi.Uint32, "unsigned"), scalar(cabi.Int64, "long long"), scalar(cabi.Uint64, "unsigned long long"),
	}
	floats = []cType{scalar(cabi.Float, "float"), scalar(cabi.Double, "double"), scalar(cabi.LongDouble, "long double")}
	others = []cType{
		scalar(cabi.Bool, "_Bool"), scalar(cabi.Long, "long"), scalar(cabi.Pointer, "void *"), scalar(cabi.Int128, "__int128"),
		{cabi.Vector(4, cabi.Float), "floats", []leaf{{"$[0]", "float", 0}, {"$[3]", "float", 0}}, nil},
		{cabi.Vector(2, cabi.Int64), "longs", []leaf{{"$[0]", "long long", 0}, {"$[1]", "long long", 0}}, nil},
	}
)

// A generator makes random types, and their definitions in C.
type generator struct {
	*rand.Rand
	source strings.Builder
	count  int
}

func pick[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) define(format string, args ...any) string {
	g.count++
	name := fmt.Sprint("t", g.count)
	fmt.Fprintf(&g.source, "typedef "+strings.Replace(format, "$", name, 1)+";\n", args...)
	return name
}

func within(path string, leaves []leaf) (inner []leaf) {
	for _, l := range leaves {
		inner = append(inner, leaf{strings.Replace(l.path, "$", path, 1), l.typ, l.width})
	}
	return inner
}

// anyType makes aggregates of one kind of float often, since conventions treat those specially.
func (g *generator) anyType(depth int, only *cType) cType {
	switch n := g.IntN(20); {
	case n < 5*depth:
		return g.record(depth-1, only)
	case only != nil:
		return *only
	case n == 19:
		part := pick(g, floats)
		return cType{cabi.Complex(part.Type), part.name + " _Complex", []leaf{{"__real__ $", part.name, 0}, {"__imag__ $", part.name, 0}}, nil}
	}
	return pick(g, pick(g, [][]cType{integers, integers, floats[:2], floats[:2], floats, others}))
}

func (g *generator) record(depth int, only *cType) cType {
	if only == nil && g.IntN(4) == 0 {
		only = new(pick(g, append(floats, floats[0], others[4])))
	}
	keyword := pick(g, []string{"struct", "struct", "struct", "struct", "union", "struct __attribute__((packed))"})
	var t cType
	var members []*cabi.Type
	var text string
	n, bitFields := 1+g.IntN(4), keyword == "struct" && g.IntN(4) == 0
	for i, active := 0, g.IntN(n); i < n; i++ {
		member, path := g.anyType(depth, only), fmt.Sprint("$.m", i)
		declaration, leaves := fmt.Sprintf("%s m%d", member.name, i), within(path, member.leaves)
		switch which := g.IntN(len(integers)); {
		case bitFields && i != active && g.IntN(4) == 0:
			width := g.IntN(2) * g.IntN(8<<(which/2))
			member.Type, declaration, leaves = cabi.UnnamedBitField(integers[which].Type, width), fmt.Sprint(integers[which].name, ":", width), nil
		case bitFields && g.IntN(3) > 0:
			width, name := 1+g.IntN(8<<(which/2)), integers[which].name
			member.Type, declaration, leaves = cabi.BitField(integers[which].Type, width), fmt.Sprintf("%s m%d:%d", name, i, width), []leaf{{path, name, width}}
		case g.IntN(6) == 0 && len(leaves) < 5:
			length := 1 + g.IntN(3)
			member.Type, declaration, leaves = cabi.Array(length, member.Type), fmt.Sprintf("%s[%d]", declaration, length), nil
			for j := range length {
				leaves = append(leaves, within(fmt.Sprintf("%s[%d]", path, j), member.leaves)...)
			}
		}
		members, text = append(members, member.Type), text+declaration+"; "
		if leaves != nil && (keyword != "union" || i == active) {
			t.leaves, t.members = append(t.leaves, leaves...), append(t.members, i)
		}
	}
	t.name = g.define("%s { %s} $", keyword, text)
	switch keyword {
	case "struct":
		t.Type = cabi.Struct(members...)
	case "union":
		t.Type = cabi.Union(members...)
	default:
		t.Type = cabi.PackedStruct(members...)
	}
	return t
}

// A cValue is random content for a type: C statements that give it to $, and a C expression that tests $ for it.
type cValue struct {
	cType
	set, test string
}

func (g *generator) value() cValue {
	v := cValue{cType: g.anyType(2, nil), test: "1"}
	for _, l := range v.leaves {
		constant := fmt.Sprintf("(%s)%dLL", l.typ, g.Int64()-1<<62)
		switch {
		case l.width > 0 && strings.HasPrefix(l.typ, "unsigned"):
			constant = fmt.Sprintf("%dULL", g.Uint64()>>(64-l.width))
		case l.width > 0:
			constant = fmt.Sprintf("(long long)%dULL", uint64(int64(g.Uint64())>>(64-l.width)))
		case l.typ == "__int128":
			constant += " * 0x123456789abcdef"
		}
		v.set += l.path + " = " + constant + "; "
		if l.typ == "long double" {
			v.test += " && same(" + l.path + ", " + constant + ")"
		} else {
			v.test += " && " + l.path + " == " + constant
		}
	}
	return v
}
