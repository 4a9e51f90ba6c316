package emulate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// whyNot returns the reason why a pattern cannot be written as IR, or "".
func whyNot(p pattern.Source) string {
	for _, node := range p.Nodes {
		switch {
		case node.Binds() && !slices.Contains(p.Steps[0].Args, pattern.Arg{Kind: pattern.FromVariable, Value: int32(node.Var)}) &&
			(node.Kind != pattern.Immediate || node.Min != node.Max):
			return "its pattern has a leaf that is none of its operands"
		case node.Kind == pattern.Operation && node.Type == 0 && !pattern.IsStore(node.Name) && !pattern.IsComparison(node.Name) &&
			!strings.HasPrefix(node.Name, pattern.CallPrefix):
			return "its pattern does not give the type of the " + node.Name
		}
	}
	return ""
}

// value is a value of the IR being written. Pointers are integers.
type value struct {
	typ  mc.Type
	name string
}

func (v value) String() string { return spell(v.typ) + " " + v.name }

func spell(t mc.Type) string { return pattern.IRType(t).String() }

// routine is one function while it is written.
type routine struct {
	*writer
	step   pattern.SourceStep
	rest   []pattern.SourceNode
	bound  [pattern.MaxVariables + 1]value
	values int
}

// routine writes the function that computes a pattern's tree from the slots.
func (w *writer) routine(name string, p pattern.Source) {
	r := routine{writer: w, step: p.Steps[0], rest: p.Nodes}
	w.line("define hidden void @%s(ptr %%slots) nounwind {", name)
	if w.count {
		r.define("atomicrmw add ptr @lathe.count.%d, i64 1 monotonic", r.step.Opcode)
	}
	if result := r.tree(); result.typ != 0 {
		w.line("store %s, ptr %s, align 1", result, r.register(resultSlot(w.set, r.step.Opcode)))
	}
	w.line("ret void\n}")
}

func (r *routine) define(format string, args ...any) string {
	r.values++
	name := "%v" + strconv.Itoa(r.values)
	r.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (r *routine) slotAt(offset int) string {
	return r.define("getelementptr i8, ptr %%slots, i64 %d", offset)
}

func (r *routine) word(offset int) string {
	return r.define("load i64, ptr %s, align 1", r.slotAt(offset))
}

// register returns the address at which the content of a slot's register is.
func (r *routine) register(slot int) string {
	var reg mc.Reg
	if explicit := r.set.Operands(r.step.Opcode); slot < len(explicit) {
		reg = r.set.Members(explicit[slot].Class)[0]
	} else {
		reg = implicitRegisters(r.set, r.step.Opcode)[slot-len(explicit)]
	}
	if !isCustom(reg) {
		return r.slotAt(slotBytes * slot)
	}
	index := r.word(slotBytes * slot)
	return r.define("getelementptr %s, ptr %s, i64 %s", r.registerType(), r.define("call ptr @llvm.threadlocal.address.p0(ptr @lathe.registers)"), index)
}

// tree writes the next tree of the pattern, and returns its value.
func (r *routine) tree() value {
	node := r.rest[0]
	r.rest = r.rest[1:]
	switch node.Kind {
	case pattern.Same:
		return r.bound[node.Var]
	case pattern.Operation:
		operands := make([]value, node.Arity)
		for i := range operands {
			operands[i] = r.tree()
		}
		return r.operation(node.Name, node.Type, operands)
	}
	r.bound[node.Var] = r.leaf(node.Node)
	return r.bound[node.Var]
}

func (r *routine) leaf(node pattern.Node) value {
	input := slices.Index(r.step.Args, pattern.Arg{Kind: pattern.FromVariable, Value: int32(node.Var)})
	slot := int(r.set.Desc(r.step.Opcode).NumDefs) + input
	switch {
	case input < 0:
		return r.splat(strconv.FormatInt(node.Min, 10), node.Type)
	case node.Kind == pattern.Immediate:
		return r.splat(r.word(slotBytes*slot), node.Type)
	case node.Kind == pattern.Address:
		return value{mc.I64, r.define("add i64 %s, %s", r.word(slotBytes*slot), r.word(slotBytes*slot+wordBytes))}
	}
	return value{node.Type, r.define("load %s, ptr %s, align 1", spell(node.Type), r.register(slot))}
}

// splat returns a value whose lanes all have the bits of an i64.
func (r *routine) splat(bits string, t mc.Type) value {
	t = cmp.Or(t, mc.I64)
	lane := r.define("trunc i256 %s to i%d", r.define("sext i64 %s to i256", bits), t.Bits())
	lane = r.define("bitcast i%d %s to %s", t.Bits(), lane, spell(t.Elem()))
	if !t.IsVector() {
		return value{t, lane}
	}
	return r.repeat(value{t.Elem(), lane}, t)
}

func (r *routine) repeat(lane value, t mc.Type) value {
	first := value{t, r.define("insertelement %s poison, %s, i64 0", spell(t), lane)}
	return value{t, r.define("shufflevector %s, %s poison, %s zeroinitializer", first, spell(t), spell(mc.I32.WithLanes(t.Lanes())))}
}

func (r *routine) operation(name string, t mc.Type, operands []value) value {
	if result, ok := r.compound(name, t, operands); ok {
		return result
	}
	typed := make([]string, len(operands))
	for i, v := range operands {
		typed[i] = v.String()
	}
	switch {
	case strings.HasPrefix(name, "llvm."):
		return r.intrinsic(name, t, typed...)
	case name == "load":
		return value{t, r.define("load %s, ptr %s, align 1", spell(t), r.define("inttoptr %s to ptr", operands[0]))}
	case name == "store":
		r.line("store %s, ptr %s, align 1", operands[0], r.define("inttoptr %s to ptr", operands[1]))
		return value{}
	case pattern.IsComparison(name):
		return value{mc.I1.WithLanes(operands[0].typ.Lanes()), r.define("%s %s, %s", strings.Replace(name, ".", " ", 1), operands[0], operands[1].name)}
	case len(operands) == 1 && name != "fneg" && name != "freeze":
		return value{t, r.define("%s %s to %s", name, operands[0], spell(t))}
	case len(operands) == 2 && name != "extractelement":
		return value{t, r.define("%s %s, %s", name, operands[0], operands[1].name)}
	}
	return value{t, r.define("%s %s", name, strings.Join(typed, ", "))}
}

// intrinsic calls one by its base name, which the reader completes and declares.
func (r *routine) intrinsic(name string, t mc.Type, args ...string) value {
	if name == "llvm.abs" || name == "llvm.ctlz" || name == "llvm.cttz" {
		args = append(args, "i1 false")
	}
	if t == 0 {
		r.line("call void @%s(%s)", name, strings.Join(args, ", "))
		return value{}
	}
	return value{t, r.define("call %s @%s(%s)", spell(t), name, strings.Join(args, ", "))}
}
