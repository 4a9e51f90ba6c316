//go:build race

package gate

// detectsRaces says that the race detector is on, and must see every release as an atomic one.
const detectsRaces = true
