package layout

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// Slots gives stack slots their offsets, and keeps its memory from one function to the next.
type Slots struct {
	infos   []slotInfo
	markers []marker
	// markerEnd gives, for each place in the loop order, the end of that block's markers.
	markerEnd []int32
	order     []mir.SlotID
	keys      []uint64
	liveIn    []uint64 // by block
	// guarded says that the function has a stack guard, so only slots of one exposure may share memory.
	guarded bool
}

type slotInfo struct {
	// size, align and uses include those of the slots that share this one's memory.
	size  int64
	align uint32
	uses  int32
	// The higher its rank, the nearer the slot should be to the base.
	rank float32
	// host is the slot whose memory this one has, often itself.
	host mir.SlotID
	// bit is its number within the batch whose lifetimes are being compared.
	bit      table.Optional[uint8]
	started  bool
	exposure mir.Exposure
}

// marker is the start or the end of a slot's lifetime.
type marker struct {
	slot  mir.SlotID
	start bool
}

// Area is the part of the frame that holds the function's own slots.
type Area struct {
	Size  int64
	Align uint32
}

// maxSlotSize keeps the sum of a function's slots from overflowing. A larger slot counts as this large.
const maxSlotSize = 1 << 32

// SlotOptions says how to place a function's slots.
type SlotOptions struct {
	// Base is the offset from which they count up.
	Base int64
	// FromTop says that short displacements reach the top of the area, and not its bottom.
	FromTop bool
	// KeepAll gives every slot memory of its own, so that no lifetimes need to be found.
	KeepAll bool
}

// Assign sets the Offset of each slot that is used and not incoming. The busiest slots go at the end of
// the area that short displacements reach.
func (s *Slots) Assign(f *mir.Func, g *mir.Graph, options SlotOptions) Area {
	area := Area{Size: options.Base, Align: 1}
	if len(f.Frame.Slots) == 0 {
		return area
	}
	if locals := s.describe(f); options.KeepAll {
		for id := range s.infos {
			s.infos[id].uses = 1
		}
	} else if s.countUses(f); locals > 1 && !f.Frame.ReturnsTwice {
		s.findMarkers(f, g)
		s.share(f, g)
	}
	s.order = s.order[:0]
	guard := mir.SlotID(-1)
	for id, slot := range f.Frame.Slots {
		switch info := &s.infos[id]; {
		case slot.Kind == mir.GuardSlot:
			guard = mir.SlotID(id)
		case slot.Kind != mir.IncomingSlot && info.host == mir.SlotID(id) && info.uses > 0:
			s.order = append(s.order, info.host)
		}
	}
	s.sort()
	if guard >= 0 {
		s.order = append(s.order, guard)
	} else if options.FromTop {
		slices.Reverse(s.order)
	}
	for _, id := range s.order {
		info := &s.infos[id]
		f.Frame.Slots[id].Offset = round.Up(area.Size, info.align)
		area = Area{Size: f.Frame.Slots[id].Offset + info.size, Align: max(area.Align, info.align)}
	}
	for id := range f.Frame.Slots {
		f.Frame.Slots[id].Offset = f.Frame.Slots[s.infos[id].host].Offset
	}
	return area
}

// sort puts the slots with the most uses for each byte first. With a guard, the most exposed come last
// whatever their uses, so that an array overflows into the guard and not into spills, scalars or structs.
func (s *Slots) sort() {
	for _, id := range s.order {
		switch info := &s.infos[id]; {
		case !s.guarded || info.exposure == mir.Unexposed:
			info.rank = float32(info.uses) / float32(info.size)
		default:
			info.rank = -float32(info.exposure)
		}
	}
	s.keys = s.keys[:0]
	for _, id := range s.order {
		s.keys = append(s.keys, graph.Descending(s.infos[id].rank, int32(id)))
	}
	slices.Sort(s.keys)
	for i, key := range s.keys {
		s.order[i] = mir.SlotID(key)
	}
}

// describe starts each slot's entry, and returns how many are locals.
func (s *Slots) describe(f *mir.Func) (locals int) {
	s.infos, s.guarded = graph.Sized(s.infos, len(f.Frame.Slots)), false
	for id, slot := range f.Frame.Slots {
		s.infos[id] = slotInfo{size: min(max(slot.Size, 1), maxSlotSize), align: max(slot.Align, 1), host: mir.SlotID(id), exposure: slot.Exposure}
		if slot.Kind == mir.LocalSlot {
			locals++
		}
		s.guarded = s.guarded || slot.Kind == mir.GuardSlot
	}
	return locals
}

