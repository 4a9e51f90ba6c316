package pipeline

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
)

// noteStackUsage keeps the function's line of the report that -fstack-usage asks for, in clang's format.
func (c *compilation) noteStackUsage(fn *machine.Function) {
	frame, function, place := &fn.Code.Frame, fn.Body.Function(), cmp.Or(c.IR.SourceFilename, c.IR.Name)
	if subprogram := function.Metadata("dbg"); subprogram != nil {
		place = fmt.Sprintf("%s:%d", subprogram.Field("file").Node.Field("filename").Text, subprogram.Field("line").Int)
	}
	kind := "static"
	if frame.Dynamic {
		kind = "dynamic"
	}
	c.stackUsage[fn.Number] = fmt.Sprintf("%s:%s\t%d\t%s\n", place, function.Name(), frame.Size, kind)
}

func (c *compilation) writeStackUsage() (err error) {
	if c.Output.StackUsage != nil {
		_, err = io.WriteString(c.Output.StackUsage, strings.Join(c.stackUsage, ""))
	}
	return err
}
