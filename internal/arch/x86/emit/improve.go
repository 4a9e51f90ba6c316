package emit

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// improver is the peephole pass. It drops redundant compares, and swaps instructions for shorter ones that treat the
// flags differently. It needs an allocated function, and may leave the flags live from one block into the next.
type improver struct {
	Func  *mir.Func
	Graph *mir.Graph
	Set   *mc.Set
	forms *plainForms
	// flagsIn says, by block, that it reads its predecessor's flags.
	flagsIn []bool
}

func (p *improver) begin(f *mir.Func, g *mir.Graph, forms *plainForms) {
	*p = improver{Func: f, Graph: g, Set: forms.set, forms: forms, flagsIn: graph.Cleared(p.flagsIn, len(f.Blocks))}
}

// run walks backwards, so it knows where the flags are live. A block may read its predecessor's flags only if it
// has just one predecessor, so such a block is always walked first.
func (p *improver) run() {
	for _, b := range slices.Backward(p.Graph.ReversePostorder()) {
		alive := false
		edges := p.Func.Succs(b)
		for i := range edges {
			passed := p.flagsIn[edges[i].To]
			if alive = alive || passed; edges[i].Moves.Len() > 0 {
				p.improveInsts(b, edges[i].Moves, passed)
			}
		}
		p.flagsIn[b] = p.improveInsts(b, p.Func.Blocks[b].Insts, alive)
	}
}

// peephole is a kind of instruction that improveInsts may change.
type peephole uint8

const (
	noPeephole peephole = iota
	comparison
	selection
	loadOfNumber
	byteWidening
	vectorMove
	addressSum
	addition
)

func peepholeFor(op mc.Opcode) peephole {
	switch op {
	case isa.CMP8rr, isa.CMP8ri, isa.CMP16rr, isa.CMP16ri, isa.CMP16ri8, isa.CMP32rr, isa.CMP32ri, isa.CMP32ri8,
		isa.CMP64rr, isa.CMP64ri32, isa.CMP64ri8, isa.TEST8rr, isa.TEST8ri, isa.TEST16rr, isa.TEST32rr, isa.TEST32ri,
		isa.TEST64rr, isa.TEST64ri32, isa.UCOMISSrr, isa.UCOMISDrr, isa.VUCOMISSrr, isa.VUCOMISDrr:
		return comparison
	case isa.CMOV16rr, isa.CMOV32rr, isa.CMOV64rr, isa.CMOV16rm, isa.CMOV32rm, isa.CMOV64rm:
		return selection
	case isa.MOV32ri, isa.MOV64ri32, isa.MOV64ri:
		return loadOfNumber
	case isa.MOVZX32rr8:
		return byteWidening
	case isa.LEA64r, isa.LEA64_32r:
		return addressSum
	case isa.ADD32rr, isa.ADD64rr, isa.ADD32ri, isa.ADD32ri8, isa.ADD64ri32, isa.ADD64ri8, isa.SUB32ri, isa.SUB32ri8,
		isa.SUB64ri32, isa.SUB64ri8, isa.INC32r, isa.INC64r, isa.DEC32r, isa.DEC64r, isa.SHL32ri, isa.SHL64ri:
		return addition
	}
	if singleMove(op) != op {
		return vectorMove
	}
	return noPeephole
}

// singleMove returns the single-precision form of a move, which has no prefix. Memory belongs to no execution domain.
func singleMove(op mc.Opcode) mc.Opcode {
	switch op {
	case isa.MOVDQUrm, isa.MOVUPDrm:
		return isa.MOVUPSrm
	case isa.MOVDQUmr, isa.MOVUPDmr:
		return isa.MOVUPSmr
	case isa.MOVDQArm, isa.MOVAPDrm:
		return isa.MOVAPSrm
	case isa.MOVDQAmr, isa.MOVAPDmr:
		return isa.MOVAPSmr
	}
	return op
}

// improveInsts takes a block's instructions or the moves of one of its edges. It is told whether the flags
// are alive after them, and returns whether they are before.
func (p *improver) improveInsts(b mir.BlockID, span mir.Span, aliveAtEnd bool) bool {
	insts, alive := p.Func.InstsIn(span), aliveAtEnd
	for i := len(insts) - 1; i >= 0; i-- {
		inst := &insts[i]
		if inst.Op < mir.OpInlineAsm {
			continue // the generic pseudo-instructions leave the flags alone
		}
		switch form := p.forms.of(inst.Op); form.peephole {
		case noPeephole:
			if inst.Op >= mc.FirstTargetOpcode {
				alive = alive && !form.writesFlags && inst.Flags&mir.Call == 0 || form.readsFlags
				continue
			}
		case comparison:
			if p.isRedundant(b, span.Start+int32(i)) {
				*inst = mir.Inst{}
			}
		case selection:
			p.settleSelect(inst)
		case loadOfNumber:
			if operands := p.Func.OperandsOf(inst); operands[0].IsReg() && operands[1] == mir.Imm(0) {
				if !alive {
					p.makeXor(inst, operands[0])
				} else if p.clearBeforeCompare(insts[:i+1], operands[0]) {
					i++ // another instruction has moved here
					continue
				}
			}
		case byteWidening:
			if p.clearBeforeSet(insts[:i+1]) {
				i++
				continue
			}
		case vectorMove:
			inst.Op = singleMove(inst.Op)
		case addressSum:
			p.shortenLea(inst, alive)
		case addition:
			if alive || i == 0 || !p.makeLea(&insts[i-1], inst) {
				p.shortenAdd(inst, !alive || p.readOnlyZeroAndSign(insts[i+1:], aliveAtEnd, false))
			}
		}
		alive = alive && !p.writesFlags(inst) || p.readsFlags(inst)
	}
	return alive
}

