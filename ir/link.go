package ir

import (
	"cmp"
	"slices"
	"strings"
)

// LinkOptions says how [Module.Link] chooses what to bring in.
type LinkOptions struct {
	// OnlyNeeded brings in only the definitions of what the module declares, and what those need, as from a library.
	OnlyNeeded bool
	// Internalize gives the definitions that are brought in internal linkage.
	Internalize bool
}

// Link copies the globals and metadata of source into m, and resolves symbols as a linker does.
// A declaration gives way to a definition, and a weak definition to a strong one. Local names
// are made unique, appending arrays are joined, and module flags are merged. Declarations, and
// definitions that are local, linkonce or available_externally, come only if something uses them.
//
// It only reads source, and of its lazy bodies only those that it needs. Names stay slices of the text that source was
// read from. A conflict leaves m as it was; only a body or metadata node that cannot be read leaves it half linked.
func (m *Module) Link(source *Module, options LinkOptions) error {
	if m == nil || source == nil {
		return errNilModule
	}
	if m == source {
		return m.Errorf(NoPos, "a module cannot be linked into itself")
	}
	if err := m.MaterializeAll(); err != nil {
		return err
	}
	l := &linker{
		LinkOptions: options, into: m, source: source,
		wins: map[*Global]bool{}, members: map[*Comdat][]*Global{}, outcomes: map[*Comdat]comdatOutcome{},
	}
	l.mapper = Mapper{Global: l.bring, CopyNode: func(*Metadata) bool { return true }}
	flags, err := l.mergedFlags()
	if err := cmp.Or(l.checkTarget(), err, l.resolve()); err != nil {
		return err
	}
	return l.apply(flags)
}

type comdatOutcome uint8

const (
	comdatUncontested comdatOutcome = iota
	comdatLost
	comdatWon
)

type linker struct {
	LinkOptions
	into, source *Module
	mapper       Mapper
	wins         map[*Global]bool // the source's globals that take the place of the module's
	members      map[*Comdat][]*Global
	outcomes     map[*Comdat]comdatOutcome
	copies       []linkedCopy
}

type linkedCopy struct{ from, to *Global }

func (l *linker) checkTarget() error {
	architecture := func(m *Module) string { arch, _, _ := strings.Cut(m.Triple, "-"); return arch }
	if a, b := architecture(l.into), architecture(l.source); a != "" && b != "" && a != b {
		return l.source.Errorf(NoPos, "cannot link a module for %s into one for %s", l.source.Triple, l.into.Triple)
	}
	a, b := l.into.Layout, l.source.Layout
	if a.String() != "" && b.String() != "" && (a.bigEndian != b.bigEndian || a.PointerBits(0) != b.PointerBits(0)) {
		return l.source.Errorf(NoPos, "cannot link a module with the data layout %q into one with %q", b, a)
	}
	return nil
}

// rival returns the module's global that is the same symbol as g, or nil.
func (l *linker) rival(g *Global) *Global {
	if old := l.into.Lookup(g.Name()); old != nil && !g.Linkage.IsLocal() && !old.Linkage.IsLocal() {
		return old
	}
	return nil
}

