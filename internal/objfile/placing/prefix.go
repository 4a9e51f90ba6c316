package placing

import (
	"strconv"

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
