// Package ptxtest tests the PTX target from outside: ptxas must accept what Lathe writes, and on a GPU
// it must give the same results as llc's code.
package ptxtest
