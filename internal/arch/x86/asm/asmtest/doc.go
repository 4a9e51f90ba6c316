// Package asmtest holds only tests. They assemble what compilers and people write, compare the objects
// with GNU as's, and run programs that use inline assembly.
package asmtest
