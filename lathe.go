// Package lathe compiles LLVM IR to machine code.
package lathe
