package lower

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// hooks implements abi.Target.
type hooks struct{ l *Lowerer }

const (
	// A callee preserves x19 to x29, and the low halves of v8 to v15.
	calleeSaved = 0x3ff80000 | machine.HalfSaved
	// preserve_most adds x9 to x15, which a linker's stub leaves alone but the dynamic linker does not.
	mostSaved = calleeSaved | 0xfe00
	// argumentRegisters is how many there are of each kind.
	argumentRegisters = 8
)

var (
	integerUnits = []mir.Unit{0, 1, 2, 3, 4, 5, 6, 7}
	vectorUnits  = []mir.Unit{32, 33, 34, 35, 36, 37, 38, 39}
	// preserve_none passes arguments first in the registers that other conventions save.
	unsavedUnits = []mir.Unit{20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 9, 15}

	standard = abi.Convention{
		IntegerUnits: integerUnits, VectorUnits: vectorUnits, Saved: calleeSaved, Kept: calleeSaved, SiblingCalls: true,
	}
	calleePops = abi.Convention{
		IntegerUnits: integerUnits, VectorUnits: vectorUnits, Saved: calleeSaved, Kept: calleeSaved, MaxPopped: maxFoldedOffset,
	}
	preserveMost = abi.Convention{
		IntegerUnits: integerUnits, VectorUnits: vectorUnits, Saved: mostSaved, NoMustTail: true,
		Kept: mostSaved &^ (1 << 9), // LLVM's callees align their frames through x9, and may not save it
	}
	preserveNone = abi.Convention{IntegerUnits: unsavedUnits, VectorUnits: vectorUnits, Saved: 1 << machine.FP, Kept: 1 << machine.FP}
)

func (hooks) Convention(cc ir.CallConv, variadic bool) *abi.Convention {
	switch {
	case cc == ir.CallConvC || cc == ir.CallConvFast || cc == ir.CallConvCold:
		return &standard
	case cc == ir.CallConvPreserveMost:
		return &preserveMost
	case cc == ir.CallConvTail && !variadic:
		return &calleePops
	case cc == ir.CallConvPreserveNone && !variadic:
		return &preserveNone
	}
	return nil
}

// take gives a piece the next register of its file, if there is one.
func take(a *abi.Assigner, p *abi.Piece) bool {
	used, units := &a.Vectors, a.VectorUnits
	if machine.IsInteger(p.Type) {
		used, units = &a.Integers, a.IntegerUnits
	}
	if *used >= len(units) {
		return false
	}
	p.Unit, *used = units[*used], *used+1
	return true
}

func (h hooks) PlaceArgument(a *abi.Assigner, pieces []abi.Piece, typ *ir.Type) {
	switch p := &pieces[0]; {
	case p.Type == mc.F80:
		h.l.Refuse("the type x86_fp80 is not supported on AArch64")
	case a.Convention == &preserveNone && machine.IsInteger(p.Type) && (p.Type.Bits() < 32 || p.StructResult || isBlock(pieces, typ)):
		// LLVM falls back on the registers of the C convention for these, in a way that no document describes.
		h.l.Refuse("preserve_nonecc with a narrow integer, an array or an sret argument is not supported on AArch64")
	case p.Place == abi.ByValue:
		a.Reserve(p, p.Size, p.Align)
		a.PackedSize = a.StackSize
	case p.StructResult:
		p.Unit = machine.StructResult
	case p.Attributes.Has(ir.AttrNest):
		p.Unit = machine.StaticChain
	case h.l.onDarwin():
		h.placeForDarwin(a, pieces, typ)
	case isBlock(pieces, typ):
		h.placeTogether(a, pieces, typ)
	case len(pieces) == 1:
		placeAlone(a, p, 0)
	default:
		for i, part := range h.l.Signatures.Parts(typ) {
			placeAlone(a, &pieces[i], pick[int64](startsWideInteger(part), 2*abi.WordSize, 0))
		}
	}
}

// isBlock reports whether an argument is an array whose members stay together.
func isBlock(pieces []abi.Piece, typ *ir.Type) bool {
	member := pieces[0].Type
	return typ.Kind() == ir.TypeArray && member != mc.I8 && member != mc.I16 && member != mc.I32 &&
		!slices.ContainsFunc(pieces, func(p abi.Piece) bool { return p.Type != member })
}

func startsWideInteger(part legalize.Part) bool {
	return part.Count > 1 && part.Index == 0 && part.Type == ir.I64
}

