package inline

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// locations ends each chain of a callee's debug locations with that of the call.
type locations struct {
	module *ir.Module
	call   ir.MetadataRef
	// site is nil if the caller or the callee has no debug information. The copy then has the call's location.
	site   *ir.Metadata
	copies map[*ir.Metadata]*ir.Metadata
	// last is the location that was asked for last, which the next instruction often shares.
	last, lastCopy ir.MetadataRef
}

func (l *locations) begin(call *ir.Instruction, callee *ir.Function) {
	l.module, l.call, l.site = call.Body().Module(), call.DebugLocRef(), nil
	if l.call == (ir.MetadataRef{}) || callee.Attachment(ir.AttachDebug) == nil {
		return
	}
	l.site, l.last, l.lastCopy = newCallSite(l.module.Location(l.call)), ir.MetadataRef{}, ir.MetadataRef{}
	table.Empty(&l.copies)
}

func (l *locations) inlined(ref ir.MetadataRef) ir.MetadataRef {
	if l.site == nil {
		return ir.MetadataRef{}
	} else if ref != l.last {
		internal := ir.Internal(access.Key{})
		l.last, l.lastCopy = ref, internal.WithInlinedAt(l.module, ref, l.extend(internal.InlinedAt(l.module, ref), 0))
	}
	return l.lastCopy
}

// extend copies a chain of inlined calls, and ends it in the site.
func (l *locations) extend(call *ir.Metadata, depth int) *ir.Metadata {
	if call == nil || depth == ir.MaxNesting {
		return l.site
	}
	twin := l.copies[call]
	if twin == nil {
		at := l.module.Location(call.Ref())
		at.InlinedAt = l.extend(at.InlinedAt, depth+1)
		twin = newCallSite(at)
		l.copies[call] = twin
	}
	return twin
}

func newCallSite(at ir.Location) *ir.Metadata {
	site := ir.Internal(access.Key{}).NewLocation(at)
	site.SetDistinct(true) // which tells two calls at one place apart
	return site
}

// complete gives the call's location to the code of a callee that has none.
func (l *locations) complete(inst *ir.Instruction) {
	if l.site == nil && l.call != (ir.MetadataRef{}) && inst.Opcode() != ir.OpAlloca {
		inst.SetAttachment(ir.AttachDebug, l.call)
	}
}

// scopeCopier gives each copy of a callee alias scopes of its own, since they hold only within one call.
type scopeCopier struct {
	// keeps is false where scopes are not worth their cost, and are dropped.
	keeps  bool
	copies map[*ir.Metadata]*ir.Metadata
	// declared holds the callee's scopes whose declarations have been met.
	declared []*ir.Metadata
}

func (s *scopeCopier) begin(keeps bool) { s.keeps, s.copies, s.declared = keeps, nil, s.declared[:0] }

func newScope(domain *ir.Metadata) *ir.Metadata {
	node := ir.NewTuple(nil)
	if domain != nil {
		node = ir.NewTuple(nil, domain)
	}
	node.SetOperand(0, node)
	node.SetDistinct(true)
	return node
}

func (s *scopeCopier) copyOf(node *ir.Metadata, create func() *ir.Metadata) *ir.Metadata {
	if s.copies == nil {
		s.copies = map[*ir.Metadata]*ir.Metadata{}
	}
	if s.copies[node] == nil {
		s.copies[node] = create()
	}
	return s.copies[node]
}

// copyList drops a list with a scope that has no declaration, since nothing would show when a new call begins.
func (s *scopeCopier) copyList(list *ir.Metadata) *ir.Metadata {
	if !s.keeps || slices.ContainsFunc(list.Operands(), func(scope *ir.Metadata) bool { return !slices.Contains(s.declared, scope) }) {
		return nil
	}
	return s.copyOf(list, func() *ir.Metadata {
		var scopes []*ir.Metadata
		for _, scope := range list.Operands() {
			scopes = append(scopes, s.copyOf(scope, func() *ir.Metadata {
				return newScope(s.copyOf(scope.Operand(1), func() *ir.Metadata { return newScope(nil) }))
			}))
		}
		return ir.NewTuple(scopes...)
	})
}

// adapt replaces an instruction's scopes. It erases a declaration that is not kept.
func (s *scopeCopier) adapt(inst *ir.Instruction) {
	const mostScopes = 32
	if scope := analysis.DeclaredScope(inst); scope != nil && s.keeps && len(s.declared) < mostScopes {
		s.declared = append(s.declared, scope)
		inst.SetOperand(0, s.copyList(ir.NewTuple(scope)).AsOperand())
	} else if inst.Intrinsic() == ir.IntrinsicNoAliasScopeDecl {
		inst.Erase()
	}
	for _, kind := range [...]ir.AttachmentKind{ir.AttachAliasScope, ir.AttachNoAlias} {
		if inst.HasAttachment(kind) {
			inst.SetAttachment(kind, s.copyList(inst.Attachment(kind)).Ref())
		}
	}
}

// ScopeParameters restates a function's noalias parameters as alias scopes, which outlive inlining. Only loops gain enough from them.
func ScopeParameters(f *edit.Function) {
	const mostParameters = 8
	var params []analysis.Location
	for i, arg := range f.Body.Args() {
		if arg.Attributes().Has(ir.AttrNoAlias) && arg.HasUses() && len(params) < mostParameters {
			params = append(params, f.Bytes(f.Body.Arg(i), analysis.Anywhere))
		}
	}
	if len(params) == 0 || !f.CFG().Cyclic() {
		return
	}
	domain, scopes := newScope(nil), make([]*ir.Metadata, len(params))
	f.B.SetInsertBefore(f.Body.Entry().First())
	for i := range scopes {
		scopes[i] = newScope(domain)
		f.Intrinsic(ir.IntrinsicNoAliasScopeDecl, nil, ir.Void, ir.NewTuple(scopes[i]).AsOperand())
	}
	type listKey struct {
		old   *ir.Metadata
		added uint8
	}
	lists := map[listKey]*ir.Metadata{}
	extend := func(inst *ir.Instruction, kind ir.AttachmentKind, added uint8) {
		key := listKey{inst.Attachment(kind), added}
		if added != 0 && lists[key] == nil {
			all := slices.Clone(key.old.Operands())
			for i, scope := range scopes {
				if added>>i&1 != 0 {
					all = append(all, scope)
				}
			}
			lists[key] = ir.NewTuple(all...)
		}
		if added != 0 {
			inst.SetAttachment(kind, lists[key].Ref())
		}
	}
	for inst := range f.Body.Instructions() {
		if !analysis.IsPlainAccess(inst) {
			continue
		}
		var within, apart uint8
		own := f.Bytes(inst.Pointer(), analysis.Anywhere)
		for i := range params {
			if own.Object == params[i].Object {
				within |= 1 << i
			} else if !f.MayOverlap(&own, &params[i]) {
				apart |= 1 << i
			}
		}
		extend(inst, ir.AttachAliasScope, within)
		extend(inst, ir.AttachNoAlias, apart)
	}
}
