// Package edit holds what every pass of the optimiser shares: the function in hand with its analyses, and the
// edits that keep its IR valid.
//
// A pass is a struct whose memory is reused from one function to the next, with a method Run(*edit.Function) that
// reports whether it changed anything. It needs valid IR and leaves valid IR. It asks Allow before each rewrite, and
// calls EdgesChanged after it changes the control flow by hand.
package edit

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Function is a body that is being optimised. The zero value is ready for Begin.
type Function struct {
	Body *ir.Body
	// Aliases also gives the Layout and the effects of instructions.
	analysis.Aliases
	Salvager
	// B folds constants, and checks nothing.
	B ir.Builder
	// MustProgress says that a loop with no side effect may be assumed to end.
	MustProgress bool
	// ForSize is set by optsize and minsize.
	ForSize bool
	// KeepNames says that the result is for people to read.
	KeepNames bool
	// Budget, if set, counts down the rewrites that may still be made.
	Budget *int

	cfg        analysis.CFG
	cfgCurrent bool
	edition    Edition
	intrinsics map[intrinsicKey]*ir.Function
	dead       []*ir.Instruction
}

// Begin names the body that passes work on.
func (f *Function) Begin(body *ir.Body) {
	attributes := body.Function().Attributes
	f.Body, f.B.Unchecked = body, true
	f.EdgesChanged()
	f.MustProgress, f.ForSize = attributes.Has(ir.AttrMustProgress), attributes.Has(ir.AttrOptSize) || attributes.Has(ir.AttrMinSize)
	f.recent = f.recent[:0] // what is shared must not depend on which functions a worker has seen
	f.Aliases.Begin(body)
}

// CFG returns the control-flow graph. It stays as it is until the first call after EdgesChanged.
func (f *Function) CFG() *analysis.CFG {
	if !f.cfgCurrent {
		f.cfg.Compute(f.Body)
		f.cfgCurrent = true
	}
	return &f.cfg
}

// EdgesChanged says that the graph must be computed again.
func (f *Function) EdgesChanged() { f.cfgCurrent, f.edition = false, f.edition+1 }

// An Edition tells one state of the control flow from another.
type Edition int

// Edition returns a number that goes up by one with each call of EdgesChanged or Begin.
func (f *Function) Edition() Edition { return f.edition }

// Allow reports whether one more rewrite may be made. Stopping after so many finds the one that is wrong.
func (f *Function) Allow() bool {
	if f.Budget == nil {
		return true
	}
	*f.Budget--
	return *f.Budget >= 0
}

// Refund takes back the last Allow, for a rewrite that turned out not to apply.
func (f *Function) Refund() {
	if f.Budget != nil {
		*f.Budget++
	}
}

// Junction returns the operands of a && or || of booleans, in either of their forms, and which of the two it is. They are nil for
// any other instruction.
func Junction(inst *ir.Instruction) (x, y *ir.Value, conjunction bool) {
	switch op := inst.Opcode(); {
	case inst.Type() != ir.I1:
	case op == ir.OpAnd || op == ir.OpOr:
		return inst.Operand(0), inst.Operand(1), op == ir.OpAnd
	case op == ir.OpSelect && inst.Operand(2).IsZero():
		return inst.Operand(0), inst.Operand(1), true
	case op == ir.OpSelect && inst.Operand(1).Kind() == ir.KindInt && !inst.Operand(1).IsZero():
		return inst.Operand(0), inst.Operand(2), false
	}
	return nil, nil, false
}

// Replace puts a value in an instruction's place, and erases the instruction.
func Replace(inst *ir.Instruction, with *ir.Value) {
	inst.ReplaceAllUsesWith(with)
	inst.Erase()
}

// Erase erases an instruction that has no uses, and then those that only it needed.
func (f *Function) Erase(inst *ir.Instruction) {
	for f.dead = append(f.dead, inst); len(f.dead) > 0; {
		inst = Pop(&f.dead)
		f.Salvage(inst)
		for i := range inst.NumOperands() {
			operand := inst.Operand(i).AsInstruction()
			if inst.SetOperand(i, nil); operand != nil && operand != inst && !operand.HasUses() && operand.Block() != nil && f.IsRemovable(operand) {
				f.dead = append(f.dead, operand)
			}
		}
		inst.Erase()
	}
}