// settleSelect inverts the test of a conditional move whose inputs the allocator has swapped.
func (p *improver) settleSelect(inst *mir.Inst) {
	if inst.Flags&mir.Commuted != 0 {
		inst.Flags &^= mir.Commuted
		p.conditionOf(inst).Value ^= 1
	}
}

// rewrite gives inst another opcode and operands.
func (p *improver) rewrite(inst *mir.Inst, op mc.Opcode, operands ...mir.Operand) {
	origin := inst.Origin
	*inst = p.Func.NewInst(op, operands...)
	inst.Origin = origin
}

// asUse returns the use of a register that an operand defines or has in an address.
func asUse(reg mir.Operand) mir.Operand {
	return mir.Use(reg.VReg()).Given(reg.Unit)
}

func (p *improver) makeXor(inst *mir.Inst, def mir.Operand) {
	use := asUse(def).With(mir.Undefined)
	p.rewrite(inst, isa.XOR32rr, def, use, use)
}

// maxHoist is how far back a register is cleared to get ahead of a compare.
const maxHoist = 6

// clearBeforeCompare replaces the last of insts, where the flags are alive, with an xor of def just
// before the instruction that sets them. It fails if anything from there on touches def.
func (p *improver) clearBeforeCompare(insts []mir.Inst, def mir.Operand) bool {
	last := len(insts) - 1
	at := p.findSetter(insts[:last], def.Unit)
	if at >= 0 {
		p.hoistXor(insts[at:], def)
	}
	return at >= 0
}

// clearBeforeSet turns a setcc and the widening of its result, which ends insts, into an xor and the setcc.
func (p *improver) clearBeforeSet(insts []mir.Inst) bool {
	last := len(insts) - 1
	if last < 2 || insts[last-1].Op != isa.SETCCr {
		return false
	}
	widen, set := p.Func.OperandsOf(&insts[last]), p.Func.OperandsOf(&insts[last-1])
	if !widen[0].IsReg() || widen[0].Unit != widen[1].Unit || widen[1].Unit != set[0].Unit {
		return false
	}
	at := p.findSetter(insts[:last-1], widen[0].Unit)
	if at >= 0 {
		p.hoistXor(insts[at:], widen[0])
	}
	return at >= 0
}

// findSetter returns the index of the last of insts that sets all the flags afresh, or -1 if that is
// far, or if unit is touched from there on.
func (p *improver) findSetter(insts []mir.Inst, unit mir.Unit) int {
	for i := len(insts) - 1; i >= max(0, len(insts)-maxHoist); i-- {
		inst := &insts[i]
		operands := p.Func.OperandsOf(inst)
		if (mir.Touched(p.Set, operands) | p.Func.WrittenBy(operands)).Has(unit) || inst.Op == mir.OpInlineAsm {
			break
		}
		if p.writesFlags(inst) {
			if p.readsFlags(inst) || p.Set.Desc(inst.Op).Operation != mc.OpCompare {
				break
			}
			return i
		}
	}
	return -1
}

// hoistXor drops the last of insts, and puts an xor of def before the first.
func (p *improver) hoistXor(insts []mir.Inst, def mir.Operand) {
	copy(insts[1:], insts)
	p.makeXor(&insts[0], def)
}

// isWide reports whether an instruction's first operand is a 64-bit register.
func (p *improver) isWide(inst *mir.Inst) bool { return p.Set.Operands(inst.Op)[0].Class == isa.GR64 }

func (p *improver) byWidth(inst *mir.Inst, narrow, wide mc.Opcode) mc.Opcode {
	if p.isWide(inst) {
		return wide
	}
	return narrow
}

// addend returns the constant that an instruction adds to its register, if that is what it does.
func addend(op mc.Opcode, operands []mir.Operand) (int32, bool) {
	switch op {
	case isa.INC32r, isa.INC64r:
		return 1, true
	case isa.DEC32r, isa.DEC64r:
		return -1, true
	case isa.ADD32ri, isa.ADD32ri8, isa.ADD64ri32, isa.ADD64ri8:
		return operands[2].Value, operands[2].Kind == mir.KindImm
	case isa.SUB32ri, isa.SUB32ri8, isa.SUB64ri32, isa.SUB64ri8:
		value := operands[2].Value
		return -value, operands[2].Kind == mir.KindImm && value != -value
	}
	return 0, false
}

