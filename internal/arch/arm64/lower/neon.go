package lower

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// This file selects the intrinsics behind arm_neon.h that no pattern covers as they stand.

// neonLowering takes the name of one of the architecture's intrinsics, without its prefix.
func neonLowering(name string) lowering {
	name, _ = strings.CutPrefix(name, "neon.")
	if len(name) < 3 {
		return nil
	}
	count := int(name[2] - '0')
	switch kind := name[:2] + name[3:]; {
	case count < 1 || count > 4:
	case count > 1 && (kind == "ld" || kind == "st"):
		return structures(name[0] == 'l', count, interleaved)
	case kind == "ldlane" || kind == "stlane":
		return structures(name[0] == 'l', count, oneLane)
	case kind == "ldr":
		return structures(true, count, replicated)
	case len(name) == 5 && name[2:4] == "1x" && '2' <= name[4] && name[4] <= '4':
		return structures(name[0] == 'l', int(name[4]-'0'), inOrder)
	}
	switch name {
	case "tbl2", "tbl3", "tbl4", "tbx2", "tbx3", "tbx4":
		return func(l *Lowerer, call *ir.Instruction) { l.tableLookUp(call, name[2] == 'x', int(name[3]-'0')) }
	case "sqdmulh.lane", "sqdmulh.laneq":
		return func(l *Lowerer, call *ir.Instruction) { l.byLane(call, isa.SQDMULH_4h) }
	case "sqrdmulh.lane", "sqrdmulh.laneq":
		return func(l *Lowerer, call *ir.Instruction) { l.byLane(call, isa.SQRDMULH_4h) }
	}
	return nil
}

// inVectorRegister returns the type that the patterns give a scalar integer in a vector register.
func inVectorRegister(typ mc.Type) mc.Type {
	if machine.IsInteger(typ) {
		return mc.MakeType(mc.KindFloat, typ.Bits(), 1)
	}
	return typ
}

// onScalars selects an intrinsic whose scalar integers must be moved to vector registers and back.
func (l *vectors) onScalars(call *ir.Instruction) bool {
	args := make([]isel.Arg, call.NumArgs())
	own := isel.TypeOf(call.Type())
	// The first try leaves the constants, which may be immediates.
	for _, constants := range [...]bool{false, true} {
		for i := range args {
			v, typ := call.Arg(i), isel.TypeOf(call.Arg(i).Type())
			if isImmediate := v.IsConstant() && i == len(args)-1; machine.IsInteger(typ) && isImmediate == constants {
				args[i] = isel.Register(l.moveTo(l.Reg(v), typ, inVectorRegister(typ)), inVectorRegister(typ))
			} else if !constants {
				args[i] = isel.Shared(v)
			}
		}
		if result, ok := l.Match(l.OpOf(call), inVectorRegister(own), args...); ok {
			l.Result(l.moveTo(result, inVectorRegister(own), own))
			return true
		}
	}
	return false
}

// constantLane returns an argument that must be a lane of a vector.
func (l *vectors) constantLane(v *ir.Value, vector *ir.Type) mir.Operand {
	lane, ok := v.UintValue()
	if !ok || lane >= uint64(vector.Len()) {
		l.Refuse("the lane must be a constant below %d", vector.Len())
	}
	return imm(int64(lane))
}

func (l *vectors) byLane(call *ir.Instruction, first mc.Opcode) {
	typ := isel.TypeOf(call.Type())
	l.expect(call, call.NumArgs() == 3 && typ.IsVector() && (typ.Elem() == mc.I16 || typ.Elem() == mc.I32) && call.Arg(1).Type().IsVector())
	spread := l.Emit(isa.DUPlane_8b+intShape(typ), typ, l.Use(call.Arg(1)), l.constantLane(call.Arg(2), call.Arg(1).Type()))
	l.Result(l.Emit(first+floatShape(typ), typ, l.Use(call.Arg(0)), mir.Use(spread)))
}

// expect refuses a call of an intrinsic unless it has the right signature.
func (l *vectors) expect(call *ir.Instruction, isRight bool) {
	if !isRight {
		l.Refuse("%s is not supported with these types", call.Callee().Name())
	}
}