// takeTogether gives all the pieces registers, or else uses up their file and reports that there were too few.
func takeTogether(a *abi.Assigner, pieces []abi.Piece) bool {
	used, units := &a.Vectors, a.VectorUnits
	if machine.IsInteger(pieces[0].Type) {
		used, units = &a.Integers, a.IntegerUnits
	}
	if *used+len(pieces) > len(units) {
		*used = len(units)
		return false
	}
	for i := range pieces {
		take(a, &pieces[i])
	}
	return true
}

// placeAlone places one piece. With an alignment, it starts a value of several words, which takes an even register.
func placeAlone(a *abi.Assigner, p *abi.Piece, align int64) {
	if align != 0 && a.Convention != &preserveNone {
		a.Integers += a.Integers & 1
	}
	if size := int64(p.Type.Bytes()); !take(a, p) {
		a.Reserve(p, size, max(size, align))
	}
}

// placeTogether places the members of an array, which is how clang passes a homogeneous aggregate or a small
// struct: all in registers, or all on the stack with no gaps.
func (h hooks) placeTogether(a *abi.Assigner, pieces []abi.Piece, typ *ir.Type) {
	if takeTogether(a, pieces) {
		return
	}
	size, align := int64(pieces[0].Type.Bytes()), int64(h.l.Layout.Align(typ))
	if stated := pieces[0].Attributes.Int(ir.AttrAlignStack); stated != 0 {
		align = int64(stated)
	}
	a.Reserve(&pieces[0], size*int64(len(pieces)), min(align, machine.StackAlign))
	for i := range pieces {
		pieces[i].Place, pieces[i].Offset, pieces[i].Size = abi.OnStack, pieces[0].Offset+size*int64(i), size
	}
}

func (hooks) PlaceResult(_ ir.CallConv, pieces []abi.Piece) bool {
	a := abi.Assigner{Convention: &standard}
	for i := range pieces {
		if !take(&a, &pieces[i]) {
			return false
		}
	}
	return true
}

func (h hooks) Address(pointer *ir.Value) mir.Address {
	address, _ := h.l.address(pointer, anySize)
	return address
}

func (hooks) Offset(address mir.Address, bytes int64) mir.Address { return offsetBy(address, bytes) }
func (h hooks) Pointer(address mir.Address) mir.VReg              { return h.l.pointer(address) }
func (h hooks) Load(from mir.Address, typ mc.Type) mir.VReg       { return h.l.loadFrom(from, typ) }
func (h hooks) StoreValue(to mir.Address, v *ir.Value)            { h.l.storeValue(to, isa.Scaled, v, true) }
func (h hooks) StoreNumber(to mir.Address, typ mc.Type, n int64)  { h.l.storeNumber(to, typ, n) }
func (h hooks) Number(number int64, typ mc.Type) mir.VReg         { return h.l.integer(number, typ) }
func (h hooks) MakeAddress(address isel.ConstantAddress) mir.VReg { return h.l.computeAddress(address) }
func (h hooks) Branch(inst *ir.Instruction)                       { h.l.branch(inst) }
func (h hooks) Switch(inst *ir.Instruction)                       { h.l.switchOn(inst) }
func (h hooks) IndirectBranch(inst *ir.Instruction)               { h.l.indirectBranch(inst) }
func (h hooks) GOTEntry(global *ir.Global) mir.VReg               { return h.l.gotEntry(refTo(global, mc.GOT)) }
func (h hooks) Intrinsic(call *ir.Instruction)                    { h.l.intrinsic(call) }
func (h hooks) InlineAsm(call *ir.Instruction)                    { h.l.inlineAsm(call) }
func (hooks) WidestMove() int64                                   { return 16 }

func (h hooks) Store(to mir.Address, typ mc.Type, value isel.Arg) {
	h.l.storeTo(to, typ, h.l.OperandFor(&value))
}

func (h hooks) AlignUp(base mir.Operand, align int64) mir.VReg {
	raised := h.l.pointer(mir.At(base, int32(align-1)))
	if align == 1 {
		return raised
	}
	return h.l.Emit(isa.ANDXri, mc.I64, mir.Use(raised), imm(-align))
}

func (h hooks) DirectAddress(address isel.ConstantAddress) mir.VReg {
	if ref, ok := h.l.directRef(address); ok {
		return h.l.addressOf(ref)
	}
	return 0
}

func (h hooks) Passed(v *ir.Value) mir.VReg {
	if v.IsLocal() {
		return h.l.Reg(v)
	}
	return h.l.floating(v)
}

func (h hooks) Extend(v *ir.Value, signed bool) mir.VReg {
	if typ := isel.TypeOf(v.Type()); typ >= mc.I32 {
		return h.Passed(v)
	}
	return h.l.extend(v, signed, mc.I32, false)
}

