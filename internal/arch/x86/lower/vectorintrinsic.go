package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// laneTests gives the immediate of cmpps for each predicate. Without AVX there are only the first eight.
var laneTests = [...]int64{
	ir.FloatOEQ: 0, ir.FloatOLT: 1, ir.FloatOLE: 2, ir.FloatUNO: 3, ir.FloatUNE: 4, ir.FloatUGE: 5, ir.FloatUGT: 6,
	ir.FloatORD: 7, ir.FloatUEQ: 8, ir.FloatULT: 9, ir.FloatULE: 10, ir.FloatONE: 12, ir.FloatOGE: 13, ir.FloatOGT: 14,
	ir.FloatFalse: 11, ir.FloatTrue: 15,
}

func (l *vectors) compareLanes(p ir.Predicate, x, y *ir.Value) mir.VReg {
	typ := isel.TypeOf(x.Type())
	if reg, ok := l.Match(l.packed.compare, typ, isel.Value(x), isel.Value(y), isel.Immediate(laneTests[p])); ok {
		return reg
	}
	s := shuffler{&l.accesses, typ.Elem()}
	switch p {
	case ir.FloatUEQ:
		return s.logic(l.packed.or, halfBytes, vector{reg: l.compareLanes(ir.FloatOEQ, x, y)}, vector{reg: l.compareLanes(ir.FloatUNO, x, y)}).reg
	case ir.FloatONE:
		return s.logic(l.packed.and, halfBytes, vector{reg: l.compareLanes(ir.FloatUNE, x, y)}, vector{reg: l.compareLanes(ir.FloatORD, x, y)}).reg
	}
	return l.compareLanes(p.Swapped(), y, x)
}

// wordIf returns the i32 that is 1 if the flags meet cond, and otherwise 0.
func (l *accesses) wordIf(cond machine.Cond) mir.VReg {
	return l.Emit(isa.MOVZX32rr8, mc.I32, mir.Use(l.setIf(cond)))
}

// byEncoding picks the SSE or the VEX form of an instruction.
func (l *vectors) byEncoding(sse, vex mc.Opcode) mc.Opcode {
	if l.has(isa.FeatureAVX) {
		return vex
	}
	return sse
}

func (l *vectors) compareFirstLanes(call *ir.Instruction, rest string) bool {
	test, precision, _ := strings.Cut(rest, ".")
	t, quiet, signalling := ir.VectorType(4, ir.Float), l.byEncoding(isa.UCOMISSrr, isa.VUCOMISSrr), l.byEncoding(isa.COMISSrr, isa.VCOMISSrr)
	if precision == "sd" {
		t, quiet, signalling = ir.VectorType(2, ir.Double), l.byEncoding(isa.UCOMISDrr, isa.VUCOMISDrr), l.byEncoding(isa.COMISDrr, isa.VCOMISDrr)
	}
	p, ok := ir.FloatUNE, true
	if test != "neq" {
		p, ok = ir.LookupPredicate(ir.OpFCmp, "o"+test)
	}
	if !ok || !takes(call, ir.I32, t, t) {
		return false
	}
	op, flags, x, y := signalling, floatTests[p], call.Arg(0), call.Arg(1)
	if strings.Contains(call.Callee().Name(), ".ucomi") {
		op = quiet
	}
	if flags.swap {
		x, y = y, x
	}
	if l.Emit(op, 0, l.Use(x), l.Use(y)); flags.parity {
		l.Emit(isa.OR8rr, mc.I8, mir.Use(l.setIf(machine.NotEqual)), mir.Use(l.setIf(machine.Parity)))
	}
	l.Result(l.wordIf(flags.cond))
	return true
}

func (l *vectors) testLanes(call *ir.Instruction, rest string) bool {
	var cond machine.Cond
	flags, form, _ := strings.Cut(rest, ".")
	element := ir.I64
	if strings.HasPrefix(form, "ps") {
		element = ir.Float
	} else if strings.HasPrefix(form, "pd") {
		element = ir.Double
	}
	switch flags {
	case "z":
		cond = machine.Equal
	case "c":
		cond = machine.Below
	case "nzc":
		cond = machine.Above
	default:
		return false
	}
	// The operands' type picks the instruction, so it must be the one that the name stands for.
	if call.NumArgs() != 2 || call.Type() != ir.I32 || call.Arg(0).Type().Scalar() != element {
		return false
	}
	_, ok := l.Match(l.packed.test, isel.TypeOf(call.Arg(0).Type()), isel.Value(call.Arg(0)), isel.Value(call.Arg(1)))
	l.Result(l.wordIf(cond))
	return ok
}

