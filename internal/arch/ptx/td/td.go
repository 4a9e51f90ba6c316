// Package td embeds the TableGen description of PTX.
package td

import "embed"

// Files holds the description, of which PTX.td is the whole.
//
//go:embed *.td
var Files embed.FS
