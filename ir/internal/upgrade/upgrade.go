// Package upgrade brings IR written for older releases of LLVM up to LLVM 22's form.
//
// The text and bitcode readers share it. It needs a skeleton or body that has been read
// and type-checked, and leaves what LLVM's own reader would.
package upgrade

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

var internal = ir.Internal(access.Key{})

// MemoryEffects returns what one of the function attributes that memory replaced allows.
func MemoryEffects(word string) ir.MemoryEffects {
	var effects ir.MemoryEffects
	switch word {
	case "readonly":
		return ir.AccessRead.Everywhere()
	case "writeonly":
		return ir.AccessWrite.Everywhere()
	}
	if strings.Contains(word, "argmem") {
		effects = effects.With(ir.MemoryArg, ir.AccessReadWrite)
	}
	if strings.Contains(word, "inaccessiblemem") {
		effects = effects.With(ir.MemoryInaccessible, ir.AccessReadWrite)
	}
	return effects
}

// droppedParam returns which parameter an older form of the intrinsic has that the present one lacks,
// and for an alignment, the parameter whose attribute it becomes. Each is -1 if there is none.
func droppedParam(id ir.Intrinsic, signature *ir.Type) (dropped, aligned int) {
	n := len(signature.Params())
	switch id {
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd:
		if n == 2 {
			return 0, -1
		}
	case ir.IntrinsicMaskedLoad, ir.IntrinsicMaskedGather:
		if n == 4 {
			return 1, 0
		}
	case ir.IntrinsicMaskedStore, ir.IntrinsicMaskedScatter:
		if n == 4 {
			return 2, 1
		}
	case ir.IntrinsicMemcpy, ir.IntrinsicMemmove, ir.IntrinsicMemset:
		if n == 5 {
			return 3, 0
		}
	case ir.IntrinsicDbgValue:
		if n == 4 {
			return 1, -1
		}
	}
	return -1, -1
}

func without[T any](list []T, i int) []T {
	if i >= len(list) {
		return list
	}
	return slices.Concat(list[:i], list[i+1:])
}

func withoutParam(signature *ir.Type, attrs *ir.AttributeList, i int) (*ir.Type, *ir.AttributeList) {
	return ir.FunctionType(signature.Result(), without(signature.Params(), i)...),
		ir.NewAttributeList(attrs.Fn(), attrs.Return(), without(attrs.Params(), i)...)
}

// Declaration gives an intrinsic its present signature. Call it on each function of a skeleton.
func Declaration(f *ir.Function) {
	if dropped, _ := droppedParam(f.Intrinsic(), f.ValueType); dropped >= 0 {
		f.ValueType, f.Attributes = withoutParam(f.ValueType, f.Attributes, dropped)
	} else if n := addedFlags(f.Intrinsic(), f.ValueType); n > 0 {
		f.ValueType = withFlags(f.ValueType, n)
	} else if f.Intrinsic() == ir.IntrinsicOther {
		if r := ruleFor(f, f.ValueType); r != nil && r.retype != nil {
			f.ValueType, f.Attributes = r.retype(f.ValueType), nil
		}
	}
}

func recordKind(id ir.Intrinsic) (ir.RecordKind, bool) {
	switch id {
	case ir.IntrinsicDbgValue:
		return ir.DebugValue, true
	case ir.IntrinsicDbgDeclare:
		return ir.DebugDeclare, true
	case ir.IntrinsicDbgAssign:
		return ir.DebugAssign, true
	case ir.IntrinsicDbgLabel:
		return ir.DebugLabel, true
	}
	return 0, false
}

// Needed reports whether inst is a call that [Body] would change.
func Needed(inst *ir.Instruction) bool {
	id := inst.Intrinsic()
	if id == ir.NotIntrinsic || inst.Opcode() != ir.OpCall {
		return false
	}
	if id == ir.IntrinsicOther {
		return ruleFor(inst.Callee().AsFunction(), inst.FunctionType()) != nil && len(inst.Bundles()) == 0
	}
	dropped, _ := droppedParam(id, inst.FunctionType())
	_, debug := recordKind(id)
	return dropped >= 0 || debug || addedFlags(id, inst.FunctionType()) > 0 && len(inst.Bundles()) == 0
}

