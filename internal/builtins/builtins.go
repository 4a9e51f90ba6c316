// Package builtins holds, as IR for any target, the routines that compiled code may call although its source does
// not ask for a C library: those of libc that compilers call by themselves, and those of libgcc.
package builtins

import _ "embed"

var (
	//go:embed memory.ll
	memory string
	//go:embed divide.ll
	divide string
	//go:embed convert.ll
	convert string
)

// Source returns a module that defines the routine and a few related ones, or "". It calls nothing outside itself,
// and its definitions are weak.
func Source(name string) string {
	switch name {
	case "memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen":
		return memory
	case "__udivti3", "__umodti3", "__divti3", "__modti3":
		return divide
	case "__floatuntidf", "__floatuntisf", "__floattidf", "__floattisf", "__fixunsdfti", "__fixunssfti", "__fixdfti", "__fixsfti",
		"__powidf2", "__powisf2":
		return convert
	case "__cpu_model", "__cpu_features2", "__cpu_indicator_init":
		return cpuModel.Get()
	}
	return ""
}
