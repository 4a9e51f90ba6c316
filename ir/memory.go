package ir

// Access is how memory may be touched.
type Access uint8

// The kinds of access.
const (
	AccessNone Access = iota
	AccessRead
	AccessWrite
	AccessReadWrite
)

var accessNames = [...]string{"none", "read", "write", "readwrite"}

// String returns the keyword.
func (a Access) String() string { return keywordOf(accessNames[:], a) }

// LookupAccess is the inverse of [Access.String].
func LookupAccess(keyword string) (Access, bool) {
	return lookupKeyword[Access](accessNames[:], keyword)
}

// MemoryLocation is one of the classes of memory that the memory attribute tells apart.
type MemoryLocation uint8

// The classes of memory.
const (
	MemoryArg MemoryLocation = iota
	MemoryInaccessible
	MemoryErrno
	MemoryOther
	MemoryTarget0
	MemoryTarget1
)

var memoryLocationNames = [...]string{"argmem", "inaccessiblemem", "errnomem", "", "target_mem0", "target_mem1"}

// String returns the keyword. [MemoryOther] has none.
func (l MemoryLocation) String() string { return keywordOf(memoryLocationNames[:], l) }

// LookupMemoryLocation is the inverse of [MemoryLocation.String].
func LookupMemoryLocation(keyword string) (MemoryLocation, bool) {
	return lookupKeyword[MemoryLocation](memoryLocationNames[:], keyword)
}

// MemoryEffects is the argument of the memory attribute: an [Access] for each [MemoryLocation].
type MemoryEffects uint64

// Everywhere returns the effects that allow this access to all memory.
func (a Access) Everywhere() MemoryEffects { return MemoryEffects(a) * 0x555 }

// At returns the access allowed to one class of memory.
func (e MemoryEffects) At(l MemoryLocation) Access { return Access(e >> (2 * l) & 3) }

// With returns the effects with another access to one class of memory.
func (e MemoryEffects) With(l MemoryLocation, a Access) MemoryEffects {
	return e&^(3<<(2*l)) | MemoryEffects(a)<<(2*l)
}

// MayRead reports whether any memory may be read.
func (e MemoryEffects) MayRead() bool { return e&AccessRead.Everywhere() != 0 }

// MayWrite reports whether any memory may be written.
func (e MemoryEffects) MayWrite() bool { return e&AccessWrite.Everywhere() != 0 }

// MemoryEffects returns what a set of function attributes allows.
func (s *AttributeSet) MemoryEffects() MemoryEffects {
	if a, ok := s.Get(AttrMemory); ok {
		return MemoryEffects(a.Int)
	}
	return AccessReadWrite.Everywhere()
}
