package image

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"io"
	"slices"
	"sort"
)

// debugSections are those that line tables need. The first four are older than DWARF 5.
var debugSections = [...]string{
	".debug_abbrev", ".debug_info", ".debug_line", ".debug_str",
	".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists",
}

// lineRow gives the line of the code from its address to the next row's. Line zero is none.
type lineRow struct {
	address uint64
	file    *dwarf.LineFile
	line    int32
	ends    bool
}

// readLines reads the sections as they were relocated here. elf.File.DWARF would put every section of an object at zero.
func (m *Image) readLines(*elf.File) error {
	var parts [len(debugSections)][]byte
	for i, name := range debugSections {
		parts[i], _ = m.sectionData(name)
	}
	if len(parts[1]) == 0 || len(parts[2]) == 0 {
		return nil
	}
	debug, err := dwarf.New(parts[0], nil, nil, parts[1], parts[2], nil, nil, parts[3])
	for i := 4; i < len(parts) && err == nil; i++ {
		err = debug.AddSection(debugSections[i], parts[i])
	}
	if err != nil {
		return err
	}
	for units := debug.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if err != nil {
			return err
		} else if unit == nil {
			break
		}
		if err := m.readUnitLines(debug, unit); err != nil {
			return err
		}
	}
	// Where one sequence ends as another starts, the start must come last.
	slices.SortStableFunc(m.lines, func(a, b lineRow) int { return cmp.Compare(a.order(), b.order()) })
	return nil
}

func (r lineRow) order() uint64 {
	if r.ends {
		return 2 * r.address
	}
	return 2*r.address + 1
}

func (m *Image) readUnitLines(debug *dwarf.Data, unit *dwarf.Entry) error {
	table, err := debug.LineReader(unit)
	for entry := (dwarf.LineEntry{}); table != nil && err == nil; {
		if err = table.Next(&entry); err == nil {
			m.lines = append(m.lines, lineRow{entry.Address, entry.File, int32(entry.Line), entry.EndSequence})
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Line returns the place in the source of the code at an address, or a zero line.
func (m *Image) Line(address uint64) (file string, line int) {
	i := sort.Search(len(m.lines), func(i int) bool { return m.lines[i].address > address }) - 1
	if i < 0 || m.lines[i].ends || m.lines[i].file == nil || m.lines[i].line == 0 {
		return "", 0
	}
	return m.lines[i].file.Name, int(m.lines[i].line)
}
