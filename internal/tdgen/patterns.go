package tdgen

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// readOwnPatterns reads an instruction's Pattern and checks it against the operand list.
func (b *builder) readOwnPatterns(in *Instruction) {
	reader := newTreeReader(in.Record)
	for _, dag := range in.dags("Pattern") {
		var trees []*tree
		var result *tree
		switch last := len(dag.Args) - 1; {
		case dag.OperatorName() == "implicit":
		case dag.OperatorName() != "set":
			trees = reader.dag(dag)
		case last < 1 || in.Desc.NumDefs == 0 || dag.ArgNames[0] != in.Operands[0].Name:
			in.Errorf("has a pattern that does not set its first result").
				Notef("write (set CLASS:$name, tree), with the first name in (outs ...)")
		default:
			leaves := reader.value(dag.Args[0], dag.ArgNames[0])
			if len(leaves) == 1 && in.leafAgrees(leaves[0]) {
				result, trees = leaves[0], reader.value(dag.Args[last], dag.ArgNames[last])
			}
		}
		for _, root := range trees {
			if in.treeAgrees(root, result) && inferTypes(in.Record, root) {
				in.matches = append(in.matches, root)
			}
		}
	}
}

// treeAgrees checks a tree's leaves against the operands, and its type against that of the result, if any.
func (in *Instruction) treeAgrees(root, result *tree) bool {
	agrees := true
	root.walk(func(t *tree) { agrees = agrees && (t.variable == "" || in.leafAgrees(t)) })
	if !agrees {
		return false
	}
	if root.hasResult() != (result != nil) {
		in.Errorf("has a pattern that should be (set $result, tree) just when the tree gives a value")
		return false
	}
	if result == nil {
		return true
	}
	result = result.clone()
	if result.types == nil {
		result.class, result.types = in.Operands[0].Def, in.b.set.ClassTypes(in.Operands[0].Class)
	}
	if !result.narrow(in.Record, root.types, "") {
		return false
	}
	root.types = result.types
	if root.class.def == nil {
		root.class = result.class
	}
	return true
}

func (in *Instruction) leafAgrees(t *tree) bool {
	i := in.operandIndex(t.variable)
	if i < 0 {
		in.Errorf("has $%s in its pattern, but no operand of that name", t.variable).Notef("its operands are %s", in.operandNames())
		return false
	}
	if declared := in.Operands[i].Def; t.class.def != nil && t.class != declared {
		in.Errorf("declares $%s as %s, but its pattern has it as %s", t.variable, declared.Name(), t.class.Name()).
			Notef("use the same class in both places")
		return false
	}
	return true
}

func (b *builder) readPatterns() {
	for _, def := range b.records.Defs() {
		if in := b.instructions[def]; in != nil {
			for _, root := range in.matches {
				b.addPattern(in.Record, root, func(r *resultReader) { r.ownInstruction(in) })
			}
		} else if r := b.read(def); r.IsA("Pat") {
			for _, root := range newTreeReader(r).dag(r.dag("PatternToMatch")) {
				if inferTypes(r, root) {
					b.addPattern(r, root, func(result *resultReader) { result.root(def.Value("ResultInstr")) })
				}
			}
		}
	}
}

// addPattern adds a tree and those of its commuted variants that match something new.
func (b *builder) addPattern(owner Record, root *tree, readResult func(*resultReader)) {
	var seen [][]pattern.SourceNode
	for _, variant := range root.commuted() {
		r := resultReader{owner: owner, source: pattern.Source{Type: root.keyType(), AddedComplexity: owner.Int("AddedComplexity")}}
		r.source.Needs, r.source.Shuns = b.predicates(owner)
		if !b.succeeds(func() { r.flatten(variant, -1) }) {
			return
		}
		if slices.ContainsFunc(seen, func(nodes []pattern.SourceNode) bool { return slices.Equal(nodes, r.source.Nodes) }) {
			continue
		}
		seen = append(seen, slices.Clone(r.source.Nodes))
		if !b.succeeds(func() { readResult(&r) }) || r.incomplete {
			return
		}
		if b.extends() && !b.succeeds(r.checkSelectable) {
			return
		}
		// A file that loads must go on loading, so this check is only for the operations that came with it.
		if root.usesUnitOperations() && !b.succeeds(r.checkMatchable) {
			return
		}
		b.patterns = append(b.patterns, r.source)
	}
}

