// Package spec reads the AArch64 description into tables.
//
// It is tdgen's AArch64 half: it gives each operand its field, and checks that the fields and the fixed
// bits of an instruction do not overlap.
package spec

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/td"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// GoSource reads the embedded description, and returns the generated files of package isa by name.
func GoSource() (map[string][]byte, error) {
	includes := tablegen.FirstOf(tablegen.FS(td.Files), tdgen.Vocabulary())
	records, err := tablegen.Load(tablegen.Options{Include: includes, IncludeOnce: true},
		tablegen.Source{Name: "<built-in>", Text: `include "AArch64.td"`})
	if err != nil {
		return nil, err
	}
	t := &target{fields: []format.Field{{}}}
	description, err := tdgen.Build(records, t, nil)
	if err != nil {
		return nil, err
	}
	files := description.GoSource("isa")
	files["fields_gen.go"] = t.fieldSource()
	return files, nil
}

// target collects the distinct fields of the operands that it is shown.
type target struct{ fields []format.Field }

func (*target) Name() string                                  { return "AArch64" }
func (*target) Check(*mc.Set, []*tdgen.Instruction)           {}
func (*target) Kinship(_, _ *mc.Desc) tdgen.Kinship           { return tdgen.Unrelated }
func (*target) Allocates(class *mc.Class) bool                { return class.Units != 0 }
func (*target) NarrowImmediate(mc.OperandDesc, *pattern.Node) {}

func (t *target) Encode(set *mc.Set, in *tdgen.Instruction) {
	fixed, taken := uint32(in.Int("Bits")), uint32(0)
	for i := range in.Operands {
		o := &in.Operands[i]
		field, mask := fieldOf(set, in, o)
		if mask&(fixed|taken) != 0 {
			in.Errorf("has $%s in bits that are already taken: %#x", o.Name, mask&(fixed|taken))
		}
		taken |= mask
		index := slices.Index(t.fields, field)
		if index < 0 {
			index, t.fields = len(t.fields), append(t.fields, field)
		}
		if index > math.MaxUint8 {
			in.Errorf("has one kind of field too many: there can be %d", math.MaxUint8)
		}
		o.Field = uint8(index)
	}
	keepOtherLanes(in)
	in.Desc.Encoding = uint64(format.NewEncoding(fixed, ^taken))
}

// keepOtherLanes marks the results of a load into one lane as read too. Tied inputs would be too many operands.
func keepOtherLanes(in *tdgen.Instruction) {
	if !in.Desc.Is(mc.MayLoad) || !slices.ContainsFunc(in.Operands, func(o tdgen.Operand) bool { return o.Name == "lane" }) {
		return
	}
	for i := range in.Operands[:in.Desc.NumDefs] {
		if o := &in.Operands[i]; o.Name != "back" {
			o.Role = mc.ReadWrite
		}
	}
}

// fieldOf sets an operand's style, and returns its field and all the bits that the operand fills.
func fieldOf(set *mc.Set, in *tdgen.Instruction, o *tdgen.Operand) (field format.Field, mask uint32) {
	if o.Kind == mc.Register {
		field = registerField(in, o, len(set.Members(o.Class)))
		if field.Rule == format.Following {
			return field, 0
		}
		return field, field.Mask()
	}
	rule, style := slices.Index(format.RuleNames[:], o.Def.Text("Rule")), slices.Index(format.StyleNames[:], o.Def.Text("Spelling"))
	if rule <= 0 || style <= 0 {
		in.Errorf("has $%s, whose rule or style package format lacks", o.Name)
	}
	o.Style = uint8(style)
	field = format.Field{
		Pieces: piecesOf(in, o.Def.Text("Place")), Rule: format.Rule(rule),
		Limit: uint8(o.Def.Int("Limit")), Scale: int16(o.Def.Int("Scale")), Bias: int16(o.Def.Int("Bias")),
	}
	mask = field.Mask()
	if o.Kind == mc.Memory {
		mask |= format.RegisterMask << format.BaseShift
	}
	if format.Style(style).HasIndex() {
		mask |= format.RegisterMask << format.IndexShift
	}
	if format.Style(style) >= format.Index {
		mask |= format.ScaledIndex
	}
	return field, mask
}

// registerField reads a register's field from its name, as Formats.td describes.
func registerField(in *tdgen.Instruction, o *tdgen.Operand, members int) format.Field {
	name, suffix, _ := strings.Cut(o.Name, "_")
	field := format.Field{Rule: format.Register}
	piece := format.Piece{Width: uint8(bits.Len(uint(members - 1)))}
	switch name {
	case "old":
		return format.Field{}
	case "Rd", "Rt":
	case "Rn":
		piece.Shift = format.BaseShift
	case "Ra", "Rt2":
		piece.Shift = 10
	case "Rm", "Rs":
		piece.Shift = format.IndexShift
	case "Rnm":
		piece.Shift, field.Rule = format.IndexShift, format.Twice
		field.Pieces[1] = format.Piece{Shift: format.BaseShift, Width: piece.Width}
	case "back":
		piece.Shift, field.Rule, o.Style = format.BaseShift, format.Following, uint8(format.Hidden)
	default:
		in.Errorf("has the register $%s, whose name gives it no field", o.Name)
	}
	if after, err := strconv.Atoi(suffix); err == nil {
		field.Rule, field.Bias = format.Following, int16(after)
	} else if suffix == "even" {
		field.Rule = format.Even
	}
	field.Pieces[0] = piece
	return field
}

// piecesOf reads a list of bits such as "31,23-19".
func piecesOf(in *tdgen.Instruction, place string) (pieces [3]format.Piece) {
	for i, run := range strings.FieldsFunc(place, func(c rune) bool { return c == ',' }) {
		var high, low uint8
		if n, _ := fmt.Sscanf(run, "%d-%d", &high, &low); n == 1 {
			low = high
		} else if n == 0 || high < low {
			high = math.MaxUint8
		}
		if i == len(pieces) || high > 31 {
			in.Errorf("has a field in the bits %q", place).Notef(`write up to three runs, as in "31,23-19"`)
			break
		}
		pieces[i] = format.Piece{Shift: low, Width: high - low + 1}
	}
	return pieces
}

func (t *target) fieldSource() []byte {
	var w bytes.Buffer
	w.WriteString("// Code generated from the TableGen description. DO NOT EDIT.\n\npackage isa\n\n" +
		"import \"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format\"\n\n" +
		"// Fields is indexed by an operand's Field. It must not be changed.\nvar Fields = [256]format.Field{\n")
	for _, field := range t.fields {
		literal := strings.ReplaceAll(fmt.Sprintf("%#v", field), ":", ": ")
		fmt.Fprintf(&w, "\t%s,\n", strings.NewReplacer("format.Field", "", "{format.Piece{", "{{", " format.Piece{", " {").Replace(literal))
	}
	w.WriteString("}\n")
	return w.Bytes()
}
