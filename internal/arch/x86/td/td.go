// Package td embeds the TableGen description of x86-64.
package td

import "embed"

// Files holds the description. X86.td is its vocabulary, and Builtin.td the whole of it.
//
//go:embed *.td
var Files embed.FS
