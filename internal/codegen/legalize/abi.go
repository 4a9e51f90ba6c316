package legalize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// A Part is one legal piece of an argument or result, as LLVM passes it.
type Part struct {
	Type   *ir.Type
	Source *ir.Type // the scalar or vector that it is a piece of, such as i128
	Index  int      // among the pieces of Source, from the least significant
	Count  int      // of the pieces of Source
	Align  int      // that of Source
}

// Parts returns the legal pieces of a type, for the target of the latest [Legalizer.Run]. A legal type
// is its own only part, and void has none. The caller must not change them.
func (l *signatures) Parts(t *ir.Type) []Part {
	key := partsKey{t, l.passesExtras}
	parts, known := l.cache.parts[key]
	if known || t.IsVoid() {
		return parts
	}
	types := []*ir.Type{t}
	switch {
	case t.IsAggregate():
		for _, member := range l.PieceTypes(t) {
			if parts = append(parts, l.Parts(member)...); len(parts) > maxParts {
				l.Fail("a struct or array used as a value may take at most %d registers; keep it in memory", maxParts)
			}
		}
		types = nil
	case l.passedWhole(t):
		l.CheckType(t)
	case t.IsVector():
		types = l.vectors.PartTypes(t)
	default:
		types = l.PieceTypes(t)
	}
	for i, part := range types {
		parts = append(parts, Part{Type: part, Source: t, Index: i, Count: len(types), Align: l.Layout.Align(t)})
	}
	l.cache.parts[key] = parts
	return parts
}

// OperandParts is Parts for inline assembly, which takes the target's extra vector types whole.
func (l *signatures) OperandParts(t *ir.Type) []Part {
	l.passesExtras = true
	parts := l.Parts(t)
	l.passesExtras = false
	return parts
}

type partsKey struct {
	t            *ir.Type
	passesExtras bool
}

// passedWhole reports whether a type is its own only part. Extra types and masks do not change how functions are called.
func (l *signatures) passedWhole(t *ir.Type) bool {
	return l.isLegal(t) && (l.passesExtras || !t.IsVector() || l.vectors.PassesWhole(t))
}

// ReturnsInMemory reports whether a function returns its result through a hidden first argument, as
// with sret. Its body reads that with [ResultAddress], and returns it. Calls already pass it.
func (l *signatures) ReturnsInMemory(signature *ir.Type, cc ir.CallConv) bool {
	result := signature.Result()
	return !l.passedWhole(result) && l.target.FitsReturn != nil && !l.target.FitsReturn(cc, l.Parts(result))
}

// extensionOf returns what the zeroext and signext attributes of either set ask for.
func extensionOf(sets ...*ir.AttributeSet) rewrite.Extension {
	for _, attrs := range sets {
		if attrs.Has(ir.AttrZExt) {
			return rewrite.ZeroExtended
		} else if attrs.Has(ir.AttrSExt) {
			return rewrite.SignExtended
		}
	}
	return rewrite.AnyExtended
}

func calleeAttributes(call *ir.Instruction) *ir.AttributeList {
	if f := call.CalledFunction(); f != nil {
		return f.Attributes
	}
	return nil
}

// appendParts appends the legal parts of v.
func (l *signatures) appendParts(parts []*ir.Value, v *ir.Value, ext rewrite.Extension) []*ir.Value {
	switch t := v.Type(); {
	case l.passedWhole(t):
		return append(parts, v)
	case t.IsInt():
		return append(parts, l.words(v, ext)...)
	case t.IsVector():
		return append(parts, l.vectors.ToParts(v)...)
	}
	for _, member := range l.Pieces(v) {
		parts = l.appendParts(parts, member, rewrite.AnyExtended)
	}
	return parts
}

