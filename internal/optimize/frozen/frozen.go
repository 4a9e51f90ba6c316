// Package frozen keeps a function's code in a compact form that never changes, so that a whole module's can be held at
// once and any goroutine can expand it. A frozen body takes about a quarter of the memory of a live one.
package frozen

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Body is frozen code. Its blocks are in reverse postorder, so each value but a phi's entry is defined before it is used.
type Body struct {
	blocks []block
	insts  []instruction
	// code holds each instruction's operands, and then whatever else its operation and its extras need.
	code []operand
	// constants holds the operands that are not local.
	constants   []*ir.Value
	signatures  []signature
	attachments []attachment
	details     []detail
	records     []record
	// names is by the number of an argument or instruction, and then by block. It is nil unless they were asked for.
	names     []string
	reducible bool
}

// block says where a block's part of each list starts. An extra entry marks where the last block ends.
type block struct {
	insts, code, signatures, attachments int32
	// address is an operand, if its address is taken.
	address operand
	// settled says that the optimiser has nothing left to do there.
	settled bool
}

type instruction struct {
	typ         *ir.Type
	pos         ir.Pos
	flags       ir.Flags
	operands    int32
	attachments uint8
	op          ir.Opcode
	sub         uint8
	// marks has the alignment's logarithm, plus one, in its low bits.
	marks uint8
}

const (
	alignMask  = 63
	hasDetail  = 64
	hasRecords = 128
)

// signature holds what only a call, an alloca or a getelementptr has.
type signature struct {
	typ        *ir.Type
	attributes *ir.AttributeList
}

// hasSignature says which instructions have one. Most getelementptrs count bytes, which their sub says instead.
func (inst *instruction) hasSignature() bool {
	return inst.op == ir.OpCall || inst.op == ir.OpInvoke || inst.op == ir.OpCallBr || inst.op == ir.OpAlloca || inst.op == ir.OpGetElementPtr && inst.sub == 0
}

// detail holds what few instructions have.
type detail struct {
	convention        ir.CallConv
	bundles           []ir.Bundle
	scope             string
	ordering, failure ir.Ordering
	named             []namedAttachment
}

type attachment struct {
	ref  ir.MetadataRef
	kind ir.AttachmentKind
}

type namedAttachment struct {
	name string
	node *ir.Metadata
}

// operand is the number of an argument or instruction or, if it is negative, of a block or constant.
type operand int32

func blockOperand(i int32) operand  { return operand(^(2 * i)) }
func constantOperand(i int) operand { return operand(^(2*i + 1)) }
func (o operand) isBlock() bool     { return o < 0 && ^o&1 == 0 }
func (o operand) index() int32      { return int32(^o >> 1) }

// Len returns the number of instructions.
func (b *Body) Len() int { return len(b.insts) }

// NumBlocks returns the number of blocks.
func (b *Body) NumBlocks() int { return len(b.blocks) - 1 }

// IsStraight reports whether the code is one block that returns.
func (b *Body) IsStraight() bool { return b.NumBlocks() == 1 && b.insts[len(b.insts)-1].op == ir.OpRet }

// Constants returns the constants and globals that the code names, once for each use. The owner of a body that
// nobody is expanding may replace them.
func (b *Body) Constants() []*ir.Value { return b.constants }

// Freezer freezes one body after another. The zero value is ready to use.
type Freezer struct {
	// KeepNames keeps the names of values and blocks.
	KeepNames bool

	// callSites holds the inlined calls that have code.
	callSites map[*ir.Metadata]bool

	draft   Body
	kept    arenas
	numbers []operand // by value ID; negative if it is unreachable
	places  []int32   // by block ID
	order   []*ir.Block
	entries []int64
}

// arenas holds the lists of many small bodies together.
type arenas struct {
	blocks      table.Arena[block]
	insts       table.Arena[instruction]
	code        table.Arena[operand]
	constants   table.Arena[*ir.Value]
	signatures  table.Arena[signature]
	attachments table.Arena[attachment]
}

// Release keeps the bodies so far apart from later ones, so that they can be collected by themselves.
func (z *Freezer) Release() { z.kept = arenas{} }

