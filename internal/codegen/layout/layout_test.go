package layout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

const (
	opWork = mc.FirstTargetOpcode + iota
	opBranch
	opDispatch
	opReturn
)

// block describes a test block: its instructions before the terminators, and its ways out.
type block struct {
	work  int
	calls bool
	ways  []way
	extra []mir.Inst
}

type way struct {
	to          mir.BlockID
	probability float32
	moves       bool
}

func jump(to mir.BlockID) []way { return []way{{to: to, probability: 1}} }

func branch(taken mir.BlockID, probability float32, other mir.BlockID) []way {
	return []way{{to: taken, probability: probability}, {to: other, probability: 1 - probability}}
}

func build(f *mir.Func, blocks []block) *mir.Graph {
	for b, spec := range blocks {
		first := mir.EdgeID(len(f.Edges))
		for _, w := range spec.ways {
			edge := mir.Edge{From: mir.BlockID(b), To: w.to, Probability: w.probability}
			if w.moves {
				edge.Moves = mir.Span{Start: int32(len(f.Insts)), End: int32(len(f.Insts)) + 1}
				f.Insts = append(f.Insts, f.NewInst(opWork))
			}
			f.Edges = append(f.Edges, edge)
		}
		start := len(f.Insts)
		f.Insts = append(f.Insts, spec.extra...)
		for i := range spec.work {
			f.Insts = append(f.Insts, f.NewInst(opWork, mir.Imm(int32(b>>i%2))))
		}
		if spec.calls {
			f.Insts = append(f.Insts, mir.Inst{Op: opWork, Flags: mir.Call})
		}
		switch len(spec.ways) {
		case 0:
			f.Insts = append(f.Insts, mir.Inst{Op: opReturn, Flags: mir.Exit})
		case 1:
			f.Insts = append(f.Insts, f.NewInst(mir.OpJump, mir.Target(first)))
		case 2:
			f.Insts = append(f.Insts, f.NewInst(opBranch, mir.Target(first)), f.NewInst(mir.OpJump, mir.Target(first+1)))
		default:
			f.Insts = append(f.Insts, f.NewInst(opDispatch))
		}
		f.Blocks = append(f.Blocks, mir.Block{
			Insts: mir.Span{Start: int32(start), End: int32(len(f.Insts))},
			Succs: mir.Span{Start: int32(first), End: int32(len(f.Edges))},
		})
	}
	g := new(mir.Graph)
	f.FillGraph(g)
	return g
}

func callsIn(f *mir.Func) func(mir.Span) bool {
	return func(span mir.Span) bool {
		return slices.ContainsFunc(f.InstsIn(span), func(inst mir.Inst) bool { return inst.Flags&mir.Call != 0 })
	}
}

func TestOrder(t *testing.T) {
	const big = 9
	for name, test := range map[string]struct {
		blocks  []block
		labels  bool
		want    []NodeID
		aligned []NodeID
	}{
		"a diamond stays in line": {
			blocks: []block{{ways: branch(1, 0.4, 2)}, {work: 1, ways: jump(3)}, {work: 1, ways: jump(3)}, {work: big}},
			want:   []NodeID{0, 2, 1, 3},
		},
		"a rare side goes after the join": {
			blocks: []block{{ways: branch(1, 0.05, 2)}, {work: 1, ways: jump(2)}, {work: big}},
			want:   []NodeID{0, 2, 1},
		},
		"a small return is copied": {
			blocks: []block{{ways: branch(1, 0.05, 2)}, {work: 1, ways: jump(2)}, {work: 1}},
			want:   []NodeID{0, 2, 1, 2},
		},
		"empty blocks are skipped": {
			blocks: []block{{ways: branch(1, 0.4, 3)}, {ways: jump(2)}, {ways: jump(4)}, {work: 1, ways: jump(4)}, {work: big}},
			want:   []NodeID{0, 3, 4},
		},
		"a loop is tested at its bottom": {
			blocks:  []block{{ways: jump(1)}, {work: big, ways: branch(2, 0.97, 3)}, {work: 1, ways: jump(1)}, {work: big}},
			want:    []NodeID{0, 2, 1, 3},
			aligned: []NodeID{2},
		},
		"a cold block leaves its loop": {
			blocks: []block{
				{ways: jump(1)}, {ways: branch(2, 0.0005, 3)}, {work: 1, ways: jump(3)},
				{work: big, ways: branch(1, 0.97, 4)}, {work: big},
			},
			want:    []NodeID{0, 1, 3, 4, 2},
			aligned: []NodeID{1},
		},
		"each handler dispatches for itself": {
			blocks: []block{
				{ways: jump(1)}, {work: big, ways: []way{{2, 0.5, false}, {3, 0.49, false}, {4, 0.01, false}}},
				{work: 1, ways: jump(1)}, {work: 1, ways: jump(1)}, {},
			},
			labels:  true,
			want:    []NodeID{0, 1, 2, 1, 3, 1, 4},
			aligned: []NodeID{2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var f mir.Func
			var l Layout
			if test.labels {
				f.Labels = []mir.Label{{Block: 2}}
			}
			l.Build(&f, build(&f, test.blocks))
			var order, aligned []NodeID
			for _, place := range l.Place(Costs{}) {
				if order = append(order, place.Node); place.Align {
					aligned = append(aligned, place.Node)
				}
			}
			if !slices.Equal(order, test.want) || !slices.Equal(aligned, test.aligned) {
				t.Errorf("order %v with %v aligned, want %v with %v", order, aligned, test.want, test.aligned)
			}
		})
	}
}

