// Rewrite is a pass on use lists. It turns each multiplication by a power of two into a shift, merges
// a shift into a shift that is its only user, and prints the module:
//
//	go run ./examples/rewrite prog.ll
package main

import (
	"fmt"
	"log"
	"math/bits"
	"os"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: rewrite FILE")
	}
	source, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	m, err := rewrite(os.Args[1], source)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m)
}

func rewrite(name string, source []byte) (*ir.Module, error) {
	m, err := reader.Parse(name, source)
	if err != nil {
		return nil, err
	}
	if err := m.Verify(); err != nil {
		return nil, err
	}
	for _, f := range m.Functions() {
		if f.IsDeclaration() {
			continue
		}
		for _, step := range []func(*ir.Instruction){multiplyByShifting, mergeIntoUser} {
			for inst := range f.Body().Instructions() { // the loop may erase inst
				step(inst)
			}
		}
	}
	return m, m.Verify()
}

// constantOf returns c if inst is "op x, c".
func constantOf(inst *ir.Instruction, op ir.Opcode) (c uint64, ok bool) {
	if inst.Opcode() != op {
		return 0, false
	}
	return inst.Operand(1).UintValue()
}

func multiplyByShifting(mul *ir.Instruction) {
	factor, ok := constantOf(mul, ir.OpMul)
	if !ok || bits.OnesCount64(factor) != 1 {
		return
	}
	var b ir.Builder
	b.SetInsertBefore(mul)
	shift := b.Shl(mul.Operand(0), b.Int(mul.Type(), int64(bits.TrailingZeros64(factor))))
	shift.TakeName(mul.AsValue())
	mul.ReplaceAllUsesWith(shift)
	mul.Erase()
}

func mergeIntoUser(inner *ir.Instruction) {
	first, ok := constantOf(inner, ir.OpShl)
	if !ok || !inner.HasOneUse() {
		return
	}
	use := inner.FirstUse()
	outer, width := use.User().AsInstruction(), uint64(inner.Type().Bits())
	if second, ok := constantOf(outer, ir.OpShl); ok && outer != inner && first < width && second < width-first {
		use.Set(inner.Operand(0))
		outer.SetOperand(1, ir.ConstInt(outer.Type(), int64(first+second)))
		outer.DropPoisonGeneratingFlags()
		inner.Erase()
	}
}
