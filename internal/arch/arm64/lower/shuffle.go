package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// shuffle picks the lanes of one register from two. Lane i of source s is s*count + i, and anyLane may be anything.
type shuffle struct {
	lanes          [16]int8
	count, logSize int
	sources        [2]*ir.Value
}

const anyLane = -1

// shuffleOf restates a shufflevector on whole registers, in lanes that are as wide as they can be.
func shuffleOf(inst *ir.Instruction) shuffle {
	from := inst.Operand(0).Type()
	s := shuffle{logSize: machine.LogSize(isel.TypeOf(from.Elem()))}
	s.count = max(from.Bits(), inst.Type().Bits(), 64) / 8 >> s.logSize
	for i := range s.lanes {
		s.lanes[i] = anyLane
	}
	for i, lane := range inst.Mask() {
		if lane < 0 || inst.Operand(int(lane)/from.Len()).IsUndefOrPoison() {
			continue
		}
		source, which := inst.Operand(int(lane)/from.Len()), 0
		if s.sources[0] != nil && s.sources[0] != source {
			which = 1
		}
		s.sources[which], s.lanes[i] = source, int8(which*s.count+int(lane)%from.Len())
	}
	return s
}

// widen joins lanes in pairs for as long as they move together.
func (s *shuffle) widen() {
	for ; s.logSize < 3 && s.count > 1; s.count, s.logSize = s.count/2, s.logSize+1 {
		joined := s.lanes
		for i := range s.count / 2 {
			low, high := s.lanes[2*i], s.lanes[2*i+1]
			if low != anyLane && (low&1 != 0 || high != anyLane && high != low+1) || low == anyLane && high != anyLane && high&1 == 0 {
				return
			}
			joined[i] = max(low, high) >> 1
		}
		s.lanes = joined
	}
}

// misses counts the lanes that do not come from where a rule says, with the two sources in that order.
func (s *shuffle) misses(first int, rule func(i int) int) (count int) {
	for i, lane := range s.lanes[:s.count] {
		want := rule(i) ^ first*s.count
		if s.sources[1] == nil {
			want %= s.count
		}
		if lane != anyLane && int(lane) != want {
			count++
		}
	}
	return count
}

func (s *shuffle) typ() mc.Type { return mc.MakeType(mc.KindInt, 8<<s.logSize, s.count) }

func (l *vectors) shuffleVector(inst *ir.Instruction) mir.VReg {
	s, result := shuffleOf(inst), isel.TypeOf(inst.Type())
	if s.sources[0] == nil {
		return l.Emit(isa.MOVI_2d, result, imm(0))
	}
	if s.misses(0, func(i int) int { return i }) == 0 {
		return l.Reg(s.sources[0])
	}
	if reg := l.broadcast(&s, result); reg != 0 {
		return reg
	}
	s.widen()
	if reg := l.broadcast(&s, result); reg != 0 {
		return reg
	}
	sources := [2]mir.Operand{l.Use(s.sources[0]), l.Use(pick(s.sources[1] != nil, s.sources[1], s.sources[0]))}
	for first := range 2 {
		if reg := l.permute(&s, first, sources[first], sources[1-first], result); reg != 0 {
			return reg
		}
	}
	for most := 1; most <= 2; most++ {
		for first := range 2 {
			if s.misses(first, func(i int) int { return i }) <= most && (most == 1 || s.sources[1] != nil) {
				return l.moveLanes(&s, first, sources, result)
			}
		}
	}
	return l.lookUp(&s, sources, result)
}

// broadcast selects a shuffle that has one lane everywhere, or returns zero.
func (l *vectors) broadcast(s *shuffle, result mc.Type) mir.VReg {
	lane := 0
	for _, picked := range s.lanes[:s.count] {
		lane = max(lane, int(picked))
	}
	if s.sources[1] != nil || s.misses(0, func(int) int { return lane }) != 0 {
		return 0
	}
	source, shape := s.sources[0], intShape(s.typ())
	if !s.typ().IsVector() {
		return l.Reg(source)
	}
	if insertion := source.AsInstruction(); insertion != nil && insertion.Opcode() == ir.OpInsertElement && source.Type().Elem().Bits() == 8<<s.logSize {
		if at, _ := insertion.Operand(2).IntValue(); at == int64(lane) {
			return l.splat(insertion.Operand(1), l.CanCover(insertion), shape, result)
		}
	}
	return l.Emit(isa.DUPlane_8b+shape, result, l.Use(source), imm(int64(lane)))
}