// variable is a leaf of a flattened tree that the result can name.
type variable struct {
	name     string
	node     int
	accesses []int // the loads and stores of which it is the address
}

// resultReader lays out one pattern's nodes, and then the instructions that replace them.
type resultReader struct {
	owner     Record
	source    pattern.Source
	variables []variable
	// incomplete means that the result names an instruction whose own mistakes have been reported.
	incomplete bool
}

func (r *resultReader) lookup(name string) int {
	return slices.IndexFunc(r.variables, func(v variable) bool { return name != "" && v.name == name })
}

// flatten appends a tree in prefix order. If it is an address, access is the node that loads or stores it.
func (r *resultReader) flatten(t *tree, access int) {
	at := len(r.source.Nodes)
	node := pattern.SourceNode{Name: t.name(), Node: pattern.Node{Kind: t.kind, Arity: uint8(len(t.kids)), Type: t.typ(), Min: t.min, Max: t.max}}
	switch v := r.lookup(t.variable); {
	case t.kind == pattern.Operation:
		if node.Min = int64(t.align); t.align < 0 {
			node.Min = int64(t.keyType().Bytes())
		}
	case t.kind == pattern.Immediate && t.variable == "":
		node.Var = pattern.NoVariable
	case v >= 0:
		node.Kind, node.Var, node.Min, node.Max = pattern.Same, uint8(v), 0, 0
	case len(r.variables) == pattern.MaxVariables:
		r.owner.Errorf("has a pattern with more than %d operands", pattern.MaxVariables)
		return
	default:
		node.Var = uint8(len(r.variables))
		r.variables = append(r.variables, variable{name: t.variable, node: at})
	}
	if v := r.lookup(t.variable); v >= 0 && access >= 0 {
		r.variables[v].accesses = append(r.variables[v].accesses, access)
	}
	r.source.Nodes = append(r.source.Nodes, node)
	for i, kid := range t.kids {
		access = -1
		if i == pattern.AddressOperand(node.Name) {
			access = at
		}
		r.flatten(kid, access)
	}
}

// ownInstruction makes the result that an instruction's own pattern implies.
func (r *resultReader) ownInstruction(in *Instruction) {
	var args []pattern.Arg
	for _, o := range in.Operands[in.Desc.NumDefs:numRequired(&in.Desc)] {
		v := r.lookup(o.Name)
		if v < 0 {
			r.owner.Errorf("has a pattern that does not use its input $%s", o.Name).
				Notef("use it, or write a Pat that gives it a value")
			return
		}
		args = append(args, pattern.Arg{Kind: pattern.FromVariable, Value: int32(v)})
	}
	r.addStep(in, 0, args)
}

// numRequired counts the operands that a pattern must account for.
func numRequired(d *mc.Desc) int {
	if d.Is(mc.OptionalGuard) && d.NumOperands() > int(d.NumDefs) {
		return d.NumOperands() - 1
	}
	return d.NumOperands()
}

func (r *resultReader) root(v *tablegen.Value) {
	before := len(r.owner.b.mistakes)
	if arg := r.arg(v, "", 0); arg.Kind != pattern.FromStep && len(r.owner.b.mistakes) == before {
		r.owner.Errorf("has a result that is not an instruction")
	}
}

// arg reads part of a result. If it is an instruction, t is the type that it was cast to.
func (r *resultReader) arg(v *tablegen.Value, name string, t mc.Type) pattern.Arg {
	b := r.owner.b
	dag, isDag := v.Dag()
	if !isDag {
		dag.Operator = v
	}
	operator := b.recordOf(dag.Operator)
	switch n, isInt := v.Int(); {
	case isInt && n == int64(int32(n)):
		return pattern.Arg{Kind: pattern.FromLiteral, Value: int32(n)}
	case !isDag && name != "":
		if r.lookup(name) < 0 {
			r.owner.Errorf("has $%s in its result, but not in the tree that it matches", name)
		}
		return pattern.Arg{Kind: pattern.FromVariable, Value: int32(r.lookup(name))}
	case operator.Name() == "IMPLICIT_DEF":
		return pattern.Arg{Kind: pattern.FromUndefined}
	case operator.IsA("ValueType") && len(dag.Args) == 1:
		return r.arg(dag.Args[0], dag.ArgNames[0], operator.valueType())
	case b.instructions[operator.def] != nil:
		args := make([]pattern.Arg, len(dag.Args))
		if b.succeeds(func() {
			for i, inner := range dag.Args {
				args[i] = r.arg(inner, dag.ArgNames[i], 0)
			}
		}) {
			r.addStep(b.instructions[operator.def], t, args)
		}
		return pattern.Arg{Kind: pattern.FromStep, Value: int32(len(r.source.Steps) - 1)}
	}
	r.owner.Errorf("has %s in its result", v).
		Notef("a result is made of instructions, the tree's operands, IMPLICIT_DEF and integers of up to 32 bits with their sign")
	return pattern.Arg{}
}

