package lower

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// This file gives instructions the forms that do a shuffle's work, or a complement's, themselves:
//
//	dup v1.4s, v2.s[1]; fmul v0.4s, v0.4s, v1.4s   =>  fmul v0.4s, v0.4s, v2.s[1]
//	dup v1.2d, v2.d[1]; uxtl v0.8h, v1.8b          =>  uxtl2 v0.8h, v2.16b
//	xtn v1.8b, v2.8h; zip1 v0.2d, v0.2d, v1.2d     =>  xtn2 v0.16b, v2.8h
//	ushr, ushr, uzp1                               =>  shrn, shrn2; or uzp2
//	mvn v2.16b, v2.16b; bit v0.16b, v1.16b, v2.16b =>  bif v0.16b, v1.16b, v2.16b
//
// Each only reads a register later than the shuffle did, which is sound in SSA form. But none may make a 128-bit value live
// across a call in a function that was found to have no such value.

// definition is the instruction that makes a virtual register, and how many operands read that.
type definition struct {
	inst *mir.Inst
	uses int32
	// stretch numbers the run of code, with no call or branch, that the instruction is in.
	stretch int32
}

// kin is the other forms of an instruction, or zero: with a lane as its last input, and on upper halves.
type kin struct{ byLane, upper mc.Opcode }

// kinOf finds them by their names and mnemonics.
func (c *combiner) kinOf(op mc.Opcode) kin {
	found, known := c.kin[op]
	if known {
		return found
	}
	mnemonic := func(op mc.Opcode) string {
		return isa.Set.Syntax(op, 0)[:strings.IndexByte(isa.Set.Syntax(op, 0)+"\t", '\t')]
	}
	if int(op)+1 < len(isa.Set.Descs) && mnemonic(op+1) == mnemonic(op)+"2" && isa.Set.Desc(op).Operation != mc.OpArithmetic {
		found.upper = op + 1
	}
	if operation := isa.Set.Desc(op).Operation; operation == mc.OpMul || operation == mc.OpFMA {
		// The forms of dot products and of complex ones take groups of lanes.
		if family, shape, ok := strings.Cut(isa.Set.Name(op), "_"); ok && !strings.Contains(family, "DOT") && !strings.HasPrefix(family, "FMLAL") &&
			!strings.HasPrefix(family, "FMLSL") && family != "FCMLA" {
			found.byLane, _ = isa.Set.Lookup(family + "lane_" + shape)
		}
	}
	if c.kin == nil {
		c.kin = map[mc.Opcode]kin{}
	}
	c.kin[op] = found
	return found
}

func (c *combiner) takeLanes() {
	f := c.f
	c.definitions = graph.Cleared(c.definitions, len(f.VRegs))
	for _, reg := range f.Lists {
		c.definitions[reg].uses++
	}
	c.stretch = 0
	for i := range f.Insts {
		c.pass(&f.Insts[i])
		for _, o := range f.OperandsOf(&f.Insts[i]) {
			switch o.Kind {
			case mir.KindDef:
				c.definitions[o.Value].inst, c.definitions[o.Value].stretch = &f.Insts[i], c.stretch
			case mir.KindUse:
				c.definitions[o.Value].uses++
			}
		}
	}
	c.stretch = 0
	for i := range f.Insts {
		inst := &f.Insts[i]
		switch c.pass(inst); {
		case inst.Op == isa.ZIP1_2d:
			c.narrowIntoUpper(inst)
		case inst.Op == isa.UZP1_16b || inst.Op == isa.UZP1_8h || inst.Op == isa.UZP1_4s:
			c.narrowShifts(inst)
		case inst.Op == isa.BIT_16b || inst.Op == isa.BIF_16b || inst.Op == isa.BSL_16b:
			c.takeComplement(inst)
		case inst.Op >= isa.DUP_8b && slices.ContainsFunc(f.OperandsOf(inst), c.isBroadcast):
			c.takeUpperHalves(inst)
			c.takeLane(inst)
		}
	}
}

// pass starts a new stretch at a call or a branch, unless the whole function may count as one.
func (c *combiner) pass(inst *mir.Inst) {
	if c.losesHalves && inst.Flags&(mir.Call|mir.Terminator) != 0 {
		c.stretch++
	}
}

func (c *combiner) isBroadcast(o mir.Operand) bool {
	if o.Kind != mir.KindUse {
		return false
	}
	maker := c.definitions[o.Value].inst
	return maker != nil && c.definitions[o.Value].stretch == c.stretch && isa.DUPlane_8b <= maker.Op && maker.Op <= isa.DUPlane_2d
}

// bypass makes an operand read the first input of the instruction that it read, and returns that instruction's last.
func (c *combiner) bypass(o *mir.Operand) (last mir.Operand) {
	made := &c.definitions[o.Value]
	operands := c.f.OperandsOf(made.inst)
	o.Value = operands[1].Value
	if made.uses--; made.uses == 0 {
		*made.inst = mir.Inst{}
	} else {
		c.definitions[o.Value].uses++
	}
	return operands[len(operands)-1]
}

