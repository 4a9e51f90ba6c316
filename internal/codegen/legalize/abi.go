package legalize

import (
	"slices"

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
func (l *Legalizer) Parts(t *ir.Type) []Part {
	key := partsKey{t, l.passesExtras}
	parts, known := l.cache.parts[key]
	if known || t.IsVoid() {
		return parts
	}
	types := []*ir.Type{t}
	switch {
	case t.IsAggregate():
		for _, member := range l.pieceTypes(t) {
			if parts = append(parts, l.Parts(member)...); len(parts) > maxParts {
				l.fail("a struct or array used as a value may take at most %d registers; keep it in memory", maxParts)
			}
		}
		types = nil
	case l.passedWhole(t):
		l.checkExotic(t)
	case t.IsVector():
		types = l.vectorPartTypes(t)
	default:
		types = l.pieceTypes(t)
	}
	for i, part := range types {
		parts = append(parts, Part{Type: part, Source: t, Index: i, Count: len(types), Align: l.layout.Align(t)})
	}
	l.cache.parts[key] = parts
	return parts
}

// OperandParts is Parts for inline assembly, which takes the target's extra vector types whole.
func (l *Legalizer) OperandParts(t *ir.Type) []Part {
	l.passesExtras = true
	parts := l.Parts(t)
	l.passesExtras = false
	return parts
}

type partsKey struct {
	t            *ir.Type
	passesExtras bool
}

// passedWhole reports whether a type is its own only part. Extra types do not change how functions are called.
func (l *Legalizer) passedWhole(t *ir.Type) bool {
	return l.isLegal(t) && (l.passesExtras || !t.IsVector() || !l.isExtra(t))
}

// ReturnsInMemory reports whether a function returns its result through a hidden first argument, as
// with sret. Its body reads that with [ResultAddress], and returns it. Calls already pass it.
func (l *Legalizer) ReturnsInMemory(signature *ir.Type, cc ir.CallConv) bool {
	result := signature.Result()
	return !l.passedWhole(result) && l.target.FitsReturn != nil && !l.target.FitsReturn(cc, l.Parts(result))
}

// extensionOf returns what the zeroext and signext attributes of either set ask for.
func extensionOf(sets ...*ir.AttributeSet) extension {
	for _, attrs := range sets {
		if attrs.Has(ir.AttrZExt) {
			return zeroExtended
		} else if attrs.Has(ir.AttrSExt) {
			return signExtended
		}
	}
	return anyExtended
}

func calleeAttributes(call *ir.Instruction) *ir.AttributeList {
	if f := call.CalledFunction(); f != nil {
		return f.Attributes
	}
	return nil
}

// appendParts appends the legal parts of v.
func (l *Legalizer) appendParts(parts []*ir.Value, v *ir.Value, ext extension) []*ir.Value {
	switch t := v.Type(); {
	case l.passedWhole(t):
		return append(parts, v)
	case t.IsInt():
		return append(parts, l.words(v, ext)...)
	case t.IsVector():
		return append(parts, l.vectorToParts(v)...)
	}
	for _, member := range l.pieces(v) {
		parts = l.appendParts(parts, member, anyExtended)
	}
	return parts
}

// fromParts is the inverse of appendParts.
func (l *Legalizer) fromParts(t *ir.Type, parts []*ir.Value) *ir.Value {
	switch {
	case l.passedWhole(t):
		return parts[0]
	case t.IsInt():
		return l.compose(t, parts...)
	case t.IsVector():
		return l.vectorFromParts(t, parts)
	}
	members := l.values(t.Len())
	for i := range members {
		n := len(l.Parts(t.Member(i)))
		members[i], parts = l.fromParts(t.Member(i), parts[:n]), parts[n:]
	}
	return l.compose(t, members...)
}

// receive reads an argument or result of illegal type part by part, and gives its users the outcome.
func (l *Legalizer) receive(whole *ir.Value, ext extension) {
	stand := l.body.NewPlaceholder(whole.Type())
	for use := range whole.Uses() {
		use.Set(stand)
	}
	layout := l.Parts(whole.Type())
	parts := l.values(len(layout))
	for i, part := range layout {
		parts[i] = l.readPart(whole, i, part.Type)
	}
	v := l.fromParts(whole.Type(), parts)
	if whole.Type().IsInt() {
		l.state(v).extension = ext
	}
	stand.ReplaceAllUsesWith(v)
	l.state(whole).replacement = v
}

func (l *Legalizer) receiveArguments() {
	fn := l.body.Function()
	l.b.SetInsertBefore(l.body.Entry().First())
	l.checkExotic(fn.FunctionType().Result())
	if l.ReturnsInMemory(fn.FunctionType(), fn.CallConv) {
		l.resultAddress = l.internal(ResultAddress, ir.Ptr)
	}
	for _, arg := range l.body.Args() {
		if l.passedWhole(arg.Type()) {
			l.checkExotic(arg.Type())
		} else {
			l.receive(&arg.Value, extensionOf(arg.Attributes()))
		}
	}
}

// insertAfterResult moves the builder to the first place where inst's result can be read.
func (l *Legalizer) insertAfterResult(inst *ir.Instruction) {
	if inst.Opcode().IsTerminator() {
		l.b.SetInsertBefore(l.normalBlock(inst).First())
	} else {
		l.b.SetInsertAfter(inst)
	}
}

// receiveResult settles an instruction that the selector takes whole. It reports no change,
// since all that it emits comes later in the walk.
func (l *Legalizer) receiveResult(inst *ir.Instruction) bool {
	if l.passedWhole(inst.Type()) {
		return false
	}
	l.state(&inst.Value).settled = true
	if inst.Opcode() == ir.OpCallBr {
		l.receiveAtUses(inst)
		return false
	}
	ext := anyExtended
	if inst.IsCall() {
		ext = extensionOf(inst.Attributes().Return(), calleeAttributes(inst).Return())
	}
	l.insertAfterResult(inst)
	l.receive(&inst.Value, ext)
	return false
}

// receiveAtUses reads the outputs of a callbr where they are extracted, which may be on any of its edges.
func (l *Legalizer) receiveAtUses(inst *ir.Instruction) {
	if !inst.Type().IsStruct() || !l.allLegal(inst.Type().Fields()) {
		l.fail("an output of callbr must have a type that fits one register")
	}
	for _, use := range slices.Collect(inst.Uses()) {
		user := use.User().AsInstruction()
		if user.Opcode() != ir.OpExtractValue {
			l.fail("the outputs of a callbr can only be read by extractvalue")
		}
		l.b.SetInsertBefore(user)
		l.replace(user, l.readPart(&inst.Value, int(user.Indices()[0]), user.Type()))
	}
}

func (l *Legalizer) join(v *ir.Value, ext extension) *ir.Value {
	return l.internal(JoinParts, v.Type(), l.appendParts(l.values(len(l.Parts(v.Type())))[:0], v, ext)...)
}

// pass gives the illegal arguments and result of a call their parts.
func (l *Legalizer) pass(call *ir.Instruction) bool {
	for _, bundle := range call.Bundles() {
		for i := bundle.Start; i < bundle.End; i++ {
			if t := call.Operand(i).Type(); !l.isLegal(t) {
				l.fail("the operand bundle %q cannot hold a value of type %s", bundle.Tag, t)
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
		l.state(&call.Value).settled = true
	}
	l.receiveResult(call)
	l.passesExtras = false
	return len(joins) > 0
}

// passResultSlot rewrites a call whose result does not fit the registers to take an sret argument.
func (l *Legalizer) passResultSlot(old *ir.Instruction) {
	t, signature := old.Type(), old.FunctionType()
	slot, result := l.resultAddress, ir.Ptr
	if old.TailKind() != ir.MustTail {
		slot, result = l.slot(t), ir.Void
	}
	call := l.body.NewInstruction(old.Opcode(), result, old.NumOperands()+1)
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
	l.b.Insert(call)
	if old.TailKind() == ir.MustTail {
		call.SetTailKind(ir.MustTail)
		old.Block().Last().SetOperand(0, &call.Value)
		l.erase(old)
		return
	}
	old.Remove()
	l.insertAfterResult(call)
	l.replace(old, l.b.Load(t, slot))
}

// exit rewrites a ret or resume.
func (l *Legalizer) exit(inst *ir.Instruction) bool {
	v := inst.Operand(0)
	switch {
	case l.passedWhole(v.Type()):
		return false
	case inst.Opcode() == ir.OpRet && l.resultAddress != nil:
		l.b.Store(v, l.resultAddress)
		inst.SetOperand(0, l.resultAddress)
	default:
		inst.SetOperand(0, l.join(v, extensionOf(l.body.Function().Attributes.Return())))
		l.state(&inst.Value).settled = true
	}
	return true
}

func (l *Legalizer) vaArg(inst *ir.Instruction) bool {
	if l.isLegal(inst.Type()) && l.target.SelectsOperation(inst) {
		return false
	}
	var address *ir.Value
	if l.target.VAArg != nil {
		address = l.target.VAArg(&l.b, inst.Operand(0), inst.Type())
	}
	if address == nil {
		l.fail("va_arg of type %s is not supported on this target", inst.Type())
	}
	l.replace(inst, l.b.Load(inst.Type(), address))
	return true
}
