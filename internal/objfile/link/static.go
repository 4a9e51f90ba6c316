package link

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/round"
)

// The start of a static program copies .tdata to ThreadBlockSymbol, and sets the thread pointer to ThreadPointerSymbol.
// The linker defines both.
const ThreadBlockSymbol, ThreadPointerSymbol = "lathe.thread.block", "lathe.thread.pointer"

// mainThread returns the places of those symbols.
func (l *Linker) mainThread() (block, pointer place) {
	// The thread's control block follows the pointer. It starts with its own address, and holds the stack protector's guard.
	const controlSize = 64
	if l.threadBlock.section == nil {
		align := max(l.threadData.align, l.threadZeros.align)
		distance := l.ThreadBlock(l.threadSize(), align)
		before := max(0, -distance)
		start := l.bss.reserve(before+max(controlSize, distance+l.threadSize()), max(align, controlSize))
		l.threadPointer, l.threadBlock = place{l.bss, start.offset + before}, place{l.bss, start.offset + before + distance}
	}
	return l.threadBlock, l.threadPointer
}

// StaticImage returns an executable that needs no dynamic loader. Its imports must all be weak, and are null. Its
// start must apply the relocations in .rela.dyn, which are all for indirect functions. It may be called once.
func (l *Linker) StaticImage() ([]byte, error) {
	for _, i := range l.imports {
		if i.Bound = true; !i.Weak {
			return nil, fmt.Errorf("nothing defines the symbol %q", i.Name)
		}
	}
	l.omit(l.interpreter, l.hash, l.dynamicSymbols, l.dynamicNames, l.dynamic)
	l.relocs.link = l.symbols
	l.maxRelocs = len(slices.DeleteFunc(slices.Clone(l.stubbed), func(s *symbol) bool { return s.imported != nil }))
	w := &writer{Linker: l, static: true}
	return w.write(Dynamic{}, func() error {
		const usualStart = 0x400000
		start := round.Up(int64(usualStart), w.align)
		w.move(Placement{start, start + w.threadData.address&^int64(w.align-1)}, true)
		return nil
	})
}
