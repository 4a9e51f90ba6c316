package tdgen

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/pooled"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Instruction is an instruction on its way into the tables.
type Instruction struct {
	Record
	Opcode   mc.Opcode
	Desc     mc.Desc
	Operands []Operand
	// Syntax holds the templates, as mc.Set.Syntax gives them.
	Syntax [2]string

	shuns   mc.Features
	matches []*tree // its own patterns, typed
	// malformed means that its operand list has been reported, so nothing that rests on the list is checked.
	malformed bool
}

// flagFields names the bit of an Instruction record that sets each flag.
var flagFields = [...]struct {
	name string
	flag mc.Flags
}{
	{"isCommutable", mc.Commutable}, {"isCall", mc.Call}, {"isBranch", mc.Branch},
	{"isIndirectBranch", mc.IndirectBranch}, {"isTerminator", mc.Terminator}, {"isBarrier", mc.Barrier},
	{"isReturn", mc.Return}, {"hasSideEffects", mc.SideEffects}, {"isReMaterializable", mc.Rematerializable},
	{"isConvergent", mc.Convergent}, {"isMoveReg", mc.MoveReg}, {"isPseudo", mc.Pseudo},
	{"isCodeGenOnly", mc.CodeGenOnly}, {"isDecodeOnly", mc.DecodeOnly}, {"isZeroIdiom", mc.ZeroIdiom},
	{"hasFalseDependency", mc.FalseDependency}, {"isZeroMasked", mc.ZeroMasked},
	{"hasOptionalGuard", mc.OptionalGuard}, {"takesImmediates", mc.AnyImmediates},
}

// builtinOpcodes gives the opcode that each record's name has in the base, or zero. The records are far fewer than those.
func (b *builder) builtinOpcodes(records []Record) map[string]mc.Opcode {
	opcodes := make(map[string]mc.Opcode, len(records))
	for _, r := range records {
		opcodes[r.Name()] = 0
	}
	for op := mc.FirstTargetOpcode; int(op) < len(b.base.Descs); op++ {
		if _, named := opcodes[b.base.Name(op)]; named {
			opcodes[b.base.Name(op)] = op
		}
	}
	return opcodes
}

func (b *builder) readInstructions() {
	named, added := b.derived("BuiltinInstruction"), b.derived("Instruction")
	builtin := b.builtinOpcodes(slices.Concat(named, added))
	b.set.Descs = slices.Grow(b.set.Descs, len(added))
	for _, r := range named {
		op := builtin[r.Name()]
		if op == 0 {
			r.Errorf("is not a built-in instruction")
		}
		b.instructions[r.def] = &Instruction{Record: r, Opcode: op, malformed: op == 0}
	}
	var encoded []*Instruction
	for _, r := range added {
		if builtin[r.Name()] != 0 {
			r.Errorf("is the name of a built-in instruction").Notef("give it a name of its own")
		}
		in := &Instruction{Record: r, Opcode: mc.Opcode(len(b.set.Descs))}
		if b.readInstruction(in) {
			encoded = append(encoded, in)
		}
		b.set.Descs = append(b.set.Descs, in.Desc)
		b.added = append(b.added, in)
		b.instructions[r.def] = in
	}
	b.target.Check(b.set, encoded)
}

// readInstruction reports whether the instruction has an encoding with no mistakes.
func (b *builder) readInstruction(in *Instruction) (encoded bool) {
	d := &in.Desc
	d.Name = b.internText(in.Name())
	for _, f := range flagFields {
		if in.Bool(f.name) {
			d.Flags |= f.flag
		}
	}
	var needs mc.Features
	needs, in.shuns = b.predicates(in.Record)
	d.Needs = internValue(&b.set.FeatureSets, needs)
	b.readImplicit(in)

	if in.malformed = !b.succeeds(func() { b.readOperands(in) }); in.malformed {
		return false
	}
	in.readSyntax()
	b.readOwnPatterns(in)
	in.readOperation()
	in.readAccess()
	in.readTiming()
	in.typeOperands()
	encoded = !d.Is(mc.Pseudo) && b.succeeds(func() { b.target.Encode(b.set, in) })

	d.Operands = b.internOperands(in.Operands)
	for dialect, template := range in.Syntax {
		d.Syntax[dialect] = b.internText(template)
	}
	return encoded
}

// succeeds runs a step and reports whether it found no mistake.
func (b *builder) succeeds(step func()) bool {
	before := len(b.mistakes)
	step()
	return len(b.mistakes) == before
}

