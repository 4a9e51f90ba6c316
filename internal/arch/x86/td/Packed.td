// The packed instructions of SSE to AVX2, with FMA, F16C, AES, CLMUL and SHA.
include "PackedForms.td"
include "PackedMoves.td"
include "PackedShuffles.td"
include "PackedInteger.td"
include "PackedFloat.td"
include "PackedScalars.td"
