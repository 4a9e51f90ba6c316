package format

// Style says how an operand is spelled. For memory it is also the addressing mode.
type Style uint8

// The styles, with an example of each.
const (
	Plain          Style = iota // a register
	Hidden                      // a written-back base, which the address spells
	Number                      // #16, or #0x10 in a listing
	Decimal                     // #16 everywhere
	Hex                         // #0x10 everywhere
	BitPattern                  // the same, cut to the width of the register
	Low12                       // a Number, or :lo12:symbol
	High12                      // a Number, or :tprel_hi12:symbol
	Halfword                    // a Number, or :abs_g1:symbol
	Lane                        // 3
	OptionalShift               // ", lsl #16", or nothing for zero
	OptionalAmount              // " #2", or nothing for zero
	Condition                   // eq
	Float                       // #1.50000000
	ByteMask                    // #0xff00ff00ff00ff00
	Barrier                     // ish
	Prefetch                    // pldl1keep
	SystemRegister              // TPIDR_EL0
	Target                      // a label, or its distance from the instruction
	Page                        // a symbol, or the distance of its page from the instruction's

	Offset       // [x0, #8]
	PreIndex     // [x0, #8]!
	PostIndex    // [x0], #8
	PostSize     // [x0], #16, where the step is the size of the access
	PostRegister // [x0], x1
	Index        // [x0, x1, lsl #3]
	IndexUXTW    // [x0, w1, uxtw #3]
	IndexSXTW    // [x0, w1, sxtw #3]
	IndexSXTX    // [x0, x1, sxtx #3]
)

// StyleNames gives each style's name in the description.
var StyleNames = [...]string{
	Number: "number", Decimal: "decimal", Hex: "hex", BitPattern: "bitmask", Low12: "low12", High12: "high12",
	Halfword: "halfword", Lane: "lane", OptionalShift: "lsl", OptionalAmount: "amount", Condition: "condition",
	Float: "float", ByteMask: "byte-mask", Barrier: "barrier", Prefetch: "prefetch", SystemRegister: "system",
	Target: "target", Page: "page", Offset: "offset", PreIndex: "pre-index", PostIndex: "post-index",
	PostSize: "post-size", PostRegister: "post-register", Index: "index", IndexUXTW: "index-uxtw",
	IndexSXTW: "index-sxtw", IndexSXTX: "index-sxtx",
}

// HasIndex reports whether an addressing mode names a second register.
func (s Style) HasIndex() bool { return s >= PostRegister }

// HasNarrowIndex reports whether that register has 32 bits.
func (s Style) HasNarrowIndex() bool { return s == IndexUXTW || s == IndexSXTW }

// WritesBack reports whether an addressing mode changes its base.
func (s Style) WritesBack() bool { return s >= PreIndex && s <= PostRegister }

// Extension returns the word for what an indexed mode does to its index.
func (s Style) Extension() string { return [...]string{"lsl", "uxtw", "sxtw", "sxtx"}[s-Index] }
