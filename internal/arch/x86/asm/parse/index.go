package parse

import (
	"iter"
	"sync"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// index finds forms, aliases and registers by name. Each part is built when it is first needed, and many
// goroutines may share it.
type index struct {
	forms, aliases [2]func() *chains // by dialect
	registers      func() *chains
}

// builtinIndex is shared because it takes as long to build as a thousand statements take to read.
var builtinIndex = lazy.Value[index]{Make: func() index { return newIndex(&isa.Set) }}

func indexOf(set *mc.Set) index {
	if set == &isa.Set {
		return builtinIndex.Get()
	}
	return newIndex(set)
}

func newIndex(set *mc.Set) (x index) {
	for dialect := range mc.Dialect(len(x.forms)) {
		x.forms[dialect] = lazyChains(len(set.Descs), func(op int) string {
			if set.Descs[op].Is(mc.Pseudo) {
				return ""
			}
			return set.Syntax(mc.Opcode(op), dialect)
		})
		x.aliases[dialect] = lazyChains(len(set.Aliases), func(i int) string { return set.String(set.Aliases[i].From[dialect]) })
	}
	x.registers = lazyChains(len(set.Regs), func(r int) string {
		if !isNameable(mc.Reg(r)) {
			return ""
		}
		return set.RegName(mc.Reg(r))
	})
	return x
}

// chains is a hash table of numbered templates, keyed by their stems. It holds no strings, so building it
// is one pass with two allocations.
type chains struct {
	first, next []table.Optional[int32]
}

const buckets = 1 << 12

// stemOf returns a template's mnemonic, up to any operand that is spelled in it, and a hash of that.
func stemOf(template string) (stem string, bucket uint32) {
	hash, n := uint32(2166136261), 0
	for ; n < len(template) && template[n] > ' ' && template[n] < mc.OperandMark; n++ {
		hash = (hash ^ uint32(template[n]|0x20)) * 16777619
	}
	return template[:n], (hash ^ hash>>16) % buckets
}

func lazyChains(n int, template func(int) string) func() *chains {
	return sync.OnceValue(func() *chains {
		c := &chains{make([]table.Optional[int32], buckets), make([]table.Optional[int32], n)}
		for i := n - 1; i >= 0; i-- {
			if stem, bucket := stemOf(template(i)); stem != "" {
				c.next[i], c.first[bucket] = c.first[bucket], table.Some(int32(i))
			}
		}
		return c
	})
}

// near yields, in order, the templates that may have that stem.
func (c *chains) near(stem string) iter.Seq[int] {
	return func(yield func(int) bool) {
		_, bucket := stemOf(stem)
		for i := c.first[bucket]; i.IsSome() && yield(int(i.Index())); i = c.next[i.Index()] {
		}
	}
}

// registerNamed returns the register of that name in either case, or zero.
func (p *Parser) registerNamed(name string) mc.Reg {
	for r := range p.index.registers().near(name) {
		if equalFold(p.Set.RegName(mc.Reg(r)), name) {
			return mc.Reg(r)
		}
	}
	if equalFold(name, "st") {
		return isa.ST0
	}
	return 0
}

// equalFold is strings.EqualFold for short words of ASCII.
func equalFold(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if c := a[i]; c != b[i] && (c^b[i] != 0x20 || c|0x20-'a' >= 26) {
			return false
		}
	}
	return true
}
