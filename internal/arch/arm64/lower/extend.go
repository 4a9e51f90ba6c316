package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// extend widens an integer to typ. If exclusive, only the Root needs the instruction that uses v.
func (l *operands) extend(v *ir.Value, signed bool, typ mc.Type, exclusive bool) mir.VReg {
	from := isel.TypeOf(v.Type())
	if from == typ && v.Type() != ir.I1 {
		return l.Reg(v)
	}
	if v.Kind() == ir.KindInt {
		number, _ := v.IntValue()
		return l.Hoist(l.integer(pick(signed, number, number&(1<<v.Type().Bits()-1)), typ))
	}
	if v.Type() == ir.I1 {
		if exclusive && l.isTest(v) {
			return l.Emit(pick(signed, bySize(typ, isa.CSETMW, isa.CSETMX), isa.CSETW), typ, l.condition(v, true).Operand())
		} else if signed {
			return l.Emit(bySize(typ, isa.SBFXW, isa.SBFXX), typ, l.Use(v), imm(0), imm(1))
		}
	} else if inst := v.AsInstruction(); inst != nil && exclusive {
		if reg := l.extendWithin(inst, signed, from, typ); reg != 0 {
			return reg
		}
	}
	switch from {
	case mc.I8:
		return l.Emit(pick(signed, bySize(typ, isa.SXTBW, isa.SXTBX), isa.UXTBW), typ, l.Use(v))
	case mc.I16:
		return l.Emit(pick(signed, bySize(typ, isa.SXTHW, isa.SXTHX), isa.UXTHW), typ, l.Use(v))
	}
	return l.Emit(pick(signed, isa.SXTWX, isa.MOVWrr), typ, l.Use(v))
}

var signedLoads = [...][2]mc.Opcode{{isa.LDRSBWui, isa.LDRSBXui}, {isa.LDRSHWui, isa.LDRSHXui}, {isa.LDRSWXui, isa.LDRSWXui}}

// extendWithin makes one instruction of an extension and the one before it, or returns zero.
func (l *operands) extendWithin(inst *ir.Instruction, signed bool, from, typ mc.Type) mir.VReg {
	opcode, size := inst.Opcode(), int64(from.Bits())
	if opcode != ir.OpLoad && opcode != ir.OpTrunc && opcode != ir.OpAShr && opcode != ir.OpExtractElement || !l.CanCover(inst) {
		return 0
	}
	switch {
	case opcode == ir.OpLoad && signed:
		return l.loadSigned(inst, typ)
	case opcode == ir.OpExtractElement && signed:
		if lane, ok := inst.Operand(1).UintValue(); ok && lane < uint64(inst.Operand(0).Type().Len()) {
			return l.Emit(bySize(typ, isa.SMOVW_b, isa.SMOVX_b)+mc.Opcode(machine.LogSize(from)), typ, l.Use(inst.Operand(0)), imm(int64(lane)))
		}
	case opcode == ir.OpAShr && signed:
		if at, ok := inst.Operand(1).UintValue(); ok && at < uint64(size) {
			return l.extract(inst.Operand(0), int64(at), size-int64(at), true, typ)
		}
	case opcode == ir.OpTrunc:
		shift := l.Covered(inst.Operand(0), ir.OpLShr)
		if at, ok := constantOperand(shift, ir.OpLShr); ok && at > 0 && at+size <= int64(shift.Type().Bits()) {
			return l.extract(shift.Operand(0), at, size, signed, max(typ, isel.TypeOf(shift.Type())))
		}
	}
	return 0
}

// loadSigned does a load that extends its sign to typ.
func (l *operands) loadSigned(load *ir.Instruction, typ mc.Type) mir.VReg {
	ops := &signedLoads[machine.LogSize(isel.TypeOf(load.Type()))]
	return l.loadWith(bySize(typ, ops[0], ops[1]), load, typ)
}

// signedWidth returns the widest type to which the users of a load extend its sign. It returns zero if none does, or
// if one may want zeros there. It only guides a choice: no user may assume anything of the bits above a value.
func (l *operands) signedWidth(load *ir.Instruction) (wide mc.Type) {
	narrow := load.Type() == ir.I8 || load.Type() == ir.I16
	if !narrow && load.Type() != ir.I32 || l.Function.Debuggable {
		return 0
	}
	for use := range load.Uses() {
		switch user := use.User().AsInstruction(); user.Opcode() {
		case ir.OpSExt:
			if narrow || l.Wanted(user.AsValue()) {
				wide = max(wide, mc.I32, isel.TypeOf(user.Type()))
			}
		case ir.OpZExt:
			return 0
		case ir.OpICmp, ir.OpSwitch:
			if narrow && (user.Opcode() == ir.OpSwitch || !user.Predicate().IsSigned()) {
				return 0
			} else if narrow {
				wide = max(wide, mc.I32)
			}
		}
	}
	return wide
}

