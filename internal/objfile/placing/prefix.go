package placing

import (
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

// addPrefix places those so that they end where the function, with its usual alignment, starts.
func (pl *Placer) addPrefix(f *object.Function) error {
	g := pl.module.Globals()[f.Index]
	values := prefixOf(g.AsFunction())
	if values == nil {
		return nil
	}
	var size int64
	for _, v := range values {
		if !v.Type().IsSized() {
			return g.Errorf("prefix data must have a size")
		}
		size += pl.Layout.AllocSize(v.Type())
	}
	section, align := pl.of(g).section, pl.alignOfCode(f)
	start := pl.file.AddSymbol(object.Symbol{Name: ".LF" + strconv.Itoa(g.Index())})
	pl.place(section, align, object.Piece{Symbol: start, Size: -size & int64(align-1)})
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
	if count, _ := attributes.Fn().Lookup("patchable-function-entry"); count == "" || count == "0" {
		return
	}
	const pointerSize, markSize = 8, 4
	// Another file may replace the function's own symbol.
	entry := object.Reloc{Symbol: pl.file.AddSymbol(object.Symbol{Name: ".LP" + strconv.Itoa(g.Index())}), Kind: object.Abs64}
	pl.place(p.section, align, object.Piece{Symbol: entry.Symbol})
	if linkage.FlagSet(pl.module, "cf-protection-branch") && !attributes.Has(ir.AttrNoCfCheck) {
		entry.Addend += markSize
	}
	section := pl.sectionAsked(Request{Contents: Contents{Kind: Initialised}, Name: "__patchable_function_entries", Group: pl.groupOf(g), Linked: p.symbol})
	entry.Offset = pl.place(section, pointerSize, object.Piece{Data: make([]byte, pointerSize), Size: pointerSize})
	pl.relocate(section, entry)
}
