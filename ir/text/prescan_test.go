package text

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// scouted reads a module after the prescanner has been over all of it, which timing would otherwise decide.
func scouted(source string, prescanner bool) (printed string, findings int) {
	m := ir.NewModule("t.ll")
	f := newFile(m, source)
	internal.SetSource(m, f, []byte(source))
	s := f.newSkeleton()
	if prescanner {
		s.prescanner.prepare(len(source))
		_ = s.prescanner.run(s.scanner)
		for _, found := range s.prescanner.findings {
			findings += len(found)
		}
	}
	err := s.read()
	if err == nil {
		err = m.MaterializeAll()
	}
	if err != nil {
		return err.Error(), findings
	}
	return m.String(), findings
}

func TestPrescanChangesNothing(t *testing.T) {
	repeat := func(format string) string {
		var out strings.Builder
		for i := 0; out.Len() < 3*stretchSize; i++ {
			fmt.Fprintf(&out, format, i)
		}
		return out.String()
	}
	const all = "!all = !{!0, !1999, !4000}\n"
	nodes := repeat("!%d = !{i32 %[1]d, !\"{ = \"}\n")
	for name, source := range map[string]string{
		"bodies":            repeat("define { i8 } @f%d() { \n ret { i8 } { i8 1 }\n}\ndefine i32 @g%[1]d() {\n ret i32 %[1]d ; }\n}\n"),
		"block addresses":   repeat("define ptr @f%d() {\n br label %%a\na:\n ret ptr blockaddress(@f%[1]d, %%a)\n}\n"),
		"braces in comment": repeat("; {\n@g%d = global i8 0 ; }\ndefine void @f%[1]d() {\n ret void\n}\n"),
		"bodies in comment": "/*" + repeat("define void @f%d() {\n ret void\n}\n") + "*/ define void @f0() {\n unreachable\n}\n",
		"nodes":             all + nodes,
		"nodes in comment":  "/*\n" + nodes + "*/ !0 = !{} !all = !{!0}",
		"nodes in string":   "@s = global i8 0, section \"\n" + repeat("!%d = !{}\n") + "\"\n!1 = !{} !all = !{!1}",
		"node twice":        all + "!4000 = !{}\n" + nodes,
		"gaps":              "!all = !{!11, !40001}\n" + repeat("!%d1 = !{i32 %[1]d}\n"),
		"shared lines":      all + repeat("!%d = !{} declare void @f%[1]d()\n"),
	} {
		got, findings := scouted(source, true)
		if want, _ := scouted(source, false); got != want || findings == 0 {
			t.Errorf("%s: with %d findings, got\n%.300s\nwant\n%.300s", name, findings, got, want)
		}
	}
}
