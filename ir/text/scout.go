package text

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A scout passes over function bodies and metadata nodes on a second processor, which would otherwise be idle
// during the skeleton scan. It works back from the end of the file, a stretch at a time, until it meets the scan.
//
// It can only guess where a body or node starts. But where one ends depends on nothing before it, so the scan may
// use a finding whenever it arrives at the same place. The scan never waits, and reports every fault itself.
type scout struct {
	findings [][]finding  // by stretch, in order
	first    atomic.Int64 // the first stretch whose findings are complete
	reached  atomic.Int64 // how far the scan has come
	running  sync.WaitGroup
}

// A finding is a function's body, or a run of nodes that are numbered in order.
type finding struct {
	start, end uint32
	// takesAddress says that the body may hold a blockaddress, which only the scan can note.
	takesAddress bool
	run          *nodeRun
}

type nodeRun struct {
	first   int      // the number
	offsets []uint32 // where each node starts
}

const (
	stretchSize   = 64 << 10
	worthScouting = 8 * stretchSize
)

// start sets the scout going, if the source is large enough. It must then be stopped.
func (sc *scout) start(source scanner) {
	if len(source.src) < worthScouting || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	sc.prepare(len(source.src))
	sc.running.Go(func() { _ = sc.run(source) }) // a fault may come of a wrong guess
}

func (sc *scout) prepare(size int) {
	sc.findings = make([][]finding, size/stretchSize+1)
	sc.first.Store(int64(len(sc.findings)))
}

// stop returns once the scout has let go of the source.
func (sc *scout) stop() {
	sc.reached.Store(int64(len(sc.findings)) * stretchSize)
	sc.running.Wait()
}

func (sc *scout) run(source scanner) (err error) {
	defer reading.Catch(&err)
	var found []finding
	limit := uint32(len(source.src))
	for i := len(sc.findings) - 1; int64(i)*stretchSize > sc.reached.Load(); i-- {
		found = survey(found[:0], source, i*stretchSize, min((i+1)*stretchSize, len(source.src)))
		if len(found) > 0 {
			if found[len(found)-1].end > limit {
				break // a guess was wrong, and more such could each read to the end of the file
			}
			limit = found[0].start
		}
		sc.findings[i] = slices.Clone(found)
		sc.first.Store(int64(i))
	}
	return nil
}

// survey appends what starts between two offsets: nodes if the first whole line has one, and otherwise bodies.
func survey(found []finding, s scanner, from, to int) []finding {
	if line := s.find('\n', from-1, to) + 1; line < to && s.src[line] == '!' {
		s.seek(line)
		return surveyNodes(found, nodeSkipper{scanner: &s}, to)
	}
	for open := s.find('{', from, to); open < to; open = s.find('{', min(open+1, to), to) {
		if c := s.at(open + 1); c == '\n' || c == '\r' {
			takesAddress := false
			end := s.bodyEnd(open, func(int) { takesAddress = true })
			found, open = append(found, finding{start: uint32(open), end: uint32(end), takesAddress: takesAddress}), end-1
		}
	}
	return found
}

func surveyNodes(found []finding, s nodeSkipper, to int) []finding {
	const usualLine = 64
	start, end, run := s.pos, s.pos, &nodeRun{offsets: make([]uint32, 0, stretchSize/usualLine)}
	for s.pos < to && s.atNodeNumber() {
		n, offset := s.skipDefinition()
		if end == start {
			run.first = n
		} else if n != run.first+len(run.offsets) {
			break
		}
		run.offsets, end = append(run.offsets, uint32(offset)), s.pos
	}
	if end == start {
		return found
	}
	return append(found, finding{start: uint32(start), end: uint32(end), run: run})
}

// at returns what has been found to start at the offset that the scan has reached, or nil.
func (sc *scout) at(offset int) *finding {
	if sc.findings == nil {
		return nil
	}
	stretch := offset / stretchSize
	if int64(stretch) < sc.first.Load() {
		sc.reached.Store(int64(offset))
		return nil
	}
	found := sc.findings[stretch]
	if i, ok := slices.BinarySearchFunc(found, offset, func(f finding, offset int) int { return int(f.start) - offset }); ok {
		return &found[i]
	}
	return nil
}
