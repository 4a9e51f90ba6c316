// Package cuda runs PTX on NVIDIA GPUs. It needs only the driver, libcuda.so.1, which it loads
// through purego: no cgo and no CUDA toolkit.
//
// [Open] a device, [Context.Load] the PTX, and [Kernel.Launch] a kernel on [Buffer] values. Everything
// may be used from any goroutine, at the same time too. A launch returns at once; copies and
// [Context.Synchronize] wait for the launches before them, and report their faults.
package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"
)

// ErrUnavailable is in the error when there is no driver, or no GPU.
var ErrUnavailable = errors.New("CUDA is not available")

// ErrClosed is in the error when something is used after it was closed.
var ErrClosed = errors.New("it has been closed")

// Device describes a GPU.
type Device struct {
	// Index is the number by which [Open] knows it.
	Index int
	Name  string
	// Major and Minor are its compute capability.
	Major, Minor    int
	Multiprocessors int
	// Memory is in bytes.
	Memory int64

	handle int32
}

// Processor returns the name by which the compiler knows the device, such as "sm_90".
func (d Device) Processor() string { return fmt.Sprintf("sm_%d%d", d.Major, d.Minor) }

// Devices lists the GPUs.
func Devices() ([]Device, error) {
	d, err := loadDriver()
	if err != nil {
		return nil, err
	}
	var count int32
	if err := d.check("cuDeviceGetCount", d.deviceGetCount(&count)); err != nil {
		return nil, err
	}
	devices := make([]Device, count)
	for i := range devices {
		if devices[i], err = d.describe(i); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

// Context is the use of one device. It is the device's primary context, which other CUDA libraries
// in the process share.
type Context struct {
	driver *driver
	device Device
	// mutex is held for writing to release anything, so that nothing is released while it is in use.
	mutex  sync.RWMutex
	handle uintptr
	// owned holds what must be released when the context closes.
	owned sync.Map
}

// Open starts to use the GPU with that index.
func Open(index int) (*Context, error) {
	devices, err := Devices()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(devices) {
		return nil, fmt.Errorf("%w: there is no device %d among %d", ErrUnavailable, index, len(devices))
	}
	c := &Context{device: devices[index]}
	c.driver, _ = loadDriver()
	if err := c.driver.check("cuDevicePrimaryCtxRetain", c.driver.primaryRetain(&c.handle, c.device.handle)); err != nil {
		return nil, err
	}
	return c, nil
}

// Device describes the context's GPU.
func (c *Context) Device() Device { return c.device }

// Close waits for earlier launches, and releases the device, with the modules and buffers that are still open. A second call does nothing.
func (c *Context) Close() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.handle == 0 {
		return nil
	}
	err := c.current(func(d *driver) (err error) {
		err = d.synchronize() // a kernel that is still running may need any of them
		for r := range c.owned.Range {
			err = errors.Join(err, r.(*resource).free(d))
		}
		return err
	})
	c.handle = 0
	c.owned.Clear()
	return errors.Join(err, c.driver.check("cuDevicePrimaryCtxRelease", c.driver.primaryRelease(c.device.handle)))
}

// do runs calls to the driver while nothing can be released.
func (c *Context) do(calls func(*driver) error) error {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.current(calls)
}

// current runs calls in the context. The driver keeps that for each thread, so the goroutine must not move.
func (c *Context) current(calls func(*driver) error) error {
	if c.handle == 0 {
		return fmt.Errorf("cannot use the context: %w", ErrClosed)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := c.driver.check("cuCtxPushCurrent", c.driver.contextPush(c.handle)); err != nil {
		return err
	}
	defer c.driver.contextPop(new(uintptr))
	return calls(c.driver)
}

// resource is a module or an allocation. Its context's mutex guards closed.
type resource struct {
	context *Context
	free    func(*driver) error
	closed  bool
}

func (c *Context) own(free func(*driver) error) *resource {
	r := &resource{context: c, free: free}
	c.owned.Store(r, nil)
	return r
}

func (r *resource) do(what string, calls func(*driver) error) error {
	return r.context.do(func(d *driver) error {
		if r.closed {
			return fmt.Errorf("cannot use the %s: %w", what, ErrClosed)
		}
		return calls(d)
	})
}

func (r *resource) close() error {
	c := r.context
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if r.closed || c.handle == 0 {
		return nil
	}
	r.closed = true
	c.owned.Delete(r)
	// A kernel that is still running may need it.
	return c.current(func(d *driver) error { return errors.Join(d.synchronize(), r.free(d)) })
}

// Synchronize waits until every launch has finished, and reports any fault of theirs.
func (c *Context) Synchronize() error { return c.do((*driver).synchronize) }

// Time returns how long the GPU takes over the launches and copies that work makes.
func (c *Context) Time(work func() error) (elapsed time.Duration, err error) {
	var events [2]uintptr
	for i := range events {
		if err := c.do(func(d *driver) error { return d.check("cuEventCreate", d.eventCreate(&events[i], 0)) }); err != nil {
			return 0, err
		}
		defer func() {
			err = errors.Join(err, c.do(func(d *driver) error { return d.check("cuEventDestroy", d.eventDestroy(events[i])) }))
		}()
	}
	record := func(event uintptr) error {
		return c.do(func(d *driver) error { return d.check("cuEventRecord", d.eventRecord(event, 0)) })
	}
	if err := record(events[0]); err != nil {
		return 0, err
	}
	if err := errors.Join(work(), record(events[1]), c.Synchronize()); err != nil {
		return 0, err
	}
	var milliseconds float32
	err = c.do(func(d *driver) error {
		return d.check("cuEventElapsedTime", d.eventElapsed(&milliseconds, events[0], events[1]))
	})
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
