package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A callee is a function that is called once, from the other module.
type callee struct {
	name, convention string
	result           parameter
	parameters       []parameter
	// extras are the arguments after the parameters of a variadic function.
	extras []*ir.Type
	// unwinds says that it may not return, so it must be invoked.
	unwinds bool
}

type parameter struct {
	value
	attributes string
	// copied is the type that is passed through a byval pointer.
	copied *ir.Type
}

func (p parameter) with(name string) string {
	return fmt.Sprintf("%v %s%s", p.Type, p.attributes, name)
}

func (g *generator) newParameter(t *ir.Type) parameter {
	p := parameter{value: value{t, g.fresh("%p")}}
	if t.IsInt() && t.Bits() < 64 {
		p.attributes = pick(g, "", "zeroext ", "signext ")
	}
	return p
}

func (g *generator) newCallee(convention string) *callee {
	g.callees--
	c := &callee{name: g.fresh(g.test.name + "."), convention: convention, result: g.newParameter(g.anyType())}
	if c.convention == "preserve_nonecc " && g.dynamic { // llc needs rbx to find such a frame
		c.convention = ""
	}
	if c.convention == "coldcc " { // llc's callee restores every register but rax, even those of its result
		c.result = g.newParameter(ir.I64)
	}
	for range pick(g, 0, 1, 2, 3, 5, 7, 9, 12, 20) {
		p := g.newParameter(pick(g, g.anyType(), g.element(), g.anyInteger(), g.anyFloat()))
		if c.convention == "tailcc " && (p.IsAggregate() || p.IsVector() || width(p.Type) > 64) { // llc's code would crash
			p = g.newParameter(ir.I64)
		}
		if c.convention == "" && g.oneIn(12) {
			p = parameter{value{ir.Ptr, p.name}, fmt.Sprintf("byval(%v) align %d ", p.Type, pick(g, 1, 8, 16, 32)), p.Type}
		}
		c.parameters = append(c.parameters, p)
	}
	// For each empty parameter, llc's caller takes one more argument for a named one.
	layout, _ := ir.TargetLayout(g.system.triple)
	isEmpty := func(p parameter) bool { return layout.AllocSize(p.Type) == 0 }
	if c.convention == "" && g.oneIn(6) && !g.system.noVariadics && !slices.ContainsFunc(c.parameters, isEmpty) {
		for range 1 + g.IntN(14) {
			c.extras = append(c.extras, pick(g, ir.I32, ir.I64, ir.Double, ir.Double, ir.Ptr, ir.VectorType(4, ir.Float)))
		}
	}
	return c
}

// head spells what comes before the arguments in a declaration, or with a signature in a call.
func (c *callee) head(signature string) string {
	return fmt.Sprintf("%s%s%v %s%s", c.convention, c.result.attributes, c.result.Type, signature, c.name)
}

func (c *callee) list(spell func(parameter) string) string {
	var parameters []string
	for _, p := range c.parameters {
		parameters = append(parameters, spell(p))
	}
	if c.extras != nil {
		parameters = append(parameters, "...")
	}
	return "(" + list(parameters...) + ")"
}

// defineCallee puts it in the other module, and declares it in this one.
func (g *generator) defineCallee(c *callee) {
	header := c.head("") + c.list(func(p parameter) string { return p.with(p.name) })
	fmt.Fprintf(&g.test.sources[g.module], "declare %s\n", header)
	g.define(1-g.module, c.name, header, func() {
		for _, p := range c.parameters {
			if p.copied != nil {
				p.value = g.emit(p.copied, "load %v, %v, align 1", p.copied, p.value)
			}
			g.keep(p.value)
		}
		if c.extras != nil {
			g.readExtras(c.extras)
		}
		g.statements(1, 1)
		g.noteSome(g.values)
		if c.unwinds {
			g.do("call void @unwind_if(%v)", g.cast("zext", g.condition(ir.I1, 0), ir.I32))
		}
		switch {
		case g.callees > 0 && g.oneIn(4):
			g.tailCall(c)
		case g.callees > 0 && g.oneIn(4) && c.canForward():
			g.forward(c)
		default:
			g.do("ret %v", g.operand(c.result.Type, 1))
		}
	})
}

