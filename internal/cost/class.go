package cost

// Class is a set of instructions that cost the same on any one processor. Costs.td, in package costgen, has a record for each.
type Class uint8

// The classes.
const (
	Free    Class = iota // takes a slot of the front end and nothing else, as a nop or a zeroing idiom does
	IntALU               // adds, compares, logic, extensions and constants
	IntCopy              // A copy of a whole register
	IntCarry
	IntShift
	IntFunnelShift
	ScaledAddress    // A base plus a scaled index
	ThreePartAddress // A base, an index and a displacement
	IntSelect
	IntSetCondition
	IntMultiply
	IntMultiplyHigh // gives the upper half of a product, or both halves
	IntDivide32
	IntDivide64
	BitCount
	BitPermute // deposits and extracts bits, or steps a CRC
	Branch
	Call       // calls and returns
	Atomic     // what makes an update of memory indivisible
	Microcoded // any long sequence that has no figures of its own
	Load       // the access alone, which is added to any instruction that reads memory
	VectorLoad
	Store
	VectorStore
	MaskedStore // what a vector mask adds to a store
	GatherLane  // for each lane. The latency is that of the whole.
	ScatterLane
	VectorLogic
	VectorCopy
	VectorAdd
	VectorMinMax   // also comparisons and averages
	VectorSaturate // saturating sums and absolute values
	VectorShift
	VectorMultiply // lanes of up to 16 bits, and widening products
	VectorMultiply32
	VectorMultiply64
	VectorDotProduct
	VectorSumOfDifferences
	VectorBitCount
	Blend
	VariableBlend
	Shuffle     // A fixed pattern within each 128 bits
	ByteShuffle // table lookups, packs and byte shifts within each 128 bits
	Permute     // moves lanes anywhere
	Widen       // extends or broadcasts lanes
	Narrow
	InsertHalf
	ExtractHalf
	HorizontalAdd
	Cipher
	CarrylessMultiply
	ToVector // from an integer register
	FromVector
	InsertLane
	ExtractLane
	MaskLogic
	CompareToMask
	FloatAdd
	FloatMultiply
	FloatFMA
	FloatMinMax // also comparisons that give a vector
	FloatTest   // comparisons that set the flags
	FloatDivide32
	FloatDivide64
	FloatSqrt32
	FloatSqrt64
	FloatEstimate
	FloatRound
	Convert      // between lanes of one width
	ConvertWidth // between lanes of different widths
	IntToFloat   // from an integer register
	FloatToInt
	ExtendedMove // the Extended classes are for x87
	ExtendedArithmetic
	ExtendedDivide

	NumClasses
)