// EraseIfDead is Erase for a value that may still be needed, or be no instruction.
func (f *Function) EraseIfDead(v *ir.Value) bool {
	inst := v.AsInstruction()
	if inst == nil || inst.HasUses() || inst.Block() == nil || !f.IsRemovable(inst) {
		return false
	}
	f.Erase(inst)
	return true
}

// Settle notes that there is nothing left to do for an instruction, until it is moved or has an operand set.
func Settle(inst *ir.Instruction) { ir.Internal(access.Key{}).Settle(inst) }

// IsSettled reports whether that holds of every instruction in a block.
func IsSettled(block *ir.Block) bool { return ir.Internal(access.Key{}).IsSettled(block) }

// Pop takes the last item off a list.
func Pop[T any](list *[]T) T {
	last := (*list)[len(*list)-1]
	*list = (*list)[:len(*list)-1]
	return last
}

// Made returns the instruction that v is, if it has that opcode, or nil.
func Made(v *ir.Value, op ir.Opcode) *ir.Instruction {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == op {
		return inst
	}
	return nil
}

// intrinsicKey tells the overloads of an intrinsic apart.
type intrinsicKey struct {
	id        ir.Intrinsic
	overloads [3]*ir.Type
}

// Intrinsic calls an intrinsic at the builder's place. The overloads are the types in its name.
func (f *Function) Intrinsic(id ir.Intrinsic, overloads []*ir.Type, result *ir.Type, args ...*ir.Value) *ir.Value {
	key := intrinsicKey{id: id}
	copy(key.overloads[:], overloads)
	callee := f.intrinsics[key]
	if callee == nil {
		params := make([]*ir.Type, len(args))
		for i, arg := range args {
			params[i] = arg.Type()
		}
		if callee = ir.NewFunction(id.Name(overloads...), ir.FunctionType(result, params...)); f.intrinsics == nil {
			f.intrinsics = map[intrinsicKey]*ir.Function{}
		}
		f.intrinsics[key] = callee
	}
	return f.B.Call(callee, args...)
}

// Arithmetic calls an intrinsic such as llvm.smax, whose result and only overload is the type of its first argument.
func (f *Function) Arithmetic(id ir.Intrinsic, args ...*ir.Value) *ir.Value {
	return f.Intrinsic(id, []*ir.Type{args[0].Type()}, args[0].Type(), args...)
}

// Offset returns the address that lies so many bytes past a pointer, within the same object.
func (f *Function) Offset(pointer *ir.Value, offset int64) *ir.Value {
	if offset == 0 {
		return pointer
	}
	return f.B.GEPFlags(ir.I8, ir.FlagInBounds, pointer, f.B.Int(f.IndexType(pointer.Type()), offset))
}

// IndexType returns the integer type of offsets from a pointer.
func (f *Function) IndexType(pointer *ir.Type) *ir.Type {
	return ir.IntType(f.Layout.IndexBits(pointer.AddrSpace()))
}

// Alloca adds a variable to the frame. The builder's place stays as it is.
func (f *Function) Alloca(t *ir.Type, align int) *ir.Instruction {
	inst := f.Body.NewInstructionOf(ir.OpAlloca, ir.PointerType(f.Layout.AllocaAddrSpace()), []*ir.Value{f.B.Int(ir.I32, 1)})
	inst.SetSourceType(t)
	inst.SetAlign(max(align, 1))
	inst.InsertBefore(f.Body.Entry().First())
	return inst
}

// Phi makes a phi with no entries at the start of a block. The builder's place stays as it is.
func (f *Function) Phi(t *ir.Type, block *ir.Block) *ir.Instruction {
	phi := f.Body.NewInstruction(ir.OpPhi, t, 0)
	if first := block.First(); first != nil {
		phi.SetPos(first.Pos())
		phi.InsertBefore(first)
	} else {
		block.Append(phi)
	}
	return phi
}

// Freeze returns v, or a freeze of it if it may be poison.
func (f *Function) Freeze(v *ir.Value) *ir.Value {
	if analysis.IsWellDefined(v) {
		return v
	}
	return f.B.Freeze(v)
}
