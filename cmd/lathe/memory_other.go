//go:build !linux

package main

func useHugePages() {}

func keepReleasing([]byte) {}
