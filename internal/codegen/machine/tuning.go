package machine

import "github.com/lathe-ir/lathe/internal/cost"

// Tuning describes the processor that code is tuned for.
type Tuning struct {
	Model *cost.Model
	// VectorBits is the widest vector that is worth making, and VectorRegisters how many registers hold them.
	VectorBits, VectorRegisters int
	// UnrolledSize is how many instructions a small loop is best unrolled to.
	UnrolledSize int
	// MaxWriteback bounds the bytes by which a load or store can step its base register. It is zero if none can.
	MaxWriteback int64
	// ShortensRecurrences says that a few more instructions in a loop are worth a shorter chain of dependencies.
	ShortensRecurrences bool
}