// Body rewrites calls to older forms of intrinsics, and turns calls to llvm.dbg.* into debug records.
func Body(body *ir.Body) {
	var attrs attributeCache
	for inst := range body.Instructions() {
		if !Needed(inst) {
			continue
		}
		id := inst.Intrinsic()
		if id == ir.IntrinsicOther {
			replace(inst, ruleFor(inst.Callee().AsFunction(), inst.FunctionType()))
			continue
		}
		if n := addedFlags(id, inst.FunctionType()); n > 0 {
			addFlags(inst, n)
		}
		if dropped, aligned := droppedParam(id, inst.FunctionType()); dropped >= 0 {
			inst = dropArgument(inst, dropped, &attrs, aligned)
		}
		if kind, ok := recordKind(id); ok {
			toRecord(inst, kind)
		} else if id == ir.IntrinsicLifetimeStart || id == ir.IntrinsicLifetimeEnd {
			markAlloca(inst)
		}
	}
}

// markAlloca makes a lifetime marker name the alloca itself, as it now must, or else erases it.
func markAlloca(marker *ir.Instruction) {
	if marker.NumArgs() != 1 || marker.Type() != ir.Void {
		return // for the verifier to refuse
	}
	source := marker.Arg(0).AsInstruction()
	for steps := 0; source != nil && keepsAddress(source) && steps < ir.MaxNesting; steps++ {
		source = source.Operand(0).AsInstruction()
	}
	if source != nil && source.Opcode() == ir.OpAlloca && source.Type() == marker.Arg(0).Type() {
		marker.SetOperand(0, source.AsValue())
	} else {
		marker.Erase()
	}
}

func keepsAddress(inst *ir.Instruction) bool {
	for i := 1; i < inst.NumOperands(); i++ {
		if !inst.Operand(i).IsZero() {
			return false
		}
	}
	return inst.Opcode() == ir.OpBitCast || inst.Opcode() == ir.OpGetElementPtr
}

// attributeCache saves working out the same new signature and attributes for call after call.
type attributeCache struct {
	oldType, newType   *ir.Type
	oldAttrs, newAttrs *ir.AttributeList
}

func withAlign(attrs *ir.AttributeList, param int, align uint64) *ir.AttributeList {
	return attrs.WithParam(param, attrs.Param(param).With(ir.Attribute{Kind: ir.AttrAlign, Int: align}))
}

func dropArgument(old *ir.Instruction, dropped int, cache *attributeCache, aligned int) *ir.Instruction {
	if cache.oldType != old.FunctionType() || cache.oldAttrs != old.Attributes() {
		cache.oldType, cache.oldAttrs = old.FunctionType(), old.Attributes()
		cache.newType, cache.newAttrs = withoutParam(cache.oldType, cache.oldAttrs, dropped)
	}
	attrs := cache.newAttrs
	if align, ok := old.Arg(dropped).UintValue(); ok && aligned >= 0 && align != 0 && align&(align-1) == 0 {
		attrs = withAlign(attrs, aligned, align)
		if id := old.Intrinsic(); id == ir.IntrinsicMemcpy || id == ir.IntrinsicMemmove {
			attrs = withAlign(attrs, aligned+1, align) // it was that of both pointers
		}
	}
	n := len(cache.newType.Params())
	call := old.Body().NewInstruction(ir.OpCall, old.Type(), n+1)
	for i := range n {
		if i < dropped {
			call.SetOperand(i, old.Arg(i))
		} else {
			call.SetOperand(i, old.Arg(i+1))
		}
	}
	call.SetCallee(old.Callee())
	call.SetFunctionType(cache.newType)
	call.SetAttributes(attrs)
	call.SetTailKind(old.TailKind())
	call.SetFlags(old.Flags())
	call.SetPos(old.Pos())
	call.CopyMetadata(old)
	call.InsertAfter(old)
	old.ReplaceAllUsesWith(call.AsValue())
	old.Erase()
	internal.InitName(call.AsValue(), old.Name())
	return call
}

// toRecord replaces a well-formed debug call with a record. It leaves any other for the verifier to refuse.
func toRecord(call *ir.Instruction, kind ir.RecordKind) {
	operands := kind.Operands()
	if call.NumArgs() != len(operands)-1 || call.Next() == nil || call.Type() != ir.Void {
		return
	}
	record := call.AddDebugRecord(kind)
	for i := range call.NumArgs() {
		record.SetOperand(operands[i], call.Arg(i).AsMetadata().Ref())
	}
	record.SetOperand(ir.RecordLocation, call.DebugLocRef())
	call.Erase()
}
