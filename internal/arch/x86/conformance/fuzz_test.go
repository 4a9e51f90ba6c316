package conformance

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	x86listing "github.com/lathe-ir/lathe/internal/arch/x86/asm/listing"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/asm/listing"
	"github.com/lathe-ir/lathe/mc"
)

func FuzzDecode(f *testing.F) {
	for some := range slices.Chunk(codesOf(instances(f, 1)), 64) {
		f.Add(some[0])
	}
	f.Add([]byte("\x48\x87\xc0\x66\x87\xc0\x87\xc0"))
	trip := newRoundTrip()
	f.Fuzz(func(t *testing.T, code []byte) { trip.check(newFailures(t), code[:min(len(code), 4*decode.MaxLength)]) })
}

func TestDamagedInstructionsMakeTheRoundTrip(t *testing.T) {
	t.Parallel()
	const prefixes = "\x66\x67\xf0\xf2\xf3\x26\x2e\x3e\x64\x40\x41\x44\x48\x4f"
	trip, failed, r := newRoundTrip(), newFailures(t), seeded(nil)
	for _, code := range codesOf(instances(t, 1)) {
		code[r.IntN(len(code))] ^= 1 << r.IntN(8)
		for r.IntN(3) == 0 {
			code = slices.Insert(code, 0, prefixes[r.IntN(len(prefixes))])
		}
		trip.check(failed, code)
	}
}

// roundTrip holds an assembler for each dialect.
type roundTrip [2]*assembler.Assembler

func newRoundTrip() (trip roundTrip) {
	for _, dialect := range dialects {
		trip[dialect] = (&parse.Parser{Set: &isa.Set, Dialect: dialect}).NewAssembler()
	}
	return trip
}

// check decodes any bytes. Each instruction among them must print, encode to bytes that mean the same, and
// assemble from its text.
func (trip roundTrip) check(failed failures, code []byte) {
	for len(code) > 0 {
		var in instance
		layout, err := decoder().Decode(code, &in.Inst)
		if layout.Length < 1 || layout.Length > min(len(code), decode.MaxLength) {
			failed.Fatalf("% x has the length %d", code, layout.Length)
		}
		if in.code, code = code[:layout.Length], code[layout.Length:]; err != nil {
			continue
		}
		if err := cmp.Or(in.Check(), reencode(&in), trip.reassemble(&in, isa.ATT), trip.reassemble(&in, isa.Intel)); err != nil {
			failed.add(in.Name(), "% x: %v", in.code, err)
		}
	}
}

func reencode(in *instance) error {
	want := text(&in.Inst, isa.ATT)
	if alone := decodedText(in.code, isa.ATT); alone != want {
		return fmt.Errorf("it is %s, but %s with other bytes after it", alone, want)
	}
	again, _, err := encode.Append(nil, &in.Inst)
	if err != nil {
		return fmt.Errorf("%s: %w", want, err)
	}
	// The source of a string instruction is in ds anyway, so assemblers drop that prefix.
	withoutDS := strings.NewReplacer("%ds:(%rsi)", "(%rsi)", "%ds:(%esi)", "(%esi)").Replace
	if got := decodedText(again, isa.ATT); got != want && got != withoutDS(want) || len(again) > len(in.code) {
		return fmt.Errorf("%s encodes as % x, which is %s", want, again, got)
	}
	return nil
}

func (trip roundTrip) reassemble(in *instance, dialect mc.Dialect) error {
	options := listing.Options{Target: x86listing.For(&isa.Set), Dialect: dialect, ShowEncoding: true, ShowTypes: true, Explain: true}
	line := tidy(string(options.AppendLine(nil, options.Target.NewPrinter(listing.Spelling{Dialect: dialect}), &in.Inst, in.code)))
	// A branch's text is a distance, and that of a 32-bit absolute address does not say its width.
	if in.hasField(format.FieldRelative) || in.hasField(format.FieldOffset) && in.form().Has(format.Address32) ||
		slices.Contains(neverAssembled, in.Opcode()) {
		return nil
	}
	var first, second assembler.Fragment
	if err := trip[dialect].Fragment(line, &first); err != nil {
		return fmt.Errorf("%s: %w", line, err)
	}
	// The assembler may choose a shorter form, but it must then stay with that.
	got := decodedText(first.Code, dialect)
	if got == "nop" && strings.HasPrefix(line, "xchg") && !strings.Contains(line, "eax") {
		return nil // of rax or ax with itself, whose prefix the text drops
	}
	if err := trip[dialect].Fragment(got, &second); err != nil || !bytes.Equal(first.Code, second.Code) {
		return fmt.Errorf("%s assembles to % x, and its text %s to % x", line, first.Code, got, second.Code)
	}
	return nil
}
