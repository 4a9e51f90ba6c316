package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/inlineasm"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// To the shared code, x30 is like the stack pointer: a statement that changes it needs the frame of a function that makes calls.
var asmMachine = inlineasm.Machine{
	ImmediateLetters: "inIJKLMNSYZzEF", MemoryLetters: "mQoX",
	StackPointer: machine.LR, FramePointer: machine.FP, PlainAddresses: true,
}

func (l *Lowerer) inlineAsm(call *ir.Instruction) {
	if l.onDarwin() {
		l.checkDarwinAssembly(call)
	}
	inlineasm.Lower(&l.Lowerer, hooks{l}, constraints{l}, &asmMachine, call)
}

// constraints implements inlineasm.Target.
type constraints struct{ l *Lowerer }

// flagOutput is the kind of an output such as "=@cceq", whose Detail is the condition.
const flagOutput = inlineasm.Special

func namedRegister(name string) mc.Reg {
	name = strings.Trim(name, "{}")
	if number, ok := strings.CutPrefix(name, "r"); ok {
		name = "x" + number
	}
	reg, _ := parse.LookupRegister(name)
	return reg
}

func (c constraints) Register(code string, typ mc.Type, parts int) inlineasm.Register {
	r := inlineasm.Register{Kind: inlineasm.Allocated, Class: machine.Vector}
	switch {
	case parts != 1 || typ == 0 || typ == mc.F80:
		return inlineasm.Register{}
	case strings.HasPrefix(code, "{@cc"):
		cond, ok := syntax.ValueOf(format.Condition, strings.TrimSuffix(code[len("{@cc"):], "}"))
		ok = ok && cond <= int64(machine.LE) && machine.IsInteger(typ)
		return inlineasm.Register{Kind: pick(ok, flagOutput, inlineasm.None), Detail: int32(cond)}
	case strings.HasPrefix(code, "{"):
		unit := isa.Set.Reg(namedRegister(code)).Unit
		if r.Fixed = namedRegister(code); r.Fixed == 0 || !c.l.Allocatable.Has(unit) && unit != machine.Scratch && unit != machine.Scratch2 {
			return inlineasm.Register{}
		} else if !c.l.Allocatable.Has(unit) {
			c.l.Refuse("inline assembly may change x16 and x17, but cannot have an operand in them")
		}
		r.Class = pick(unit < machine.V0, machine.General, machine.Vector)
	case code == "r" || code == "g" || code == "X" && machine.IsInteger(typ):
		r.Class = machine.General
	case code == "x" || code == "y":
		r.Class, r.Narrowed = pick(code == "x", machine.LowVector, machine.LowestVector), true
	case code != "w" && code != "X":
		return inlineasm.Register{}
	}
	switch general := r.Class == machine.General; {
	case general == machine.IsInteger(typ):
		r.Type = typ
	case typ.Bytes() > 8:
		return inlineasm.Register{}
	default:
		r.Type = pick(typ.Bytes() == 8, pick(general, mc.I64, mc.F64), pick(general, mc.I32, mc.F32))
	}
	return r
}

func (constraints) Clobbered(name string) (mc.Reg, mir.UnitSet) {
	reg := namedRegister(name)
	if reg == 0 {
		return 0, 0
	}
	return reg, 1 << isa.Set.Reg(reg).Unit
}

func (c constraints) Reinterpret(reg mir.VReg, from, to mc.Type) mir.VReg {
	return c.l.moveTo(reg, from, to)
}

func (c constraints) Immediate(codes inlineasm.Codes, constant inlineasm.Constant) (mir.Operand, bool) {
	if constant.Plus.Global != nil {
		ref, _ := c.l.Constants.DirectRef(constant.ConstantAddress, maxSymbolOffset)
		return c.l.Func.NewRef(ref), codes.Allows("iSX")
	}
	n, bits := constant.Signed, constant.Unsigned
	_, logical32 := format.EncodeBitmask(bits, 32)
	_, logical64 := format.EncodeBitmask(bits, 64)
	if n == 0 && codes.Allows("zZ") {
		return zero, true
	}
	return c.l.Func.NewImm(n), codes.Allows("inX") || codes.Allows("I") && n >= 0 && machine.FitsSum(n) || codes.Allows("J") && n <= 0 && machine.FitsSum(n) ||
		codes.Allows("K") && logical32 || codes.Allows("L") && logical64 ||
		codes.Allows("M") && bits>>32 == 0 && machine.RecipeFor(bits).Length(bits) == 1 || codes.Allows("N") && machine.RecipeFor(bits).Length(bits) == 1
}

func (c constraints) BranchIfEqual(reg mir.VReg, number int32, yes, no isel.Exit, probability float32) {
	c.l.jumpIf(c.l.compareWith(mir.Use(reg), int64(number), mc.I32, machine.EQ), fork{yes, no, probability})
}

func (constraints) SpecialOutput(s *inlineasm.Statement, _ *inlineasm.Constraint, _ *inlineasm.Output) {
	s.Add(mir.AsmOperand{})
}

func (constraints) SpecialInput(s *inlineasm.Statement, c *inlineasm.Constraint, _ inlineasm.Register, _ mc.Type, _ *inlineasm.Output) {
	s.Refuse(c, c.Value.Type())
}

func (constraints) Before(*inlineasm.Statement) {}

func (c constraints) After(s *inlineasm.Statement) {
	for i := range s.Outputs {
		if out := &s.Outputs[i]; out.Register.Kind == flagOutput {
			out.Regs[0] = c.l.Emit(isa.CSETW, out.Type, machine.Cond(out.Register.Detail).Operand())
		}
	}
}

// accessRegister selects llvm.read_register and llvm.write_register: on a system register, which clang
// names by its five numbers, or on a general one that is never allocated.
func (l *Lowerer) accessRegister(call *ir.Instruction) {
	name, writes := call.Arg(0).AsMetadata().Operand(0).Text(), call.NumArgs() == 2
	spelled := name
	if numbers := strings.Split(name, ":"); len(numbers) == 5 {
		spelled = "S" + numbers[0] + "_" + numbers[1] + "_C" + numbers[2] + "_C" + numbers[3] + "_" + numbers[4]
	}
	number, isSystem := syntax.ValueOf(format.SystemRegister, spelled)
	reg := namedRegister(name)
	isReserved := reg == isa.X18 && l.has(isa.FeatureReserveX18) || reg == isa.X28 && l.has(isa.FeatureReserveX28)
	switch {
	case isSystem && writes:
		l.Emit(isa.MSR, 0, imm(number), l.Use(call.Arg(1)))
	case isSystem:
		l.Result(l.Emit(isa.MRS, mc.I64, imm(number)))
	case writes && isReserved:
		l.EmitRaw(isa.MOVXrr, mir.NoFold, mir.Reserved(reg), l.Use(call.Arg(1)))
	case !writes && (isReserved || reg == isa.SP || reg == isa.X29):
		l.Func.Frame.FramePointer = l.Func.Frame.FramePointer || reg == isa.X29
		l.Result(l.pointer(mir.At(mir.Reserved(reg), 0)))
	default:
		l.Refuse("the register %q cannot be %s by name", name, pick(writes, "written", "read"))
	}
}
