package cycles

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/cost"
)

// pressure sums the cycles for which each set of ports is wanted. A loop has few different sets.
type pressure struct{ uses []cost.Use }

func (p *pressure) reset() { p.uses = p.uses[:0] }

func (p *pressure) add(c *cost.Cost, times float32) {
	for i := 0; i < len(c.Uses) && c.Uses[i].Ports != 0; i++ {
		p.hold(c.Uses[i].Ports, times*c.Uses[i].Cycles)
	}
}

func (p *pressure) hold(ports cost.Ports, cycles float32) {
	for i := range p.uses {
		if p.uses[i].Ports == ports {
			p.uses[i].Cycles += cycles
			return
		}
	}
	p.uses = append(p.uses, cost.Use{Ports: ports, Cycles: cycles})
}

// bound returns the cycles that a perfect scheduler needs, and the ports that it keeps busy. The work that is confined
// to a set of ports cannot take less than its sum over their number. The sets worth trying are unions of two in use.
func (p *pressure) bound() (cycles float32, busiest cost.Ports) {
	for i, a := range p.uses {
		for j, b := range p.uses[:i+1] {
			ports := a.Ports | b.Ports
			if j < i && (a.Ports&b.Ports == 0 || ports == a.Ports || ports == b.Ports) {
				continue
			}
			var confined float32
			for _, use := range p.uses {
				if use.Ports&^ports == 0 {
					confined += use.Cycles
				}
			}
			if each := confined / float32(ports.Len()); each > cycles {
				cycles, busiest = each, ports
			}
		}
	}
	return cycles, busiest
}

// blind returns the cycles that the busiest port needs if each use is spread evenly over its ports.
func (p *pressure) blind() float32 {
	var held [32]float32
	for _, use := range p.uses {
		each := use.Cycles / float32(use.Ports.Len())
		for rest := use.Ports; rest != 0; rest &= rest - 1 {
			held[bits.TrailingZeros32(uint32(rest))] += each
		}
	}
	return slices.Max(held[:])
}
