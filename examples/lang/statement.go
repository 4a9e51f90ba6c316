package main

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/cabi"
	"github.com/lathe-ir/lathe/ir/debuginfo"
)

// A function is a body that is being built.
type function struct {
	*program
	b         *ir.Builder
	scope     debuginfo.Scope
	addresses map[types.Object]*ir.Value // of its variables
	result    types.Type
	loop      ir.LoopTargets
}

func (p *program) declare(name string, t types.Type) *ir.Function {
	f := p.module.AddFunction("main."+name, p.signature(t))
	f.Linkage = ir.LinkageInternal
	f.AddAttr(ir.AttrNoUnwind)
	return f
}

// define builds a body. A closure's environment holds the addresses of the variables that it captures.
func (p *program) define(target *ir.Function, t types.Type, source *ast.BlockStmt, captured []*types.Var) {
	body, signature := target.NewBody(), t.(*types.Signature)
	f := &function{program: p, b: ir.NewBuilder(body.AddBlock("")), addresses: map[types.Object]*ir.Value{}, result: signature.Results()}
	f.scope = p.unit.Function(target, debuginfo.Function{Line: p.line(source)})
	f.b.SetDebugLoc(f.scope.At(p.line(source), 0))
	for i, v := range captured {
		f.addresses[v] = f.b.Load(ir.Ptr, f.b.PtrAdd(body.Arg(signature.Params().Len()), int64(8*i)))
	}
	for i := range signature.Params().Len() {
		f.newVariable(signature.Params().At(i), body.Arg(i))
	}
	if f.statement(source); !f.b.IsTerminated() {
		f.b.Ret(f.valueAs(nil, f.result)) // for a function with a result, the type checker has proved that this is never reached
	}
	must(f, f.b.Err())
}

// newVariable puts a variable in memory. Lathe moves it to a register, unless it is on the heap.
func (f *function) newVariable(v types.Object, value *ir.Value) {
	if f.onHeap[v] {
		f.addresses[v] = f.allocate(value.Type(), ir.ConstInt(ir.I64, 1))
	} else {
		f.addresses[v] = f.b.Local(value.Type())
		f.scope.Variable(v.Name(), f.line(v), f.debugType(v.Type())).Declare(f.b, f.addresses[v])
	}
	f.b.Store(value, f.addresses[v])
}

// allocate returns zeroed memory for n values. Nothing ever frees it.
func (f *function) allocate(t *ir.Type, n *ir.Value) *ir.Value {
	calloc := must(f.c.Declare("calloc", cabi.Signature{Result: cabi.Pointer, Params: []*cabi.Type{cabi.Int64, cabi.Int64}}))
	address := calloc.Call(f.b, n, ir.ConstInt(ir.I64, f.module.Layout.AllocSize(t)))
	f.check(f.b.ICmp(ir.IntEQ, address, ir.Zero(ir.Ptr)), "out of memory")
	return address
}

// check ends the program with a message if failed is true.
func (f *function) check(failed *ir.Value, message string) {
	f.b.If(failed, func() {
		f.printf(message + "\n")
		must(f.c.Declare("exit", cabi.Signature{Params: []*cabi.Type{cabi.Int32}})).Call(f.b, ir.ConstInt(ir.I32, 2))
		f.b.Unreachable()
	})
}

func (f *function) statement(node ast.Stmt) {
	if node == nil || f.b.IsTerminated() {
		return
	}
	switch f.b.SetDebugLoc(f.scope.At(f.line(node), 0)); s := node.(type) {
	case *ast.BlockStmt:
		inner := *f
		inner.scope = f.scope.Block(f.line(s), 0)
		for _, statement := range s.List {
			inner.statement(statement)
		}
	case *ast.ExprStmt:
		f.value(s.X)
	case *ast.IncDecStmt:
		f.update(s.X, map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok], f.convert(ir.ConstInt(ir.I64, 1), types.Typ[types.Int], f.TypeOf(s.X)))
	case *ast.AssignStmt:
		f.assign(s)
	case *ast.ReturnStmt:
		f.b.Ret(f.valueAs(append(s.Results, nil)[0], f.result))
	case *ast.IfStmt:
		f.statement(s.Init)
		f.b.IfElse(f.value(s.Cond), func() { f.statement(s.Body) }, func() { f.statement(s.Else) })
	case *ast.ForStmt:
		f.statement(s.Init)
		f.b.Loop(func() *ir.Value { return f.value(s.Cond) }, func(loop ir.LoopTargets) { f.loopBody(s.Body, loop) }, func() { f.statement(s.Post) })
	case *ast.RangeStmt:
		if s.Tok == token.ASSIGN || underlying(f.TypeOf(s.X)) != types.Typ[types.Int] {
			panic(f.unsupported(s))
		}
		f.b.For(ir.Zero(ir.I64), f.value(s.X), func(i *ir.Value, loop ir.LoopTargets) {
			if s.Key != nil {
				f.newVariable(f.Defs[s.Key.(*ast.Ident)], i)
			}
			f.loopBody(s.Body, loop)
		})
	case *ast.BranchStmt:
		f.b.Br(map[token.Token]*ir.Block{token.BREAK: f.loop.Break, token.CONTINUE: f.loop.Continue}[s.Tok])
	default:
		panic(f.unsupported(s))
	}
}

func (f *function) loopBody(body ast.Stmt, loop ir.LoopTargets) {
	inner := *f
	inner.loop = loop
	inner.statement(body)
}

func (f *function) assign(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		f.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, f.value(s.Rhs[0]))
		return
	}
	// All is computed before anything is stored, so that a, b = b, a swaps.
	addresses, values := make([]*ir.Value, len(s.Lhs)), make([]*ir.Value, len(s.Lhs))
	for i, left := range s.Lhs {
		if len(s.Lhs) != len(s.Rhs) || types.ExprString(left) == "_" {
			panic(f.unsupported(s))
		} else if name, _ := left.(*ast.Ident); f.Defs[name] == nil {
			addresses[i] = f.address(left)
		}
		values[i] = f.valueAs(s.Rhs[i], f.TypeOf(left))
	}
	for i, left := range s.Lhs {
		if addresses[i] == nil {
			f.newVariable(f.Defs[left.(*ast.Ident)], values[i])
		} else {
			f.b.Store(values[i], addresses[i])
		}
	}
}

func (f *function) update(place ast.Expr, op token.Token, y *ir.Value) {
	address, t := f.address(place), f.TypeOf(place)
	f.b.Store(f.binary(place, op, t, f.b.Load(f.irType(t), address), y), address)
}
