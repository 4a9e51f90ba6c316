package parse

import (
	"iter"

	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// index finds forms, aliases and registers by name. Each part is built when it is first needed.
type index struct {
	forms, aliases [2]chains // by dialect
	registers      chains
}

// chains is a hash table of numbered templates, keyed by their stems. It holds no strings, so building it
// is one pass with two allocations. Its links are one more than a number.
type chains struct {
	first []int32
	next  []int32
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

func (c *chains) build(n int, template func(int) string) {
	c.first, c.next = make([]int32, buckets), make([]int32, n)
	for i := n - 1; i >= 0; i-- {
		if stem, bucket := stemOf(template(i)); stem != "" {
			c.next[i], c.first[bucket] = c.first[bucket], int32(i+1)
		}
	}
}

// near yields, in order, the templates that may have that stem.
func (c *chains) near(stem string) iter.Seq[int] {
	return func(yield func(int) bool) {
		_, bucket := stemOf(stem)
		for i := c.first[bucket]; i != 0 && yield(int(i-1)); i = c.next[i-1] {
		}
	}
}

func (p *Parser) forms(dialect mc.Dialect) *chains {
	c := &p.index.forms[dialect]
	if c.first == nil {
		c.build(len(p.Set.Descs), func(op int) string {
			if p.Set.Descs[op].Is(mc.Pseudo) {
				return ""
			}
			return p.Set.Syntax(mc.Opcode(op), dialect)
		})
	}
	return c
}

func (p *Parser) aliases() *chains {
	c := &p.index.aliases[p.dialect]
	if c.first == nil {
		c.build(len(p.Set.Aliases), func(i int) string { return p.Set.String(p.Set.Aliases[i].From[p.dialect]) })
	}
	return c
}

// registerNamed returns the register of that name in either case, or zero.
func (p *Parser) registerNamed(name string) mc.Reg {
	c := &p.index.registers
	if c.first == nil {
		c.build(len(p.Set.Regs), func(r int) string {
			if !isNameable(mc.Reg(r)) {
				return ""
			}
			return p.Set.RegName(mc.Reg(r))
		})
	}
	for r := range c.near(name) {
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
