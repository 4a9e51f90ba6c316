// Package cost says what instructions cost on each modelled processor: their latencies, the ports that they hold
// and their slots in the front end. It knows no target.
//
// Costs are by Class. Each target's costs package has a Table, which is generated from TableGen. Machine code
// is given its class by Table.Classify, and an operation that has no instruction yet by ClassOf.
package cost

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// Ports is a set of a model's ports, each a bit.
type Ports uint32

// Len returns the number of ports.
func (p Ports) Len() int { return bits.OnesCount32(uint32(p)) }

// Use holds any one of some ports.
type Use struct {
	Ports  Ports
	Cycles float32
}

// MaxUses is how many uses a Cost has room for.
const MaxUses = 3

// Cost is what one instruction takes, without any access to memory that it includes.
type Cost struct {
	// Latency is the cycles from its inputs to its result.
	Latency uint8
	// Slots is how much of the model's IssueWidth it takes.
	Slots uint8
	// Uses ends at the first that has no ports.
	Uses [MaxUses]Use
}

// Interval returns the cycles between independent instructions of this cost, as far as the ports go: the reciprocal throughput.
func (c *Cost) Interval() (cycles float32) {
	for _, group := range c.Uses {
		var held float32
		for _, use := range c.Uses {
			if use.Ports&^group.Ports == 0 {
				held += use.Cycles
			}
		}
		cycles = max(cycles, held/float32(max(1, group.Ports.Len())))
	}
	return cycles
}

// WithTiming returns the cost with another latency, and with its first ports held so as to give that interval.
func (c *Cost) WithTiming(latency, interval uint8) Cost {
	ports := c.Uses[0].Ports
	return Cost{Latency: latency, Slots: max(c.Slots, 1), Uses: [MaxUses]Use{{ports, float32(int(interval) * ports.Len())}}}
}

// NumWidths counts the widths that have their own costs: up to 128 bits, 256, and 512.
const NumWidths = 3

// Model describes a processor core. All latencies are in cycles.
type Model struct {
	Name string
	// CPUs has the -mcpu names that it stands for, separated by spaces. It describes the first, and is the nearest to the rest.
	CPUs string
	// PortNames is by bit, separated by spaces.
	PortNames string
	// Megahertz is a typical clock under load.
	Megahertz int
	// IssueWidth is the slots that the front end fills in a cycle.
	IssueWidth int
	// VectorBits is the width of its widest vector registers.
	VectorBits int
	// FetchBytes, if not zero, says that a cycle fetches from only FetchBlocks aligned blocks of code of that size.
	FetchBytes, FetchBlocks int
	// StoreForwarding is from a store's data to the result of a load of it, and FailedForwarding is for a load
	// that needs more than the store has.
	StoreForwarding, VectorStoreForwarding, FailedForwarding int
	// ScaledIndexLatency is added to an integer load whose index is scaled.
	ScaledIndexLatency int
	// AccumulatorLatency, if not zero, is from the addend of a multiply-add to its result.
	AccumulatorLatency int
	// BypassLatency is added when a floating-point sum goes to a multiplication.
	BypassLatency int
	// Imbalance is how far, in percent, its scheduler is from a perfect one towards one that picks ports blindly.
	Imbalance int
	// IssuesWholeCycles says that two iterations of a loop never share a cycle of the front end.
	IssuesWholeCycles bool
	// RenamesMemory says that a word that is stored and loaded at one address is forwarded at once.
	RenamesMemory bool
	// StoresByLine says that the stores of a cycle must all be to one cache line.
	StoresByLine bool
	// FusesArithmetic says that an addition or logic shares a slot with the branch after it, as a comparison does.
	FusesArithmetic bool
	// SplitsIndexed says that a three-operand instruction with an indexed address takes a second slot.
	SplitsIndexed bool
	// CountsWaitForResult says that the bit counts marked mc.FalseDependency have that fault here.
	CountsWaitForResult bool

	Costs [NumClasses][NumWidths]Cost
}

// Of returns the cost of a class on registers of some width.
func (m *Model) Of(class Class, bits int) *Cost {
	return &m.Costs[class][min(max(bits-1, 0)/128, NumWidths-1)]
}

// Interval returns the cycles between independent instructions of a class, with the front end's limit too.
func (m *Model) Interval(class Class, bits int) float32 {
	c := m.Of(class, bits)
	return max(c.Interval(), float32(c.Slots)/float32(m.IssueWidth))
}

// PeakFlops returns the most flops in a cycle on elements of a floating-point type.
func (m *Model) PeakFlops(elem mc.Type) float32 {
	return float32(2*m.VectorBits/elem.Bits()) / m.Interval(FloatFMA, m.VectorBits)
}

// PeakLoadBytes returns the most bytes that a cycle loads from the first-level cache.
func (m *Model) PeakLoadBytes() float32 {
	return float32(m.VectorBits/8) / m.Interval(VectorLoad, m.VectorBits)
}

// CPU returns the -mcpu name of the processor that the model describes.
func (m *Model) CPU() string {
	name, _, _ := strings.Cut(m.CPUs, " ")
	return name
}

// Names spells a set of ports.
func (m *Model) Names(ports Ports) (names []string) {
	for name := range strings.FieldsSeq(m.PortNames) {
		if ports&1 != 0 {
			names = append(names, name)
		}
		ports >>= 1
	}
	return names
}

// Table holds a target's models, and its rules for classes. It does not change, so goroutines may share it.
type Table struct {
	// Models starts with the one to use when no processor is named.
	Models []*Model
	Rules  []Rule
}

// Lookup returns the model of a processor, or of the one nearest to it. For a name that stands for no one
// processor, such as "generic", it returns the first model and false.
func (t *Table) Lookup(cpu string) (*Model, bool) {
	for _, m := range t.Models {
		if slices.Contains(strings.Fields(m.CPUs), cpu) {
			return m, true
		}
	}
	return t.Models[0], false
}
