package image

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"sort"
	"strings"
)

// Function is a range of code.
type Function struct {
	// Symbol is "" in a stripped file.
	Symbol     string
	Start, End uint64
	// Unclaimed says that neither a symbol's size nor a frame description covers the range, which may
	// hold any number of functions, or only padding. Any Symbol names just the first.
	Unclaimed bool
}

// Holds reports whether an address is in the function.
func (f *Function) Holds(address uint64) bool { return f.Start <= address && address < f.End }

// FunctionAt returns the index of the function that holds an address.
func (m *Image) FunctionAt(address uint64) (index int, ok bool) {
	index = sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].End > address })
	return index, index < len(m.Functions) && m.Functions[index].Holds(address)
}

// IsStub reports whether an address is in a procedure linkage table.
func (m *Image) IsStub(address uint64) bool {
	s := m.sectionAt(address)
	return s != nil && s.holdsStubs()
}

func (s *section) holdsStubs() bool { return strings.HasPrefix(s.Name, ".plt") || s.Name == ".iplt" }

func (m *Image) findFunctions() error {
	var claims []Function
	for _, s := range m.symbols {
		if s.rank <= globalLabel {
			claims = append(claims, Function{Symbol: s.name, Start: s.address, End: s.address + s.size})
		}
	}
	if data, address := m.sectionData(".eh_frame"); len(data) > 0 && !m.file.Relocatable {
		frames, err := framedRanges(data, address)
		if err != nil {
			return fmt.Errorf("section .eh_frame: %w", err)
		}
		claims = append(claims, frames...)
	}
	slices.SortStableFunc(claims, func(a, b Function) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range m.loaded {
		if s.Flags&elf.SHF_EXECINSTR != 0 && !s.holdsStubs() {
			from := func(address uint64) int {
				return sort.Search(len(claims), func(i int) bool { return claims[i].Start >= address })
			}
			end := s.address + uint64(len(s.data))
			m.cover(s.address, end, claims[from(s.address):from(end)])
		}
	}
	if m.file.foreign != nil {
		m.leaveOutData(m.file.foreign.dataInCode)
	}
	return nil
}

// cover divides a section among the claims to it. A claim within an earlier one is only a label there, and one
// with no size is followed by unclaimed code up to the next.
func (m *Image) cover(at, end uint64, claims []Function) {
	for i, f := range claims {
		if f.Start < at {
			continue
		}
		m.addUnclaimed(at, f.Start)
		following := end
		for _, next := range claims[i+1:] {
			if next.Start > f.Start {
				following = next.Start
				break
			}
			f.End = max(f.End, next.End)
		}
		if f.End = min(f.End, end); f.End <= f.Start {
			f.End, f.Unclaimed = following, true
		}
		m.Functions, at = append(m.Functions, f), f.End
	}
	m.addUnclaimed(at, end)
}

func (m *Image) addUnclaimed(start, end uint64) {
	if start < end {
		m.Functions = append(m.Functions, Function{Start: start, End: end, Unclaimed: true})
	}
}
