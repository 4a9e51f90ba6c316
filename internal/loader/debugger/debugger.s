//go:build linux && (amd64 || arm64)

#include "textflag.h"

DATA __jit_debug_descriptor+0(SB)/4, $1 // the version
GLOBL __jit_debug_descriptor(SB), NOPTR|DUPOK, $24

DATA ·descriptor+0(SB)/8, $__jit_debug_descriptor(SB)
GLOBL ·descriptor(SB), NOPTR, $8

TEXT __jit_debug_register_code(SB), NOSPLIT|NOFRAME|DUPOK, $0
	RET

TEXT ·notify(SB), NOSPLIT|NOFRAME, $0-0
	JMP __jit_debug_register_code(SB)
