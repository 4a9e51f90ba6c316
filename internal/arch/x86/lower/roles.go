package lower

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// This file selects the AVX-512 intrinsics that a table describes by the role of each argument, such as mask or
// rounding. It also selects gathers and scatters under a mask register.

// roleArguments are the arguments of such a call. Those that it lacks are nil.
type roleArguments struct {
	sources                                                 [3]*ir.Value
	immediate, old, mask, rounding, pointer, indices, scale *ir.Value
	zeroes                                                  bool
}

func argumentsByRole(call *ir.Instruction, roles string) (a roleArguments) {
	for i, role := range []byte(roles) {
		switch arg := call.Arg(i); role {
		case 'i':
			a.immediate = arg
		case 'o':
			a.old = arg
		case 'k', 'z':
			a.mask, a.zeroes = arg, role == 'z'
		case 'r':
			a.rounding = arg
		case 'p':
			a.pointer = arg
		case 'v':
			a.indices = arg
		case 's':
			a.scale = arg
		default:
			a.sources[role-'1'] = arg
		}
	}
	return a
}

// currentRounding is the rounding argument that asks for nothing special.
const currentRounding = 4

// byRoles selects a call to one of isa.Intrinsics, and reports whether it has the right type.
func (l *vectors) byRoles(call *ir.Instruction, intrinsic *isa.Intrinsic) bool {
	if call.NumArgs() != len(intrinsic.Roles) {
		return false
	}
	a, op := argumentsByRole(call, intrinsic.Roles), intrinsic.Form
	if !l.fitsForm(call.Type(), &a, op) {
		return false
	}
	if a.indices != nil {
		l.indexedAccess(op, &a)
		return true
	}
	var storage [mc.MaxOperands]mir.Operand
	var memory *isel.Memory
	sources := slices.DeleteFunc(slices.Clone(a.sources[:]), func(v *ir.Value) bool { return v == nil })
	rounds := a.rounding != nil && laneIndex(a.rounding) != currentRounding && isa.VariantsOf(op).Rounding != 0
	if last := sources[len(sources)-1]; rounds {
		op = isa.VariantsOf(op).Rounding
	} else if a.pointer != nil {
		memory = l.memory(a.pointer, l.Set.Operands(op)[0].Type)
	} else if form, ok := l.Set.Desc(op).MemoryForm(len(sources)); ok && l.canReadFromMemory(last, form) {
		op, memory, sources = form.Opcode, l.memory(last.AsInstruction().Pointer(), isel.TypeOf(last.Type())), sources[:len(sources)-1]
	}
	inputs := storage[:0]
	for i, source := range sources {
		if l.holdsMasks(l.Set.Operands(intrinsic.Form)[1+i].Class) {
			inputs = append(inputs, mir.Use(l.maskOperand(source)))
		} else {
			inputs = append(inputs, l.Use(source))
		}
	}
	if a.immediate != nil {
		inputs = append(inputs, mir.Imm(int32(uint8(laneIndex(a.immediate)))))
	}
	if operands := l.Set.Operands(op); operands[len(operands)-1].Style == format.StyleRounding {
		inputs = append(inputs, mir.Imm(int32(laneIndex(a.rounding)&3)))
	}
	op, inputs = l.underMask(op, inputs, &a)
	typ := isel.TypeOf(call.Type())
	result := l.EmitAt(op, typ, memory, inputs...)
	if a.mask != nil && l.Set.Desc(op).Operation == mc.OpShuffle {
		l.Last().Flags |= mir.NoFold // under a mask, an expansion or compression would move its lanes
	}
	if isel.IsInteger(typ) && l.holdsMasks(l.Set.Operands(op)[0].Class) {
		result = l.Emit(isa.KMOVWrk, typ, mir.Use(result))
	}
	if result != 0 {
		l.Result(result)
	}
	return true
}

func (l *vectors) holdsMasks(class mc.ClassID) bool {
	return class != 0 && l.ClassOf[class] == machine.Mask
}

func (l *vectors) canReadFromMemory(v *ir.Value, form mc.Fold) bool {
	load := l.Covered(v, ir.OpLoad)
	return load != nil && load.Align() >= int(form.Align) && int(l.Set.Operands(form.Opcode)[form.Operand].Bytes) == isel.TypeOf(v.Type()).Bytes()
}

