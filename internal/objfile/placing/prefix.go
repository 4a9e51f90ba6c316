package placing

import (
	"bytes"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// prefixOf returns the constants that stand just before a function: its prefix data, and the
// signature that -fsanitize=function checks.
func prefixOf(fn *ir.Function) (values []*ir.Value) {
	if data := fn.Prefix(); data != nil {
		values = append(values, data)
	}
	for _, word := range fn.Metadata("func_sanitize").Operands() {
		if v := word.Value(); v != nil {
			values = append(values, v)
		}
	}
	return values
}

// nopsBefore returns the instructions that "patchable-function-prefix" puts before all that.
func (pl *Placer) nopsBefore(g *ir.Global) ([]byte, error) {
	text, stated := g.AsFunction().Attributes.Fn().Lookup("patchable-function-prefix")
	if !stated {
		return nil, nil
	}
	count, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return nil, g.Errorf(`the attribute "patchable-function-prefix"=%q is not supported`, text)
	}
	return bytes.Repeat([]byte(pl.Arch.Nop), int(count)), nil
}

// addPrefix places both so that they end where the function, with its usual alignment, starts.
func (pl *Placer) addPrefix(f *object.Function) error {
	g := pl.module.Globals()[f.Index]
	values := prefixOf(g.AsFunction())
	nops, err := pl.nopsBefore(g)
	if err != nil || values == nil && len(nops) == 0 {
		return err
	}
	size := int64(len(nops))
	for _, v := range values {
		if !v.Type().IsSized() {
			return g.Errorf("prefix data must have a size")
		}
		size += pl.Layout.AllocSize(v.Type())
	}
	section, align := pl.of(g).section, pl.alignOfCode(f)
	start := pl.file.AddSymbol(object.Symbol{Name: ".LF" + strconv.Itoa(g.Index())})
	pl.place(section, align, object.Piece{Symbol: start, Size: -size & int64(align-1)})
	if len(nops) > 0 {
		first := pl.patchPoint(g)
		pl.place(section, 1, object.Piece{Symbol: first, Data: nops, Size: int64(len(nops))})
		pl.listPatchPoint(g, object.Reloc{Symbol: first})
	}
	for _, v := range values {
		image, err := pl.lowerer.Lower(v)
		if err == nil {
			err = pl.addImage(g, section, object.Piece{Size: pl.Layout.AllocSize(v.Type())}, 1, image)
		}
		if err != nil {
			return g.Errorf("%v", err)
		}
	}
	return nil
}

// listPatchable gives a patcher the address of the instructions that "patchable-function-entry" put at the
// start of the function that is placed next. They follow the mark of branch protection.
func (pl *Placer) listPatchable(p *placed, g *ir.Global, align uint64) {
	attributes := g.AsFunction().Attributes
	count, _ := attributes.Fn().Lookup("patchable-function-entry")
	if before, _ := pl.nopsBefore(g); count == "" || count == "0" || len(before) > 0 { // addPrefix lists the first of those
		return
	}
	const markSize = 4
	entry := object.Reloc{Symbol: pl.patchPoint(g)}
	pl.place(p.section, align, object.Piece{Symbol: entry.Symbol})
	if linkage.FlagSet(pl.module, "cf-protection-branch") && !attributes.Has(ir.AttrNoCfCheck) {
		entry.Addend += markSize
	}
	pl.listPatchPoint(g, entry)
}

// patchPoint returns a new local symbol, since another file may replace the function's own.
func (pl *Placer) patchPoint(g *ir.Global) object.SymbolID {
	return pl.file.AddSymbol(object.Symbol{Name: ".LP" + strconv.Itoa(g.Index())})
}

func (pl *Placer) listPatchPoint(g *ir.Global, entry object.Reloc) {
	const pointerSize = 8
	entry.Kind = object.Abs64
	section := pl.sectionAsked(Request{Contents: Contents{Kind: Initialised}, Name: "__patchable_function_entries", Group: pl.groupOf(g), Linked: pl.of(g).symbol})
	entry.Offset = pl.place(section, pointerSize, object.Piece{Data: make([]byte, pointerSize), Size: pointerSize})
	pl.relocate(section, entry)
}
