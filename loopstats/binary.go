package loopstats

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/inspect/decoded"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/inspect/profile"
	"github.com/lathe-ir/lathe/internal/objfile/archive"
)

// batch is some consecutive functions of one file.
type batch struct {
	binary     *decoded.Binary
	member     string
	number     int // of the member
	first, end int
	// share is its part of all the work.
	share   float64
	samples []profile.Sample
}

func (c *collector) addBinaries(ctx context.Context, data []byte) error {
	var err error
	members := []archive.Member{{Data: data}}
	if archive.Is(data) {
		if members, err = archive.Members(data); err != nil {
			return c.blame(err)
		}
	}
	batches := make(chan batch)
	group, ctx := errgroup.WithContext(ctx)
	for range cmp.Or(c.Compile.Jobs, runtime.GOMAXPROCS(0)) {
		group.Go(func() error { return c.work(batches) })
	}
	binaries, sampled := make([]*decoded.Binary, len(members)), false
	group.Go(func() (err error) {
		defer close(batches)
		defer catch(&err, new(string))
		var isa decoded.ISA
		var machine elf.Machine
		for i, member := range members {
			if strings.HasSuffix(member.Name, ".rmeta") {
				continue // Rust's libraries keep their metadata beside their objects
			}
			loaded, err := image.Load(member.Data, image.DebugSearch{Path: c.report.File, Directories: c.DebugDirectories})
			if err != nil && member.Name != "" {
				return c.blame(fmt.Errorf("in its member %q: %w", member.Name, err))
			} else if err != nil {
				return c.blame(err)
			}
			if isa == nil {
				machine = loaded.Machine()
				if isa, err = c.isaOf(machine); err != nil {
					return err
				}
			} else if loaded.Machine() != machine {
				return c.blame(fmt.Errorf("its member %q is for another processor than the first", member.Name))
			}
			binaries[i] = decoded.NewBinary(loaded, isa)
			whole := batch{binaries[i], member.Name, i, 0, len(loaded.Functions), float64(len(member.Data)) / float64(len(data)), nil}
			if c.Profile != nil {
				whole.samples = c.Profile.samples.Locate(loaded, c.report.File)
				sampled = sampled || len(whole.samples) > 0
			}
			if err := whole.send(ctx, batches); err != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if c.Profile != nil && !sampled {
		return c.blame(errors.New("no sample of the profile is in it: if it has no symbols, run `perf script` with --show-mmap-events"))
	}
	c.drop(func(f *Function) bool { return binaries[f.order[0]].IsColdPart(f.order[1]) })
	return nil
}

// send cuts a whole file's batch into small ones.
func (b batch) send(ctx context.Context, batches chan<- batch) error {
	const batchBytes = 64 << 10
	functions, total := b.binary.Functions, uint64(0)
	for _, f := range functions {
		total += f.End - f.Start
	}
	for next := 0; next < len(functions); {
		part, size := b, uint64(0)
		for part.first = next; next < len(functions) && size < batchBytes; next++ {
			size += functions[next].End - functions[next].Start
		}
		part.end, part.share = next, b.share*float64(size)/float64(total)
		if err := ctx.Err(); err != nil {
			return err
		}
		select {
		case batches <- part:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// catch turns a panic in the function of that symbol into an error, since no caller can recover another goroutine's.
func catch(err *error, symbol *string) {
	if cause := recover(); cause != nil {
		*err = &lathe.InternalError{Pass: "loopstats", Function: *symbol, Cause: fmt.Errorf("%v", cause), Stack: debug.Stack()}
	}
}

func (c *collector) work(batches <-chan batch) (err error) {
	var reader decoded.Reader
	var symbol string
	defer catch(&err, &symbol)
	counter := counter{collector: c}
	for b := range batches {
		if counter.shareOf = nil; len(b.samples) > 0 {
			counter.shareOf = func(first, last dataflow.Value) float64 {
				start, end := reader.Extent(int32(first), int32(last))
				return shareIn(b.samples, start, end)
			}
		}
		for i := b.first; i < b.end; i++ {
			if symbol = b.binary.NameAt(b.binary.Functions[i].Start); c.selects(symbol) {
				code := reader.Read(b.binary, i)
				c.add(&counter, code, &Function{Symbol: symbol, Member: b.member, order: [2]int{b.number, i}}, reader.MayBeColdPart())
			}
		}
		c.advance(b.share)
	}
	return nil
}
