// The x86-64 processors that have models. The first is used when none is named.
include "Costs.td"
include "Classes.td"
include "Zen.td"
include "Intel.td"
