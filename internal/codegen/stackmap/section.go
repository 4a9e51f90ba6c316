package stackmap

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// startName is the symbol at the start of the section. A module that declares it can read its own maps.
const startName = "__LLVM_StackMaps"

// A writer lays out version 3 of LLVM's format.
type writer struct {
	dwarf.Symbols
	bytes     []byte
	relocs    []object.Reloc
	constants []int64
}

// AddSection adds .llvm_stackmaps to a file, if any of the functions has a record.
func AddSection(out *object.File, m *ir.Module, functions []Function, symbols dwarf.Symbols) {
	functions = slices.DeleteFunc(functions, func(f Function) bool { return len(f.records) == 0 })
	declared := m.Variable(startName)
	if declared != nil && !declared.IsDeclaration() {
		declared = nil
	} else if len(functions) == 0 && declared == nil {
		return
	}
	w := &writer{Symbols: symbols}
	w.write(functions)
	// The loader must be able to write the functions' addresses in.
	id := out.AddSection(object.Section{SectionHeader: object.SectionHeader{Name: ".llvm_stackmaps", Flags: object.Loaded | object.Writable}, Align: 8})
	var start object.SymbolID
	if declared != nil {
		start = symbols.GlobalSymbol(int32(declared.Index()))
		out.Symbols[start] = object.Symbol{Name: out.Symbols[start].Name, Section: id}
	} else {
		start = out.AddSymbol(object.Symbol{Name: startName, Section: id})
	}
	section := &out.Sections[id]
	section.Size, section.Relocs = int64(len(w.bytes)), w.relocs
	section.Pieces = []object.Piece{{Symbol: start, Data: w.bytes, Size: section.Size, AlignLog2: 3}}
}

func (w *writer) put(size int, x int64) {
	w.bytes = binary.LittleEndian.AppendUint64(w.bytes, uint64(x))[:len(w.bytes)+size]
}

func (w *writer) align() { w.put(-len(w.bytes)&7, 0) }

func (w *writer) write(functions []Function) {
	const version = 3
	count := 0
	for _, f := range functions {
		count += len(f.records)
		for _, r := range f.records {
			w.poolConstants(r.locations)
		}
	}
	w.put(4, version)
	w.put(4, int64(len(functions)))
	w.put(4, int64(len(w.constants)))
	w.put(4, int64(count))
	for _, f := range functions {
		w.relocs = append(w.relocs, object.Reloc{Offset: int64(len(w.bytes)), Kind: object.Abs64, Symbol: w.GlobalSymbol(f.index)})
		w.put(8, 0)
		w.put(8, f.frameSize)
		w.put(8, int64(len(f.records)))
	}
	for _, x := range w.constants {
		w.put(8, x)
	}
	for i := range functions {
		for _, r := range functions[i].records {
			w.writeRecord(&functions[i], r)
		}
	}
}

func (w *writer) poolConstants(locations []location) {
	for i, at := range locations {
		if at.kind == constant && at.number != int64(int32(at.number)) {
			locations[i].kind, locations[i].number = largeConstant, int64(len(w.constants))
			w.constants = append(w.constants, at.number)
		}
	}
}

func (w *writer) writeRecord(f *Function, r record) {
	w.put(8, int64(r.id))
	start, startOffset := w.CodeAddress(f.index, f.start)
	symbol, offset := w.CodeAddress(f.index, r.place)
	if offset -= startOffset; symbol != start { // in text, only the assembler knows the distance
		w.relocs = append(w.relocs, object.Reloc{Offset: int64(len(w.bytes)), Kind: object.Abs32, Symbol: symbol, Minus: start, Addend: offset})
		offset = 0
	}
	w.put(4, offset)
	w.put(2, 0)
	w.put(2, int64(len(r.locations)))
	for _, at := range r.locations {
		w.put(2, int64(at.kind))
		w.put(2, int64(at.size))
		w.put(4, int64(at.register))
		w.put(4, at.number)
	}
	w.align()
	w.put(4, 0) // no register is listed as live: only a patch point has those
	w.align()
}
