// AVX-512. Nothing here is selected: these forms are decoded, assembled and counted.
include "AVX512Forms.td"
include "AVX512Float.td"
include "AVX512Integer.td"
include "AVX512Moves.td"
include "AVX512Masks.td"
