package archive

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Build returns an archive in the GNU format, with an index of the symbols that its ELF members define.
func Build(members []Member) ([]byte, error) {
	const headerSize = 60
	var symbols, names []byte
	var owners []int // by symbol
	for i, member := range members {
		for _, name := range definedBy(member.Data) {
			symbols, owners = append(append(symbols, name...), 0), append(owners, i)
		}
		names = append(names, member.Name+"/\n"...)
	}
	stored := func(size int) int { return headerSize + size + size%2 }
	offsets := []int{len(archiveMagic) + stored(4+4*len(owners)+len(symbols)) + stored(len(names))}
	for i, member := range members {
		offsets = append(offsets, offsets[i]+stored(len(member.Data)))
	}
	size := offsets[len(members)]
	if int64(size) > math.MaxUint32 {
		return nil, errors.New("the archive would be more than 4 GB")
	}
	index := binary.BigEndian.AppendUint32(nil, uint32(len(owners)))
	for _, owner := range owners {
		index = binary.BigEndian.AppendUint32(index, uint32(offsets[owner]))
	}
	out := appendMember(append(make([]byte, 0, size), archiveMagic...), "/", append(index, symbols...))
	out = appendMember(out, "//", names)
	nameAt := 0
	for _, member := range members {
		out, nameAt = appendMember(out, fmt.Sprint("/", nameAt), member.Data), nameAt+len(member.Name+"/\n")
	}
	return out, nil
}

func appendMember(out []byte, name string, data []byte) []byte {
	out = append(fmt.Appendf(out, "%-16s%-12d%-6d%-6d%-8d%-10d`\n", name, 0, 0, 0, 644, len(data)), data...)
	if len(data)%2 != 0 {
		out = append(out, '\n')
	}
	return out
}

// definedBy returns nothing for a member that is not an ELF file with symbols.
func definedBy(member []byte) (names []string) {
	file, err := elf.NewFile(bytes.NewReader(member))
	if err != nil {
		return nil
	}
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if elf.ST_BIND(s.Info) != elf.STB_LOCAL && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names
}