// dropSignExtensions deletes those whose work a load has done. It must come before anything relies on the zeros that
// an extension to 32 bits leaves above them.
func (l *operands) dropSignExtensions() {
	f := l.Func
	for i := range f.Insts {
		inst := &f.Insts[i]
		if inst.Flags&mir.Watched == 0 {
			continue
		}
		var wide, narrow mc.Opcode
		switch inst.Op {
		case isa.SXTBW, isa.SXTBX:
			wide, narrow = isa.LDRSBXui, pick(inst.Op == isa.SXTBW, isa.LDRSBWui, isa.LDRSBXui)
		case isa.SXTHW, isa.SXTHX:
			wide, narrow = isa.LDRSHXui, pick(inst.Op == isa.SXTHW, isa.LDRSHWui, isa.LDRSHXui)
		case isa.SXTWX:
			wide, narrow = isa.LDRSWXui, isa.LDRSWXui
		default:
			continue
		}
		const lastMode = isa.LDRBWsxtx - isa.LDRBWui
		operands := f.OperandsOf(inst)
		source := l.Resolve(operands[1].VReg())
		if op := l.DefinitionOf(source).Op; wide <= op && op <= wide+lastMode || narrow <= op && op <= narrow+lastMode {
			f.VRegs[source].Type = max(f.VRegs[source].Type, f.VRegs[operands[0].Value].Type)
			l.Rename(operands[0].VReg(), source)
			*inst = mir.Inst{}
		}
	}
}

// widths implements isel.Widths.
type widths struct{ f *mir.Func }

func (widths) ExtendsFrom(op mc.Opcode) int {
	switch op {
	case isa.UXTBW:
		return 8
	case isa.UXTHW:
		return 16
	case isa.MOVWrr:
		return 32
	case isa.SXTBW, isa.SXTBX:
		return 7
	case isa.SXTHW, isa.SXTHX:
		return 15
	case isa.SXTWX:
		return 31
	}
	return 0
}

func (w widths) RecipeWidth(op mc.Opcode, operands []mir.Operand) int {
	if op == isa.MakeInteger {
		return bitLength(w.f.ImmValue(operands[1]))
	}
	return 64
}

func (w widths) ResultWidth(op mc.Opcode, operands []mir.Operand) int {
	switch {
	case op == isa.UXTBW || op == isa.UMOV_b || isa.LDRBWui <= op && op <= isa.LDRBWsxtx || op == isa.LDARB:
		return 8
	case op == isa.UXTHW || op == isa.UMOV_h || isa.LDRHWui <= op && op <= isa.LDRHWsxtx || op == isa.LDARH:
		return 16
	}
	switch op {
	case isa.CSETW:
		return 1
	case isa.CLZW, isa.CLZX:
		return 7
	case isa.ANDWri:
		return bitLength(int64(uint32(w.f.ImmValue(operands[2]))))
	case isa.ANDXri:
		return bitLength(w.f.ImmValue(operands[2]))
	case isa.LSRWri:
		return 32 - int(operands[2].Value)
	case isa.LSRXri:
		return 64 - int(operands[2].Value)
	case isa.UBFXW, isa.UBFXX:
		return int(operands[3].Value)
	case isa.UBFIZW, isa.UBFIZX:
		return int(operands[2].Value + operands[3].Value)
	case isa.UBFMW:
		return int(operands[3].Value - operands[2].Value + 1)
	}
	if isa.Set.Desc(op).NumDefs == 1 && isa.Set.Class(isa.Set.Operands(op)[0].Class).Bytes == 4 {
		return 32
	}
	return 64
}

func (widths) BoundingInputs(op mc.Opcode) int {
	switch op {
	case isa.ORRWrr, isa.EORWrr:
		return 2
	case isa.MOVWrr, isa.LSRWri, isa.LSRWrr, isa.ANDWrr, isa.BICWrr, isa.UDIVW:
		return 1
	}
	return 0
}
