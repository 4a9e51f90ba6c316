package cycles

import (
	"math"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/table"
)

const lineBytes = 64

// memory holds the accesses of a path that name their addresses.
type memory struct {
	loads, stores []access
	// latest starts, for each region, a list of its stores from the last to the first.
	latest map[region]table.Optional[int32]
}

type access struct {
	dataflow.Address
	step    step
	bytes   int64
	operand int8
	// latency is from a load's data to the result of its instruction.
	latency uint8
	vector  bool
	// earlier is the store before in the same region.
	earlier table.Optional[int32]
}

// region is a stream or, where that stands still as the stack does, one line of it.
type region struct {
	stream dataflow.Stream
	line   int64
}

func (a *access) region() region {
	if a.Step == (dataflow.Step{}) {
		return region{a.Stream, a.Offset &^ (lineBytes - 1)}
	}
	return region{stream: a.Stream}
}

func (m *memory) reset() { m.loads, m.stores = m.loads[:0], m.stores[:0] }

// accessCost returns the cost of a load or a store alone.
func (e *Estimator) accessCost(store, vector bool, bytes int64) *cost.Cost {
	class := cost.Load
	switch {
	case store && vector:
		class = cost.VectorStore
	case store:
		class = cost.Store
	case vector:
		class = cost.VectorLoad
	}
	return e.model.Of(class, 8*int(bytes))
}

// addAccesses charges for an instruction's loads and stores, and returns its timing with them.
func (e *Estimator) addAccesses(v dataflow.Value, f cost.Form, latency uint8) timing {
	in, m := &e.insts[v], &e.memory
	t, accesses := timing{latency, latency}, e.flow.Accesses(v)
	if len(accesses) == 0 { // a prefetch
		e.pressure.add(e.model.Of(cost.Load, 0), 1)
	} else if len(accesses) > 1 && !e.model.RenamesMemory {
		e.slots++
	}
	for _, a := range accesses {
		entry := access{step: step(len(e.estimate.Steps)), bytes: int64(a.Bytes), operand: a.Operand, latency: latency, vector: f.Bank > cost.IntegerBank}
		alone := e.accessCost(a.Store, entry.vector, entry.bytes)
		// A pair or a list of vectors takes a turn for each.
		turns := max(1, 8*int(a.Bytes)/e.model.VectorBits)
		if e.pressure.add(alone, float32(turns)); a.Operand < 0 {
			continue
		}
		operand := in.Operand(int(a.Operand))
		if a.Store {
			m.stores = append(m.stores, entry)
			if f.Class == cost.Blend {
				e.charge(e.model.Of(cost.MaskedStore, int(f.Bits)), 1)
				e.slots--
			}
			continue
		}
		m.loads = append(m.loads, entry)
		if t.address += alone.Latency; operand.Scale() > 1 && !entry.vector {
			t.address += uint8(e.model.ScaledIndexLatency)
		}
		if e.model.SplitsIndexed && operand.Index() != 0 && f.Class != cost.Free && in.Desc().NumDefs > 0 && (in.OperandDesc(0).Tie < 0 || in.NumOperands() > 3) {
			e.slots++
		}
	}
	if e.machine.Traits[in.Opcode()].Writeback != routine.NoWriteback {
		e.charge(e.model.Of(cost.IntALU, 0), 1)
	}
	if e.machine.IsAtomic(&in.Inst) {
		e.charge(e.model.Of(cost.Atomic, 0), 1)
	}
	return t
}

// followMemory finds the loads that read what the loop has stored, and the accesses that take two turns at the cache.
func (e *Estimator) followMemory() {
	m := &e.memory
	for _, list := range [...][]access{m.loads, m.stores} {
		for i := range list {
			a := &list[i]
			if len(m.stores) > 0 || a.bytes >= lineBytes/4 {
				a.Address = e.flow.Address(e.estimate.Steps[a.step].Inst, int(a.operand))
			}
		}
	}
	for i := range m.loads {
		if a := &m.loads[i]; a.splitShare() > 0 {
			e.pressure.add(e.accessCost(false, a.vector, a.bytes), a.splitShare())
		}
	}
	if len(m.stores) == 0 {
		return
	}
	e.chargeStoredLines()
	if m.latest == nil || len(m.latest) > 4*lineBytes { // clearing takes as long as the map has ever been
		m.latest = map[region]table.Optional[int32]{}
	}
	clear(m.latest)
	for i := range m.stores {
		region := m.stores[i].region()
		m.stores[i].earlier, m.latest[region] = m.latest[region], table.Some(int32(i))
	}
	for i := range m.loads {
		e.forward(&m.loads[i])
	}
}