// nextList returns the first of four registers in a row. The allocator knows no such lists, so they take turns
// among the registers that it uses last, and each list's values can stay while the next few are in use.
func (l *vectors) nextList() mir.Unit {
	l.lists++
	return machine.V0 + 16 + 4*mir.Unit(l.lists%4)
}

func (l *vectors) tableLookUp(call *ir.Instruction, keeps bool, count int) {
	typ, first := isel.TypeOf(call.Type()), l.nextList()
	l.expect(call, typ.IsVector() && call.NumArgs() == count+pick(keeps, 2, 1))
	var inputs []mir.Operand
	for i := range call.NumArgs() {
		input := l.Use(call.Arg(i))
		if place := i - pick(keeps, 1, 0); 0 <= place && place < count {
			input = input.In(first + mir.Unit(place))
		}
		inputs = append(inputs, input)
	}
	l.Result(l.Emit(pick(keeps, isa.TBX1_8b, isa.TBL1_8b)+mc.Opcode(2*(count-1))+byteShape(typ), typ, inputs...))
}

// arrangement says how the elements of several registers lie in memory.
type arrangement uint8

const (
	inOrder arrangement = iota
	interleaved
	oneLane
	replicated
)

// structureOps gives the first form of each store, then of each load, by arrangement and number of registers from two.
var structureOps = [2][4][3]mc.Opcode{
	{{isa.ST1x2_8b, isa.ST1x3_8b, isa.ST1x4_8b}, {isa.ST2_8b, isa.ST3_8b, isa.ST4_8b}, {isa.ST2lane_b, isa.ST3lane_b, isa.ST4lane_b}},
	{
		{isa.LD1x2_8b, isa.LD1x3_8b, isa.LD1x4_8b}, {isa.LD2_8b, isa.LD3_8b, isa.LD4_8b},
		{isa.LD2lane_b, isa.LD3lane_b, isa.LD4lane_b}, {isa.LD2R_8b, isa.LD3R_8b, isa.LD4R_8b},
	},
}

func structures(loads bool, count int, how arrangement) lowering {
	return func(l *Lowerer, call *ir.Instruction) {
		inputs := pick(loads && how != oneLane, 0, count)
		l.expect(call, count > 1 && call.NumArgs() == inputs+pick(how == oneLane, 2, 1) && (!loads || call.Type().IsStruct() && call.Type().Len() == count))
		vector := call.Arg(0).Type()
		if loads {
			vector = call.Type().Member(0)
		}
		l.expect(call, vector.IsVector())
		l.accessStructures(call, loads, count, pick(how == interleaved && vector.Len() == 1, inOrder, how), vector)
	}
}

func (l *vectors) accessStructures(call *ir.Instruction, loads bool, count int, how arrangement, vector *ir.Type) {
	typ, first := isel.TypeOf(vector), l.nextList()
	var results [4]mir.VReg
	var defs, uses []mir.Operand
	for i := range count {
		unit := first + mir.Unit(i)
		if loads {
			results[i] = l.NewVReg(typ)
			defs = append(defs, mir.Def(results[i]).In(unit))
		}
		if !loads || how == oneLane {
			uses = append(uses, l.Use(call.Arg(i)).In(unit).With(pick(loads, mir.Implicit, 0)))
		}
	}
	operands, shape := slices.Clip(pick(loads, defs, uses)), intShape(typ)
	if how == oneLane {
		operands, shape = append(operands, l.constantLane(call.Arg(count), vector)), mc.Opcode(machine.LogSize(typ.Elem()))
	}
	operands = mir.At(l.Use(call.Arg(call.NumArgs()-1)), 0).AppendTo(operands)
	l.EmitRaw(structureOps[pick(loads, 1, 0)][how][count-2]+machine.StructureForms*shape, 0, append(operands, pick(loads, uses, nil)...)...)
	if l.Last().Type = typ; loads {
		l.DefineParts(results[:count]...)
	}
}
