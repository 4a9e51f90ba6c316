// Package isa holds PTX's instructions and selection patterns, with a constant for each instruction,
// register, class and feature.
//
// The tables come from ../td: run `go generate` here after changing it.
package isa

//go:generate go run ./generate
