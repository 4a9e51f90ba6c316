package placing

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// Verbatim starts an IR name whose rest is the symbol, with no prefix added.
const Verbatim = "\x01"

func symbolName(g *ir.Global, prefix string) string {
	name, isVerbatim := strings.CutPrefix(g.Name(), Verbatim)
	if name == "" {
		name = "__unnamed_" + strconv.Itoa(g.Index())
	}
	if isVerbatim {
		return name
	} else if g.Linkage == ir.LinkagePrivate {
		return object.PrivateName(name)
	}
	return prefix + name
}

func localAliasName(g *ir.Global) string { return ".LL" + symbolName(g, "") + "$local" }

// Names returns the symbols by which code refers to m's globals, in a format with no SymbolPrefix.
func Names(m *ir.Module, policy linkage.Policy) object.Names {
	names := make(object.Names, len(m.Globals()))
	for i, g := range m.Globals() {
		if policy.NeedsLocalAlias(g) {
			names[i] = localAliasName(g)
		} else {
			names[i] = symbolName(g, "")
		}
	}
	return names
}

func newSymbol(g *ir.Global, prefix string) object.Symbol {
	s := object.Symbol{Name: symbolName(g, prefix), Binding: object.Weak, Exported: g.DLLStorage == ir.DLLExport, AnyAddress: g.UnnamedAddr != 0}
	switch g.Linkage {
	case ir.LinkagePrivate:
		s.Binding = object.Temporary
	case ir.LinkageInternal:
		s.Binding = object.Local
	case ir.LinkageExternal, ir.LinkageAvailableExternally, ir.LinkageCommon, ir.LinkageAppending:
		s.Binding = object.Global
	}
	switch g.Visibility {
	case ir.VisibilityHidden:
		s.Visibility = object.Hidden
	case ir.VisibilityProtected:
		s.Visibility = object.Protected
	}
	switch {
	case g.IsThreadLocal():
		s.Type = object.TLS
	case !linkage.Defines(g):
	case g.Kind() == ir.KindIFunc:
		s.Type = object.IndirectFunc
	case g.ValueType.Kind() == ir.TypeFunction:
		s.Type = object.Func
	default:
		s.Type = object.Data
	}
	return s
}

// sourceName names the file that the IR was made from. The name of the IR's own file is left out, since
// the object must not depend on where that lies.
func sourceName(m *ir.Module) string {
	name := m.SourceFilename
	if name == m.Name || strings.HasSuffix(name, ".ll") || strings.HasSuffix(name, ".bc") {
		return ""
	}
	return name[strings.LastIndexByte(name, '/')+1:]
}

func (pl *Placer) addSymbols() {
	globals := pl.module.Globals()
	pl.file.Source = sourceName(pl.module)
	pl.globals = make([]global, len(globals))
	for i, g := range globals {
		entry := &pl.globals[i]
		entry.symbol = pl.file.AddSymbol(newSymbol(g, pl.traits.SymbolPrefix))
		entry.direct = entry.symbol
		if pl.Policy.NeedsLocalAlias(g) {
			entry.direct = pl.file.AddSymbol(object.Symbol{Name: localAliasName(g)})
		}
		if fn := g.AsFunction(); fn != nil {
			entry.labels = object.SymbolID(len(pl.file.Symbols))
			for label := range fn.BlockAddresses() {
				pl.file.AddSymbol(object.Symbol{Name: string(object.AppendAddressLabel(nil, int32(i), int32(label)))})
			}
		}
	}
	// Of two globals with one symbol, a declaration gives way.
	for _, g := range globals {
		if twin := pl.twin(g); twin != nil && !linkage.Defines(g) {
			pl.of(g).symbol, pl.of(g).direct = pl.of(twin).symbol, pl.of(twin).symbol
		} else if twin != nil && !linkage.Defines(twin) {
			pl.of(twin).symbol, pl.of(twin).direct = pl.of(g).symbol, pl.of(g).symbol
		}
	}
}

// twin returns the global that has the same symbol as g, whose name is verbatim, or nil.
func (pl *Placer) twin(g *ir.Global) *ir.Global {
	if name := pl.plainName(g.Name()); name != g.Name() {
		if twin := pl.module.Lookup(name); twin != nil && twin.Linkage != ir.LinkagePrivate {
			return twin
		}
	}
	return nil
}

