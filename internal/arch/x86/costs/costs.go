// Package costs holds the models of x86-64 processors. They come from the folder td: run `go generate` here after changing it.
package costs

//go:generate go run ../../../tdgen/costgen/generate
