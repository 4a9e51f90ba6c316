package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/stacks"
	"github.com/lathe-ir/lathe/ir"
)

// Front is the part of a worker that every target has.
type Front struct {
	Function *ir.Function
	// Number is Function's place among those that the object defines, in source order.
	Number int
	// Body is the worker's own copy of the function's code.
	Body ir.Body
	// Context is the compile's. A pass that takes long may panic once it is done.
	Context context.Context

	Finisher optimize.Finisher

	session  *Session
	reader   *ir.BodyReader
	verifier ir.Verifier
	// wear counts towards workerLife.
	wear int
}

// Worker is what one goroutine reuses from function to function: a pointer to a struct that embeds Front.
type Worker interface{ front() *Front }

func (f *Front) front() *Front { return f }

// Optimizes reports whether the Finisher will run.
func (f *Front) Optimizes() bool { return f.session.program != nil }

// VerifiedGraph returns the control-flow graph of the body as it was read, with whatever the verifier
// has found out about it. The passes may go on to use it as their own.
func (f *Front) VerifiedGraph() *graph.Graph[int32] {
	return ir.Internal(access.Key{}).GraphOf(&f.verifier)
}

// VerifiedCalls returns the calls, invokes and callbrs of the body as it was read.
func (f *Front) VerifiedCalls() []*ir.Instruction {
	return ir.Internal(access.Key{}).CallsOf(&f.verifier)
}

// Pass is one step in compiling a function.
type Pass[W Worker] struct {
	Name string
	// Run returns an *ir.Error for a fault in the input. Any other error is a bug.
	Run func(W) error
	// Print spells what the pass leaves. It may be nil.
	Print func(W) string
	// timesItself says that its parts are timed one by one.
	timesItself bool
}

// Plan says how to compile a module.
type Plan[W Worker] struct {
	Module *ir.Module
	// Passes take each function once it has been read and verified. The first configures the worker, and the
	// last phase of the optimiser follows it.
	Passes []Pass[W]
	// IgnoresAliasing says that no pass reads !tbaa or alias scopes, so that the reader may leave them out.
	IgnoresAliasing bool
	// Start is told how many functions the object defines.
	Start func(functions int)
	// Data runs beside the functions, once the globals are verified. With an error it gives the index of the global at fault.
	Data func() (culprit int, err error)
	// Merge, if set, may be called once after Data, beside the last functions. The first so many are then compiled.
	Merge func(functions int)
	// Acquire returns a worker. Release takes it back, unless it has failed and cannot be trusted, or has reached
	// workerLife.
	Acquire func() W
	Release func(W)
}

// PrintBody is the Print of a pass that leaves IR.
func PrintBody[W Worker](w W) string { return w.front().Body.String() }

func read[W Worker](w W) error {
	f := w.front()
	return f.reader.ReadContext(f.Context, f.Function, &f.Body)
}

func verify[W Worker](w W) error {
	f := w.front()
	err := f.verifier.CheckStructure(&f.Body)
	if err != nil && f.session.program != nil {
		return fmt.Errorf("the optimiser left invalid IR: %s", err.Error())
	}
	return err
}

// frontPasses is how many passes come before the plan's. A function that the object does not define
// goes through only those.
const frontPasses = 2

// workerShare is the least work, in the units of BodySize, that pays for starting another worker.
const workerShare = 16 << 10

// workerLife is the amount of work after which a worker is not reused, and leastWear is the least work that a
// compile counts as. The limit is needed because a worker's memory stays as large as its largest function needed,
// and stale entries in it keep old modules alive.
const workerLife, leastWear = 4 << 20, 16 << 10

// task is a function to compile. It is small, since tasks are sorted.
type task struct{ size, global, number int32 }

// These are the globals of the tasks that run Plan.Data and Plan.Merge.
const dataTask, mergeTask = -1, -2

type run[W Worker] struct {
	*Session
	Plan[W]
	passes  []Pass[W]
	printed []bool
	tasks   []task
	// size is that of all the tasks.
	size int
	// logs holds what is printed for each global.
	logs []string
	// next counts the tasks that have been taken.
	next atomic.Int64
	// compiled is by function.
	compiled   []atomic.Bool
	mergeCalls atomic.Int32
	// culprit is the first global that is known to be at fault, and err its error. Later ones are skipped.
	culprit atomic.Int64
	err     error
}

