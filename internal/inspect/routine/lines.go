package routine

import (
	"path"

	"github.com/lathe-ir/lathe/ir"
)

// Lines finds the places in the program's source from which a body was compiled.
type Lines struct {
	Body    *ir.Body
	sources []*ir.Instruction // by origin; filled when first needed
}

// Of returns the place of a machine instruction's origin, or a zero line.
func (l *Lines) Of(origin int32) (file string, line int) {
	if l.sources == nil {
		l.sources = make([]*ir.Instruction, l.Body.NumValues()+1)
		for source := range l.Body.Instructions() {
			l.sources[source.ID()+1] = source
		}
	}
	source := l.sources[origin]
	if source == nil {
		return "", 0
	}
	location := l.Body.Module().Location(source.DebugLocRef())
	if location.Line == 0 {
		return "", 0
	}
	node := location.Scope.Field("file").Node
	if file = node.Field("filename").Text; !path.IsAbs(file) {
		file = path.Join(node.Field("directory").Text, file)
	}
	return file, location.Line
}
