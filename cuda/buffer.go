package cuda

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"
)

// Buffer is an array in the GPU's memory. T must hold no pointers, and be laid out as the kernel expects.
type Buffer[T any] struct {
	place
	length int
	// borrowed says that it is a slice or a module's variable, which Close leaves alone.
	borrowed bool
}

// place is an address in an allocation or module.
type place struct {
	owner   *resource
	address uint64
}

// pointer is any *Buffer.
type pointer interface{ pointsTo() *place }

func (b *Buffer[T]) pointsTo() *place {
	if b == nil {
		return nil
	}
	return &b.place
}

// isPlain reports whether a type's bytes mean the same on the GPU.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
}

func elementSize[T any]() (int64, error) {
	t := reflect.TypeFor[T]()
	if !isPlain(t) || t.Size() == 0 {
		return 0, fmt.Errorf("a buffer cannot hold %s: it takes numbers, and arrays and structs of them", t)
	}
	return int64(t.Size()), nil
}

// NewBuffer allocates length elements, all zero.
func NewBuffer[T any](c *Context, length int) (*Buffer[T], error) {
	size, err := elementSize[T]()
	if err != nil {
		return nil, err
	}
	if length < 0 || int64(length) > math.MaxInt64/size {
		return nil, fmt.Errorf("a buffer cannot have %d elements", length)
	}
	b := &Buffer[T]{length: length}
	size = max(size*int64(length), 1)
	err = c.do(func(d *driver) error {
		if err := d.check("cuMemAlloc", d.allocate(&b.address, size)); err != nil {
			return err
		}
		b.owner = c.own(func(d *driver) error { return d.check("cuMemFree", d.free(b.address)) })
		return d.check("cuMemsetD8", d.fill(b.address, 0, size))
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// Upload returns a new buffer with a copy of data.
func Upload[T any](c *Context, data []T) (*Buffer[T], error) {
	b, err := NewBuffer[T](c, len(data))
	if err != nil {
		return nil, err
	}
	if err := b.CopyFrom(data); err != nil {
		_ = b.Close() // the copy's error says more
		return nil, err
	}
	return b, nil
}

// Variable returns a module's global or constant variable as a buffer, which lasts as long as the module.
func Variable[T any](m *Module, name string) (*Buffer[T], error) {
	element, err := elementSize[T]()
	if err != nil {
		return nil, err
	}
	b := &Buffer[T]{place: place{owner: m.owner}, borrowed: true}
	var size int64
	err = m.owner.do("module", func(d *driver) error {
		return d.check("cuModuleGetGlobal", d.moduleGlobal(&b.address, &size, m.handle, name))
	})
	if err != nil {
		return nil, fmt.Errorf("variable %q: %w", name, err)
	}
	if size%element != 0 {
		return nil, fmt.Errorf("variable %q has %d bytes, which is not a whole number of %s", name, size, reflect.TypeFor[T]())
	}
	b.length = int(size / element)
	return b, nil
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.length }

// Address returns where the buffer is on the GPU, for a pointer inside a struct or another buffer.
func (b *Buffer[T]) Address() uint64 { return b.address }

// Slice returns the elements from start up to end. They share the buffer's memory and lifetime.
func (b *Buffer[T]) Slice(start, end int) (*Buffer[T], error) {
	if start < 0 || end < start || end > b.length {
		return nil, fmt.Errorf("the range %d to %d is not within %d elements", start, end, b.length)
	}
	offset := uint64(start) * uint64(reflect.TypeFor[T]().Size())
	return &Buffer[T]{place{b.owner, b.address + offset}, end - start, true}, nil
}

// CopyFrom fills the buffer from data, which must be as long as it is.
func (b *Buffer[T]) CopyFrom(data []T) error {
	return b.transfer(data, func(d *driver, host unsafe.Pointer, size int64) error {
		return d.check("cuMemcpyHtoD", d.copyIn(b.address, host, size))
	})
}

// CopyTo waits for earlier launches, and fills data, which must be as long as the buffer.
func (b *Buffer[T]) CopyTo(data []T) error {
	return b.transfer(data, func(d *driver, host unsafe.Pointer, size int64) error {
		return d.check("cuMemcpyDtoH", d.copyOut(host, b.address, size))
	})
}

// Download waits for earlier launches, and returns a copy of the buffer's content.
func (b *Buffer[T]) Download() ([]T, error) {
	data := make([]T, b.length)
	if err := b.CopyTo(data); err != nil {
		return nil, err
	}
	return data, nil
}

func (b *Buffer[T]) transfer(data []T, move func(d *driver, host unsafe.Pointer, size int64) error) error {
	if len(data) != b.length {
		return fmt.Errorf("cannot copy between %d elements and a buffer of %d", len(data), b.length)
	}
	return b.owner.do("buffer", func(d *driver) error {
		if len(data) == 0 {
			return nil
		}
		return move(d, unsafe.Pointer(&data[0]), int64(len(data))*int64(unsafe.Sizeof(data[0])))
	})
}

// Close waits for earlier launches, and frees the memory. It does nothing to a slice or a variable.
func (b *Buffer[T]) Close() error {
	if b.borrowed {
		return nil
	}
	return b.owner.close()
}
