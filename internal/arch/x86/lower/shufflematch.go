package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// This file finds the one instruction that does a shuffle, if there is one. It emits nothing.

// A packedNode is an operation of the description, with the element type under which it is listed.
type packedNode struct {
	op   pattern.Op
	elem mc.Type
}

func (n packedNode) on(size int) mc.Type { return n.elem.WithLanes(size * 8 / n.elem.Bits()) }

// A twin is an instruction for integers and its counterpart for floats.
type twin struct{ ints, floats packedNode }

// packedNodes are the operations that vector lowering asks the patterns for.
type packedNodes struct {
	// These are indexed by the logarithm of the lane's bytes.
	unpack                [2][4]twin
	broadcast             [4]twin
	shiftLeft, shiftRight [5]packedNode

	shuffleDwords, blendDwords                                   twin
	permuteDwords, permuteQwords, permuteHalves, extract, insert twin
	and, or                                                      twin
	shuffleWords, duplicate                                      [2]packedNode
	pshufb, palignr, shufps, shufpd, permilpd, permilps, movddup packedNode
	pblendw, insertps, movss, movsd, movq                        packedNode
	packuswb, packssdw, psrad                                    packedNode

	movd, compare, test, flipSigns, stream pattern.Op
	// fused is by the product's sign, the addend's sign, and whether the addend is overwritten.
	fused       [2][2][2]pattern.Op
	alternating [2][2]pattern.Op
}

func (n *packedNodes) init(patterns *pattern.Table) {
	x86 := func(name string, elem mc.Type) packedNode { return packedNode{patterns.Lookup("x86." + name), elem} }
	lathe := func(name string, elem mc.Type) packedNode {
		return packedNode{patterns.Lookup("llvm.lathe." + name), elem}
	}
	both := func(name string) twin { return twin{x86(name, mc.I64), x86(name, mc.F64)} }
	ints := [...]mc.Type{mc.I8, mc.I16, mc.I32, mc.I64}
	for log, elem := range ints {
		for high, side := range [...]string{"l", "h"} {
			n.unpack[high][log].ints = x86("punpck"+side+[...]string{"bw", "wd", "dq", "qdq"}[log], elem)
			n.unpack[high][2].floats, n.unpack[high][3].floats = x86("unpck"+side+"ps", mc.F32), x86("unpck"+side+"pd", mc.F64)
		}
		n.broadcast[log].ints, n.shiftLeft[log], n.shiftRight[log] = x86("broadcast", elem), lathe("shl", elem), lathe("lshr", elem)
	}
	n.broadcast[2].floats, n.broadcast[3].floats = x86("broadcast", mc.F32), x86("broadcast", mc.F64)
	n.shiftLeft[4], n.shiftRight[4] = x86("pslldq", mc.I8), x86("psrldq", mc.I8)
	n.shuffleDwords = twin{x86("pshufd", mc.I32), x86("permilps", mc.F32)}
	n.blendDwords = twin{x86("pblendd", mc.I32), x86("blendps", mc.F32)}
	n.permuteDwords = twin{x86("permd", mc.I32), x86("permps", mc.F32)}
	n.permuteQwords = twin{x86("permq", mc.I64), x86("permpd", mc.F64)}
	n.permuteHalves, n.extract, n.insert = both("perm2x128"), both("extract128"), both("insert128")
	n.and = twin{packedNode{patterns.Lookup("and"), mc.I64}, lathe("and", mc.F32)}
	n.or = twin{packedNode{patterns.Lookup("or"), mc.I64}, lathe("or", mc.F32)}
	n.shuffleWords = [...]packedNode{x86("pshuflw", mc.I16), x86("pshufhw", mc.I16)}
	n.duplicate = [...]packedNode{x86("movsldup", mc.F32), x86("movshdup", mc.F32)}
	n.pshufb, n.palignr, n.pblendw = x86("pshufb", mc.I8), x86("palignr", mc.I8), x86("pblendw", mc.I16)
	n.shufps, n.permilps, n.insertps = x86("shufps", mc.F32), x86("permilps.var", mc.F32), x86("insertps", mc.F32)
	n.shufpd, n.permilpd, n.movddup = x86("shufpd", mc.F64), x86("permilpd", mc.F64), x86("movddup", mc.F64)
	n.movss, n.movsd, n.movq = x86("movss", mc.F32), x86("movsd", mc.F64), x86("movq", mc.I64)
	n.packuswb, n.packssdw, n.psrad = lathe("upack", mc.I8), lathe("spack", mc.I16), lathe("ashr", mc.I32)
	n.movd, n.compare, n.test = patterns.Lookup("x86.movd"), patterns.Lookup("x86.cmpp"), patterns.Lookup("x86.vtest")
	n.flipSigns, n.stream = patterns.Lookup("llvm.lathe.xor"), patterns.Lookup("x86.stream")
	for into, suffix := range [...]string{"", ".into"} {
		for i, name := range [...]string{"x86.fmadd", "x86.fmsub", "x86.fnmadd", "x86.fnmsub"} {
			n.fused[i/2][i%2][into] = patterns.Lookup(name + suffix)
		}
		n.alternating[0][into], n.alternating[1][into] = patterns.Lookup("x86.fmaddsub"+suffix), patterns.Lookup("x86.fmsubadd"+suffix)
	}
}

