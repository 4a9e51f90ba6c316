package text

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A prescanner passes over function bodies and metadata nodes on a second processor, which would otherwise be idle
// during the skeleton scan. It works back from the end of the file, a stretch at a time, until it meets the scan.
//
// It can only guess where a body or node starts. But where one ends depends on nothing before it, so the scan may
// use a finding whenever it arrives at the same place. The scan never waits, and reports every fault itself.
type prescanner struct {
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
	stretchSize     = 64 << 10
	worthPrescaning = 8 * stretchSize
)

// start sets the prescanner going, if the source is large enough. It must then be stopped.
func (ps *prescanner) start(source scanner) {
	if len(source.src) < worthPrescaning || runtime.GOMAXPROCS(0) == 1 {
		return
	}
	ps.prepare(len(source.src))
	ps.running.Go(func() { _ = ps.run(source) }) // a fault may come of a wrong guess
}

func (ps *prescanner) prepare(size int) {
	ps.findings = make([][]finding, size/stretchSize+1)
	ps.first.Store(int64(len(ps.findings)))
}

// stop returns once the prescanner has let go of the source.
func (ps *prescanner) stop() {
	ps.reached.Store(int64(len(ps.findings)) * stretchSize)
	ps.running.Wait()
}

func (ps *prescanner) run(source scanner) (err error) {
	defer reading.Catch(&err)
	var found []finding
	limit := uint32(len(source.src))
	for i := len(ps.findings) - 1; int64(i)*stretchSize > ps.reached.Load(); i-- {
		found = survey(found[:0], source, i*stretchSize, min((i+1)*stretchSize, len(source.src)))
		if len(found) > 0 {
			if found[len(found)-1].end > limit {
				break // a guess was wrong, and more such could each read to the end of the file
			}
			limit = found[0].start
		}
		ps.findings[i] = slices.Clone(found)
		ps.first.Store(int64(i))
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
func (ps *prescanner) at(offset int) *finding {
	if ps.findings == nil {
		return nil
	}
	stretch := offset / stretchSize
	if int64(stretch) < ps.first.Load() {
		ps.reached.Store(int64(offset))
		return nil
	}
	found := ps.findings[stretch]
	if i, ok := slices.BinarySearchFunc(found, offset, func(f finding, offset int) int { return int(f.start) - offset }); ok {
		return &found[i]
	}
	return nil
}