// Run carries out the plan. Of several errors it returns the first in source order.
func Run[W Worker](s *Session, plan Plan[W]) error {
	r := &run[W]{Session: s, Plan: plan}
	r.passes = append([]Pass[W]{{Name: "read", Run: read[W], Print: PrintBody[W]}, {Name: "verify", Run: verify[W]}}, plan.Passes...)
	r.passes = slices.Insert(r.passes, min(frontPasses+1, len(r.passes)), finish[W]())
	if err := r.choosePrinted(); err != nil {
		return err
	}
	r.culprit.Store(math.MaxInt64)
	r.size = r.listTasks()
	var others sync.WaitGroup
	for range r.orderTasks(r.size) - 1 {
		others.Go(func() {
			stacks.Reserve()
			r.work()
		})
	}
	r.work()
	others.Wait()
	if errors.Is(r.err, errRaw) {
		return errRaw
	}
	return cmp.Or(s.Context.Err(), r.writeLogs(), r.err)
}

func (r *run[W]) choosePrinted() error {
	if !r.PrintAfterAll && len(r.PrintAfter) == 0 && !r.Remarks {
		return nil
	}
	var names []string
	for _, pass := range r.passes {
		if pass.Print != nil {
			names = append(names, pass.Name)
		}
		r.printed = append(r.printed, pass.Print != nil && (r.PrintAfterAll || slices.Contains(r.PrintAfter, pass.Name)))
	}
	for _, name := range r.PrintAfter {
		if !slices.Contains(names, name) && !optimize.IsPass(optimize.PassName(name)) {
			return fmt.Errorf("cannot print after %q: the passes are %s, and in the optimiser %s", name, strings.Join(names, ", "), strings.Join(optimize.PassNames(), ", "))
		}
	}
	r.logs = make([]string, len(r.Module.Globals()))
	return nil
}

// listTasks lists the functions in source order, and returns their total size.
func (r *run[W]) listTasks() (work int) {
	var defined int32
	r.tasks = make([]task, 0, len(r.Module.Globals())+2)
	for i, g := range r.Module.Globals() {
		fn := g.AsFunction()
		if fn == nil || fn.IsDeclaration() {
			continue
		}
		t := task{int32(min(fn.BodySize(), math.MaxInt32)), int32(i), -1}
		if linkage.Defines(g) {
			t.number = defined
			defined++
		}
		r.tasks, work = append(r.tasks, t), work+fn.BodySize()
	}
	r.compiled = make([]atomic.Bool, defined)
	r.Start(int(defined))
	return work
}

// orderTasks adds the tasks for the data and the merge, and returns how many workers to use.
//
// Large functions go first, so that the workers end together. The others stay in source order, which suits
// the processor's caches. The data comes as late as is safe: it needs each function's attachments, which in
// bitcode are cheap to find only once the body has been read. So does the merge, to have the most to do.
func (r *run[W]) orderTasks(work int) (workers int) {
	workers = min(r.Jobs, len(r.tasks)+1, 1+work/workerShare)
	const largeShare, dataShare, mergeShare = 128, 8, 48 // as parts of one worker's work
	var large []task
	small := r.tasks[:0]
	for _, t := range r.tasks {
		if int(t.size) > work/workers/largeShare {
			large = append(large, t)
		} else {
			small = append(small, t)
		}
	}
	slices.SortFunc(large, func(a, b task) int { return cmp.Compare(b.size, a.size) })
	r.tasks = slices.Insert(small, 0, large...)
	// In C++ most functions are tiny, and have sections of their own, which cost about as much as so many bytes of text.
	const dataPerFunction, mergePerFunction = 128, 64
	r.insertTask(dataTask, (work/dataShare+len(r.compiled)*(dataPerFunction+mergePerFunction))*(workers-1))
	if r.Merge != nil && workers > 1 {
		r.insertTask(mergeTask, (work/mergeShare+len(r.compiled)*mergePerFunction)*(workers-1))
	}
	return workers
}

// insertTask adds a task before the last ones, whose sizes add up to at least after, but not before the data.
func (r *run[W]) insertTask(global int32, after int) {
	at := len(r.tasks)
	for ; at > 0 && after > 0 && r.tasks[at-1].global != dataTask; after -= int(r.tasks[at].size) {
		at--
	}
	r.tasks = slices.Insert(r.tasks, at, task{global: global})
}

