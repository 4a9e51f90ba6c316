// Package isa holds the built-in x86-64 instruction set and its selection
// patterns, with a constant for each instruction, register, class and feature.
//
// The tables come from ../td: run `go generate` here after changing it. An
// extended set keeps all the numbers, so the constants serve it too.
package isa

import "github.com/lathe-ir/lathe/mc"

//go:generate go run ./generate

// The bits of an instruction's Prefixes.
const (
	Lock      mc.Prefixes = 1 << iota
	Rep                   // F3, where it is not part of the opcode
	RepNE                 // F2, likewise
	NoTrack               // 3E on an indirect call or jump
	Address32             // 67, where no register of the address implies it

	// These choose among the encodings of one instruction, as {vex3}, {disp8} and {disp32} do.
	ForceVEX3
	ForceDisp8
	ForceDisp32
)

// The two assembly syntaxes.
const (
	ATT mc.Dialect = iota
	Intel
)
