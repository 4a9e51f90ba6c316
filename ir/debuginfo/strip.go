package debuginfo

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// Strip removes a module's debug information, as opt -strip-debug does. It makes the bodies resident first.
func Strip(m *ir.Module) error {
	if err := m.Materialize(); err != nil {
		return err
	}
	m.NamedMetadata = slices.DeleteFunc(m.NamedMetadata, func(named *ir.NamedMetadata) bool {
		return strings.HasPrefix(named.Name, "llvm.dbg.") || named.Name == "llvm.gcov"
	})
	loops := map[*ir.Metadata]*ir.Metadata{}
	for _, g := range m.Globals() {
		g.SetMetadata("dbg", nil)
		if f := g.AsFunction(); f != nil && f.Body() != nil {
			for inst := range f.Body().Instructions() {
				stripInstruction(inst, loops)
			}
		}
	}
	return m.MetadataError()
}

func stripInstruction(inst *ir.Instruction, loops map[*ir.Metadata]*ir.Metadata) {
	inst.DeleteDebugRecords(func(*ir.DebugRecord) bool { return true })
	inst.KeepAttachments(func(kind ir.AttachmentKind) bool { return kind != ir.AttachDebug && kind != ir.AttachAssignID })
	inst.SetMetadata("heapallocsite", nil) // which names a type
	if loop := inst.Attachment(ir.AttachLoop); loop != nil {
		if _, done := loops[loop]; !done {
			loops[loop] = withoutLocations(loop)
		}
		inst.SetAttachment(ir.AttachLoop, loops[loop].Ref())
	}
}

// withoutLocations returns a loop's node with only its hints, or nil if it has none. Its first operand is itself.
func withoutLocations(loop *ir.Metadata) *ir.Metadata {
	hints := slices.DeleteFunc(slices.Clone(loop.Operands()), func(md *ir.Metadata) bool { return md.Class() == "DILocation" })
	switch {
	case len(hints) == len(loop.Operands()):
		return loop
	case len(hints) <= 1:
		return nil
	}
	stripped := distinct(ir.NewTuple(hints...))
	stripped.SetOperand(0, stripped)
	return stripped
}
