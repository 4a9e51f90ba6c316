// Package access lets Lathe's own packages use the parts of a public package that are not for its users.
package access

// Key is the argument of a public package's Internal function. Code outside this module cannot name it.
type Key struct{ _ struct{} }
