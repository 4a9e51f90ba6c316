package image

import (
	"debug/dwarf"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
)

// debugInfo is the entries of .debug_info, which are read only when a line table is not enough.
type debugInfo struct {
	data *dwarf.Data
	// units is by the offset of the line table.
	units map[uint64]*unit
}

type unit struct {
	// home is the directory in which it was compiled. Line tables older than DWARF 5 leave that out.
	home []byte
	// calls lists its inlined calls, each before those within it.
	calls func() []inlinedCall
}

type inlinedCall struct {
	ranges     [][2]uint64
	file, line int64
	// next is the first call that is not within it.
	next int
}

// readUnits reads the sections as they were relocated here. elf.File.DWARF would put every section of an object at zero.
// A unit that cannot be read is left out.
func (m *Image) readUnits() (info debugInfo) {
	section := func(name string) []byte {
		data, _ := m.sectionData(name)
		return data
	}
	data, err := dwarf.New(section(".debug_abbrev"), nil, nil, section(".debug_info"), nil, nil, section(".debug_ranges"), section(".debug_str"))
	for _, name := range [...]string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		if err == nil {
			err = data.AddSection(name, section(name))
		}
	}
	if err != nil {
		return info
	}
	info = debugInfo{data, map[uint64]*unit{}}
	units, room := data.Reader(), maxGrowth*int64(len(m.debug.data))
	for ; room > 0; units.SkipChildren() {
		entry, err := units.Next()
		if err != nil || entry == nil || entry.Tag == 0 {
			break
		}
		home, _ := entry.Val(dwarf.AttrCompDir).(string)
		if offset, ok := entry.Val(dwarf.AttrStmtList).(int64); ok && entry.Tag != dwarf.TagPartialUnit && entry.Tag != dwarf.TagTypeUnit {
			info.units[uint64(offset)] = &unit{[]byte(home), sync.OnceValue(func() []inlinedCall { return readCalls(data, entry.Offset) })}
		}
		room -= int64(len(home))
	}
	return info
}

func readCalls(data *dwarf.Data, unit dwarf.Offset) (calls []inlinedCall) {
	const notACall, maxRanges = -1, 1 << 24
	entries, room := data.Reader(), maxRanges
	entries.Seek(unit)
	var open []int // the calls of the entries whose children are being read
	for first := true; (first || len(open) > 0) && room > 0; first = false {
		entry, err := entries.Next()
		if err != nil || entry == nil {
			break
		}
		if entry.Tag == 0 && len(open) > 0 {
			if call := open[len(open)-1]; call != notACall {
				calls[call].next = len(calls)
			}
			open = open[:len(open)-1]
			continue
		}
		call := notACall
		if entry.Tag == dwarf.TagInlinedSubroutine {
			c := inlinedCall{next: len(calls) + 1}
			c.ranges, _ = data.Ranges(entry)
			c.file, _ = entry.Val(dwarf.AttrCallFile).(int64)
			c.line, _ = entry.Val(dwarf.AttrCallLine).(int64)
			call, calls, room = len(calls), append(calls, c), room-len(c.ranges)
		}
		if entry.Children {
			open = append(open, call)
		}
	}
	return calls
}

func (c *inlinedCall) holds(address uint64) bool {
	for _, r := range c.ranges {
		if r[0] <= address && address < r[1] {
			return true
		}
	}
	return false
}

func (m *Image) isLibrary(file string) bool {
	root := m.goRoot()
	return routine.IsLibrary(file) || root != "" && strings.HasPrefix(file, root)
}

// UserLine returns, for a library's code that was inlined, the innermost call in the user's own source that led to
// it. For other code it returns a zero line.
func (m *Image) UserLine(address uint64) (file string, line int) {
	row := m.rowAt(address)
	if row == nil || !m.isLibrary(m.pathOf(row.file)) {
		return "", 0
	}
	table := m.tableOf(row.file)
	u := m.info().units[table.offset]
	if u == nil {
		return "", 0
	}
	calls := u.calls()
	for i, end := 0, len(calls); i < end; {
		c := &calls[i]
		if !c.holds(address) {
			i = c.next
			continue
		}
		if c.line > 0 && uint64(c.file) < uint64(len(m.files)-table.firstFile) {
			if caller := m.pathOf(int32(table.firstFile) + int32(c.file)); !m.isLibrary(caller) {
				file, line = caller, int(c.line)
			}
		}
		i, end = i+1, c.next
	}
	return file, line
}
