package table

import "testing"

func TestSparseForgetsOnReset(t *testing.T) {
	var s Sparse[string]
	*s.At(1000), *s.At(0) = "large", "zero"
	if *s.Find(1000) != "large" || *s.At(0) != "zero" || s.Find(1) != nil || s.Find(-1) != nil || s.Find(1<<20) != nil {
		t.Fatalf("the table holds %v", s.items)
	}
	s.Reset()
	if got := *s.At(7); got != "" || s.Find(1000) != nil || s.Find(0) != nil {
		t.Errorf("after Reset, a new item is %q and the table holds %v", got, s.items)
	}
}
