package driver

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A remark is what a pass has to say about a place in the source.
type remark struct {
	file         string
	line, column int
	message      string
}

// placeOf returns where an instruction came from: its debug location if it has one, or else its place in the IR.
func placeOf(inst *ir.Instruction) remark {
	if at := inst.Body().Module().Location(inst.DebugLocRef()); at.Line > 0 {
		return remark{file: at.Scope.Field("file").Node.Field("filename").Text, line: at.Line, column: at.Column}
	}
	at := inst.Errorf("")
	return remark{file: cmp.Or(at.File, "lathe"), line: at.Line, column: at.Column}
}

// finishWithRemarks runs the optimiser's last phase.
func (s *Session) finishWithRemarks(f *Front) {
	f.CollectRemarks(func(remark func(*ir.Instruction, string)) {
		f.Finisher.Remark = remark
		f.Finisher.Finish(&f.Body, s.program)
		f.Finisher.Remark = nil
	})
}

// CollectRemarks runs a pass on the function, and keeps its remarks, in source order, to be printed.
func (f *Front) CollectRemarks(pass func(remark func(at *ir.Instruction, message string))) {
	s := f.session
	var remarks []remark
	pass(func(at *ir.Instruction, message string) {
		r := placeOf(at)
		r.message = message
		remarks = append(remarks, r)
	})
	slices.SortStableFunc(remarks, func(a, b remark) int { return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line, a.column-b.column) })
	var text strings.Builder
	for _, r := range slices.Compact(remarks) {
		if text.WriteString(r.file); r.line > 0 {
			fmt.Fprintf(&text, ":%d:%d", r.line, r.column)
		}
		fmt.Fprintf(&text, ": remark: in @%s: %s\n", ir.QuoteName(f.Function.Name()), r.message)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.printed == nil {
		s.printed = map[int]string{}
	}
	s.printed[f.Function.Index()] += text.String()
}

// WantsRemarks reports whether the user has asked for remarks.
func (f *Front) WantsRemarks() bool { return f.session.Remarks }
