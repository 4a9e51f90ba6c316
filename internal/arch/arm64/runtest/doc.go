// Package runtest holds the tests that compile programs for AArch64 and run them under QEMU.
package runtest