// Freeze copies the reachable blocks of a body. Unless it is meant for inlining, copies of one with loops keep their branches on constants.
func (z *Freezer) Freeze(body *ir.Body, cfg *analysis.CFG, forInlining bool) *Body {
	d := &z.draft
	*d = Body{
		blocks: d.blocks[:0], signatures: d.signatures[:0], code: d.code[:0], constants: d.constants[:0],
		attachments: d.attachments[:0], details: d.details[:0], records: d.records[:0], reducible: !cfg.Cyclic() || forInlining && cfg.IsReducible(),
	}
	z.findCallSites(body)
	d.insts = z.kept.insts.Take(z.number(body, cfg))
	for _, from := range z.order {
		z.startBlock(from.Address())
		d.blocks[len(d.blocks)-1].settled = ir.Internal(access.Key{}).IsSettled(from)
		if !cfg.IsReachable(from) {
			d.insts = append(d.insts, instruction{typ: ir.Void, op: ir.OpUnreachable})
			continue
		}
		for inst := from.First(); inst != nil; inst = inst.Next() {
			z.add(inst)
		}
	}
	z.startBlock(nil)
	frozen := &Body{
		blocks: z.kept.blocks.Keep(d.blocks), insts: d.insts, signatures: z.kept.signatures.Keep(d.signatures), code: z.kept.code.Keep(d.code),
		constants: z.kept.constants.Keep(d.constants), attachments: z.kept.attachments.Keep(d.attachments), reducible: d.reducible,
	}
	if len(d.details)+len(d.records) > 0 {
		frozen.details, frozen.records = slices.Clone(d.details), slices.Clone(d.records)
	}
	if z.KeepNames {
		frozen.names = z.names(body, len(body.Args())+len(d.insts))
	}
	return frozen
}

// number returns how many instructions there will be.
func (z *Freezer) number(body *ir.Body, cfg *analysis.CFG) int {
	z.order = append(z.order[:0], cfg.Order()...)
	if len(body.Function().BlockAddresses()) > 0 { // a constant may name one that is unreachable
		for _, b := range body.Blocks() {
			if b.Address() != nil && !cfg.IsReachable(b) {
				z.order = append(z.order, b)
			}
		}
	}
	z.numbers, z.places = graph.Filled(z.numbers, body.NumValues(), -1), graph.Filled(z.places, body.NumBlockIDs(), graph.None)
	next := operand(0)
	for ; int(next) < len(body.Args()); next++ {
		z.numbers[next] = next
	}
	for place, b := range cfg.Order() {
		z.places[b.ID()] = int32(place)
		for inst := b.First(); inst != nil; inst = inst.Next() {
			z.numbers[inst.ID()] = next
			next++
		}
	}
	return int(next) - len(body.Args()) + len(z.order) - len(cfg.Order())
}

func (z *Freezer) names(body *ir.Body, values int) []string {
	names := make([]string, values+len(z.order))
	for i, arg := range body.Args() {
		names[i] = arg.Name()
	}
	for place, b := range z.order {
		names[values+place] = b.Name()
		for inst := range b.Instructions() {
			if number := z.numbers[inst.ID()]; number >= 0 {
				names[number] = inst.Name()
			}
		}
	}
	return names
}

func (z *Freezer) startBlock(address *ir.Constant) {
	d := &z.draft
	start := block{insts: int32(len(d.insts)), code: int32(len(d.code)), signatures: int32(len(d.signatures)), attachments: int32(len(d.attachments))}
	if address != nil {
		start.address = z.operand(address.AsValue())
	}
	d.blocks = append(d.blocks, start)
}

func (z *Freezer) operand(v *ir.Value) operand {
	switch v.Kind() {
	case ir.KindInstruction, ir.KindArgument:
		if number := z.numbers[v.ID()]; number >= 0 {
			return number
		}
		v = ir.Poison(v.Type())
	case ir.KindBlock:
		return blockOperand(z.places[v.ID()])
	case ir.KindMetadata:
		if md := v.AsMetadata(); !md.IsNode() && md.Kind() != ir.MetadataString { // it lives only as long as the body
			v = ir.NewValueMetadata(lasting(md.Value())).AsOperand()
		}
	}
	z.draft.constants = append(z.draft.constants, v)
	return constantOperand(len(z.draft.constants) - 1)
}