func (h hooks) LowBit(reg mir.VReg) mir.VReg {
	mask, _ := h.l.bitmask(1, mc.I32, false)
	return h.l.Emit(isa.ANDWri, mc.I8, mir.Use(reg), mask)
}

// RepeatByte makes a vector in place, so that it does not live across calls.
func (h hooks) RepeatByte(x *ir.Value, typ mc.Type) mir.VReg {
	l := h.l
	if !typ.IsVector() {
		return l.Emit(isa.MULX, mc.I64, mir.Use(l.extend(x, false, mc.I64, false)), l.number(abi.EveryByte, mc.I64))
	}
	if fill, isConstant := x.UintValue(); isConstant {
		return l.Emit(isa.MOVI_16b, typ, imm(int64(fill)))
	}
	return l.Emit(isa.DUP_16b, typ, l.Use(x))
}

func (h hooks) DirectCall(operands []mir.Operand, callee mir.Ref, access linkage.Access, tail bool) (mc.Opcode, []mir.Operand) {
	if !access.CallThroughGOT {
		return pick(tail, isa.B, isa.BL), append(operands, h.l.Func.NewRef(callee))
	}
	// The emitter loads the address into a scratch register.
	callee.Variant = mc.GOT
	return pick(tail, isa.BR, isa.BLR), append(operands, h.l.Func.NewRef(callee))
}

func (h hooks) IndirectCall(operands []mir.Operand, callee *ir.Value) (mc.Opcode, []mir.Operand) {
	return isa.BLR, append(operands, h.l.Use(callee))
}

func (h hooks) IndirectTailCall(operands []mir.Operand, callee *ir.Value, a *abi.Assigner) (mc.Opcode, []mir.Operand) {
	return isa.BR, append(operands, h.l.Use(callee).In(pick[mir.Unit](a.Convention == &preserveNone, 19, 9)))
}

func (hooks) Return(operands []mir.Operand, popped int64) (mc.Opcode, []mir.Operand) {
	if popped != 0 {
		operands = append(operands, imm(popped).With(mir.Implicit))
	}
	return isa.RET, operands
}

func (h hooks) LoadGuard() mir.VReg {
	l := h.l
	// A spilled address could be overwritten along with the guard, but a floating one is made again.
	guard := l.loadFrom(mir.At(mir.Use(l.gotEntry(l.Func.NewExternal("__stack_chk_guard", mc.GOT))), 0), mc.I64)
	l.Last().Flags |= mir.NoFold
	return guard
}

func (h hooks) CheckGuard(kept mir.Address, smashed, intact isel.Exit, probability float32) {
	h.l.Emit(isa.CMPXrr, 0, mir.Use(h.LoadGuard()), mir.Use(h.l.loadFrom(kept, mc.I64)))
	h.l.jumpIf(machine.NE, fork{smashed, intact, probability})
}

func (l *Lowerer) alloca(inst *ir.Instruction) {
	count, dynamic := l.Slots.Alloca(inst)
	if !dynamic {
		return
	}
	size := hooks{l}.AlignUp(mir.Use(l.multiplyBy(count, l.Layout.AllocSize(inst.SourceType()), mc.I64)), machine.StackAlign)
	address := l.NewVReg(mc.I64)
	l.EmitRaw(mir.OpTarget, 0, machine.DynamicAlloca.Operand(), mir.Def(address).With(mir.Early), mir.Use(size), imm(int64(inst.Align())))
	l.Result(address)
}

func (l *Lowerer) dynamicOffset(call *ir.Instruction) {
	l.PseudoResult(call, machine.DynamicOffset.Operand())
}

// The layout of a va_list, and of the area where va_start finds the argument registers. The offsets in a
// list are negative, and count from the end of each part of the area.
const (
	listStack, listIntegersEnd, listVectorsEnd = 0, 8, 16
	listIntegerOffset, listVectorOffset        = 24, 28
	listSize                                   = 32

	savedVectorSize  = 16
	savedIntegersEnd = argumentRegisters * abi.WordSize
	savedVectorsEnd  = savedIntegersEnd + argumentRegisters*savedVectorSize
)

