//go:build !linux

package main

func useHugePages(int64) {}

func keepReleasing([]byte) {}