// lasting returns what metadata may say of a value without keeping anything alive.
func lasting(v *ir.Value) *ir.Value {
	if v == nil {
		return ir.Poison(ir.I1)
	} else if v.Kind() >= ir.KindInt && v.Kind() <= ir.KindData {
		return v
	}
	return ir.Poison(v.Type())
}

func (z *Freezer) add(inst *ir.Instruction) {
	d := &z.draft
	to := graph.Extend(&d.insts)
	to.typ, to.pos, to.flags, to.operands = inst.Type(), inst.Pos(), inst.Flags(), int32(inst.NumOperands())
	to.op, to.sub, to.marks, to.attachments = inst.Opcode(), uint8(inst.Predicate()), uint8(bits.Len(uint(inst.Align()))), 0
	if to.op == ir.OpGetElementPtr && inst.SourceType() == ir.I8 {
		to.sub = 1
	} else if to.hasSignature() {
		d.signatures = append(d.signatures, signature{inst.SourceType(), inst.Attributes()})
	}
	if to.op == ir.OpPhi {
		to.operands = z.addEntries(inst)
	} else {
		for i := range inst.NumOperands() {
			if v := inst.Operand(i); v.Kind() <= ir.KindArgument && z.numbers[v.ID()] >= 0 { // this is only quicker
				d.code = append(d.code, z.numbers[v.ID()])
			} else {
				d.code = append(d.code, z.operand(v))
			}
		}
	}
	if hasIndices(to.op) {
		d.code = append(d.code, operand(len(inst.Indices())))
		for _, index := range inst.Indices() {
			d.code = append(d.code, operand(index))
		}
	}
	hasNamed := false
	for kind, ref := range inst.Attachments() {
		if hasNamed = hasNamed || kind == ir.AttachOther; kind != ir.AttachOther {
			d.attachments = append(d.attachments, attachment{ref, kind})
			to.attachments++
		}
	}
	if hasNamed || inst.Ordering() != ir.NotAtomic || len(inst.Bundles()) > 0 || inst.CallConv() != ir.CallConvC {
		to.marks |= hasDetail
		z.addDetail(inst)
	}
	for r := range inst.DebugRecords() {
		if z.addRecord(r, inst.Body().Module()) {
			to.marks |= hasRecords
		}
	}
	if to.marks&hasRecords != 0 {
		d.code = append(d.code, -1)
	}
}

// addEntries lists a phi's entries in the order of their blocks, which keeps those of one block together.
func (z *Freezer) addEntries(phi *ir.Instruction) int32 {
	z.entries = z.entries[:0]
	for i := range phi.NumIncoming() {
		if place := z.places[phi.IncomingBlock(i).ID()]; place != graph.None {
			z.entries = append(z.entries, int64(place)<<32|int64(i))
		}
	}
	slices.Sort(z.entries)
	for _, entry := range z.entries {
		z.draft.code = append(z.draft.code, z.operand(phi.IncomingValue(int(int32(entry)))), operand(entry>>32))
	}
	return int32(len(z.entries))
}

func hasIndices(op ir.Opcode) bool { return op >= ir.OpShuffleVector && op <= ir.OpInsertValue }

func (z *Freezer) addDetail(inst *ir.Instruction) {
	extra := detail{convention: inst.CallConv(), bundles: inst.Bundles(), scope: inst.SyncScope(), ordering: inst.Ordering(), failure: inst.FailureOrdering()}
	if inst.HasAttachment(ir.AttachOther) {
		for name, node := range inst.AllMetadata() {
			if ir.LookupAttachmentKind(name) == ir.AttachOther {
				extra.named = append(extra.named, namedAttachment{name, node})
			}
		}
	}
	d := &z.draft
	d.code, d.details = append(d.code, operand(len(d.details))), append(d.details, extra)
}
