// Package td holds the TableGen description of AArch64. AArch64.td includes the other files.
package td

import "embed"

// Files are the description's sources.
//
//go:embed *.td
var Files embed.FS