func (b *builder) readImplicit(in *Instruction) {
	implicit := mc.Implicit{Loaded: uint16(in.Int("ImplicitLoad")), Stored: uint16(in.Int("ImplicitStore"))}
	list := func(defs []*tablegen.Record, flag mc.Flags) (pooled.Span, mc.UnitSet) {
		var regs []mc.Reg
		var units mc.UnitSet
		for _, def := range defs {
			reg := b.regs[def]
			regs = append(regs, reg)
			units |= 1 << b.set.Reg(reg).Unit
			if slices.Contains(b.flagRegs, reg) {
				in.Desc.Flags |= flag
			}
		}
		return b.internRegs(regs), units
	}
	implicit.Uses, implicit.UseUnits = list(in.defs("Uses"), mc.ReadsFlags)
	implicit.Defs, implicit.DefUnits = list(in.defs("Defs"), mc.WritesFlags)
	if implicit.Loaded > 0 {
		in.Desc.Flags |= mc.MayLoad
	}
	if implicit.Stored > 0 {
		in.Desc.Flags |= mc.MayStore
	}
	in.Desc.Implicit = internValue(&b.set.Implicits, implicit)
}

// readOperation takes the kind of work and its type from the record, or else from its pattern.
func (in *Instruction) readOperation() {
	in.Desc.Type = in.Def("Type").valueType()
	if in.IsSet("Op") {
		in.Desc.Operation = in.Def("Op").operation()
		return
	}
	if len(in.matches) == 0 {
		return
	}
	work := in.matches[0]
	if work.name() == "store" && work.kids[0].node.def != nil {
		work = work.kids[0]
	}
	in.Desc.Operation = work.node.Def("Op").operation()
	switch op := in.Desc.Operation; {
	case in.Desc.Type != 0 || op == mc.OpMove:
	case len(work.kids) > 0 && (op == mc.OpConvert || op == mc.OpExtend || op == mc.OpCompare):
		in.Desc.Type = work.kids[0].typ()
	default:
		in.Desc.Type = work.typ()
	}
}

func (r Record) operation() mc.Operation {
	name := r.Text("Name")
	for op := mc.OpOther; op <= mc.OpArithmetic; op++ {
		if op.String() == name {
			return op
		}
	}
	if r.def != nil {
		r.Errorf("is not one of the operations that Target.td defines")
	}
	return mc.OpOther
}

// readAccess gives the memory operands their roles. Of two that are both loaded
// and stored, the first is written and the second read.
func (in *Instruction) readAccess() {
	var memory []*Operand
	for i := range in.Operands {
		if in.Operands[i].Kind == mc.Memory {
			memory = append(memory, &in.Operands[i])
		}
	}
	var loads, stores bool
	switch {
	case in.IsSet("mayLoad") || in.IsSet("mayStore"):
		loads, stores = in.IsSet("mayLoad") && in.Bool("mayLoad"), in.IsSet("mayStore") && in.Bool("mayStore")
	case len(in.matches) > 0 && in.callsImpure(in.matches[0]):
		loads, stores = true, true
		in.Desc.Flags |= mc.SideEffects
	case len(memory) == 0 && len(in.matches) > 0 && in.b.extends(): // through a register, as a gather does
		loads, stores = in.matches[0].has("SDNPMayLoad"), in.matches[0].has("SDNPMayStore")
	case len(memory) == 0 || memory[0].Bytes == 0:
	case len(in.matches) > 0 && (in.matches[0].has("SDNPMayLoad") || in.matches[0].has("SDNPMayStore")):
		loads, stores = in.matches[0].has("SDNPMayLoad"), in.matches[0].has("SDNPMayStore")
	default:
		stores = in.Bool("isStoreForm")
		loads = !stores
	}
	var role mc.Role
	if loads {
		role |= mc.Read
		in.Desc.Flags |= mc.MayLoad
	}
	if stores {
		role |= mc.Write
		in.Desc.Flags |= mc.MayStore
	}
	for _, o := range memory {
		o.Role = role
	}
	if len(memory) == 2 && role == mc.ReadWrite {
		memory[0].Role, memory[1].Role = mc.Write, mc.Read
	}
}

func (in *Instruction) callsImpure(root *tree) (found bool) {
	root.walk(func(t *tree) {
		own := in.b.intrinsicNamed(t.name())
		found = found || own != nil && !own.Pure
	})
	return found
}

func (in *Instruction) readTiming() {
	if !in.IsA(DefaultPrefix + "Timing") {
		return
	}
	latency, interval := in.Int("LatencyCycles"), in.Int("IntervalCycles")
	if min(latency, interval) < 1 || max(latency, interval) > math.MaxUint8 {
		in.Errorf("has a latency of %d cycles and an interval of %d", latency, interval).Notef("each must be from 1 to %d", math.MaxUint8)
	}
	in.Desc.Latency, in.Desc.Interval = uint8(latency), uint8(interval)
}
