package loopstats_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/loopstats"
)

// withHeaders returns a copy of an ELF file in which change has been at the section headers.
func withHeaders(t *testing.T, data []byte, change func(named map[string]*elf.Section64)) []byte {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	data = slices.Clone(data)
	table, headers := data[binary.LittleEndian.Uint64(data[40:]):], make([]elf.Section64, len(file.Sections))
	if _, err := binary.Decode(table, binary.LittleEndian, headers); err != nil {
		t.Fatal(err)
	}
	named := map[string]*elf.Section64{}
	for i, s := range file.Sections {
		named[s.Name] = &headers[i]
	}
	change(named)
	if _, err := binary.Encode(table, binary.LittleEndian, headers); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDamageIsNamed(t *testing.T) {
	const code = "f: jmp f; .data; .quad f, f; "
	object := assemble(t, []byte(code))
	linked := func(data []byte) []byte { return slices.Concat(data[:16], []byte{byte(elf.ET_EXEC)}, data[17:]) }
	const lineHeader = code + ".section .debug_line; .long 2f-1f; 1: .short 5; .byte 8, 0; .long 2f-3f; 3: .byte 1, 1, 1, 0, 1, 1; "
	longNames := assemble(t, []byte(code+strings.Repeat("x", 30_000)+": .irpc a,0123456789; .irpc b,0123456789; .irpc c,0123456789; s\\a\\b\\c:; .endr; .endr; .endr"))
	withHeaders(t, longNames, func(s map[string]*elf.Section64) {
		for entry := range slices.Chunk(longNames[s[".symtab"].Off:][:s[".symtab"].Size], elf.Sym64Size) {
			binary.LittleEndian.PutUint32(entry, uint32(bytes.Index(longNames[s[".strtab"].Off:], []byte("xxx"))))
		}
	})
	for _, c := range []struct {
		want string
		data []byte
	}{
		{`".data" overlap`, linked(withHeaders(t, object, func(s map[string]*elf.Section64) { s[".data"].Addr = 1 }))},
		{"its sections overlap", withHeaders(t, object, func(s map[string]*elf.Section64) { s[".text"].Off, s[".text"].Size = 0, uint64(len(object)) })},
		{"cannot be compressed", withHeaders(t, object, func(s map[string]*elf.Section64) { s[".symtab"].Flags = uint64(elf.SHF_COMPRESSED) })},
		{"names of its sections", withHeaders(t, object, func(s map[string]*elf.Section64) { s[".strtab"].Flags = uint64(elf.SHF_COMPRESSED) })},
		{"would grow", withHeaders(t, assemble(t, []byte(code+".section .debug_line; .quad 1, 1<<40, 1")), func(s map[string]*elf.Section64) {
			s[".debug_line"].Flags = uint64(elf.SHF_COMPRESSED)
		})},
		{"names are far longer", longNames},
		{"the line table at 0x0", assemble(t, []byte(lineHeader+".byte 1, 1, 8; .uleb128 1<<40; 2:"))},
		{"the entry at 0x0", linked(withHeaders(t, assemble(t, []byte("f: jmp f; .section .eh_frame; .long 4, 9")), func(s map[string]*elf.Section64) {
			s[".eh_frame"].Addr = 64
		}))},
		{"assemble it first", []byte(".text; .zero 1<<39")},
	} {
		if _, err := loopstats.Analyze(t.Context(), "input.s", c.data, loopstats.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %.200v, want %q", err, c.want)
		}
	}
}
