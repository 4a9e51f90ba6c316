package ir

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// A lazySource holds the parts of a module that have not been read yet. The text and bitcode readers
// implement it. Its methods may be called from several goroutines at once.
type lazySource interface {
	// NewBodyDecoder returns a decoder for use by one goroutine.
	NewBodyDecoder() bodyDecoder
	// Node returns the metadata of a number that was given to lazyRef, and the same one each time.
	// It may be an unread node from leaveUnread.
	Node(number int) *Metadata
	// LoadNode reads what a node from leaveUnread holds, and returns it as a new node.
	// It must not look inside other lazy nodes.
	LoadNode(number int) (Metadata, error)
	// Location reads a DILocation without making a node for it. It returns false to have the node read in the usual way.
	Location(number int) (Location, bool)
}

// A bodyDecoder fills an empty detached body from the place that key stands for. It checks types, and does not
// write to the module.
type bodyDecoder = func(key int, body *Body) error

// An attachmentSource is a lazySource that keeps a function's own attachments, such as its !dbg, with its body.
type attachmentSource interface {
	// Attachments calls attach for each of those of the body that key stands for.
	Attachments(key int, attach func(kind string, node *Metadata)) error
}

// A BodyReader gives one goroutine private copies of a module's function bodies.
type BodyReader struct {
	skipped attachmentKinds
	module  *Module
	decoder bodyDecoder
}

// NewBodyReader returns a reader for use by one goroutine. Several may work on a module at once.
func (m *Module) NewBodyReader() *BodyReader { return &BodyReader{module: m} }

// Read resets the detached body and fills it with the code of fn, from the source or from the resident body.
func (r *BodyReader) Read(fn *Function, body *Body) error {
	if fn.body != nil {
		body.CopyFrom(fn.body)
		return nil
	}
	body.Reset(fn)
	body.skipped = r.skipped
	err := r.decode(body)
	body.typesChecked, body.skipped = err == nil, 0
	return err
}

// ReadContext is like [BodyReader.Read], but gives up once ctx is done. The reader and the body must not be used after that.
func (r *BodyReader) ReadContext(ctx context.Context, fn *Function, body *Body) (err error) {
	body.insts.done = ctx.Done()
	defer func() {
		body.insts.done = nil
		if value := recover(); value == (interrupted{}) {
			err = ctx.Err()
		} else if value != nil {
			panic(value)
		}
	}()
	return r.Read(fn, body)
}

func (r *BodyReader) decode(body *Body) error {
	if !body.function.IsMaterializable() {
		return body.function.Errorf("the function has no body")
	}
	if fill := body.function.fill; fill != nil {
		fill(body)
		return nil
	}
	if r.decoder == nil {
		r.decoder = r.module.lazy.NewBodyDecoder()
	}
	return r.decoder(body.function.bodyKey, body)
}

// Materialize makes the function's body resident, if it is still in the source.
func (f *Function) Materialize() error {
	if !f.IsMaterializable() {
		return nil
	}
	body := &Body{}
	if err := f.module.NewBodyReader().Read(f, body); err != nil {
		return err
	}
	f.SetBody(body)
	return nil
}

// Materialize makes every body resident, reading them in parallel. Of several errors it returns the first in the source.
func (m *Module) Materialize() error {
	functions := slices.DeleteFunc(m.Functions(), func(f *Function) bool { return !f.IsMaterializable() })
	bodies := make([]*Body, len(functions))
	err := forEachFunction(functions, func() func(int) error {
		reader, previous := m.NewBodyReader(), &Body{}
		return func(i int) error {
			bodies[i] = &Body{arena: previous.remainder()}
			previous = bodies[i]
			previous.begin(functions[i])
			err := reader.decode(previous)
			previous = &Body{arena: previous.remainder()}
			return err
		}
	})
	if err != nil {
		return err
	}
	for i, f := range functions {
		f.SetBody(bodies[i])
	}
	return nil
}

// MaterializeAll makes every body resident and reads all the metadata, so that every reference to a global
// is known. Replacing or erasing a global calls it, and leaves any error for [Module.MetadataError].
func (m *Module) MaterializeAll() error {
	if m.lazy != nil && !m.allRead {
		m.allRead = true
		if err := m.Materialize(); err != nil {
			m.lazyErr = err
			return err
		}
		m.readAllMetadata()
	}
	return m.MetadataError()
}

func (m *Module) readAllMetadata() {
	var pending []*Metadata
	seen := map[*Metadata]bool{}
	meet := func(_ string, md *Metadata) bool {
		if md.IsNode() && !seen[md] {
			seen[md], pending = true, append(pending, md)
		}
		return true
	}
	for _, named := range m.NamedMetadata {
		pending = append(pending, named.Nodes...)
	}
	for _, g := range m.Globals() {
		g.AllMetadata()(meet)
		if f := g.AsFunction(); f != nil && f.body != nil {
			f.body.eachNode(meet)
		}
	}
	for i := 0; i < len(pending); i++ { // the list grows as operands are met
		for md := range pending[i].references {
			meet("", md)
		}
	}
}

// eachNode visits the metadata that the instructions name.
func (b *Body) eachNode(visit func(kind string, md *Metadata) bool) {
	for inst := range b.Instructions() {
		inst.AllMetadata()(visit)
		for r := range inst.DebugRecords() {
			for _, which := range r.Kind.Operands() {
				visit("", r.Operand(which))
			}
		}
		for _, operand := range inst.Operands() {
			if operand != nil {
				visit("", operand.AsMetadata())
			}
		}
	}
}

// findAllUses reads what is left of the module if v is one of its globals.
func (v *Value) findAllUses() {
	if g := v.AsGlobal(); g != nil && g.module != nil {
		_ = g.module.MaterializeAll() // the module keeps the error
	}
}

// forEachFunction runs workers over the indices of functions, largest first, and returns the error of the lowest index.
func forEachFunction(functions []*Function, newWorker func() func(i int) error) error {
	order := make([]int, len(functions))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(functions[j].BodySize(), functions[i].BodySize()) })
	errs := make([]error, len(functions))
	var next atomic.Int64
	var workers sync.WaitGroup
	var crash atomic.Value
	for range min(runtime.GOMAXPROCS(0), len(functions)) {
		workers.Go(func() {
			defer func() {
				if r := recover(); r != nil {
					crash.CompareAndSwap(nil, fmt.Sprintf("%v\n%s", r, debug.Stack()))
				}
			}()
			work := newWorker()
			for n := next.Add(1) - 1; n < int64(len(order)); n = next.Add(1) - 1 {
				errs[order[n]] = work(order[n])
			}
		})
	}
	workers.Wait()
	if r := crash.Load(); r != nil {
		panic(r) // a bug, passed on to where the caller can recover from it
	}
	return cmp.Or(errs...)
}

func (m *Module) noteLazyError(err error) {
	if err != nil {
		m.shared.Lock()
		defer m.shared.Unlock()
		m.lazyErr = cmp.Or(m.lazyErr, err)
	}
}

// MetadataError returns an error met while reading metadata on demand, or nil.
// A node that cannot be read appears empty, so check this after using metadata.
func (m *Module) MetadataError() error {
	m.shared.Lock()
	defer m.shared.Unlock()
	return m.lazyErr
}
