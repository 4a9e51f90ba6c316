package mc_test

import (
	"fmt"
	"log"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/mc"
)

// Package lathe gives a target's decoder. What it decodes is described by this package.
func Example() {
	x86, err := lathe.Target{}.MachineCode()
	if err != nil {
		log.Fatal(err)
	}
	var inst mc.Inst
	if _, err := x86.Decode([]byte{0xc5, 0xf5, 0x58, 0x07}, &inst); err != nil { // vaddpd (%rdi), %ymm1, %ymm0
		log.Fatal(err)
	}
	fmt.Println(inst.Name(), "loads:", inst.Desc().Is(mc.MayLoad))
	for _, operand := range inst.Operands() {
		if operand.Kind() == mc.Memory {
			fmt.Println(operand.Type(), "at", x86.Set().RegName(operand.Mem().Base))
		}
	}
	// Output:
	// VADDPDYrm loads: true
	// 4 x f64 at rdi
}
