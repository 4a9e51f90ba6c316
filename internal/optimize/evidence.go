package optimize

import (
	"github.com/lathe-ir/lathe/internal/optimize/sroa"
	"github.com/lathe-ir/lathe/ir"
)

// isMarked reports whether a global was read from a file, and bears a mark that LLVM's optimiser leaves and front ends do not.
func isMarked(g *ir.Global) bool {
	fn := g.AsFunction()
	if g.Pos == ir.NoPos && (fn == nil || !fn.IsMaterializable()) {
		return false
	}
	return g.UnnamedAddr == ir.LocalUnnamedAddr ||
		fn != nil && !fn.IsDeclaration() && (fn.Attributes.Has(ir.AttrNoSync) || fn.Attributes.Has(ir.AttrNoFree))
}

// IsBuilt reports whether a program built one of a module's functions, and allows it to be optimised.
func IsBuilt(m *ir.Module) bool {
	for _, g := range m.Globals() {
		if fn := g.AsFunction(); fn != nil && fn.Body() != nil && g.Pos == ir.NoPos && !fn.Attributes.Has(ir.AttrOptNone) {
			return true
		}
	}
	return false
}

// LooksFinished reports whether a file's declarations suggest that it has nothing to gain: it has been through LLVM's
// optimiser, or was compiled not to be. LooksRaw may still show otherwise.
func LooksFinished(m *ir.Module) bool {
	unoptimized := false
	for _, g := range m.Globals() {
		if isMarked(g) {
			return true
		}
		fn := g.AsFunction()
		unoptimized = unoptimized || fn != nil && fn.Attributes.Has(ir.AttrOptNone)
	}
	return unoptimized && !HasAlwaysInline(m)
}

// HasAlwaysInline reports whether a module defines a function that must be inlined.
func HasAlwaysInline(m *ir.Module) bool {
	for _, g := range m.Globals() {
		if fn := g.AsFunction(); fn != nil && fn.Attributes.Has(ir.AttrAlwaysInline) && !fn.IsDeclaration() {
			return true
		}
	}
	return false
}

// LooksRaw reports whether a function is as a front end wrote it: it bears no mark, and keeps a plain variable in memory.
func LooksRaw(body *ir.Body) bool {
	fn := body.Function()
	return !fn.Attributes.Has(ir.AttrOptNone) && !isMarked(&fn.Global) && sroa.HasVariable(body)
}