func TestEarlyExitHasNoFrame(t *testing.T) {
	var f mir.Func
	var l Layout
	l.Build(&f, build(&f, []block{{ways: branch(2, 0.4, 1)}, {calls: true, ways: branch(1, 0.9, 2)}, {work: 1}}))
	l.ShrinkWrap(&isa.Set, 0)
	var kinds []Kind
	for _, place := range l.Place(Costs{}) {
		kinds = append(kinds, l.Nodes[place.Node].Kind)
	}
	if want := []Kind{Code, Prologue, Code, Epilogue, Code}; !slices.Equal(kinds, want) {
		t.Errorf("placed %v, want %v", kinds, want)
	}
}

func randomBlocks(r *rand.Rand) []block {
	blocks := make([]block, 2+r.IntN(14))
	for b := range blocks {
		blocks[b] = block{work: r.IntN(4), calls: r.IntN(6) == 0}
		left := float32(1)
		for n := [...]int{0, 1, 1, 2, 2, 2, 2, 4}[r.IntN(8)]; n > 0; n-- {
			w := way{to: mir.BlockID(1 + r.IntN(len(blocks)-1)), probability: left, moves: r.IntN(4) == 0}
			if r.IntN(3) > 0 {
				w.to = mir.BlockID(min(b+1+r.IntN(3), len(blocks)-1))
			}
			if n > 1 {
				w.probability *= [...]float32{0, 0.0001, 0.1, 0.5, 0.9999}[r.IntN(5)]
			}
			blocks[b].ways, left = append(blocks[b].ways, w), left-w.probability
		}
	}
	return blocks
}

// walk follows a random path and returns its first instructions' opcodes and immediates.
func walk(l *Layout, seed int) (run []int32) {
	const length = 60
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	for n, steps := l.entry, 0; steps < 100*length && len(run) < length; steps++ {
		for _, inst := range l.f.InstsIn(l.Nodes[n].Insts) {
			if run = append(run, int32(inst.Op)); inst.NumOperands > 0 {
				run = append(run, l.f.Operands[inst.First].Value)
			}
		}
		switch arcs := l.arcsOf(n); len(arcs) {
		case 0:
			return run[:min(len(run), length)]
		case 1:
			n = arcs[0].to
		default:
			n = arcs[r.IntN(len(arcs))].to
		}
	}
	return run[:min(len(run), length)]
}

func TestEqualTailsAreShared(t *testing.T) {
	var f mir.Func
	var l Layout
	l.Build(&f, build(&f, []block{{ways: branch(1, 0.5, 3)}, {work: 1, calls: true, ways: jump(2)}, {}, {work: 1, calls: true, ways: jump(2)}}))
	l.ShareTails()
	if taken, other := l.Target(0), l.Target(1); taken != other || l.Nodes[taken].Insts.Len() != 2 || len(l.Place(Costs{})) != 3 {
		t.Errorf("the branch leads to %d and %d of %+v", taken, other, l.Nodes)
	}
}

