// The packed instructions of SSE to AVX2, with FMA, F16C, AES, CLMUL and SHA.
include "X86PackedForms.td"
include "X86PackedMoves.td"
include "X86PackedShuffles.td"
include "X86PackedInteger.td"
include "X86PackedFloat.td"
