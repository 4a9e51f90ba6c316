package lathe_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

func longFunction(steps int) []byte {
	source := []byte("define i64 @f(i64 %v0, ptr %p) {\n")
	for i := range steps {
		source = fmt.Appendf(source, "%%l%d = load volatile i64, ptr %%p\n%%v%d = add i64 %%v%[1]d, %%l%[1]d\n", i, i+1)
		if i%8 == 0 {
			source = fmt.Appendf(source, "%%c%d = icmp eq i64 %%l%[1]d, 0\nbr i1 %%c%[1]d, label %%end, label %%b%[1]d\nb%[1]d:\n", i)
		}
	}
	return fmt.Appendf(source, "ret i64 %%v%d\nend: ret i64 0\n}", steps)
}

// lateContext closes its channel just as a pass asks for it for the given time. If it hides that from Err, the
// pipeline's own checks between the passes see nothing, so only a pass can end the compile.
type lateContext struct {
	context.Context
	cancel func()
	asks   int
	hidden bool
}

func (c *lateContext) Done() <-chan struct{} {
	if c.asks--; c.asks == 0 {
		c.cancel()
	}
	return c.Context.Done()
}

func (c *lateContext) Err() error {
	if c.hidden {
		return nil
	}
	return c.Context.Err()
}

func TestCancellingStopsWithinAPass(t *testing.T) {
	source := longFunction(1000)
	compile := func(asks int, hidden bool) error {
		ctx, cancel := context.WithCancel(t.Context())
		return lathe.CompileSource(&lateContext{ctx, cancel, asks, hidden}, io.Discard, "a.ll", source, lathe.Options{Jobs: 1, Optimize: lathe.OptimizeNever})
	}
	if stop, ok := errors.AsType[*lathe.InternalError](compile(2, true)); !ok || stop.Pass != "isel" {
		t.Errorf("the selector did not stop by itself: %v", stop)
	}
	for asks, want := range []error{nil, context.Canceled, context.Canceled, nil} {
		if err := compile(asks, false); !errors.Is(err, want) {
			t.Errorf("cancelling at ask %d gave %v, want %v", asks, err, want)
		}
	}
}

func TestCancellingStopsTheReader(t *testing.T) {
	const steps = 5000
	m := must(reader.ParseLazy("a.ll", longFunction(steps)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var body ir.Body
	if err := m.NewBodyReader().ReadContext(ctx, m.Function("f"), &body); !errors.Is(err, context.Canceled) || body.NumValues() > steps {
		t.Errorf("got %v after %d values", err, body.NumValues())
	}
}

type cancellingWriter struct {
	cancel func()
	writes int
}

func (w *cancellingWriter) Write(data []byte) (int, error) {
	w.cancel()
	w.writes++
	return len(data), nil
}

func TestCancellingStopsALongWrite(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := &cancellingWriter{cancel: cancel}
	err := lathe.CompileSource(ctx, w, "a.ll", []byte("@zeros = constant [4000000000 x i8] zeroinitializer"), lathe.Options{})
	if !errors.Is(err, context.Canceled) || w.writes != 1 {
		t.Errorf("got %v after %d writes", err, w.writes)
	}
}

// BenchmarkCancel cancels at moments throughout a function of a million instructions, and reports the longest wait.
func BenchmarkCancel(b *testing.B) {
	const moments = 12
	source := longFunction(450_000)
	compile := func(limit time.Duration) time.Duration {
		ctx, cancel := context.WithTimeout(b.Context(), limit)
		defer cancel()
		start := time.Now()
		if err := lathe.CompileSource(ctx, io.Discard, "a.ll", source, lathe.Options{}); err != nil && ctx.Err() == nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var longest time.Duration
	for b.Loop() {
		whole := compile(time.Hour)
		for moment := range time.Duration(moments) {
			limit := whole * moment / moments
			longest = max(longest, compile(limit)-limit)
		}
	}
	b.ReportMetric(float64(longest.Milliseconds()), "ms-wait")
}
