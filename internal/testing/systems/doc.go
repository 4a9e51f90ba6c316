// Package systems tests the code for Windows and macOS by running it on Linux: under Wine, and under QEMU with a
// small Mach-O loader.
package systems