// Any graph, irreducible or not, must keep all its code and have the frame wherever it is needed.
func TestRandomGraphs(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var f mir.Func
	var l Layout
	wrapped := 0
	for round := range 20000 {
		f.Reset()
		g := build(&f, randomBlocks(r))
		l.Build(&f, g)
		before := walk(&l, round)
		l.ShareTails()
		l.ShrinkWrap(&isa.Set, 0)
		places, placed := l.Place(Costs{}), make([]int, len(l.Nodes))
		if l.Nodes[places[0].Node].Framed {
			t.Fatalf("round %d: the entry has a frame", round)
		}
		if after := walk(&l, round); !slices.Equal(after, before) {
			t.Fatalf("round %d: a path ran %v and now runs %v", round, before, after)
		}
		if places[0].Node == 0 {
			wrapped++
		}
		for _, place := range places {
			if !place.Copy {
				placed[place.Node]++
			}
		}
		for n, node := range l.Nodes {
			if (node.Kind != Absent) != (placed[n] == 1) || placed[n] > 1 {
				t.Fatalf("round %d: node %d is placed %d times", round, n, placed[n])
			}
			if callsIn(&f)(node.Insts) && !node.Framed {
				t.Fatalf("round %d: node %d calls with no frame", round, n)
			}
			framed := node.Kind == Prologue || node.Framed && node.Kind != Epilogue
			for _, a := range l.arcsOf(NodeID(n)) {
				if placed[a.to] != 1 || l.Nodes[a.to].Framed != framed {
					t.Fatalf("round %d: the arc from %d to %d is broken", round, n, a.to)
				}
			}
		}
	}
	if wrapped < 100 {
		t.Errorf("only %d prologues moved", wrapped)
	}
}

// Walks random paths, and checks that the slots alive at any point have no byte in common.
func TestLiveSlotsNeverOverlap(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var f mir.Func
	var s Slots
	shared := 0
	for round := range 3000 {
		f.Reset()
		blocks, total := randomBlocks(r), int64(0)
		for range 2 + r.IntN(4) {
			slot := f.Frame.NewSlot(mir.Slot{Size: 1 + r.Int64N(40), Align: 1 << r.IntN(5)})
			total += f.Frame.Slots[slot].Size
			b := r.IntN(len(blocks))
			for _, op := range []mc.Opcode{mir.OpLifetimeStart, opWork, mir.OpLifetimeEnd} {
				blocks[b].extra = append(blocks[b].extra, f.NewInst(op, mir.InSlot(slot)))
				b = min(b+r.IntN(3)/2, len(blocks)-1)
			}
		}
		g := build(&f, blocks)
		area := s.Assign(&f, g, SlotOptions{Base: 8, FromTop: round%2 == 0})
		if area.Size < total {
			shared++
		}
		alive := map[int32]bool{}
		for b, steps := mir.BlockID(0), 0; steps < 50; steps++ {
			for _, inst := range blocks[b].extra {
				id := f.Operands[inst.First].Value
				if alive[id] = inst.Op == mir.OpLifetimeStart || alive[id] && inst.Op == opWork; !alive[id] || inst.Op != opWork {
					continue
				}
				x := f.Frame.Slots[id]
				if x.Offset < 8 || x.Offset+x.Size > area.Size || x.Offset%int64(x.Align) != 0 {
					t.Fatalf("round %d: %+v is misplaced in %+v", round, x, area)
				}
				for other, y := range f.Frame.Slots {
					used := s.infos[other].uses > 0
					if other != int(id) && used && alive[int32(other)] && x.Offset < y.Offset+y.Size && y.Offset < x.Offset+x.Size {
						t.Fatalf("round %d: %+v overlaps %+v", round, x, y)
					}
				}
			}
			if len(blocks[b].ways) == 0 {
				break
			}
			b = blocks[b].ways[r.IntN(len(blocks[b].ways))].to
		}
	}
	if shared < 100 {
		t.Errorf("only %d frames shared memory", shared)
	}
}

func TestGuardIsAboveArrays(t *testing.T) {
	var f mir.Func
	var uses []mir.Inst
	for _, slot := range []mir.Slot{{Size: 8, Kind: mir.GuardSlot}, {Size: 64}, {Size: 8, Kind: mir.SpillSlot}, {Size: 8}} {
		uses = append(uses, f.NewInst(opWork, mir.InSlot(f.Frame.NewSlot(slot))))
	}
	new(Slots).Assign(&f, build(&f, []block{{extra: uses}}), SlotOptions{FromTop: true})
	for id, want := range []int64{80, 16, 0, 8} {
		if got := f.Frame.Slots[id].Offset; got != want {
			t.Errorf("slot %d is at %d, want %d", id, got, want)
		}
	}
}
