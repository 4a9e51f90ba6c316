// The whole built-in description, from which the isa package is generated.
include "X86.td"
include "Processors.td"