// makeLea merges a copy into the two-address arithmetic after it.
func (p *improver) makeLea(before, inst *mir.Inst) bool {
	if before.Op != mir.OpCopy || before.NumOperands != 2 {
		return false
	}
	moved, operands := p.Func.OperandsOf(before), p.Func.OperandsOf(inst)
	def := operands[0]
	if !def.IsReg() || !moved[0].IsReg() || !moved[1].IsReg() || moved[0].Unit != def.Unit || moved[1].Unit == def.Unit {
		return false
	}
	source := asUse(moved[1])
	sum := mir.At(source, 0)
	if value, ok := addend(inst.Op, operands); ok {
		sum.Disp = mir.Imm(value)
	} else if shift := operands[2]; inst.Op == isa.SHL32ri || inst.Op == isa.SHL64ri {
		// An index with no base needs a 32-bit displacement, which costs more than the copy.
		if shift != mir.Imm(1) {
			return false
		}
		sum.Index = source
	} else if !operands[2].IsReg() {
		return false
	} else if sum.Index = asUse(operands[2]); sum.Index.Unit == def.Unit {
		sum.Index = source
	}
	if sum.Index.IsReg() {
		if needsDisplacement(sum.Base.Unit) {
			sum.Base, sum.Index = sum.Index, sum.Base
		}
		sum.Index.Aux = 1
	}
	def.Flags = 0
	p.rewrite(inst, p.byWidth(inst, isa.LEA64_32r, isa.LEA64r), def,
		sum.Base.With(mir.InAddress), sum.Index.With(mir.InAddress), sum.Disp.With(mir.InAddress))
	*before = mir.Inst{}
	return true
}

// needsDisplacement reports whether a base register cannot be encoded without one.
func needsDisplacement(base mir.Unit) bool { return base == machine.RBP || base == machine.R13 }

// shortenAdd picks the shortest way to add a constant or to double, if only zero and sign are read.
func (p *improver) shortenAdd(inst *mir.Inst, carryDead bool) {
	operands := p.Func.OperandsOf(inst)
	if !carryDead || !operands[0].IsReg() {
		return
	}
	switch value, ok := addend(inst.Op, operands); {
	case ok:
		p.makeAdd(inst, operands[0], operands[1], value)
	case (inst.Op == isa.SHL32ri || inst.Op == isa.SHL64ri) && operands[2] == mir.Imm(1):
		inst.Op, operands[2] = p.byWidth(inst, isa.ADD32rr, isa.ADD64rr), operands[1]
	}
}

// makeAdd rewrites inst to add a constant to a register in place.
func (p *improver) makeAdd(inst *mir.Inst, def, use mir.Operand, value int32) {
	switch {
	case value == 1:
		p.rewrite(inst, p.byWidth(inst, isa.INC32r, isa.INC64r), def, use)
	case value == -1:
		p.rewrite(inst, p.byWidth(inst, isa.DEC32r, isa.DEC64r), def, use)
	case value == 128:
		p.rewrite(inst, p.byWidth(inst, isa.SUB32ri8, isa.SUB64ri8), def, use, mir.Imm(-128))
	case value == int32(int8(value)):
		p.rewrite(inst, p.byWidth(inst, isa.ADD32ri8, isa.ADD64ri8), def, use, mir.Imm(value))
	default:
		p.rewrite(inst, p.byWidth(inst, isa.ADD32ri, isa.ADD64ri32), def, use, mir.Imm(value))
	}
}

// shortenLea turns an lea whose result is one of its inputs into plain arithmetic.
func (p *improver) shortenLea(inst *mir.Inst, flagsAlive bool) {
	operands := p.Func.OperandsOf(inst)
	def, base, index, disp := operands[0], operands[1], operands[2], operands[3]
	if flagsAlive || !def.IsReg() || disp.Kind != mir.KindImm {
		return
	}
	inBase, inIndex := base.IsReg() && base.Unit == def.Unit, index.IsReg() && index.Unit == def.Unit
	switch {
	case inBase && index.Kind == mir.KindNone:
		p.makeAdd(inst, def, asUse(base), disp.Value)
	case disp.Value != 0:
	case inBase && index.IsReg() && index.Aux <= 1:
		p.rewrite(inst, p.byWidth(inst, isa.ADD32rr, isa.ADD64rr), def, asUse(base), asUse(index))
	case inIndex && base.IsReg() && index.Aux <= 1:
		p.rewrite(inst, p.byWidth(inst, isa.ADD32rr, isa.ADD64rr), def, asUse(index), asUse(base))
	case inIndex && base.Kind == mir.KindNone && index.Aux > 1:
		p.rewrite(inst, p.byWidth(inst, isa.SHL32ri, isa.SHL64ri), def, asUse(index), mir.Imm(int32(bits.TrailingZeros8(index.Aux))))
	}
}