// A move is one instruction on a shuffle's inputs.
type move struct {
	node   packedNode
	inputs [2]int // the second is noInput if it has only one
	imm    int    // or noImm
}

const noImm = -1

func unaryMove(node packedNode, input, imm int) move { return move{node, [2]int{input, noInput}, imm} }

// offers reports whether the function's features have an operation on registers of that size.
func (s shuffler) offers(node packedNode, size int) bool {
	if node.op == pattern.NoOp {
		return false
	}
	return slices.ContainsFunc(s.Patterns.Candidates(node.op, node.on(size)), func(p pattern.Pattern) bool {
		operands := s.Patterns.Nodes[p.Nodes.Start+1 : p.Nodes.End]
		return p.Suits(&s.Features) && !slices.ContainsFunc(operands, func(n pattern.Node) bool { return n.Kind == pattern.Operation })
	})
}

// either returns the twin for the data's domain, integer or float, or the other twin if the processor lacks that.
func (s shuffler) either(t twin, size int) (packedNode, bool) {
	if s.floats() {
		t.ints, t.floats = t.floats, t.ints
	}
	if s.offers(t.ints, size) {
		return t.ints, true
	}
	return t.floats, s.offers(t.floats, size)
}

// oneMove finds an instruction that needs no constant, and moves no byte to the other half.
func (s shuffler) oneMove(m *byteMask) (move, bool) {
	if m.crosses() {
		return move{}, false
	}
	if m.inPlace() {
		if found, ok := s.blend(m); ok {
			return found, true
		}
	}
	if half, ok := m.repeated(); ok {
		if found, ok := s.moveInSegments(half, m.size); ok {
			return found, true
		}
	}
	return s.qwordShuffle(m)
}

// moveInSegments finds an instruction that does one shuffle in each 16 bytes of a register of that size.
func (s shuffler) moveInSegments(segment byteMask, size int) (move, bool) {
	for _, find := range [...]func(shuffler, byteMask, int) (move, bool){
		shuffler.permutation, shuffler.unpacking, shuffler.shift, shuffler.rotation, shuffler.floatShuffle,
	} {
		if found, ok := find(s, segment, size); ok {
			return found, true
		}
	}
	return move{}, false
}

func (s shuffler) blend(m *byteMask) (move, bool) {
	n, other := &s.packed, 1
	if m.hasZeros() {
		if other = zeroInput; m.reads(1) {
			return move{}, false
		}
		if _, ok := m.fits(func(i int) source { return [...]source{source(i), zeroed}[i/8%2] }); ok && m.size == halfBytes {
			return unaryMove(n.movq, 0, noImm), true
		}
	}
	chosen := func(m *byteMask, width int) (imm int, ok bool) {
		lanes, ok := m.lanes(width)
		for i, lane := range lanes[:m.size/width] {
			if lane == zeroed || lane >= secondInput {
				imm |= 1 << i
			}
		}
		return imm, ok
	}
	if imm, ok := chosen(m, 4); ok {
		node, offered := s.either(n.blendDwords, m.size)
		if offered {
			return move{node, [2]int{0, other}, imm}, true
		}
		for _, merge := range [...]packedNode{n.movsd, n.movss} {
			if inputs, ok := m.fits(func(i int) source { return sourceAt(1-min(1, i*8/merge.elem.Bits()), i) }); ok {
				return move{merge, inputs, noImm}, true
			}
		}
	}
	if half, ok := m.repeated(); ok && s.offers(n.pblendw, m.size) {
		imm, ok := chosen(&half, 2)
		return move{n.pblendw, [2]int{0, other}, imm}, ok
	}
	return move{}, false
}