// countUses counts the operands that name each slot. Those of deleted instructions do no harm.
func (s *Slots) countUses(f *mir.Func) {
	for i, operands := 0, f.Operands; i < len(operands); i++ {
		if operands[i].Kind == mir.KindSlot {
			s.infos[operands[i].Value].uses++
		}
	}
}

func (s *Slots) findMarkers(f *mir.Func, g *mir.Graph) {
	s.markers, s.markerEnd = s.markers[:0], s.markerEnd[:0]
	for _, b := range g.Loops().Order {
		insts := f.InstsIn(f.Blocks[b].Insts)
		for i := range insts {
			if op := insts[i].Op; op == mir.OpLifetimeStart || op == mir.OpLifetimeEnd {
				m := marker{mir.SlotID(f.Operands[insts[i].First].Value), op == mir.OpLifetimeStart}
				s.markers = append(s.markers, m)
				info := &s.infos[m.slot]
				info.uses, info.started = info.uses-1, info.started || m.start
			}
		}
		s.markerEnd = append(s.markerEnd, int32(len(s.markers)))
	}
}

// Lifetimes are compared in batches of one machine word, largest slots first. The limits keep the work linear:
// slots beyond them just share no memory.
const (
	batchSize  = 64
	maxBatches = 16
	maxSweeps  = 12
)

// share lets locals that are never alive together have the same memory.
func (s *Slots) share(f *mir.Func, g *mir.Graph) {
	s.order = s.order[:0]
	for id, info := range s.infos {
		if info.started && info.uses > 0 && f.Frame.Slots[id].Kind == mir.LocalSlot {
			s.order = append(s.order, mir.SlotID(id))
		}
	}
	if len(s.order) < 2 {
		return
	}
	slices.SortStableFunc(s.order, func(a, b mir.SlotID) int { return cmp.Compare(s.infos[b].size, s.infos[a].size) })
	for batch := range slices.Chunk(s.order[:min(len(s.order), batchSize*maxBatches)], batchSize) {
		for i, id := range batch {
			s.infos[id].bit = table.Some(uint8(i))
		}
		var aliveAtStart [batchSize]uint64
		if s.findOverlaps(g, &aliveAtStart) {
			s.pack(batch, &aliveAtStart)
		}
		for _, id := range batch {
			s.infos[id].bit.Clear()
		}
	}
}

// findOverlaps finds, for each slot of the batch, those that may be alive when its lifetime starts. It
// reports whether the answer is complete.
func (s *Slots) findOverlaps(g *mir.Graph, aliveAtStart *[batchSize]uint64) bool {
	loops := g.Loops()
	s.liveIn = graph.Filled(s.liveIn, g.Len(), 0)
	for range maxSweeps {
		complete, next := true, int32(0)
		for i, b := range loops.Order {
			alive := s.liveIn[b]
			for ; next < s.markerEnd[i]; next++ {
				m := s.markers[next]
				if bit, ok := s.infos[m.slot].bit.Get(); ok && m.start {
					aliveAtStart[bit] |= alive
					alive |= 1 << bit
				} else if ok {
					alive &^= 1 << bit
				}
			}
			for _, succ := range g.Succs(b) {
				if alive&^s.liveIn[succ] != 0 {
					s.liveIn[succ] |= alive
					complete = complete && int(loops.Index(succ)) > i
				}
			}
		}
		if complete {
			return true
		}
	}
	return false
}

// pack moves each slot of the batch into the first larger one whose current occupants are never live at the same
// time.
func (s *Slots) pack(batch []mir.SlotID, aliveAtStart *[batchSize]uint64) {
	var tenants, overlaps [batchSize]uint64
	var hosts uint64
	for i, id := range batch {
		host := i
		for rest := hosts; rest != 0 && host == i; rest &= rest - 1 {
			if h := bits.TrailingZeros64(rest); tenants[h]&aliveAtStart[i] == 0 && overlaps[h]>>i&1 == 0 &&
				(!s.guarded || s.infos[batch[h]].exposure == s.infos[id].exposure) {
				host = h
			}
		}
		hosts, tenants[host], overlaps[host] = hosts|1<<host, tenants[host]|1<<i, overlaps[host]|aliveAtStart[i]
		if info, into := &s.infos[id], &s.infos[batch[host]]; host != i {
			info.host, into.uses, into.align = batch[host], into.uses+info.uses, max(into.align, info.align)
		}
	}
}

// IsUsed reports whether the last function's code refers to a slot. If not, its offset means nothing.
func (s *Slots) IsUsed(id mir.SlotID) bool { return s.infos[id].uses > 0 }
