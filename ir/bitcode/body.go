package bitcode

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// A bodyDecoder reads function bodies for one goroutine.
//
// Its own values are the arguments, the function's constants and the instructions that have a result.
// Past those that are defined, it holds placeholders for the ones that have been used early.
type bodyDecoder struct {
	valueReader
	side        stream // for looking at metadata in the middle of a record
	def         *definition
	nodes       *nodeTable
	body        *ir.Body
	blocks      []*ir.Block
	filling     *ir.Block // which takes the next instruction, or nil
	current     int       // its number
	insts       []*ir.Instruction
	defined     int // of own
	unresolved  int // placeholders
	location    ir.MetadataRef
	attachments uint64 // where their block is
	unattached  uint64 // the first instruction that may still get any
	outdated    bool   // some call needs upgrading
	names       []byte // only ever appended to, as names are views of it

	// Scratch space for one instruction.
	operands []*ir.Value
	bundled  []*ir.Value
	bundles  []ir.Bundle
	indices  []int32
}

func (d *bodyDecoder) decodeBody(key int, body *ir.Body) error {
	err := d.decode(&d.file.definitions[key], body)
	return reading.InFunction(body.Function(), err)
}

func (d *bodyDecoder) decode(def *definition, body *ir.Body) (err error) {
	defer reading.Catch(&err)
	d.begin(def, body)
	for d.scope = def.body; d.next(); {
		inst := d.instruction()
		if inst == nil {
			continue
		}
		if inst.Opcode().IsTerminator() {
			d.fill(d.current + 1)
		}
		d.insts = append(d.insts, inst)
		if inst.Type() != ir.Void {
			if d.defined++; d.defined > len(d.own) {
				d.own = append(d.own, inst.AsValue())
			} else {
				d.resolve(inst.AsValue())
			}
		}
		if err := inst.Check(); err != nil {
			d.refuse("%v", err)
		}
	}
	d.finish()
	def.attachments.Store(d.attachments)
	return nil
}

func (d *bodyDecoder) begin(def *definition, body *ir.Body) {
	d.def, d.body, d.nodes, d.location = def, body, d.file.nodesOf(def), ir.MetadataRef{}
	d.own, d.extents, d.blocks, d.insts = d.own[:0], d.extents[:0], nil, d.insts[:0]
	d.bundled, d.bundles, d.attachments = d.bundled[:0], d.bundles[:0], def.body.end
	for i := range body.Args() {
		d.own = append(d.own, body.Arg(i))
	}
	const usualBits = 48 // of an instruction
	expected := int(def.body.end-def.body.pos) / usualBits
	d.own, d.insts = slices.Grow(d.own, expected), slices.Grow(d.insts, expected)
	d.fill(0)
	d.defined, d.unresolved, d.unattached, d.outdated = len(d.own), 0, 0, false
}

func (d *bodyDecoder) finish() {
	switch {
	case len(d.blocks) == 0 || d.current != len(d.blocks):
		d.fail("the function ends before its last block does")
	case d.unresolved > 0:
		d.fail("a value is used but never defined")
	case len(d.bundles) > 0:
		d.fail("an operand bundle has no call")
	}
	for number, address := range d.file.addresses[d.def.function] {
		if number >= uint64(len(d.blocks)) {
			d.fail("a blockaddress names a block that the function does not have")
		}
		d.blocks[number].SetAddress(address)
	}
	if d.outdated {
		upgrade.Body(d.body)
	}
}

func (d *bodyDecoder) nestedBlock() {
	switch d.code {
	case blockConstants:
		if len(d.insts) > 0 || len(d.own) != d.defined {
			d.fail("constants come after an instruction")
		}
		d.readConstants(d.blockAddress)
		d.defined = len(d.own)
	case blockMetadata:
		if d.inner.pos != d.def.metadata.pos {
			d.fail("a function's metadata must be one block, before its instructions")
		}
	case blockAttachments:
		d.attachments = d.start
		d.each(d.inner, d.instructionAttachments)
	case blockSymbols:
		d.each(d.inner, d.localName)
	}
}

func (d *bodyDecoder) blockAddress() *ir.Constant {
	fn, block := d.blockAddressOperands(d.shared)
	address := d.file.addresses[fn][block]
	if address == nil {
		d.fail("a blockaddress comes too late in its function")
	}
	return address
}

func (d *bodyDecoder) localName() {
	var v *ir.Value
	switch d.code {
	case symbolValue:
		v = pick(&d.stream, d.own[:d.defined], d.uint()-uint64(len(d.shared)), "local value")
	case symbolBlock:
		v = d.target()
	default:
		return
	}
	if !v.IsLocal() {
		d.fail("a constant has a name")
	}
	const chunk = 4096
	if cap(d.names)-len(d.names) < d.left() {
		d.names = make([]byte, 0, max(chunk, d.left()))
	}
	start := len(d.names)
	d.names = appendChars(d.names, d.rest())
	internal.InitName(v, view(d.names[start:]))
}

