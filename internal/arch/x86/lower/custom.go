package lower

// This file lowers what an extension adds. A vector too wide for the built-in registers lives in the extension's,
// if they hold its type. Any other value lives in its usual class, and is copied to the extension's registers for
// an instruction that needs it there.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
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
	r.guardPartOf = r.addGuardParts(set)
}

// addGuardParts adds, for each of an extension's classes that can be a write mask, a class without register 0. In
// an encoding, that register means no mask.
func (r *registerFiles) addGuardParts(set *mc.Set) []mir.Class {
	parts := make([]mir.Class, len(set.Classes))
	for op := extension.FirstOpcode(); int(op) < len(set.Descs); op++ {
		at := set.Desc(op).Predicate
		if at < 0 {
			continue
		}
		id := set.Operands(op)[at].Class
		units := set.Class(id).Units
		for _, reg := range set.Members(id) {
			if desc := set.Reg(reg); desc.Encoding == 0 {
				units &^= 1 << desc.Unit.Allocated()
			}
		}
		if parts[id] == 0 && units != set.Class(id).Units {
			parts[id] = mir.Class(len(r.free))
			r.add(set, id, units, r.classOf[id])
			// A mask that is given that register has to be moved, so it comes last.
			for _, order := range [...][]mir.Unit{r.free[r.classOf[id]].Order, r.framed[r.classOf[id]].Order} {
				slices.SortStableFunc(order, func(a, b mir.Unit) int { return int(units>>b&1) - int(units>>a&1) })
			}
		}
	}
	return parts
}

// homeOf returns the extension's file in which values of a type live, or nil.
func (l *operands) homeOf(typ mc.Type) *tdgen.RegisterFile {
	if l.extension == nil {
		return nil
	}
	return l.findHome(typ, l.Features)
}

func (l *operands) findHome(typ mc.Type, features mc.Features) *tdgen.RegisterFile {
	if typ.Bytes() <= widestRegister(features) || typ.Bits() < 8 || typ.Bits() > 64 {
		return nil
	}
	// A type that can never be legal, such as a long mask, is carried as words.
	carries := func(t mc.Type) bool {
		return typ.Elem() == mc.I64 && t.Bytes() == typ.Bytes() && (t.Bits() < 8 || t.Bits() > 64)
	}
	var carrier *tdgen.RegisterFile
	for i := range l.extension.Files {
		switch file := &l.extension.Files[i]; {
		case !features.HasAll(l.Set.Needs(file.Load).Union(l.Set.Needs(file.Store))):
		case slices.Contains(file.Types, typ):
			return file
		case slices.ContainsFunc(file.Types, carries):
			carrier = file
		}
	}
	return carrier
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
			if typ.Bits() < 8 || typ.Bits() > 64 {
				typ = mc.I64.WithLanes(typ.Bytes() / wordSize)
			}
			if t := pattern.IRType(typ); l.findHome(typ, features) != nil && !slices.Contains(types, t) {
				types = append(types, t)
			}
		}
	}
	return types
}

// Claim sets aside the parts of a body that the extension's patterns cover. It comes before the legaliser.
// If remark is not nil, it is told of the patterns that nearly matched.
func (l *Lowerer) Claim(body *ir.Body, features mc.Features, layout *ir.DataLayout, remark func(*ir.Instruction, string)) {
	if l.extension != nil {
		l.claimer.Remark = remark
		l.claimer.Run(body, features, layout, extendedRegisters{l, features})
	}
}

// extendedRegisters implements claim.Registers.
type extendedRegisters struct {
	l        *Lowerer
	features mc.Features
}

func (r extendedRegisters) Holds(t *ir.Type) bool {
	typ := isel.TypeOf(t)
	switch size := typ.Bytes(); {
	case !t.IsVector():
		return typ != 0 && typ != mc.F80 && t != ir.I1
	case t.Elem() == ir.I1:
		return t.Len() > 1 && t.Len() <= maskLanes(r.features) && t.Len()&(t.Len()-1) == 0
	default:
		return ir.IsDataElement(t.Elem()) && size >= halfBytes && size <= widestRegister(r.features) && size&(size-1) == 0 || r.Owns(t)
	}
}

func (r extendedRegisters) Owns(t *ir.Type) bool {
	return t.IsVector() && ir.IsDataElement(t.Elem()) && r.l.findHome(isel.TypeOf(t), r.features) != nil
}

// custom selects a claimed call, or a load or store of one of the extension's types, and reports whether inst is
// one.
func (l *Lowerer) custom(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpCall, ir.OpInvoke:
		if reason := l.claimer.WhyLeft(inst); reason != "" {
			l.RefuseAt(inst, "%s", reason)
		}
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
