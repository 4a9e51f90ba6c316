package cabi

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// passing says how one argument or result travels.
type passing struct {
	mode mode
	// pieces are what a value is cut into. Each is an IR parameter, or a field of the IR result.
	pieces []piece
	// attributes go on the first IR parameter, or on the result.
	attributes []ir.Attribute
}

type mode uint8

const (
	direct   mode = iota // as it is
	inPieces             // its bytes, as values of other types
	indirect             // the address of a copy
)

type piece struct {
	typ    *ir.Type
	offset int
}

func whole(t *ir.Type) passing { return passing{mode: inPieces, pieces: []piece{{t, 0}}} }

// structReturn passes the address at which the callee puts the result, as a first parameter.
func structReturn(l *layout) passing {
	return passing{mode: indirect, attributes: []ir.Attribute{ir.TypeAttr(ir.AttrSRet, l.memory), ir.IntAttr(ir.AttrAlign, uint64(l.align))}}
}

func extended(l *layout) passing {
	switch {
	case !l.memory.IsInt() || l.size >= 4:
		return passing{}
	case l.signed:
		return passing{attributes: []ir.Attribute{{Kind: ir.AttrSExt}}}
	}
	return passing{attributes: []ir.Attribute{{Kind: ir.AttrZExt}}}
}

func (p *passing) types(l *layout) (types []*ir.Type) {
	switch p.mode {
	case direct:
		return []*ir.Type{l.value()}
	case indirect:
		return []*ir.Type{ir.Ptr}
	}
	for _, piece := range p.pieces {
		types = append(types, piece.typ)
	}
	return types
}

// lowered is a C signature, and the IR signature that stands for it.
type lowered struct {
	result     *layout // nil for void
	params     []*layout
	returned   passing
	passed     []passing
	signature  *ir.Type
	attributes *ir.AttributeList
	source     Signature
}

func (c *ABI) valueLayout(t *Type) (*layout, error) {
	l, err := c.layoutOf(t)
	if err == nil && (l.kind == arrayKind || l.kind == bitFieldKind) {
		err = errors.New("an array or bit field can only be a member")
	}
	return l, err
}

// lower returns the signature for a call that also has the variadic arguments extra.
func (c *ABI) lower(s Signature, extra ...*layout) (l *lowered, err error) {
	l = &lowered{params: make([]*layout, len(s.Params)), source: s}
	if s.Result != nil {
		if l.result, err = c.valueLayout(s.Result); err != nil {
			return nil, fmt.Errorf("in the result: %w", err)
		}
	}
	for i, t := range s.Params {
		if l.params[i], err = c.valueLayout(t); err != nil {
			return nil, fmt.Errorf("in parameter %d: %w", i+1, err)
		}
	}
	l.params = append(l.params, extra...)
	l.returned, l.passed = c.assign(l.result, l.params)

	var types []*ir.Type
	var sets []*ir.AttributeSet
	result, resultSet := l.returned.types(l.result), ir.NewAttributeSet(l.returned.attributes...)
	if l.returned.mode == indirect {
		types, sets, result, resultSet = result, append(sets, resultSet), []*ir.Type{ir.Void}, nil
	} else if len(result) > 1 {
		result = []*ir.Type{ir.StructType(result...)}
	}
	for i, p := range l.passed {
		own := p.types(l.params[i])
		sets = append(append(sets, ir.NewAttributeSet(p.attributes...)), make([]*ir.AttributeSet, len(own)-1)...)
		if i < len(s.Params) {
			types = append(types, own...)
		}
	}
	l.signature, l.attributes = ir.FunctionType(result[0], types...), ir.NewAttributeList(nil, resultSet, sets...)
	if s.Variadic {
		l.signature = ir.VariadicFunctionType(result[0], types...)
	}
	return l, nil
}

// temporaryAlign suits any type, and any piece of one.
const temporaryAlign = 16

// temporary returns memory for a value, with room for pieces that are wider than what they hold.
func temporary(b *ir.Builder, l *layout) *ir.Value {
	address := b.Local(ir.ArrayType(round.Up(l.size, temporaryAlign), ir.I8))
	address.AsInstruction().SetAlign(temporaryAlign)
	return address
}

// encode returns the IR values that carry a C value.
func (p *passing) encode(b *ir.Builder, l *layout, value *ir.Value) (values []*ir.Value) {
	if p.mode == direct {
		return []*ir.Value{value}
	}
	address := temporary(b, l)
	if l.store(b, value, address, temporaryAlign); p.mode == indirect {
		return []*ir.Value{address}
	}
	for _, piece := range p.pieces {
		values = append(values, b.Load(piece.typ, b.PtrAdd(address, int64(piece.offset))))
	}
	return values
}

// decode is the inverse of encode. It takes as many values as it needs, and returns the rest.
func (p *passing) decode(b *ir.Builder, l *layout, values []*ir.Value) (value *ir.Value, rest []*ir.Value) {
	switch p.mode {
	case direct:
		return values[0], values[1:]
	case indirect:
		return l.load(b, values[0], l.align), values[1:]
	}
	address := temporary(b, l)
	for i, piece := range p.pieces {
		b.Store(values[i], b.PtrAdd(address, int64(piece.offset)))
	}
	return l.load(b, address, temporaryAlign), values[len(p.pieces):]
}
