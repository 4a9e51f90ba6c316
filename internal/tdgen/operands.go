package tdgen

import (
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// Operand is an explicit operand of an Instruction.
type Operand struct {
	mc.OperandDesc
	Name string // without the dollar
	Def  Record // its register class or Operand
}

// IsTiedInput reports whether the operand is an input that shares the register of a result.
func (o *Operand) IsTiedInput() bool { return o.Tie >= 0 && o.Role == mc.Read }

func (in *Instruction) operandIndex(name string) int {
	return slices.IndexFunc(in.Operands, func(o Operand) bool { return o.Name == name })
}

// operandNames lists the operands for a message: "$dst, $src".
func (in *Instruction) operandNames() string {
	if len(in.Operands) == 0 {
		return "none"
	}
	var names []string
	for _, o := range in.Operands {
		names = append(names, "$"+o.Name)
	}
	return strings.Join(names, ", ")
}

func (b *builder) readOperands(in *Instruction) {
	b.readOperandList(in, in.dag("OutOperandList"), "outs", mc.Write)
	in.Desc.NumDefs = uint8(len(in.Operands))
	b.readOperandList(in, in.dag("InOperandList"), "ins", mc.Read)
	if len(in.Operands) > mc.MaxOperands {
		in.Errorf("has %d operands, but an instruction can have %d", len(in.Operands), mc.MaxOperands)
		return
	}
	for constraint := range strings.SplitSeq(in.Text("Constraints"), ",") {
		if constraint = strings.TrimSpace(constraint); constraint != "" {
			in.constrain(constraint)
		}
	}
	in.Desc.Predicate = -1
	if name := in.Text("PredicateOperand"); name != "" {
		in.Desc.Predicate = int8(in.operandIndex(name))
		if in.Desc.Predicate < int8(in.Desc.NumDefs) {
			in.Errorf("is guarded or masked, but has no input called $%s", name).
				Notef("give that name to the predicate in (ins ...)")
		}
	}
}

func (b *builder) readOperandList(in *Instruction, list tablegen.Dag, operator string, role mc.Role) {
	if list.OperatorName() != operator {
		in.Errorf("has (%s ...) where (%s ...) belongs", list.OperatorName(), operator).
			Notef("the results come first, then the inputs")
	}
	for i, arg := range list.Args {
		o := Operand{OperandDesc: mc.OperandDesc{Role: role, Tie: -1}, Name: list.ArgNames[i], Def: b.recordOf(arg)}
		switch {
		case !o.Def.IsA("DAGOperand"):
			in.Errorf("has the operand %s:$%s, which is not a register class, an immediate or memory", arg, o.Name)
		case o.Name == "":
			in.Errorf("has a %s operand with no name", arg).Notef("write %s:$name", arg)
		case in.operandIndex(o.Name) >= 0:
			in.Errorf("has two operands called $%s", o.Name).
				Notef(`rename one; Constraints = "$src = $dst" makes two operands share a register`)
		case o.Def.IsA("RegisterClass"):
			o.Kind, o.Class = mc.Register, b.classes[o.Def.def]
		case role == mc.Write:
			in.Errorf("has $%s among its results, but only registers can be results", o.Name).
				Notef("move it to (ins ...): memory that is written goes there too")
		default:
			b.readNonRegister(in, &o)
		}
		in.Operands = append(in.Operands, o)
	}
}

func (b *builder) readNonRegister(in *Instruction, o *Operand) {
	o.Kind, o.Bytes = mc.Immediate, uint16(o.Def.Int("EncodedBytes"))
	o.Type, o.Style = o.Def.Def("Type").valueType(), uint8(o.Def.Int("Style"))
	switch {
	case o.Def.IsA("LabelOperand"):
		o.Kind = mc.Label
	case o.Def.IsA("MemoryOperand"):
		size := o.Def.Int("Size")
		if size < 0 || size%8 != 0 || size/8 > math.MaxUint16 {
			in.Errorf("has the memory operand $%s of %d bits", o.Name, size).
				Notef("the size is in bits, and must be from 0 to %d whole bytes", math.MaxUint16)
		}
		o.Kind, o.Bytes = mc.Memory, uint16(size/8)
		if o.Def.IsSet("IndexClass") {
			o.Class = b.classes[o.Def.Def("IndexClass").def]
		}
	}
}

func (in *Instruction) constrain(constraint string) {
	register := func(text string) int {
		text = strings.TrimSpace(text)
		i := in.operandIndex(strings.TrimPrefix(text, "$"))
		if i < 0 || in.Operands[i].Kind != mc.Register {
			in.Errorf("has the constraint %q, but %s is not one of its register operands", constraint, text).
				Notef("its operands are %s", in.operandNames())
			return -1
		}
		return i
	}
	if mark, name, _ := strings.Cut(constraint, "$"); strings.HasPrefix(mark, "@") {
		if i := register("$" + name); i >= 0 {
			in.mark(&in.Operands[i], strings.TrimSpace(mark))
		}
		return
	}
	left, right, ok := strings.Cut(constraint, "=")
	if !ok {
		in.Errorf("has the malformed constraint %q", constraint).Notef(`write "$src = $dst" or "@earlyclobber $dst"`)
		return
	}
	i, j := register(left), register(right)
	if i < 0 || j < 0 {
		return
	}
	first, second := &in.Operands[i], &in.Operands[j]
	switch set := in.b.set; {
	case first.Role == second.Role:
		in.Errorf("ties $%s to $%s, but a tie joins one input and one result", first.Name, second.Name)
	case first.Tie >= 0 || second.Tie >= 0:
		in.Errorf("ties $%s to $%s, but one of them is already tied", first.Name, second.Name)
	case !slices.ContainsFunc(set.Members(first.Class), func(r mc.Reg) bool { return slices.Contains(set.Members(second.Class), r) }):
		in.Errorf("ties $%s to $%s, but %s and %s share no register", first.Name, second.Name, first.Def.Name(), second.Def.Name()).
			Notef("give both the same class")
	default:
		first.Tie, second.Tie = int8(j), int8(i)
	}
}

func (in *Instruction) mark(o *Operand, mark string) {
	switch allocated := in.b.set.Class(o.Class).Units != 0; {
	case mark == "@earlyclobber" && o.Role == mc.Write:
		o.EarlyClobber = true
	case mark == "@writes" && !allocated:
		o.Role = mc.Write
	case mark == "@updates" && !allocated:
		o.Role = mc.ReadWrite
	default:
		in.Errorf("cannot mark $%s with %s", o.Name, mark).
			Notef("@earlyclobber marks a result, and @writes or @updates a register that is never allocated")
	}
}

// typeOperands gives each register and memory operand its data type.
func (in *Instruction) typeOperands() {
	result := in.Desc.Type
	if in.IsSet("ResultType") {
		result = in.Def("ResultType").valueType()
	} else if result != 0 && !in.IsSet("Op") && len(in.matches) > 0 {
		result = in.matches[0].keyType()
	}
	for i := range in.Operands {
		o := &in.Operands[i]
		t := in.Desc.Type
		if o.Role == mc.Write || o.Tie >= 0 {
			t = result
		}
		switch {
		case o.Kind == mc.Register:
			o.Type = registerType(in.b.set, o.Class, t)
		case o.Kind == mc.Memory && o.Type == 0 && o.Bytes > 0:
			o.Type = fillBytes(t, int(o.Bytes))
		}
	}
	exceptions := in.dag("OperandTypes")
	for i, arg := range exceptions.Args {
		at, vt := in.operandIndex(exceptions.ArgNames[i]), in.b.recordOf(arg)
		if at < 0 || !vt.IsA("ValueType") {
			in.Errorf("has %s:$%s in OperandTypes", arg, exceptions.ArgNames[i]).
				Notef("each entry is a type and one of %s", in.operandNames())
			continue
		}
		in.Operands[at].Type = vt.valueType()
	}
}

func registerType(set *mc.Set, c mc.ClassID, t mc.Type) mc.Type {
	switch types, size := set.ClassTypes(c), int(set.Class(c).Bytes); {
	case len(types) == 1 && types[0].Elem() == mc.I1:
		return mc.Pred.WithLanes(types[0].Lanes())
	case len(types) == 1 && t != 0:
		return types[0]
	case t.Bytes() > size:
		return fillBytes(t, size)
	}
	return t
}

// fillBytes returns as many of t's elements as fill size bytes, or one narrower element.
func fillBytes(t mc.Type, size int) mc.Type {
	switch {
	case t == 0:
		return 0
	case t.Bits() > size*8:
		return mc.MakeType(t.Kind(), size*8, 1)
	}
	return t.WithLanes(size * 8 / t.Bits())
}
