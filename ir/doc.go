// Package ir is LLVM's intermediate representation as Go values.
//
// Everything that can be an operand is a [Value]: arguments, blocks, constants,
// globals and instructions. A [User] is a value with operands, and each operand is a
// [Use] that sits in the use list of the value that it names. The concrete types embed
// Value; go up with AsValue, and down with [Value.AsInstruction] and its like, which
// return nil for a value of another kind.
//
// A function's code is a [Body]. A resident body belongs to its [Function], and its uses of
// globals are in those globals' use lists. A detached body belongs to one goroutine, which
// fills it through a [BodyReader], may change it freely, and reuses it for the next
// function; nothing done to it writes to the [Module]. Any number of goroutines may read a
// module at once, as long as none changes it.
package ir
