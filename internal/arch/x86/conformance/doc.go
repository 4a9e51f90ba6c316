// Package conformance holds the tests that check the x86 description, encoder,
// decoder and printer together, against llvm-mc, llvm-objdump, GNU as and Zydis.
package conformance