// fail notes an error. One in a global's header comes before any in its body.
func (r *run[W]) fail(culprit int, err error, inHeader bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if errors.Is(err, errRaw) { // all is to be done again, whatever else has failed
		culprit = math.MinInt
	}
	if first := r.culprit.Load(); int64(culprit) < first || int64(culprit) == first && inHeader {
		r.culprit.Store(int64(culprit))
		r.err = err
	}
}

func (r *run[W]) work() {
	var w W
	var acquired bool
	times := make([]time.Duration, len(r.passes))
	for {
		n := int(r.next.Add(1)) - 1
		if n >= len(r.tasks) || r.Context.Err() != nil {
			break
		}
		t := r.tasks[n]
		if int64(t.global) > r.culprit.Load() {
			continue
		} else if t.global == dataTask {
			r.runData()
			continue
		} else if t.global == mergeTask {
			r.runMerge()
			continue
		}
		if !acquired {
			w, acquired = r.Acquire(), true
			w.front().Context, w.front().session, w.front().reader = r.Context, r.Session, r.Module.NewBodyReader()
			if r.program != nil {
				w.front().Finisher.Inherit(r.program, &w.front().Body)
			} else if r.IgnoresAliasing && r.logs == nil {
				ir.Internal(access.Key{}).SkipAliasing(w.front().reader)
			}
		}
		if err := r.compile(w, t, times); err != nil {
			r.fail(int(t.global), err, false)
			acquired = errors.Is(err, errRaw) // which is found between passes, and leaves the worker sound
		} else if t.number >= 0 && r.Context.Err() == nil {
			r.compiled[t.number].Store(true)
		}
	}
	if acquired {
		r.release(w)
	}
	for i, spent := range times {
		if !r.passes[i].timesItself {
			r.addTime(r.passes[i].Name, spent)
		}
	}
}

func (r *run[W]) release(w W) {
	f := w.front()
	if f.wear += max(r.size, leastWear); f.wear < workerLife {
		f.Context, f.Function, f.session, f.reader = nil, nil, nil, nil
		r.Release(w)
	}
}

func (r *run[W]) runData() {
	culprit := -1 // an invalid declaration may be what makes any body fail
	err := r.Stage("data", func() (err error) {
		if r.program == nil { // else they were verified before it ran
			if err := r.Module.VerifyGlobals(); err != nil {
				return err
			}
		}
		culprit, err = r.Data()
		return err
	})
	if err != nil {
		r.fail(culprit, err, true)
	} else {
		r.runMerge()
	}
}

// runMerge is called by its own task, and after Data has succeeded. Only the later of the two calls merges.
func (r *run[W]) runMerge() {
	if r.mergeCalls.Add(1) < 2 {
		return
	}
	count := 0
	for count < len(r.compiled) && r.compiled[count].Load() {
		count++
	}
	r.Merge(count)
}

func (r *run[W]) compile(w W, t task, times []time.Duration) (err error) {
	f, passes := w.front(), r.passes
	f.Function, f.Number = r.Module.Globals()[t.global].AsFunction(), int(t.number)
	if t.number < 0 {
		passes = passes[:frontPasses]
	}
	var pass *Pass[W]
	defer func() {
		var bug *Bug
		if value := recover(); value != nil {
			if bug = panicBug(pass.Name, value); pass.timesItself {
				bug.Pass = f.Finisher.Current()
			}
		} else if _, isInput := errors.AsType[*ir.Error](err); err != nil && !isInput && !errors.Is(err, errRaw) {
			bug = &Bug{Pass: pass.Name, Cause: err}
		}
		if bug != nil {
			bug.Function, err = ir.QuoteName(f.Function.Name()), bug
		}
	}()
	for i := range passes {
		if r.Context.Err() != nil {
			return nil // Run reports it
		}
		pass = &passes[i]
		start := r.now()
		if err := pass.Run(w); err != nil {
			return err
		}
		if r.TimePasses {
			times[i] += time.Since(start)
		}
		if r.logs == nil {
			continue
		} else if r.logs[t.global] += r.takePrinted(int(t.global)); r.printed[i] && (!pass.timesItself || r.program != nil) {
			r.logs[t.global] += listing(f.Function, pass.Name, pass.Print(w))
		}
	}
	return nil
}

// writeLogs stops at the culprit, since what was compiled after it depends on timing.
func (r *run[W]) writeLogs() error {
	for i, text := range r.logs {
		if int64(i) > r.culprit.Load() {
			break
		}
		if text == "" {
			continue
		}
		if _, err := io.WriteString(r.Log, text); err != nil {
			return err
		}
	}
	return nil
}
