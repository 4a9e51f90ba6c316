package driver

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/support/heap"
	"github.com/lathe-ir/lathe/internal/support/hugepages"
	"github.com/lathe-ir/lathe/ir"
)

// Optimization says what the optimiser is to do in a session.
type Optimization struct {
	Mode Mode
	// OnlyAlwaysInline is for -O0.
	OnlyAlwaysInline bool
	// ForSize treats every function as optsize.
	ForSize bool
	// Limit, if set, is the most rewrites to make.
	Limit *int
	// InPlace says that the module is the session's own, and may be changed.
	InPlace bool
	// AsWritten has Auto leave a file as it is, unless one of its functions looks like a front end's unoptimised
	// output.
	AsWritten bool
	// Restart, if set, is called before a module is compiled for the second time.
	Restart func()
}

// Mode says when the optimiser runs.
type Mode uint8

// The modes. Package lathe describes them.
const (
	Auto Mode = iota
	Always
	Never
)

// errRaw stops a compile that took its module to be optimised already, on meeting a function that is not.
var errRaw = errors.New("the module needs optimising")

// Optimized calls compile with m after the first two phases of the optimiser, or with m itself if that is not to be optimised.
// Run then carries out the third. The options hold what only the target knows. Compile may be called twice.
func (s *Session) Optimized(m *ir.Module, options optimize.Options, compile func(*ir.Module) error) error {
	o := s.Optimization
	s.program, s.watchful = nil, false
	total, largest := optimize.BodySizes(m)
	heap.ExpectFunction(largest)
	switch {
	case o.Mode == Never || o.OnlyAlwaysInline && !optimize.HasAlwaysInline(m):
		return compile(m)
	case o.Mode == Auto && !o.OnlyAlwaysInline && (o.AsWritten || optimize.LooksFinished(m)) && !optimize.IsBuilt(m):
		s.watchful = true
		if err := compile(m); err == nil || !errors.Is(err, errRaw) && !s.hasRawFunction(m) {
			return err
		}
		if s.watchful = false; o.Restart != nil {
			o.Restart()
		}
	}
	hugepages.ExpectLongWork(optimize.HeapSize(total, largest))
	options.Context, options.Jobs, options.Limit, options.ForSize = s.Context, s.Jobs, o.Limit, o.ForSize
	options.OnlyAlwaysInline, options.TrustMarks = o.OnlyAlwaysInline, o.Mode == Auto
	if options.KeepNames = s.PrintAfterAll || len(s.PrintAfter) > 0; options.KeepNames || s.TimePasses {
		options.Observe, s.printed = s.observe, map[int]string{}
	}
	if o.Limit != nil {
		s.Jobs = 1
	}
	err := s.Stage("verify", m.VerifyGlobals)
	if err == nil {
		s.program, err = optimize.Run(m, options)
	}
	if bug, ok := errors.AsType[*optimize.Bug](err); ok {
		err = &Bug{Pass: bug.Pass, Function: ir.QuoteName(bug.Global.Name()), Cause: bug.Cause, Stack: bug.Stack}
	}
	for _, index := range slices.Sorted(maps.Keys(s.printed)) {
		if _, writeErr := io.WriteString(s.Log, s.takePrinted(index)); err == nil {
			err = writeErr
		}
	}
	if err == nil {
		err = s.Stage("install", func() error { m = s.program.Install(o.InPlace); return m.MetadataError() })
	}
	if err != nil {
		return err
	}
	return compile(m)
}

// hasRawFunction looks at every function, since a compile that fails leaves some unread, and which they are depends on timing.
func (s *Session) hasRawFunction(m *ir.Module) (found bool) {
	var body ir.Body
	var verifier ir.Verifier
	reader := m.NewBodyReader()
	_ = s.Stage("read", func() error { // the compile's own error says more
		found = slices.ContainsFunc(m.Functions(), func(fn *ir.Function) bool {
			return !fn.IsDeclaration() && reader.ReadContext(s.Context, fn, &body) == nil && verifier.CheckStructure(&body) == nil && optimize.LooksRaw(&body)
		})
		return nil
	})
	return found
}

// observe times and prints the optimiser's passes.
func (s *Session) observe(pass string, body *ir.Body, spent time.Duration) {
	s.addTime(pass, spent)
	if optimize.IsPass(pass) && (s.PrintAfterAll || slices.ContainsFunc(s.PrintAfter, func(name string) bool { return optimize.PassName(name) == pass })) {
		text := listing(body.Function(), pass, body.String())
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.printed[body.Function().Index()] += text
	}
}

func listing(fn *ir.Function, pass, code string) string {
	return fmt.Sprintf("; *** @%s after %s ***\n%s\n", ir.QuoteName(fn.Name()), pass, code)
}

// takePrinted returns and forgets what observe has printed of a global.
func (s *Session) takePrinted(index int) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	text := s.printed[index]
	delete(s.printed, index)
	return text
}

// finish is the pass that runs the optimiser's last phase.
func finish[W Worker]() Pass[W] {
	return Pass[W]{Name: "optimize", Print: PrintBody[W], timesItself: true, Run: func(w W) error {
		switch f := w.front(); {
		case f.session.program != nil && f.session.Remarks:
			f.session.finishWithRemarks(f)
		case f.session.program != nil:
			f.Finisher.Finish(&f.Body, f.session.program)
		case f.session.watchful && optimize.LooksRaw(&f.Body):
			return errRaw
		}
		return nil
	}}
}
