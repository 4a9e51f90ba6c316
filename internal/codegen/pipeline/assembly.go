package pipeline

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// addAssembly assembles the module-level assembly into the compiled file, and reports whether that worked. It does
// not if the text names a label of some inline assembly, or has a fault.
func (c *compilation) addAssembly(file *object.File) bool {
	return c.Assembly == "" || c.target.NewAssembler(&c.Module).Extend(file, c.Assembly) == nil
}

// buildWithoutText is build for an object format that Lathe has no assembly syntax for.
func (c *compilation) buildWithoutText(s *driver.Session) (*object.File, error) {
	if c.Text {
		return nil, c.IR.Errorf(ir.NoPos, "assembly text is not supported for this target: ask for an object")
	}
	file, err := c.compile(s)
	switch {
	case err != nil:
		return nil, err
	case c.NeedsAssembler.Load():
		return nil, c.IR.Errorf(ir.NoPos, "some inline assembly is wrong or does not stand by itself: for this target it cannot define symbols, change sections or use macros")
	case c.Assembly == "":
		return file, nil
	}
	if fault := c.target.NewAssembler(&c.Module).Extend(file, c.Assembly); fault != nil {
		return nil, assemblyError(c.IR, ir.NoPos, "the module's assembly", c.Assembly, fault)
	}
	return file, nil
}

func assemblyError(m *ir.Module, pos ir.Pos, place, text string, fault *assembler.Error) error {
	err := m.Errorf(pos, "in %s: %s", place, fault.Message)
	err.Note = "its line reads: " + strings.TrimSpace(fault.In("", text).Source)
	return err
}

// assemble turns the text of a module into its object. A fault is put at the statement of the IR that it came from.
func (c *compilation) assemble(m *ir.Module, file *object.File) (*object.File, error) {
	var written strings.Builder
	if err := c.target.Objects().WriteAssembly(&written, file); err != nil {
		return nil, err
	}
	text := written.String()
	file, fault := c.target.NewAssembler(&c.Module).Assemble(text)
	if fault == nil {
		return file, nil
	}
	pos, place, before := ir.NoPos, "the module's assembly", text[:min(len(text), fault.Offset)]
	if start := strings.LastIndex(before, emit.AsmStart+" "); start > strings.LastIndex(before, emit.AsmEnd) {
		var function uint
		_, err := fmt.Sscan(before[start+len(emit.AsmStart):], &pos, &function)
		if place = "inline assembly"; err == nil && function < uint(len(m.Globals())) {
			place += " of @" + ir.QuoteName(m.Globals()[function].Name())
		}
	}
	return nil, assemblyError(m, pos, place, text, fault)
}
