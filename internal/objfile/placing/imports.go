package placing

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// importPrefix starts the name of the word in which Windows's loader puts the address of an import.
const importPrefix = "__imp_"

// avoidGOT rewrites a relocation for a format whose linker makes no GOT or PLT. A slot of the GOT becomes the
// loader's own word for an import, or else a word in this object, which MinGW's start-up code fills if it must.
func (pl *Placer) avoidGOT(r *object.Reloc, ref *mir.Ref) {
	switch {
	case r.Variant == mc.PLT:
	case r.Variant != mc.GOTPCREL:
		return
	case ref.Kind == mir.RefGlobal && pl.module.Globals()[ref.Index].DLLStorage == ir.DLLImport:
		r.Symbol = pl.external(Verbatim + importPrefix + pl.file.Symbols[r.Symbol].Name)
	default:
		r.Symbol = pl.pointerTo(r.Symbol)
	}
	r.Kind, r.Variant = r.Kind.Plain(), mc.NoVariant
}
