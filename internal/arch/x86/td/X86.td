// The vocabulary of the x86-64 description. An extension includes this file.
// The built-in instructions, which Builtin.td lists, are written in it too.
#ifndef X86_TD
#define X86_TD

include "Target.td"
include "X86Features.td"
include "X86Registers.td"
include "X86Operands.td"
include "X86Formats.td"
include "X86Comparisons.td"
include "TargetUnits.td"

#endif
