package legalize

import "testing"

func TestMagicDividesEveryByte(t *testing.T) {
	for d := 3; d < 256; d++ {
		if d&(d-1) == 0 {
			continue
		}
		for zeros := range 8 {
			m := unsignedMagic(uint64(d), 8, zeros)
			for x := range 256 >> zeros {
				q := x >> m.pre * int(m.multiplier) >> 8
				if m.add {
					q += (x - q) >> 1
				}
				if q >>= m.post; q != x/d {
					t.Fatalf("%d / %d = %d with %+v", x, d, q, m)
				}
			}
		}
		for x := -128; x < 128 && d < 128; x++ {
			m := signedMagic(int64(d), 8)
			q := x * int(int8(m.multiplier)) >> 8
			if m.add {
				q += x
			}
			if q = q>>m.post - x>>7; q != x/d {
				t.Fatalf("%d / %d = %d with %+v", x, d, q, m)
			}
		}
	}
}
