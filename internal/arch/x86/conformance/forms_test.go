package conformance

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/sample"
	"github.com/lathe-ir/lathe/mc"
)

var decoder = sync.OnceValue(func() *decode.Decoder { return decode.New(&isa.Set) })

var dialects = map[string]mc.Dialect{"att": isa.ATT, "intel": isa.Intel}

type instance struct {
	mc.Inst
	code []byte
}

func (in *instance) form() format.Encoding { return format.Encoding(in.Desc().Encoding) }

func (in *instance) hasField(field uint8) bool {
	return slices.ContainsFunc(in.Set().Operands(in.Opcode()), func(d mc.OperandDesc) bool { return d.Field == field })
}

// seeded gives each case its own numbers, so that a new instruction does not change the other cases.
func seeded(key []byte) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(key)), 1))
}

// instances returns n encoded instances of every form, but for the lone prefixes.
func instances(t testing.TB, n int) (list []instance) {
	for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
		if isa.Set.Desc(op).Is(mc.Pseudo) || strings.HasSuffix(isa.Set.Name(op), "_PREFIX") {
			continue
		}
		r := seeded([]byte(isa.Set.Name(op)))
		for range n {
			in := sample.Instance(&isa.Set, op, r)
			code, _, err := encode.Append(nil, &in)
			if err != nil {
				t.Fatalf("%s: %v", text(&in, isa.ATT), err)
			}
			list = append(list, instance{in, code})
		}
	}
	return list
}

func codesOf(list []instance) (codes [][]byte) {
	for _, in := range list {
		codes = append(codes, in.code)
	}
	return codes
}

func text(in *mc.Inst, dialect mc.Dialect) string {
	return tidy(string((&syntax.Printer{Dialect: dialect}).Append(nil, in)))
}

// tidy drops comments, and makes each run of white space one space.
func tidy(lines string) string {
	var words []string
	for line := range strings.Lines(lines) {
		line, _, _ = strings.Cut(line, "#")
		words = append(words, strings.Fields(line)...)
	}
	return strings.Join(words, " ")
}

// decodedText returns the text of bytes that are one whole instruction, or else why they are not.
func decodedText(code []byte, dialect mc.Dialect) string {
	var in mc.Inst
	layout, err := decoder().Decode(code, &in)
	if err != nil {
		return err.Error()
	} else if layout.Length != len(code) {
		return "a shorter " + text(&in, dialect)
	}
	return text(&in, dialect)
}

// failures reports one failure for each name, up to a limit.
type failures struct {
	*testing.T
	seen map[string]bool
}

func newFailures(t *testing.T) failures { return failures{t, map[string]bool{}} }

func (f failures) add(name, message string, args ...any) {
	f.Helper()
	if !f.seen[name] && len(f.seen) < 200 {
		f.seen[name] = true
		f.Errorf(name+": "+message, args...)
	}
}

// hasOwnBytes reports whether decoding an instance's bytes gives its own form back.
func hasOwnBytes(in *instance) bool {
	usesAccumulator := in.NumOperands() > 0 && in.Operand(0).Kind() == mc.Register && isa.Set.Reg(in.Operand(0).Reg()).Encoding == 0
	return !in.Desc().Is(mc.CodeGenOnly) && (!usesAccumulator || in.form().Accumulator() == 0 && !in.form().Has(format.Fallback))
}

func TestEveryFormSurvivesEncodingAndDecoding(t *testing.T) {
	failed := newFailures(t)
	for _, in := range instances(t, 8) {
		var got mc.Inst
		layout, err := decoder().Decode(in.code, &got)
		switch {
		case err != nil || layout.Length != len(in.code):
			failed.add(in.Name(), "% x decodes to %d bytes: %v", in.code, layout.Length, err)
		case hasOwnBytes(&in) && (got.Opcode() != in.Opcode() || got.Prefixes != 0 || !slices.Equal(got.Operands(), in.Operands())):
			failed.add(in.Name(), "%s is % x, which decodes to %s %s", text(&in.Inst, isa.ATT), in.code, got.Name(), text(&got, isa.ATT))
		}
		if _, err := decoder().Decode(in.code[:len(in.code)-1], &got); err == nil {
			failed.add(in.Name(), "% x decodes without its last byte", in.code)
		}
	}
}

func TestPaddingIsTheFewestNops(t *testing.T) {
	for size := range 32 {
		code, count := encode.AppendNops(nil, size), 0
		for rest := code; len(rest) > 0; count++ {
			var in mc.Inst
			layout, err := decoder().Decode(rest, &in)
			if rest = rest[layout.Length:]; err != nil || in.Desc().Operation != mc.OpNop {
				t.Fatalf("% x is not all no-ops", code)
			}
		}
		if len(code) != size || count != (size+9)/10 {
			t.Errorf("%d bytes of padding are % x", size, code)
		}
	}
}
