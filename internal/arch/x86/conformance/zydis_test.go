package conformance

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

func buildZydis(t testing.TB) string {
	if _, err := os.Stat("/usr/include/Zydis/Zydis.h"); err != nil {
		testenv.Missing(t, "Zydis", "libzydis-dev")
	}
	program := filepath.Join(t.TempDir(), "zydis")
	testenv.Run(t, "gcc", "-O2", "testdata/zydis.c", "-lZydis", "-o", program)
	return program
}

// allowed is a deliberate difference from Zydis: one line of testdata/zydis_differences.txt.
type allowed struct {
	aspect    string
	mnemonics *regexp.Regexp
	used      bool
}

func readAllowed(t *testing.T) (list []*allowed) {
	data, err := os.ReadFile("testdata/zydis_differences.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) > 0 && words[0] != "#" {
			list = append(list, &allowed{aspect: words[0], mnemonics: regexp.MustCompile("^(" + strings.Join(words[1:], "|") + ")$")})
		}
	}
	return list
}

// differences compares an instance's operands with Zydis's, and yields the aspect and the details of each difference.
func differences(in *instance, theirs []string, yield func(aspect, detail string)) {
	for i := range in.Operands() {
		d, name := in.OperandDesc(i), "memory"
		if d.Kind == mc.Register {
			name = strings.NewReplacer("(", "", ")", "").Replace(isa.Set.RegName(in.Operand(i).Reg()))
		}
		at := slices.IndexFunc(theirs, func(s string) bool { return strings.HasPrefix(s, name+",") })
		if d.Kind != mc.Register && d.Kind != mc.Memory || d.Tie >= 0 && int(d.Tie) < i || d.Role == 0 || at < 0 {
			continue
		}
		parts := strings.Split(theirs[at], ",")
		theirs = slices.Delete(theirs, at, at+1)
		check := func(aspect string, ours any, want string) {
			if fmt.Sprint(ours) != want {
				yield(aspect, fmt.Sprintf("%s is %v, but Zydis says %s", name, ours, want))
			}
		}
		role := d.Role
		if d.Tie >= 0 {
			role = mc.ReadWrite
		}
		theirRole, _ := strconv.Atoi(parts[3])
		if check("role", role, mc.Role(theirRole).String()); d.Kind == mc.Memory {
			check("size", d.Bytes, parts[1])
		}
		// Zydis gives no useful type to general and mask registers, and we give none to bits that only move.
		if d.Type != 0 && d.Type.Kind() != mc.KindPredicate && (d.Kind == mc.Memory || strings.Contains(name, "mm")) {
			check("kind", d.Type.Elem().String()[:1], parts[2][:1])
			check("width", d.Type.Bits(), parts[2][1:])
		}
	}
}

// askZydis returns the words that testdata/zydis.c prints for each instruction: none if it is invalid.
func askZydis(t *testing.T, codes [][]byte) (answers [][]string) {
	var input []byte
	for _, code := range codes {
		input = append(hex.AppendEncode(input, code), '\n')
	}
	cmd := exec.CommandContext(t.Context(), buildZydis(t))
	cmd.Stdin = bytes.NewReader(input)
	out, err := cmd.Output()
	for line := range strings.Lines(string(out)) {
		answers = append(answers, strings.Fields(line))
	}
	if err != nil || len(answers) != len(codes) {
		t.Fatalf("Zydis gave %d lines for %d instructions: %v", len(answers), len(codes), err)
	}
	return answers
}

func TestOperandsAgreeWithZydis(t *testing.T) {
	list := instances(t, 1)
	answers := askZydis(t, codesOf(list))
	exceptions, failed := readAllowed(t), newFailures(t)
	for i, in := range list {
		mnemonic := strings.Fields(strings.TrimPrefix(text(&in.Inst, isa.Intel), "{vex}"))[0]
		report := func(aspect, detail string) {
			at := slices.IndexFunc(exceptions, func(a *allowed) bool { return a.aspect == aspect && a.mnemonics.MatchString(mnemonic) })
			if at >= 0 {
				exceptions[at].used = true
			} else {
				failed.add(aspect+" of "+mnemonic, "in %s, %s", in.Name(), detail)
			}
		}
		if theirs := answers[i]; len(theirs) == 0 {
			report("validity", fmt.Sprintf("Zydis refuses % x", in.code))
		} else if !in.Desc().Is(mc.CodeGenOnly) && hasOwnBytes(&in) {
			differences(&in, theirs[1:], report)
		}
	}
	for _, a := range exceptions {
		if !a.used {
			t.Errorf("there is no difference in %s for %v", a.aspect, a.mnemonics)
		}
	}
}

// BenchmarkZydisDecode is what BenchmarkDecode is compared with.
func BenchmarkZydisDecode(b *testing.B) {
	program, file := buildZydis(b), filepath.Join(b.TempDir(), "code")
	if err := os.WriteFile(file, libcCode(b), 0o666); err != nil {
		b.Fatal(err)
	}
	var total float64
	for b.Loop() {
		ns, _ := strconv.ParseFloat(strings.TrimSpace(string(testenv.Run(b, program, file))), 64)
		total += ns
	}
	b.ReportMetric(total/float64(b.N), "ns/op")
}