func (l *Lowerer) startList(call *ir.Instruction) {
	if l.onDarwin() {
		l.startDarwinList(call.Arg(0))
		return
	}
	if l.Entry.SaveArea.IsNone() {
		l.Entry.SaveArea = table.Some(l.Slots.Temporary(savedVectorsEnd))
	}
	named, list, area := &l.Entry.Parameters, hooks{l}.Address(call.Arg(0)), mir.StartOf(l.Entry.SaveArea.Index())
	l.storeTo(offsetBy(list, listStack), mc.I64, mir.Use(l.Slots.Pointer(l.Slots.IncomingAt(round.Up(named.StackSize, abi.WordSize)))))
	l.storeTo(offsetBy(list, listIntegersEnd), mc.I64, mir.Use(l.pointer(offsetBy(area, savedIntegersEnd))))
	l.storeTo(offsetBy(list, listVectorsEnd), mc.I64, mir.Use(l.pointer(offsetBy(area, savedVectorsEnd))))
	integers, vectors := min(named.Integers-len(integerUnits), 0)*abi.WordSize, (named.Vectors-len(vectorUnits))*savedVectorSize
	l.storeNumber(offsetBy(list, listIntegerOffset), mc.I64, int64(vectors)<<32|int64(uint32(integers)))
}

func (h hooks) SaveVariadic(defs []mir.Operand) {
	for _, def := range defs {
		offset := int64(def.Unit) * abi.WordSize
		if def.Unit >= machine.V0 {
			offset = savedIntegersEnd + int64(def.Unit-machine.V0)*savedVectorSize
		}
		h.l.storeTo(offsetBy(mir.StartOf(h.l.Entry.SaveArea.Index()), offset), h.l.Func.VRegs[def.VReg()].Type, mir.Use(def.VReg()))
	}
}

// fetchArgument emits IR for the address of the next variadic argument, and advances the list.
func fetchArgument(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	typ := isel.TypeOf(t)
	size := int64(max(typ.Bytes(), abi.WordSize))
	if typ == 0 || typ == mc.F80 || size > savedVectorSize || typ.IsVector() && typ.Bytes() < abi.WordSize {
		return nil
	}
	at := func(base *ir.Value, offset int64) *ir.Value { return b.GEP(ir.I8, base, b.Int(ir.I64, offset)) }
	counter, end, step := at(list, listVectorOffset), at(list, listVectorsEnd), int64(savedVectorSize)
	if machine.IsInteger(typ) && !t.IsVector() {
		counter, end, step = at(list, listIntegerOffset), at(list, listIntegersEnd), abi.WordSize
	}
	offset, next := b.Load(ir.I32, counter), b.Load(ir.Ptr, list)
	inRegister := b.ICmp(ir.IntSLT, offset, b.Int(ir.I32, 0))
	aligned := b.IntToPtr(b.And(b.PtrToInt(at(next, size-1), ir.I64), b.Int(ir.I64, -size)), ir.Ptr)
	b.Store(b.Select(inRegister, b.Add(offset, b.Int(ir.I32, step)), offset), counter)
	b.Store(b.Select(inRegister, next, at(aligned, size)), list)
	return b.Select(inRegister, b.GEP(ir.I8, b.Load(ir.Ptr, end), offset), aligned)
}

// LegalTarget tells the legaliser what this package selects for a processor with those features.
func (l *Lowerer) LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target {
	return &legalize.Target{
		SelectsIntrinsic: func(callee *ir.Function) bool { return l.selectsIntrinsic(callee, features) },
		SelectsOperation: func(inst *ir.Instruction) bool { return selectsOperation(inst, features) },
		FitsReturn:       abi.FitsReturn(hooks{l}),
		VAArg:            fetchArgument,
		PairCmpXchg:      true,
		Layout:           layout,
		Library:          true,
		LibraryName:      asLongDouble,
		Vectors:          vectorsFor(features),
	}
}

// asLongDouble names a function on fp128 as standard C does, since only glibc has the other names.
func asLongDouble(name string) string {
	if stem, ok := strings.CutSuffix(name, "f128"); ok {
		return stem + "l"
	}
	return name
}

func selectsOperation(inst *ir.Instruction, features mc.Features) bool {
	converts := func(t *ir.Type) bool { return t == ir.Half || t == ir.Float || t == ir.Double }
	computes := func(t *ir.Type) bool { return converts(t) && (t != ir.Half || features.Has(isa.FeatureFP16)) }
	switch from := inst.Operand(0).Type(); inst.Opcode() {
	case ir.OpAtomicRMW:
		return selectsAtomic(inst)
	case ir.OpFPExt, ir.OpFPTrunc:
		return converts(from) && converts(inst.Type()) || from == ir.Float && inst.Type() == ir.BFloat && features.Has(isa.FeatureBF16)
	case ir.OpUIToFP, ir.OpSIToFP:
		return computes(inst.Type())
	case ir.OpFPToUI, ir.OpFPToSI, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFNeg, ir.OpFCmp:
		return computes(from)
	}
	return false
}
