// The whole built-in description, from which the isa package is generated.
include "X86.td"
include "Processors.td"

include "Widths.td"
include "Arithmetic.td"
include "Bits.td"
include "Moves.td"
include "Control.td"
include "System.td"
include "X87.td"
include "ScalarFloat.td"
include "MMX.td"
include "Packed.td"
include "Pseudos.td"
include "Aliases.td"

include "SelectInteger.td"
include "SelectFloat.td"
include "SelectIntrinsics.td"

// What is seldom selected comes last, so that the compiler's usual descriptors lie together.
include "Backported.td"
include "AMD.td"
include "AVX512.td"

include "SelectAVX512.td"
include "AVX512Intrinsics.td"
