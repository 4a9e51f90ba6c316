package cuda

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// Module is PTX that the driver has compiled for a device.
type Module struct {
	owner   *resource
	handle  uintptr
	entries map[string][]parameter
	// sharedLimit is held from setting a kernel's limit on shared memory until its launch.
	sharedLimit sync.Mutex
}

// Load compiles PTX text. If the driver refuses it, the [*Error] holds the compiler's log.
func (c *Context) Load(ptx []byte) (*Module, error) {
	const errorLog, errorLogSize = 5, 6
	ptx = bytes.TrimPrefix(ptx, []byte("\uFEFF"))
	m, log := &Module{entries: parseEntries(ptx)}, make([]byte, 16<<10)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&log[0])
	image := append(slices.Clip(ptx), 0)
	options, values := []int32{errorLog, errorLogSize}, []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log) - 1)}
	err := c.do(func(d *driver) error {
		if s := d.moduleLoad(&m.handle, &image[0], uint32(len(options)), &options[0], &values[0]); s != 0 {
			err := d.failure("cuModuleLoadDataEx", s)
			err.Log = strings.TrimSpace(goString(&log[0]))
			return err
		}
		m.owner = c.own(func(d *driver) error { return d.check("cuModuleUnload", d.moduleUnload(m.handle)) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Close waits for earlier launches, and unloads the module.
func (m *Module) Close() error { return m.owner.close() }

// Kernel is a function that the host can launch.
type Kernel struct {
	module     *Module
	name       string
	handle     uintptr
	parameters []parameter
}

// Kernel finds a kernel by its name in the PTX.
func (m *Module) Kernel(name string) (*Kernel, error) {
	parameters, found := m.entries[name]
	if !found {
		return nil, fmt.Errorf("the module has no kernel called %q", name)
	}
	k := &Kernel{module: m, name: name, parameters: parameters}
	err := m.owner.do("module", func(d *driver) error {
		return d.check("cuModuleGetFunction", d.moduleFunction(&k.handle, m.handle, name))
	})
	if err != nil {
		return nil, err
	}
	return k, nil
}

// Dim is a size in three dimensions. A Y or Z of zero means one.
type Dim struct{ X, Y, Z int }

// Shape is the threads of a launch.
type Shape struct {
	// Grid counts blocks, and Block the threads in each.
	Grid, Block Dim
	// SharedBytes is each block's dynamic shared memory.
	SharedBytes int
}

// Launch starts the kernel, and does not wait for it.
//
// Each argument must suit its parameter: a [*Buffer] or nil for a pointer, a number of the same size
// and kind for a scalar, and a value of the same size for a struct or vector.
func (k *Kernel) Launch(shape Shape, args ...any) error {
	sizes, err := shape.sizes()
	if err != nil {
		return fmt.Errorf("cannot launch %s: %w", k.name, err)
	}
	if len(args) != len(k.parameters) {
		return fmt.Errorf("%s takes %d arguments, and was given %d", k.name, len(k.parameters), len(args))
	}
	return k.module.owner.do("module", func(d *driver) error {
		var pinner runtime.Pinner
		defer pinner.Unpin()
		values := make([]unsafe.Pointer, len(args)+1)
		for i, arg := range args {
			if values[i], err = k.pass(k.parameters[i], arg); err != nil {
				return fmt.Errorf("argument %d of %s: %w", i+1, k.name, err)
			}
			pinner.Pin(values[i])
		}
		if shape.SharedBytes > 0 {
			// A kernel must opt in to more than 48 KiB.
			const maxDynamicShared = 8
			k.module.sharedLimit.Lock()
			defer k.module.sharedLimit.Unlock()
			if err := d.check("cuFuncSetAttribute", d.functionSetAttribute(k.handle, maxDynamicShared, int32(shape.SharedBytes))); err != nil {
				return fmt.Errorf("%s cannot have %d bytes of shared memory: %w", k.name, shape.SharedBytes, err)
			}
		}
		return d.check("cuLaunchKernel", d.launch(k.handle, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], sizes[6], 0, &values[0], 0))
	})
}

func (s Shape) sizes() (sizes [7]uint32, err error) {
	for i, n := range [...]int{s.Grid.X, s.Grid.Y, s.Grid.Z, s.Block.X, s.Block.Y, s.Block.Z, s.SharedBytes} {
		if n < 0 || n > math.MaxInt32 || s.Grid.X == 0 || s.Block.X == 0 {
			return sizes, fmt.Errorf("the shape %+v has a size that is out of range", s)
		}
		sizes[i] = uint32(max(n, 1))
	}
	sizes[6] = uint32(s.SharedBytes)
	return sizes, nil
}

// pass returns the address of a copy of the argument's bytes.
func (k *Kernel) pass(p parameter, arg any) (unsafe.Pointer, error) {
	if err := p.check(arg); err != nil {
		return nil, err
	}
	buffer, isBuffer := arg.(pointer)
	switch {
	case arg == nil || isBuffer && buffer.pointsTo() == nil:
		arg = uint64(0)
	case !isBuffer:
	case buffer.pointsTo().owner == nil || buffer.pointsTo().owner.context != k.module.owner.context:
		return nil, fmt.Errorf("the buffer belongs to another context")
	case buffer.pointsTo().owner.closed:
		return nil, fmt.Errorf("cannot use the buffer: %w", ErrClosed)
	default:
		arg = buffer.pointsTo().address
	}
	value := reflect.New(reflect.TypeOf(arg))
	value.Elem().Set(reflect.ValueOf(arg))
	return value.UnsafePointer(), nil
}
