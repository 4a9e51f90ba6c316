package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
)

// valueAs is value where nil, or no expression, stands for the zero of type t.
func (f *function) valueAs(e ast.Expr, t types.Type) *ir.Value {
	if (e == nil || f.Types[e].IsNil()) && cType(t) != nil {
		return ir.Zero(f.irType(t))
	}
	return f.value(e)
}

func (f *function) value(e ast.Expr) *ir.Value {
	t := f.TypeOf(e)
	if c := f.Types[e].Value; c != nil {
		return f.constant(c, t)
	}
	switch e := ast.Unparen(e).(type) {
	case nil:
		return nil
	case *ast.CallExpr:
		return f.call(e)
	case *ast.FuncLit:
		code, captured := f.declare("closure", t), f.freeVariables(e)
		f.define(code, t, e.Body, captured)
		environment := f.allocate(ir.Ptr, ir.ConstInt(ir.I64, int64(len(captured))))
		for i, v := range captured {
			f.b.Store(f.addresses[v], f.b.PtrAdd(environment, int64(8*i)))
		}
		return f.b.Struct(code.AsValue(), environment)
	case *ast.BinaryExpr:
		x, right := f.valueAs(e.X, f.TypeOf(e.Y)), func() *ir.Value { return f.valueAs(e.Y, f.TypeOf(e.X)) }
		if left := func() *ir.Value { return x }; e.Op == token.LAND {
			return f.b.Choose(x, right, left)
		} else if e.Op == token.LOR {
			return f.b.Choose(x, left, right)
		}
		return f.binary(e, e.Op, f.TypeOf(e.X), x, right())
	case *ast.UnaryExpr:
		switch {
		case e.Op == token.AND:
			return f.addressIn(e.X, func(t *ir.Type) *ir.Value { return f.allocate(t, ir.ConstInt(ir.I64, 1)) })
		case e.Op == token.SUB && basicOf(t).kind == float:
			return f.b.FNeg(f.value(e.X))
		case e.Op == token.SUB:
			return f.b.Neg(f.value(e.X))
		case e.Op == token.NOT || e.Op == token.XOR:
			return f.b.Not(f.value(e.X))
		}
	case *ast.Ident:
		if code := f.functions[f.Uses[e]]; code != nil {
			return f.b.Struct(code.AsValue(), ir.Zero(ir.Ptr))
		}
	}
	return f.b.Load(f.irType(t), f.address(e))
}

func (f *function) constant(c constant.Value, t types.Type) *ir.Value {
	if c.Kind() == constant.String {
		return f.module.AddString(constant.StringVal(c))
	} else if c.Kind() == constant.Bool {
		return ir.ConstBool(constant.BoolVal(c))
	} else if x, _ := constant.Float64Val(c); basicOf(t).kind == float {
		return ir.ConstFloat(f.irType(t), x)
	}
	bits, _ := constant.Int64Val(constant.ToInt(c))
	return ir.ConstInt(f.irType(t), bits)
}

func (f *function) address(e ast.Expr) *ir.Value { return f.addressIn(e, f.b.Local) }

// addressIn returns the address of an expression. A struct that has none yet is put in memory from place.
func (f *function) addressIn(e ast.Expr, place func(*ir.Type) *ir.Value) *ir.Value {
	t := f.irType(f.TypeOf(e))
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if address := f.addresses[f.Uses[e]]; address != nil {
			return address
		}
	case *ast.StarExpr:
		return f.value(e.X)
	case *ast.SelectorExpr:
		owner, base := f.TypeOf(e.X), f.address
		if pointer, ok := owner.Underlying().(*types.Pointer); ok {
			owner, base = pointer.Elem(), f.value
		}
		return f.field(base(e.X), owner, e.Sel)
	case *ast.IndexExpr:
		slice, i := f.value(e.X), f.convert(f.value(e.Index), f.TypeOf(e.Index), types.Typ[types.Int])
		f.check(f.b.ICmp(ir.IntUGE, i, f.b.ExtractValue(slice, 1)), "index out of range")
		return f.b.GEPFlags(t, ir.FlagInBounds, f.b.ExtractValue(slice, 0), i)
	case *ast.CompositeLit:
		address := place(t)
		f.b.Store(ir.Zero(t), address)
		for _, element := range e.Elts {
			pair, ok := element.(*ast.KeyValueExpr)
			if _, isStruct := f.TypeOf(e).Underlying().(*types.Struct); !ok || !isStruct {
				panic(f.unsupported(element))
			}
			f.b.Store(f.valueAs(pair.Value, f.TypeOf(pair.Key)), f.field(address, f.TypeOf(e), pair.Key.(*ast.Ident)))
		}
		return address
	case *ast.CallExpr:
		address := place(t)
		f.b.Store(f.call(e), address)
		return address
	}
	panic(f.unsupported(e))
}

func (f *function) field(base *ir.Value, owner types.Type, name *ast.Ident) *ir.Value {
	fields := slices.Collect(owner.Underlying().(*types.Struct).Fields())
	return f.b.StructGEP(f.irType(owner), base, slices.Index(fields, f.Uses[name].(*types.Var)))
}

