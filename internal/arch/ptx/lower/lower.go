// Package lower selects PTX instructions for IR that has been legalised and shaped.
//
// Arithmetic and intrinsics are covered by the description's patterns, through isel. The Go code here
// does what a pattern cannot say: addresses, orderings, calls, switches and inline PTX. Constants and
// the addresses of variables are floating registers, which emit writes in place where it can.
package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Options are what the module and the command line say about one function.
type Options struct {
	Signature machine.Signature
	Features  mc.Features
	// Version is the least version of PTX that the module will state: 82 for 8.2.
	Version int
	// Legalizer is the one that has just legalised the body.
	Legalizer *legalize.Legalizer
}

// Lowerer selects one function after another, and keeps its memory between them.
type Lowerer struct {
	isel.Selector
	options Options
	layout  *ir.DataLayout
	// slots holds, by value id, the slot of an alloca.
	slots []table.Optional[mir.SlotID]
	// rolled says, by block, that it heads a loop which ptxas must not unroll.
	rolled   []bool
	dispatch switchTests
	pieces   []piece
	text     []byte
}

// New returns a Lowerer.
func New() *Lowerer {
	l := new(Lowerer)
	l.dispatch.l = l
	classOf := make([]mir.Class, len(isa.Set.Classes))
	for id := 1; id < len(classOf); id++ {
		classOf[id] = machine.ClassFor(isa.Set.ClassTypes(mc.ClassID(id))[0])
	}
	l.Init(isel.Target{
		Set: &isa.Set, Patterns: &isa.Patterns, Predicates: true,
		ClassOf: classOf, ClassFor: machine.ClassFor, Constant: l.constant,
	})
	return l
}

// refusal carries an error about the input out of any depth of lowering.
type refusal struct{ err error }

func (l *Lowerer) refuse(format string, args ...any) {
	panic(refusal{l.Root.Errorf(format, args...)})
}

// Run fills f with the machine IR for body, whose control flow is g.
func (l *Lowerer) Run(body *ir.Body, g *isel.Graph, options Options, f *mir.Func) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case refusal:
			err = caught.err
		default:
			panic(caught)
		}
	}()
	l.options, l.layout = options, options.Signature.Layout
	f.Reset()
	l.Begin(body, g, f, options.Features)
	l.slots, l.rolled = graph.Cleared(l.slots, body.NumValues()), graph.Filled(l.rolled, len(body.Blocks()), false)
	for block := range l.Blocks() {
		l.terminator(l.Root)
		for inst := range l.Needed {
			l.instruction(inst)
		}
		if l.rolled[block.Index()] {
			l.Emit(isa.NO_UNROLL, 0)
		}
		if block.Index() == 0 {
			l.Connect()
			l.receiveArguments()
		}
	}
	l.Finish()
	for _, reg := range f.VRegs {
		if reg.Type.Bits() > 64 {
			return body.Function().Errorf("the type %s is not supported in PTX", reg.Type)
		}
	}
	return nil
}

func (l *Lowerer) instruction(inst *ir.Instruction) {
	switch inst.Opcode() {
	case ir.OpCall:
		l.call(inst)
	case ir.OpGetElementPtr:
		l.elementPointer(inst)
	case ir.OpLoad:
		l.load(inst)
	case ir.OpStore:
		l.store(inst)
	case ir.OpExtractElement:
		l.Want(l.joinedLoad(inst))
	case ir.OpAlloca:
		l.alloca(inst)
	case ir.OpAddrSpaceCast:
		l.castSpace(inst)
	case ir.OpFence:
		l.fence(inst.Ordering(), l.scopeOf(inst))
	case ir.OpAtomicRMW:
		l.atomicUpdate(inst)
	case ir.OpCmpXchg:
		l.compareExchange(inst)
	case ir.OpFreeze, ir.OpBitCast:
		l.Result(l.Reg(inst.Operand(0)))
	case ir.OpTrunc, ir.OpPtrToInt, ir.OpIntToPtr:
		l.Result(l.resize(l.Reg(inst.Operand(0)), l.typeOf(inst.Operand(0)), l.typeOf(inst.AsValue()), ir.OpZExt))
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFCmp:
		if !l.floatShortcut(inst) {
			l.byPattern()
		}
	default:
		l.byPattern()
	}
}

// byPattern selects the Root from the tables, and refuses it if they do not cover it.
func (l *Lowerer) byPattern() {
	switch inst := l.Root; {
	case l.Select():
	case inst.Intrinsic() != ir.NotIntrinsic:
		l.refuse("%s is not supported on this processor", inst.Callee().Name())
	default:
		for _, operand := range inst.Operands() {
			l.typeOf(operand) // it refuses a type that PTX lacks
		}
		l.refuse("%s of type %s is not supported in PTX", inst.Opcode(), inst.Type())
	}
}

func (l *Lowerer) typeOf(v *ir.Value) mc.Type { return l.machineType(v.Type()) }

func (l *Lowerer) machineType(t *ir.Type) mc.Type {
	typ := l.MachineType(t)
	if typ == 0 || typ.Bits() > 64 {
		l.refuse("the type %s is not supported in PTX", t)
	}
	return typ
}

