// Package extension loads a user's additions to x86-64, and holds what each part of the back end needs
// to know of them.
//
// It needs TableGen sources. It leaves tables that never change, which any number of compiles may share.
package extension

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Extension is the built-in instruction set with more registers, instructions and patterns.
// A nil one adds nothing.
type Extension struct {
	set *mc.Set
	// Files are the new registers that can be allocated.
	Files []tdgen.RegisterFile
	// Patterns holds only the new patterns.
	Patterns *pattern.Table
	// Meanings are the patterns that say what one new instruction does. Each has one step. An
	// instruction's own pattern comes before its others.
	Meanings []pattern.Source
	// Intrinsics are the functions that it defines.
	Intrinsics []pattern.Intrinsic
}

// Load reads and checks the sources. A mistake is a *tablegen.Error, and all of them are joined.
func Load(include tablegen.Resolver, sources ...tablegen.Source) (*Extension, error) {
	d, err := spec.Extend(&isa.Set, include, sources...)
	if err != nil {
		return nil, err
	}
	x := &Extension{set: d.Set, Files: d.Files, Intrinsics: d.Intrinsics}
	x.requireMaskRegisters(d.Patterns)
	x.findMeanings(d.Patterns)
	x.dropUnknownFolds()
	x.Patterns = pattern.Build(slices.DeleteFunc(d.Patterns, x.isPlainTransfer))
	return x, nil
}

// Set returns the built-in instructions and the new ones.
func (x *Extension) Set() *mc.Set {
	if x == nil {
		return &isa.Set
	}
	return x.set
}

// FirstOpcode returns the lowest opcode that is not built in.
func FirstOpcode() mc.Opcode { return mc.Opcode(len(isa.Set.Descs)) }

// requireMaskRegisters keeps the patterns that use the built-in mask registers to the processors that have them.
func (x *Extension) requireMaskRegisters(patterns []pattern.Source) {
	const baseLanes = 16
	for i := range patterns {
		for _, step := range patterns[i].Steps {
			for _, o := range x.set.Operands(step.Opcode) {
				if o.Kind != mc.Register || !x.set.Overlap(o.Class, isa.VK64) {
					continue
				}
				if patterns[i].Needs = patterns[i].Needs.With(isa.FeatureAVX512); x.set.ClassTypes(o.Class)[0].Lanes() > baseLanes {
					patterns[i].Needs = patterns[i].Needs.With(isa.FeatureBWI)
				}
			}
		}
	}
}

func (x *Extension) findMeanings(patterns []pattern.Source) {
	for _, p := range patterns {
		if len(p.Steps) == 1 && p.Steps[0].Opcode >= FirstOpcode() && !repeatsVariable(p.Steps[0].Args) {
			x.Meanings = append(x.Meanings, p)
		}
	}
	for op := FirstOpcode(); int(op) < len(x.set.Descs); op++ {
		d, operands := x.set.Desc(op), x.set.Operands(op)
		if d.Is(mc.MoveReg) && d.NumDefs == 1 && len(operands) == 2 && operands[1].Kind == mc.Register {
			t := x.set.ClassTypes(operands[1].Class)[0]
			x.Meanings = append(x.Meanings, pattern.Source{
				Type: t, Nodes: []pattern.SourceNode{{Node: pattern.Node{Kind: pattern.Register, Type: t}}},
				Steps: []pattern.SourceStep{{Opcode: op, Args: []pattern.Arg{{Kind: pattern.FromVariable}}}},
			})
		}
	}
}

// repeatsVariable reports whether a step is only a special case, as x * x is of a multiplication.
func repeatsVariable(args []pattern.Arg) bool {
	for i, arg := range args {
		if arg.Kind == pattern.FromVariable && slices.Contains(args[:i], arg) {
			return true
		}
	}
	return false
}

// dropUnknownFolds keeps the allocator from folding a reload into a memory form that no pattern describes.
func (x *Extension) dropUnknownFolds() {
	for op := FirstOpcode(); int(op) < len(x.set.Descs); op++ {
		for i, fold := range x.set.Desc(op).Folds {
			if !slices.ContainsFunc(x.Meanings, func(p pattern.Source) bool { return p.Steps[0].Opcode == fold.Opcode }) {
				x.set.Desc(op).Folds[i] = mc.Fold{}
			}
		}
	}
}

// isPlainTransfer reports whether a pattern is a load or store of a file that is not worth matching: lowering
// knows the file's own pair, and a value that the built-in registers can hold is better loaded into those.
func (x *Extension) isPlainTransfer(p pattern.Source) bool {
	const ymmBytes = 32
	op := p.Steps[0].Opcode
	return tdgen.IsTransfer(p) && slices.ContainsFunc(x.Files, func(file tdgen.RegisterFile) bool {
		return op == file.Load || op == file.Store || p.Type.Bytes() <= ymmBytes && slices.ContainsFunc(x.set.Operands(op), func(o mc.OperandDesc) bool {
			return o.Kind == mc.Register && x.set.Overlap(o.Class, file.Class)
		})
	})
}
