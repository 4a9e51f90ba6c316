//go:build !linux

package main

func keepReleasing([]byte) {}

func release([]byte) {}

func exchange(_, _ string) bool { return false }
