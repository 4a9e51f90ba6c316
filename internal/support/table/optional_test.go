package table

import "testing"

func TestOptionalTellsZeroFromNone(t *testing.T) {
	var o Optional[int32]
	if _, ok := o.Get(); ok || o.IsSome() || !o.IsNone() || o.Index() != -1 {
		t.Errorf("the zero value holds %d", o.Index())
	}
	for _, index := range []int32{0, 1, 1<<31 - 2} {
		o = Some(index)
		if got, ok := o.Get(); !ok || got != index || o.IsNone() || o.Index() != index {
			t.Errorf("Some(%d).Get() = %d, %v", index, got, ok)
		}
	}
	if o.Clear(); o.IsSome() {
		t.Error("Clear left an index")
	}
}
