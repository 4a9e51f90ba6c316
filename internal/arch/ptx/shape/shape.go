// Package shape rewrites IR into the form that suits PTX.
//
// Expand runs before the legaliser, and the other passes after it, in the order of backend's table.
// They need a private, verified body. They leave every access naturally aligned and in the narrowest
// address space that can be proved, with neighbours joined into vectors.
package shape

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/internal/optimize/vectorize"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
)

// Shaper rewrites one function after another, and keeps its memory between them.
type Shaper struct {
	body      *ir.Body
	signature machine.Signature
	layout    *ir.DataLayout
	b         ir.Builder
	promoter  transform.Promoter
	function  edit.Function
	loops     loop.Passes
	joiner    vectorize.Joiner

	insts  []*ir.Instruction
	values []*ir.Value
	// spaces is by value id.
	spaces   []machine.Space
	accesses []access
	// volatileHalves holds the two parts of each volatile access of 128 bits.
	volatileHalves [][2]*ir.Instruction
}

// Begin names the body that the passes work on.
func (s *Shaper) Begin(body *ir.Body, signature machine.Signature) {
	s.body, s.signature, s.layout = body, signature, signature.Layout
	s.b.NoFold, s.b.Unchecked = true, true
}

// Promote turns local variables into SSA values. With no debug information to serve, it does so
// under optnone too.
func (s *Shaper) Promote() { s.promoter.Run(s.body) }

// collect lists the instructions that pass a test, so that the caller may change the body.
func (s *Shaper) collect(test func(*ir.Instruction) bool) []*ir.Instruction {
	s.insts = s.insts[:0]
	for _, block := range s.body.Blocks() {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if test(inst) {
				s.insts = append(s.insts, inst)
			}
		}
	}
	return s.insts
}

func replace(inst *ir.Instruction, v *ir.Value) {
	inst.ReplaceAllUsesWith(v)
	inst.Erase()
}

func (s *Shaper) alloca(t *ir.Type, align int) *ir.Value {
	v := s.b.Alloca(t)
	v.AsInstruction().SetAlign(max(align, s.layout.Align(t)))
	v.AsInstruction().InsertBefore(s.body.Entry().First())
	return v
}

// access is an instruction's use of the bytes at an offset from base.
type access struct {
	inst         *ir.Instruction
	base         *ir.Value
	typ          *ir.Type
	offset, size int64
}

func (a access) overlaps(b access) bool {
	return a.offset < b.offset+b.size && b.offset < a.offset+a.size
}

func isLoadOrStore(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpLoad || inst.Opcode() == ir.OpStore
}

func accessedType(inst *ir.Instruction) *ir.Type {
	if inst.Opcode() == ir.OpStore {
		return inst.Operand(0).Type()
	}
	return inst.Type()
}

// constantOffset returns what a getelementptr adds, if that is constant.
func (s *Shaper) constantOffset(gep *ir.Instruction) (int64, bool) {
	for index, offset := range analysis.Terms(s.layout, gep) {
		return offset, index == nil
	}
	return 0, false
}

func alignAt(align int, offset int64) int {
	offset |= int64(align)
	return int(offset & -offset)
}

// chunks yields the offset and type of each piece of size bytes, the largest of which is widest.
func chunks(size int64, widest int) func(func(int64, *ir.Type) bool) {
	return func(yield func(int64, *ir.Type) bool) {
		step := int64(widest)
		for offset := int64(0); offset < size; offset += step {
			for step > size-offset {
				step /= 2
			}
			if !yield(offset, ir.IntType(int(8*step))) {
				return
			}
		}
	}
}
