// Package stress holds only tests: it gives the whole compiler input that is huge, odd, mutated or random.
package stress
