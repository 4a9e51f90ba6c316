// Package linkage decides how code may reach a global, from the relocation model and what the module
// says of itself. It follows llc.
package linkage

import "github.com/lathe-ir/lathe/ir"

// System is a family of linkers and run-time libraries.
type System uint8

// The systems.
const (
	SystemV System = iota
	MinGW
	MSVC
	Darwin
)

// IsWindows reports whether the system is one of those for Windows.
func (s System) IsWindows() bool { return s == MinGW || s == MSVC }

// Policy holds the rules for one module. Its zero value suits any link: it is for a shared library.
type Policy struct {
	System System
	// Static says that the code is linked at a fixed address, within the lowest 2 GB.
	Static bool
	// Executable says that the code is not for a shared library.
	Executable bool
	// Whole says that the module is a link unit by itself: its own definitions cannot be replaced, and all
	// else is in some library, whatever the IR promises.
	Whole bool
	// Replaceable says that what the module exports may be replaced, even if the IR, made for an executable, says not.
	Replaceable bool
	// Indirect says that no global is at a known distance from the code, though any can be called.
	Indirect bool
	// LargeFrom, if not zero, is the size from which the medium code model takes a variable to be large.
	LargeFrom int64
	// LargeByName is nil for a target that has no sections for large data.
	LargeByName LargeNames
	// runtimeThroughGOT says that calls of the run-time library avoid the PLT.
	runtimeThroughGOT bool
}

// NewPolicy returns the rules for m.
func NewPolicy(m *ir.Module, static bool) Policy {
	return Policy{Static: static, Executable: static || FlagSet(m, "PIE Level"), runtimeThroughGOT: FlagSet(m, "RtLibUseGOT")}
}

// LinkedByLathe returns the rules for m as a part of an executable or a shared library that Lathe links.
func (p *Policy) LinkedByLathe(m *ir.Module, executable bool) Policy {
	if executable {
		return Policy{Whole: true, Executable: true, LargeFrom: p.LargeFrom}
	}
	return Policy{Replaceable: FlagSet(m, "PIE Level") || !FlagSet(m, "PIC Level"), LargeFrom: p.LargeFrom, runtimeThroughGOT: true}
}

// FlagSet reports whether the module has an integer flag of that name that is not zero.
func FlagSet(m *ir.Module, name string) bool {
	value, _ := m.Flag(name).IntValue()
	return value != 0
}

// Access is how code reaches a global.
type Access struct {
	// Local says that it is in this link unit, at a fixed distance from the code. Otherwise its address
	// comes from the GOT, and calls go through the PLT.
	Local bool
	// CallThroughGOT says that a call takes the address from the GOT too.
	CallThroughGOT bool
	// TLS is the cheapest model that is right for a thread-local variable.
	TLS ir.TLSModel
}

// Access returns how code reaches g. Nil stands for a function of the run-time library.
func (p *Policy) Access(g *ir.Global) Access {
	if p.System.IsWindows() && !p.Whole {
		return windowsAccess(g)
	}
	if p.System == Darwin && !p.Whole { // nothing can replace a strong definition, and the linker makes stubs for calls
		strong := g != nil && Defines(g) && g.Linkage == ir.LinkageExternal
		return Access{Local: strong || g != nil && g.IsDSOLocal() && g.Linkage != ir.LinkageExternWeak}
	}
	if g == nil {
		return Access{CallThroughGOT: p.runtimeThroughGOT || p.Whole}
	}
	if p.Indirect {
		return Access{TLS: ir.InitialExec}
	}
	if p.Whole {
		a := Access{Local: Defines(g) && !p.IsLarge(g), CallThroughGOT: !Defines(g)}
		if g.IsThreadLocal() {
			a.TLS = p.tlsModel(a.Local)
		}
		return a
	}
	a := Access{Local: g.IsDSOLocal() && !p.IsLarge(g)}
	if p.Replaceable && !g.Linkage.IsLocal() && g.Visibility == ir.VisibilityDefault {
		a.Local = false
	}
	if a.Local && g.IsDeclaration() && g.Attachment(ir.AttachAbsoluteSymbol) != nil {
		a.Local = false
	}
	if fn := g.AsFunction(); fn != nil && !a.Local {
		a.CallThroughGOT = fn.Attributes.Has(ir.AttrNonLazyBind)
	}
	if g.IsThreadLocal() {
		a.TLS = max(g.TLSModel, p.tlsModel(a.Local))
	}
	return a
}

// windowsAccess goes through a pointer to what is imported, may be null, or is a variable that MinGW's linker may
// find in a DLL. It reaches any other import through the linker's thunk.
func windowsAccess(g *ir.Global) Access {
	indirect := g != nil && (g.DLLStorage == ir.DLLImport || g.Linkage == ir.LinkageExternWeak ||
		!Defines(g) && g.Kind() == ir.KindVariable && !g.IsDSOLocal())
	return Access{Local: !indirect, CallThroughGOT: indirect}
}

func (p *Policy) tlsModel(local bool) ir.TLSModel {
	switch {
	case p.Executable && local:
		return ir.LocalExec
	case p.Executable:
		return ir.InitialExec
	case local:
		return ir.LocalDynamic
	}
	return ir.GeneralDynamic
}

// NeedsLocalAlias reports whether code must reach g by a local name. A linker that makes a shared
// library refuses direct references to an exported symbol, whatever the IR promises.
func (p *Policy) NeedsLocalAlias(g *ir.Global) bool {
	return p.System == SystemV && !p.Executable && !p.Whole && !p.Replaceable && g.DSOLocal && g.Linkage == ir.LinkageExternal && g.Visibility == ir.VisibilityDefault &&
		Defines(g) && g.Kind() != ir.KindIFunc && !g.IsThreadLocal() &&
		(g.Comdat == nil || g.Comdat.Kind == ir.ComdatNoDeduplicate)
}

// Defines reports whether the module's object holds a definition of g.
func Defines(g *ir.Global) bool {
	return !g.IsDeclaration() && g.Linkage != ir.LinkageAvailableExternally
}
