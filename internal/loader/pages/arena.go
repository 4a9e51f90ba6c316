package pages

import (
	"errors"
	"math/bits"
	"os"
	"runtime"
	"sync"

	"github.com/lathe-ir/lathe/internal/support/round"
)

// A process may have only some 65,000 mappings, and pages with different access are different mappings. So modules
// share chunks, each of which is a half of code and then a half of data. A chunk is cut into slots of one size, a
// power of two, and a module has the same slot in both halves. The kernel joins the slots of a half into one mapping.
// Other systems have no such limit, so there each module has a mapping to itself.
const halfChunkShift, sharesChunks = 24, runtime.GOOS == "linux"

// A Slot is room for the code and data of one module. All of it is zeros at first.
type Slot struct {
	Code, Data uintptr
	// codeSize and dataSize are what has been asked for, in whole pages.
	codeSize, dataSize uintptr
	// shift gives the size of a slot in a chunk. A larger module has a mapping to itself, from start to end.
	shift      int
	start, end uintptr
	fromFile   bool
}

var arena struct {
	sync.Mutex
	// By the shift of their size, these are the slots that have been freed, and the rest of the newest chunk.
	free      [halfChunkShift + 1][]uintptr
	next, end [halfChunkShift + 1]uintptr
}

// Allocate returns a slot whose code and data start at multiples of align, the data after the code.
func Allocate(code, data, align uintptr) (Slot, error) {
	page := uint64(os.Getpagesize())
	s := Slot{codeSize: uintptr(round.Up(int64(code), page)), dataSize: uintptr(round.Up(int64(data), page))}
	s.shift = bits.Len(uint(max(s.codeSize, s.dataSize, align) - 1))
	if !s.inChunk() {
		distance := uintptr(round.Up(int64(s.codeSize), uint64(align)))
		var err error
		s.start, s.Code, err = reserveHalves(distance, s.dataSize, align)
		s.Data, s.end = s.Code+distance, s.start+distance+s.dataSize+align
		return s, err
	}
	const half = 1 << halfChunkShift
	arena.Lock()
	defer arena.Unlock()
	if free := arena.free[s.shift]; len(free) > 0 {
		s.Code, arena.free[s.shift] = free[len(free)-1], free[:len(free)-1]
	} else {
		if arena.next[s.shift] == arena.end[s.shift] {
			_, start, err := reserveHalves(half, half, 1<<s.shift)
			if err != nil {
				return Slot{}, err
			}
			arena.next[s.shift], arena.end[s.shift] = start, start+half
		}
		s.Code = arena.next[s.shift]
		arena.next[s.shift] += 1 << s.shift
	}
	s.Data = s.Code + half
	return s, nil
}

func (s *Slot) inChunk() bool { return sharesChunks && s.shift <= halfChunkShift }

// reserveHalves maps code and then data, and returns the start of the mapping and that of the code.
func reserveHalves(code, data, align uintptr) (start, aligned uintptr, err error) {
	if start, err = Reserve(code+data+align, Writable); err != nil {
		return 0, 0, err
	}
	aligned = uintptr(round.Up(int64(start), uint64(align)))
	if !sharesChunks {
		return start, aligned, nil
	}
	// Pieces of a mapping join up again only if it had been written to before it was split.
	Bytes(aligned, 1)[0] = 0
	if err := errors.Join(Discard(aligned, 1), Protect(aligned, code, Executable)); err != nil {
		return 0, 0, errors.Join(err, Free(start, code+data+align))
	}
	return start, aligned, nil
}

// WriteCode fills the slot's code.
func (s *Slot) WriteCode(code []byte) error {
	if err := Protect(s.Code, s.codeSize, Writable); err != nil {
		return err
	}
	copy(Bytes(s.Code, s.codeSize), code)
	// The pages are new, since Free discards them. So Linux brings the instruction cache up to date as they
	// become executable, which it does only once for each page. Other systems must be asked.
	return Protect(s.Code, s.codeSize, Executable)
}

// MapCode takes the slot's code from the start of a file, where profilers can find it later.
func (s *Slot) MapCode(file *os.File) error {
	s.fromFile = true
	return MapCode(s.Code, s.codeSize, file)
}

// Free gives back the slot's memory.
func (s *Slot) Free() (err error) {
	switch {
	case !s.inChunk():
		return Free(s.start, s.end-s.start)
	case s.fromFile:
		err = Replace(s.Code, s.codeSize, Executable)
	default:
		err = Discard(s.Code, s.codeSize)
	}
	if err == nil && s.dataSize > 0 {
		err = Discard(s.Data, s.dataSize)
	}
	if err != nil { // the slot may not be zeros, so it is not used again
		return err
	}
	arena.Lock()
	defer arena.Unlock()
	arena.free[s.shift] = append(arena.free[s.shift], s.Code)
	return nil
}
