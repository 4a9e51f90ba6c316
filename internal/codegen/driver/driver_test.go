package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

type testWorker struct{ Front }

const numFunctions = 60

// runPass runs one pass over the functions f0, f1 and so on. Later ones are larger, and so start sooner.
func runPass(t *testing.T, s *Session, pass func(*testWorker) error, dataCulprit int) error {
	t.Helper()
	var source strings.Builder
	for i := range numFunctions {
		fmt.Fprintf(&source, "define void @f%d() {\n%s ret void\n}\n", i, strings.Repeat(" fence seq_cst\n", 5*i))
	}
	source.WriteString("define available_externally void @elsewhere() {\n ret void\n}\n")
	m, err := text.ParseLazy("test.ll", []byte(source.String()))
	if err != nil {
		t.Fatal(err)
	}
	return Run(s, Plan[*testWorker]{
		Module: m,
		Passes: []Pass[*testWorker]{{Name: "test", Run: pass, Print: func(w *testWorker) string { return fmt.Sprint(w.Number) }}},
		Start: func(functions int) {
			if functions != numFunctions {
				t.Errorf("there are %d functions, want %d", functions, numFunctions)
			}
		},
		Data: func() (int, error) {
			if dataCulprit < 0 {
				return 0, nil
			}
			return dataCulprit, m.Errorf(ir.NoPos, "bad data")
		},
		Acquire: func() *testWorker { return new(testWorker) },
		Release: func(*testWorker) {},
	})
}

func TestFirstErrorAndLogAreInSourceOrder(t *testing.T) {
	refuseSome := func(w *testWorker) error {
		if slices.Contains([]int{7, 30, 59}, w.Number) {
			return w.Function.Errorf("refused")
		}
		return nil
	}
	var want strings.Builder
	for i := range 7 {
		fmt.Fprintf(&want, "; *** @f%d after test ***\n%d\n", i, i)
	}
	for _, jobs := range []int{1, 2, 8} {
		for dataCulprit, message := range map[int]string{-1: "in @f7: refused", 8: "in @f7: refused", 7: "bad data"} {
			var log strings.Builder
			err := runPass(t, &Session{Context: t.Context(), Jobs: jobs, PrintAfter: []string{"test"}, Log: &log}, refuseSome, dataCulprit)
			if fault, ok := errors.AsType[*ir.Error](err); !ok || fault.Message != message {
				t.Errorf("%d jobs: got %v, want %s", jobs, err, message)
			}
			if log.String() != want.String() {
				t.Errorf("%d jobs: the log is\n%s", jobs, &log)
			}
		}
	}
}

func TestBugsNameTheirPlace(t *testing.T) {
	for _, panics := range []bool{true, false} {
		err := runPass(t, &Session{Context: t.Context(), Jobs: 4}, func(w *testWorker) error {
			if w.Number != 20 {
				return nil
			} else if panics {
				panic("broken")
			}
			return errors.New("broken")
		}, -1)
		bug, ok := errors.AsType[*Bug](err)
		if !ok || bug.Pass != "test" || bug.Function != "f20" || bug.Cause.Error() != "broken" || (bug.Stack != nil) != panics {
			t.Errorf("got %#v", err)
		}
	}
}

func TestCancellingStopsTheWorkers(t *testing.T) {
	const jobs = 4
	ctx, cancel := context.WithCancel(t.Context())
	var compiled atomic.Int32
	err := runPass(t, &Session{Context: ctx, Jobs: jobs}, func(*testWorker) error {
		cancel()
		compiled.Add(1)
		return nil
	}, -1)
	if !errors.Is(err, context.Canceled) || compiled.Load() > jobs {
		t.Errorf("got %v after %d functions", err, compiled.Load())
	}
}