// Each operator has an instruction or a predicate for signed integers, for unsigned ones, and for floats.
var (
	operations = map[token.Token][3]ir.Opcode{
		token.ADD: {ir.OpAdd, ir.OpAdd, ir.OpFAdd}, token.SUB: {ir.OpSub, ir.OpSub, ir.OpFSub}, token.MUL: {ir.OpMul, ir.OpMul, ir.OpFMul},
		token.QUO: {ir.OpSDiv, ir.OpUDiv, ir.OpFDiv}, token.REM: {ir.OpSRem, ir.OpURem}, token.SHL: {ir.OpShl, ir.OpShl},
		token.SHR: {ir.OpAShr, ir.OpLShr}, token.AND: {ir.OpAnd, ir.OpAnd}, token.OR: {ir.OpOr, ir.OpOr}, token.XOR: {ir.OpXor, ir.OpXor},
	}
	predicates = map[token.Token][3]ir.Predicate{
		token.EQL: {ir.IntEQ, ir.IntEQ, ir.FloatOEQ}, token.NEQ: {ir.IntNE, ir.IntNE, ir.FloatUNE},
		token.LSS: {ir.IntSLT, ir.IntULT, ir.FloatOLT}, token.LEQ: {ir.IntSLE, ir.IntULE, ir.FloatOLE},
		token.GTR: {ir.IntSGT, ir.IntUGT, ir.FloatOGT}, token.GEQ: {ir.IntSGE, ir.IntUGE, ir.FloatOGE},
	}
)

func (f *function) binary(node ast.Node, op token.Token, t types.Type, x, y *ir.Value) *ir.Value {
	p, compares := predicates[op]
	kind := basicOf(t).kind
	switch {
	case basicOf(t).format == "%s" || x.Type().IsStruct() || !compares && operations[op][kind] == ir.OpInvalid:
		panic(f.unsupported(node))
	case compares && kind == float:
		return f.b.FCmp(p[kind], x, y)
	case compares:
		return f.b.ICmp(p[kind], x, y)
	case op == token.SHL || op == token.SHR: // the IR's shift by too much would be poison
		y = f.b.And(f.b.ZExtOrTrunc(y, x.Type()), ir.ConstInt(x.Type(), int64(x.Type().Bits()-1)))
	case kind != float && (op == token.QUO || op == token.REM):
		f.check(f.b.ICmp(ir.IntEQ, y, ir.Zero(y.Type())), "division by zero")
	}
	return f.b.Binary(operations[op][kind], x, y)
}

func (f *function) convert(x *ir.Value, from, to types.Type) *ir.Value {
	return f.b.Convert(x, basicOf(from).kind == signed, f.irType(to), basicOf(to).kind == signed)
}

func (f *function) call(e *ast.CallExpr) *ir.Value {
	name, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if f.Types[e.Fun].IsType() {
		return f.convert(f.value(e.Args[0]), f.TypeOf(e.Args[0]), f.TypeOf(e))
	} else if f.Types[e.Fun].IsBuiltin() {
		return f.builtin(name.Name, e)
	}
	t := f.TypeOf(e.Fun).Underlying().(*types.Signature)
	args, params := make([]*ir.Value, len(e.Args)), make([]*cabi.Type, len(e.Args))
	for i, arg := range e.Args {
		if t.Variadic() {
			panic(f.unsupported(e))
		}
		args[i], params[i] = f.valueAs(arg, t.Params().At(i).Type()), cType(t.Params().At(i).Type())
	}
	if declared, ok := f.Uses[name].(*types.Func); ok && f.functions[declared] == nil {
		return must(f.c.Declare(name.Name, cabi.Signature{Result: cType(t.Results()), Params: params})).Call(f.b, args...)
	}
	closure := f.value(e.Fun)
	return f.b.CallIndirect(f.signature(t), f.b.ExtractValue(closure, 0), append(args, f.b.ExtractValue(closure, 1))...)
}

func (f *function) builtin(name string, e *ast.CallExpr) *ir.Value {
	switch slice, _ := f.TypeOf(e).Underlying().(*types.Slice); {
	case name == "len":
		return f.b.ExtractValue(f.value(e.Args[0]), 1)
	case name == "make" && slice != nil:
		n := f.convert(f.value(e.Args[1]), f.TypeOf(e.Args[1]), types.Typ[types.Int])
		return f.b.Struct(f.allocate(f.irType(slice.Elem()), n), n)
	case name == "println":
		formats, args := make([]string, len(e.Args)), make([]cabi.Argument, len(e.Args))
		for i, arg := range e.Args {
			formats[i], args[i] = basicOf(f.TypeOf(arg)).format, cabi.Argument{Type: cType(f.TypeOf(arg)), Value: f.value(arg)}
		}
		return f.printf(strings.Join(formats, " ")+"\n", args...)
	}
	panic(f.unsupported(e))
}

func (f *function) printf(format string, args ...cabi.Argument) *ir.Value {
	printf := must(f.c.Declare("printf", cabi.Signature{Result: cabi.Int32, Params: []*cabi.Type{cabi.Pointer}, Variadic: true}))
	return must(printf.CallVariadic(f.b, []*ir.Value{f.module.AddString(format)}, args...))
}
