package routine

import (
	"path"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Lines finds the places in the program's source from which a body was compiled.
type Lines struct {
	Body    *ir.Body
	sources []*ir.Instruction // by origin; filled when first needed
}

func (l *Lines) locationOf(origin int32) ir.Location {
	if l.sources == nil {
		l.sources = make([]*ir.Instruction, l.Body.NumValues()+1)
		for source := range l.Body.Instructions() {
			l.sources[source.ID()+1] = source
		}
	}
	if source := l.sources[origin]; source != nil {
		return l.Body.Module().Location(source.DebugLocRef())
	}
	return ir.Location{}
}

func fileOf(scope *ir.Metadata) string {
	node := scope.Field("file").Node
	file := node.Field("filename").Text
	if path.IsAbs(file) {
		return file
	}
	return path.Join(node.Field("directory").Text, file)
}

// Of returns the place of a machine instruction's origin, or a zero line.
func (l *Lines) Of(origin int32) (file string, line int) {
	location := l.locationOf(origin)
	if location.Line == 0 {
		return "", 0
	}
	return fileOf(location.Scope), location.Line
}

// UserLine answers as Inlining does, for a machine instruction's origin.
func (l *Lines) UserLine(origin int32) (file string, line int) {
	const maxDepth = 1000 // damaged metadata may have a cycle
	location := l.locationOf(origin)
	if location.Line == 0 || !IsLibrary(fileOf(location.Scope)) {
		return "", 0
	}
	for call, depth := location.InlinedAt, 0; call != nil && depth < maxDepth; call, depth = call.Field("inlinedAt").Node, depth+1 {
		if file, line = fileOf(call.Field("scope").Node), int(call.Field("line").Int); line > 0 && !IsLibrary(file) {
			return file, line
		}
	}
	return "", 0
}

// IsLibrary reports whether a source file belongs to the system, a compiler or a package manager.
func IsLibrary(file string) bool {
	for prefix := range strings.FieldsSeq("/usr/include/ /usr/local/include/ /usr/lib/ /rustc/ /rust/deps/ /cargo/registry/") {
		if strings.HasPrefix(file, prefix) {
			return true
		}
	}
	within := []string{"/include/c++/", "/lib/gcc/", "/lib/clang/", "/.cargo/registry/", "/lib/rustlib/", "/pkg/mod/"}
	return slices.ContainsFunc(within, func(part string) bool { return strings.Contains(file, part) })
}
