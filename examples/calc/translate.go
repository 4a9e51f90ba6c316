package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/lathe-ir/lathe/ir"
)

// translator builds the IR of an expression, which has Go's syntax.
type translator struct {
	*ir.Builder
	module *ir.Module
	// err is the first fault. A faulty part counts as zero, so that the rest can go on.
	err error
}

// translate returns a module with the function `double @f(double %x)`.
func translate(expression string) (*ir.Module, error) {
	tree, err := parser.ParseExpr(expression)
	if err != nil {
		return nil, err
	}
	m := ir.NewModule("calc")
	body := m.AddFunction("f", ir.FunctionType(ir.Double, ir.Double)).NewBody()
	t := translator{Builder: ir.NewBuilder(body.AddBlock("entry")), module: m}
	t.Ret(t.value(tree))
	return m, t.err
}

func (t *translator) value(e ast.Expr) *ir.Value {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Name == "x" {
			return t.Body().Arg(0)
		}
	case *ast.BasicLit:
		if number, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return ir.ConstFloat(ir.Double, number)
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB {
			return t.FNeg(t.value(e.X))
		}
	case *ast.BinaryExpr:
		operations := map[token.Token]ir.Opcode{token.ADD: ir.OpFAdd, token.SUB: ir.OpFSub, token.MUL: ir.OpFMul, token.QUO: ir.OpFDiv, token.REM: ir.OpFRem}
		if op, ok := operations[e.Op]; ok {
			return t.Binary(op, t.value(e.X), t.value(e.Y))
		}
	case *ast.CallExpr:
		arities := map[string]int{"sqrt": 1, "sin": 1, "cos": 1, "exp": 1, "log": 1, "floor": 1, "pow": 2, "atan2": 2}
		if name := types.ExprString(e.Fun); len(e.Args) > 0 && arities[name] == len(e.Args) {
			return t.callLibrary(name, e.Args)
		}
	}
	if t.err == nil {
		t.err = fmt.Errorf("column %d: cannot compute %s", e.Pos(), types.ExprString(e))
	}
	return ir.Zero(ir.Double)
}

// callLibrary declares a function, which the JIT finds in the C library, and calls it.
func (t *translator) callLibrary(name string, args []ast.Expr) *ir.Value {
	callee := t.module.Function(name)
	if callee == nil {
		callee = t.module.AddFunction(name, ir.FunctionType(ir.Double, slices.Repeat([]*ir.Type{ir.Double}, len(args))...))
	}
	var values []*ir.Value
	for _, arg := range args {
		values = append(values, t.value(arg))
	}
	return t.Call(callee, values...)
}
