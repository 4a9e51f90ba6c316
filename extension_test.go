package lathe_test

import (
	"fmt"
	"log"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

func ExampleTarget_Extend() {
	source, err := tablegen.ReadFile("examples/extension/audio.td")
	if err != nil {
		log.Fatal(err)
	}
	var plain lathe.Target
	extended, err := plain.Extend(source)
	if err != nil {
		log.Fatal(err)
	}
	for _, target := range []lathe.Target{extended, plain} {
		code, err := target.MachineCode()
		if err != nil {
			log.Fatal(err)
		}
		var in mc.Inst
		if _, err := code.Decode([]byte{0x0f, 0x38, 0xe8, 0xfe}, &in); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(in.Name())
		}
	}
	// Output:
	// DIST32rr
	// invalid or unknown instruction
}
