package loopstats_test

import (
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/loopstats"
)

const clearsInSSAForm = `
define void @clear(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 0, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`

const keepsAVariable = `
define i32 @same(i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  %y = load i32, ptr %v
  ret i32 %y
}`

// The optimiser turns the loop into a call of memset.
func TestAFileIsOptimisedOnlyIfItKeepsAVariableInMemory(t *testing.T) {
	for _, test := range []struct {
		name, source string
		optimize     lathe.Optimization
		loops        int
	}{
		{"SSA form", clearsInSSAForm, lathe.OptimizeAuto, 1},
		{"always", clearsInSSAForm, lathe.OptimizeAlways, 0},
		{"a variable after the loop was counted", clearsInSSAForm + keepsAVariable, lathe.OptimizeAuto, 0},
	} {
		options := loopstats.Options{Compile: lathe.Options{Optimize: test.optimize, Jobs: 1}}
		report, err := loopstats.Analyze(t.Context(), "clear.ll", []byte(test.source), options)
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Loops) != test.loops || report.Matched != test.loops {
			t.Errorf("%s: got %d loops, want %d", test.name, len(report.Loops), test.loops)
		}
	}
}
