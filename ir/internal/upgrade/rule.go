package upgrade

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

// A rule replaces the calls of some intrinsics that LLVM no longer has.
type rule struct {
	// names lists them, without "llvm." and without type suffixes. Braces hold alternatives, as in a shell.
	names string
	// params has a letter for each parameter: v for a vector that fills 128-bit registers, f for such a vector
	// of floats, k for a constant integer, w for one of type i32, p for a pointer, and x for anything.
	params string
	// expand builds the replacement, and returns its result. That is nil for an intrinsic that has none.
	expand func(*rewriter) *ir.Value
	// retype is set if the name lives on with another signature, and returns that.
	retype func(old *ir.Type) *ir.Type
}

const intrinsicPrefix = "llvm."

// A family is the rules for some intrinsics whose names start alike. Each is indexed only once a module has such a name.
type family struct {
	prefix string
	byName lazy.Value[map[string]*rule]
}

// Of two families that have a name, the first counts.
var families = [...]family{
	{"llvm.x86.avx512", lazy.Value[map[string]*rule]{Make: func() map[string]*rule { return indexRules(avx512Rules()) }}},
	{"llvm.x86.", lazy.Value[map[string]*rule]{Make: func() map[string]*rule { return indexRules(x86Rules(), x86ShuffleRules()) }}},
	{"llvm.nvvm.", lazy.Value[map[string]*rule]{Make: func() map[string]*rule { return indexRules(nvvmRules()) }}},
	{intrinsicPrefix, lazy.Value[map[string]*rule]{Make: func() map[string]*rule { return indexRules(genericRules()) }}},
}

func indexRules(lists ...[]rule) map[string]*rule {
	byName := map[string]*rule{}
	for _, rules := range lists {
		for i := range rules {
			for pattern := range strings.FieldsSeq(rules[i].names) {
				expandBraces(intrinsicPrefix+pattern, func(name string) { byName[name] = &rules[i] })
			}
		}
	}
	return byName
}

func ruleNamed(name string) *rule {
	for i := range families {
		if f := &families[i]; strings.HasPrefix(name, f.prefix) && f.byName.Get()[name] != nil {
			return f.byName.Get()[name]
		}
	}
	return nil
}

func expandBraces(pattern string, visit func(string)) {
	head, rest, found := strings.Cut(pattern, "{")
	if !found {
		visit(pattern)
		return
	}
	choices, tail, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		expandBraces(head+choice+tail, visit)
	}
}

// ruleFor returns the rule for an intrinsic that has the given signature, or nil.
func ruleFor(f *ir.Function, signature *ir.Type) *rule {
	r := ruleNamed(f.BaseName())
	if r == nil || len(signature.Params()) != len(r.params) || signature.IsVariadic() {
		return nil
	}
	for i, t := range signature.Params() {
		if !fits(r.params[i], t) {
			return nil
		}
	}
	return r
}

func fits(letter byte, t *ir.Type) bool {
	switch letter {
	case 'v', 'f':
		const widest = 512
		return t.Kind() == ir.TypeVector && t.Bits() > 0 && t.Bits()%segmentBits == 0 && t.Bits() <= widest &&
			t.Elem().Bits() >= 8 && segmentBits%t.Elem().Bits() == 0 && (letter == 'v' || t.Elem().IsFloat())
	case 'k':
		return t.IsInt() && t.Bits() <= 64
	case 'w':
		return t == ir.I32
	case 'p':
		return t.IsPointer()
	}
	return true
}

// A rewriter builds what takes the place of one call.
type rewriter struct {
	ir.Builder
	old  *ir.Instruction
	name string // without "llvm." and type suffixes
	args []*ir.Value
}

// replace applies a rule. A call that has the wrong types is left as it is, for the back end to refuse.
func replace(old *ir.Instruction, rule *rule) {
	r := &rewriter{old: old, name: strings.TrimPrefix(old.Callee().AsFunction().BaseName(), intrinsicPrefix)}
	for i := range rule.params {
		if r.args = append(r.args, old.Arg(i)); (rule.params[i] == 'k' || rule.params[i] == 'w') && old.Arg(i).Kind() != ir.KindInt {
			return
		}
	}
	r.NoFold = true
	r.SetInsertAfter(old) // the debug records before the call then stay before its replacement
	next := old.Next()
	result := rule.expand(r)
	if r.Err() != nil || old.Type() != ir.Void && (result == nil || result.Type() != old.Type()) {
		for old.Next() != next {
			next.Prev().Erase()
		}
		return
	}
	if old.Type() != ir.Void {
		old.ReplaceAllUsesWith(result)
	}
	if old.Erase(); old.Type() != ir.Void && result.AsInstruction() != nil && result.Name() == "" {
		internal.InitName(result, old.Name())
	}
}

func (r *rewriter) has(part string) bool { return strings.Contains(r.name, part) }

// immediate returns an argument that the rule's params say is constant.
func (r *rewriter) immediate(i int) int {
	x, _ := r.args[i].UintValue()
	return int(x & 0xFFFF)
}

// intrinsic calls a present intrinsic, with the old call's fast-math flags.
func (r *rewriter) intrinsic(id ir.Intrinsic, args ...*ir.Value) *ir.Value {
	return r.likeOld(r.Intrinsic(id, args...))
}

// named calls a target's intrinsic. The declaration is detached, and joins the module if the body does.
func (r *rewriter) named(name string, result *ir.Type, args ...*ir.Value) *ir.Value {
	params := make([]*ir.Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return r.likeOld(r.Call(ir.NewFunction(intrinsicPrefix+name, ir.FunctionType(result, params...)), args...))
}

func (r *rewriter) likeOld(call *ir.Value) *ir.Value {
	if inst := call.AsInstruction(); inst.Type() == r.old.Type() {
		inst.SetTailKind(r.old.TailKind())
		inst.SetFlags(r.old.Flags())
	}
	return call
}

// callAgain calls the old name, whose declaration a rule's retype has changed.
func (r *rewriter) callAgain(args ...*ir.Value) *ir.Value {
	return r.Call(r.old.Callee().AsFunction(), args...)
}

// calls returns an expansion that passes the arguments on to an intrinsic, followed by any others.
func calls(id ir.Intrinsic, others ...*ir.Value) func(*rewriter) *ir.Value {
	return func(r *rewriter) *ir.Value { return r.intrinsic(id, append(r.args, others...)...) }
}

// converts returns an expansion that casts the argument to the result's type.
func converts(op ir.Opcode) func(*rewriter) *ir.Value {
	return func(r *rewriter) *ir.Value { return r.Cast(op, r.args[0], r.old.Type()) }
}
