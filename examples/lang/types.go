package main

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
	"github.com/lathe-ir/lathe/ir/debuginfo"
)

// The kinds of number. Whatever is not a number compares as a signed one.
const signed, unsigned, float = 0, 1, 2

type basic struct {
	c        *cabi.Type
	kind     int
	encoding debuginfo.Encoding
	format   string
}

var basics = map[types.Type]basic{
	types.Typ[types.Bool]:    {cabi.Bool, unsigned, debuginfo.Boolean, "%d"},
	types.Typ[types.Uint8]:   {cabi.Uint8, unsigned, debuginfo.UnsignedChar, "%d"},
	types.Typ[types.Int32]:   {cabi.Int32, signed, debuginfo.Signed, "%d"},
	types.Typ[types.Int]:     {cabi.Int64, signed, debuginfo.Signed, "%ld"},
	types.Typ[types.Float32]: {cabi.Float, float, debuginfo.Float, "%g"},
	types.Typ[types.Float64]: {cabi.Double, float, debuginfo.Float, "%g"},
	types.Typ[types.String]:  {cabi.Pointer, signed, debuginfo.Unsigned, "%s"}, // the address of bytes that end in a zero
}

func underlying(t types.Type) types.Type { return types.Default(t).Underlying() }

func basicOf(t types.Type) basic { return basics[underlying(t)] }

// cType lays every type out as C does, so that any value can be passed to C. It returns nil for no value.
func cType(t types.Type) *cabi.Type {
	switch t := underlying(t).(type) {
	case *types.Basic:
		if basics[t].c != nil {
			return basics[t].c
		}
	case *types.Pointer:
		return cabi.Pointer
	case *types.Slice: // the elements and their number
		return cabi.Struct(cabi.Pointer, cabi.Int64)
	case *types.Signature: // the code and its environment
		return cabi.Struct(cabi.Pointer, cabi.Pointer)
	case *types.Struct:
		var members []*cabi.Type
		for field := range t.Fields() {
			members = append(members, cType(field.Type()))
		}
		return cabi.Struct(members...)
	case *types.Tuple:
		if t.Len() == 0 {
			return nil
		} else if t.Len() == 1 && t.At(0).Name() == "" {
			return cType(t.At(0).Type())
		}
	}
	panic(fault{fmt.Errorf("there is no type %s in Lang", t)})
}

func (p *program) irType(t types.Type) *ir.Type {
	if cType(t) == nil {
		return ir.Void
	}
	return must(p.c.Layout(cType(t))).Type
}

// signature gives every function a last parameter for the environment of a closure.
func (p *program) signature(t types.Type) *ir.Type {
	var params []*ir.Type
	for param := range t.Underlying().(*types.Signature).Params().Variables() {
		params = append(params, p.irType(param.Type()))
	}
	return ir.FunctionType(p.irType(t.Underlying().(*types.Signature).Results()), append(params, ir.Ptr)...)
}

func (p *program) debugType(t types.Type) debuginfo.Type {
	if known, ok := p.debugTypes[t]; ok {
		return known
	}
	var fields []*types.Var
	switch u := underlying(t).(type) {
	case *types.Basic:
		return p.unit.Basic(u.Name(), 8*must(p.c.Layout(cType(u))).Size, basics[u].encoding)
	case *types.Pointer:
		return p.unit.Pointer(p.debugType(u.Elem()))
	case *types.Slice:
		fields = append(fields, types.NewField(0, nil, "data", types.NewPointer(u.Elem()), false), types.NewField(0, nil, "len", types.Typ[types.Int], false))
	case *types.Struct:
		fields = slices.Collect(u.Fields())
	default:
		return p.unit.Pointer(debuginfo.Type{})
	}
	p.debugTypes[t] = p.unit.Struct(t.String(), p.irType(t)) // before its members, which may point to it
	var members []debuginfo.Member
	for _, field := range fields {
		members = append(members, debuginfo.Member{Name: field.Name(), Type: p.debugType(field.Type())})
	}
	return must(p.debugTypes[t], p.unit.SetMembers(p.debugTypes[t], members...))
}
