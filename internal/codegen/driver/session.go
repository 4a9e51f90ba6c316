// Package driver runs a target's passes over a module's functions, one body at a time on each worker.
//
// It needs only the module's skeleton, and changes nothing in the module. It leaves the same results,
// log and error for any number of workers, and turns a panic into an error.
package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/lathe-ir/lathe/internal/optimize"
)

// Session is one compile.
type Session struct {
	Context context.Context
	// Jobs is the most workers to use.
	Jobs int
	// PrintAfter names the passes after which each function is printed to Log.
	PrintAfter    []string
	PrintAfterAll bool
	TimePasses    bool
	Remarks       bool
	Log           io.Writer
	Optimization  Optimization

	// program is set once the module has been optimised. watchful says that the optimiser was skipped because the
	// declarations looked optimised, so each body must still be checked.
	program  *optimize.Program
	watchful bool
	// printed holds what the optimiser's passes have printed of each global.
	printed map[int]string
	mutex   sync.Mutex
	times   []timing
}

type timing struct {
	name  string
	spent time.Duration
}

// Bug is a fault of the compiler's own.
type Bug struct {
	Pass, Function string
	Cause          error
	// Stack is set after a panic.
	Stack []byte
}

func (b *Bug) Error() string { return b.Pass + ": " + b.Cause.Error() }

func panicBug(pass string, value any) *Bug {
	cause, ok := value.(error)
	if !ok {
		cause = errors.New(fmt.Sprint(value))
	}
	return &Bug{Pass: pass, Cause: cause, Stack: debug.Stack()}
}

// Stage runs a step that is done once for the module.
func (s *Session) Stage(name string, run func() error) (err error) {
	if err := s.Context.Err(); err != nil {
		return err
	}
	start := s.now()
	defer func() {
		if value := recover(); value != nil {
			err = panicBug(name, value)
		}
		s.addTime(name, s.now().Sub(start))
	}()
	return run()
}

// Writer returns a writer that passes its bytes to w, and fails once the compile is cancelled.
func (s *Session) Writer(w io.Writer) io.Writer { return cancellableWriter{s.Context, w} }

type cancellableWriter struct {
	context context.Context
	w       io.Writer
}

func (c cancellableWriter) Write(data []byte) (int, error) {
	if err := c.context.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(data)
}

// now reads the clock only if someone wants the times.
func (s *Session) now() (t time.Time) {
	if s.TimePasses {
		t = time.Now()
	}
	return t
}

func (s *Session) addTime(name string, spent time.Duration) {
	if !s.TimePasses {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if i := slices.IndexFunc(s.times, func(t timing) bool { return t.name == name }); i >= 0 {
		s.times[i].spent += spent
	} else {
		s.times = append(s.times, timing{name, spent})
	}
}

// ReportTimes writes the time of each stage and pass, summed over the workers, if it was asked for.
func (s *Session) ReportTimes() error {
	if !s.TimePasses {
		return nil
	}
	var total time.Duration
	for _, t := range s.times {
		total += t.spent
	}
	table := tabwriter.NewWriter(s.Log, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, t := range append(s.times, timing{"total", total}) {
		fmt.Fprintf(table, "%.3f ms\t%.1f%%\t  %s\n", t.spent.Seconds()*1000, 100*float64(t.spent)/float64(max(total, 1)), t.name)
	}
	return table.Flush()
}
