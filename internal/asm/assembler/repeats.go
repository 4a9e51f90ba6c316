package assembler

import (
	"hash/maphash"
	"math/bits"
)

// repeats remembers the bytes of recent instructions by their text. Most lines of a compiler's output have been
// seen just before, and need not be read at all.
type repeats struct {
	entries []repeat
	seed    maphash.Seed
	// era changes with anything that may give a text another meaning, and mentions with each use of a symbol.
	era, mentions uint32
}

// repeat fills one cache line.
type repeat struct {
	era                uint32
	textSize, codeSize uint8
	text               [43]byte
	code               [15]byte
}

func newRepeats(textSize int) repeats {
	const bytesPerEntry, maxEntriesLog2 = 128, 13
	return repeats{entries: make([]repeat, 1<<min(bits.Len(uint(textSize/bytesPerEntry)), maxEntriesLog2)), seed: maphash.MakeSeed()}
}

// entryFor returns the only place in which text can be remembered, or nil.
func (r *repeats) entryFor(text string) *repeat {
	if len(text) > len(repeat{}.text) || r.entries == nil || text[0] == '.' {
		return nil
	}
	return &r.entries[maphash.String(r.seed, text)&uint64(len(r.entries)-1)]
}

// repeatFrom emits what is left of the statement, if the entry knows it.
func (a *Assembler) repeatFrom(entry *repeat) bool {
	if entry == nil || entry.era != a.repeats.era || string(entry.text[:entry.textSize]) != a.text[a.at:] {
		return false
	}
	a.Emit(entry.code[:entry.codeSize])
	return true
}

// instruction has the target read the instruction that began at start, and remembers it in the entry if it can.
func (a *Assembler) instruction(mnemonic string, start int, entry *repeat) {
	s, r := a.sections.current, &a.repeats
	before, fixups, mentions := s.Here(), len(s.fixups), r.mentions
	repeatable := a.Target.Instruction(a, mnemonic)
	code := s.Bytes[before.Fixed:]
	if repeatable && entry != nil && len(code) <= len(entry.code) && s.Here().Gaps == before.Gaps && len(s.fixups) == fixups && r.mentions == mentions {
		entry.era, entry.textSize, entry.codeSize = r.era, uint8(copy(entry.text[:], a.text[start:])), uint8(copy(entry.code[:], code))
	}
}
