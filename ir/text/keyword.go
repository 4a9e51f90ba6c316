package text

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

// A keyword holds the meanings that a word has inside function bodies. Each is zero if it has none.
type keyword struct {
	head     [2]uint64 // the first 16 bytes of text, padded with zeros
	text     string
	typ      *ir.Type
	flags    ir.Flags
	callConv ir.CallConv
	op       ir.Opcode
	attr     ir.AttrKind
	icmp     ir.Predicate
	tail     ir.TailKind
	// oldAttr marks an attribute that LLVM has since replaced.
	oldAttr bool
}

// A keywordTable is an open-addressing hash table that looks at a word as two machine words.
// That takes no loop over its bytes, and so none of the mispredicted branches that dominate a scanner's time.
type keywordTable struct {
	slots [4096]uint8
	words [256]keyword // the first is the answer for any other word
	count uint8
	types [32]typeWord // the commonest, by their first three bytes
}

// A typeWord is the keyword of a type that fits a window with the two bytes after it.
type typeWord struct {
	text, mask uint64
	size       int
	typ        *ir.Type
}

// typeWord returns the only common type that the window could start with. Which it is costs no branch.
func (t *keywordTable) typeWord(window uint64) *typeWord {
	return &t.types[uint32(window)<<8*typeMultiplier>>27]
}

// typeMultiplier gives each common type a place of its own.
const typeMultiplier = 0xC386BB

func (w *typeWord) isAt(window uint64) bool { return window&w.mask == w.text }

func (t *keywordTable) addTypeWords() {
	for i := range t.types {
		t.types[i].text = 1 // which nothing matches
	}
	for _, typ := range [...]*ir.Type{ir.Ptr, ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.Void, ir.Float, ir.Double} {
		word := typ.String()
		for _, after := range [...]string{" ", ",", "\n"} {
			*t.typeWord(eightBytes(word+after, 0)) = typeWord{eightBytes(word, 0), 1<<(8*len(word)) - 1, len(word), typ}
		}
	}
}

// keywords builds the table from package ir's own names, on first use.
var keywords = lazy.Value[*keywordTable]{Make: func() *keywordTable {
	t := &keywordTable{}
	for _, typ := range [...]*ir.Type{
		ir.Ptr, ir.I32, ir.I64, ir.I8, ir.I1, ir.I16, ir.I128, ir.Void, ir.Label, ir.Double, ir.Float, ir.Half, ir.BFloat,
		ir.X86FP80, ir.FP128, ir.PPCFP128, ir.MetadataType, ir.Token, ir.X86AMX,
	} {
		t.add(typ.String()).typ = typ
	}
	t.addTypeWords()
	t.add("x86_mmx").typ = ir.VectorType(1, ir.I64) // as LLVM 20 and later read it
	for op := ir.OpInvalid + 1; int(op) < ir.NumOpcodes; op++ {
		t.add(op.String()).op = op
	}
	for flag := ir.Flags(1); flag < ir.FlagCleanup; flag <<= 1 {
		t.add(flag.String()).flags = flag
	}
	t.add("fast").flags = ir.FlagFast
	t.add("fastcc").callConv = ir.CallConvFast
	for p := ir.IntEQ; p <= ir.IntSLE; p++ {
		t.add(p.String()).icmp = p
	}
	for kind := ir.Tail; kind <= ir.NoTail; kind++ {
		t.add(kind.String()).tail = kind
	}
	for kind := ir.AttrNone + 1; kind < ir.AttrString; kind++ {
		t.add(kind.String()).attr = kind
	}
	for _, old := range [...]string{"nocapture", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"} {
		t.add(old).oldAttr = true
	}
	for _, plain := range [...]string{"null", "true", "false", "poison", "undef"} {
		t.add(plain) // so that asking whether these are attributes is quick
	}
	return t
}}

func headOf(word string) [2]uint64 { return [2]uint64{eightBytes(word, 0), eightBytes(word, 8)} }

func hashHead(low, high uint64) uint64 { return (low + high<<3) * hashMultiplier >> 52 }

// slot returns where a word is, or would go.
func (t *keywordTable) slot(word string) *uint8 {
	head := headOf(word)
	h := hashHead(head[0], head[1])
	for t.slots[h] != 0 && t.words[t.slots[h]].text != word {
		h = (h + 1) % uint64(len(t.slots))
	}
	return &t.slots[h]
}

func (t *keywordTable) lookup(word string) *keyword { return &t.words[*t.slot(word)] }

func (t *keywordTable) add(word string) *keyword {
	slot := t.slot(word)
	if *slot == 0 {
		t.count++
		*slot, t.words[t.count] = t.count, keyword{head: headOf(word), text: word}
	}
	return &t.words[*slot]
}

// beforeBreak returns a mask of the bytes of x that come before the first below '0', such as a space or comma.
func beforeBreak(x uint64) uint64 {
	breaks := (x - '0'*eachByte) & ^x & (0x80 * eachByte)
	return 1<<(bits.TrailingZeros64(breaks)&^7) - 1
}

// keyword returns the meanings of the word at the cursor, without taking it.
func (p *parser) keyword() *keyword {
	if p.pos != p.keywordPos {
		p.findKeyword()
	}
	return &p.keywords.words[p.keywordIndex]
}

// atCommonType reports whether a common type and a space are at the cursor, which is then no other keyword.
func (p *parser) atCommonType() bool {
	x := p.window(p.pos)
	word := p.keywords.typeWord(x)
	return word.isAt(x) && byteAt(x, word.size) == ' '
}

func (p *parser) findKeyword() {
	t, i := p.keywords, p.pos
	p.keywordPos = i
	low, high := p.window(i), uint64(0)
	mask := beforeBreak(low)
	if low &= mask; int64(mask) < 0 {
		high = p.window(i + 8)
		high &= beforeBreak(high)
	}
	index := t.slots[hashHead(low, high)]
	if head := &t.words[index].head; head[0] == low && head[1] == high && high>>56 == 0 && i+16 <= len(p.src) {
		p.keywordIndex = index
		return
	}
	p.keywordIndex = *t.slot(p.word())
}
