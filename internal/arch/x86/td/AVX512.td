// AVX-512. SelectAVX512.td and AVX512Intrinsics.td say how these forms are selected.
include "AVX512Forms.td"
include "AVX512Float.td"
include "AVX512Integer.td"
include "AVX512Moves.td"
include "AVX512Masks.td"
