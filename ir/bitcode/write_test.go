package bitcode_test

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/bitcode"
	"github.com/lathe-ir/lathe/ir/text"
)

func write(t *testing.T, m *ir.Module) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := bitcode.Write(&out, m); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// incidental matches the file's name, and the comments whose order is that of a use list.
var incidental = regexp.MustCompile(`(?m)^(; ModuleID|source_filename).*|; preds.*`)

func TestLLVMReadsWhatIsWritten(t *testing.T) {
	for _, path := range append([]string{"testdata/oldfields.ll"}, samples...) {
		m, err := text.ParseLazy(path, readFile(t, path))
		if err != nil {
			t.Fatal(err)
		}
		written := write(t, m)
		lines := func(data []byte) []string {
			return strings.Split(incidental.ReplaceAllString(disassemble(t, data), ""), "\n")
		}
		got, want := lines(written), lines(assembleFile(t, path))
		for i := range max(len(got), len(want)) {
			if got, want := got[min(i, len(got)-1)], want[min(i, len(want)-1)]; got != want {
				t.Errorf("%s: line %d is\n%s\nwant\n%s", path, i+1, got, want)
				break
			}
		}
		once := write(t, mustParse(t, written))
		if !bytes.Equal(once, write(t, mustParse(t, once))) || strings.Join(lines(once), "\n") != strings.Join(got, "\n") {
			t.Errorf("%s changes when it is read and written again", path)
		}
	}
}

func TestInvalidModuleIsNotWritten(t *testing.T) {
	m := ir.NewModule("")
	m.AddFunction("f", ir.FunctionType(ir.Void)).NewBody().AddBlock("")
	var out bytes.Buffer
	if err := bitcode.Write(&out, m); err == nil || out.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, out.Len())
	}
}
