package emulate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// compound writes an operation that is more than one instruction on the same operands, and reports whether name is one.
func (r *routine) compound(name string, t mc.Type, in []value) (result value, ok bool) {
	switch mask := pattern.ShuffleMask(name); {
	case name == pattern.Undefined:
		return value{t, "zeroinitializer"}, true
	case name == pattern.Splat:
		return r.repeat(in[0], t), true
	case name == pattern.MaskedLoad:
		return r.intrinsic(name, t, r.pointer(in[0]), in[1].String(), in[2].String()), true
	case name == pattern.MaskedStore:
		return r.intrinsic(name, 0, in[0].String(), r.pointer(in[1]), in[2].String()), true
	case name == pattern.Gather:
		return r.intrinsic("llvm.masked.gather", t, r.pointers(in), in[1].String(), in[0].String()), true
	case name == pattern.Scatter:
		return r.intrinsic("llvm.masked.scatter", 0, in[0].String(), r.pointers(in), in[1].String()), true
	case name == pattern.SumInAnyOrder:
		return r.intrinsic("llvm.vector.reduce.fadd", t, value{t, "-0.0"}.String(), in[0].String()), true
	case name == pattern.ProductInAnyOrder:
		return r.intrinsic("llvm.vector.reduce.fmul", t, value{t, "1.0"}.String(), in[0].String()), true
	case name == "llvm.vector.partial.reduce.add": // the reader does not know how to complete this name
		return r.intrinsic(fmt.Sprintf("%s.v%d%v.v%d%[3]v", name, t.Lanes(), t.Elem(), in[1].typ.Lanes()), t, in[0].String(), in[1].String()), true
	case mask != nil:
		lanes := make([]string, len(mask))
		for i, lane := range mask {
			lanes[i] = fmt.Sprint("i32 ", lane)
		}
		return value{t, r.define("shufflevector %s, %s, <%d x i32> <%s>", in[0], in[len(in)-1], len(mask), strings.Join(lanes, ", "))}, true
	case strings.HasPrefix(name, pattern.CallPrefix):
		return r.callOwn(name, t, in), true
	}
	return value{}, false
}

func (r *routine) pointer(address value) string {
	return "ptr " + r.define("inttoptr %s to ptr", address)
}

// pointers returns the addresses of the lanes of a gather or a scatter.
func (r *routine) pointers(in []value) string {
	data, base, indices := in[0].typ, in[2], in[3]
	return fmt.Sprintf("<%d x ptr> %s", data.Lanes(), r.define("getelementptr %s, %s, %s", spell(data.Elem()), r.pointer(base), indices))
}

// callOwn calls the definition of one of the extension's intrinsics.
func (r *routine) callOwn(name string, t mc.Type, in []value) value {
	own := r.intrinsics[slices.IndexFunc(r.intrinsics, func(own pattern.Intrinsic) bool { return pattern.CallPrefix+own.Name == name })]
	if !slices.Contains(r.definitions, own.Definition) {
		r.definitions = append(r.definitions, own.Definition)
	}
	args := make([]string, len(in))
	for i, v := range in {
		if args[i] = v.String(); own.Signature.Params()[i].IsPointer() {
			args[i] = r.pointer(v)
		}
	}
	if own.Signature.Result().IsPointer() {
		return value{t, r.define("ptrtoint ptr %s to i64", r.define("call ptr @%s(%s)", name, strings.Join(args, ", ")))}
	}
	return r.intrinsic(name, t, args...)
}