// replace gives inst another opcode and operands.
func (c *combiner) replace(inst *mir.Inst, op mc.Opcode, operands ...mir.Operand) {
	made := c.f.NewInst(op, operands...)
	inst.Op, inst.First, inst.NumOperands = op, made.First, made.NumOperands
}

// takeComplement makes a blend on the complement of a mask use the mask, with its two sides exchanged.
func (c *combiner) takeComplement(blend *mir.Inst) {
	operands := c.f.OperandsOf(blend)
	mask := &operands[pick(blend.Op == isa.BSL_16b, 1, 3)]
	if maker := c.definitions[mask.Value].inst; maker == nil || maker.Op != isa.MVN_16b {
		return
	}
	if c.bypass(mask); blend.Op == isa.BSL_16b {
		operands[2], operands[3] = operands[3], operands[2]
	} else {
		blend.Op = isa.BIT_16b + isa.BIF_16b - blend.Op
	}
}

// narrowShifts joins the truncation of two vectors with their shifts right, if those bring in no bit that it keeps.
func (c *combiner) narrowShifts(unzip *mir.Inst) {
	operands, shape := c.f.OperandsOf(unzip), unzip.Op-isa.UZP1_8b
	bits := int32(8) << (shape / 2)
	wide := intShape(mc.MakeType(mc.KindInt, 2*int(bits), 64/int(bits)))
	var counts [2]mir.Operand
	for i := range counts {
		made := c.definitions[operands[1+i].Value]
		if made.uses != 1 || made.inst == nil || made.inst.Op != isa.USHR_8b+wide && made.inst.Op != isa.SSHR_8b+wide {
			return
		}
		if counts[i] = c.f.OperandsOf(made.inst)[2]; counts[i].Value > bits {
			return
		}
	}
	c.bypass(&operands[2])
	if counts[0].Value == bits && counts[1].Value == bits {
		c.bypass(&operands[1])
		unzip.Op = isa.UZP2_8b + shape
		return
	}
	c.definitions[operands[1].Value].inst.Op = isa.SHRN_8b + shape - 1
	c.replace(unzip, isa.SHRN_8b+shape, operands[0].TiedTo(1), operands[1], operands[2], counts[1])
}

func (c *combiner) takeUpperHalves(inst *mir.Inst) {
	upper, operands, descs := c.kinOf(inst.Op).upper, c.f.OperandsOf(inst), isa.Set.Operands(inst.Op)
	if upper == 0 || descs[0].Class != isa.VPR128 {
		return
	}
	for i := range descs {
		if descs[i].Class != isa.VPR64 {
			continue
		}
		if maker := c.definitions[operands[i].Value].inst; !c.isBroadcast(operands[i]) || maker.Op != isa.DUPlane_2d || c.f.OperandsOf(maker)[2].Value != 1 {
			return
		}
	}
	for i := range descs {
		if descs[i].Class == isa.VPR64 {
			c.bypass(&operands[i])
		}
	}
	inst.Op = upper
}

func (c *combiner) takeLane(inst *mir.Inst) {
	byLane := c.kinOf(inst.Op).byLane
	if byLane == 0 {
		return
	}
	operands, descs := c.f.OperandsOf(inst), isa.Set.Operands(byLane)
	last := len(operands) - 1
	// The two factors commute.
	for range 2 {
		if c.isBroadcast(operands[last]) {
			// A broadcast of lanes of another size is not one of these lanes.
			if logSize := (c.definitions[operands[last].Value].inst.Op - isa.DUPlane_8b) / 2; 8<<logSize == descs[last].Type.Bits() {
				lane := c.bypass(&operands[last])
				if descs[last].Class == isa.VPR128Low {
					operands[last].Aux = uint8(machine.LowVector)
					operands[last].Flags |= mir.Narrowed
				}
				var storage [5]mir.Operand
				c.replace(inst, byLane, append(append(storage[:0], operands...), lane)...)
				return
			}
		}
		operands[last-1], operands[last] = operands[last], operands[last-1]
	}
}

func (c *combiner) narrowIntoUpper(zip *mir.Inst) {
	operands := c.f.OperandsOf(zip)
	high := &c.definitions[operands[2].Value]
	if high.inst == nil || high.uses != 1 || high.stretch != c.stretch || high.inst.Op < isa.DUP_8b || c.f.VRegs[operands[2].Value].Recipe.IsSome() {
		return
	}
	upper := c.kinOf(high.inst.Op).upper
	if upper == 0 || isa.Set.Operands(high.inst.Op)[0].Class != isa.VPR64 {
		return
	}
	var storage [5]mir.Operand
	c.replace(zip, upper, append(append(storage[:0], operands[0].TiedTo(1), operands[1]), c.f.OperandsOf(high.inst)[1:]...)...)
	*high.inst = mir.Inst{}
}
