package listing

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/inspect/image"
)

type symbol struct {
	address uint64
	name    string
}

type relocation struct {
	address uint64
	kind    uint32
	target  string
	addend  int64
}

// section is an allocated section, with its symbols and relocations in address order.
type section struct {
	name        string
	address     uint64
	size        uint64
	code        []byte // nil unless it holds instructions
	symbols     []symbol
	relocations []relocation
}

// object is what a listing needs of a file.
type object struct {
	format      string
	sections    []*section // by index; nil for those that are not loaded
	relocatable bool
}

func readObject(data []byte, processor Target) (*object, error) {
	file, err := image.Open(data)
	facts := processor.Facts()
	if err == nil && file.Machine != facts.Machine {
		err = fmt.Errorf("the file is for %v, and the target is %s", file.Machine, facts.Name)
	}
	if err != nil {
		return nil, err
	}
	o := &object{format: facts.Format, sections: make([]*section, len(file.Sections)), relocatable: file.Relocatable}
	if file.Format() != "ELF" {
		o.format = file.Format() + " " + facts.Name
	}
	for i, s := range file.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 || s.Flags&elf.SHF_TLS != 0 {
			continue
		}
		o.sections[i] = &section{name: printable(s.Name), address: s.Addr, size: s.Size}
		if s.Flags&elf.SHF_EXECINSTR != 0 {
			o.sections[i].code = file.Content(s)
		}
	}
	if !slices.ContainsFunc(o.sections, func(s *section) bool { return s != nil && s.code != nil }) {
		return nil, errors.New("the file has no section that holds code")
	}
	return o, o.readSymbols(file, processor)
}

// printable keeps a name's control characters from reaching the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsPrint(c) }) {
		return strconv.Quote(name)
	}
	return name
}

func (o *object) section(index int) *section {
	if index <= 0 || index >= len(o.sections) {
		return nil
	}
	return o.sections[index]
}

func (o *object) readSymbols(file *image.File, processor Target) error {
	facts := processor.Facts()
	static, err := file.Symbols(elf.SHT_SYMTAB)
	dynamic, otherErr := file.Symbols(elf.SHT_DYNSYM)
	if err := cmp.Or(err, otherErr); err != nil {
		return err
	}
	for _, table := range [...][]image.Symbol{static, dynamic} {
		for i := range table {
			sym, s := &table[i], o.section(table[i].Section)
			if sym.Name = printable(sym.Name); s == nil {
				continue
			}
			isMarker := facts.Words && strings.HasPrefix(sym.Name, "$")
			if sym.Name != "" && !isMarker && sym.Type != elf.STT_SECTION && sym.Value-s.address < s.size {
				s.symbols = append(s.symbols, symbol{sym.Value, sym.Name})
			}
			sym.Name = cmp.Or(sym.Name, s.name)
		}
	}
	imports := map[uint64]string{} // by the address of their slot in the GOT
	for _, table := range file.Sections {
		switch target := o.section(int(table.Info)); {
		case table.Type != elf.SHT_RELA:
		case o.relocatable && target != nil && target.code != nil:
			for r := range file.Relocations(table) {
				target.relocations = append(target.relocations, relocation{r.Offset, uint32(r.Kind), targetOf(r, static), r.Addend})
			}
		case !o.relocatable && table.Flags&elf.SHF_ALLOC != 0:
			for r := range file.Relocations(table) {
				if kind := uint32(r.Kind); kind == facts.JumpSlot || kind == facts.GlobalData {
					imports[r.Offset] = targetOf(r, dynamic)
				}
			}
		}
	}
	for _, s := range o.sections {
		if s != nil {
			s.nameStubs(imports, processor)
			s.sort()
		}
	}
	return nil
}

func targetOf(r image.Relocation, symbols []image.Symbol) string {
	if r.Symbol == 0 || uint64(r.Symbol) >= uint64(len(symbols)) {
		return "*ABS*"
	}
	return symbols[r.Symbol].Name
}

// nameStubs gives each entry of a procedure linkage table the name of what it jumps to.
func (s *section) nameStubs(imports map[uint64]string, processor Target) {
	if !strings.HasPrefix(s.name, ".plt") {
		return
	}
	for entry, slot := range processor.Stubs(s.code, s.address) {
		if name, ok := imports[slot]; ok {
			s.symbols = append(s.symbols, symbol{entry, name + "@plt"})
		}
	}
}

// sort keeps one name for each address, and makes sure that the start of code has one.
func (s *section) sort() {
	slices.SortFunc(s.symbols, func(a, b symbol) int { return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(b.name, a.name)) })
	s.symbols = slices.CompactFunc(s.symbols, func(a, b symbol) bool { return a.address == b.address })
	if len(s.code) > 0 && (len(s.symbols) == 0 || s.symbols[0].address != s.address) {
		s.symbols = slices.Insert(s.symbols, 0, symbol{s.address, s.name})
	}
	slices.SortStableFunc(s.relocations, func(a, b relocation) int { return cmp.Compare(a.address, b.address) })
}

// symbolAt returns the last symbol at or before an address, as seen from the section `from`.
func (o *object) symbolAt(address uint64, from *section) (symbol, bool) {
	holds := func(s *section) bool { return s != nil && address-s.address < s.size }
	s := from
	if !holds(s) {
		// The sections of a relocatable file all start at 0.
		i := slices.IndexFunc(o.sections[:min(len(o.sections), maxSearched)], holds)
		if o.relocatable || i < 0 {
			return symbol{}, false
		}
		s = o.sections[i]
	}
	i := sort.Search(len(s.symbols), func(i int) bool { return s.symbols[i].address > address })
	if i == 0 {
		return symbol{}, false
	}
	return s.symbols[i-1], true
}

// maxSearched bounds the search for an address's section. A linked file has a few dozen.
const maxSearched = 256
