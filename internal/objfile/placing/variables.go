package placing

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// sizeLimit returns the most bytes in a section: a process's address space, or less if they take room in the file.
func sizeLimit(s *object.Section) int64 {
	if s.Type == object.Zeros {
		return 1 << 47
	}
	return 1 << 35
}

func (pl *Placer) addVariable(v *ir.Variable) error {
	if v.Section == "llvm.metadata" {
		return nil
	}
	if v.Linkage == ir.LinkageAppending {
		return pl.addList(v)
	}
	size, align, symbol := pl.Layout.AllocSize(v.ValueType), pl.alignOf(v), pl.of(&v.Global).symbol
	image, err := pl.lowerer.Lower(v.Initializer())
	if err != nil {
		return err
	}
	if v.Linkage == ir.LinkageCommon && !v.IsThreadLocal() && v.Section == "" {
		s := &pl.file.Symbols[symbol]
		s.Type, s.Size, s.Offset = object.Common, max(size, 1), int64(align)
		return nil
	}
	if v.Linkage == ir.LinkageCommon {
		pl.file.Symbols[symbol].Binding = object.Weak
	}
	kind := pl.classify(v, image, size, align)
	kind.Large = pl.Policy.IsLarge(&v.Global)
	if pl.traits.SplitsAtSymbols {
		size = max(size, 1)
	}
	if pl.traits.ThreadDescriptors && v.IsThreadLocal() {
		symbol = pl.addThreadDescriptor(symbol)
	}
	section := pl.sectionFor(&v.Global, kind)
	if s := &pl.file.Sections[section]; s.Type == object.Zeros && len(image.Chunks) > 0 {
		return fmt.Errorf("the section %s can hold only zeros", s.Name)
	} else if s.Size+size > sizeLimit(s) {
		return fmt.Errorf("the section %s would be larger than the limit of %d bytes", s.Name, sizeLimit(s))
	}
	return pl.addImage(&v.Global, section, object.Piece{Symbol: symbol, Size: size}, align, image)
}

func (pl *Placer) alignOf(v *ir.Variable) uint64 {
	t, align := v.ValueType, v.Align
	switch {
	case align == 0 && pl.Layout.SizeInBits(t) > 128:
		align = max(pl.Layout.PreferredAlign(t), 16)
	case align == 0:
		align = pl.Layout.PreferredAlign(t)
	case v.Section == "":
		// In a named section, variables may form an array, which more alignment would break.
		align = max(align, pl.Layout.Align(t))
	}
	return uint64(align)
}

func (pl *Placer) classify(v *ir.Variable, image *initialisers.Image, size int64, align uint64) Contents {
	allZero := len(image.Chunks) == 0 && !v.Immutable && v.Section == ""
	switch {
	case v.IsThreadLocal() && allZero:
		return Contents{Kind: ThreadZeros}
	case v.IsThreadLocal():
		return Contents{Kind: ThreadData}
	case allZero:
		return Contents{Kind: Zeros}
	case !v.Immutable:
		return Contents{Kind: Initialised}
	case !pl.Policy.Static && slices.ContainsFunc(image.Fields, needsLoader):
		return Contents{Kind: Relocated}
	case len(image.Fields) > 0 || v.UnnamedAddr != ir.GlobalUnnamedAddr:
		return Contents{Kind: ReadOnly}
	}
	if characterSize := stringCharacterSize(v.Initializer()); characterSize != 0 {
		return Contents{Kind: String, EntrySize: uint32(characterSize), Align: align}
	}
	return constantContents(size, align)
}

// needsLoader reports whether a field's value may depend on where the program is loaded.
func needsLoader(f initialisers.Field) bool {
	fixed := func(p initialisers.Place) bool { return p.Label.IsSome() || p.Global.IsDSOLocal() }
	return f.Minus.Global == nil || !fixed(f.Minus) || !fixed(f.Plus)
}

// stringCharacterSize returns the size of v's characters if v is an array whose only zero is its last.
func stringCharacterSize(v *ir.Value) int {
	t := v.Type()
	if !t.IsArray() || t.Elem() != ir.I8 && t.Elem() != ir.I16 && t.Elem() != ir.I32 || t.Len() == 0 {
		return 0
	}
	size := t.Elem().Bits() / 8
	if t.Len() == 1 && v.IsZero() {
		return size
	}
	if v.Kind() != ir.KindData {
		return 0
	}
	const zero = "\x00\x00\x00\x00"
	text := v.AsConstant().Data()
	for len(text) > 0 && (text[0] != 0 || string(text[:size]) != zero[:size]) {
		text = text[size:]
	}
	if len(text) != size {
		return 0
	}
	return size
}

// addImage fills whole, which has no data yet, with the image, and places it. Owner is blamed for errors.
func (pl *Placer) addImage(owner *ir.Global, section object.SectionID, whole object.Piece, align uint64, image *initialisers.Image) error {
	chunks, piece := image.Chunks, whole
	if len(chunks) > 0 && chunks[0].Offset == 0 {
		piece.Data, chunks = chunks[0].Bytes, chunks[1:]
	}
	start := pl.place(section, align, piece)
	s := &pl.file.Sections[section]
	for _, chunk := range chunks {
		previous := &s.Pieces[len(s.Pieces)-1]
		previous.Size = start + chunk.Offset - previous.Offset
		s.Pieces = append(s.Pieces, object.Piece{Offset: start + chunk.Offset, Size: whole.Size - chunk.Offset, Data: chunk.Bytes})
	}
	for _, field := range image.Fields {
		if err := pl.addField(owner, section, start, field); err != nil {
			return err
		}
	}
	return nil
}

// difference is a relocation with a Minus, which can be checked only when all is placed.
type difference struct {
	owner   *ir.Global
	section object.SectionID
	reloc   object.Reloc
}

func (pl *Placer) addField(owner *ir.Global, section object.SectionID, start int64, field initialisers.Field) (err error) {
	r := object.Reloc{Offset: start + field.Offset, Addend: field.Addend}
	r.Kind = object.FieldKind(field.Size, false)
	if r.Symbol, err = pl.symbolAt(field.Plus); err != nil {
		return err
	}
	if r.Minus, err = pl.symbolAt(field.Minus); err != nil {
		return err
	}
	target := field.Plus.Global
	if target.IsThreadLocal() {
		return fmt.Errorf("the address of the thread-local @%s is not a constant", ir.QuoteName(target.Name()))
	}
	if r.Minus != 0 {
		if field.Equivalent && !target.IsDSOLocal() && r.Kind == object.Abs32 && !pl.traits.ImportsByPointer {
			r.Variant = mc.PLT
		} else if field.Plus.Label.IsNone() {
			r.Symbol = pl.of(target).direct
		}
		pl.differences = append(pl.differences, difference{owner, section, r})
	}
	pl.relocate(section, r)
	return nil
}

func (pl *Placer) checkDifferences() error {
	for _, d := range pl.differences {
		if !pl.file.CanSubtract(d.section, &d.reloc) {
			return d.owner.Errorf("no relocation can subtract the address of %s from that of %s: it must be defined in the same section as that, or as this variable",
				pl.file.Symbols[d.reloc.Minus].Name, pl.file.Symbols[d.reloc.Symbol].Name)
		}
	}
	return nil
}
