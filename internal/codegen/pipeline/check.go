package pipeline

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// fitsLayout reports whether a module's layout is the target's, as some version of LLVM spelled it.
func fitsLayout(layout, own *ir.DataLayout) bool {
	if text := layout.String(); text == "" || text == own.String() {
		return true
	}
	differs := func(t *ir.Type) bool {
		return layout.Align(t) != own.Align(t) || layout.AllocSize(t) != own.AllocSize(t)
	}
	return !layout.BigEndian() && layout.AllocaAddrSpace() == 0 && layout.ProgramAddrSpace() == 0 &&
		!slices.ContainsFunc([]*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Ptr, ir.Float, ir.Double, ir.X86FP80, ir.FP128}, differs)
}

const smallModel, mediumModel = 1, 3

func codeModel(m *ir.Module) int64 {
	if model, stated := m.Flag("Code Model").IntValue(); stated {
		return model
	}
	return smallModel
}

// checkModule refuses what would change the meaning of a module's code and is not implemented.
func checkModule(target machine.Target, m *ir.Module) error {
	if !fitsLayout(m.Layout, target.Layout()) {
		err := m.Errorf(ir.NoPos, "the data layout %q is not that of %s", m.Layout, target.Name())
		err.Note = target.Name() + " has " + target.Layout().String()
		return err
	}
	if model := codeModel(m); model != smallModel && model != mediumModel {
		return m.Errorf(ir.NoPos, "the module asks for a code model other than small or medium, which is not supported")
	}
	for _, flag := range [...]string{
		"kcfi", "override-stack-alignment", "stack-protector-guard-reg", "stack-protector-guard-offset", "stack-protector-guard-symbol",
	} {
		if m.Flag(flag) != nil {
			return m.Errorf(ir.NoPos, "the module flag %q is not supported", flag)
		}
	}
	if guard := m.Flag("stack-protector-guard").Text(); guard != "" && guard != "tls" {
		return m.Errorf(ir.NoPos, "a stack protector guard of the kind %q is not supported", guard)
	}
	if len(m.NamedNodes("llvm.linker.options")) > 0 {
		return m.Errorf(ir.NoPos, "!llvm.linker.options is not supported")
	}
	return m.MetadataError()
}

// checkFunction does the same for a function's header.
func checkFunction(fn *ir.Function) error {
	switch {
	case fn.Prologue() != nil:
		return fn.Errorf("prologue data is not supported")
	case fn.GC != "":
		return fn.Errorf("the garbage collector %q is not supported", fn.GC)
	}
	for _, kind := range [...]string{"kcfi_type", "pcsections"} {
		if fn.Metadata(kind) != nil {
			return fn.Errorf("!%s is not supported", kind)
		}
	}
	return nil
}

// unsupportedAttribute returns the name of one that changes the code and is not implemented, or "".
func unsupportedAttribute(attributes *ir.AttributeSet) string {
	for _, kind := range [...]ir.AttrKind{
		ir.AttrFnRetThunkExtern, ir.AttrHybridPatchable, ir.AttrPresplitCoroutine, ir.AttrSafeStack,
		ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening,
	} {
		if attributes.Has(kind) {
			return kind.String()
		}
	}
	// Each is harmless with the value beside it.
	for _, a := range [...]struct{ name, off string }{
		{"patchable-function", "none"}, {"patchable-function-entry", "0"}, {"patchable-function-prefix", "0"},
		{"function-instrument", "xray-never"}, {"xray-instruction-threshold", "none"}, {"fentry-call", "false"},
		{"instrument-function-entry-inlined", ""}, {"instrument-function-exit-inlined", ""},
		{"split-stack", "false"}, {"use-soft-float", "false"}, {"zero-call-used-regs", "skip"},
		{"no_caller_saved_registers", "false"}, {"no_callee_saved_registers", "false"},
	} {
		if value, ok := attributes.Lookup(a.name); ok && value != a.off {
			return `"` + a.name + `"`
		}
	}
	return ""
}