// underMask returns the form of an instruction that obeys the call's mask, and its inputs.
func (l *vectors) underMask(op mc.Opcode, inputs []mir.Operand, a *roleArguments) (mc.Opcode, []mir.Operand) {
	if a.mask == nil || isAllOnes(a.mask) {
		return op, inputs
	}
	variants, mask := isa.VariantsOf(op), mir.Use(l.maskOperand(a.mask))
	switch isTied := l.Set.Operands(op)[0].Tie >= 0; {
	case isTied && a.zeroes:
		return variants.Zeroing, slices.Insert(inputs, 1, mask)
	case isTied:
		return variants.Masked, slices.Insert(inputs, 1, mask)
	case a.old == nil:
		return variants.Masked, slices.Insert(inputs, 0, mask)
	case a.old.IsUndefOrPoison() || mayBeZero(a.old):
		return variants.Zeroing, slices.Insert(inputs, 0, mask)
	}
	return variants.Masked, slices.Insert(inputs, 0, l.Use(a.old), mask)
}

// fitsForm reports whether each argument and the result are of a kind that the instruction takes there.
func (l *vectors) fitsForm(result *ir.Type, a *roleArguments, op mc.Opcode) bool {
	operands := l.Set.Operands(op)
	holds := func(class mc.ClassID, t *ir.Type) bool {
		typ := isel.TypeOf(t)
		return typ != 0 && (l.ClassFor(typ) == l.ClassOf[class] && typ.Bytes() <= max(halfBytes, int(l.Set.Class(class).Bytes)) || l.holdsMasks(class) && t.IsInt())
	}
	for _, constant := range [...]*ir.Value{a.immediate, a.rounding, a.scale} {
		if constant != nil && constant.Kind() != ir.KindInt {
			return false
		}
	}
	for i, source := range a.sources {
		if source != nil && a.indices == nil && !holds(operands[1+i].Class, source.Type()) {
			return false
		}
	}
	switch {
	case a.mask != nil && !holds(isa.VK64, a.mask.Type()), a.pointer != nil && !a.pointer.Type().IsPointer(), a.old != nil && a.old.Type() != result:
		return false
	case a.indices != nil:
		return isScale(int64(laneIndex(a.scale))) && holds(isa.VR512, a.indices.Type()) && holds(isa.VR512, cmp.Or(a.old, a.sources[0]).Type())
	case a.pointer != nil:
		return result.IsVoid()
	}
	return holds(operands[0].Class, result)
}

// indexedAccess emits a gather or a scatter, which has no form without a mask.
func (l *vectors) indexedAccess(op mc.Opcode, a *roleArguments) {
	address := l.address(a.pointer)
	if address.Index.Kind != mir.KindNone || address.Base.Kind == mir.KindPC {
		address = mir.At(l.Use(a.pointer), 0)
	}
	address.Index = l.Use(a.indices)
	address.Index.Aux = uint8(laneIndex(a.scale))
	mask, lanes := mir.Use(l.maskOperand(a.mask)), l.Set.Operands(op)[l.Set.Desc(op).Predicate].Type.Lanes()
	if a.old == nil {
		data := a.sources[0]
		l.EmitAt(op, mc.I1.WithLanes(lanes), &isel.Memory{Address: address, Type: isel.TypeOf(data.Type()).WithLanes(lanes)}, mask, l.Use(data))
		return
	}
	typ := isel.TypeOf(a.old.Type())
	l.Result(l.EmitAt(op, typ, &isel.Memory{Address: address, Type: typ.WithLanes(lanes)}, l.Use(a.old), mask))
	l.Func.VRegs[l.Func.OperandsOf(l.Last())[1].Value].Type = mc.I1.WithLanes(lanes)
}

