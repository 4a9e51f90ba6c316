// Package loopstats counts the integer and floating-point bytes that one iteration of each loop loads,
// stores and computes on, and estimates its cycles, without running anything.
//
// It takes LLVM IR, which it compiles, and x86-64 objects, archives, executables, shared libraries and
// assembly text from any compiler. Types belong to values, and not to registers or mnemonics: compiled code
// keeps the types of its IR, and in other code they are inferred along the data flow. docs/stats.md gives the
// counting rules. Package render prints a [Report].
package loopstats

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/objfile/archive"
	"github.com/lathe-ir/lathe/ir"
)

// Options says which loops to report. The zero value asks for all, in address order.
type Options struct {
	// Compile is for input that is IR. Its Target also gives the instruction set, and its Jobs the number
	// of goroutines, for any input. OptimizeAuto leaves a file as it is written, unless it keeps a variable in an alloca.
	Compile lathe.Options
	// Function selects the functions whose name or symbol it matches.
	Function *regexp.Regexp
	// Address, if not empty, selects the innermost loop that holds an instruction. It is the address of any of the
	// instruction's bytes in hexadecimal or, for IR, its label.
	Address string
	// Innermost leaves out the loops that hold others.
	Innermost bool
	Sort      Order
	// Top, if not zero, keeps only that many loops from the start of the order.
	Top int
	// Listing asks for each loop's instructions.
	Listing bool
	// Profile, if not nil, gives each loop of a binary its SampleShare.
	Profile *Profile
	// DebugDirectories are where the separate debug files of stripped binaries are kept, as in /usr/lib/debug. If there
	// are any, the input's name is taken for its path, and a debug file beside it is found too.
	DebugDirectories []string
	// Progress, if set, is told what share of the work is done. It is called by one goroutine at a time.
	Progress func(done float64)
}

// Analyze reports the loops in the content of a file, which errors call name. Binaries and bitcode are known by
// their first bytes. Text is IR or assembly as the name's extension says or, failing that, as its lines look.
func Analyze(ctx context.Context, name string, data []byte, options Options) (*Report, error) {
	return collect(name, options, func(c *collector) error {
		switch {
		case image.Is(data) || archive.Is(data):
			return c.addBinaries(ctx, data)
		case bytes.HasPrefix(data, []byte("BC\xc0\xde")), bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b")):
		case bytes.IndexByte(data, 0) >= 0 && !bytes.HasPrefix(data, []byte("\xff\xfe")):
			return c.blame(errors.New("it is not LLVM IR, assembly, an ELF, Mach-O or COFF file, or an archive"))
		case isAssembly(name, data):
			return c.addAssembly(ctx, data)
		}
		return c.addCompiled(ctx, bridge.Input{Name: name, Source: data})
	})
}

// AnalyzeModule compiles a module, which it does not change, and reports its loops.
func AnalyzeModule(ctx context.Context, m *ir.Module, options Options) (*Report, error) {
	return collect(m.SourceFilename, options, func(c *collector) error {
		return c.addCompiled(ctx, bridge.Input{Module: m})
	})
}

func collect(name string, options Options, fill func(*collector) error) (*Report, error) {
	if options.Top < 0 || options.Compile.Jobs < 0 || options.Sort >= numOrders {
		return nil, errors.New("one of the options Top, Jobs and Sort is out of range")
	}
	c := &collector{Options: options, report: Report{File: name, Functions: []*Function{}}}
	if err := fill(c); err != nil {
		return nil, err
	}
	return c.finish(), nil
}

func (c *collector) blame(err error) error { return fmt.Errorf("%s: error: %w", c.report.File, err) }

func (c *collector) addCompiled(ctx context.Context, input bridge.Input) error {
	if c.Profile != nil {
		return c.blame(errors.New("a profile needs the binary that ran, and not its IR"))
	}
	options := c.Compile
	options.Format = lathe.Assembly // its labels name the loops
	return bridge.Compile(ctx, input, &options, machine.Output{Sink: &sink{collector: c}})
}

// sink takes the functions of a compile.
type sink struct {
	*collector
	counters sync.Pool
}

func (s *sink) Take(code *routine.Code, index, count int) {
	c, ok := s.counters.Get().(*counter)
	if !ok {
		c = &counter{collector: s.collector}
	}
	if s.selects(code.Symbol) {
		s.add(c, code, &Function{Symbol: code.Symbol, order: [2]int{0, index}}, false)
	}
	s.counters.Put(c)
	s.advance(1 / float64(count))
}
