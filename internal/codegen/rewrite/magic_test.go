package rewrite

import "testing"

func TestMagicDividesEveryByte(t *testing.T) {
	for d := 3; d < 256; d++ {
		if d&(d-1) == 0 {
			continue
		}
		for zeros := range 8 {
			m := UnsignedMagic(uint64(d), 8, zeros)
			for x := range 256 >> zeros {
				q := x >> m.Pre * int(m.Multiplier) >> 8
				if m.Add {
					q += (x - q) >> 1
				}
				if q >>= m.Post; q != x/d {
					t.Fatalf("%d / %d = %d with %+v", x, d, q, m)
				}
			}
		}
		for x := -128; x < 128 && d < 128; x++ {
			m := SignedMagic(int64(d), 8)
			q := x * int(int8(m.Multiplier)) >> 8
			if m.Add {
				q += x
			}
			if q = q>>m.Post - x>>7; q != x/d {
				t.Fatalf("%d / %d = %d with %+v", x, d, q, m)
			}
		}
	}
}
