package loader

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"path"
	"slices"
	"sort"
	"sync"
)

// Locator tells where in the source an address of a linked image is. Goroutines may share it.
type Locator struct {
	// functions is in order of address.
	functions []elf.Symbol
	// mutex guards debug, which changes as it is read.
	mutex sync.Mutex
	debug *dwarf.Data
}

// NewLocator reads an image that Lathe linked. What it cannot read, the Locator does not know.
func NewLocator(image []byte) *Locator {
	l := new(Locator)
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return l
	}
	symbols, _ := file.Symbols()
	l.functions = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0 })
	slices.SortStableFunc(l.functions, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	l.debug, _ = file.DWARF()
	return l
}

// Function returns the name of the function at an address, or "".
func (l *Locator) Function(address uint64) string {
	after := sort.Search(len(l.functions), func(i int) bool { return l.functions[i].Value > address })
	if after == 0 || address-l.functions[after-1].Value >= l.functions[after-1].Size {
		return ""
	}
	return l.functions[after-1].Name
}

// Line returns the line that the instruction at an address came from, or zero.
func (l *Locator) Line(address uint64) (file string, line int) {
	if l.debug == nil {
		return "", 0
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for units := l.debug.Reader(); ; units.SkipChildren() {
		unit, _ := units.Next()
		if unit == nil {
			return "", 0
		}
		rows, _ := l.debug.LineReader(unit)
		// The sequences are in no order, which LineReader.SeekPC needs.
		for last, row := (dwarf.LineEntry{EndSequence: true}), (dwarf.LineEntry{}); rows != nil && rows.Next(&row) == nil; last = row {
			if !last.EndSequence && last.Address <= address && address < row.Address && last.File != nil {
				return path.Clean(last.File.Name), last.Line
			}
		}
	}
}
