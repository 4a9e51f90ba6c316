// Package tdgen turns the records of a target's TableGen description into
// checked tables: an mc.Set and selection patterns.
//
// It needs records written in the vocabulary of td/Target.td, and a Target that
// knows how instructions are encoded. The same code makes the built-in tables
// ahead of time and layers an extension over them at run time. It reports every
// mistake that it finds, each at the line that asked for the record.
package tdgen

import (
	"embed"
	"errors"
	"io/fs"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

//go:embed td/*.td
var vocabulary embed.FS

// Vocabulary finds Target.td and the files that it includes.
func Vocabulary() tablegen.Resolver {
	files, _ := fs.Sub(vocabulary, "td") // fails only for a malformed path
	return tablegen.FS(files)
}

// Target is the part of reading a description that depends on the target.
type Target interface {
	// Name is the name of the instruction set.
	Name() string
	// Encode fills in the instruction's Encoding, and its operands' Field, Bytes,
	// Align and Broadcast. It is not called for pseudo-instructions.
	Encode(set *mc.Set, in *Instruction)
	// Check looks at the soundly encoded new instructions together with the rest of the set.
	Check(set *mc.Set, added []*Instruction)
	// Kinship says how a register form and a memory form with the same syntax are related.
	Kinship(register, memory *mc.Desc) Kinship
	// Allocates reports whether compiled code can have operands of a class.
	Allocates(class *mc.Class) bool
	// NarrowImmediate bounds the constants that an extension's pattern passes to an operand.
	NarrowImmediate(operand mc.OperandDesc, leaf *pattern.Node)
}

// Description is the result of Build.
type Description struct {
	Set *mc.Set
	// Patterns are those of the records alone, without any of the base's.
	Patterns []pattern.Source
	// Files are the allocatable registers that an extension adds.
	Files []RegisterFile
	// Intrinsics are the functions that an extension defines.
	Intrinsics []pattern.Intrinsic
	// FeatureNames are the names of the features' records.
	FeatureNames []string
	// Records are what it was built from.
	Records *tablegen.Records
}

// Build reads a description. If base is not nil, the records extend it: they
// hold its vocabulary and the new definitions, but none of its instructions.
//
// The error joins one *tablegen.Error for each mistake.
func Build(records *tablegen.Records, target Target, base *mc.Set) (*Description, error) {
	b := newBuilder(records, target, base)
	b.readFeatures()
	b.readRegisters()
	b.readClasses()
	b.readIntrinsics()
	b.readInstructions()
	b.readAliases()
	b.readPatterns()
	if b.extends() {
		b.readFiles()
	}
	b.checkLimits()
	if len(b.mistakes) > 0 {
		return nil, errors.Join(b.mistakes...)
	}
	b.deriveFolds()
	return &Description{Set: b.set, Patterns: b.patterns, Files: b.files, Intrinsics: b.intrinsics, FeatureNames: b.featureNames, Records: records}, nil
}

type builder struct {
	records *tablegen.Records
	target  Target
	base    *mc.Set // empty when nothing is extended
	set     *mc.Set
	pools

	features     map[*tablegen.Record]mc.Feature
	featureNames []string
	regs         map[*tablegen.Record]mc.Reg
	overflow     []mc.Reg // an extension's registers that take turns with others
	flagRegs     []mc.Reg
	classes      map[*tablegen.Record]mc.ClassID
	memberLists  map[*tablegen.Record][]*tablegen.Record // of the classes that others list
	added        []*Instruction
	instructions map[*tablegen.Record]*Instruction
	patterns     []pattern.Source
	files        []RegisterFile
	intrinsics   []pattern.Intrinsic

	mistakes []error
}

func newBuilder(records *tablegen.Records, target Target, base *mc.Set) *builder {
	if base == nil {
		base = &mc.Set{
			Target: target.Name(), Descs: make([]mc.Desc, mc.FirstTargetOpcode),
			Regs: make([]mc.RegDesc, 1), Classes: make([]mc.Class, 1),
		}
		base.Implicits, base.FeatureSets = make([]mc.Implicit, 1), make([]mc.Features, 1)
	}
	// Clipped slices are copied when they grow, so the base stays as it is.
	set := &mc.Set{
		Target: base.Target, Descs: slices.Clip(base.Descs), Regs: slices.Clip(base.Regs),
		Classes: slices.Clip(base.Classes), Features: slices.Clip(base.Features), CPUs: slices.Clip(base.CPUs),
	}
	set.Text, set.Aliases, set.OperandLists = base.Text, slices.Clip(base.Aliases), slices.Clip(base.OperandLists)
	set.Implicits, set.FeatureSets = slices.Clip(base.Implicits), slices.Clip(base.FeatureSets)
	set.RegLists, set.UnitLists, set.TypeLists = slices.Clip(base.RegLists), slices.Clip(base.UnitLists), slices.Clip(base.TypeLists)
	b := &builder{
		records: records, target: target, base: base, set: set,
		features:     map[*tablegen.Record]mc.Feature{},
		regs:         map[*tablegen.Record]mc.Reg{},
		classes:      map[*tablegen.Record]mc.ClassID{},
		memberLists:  map[*tablegen.Record][]*tablegen.Record{},
		instructions: map[*tablegen.Record]*Instruction{},
	}
	b.initPools(set)
	return b
}

func (b *builder) extends() bool { return len(b.base.Classes) > 1 }

// derived returns the records of a class, ready to read.
func (b *builder) derived(class string) []Record {
	var list []Record
	for _, r := range b.records.DerivedFrom(class) {
		list = append(list, b.read(r))
	}
	return list
}
