// Package conformance holds the tests that compare the AArch64 encoder, decoder, printer and parser with LLVM's tools.
package conformance