func (g *generator) readExtras(types []*ir.Type) {
	lists := []value{g.alloca(ir.ArrayType(3, ir.I64)), g.alloca(ir.ArrayType(3, ir.I64))}
	g.intrinsic(ir.Void, "va_start", lists[0])
	for i, t := range types {
		if i == len(types)/2 {
			g.intrinsic(ir.Void, "va_copy", lists[1], lists[0])
			g.intrinsic(ir.Void, "va_end", lists[0])
			lists = lists[1:]
		}
		g.keep(g.emit(t, "va_arg %v, %v", lists[0], t))
	}
	g.intrinsic(ir.Void, "va_end", lists[0])
}

// callOf computes the arguments, and returns what follows the opcode.
func (g *generator) callOf(c *callee) string {
	var arguments []string
	for _, p := range c.parameters {
		if p.copied == nil {
			arguments = append(arguments, p.with(g.operand(p.Type, 0).name))
			continue
		}
		slot := g.alloca(p.copied)
		g.do("store %v, %v, align 1", g.operand(p.copied, 0), slot)
		arguments = append(arguments, p.with(slot.name))
	}
	for _, v := range g.operands(c.extras, 0) {
		arguments = append(arguments, v.String())
	}
	head := c.head(c.list(func(p parameter) string { return p.Type.String() }) + " ")
	if g.oneIn(6) {
		head = strings.TrimSuffix(head, c.name) + g.emit(ir.Ptr, "freeze ptr %s", c.name).name
	}
	return fmt.Sprintf("%s(%s)", head, list(arguments...))
}

func (g *generator) call() {
	convention := ""
	if g.oneIn(3) {
		convention = g.word(g.system.conventions) + " "
	}
	c := g.newCallee(convention)
	c.unwinds = convention == "" && g.oneIn(4)
	g.defineCallee(c)
	if !c.unwinds {
		g.keep(g.emit(c.result.Type, "call %s", g.callOf(c)))
		return
	}
	end, pad := g.newJoin(c.result.Type), g.fresh("%b")
	call, result, before := g.callOf(c), value{c.result.Type, g.fresh("%v")}, len(g.values)
	g.do("%s = invoke %s to %s unwind label %s", result.name, call, g.edge(end, result), pad)
	g.start(pad)
	g.emit(ir.Void, "landingpad {ptr, i32} cleanup")
	g.do("br %s", g.edge(end, g.operand(result.Type, 1)))
	g.values = g.values[:before]
	g.enter(end)
	g.keep(end.phis[0])
}

// canForward reports whether llc makes a musttail call with the same signature.
func (c *callee) canForward() bool {
	return c.convention == "" && c.extras == nil && !c.result.IsAggregate() && !c.result.IsVector() && width(c.result.Type) <= 64 &&
		!slices.ContainsFunc(c.parameters, func(p parameter) bool { return p.copied != nil })
}

// forward ends a function by jumping to one with the same signature.
func (g *generator) forward(caller *callee) {
	g.callees--
	c := &callee{name: g.fresh(g.test.name + "."), result: caller.result, parameters: caller.parameters}
	g.defineCallee(c)
	g.do("ret %v", g.emit(c.result.Type, "musttail call %s", g.callOf(c)))
}

// tailCall ends a function by calling one with the same result.
func (g *generator) tailCall(caller *callee) {
	convention := caller.convention
	if convention == "" || convention == "fastcc " {
		convention = pick(g, "", "fastcc ")
	}
	c := g.newCallee(convention)
	c.result = caller.result
	for i, p := range c.parameters {
		if p.copied != nil {
			c.parameters[i] = g.newParameter(p.copied)
		}
	}
	g.defineCallee(c)
	g.do("ret %v", g.emit(c.result.Type, "tail call %s", g.callOf(c)))
}