// splitShare returns the part of the iterations in which a vector access lies across two cache lines, if the
// arrays are aligned.
func (a *access) splitShare() float32 {
	if a.bytes < lineBytes/4 || a.Step.Pace != dataflow.Fixed || a.Step.Bytes == 0 || (a.Offset|a.Step.Bytes)&(a.bytes-1) == 0 {
		return 0
	}
	// The offsets within a line repeat with the stride's lowest bit.
	period := min(a.Step.Bytes&-a.Step.Bytes, lineBytes)
	split := 0
	for offset := a.Offset & (period - 1); offset < lineBytes; offset += period {
		if offset+a.bytes > lineBytes {
			split++
		}
	}
	return float32(split) * float32(period) / lineBytes
}

// chargeStoredLines keeps the store ports for a whole cycle for each store that cannot be paired with the one before.
func (e *Estimator) chargeStoredLines() {
	stores := e.memory.stores
	const dataUse = 1 // the use of a store's cost that writes the cache
	ports := e.model.Of(cost.Store, 0).Uses[dataUse].Ports
	previous, paired := &stores[len(stores)-1], false
	for i := range stores {
		a := &stores[i]
		own := e.accessCost(true, a.vector, a.bytes).Uses[dataUse].Cycles
		e.pressure.hold(ports, own*a.splitShare())
		distance := a.Offset - previous.Offset
		if i == 0 {
			distance += a.Step.Bytes
		}
		// Half of a cycle is wasted when a run of stores to one line has an odd length.
		sameLine := a.Stream == previous.Stream && max(distance, -distance) < lineBytes && (i > 0 || a.Step.Pace == dataflow.Fixed)
		if !sameLine && e.model.StoresByLine && !paired {
			e.pressure.hold(ports, max(0, float32(ports.Len())-own))
		}
		previous, paired = a, sameLine && !paired
	}
}

// forward adds the dependency of a load on the latest store that it overlaps.
func (e *Estimator) forward(load *access) {
	// A store that lies further back has reached the cache.
	const maxStores, maxDistance = 64, 16
	m := &e.memory
	var source *access
	nearest, next := int64(maxDistance+1), m.latest[load.region()]
	for tried := 0; next.IsSome() && tried < maxStores; tried++ {
		store := &m.stores[next.Index()]
		if distance := iterationsBetween(store, load); distance < nearest {
			source, nearest = store, distance
		}
		next = store.earlier
	}
	if source == nil {
		return
	}
	offset, latency := load.Offset+nearest*load.Step.Bytes-source.Offset, e.model.StoreForwarding
	switch {
	case offset < 0 || offset+load.bytes > source.bytes:
		latency = e.model.FailedForwarding
	case load.vector || source.vector:
		latency = e.model.VectorStoreForwarding
	case e.model.RenamesMemory && load.bytes == source.bytes && load.bytes >= 4 && (nearest == 0 || load.Step.Bytes == 0):
		latency = 0
	}
	e.graph.add(dependency{from: source.step, to: load.step, latency: uint8(latency) + load.latency, distance: uint8(nearest), throughMemory: true})
}

// iterationsBetween returns how many iterations after a store a load of the same stream first reads any of its bytes.
func iterationsBetween(store, load *access) int64 {
	const never = math.MaxInt64
	distance, stride := int64(0), load.Step.Bytes
	if store.step >= load.step {
		distance = 1
	}
	// The load overlaps if low < distance*stride < high.
	low, high := store.Offset-load.Offset-load.bytes, store.Offset-load.Offset+store.bytes
	if stride < 0 {
		low, high, stride = -high, -low, -stride
	}
	if stride > 0 && low >= 0 {
		distance = max(distance, low/stride+1)
	}
	if distance > 0 && load.Step.Pace != dataflow.Fixed || distance*stride <= low || distance*stride >= high {
		return never
	}
	return distance
}
