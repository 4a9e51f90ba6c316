//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64)

package gate

//go:noescape
func findRoutines(a *addresses)
