//go:build !race

package gate

const detectsRaces = false