// resolve decides every conflict, and changes nothing.
func (l *linker) resolve() (err error) {
	held := map[string]*Comdat{}
	for _, g := range l.into.Globals() {
		if g.Comdat != nil {
			held[g.Comdat.Name] = g.Comdat
		}
	}
	for _, g := range l.source.Globals() {
		if c := g.Comdat; c != nil {
			if l.members[c] = append(l.members[c], g); len(l.members[c]) == 1 && held[c.Name] != nil {
				if l.outcomes[c], err = l.chooseComdat(held[c.Name], c); err != nil {
					return err
				}
			}
		}
		if old := l.rival(g); old != nil {
			if l.wins[g], err = l.prevails(g, old); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *linker) chooseComdat(held, c *Comdat) (comdatOutcome, error) {
	kind := max(held.Kind, c.Kind)
	if held.Kind != c.Kind && (kind != ComdatLargest || min(held.Kind, c.Kind) != ComdatAny) {
		return 0, l.source.Errorf(NoPos, "the comdat $%s is %s here, but %s in %s", QuoteName(c.Name), c.Kind, held.Kind, l.into.Name)
	}
	switch kind {
	case ComdatAny:
		return comdatLost, nil
	case ComdatNoDeduplicate:
		return comdatUncontested, nil
	}
	old, g := l.into.Variable(c.Name), l.source.Variable(c.Name)
	if old == nil || g == nil || old.IsDeclaration() || g.IsDeclaration() {
		return 0, l.source.Errorf(NoPos, "the %s comdat $%s needs a variable of its name", kind, QuoteName(c.Name))
	}
	growth := l.source.Layout.AllocSize(g.ValueType) - l.into.Layout.AllocSize(old.ValueType)
	switch {
	case kind == ComdatLargest && growth > 0:
		return comdatWon, nil
	case kind == ComdatSameSize && growth != 0, kind == ComdatExactMatch && !SameValue(old.Initializer(), g.Initializer()):
		return 0, g.Errorf("the %s comdat differs from that in %s", kind, l.into.Name)
	}
	return comdatLost, nil
}

// strength orders the claims that globals have to their symbol.
type strength uint8

const (
	weakDeclaration strength = iota
	plainDeclaration
	copyOfDefinition
	linkOnceDefinition
	weakDefinition
	commonDefinition
	strongDefinition
)

func (g *Global) strength() strength {
	switch g.Linkage {
	case LinkageExternWeak:
		return weakDeclaration
	case LinkageAvailableExternally:
		return copyOfDefinition
	case LinkageLinkOnce, LinkageLinkOnceODR:
		return linkOnceDefinition
	case LinkageWeak, LinkageWeakODR:
		return weakDefinition
	case LinkageCommon:
		return commonDefinition
	}
	if g.IsDeclaration() {
		return plainDeclaration
	}
	return strongDefinition
}

func (l *linker) prevails(g, old *Global) (bool, error) {
	ours, theirs := g.strength(), old.strength()
	switch {
	case g.typ != old.typ:
		return false, g.Errorf("the symbol is in another address space in %s", l.into.Name)
	case g.IsThreadLocal() != old.IsThreadLocal():
		return false, g.Errorf("the symbol is thread-local in only one of this module and %s", l.into.Name)
	case g.Linkage == LinkageAppending || old.Linkage == LinkageAppending:
		if g.Linkage != old.Linkage || g.ValueType.elem != old.ValueType.elem {
			return false, g.Errorf("cannot append %s %s to %s %s", g.Linkage, g.ValueType, old.Linkage, old.ValueType)
		}
		return false, nil
	case l.outcomes[g.Comdat] != comdatUncontested && old.Comdat != nil && old.Comdat.Name == g.Comdat.Name:
		return l.outcomes[g.Comdat] == comdatWon, nil
	case l.OnlyNeeded && theirs > copyOfDefinition:
		return false, nil
	case ours == strongDefinition && theirs == strongDefinition:
		return false, g.Errorf("the symbol is already defined in %s", cmp.Or(l.into.Name, "the other module"))
	case ours == commonDefinition && theirs == commonDefinition:
		return l.source.Layout.AllocSize(g.ValueType) > l.into.Layout.AllocSize(old.ValueType), nil
	}
	return ours > theirs, nil
}

// bring returns the image of one of the source's globals. Its definition is copied later.
func (l *linker) bring(g *Global) *Value {
	old := l.rival(g)
	if old != nil && !l.wins[g] {
		old.constrainBy(g)
		return &old.Value
	}
	image := g.blankCopy()
	if old != nil {
		image.constrainBy(old)
		old.ReplaceAllUsesWith(&image.Value)
		old.Erase()
	}
	local := l.into.Lookup(g.Name())
	if local != nil && !g.Linkage.IsLocal() {
		local.rename("") // a local symbol gives up its name
		defer local.rename(g.Name())
	}
	l.into.Add(image)
	if l.outcomes[g.Comdat] != comdatLost {
		image.Comdat = l.into.comdatLike(g.Comdat)
	}
	l.copies = append(l.copies, linkedCopy{g, image})
	return &image.Value
}

// constrainBy makes g promise no more than another global for the same symbol does.
func (g *Global) constrainBy(other *Global) {
	g.UnnamedAddr = min(g.UnnamedAddr, other.UnnamedAddr)
	if g.Visibility == VisibilityDefault || other.Visibility == VisibilityHidden {
		g.Visibility = other.Visibility
	}
	if g.Linkage == LinkageCommon && other.Linkage == LinkageCommon {
		g.Align = max(g.Align, other.Align)
	}
	if a, b := g.AsVariable(), other.AsVariable(); a != nil && b != nil && g.IsDeclaration() && other.IsDeclaration() {
		a.Immutable = a.Immutable && b.Immutable
	}
}

func (l *linker) isRoot(g *Global) bool {
	if l.wins[g] || g.Linkage == LinkageAppending || l.OnlyNeeded {
		return l.wins[g] || g.Linkage == LinkageAppending
	}
	return !g.IsDeclaration() && !g.Linkage.IsDiscardable() && l.outcomes[g.Comdat] != comdatLost
}

func (l *linker) apply(flags []mergedFlag) error {
	m := l.into
	m.Triple, m.Asm = cmp.Or(m.Triple, l.source.Triple), m.Asm+l.source.Asm
	if m.Layout.String() == "" && l.source.Layout.String() != "" {
		m.Layout = l.source.Layout
	}
	for _, g := range l.source.Globals() {
		switch old := l.rival(g); {
		case g.Linkage == LinkageAppending:
			l.join(old, g.AsVariable())
		case old != nil || l.isRoot(g):
			l.mapper.Value(&g.Value)
		}
	}
	l.copyNamedMetadata(flags)
	for i := 0; i < len(l.copies); i++ { // the list grows as references are met
		c := l.copies[i]
		if err := l.mapper.copyDefinition(c.to, c.from); err != nil {
			return err
		}
		if c.to.Comdat != nil {
			for _, member := range l.members[c.from.Comdat] {
				l.mapper.Value(&member.Value)
			}
			delete(l.members, c.from.Comdat)
		}
		if l.Internalize && c.to.strength() > copyOfDefinition && !c.to.Linkage.IsLocal() {
			c.to.Linkage, c.to.Visibility, c.to.DLLStorage, c.to.Comdat = LinkageInternal, VisibilityDefault, DLLNone, nil
		}
	}
	return l.source.MetadataError()
}

// join appends the elements of g to those of old, which may be nil.
func (l *linker) join(old *Global, g *Variable) {
	if old == nil {
		old = g.blankCopy()
		l.into.Add(old)
	}
	l.mapper.SetValue(&g.Value, &old.Value)
	var elements []*Value
	for i := 0; !old.IsDeclaration() && i < old.ValueType.Len(); i++ {
		elements = append(elements, old.Operand(0).AsConstant().Element(i))
	}
	for i := range g.ValueType.Len() {
		if element := g.Initializer().AsConstant().Element(i); !l.isSuperseded(g, element) {
			elements = append(elements, l.mapper.Value(element))
		}
	}
	old.ValueType = ArrayType(len(elements), g.ValueType.elem)
	old.AsVariable().SetInitializer(ConstAggregate(old.ValueType, elements...))
}

// isSuperseded reports whether an element is a constructor or destructor for data that the module already has.
func (l *linker) isSuperseded(list *Variable, element *Value) bool {
	if list.Name() != "llvm.global_ctors" && list.Name() != "llvm.global_dtors" || element.kind != KindAggregate {
		return false
	}
	key := element.AsConstant().Element(2).StripPointerCasts().AsGlobal()
	if key == nil {
		return false
	}
	won, contested := l.wins[key]
	return contested && !won || l.outcomes[key.Comdat] == comdatLost
}

const moduleFlags = "llvm.module.flags"

// The behaviours of module flags.
const (
	flagError = 1 + iota
	flagWarning
	flagRequire
	flagOverride
	flagAppend
	flagAppendUnique
	flagMax
	flagMin
)

// A mergedFlag is the module's flag, the source's in its place, or both with their lists joined.
type mergedFlag struct{ own, other *Metadata }

func flagBehaviour(flag *Metadata) int64 {
	behaviour, _ := flag.Operand(0).IntValue()
	return behaviour
}

func (l *linker) mergedFlags() ([]mergedFlag, error) {
	var flags []mergedFlag
	for _, flag := range l.into.NamedNodes(moduleFlags) {
		flags = append(flags, mergedFlag{own: flag})
	}
	for _, flag := range l.source.NamedNodes(moduleFlags) {
		name, theirs := flag.Operand(1).Text(), flagBehaviour(flag)
		i := slices.IndexFunc(flags, func(f mergedFlag) bool { return f.own != nil && f.own.Operand(1).Text() == name })
		if i < 0 || theirs == flagRequire {
			flags = append(flags, mergedFlag{other: flag})
			continue
		}
		own := flags[i].own
		ours, same := flagBehaviour(own), own.Operand(2).String() == flag.Operand(2).String()
		a, _ := own.Operand(2).IntValue()
		b, _ := flag.Operand(2).IntValue()
		switch either := func(behaviour int64) bool { return ours == behaviour || theirs == behaviour }; {
		case ours == theirs && (ours == flagAppend || ours == flagAppendUnique):
			flags[i].other = flag
		case same || ours == flagOverride && theirs != flagOverride:
		case theirs == flagOverride && ours != flagOverride:
			flags[i] = mergedFlag{other: flag}
		case either(flagError) || either(flagOverride):
			return nil, l.source.Errorf(NoPos, "the module flag %q is %s here, but %s in %s", name, flag.Operand(2), own.Operand(2), l.into.Name)
		case either(flagMax) && b > a || !either(flagMax) && either(flagMin) && b < a:
			flags[i] = mergedFlag{other: flag}
		}
	}
	return flags, nil
}

// missing returns the nodes that have no equal in list. It compares only those that hold no other nodes.
func missing(nodes, list []*Metadata) []*Metadata {
	isLeaf := func(md *Metadata) bool {
		return md.Kind() != MetadataSpecialized && !md.IsDistinct() && !slices.ContainsFunc(md.Operands(), (*Metadata).IsNode)
	}
	have := map[string]bool{}
	for _, md := range list {
		if isLeaf(md) {
			have[md.String()] = true
		}
	}
	return slices.DeleteFunc(nodes, func(md *Metadata) bool { return isLeaf(md) && have[md.String()] })
}

func (l *linker) copyNamedMetadata(flags []mergedFlag) {
	m := l.into
	for _, named := range l.source.NamedMetadata {
		if named.Name != moduleFlags {
			m.AddNamedNodes(named.Name, missing(l.mapper.allNodes(named.Nodes), m.NamedNodes(named.Name))...)
		}
	}
	if i := m.namedIndex(moduleFlags); i >= 0 {
		m.NamedMetadata[i].Nodes = nil
	}
	for _, f := range flags {
		flag := cmp.Or(l.mapper.Node(f.other), f.own)
		if f.own != nil && f.other != nil {
			list, more := f.own.Operand(2).Operands(), slices.Clone(flag.Operand(2).Operands())
			if flagBehaviour(flag) == flagAppendUnique {
				more = missing(more, list)
			}
			flag = NewTuple(flag.Operand(0), flag.Operand(1), NewTuple(slices.Concat(list, more)...))
		}
		m.AddNamedNodes(moduleFlags, flag)
	}
}
