package jit

// HasC tells the tests whether modules can use a C library.
const HasC = hasC
