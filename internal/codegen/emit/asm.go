// Package emit holds what every target needs to turn allocated machine IR into bytes or text.
package emit

// AsmStart and AsmEnd are the lines around an inline assembly statement in text. If the text is to be
// assembled, the statement's position follows the first.
const AsmStart, AsmEnd = "\t#APP", "\t#NO_APP"
