package loopstats_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/loopstats"
)

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func analyze(t testing.TB, path string, options loopstats.Options) *loopstats.Report {
	t.Helper()
	report, err := loopstats.Analyze(t.Context(), path, read(t, path), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func loopsOf(t *testing.T, report *loopstats.Report, name string) []*loopstats.Loop {
	t.Helper()
	for _, f := range report.Functions {
		if f.Name == name {
			return f.Loops
		}
	}
	t.Fatalf("%s has no function %s with loops", report.File, name)
	return nil
}

// lookUp follows a dotted key into a loop's JSON. What is absent is "", and spaces are underscores.
func lookUp(t *testing.T, loop *loopstats.Loop, key string) string {
	text, err := json.Marshal(loop)
	var value any
	if err != nil || json.Unmarshal(text, &value) != nil {
		t.Fatal("the loop does not marshal:", err)
	}
	for part := range strings.SplitSeq(key, ".") {
		if list, ok := value.([]any); ok {
			i, _ := strconv.Atoi(part)
			value = append(list, nil)[min(i, len(list))]
		} else {
			object, _ := value.(map[string]any)
			value = object[part]
		}
	}
	if value == nil {
		return ""
	}
	return strings.ReplaceAll(fmt.Sprint(value), " ", "_")
}

// TestRules checks the comments "expect FUNCTION LOOP key=value...", and that there are no other loops.
func TestRules(t *testing.T) {
	paths, _ := filepath.Glob("testdata/rules/*")
	expectation := regexp.MustCompile(`(?m)^[#;] expect (\S+) (\d+) (.*)$`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			options := loopstats.Options{Listing: true}
			if cpu := regexp.MustCompile(`(?m)^# -mcpu=(\S+)`).FindSubmatch(read(t, path)); cpu != nil {
				options.Compile.Target.CPU = string(cpu[1])
			}
			report := analyze(t, path, options)
			lines := expectation.FindAllStringSubmatch(string(read(t, path)), -1)
			if len(lines) != len(report.Loops) {
				t.Errorf("found %d loops, want %d", len(report.Loops), len(lines))
			}
			for _, line := range lines {
				index, _ := strconv.Atoi(line[2])
				loop := loopsOf(t, report, line[1])[index]
				for figure := range strings.FieldsSeq(line[3]) {
					key, want, _ := strings.Cut(figure, "=")
					if got := lookUp(t, loop, key); got != want {
						t.Errorf("%s %d: %s is %q, want %q", line[1], index, key, got, want)
					}
				}
				checkListingAddsUp(t, loop)
			}
		})
	}
}

func checkListingAddsUp(t *testing.T, loop *loopstats.Loop) {
	sums := map[string]int32{}
	for _, inst := range loop.Listing {
		for _, c := range inst.Adds {
			sums[c.Figure] += c.Amount
		}
	}
	got := [...]int32{sums["loaded"], sums["stored"], sums["processed"], sums["flops"], int32(len(loop.Listing))}
	want := [...]int32{loop.Loaded.Total, loop.Stored.Total, loop.Processed.Total + loop.Processed.Control, loop.Flops, loop.Instructions}
	if loop.SinglePath && got != want {
		t.Errorf("%s: the listing adds up to %v, but the figures are %v", loop.Function.Name, got, want)
	}
}