// splat puts a scalar in every lane. If exclusive, only the Root needs the instruction that uses it.
func (l *vectors) splat(x *ir.Value, exclusive bool, shape mc.Opcode, result mc.Type) mir.VReg {
	if vector, lane := l.laneOf(x); vector != nil {
		return l.Emit(isa.DUPlane_8b+shape, result, l.Use(vector), imm(lane))
	}
	if load := l.Covered(x, ir.OpLoad); load != nil && exclusive {
		return l.EmitAt(isa.LD1R_8b+machine.StructureForms*shape, result, l.exactly(load.Pointer(), isel.TypeOf(x.Type())))
	}
	return l.Emit(isa.DUP_8b+shape, result, l.Use(x))
}

// permute selects a shuffle that one instruction does on x and y, which are the sources from first on, or returns zero.
func (l *vectors) permute(s *shuffle, first int, x, y mir.Operand, result mc.Type) mir.VReg {
	n, shape := s.count, intShape(s.typ())
	is := func(rule func(i int) int) bool { return s.misses(first, rule) == 0 }
	for second := range 2 {
		switch {
		case is(func(i int) int { return i%2*n + second*n/2 + i/2 }):
			return l.Emit(pick(second == 0, isa.ZIP1_8b, isa.ZIP2_8b)+shape, result, x, y)
		case is(func(i int) int { return 2*i + second }):
			return l.Emit(pick(second == 0, isa.UZP1_8b, isa.UZP2_8b)+shape, result, x, y)
		case is(func(i int) int { return i%2*n + i&^1 + second }):
			return l.Emit(pick(second == 0, isa.TRN1_8b, isa.TRN2_8b)+shape, result, x, y)
		}
	}
	for start := 1; start < n; start++ {
		if is(func(i int) int { return start + i }) {
			return l.Emit(isa.EXT_8b+byteShape(s.typ()), result, x, y, imm(int64(start<<s.logSize)))
		}
	}
	for logGroup := s.logSize + 1; logGroup <= 3; logGroup++ {
		if is(func(i int) int { return i ^ (1<<(logGroup-s.logSize) - 1) }) {
			return l.Emit([...]mc.Opcode{1: isa.REV16_8b, isa.REV32_8b, isa.REV64_8b}[logGroup]+shape, result, x)
		}
	}
	return 0
}

// moveLanes starts with one source, and inserts each lane that is not in its place there.
func (l *vectors) moveLanes(s *shuffle, first int, sources [2]mir.Operand, result mc.Type) mir.VReg {
	into := sources[first]
	for i, lane := range s.lanes[:s.count] {
		if from := int(lane); lane != anyLane && from != first*s.count+i {
			into = mir.Use(l.Emit(isa.INSlane_b+mc.Opcode(s.logSize), result, into, imm(int64(i)), sources[from/s.count], imm(int64(from%s.count))))
		}
	}
	return into.VReg()
}

// lookUp does any shuffle with a table of bytes for each source, which unlike one for both needs no registers in a row.
func (l *vectors) lookUp(s *shuffle, sources [2]mir.Operand, result mc.Type) (reg mir.VReg) {
	size := s.count << s.logSize
	for which := range pick(s.sources[1] == nil, 1, 2) {
		var indices [16]byte
		for i := range indices[:size] {
			indices[i] = 0xff
			if lane := int(s.lanes[i>>s.logSize]); lane != anyLane && lane/s.count == which {
				indices[i] = byte(lane%s.count<<s.logSize + i%(1<<s.logSize))
			}
		}
		table := mir.Use(l.Hoist(l.vectorConstant(indices[:size], mc.I8.WithLanes(size))))
		if which == 0 {
			reg = l.Emit(isa.TBL1_8b+byteShape(s.typ()), result, sources[0], table)
		} else {
			reg = l.Emit(isa.TBX1_8b+byteShape(s.typ()), result, mir.Use(reg), sources[1], table)
		}
	}
	return reg
}
