package psabi

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// Each kind of field is filled as lld fills it, which checks its bits and its ELF number together.
func TestFieldsAreFilledAsLLDFillsThem(t *testing.T) {
	const start, size, each = 0x7000000, 4096, 16
	random := rand.New(rand.NewPCG(1, 2))
	file := object.NewFile(0, 0)
	file.Arch = Arch
	code, want := make([]byte, size), make([]byte, size)
	text := object.Section{
		SectionHeader: object.SectionHeader{Name: ".text", Flags: object.Loaded | object.Executable},
		Align:         instSize, Size: size, Pieces: []object.Piece{{Data: code, Size: size}},
	}
	kinds := []object.RelocKind{
		Call26, Jump26, Branch19, Branch14, Literal19, Adr21, Page21, Add12, Load(1), Load(2), Load(4), Load(8), Load(16), Move0, Move1, Move2, Move3,
	}
	for i := range each * len(kinds) {
		kind, offset := kinds[i/each], int64(instSize*i)
		field, address := Arch.Field(kind), random.Int64()
		if reach := int64(1) << (field.Shift + field.Parts[0].Width + field.Parts[1].Width - 1); kind.Relative() {
			address = start + offset + random.Int64N(2*reach-2*size) - min(reach-size, start)
			address = min(address, start+reach-size)
		}
		if field.Aligned {
			address &= -1 << field.Shift
		}
		if kind == Jump26 { // lld writes the opcode too
			binary.LittleEndian.PutUint32(code[offset:], jump)
			binary.LittleEndian.PutUint32(want[offset:], jump)
		}
		symbol := file.AddSymbol(object.Symbol{Name: fmt.Sprint("s", i), Binding: object.Global, Absolute: true, Offset: address})
		text.Relocs = append(text.Relocs, object.Reloc{Offset: offset, Kind: kind, Symbol: symbol})
		if !Arch.Fill(want[offset:], kind, address, start+offset) {
			t.Fatalf("%#x does not fit kind %d", address, kind)
		}
	}
	file.AddSection(text)
	var written bytes.Buffer
	path := filepath.Join(t.TempDir(), "fields")
	if err := Linux().WriteObject(&written, file); err != nil || os.WriteFile(path+".o", written.Bytes(), 0o666) != nil {
		t.Fatal("the object was not written: ", err)
	}
	testenv.Run(t, "ld.lld-22", path+".o", "-o", path, "--no-relax", "-e0", fmt.Sprintf("-Ttext=%#x", start))
	linked, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer linked.Close()
	got, _ := linked.Section(".text").Data()
	for _, r := range text.Relocs {
		if got, want := got[r.Offset:][:instSize], want[r.Offset:][:instSize]; !bytes.Equal(got, want) {
			t.Errorf("kind %d: lld has %x, and Fill %x", r.Kind, got, want)
		}
	}
}

func TestFieldsRefuseWhatDoesNotFit(t *testing.T) {
	for _, test := range []struct {
		kind  object.RelocKind
		value int64
	}{{Call26, 1 << 27}, {Call26, 2}, {Branch14, -1<<15 - 4}, {Page21, 1 << 32}, {Load64, 4}, {AddHigh12, 1 << 24}} {
		if Arch.Fill(make([]byte, instSize), test.kind, test.value, 0) {
			t.Errorf("kind %d took %#x", test.kind, test.value)
		}
	}
}

func TestFarTestBranchBecomesItsOppositeOverAJump(t *testing.T) {
	const tbz, far = 0x36180001, 1 << 15 // tbz w1, #3
	var code relax.Code
	code.Reset(&Branches, 1)
	code.AddBranch(relax.Branch{Form: TestForm, Code: tbz}, 0)
	code.Bytes = append(code.Bytes, make([]byte, far-instSize)...)
	code.Define(0)
	code.Relax()
	// tbnz w1, #3, .+8; b .+32768
	if got, want := code.AppendTo(nil)[:2*instSize], "\x41\x00\x18\x37\x00\x20\x00\x14"; string(got) != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

// The words are those that llvm-mc makes of the same directives.
func TestCompactFrames(t *testing.T) {
	save := func(register unwind.Register, depth int32) unwind.Event {
		return unwind.Event{Op: unwind.Save, Register: register, Value: -depth}
	}
	grow, record := unwind.Event{Op: unwind.SetCFAOffset, Value: 48}, unwind.Event{Op: unwind.DefineCFA, Register: 29, Value: 16}
	for _, test := range []struct {
		events []unwind.Event
		want   uint32
	}{
		{nil, 0x02000000},
		{[]unwind.Event{grow, save(19, 8), save(20, 16)}, 0x02003001},
		{[]unwind.Event{grow, record, save(30, 8), save(29, 16), save(21, 24), save(22, 32), save(72, 40), save(73, 48)}, 0x04000102},
		{[]unwind.Event{grow, record, save(30, 8), save(29, 16), save(19, 24)}, seeDWARF},
		{[]unwind.Event{grow, save(30, 8), save(29, 16)}, seeDWARF},
	} {
		if got, complete := compactFrame(test.events); got != test.want || complete != (got != seeDWARF) {
			t.Errorf("%v: got %#x, want %#x", test.events, got, test.want)
		}
	}
}
