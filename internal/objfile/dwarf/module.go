// Package dwarf turns debug metadata into DWARF 4 or 5.
//
// It needs, for each function, where the code of each IR instruction lies and where the allocas are. It leaves
// the .debug sections in an object.File, and never changes the code.
//
// Nearly all the work is done by the workers. Each describes its own functions, and encodes whichever types
// and declarations it is first to meet. What is encoded depends only on the metadata, and refers to all else by
// fixups, so it does not matter who did it. AddSections then follows the fixups from each compile unit, and
// copies out what it reaches. Units share nothing in the output, as if they had been compiled apart.
package dwarf

import (
	"sync"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir"
)

// Module is the debug information of one compile. Its Describers may work at the same time.
type Module struct {
	module  *ir.Module
	arch    *object.Arch
	version byte
	// text says that places in the code are labels, whose distances are not known.
	text bool
	// splitName is empty unless the unit is split.
	splitName string
	units     []unit
	unitOf    map[*ir.Metadata]*unit
	functions []function

	entries entryTable
	shaping sync.Mutex
	shapes  map[shapeKey]*shape

	indexing sync.Once
	// storage says where each DIGlobalVariable is, and hasStatics holds the scopes of those in functions.
	storage    map[*ir.Metadata][]piece
	hasStatics map[*ir.Metadata]bool
}

// unit is a compile unit. Its entry's fixups lead to what it describes besides functions.
type unit struct {
	node      *ir.Metadata
	entry     entry
	functions []*function
}

// New returns the Module for m, or nil if m asks for no debug information.
func New(m *ir.Module, arch *object.Arch, text bool) *Module {
	var units []unit
	for _, node := range m.NamedNodes("llvm.dbg.cu") {
		if classOf(node) == di.ClassCompileUnit && fieldsOf(node).Int(di.EmissionKind) != 0 {
			units = append(units, unit{node: node})
		}
	}
	if units == nil {
		return nil
	}
	d := &Module{module: m, arch: arch, text: text, units: units, unitOf: map[*ir.Metadata]*unit{}, shapes: map[shapeKey]*shape{}}
	d.entries.source, _ = internal.SerialOf(units[0].node)
	if d.version = 5; asksForOlder(m) {
		d.version = 4
	}
	for i := range units {
		d.unitOf[units[i].node] = &units[i]
	}
	return d
}

// asksForOlder reports whether a module names a version before 5. Readers of versions 2 and 3 get 4 too.
func asksForOlder(m *ir.Module) bool {
	version, ok := m.Flag("Dwarf Version").IntValue()
	return ok && version < 5
}

// Start says how many functions the object defines.
func (m *Module) Start(functions int) { m.functions = make([]function, functions) }

// DescribeUnits does the work that belongs to no function. The module's globals must have been verified.
func (m *Module) DescribeUnits() {
	d := m.NewDescriber()
	for i := range m.units {
		d.describeUnit(&m.units[i])
		d.drain()
	}
}

func (d *Describer) describeUnit(u *unit) {
	file := fieldsOf(u.node).Node(di.File)
	d.string(atProducer, fieldsOf(u.node).Text(di.Producer))
	d.number(atLanguage, language(u.node))
	d.string(atName, fieldsOf(file).Text(di.Filename))
	d.string(atCompDir, fieldsOf(file).Text(di.Directory))
	for _, global := range fieldsOf(u.node).Node(di.Globals).Operands() {
		// Those with no name are string literals.
		if variable := fieldsOf(global).Node(di.Var); fieldsOf(variable).Text(di.Name) != "" {
			d.need(d.entryFor(variable))
		}
	}
	for _, list := range [...]di.Key{di.Enums, di.RetainedTypes, di.Imports} {
		for _, node := range fieldsOf(u.node).Node(list).Operands() {
			d.need(d.entryFor(node))
		}
	}
	u.entry.attributes = d.finish(tagCompileUnit)
}

// language returns a unit's DW_LANG number. A unit may give a DWARF 6 name instead.
func language(unit *ir.Metadata) uint64 {
	const c11, cPlusPlus14, rust = 0x1d, 0x21, 0x1c
	if number := fieldsOf(unit).Int(di.Language); number != 0 {
		return number
	}
	switch unit.Field("sourceLanguageName").Text {
	case "DW_LNAME_C_plus_plus":
		return cPlusPlus14
	case "DW_LNAME_Rust":
		return rust
	}
	return c11
}

// IsPlaced reports whether the object has the variable, so that debug information can refer to it and add no need for a symbol.
func IsPlaced(v *ir.Variable) bool {
	return linkage.Defines(&v.Global) && v.Section != "llvm.metadata" && v.Linkage != ir.LinkageAppending
}

// indexGlobals fills storage and hasStatics.
func (m *Module) indexGlobals() {
	m.storage, m.hasStatics = map[*ir.Metadata][]piece{}, map[*ir.Metadata]bool{}
	for _, v := range m.module.Variables() {
		if !IsPlaced(v) || v.IsThreadLocal() && !m.arch.DescribesThreadLocals {
			continue
		}
		for kind, node := range v.AllMetadata() {
			if kind == "dbg" {
				variable, p := fieldsOf(node).Node(di.Var), newPiece(fieldsOf(node).Node(di.Expr))
				p.global = &v.Global
				m.storage[variable] = append(m.storage[variable], p)
			}
		}
	}
	for i := range m.units {
		for _, node := range fieldsOf(m.units[i].node).Node(di.Globals).Operands() {
			variable := fieldsOf(node).Node(di.Var)
			if p := newPiece(fieldsOf(node).Node(di.Expr)); p.isConstant() {
				m.storage[variable] = append(m.storage[variable], p)
			}
			if scope := plainScope(fieldsOf(variable).Node(di.Scope)); classOf(scope) == di.ClassLexicalBlock {
				m.hasStatics[scope] = true
			}
		}
	}
}
