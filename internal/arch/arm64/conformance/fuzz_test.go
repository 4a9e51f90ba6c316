package conformance

import (
	"io"
	"slices"
	"strings"
	"testing"

	armlisting "github.com/lathe-ir/lathe/internal/arch/arm64/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

func wordText(word uint32) string {
	var in mc.Inst
	if !decode.Word(word, &in) {
		return "no instruction"
	}
	return text(&in)
}

// FuzzDecode checks that any word that is decoded encodes, and assembles from its text, to one that reads the same.
func FuzzDecode(f *testing.F) {
	for some := range slices.Chunk(samples(f), 64) {
		word, _ := encode.Word(&some[0])
		f.Add(word)
	}
	a := new(parse.Parser).NewAssembler()
	f.Fuzz(func(t *testing.T, word uint32) {
		var in mc.Inst
		if !decode.Word(word, &in) {
			return
		}
		want := text(&in)
		if again, err := encode.Word(&in); err != nil || wordText(again) != want {
			t.Errorf("%08x is %s, which encodes as %s (%v)", word, want, wordText(again), err)
		}
		if again, err := assemble(a, want); isUsual(&in) && (err != nil || wordText(again) != want) {
			t.Errorf("%08x is %s, which assembles as %s (%v)", word, want, wordText(again), err)
		}
	})
}

// FuzzAssemble checks that any text gives a sound object and a listing, or else an error with a place.
func FuzzAssemble(f *testing.F) {
	for some := range slices.Chunk(samples(f), 48) {
		f.Add(text(&some[0]))
	}
	f.Add("f: adrp x0, :got:g; ldr x0, [x0, :got_lo12:g]; add x1, x1, :tprel_hi12:t; movk x0, :abs_g1_nc:g; tbz x0, 3, 1f; bl g; 1: b.ne f; .xword f, g-.")
	f.Add(".arch armv8.2-a; .cfi_startproc; stp x29, x30, [sp, -16]!; .cfi_offset w30, -8; .inst 0xd503201f; .p2align 4; ldr q0, 2f; 2: .hword 1; .cfi_endproc")
	f.Fuzz(func(t *testing.T, source string) {
		file, fault := new(parse.Parser).NewAssembler().Assemble(source)
		if fault != nil {
			if err := fault.In("fuzz.s", source); !strings.HasPrefix(err.Error(), "fuzz.s:") {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		var object testenv.SmallDisk
		if psabi.Linux().WriteObject(&object, file) != nil {
			return
		}
		if _, err := image.Open(object.Bytes()); err != nil {
			t.Error(err)
		}
		options := listing.Options{Target: armlisting.Target{}, ShowEncoding: true, ShowTypes: true, Explain: len(source) < 200 && object.Len() < 2000}
		if err := options.Source(io.Discard, "fuzz.s", source, 0, assembler.Options{}); err != nil {
			t.Error(err)
		}
	})
}
