package link

import (
	"errors"
	"slices"
)

// Module is a shared object whose caller runs its resolvers and constructors.
type Module struct {
	File       []byte
	Code, Data Segment
	// Constructors and Destructors are arrays of the addresses of functions.
	Constructors, Destructors Range
	// Resolvers must run before anything else in the module.
	Resolvers []Resolver
}

// Range is a run of addresses.
type Range struct{ Start, Size int64 }

// Segment is memory that starts with Content. The rest is zeros.
type Segment struct {
	Range
	Content []byte
}

// Resolver is a function whose result, the address of an indirect function, belongs at Slot.
type Resolver struct{ Slot, Function int64 }

// ForDynamicLoader links a module for dlopen, as Image does. Its addresses count from where it is loaded.
func (l *Linker) ForDynamicLoader(libraries []string) (*Module, error) {
	w := &writer{Linker: l, callerStarts: true}
	return w.module(w.write(Dynamic{Needed: libraries}, nil))
}

// Needs is the memory that a module takes. Both segments start at a multiple of Align.
type Needs struct {
	Code, Data int64
	Align      uint64
}

// Placement is where the two segments lie. The data comes after the code.
type Placement struct{ Code, Data int64 }

// NeedsDynamicLoader reports whether the objects have thread-local variables, which only that can provide.
func (l *Linker) NeedsDynamicLoader() bool {
	return l.threadData.size+l.threadZeros.size > 0 || slices.ContainsFunc(l.imports, func(i *Import) bool { return i.ThreadLocal })
}

// AtAddress links a module for the addresses that place chooses, so that its segments need only be copied there.
// Every import must be bound. If mappable is set, the file is also one that mmap and dlopen accept.
func (l *Linker) AtAddress(mappable bool, place func(Needs) (Placement, error)) (*Module, error) {
	if l.NeedsDynamicLoader() || slices.ContainsFunc(l.imports, func(i *Import) bool { return !i.Bound }) {
		return nil, errors.New("the module needs the dynamic loader")
	}
	w := &writer{Linker: l}
	return w.module(w.write(Dynamic{}, func() error {
		needs := Needs{w.codeEnd, w.dataSize(), w.align}
		if needs.Data > 0 { // the segment keeps its offset from a multiple of the alignment
			needs.Data += w.threadData.address & int64(w.align-1)
		}
		at, err := place(needs)
		if err == nil {
			w.move(at, mappable)
		}
		return err
	}))
}

// dataSize returns the size of the data segment, or zero if it holds only what the dynamic loader reads.
func (w *writer) dataSize() int64 {
	for _, s := range w.sections {
		if rank := s.rank(); rank >= threadRank && rank <= zerosRank && s.size > 0 && s != w.dynamic {
			return w.zerosEnd - w.threadData.address
		}
	}
	return 0
}

// move shifts the two segments. A file that is never mapped loses the padding between them.
func (w *writer) move(at Placement, mappable bool) {
	start := w.threadData.address
	shift := at.Data - start&^int64(w.align-1)
	var padding int64
	if !mappable {
		padding = (start - w.codeEnd) &^ (wordSize - 1)
	}
	for _, s := range w.sections {
		switch rank := s.rank(); {
		case rank <= codeRank:
			s.address += at.Code
		case rank <= zerosRank:
			s.address, s.offset = s.address+shift, s.offset-padding
		default:
			s.offset -= padding
		}
	}
	w.codeEnd, w.dataEnd, w.zerosEnd, w.fileEnd = w.codeEnd+at.Code, w.dataEnd+shift, w.zerosEnd+shift, w.fileEnd-padding
}

func (w *writer) module(file []byte, err error) (*Module, error) {
	if err != nil {
		return nil, err
	}
	code, data := w.headers, w.threadData
	m := &Module{
		File: file, Resolvers: w.resolvers,
		Code:         Segment{Range{code.address, w.codeEnd - code.address}, file[:w.codeEnd-code.address]},
		Constructors: Range{w.constructors.address, w.constructors.size},
		Destructors:  Range{w.destructors.address, w.destructors.size},
	}
	if size := w.dataSize(); size > 0 {
		m.Data = Segment{Range{data.address, size}, file[data.offset:][:w.dataEnd-data.address]}
	}
	return m, nil
}

// Address returns that of a global symbol which the objects define, once they have been linked.
func (l *Linker) Address(name string) (int64, bool) {
	s := l.globals[name]
	if s == nil || s.section == nil {
		return 0, false
	}
	return l.address(s), true
}

// Section returns the addresses of the named section, once the objects have been linked. It is empty if there is none.
func (l *Linker) Section(name string) Range {
	if s := l.named[name]; s != nil {
		return Range{s.address, s.size}
	}
	return Range{}
}