// fromParts is the inverse of appendParts.
func (l *signatures) fromParts(t *ir.Type, parts []*ir.Value) *ir.Value {
	switch {
	case l.passedWhole(t):
		return parts[0]
	case t.IsInt():
		return l.Compose(t, parts...)
	case t.IsVector():
		return l.vectors.FromParts(t, parts)
	}
	members := l.Values(t.Len())
	for i := range members {
		n := len(l.Parts(t.Member(i)))
		members[i], parts = l.fromParts(t.Member(i), parts[:n]), parts[n:]
	}
	return l.Compose(t, members...)
}

// receive reads an argument or result of illegal type part by part, and makes its users use the value that the
// parts form.
func (l *signatures) receive(whole *ir.Value, ext rewrite.Extension) {
	stand := l.Body.NewPlaceholder(whole.Type())
	for use := range whole.Uses() {
		use.Set(stand)
	}
	layout := l.Parts(whole.Type())
	parts := l.Values(len(layout))
	for i, part := range layout {
		parts[i] = l.ReadPart(whole, i, part.Type)
	}
	v := l.fromParts(whole.Type(), parts)
	if whole.Type().IsInt() {
		l.State(v).Extension = ext
	}
	stand.ReplaceAllUsesWith(v)
	l.State(whole).Replacement = v
}

func (l *signatures) receiveArguments() {
	fn := l.Body.Function()
	l.B.SetInsertBefore(l.Body.Entry().First())
	l.CheckType(fn.FunctionType().Result())
	if l.ReturnsInMemory(fn.FunctionType(), fn.CallConv) {
		l.resultAddress = l.CallInternal(ResultAddress, ir.Ptr)
	}
	for _, arg := range l.Body.Args() {
		if l.passedWhole(arg.Type()) {
			l.CheckType(arg.Type())
		} else {
			l.receive(&arg.Value, extensionOf(arg.Attributes()))
		}
	}
}

// insertAfterResult moves the builder to the first place where inst's result can be read.
func (l *signatures) insertAfterResult(inst *ir.Instruction) {
	if inst.Opcode().IsTerminator() {
		l.B.SetInsertBefore(l.NormalBlock(inst).First())
	} else {
		l.B.SetInsertAfter(inst)
	}
}

// receiveResult keeps an instruction that the selector takes whole, and reads its result part by part. It reports
// no change, since all that it emits comes later in the walk.
func (l *signatures) receiveResult(inst *ir.Instruction) bool {
	if l.passedWhole(inst.Type()) {
		return false
	}
	l.State(&inst.Value).Settled = true
	if inst.Opcode() == ir.OpCallBr {
		l.receiveAtUses(inst)
		return false
	}
	ext := rewrite.AnyExtended
	if inst.IsCall() {
		ext = extensionOf(inst.Attributes().Return(), calleeAttributes(inst).Return())
	}
	l.insertAfterResult(inst)
	l.receive(&inst.Value, ext)
	return false
}

// receiveAtUses reads the outputs of a callbr where they are extracted, which may be on any of its edges.
func (l *signatures) receiveAtUses(inst *ir.Instruction) {
	if !inst.Type().IsStruct() || !l.allLegal(inst.Type().Fields()) {
		l.Fail("an output of callbr must have a type that fits one register")
	}
	for _, use := range slices.Collect(inst.Uses()) {
		user := use.User().AsInstruction()
		if user.Opcode() != ir.OpExtractValue {
			l.Fail("the outputs of a callbr can only be read by extractvalue")
		}
		l.B.SetInsertBefore(user)
		l.Replace(user, l.ReadPart(&inst.Value, int(user.Indices()[0]), user.Type()))
	}
}

func (l *signatures) join(v *ir.Value, ext rewrite.Extension) *ir.Value {
	return l.CallInternal(JoinParts, v.Type(), l.appendParts(l.Values(len(l.Parts(v.Type())))[:0], v, ext)...)
}

