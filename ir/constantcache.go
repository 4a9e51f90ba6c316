package ir

// A ConstantCache makes integer constants without allocating for those that it has seen lately.
// The zero value is ready to use, by one goroutine.
type ConstantCache struct {
	tables *constantTables
	spare  []Constant
	made   int
}

type constantTables struct {
	small  [4][256]*Constant // of i8, i16, i32 and i64, by value
	recent [1024]*Constant   // any others, by hash
}

// Int is [ConstInt] through the cache.
func (cache *ConstantCache) Int(t *Type, x int64) *Value {
	// Most are found here, without reading the constant, which may be out of the cache.
	if cache.tables != nil && uint64(x) < 256 && t.simple && t.kind == TypeInt {
		if c := *cache.tables.smallSlot(t, x); c != nil {
			return &c.Value
		}
	}
	return cache.otherInt(t, x)
}

func (tables *constantTables) smallSlot(t *Type, x int64) **Constant {
	return &tables.small[(t.bits>>4-t.bits>>6)&3][uint8(x)]
}

func (cache *ConstantCache) otherInt(t *Type, x int64) *Value {
	if t.kind != TypeInt || t.bits > 64 {
		return ConstInt(t, x)
	}
	value := signExtend(uint64(x), t.bits)
	if cache.tables == nil {
		const worthTables = 128 // they cost as much as so many constants, and most builders make fewer
		if cache.made < worthTables {
			return &cache.newInt(t, value).Value
		}
		cache.tables = new(constantTables)
	}
	slot := &cache.tables.recent[mixHash(uint64(t.bits)<<40, value)>>54]
	if uint64(x) < 256 && t.simple {
		slot = cache.tables.smallSlot(t, x)
	}
	if c := *slot; c == nil || c.bits != value || c.typ != t {
		*slot = cache.newInt(t, value)
	}
	return &(*slot).Value
}

func (cache *ConstantCache) newInt(t *Type, value uint64) *Constant {
	if len(cache.spare) == 0 {
		cache.spare = make([]Constant, min(max(cache.made, 2), 64))
	}
	c := &cache.spare[0]
	cache.spare, cache.made = cache.spare[1:], cache.made+1
	c.typ, c.kind, c.bits = t, KindInt, value
	return c
}
