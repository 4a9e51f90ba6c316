// Package isa holds the AArch64 instruction set and its selection patterns, with a constant for each
// instruction, register, class and feature.
//
// The tables come from ../td: run `go generate` here after changing it.
package isa

import "github.com/lathe-ir/lathe/mc"

//go:generate go run ./generate

// Mode is the distance from the first form of a load or store, such as LDRXui, to another.
type Mode = mc.Opcode

// The modes of a load or store of one register.
const (
	Scaled Mode = iota
	Unscaled
	Indexed
	IndexedUXTW
	IndexedSXTW
	IndexedSXTX
	PreIndexed
	PostIndexed
)

// The modes of a load or store of two registers.
const (
	PairOffset Mode = iota
	PairPreIndexed
	PairPostIndexed
)
