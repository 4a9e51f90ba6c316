// Package profile reads where a program spent its time, from the text of `perf script` or from a pprof file, and
// finds those places in a binary.
package profile

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/lathe-ir/lathe/internal/inspect/image"
)

// Profile holds the weight of the samples at each place.
type Profile struct {
	weights map[place]float64
	total   float64
}

// place is what a sample says of its instruction.
type place struct {
	// file is the one that held the code, or "" if that is not known.
	file string
	// address is in the process that ran or, if inFile, an offset in the file.
	address uint64
	inFile  bool
	process string
	// symbol is "" unless the offset from it is known.
	symbol string
	offset uint64
}

// Parse reads a profile in either format.
func Parse(data []byte) (*Profile, error) {
	p := &Profile{weights: map[place]float64{}}
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("PERFILE2")):
		return nil, errors.New("it is perf's own data: give the output of `perf script --show-mmap-events`")
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		err = p.readPprof(data)
	default:
		p.readScript(string(data))
	}
	if err == nil && p.total <= 0 {
		err = errors.New("it has no samples: it must be the output of `perf script`, or a Go profile")
	}
	return p, err
}

// maxPath bounds the name of a mapped file, which each sample in that file repeats.
const maxPath = 4096

// add leaves out a weight that is no count, such as the negative ones in a difference of profiles.
func (p *Profile) add(at place, weight float64) {
	if weight < 0 || weight > math.MaxUint64 {
		return
	}
	p.weights[at] += weight
	p.total += weight
}

// Sample is the part of a whole profile that was taken at an address of an image.
type Sample struct {
	Address uint64
	Share   float64
}

// Locate returns, in address order, the samples in the image of a file.
func (p *Profile) Locate(m *image.Image, path string) (samples []Sample) {
	l := locator{image: m, biases: map[[2]string]uint64{}}
	ours := p.filesNamed(path)
	// A sample with a symbol also shows where its process had the file, which places those that have none.
	var unplaced []place
	for at, weight := range p.weights {
		if len(ours) > 0 && !ours[at.file] {
			continue
		}
		if address, ok := l.bySymbol(at); ok {
			samples = append(samples, Sample{address, weight / p.total})
		} else if ours[at.file] || at.file == "" || at.symbol == "" {
			unplaced = append(unplaced, at)
		}
	}
	for _, at := range unplaced {
		address := at.address
		bias, known := l.biases[[2]string{at.file, at.process}]
		if at.inFile {
			address = m.AddressOfOffset(address)
		} else {
			address -= bias
		}
		if _, ok := m.FunctionAt(address); ok && (known || ours[at.file] || at.file == "") {
			samples = append(samples, Sample{address, p.weights[at] / p.total})
		}
	}
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Or(cmp.Compare(a.Address, b.Address), cmp.Compare(a.Share, b.Share)) })
	return samples
}

// filesNamed returns the profile's files that have the name of a path, or of what it links to.
func (p *Profile) filesNamed(path string) map[string]bool {
	target, _ := filepath.EvalSymlinks(path)
	files := map[string]bool{}
	for at := range p.weights {
		if name := filepath.Base(at.file); at.file != "" && (name == filepath.Base(path) || name == filepath.Base(target)) {
			files[at.file] = true
		}
	}
	return files
}

type locator struct {
	image *image.Image
	// starts gives the functions that have a name, mangled or as perf shows it. It is filled when first needed.
	starts map[string][]uint64
	// biases gives, by file and process, what was added to the image's addresses.
	biases map[[2]string]uint64
}

// bySymbol takes the function of that name whose place within a page fits, since names need not be unique.
func (l *locator) bySymbol(at place) (uint64, bool) {
	const pageSize = 4096
	if at.symbol == "" {
		return 0, false
	}
	if l.starts == nil {
		l.starts = map[string][]uint64{}
		for _, f := range l.image.Functions {
			l.starts[f.Symbol] = append(l.starts[f.Symbol], f.Start)
			if name, err := demangle.ToString(f.Symbol, demangle.NoParams, demangle.MaxLength(12)); err == nil {
				l.starts[name] = append(l.starts[name], f.Start)
			}
		}
	}
	name, _, _ := strings.Cut(at.symbol, "@")
	for _, start := range l.starts[name] {
		address := start + at.offset
		if (at.address-address)%pageSize == 0 {
			l.biases[[2]string{at.file, at.process}] = at.address - address
			return address, true
		} else if l.image.IsRelocatable() || at.address == 0 {
			return address, true
		}
	}
	return 0, false
}
