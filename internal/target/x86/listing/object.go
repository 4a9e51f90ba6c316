package listing

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/target/x86/decode"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

type symbol struct {
	address uint64
	name    string
}

type relocation struct {
	address uint64
	kind    elf.R_X86_64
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

// object is what a listing needs of an ELF file.
type object struct {
	sections    []*section // by index; nil for those that are not loaded
	relocatable bool
}

func readObject(data []byte, decoder *decode.Decoder) (*object, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("the ELF file is damaged: %w", err)
	}
	if file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64 {
		return nil, fmt.Errorf("the file is for %v (%v), and only x86-64 can be disassembled", file.Machine, file.Class)
	}
	o := &object{sections: make([]*section, len(file.Sections)), relocatable: file.Type == elf.ET_REL}
	for i, s := range file.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 || s.Flags&elf.SHF_TLS != 0 {
			continue
		}
		o.sections[i] = &section{name: printable(s.Name), address: s.Addr, size: s.Size}
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Type != elf.SHT_NOBITS {
			if s.Offset > uint64(len(data)) || s.Size > uint64(len(data))-s.Offset || s.Addr+s.Size < s.Addr {
				return nil, fmt.Errorf("the ELF file is damaged: section %s runs past its end", o.sections[i].name)
			}
			o.sections[i].code = data[s.Offset : s.Offset+s.Size]
		}
	}
	if !slices.ContainsFunc(o.sections, func(s *section) bool { return s != nil && s.code != nil }) {
		return nil, errors.New("the file has no section that holds code")
	}
	if err := o.readSymbols(file, decoder); err != nil {
		return nil, fmt.Errorf("the ELF file is damaged: %w", err)
	}
	return o, nil
}

// printable keeps a name's control characters from reaching the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(c rune) bool { return !strconv.IsPrint(c) }) {
		return strconv.Quote(name)
	}
	return name
}

func (o *object) section(index int) *section {
	if index >= len(o.sections) {
		return nil
	}
	return o.sections[index]
}

func (o *object) readSymbols(file *elf.File, decoder *decode.Decoder) error {
	static, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	dynamic, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, sym := range slices.Concat(static, dynamic) {
		s := o.section(int(sym.Section))
		if s != nil && sym.Name != "" && elf.ST_TYPE(sym.Info) != elf.STT_SECTION && sym.Value-s.address < s.size {
			s.symbols = append(s.symbols, symbol{sym.Value, printable(sym.Name)})
		}
	}
	imports := map[uint64]string{} // by the address of their slot in the GOT
	for _, table := range file.Sections {
		if table.Type != elf.SHT_RELA {
			continue
		}
		if target := o.section(int(table.Info)); o.relocatable && target != nil && target.code != nil {
			err = o.readRelocations(table, static, func(r relocation) { target.relocations = append(target.relocations, r) })
		} else if !o.relocatable && table.Flags&elf.SHF_ALLOC != 0 {
			err = o.readRelocations(table, dynamic, func(r relocation) {
				if r.kind == elf.R_X86_64_JMP_SLOT || r.kind == elf.R_X86_64_GLOB_DAT {
					imports[r.address] = r.target
				}
			})
		}
		if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
			return err
		}
	}
	for _, s := range o.sections {
		if s != nil {
			s.nameStubs(imports, decoder)
			s.sort()
		}
	}
	return nil
}

func (o *object) readRelocations(table *elf.Section, symbols []elf.Symbol, add func(relocation)) error {
	const entrySize = 24
	data, err := table.Data()
	for ; len(data) >= entrySize; data = data[entrySize:] {
		info := binary.LittleEndian.Uint64(data[8:])
		r := relocation{
			address: binary.LittleEndian.Uint64(data), kind: elf.R_X86_64(elf.R_TYPE64(info)),
			target: "*ABS*", addend: int64(binary.LittleEndian.Uint64(data[16:])),
		}
		// debug/elf leaves out symbol 0.
		if i := int(elf.R_SYM64(info)) - 1; i >= 0 && i < len(symbols) {
			r.target = printable(symbols[i].Name)
			if s := o.section(int(symbols[i].Section)); r.target == "" && s != nil {
				r.target = s.name
			}
		}
		add(r)
	}
	return err
}

// nameStubs gives each entry of a procedure linkage table the name of what it jumps to.
func (s *section) nameStubs(imports map[uint64]string, decoder *decode.Decoder) {
	if !strings.HasPrefix(s.name, ".plt") {
		return
	}
	var in mc.Inst
	for at, entry := 0, 0; at < len(s.code); {
		layout, err := decoder.Decode(s.code[at:], &in)
		at += layout.Length
		if err == nil && in.Opcode() == isa.JMP64m && in.Operand(0).Reg() == isa.RIP {
			if name, ok := imports[s.address+uint64(at)+uint64(in.Operand(0).Imm())]; ok {
				s.symbols = append(s.symbols, symbol{s.address + uint64(entry), name + "@plt"})
			}
		}
		if in.Opcode() != isa.ENDBR64 {
			entry = at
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
