//go:build (linux && (amd64 || arm64)) || (windows && amd64) || (darwin && arm64 && !nopurego)

package jit_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/lathe-ir/lathe/jit"
)

func expectFault(t *testing.T, err error, want jit.Fault) {
	t.Helper()
	if got, ok := errors.AsType[*jit.Fault](err); !ok || *got != want {
		t.Errorf("the error is %#v, want %#v", err, want)
	}
}

func TestFaultsAreErrors(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		m := load(t, readFile("testdata/faults.ll")+extra, jit.Options{})
		call := func(name string, argument uintptr) error {
			return errorOf(must(jit.Func1[uintptr, int](m, name))(argument))
		}
		for range 2 {
			expectFault(t, call("load", 16), jit.Fault{Kind: jit.BadAddress, Function: "load", File: "query.sql", Line: 12, Address: 16})
			expectFault(t, call("overwrite", 0), jit.Fault{Kind: jit.BadAddress, Function: "overwrite", Address: uintptr(must(m.Address("constant")))})
			expectFault(t, call("nested", 0), jit.Fault{Kind: jit.BadAddress, Function: "inner"})
			expectFault(t, call("trap", 0), jit.Fault{Kind: jit.Trap, Function: "trap"})
			expectFault(t, call("unreached", 0), jit.Fault{Kind: jit.Trap, Function: "unreached"})
			expectFault(t, call("breakpoint", 0), jit.Fault{Kind: jit.Trap, Function: "breakpoint"})
			for _, name := range []string{"recurse", "hugeFrame", "hugeAlloca"} {
				expectFault(t, call(name, 0), jit.Fault{Kind: jit.StackOverflow, Function: name})
			}
			if runtime.GOARCH == "amd64" {
				expectFault(t, call("divide", 0), jit.Fault{Kind: jit.BadDivision, Function: "divide"})
			}
			expectError(t, call("copy", 0), "in @copy")
			expect(t, "a later result", must(must(jit.Func1[*int, int](m, "nested"))(new(6))), 7)
		}
		expect(t, "the message", call("load", 16).Error(), "query.sql:12: invalid memory address 0x10 in @load")
	})
}

func TestCallOfWildAddress(t *testing.T) {
	jump := must(jit.Func1[uintptr, int](load(t, "define i64 @jump(ptr %f) { call void %f() ret i64 1 }", jit.Options{}), "jump"))
	expectFault(t, errorOf(jump(0)), jit.Fault{Kind: jit.BadAddress, Function: "jump"})
	expectFault(t, errorOf(jump(64)), jit.Fault{Kind: jit.BadAddress, Function: "jump", Address: 64})
}

func TestFaultInAnotherModule(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		options := jit.Options{Modules: []*jit.Module{load(t, readFile("testdata/faults.ll"), jit.Options{})}}
		f := must(jit.Func0[int](load(t, "declare i64 @nested(ptr) define i64 @f() { %r = call i64 @nested(ptr null) ret i64 %r }"+extra, options), "f"))
		expectFault(t, errorOf(f()), jit.Fault{Kind: jit.BadAddress, Function: "inner"})
	})
}

func TestFaultInConstructorFailsTheLoad(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		const source = `@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @start, ptr null}]
			define internal void @start() { call void @llvm.trap() ret void }`
		expectFault(t, errorOf(jit.CompileSource(t.Context(), "test.ll", []byte(source+extra), jit.Options{})), jit.Fault{Kind: jit.Trap, Function: "start"})
	})
}

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

var nowhere *int

func TestGoStillHandlesItsOwnSignals(t *testing.T) {
	eachWay(t, func(t *testing.T, extra string) {
		var noFunction func()
		for _, fail := range []func(){func() { *nowhere = 1 }, func() { noFunction() }} {
			m := load(t, "declare void @fail() define void @f() { call void @fail() ret void }"+extra, jit.Options{Callbacks: map[string]any{"fail": fail}})
			f := must(jit.Func0[jit.Void](m, "f"))
			for _, run := range []func(){fail, func() { must(f()) }} {
				_, isRuntimeError := recovered(run).(runtime.Error)
				expect(t, "panicking as Go does", isRuntimeError, true)
			}
		}
	})
}
