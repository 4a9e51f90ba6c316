package cuda

import (
	"bytes"
	"fmt"
	"sync"
	"unsafe"
)

// An Error is a failure that the driver reports.
type Error struct {
	// Call is the driver's function, such as "cuLaunchKernel".
	Call string
	// Code and Name are the CUresult, such as 700 and "CUDA_ERROR_ILLEGAL_ADDRESS".
	Code int
	Name string
	// Message is the driver's description of it.
	Message string
	// Log is what the driver's compiler said of PTX that it refused.
	Log string
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s: %s (%s)", e.Call, e.Message, e.Name)
	if e.Log != "" {
		text += "\n" + e.Log
	}
	return text
}

// status is a CUresult.
type status int32

// driver holds the functions of the driver's API.
type driver struct {
	init                   func(flags uint32) status
	errorName, errorString func(status, **byte) status
	deviceGetCount         func(*int32) status
	deviceGet              func(*int32, int32) status
	deviceName             func(name *byte, size, device int32) status
	deviceAttribute        func(value *int32, attribute, device int32) status
	deviceMemory           func(*int64, int32) status
	primaryRetain          func(*uintptr, int32) status
	primaryRelease         func(int32) status
	contextPush            func(uintptr) status
	contextPop             func(*uintptr) status
	contextSynchronize     func() status
	moduleLoad             func(module *uintptr, image *byte, count uint32, options *int32, values *uintptr) status
	moduleUnload           func(uintptr) status
	moduleFunction         func(function *uintptr, module uintptr, name string) status
	moduleGlobal           func(address *uint64, size *int64, module uintptr, name string) status
	functionSetAttribute   func(function uintptr, attribute, value int32) status
	allocate               func(*uint64, int64) status
	free                   func(uint64) status
	fill                   func(address uint64, value uint8, size int64) status
	copyIn                 func(uint64, unsafe.Pointer, int64) status
	copyOut                func(unsafe.Pointer, uint64, int64) status
	eventCreate            func(*uintptr, uint32) status
	eventDestroy           func(uintptr) status
	eventRecord            func(event, stream uintptr) status
	eventElapsed           func(milliseconds *float32, start, end uintptr) status
	launch                 func(function uintptr, gridX, gridY, gridZ, blockX, blockY, blockZ, shared uint32,
		stream uintptr, params *unsafe.Pointer, extra uintptr) status
}

const libraryName = "libcuda.so.1"

var loadDriver = sync.OnceValues(func() (*driver, error) {
	d := new(driver)
	err := bind(libraryName, map[string]any{
		"cuInit": &d.init, "cuGetErrorName": &d.errorName, "cuGetErrorString": &d.errorString,
		"cuDeviceGetCount": &d.deviceGetCount, "cuDeviceGet": &d.deviceGet, "cuDeviceGetName": &d.deviceName,
		"cuDeviceGetAttribute": &d.deviceAttribute, "cuDeviceTotalMem_v2": &d.deviceMemory,
		"cuDevicePrimaryCtxRetain": &d.primaryRetain, "cuDevicePrimaryCtxRelease_v2": &d.primaryRelease,
		"cuCtxPushCurrent_v2": &d.contextPush, "cuCtxPopCurrent_v2": &d.contextPop, "cuCtxSynchronize": &d.contextSynchronize,
		"cuModuleLoadDataEx": &d.moduleLoad, "cuModuleUnload": &d.moduleUnload, "cuModuleGetFunction": &d.moduleFunction,
		"cuModuleGetGlobal_v2": &d.moduleGlobal, "cuFuncSetAttribute": &d.functionSetAttribute, "cuLaunchKernel": &d.launch,
		"cuMemAlloc_v2": &d.allocate, "cuMemFree_v2": &d.free, "cuMemsetD8_v2": &d.fill,
		"cuMemcpyHtoD_v2": &d.copyIn, "cuMemcpyDtoH_v2": &d.copyOut,
		"cuEventCreate": &d.eventCreate, "cuEventDestroy_v2": &d.eventDestroy,
		"cuEventRecord": &d.eventRecord, "cuEventElapsedTime": &d.eventElapsed,
	})
	if err != nil {
		return nil, fmt.Errorf("%w: cannot load the NVIDIA driver: %w", ErrUnavailable, err)
	}
	if err := d.check("cuInit", d.init(0)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return d, nil
})

func (d *driver) check(call string, s status) error {
	if s == 0 {
		return nil
	}
	return d.failure(call, s)
}

func (d *driver) failure(call string, s status) *Error {
	var name, message *byte
	d.errorName(s, &name)
	d.errorString(s, &message)
	return &Error{Call: call, Code: int(s), Name: goString(name), Message: goString(message)}
}

func goString(text *byte) string {
	n := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

func (d *driver) synchronize() error { return d.check("cuCtxSynchronize", d.contextSynchronize()) }

func (d *driver) describe(index int) (Device, error) {
	const multiprocessors, major, minor = 16, 75, 76
	device, name := Device{Index: index}, make([]byte, 256)
	if err := d.check("cuDeviceGet", d.deviceGet(&device.handle, int32(index))); err != nil {
		return device, err
	}
	for attribute, field := range map[int32]*int{multiprocessors: &device.Multiprocessors, major: &device.Major, minor: &device.Minor} {
		var value int32
		if err := d.check("cuDeviceGetAttribute", d.deviceAttribute(&value, attribute, device.handle)); err != nil {
			return device, err
		}
		*field = int(value)
	}
	if err := d.check("cuDeviceGetName", d.deviceName(&name[0], int32(len(name)), device.handle)); err != nil {
		return device, err
	}
	name, _, _ = bytes.Cut(name, []byte{0})
	device.Name = string(name)
	err := d.check("cuDeviceTotalMem", d.deviceMemory(&device.Memory, device.handle))
	return device, err
}
