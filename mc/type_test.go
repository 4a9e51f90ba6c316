package mc

import "testing"

func TestTypeFields(t *testing.T) {
	for _, test := range []struct {
		typ   Type
		text  string
		bytes int
	}{
		{0, "none", 0},
		{I1, "i1", 1},
		{F80, "f80", 10},
		{BF16.WithLanes(8), "8 x bf16", 16},
		{MakeType(KindFloat, 64, 4), "4 x f64", 32},
		{MakeType(KindInt, 8, MaxLanes), "1024 x i8", 1024},
		{Pred.WithLanes(16), "16 x pred", 2},
		{MakeType(KindNone, 32, 4), "4 x b32", 16},
		{MakeType(KindInt, 24, 1), "none", 0},
		{MakeType(KindInt, 8, MaxLanes+1), "none", 0},
	} {
		if got := test.typ.String(); got != test.text || test.typ.Bytes() != test.bytes {
			t.Errorf("got %s of %d bytes, want %s of %d", got, test.typ.Bytes(), test.text, test.bytes)
		}
	}
	if got := MakeType(KindInt, 32, 64).Elem(); got != I32 {
		t.Errorf("the element of 64 x i32 is %v", got)
	}
}
