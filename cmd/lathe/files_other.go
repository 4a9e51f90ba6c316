//go:build !linux

package main

func keepReleasing([]byte) {}

func exchange(_, _ string) bool { return false }