// named returns the symbol for a name as the IR would have it, which is made local and undefined if there is none.
func (pl *Placer) named(name string) object.SymbolID {
	name = pl.plainName(name)
	if g := pl.module.Lookup(name); g != nil && g.Linkage != ir.LinkagePrivate {
		return pl.of(g).symbol
	}
	id := pl.others[name]
	if id == 0 {
		symbol, isVerbatim := strings.CutPrefix(name, Verbatim)
		if !isVerbatim {
			symbol = pl.traits.SymbolPrefix + name
		}
		if g := pl.module.Lookup(Verbatim + symbol); g != nil {
			id = pl.of(g).symbol
		} else {
			id = pl.file.AddSymbol(object.Symbol{Name: symbol})
		}
		set(&pl.others, name, id)
	}
	return id
}

// plainName returns a name that is not verbatim for the same symbol, if there is one.
func (pl *Placer) plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, Verbatim); ok && strings.HasPrefix(rest, pl.traits.SymbolPrefix) {
		return rest[len(pl.traits.SymbolPrefix):]
	}
	return name
}

// set stores in a map that is made on first use, since small modules need few of them.
func set[K comparable, V any](table *map[K]V, key K, value V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
}

// external returns the symbol of something that the module need not declare.
func (pl *Placer) external(name string) object.SymbolID {
	id := pl.named(name)
	if symbol := &pl.file.Symbols[id]; pl.others[pl.plainName(name)] != 0 && symbol.Binding == object.Temporary && !symbol.Defined() {
		symbol.Binding = object.Global
	}
	return id
}

// symbolAt returns the symbol of a place, or zero for none.
func (pl *Placer) symbolAt(place initialisers.Place) (object.SymbolID, error) {
	switch g := place.Global; {
	case g == nil:
		return 0, nil
	case g.Module() != pl.module:
		return 0, fmt.Errorf("@%s is not in this module", ir.QuoteName(g.Name()))
	case place.Label.IsNone():
		return pl.of(g).symbol, nil
	case !linkage.Defines(g):
		return 0, fmt.Errorf("blockaddress needs @%s to be defined in this module", ir.QuoteName(g.Name()))
	default:
		return pl.of(g).labels + object.SymbolID(place.Label.Index()), nil
	}
}

// alias is a symbol that stands at an offset from a function or variable.
type alias struct {
	global, base *ir.Global
	offset       int64
	// indirect says that the address there is a resolver's.
	indirect bool
}

// addAlias takes an alias or an ifunc.
func (pl *Placer) addAlias(g *ir.Global) error {
	a := alias{global: g, base: g}
	for a.base.Kind() == ir.KindAlias || a.base.Kind() == ir.KindIFunc {
		if a.base.Kind() == ir.KindIFunc {
			if a.indirect {
				return errors.New("an ifunc cannot be a resolver")
			}
			a.indirect = true
		}
		address, err := initialisers.Evaluate(pl.Layout, a.base.Operand(0))
		if err != nil {
			return err
		}
		next := address.Plus.Global
		if next == nil || next.Module() != pl.module || !linkage.Defines(next) || next.Linkage == ir.LinkageCommon ||
			address.Plus.Label.IsSome() || address.Minus.Global != nil {
			return errors.New("an alias or ifunc must lead to a function or variable that this module defines")
		}
		a.base, a.offset = next, a.offset+address.Addend
	}
	pl.aliases = append(pl.aliases, a)
	return nil
}

// placeAliases defines the module's aliases, and the local ones that code uses.
func (pl *Placer) placeAliases() {
	symbols := pl.file.Symbols
	for _, a := range pl.aliases {
		baseID := pl.of(a.base).symbol
		s, base := &symbols[pl.of(a.global).symbol], &symbols[baseID]
		s.Base, s.Section, s.Offset, s.Size, s.Type = baseID, base.Section, base.Offset+a.offset, base.Size, base.Type
		if t := a.global.ValueType; a.indirect {
			s.Type = object.IndirectFunc
		} else if t.Kind() == ir.TypeFunction {
			s.Type = object.Func
		} else if base.Binding == object.Temporary && t.IsSized() {
			s.Size = pl.Layout.AllocSize(t)
		}
	}
	for _, g := range pl.globals {
		if g.direct != g.symbol {
			s, base := &symbols[g.direct], &symbols[g.symbol]
			s.Base, s.Section, s.Offset = g.symbol, base.Section, base.Offset
			if base.Type == object.IndirectFunc {
				s.Type = base.Type
			}
		}
	}
}