// permutation matches the instructions that rearrange one input.
func (s shuffler) permutation(m byteMask, size int) (move, bool) {
	n := &s.packed
	if m.reads(1) || m.hasZeros() {
		return move{}, false
	}
	if dwords, ok := m.lanes(4); ok {
		if s.floats() {
			if m.all(func(i int, from source) bool { return int(from) == i%8 }) && s.offers(n.movddup, size) {
				return unaryMove(n.movddup, 0, noImm), true
			}
			for odd, node := range n.duplicate {
				if m.all(func(i int, from source) bool { return int(from) == i&^4|odd*4 }) && s.offers(node, size) {
					return unaryMove(node, 0, noImm), true
				}
			}
		}
		node, ok := s.either(n.shuffleDwords, size)
		return unaryMove(node, 0, selector(dwords[:4], 2)), ok
	}
	if words, ok := m.lanes(2); ok {
		for high, node := range n.shuffleWords {
			if m.all(func(i int, from source) bool { return int(from) == i || i/8 == high && int(from)/8 == high }) {
				return unaryMove(node, 0, selector(words[4*high:][:4], 2)), s.offers(node, size)
			}
		}
	}
	return move{}, false
}

func (s shuffler) unpacking(m byteMask, size int) (move, bool) {
	for log := 3; log >= 0; log-- {
		for high := range 2 {
			inputs, ok := m.fits(func(i int) source { return sourceAt(i>>log&1, high*8+i>>(log+1)<<log+i&(1<<log-1)) })
			if !ok {
				continue
			}
			if node, ok := s.either(s.packed.unpack[high][log], size); ok {
				return move{node, inputs, noImm}, true
			}
		}
	}
	return move{}, false
}

// distance returns how far the first byte that comes from an input moves towards the end.
func (m *byteMask) distance() int {
	for i, from := range m.bytes() {
		if from >= 0 {
			return i - from.place()
		}
	}
	return 0
}

// shift matches shifts of lanes, or of all 16 bytes, by whole bytes.
func (s shuffler) shift(m byteMask, size int) (move, bool) {
	by, nodes := m.distance(), &s.packed.shiftLeft
	if by < 0 {
		nodes = &s.packed.shiftRight
	}
	for log := 4; log > 0 && by != 0; log-- {
		inputs, ok := m.fits(func(i int) source {
			if (i-by)>>log != i>>log {
				return zeroed
			}
			return source(i - by)
		})
		if count := max(by, -by); ok && s.offers(nodes[log], size) && (log == 4 || !s.floats()) {
			if log < 4 {
				count *= 8
			}
			return unaryMove(nodes[log], inputs[0], count), true
		}
	}
	return move{}, false
}

// alignment matches palignr, whether or not the features have it.
func (s shuffler) alignment(m byteMask) (move, bool) {
	by := -m.distance() & (halfBytes - 1)
	inputs, ok := m.fits(func(i int) source { return sourceAt(1-(i+by)/halfBytes, (i+by)%halfBytes) })
	return move{s.packed.palignr, inputs, by}, ok
}

func (s shuffler) rotation(m byteMask, size int) (move, bool) {
	found, ok := s.alignment(m)
	return found, ok && s.offers(found.node, size) && (!s.floats() || found.imm != 8)
}

// floatShuffle matches shufps and insertps.
func (s shuffler) floatShuffle(m byteMask, size int) (move, bool) {
	dwords, ok := m.lanes(4)
	if !ok || s.elem == mc.F64 && m.moves(8) {
		return move{}, false
	}
	imm := selector(dwords[:4], 2)
	if inputs, ok := m.fits(func(i int) source { return sourceAt(i/8, imm>>(i/4*2)&3*4+i%4) }); ok {
		return move{s.packed.shufps, inputs, imm}, true
	}
	if size != halfBytes || !s.has(isa.FeatureSSE41) {
		return move{}, false
	}
	for kept := range 2 {
		imm, moved := 0, 0
		inputs := [2]int{kept, kept}
		for i, from := range dwords[:4] {
			if from == zeroed {
				imm |= 1 << i
			} else if from >= 0 && from != sourceAt(kept, i) {
				imm, inputs[1] = imm|from.place()<<6|i<<4, from.input()
				moved++
			}
		}
		if moved == 1 {
			return move{s.packed.insertps, inputs, imm}, true
		}
	}
	return move{}, false
}

// qwordShuffle matches shufpd and vpermilpd, whose halves may differ.
func (s shuffler) qwordShuffle(m *byteMask) (move, bool) {
	qwords, ok := m.lanes(8)
	if !ok {
		return move{}, false
	}
	imm := selector(qwords[:m.size/8], 1)
	inputs, ok := m.fits(func(i int) source { return sourceAt(i/8%2, i&halfBytes+imm>>(i/8)&1*8+i%8) })
	if inputs[0] == inputs[1] && s.offers(s.packed.permilpd, m.size) {
		return unaryMove(s.packed.permilpd, inputs[0], imm), ok
	}
	return move{s.packed.shufpd, inputs, imm}, ok
}
