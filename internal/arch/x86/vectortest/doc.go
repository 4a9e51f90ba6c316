// Package vectortest holds the tests that run Lathe's vector code beside llc's.
//
// By default they take a fixed sample of the operations, element types and shapes. With
// LATHE_FULL_SWEEP=1 they take all, which lasts some minutes.
package vectortest