// compareStrings selects the string comparisons, by the rest of a name such as pcmpestria128: explicit or implicit
// lengths, an index or a mask, and perhaps a flag in place of that.
func (l *vectors) compareStrings(call *ir.Instruction, rest string) bool {
	bytes, last := ir.VectorType(halfBytes, ir.I8), call.NumArgs()-1
	kind := strings.TrimSuffix(rest, "128")
	if len(kind) < len("estri") || last < 0 || call.Arg(last).Kind() != ir.KindInt {
		return false
	}
	explicit, isMask, flag := kind[0] == 'e', kind[4] == 'm', kind[5:]
	result, control := ir.I32, mir.Imm(int32(uint8(laneIndex(call.Arg(last)))))
	ops := [...]mc.Opcode{l.byEncoding(isa.PCMPISTRIrri, isa.VPCMPISTRIrri), l.byEncoding(isa.PCMPESTRIrri, isa.VPCMPESTRIrri)}
	if isMask {
		result = bytes
		ops = [...]mc.Opcode{l.byEncoding(isa.PCMPISTRMrri, isa.VPCMPISTRMrri), l.byEncoding(isa.PCMPESTRMrri, isa.VPCMPESTRMrri)}
	}
	switch typ := isel.TypeOf(result); {
	case explicit && takes(call, result, bytes, ir.I32, bytes, ir.I32, ir.I8):
		l.Result(l.Emit(ops[1], typ, l.Use(call.Arg(0)), l.Use(call.Arg(2)), control, l.Use(call.Arg(1)), l.Use(call.Arg(3))))
	case !explicit && takes(call, result, bytes, bytes, ir.I8):
		l.Result(l.Emit(ops[0], typ, l.Use(call.Arg(0)), l.Use(call.Arg(1)), control))
	default:
		return false
	}
	if flag == "" {
		return true
	}
	i := strings.Index("acosz", flag)
	l.Result(l.wordIf([...]machine.Cond{machine.Above, machine.Below, machine.Overflow, machine.Sign, machine.Equal}[max(i, 0)]))
	return i >= 0 && !isMask
}

// zeroVectors selects vzeroupper and vzeroall. As far as the IR knows they change no value, so none may be left in a register.
func (l *vectors) zeroVectors(call *ir.Instruction, rest string) bool {
	op := isa.VZEROUPPER
	if rest == "all" {
		op = isa.VZEROALL
	}
	l.EmitRaw(op, 0, l.Func.NewClobbers(machine.VectorUnits))
	return (rest == "upper" || rest == "all") && takes(call, ir.Void)
}

func (l *vectors) gatherIntrinsic(call *ir.Instruction, _ string) bool {
	t := call.Type()
	if call.NumArgs() != 5 || !takes(call, t, t, ir.Ptr, call.Arg(2).Type(), t, ir.I8) {
		return false
	}
	scale, known := call.Arg(4).IntValue()
	for _, t := range [...]*ir.Type{t, call.Arg(2).Type()} {
		known = known && t.IsVector() && t.Elem().Bits() >= 32
	}
	if known = known && isScale(scale); known {
		l.gather(call.Arg(0), mir.At(l.Use(call.Arg(1)), 0), call.Arg(2), call.Arg(3), uint8(scale))
	}
	return known
}

// gathers is by the size of the indices, the size of the elements, whether they are floats, and the size of the registers.
var gathers = [2][2][2][2]mc.Opcode{
	{
		{{isa.VPGATHERDDrm, isa.VPGATHERDDYrm}, {isa.VGATHERDPSrm, isa.VGATHERDPSYrm}},
		{{isa.VPGATHERDQrm, isa.VPGATHERDQYrm}, {isa.VGATHERDPDrm, isa.VGATHERDPDYrm}},
	}, {
		{{isa.VPGATHERQDrm, isa.VPGATHERQDYrm}, {isa.VGATHERQPSrm, isa.VGATHERQPSYrm}},
		{{isa.VPGATHERQQrm, isa.VPGATHERQQYrm}, {isa.VGATHERQPDrm, isa.VGATHERQPDYrm}},
	},
}

func (l *vectors) gather(old *ir.Value, address mir.Address, indices, mask *ir.Value, scale uint8) {
	typ, index := isel.TypeOf(old.Type()), isel.TypeOf(indices.Type())
	forms := gathers[index.Bits()/64][typ.Bits()/64][0]
	if typ.IsFloat() {
		forms = gathers[index.Bits()/64][typ.Bits()/64][1]
	}
	address.Index = l.Use(indices)
	address.Index.Aux = scale
	memory := isel.Memory{Address: address, Type: typ.WithLanes(min(typ.Lanes(), index.Lanes()))}
	l.Result(l.EmitAt(forms[max(typ.Bytes(), index.Bytes())/wideBytes], typ, &memory, l.Use(old), l.Use(mask)))
}

// alternate selects fmaddsub, which subtracts in the even lanes and adds in the odd.
func (l *vectors) alternate(call *ir.Instruction, _ string) bool {
	t := call.Type()
	if !t.IsVector() || !fuses(t, l.Features) || !takes(call, t, t, t, t) {
		return false
	}
	factor := func(v *ir.Value) term { return term{value: v, exclusive: l.endsAtRoot(v)} }
	z := l.termOf(call.Arg(2))
	l.fuse(l.packed.alternating[z.negated], factor(call.Arg(0)), factor(call.Arg(1)), z)
	return true
}
