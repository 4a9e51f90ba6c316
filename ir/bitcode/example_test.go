package bitcode_test

import (
	"fmt"
	"log"
	"os"

	"github.com/lathe-ir/lathe/ir/bitcode"
)

func ExampleParse() {
	source, err := os.ReadFile("testdata/square.bc") // llvm-as made it from the text below
	if err != nil {
		log.Fatal(err)
	}
	m, err := bitcode.Parse("square.bc", source)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m.Function("square").Body())
	// Output:
	// define i32 @square(i32 %x) {
	//   %y = mul i32 %x, %x
	//   ret i32 %y
	// }
}
