//go:build !linux

package main

func keepReleasing([]byte) {}
