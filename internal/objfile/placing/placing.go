// Package placing builds a module's object: it gives each global a symbol and a section, lowers the
// variables, and places the compiled functions in source order. The target's Format names the sections.
//
// AddData needs only the module's verified globals, so it runs while the workers compile. AddFunctions needs their
// results. The File that Finish leaves serves for an object and for assembly text alike.
package placing

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Options says what object to build.
type Options struct {
	Layout *ir.DataLayout
	Policy linkage.Policy
	// Text says that the functions' code is assembly text.
	Text bool
	// FunctionSections and DataSections give each function or variable a section of its own.
	FunctionSections, DataSections bool
	// Notes holds the target's notes for the linker, by section.
	Notes []Note
}

// Note is the content of a note section.
type Note struct {
	Section string
	Data    []byte
}

// Placer builds the object of one module.
type Placer struct {
	Target
	Options
	traits  Traits
	module  *ir.Module
	file    *object.File
	globals []global
	// others holds the symbols that no global has: library calls and groups' signatures.
	others  map[string]object.SymbolID
	lowerer *initialisers.Lowerer
	// aliases wait for their bases to be placed, and so do the checks of differences.
	aliases     []alias
	differences []difference
	sectionTable
	pieces     table.Arena[object.Piece]
	relocs     table.Arena[object.Reloc]
	constants  map[string]object.SymbolID
	frames     frames
	exceptions exceptions
	// executableStack says that some function needs one.
	executableStack bool
}

// global is what placing knows of one of the module's globals.
type global struct {
	symbol object.SymbolID
	// direct is the symbol by which code refers to it.
	direct object.SymbolID
	// labels is the symbol of a function's first address-taken label. The others follow.
	labels  object.SymbolID
	section object.SectionID
	// retained says that llvm.used lists it.
	retained bool
}

// New returns a Placer for m, which it only reads.
func New(m *ir.Module, target Target, options Options) *Placer {
	return &Placer{Target: target, traits: target.Format.Traits(), Options: options, module: m, lowerer: initialisers.NewLowerer(options.Layout)}
}

// AddData does all that does not need the functions' code. On an error it also returns the index of
// the first global at fault.
func (pl *Placer) AddData() (culprit int, err error) {
	pl.makeTables()
	pl.file.Arch = pl.Arch
	pl.addSymbols()
	pl.sectionOf(Contents{Kind: Code})
	pl.markRetained()
	for i, g := range pl.module.Globals() {
		if err := pl.addGlobal(g); err != nil {
			return i, g.Errorf("%v", err)
		}
	}
	return 0, nil
}

func (pl *Placer) addGlobal(g *ir.Global) (err error) {
	if err := pl.checkGlobal(g); err != nil || !linkage.Defines(g) {
		return err
	}
	switch g.Kind() {
	case ir.KindFunction:
		pl.of(g).section = pl.sectionFor(g, Contents{Kind: Code})
		return nil
	case ir.KindVariable:
		return pl.addVariable(g.AsVariable())
	}
	return pl.addAlias(g)
}

// AddFunctions adds the next compiled functions, in source order. How they are divided among calls makes no difference.
func (pl *Placer) AddFunctions(functions []object.Function) error {
	pl.makeRoom(functions)
	for i := range functions {
		pl.executableStack = pl.executableStack || functions[i].ExecutableStack
		if err := pl.addPrefix(&functions[i]); err != nil {
			return err
		}
		if err := pl.addFunction(&functions[i]); err != nil {
			return err
		}
	}
	return nil
}

// Finish returns the object, once all the functions have been added.
func (pl *Placer) Finish() (*object.File, error) {
	pl.placeAliases()
	if err := pl.checkDifferences(); err != nil {
		return nil, err
	}
	pl.addFrames()
	pl.addLibraries()
	for _, note := range pl.Notes {
		section := pl.sectionAsked(Request{Contents: Contents{Kind: LinkerNote}, Name: note.Section})
		pl.place(section, 8, object.Piece{Data: note.Data, Size: int64(len(note.Data))})
	}
	stack := PlainStack
	if pl.executableStack {
		stack = ExecutableStack
	}
	pl.sectionOf(Contents{Kind: stack})
	return pl.file, nil
}

func (pl *Placer) of(g *ir.Global) *global { return &pl.globals[g.Index()] }

// place puts a piece at the end of a section, defines its symbol there, and returns its offset.
func (pl *Placer) place(id object.SectionID, align uint64, piece object.Piece) int64 {
	section := &pl.file.Sections[id]
	section.Align = max(section.Align, align)
	piece.Offset = (section.Size + int64(align) - 1) &^ (int64(align) - 1)
	piece.AlignLog2 = uint8(bits.TrailingZeros64(align))
	section.Pieces, section.Size = append(section.Pieces, piece), piece.Offset+piece.Size
	if piece.Symbol != 0 {
		symbol := &pl.file.Symbols[piece.Symbol]
		symbol.Section, symbol.Offset, symbol.Size = id, piece.Offset, piece.Size
	}
	return piece.Offset
}

func (pl *Placer) relocate(id object.SectionID, r object.Reloc) {
	section := &pl.file.Sections[id]
	section.Relocs = append(section.Relocs, r)
}
