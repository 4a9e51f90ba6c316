package main

import (
	"fmt"
	"log"
)

func Example() {
	m, err := rewrite("f.ll", []byte(`
define i32 @f(i32 %x) {
  %a = mul i32 %x, 4
  %b = mul nsw i32 %a, 8
  %c = mul i32 %b, 2
  %d = mul i32 %b, %c
  ret i32 %d
}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(m.Function("f").Body())
	// Output:
	// define i32 @f(i32 %x) {
	//   %b = shl i32 %x, 5
	//   %c = shl i32 %b, 1
	//   %d = mul i32 %b, %c
	//   ret i32 %d
	// }
}