// apply emits a binary operation on registers of one type.
func (l *Lowerer) apply(op ir.Opcode, typ mc.Type, x, y mir.VReg) mir.VReg {
	return l.Must(l.OpFor(op), typ, isel.Register(x, typ), isel.Register(y, typ))
}

// test emits an integer comparison, such as "icmp.ult".
func (l *Lowerer) test(name string, typ mc.Type, x, y mir.VReg) mir.VReg {
	return l.Must(l.Patterns.Lookup(name), mc.I1, isel.Register(x, typ), isel.Register(y, typ))
}

// resize truncates an integer, or extends it in the given way.
func (l *Lowerer) resize(reg mir.VReg, from, to mc.Type, extension ir.Opcode) mir.VReg {
	switch {
	case from == to || from == mc.I16 && to == mc.I8:
		return reg
	case from.Bits() > to.Bits():
		extension = ir.OpTrunc
	}
	return l.Must(l.OpFor(extension), to, isel.Register(reg, from))
}

func (l *Lowerer) constant(v *ir.Value) mir.VReg {
	typ := l.typeOf(v)
	if bits, ok := isel.ConstantBits(v); ok || v.IsUndefOrPoison() {
		return l.number(typ, bits)
	}
	address := l.evaluate(v)
	if address.Plus.Global == nil {
		return l.number(typ, address.Addend)
	}
	op := isa.SET_B64
	if g := address.Plus.Global; g.AsVariable() != nil && machine.SpaceOf(g.AsValue()) == machine.Generic {
		op = isa.SET_GENERIC
	}
	l.Emit(op, mc.I64, l.global(address.Plus.Global, address.Addend))
	return l.Float()
}

func (l *Lowerer) evaluate(v *ir.Value) initialisers.Address {
	address, err := initialisers.Evaluate(l.layout, v)
	if err != nil {
		l.refuse("%v", err)
	}
	if address.Plus.Label.IsSome() || address.Minus.Global != nil {
		l.refuse("the constant %s is not supported in PTX", v.OperandString(false))
	}
	return address
}

func (l *Lowerer) number(typ mc.Type, bits int64) mir.VReg {
	op := [...]mc.Opcode{isa.SET_PRED, isa.SET_B16, isa.SET_B32, isa.SET_B64}[machine.ClassFor(typ)]
	l.Emit(op, typ, l.Func.NewImm(bits))
	return l.Float()
}

func (l *Lowerer) global(g *ir.Global, offset int64) mir.Operand {
	if fn := g.AsFunction(); fn != nil && fn.Intrinsic() != ir.NotIntrinsic {
		l.refuse("the address of %s cannot be taken", fn.Name())
	}
	return l.Func.NewRef(mir.Ref{Kind: mir.RefGlobal, Index: int32(g.Index()), Addend: offset})
}

// symbol returns an operand that is spelled as the text, plus an offset.
func (l *Lowerer) symbol(text string, offset int64) mir.Operand {
	ref := l.Func.NewExternal(text, mc.NoVariant)
	ref.Addend = offset
	return l.Func.NewRef(ref)
}

// floatShortcut selects what flags or constants allow beyond the patterns. It reports whether it did.
func (l *Lowerer) floatShortcut(inst *ir.Instruction) bool {
	x, y, flags := inst.Operand(0), inst.Operand(1), inst.Flags()
	var name string
	typ, args := l.typeOf(inst.AsValue()), []isel.Arg{isel.Shared(x), isel.Shared(y)}
	switch one, _ := x.FloatValue(); {
	case inst.Opcode() == ir.OpFCmp:
		if p := inst.Predicate(); p == ir.FloatFalse || p == ir.FloatTrue {
			l.Result(l.number(mc.I1, int64(p&1)))
			return true
		}
		return false
	case inst.Opcode() == ir.OpFDiv && flags.Has(ir.FlagAFn) && typ == mc.F32:
		name = "ptx.approximate.fdiv"
	case inst.Opcode() == ir.OpFDiv && one == 1:
		name, args = "ptx.reciprocal", args[1:]
	case inst.Opcode() == ir.OpFDiv || !flags.Has(ir.FlagContract):
		return false
	case inst.Opcode() == ir.OpFAdd && l.isFusible(x):
		name, args = "llvm.fma", fused(x, y)
	case inst.Opcode() == ir.OpFAdd && l.isFusible(y):
		name, args = "llvm.fma", fused(y, x)
	default:
		name = [...]string{"ptx.fusible.fadd", "ptx.fusible.fsub", "ptx.fusible.fmul"}[inst.Opcode()-ir.OpFAdd]
	}
	result, ok := l.Match(l.Patterns.Lookup(name), typ, args...)
	if ok {
		l.Result(result)
	}
	return ok
}

func (l *Lowerer) isFusible(v *ir.Value) bool {
	product := v.AsInstruction()
	return product != nil && product.Opcode() == ir.OpFMul && product.Flags().Has(ir.FlagContract) && l.CanCover(product)
}

func fused(product, addend *ir.Value) []isel.Arg {
	mul := product.AsInstruction()
	return []isel.Arg{isel.Shared(mul.Operand(0)), isel.Shared(mul.Operand(1)), isel.Shared(addend)}
}
