// Package hugepages lets the command ask for huge pages for its heap. The library never asks.
package hugepages
