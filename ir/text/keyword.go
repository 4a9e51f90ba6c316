package text

import (
	"math/bits"
	"sync"

	"github.com/lathe-ir/lathe/ir"
)

// A keyword holds the meanings that a word has inside function bodies. Each is zero if it has none.
type keyword struct {
	text     string
	flags    ir.Flags
	callConv ir.CallConv
	op       ir.Opcode
	attr     ir.AttrKind
	icmp     ir.Predicate
	tail     ir.TailKind
	// oldAttr marks an attribute that LLVM has since replaced.
	oldAttr bool
}

// A keywordTable is an open-addressing hash table, which is several times faster than a map for short keys.
type keywordTable struct {
	slots [2048]uint16
	words []keyword // the first is the answer for any other word
}

// keywords builds the table from package ir's own names, on first use.
var keywords = sync.OnceValue(func() *keywordTable {
	t := &keywordTable{words: make([]keyword, 1, 320)}
	for op := range ir.Opcode(ir.NumOpcodes) {
		t.add(op.String()).op = op
	}
	for kind := range ir.AttrString {
		t.add(kind.String()).attr = kind
	}
	for _, old := range [...]string{"nocapture", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly"} {
		t.add(old).oldAttr = true
	}
	for i := range bits.TrailingZeros(uint(ir.FlagCleanup)) {
		t.add((ir.Flags(1) << i).String()).flags = 1 << i
	}
	t.add("fast").flags = ir.FlagFast
	t.add("fastcc").callConv = ir.CallConvFast
	for p := ir.IntEQ; p <= ir.IntSLE; p++ {
		t.add(p.String()).icmp = p
	}
	for kind := ir.Tail; kind <= ir.NoTail; kind++ {
		t.add(kind.String()).tail = kind
	}
	return t
})

// slot returns where a word that is not empty is, or would go.
func (t *keywordTable) slot(word string) *uint16 {
	n := len(word)
	h := (uint32(word[0]) | uint32(word[n/2])<<8 | uint32(word[n-1])<<16 | uint32(n)<<24) * 0x9E3779B1 >> 21
	for ; t.slots[h] != 0 && t.words[t.slots[h]].text != word; h = (h + 1) % uint32(len(t.slots)) {
	}
	return &t.slots[h]
}

func (t *keywordTable) add(word string) *keyword {
	if word == "" {
		return &keyword{}
	}
	slot := t.slot(word)
	if *slot == 0 {
		*slot = uint16(len(t.words))
		t.words = append(t.words, keyword{text: word})
	}
	return &t.words[*slot]
}

// keyword returns the meanings of the word at the cursor, without taking it.
func (p *parser) keyword() *keyword {
	if p.pos != p.keywordPos {
		p.keywordPos, p.keywordIndex = p.pos, 0
		if word := p.word(); word != "" {
			p.keywordIndex = *p.keywords.slot(word)
		}
	}
	return &p.keywords.words[p.keywordIndex]
}
