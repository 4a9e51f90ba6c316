package analysis

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// scopeTable finds where each alias scope is declared.
type scopeTable struct {
	known bool
	// declarations holds nil for a scope that has several, whose copies of the code it does not relate.
	declarations map[*ir.Metadata]*ir.Instruction
}

// DeclaredScope returns the scope of a call of llvm.experimental.noalias.scope.decl, or nil.
func DeclaredScope(inst *ir.Instruction) *ir.Metadata {
	if inst.Intrinsic() != ir.IntrinsicNoAliasScopeDecl {
		return nil
	}
	return inst.Arg(0).AsMetadata().Operand(0)
}

func (a *Aliases) scopesSeparate(x, y *ir.Instruction) bool {
	return a.excludesScopes(x, y) || a.excludesScopes(y, x)
}

// excludesScopes reports whether, in some domain, x's !noalias lists all the scopes that y is in.
func (a *Aliases) excludesScopes(x, y *ir.Instruction) bool {
	if !x.HasAttachment(ir.AttachNoAlias) {
		return false
	}
	excluded, scopes := x.Attachment(ir.AttachNoAlias).Operands(), y.Attachment(ir.AttachAliasScope).Operands()
	for _, scope := range scopes {
		domain := scope.Operand(1)
		if !slices.ContainsFunc(scopes, func(s *ir.Metadata) bool {
			return s.Operand(1) == domain && (!slices.Contains(excluded, s) || !a.scopeHolds(s))
		}) {
			return true
		}
	}
	return false
}

func (a *Aliases) scopeHolds(scope *ir.Metadata) bool {
	t := &a.scopes
	if !t.known {
		t.known, t.declarations = true, map[*ir.Metadata]*ir.Instruction{}
		for inst := range a.body.Instructions() {
			if declared := DeclaredScope(inst); declared != nil {
				if _, again := t.declarations[declared]; again {
					inst = nil
				}
				t.declarations[declared] = inst
			}
		}
	}
	declaration, declared := t.declarations[scope]
	return !declared || declaration != nil && declaration.Block() != nil && (a.Spans == nil || !a.Spans(declaration))
}
