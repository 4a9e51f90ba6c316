package cuda

import (
	"slices"
	"testing"
)

func TestParametersAreReadFromAnyCompilersPTX(t *testing.T) {
	entries := parseEntries([]byte("// .entry commented(.param .u32 x)\r\n.visible .entry a(\r\n\t.param .u8 a0, /* .param .u32 b, */\r\n" +
		"\t.param .u64 .ptr .global .align 4 a1,\n.param .f64 a2, .param .align 8 .b8 a3[24])\n.maxntid 1 {}\n.entry b {}\n.func c(.param .b32 x);"))
	want := []parameter{{1, integerKind}, {8, pointerKind}, {8, floatKind}, {24, bitsKind}}
	if _, found := entries["b"]; len(entries) != 2 || !found || !slices.Equal(entries["a"], want) {
		t.Errorf("got %v", entries)
	}
}

func TestArgumentsAreChecked(t *testing.T) {
	type pair struct{ A, B int32 }
	for _, test := range []struct {
		p                 parameter
		accepted, refused []any
	}{
		{parameter{4, integerKind}, []any{int32(1), uint32(1)}, []any{1, float32(1), nil, new(Buffer[int32]), "four"}},
		{parameter{4, floatKind}, []any{float32(1)}, []any{1.0, int32(1)}},
		{parameter{8, pointerKind}, []any{nil, new(Buffer[byte])}, []any{1, new(int), []int32{1}}},
		{parameter{8, bitsKind}, []any{pair{}, [2]float32{}}, []any{struct{ p *int }{}, [3]int32{}}},
	} {
		for i, arg := range slices.Concat(test.accepted, test.refused) {
			if err := test.p.check(arg); (err == nil) != (i < len(test.accepted)) {
				t.Errorf("%v given %T: %v", test.p, arg, err)
			}
		}
	}
}
