package mir

import (
	"bytes"

	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Pools holds what operands refer to by index.
type Pools struct {
	WideImms []int64
	Refs     []Ref
	Clobbers []UnitSet
	// Externals names the symbols that the module does not declare, such as library calls.
	Externals []string
	// Constants are read-only data for this function's code, cut from ConstantBytes.
	Constants     []Constant
	ConstantBytes []byte
	// JumpTables are spans of TableEdges. Each entry is the 32-bit distance from its table's start
	// to the code of its edge.
	JumpTables []Span
	TableEdges []EdgeID
	// Labels gives the block at which each of the function's address-taken labels stands.
	Labels []Label
	// Asms are the inline assembly statements.
	Asms []Asm
	// Exceptions is empty unless the function has an invoke.
	Exceptions Exceptions
}

// RefKind says what a Ref's Index means.
type RefKind uint8

const (
	// RefGlobal is the module's global with that index.
	RefGlobal RefKind = iota
	// RefExternal indexes Pools.Externals.
	RefExternal
	// RefConstant indexes Pools.Constants.
	RefConstant
	// RefJumpTable indexes Pools.JumpTables.
	RefJumpTable
	// RefBlock is a block of this function.
	RefBlock
	// RefLabel is the label Ref.Label of the module's function with that index.
	RefLabel
)

// Ref is an address that only layout or the linker knows.
type Ref struct {
	Kind    RefKind
	Variant mc.Variant
	Index   int32
	Label   int32
	Addend  int64
}

// Constant is an entry of the constant pool.
type Constant struct {
	Bytes Span
	Align uint32
}

// Label ties an address-taken label, by its number in the function, to a block. A label whose block
// is never reached stands at the entry.
type Label struct {
	Number int32
	Block  BlockID
}

func (p *Pools) emptyPools() {
	p.WideImms, p.Refs, p.Clobbers, p.Externals = p.WideImms[:0], p.Refs[:0], p.Clobbers[:0], p.Externals[:0]
	p.Constants, p.ConstantBytes = p.Constants[:0], p.ConstantBytes[:0]
	p.JumpTables, p.TableEdges, p.Labels, p.Asms = p.JumpTables[:0], p.TableEdges[:0], p.Labels[:0], p.Asms[:0]
	p.Exceptions.empty()
}

// NewImm returns an immediate operand of any size.
func (p *Pools) NewImm(value int64) Operand {
	if value == int64(int32(value)) {
		return Imm(int32(value))
	}
	p.WideImms = append(p.WideImms, value)
	return Operand{Kind: KindWideImm, Value: int32(len(p.WideImms) - 1)}
}

// ImmValue returns the number in an immediate operand.
func (p *Pools) ImmValue(operand Operand) int64 {
	if operand.Kind == KindWideImm {
		return p.WideImms[operand.Value]
	}
	return int64(operand.Value)
}

// NewRef returns an operand for ref.
func (p *Pools) NewRef(ref Ref) Operand {
	*graph.Extend(&p.Refs) = ref
	return Operand{Kind: KindRef, Value: int32(len(p.Refs) - 1)}
}

// NewClobbers returns an operand that destroys units.
func (p *Pools) NewClobbers(units UnitSet) Operand {
	if n := len(p.Clobbers); n == 0 || p.Clobbers[n-1] != units {
		p.Clobbers = append(p.Clobbers, units)
	}
	return Operand{Kind: KindClobbers, Flags: Implicit, Value: int32(len(p.Clobbers) - 1)}
}

// NewExternal returns a reference to a symbol outside the module.
func (p *Pools) NewExternal(name string, variant mc.Variant) Ref {
	p.Externals = append(p.Externals, name)
	return Ref{Kind: RefExternal, Variant: variant, Index: int32(len(p.Externals) - 1)}
}

// recentConstants bounds the search for an equal constant. The object merges the ones that it misses.
const recentConstants = 32

// NewConstant returns a reference to a copy of data.
func (p *Pools) NewConstant(data []byte, align uint32) Ref {
	for i := len(p.Constants) - 1; i >= max(0, len(p.Constants)-recentConstants); i-- {
		if old := p.Constants[i]; old.Align >= align && bytes.Equal(p.BytesOf(old), data) {
			return Ref{Kind: RefConstant, Index: int32(i)}
		}
	}
	start := len(p.ConstantBytes)
	p.ConstantBytes = append(p.ConstantBytes, data...)
	p.Constants = append(p.Constants, Constant{Span{int32(start), int32(len(p.ConstantBytes))}, align})
	return Ref{Kind: RefConstant, Index: int32(len(p.Constants) - 1)}
}

// BytesOf returns a constant's data.
func (p *Pools) BytesOf(c Constant) []byte { return p.ConstantBytes[c.Bytes.Start:c.Bytes.End] }
