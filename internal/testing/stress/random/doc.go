// Package random holds only tests. They make programs of IR that C does not reach, and run Lathe's code
// for them beside llc's.
//
// A program is two modules that call each other, so that either compiler can build either one. Its
// functions read and write one block of memory, and note the values that they compute at its end.
// No result depends on undefined behaviour, on poison, or on the sign or payload of a NaN.
package random
