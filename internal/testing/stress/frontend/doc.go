// Package frontend tests the optimiser on random programs in the shapes that front ends write: every variable in an alloca,
// structs that are copied and punned, pointers that may be equal, and small callees that may throw.
package frontend
