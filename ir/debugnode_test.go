package ir_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

func TestANodeGivesBackWhateverFieldsItWasGiven(t *testing.T) {
	var fields []ir.Field
	for _, name := range []string{"name", "size", "unknown", ""} {
		for _, n := range []uint64{0, 1, math.MaxUint32, math.MaxUint32 + 1, math.MaxUint64} {
			for _, text := range []string{"", "x", strings.Repeat("x", 255), strings.Repeat("x", 256)} {
				for kind := ir.FieldMetadata; kind <= ir.FieldList; kind++ {
					fields = append(fields, ir.Field{Name: name, Kind: kind, Int: n, Text: text}, ir.Field{Name: name, Kind: kind, Int: n, Text: text, Node: ir.NewTuple()})
				}
			}
		}
	}
	for _, class := range []string{"DIBasicType", "DIExpression", "Unknown"} {
		node := ir.NewSpecialized(class, slices.Clone(fields)...)
		if node.Class() != class || !slices.Equal(node.Fields(), fields) {
			t.Errorf("a %s has lost its class or some of its fields", class)
		}
		for _, changed := range []ir.Field{{Name: "size", Kind: ir.FieldUint, Int: 7}, {Name: "align", Kind: ir.FieldUint, Int: 8}} {
			if node.SetField(changed); class != "DIExpression" && node.Field(changed.Name) != changed {
				t.Errorf("%s of a %s is %v after it was set to %v", changed.Name, class, node.Field(changed.Name), changed)
			}
		}
		if got := len(node.Fields()); got != len(fields)+1 {
			t.Errorf("a %s has %d fields after one was added to %d", class, got, len(fields))
		}
	}
}
