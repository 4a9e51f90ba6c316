package reader_test

import (
	"fmt"

	"github.com/lathe-ir/lathe/ir/reader"
)

func ExampleParse() {
	for _, source := range []string{"@answer = constant i32 42", "BC\xC0\xDE"} {
		if m, err := reader.Parse("input", []byte(source)); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(m.Variable("answer").Initializer())
		}
	}
	// Output:
	// i32 42
	// input: error: the bitcode is cut short
}