// indexedForms is by whether it scatters, the size of the indices, the element (i32, i64, f32, f64), and the size of the registers.
var indexedForms = [2][2][4][3]mc.Opcode{
	{
		{
			{isa.VPGATHERDDZ128rm, isa.VPGATHERDDZ256rm, isa.VPGATHERDDZrm},
			{isa.VPGATHERDQZ128rm, isa.VPGATHERDQZ256rm, isa.VPGATHERDQZrm},
			{isa.VGATHERDPSZ128rm, isa.VGATHERDPSZ256rm, isa.VGATHERDPSZrm},
			{isa.VGATHERDPDZ128rm, isa.VGATHERDPDZ256rm, isa.VGATHERDPDZrm},
		},
		{
			{isa.VPGATHERQDZ128rm, isa.VPGATHERQDZ256rm, isa.VPGATHERQDZrm},
			{isa.VPGATHERQQZ128rm, isa.VPGATHERQQZ256rm, isa.VPGATHERQQZrm},
			{isa.VGATHERQPSZ128rm, isa.VGATHERQPSZ256rm, isa.VGATHERQPSZrm},
			{isa.VGATHERQPDZ128rm, isa.VGATHERQPDZ256rm, isa.VGATHERQPDZrm},
		},
	},
	{
		{
			{isa.VPSCATTERDDZ128mr, isa.VPSCATTERDDZ256mr, isa.VPSCATTERDDZmr},
			{isa.VPSCATTERDQZ128mr, isa.VPSCATTERDQZ256mr, isa.VPSCATTERDQZmr},
			{isa.VSCATTERDPSZ128mr, isa.VSCATTERDPSZ256mr, isa.VSCATTERDPSZmr},
			{isa.VSCATTERDPDZ128mr, isa.VSCATTERDPDZ256mr, isa.VSCATTERDPDZmr},
		},
		{
			{isa.VPSCATTERQDZ128mr, isa.VPSCATTERQDZ256mr, isa.VPSCATTERQDZmr},
			{isa.VPSCATTERQQZ128mr, isa.VPSCATTERQQZ256mr, isa.VPSCATTERQQZmr},
			{isa.VSCATTERQPSZ128mr, isa.VSCATTERQPSZ256mr, isa.VSCATTERQPSZmr},
			{isa.VSCATTERQPDZ128mr, isa.VSCATTERQPDZ256mr, isa.VSCATTERQPDZmr},
		},
	},
}

// indexedForm returns the gather or the scatter of so many elements by indices of that width.
func indexedForm(scatters bool, indexBits int, elem mc.Type, lanes int) mc.Opcode {
	forms, kind := &indexedForms[0], elem.Bits()/64
	if scatters {
		forms = &indexedForms[1]
	}
	if elem.IsFloat() {
		kind += 2
	}
	return forms[indexBits/64][kind][lanes*max(indexBits, elem.Bits())/256]
}

// indexedInternal selects rewrite.GatherIndexed or rewrite.ScatterIndexed.
func (l *vectors) indexedInternal(call *ir.Instruction) {
	scatters, roles := call.Type().IsVoid(), "pvsko"
	if scatters {
		roles = "pvsk1"
	}
	a := argumentsByRole(call, roles)
	l.indexedAccess(indexedForm(scatters, a.indices.Type().Elem().Bits(), isel.TypeOf(call.Arg(4).Type().Elem()), a.mask.Type().Len()), &a)
}

// testMasks selects ktestz and ktestc.
func (l *vectors) testMasks(call *ir.Instruction, rest string) bool {
	for i, op := range [...]mc.Opcode{isa.KTESTBkk, isa.KTESTWkk, isa.KTESTDkk, isa.KTESTQkk} {
		for flag, cond := range [...]machine.Cond{machine.Equal, machine.Below} {
			if t := ir.VectorType(8<<i, ir.I1); rest == "zc"[flag:flag+1]+"."+"bwdq"[i:i+1] && takes(call, ir.I32, t, t) {
				l.Emit(op, 0, l.Use(call.Arg(0)), l.Use(call.Arg(1)))
				l.Result(l.wordIf(cond))
				return true
			}
		}
	}
	return false
}

// compareFirstLanesAs selects vcomi, which takes any predicate of vcmp.
func (l *vectors) compareFirstLanesAs(call *ir.Instruction, rest string) bool {
	i := slices.Index([]string{"ss", "sd", "sh"}, rest)
	if i < 0 || call.NumArgs() != 4 {
		return false
	}
	return l.byRoles(call, &isa.Intrinsic{Roles: "12ir", Form: [...]mc.Opcode{isa.VCMPSSZrri, isa.VCMPSDZrri, isa.VCMPSHZrri}[i]})
}
