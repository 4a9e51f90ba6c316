package lathe_test

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"log"

	"github.com/lathe-ir/lathe"
)

func ExampleCompileSource() {
	source := []byte(`
define i32 @square(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}`)
	var object bytes.Buffer
	options := lathe.Options{Target: lathe.Target{CPU: "x86-64-v3"}}
	if err := lathe.CompileSource(context.Background(), &object, "square.ll", source, options); err != nil {
		log.Fatal(err)
	}

	file, err := elf.NewFile(bytes.NewReader(object.Bytes()))
	if err != nil {
		log.Fatal(err)
	}
	symbols, _ := file.Symbols()
	fmt.Println(file.Machine, symbols[len(symbols)-1].Name)
	// Output: EM_X86_64 square
}