// pass gives the illegal arguments and result of a call their parts.
func (l *signatures) pass(call *ir.Instruction) bool {
	for _, bundle := range call.Bundles() {
		for i := bundle.Start; i < bundle.End; i++ {
			if t := call.Operand(i).Type(); !l.isLegal(t) {
				l.Fail("the operand bundle %q cannot hold a value of type %s", bundle.Tag, t)
			}
		}
	}
	isFunction := call.Callee().AsInlineAsm() == nil && call.Intrinsic() == ir.NotIntrinsic
	if isFunction && l.ReturnsInMemory(call.FunctionType(), call.CallConv()) {
		l.passResultSlot(call)
		return true
	}
	var joins []*ir.Value
	l.passesExtras = !isFunction
	for i := range call.NumArgs() {
		if arg := call.Arg(i); !l.passedWhole(arg.Type()) {
			join := l.join(arg, extensionOf(call.Attributes().Param(i), calleeAttributes(call).Param(i)))
			call.SetOperand(i, join)
			joins = append(joins, join)
		}
	}
	for _, join := range joins {
		join.AsInstruction().InsertBefore(call)
		l.State(&call.Value).Settled = true
	}
	l.receiveResult(call)
	l.passesExtras = false
	return len(joins) > 0
}

// passResultSlot rewrites a call whose result does not fit the registers to take an sret argument.
func (l *signatures) passResultSlot(old *ir.Instruction) {
	t, signature := old.Type(), old.FunctionType()
	slot, result := l.resultAddress, ir.Ptr
	if old.TailKind() != ir.MustTail {
		slot, result = l.Slot(t), ir.Void
	}
	call := l.Body.NewInstruction(old.Opcode(), result, old.NumOperands()+1)
	call.SetOperand(0, slot)
	for i := range old.NumOperands() {
		call.SetOperand(i+1, old.Operand(i))
	}
	functionType := ir.FunctionType
	if signature.IsVariadic() {
		functionType = ir.VariadicFunctionType
	}
	call.SetFunctionType(functionType(result, slices.Concat([]*ir.Type{ir.Ptr}, signature.Params())...))
	call.SetCallConv(old.CallConv())
	// The callee's attributes no longer apply once the types differ, so the call takes them over.
	own, callee := old.Attributes(), calleeAttributes(old)
	params := []*ir.AttributeSet{ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrSRet, Type: t})}
	for i := range old.NumArgs() {
		params = append(params, callee.Param(i).With(own.Param(i).All()...))
	}
	call.SetAttributes(ir.NewAttributeList(callee.Fn().With(own.Fn().All()...), nil, params...))
	bundles := slices.Clone(old.Bundles())
	for i := range bundles {
		bundles[i].Start++
		bundles[i].End++
	}
	call.SetBundles(bundles)
	l.B.Insert(call)
	if old.TailKind() == ir.MustTail {
		call.SetTailKind(ir.MustTail)
		old.Block().Last().SetOperand(0, &call.Value)
		l.Erase(old)
		return
	}
	old.Remove()
	l.insertAfterResult(call)
	l.Replace(old, l.B.Load(t, slot))
}

// exit rewrites a ret or resume.
func (l *signatures) exit(inst *ir.Instruction) bool {
	v := inst.Operand(0)
	switch {
	case l.passedWhole(v.Type()):
		return false
	case inst.Opcode() == ir.OpRet && l.resultAddress != nil:
		l.B.Store(v, l.resultAddress)
		inst.SetOperand(0, l.resultAddress)
	default:
		inst.SetOperand(0, l.join(v, extensionOf(l.Body.Function().Attributes.Return())))
		l.State(&inst.Value).Settled = true
	}
	return true
}

func (l *signatures) vaArg(inst *ir.Instruction) bool {
	if l.isLegal(inst.Type()) && l.target.SelectsOperation(inst) {
		return false
	}
	var address *ir.Value
	if l.target.VAArg != nil {
		address = l.target.VAArg(&l.B, inst.Operand(0), inst.Type())
	}
	if address == nil {
		l.Fail("va_arg of type %s is not supported on this target", inst.Type())
	}
	l.Replace(inst, l.B.Load(inst.Type(), address))
	return true
}
