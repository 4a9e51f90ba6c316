package spec

import (
	"bytes"
	"cmp"
	"fmt"
	goformat "go/format"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// This file links the forms of each EVEX instruction, and writes the tables that only x86 has.

// GoSource returns the files of the isa package, by name.
func GoSource(d *tdgen.Description) (map[string][]byte, error) {
	var out bytes.Buffer
	out.WriteString("// Code generated from the TableGen description. DO NOT EDIT.\n\npackage isa\n\nvar variants = [...]Variants{\n")
	opcodes := map[string]mc.Opcode{}
	for op := mc.FirstTargetOpcode; int(op) < len(d.Set.Descs); op++ {
		opcodes[d.Set.Name(op)] = op
	}
	wider := evexForms(d.Set)
	for op := mc.FirstTargetOpcode; int(op) < len(d.Set.Descs); op++ {
		if links := linksOf(d.Set, op, opcodes, wider); links != [len(links)]mc.Opcode{} {
			fmt.Fprintf(&out, "%d: {%d, %d, %d, %d, %d, %d},\n", op, links[0], links[1], links[2], links[3], links[4], links[5])
		}
	}
	out.WriteString("}\n\nvar intrinsics = [...]Intrinsic{\n")
	records := slices.Clone(d.Records.DerivedFrom("RoleIntrinsic"))
	text := func(r *tablegen.Record, field string) string {
		s, _ := r.Value(field).Text() // the class gives it that type
		return s
	}
	slices.SortStableFunc(records, func(a, b *tablegen.Record) int { return strings.Compare(text(a, "Name"), text(b, "Name")) })
	for _, r := range records {
		form, _ := r.Value("Form").Record()
		fmt.Fprintf(&out, "{%q, %q, %s},\n", text(r, "Name"), text(r, "Roles"), form.Name())
	}
	out.WriteString("}\n")
	files := d.GoSource("isa")
	source, err := goformat.Source(out.Bytes())
	files["variants_gen.go"] = source
	return files, err
}

// linksOf returns the fields of an opcode's isa.Variants. The names of EVEX forms say how they are related.
func linksOf(set *mc.Set, op mc.Opcode, opcodes map[string]mc.Opcode, wider map[mc.Opcode]mc.Opcode) [6]mc.Opcode {
	name, desc := set.Name(op), set.Desc(op)
	if desc.Is(mc.Pseudo|mc.DecodeOnly) || desc.Predicate >= 0 || format.Encoding(desc.Encoding).Space() != format.EVEX {
		return [6]mc.Opcode{wider[op]}
	}
	renamed := func(old, other string) mc.Opcode {
		if !strings.Contains(name, old) {
			return 0
		}
		return opcodes[strings.Replace(name, old, other, 1)]
	}
	var relaned mc.Opcode
	for _, ring := range sameBits {
		for i, stem := range ring {
			if strings.HasPrefix(name, stem+"Z") {
				relaned = renamed(stem, ring[(i+1)%len(ring)])
			}
		}
	}
	return [...]mc.Opcode{0, opcodes[name+"k"], opcodes[name+"kz"], cmp.Or(renamed("rr", "rmb"), renamed("rm", "rmb")), renamed("rr", "rrb"), relaned}
}

// sameBits lists the instructions that differ only in the lanes that a mask or a broadcast sees.
var sameBits = [][]string{
	{"VPANDD", "VPANDQ"}, {"VPANDND", "VPANDNQ"}, {"VPORD", "VPORQ"}, {"VPXORD", "VPXORQ"}, {"VPTERNLOGD", "VPTERNLOGQ"},
	{"VANDPS", "VANDPD"}, {"VANDNPS", "VANDNPD"}, {"VORPS", "VORPD"}, {"VXORPS", "VXORPD"},
	{"VMOVDQU64", "VMOVDQU32", "VMOVDQU16", "VMOVDQU8"}, {"VMOVUPS", "VMOVUPD"},
	{"VSHUFI64X2", "VSHUFI32X4"}, {"VSHUFF64X2", "VSHUFF32X4"},
	{"VINSERTI32X4", "VINSERTI64X2"}, {"VINSERTF32X4", "VINSERTF64X2"}, {"VINSERTI64X4", "VINSERTI32X8"}, {"VINSERTF64X4", "VINSERTF32X8"},
	{"VEXTRACTI32X4", "VEXTRACTI64X2"}, {"VEXTRACTF32X4", "VEXTRACTF64X2"}, {"VEXTRACTI64X4", "VEXTRACTI32X8"}, {"VEXTRACTF64X4", "VEXTRACTF32X8"},
}

// evexMnemonics gives the EVEX name of each VEX instruction that has another there.
var evexMnemonics = lazy.Value[map[string]string]{Make: func() map[string]string {
	return map[string]string{
		"vpand": "vpandq", "vpandn": "vpandnq", "vpor": "vporq", "vpxor": "vpxorq", "vmovdqa": "vmovdqa64", "vmovdqu": "vmovdqu64",
		"vinsertf128": "vinsertf32x4", "vinserti128": "vinserti32x4", "vextractf128": "vextractf32x4", "vextracti128": "vextracti32x4",
		"vbroadcastf128": "vbroadcastf32x4", "vbroadcasti128": "vbroadcasti32x4",
		"vroundps": "vrndscaleps", "vroundpd": "vrndscalepd", "vroundss": "vrndscaless", "vroundsd": "vrndscalesd",
	}
}}

// evexForms returns the EVEX form of each VEX instruction that has one, and whose memory forms have too.
func evexForms(set *mc.Set) map[mc.Opcode]mc.Opcode {
	inSpace := func(op mc.Opcode, space format.Space) bool {
		return !set.Desc(op).Is(mc.Pseudo|mc.DecodeOnly) && format.Encoding(set.Desc(op).Encoding).Space() == space
	}
	byShape, forms := map[string]mc.Opcode{}, map[mc.Opcode]mc.Opcode{}
	for op := mc.FirstTargetOpcode; int(op) < len(set.Descs); op++ {
		if inSpace(op, format.EVEX) {
			byShape[shapeOf(set, op)] = op
		}
	}
	for op := mc.FirstTargetOpcode; int(op) < len(set.Descs); op++ {
		lacksForm := func(fold mc.Fold) bool { return fold.Opcode != 0 && byShape[shapeOf(set, fold.Opcode)] == 0 }
		if inSpace(op, format.VEX) && !slices.ContainsFunc(set.Desc(op).Folds[:], lacksForm) {
			forms[op] = byShape[shapeOf(set, op)]
		}
	}
	return forms
}

// shapeOf spells what two forms must share for one to stand in for the other.
func shapeOf(set *mc.Set, op mc.Opcode) string {
	const intel = 1
	mnemonic, operands, _ := strings.Cut(set.Syntax(op, intel), "\t")
	shape := cmp.Or(evexMnemonics.Get()[mnemonic], mnemonic) + operands
	for _, o := range set.Operands(op) {
		var first mc.Reg
		if o.Class != 0 {
			first = set.Members(o.Class)[0]
		}
		shape += fmt.Sprint(" ", o.Kind, o.Role, o.Tie, o.Bytes, first)
	}
	return shape
}
