package format

// Attributes are what tells apart instructions with the same opcode byte: the
// prefixes seen, and in the low eight bits the byte after the opcode.
type Attributes uint32

// The attributes above the ModRM byte.
const (
	AttrRegister  Attributes = 1 << (8 + iota) // ModRM.mod is 3
	AttrMasked                                 // EVEX.aaa is not 0
	AttrZeroing                                // EVEX.z
	AttrB                                      // EVEX.b
	AttrVVVV                                   // vvvv is not 1111
	AttrREXB                                   // REX.B
	AttrLength256                              // VEX.L, or the low bit of EVEX.L'L
	AttrLength512

	// These are in rising order of precedence: see Match.Rank.
	AttrAddress32
	Attr66
	AttrW
	AttrF3
	AttrF2
)

// Attribute returns the attribute that a prefix sets, if any.
func (p Prefix) Attribute() Attributes { return [...]Attributes{0, Attr66, AttrF3, AttrF2}[p&3] }

// Slot names an opcode byte within its space and map.
type Slot uint16

// NumSlots is the number of slots.
const NumSlots = 1 << 14

// SlotOf returns the slot of an opcode byte. The map must be below 16.
func SlotOf(space Space, opcodeMap uint8, opcode byte) Slot {
	return Slot(space)<<12 | Slot(opcodeMap)<<8 | Slot(opcode)
}

// Slots returns the first slot that the instruction takes, and how many.
func (e Encoding) Slots() (first Slot, count int) {
	first = SlotOf(e.Space(), e.Map(), e.Opcode())
	switch {
	case e.Has(AddsRegister):
		return first, 8
	case e.Has(AddsCondition):
		return first, 16
	}
	return first, 1
}

// Match accepts the attributes whose bits under Mask are Value.
type Match struct{ Mask, Value Attributes }

func (m *Match) require(bits Attributes, set bool) {
	m.Mask |= bits
	if set {
		m.Value |= bits
	}
}

// Accepts reports whether bytes with these attributes may be the instruction.
func (m Match) Accepts(a Attributes) bool { return a&m.Mask == m.Value }

// Match returns what the bytes in the instruction's slots must have to be this instruction.
func (e Encoding) Match() Match {
	var m Match
	if e.ModRM() != NoModRM {
		m.require(AttrRegister, e.ModRM() != MemoryModRM)
		m.Value |= Attributes(e.ModRMBits())
	}
	if e.ModRM() == FixedModRM {
		m.Mask |= 0xff
	} else if e.Has(ExtendsOpcode) {
		m.Mask |= 7 << 3
	}
	m.Value |= e.Prefix().Attribute()
	if e.Has(Address32) {
		m.require(AttrAddress32, true)
	}
	if e.Space() == Legacy {
		e.matchLegacy(&m)
	} else {
		e.matchVector(&m)
	}
	return m
}

func (e Encoding) matchLegacy(m *Match) {
	switch {
	case e.Prefix() == Prefix66 || !e.Has(Lenient):
		m.Mask |= AttrF3 | AttrF2 | Attr66
	case e.Prefix() != NoPrefix || e.Map() > 1:
		m.Mask |= AttrF3 | AttrF2
	}
	if e.Has(Data16) {
		m.require(Attr66, true)
	}
	if e.Has(W | Data16) {
		m.require(AttrW, e.Has(W))
	}
	// With REX.B, nop's byte exchanges r8.
	if e.Map() == 0 && e.Opcode() == 0x90 && !e.Has(AddsRegister) {
		m.require(AttrREXB, false)
	}
}

func (e Encoding) matchVector(m *Match) {
	m.Mask |= AttrF3 | AttrF2 | Attr66
	if !e.Has(IgnoresW) {
		m.require(AttrW, e.Has(W))
	}
	if !e.Has(UsesVVVV) {
		m.require(AttrVVVV, false)
	}
	m.require(AttrMasked, e.Has(Masked))
	m.require(AttrZeroing, e.Has(Zeroing))
	m.require(AttrB, e.Has(EVEXB))
	// With registers, EVEX.b turns the length into a rounding mode.
	if !e.Has(IgnoresLength) && (!e.Has(EVEXB) || e.ModRM() == MemoryModRM) {
		m.require(AttrLength256, e.Length() == 1)
		m.require(AttrLength512, e.Length() == 2)
	}
}

// Rank orders the instructions that accept the same bytes: the highest wins. A
// legacy instruction that asks for a prefix outranks one that only tolerates it.
func (e Encoding) Rank() int {
	rank := 0
	if e.Space() == Legacy {
		rank = int(e.Match().Value / AttrAddress32)
	}
	if !e.Has(Fallback) {
		rank += int(2 * AttrF2 / AttrAddress32)
	}
	return rank
}

// Conflicts reports whether some bytes could be either instruction.
func (e Encoding) Conflicts(other Encoding) bool {
	first, count := e.Slots()
	otherFirst, otherCount := other.Slots()
	if int(first) >= int(otherFirst)+otherCount || int(otherFirst) >= int(first)+count {
		return false
	}
	a, b := e.Match(), other.Match()
	return (a.Value^b.Value)&a.Mask&b.Mask == 0 && e.Rank() == other.Rank()
}