func (r *resultReader) addStep(in *Instruction, t mc.Type, args []pattern.Arg) {
	if in.malformed {
		r.incomplete = true
		return
	}
	set := r.owner.b.set
	inputs := set.Operands(in.Opcode)[set.Desc(in.Opcode).NumDefs:numRequired(set.Desc(in.Opcode))]
	if len(args) < len(inputs) || len(args) > len(inputs)+len(set.ImplicitUses(in.Opcode)) {
		r.owner.Errorf("gives %s %d inputs, but it takes %d", in.Name(), len(args), len(inputs))
		return
	}
	for i, input := range inputs {
		r.fit(in, i, input, args[i])
	}
	r.source.Needs = r.source.Needs.Union(set.Needs(in.Opcode))
	r.source.Shuns = r.source.Shuns.Union(in.shuns)
	r.source.Steps = append(r.source.Steps, pattern.SourceStep{Opcode: in.Opcode, Type: t, Args: args})
}

// fit checks that an argument suits an input, and narrows the tree to what the input can take.
func (r *resultReader) fit(in *Instruction, i int, input mc.OperandDesc, arg pattern.Arg) {
	given := mc.Register
	var leaf *pattern.SourceNode
	if arg.Kind == pattern.FromVariable {
		leaf = &r.source.Nodes[r.variables[arg.Value].node]
	}
	switch {
	case arg.Kind == pattern.FromLiteral || leaf != nil && leaf.Kind == pattern.Immediate:
		given = mc.Immediate
	case leaf != nil && leaf.Kind == pattern.Address:
		given = mc.Memory
	}
	switch {
	case given == mc.Immediate && input.Kind == mc.Register && in.b.set.Desc(in.Opcode).Is(mc.AnyImmediates):
	case given != input.Kind:
		words := [...]string{mc.Register: "a register", mc.Immediate: "an immediate", mc.Memory: "an address", mc.Label: "a label"}
		r.owner.Errorf("passes %s as input %d of %s, which must be %s", words[given], i+1, in.Name(), words[input.Kind]).
			Notef("in the tree, memory is (load addr:$name), a constant is imm:$name and a register is CLASS:$name")
	case given == mc.Immediate && leaf != nil && input.Bytes > 0 && int(input.Bytes) < input.Type.Bytes():
		limit := int64(1) << (8*input.Bytes - 1)
		leaf.Min, leaf.Max = max(leaf.Min, -limit), min(leaf.Max, limit-1)
	case given == mc.Immediate && leaf != nil && input.Bytes > 0 && int(input.Bytes) < leaf.Type.Bytes():
		limit := int64(1) << (8 * input.Bytes) // a wide constant in a narrow field that is not extended, such as a shift's count
		leaf.Min, leaf.Max = max(leaf.Min, -limit/2), min(leaf.Max, limit-1)
	case given == mc.Memory && input.Bytes > 0:
		for _, at := range r.variables[arg.Value].accesses {
			r.fitAccess(in, input, at)
		}
	}
}

func (r *resultReader) fitAccess(in *Instruction, input mc.OperandDesc, at int) {
	access := &r.source.Nodes[at]
	access.Min = max(access.Min, int64(input.Align))
	data := access.Type
	if pattern.IsStore(access.Name) {
		data = r.source.Nodes[at+1].Type
	}
	// An instruction may read less than a load does, but must write just what a store does.
	if size := int(input.Bytes); data != 0 && (size > data.Bytes() || pattern.IsStore(access.Name) && size != data.Bytes()) {
		r.owner.Errorf("matches a %s of %d bytes (%s), but the memory operand of %s has %d",
			access.Name, data.Bytes(), typeNames(data), in.Name(), size).
			Notef("make them agree: a memory operand's size is given in bits")
	}
}
