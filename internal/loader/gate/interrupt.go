package gate

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// interruptWhenDone keeps the goroutine on its thread, and interrupts that once ctx is done, until the
// returned function is called. An interruption may find the code where it cannot stop, so they are repeated.
func interruptWhenDone(ctx context.Context, c *call) (finish func()) {
	runtime.LockOSThread()
	thread := currentThread()
	var mutex sync.Mutex
	var finished bool
	interrupt := func() bool {
		mutex.Lock()
		defer mutex.Unlock()
		if !finished {
			c.stop.Store(1)
			interruptThread(thread, c)
		}
		return !finished
	}
	unwatch := context.AfterFunc(ctx, func() {
		for pause := 20 * time.Microsecond; interrupt(); pause = min(pause+pause/16, 10*time.Millisecond) {
			time.Sleep(pause)
		}
	})
	return func() {
		unwatch()
		mutex.Lock()
		defer mutex.Unlock()
		finished = true
		c.stop.Store(0)
		runtime.UnlockOSThread()
	}
}