// annotation reads the current entry, and reports true, unless it is an instruction.
func (d *bodyDecoder) annotation() bool {
	switch d.code {
	case funcDeclareBlocks:
		if d.blocks != nil {
			d.fail("the blocks are declared twice")
		}
		for range d.checkRoom(d.uint(), d.width) {
			d.body.AppendBlock(d.body.NewBlock())
		}
		d.blocks = d.body.Blocks()
		d.fill(0)
	case funcLocation:
		d.location = d.locationRef()
		fallthrough
	case funcLocationAgain:
		d.last().SetAttachment(ir.AttachDebug, d.location)
	case funcDebugValue, funcDebugSimpleValue, funcDebugDeclare, funcDebugDeclareValue, funcDebugAssign, funcDebugLabel:
		d.debugRecord()
	case funcBundle:
		d.bundle()
	case funcBlockAddressUsers:
	default:
		if d.code < subBlock {
			return false
		}
		d.nestedBlock()
	}
	return true
}

// last returns the instruction that a location or debug record belongs to.
func (d *bodyDecoder) last() *ir.Instruction {
	if len(d.insts) == 0 {
		d.fail("debug info comes before any instruction")
	}
	return d.insts[len(d.insts)-1]
}

// fill moves on to a block, or past the last.
func (d *bodyDecoder) fill(block int) {
	if d.current, d.filling = block, nil; block < len(d.blocks) {
		d.filling = d.blocks[block]
	}
}

// resolve defines the latest value, when it or a later one has been used early.
func (d *bodyDecoder) resolve(v *ir.Value) {
	slot := &d.own[d.defined-1]
	if early := *slot; early != nil {
		if early.Type() != v.Type() {
			d.fail("a value has type %s, but was used earlier as %s", v.Type(), early.Type())
		}
		early.ReplaceAllUsesWith(v)
		d.unresolved--
	}
	*slot = v
}

// absolute returns the number of the value that is so far before the next one. Later values wrap around.
func (d *bodyDecoder) absolute(distance uint64) uint32 {
	return uint32(len(d.shared)+d.defined) - uint32(distance)
}

// lookup returns a value that has been defined, or nil.
func (d *bodyDecoder) lookup(id uint32) *ir.Value {
	if i := uint(id) - uint(len(d.shared)); i < uint(d.defined) {
		return d.own[i]
	}
	if uint(id) < uint(len(d.shared)) {
		return d.shared[id]
	}
	return nil
}

// valueOf returns the value of a number, which must have type t.
func (d *bodyDecoder) valueOf(id uint32, t *ir.Type) *ir.Value {
	v := d.lookup(id)
	if v == nil {
		v = d.placeholder(id, t)
	}
	if v.Type() != t || v.Kind() == ir.KindInlineAsm {
		d.failOperand(v, t)
	}
	return v
}

func (d *bodyDecoder) failOperand(v *ir.Value, t *ir.Type) {
	if v.Kind() == ir.KindInlineAsm {
		d.refuse("inline assembly can only be called")
	}
	d.fail("an operand has type %s, but %s is expected", v.Type(), t)
}

func (d *bodyDecoder) placeholder(id uint32, t *ir.Type) *ir.Value {
	i := uint64(id) - uint64(len(d.shared))
	if i >= uint64(len(d.own)) {
		if i-uint64(d.defined) > (d.end-min(d.pos, d.end))/uint64(d.width) {
			d.fail("there is no value number %d", id)
		}
		known := len(d.own)
		d.own = slices.Grow(d.own, int(i)+1-known)[:i+1]
		clear(d.own[known:])
	}
	if d.own[i] == nil {
		d.own[i] = d.body.NewPlaceholder(t)
		d.unresolved++
	}
	return d.own[i]
}

// value takes an operand whose type is known.
func (d *bodyDecoder) value(t *ir.Type) *ir.Value {
	id := d.absolute(d.uint())
	if v := d.lookup(id); v != nil && v.Type() == t && v.Kind() != ir.KindInlineAsm {
		return v
	}
	return d.valueOf(id, t)
}

// callee is typedValue for the one place where inline assembly may stand.
func (d *bodyDecoder) callee() *ir.Value {
	if v := d.lookup(d.absolute(d.uint())); v != nil {
		return v
	}
	d.taken--
	return d.typedValue()
}

// typedValue takes an operand, which is followed by its type if it has not been defined yet.
func (d *bodyDecoder) typedValue() *ir.Value {
	if v := d.lookup(d.absolute(d.uint())); v != nil && v.Kind() != ir.KindInlineAsm {
		return v
	}
	return d.unusualValue()
}

// unusualValue finishes typedValue for an operand that has not been defined yet, or cannot be one.
func (d *bodyDecoder) unusualValue() *ir.Value {
	id := d.absolute(d.ops[d.taken-1])
	if v := d.lookup(id); v != nil {
		d.failOperand(v, nil)
	}
	return d.valueOf(id, d.typ())
}

func (d *bodyDecoder) block() *ir.Block {
	number := d.uint()
	if number >= uint64(len(d.blocks)) {
		panic(missingEntry{&d.stream, "block", number})
	}
	return d.blocks[number]
}

func (d *bodyDecoder) target() *ir.Value { return d.block().AsValue() }
