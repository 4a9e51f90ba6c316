package loopstats

import (
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lathe-ir/lathe/internal/inspect/fragment"
)

func isAssembly(name string, text []byte) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".s", ".asm", ".nasm":
		return true
	case ".ll":
		return false
	}
	// No line of IR starts with one of these directives or with a jump, and a loop has a jump.
	const assemblyLine = `(?im)^\x{feff}?([^;"\n]*:)?[ \t\xa0]*(\.(text|section|globl|global|file|intel_syntax)\b|([0-9a-f]{2} )*\s*(j[a-z]{1,4}|loop|b\.?(ne|eq|l[otse]|g[te]|h[is])|[ct]bn?z)[ \t\xa0]+[^\s=])`
	const irLine = `(?m)^(define|declare|target|source_filename) `
	return !regexp.MustCompile(irLine).Match(text) && regexp.MustCompile(assemblyLine).Match(text)
}

func (c *collector) addAssembly(ctx context.Context, text []byte) error {
	const growth, leastRoom = 8, 64 << 20
	object := boundedBuffer{room: max(growth*int64(len(text)), leastRoom)}
	syntax := fragment.SyntaxOf(text)
	err := c.assemble(&object, text, syntax)
	if err != nil && !errors.Is(err, errTooLarge) {
		err = c.assemble(&object, fragment.Complete(text, syntax), syntax)
	}
	if errors.Is(err, errTooLarge) {
		return c.blame(err)
	} else if err != nil {
		return err
	}
	return c.addBinaries(ctx, object.data)
}

// boundedBuffer keeps a few lines of assembly from filling the memory with zeros.
type boundedBuffer struct {
	data []byte
	room int64
}

var errTooLarge = errors.New("its object would be more than 64 MB and 8 times its size: assemble it first")

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.room -= int64(len(data)); b.room < 0 {
		return 0, errTooLarge
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
