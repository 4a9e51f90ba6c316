package tdgen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/tablegen"
)

// DefaultPrefix starts the names that td/TargetUnits.td defines. See [tablegen.Options.DefaultPrefix].
const DefaultPrefix = "Default_"

// readIntrinsics reads the functions that an extension defines.
func (b *builder) readIntrinsics() {
	for _, r := range b.derived(DefaultPrefix + "UserIntrinsic") {
		name, results, params := r.Text("FunctionName"), b.irTypes(r.defs("Results")), b.irTypes(r.defs("Params"))
		switch {
		case !token.IsIdentifier("_"+name) || name == "" || strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII }) || unicode.IsDigit(rune(name[0])):
			r.Errorf("has the name %q, which a C function cannot have", name).Notef("use letters, digits and _")
		case b.intrinsicNamed(pattern.CallPrefix+name) != nil:
			r.Errorf("is the second intrinsic with the name %s", name).Notef("give it a name of its own")
		case len(results) > 1 || len(params) > pattern.MaxVariables || slices.Contains(results, ir.Void) || slices.Contains(params, ir.Void):
			r.Errorf("must have at most one result and %d parameters, each with a type", pattern.MaxVariables)
		default:
			b.intrinsics = append(b.intrinsics, defineIntrinsic(r, name, ir.FunctionType(append(results, ir.Void)[0], params...)))
		}
	}
}

func (b *builder) irTypes(defs []*tablegen.Record) (types []*ir.Type) {
	for _, def := range defs {
		if def.Name() == DefaultPrefix+"iPTR" {
			types = append(types, ir.Ptr)
		} else {
			types = append(types, pattern.IRType(b.read(def).valueType()))
		}
	}
	return types
}

func (b *builder) intrinsicNamed(operation string) *pattern.Intrinsic {
	for i := range b.intrinsics {
		if pattern.CallPrefix+b.intrinsics[i].Name == operation {
			return &b.intrinsics[i]
		}
	}
	return nil
}

func defineIntrinsic(r Record, name string, signature *ir.Type) pattern.Intrinsic {
	params := make([]string, len(signature.Params()))
	for i, t := range signature.Params() {
		params[i] = fmt.Sprintf("%v %%%c", t, 'a'+i)
	}
	own := pattern.Intrinsic{Name: name, Signature: signature, Pure: true}
	own.Definition = fmt.Sprintf("define internal %v @%s(%s) nounwind { %s\n}",
		signature.Result(), pattern.CallPrefix+name, strings.Join(params, ", "), r.Text("Meaning"))
	m, err := text.Parse("meaning", []byte(own.Definition))
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		r.Errorf("has a meaning that is not valid IR: %v", err).
			Notef("give the body of a function that takes (%s) and returns %v", strings.Join(params, ", "), signature.Result())
		return own
	}
	for inst := range m.Function(pattern.CallPrefix + name).Body().Instructions() {
		if op := inst.Opcode(); (op != ir.OpLoad && op != ir.OpStore || !isLocal(inst.Pointer())) && (inst.MayHaveSideEffects() || inst.MemoryEffects() != 0) {
			own.Pure = false
		}
	}
	own.Pure = own.Pure && !signature.Result().IsVoid()
	return own
}

// isLocal reports whether a pointer is into the function's own frame.
func isLocal(pointer *ir.Value) bool {
	inst := pointer.AsInstruction()
	for inst != nil && inst.Opcode() == ir.OpGetElementPtr && inst.Operand(0).AsInstruction() != inst {
		inst = inst.Operand(0).AsInstruction()
	}
	return inst != nil && inst.Opcode() == ir.OpAlloca
}
