package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// hooks implements abi.Target.
type hooks struct {
	conventions
	l *Lowerer
}

func (h hooks) Address(pointer *ir.Value) mir.Address { return h.l.address(pointer) }
func (h hooks) Offset(address mir.Address, bytes int64) mir.Address {
	return h.l.offsetBy(address, bytes)
}
func (h hooks) Pointer(address mir.Address) mir.VReg              { return h.l.lea(address, mc.I64) }
func (h hooks) AlignUp(base mir.Operand, align int64) mir.VReg    { return h.l.roundUp(base, align) }
func (h hooks) Load(from mir.Address, typ mc.Type) mir.VReg       { return h.l.loadFrom(from, typ) }
func (h hooks) Store(to mir.Address, typ mc.Type, value isel.Arg) { h.l.storeTo(to, typ, value) }
func (h hooks) StoreValue(to mir.Address, v *ir.Value)            { h.l.storeValue(to, v) }
func (h hooks) StoreNumber(to mir.Address, typ mc.Type, n int64)  { h.l.storeNumber(to, typ, n) }
func (h hooks) Number(number int64, typ mc.Type) mir.VReg         { return h.l.integer(number, typ) }
func (h hooks) Passed(v *ir.Value) mir.VReg                       { return h.l.passed(v) }
func (h hooks) Extend(v *ir.Value, signed bool) mir.VReg          { return h.l.extendTo32(v, signed) }
func (h hooks) WidestMove() int64                                 { return h.l.widestMove() }
func (h hooks) MakeAddress(address isel.ConstantAddress) mir.VReg { return h.l.computeAddress(address) }
func (h hooks) Branch(inst *ir.Instruction)                       { h.l.branch(inst) }
func (h hooks) Switch(inst *ir.Instruction)                       { h.l.switchOn(inst) }
func (h hooks) IndirectBranch(inst *ir.Instruction)               { h.l.indirectBranch(inst) }
func (h hooks) GOTEntry(global *ir.Global) mir.VReg               { return h.l.gotEntry(global) }
func (h hooks) Intrinsic(call *ir.Instruction)                    { h.l.intrinsic(call) }
func (h hooks) InlineAsm(call *ir.Instruction)                    { h.l.inlineAsm(call) }
func (h hooks) SaveVariadic(defs []mir.Operand)                   { h.l.saveRegisters(defs) }

func (h hooks) LowBit(reg mir.VReg) mir.VReg {
	return h.l.Emit(isa.AND32ri8, mc.I8, mir.Use(reg), mir.Imm(1))
}

func (h hooks) DirectAddress(address isel.ConstantAddress) mir.VReg {
	if ref, ok := h.l.directRef(address); ok {
		return h.l.addressOf(ref)
	}
	return 0
}

func (h hooks) RepeatByte(x *ir.Value, typ mc.Type) mir.VReg {
	l := h.l
	if typ.IsVector() {
		return l.repeatedByte(x, typ)
	}
	return l.multiplyBy(l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Shared(x)), mc.I64, abi.EveryByte)
}

func (h hooks) DirectCall(operands []mir.Operand, callee mir.Ref, access linkage.Access, tail bool) (mc.Opcode, []mir.Operand) {
	direct, indirect := isa.CALL64pcrel32, isa.CALL64m
	if tail {
		direct, indirect = isa.JMP_4, isa.JMP64m
	}
	switch {
	case access.CallThroughGOT:
		callee.Variant = mc.GOTPCREL
		return indirect, h.l.pcRelative(callee).AppendTo(operands)
	case !access.Local:
		callee.Variant = mc.PLT
	}
	return direct, append(operands, h.l.Func.NewRef(callee))
}

func (h hooks) IndirectCall(operands []mir.Operand, callee *ir.Value) (mc.Opcode, []mir.Operand) {
	if load := h.l.Covered(callee, ir.OpLoad); load != nil {
		return isa.CALL64m, h.l.address(load.Pointer()).AppendTo(operands)
	}
	return isa.CALL64r, append(operands, h.l.Use(callee))
}

func (h hooks) IndirectTailCall(operands []mir.Operand, callee *ir.Value, a *abi.Assigner) (mc.Opcode, []mir.Operand) {
	unit := machine.R11
	if a.Convention == &preserveNone {
		unit = machine.R10
	} else if a.Convention == &systemV && !a.Variadic || a.Convention == &nativeWindows {
		unit = machine.RAX
	}
	return isa.JMP64r, append(operands, h.l.Use(callee).In(unit))
}

func (h hooks) Return(operands []mir.Operand, popped int64) (mc.Opcode, []mir.Operand) {
	if wipe := h.l.Function.Additions.Wipe; wipe.Any && !wipe.OnlyGeneral && !wipe.OnlyArguments {
		h.l.wipeX87(wipe.OnlyUsed)
	}
	if popped != 0 {
		return isa.RETI64, append(operands, mir.Imm(int32(popped)))
	}
	return isa.RET64, operands
}

// stackGuardOffset is where glibc and musl keep the stack protector's value in the thread's block.
const stackGuardOffset = 0x28

func (h hooks) LoadGuard() mir.VReg {
	if h.l.onWindows() {
		return h.l.windowsGuard()
	}
	return h.l.loadFrom(threadWord(stackGuardOffset), mc.I64)
}

func (h hooks) CheckGuard(kept mir.Address, smashed, intact isel.Exit, probability float32) {
	h.l.EmitAt(isa.CMP64rm, 0, &isel.Memory{Address: kept, Type: mc.I64}, mir.Use(h.LoadGuard()))
	h.l.jumpIf(machine.NotEqual, smashed, intact, probability)
}

// The special pieces are the x86_fp80 ones, and the results that are on the x87 stack.

func (h hooks) ReceiveSpecial(whole *ir.Value, p *abi.Piece, from *mir.Address) {
	if from != nil {
		h.l.x87At(isa.LD_F80m, *from, mc.F80)
	} else {
		h.l.checkX87Result(p, whole.AsInstruction().CallConv())
	}
	h.l.receiveX87(whole, p)
}

func (h hooks) ReturnSpecial(part *ir.Value, p *abi.Piece) {
	h.l.checkX87Result(p, h.l.Body.Function().CallConv)
	if p.Type == mc.F80 {
		h.l.pushX87(part, maxX87Depth)
	} else {
		h.l.pushConverted(part)
	}
}
