//go:build linux && amd64 && !nopurego

package main

import "testing"

func loadKernel(t testing.TB) *kernel {
	k, err := load(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { k.Close() })
	return k
}

func TestKernelAgreesWithGo(t *testing.T) {
	k := loadKernel(t)
	for count := range 300 {
		a, b := noise(count)
		if got, err := k.distance(a, b); err != nil || got != distanceInGo(a, b) {
			t.Errorf("%d bytes give %d and the error %v, want %d", count, got, err, distanceInGo(a, b))
		}
	}
}

func BenchmarkDistance(b *testing.B) {
	k := loadKernel(b)
	x, y := noise(1 << 14)
	b.Run("C", func(b *testing.B) {
		b.SetBytes(int64(len(x)))
		for b.Loop() {
			if _, err := k.distance(x, y); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Go", func(b *testing.B) {
		b.SetBytes(int64(len(x)))
		for b.Loop() {
			distanceInGo(x, y)
		}
	})
}
