package lower

// What an extension adds to lowering. A vector too wide for the built-in registers lives in the extension's,
// if they hold its type. Any other value lives where it always does, and visits them for an instruction that
// wants it there.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// extend adds a class for each of an extension's files, and then for each operand class that is part of a file.
func (r *registerFiles) extend(x *extension.Extension) {
	set := x.Set()
	for _, file := range x.Files {
		for id := range set.Classes {
			if set.Overlap(mc.ClassID(id), file.Class) {
				r.classOf[id] = mir.Class(len(r.free))
			}
		}
		r.add(set, file.Class, set.Class(file.Class).Units, mir.Class(len(r.free)))
	}
	r.partOf = make([]mir.Class, len(set.Classes))
	for id := range set.Classes {
		if units, file := set.Classes[id].Units, r.classOf[id]; units != 0 && units&r.free[file].Units != r.free[file].Units {
			r.partOf[id] = mir.Class(len(r.free))
			r.add(set, mc.ClassID(id), units, file)
		}
	}
}

// homeOf returns the extension's file in which values of a type live, or nil.
func (l *Lowerer) homeOf(typ mc.Type) *tdgen.RegisterFile {
	if l.extension == nil {
		return nil
	}
	return l.findHome(typ, l.Features)
}

func (l *Lowerer) findHome(typ mc.Type, features mc.Features) *tdgen.RegisterFile {
	if typ.Bytes() <= widestRegister(features) || typ.Bits() < 8 || typ.Bits() > 64 {
		return nil
	}
	for i := range l.extension.Files {
		file := &l.extension.Files[i]
		if slices.Contains(file.Types, typ) && features.HasAll(l.Set.Needs(file.Load).Union(l.Set.Needs(file.Store))) {
			return file
		}
	}
	return nil
}

func (l *Lowerer) extendedClassFor(typ mc.Type) mir.Class {
	if file := l.homeOf(typ); file != nil {
		return l.ClassOf[file.Class]
	}
	return l.files.classFor(typ)
}

// extraTypes returns the types that the extension makes legal.
func (l *Lowerer) extraTypes(features mc.Features) (types []*ir.Type) {
	for i := 0; l.extension != nil && i < len(l.extension.Files); i++ {
		for _, typ := range l.extension.Files[i].Types {
			for _, elem := range [...]*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Half, ir.BFloat, ir.Float, ir.Double} {
				if isel.TypeOf(elem) == typ.Elem() && l.findHome(typ, features) != nil {
					types = append(types, ir.VectorType(typ.Lanes(), elem))
				}
			}
		}
	}
	return types
}

// Claim sets aside the parts of a body that the extension's patterns cover. It comes before the legaliser.
func (l *Lowerer) Claim(body *ir.Body, features mc.Features) {
	if l.extension == nil {
		return
	}
	l.claimer.Run(body, features, func(t *ir.Type) bool {
		typ := isel.TypeOf(t)
		if !t.IsVector() {
			return typ != 0 && typ != mc.F80 && t != ir.I1
		}
		size := typ.Bytes()
		return ir.IsDataElement(t.Elem()) && (size >= halfBytes && size <= widestRegister(features) && size&(size-1) == 0 || l.findHome(typ, features) != nil)
	})
}

// custom selects an instruction that is the extension's business, and reports whether it is one.
func (l *Lowerer) custom(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpCall:
		if index, ok := isel.ClaimedBy(inst.Callee().AsFunction()); ok {
			l.SelectClaimed(l.extension.Patterns, index)
			return true
		}
	case ir.OpLoad:
		if typ := isel.TypeOf(inst.Type()); l.homeOf(typ) != nil {
			l.Result(l.loadFrom(l.address(inst.Pointer()), typ))
			return true
		}
	case ir.OpStore:
		if typ := isel.TypeOf(inst.Operand(0).Type()); l.homeOf(typ) != nil {
			l.storeTo(l.address(inst.Pointer()), typ, isel.Shared(inst.Operand(0)))
			return true
		}
	}
	return false
}
